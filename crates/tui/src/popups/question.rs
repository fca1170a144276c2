//! One line of a form. A flag's question takes its name, help and choices from the flag.

use clap::Args;
use clarith_tests::options::{RawFlags, RawValue, flags_of, key_of};
use crossterm::event::{Event, KeyCode};

use crate::ui::Field;

const NO: &str = "no";
const YES: &str = "yes";

pub struct Question {
    pub key: String,
    pub help: String,
    /// If there are any, the answer is one of them.
    pub choices: Vec<String>,
    pub field: Field,
    /// Unless it has an answer, it is shown only while this section is chosen.
    pub section: Option<&'static str>,
    /// The answer that says nothing.
    usual: String,
    is_switch: bool,
}

impl Question {
    pub fn text(key: &str, answer: &str, help: &str) -> Self {
        let field = Field::new(answer);
        Self {
            key: key.into(),
            help: help.into(),
            choices: Vec::new(),
            field,
            section: None,
            usual: String::new(),
            is_switch: false,
        }
    }

    /// The first choice is the usual one.
    pub fn choice(key: &str, choices: Vec<String>, help: &str) -> Self {
        Self { usual: choices[0].clone(), ..Self::text(key, &choices[0], help) }.among(choices)
    }

    fn among(self, choices: Vec<String>) -> Self {
        Self { choices, ..self }
    }

    /// One for each flag of `T`, with the answers that were `written`.
    pub fn of_flags<T: Args>(written: &RawFlags) -> Vec<Self> {
        let question = |flag: &clap::Arg| {
            let (key, values) = (key_of(flag), flag.get_possible_values());
            let mut help = flag.get_help().map(ToString::to_string).unwrap_or_default();
            let usual = flag.get_default_values().first().map(|it| it.to_string_lossy().into_owned());
            let mut choices = Vec::from_iter(values.iter().map(|value| value.get_name().to_owned()));
            let takes_any = values.iter().any(|value| value.is_hide_set()) || flag.get_value_delimiter().is_some();
            let mut question = if !flag.get_action().takes_values() {
                Self { is_switch: true, ..Self::choice(key, vec![NO.into(), YES.into()], &help) }
            } else if choices.is_empty() || takes_any {
                if !choices.is_empty() && choices.len() <= 8 {
                    help += &format!(": {}", choices.join(", "));
                }
                Self { usual: usual.clone().unwrap_or_default(), ..Self::text(key, &usual.unwrap_or_default(), &help) }
            } else {
                if usual.is_none() {
                    choices.insert(0, String::new());
                }
                Self::choice(key, vec![usual.unwrap_or_default()], &help).among(choices)
            };
            match written.0.get(key) {
                Some(RawValue::On) => question.field = Field::new(YES),
                Some(RawValue::Text(text)) => question.field = Field::new(text),
                Some(RawValue::Cleared) | None => {}
            }
            question
        };
        flags_of::<T>().get_arguments().map(question).collect()
    }

    /// `None` for the usual answer.
    pub fn answer(&self) -> Option<RawValue> {
        let text = Some(self.field.text().trim()).filter(|text| *text != self.usual && !text.is_empty())?;
        Some(if self.is_switch { RawValue::On } else { RawValue::Text(text.into()) })
    }

    pub fn edit(&mut self, event: &Event) {
        let Self { choices, field, .. } = self;
        let Some(now) = choices.iter().position(|choice| *choice == field.text()) else {
            field.edit(event);
            return;
        };
        let mut later = (1..=choices.len()).map(|step| choices[(now + step) % choices.len()].as_str());
        let chosen = match event.as_key_event().map(|key| key.code) {
            Some(KeyCode::Right | KeyCode::Char(' ')) => later.next(),
            Some(KeyCode::Left) => later.nth_back(1),
            Some(KeyCode::Char(letter)) => later.find(|choice| choice.starts_with(letter)),
            _ => None,
        };
        *field = Field::new(chosen.unwrap_or(&choices[now]));
    }
}
