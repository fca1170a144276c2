//! Choosing cases, and recording the choice so that the shards of different runs are not merged.

use std::collections::BTreeMap;

use anyhow::ensure;
use clap::parser::ValueSource;
use clap::{Args, CommandFactory};
use clarith_tests::plan::{self, Job};
use clarith_tests::report::Shard;
use clarith_text::quoted;

use crate::args::Cli;

#[derive(Args)]
#[command(next_help_heading = "Choosing cases")]
pub struct Selection {
    /// Only cases whose id holds this text, in any letter case; repeatable
    #[arg(long = "filter", short = 'f', value_name = "TEXT", allow_hyphen_values = true)]
    filters: Vec<String>,

    /// Only this part of the cases, counting from 1
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
}

impl Selection {
    pub fn apply(&self, jobs: Vec<Job>) -> anyhow::Result<Vec<Job>> {
        Ok(self.own_share(self.filter(jobs)?))
    }

    /// What all the shards run between them.
    pub fn filter(&self, mut jobs: Vec<Job>) -> anyhow::Result<Vec<Job>> {
        ensure!(!jobs.is_empty(), "there is no such case");
        plan::filter(&mut jobs, &self.filters);
        ensure!(
            !jobs.is_empty(),
            "no case's id holds {}",
            Vec::from_iter(self.filters.iter().map(|it| quoted(it))).join(" or ")
        );
        Ok(jobs)
    }

    pub fn own_share(&self, mut jobs: Vec<Job>) -> Vec<Job> {
        self.shard.into_iter().for_each(|shard| shard.take(&mut jobs));
        jobs
    }
}

/// The flags in which the shards of one run may differ. Those on the second line name files or devices,
/// which differ between machines; what the lists hold, and how many devices there are, is compared instead.
#[rustfmt::skip]
const OWN_TO_A_SHARD: [&str; 14] = [
    "shard", "format", "output", "junit", "repro", "save", "jobs", "no-cache", "max-fails",
    "baseline", "skips", "flakes", "config", "device",
];

/// This process's command, and every other flag that it was given with its values. A new flag is
/// taken to matter until it is listed above.
pub fn shared_arguments() -> (String, BTreeMap<String, Vec<String>>) {
    let mut program = Cli::command();
    let given = program.get_matches_mut();
    let (name, given) = given.subcommand().expect("only commands have shards");
    let command = program.find_subcommand(name).expect("it was just parsed");
    let flags = command.get_arguments().filter_map(|flag| {
        let (id, long) = (flag.get_id().as_str(), flag.get_long().filter(|long| !OWN_TO_A_SHARD.contains(long))?);
        let values = given.try_get_raw(id).ok()??.map(|value| value.to_string_lossy().into_owned());
        let mut values = Vec::from_iter(values);
        values.sort();
        (given.value_source(id) == Some(ValueSource::CommandLine)).then(|| (long.to_owned(), values))
    });
    (name.into(), flags.collect())
}
