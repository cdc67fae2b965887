//! The kinds of field, each with how its value is shown and read.

use contracts::{Address, Upload};
use kernel::{Error, Result, refusal};

use super::{Control, Form, Phrase, Words, form::Field};
use crate::labels::Choice;

/// Where a value goes. An `Option` may be left blank; anything else is required, unless marked as optional.
pub(crate) trait Slot<T> {
    const IS_REQUIRED: bool;
    fn get(&self) -> Option<T>;
    fn set(&mut self, value: Option<T>);
}

impl<T: Clone + Default> Slot<T> for T {
    const IS_REQUIRED: bool = true;

    fn get(&self) -> Option<T> {
        Some(self.clone())
    }

    fn set(&mut self, value: Option<T>) {
        *self = value.unwrap_or_default();
    }
}

impl<T: Clone> Slot<T> for Option<T> {
    const IS_REQUIRED: bool = false;

    fn get(&self) -> Option<T> {
        self.clone()
    }

    fn set(&mut self, value: Option<T>) {
        *self = value;
    }
}

const HOUR_AND_MINUTE: usize = "2027-03-01 09:00".len();

impl Form<'_> {
    fn bind<T, S: Slot<T>>(
        &mut self,
        (name, label, control): (&str, Phrase, Control),
        slot: &mut S,
        show: impl Fn(T) -> String,
        read: impl Fn(&str) -> Result<T>,
    ) -> &mut Field {
        match self.edited(name).map(|sent| sent.filled(name).as_deref().map(read).transpose()) {
            Some(Ok(value)) => slot.set(value),
            Some(Err(error)) => {
                let (field, cause) = (self.page.phrase(&label), self.page.say(error.message()));
                self.fault.get_or_insert(refusal!(InvalidInput, "{field}: {cause}", "{field}：{cause}"));
            }
            None => {}
        }
        self.add(name, label, control, slot.get().map(show).into_iter().collect()).required(S::IS_REQUIRED)
    }

    fn string(
        &mut self,
        name: &str,
        label: Phrase,
        control: Control,
        slot: &mut impl Slot<String>,
    ) -> &mut Field {
        self.bind((name, label, control), slot, |text| text, |text| Ok(text.into()))
    }

    pub fn text(&mut self, name: &str, label: impl Into<Phrase>, slot: &mut impl Slot<String>) -> &mut Field {
        self.string(name, label.into(), Control::Input(""), slot)
    }

    pub fn area(&mut self, name: &str, label: Words, slot: &mut impl Slot<String>) -> &mut Field {
        self.string(name, label.into(), Control::Area, slot)
    }

    pub fn hidden(&mut self, name: &str, slot: &mut impl Slot<String>) {
        self.string(name, "".into(), Control::Hidden, slot).optional();
    }

    /// `purpose` is `current-password` or `new-password`.
    pub fn password(
        &mut self,
        name: &str,
        label: Words,
        purpose: &'static str,
        slot: &mut impl Slot<String>,
    ) -> &mut Field {
        self.string(name, label.into(), Control::Password(purpose), slot)
    }

    pub fn day(&mut self, name: &str, label: Words, slot: &mut impl Slot<String>) -> &mut Field {
        self.text(name, label, slot).attributes("type=date")
    }

    pub fn number(&mut self, name: &str, label: impl Into<Phrase>, slot: &mut impl Slot<i64>) -> &mut Field {
        self.bind(
            (name, label.into(), Control::Input("type=number")),
            slot,
            |number| number.to_string(),
            whole,
        )
    }

    pub fn money(&mut self, name: &str, label: impl Into<Phrase>, slot: &mut impl Slot<i64>) -> &mut Field {
        let currency = self.page.currency;
        let read = |text: &str| Ok(currency.parse(text)?.minor_units());
        self.bind(
            (name, label.into(), Control::Input("inputmode=decimal")),
            slot,
            |it| currency.decimal(it),
            read,
        )
    }

    /// Seconds, written like `30s`, `15m`, `2h` or `10d`.
    pub fn duration(&mut self, name: &str, label: Words, seconds: &mut i64) -> &mut Field {
        const UNITS: [(&str, i64); 4] = [("d", 86_400), ("h", 3_600), ("m", 60), ("s", 1)];
        let show = |seconds: i64| {
            let (unit, size) =
                UNITS.into_iter().find(|(_, size)| seconds != 0 && seconds % size == 0).unwrap_or(UNITS[3]);
            format!("{}{unit}", seconds / size)
        };
        let read = |text: &str| {
            let in_unit =
                |(unit, size)| whole(text.trim().to_lowercase().strip_suffix(unit)?).ok()?.checked_mul(size);
            let wrong = || {
                refusal!(
                    InvalidInput,
                    "{text:?} is not a time such as 15m.",
                    "{text:?} 不是有效的时长，格式如 15m。"
                )
            };
            UNITS.into_iter().find_map(in_unit).ok_or_else(wrong)
        };
        self.bind((name, label.into(), Control::Input("")), seconds, show, read)
    }

    /// In the shop's time zone.
    pub fn time(&mut self, name: &str, label: Words, slot: &mut impl Slot<i64>) -> &mut Field {
        let (zone, before) = (&self.page.zone, slot.get());
        let show = |at| {
            zone.clock_time(at).map(|time| time[..HOUR_AND_MINUTE].replace(' ', "T")).unwrap_or_default()
        };
        // A time that was left alone keeps its seconds.
        let read = |text: &str| before.filter(|at| show(*at) == text).map_or_else(|| zone.instant(text), Ok);
        self.bind((name, label.into(), Control::Input("type=datetime-local")), slot, show, read)
    }

    /// One of some values, each with its name and its words.
    pub fn select<T: Clone + PartialEq, S: Slot<T>>(
        &mut self,
        name: &str,
        label: Words,
        slot: &mut S,
        choices: impl IntoIterator<Item = (T, String, Phrase)>,
    ) -> &mut Field {
        let choices: Vec<_> = choices.into_iter().collect();
        let blank = (!S::IS_REQUIRED).then(|| (String::new(), "—".into()));
        let listed = blank
            .into_iter()
            .chain(choices.iter().map(|(_, key, text)| (key.clone(), text.clone())))
            .collect();
        let show = |value| choices.iter().find(|it| it.0 == value).map(|it| it.1.clone()).unwrap_or_default();
        let read =
            |key: &str| choices.iter().find(|it| it.1 == key).map(|it| it.0.clone()).ok_or_else(not_offered);
        self.bind((name, label.into(), Control::Select(listed)), slot, show, read)
    }

    pub fn pick(
        &mut self,
        name: &str,
        label: Words,
        slot: &mut impl Slot<i64>,
        things: impl IntoIterator<Item = (i64, impl Into<Phrase>)>,
    ) -> &mut Field {
        self.select(name, label, slot, things.into_iter().map(|(id, text)| (id, id.to_string(), text.into())))
    }

    pub fn choice<E: Choice>(
        &mut self,
        name: &str,
        label: Words,
        slot: &mut impl Slot<i32>,
        values: &[E],
    ) -> &mut Field {
        self.select(
            name,
            label,
            slot,
            values.iter().map(|&it| (it.into(), it.key().into(), it.label().into())),
        )
    }

    pub fn yes_or_no(&mut self, name: &str, label: Words, slot: &mut Option<bool>) -> &mut Field {
        let choices = [(true, "yes", ("Yes", "是")), (false, "no", ("No", "否"))];
        self.select(name, label, slot, choices.map(|(value, key, words)| (value, key.into(), words.into())))
    }

    pub fn flag(&mut self, name: &str, label: Words, flag: &mut bool) -> &mut Field {
        *flag = self.edited(name).map_or(*flag, |sent| sent.given(name).is_some());
        self.add(name, label, Control::Flag, flag.then(|| "yes".into()).into_iter().collect())
    }

    /// Any number of some things.
    pub fn boxes<T: ToString + std::str::FromStr>(
        &mut self,
        name: &str,
        label: Words,
        chosen: &mut Vec<T>,
        things: impl IntoIterator<Item = (T, impl Into<Phrase>)>,
    ) -> &mut Field {
        let mut listed: Vec<(String, Phrase)> =
            things.into_iter().map(|(value, text)| (value.to_string(), text.into())).collect();
        // What has been deleted stays ticked, or saving would widen a condition to everything.
        for value in chosen.iter().map(T::to_string) {
            if listed.iter().all(|known| known.0 != value) {
                listed.push((value, ("(deleted)", "（已删除）").into()));
            }
        }
        self.many(name, label, Control::Boxes(listed), chosen)
    }

    /// The pictures that there are, to keep or to drop.
    pub fn pictures(&mut self, name: &str, kept: &mut Vec<i64>) {
        if !kept.is_empty() {
            self.many(name, ("Pictures to keep", "保留的图片"), Control::Pictures(kept.clone()), kept);
        }
    }

    fn many<T: ToString + std::str::FromStr>(
        &mut self,
        name: &str,
        label: Words,
        control: Control,
        chosen: &mut Vec<T>,
    ) -> &mut Field {
        if let Some(sent) = self.edited(name) {
            *chosen = sent.all(name).filter_map(|value| value.parse().ok()).collect();
        }
        self.add(name, label, control, chosen.iter().map(T::to_string).collect())
    }

    /// Items that are typed with commas, semicolons or on lines of their own.
    pub fn list(&mut self, name: &str, label: Words, items: &mut Vec<String>) -> &mut Field {
        let split = |text: &str| {
            // A space separates Chinese names, and belongs to a name such as New York.
            let items = text.split([',', '，', '、', ';', '；', '\n']).flat_map(|item| {
                let is_chinese = !item.contains(|it: char| it.is_ascii_alphabetic());
                item.split(move |it: char| is_chinese && it.is_whitespace())
            });
            let typed = items.map(str::trim).filter(|item| !item.is_empty());
            Ok(typed.map(String::from).collect())
        };
        self.bind(
            (name, label.into(), Control::Input("")),
            items,
            |items: Vec<String>| items.join(", "),
            split,
        )
        .optional()
        .wide()
    }

    pub fn files(
        &mut self,
        name: &str,
        label: Words,
        attributes: &'static str,
        files: &mut Vec<Upload>,
    ) -> &mut Field {
        files.extend(
            self.sent.iter().flat_map(|sent| sent.files(name)).map(|file| Upload { content: file.into() }),
        );
        self.add(name, label, Control::File(attributes), Vec::new())
    }

    pub fn sheet(&mut self, files: &mut Vec<Upload>) {
        self.files("file", ("CSV or XLSX file", "CSV 或 XLSX 文件"), "accept=.csv,.tsv,.txt,.xlsx", files)
            .required(true);
    }

    pub fn address(&mut self, address: &mut Address) {
        self.text("name", ("Receiver", "收件人"), &mut address.name).attributes("autocomplete=name");
        self.text("phone", ("Phone", "电话"), &mut address.phone).attributes("type=tel autocomplete=tel");
        self.text("province", ("Province", "省份"), &mut address.province)
            .attributes("autocomplete=address-level1");
        self.text("city", ("City", "城市"), &mut address.city).attributes("autocomplete=address-level2");
        self.text("district", ("District", "区县"), &mut address.district)
            .attributes("autocomplete=address-level3")
            .optional();
        self.text("street", ("Street", "详细地址"), &mut address.street)
            .attributes("autocomplete=street-address");
    }
}

fn whole(text: &str) -> Result<i64> {
    text.trim()
        .parse()
        .map_err(|_| refusal!(InvalidInput, "{text:?} is not a whole number.", "{text:?} 不是整数。"))
}

fn not_offered() -> Error {
    refusal!(InvalidInput, "That is not one of the choices.", "所选项不存在。")
}
