//! One field of a form. A field that stands for a flag takes its name, help and choices from that flag.

use clap::Args;
use clarith_tests::options::{RawFlags, RawValue, flags_of, key_of};
use crossterm::event::{Event, KeyCode};

use super::completion::Completes;
use crate::ui::TextField;

const NO: &str = "no";
const YES: &str = "yes";

pub struct FormField {
    pub key: String,
    pub help: String,
    /// If there are any choices, the answer must be one of them.
    pub choices: Vec<String>,
    pub input: TextField,
    /// The field is shown only while this section is chosen, or while it has an answer.
    pub section: Option<&'static str>,
    pub completes: Option<Completes>,
    /// The user has not changed the text, so a completion of another field may.
    pub is_untouched: bool,
    /// The answer that counts as no answer.
    default: String,
    is_switch: bool,
}

impl FormField {
    pub fn text(key: &str, answer: &str, help: &str) -> Self {
        let input = TextField::new(answer);
        Self {
            key: key.into(),
            help: help.into(),
            choices: Vec::new(),
            input,
            section: None,
            completes: None,
            is_untouched: true,
            default: String::new(),
            is_switch: false,
        }
    }

    pub fn path(key: &str, answer: &str, help: &str) -> Self {
        Self { completes: Some(Completes::Path), ..Self::text(key, answer, help) }
    }

    /// The first choice is the default.
    pub fn choice(key: &str, choices: Vec<String>, help: &str) -> Self {
        Self { default: choices[0].clone(), ..Self::text(key, &choices[0], help) }.with_choices(choices)
    }

    fn with_choices(self, choices: Vec<String>) -> Self {
        Self { choices, ..self }
    }

    /// A field for each flag of `T`, filled in with what was `written`.
    pub fn of_flags<T: Args>(written: &RawFlags) -> Vec<Self> {
        let field = |flag: &clap::Arg| {
            let (key, values) = (key_of(flag), flag.get_possible_values());
            let mut help = flag.get_help().map(ToString::to_string).unwrap_or_default();
            let default = flag.get_default_values().first().map(|it| it.to_string_lossy().into_owned());
            let mut choices = Vec::from_iter(values.iter().map(|value| value.get_name().to_owned()));
            let takes_any = values.iter().any(|value| value.is_hide_set()) || flag.get_value_delimiter().is_some();
            let mut field = if !flag.get_action().takes_values() {
                Self { is_switch: true, ..Self::choice(key, vec![NO.into(), YES.into()], &help) }
            } else if choices.is_empty() || takes_any {
                if !choices.is_empty() && choices.len() <= 8 {
                    help += &format!(": {}", choices.join(", "));
                }
                Self {
                    default: default.clone().unwrap_or_default(),
                    ..Self::text(key, &default.unwrap_or_default(), &help)
                }
            } else {
                if default.is_none() {
                    choices.insert(0, String::new());
                }
                Self::choice(key, vec![default.unwrap_or_default()], &help).with_choices(choices)
            };
            field.completes = flag.get_value_names().is_some_and(|names| names == ["FILE"]).then_some(Completes::Path);
            match written.0.get(key) {
                Some(RawValue::On) => field.input = TextField::new(YES),
                Some(RawValue::Text(text)) => field.input = TextField::new(text),
                Some(RawValue::Cleared) | None => {}
            }
            field
        };
        flags_of::<T>().get_arguments().map(field).collect()
    }

    /// `None` for the default.
    pub fn answer(&self) -> Option<RawValue> {
        let text = Some(self.input.text().trim()).filter(|text| *text != self.default && !text.is_empty())?;
        Some(if self.is_switch { RawValue::On } else { RawValue::Text(text.into()) })
    }

    /// Without a `text`, it goes back to the default.
    pub fn suggest(&mut self, text: Option<&str>) {
        if self.is_untouched {
            self.input = TextField::new(text.unwrap_or(&self.default));
        }
    }

    pub fn edit(&mut self, event: &Event) {
        self.is_untouched = false;
        let Self { choices, input, .. } = self;
        let Some(now) = choices.iter().position(|choice| *choice == input.text()) else {
            input.edit(event);
            return;
        };
        let mut later = (1..=choices.len()).map(|step| choices[(now + step) % choices.len()].as_str());
        let chosen = match event.as_key_event().map(|key| key.code) {
            Some(KeyCode::Right | KeyCode::Char(' ')) => later.next(),
            Some(KeyCode::Left) => later.nth_back(1),
            Some(KeyCode::Char(ch)) => later.find(|choice| choice.starts_with(ch)),
            _ => None,
        };
        *input = TextField::new(chosen.unwrap_or(&choices[now]));
    }
}
