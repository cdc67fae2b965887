//! Invoices as PDF. The font is part of the program and is embedded, so no system font is involved.

mod capitals;
mod fonts;
mod invoice;
mod pages;

pub use fonts::Fonts;
pub use invoice::render;

/// Amounts are minor units.
pub struct Invoice {
    pub number: String,
    pub issued_on: String,
    pub is_void: bool,
    pub seller: Party,
    pub buyer: Party,
    pub order_nos: Vec<i64>,
    pub lines: Vec<Line>,
    /// An ISO 4217 code.
    pub currency: String,
    pub tax_percent: i64,
    pub net: i64,
    pub tax: i64,
    pub total: i64,
}

pub struct Party {
    pub name: String,
    /// May be empty.
    pub tax_id: String,
}

pub struct Line {
    pub name: String,
    pub quantity: i64,
    /// Tax included.
    pub amount: i64,
}
