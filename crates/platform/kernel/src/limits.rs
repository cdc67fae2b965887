//! The stated limits. Past one of them the answer is a quick refusal.

pub const JSON_BYTES: usize = 4 << 20;
pub const UPLOAD_BYTES: usize = 64 << 20;
/// What an upload may hold once it is unpacked.
pub const UNPACKED_BYTES: usize = 256 << 20;
/// Lines in a cart or an order, and SKUs in a product.
pub const LINES: usize = 2_000;
pub const QUANTITY: i64 = 1_000_000;
pub const STOCK: i64 = 1_000_000_000_000;
pub const PAGE_ITEMS: i64 = 1_000;
/// Minor units in any one amount. JavaScript still counts this far exactly.
pub const AMOUNT: i64 = 999_999_999_999_999;
/// One record of a book, as JSON.
pub const RECORD_BYTES: usize = 256 << 10;
pub const BOOK_ORDER_RECORDS: usize = 50_000;
pub const BOOK_ORDER_BYTES: usize = 32 << 20;
