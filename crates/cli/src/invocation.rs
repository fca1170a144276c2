//! The command and flags of this process, which a shard's report records so that shards of different runs are not merged.

use std::collections::BTreeMap;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

/// The flags in which the shards of one run may differ. Those on the second line name files or devices,
/// which differ between machines; what the lists hold, and how many devices there are, is compared instead.
/// A new flag must be the same in every shard until it is listed here.
#[rustfmt::skip]
const MAY_DIFFER: [&str; 14] = [
    "shard", "format", "output", "junit", "repro", "save", "jobs", "no-cache", "max-fails",
    "baseline", "skips", "flakes", "config", "device",
];

#[derive(Clone, Default)]
pub struct Invocation {
    pub command: String,
    /// The flags that were given, with their values, except those that may differ between shards.
    pub flags: BTreeMap<String, Vec<String>>,
}

impl Invocation {
    /// `None` for the lab, which is no command.
    pub fn of(program: &Command, matches: &ArgMatches) -> Option<Self> {
        let (name, given) = matches.subcommand()?;
        let flags = program.find_subcommand(name)?.get_arguments().filter_map(|flag| {
            let (id, long) = (flag.get_id().as_str(), flag.get_long().filter(|long| !MAY_DIFFER.contains(long))?);
            let values = given.try_get_raw(id).ok()??.map(|value| value.to_string_lossy().into_owned());
            let mut values = Vec::from_iter(values);
            values.sort();
            (given.value_source(id) == Some(ValueSource::CommandLine)).then(|| (long.to_owned(), values))
        });
        Some(Self { command: name.into(), flags: flags.collect() })
    }
}
