//! A4 pages, filled from top to bottom. Lengths are points.

use kernel::{Error, Result};
use krilla::{
    Document,
    geom::{PathBuilder, Point, Rect},
    metadata::Metadata,
    page::PageSettings,
    surface::Surface,
    text::KrillaGlyph,
};

use crate::fonts::{Glyph, Typesetter, wrap};

const WIDTH: f32 = 595.0;
const HEIGHT: f32 = 842.0;
const TOP: f32 = 50.0;
const BOTTOM: f32 = HEIGHT - 70.0;
pub(crate) const LEFT: f32 = 50.0;
pub(crate) const RIGHT: f32 = WIDTH - LEFT;

/// A row's height, as a multiple of its type size.
const LEADING: f32 = 1.55;
const RULE_GAP: f32 = 5.0;

#[derive(Clone, Copy)]
pub(crate) enum Column {
    /// From one position to another, aligned on the first.
    Left(f32, f32),
    /// From one position to another, aligned on the second.
    Right(f32, f32),
}

enum Mark<'a> {
    Text { glyphs: Vec<Glyph<'a>>, start: Point, size: f32 },
    Rule { y: f32 },
}

/// Cells side by side, each wrapped within its column.
#[derive(Clone)]
pub(crate) struct Row<'a> {
    size: f32,
    cells: Vec<(Column, Vec<Vec<Glyph<'a>>>)>,
}

impl<'a> Row<'a> {
    pub fn new(typesetter: &Typesetter<'a>, size: f32, cells: &[(Column, &str)]) -> Self {
        let cells = cells.iter().map(|&(column, text)| {
            let (Column::Left(from, to) | Column::Right(from, to)) = column;
            let glyphs = typesetter.glyphs(text);
            (column, wrap(&glyphs, (to - from) / size).into_iter().map(Vec::from).collect())
        });
        Self { size, cells: cells.collect() }
    }

    fn depth(&self) -> usize {
        self.cells.iter().map(|(_, lines)| lines.len()).max().unwrap_or(0)
    }

    fn height(&self) -> f32 {
        self.depth() as f32 * self.size * LEADING
    }

    /// The `index`th line of every cell.
    fn marks(&self, index: usize, top: f32) -> impl Iterator<Item = Mark<'a>> {
        self.cells.iter().filter_map(move |(column, lines)| {
            let glyphs = lines.get(index)?.clone();
            let x = match *column {
                Column::Left(from, _) => from,
                Column::Right(_, to) => to - width(&glyphs) * self.size,
            };
            Some(Mark::Text { glyphs, start: Point::from_xy(x, top + self.size * 1.15), size: self.size })
        })
    }
}

fn width(glyphs: &[Glyph]) -> f32 {
    glyphs.iter().map(|glyph| glyph.width).sum()
}

pub(crate) struct Pages<'a> {
    full: Vec<Vec<Mark<'a>>>,
    current: Vec<Mark<'a>>,
    y: f32,
    /// Repeated at the top of each further page.
    heading: Option<Row<'a>>,
}

impl<'a> Pages<'a> {
    pub fn new() -> Self {
        Self { full: Vec::new(), current: Vec::new(), y: TOP, heading: None }
    }

    /// Keeps the rows on one page, unless they are taller than half of one.
    pub fn add(&mut self, rows: &[Row<'a>]) {
        let height: f32 = rows.iter().map(Row::height).sum();
        if height < HEIGHT / 2.0 {
            self.make_room(height);
        }
        for row in rows {
            for index in 0..row.depth() {
                self.make_room(row.size * LEADING);
                self.current.extend(row.marks(index, self.y));
                self.y += row.size * LEADING;
            }
        }
    }

    pub fn skip(&mut self, height: f32) {
        self.y += height;
    }

    pub fn start_table(&mut self, heading: Row<'a>) {
        self.rule();
        self.add(std::slice::from_ref(&heading));
        self.rule();
        self.heading = Some(heading);
    }

    pub fn end_table(&mut self) {
        self.heading = None;
        self.rule();
    }

    fn rule(&mut self) {
        self.current.push(Mark::Rule { y: self.y + RULE_GAP });
        self.y += 2.0 * RULE_GAP;
    }

    fn make_room(&mut self, height: f32) {
        if self.y + height > BOTTOM {
            self.full.push(std::mem::take(&mut self.current));
            self.y = TOP;
            if let Some(heading) = self.heading.take() {
                self.start_table(heading);
            }
        }
    }

    /// `footer` is given a page's number and the number of pages.
    pub fn finish(mut self, title: String, footer: impl Fn(usize, usize) -> Row<'a>) -> Result<Vec<u8>> {
        self.full.push(self.current);
        let mut document = Document::new();
        document.set_metadata(Metadata::new().title(title).language("zh-CN".into()));
        let count = self.full.len();
        for (number, mut marks) in (1..).zip(self.full) {
            let footer = footer(number, count);
            let top = |index| BOTTOM + 20.0 + index as f32 * footer.size * LEADING;
            marks.extend((0..footer.depth()).flat_map(|index| footer.marks(index, top(index))));
            let mut page =
                document.start_page_with(PageSettings::from_wh(WIDTH, HEIGHT).expect("A4 is a size"));
            let mut surface = page.surface();
            for mark in marks {
                match mark {
                    Mark::Text { glyphs, start, size } => draw_text(&mut surface, &glyphs, start, size),
                    Mark::Rule { y } => draw_rule(&mut surface, y),
                }
            }
        }
        document.finish().map_err(|error| Error::internal(format!("the PDF cannot be written: {error:?}")))
    }
}

fn draw_text(surface: &mut Surface, glyphs: &[Glyph], mut start: Point, size: f32) {
    for run in glyphs.chunk_by(|one, next| std::ptr::eq(one.font, next.font)) {
        let text: String = run.iter().map(|glyph| glyph.character).collect();
        let placed = run.iter().zip(text.char_indices()).map(|(glyph, (at, character))| {
            KrillaGlyph::new(glyph.id, glyph.width, 0.0, 0.0, 0.0, at..at + character.len_utf8(), None)
        });
        surface.draw_glyphs(start, &placed.collect::<Vec<_>>(), run[0].font.clone(), &text, size, false);
        start.x += width(run) * size;
    }
}

fn draw_rule(surface: &mut Surface, y: f32) {
    let mut path = PathBuilder::new();
    path.push_rect(Rect::from_ltrb(LEFT, y, RIGHT, y + 0.5).expect("a rule has an area"));
    surface.draw_path(&path.finish().expect("the path holds the rule"));
}
