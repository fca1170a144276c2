//! Fuzzing a compiler: rounds of random programs, whose failures are isolated, shrunk and explained.
//!
//! ```text
//! Round ─ fuzz cases ─ isolate ─ Failure ─ shrink ─ experiments ─ describe ─ Discovery
//!   └ suppressions from earlier rounds      └──── Compiler ────┘
//! ```

mod compiler;
mod describe;
mod experiments;
mod failure;
mod isolate;
mod knowledge;
mod round;
mod shrink;
#[cfg(test)]
mod tests;

use std::time::Duration;

use clarith_arith::Type;
use clarith_arith::programs::OptionalFeature;

pub(crate) use compiler::{Compiler, Conditions, Driver};
pub(crate) use knowledge::{Discovery, Knowledge};
pub(crate) use round::{Harvest, Round};

use crate::report::Shard;

/// How many programs are compiled together.
pub const FUZZ_KERNEL: usize = 200;

/// What the user asked for.
#[derive(Clone, Debug)]
pub struct Campaign {
    pub length: Length,
    pub types: Vec<Type>,
    pub without: Vec<OptionalFeature>,
    pub shard: Option<Shard>,
}

#[derive(Clone, Copy, Debug)]
pub enum Length {
    Time(Duration),
    /// For each device, and shared among the shards.
    Programs(u64),
}

impl Campaign {
    /// The shard's round at this position, if it has one. Rounds are dealt out to shards in turn.
    pub(crate) fn round(&self, position: u64) -> Option<Round> {
        let Shard { index, count } = self.shard.unwrap_or(Shard { index: 1, count: 1 });
        let number = position * count as u64 + index as u64 - 1;
        let left = match self.length {
            Length::Time(_) => u64::MAX,
            Length::Programs(programs) => programs.saturating_sub(number * FUZZ_KERNEL as u64),
        };
        (left > 0).then_some(Round { number, programs: left.min(FUZZ_KERNEL as u64) as usize })
    }

    /// How much of it is done on one device.
    pub(crate) fn fraction(&self, programs: u64, elapsed: Duration) -> f64 {
        let shards = self.shard.map_or(1, |shard| shard.count) as f64;
        let fraction = match self.length {
            Length::Time(time) => elapsed.div_duration_f64(time),
            Length::Programs(all) => programs as f64 * shards / all as f64,
        };
        fraction.min(1.0)
    }
}
