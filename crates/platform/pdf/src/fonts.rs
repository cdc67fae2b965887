//! The fonts, and text turned into their glyphs.

use std::sync::Arc;

use kernel::{Result, refusal, refuse};
use krilla::text::{Font, GlyphId};
use skrifa::{
    FontRef, MetadataProvider,
    charmap::Charmap,
    instance::{LocationRef, Size},
    metrics::GlyphMetrics,
};

type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// The built-in font (GBK, CJK Extension A, Latin, Greek, Cyrillic), then the shop's own for what that lacks.
#[derive(Clone)]
pub struct Fonts(Vec<(Bytes, Font)>);

impl Fonts {
    /// `extra` is a TrueType or OpenType file. Only the fonts' headers are read here.
    pub fn new(extra: Option<Vec<u8>>) -> Result<Self> {
        let built_in = mupdf_fonts_droid::cjk_font(0, false).map(|font| Arc::new(font.data) as Bytes);
        let files = built_in.into_iter().chain(extra.map(|file| Arc::new(file) as Bytes));
        let fonts = files.map(|file| Some((file.clone(), Font::new(file.into(), 0)?)));
        fonts.collect::<Option<_>>().map(Self).ok_or_else(|| {
            refusal!(
                InvalidInput,
                "The invoice font is not a TrueType or OpenType file.",
                "发票字体不是 TrueType 或 OpenType 文件。"
            )
        })
    }

    /// Refuses text with a character that no font has.
    pub fn check(&self, text: &str) -> Result<()> {
        let typesetter = self.typesetter();
        if let Some(character) = text.chars().find(|character| typesetter.glyph(*character).is_none()) {
            let code = code_of(character);
            refuse!(
                InvalidInput,
                "The invoice font has no {character:?} {code}. Write it another way, or ask the shop to add a font.",
                "发票字体中没有 {character:?} {code}。请换一种写法，或请商家添加字体。"
            );
        }
        Ok(())
    }

    pub(crate) fn typesetter(&self) -> Typesetter<'_> {
        let faces = self.0.iter().map(|(file, font)| {
            let tables = FontRef::from_index((**file).as_ref(), 0).expect("`new` has read this font");
            let metrics = tables.glyph_metrics(Size::unscaled(), LocationRef::default());
            Face { font, characters: tables.charmap(), metrics }
        });
        Typesetter(faces.collect())
    }
}

fn code_of(character: char) -> String {
    format!("[U+{:04X}]", u32::from(character))
}

struct Face<'a> {
    font: &'a Font,
    characters: Charmap<'a>,
    metrics: GlyphMetrics<'a>,
}

#[derive(Clone, Copy)]
pub(crate) struct Glyph<'a> {
    pub character: char,
    pub font: &'a Font,
    pub id: GlyphId,
    /// In ems.
    pub width: f32,
}

pub(crate) struct Typesetter<'a>(Vec<Face<'a>>);

impl<'a> Typesetter<'a> {
    fn glyph(&self, character: char) -> Option<Glyph<'a>> {
        let character = if character.is_whitespace() { ' ' } else { character };
        self.0.iter().find_map(|face| {
            let id = face.characters.map(character).filter(|id| *id != skrifa::GlyphId::NOTDEF)?;
            let width = face.metrics.advance_width(id)? / face.font.units_per_em();
            Some(Glyph { character, font: face.font, id: GlyphId::new(id.to_u32()), width })
        })
    }

    /// A character that no font has becomes its code, so that nothing goes missing unseen.
    pub fn glyphs(&self, text: &str) -> Vec<Glyph<'a>> {
        let mut glyphs = Vec::new();
        for character in text.chars() {
            match self.glyph(character) {
                Some(glyph) => glyphs.push(glyph),
                None => glyphs.extend(code_of(character).chars().filter_map(|letter| self.glyph(letter))),
            }
        }
        glyphs
    }
}

/// Rows of at most `ems`. A word or a number is split only if it is longer than a row.
pub(crate) fn wrap<'g, 'a>(mut glyphs: &'g [Glyph<'a>], ems: f32) -> Vec<&'g [Glyph<'a>]> {
    let mut rows = Vec::new();
    while !glyphs.is_empty() {
        let mut room = ems;
        let fitting = glyphs.iter().take_while(|glyph| {
            room -= glyph.width;
            room >= 0.0
        });
        let fitting = fitting.count().max(1);
        let may_end = |&end: &usize| end == glyphs.len() || may_part(&glyphs[end - 1], &glyphs[end]);
        let (row, rest) = glyphs.split_at((1..=fitting).rev().find(may_end).unwrap_or(fitting));
        rows.push(row);
        glyphs = rest;
    }
    rows
}

fn may_part(before: &Glyph, after: &Glyph) -> bool {
    let is_ideograph = |glyph: &Glyph| glyph.character >= '\u{2E80}';
    let is_gap = before.character == ' ' || is_ideograph(before) || is_ideograph(after);
    is_gap
        && !" ，。、；：！？）】》」”,.)".contains(after.character)
        && !"（【《「“(".contains(before.character)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn rows(text: &str, ems: f32) -> Vec<(String, f32)> {
        let fonts = Fonts::new(None).unwrap();
        let glyphs = fonts.typesetter().glyphs(text);
        let read = |row: &[Glyph]| {
            (row.iter().map(|glyph| glyph.character).collect(), row.iter().map(|glyph| glyph.width).sum())
        };
        wrap(&glyphs, ems).into_iter().map(read).collect()
    }

    #[test]
    fn a_character_that_no_font_has_is_named_and_never_dropped() {
        let fonts = Fonts::new(None).unwrap();
        fonts.check("示例贸易有限公司 龍井茶\t㐀 Café ¥").unwrap();
        assert!(fonts.check("𠮷田").unwrap_err().to_string().contains("'𠮷' [U+20BB7]"));
        assert_eq!(rows("茶🍵\n250g", 40.0)[0].0, "茶[U+1F375] 250g");
    }

    #[test]
    fn a_file_that_is_no_font_is_refused() {
        assert!(Fonts::new(Some(b"<html>".into())).is_err_and(|error| error.is_refusal()));
    }

    #[test]
    fn words_stay_whole() {
        let rows: Vec<_> = rows("龍井茶叶 250g green", 5.0).into_iter().map(|row| row.0).collect();
        assert_eq!(rows, ["龍井茶叶 ", "250g ", "green"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn wrapping_loses_nothing_and_overruns_nothing(text in "[a-e0-9 茶龍，（）]{0,200}", ems in 1.5_f32..40.0) {
            let rows = rows(&text, ems);
            prop_assert!(rows.iter().all(|(_, width)| *width <= ems + 0.001));
            prop_assert_eq!(rows.into_iter().map(|row| row.0).collect::<String>(), text);
        }
    }
}
