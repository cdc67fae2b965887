//! Tables as people save them: CSV in any usual separator and encoding, and XLSX.
//! [`read`] gives rows of text, and [`Writer`] writes cells that a spreadsheet will neither run nor retype.

mod delimited;
mod guard;
mod number;
mod table;
#[cfg(test)]
mod tests;
mod workbook;
mod writer;

use kernel::{Result, limits, refusal, refuse};
pub use number::scaled;
use table::Table;
pub use table::{Header, Row};
pub use writer::Writer;

/// Hands each row below the header to `take`, which may stop the reading with an error.
///
/// The header is the first row that has one of the `known` column names, so a title may stand above it.
/// Empty rows are left out, cells are trimmed, and a line break in a cell is `\n`.
/// It takes a core for as long as the file is, so call it from [`kernel::heavy`].
pub fn read(file: &[u8], known: &[&str], mut take: impl FnMut(&Header, Row) -> Result<()>) -> Result<Header> {
    if file.len() > limits::UPLOAD_BYTES {
        let most = limits::UPLOAD_BYTES >> 20;
        refuse!(TooLarge, "The file is larger than {most} MiB.", "文件超过 {most} MiB。");
    }
    let mut table = Table::new(known, &mut take);
    match file {
        [] => refuse!(InvalidInput, "The file is empty.", "文件是空的。"),
        [b'P', b'K', 3, 4, ..] => workbook::read(file, &mut table)?,
        [0xD0, 0xCF, 0x11, 0xE0, ..] => refuse!(
            InvalidInput,
            "This is an old .xls workbook, or has a password. Save it as .xlsx or .csv, without a password.",
            "这是旧版 .xls 文件，或设有密码。请另存为不带密码的 .xlsx 或 .csv。"
        ),
        _ => delimited::read(file, &mut table)?,
    }
    table.header.ok_or_else(|| {
        let names = known.join(", ");
        refusal!(
            InvalidInput,
            "The file has no header row. It needs a column named one of: {names}.",
            "文件中找不到表头，需要包含以下列名之一：{names}。"
        )
    })
}
