//! More operands for a function of one `float`, if a sample has come close to its tolerance.
//!
//! An approximation may pass its bound on twenty floats in all, but those lie where its error is large on many more. So the
//! floats are cut into runs of neighbours. Each stage tries more of each run, and keeps the runs with the worst errors for the next.

use clarith_arith::operands::Random;
use clarith_arith::ulp::{ErrorStats, RUN_BITS};
use clarith_arith::{Batch, Column, Type};

use super::budget::{Budget, SMALL_DOMAIN};
use crate::harness::{Author, Shape, TestCall};

/// The share of its bound that the worst error of the sample must reach.
const CLOSE: f64 = 0.8;

const ALL_RUNS: usize = 1 << (32 - RUN_BITS);

#[derive(Clone, Copy)]
pub struct CloserLook {
    runs: usize,
    floats_from_each: u64,
}

impl CloserLook {
    /// The stages that should follow a sample which had these `errors`. A user who asks for a small sample gets none.
    pub fn stages(test_call: &TestCall, budget: Budget, errors: &ErrorStats) -> Vec<Self> {
        let is_wanted = test_call.subject.author == Author::User
            && test_call.variant.shape == Shape::Scalar
            && !test_call.subject.formula().is_call()
            && budget.count >= SMALL_DOMAIN
            && budget.whole_domain(test_call).is_none()
            && errors.worst_runs().first().is_some_and(|&(_, share)| share >= CLOSE);
        let stages = [(ALL_RUNS, 16), (1 << 12, 1 << 8), (1 << 8, 1 << 12), (1 << 5, 1 << RUN_BITS)];
        let stages = stages.into_iter().filter(|_| is_wanted);
        stages.map(|(runs, floats_from_each)| Self { runs, floats_from_each }).collect()
    }

    pub fn operands(self, test_call: &TestCall, errors: &ErrorStats, seed: u64) -> Batch {
        let runs = match self.runs {
            ALL_RUNS => Vec::from_iter(0..ALL_RUNS as u64),
            count => errors.worst_runs().into_iter().take(count).map(|(run, _)| run).collect(),
        };
        let mut random = Random::new(seed, &format!("runs {}", self.runs));
        let step = (1 << RUN_BITS) / self.floats_from_each;
        let starts =
            runs.into_iter().flat_map(|run| (0..self.floats_from_each).map(move |at| (run << RUN_BITS) + at * step));
        let words = Vec::from_iter(starts.map(|start| start + random.word() % step));
        Batch::new(vec![Column::of_words(test_call.signature().inputs[0].name, Type::Float, words.into_iter())])
    }
}
