//! More operands for a function of `float`s, if a sample has come close to its tolerance.
//!
//! An approximation may pass its bound on twenty floats in all, but those lie where its error is large on many more. So a
//! lone operand's floats are cut into runs of neighbours. Each stage tries more of each run, and keeps the runs with the
//! worst errors for the next. Several operands have too many runs, so there each stage looks around the worst tuple so far.

use clarith_arith::operands::Random;
use clarith_arith::ulp::{ErrorStats, RUN_BITS};
use clarith_arith::{Batch, Column, Type};

use super::budget::{Budget, SMALL_DOMAIN};
use crate::harness::{Author, Shape, TestCall};

/// The share of its bound that the worst error of the sample must reach.
const CLOSE: f64 = 0.8;

const ALL_RUNS: usize = 1 << (32 - RUN_BITS);
const TUPLES_AROUND_WORST: usize = 1 << 18;

#[derive(Clone, Copy, Debug)]
pub enum CloserLook {
    WorstRuns {
        runs: usize,
        floats_from_each: u64,
    },
    /// Each operand moves by up to 2^`bits` floats.
    AroundWorst {
        bits: usize,
    },
}

impl CloserLook {
    /// The stages that should follow a sample which had these `errors`. A user who asks for a small sample gets none.
    pub fn stages(test_call: &TestCall, budget: Budget, errors: &ErrorStats) -> Vec<Self> {
        let is_wanted = test_call.subject.author == Author::User
            && test_call.variant.shape == Shape::Scalar
            && !test_call.subject.formula().is_call()
            && budget.count >= SMALL_DOMAIN
            && budget.whole_domain(test_call).is_none()
            && errors.worst.as_ref().and_then(|(worst, _)| worst.share_of_bound()) >= Some(CLOSE);
        let inputs = test_call.signature().inputs;
        match inputs.len() {
            _ if !is_wanted || inputs.iter().all(|input| input.ty != Type::Float) => Vec::new(),
            1 => [(ALL_RUNS, 16), (1 << 12, 1 << 8), (1 << 8, 1 << 12), (1 << 5, 1 << RUN_BITS)]
                .map(|(runs, floats_from_each)| Self::WorstRuns { runs, floats_from_each })
                .into(),
            _ => [23, 22, 20, 18].map(|bits| Self::AroundWorst { bits }).into(),
        }
    }

    pub fn operands(self, test_call: &TestCall, errors: &ErrorStats, seed: u64) -> Batch {
        let random = &mut Random::new(seed, &format!("{self:?}"));
        match self {
            Self::WorstRuns { runs, floats_from_each } => {
                let runs = match runs {
                    ALL_RUNS => Vec::from_iter(0..ALL_RUNS as u64),
                    count => errors.worst_runs().take(count).collect(),
                };
                let step = (1 << RUN_BITS) / floats_from_each;
                let starts =
                    runs.into_iter().flat_map(|run| (0..floats_from_each).map(move |at| (run << RUN_BITS) + at * step));
                let words = Vec::from_iter(starts.map(|start| start + random.word() % step));
                Batch::new(vec![Column::of_words(test_call.signature().inputs[0].name, Type::Float, words.into_iter())])
            }
            Self::AroundWorst { bits } => {
                let worst = &errors.worst.as_ref().expect("an error came close").1;
                let mut tuples = Batch::of([worst]).select(&vec![0; TUPLES_AROUND_WORST]);
                for (&name, value) in worst.iter().filter(|(_, value)| value.ty == Type::Float) {
                    let moved = |_| value.word().wrapping_add(random.word() >> (63 - bits)).wrapping_sub(1 << bits);
                    tuples.replace(Column::of_words(name, Type::Float, (0..TUPLES_AROUND_WORST).map(moved)));
                }
                tuples
            }
        }
    }
}
