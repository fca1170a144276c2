//! What a register or a variable holds before the program sets it.
//!
//! The simulator does not follow unset values through a program. It gives them contents that the caller chooses, and a
//! result that changes with those contents depends on one.

use std::hash::{Hash, Hasher};

use crate::module::Site;

/// Somewhere that a value can come from without the program having set it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Unset {
    Register {
        function: u32,
        register: u32,
    },
    Object {
        function: u32,
        object: u32,
    },
    Shared,
    Carry,
    /// An output, by its position among the arguments.
    Buffer(usize),
    /// A shuffle from a lane that takes no part in it.
    AbsentLane(Site),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pattern {
    /// Other bits for each register and variable.
    #[default]
    Noise,
    Zeros,
    Ones,
    /// As a float of any size, a huge finite number. All ones are a NaN, which `max` and `min` pass over.
    Huge,
    HugeNegative,
    /// A number that the program looks for, repeated to fill these bits.
    Repeated(u64),
}

#[derive(Clone, Copy, Debug)]
pub struct Rubbish {
    pattern: Pattern,
    /// Everything up to and with this part of this source holds another pattern.
    switched: Option<((Unset, usize), Pattern)>,
}

impl From<Pattern> for Rubbish {
    fn from(pattern: Pattern) -> Self {
        Self { pattern, switched: None }
    }
}

/// A multiplicative hash, which is the same in every build, so that runs are repeatable.
struct StableHasher(u64);

impl Hasher for StableHasher {
    fn finish(&self) -> u64 {
        self.0 ^ self.0 >> 29
    }

    fn write(&mut self, bytes: &[u8]) {
        let word = bytes.iter().fold(0, |word: u64, &byte| word << 8 | u64::from(byte));
        self.0 = (self.0.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
}

impl Rubbish {
    pub const NOISE: Self = Self { pattern: Pattern::Noise, switched: None };

    pub(crate) fn switching(self, last: (Unset, usize), pattern: Pattern) -> Self {
        Self { switched: Some((last, pattern)), ..self }
    }

    pub(super) fn word(&self, source: Unset) -> u64 {
        self.part(source, 0)
    }

    /// The parts of memory are its words, and those of a shuffle are the threads of a block.
    pub(crate) fn part(&self, source: Unset, part: usize) -> u64 {
        match self.switched.filter(|(last, _)| (source, part) <= *last).map_or(self.pattern, |(_, pattern)| pattern) {
            Pattern::Zeros => 0,
            Pattern::Repeated(bits) if matches!(source, Unset::Shared | Unset::Buffer(_)) => {
                bits.rotate_right(32 * (part % 2) as u32)
            }
            Pattern::Repeated(bits) => bits,
            Pattern::Ones => u64::MAX,
            Pattern::Huge => 0x7b7b_7b7b_7b7b_7b7b,
            Pattern::HugeNegative => 0xfbfb_fbfb_fbfb_fbfb,
            Pattern::Noise => {
                let mut noise = StableHasher(0xa5a5_a5a5_a5a5_a5a5);
                source.hash(&mut noise);
                noise.finish()
            }
        }
    }
}
