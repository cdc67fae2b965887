//! A page of blocks: a heading, a wide column and a narrow one.

use gateway::Audience;

use super::{Cell, Phrase, Words};
use crate::{
    failure::Shown,
    labels::Choice,
    page::{Page, render},
};

/// Markup that a template has made.
#[derive(Default)]
pub(crate) struct Html(pub String);

/// Like `render!`, for a part of a page.
macro_rules! part {
    ($page:ident, $path:literal $(, $name:ident: $type:ty)* $(,)?) => {{
        #[derive(askama::Template)]
        #[template(path = $path)]
        struct Part<'a> {
            page: &'a $crate::page::Page,
            $($name: $type,)*
        }
        let page: &$crate::page::Page = &$page;
        $crate::kit::Html(Part { page, $($name,)* }.to_string())
    }};
}
pub(crate) use part;

pub(crate) trait Block {
    fn html(self, page: &Page) -> Html;
}

impl Block for Html {
    fn html(self, _: &Page) -> Html {
        self
    }
}

impl<B: Block> Block for Option<B> {
    fn html(self, page: &Page) -> Html {
        self.map(|block| block.html(page)).unwrap_or_default()
    }
}

/// A paragraph.
impl Block for Cell {
    fn html(self, page: &Page) -> Html {
        Html(format!("<div class=\"row\">{}</div>", page.cell(&self).0))
    }
}

pub(crate) struct Screen<'a> {
    page: &'a Page,
    title: Phrase,
    parent: Option<(String, Phrase)>,
    status: Cell,
    actions: Cell,
    top: String,
    main: String,
    aside: String,
}

impl<'a> Screen<'a> {
    pub fn new(page: &'a Page, title: impl Into<Phrase>) -> Self {
        let (parent, status, actions, top, main, aside) = Default::default();
        Self { page, title: title.into(), parent, status, actions, top, main, aside }
    }

    pub fn under(self, address: impl Into<String>, title: impl Into<Phrase>) -> Self {
        Self { parent: Some((address.into(), title.into())), ..self }
    }

    pub fn status(self, status: Cell) -> Self {
        Self { status, ..self }
    }

    pub fn action(self, action: Cell) -> Self {
        Self { actions: self.actions + action, ..self }
    }

    pub fn offer(self, address: impl Into<String>, words: Words) -> Self {
        self.action(super::link(address, words).class("button"))
    }

    /// The screen's main action.
    pub fn suggest(self, address: impl Into<String>, words: Words) -> Self {
        self.action(super::link(address, words).class("button primary"))
    }

    /// Links that set the query's `status`.
    pub fn tabs<E: Choice>(self, values: &[E]) -> Self {
        let page = self.page;
        let tabs: Vec<_> = values.iter().map(|value| (value.key(), value.label())).collect();
        self.top(part!(page, "kit/tabs.html", tabs: Vec<(&'static str, Words)>))
    }

    /// Above both columns.
    pub fn top(mut self, block: impl Block) -> Self {
        self.top += &block.html(self.page).0;
        self
    }

    pub fn main(mut self, block: impl Block) -> Self {
        self.main += &block.html(self.page).0;
        self
    }

    pub fn aside(mut self, block: impl Block) -> Self {
        self.aside += &block.html(self.page).0;
        self
    }

    pub fn show(self) -> Shown {
        let (page, title, screen) = (self.page, self.title.clone(), self);
        let content = part!(page, "kit/screen.html", screen: Screen<'a>).0;
        match page.audience {
            Audience::Staff => render!(page, "console/layout.html", title: Phrase, content: String),
            Audience::Member => render!(page, "storefront/account.html", title: Phrase, content: String),
        }
    }
}
