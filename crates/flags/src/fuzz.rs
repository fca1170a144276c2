//! The flags that say what to fuzz, and for how long.

use std::time::Duration;

use clap::Args;
use clarith_arith::Type;
use clarith_arith::programs::OptionalFeature;
use clarith_tests::fuzz::{Campaign, Length};
use clarith_tests::report::Shard;
use strum::VariantNames;

use crate::values::{count, one_of, seconds};

#[derive(Args)]
pub struct FuzzFlags {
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
    #[arg(long, value_name = "WHAT,…", value_delimiter = ',', ignore_case = true, value_parser = one_of::<OptionalFeature>(OptionalFeature::VARIANTS))]
    without: Vec<OptionalFeature>,
}

impl FuzzFlags {
    pub fn campaign(self, shard: Option<Shard>) -> Campaign {
        Campaign {
            length: self.count.map_or(Length::Time(self.seconds), Length::Programs),
            types: if self.types.is_empty() { Type::INTEGERS.into() } else { self.types },
            without: self.without,
            shard,
        }
    }
}
