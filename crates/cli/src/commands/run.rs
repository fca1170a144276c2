//! `clarith run`.

use std::path::PathBuf;

use clap::Args;
use clarith_tests::plan::{self, Job};
use clarith_tests::suite;

use super::test_options::TestOptions;
use crate::environment::Environment;
use crate::exit::Exit;
use crate::output;

/// Run suites
#[derive(Args)]
#[command(after_help = "\
Examples:
  clarith run
  clarith run demo-faults
  clarith run u256 --backend portable --device all
  clarith run my-suites/ --baseline fails.txt --shard 2/8 --junit results.xml")]
pub struct RunCommand {
    /// Embedded suites, files, or folders to search [default: the embedded suites]
    #[arg(value_name = "SUITE|PATH")]
    names: Vec<PathBuf>,

    #[command(flatten)]
    test_options: TestOptions,
}

impl RunCommand {
    pub fn run(self, environment: &Environment) -> anyhow::Result<Exit> {
        for name in
            self.names.iter().filter(|name| suite::is_embedded(name) && name.exists()).map(|name| name.display())
        {
            output::note(format!("warning: `{name}` means the embedded suite; write ./{name} for your own"));
        }
        let mut jobs = Vec::from_iter(suite::find(&self.names).into_iter().map(Job::whole));
        jobs.extend(plan::checks_beside(&self.names));
        self.test_options.run(environment, jobs)
    }
}
