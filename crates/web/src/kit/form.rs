//! A form that is described once, and both shows a value and reads it back.
//!
//! It posts to the page that it is on. The handler binds each field to its place in a message,
//! asks [`Form::is_sent`], and either saves the message or shows the form.

use std::collections::BTreeSet;

use kernel::{Error, Result, refuse};

use super::{Block, Html, Phrase, Words, part};
use crate::{input::Input, page::Page};

const SAVE: &str = "save";

pub(crate) enum Control {
    /// With its attributes.
    Input(&'static str),
    /// With its `autocomplete`.
    Password(&'static str),
    Area,
    Select(Vec<(String, Phrase)>),
    Boxes(Vec<(String, Phrase)>),
    /// The pictures to keep.
    Pictures(Vec<i64>),
    Flag,
    /// With its attributes.
    File(&'static str),
    Hidden,
    Heading,
}

pub(crate) struct Field {
    name: String,
    label: Phrase,
    control: Control,
    values: Vec<String>,
    is_required: bool,
    is_wide: bool,
    hint: Option<Phrase>,
}

impl Field {
    pub fn required(&mut self, is_required: bool) -> &mut Self {
        self.is_required = is_required;
        self
    }

    pub fn optional(&mut self) -> &mut Self {
        self.required(false)
    }

    pub fn wide(&mut self) -> &mut Self {
        self.is_wide = true;
        self
    }

    pub fn hint(&mut self, hint: impl Into<Phrase>) -> &mut Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn attributes(&mut self, attributes: &'static str) -> &mut Self {
        self.control = Control::Input(attributes);
        self
    }

    fn value(&self) -> &str {
        self.values.first().map_or("", String::as_str)
    }

    fn has(&self, value: impl ToString) -> bool {
        self.values.contains(&value.to_string())
    }
}

pub(crate) struct Form<'a> {
    pub(super) page: &'a Page,
    /// Empty for a filter.
    name: &'static str,
    title: Option<Words>,
    note: Option<Phrase>,
    fields: Vec<Field>,
    /// The value of `_action`, the words and the class of each.
    buttons: Vec<(&'static str, Words, &'static str)>,
    is_folded: bool,
    /// A fingerprint of each field as it was first shown.
    shown: BTreeSet<i64>,
    /// The same, as they came back with what was sent.
    shown_before: BTreeSet<i64>,
    pub(super) sent: Option<&'a Input>,
    pub(super) fault: Option<Error>,
}

impl<'a> Form<'a> {
    pub fn new(page: &'a Page, name: &'static str, submit: Words) -> Self {
        let sent = page.form.as_deref().filter(|form| form.given("_form") == Some(name));
        let (title, note, fields, fault) = Default::default();
        Self {
            page,
            name,
            title,
            note,
            fields,
            buttons: vec![("", submit, "primary")],
            is_folded: false,
            shown: refused(page, name).map(shown_with).unwrap_or_default(),
            shown_before: sent.map(shown_with).unwrap_or_default(),
            sent,
            fault,
        }
    }

    pub fn saving(page: &'a Page) -> Self {
        Self::new(page, SAVE, ("Save", "保存"))
    }

    /// One whose fields are the page's query string.
    pub fn filter(page: &'a Page) -> Self {
        Self {
            sent: Some(&page.query),
            buttons: vec![("", ("Search", "查询"), "")],
            ..Self::new(page, "", ("", ""))
        }
    }

    pub fn titled(self, title: Words) -> Self {
        Self { title: Some(title), ..self }
    }

    /// Only its title shows, until that is clicked.
    pub fn folded(self, title: Words) -> Self {
        Self { is_folded: true, ..self.titled(title) }
    }

    pub fn noting(self, note: impl Into<Phrase>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    /// Another button. [`Self::action`] tells which was pressed.
    pub fn or(mut self, action: &'static str, words: Words, class: &'static str) -> Self {
        self.buttons.push((action, words, class));
        self
    }

    pub fn action(&self) -> &'a str {
        self.sent.and_then(|sent| sent.given("_action")).unwrap_or_default()
    }

    pub fn heading(&mut self, words: impl Into<Phrase>) -> &mut Field {
        self.add("", words, Control::Heading, Vec::new())
    }

    /// Whether it was sent. If so, every value has been read without a fault.
    pub fn is_sent(&mut self) -> Result<bool> {
        let Some(sent) = self.sent else { return Ok(false) };
        let is_blank = |name: &str| sent.filled(name).is_none() && sent.files(name).next().is_none();
        if let Some(field) = self.fields.iter().find(|field| field.is_required && is_blank(&field.name)) {
            let name = self.page.phrase(&field.label);
            refuse!(InvalidInput, "“{name}” must be filled in.", "请填写“{name}”。");
        }
        self.fault.take().map_or(Ok(true), Err)
    }

    /// What was sent, unless this field was left alone: that must not undo what a colleague has saved since.
    pub(super) fn edited(&self, name: &str) -> Option<&'a Input> {
        self.sent.filter(|sent| !self.shown_before.contains(&fingerprint(name, sent.all(name))))
    }

    /// After a refusal, what was typed is shown instead of `values`.
    pub(super) fn add(
        &mut self,
        name: &str,
        label: impl Into<Phrase>,
        control: Control,
        values: Vec<String>,
    ) -> &mut Field {
        let is_editable = !matches!(control, Control::Hidden | Control::Heading | Control::File(_));
        if self.name == SAVE && is_editable && self.refused().is_none() {
            self.shown.insert(fingerprint(name, values.iter().map(String::as_str)));
        }
        let values = self.refused().map_or(values, |typed| typed.all(name).map(Into::into).collect());
        let is_wide =
            matches!(control, Control::Area | Control::Boxes(_) | Control::Pictures(_) | Control::File(_));
        let (name, label) = (name.into(), label.into());
        self.fields.push_mut(Field { name, label, control, values, is_required: false, is_wide, hint: None })
    }

    fn refused(&self) -> Option<&'a Input> {
        refused(self.page, self.name)
    }

    /// See [`Page::idempotency_key`].
    fn once(&self) -> String {
        hex::encode(rand::random::<[u8; 16]>())
    }

    fn has_files(&self) -> bool {
        self.fields.iter().any(|field| matches!(field.control, Control::File(_)))
    }
}

impl Block for Form<'_> {
    fn html(self, page: &Page) -> Html {
        let form = self;
        part!(page, "kit/form.html", form: Form<'a>)
    }
}

fn refused<'a>(page: &'a Page, name: &str) -> Option<&'a Input> {
    page.refused.as_ref().map(|refused| &*refused.form).filter(|form| form.given("_form") == Some(name))
}

fn shown_with(sent: &Input) -> BTreeSet<i64> {
    sent.ids("_shown").into_iter().collect()
}

/// Browsers send boxes in the order of the page, and line ends as CRLF.
fn fingerprint<'a>(name: &str, values: impl Iterator<Item = &'a str>) -> i64 {
    let mut values: Vec<_> =
        values.filter(|value| !value.is_empty()).map(|value| value.replace('\r', "")).collect();
    values.sort();
    kernel::fingerprint(&serde_json::json!([name, values]).to_string())
}
