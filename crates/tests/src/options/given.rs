//! Telling the flags that a user gave from those left at their defaults, so that only the former override a file.

use std::marker::PhantomData;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};

use super::raw::{RawFlags, RawValue, flags_of, key_of};

/// Takes the place of the options `T` on a command line, and keeps those of their flags that were given.
#[derive(Clone)]
pub struct GivenFlags<T>(ArgMatches, PhantomData<T>);

impl<T: Args> GivenFlags<T> {
    /// Sets the fields whose flags were given. A flag that has a default value, as a switch does, counts as given.
    pub fn apply_to(&self, options: &mut T) -> Result<(), clap::Error> {
        options.update_from_arg_matches(&self.0)
    }

    /// Whether the flag with this long name was given.
    pub fn has(&self, name: &str) -> bool {
        self.raw().0.contains_key(name)
    }

    /// The flags as they were typed.
    pub fn raw(&self) -> RawFlags {
        let mut raw = RawFlags::default();
        for flag in flags_of::<T>().get_arguments() {
            let id = flag.get_id().as_str();
            if self.0.value_source(id) == Some(ValueSource::CommandLine) {
                let texts = Vec::from_iter(self.0.get_raw(id).into_iter().flatten().map(|it| it.to_string_lossy()));
                let value =
                    if flag.get_action().takes_values() { RawValue::Text(texts.join(",")) } else { RawValue::On };
                raw.0.insert(key_of(flag).into(), value);
            }
        }
        raw
    }
}

impl<T: Args> Args for GivenFlags<T> {
    fn augment_args(command: Command) -> Command {
        T::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        T::augment_args_for_update(command)
    }
}

impl<T> FromArgMatches for GivenFlags<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.clone(), PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.clone_from(matches);
        Ok(())
    }
}
