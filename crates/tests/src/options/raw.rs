//! Flags as text, before clap parses them.
//!
//! A form of the lab and a table of a file of checks both hold flags in this form, in which they can be merged and saved.
//! To parse them, they are written out as a command line, so each value is read by its flag's own parser.

use std::collections::BTreeMap;
use std::error::Error;

use clap::error::ContextKind;
use clap::{Arg, ArgMatches, Args, Command};

/// What a flag was given.
#[derive(Clone, Debug, PartialEq)]
pub enum RawValue {
    /// A switch that is on.
    On,
    Text(String),
    /// As if it had not been given, whatever the default.
    Cleared,
}

/// Flags by their long names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RawFlags(pub BTreeMap<String, RawValue>);

impl RawFlags {
    pub fn parse<T: Args>(&self) -> Result<T, clap::Error> {
        T::from_arg_matches(&self.matches::<T>()?)
    }

    /// Parses each value by its flag in `T`. Unlike [`Self::parse`], this does not mind if a field of `T` has no value.
    pub(crate) fn matches<T: Args>(&self) -> Result<ArgMatches, clap::Error> {
        let flags = flags_of::<T>();
        let is_positional = |name: &str| flags.get_positionals().any(|flag| key_of(flag) == name);
        let words = |(name, value): (&String, &RawValue)| match value {
            RawValue::On => vec![format!("--{name}")],
            RawValue::Text(text) if is_positional(name) => {
                text.split_whitespace().map(|it| it.trim_matches(',').into()).collect()
            }
            RawValue::Text(text) => vec![format!("--{name}={text}")],
            RawValue::Cleared => Vec::new(),
        };
        let words = Vec::from_iter(self.0.iter().flat_map(words));
        flags.try_get_matches_from(words)
    }

    /// Parses the answers to a form.
    pub fn parse_form<T: Args>(&self) -> Result<T, FormError> {
        self.parse().map_err(|error| FormError::of_flag(&error))
    }

    pub fn of_texts<const N: usize>(texts: [(&str, Option<String>); N]) -> Self {
        Self(texts.into_iter().filter_map(|(key, text)| Some((key.into(), RawValue::Text(text?)))).collect())
    }

    /// Removes a flag, and returns any text that it had.
    pub fn take(&mut self, key: &str) -> Option<String> {
        if let RawValue::Text(text) = self.0.remove(key)? { Some(text) } else { None }
    }

    /// The same flags, each of them [`RawValue::Cleared`].
    pub fn cleared(&self) -> Self {
        Self(self.0.keys().map(|key| (key.clone(), RawValue::Cleared)).collect())
    }

    /// Either of `--as` and `--against` also takes the place of the other.
    pub fn overridden_by(&self, others: &Self) -> Self {
        const REFERENCES: [&str; 2] = ["as", "against"];
        let has_reference = REFERENCES.iter().any(|key| matches!(others.0.get(*key), Some(RawValue::Text(_))));
        let kept = self.0.iter().filter(|(key, _)| !(has_reference && REFERENCES.contains(&key.as_str())));
        Self(kept.chain(&others.0).map(|(name, value)| (name.clone(), value.clone())).collect())
    }
}

/// Why the answers to a form are refused.
#[derive(Clone, Debug, PartialEq)]
pub struct FormError {
    /// The long name of the flag that is at fault, if that is known.
    pub key: Option<String>,
    pub message: String,
}

impl FormError {
    pub fn at(key: &str, message: impl Into<String>) -> Self {
        Self { key: Some(key.into()), message: message.into() }
    }

    pub(super) fn of_flag(error: &clap::Error) -> Self {
        let flag = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
        Self::at(flag.trim_start_matches('-').split(' ').next().unwrap_or_default(), reason_for(error))
    }
}

impl From<String> for FormError {
    fn from(message: String) -> Self {
        Self { key: None, message }
    }
}

/// A command that has the flags of `T` and nothing else.
pub fn flags_of<T: Args>() -> Command {
    T::augment_args(Command::new("").no_binary_name(true).disable_help_flag(true))
}

/// The flag's long name. A positional argument has none, and goes by the name of its field.
pub fn key_of(flag: &Arg) -> &str {
    flag.get_long().unwrap_or(flag.get_id().as_str())
}

/// Why a value was refused, without the usage that the command line would add.
pub fn reason_for(error: &clap::Error) -> String {
    let choices = error.get(ContextKind::ValidValue).map(|choices| format!("expected one of {choices}"));
    let conflict = error.get(ContextKind::PriorArg).map(|conflict| format!("it cannot go with {conflict}"));
    error.source().map(ToString::to_string).or(choices).or(conflict).unwrap_or(error.kind().to_string())
}
