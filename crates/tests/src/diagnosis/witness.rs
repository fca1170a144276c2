//! A failure in its simplest form: the plainest kernel, the simplest operands, the smallest launch.

use clarith_arith::{Batch, Tuple};
use clarith_core::harness::{GROUP_SIZE, Probe, Variant};

use super::Rerunner;
use super::rerunner::{Experiment, Inconclusive};
use super::shrink::{self, Complexity};
use crate::launch::Venue;
use crate::sweep::{Failing, Miss};

/// How many of a pattern's misses are tried in a simpler kernel.
const MISSES_RETRIED: usize = 64;

pub struct Witness {
    pub probe: Probe,
    pub miss: Miss,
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

impl Witness {
    /// `misses` are all from `failing`, and any simpler example must still be `alike`.
    pub fn find(
        rerunner: &mut dyn Rerunner,
        failing: &Failing,
        misses: &[&Miss],
        alike: impl Fn(&Probe, &Miss) -> bool,
    ) -> Self {
        let mut misses = misses.to_vec();
        misses.sort_by_cached_key(|miss| Complexity::of(&miss.operands, &failing.probe.subject.claim));
        misses.truncate(MISSES_RETRIED);

        let own = &failing.probe;
        let mut variants = vec![Variant::SCALAR, Variant { group: GROUP_SIZE, ..own.variant.clone() }];
        variants.dedup();
        let in_each_group =
            |variant: Variant| own.group_sizes().iter().map(move |&group| Variant { group, ..variant.clone() });
        for probe in variants.into_iter().flat_map(in_each_group).map(|variant| own.with_variant(variant)) {
            // A single call may go wrong in any round of a loop.
            let rounds = if probe.variant.rounds > 1 { 1 } else { usize::MAX };
            let tuples = misses.iter().flat_map(|miss| own.oracle.rounds_from(&miss.operands).into_iter().take(rounds));
            let again = rerunner.misses_among(&probe, &Vec::from_iter(tuples)).unwrap_or_default();
            if let Some(miss) =
                shrink::simplest(again.into_iter().filter(|miss| alike(&probe, miss)), &probe.subject.claim)
            {
                let miss = shrink::shrink(rerunner, &probe, miss, |miss| alike(&probe, miss));
                if let Some(witness) = Self::in_least_group(rerunner, probe, miss) {
                    return witness;
                }
            }
        }
        Self::as_first_sent(rerunner, failing, misses[0])
    }

    fn filling(probe: Probe, miss: Miss, group: usize, showing: Showing) -> Self {
        Self { tuples: vec![miss.operands.clone(); group * probe.tuples_per_item()], probe, miss, showing }
    }

    /// A compiler that packs work-items into vectors has one path for full packs and one for the rest.
    fn in_least_group(rerunner: &mut dyn Rerunner, probe: Probe, miss: Miss) -> Option<Self> {
        let mut in_group = |group| {
            let witness = Self::filling(probe.clone(), miss.clone(), group, Showing::Alone);
            witness.shows(rerunner, &probe, Venue::Here).is_ok_and(|shows| shows).then_some(witness)
        };
        in_group(1).or_else(|| {
            let whole = in_group(GROUP_SIZE)?;
            Some((1..GROUP_SIZE.ilog2()).find_map(|power| in_group(1 << power)).unwrap_or(whole))
        })
    }

    fn as_first_sent(rerunner: &mut dyn Rerunner, failing: &Failing, simplest: &Miss) -> Self {
        let (probe, tuples) = (&failing.probe, failing.first_group.clone());
        let first = Self { probe: probe.clone(), miss: simplest.clone(), tuples, showing: Showing::AmongNeighbours };
        match first.misses(rerunner, probe, Venue::Here).map(|misses| misses.into_iter().next()) {
            Ok(Some(miss)) => Self { miss, ..first },
            Ok(None) => Self { showing: Showing::Vanished, ..first },
            Err(_) => Self::filling(first.probe, first.miss, GROUP_SIZE, Showing::NotRun),
        }
    }

    /// Its work-items, rounded up to the power of two that a group has.
    pub fn group(&self) -> usize {
        (self.tuples.len() / self.probe.tuples_per_item()).next_power_of_two()
    }

    /// What its launch gives with another probe, or elsewhere.
    pub fn misses(&self, rerunner: &mut dyn Rerunner, probe: &Probe, venue: Venue) -> Result<Vec<Miss>, Inconclusive> {
        rerunner.misses(Experiment { probe, inputs: &Batch::of(&self.tuples), group: self.group(), venue })
    }

    pub fn shows(&self, rerunner: &mut dyn Rerunner, probe: &Probe, venue: Venue) -> Result<bool, Inconclusive> {
        Ok(!self.misses(rerunner, probe, venue)?.is_empty())
    }
}
