//! XLSX, a cell at a time. The table is on the first visible sheet that has a header.

use std::{
    fmt::Display,
    io::{self, Cursor, Read},
};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use kernel::{Error, Result, limits, refusal};
use zip::ZipArchive;

use crate::table::{MOST_COLUMNS, Table, too_large_unpacked};

pub(crate) fn read(file: &[u8], table: &mut Table) -> Result<()> {
    check_unpacked_size(file)?;
    let mut workbook = Xlsx::new(Cursor::new(file)).map_err(damaged)?;
    for sheet in workbook.sheets_metadata().to_vec() {
        if table.header.is_some()
            || sheet.visible != SheetVisible::Visible
            || sheet.typ != SheetType::WorkSheet
        {
            continue;
        }
        table.start_over();
        let mut reader = workbook.worksheet_cells_reader(&sheet.name).map_err(damaged)?;
        let (mut row, mut cells) = (0, Vec::<String>::new());
        loop {
            let cell = reader.next_cell().map_err(damaged)?;
            let is_row_over = cell.as_ref().is_none_or(|cell| cell.get_position().0 != row);
            if is_row_over && !table.push(i64::from(row) + 1, &std::mem::take(&mut cells))? {
                break;
            }
            let Some(cell) = cell else { break };
            let (column, text) = (cell.get_position().1 as usize, text(cell.get_value()));
            row = cell.get_position().0;
            table.count(text.len())?;
            if column < MOST_COLUMNS && !text.is_empty() {
                cells.resize(cells.len().max(column + 1), String::new());
                cells[column] = text;
            }
        }
    }
    Ok(())
}

/// The sizes that an archive states refuse most bombs at once. They may lie, so the bytes are counted too.
fn check_unpacked_size(file: &[u8]) -> Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(file)).map_err(damaged)?;
    let mut left = limits::UNPACKED_BYTES as u64;
    if archive.decompressed_size().is_some_and(|stated| stated > left.into()) {
        return Err(too_large_unpacked());
    }
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(damaged)?.take(left + 1);
        let size = io::copy(&mut part, &mut io::sink()).map_err(damaged)?;
        left = left.checked_sub(size).ok_or_else(too_large_unpacked)?;
    }
    Ok(())
}

fn text(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::Int(number) => number.to_string(),
        // A spreadsheet shows 15 digits, so that 0.1 + 0.2 is 0.3.
        DataRef::Float(number) => format!("{number:.14e}").parse().unwrap_or(*number).to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
    }
}

fn damaged(cause: impl Display) -> Error {
    refusal!(
        InvalidInput,
        "The file is not a readable .xlsx workbook: {cause}",
        "文件不是可读的 .xlsx 工作簿：{cause}"
    )
}
