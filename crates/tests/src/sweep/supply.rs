//! The operands for one probe, with their right results, in portions of bounded size.

use clarith_core::harness::{Probe, Reading};
use clarith_core::operands::{Generator, Random};
use clarith_core::ops::Operands;
use rayon::prelude::*;

/// Each chunk has its own random stream, so that the operands do not depend on the thread count.
const CHUNK: u64 = 1024;
const CHUNKS_IN_PORTION: u64 = 32;

/// Domains up to this size are always tried whole.
const SMALL_DOMAIN_BITS: usize = 16;
const EXHAUSTIVE_DOMAIN_BITS: usize = 24;

/// How many tuples may be drawn for each one wanted, where few are defined or meant.
const DRAWS_PER_SAMPLE: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// An edge value, or aimed at a fault.
    Chosen,
    /// As likely as any other.
    Uniform,
    /// A repeat that fills a vector, or a sample that is only timed.
    Padding,
}

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub operands: Operands,
    pub expected: Reading,
    pub origin: Origin,
}

pub struct Supply<'a> {
    probe: &'a Probe,
    generator: Generator,
    seed: u64,
    /// The part of the domain that is still to be walked in order.
    walk: std::ops::Range<u64>,
    /// How many samples are to be drawn, and have been.
    wanted: u64,
    supplied: u64,
    next_chunk: u64,
}

impl<'a> Supply<'a> {
    pub fn new(probe: &'a Probe, count: u64, exhaustive: bool, seed: u64) -> Self {
        let generator = probe.generator();
        let (bits, whole) =
            (generator.domain_bits(), if exhaustive { EXHAUSTIVE_DOMAIN_BITS } else { SMALL_DOMAIN_BITS });
        let (walk, wanted) = match probe.subject.ty.bits() {
            _ if bits <= whole => (0..1 << bits, 0),
            // Every pair of the first two operands, each with some third.
            8 => (0..1 << SMALL_DOMAIN_BITS, count),
            _ => (0..0, count),
        };
        Self { probe, generator, seed, walk, wanted, supplied: 0, next_chunk: 0 }
    }

    pub fn fraction_done(&self) -> f64 {
        (self.walk.start + self.supplied.min(self.wanted)) as f64 / (self.walk.end + self.wanted).max(1) as f64
    }

    fn random(&self, part: &str, chunk: u64) -> Random {
        let (subject, variant) = (&self.probe.subject, self.probe.variant);
        Random::new(self.seed, &format!("{} {} {variant} {part} {chunk}", subject.formula.text, subject.ty))
    }

    fn sample(&self, (operands, origin): (Operands, Origin)) -> Option<Sample> {
        Some(Sample { operands, expected: self.probe.expected(&operands)?, origin })
    }

    /// An ordinary sample, to time the function on.
    pub fn typical(&self) -> Option<Sample> {
        let mut random = self.random("typical", 0);
        (0..64).find_map(|_| self.sample((self.generator.uniform(&mut random), Origin::Padding)))
    }

    /// Drops the tuples that must not be sent. Those that share a vector come to share its scalars.
    fn samples(&self, mut tuples: Vec<(Operands, Origin)>) -> Vec<Sample> {
        let (scalars, width) = (self.probe.variant.scalars, self.probe.variant.width);
        let key = |operands: &Operands| [0, 1].map(|at| scalars.get(at).map(|&slot| operands[slot]));
        if scalars.is_empty() {
            return tuples.into_par_iter().filter_map(|tuple| self.sample(tuple)).collect();
        }
        tuples.sort_by_cached_key(|(operands, _)| key(operands));
        let mut samples = Vec::with_capacity(tuples.len());
        for run in tuples.chunk_by(|left, right| key(&left.0) == key(&right.0)) {
            samples.extend(run.iter().filter_map(|&tuple| self.sample(tuple)));
            if let Some(&last) = samples.last() {
                samples.resize(samples.len().next_multiple_of(width), Sample { origin: Origin::Padding, ..last });
            }
        }
        samples
    }

    fn walk_on(&mut self) -> Vec<Sample> {
        let indices = self.walk.start..self.walk.end.min(self.walk.start + (1 << SMALL_DOMAIN_BITS));
        self.walk.start = indices.end;
        let mut random = self.random("walk", 0);
        let is_partial = self.wanted > 0;
        let third = |index: u64, random: &mut Random| match self.probe.variant.scalars.len() {
            // Two scalars must stay the same along a row.
            2.. => (index >> 8) * 167 % 256,
            _ => random.word(),
        };
        let tuple = |index| {
            self.generator.numbered(if is_partial {
                index | third(index, &mut random) << SMALL_DOMAIN_BITS
            } else {
                index
            })
        };
        self.samples(indices.map(tuple).map(|operands| (operands, Origin::Uniform)).collect())
    }

    /// Three hard tuples for every uniform one.
    fn chunk(&self, chunk: u64, size: u64) -> Vec<Sample> {
        let mut random = self.random("chunk", chunk);
        let mut tuples: Vec<_> = (0..size)
            .map(|at| match at < size - size / 4 {
                true => (self.generator.hard(&mut random), Origin::Chosen),
                false => (self.generator.uniform(&mut random), Origin::Uniform),
            })
            .collect();
        for vector in tuples.chunks_mut(self.probe.variant.width) {
            let first = vector[0].0;
            for (operands, _) in vector {
                self.probe.variant.scalars.iter().for_each(|&slot| operands[slot] = first[slot]);
            }
        }
        self.samples(tuples)
    }
}

impl Iterator for Supply<'_> {
    type Item = Vec<Sample>;

    fn next(&mut self) -> Option<Vec<Sample>> {
        if !self.walk.is_empty() {
            return Some(self.walk_on());
        }
        let missing = self.wanted.saturating_sub(self.supplied);
        if missing == 0 || self.next_chunk > DRAWS_PER_SAMPLE * self.wanted.div_ceil(CHUNK) {
            return None;
        }
        let (first, chunks) = (self.next_chunk, missing.div_ceil(CHUNK).min(CHUNKS_IN_PORTION));
        let samples: Vec<_> = match first {
            0 => self.samples(self.generator.edges(missing / 2).into_iter().map(|it| (it, Origin::Chosen)).collect()),
            _ => {
                // A last few are drawn in plenty, in case most are dropped.
                let size = missing.div_ceil(chunks).clamp(self.wanted.min(64), CHUNK);
                (first..first + chunks).into_par_iter().flat_map_iter(|chunk| self.chunk(chunk, size)).collect()
            }
        };
        self.next_chunk += if first == 0 { 1 } else { chunks };
        self.supplied += samples.iter().filter(|sample| sample.origin != Origin::Padding).count() as u64;
        Some(samples)
    }
}
