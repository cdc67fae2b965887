//! Writes CSV in pieces, so that an export can be streamed.

use std::fmt::Display;

use crate::guard;

#[derive(Default)]
pub struct Writer(String);

impl Writer {
    /// The first piece of a file. Its byte-order mark tells Excel that the text is UTF-8.
    pub fn with_header(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut writer = Self("\u{FEFF}".into());
        for name in names {
            writer.text(name.as_ref());
        }
        writer.end_row();
        writer
    }

    /// Stays text in a spreadsheet, and [`read`](crate::read) gives it back.
    pub fn text(&mut self, text: &str) -> &mut Self {
        if text.is_empty() {
            return self.value("");
        }
        // Always quoted, since a spreadsheet may also split at semicolons or tabs.
        let guard = if guard::is_needed(text) { "'" } else { "" };
        self.value(format_args!("\"{guard}{}\"", text.replace('"', "\"\"")))
    }

    /// A number or a time of our own making, which a spreadsheet should take as one.
    pub fn value(&mut self, value: impl Display) -> &mut Self {
        self.0 += &format!("{value},");
        self
    }

    pub fn end_row(&mut self) {
        self.0.pop();
        self.0 += "\r\n";
    }

    pub fn finish(self) -> Vec<u8> {
        self.0.into_bytes()
    }
}
