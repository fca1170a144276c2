//! Counting distinct tuples by their fingerprints, in bounded memory.
//!
//! Past a limit only the fingerprints that pass a sieve are kept, and each stands for those that
//! did not. This is Wegman's adaptive sampling.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hasher};

/// Counts are exact up to this.
pub const EXACT_UP_TO: u64 = 1 << 20;

/// How many are kept beyond that, which makes the standard error 0.3% at most.
const SAMPLE_SIZE: usize = 1 << 18;

/// Lets through one fingerprint in 2 to this power.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sieve(u32);

impl Sieve {
    /// It goes by bits in the middle, since hash tables use those at both ends.
    pub fn passes(self, fingerprint: u64) -> bool {
        (fingerprint >> 22).trailing_zeros() >= self.0
    }

    pub fn finer(self) -> Self {
        Self(self.0 + 1)
    }

    /// How many there are in all, if this many passed.
    pub fn scaled(self, passed: usize) -> u64 {
        (passed as u64) << self.0
    }
}

/// A fingerprint is a hash already.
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
pub struct Distinct {
    kept: HashSet<u64, BuildHasherDefault<Unhashed>>,
    sieve: Sieve,
}

impl Distinct {
    pub fn sieve(&self) -> Sieve {
        self.sieve
    }

    pub fn count(&self) -> u64 {
        self.sieve.scaled(self.kept.len())
    }

    /// Whether it is new, and was kept.
    pub fn insert(&mut self, fingerprint: u64) -> bool {
        let is_kept = self.sieve.passes(fingerprint) && self.kept.insert(fingerprint);
        while self.count() > EXACT_UP_TO && self.kept.len() > SAMPLE_SIZE {
            self.sieve = self.sieve.finer();
            self.kept.retain(|&kept| self.sieve.passes(kept));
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
        let mut distinct = Distinct::default();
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
