//! The flags that choose among the cases of a run.

use anyhow::ensure;
use clap::Args;
use clarith_tests::plan::{self, Job};
use clarith_tests::report::Shard;
use clarith_text::quoted;

#[derive(Args)]
#[command(next_help_heading = "Choosing cases")]
pub struct SelectionOptions {
    /// Only cases whose id holds this text, in any letter case; repeatable
    #[arg(long = "filter", short = 'f', value_name = "TEXT", allow_hyphen_values = true)]
    filters: Vec<String>,

    /// Only this part of the cases, counting from 1
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
}

impl SelectionOptions {
    pub fn apply(&self, jobs: Vec<Job>) -> anyhow::Result<Vec<Job>> {
        Ok(self.of_this_shard(self.filter(jobs)?))
    }

    /// The jobs that all the shards run between them.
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

    pub fn of_this_shard(&self, mut jobs: Vec<Job>) -> Vec<Job> {
        self.shard.into_iter().for_each(|shard| shard.take(&mut jobs));
        jobs
    }
}
