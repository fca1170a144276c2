//! The options of `clarith fuzz`, and the rounds of programs that they ask for.

use std::time::Duration;

use clap::Args;
use clarith_arith::Type;
use clarith_arith::programs::OptionalFeature;
use clarith_lang::Language;
use strum::VariantNames;

use super::round::Round;
use crate::options::values::{count, one_of, seconds};
use crate::report::Shard;

#[derive(Args, Clone, Debug)]
pub struct Campaign {
    /// How long to go on starting programs
    #[arg(long, value_name = "S", default_value = "60", value_parser = seconds)]
    seconds: Duration,

    /// How many programs to try instead, such as 10^5; with --seed, the run repeats exactly
    #[arg(long, short = 'n', value_name = "N", value_parser = count, conflicts_with = "seconds")]
    pub(crate) count: Option<u64>,

    /// The types of the programs' values [default: every integer of 8 to 64 bits]
    #[arg(long = "type", short = 't', value_name = "T,…", value_delimiter = ',', ignore_case = true, value_parser = one_of::<Type>(Type::INTEGERS.map(String::from)))]
    types: Vec<Type>,

    /// Leave these out of the programs
    #[arg(long, value_name = "WHAT,…", value_delimiter = ',', ignore_case = true, value_parser = one_of::<OptionalFeature>(OptionalFeature::VARIANTS))]
    pub(crate) without: Vec<OptionalFeature>,

    /// Fuzz nvcc and its assembler
    #[arg(long)]
    cuda: bool,

    #[arg(skip)]
    pub shard: Option<Shard>,
}

impl Campaign {
    pub fn language(&self) -> Language {
        Language::cuda_if(self.cuda)
    }

    /// How many programs are compiled together. nvcc takes long to start.
    fn programs_per_round(&self) -> u64 {
        if self.cuda { 400 } else { 200 }
    }

    /// `None` if the run is of a count of programs. That count is for each device, and is shared among the shards.
    pub fn time_limit(&self) -> Option<Duration> {
        self.count.is_none().then_some(self.seconds)
    }

    pub(crate) fn types(&self) -> &[Type] {
        if self.types.is_empty() { &Type::INTEGERS } else { &self.types }
    }

    /// The shard's round at this position, if it has one. Rounds are dealt out to shards in turn.
    pub(crate) fn round(&self, position: u64) -> Option<Round> {
        let Shard { index, count } = self.shard.unwrap_or(Shard { index: 1, count: 1 });
        let number = position * count as u64 + index as u64 - 1;
        let left = match self.count {
            None => u64::MAX,
            Some(programs) => programs.saturating_sub(number * self.programs_per_round()),
        };
        (left > 0).then_some(Round { number, programs: left.min(self.programs_per_round()) as usize })
    }

    /// How much of it is done on one device.
    pub(crate) fn fraction(&self, programs: u64, elapsed: Duration) -> f64 {
        let shards = self.shard.map_or(1, |shard| shard.count) as f64;
        let fraction = match self.count {
            None => elapsed.div_duration_f64(self.seconds),
            Some(all) => programs as f64 * shards / all as f64,
        };
        fraction.min(1.0)
    }
}
