//! Screens made of tables, forms and lists of facts, so that every one looks and behaves alike.
//! Whatever a person reads is given in both languages, and chosen when it is shown.

mod binding;
mod cell;
mod form;
mod screen;
mod table;

pub(crate) use cell::*;
pub(crate) use form::{Control, Form};
pub(crate) use screen::{Block, Html, Screen, part};
pub(crate) use table::{Facts, Table};

/// In English and in Chinese.
pub(crate) type Words = (&'static str, &'static str);
