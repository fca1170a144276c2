//! A failure in its simplest form: the plainest kernel, the simplest operands, the smallest launch.

use clarith_arith::{Batch, Tuple};

use super::Rerunner;
use super::rerunner::{Experiment, Inconclusive};
use super::shrink::{self, Complexity};
use crate::harness::{GROUP_SIZE, TestCall, Variant};
use crate::launch::RerunTarget;
use crate::sweep::{Failing, Mismatch};

/// How many of a pattern's misses are tried in a simpler kernel.
const MISMATCHES_RETRIED: usize = 64;

pub struct ReducedFailure {
    pub test_call: TestCall,
    pub mismatch: Mismatch,
    /// The tuples of one work-group.
    pub tuples: Vec<Tuple>,
    pub showing: Showing,
}

/// What became of running a witness again, in a kernel of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Showing {
    /// It fails with every work-item given its operands, and in no smaller group.
    Alone,
    /// It fails only among the tuples that it was first sent with.
    AmongNeighbours,
    /// It was right this time.
    Vanished,
    NotRun,
}

impl ReducedFailure {
    /// `mismatches` are all from `failing`, and any simpler example must still be `alike`.
    pub fn find(
        rerunner: &mut dyn Rerunner,
        failing: &Failing,
        mismatches: &[&Mismatch],
        alike: impl Fn(&TestCall, &Mismatch) -> bool,
    ) -> Self {
        let mut mismatches = mismatches.to_vec();
        mismatches.sort_by_cached_key(|mismatch| Complexity::of(&mismatch.operands, &failing.test_call.subject.spec));
        mismatches.truncate(MISMATCHES_RETRIED);

        let own = &failing.test_call;
        let mut variants = vec![Variant::SCALAR, Variant { group: GROUP_SIZE, ..own.variant.clone() }];
        variants.dedup();
        let in_each_group =
            |variant: Variant| own.group_sizes().iter().map(move |&group| Variant { group, ..variant.clone() });
        for test_call in variants.into_iter().flat_map(in_each_group).map(|variant| own.with_variant(variant)) {
            // A single call may go wrong in any round of a loop.
            let rounds = if test_call.variant.rounds > 1 { 1 } else { usize::MAX };
            let tuples = mismatches
                .iter()
                .flat_map(|mismatch| own.oracle.rounds_from(&mismatch.operands).into_iter().take(rounds));
            let again = rerunner.mismatches_among(&test_call, &Vec::from_iter(tuples)).unwrap_or_default();
            if let Some(mismatch) = shrink::simplest(
                again.into_iter().filter(|mismatch| alike(&test_call, mismatch)),
                &test_call.subject.spec,
            ) {
                let mismatch = shrink::shrink(rerunner, &test_call, mismatch, |mismatch| alike(&test_call, mismatch));
                if let Some(reduced_failure) = Self::in_least_group(rerunner, test_call, mismatch) {
                    return reduced_failure;
                }
            }
        }
        Self::as_first_sent(rerunner, failing, mismatches[0])
    }

    fn filling(test_call: TestCall, mismatch: Mismatch, group: usize, showing: Showing) -> Self {
        Self {
            tuples: vec![mismatch.operands.clone(); group * test_call.tuples_per_item()],
            test_call,
            mismatch,
            showing,
        }
    }

    /// A compiler that packs work-items into vectors has one path for full packs and one for the rest.
    fn in_least_group(rerunner: &mut dyn Rerunner, test_call: TestCall, mismatch: Mismatch) -> Option<Self> {
        let mut in_group = |group| {
            let reduced_failure = Self::filling(test_call.clone(), mismatch.clone(), group, Showing::Alone);
            reduced_failure
                .shows(rerunner, &test_call, RerunTarget::Here)
                .is_ok_and(|shows| shows)
                .then_some(reduced_failure)
        };
        in_group(1).or_else(|| {
            let whole = in_group(GROUP_SIZE)?;
            Some((1..GROUP_SIZE.ilog2()).find_map(|power| in_group(1 << power)).unwrap_or(whole))
        })
    }

    fn as_first_sent(rerunner: &mut dyn Rerunner, failing: &Failing, simplest: &Mismatch) -> Self {
        let (test_call, tuples) = (&failing.test_call, failing.first_group.clone());
        let first = Self {
            test_call: test_call.clone(),
            mismatch: simplest.clone(),
            tuples,
            showing: Showing::AmongNeighbours,
        };
        match first.mismatches(rerunner, test_call, RerunTarget::Here).map(|mismatches| mismatches.into_iter().next()) {
            Ok(Some(mismatch)) => Self { mismatch, ..first },
            Ok(None) => Self { showing: Showing::Vanished, ..first },
            Err(_) => Self::filling(first.test_call, first.mismatch, GROUP_SIZE, Showing::NotRun),
        }
    }

    /// Its work-items, rounded up to the power of two that a group has.
    pub fn group(&self) -> usize {
        (self.tuples.len() / self.test_call.tuples_per_item()).next_power_of_two()
    }

    /// What its launch gives with another test call, or elsewhere.
    pub fn mismatches(
        &self,
        rerunner: &mut dyn Rerunner,
        test_call: &TestCall,
        rerun_target: RerunTarget,
    ) -> Result<Vec<Mismatch>, Inconclusive> {
        rerunner.mismatches(Experiment {
            test_call,
            inputs: &Batch::of(&self.tuples),
            group: self.group(),
            rerun_target,
        })
    }

    pub fn shows(
        &self,
        rerunner: &mut dyn Rerunner,
        test_call: &TestCall,
        rerun_target: RerunTarget,
    ) -> Result<bool, Inconclusive> {
        Ok(!self.mismatches(rerunner, test_call, rerun_target)?.is_empty())
    }
}
