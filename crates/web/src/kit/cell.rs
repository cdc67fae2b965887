//! What goes in a table's cell, a heading or a fact: a few pieces side by side.

use std::{borrow::Cow, fmt::Display, ops::Add};

use kernel::Text;

use super::{Words, part};
use crate::{labels::Choice, page::Page};

/// Something to read, before the page's language, currency and time zone are applied.
#[derive(Clone)]
pub(crate) enum Phrase {
    Plain(String),
    Words(Words),
    Said(Text),
    Money(i64),
    Time(i64),
}

macro_rules! phrase_from {
    ($($source:ty => |$it:ident| $phrase:expr;)*) => {$(
        impl From<$source> for Phrase {
            fn from($it: $source) -> Self {
                $phrase
            }
        }
    )*};
}

phrase_from! {
    &str => |text| Self::Plain(text.into());
    &String => |text| Self::Plain(text.clone());
    String => |text| Self::Plain(text);
    i64 => |number| Self::Plain(number.to_string());
    Words => |words| Self::Words(words);
    Text => |text| Self::Said(text);
}

impl<T: Into<Phrase>> From<Option<T>> for Phrase {
    fn from(phrase: Option<T>) -> Self {
        phrase.map_or(Self::Plain(String::new()), Into::into)
    }
}

#[derive(Clone)]
pub(crate) enum Kind {
    Text,
    Link(String),
    /// Posts its name and an id to the page that it is on.
    Button(&'static str, String),
    Picture(String),
    /// A checkbox of the form with that name.
    Tick(&'static str, i64),
    Break,
}

#[derive(Clone)]
pub(crate) struct Piece {
    pub kind: Kind,
    pub text: Phrase,
    pub class: &'static str,
}

#[derive(Clone, Default)]
pub(crate) struct Cell(Vec<Piece>);

fn piece(kind: Kind, text: impl Into<Phrase>, class: &'static str) -> Cell {
    Cell(vec![Piece { kind, text: text.into(), class }])
}

impl<T: Into<Phrase>> From<T> for Cell {
    fn from(text: T) -> Self {
        styled("", text)
    }
}

impl<T: Into<Cell>> Add<T> for Cell {
    type Output = Self;

    fn add(mut self, more: T) -> Self {
        self.0.extend(more.into().0);
        self
    }
}

impl Cell {
    pub fn above(self, below: impl Into<Self>) -> Self {
        self + piece(Kind::Break, "", "") + below
    }

    pub fn when(self, is_shown: bool) -> Self {
        if is_shown { self } else { Self::default() }
    }

    pub fn class(mut self, class: &'static str) -> Self {
        self.0.iter_mut().for_each(|piece| piece.class = class);
        self
    }
}

pub(crate) fn styled(class: &'static str, text: impl Into<Phrase>) -> Cell {
    piece(Kind::Text, text, class)
}

pub(crate) fn quiet(text: impl Into<Phrase>) -> Cell {
    styled("quiet", text)
}

pub(crate) fn code(text: impl Into<Phrase>) -> Cell {
    styled("code", text)
}

pub(crate) fn money(minor_units: i64) -> Phrase {
    Phrase::Money(minor_units)
}

pub(crate) fn time(at: impl Into<Option<i64>>) -> Cell {
    at.into().map_or_else(|| quiet("—"), |at| styled("time", Phrase::Time(at)))
}

/// A change of a balance, or nothing for none.
pub(crate) fn signed(change: i64) -> Cell {
    styled(if change > 0 { "gain" } else { "" }, format!("{change:+}")).when(change != 0)
}

pub(crate) fn link(address: impl Into<String>, text: impl Into<Phrase>) -> Cell {
    piece(Kind::Link(address.into()), text, "")
}

/// The number of something, which leads to it under `list`.
pub(crate) fn numbered(list: &str, number: impl Into<Option<i64>>) -> Cell {
    number.into().map(|number| link(format!("{list}/{number}"), number).class("code")).unwrap_or_default()
}

pub(crate) fn badge(value: impl Choice) -> Cell {
    styled(value.tone(), value.label())
}

pub(crate) fn picture(image_id: Option<i64>) -> Cell {
    image_id.map_or_else(|| styled("thumb blank", ""), |id| picture_at(format!("/images/{id}")))
}

pub(crate) fn picture_at(address: String) -> Cell {
    piece(Kind::Picture(address), "", "thumb")
}

/// [`Page::pressed`] tells the page's handler of it.
pub(crate) fn button(name: &'static str, id: impl Display, words: Words) -> Cell {
    piece(Kind::Button(name, id.to_string()), words, "")
}

/// A [`button`] that asks first.
pub(crate) fn risky(name: &'static str, id: impl Display, words: Words) -> Cell {
    button(name, id, words).class("risky")
}

pub(crate) fn tick(form: &'static str, id: i64) -> Cell {
    piece(Kind::Tick(form, id), id, "")
}

impl Page {
    pub fn phrase<'a>(&self, phrase: &'a Phrase) -> Cow<'a, str> {
        match phrase {
            Phrase::Plain(text) => text.into(),
            Phrase::Words((en, zh)) => self.t(en, zh).into(),
            Phrase::Said(text) => self.say(text).into(),
            Phrase::Money(minor_units) => self.money(minor_units).into(),
            Phrase::Time(at) => self.time(at).into(),
        }
    }

    pub fn cell(&self, cell: &Cell) -> askama::filters::Safe<String> {
        let (page, pieces) = (self, &*cell.0);
        askama::filters::Safe(part!(page, "kit/cell.html", pieces: &'a [Piece]).0)
    }
}
