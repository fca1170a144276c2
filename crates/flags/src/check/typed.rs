//! The flags of a check as they were typed, so that they can be saved, or laid over a file's.

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};

use super::Description;
use crate::written::{Setting, Written, flags_of};

/// On the command line, they are those of a [`Description`].
impl Args for Written {
    fn augment_args(command: Command) -> Command {
        Description::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Description::augment_args_for_update(command)
    }
}

impl FromArgMatches for Written {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut written = Self::default();
        written.update_from_arg_matches(matches).map(|()| written)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for flag in flags_of::<Description>().get_arguments() {
            let id = flag.get_id().as_str();
            if let (Some(name), Some(ValueSource::CommandLine)) = (flag.get_long(), matches.value_source(id)) {
                let values = Vec::from_iter(matches.get_raw(id).into_iter().flatten().map(|it| it.to_string_lossy()));
                let setting =
                    if flag.get_action().takes_values() { Setting::Text(values.join(",")) } else { Setting::On };
                self.0.insert(name.into(), setting);
            }
        }
        Ok(())
    }
}
