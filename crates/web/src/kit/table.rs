//! Rows of things, and the facts of one thing.

use super::{Block, Cell, Html, Phrase, Words, part};
use crate::page::Page;

pub(crate) struct Table<'a, T> {
    items: &'a [T],
    grid: Grid,
}

struct Grid {
    title: Option<Phrase>,
    /// Each with its class.
    headings: Vec<(Words, &'static str)>,
    rows: Vec<Vec<Cell>>,
    next_cursor: Option<i64>,
    is_paged: bool,
    /// `None` leaves an empty table out.
    if_empty: Option<Words>,
}

impl<'a, T> Table<'a, T> {
    pub fn of(items: &'a [T]) -> Self {
        let rows = vec![Vec::new(); items.len()];
        let grid = Grid {
            title: None,
            headings: Vec::new(),
            rows,
            next_cursor: None,
            is_paged: false,
            if_empty: None,
        };
        Self { items, grid }
    }

    pub fn titled(mut self, title: impl Into<Phrase>) -> Self {
        self.grid.title = Some(title.into());
        self
    }

    pub fn or(mut self, if_empty: Words) -> Self {
        self.grid.if_empty = Some(if_empty);
        self
    }

    pub fn paged(mut self, next_cursor: Option<i64>) -> Self {
        (self.grid.next_cursor, self.grid.is_paged) = (next_cursor, true);
        self
    }

    pub fn column<C: Into<Cell>>(self, heading: Words, cell: impl Fn(&'a T) -> C) -> Self {
        self.add(heading, "", cell)
    }

    /// For text that may be long.
    pub fn prose<C: Into<Cell>>(self, heading: Words, cell: impl Fn(&'a T) -> C) -> Self {
        self.add(heading, "long", cell)
    }

    pub fn figures<C: Into<Cell>>(self, heading: Words, cell: impl Fn(&'a T) -> C) -> Self {
        self.add(heading, "amount", cell)
    }

    /// A narrow column without a heading, for pictures, checkboxes and buttons.
    pub fn bare(self, cell: impl Fn(&'a T) -> Cell) -> Self {
        self.add(("", ""), "bare", cell)
    }

    fn add<C: Into<Cell>>(mut self, heading: Words, class: &'static str, cell: impl Fn(&'a T) -> C) -> Self {
        self.grid.headings.push((heading, class));
        self.grid.rows.iter_mut().zip(self.items).for_each(|(row, item)| row.push(cell(item).into()));
        self
    }
}

impl<T> Block for Table<'_, T> {
    fn html(self, page: &Page) -> Html {
        self.grid.html(page)
    }
}

impl Block for Grid {
    fn html(self, page: &Page) -> Html {
        let table = self;
        part!(page, "kit/table.html", table: Grid)
    }
}

pub(crate) struct Facts {
    title: Words,
    facts: Vec<(Words, Cell)>,
}

impl Facts {
    pub fn titled(title: Words) -> Self {
        Self { title, facts: Vec::new() }
    }

    pub fn fact(mut self, name: Words, value: impl Into<Cell>) -> Self {
        self.facts.push((name, value.into()));
        self
    }

    pub fn maybe(self, name: Words, value: Option<impl Into<Cell>>) -> Self {
        value.into_iter().fold(self, |facts, value| facts.fact(name, value))
    }
}

impl Block for Facts {
    fn html(self, page: &Page) -> Html {
        let Self { title, facts } = self;
        part!(page, "kit/facts.html", title: Words, facts: Vec<(Words, Cell)>)
    }
}
