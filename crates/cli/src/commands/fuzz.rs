//! `clarith fuzz`.

use std::time::Duration;

use clap::Args;
use clarith_arith::Type;
use clarith_arith::programs::Extra;
use clarith_tests::fuzz::{Campaign, Length};
use clarith_tests::report::Shard;
use strum::VariantNames;

use super::testing::Judging;
use crate::args::{count, one_of, seconds};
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
  clarith fuzz --type long,ulong
  clarith fuzz --count 10^5 --seed 1 --baseline fails.txt")]
pub struct Fuzz {
    /// How long to go on starting programs
    #[arg(long, value_name = "S", default_value = "60", value_parser = seconds)]
    seconds: Duration,

    /// How many programs to try instead, such as 10^5; with --seed, the run repeats exactly
    #[arg(long, short = 'n', value_name = "N", value_parser = count, conflicts_with = "seconds")]
    count: Option<u64>,

    /// The types of the programs' values [default: all of OpenCL C's integers]
    #[arg(long = "type", short = 't', value_name = "T,…", value_delimiter = ',', ignore_case = true, value_parser = one_of::<Type>(Type::INTEGERS.map(String::from)))]
    types: Vec<Type>,

    /// Leave these out of the programs
    #[arg(long, value_name = "WHAT,…", value_delimiter = ',', ignore_case = true, value_parser = one_of::<Extra>(Extra::VARIANTS))]
    without: Vec<Extra>,

    /// Only this part of the programs, counting from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    #[command(flatten)]
    judging: Judging,
}

impl Fuzz {
    pub fn run(self, environment: &Environment) -> anyhow::Result<Exit> {
        let campaign = Campaign {
            length: self.count.map_or(Length::Time(self.seconds), Length::Programs),
            types: if self.types.is_empty() { Type::INTEGERS.into() } else { self.types },
            without: self.without,
            shard: self.shard,
        };
        let lists = self.judging.read_lists()?;
        let inventory = environment.inventory();
        let devices = inventory.select(&environment.config.devices)?;
        let mut run = self.judging.run_on(devices, &inventory, lists, environment);
        run.settings.workers = environment.workers(USUAL_MAX_WORKERS);
        self.judging.follow(&run, self.shard, environment, |on_event| run.fuzz(&campaign, on_event))
    }
}
