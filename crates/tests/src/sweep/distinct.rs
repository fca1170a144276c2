//! Counting distinct tuples by their fingerprints, in bounded memory.
//!
//! A fingerprint is a 64-bit hash of a tuple. Past a limit, only the fingerprints with some zero bits in a fixed place are
//! kept, and the count is scaled up to match. This is Wegman's adaptive sampling.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hasher};

/// Counts are exact up to this.
pub const EXACT_UP_TO: u64 = 1 << 20;

/// How many are kept beyond that, which makes the standard error 0.3% at most.
const SAMPLE_SIZE: usize = 1 << 18;

/// Selects one fingerprint in 2 to this power.
#[derive(Clone, Copy, Debug, Default)]
pub struct HashSampler(u32);

impl HashSampler {
    /// The test uses bits in the middle, since hash tables use those at both ends.
    pub fn selects(self, fingerprint: u64) -> bool {
        (fingerprint >> 22).trailing_zeros() >= self.0
    }

    pub fn halved(self) -> Self {
        Self(self.0 + 1)
    }

    /// How many there are in all, if this many were selected.
    fn scaled(self, passed: usize) -> u64 {
        (passed as u64) << self.0
    }
}

/// A fingerprint is a hash already, so it is used as it is.
#[derive(Default)]
struct Unhashed(u64);

impl Hasher for Unhashed {
    fn write(&mut self, _: &[u8]) {
        unreachable!("only fingerprints are hashed");
    }

    fn write_u64(&mut self, fingerprint: u64) {
        self.0 = fingerprint;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[derive(Clone, Default)]
pub struct DistinctCounter {
    kept: HashSet<u64, BuildHasherDefault<Unhashed>>,
    sampler: HashSampler,
}

impl DistinctCounter {
    pub fn sampler(&self) -> HashSampler {
        self.sampler
    }

    pub fn count(&self) -> u64 {
        self.sampler.scaled(self.kept.len())
    }

    /// Returns whether the fingerprint is new and was kept.
    pub fn insert(&mut self, fingerprint: u64) -> bool {
        let is_kept = self.sampler.selects(fingerprint) && self.kept.insert(fingerprint);
        while self.count() > EXACT_UP_TO && self.kept.len() > SAMPLE_SIZE {
            self.sampler = self.sampler.halved();
            self.kept.retain(|&kept| self.sampler.selects(kept));
        }
        is_kept
    }
}

#[cfg(test)]
mod tests {
    use clarith_arith::{Batch, Column, Name, Type};

    use super::*;

    #[test]
    fn counts_are_exact_and_then_close() {
        let mut distinct = DistinctCounter::default();
        let mut count_up_to = |end: u32| {
            let batch = Batch::new(vec![Column::of_words(Name::A, Type::Uint, (0..end).map(u64::from))]);
            batch.fingerprints().into_iter().for_each(|fingerprint| _ = distinct.insert(fingerprint));
            (distinct.count(), distinct.kept.len())
        };
        assert_eq!([1000, 1000, 1 << 20].map(|end| count_up_to(end).0), [1000, 1000, EXACT_UP_TO]);
        let (estimate, kept) = count_up_to(3_000_000);
        assert!(estimate.abs_diff(3_000_000) < 30_000 && kept <= SAMPLE_SIZE, "{estimate}");
    }
}
