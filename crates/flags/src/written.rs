//! Flags as text, before they are read.

use std::collections::BTreeMap;
use std::error::Error;

use clap::error::ContextKind;
use clap::{Arg, Args, Command};

/// What a flag was given.
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    /// A switch that is on.
    On,
    Text(String),
    /// As if it had not been given, whatever the default.
    Cleared,
}

/// Flags as they were written, by their long names. In this form they are merged and saved.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Written(pub BTreeMap<String, Setting>);

impl Written {
    /// Reads them as the flags of `T`.
    pub fn parse<T: Args>(&self) -> Result<T, clap::Error> {
        let flags = flags_of::<T>();
        let is_positional = |name: &str| flags.get_positionals().any(|flag| key_of(flag) == name);
        let words = |(name, setting): (&String, &Setting)| match setting {
            Setting::On => vec![format!("--{name}")],
            Setting::Text(text) if is_positional(name) => {
                text.split_whitespace().map(|it| it.trim_matches(',').into()).collect()
            }
            Setting::Text(text) => vec![format!("--{name}={text}")],
            Setting::Cleared => Vec::new(),
        };
        let words = Vec::from_iter(self.0.iter().flat_map(words));
        T::from_arg_matches(&flags.try_get_matches_from(words)?)
    }

    /// The same for a form. The error names the flag.
    pub fn read<T: Args>(&self) -> Result<T, String> {
        self.parse().map_err(|error| {
            let flag = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
            format!("{}: {}", flag.trim_start_matches('-').split(' ').next().unwrap_or_default(), objection(&error))
        })
    }

    pub fn of_texts<const N: usize>(texts: [(&str, Option<String>); N]) -> Self {
        Self(texts.into_iter().filter_map(|(key, text)| Some((key.into(), Setting::Text(text?)))).collect())
    }

    /// Removes a flag, and returns any text that it had.
    pub fn take(&mut self, key: &str) -> Option<String> {
        if let Setting::Text(text) = self.0.remove(key)? { Some(text) } else { None }
    }

    /// With `others` taking the place of its own.
    pub fn under(&self, others: &Self) -> Self {
        Self(self.0.iter().chain(&others.0).map(|(name, setting)| (name.clone(), setting.clone())).collect())
    }
}

pub fn flags_of<T: Args>() -> Command {
    T::augment_args(Command::new("").no_binary_name(true).disable_help_flag(true))
}

/// Its long name, or for a positional argument its field's.
pub fn key_of(flag: &Arg) -> &str {
    flag.get_long().unwrap_or(flag.get_id().as_str())
}

/// Why a value was refused, without the usage that the command line would add.
pub(crate) fn objection(error: &clap::Error) -> String {
    let choices = error.get(ContextKind::ValidValue).map(|choices| format!("expected one of {choices}"));
    let rival = error.get(ContextKind::PriorArg).map(|rival| format!("it cannot go with {rival}"));
    error.source().map(ToString::to_string).or(choices).or(rival).unwrap_or(error.kind().to_string())
}
