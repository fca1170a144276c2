//! Seeded randomness that is the same on every machine and in every release.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use crate::{IBig, UBig, number};

pub struct Random(ChaCha8Rng);

impl Random {
    /// Each `purpose` gets its own stream, so that one test's operands do not depend on which other tests run.
    pub fn new(seed: u64, purpose: &str) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&seed.to_le_bytes()).update(purpose.as_bytes());
        Self(ChaCha8Rng::from_seed(hasher.finalize().into()))
    }

    /// A seed for a run that names none, short enough to type again.
    pub fn fresh_seed() -> u64 {
        use std::hash::{BuildHasher, RandomState};
        RandomState::new().hash_one(0) % 1_000_000
    }

    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// One of `0..limit`, or 0 if that is empty.
    pub fn below(&mut self, limit: usize) -> usize {
        ((u64::from(self.0.next_u32()) * limit as u64) >> 32) as usize
    }

    /// One of `least..=greatest`.
    pub fn between(&mut self, least: i32, greatest: i32) -> i32 {
        least + self.below((greatest - least + 1) as usize) as i32
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Uniform over the lowest `width` bits.
    pub fn bits(&mut self, width: usize) -> IBig {
        let words = match width {
            ..=64 => self.word().into(),
            _ => UBig::from_words(&Vec::from_iter((0..width.div_ceil(64)).map(|_| self.word()))),
        };
        number::wrapped(words.into(), width)
    }

    pub fn fill(&mut self, bytes: &mut [u8]) {
        self.0.fill_bytes(bytes);
    }
}
