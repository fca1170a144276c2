//! `clarith fuzz`.

use clap::Args;

use clarith_tests::fuzz::Campaign;
use clarith_tests::report::Shard;

use super::test_options::ResultOptions;
use crate::environment::Environment;
use crate::exit::Exit;

/// Fuzzing is all compiling, so it gains from more cores than other runs do.
const USUAL_MAX_WORKERS: usize = 32;

/// Find the compiler's miscompiles with random programs, and shrink each to one line
#[derive(Args)]
#[command(after_help = "\
Examples:
  clarith fuzz
  clarith fuzz --seconds 600 --repro bugs/
  clarith fuzz --cuda
  clarith fuzz --type long,ulong
  clarith fuzz --count 10^5 --seed 1 --baseline fails.txt")]
pub struct FuzzCommand {
    #[command(flatten)]
    campaign: Campaign,

    /// Only this part of the programs, counting from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    #[command(flatten)]
    results: ResultOptions,
}

impl FuzzCommand {
    pub fn run(mut self, environment: &Environment) -> anyhow::Result<Exit> {
        self.campaign.shard = self.shard;
        let lists = self.results.read_lists()?;
        let inventory = environment.inventory(self.campaign.language());
        let devices = inventory.select(&environment.config.run.devices, self.campaign.language())?;
        let mut run = self.results.run_on(devices, &inventory, lists, environment);
        run.settings.workers = environment.workers(USUAL_MAX_WORKERS);
        self.results.follow(&run, self.shard, &[], environment, |on_event| run.fuzz(&self.campaign, on_event))
    }
}
