//! Finds the header among a file's first rows, and cleans the rows below it.

use kernel::{Error, Result, limits, refusal, refuse};
use unicode_normalization::UnicodeNormalization;

use crate::guard;

const MOST_ROWS_ABOVE_HEADER: usize = 50;
pub(crate) const MOST_COLUMNS: usize = 1_000;
/// What a cell counts against the unpacked size, beside its text.
const CELL_BYTES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub line: i64,
    /// A column without a name has an empty one.
    pub names: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Where it starts, counting from 1: the line of a text file, or the row of a workbook.
    pub line: i64,
    /// One for each of the header's names.
    pub cells: Vec<String>,
}

impl Header {
    /// The column with the first of these names that the file has. Letter case, width, spaces and punctuation
    /// do not count.
    pub fn find(&self, names: &[&str]) -> Result<Option<usize>> {
        let keys: Vec<_> = self.names.iter().map(|name| key(name)).collect();
        for name in names {
            let wanted = key(name);
            let mut columns = (0..keys.len()).filter(|column| keys[*column] == wanted);
            match (columns.next(), columns.next()) {
                (None, _) => {}
                (column, None) => return Ok(column),
                _ => refuse!(InvalidInput, "Two columns are named “{name}”.", "有两列都叫“{name}”。"),
            }
        }
        Ok(None)
    }
}

fn key(name: &str) -> String {
    name.nfkc().filter(|sign| sign.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(crate) struct Table<'a> {
    pub header: Option<Header>,
    known: Vec<String>,
    take: &'a mut dyn FnMut(&Header, Row) -> Result<()>,
    rows_above_header: usize,
    /// A small workbook can name one long text in a million cells.
    bytes: usize,
}

impl<'a> Table<'a> {
    pub fn new(known: &[&str], take: &'a mut dyn FnMut(&Header, Row) -> Result<()>) -> Self {
        let known = known.iter().map(|name| key(name)).collect();
        Self { header: None, known, take, rows_above_header: 0, bytes: 0 }
    }

    /// Looks for the header afresh, in another sheet or with another separator.
    pub fn start_over(&mut self) {
        self.rows_above_header = 0;
    }

    pub fn count(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        if self.bytes > limits::UNPACKED_BYTES { Err(too_large_unpacked()) } else { Ok(()) }
    }

    /// Says whether to read on.
    pub fn push(&mut self, line: i64, cells: &[impl AsRef<str>]) -> Result<bool> {
        if cells.iter().all(|cell| cell.as_ref().trim().is_empty()) {
            return Ok(true);
        }
        self.count(CELL_BYTES * self.header.as_ref().map_or(0, |header| header.names.len()))?;
        let mut cells: Vec<_> = cells.iter().take(MOST_COLUMNS).map(|cell| clean(cell.as_ref())).collect();
        match &self.header {
            Some(header) => {
                cells.resize(header.names.len(), String::new());
                (self.take)(header, Row { line, cells })?;
            }
            None if cells.iter().any(|cell| self.known.contains(&key(cell))) => {
                self.header = Some(Header { line, names: cells });
            }
            None => self.rows_above_header += 1,
        }
        Ok(self.rows_above_header <= MOST_ROWS_ABOVE_HEADER)
    }
}

fn clean(cell: &str) -> String {
    let text = guard::remove(cell.trim_matches(|sign: char| sign.is_whitespace() || sign == '\0'));
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() }
}

pub(crate) fn too_large_unpacked() -> Error {
    let most = limits::UNPACKED_BYTES >> 20;
    refusal!(TooLarge, "The file holds more than {most} MiB once unpacked.", "文件解压后超过 {most} MiB。")
}
