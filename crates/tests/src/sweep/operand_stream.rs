//! The operands for one test call, with their right results, in rounds of bounded size.
//!
//! A small domain is walked through in order. For a larger one, edge values come first, and then random draws until the
//! budget's count of distinct tuples is met. The operands depend only on the test call, the budget and the seed, and not
//! on the threads that make them, since each chunk has a random stream of its own.

use std::ops::Range;

use clarith_arith::number::low_word;
use clarith_arith::operands::{Generator, MidpointSearch, Random};
use clarith_arith::{Batch, Name, Tuple};
use clarith_ptx::WARP_SIZE;
use rayon::prelude::*;

use super::budget::{Budget, SMALL_DOMAIN};
use super::distinct::{DistinctCounter, EXACT_UP_TO};
use super::remaining_operands::RemainingOperands;
use crate::harness::{Author, GROUP_SIZE, Shape, TestCall};

const WALKED_CHUNK: u64 = 1 << 14;
const WALKED_CHUNKS_IN_ROUND: u64 = 64;
const DRAWN_CHUNK: u64 = 1 << 10;
const DRAWN_CHUNKS_IN_ROUND: u64 = 128;

/// The most edge tuples, and the most hard ones, that are each sent in all the lanes of a vector.
const MOST_BROADCAST: u64 = 1 << 12;

/// About how many rows are spent on putting given tuples in each lane of a vector alone.
const MOST_IN_LONE_LANES: u64 = 1 << 15;

/// A check of the default size then searches 2^33 tuples for results that are hard to round.
const TUPLES_PER_MIDPOINT_SEARCH: u64 = 1 << 10;

/// How many tuples may be drawn for each one wanted, where few of them are defined, admitted or new.
const DRAWS_PER_TUPLE: u64 = 32;

/// After this many draws without a new tuple, or as many again as came before, there are taken to be no more.
const FRUITLESS_DRAWS: u64 = 1 << 17;

/// Counts the distinct tuples that a case has been given, over all its variants.
#[derive(Clone, Default)]
pub struct TupleCounter {
    /// The most that were admitted in a walk through the subject's whole domain.
    walked: u64,
    others: DistinctCounter,
}

impl TupleCounter {
    pub fn count(&self) -> u64 {
        self.walked.max(self.others.count())
    }
}

/// Tuples that may be sent, filling a whole number of work-items.
pub struct TestVectors {
    pub inputs: Batch,
    /// It has no columns for floats that are judged by their error.
    pub expected: Batch,
    /// Whether the tuples were drawn uniformly. Otherwise they are edge values, or were chosen to expose a kind of bug.
    pub is_uniform: bool,
    /// The case's count of distinct tuples, and the share of the test call's budget that is met, once these are judged.
    pub tested: u64,
    pub fraction_done: f64,
}

impl TestVectors {
    pub fn rows(&self) -> usize {
        self.inputs.rows()
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self { inputs: self.inputs.select(rows), expected: self.expected.select(rows), ..*self }
    }

    /// Keeps the rows before `row`, and returns the rest.
    pub fn split_off(&mut self, row: usize) -> Self {
        let rest = Self { inputs: self.inputs.split_off(row), expected: self.expected.split_off(row), ..*self };
        self.tested = self.tested.saturating_sub(rest.rows() as u64);
        rest
    }
}

/// Test vectors as they come from a thread, before they are counted.
struct Chunk {
    samples: TestVectors,
    /// The number of tuples, without the repeats that fill vectors.
    admitted: u64,
    /// Rows and their fingerprints, of those that the counter may keep.
    fingerprints: Vec<(usize, u64)>,
}

enum Phase {
    /// One ordinary work-item, to time the function on.
    Typical,
    /// The user's own tuples, those that a search found, the ties of a narrow float, and results that are hard to round. They do not use up the budget.
    Given,
    /// Vectors whose lanes all hold the same tuple, since a user's function may branch on `all` of them.
    Broadcast,
    /// Part of the domain, in order.
    Walk(Range<u64>),
    Edges,
    /// Three hard tuples for every uniform one.
    Draw,
    /// Strides through a domain that is small enough to number, which meet no tuple twice.
    Stride {
        size: u64,
        steps: Range<u64>,
    },
    Done,
}

pub struct OperandStream<'a> {
    test_call: &'a TestCall,
    generator: Generator,
    seed: u64,
    /// How many tuples are to be walked, and how many new ones are then to be drawn.
    walk_length: u64,
    wanted: u64,
    phase: Phase,
    counter: &'a mut TupleCounter,
    /// The count at which enough have been drawn.
    goal: u64,
    drawn: u64,
    drawn_at_last_find: u64,
    admitted_in_walk: u64,
    /// If a device has already shown most operands to be right, the walk covers only these.
    remaining: Option<RemainingOperands>,
    given: &'a [Batch],
    /// Whether the function's work-items may decide something together, as by a vote of a warp.
    is_collective: bool,
}

impl<'a> OperandStream<'a> {
    pub fn new(test_call: &'a TestCall, budget: Budget, seed: u64, counter: &'a mut TupleCounter) -> Self {
        let generator = test_call.generator();
        let is_bytes = generator.signature.size() == Some(SMALL_DOMAIN << 8) && test_call.subject.ty().bits() == 8;
        let (walk_length, wanted) = match budget.whole_domain(test_call) {
            Some(size) => (size, 0),
            None if is_bytes => (SMALL_DOMAIN, budget.count),
            None => (0, budget.count),
        };
        let goal = counter.others.count() + wanted;
        Self {
            test_call,
            generator,
            seed,
            walk_length,
            wanted,
            phase: Phase::Typical,
            counter,
            goal,
            drawn: 0,
            drawn_at_last_find: 0,
            admitted_in_walk: 0,
            remaining: None,
            given: &[],
            is_collective: false,
        }
    }

    /// Restricts a walk through the whole domain to the operands that a device has not already shown to be right.
    pub fn restricted_to(self, remaining: Option<RemainingOperands>) -> Self {
        match remaining {
            Some(it) => Self { walk_length: it.len(), admitted_in_walk: it.cleared(), remaining: Some(it), ..self },
            None => self,
        }
    }

    pub fn starting_with(self, given: &'a [Batch], is_collective: bool) -> Self {
        Self { given, is_collective, ..self }
    }

    fn random(&self, part: &str, number: u64) -> Random {
        let (subject, variant) = (&self.test_call.subject, &self.test_call.variant);
        Random::new(self.seed, &format!("{} {} {variant} {part} {number}", subject.formula().text, subject.ty()))
    }

    /// Whether the walk covers the subject's domain, so that its tuples need no fingerprints.
    fn walks_everything(&self) -> bool {
        self.wanted == 0 && self.test_call.variant.has_whole_domain()
    }

    /// Drops the tuples that must not be sent, and fills the last work-item with repeats.
    fn chunk(&self, inputs: Batch, is_uniform: bool) -> Chunk {
        let is_uniform = is_uniform && self.test_call.variant.has_whole_domain();
        let expected = self.test_call.oracle.prepare(&inputs);
        let (lanes, admitted) = (self.test_call.tuples_per_item(), expected.admitted.iter().filter(|it| **it).count());
        let is_as_wanted =
            admitted == inputs.rows() && admitted % lanes == 0 && self.test_call.variant.scalars.is_empty();
        let rows = (!is_as_wanted).then(|| self.fill_work_items(&inputs, &expected.admitted_rows()));
        let all = TestVectors { inputs, expected: expected.outputs, is_uniform, tested: 0, fraction_done: 0.0 };
        let samples = match rows {
            Some(rows) => all.select(&rows),
            None => all,
        };

        let sampler = self.counter.others.sampler();
        let fingerprints = if self.walks_everything() { Vec::new() } else { samples.inputs.fingerprints() };
        let fingerprints = fingerprints.into_iter().enumerate().filter(|(_, it)| sampler.selects(*it)).collect();
        Chunk { samples, admitted: admitted as u64, fingerprints }
    }

    /// The tuples of a work-item must agree in their scalars, so each run that does is filled up.
    fn fill_work_items(&self, inputs: &Batch, rows: &[usize]) -> Vec<usize> {
        let scalars = Vec::from_iter(self.test_call.variant.scalars.iter().map(|&name: &Name| &inputs[name]));
        let agree = |&left: &usize, &right: &usize| scalars.iter().all(|it| it.element(left) == it.element(right));
        let mut filled = Vec::with_capacity(rows.len());
        for run in rows.chunk_by(agree) {
            filled.extend(run);
            filled.resize(filled.len().next_multiple_of(self.test_call.tuples_per_item()), run[run.len() - 1]);
        }
        filled
    }

    /// Gives each vector the scalars of its first tuple.
    fn share_scalars(&self, mut inputs: Batch) -> Batch {
        let variant = &self.test_call.variant;
        for &name in variant.scalars {
            let firsts = Vec::from_iter((0..inputs.rows()).map(|row| row - row % variant.width));
            inputs.replace(inputs.select(&firsts)[name].clone());
        }
        inputs
    }

    fn typical(&self) -> Chunk {
        let rows = Budget::scaled(1 << 10, &self.test_call.subject.spec).count.min(64);
        let inputs = self.generator.uniform(rows as usize, &mut self.random("typical", 0));
        let first = self.test_call.oracle.prepare(&inputs).admitted_rows().into_iter().take(1);
        Chunk { admitted: 0, ..self.chunk(inputs.select(&Vec::from_iter(first)), false) }
    }

    fn given(&self) -> Vec<Chunk> {
        let test_call = self.test_call;
        let mut parts = Vec::new();
        for batch in self.given {
            let is_taken = |&row: &usize| test_call.variant.has_whole_domain() || test_call.can_take(&batch.tuple(row));
            let rows = Vec::from_iter((0..batch.rows()).filter(is_taken));
            parts.extend(rows.chunks(DRAWN_CHUNK as usize).map(|rows| test_call.in_every_lane(batch.select(rows))));
        }
        let is_plain =
            test_call.subject.author == Author::User && test_call.variant.has_whole_domain() && self.wanted > 0;
        if let Some(ties) = (is_plain && test_call.variant.rounds == 1).then(|| self.generator.ties()).flatten() {
            parts.extend(Vec::from_iter(0..ties.rows()).chunks(WALKED_CHUNK as usize).map(|rows| ties.select(rows)));
        }
        if let Some(midpoints) = MidpointSearch::of(&test_call.oracle, &self.generator)
            && is_plain
            && test_call.variant.shape == Shape::Scalar
        {
            let searches = 0..self.wanted.min(EXACT_UP_TO) / TUPLES_PER_MIDPOINT_SEARCH;
            parts.par_extend(
                searches.into_par_iter().map(|number| midpoints.search(&mut self.random("midpoints", number))),
            );
        }
        if self.is_collective {
            let alone = self.alone_in_each_lane(&parts);
            parts.extend(self.in_whole_groups(&parts));
            parts.extend(alone);
        }
        parts.extend(self.given.iter().flat_map(|batch| self.unlike_other_lanes(batch)));
        parts.into_par_iter().map(|inputs| Chunk { admitted: 0, ..self.chunk(inputs, false) }).collect()
    }

    /// Vectors that have one of the `given` tuples in one lane alone, or in all lanes but one. Code that tests the wrong lane
    /// is right while they all agree.
    fn unlike_other_lanes(&self, given: &Batch) -> Vec<Batch> {
        let (test_call, lanes) = (self.test_call, self.test_call.tuples_per_item());
        if lanes == 1 || !test_call.variant.has_whole_domain() || !test_call.variant.scalars.is_empty() {
            return Vec::new();
        }
        let count = Budget::scaled(MOST_IN_LONE_LANES / (lanes * lanes) as u64, &test_call.subject.spec).count;
        let ordinary = test_call.sample(4 * count, &mut self.random("other lanes", 0));
        let both_ways = |row: usize| {
            let pair = Batch::of([&given.tuple(row), &ordinary.tuple(row)]);
            let is_lone = |at: usize| usize::from(at / lanes % lanes == at % lanes);
            pair.select(&Vec::from_iter((0..2 * lanes * lanes).map(|at| is_lone(at) ^ (at / (lanes * lanes)))))
        };
        let rows = Vec::from_iter(0..given.rows().min(ordinary.rows()).min(count as usize));
        let joined = |rows: &[usize]| {
            let mut all = given.select(&[]);
            rows.iter().for_each(|&row| all.append(both_ways(row)));
            all
        };
        rows.chunks((DRAWN_CHUNK as usize).div_ceil(lanes * lanes)).map(joined).collect()
    }

    /// A path that needs a unanimous vote is never taken while neighbours have unrelated operands. So the `given` tuples,
    /// edge values and hard ones each fill two groups' worth of work-items, which holds a whole group wherever it starts.
    fn in_whole_groups(&self, given: &[Batch]) -> Vec<Batch> {
        let (lanes, most) =
            (self.test_call.tuples_per_item(), (self.wanted.max(self.walk_length) / 64).clamp(16, MOST_BROADCAST));
        let mut tuples = self.generator.edges(most);
        tuples.append(self.generator.hard(most as usize, &mut self.random("groups", 0)));
        let repeated = |batch: &Batch, row: usize| batch.select(&vec![row; 2 * GROUP_SIZE * lanes]);
        let given =
            given.iter().flat_map(|batch| (0..batch.rows()).step_by(lanes).map(move |row| repeated(batch, row)));
        given.take(2 * most as usize).chain((0..tuples.rows()).map(|row| repeated(&tuples, row))).collect()
    }

    /// A vote that overlooks one lane is wrong only when that lane alone disagrees. So one tuple is put among copies of
    /// another, at intervals of one more than a warp, which brings it to each lane in turn.
    fn alone_in_each_lane(&self, given: &[Batch]) -> Vec<Batch> {
        let (lanes, mut random) = (self.test_call.tuples_per_item(), self.random("lone lanes", 0));
        let pairs = (self.wanted.max(self.walk_length) / 1024).clamp(16, 256) as usize;
        let ordinary = self.test_call.sample(4 * pairs as u64, &mut random);
        let found = given.iter().flat_map(|batch| (0..batch.rows()).step_by(lanes).map(|row| batch.tuple(row)));
        let mut found = Vec::from_iter(found);
        found.sort_by_cached_key(|_| random.word());
        let mut ordinary = (0..ordinary.rows()).map(|row| ordinary.tuple(row));
        let others = Vec::from_iter(ordinary.by_ref().take(pairs));
        let both_ways = |(one, other): (Tuple, Tuple)| {
            let pair = Batch::of([&one, &other]);
            let is_lone = |row: usize| (row / lanes % (WARP_SIZE + 1) == WARP_SIZE / 2) as usize;
            let rows = 0..(WARP_SIZE + 1) * WARP_SIZE * lanes;
            [0, 1].map(|common| pair.select(&Vec::from_iter(rows.clone().map(|row| common ^ is_lone(row)))))
        };
        found.into_iter().take(3 * pairs / 4).chain(ordinary).zip(others).flat_map(both_ways).collect()
    }

    fn broadcast(&self) -> Vec<Chunk> {
        if self.test_call.variant.width == 1 || self.test_call.subject.author != Author::User {
            return Vec::new();
        }
        let count = (self.wanted.max(self.walk_length) / 16).min(MOST_BROADCAST);
        let mut tuples = self.generator.edges(count);
        tuples.append(self.generator.hard(count as usize, &mut self.random("broadcast", 0)));
        vec![Chunk { admitted: 0, ..self.chunk(self.test_call.in_every_lane(tuples), false) }]
    }

    /// The chunks for some `steps`, each of which `number` turns into a place in the domain.
    fn numbered(&self, steps: Range<u64>, number: impl Fn(u64) -> u64 + Sync) -> Vec<Chunk> {
        let starts = Vec::from_iter(steps.clone().step_by(WALKED_CHUNK as usize));
        let numbers = |start: u64| (start..steps.end.min(start + WALKED_CHUNK)).map(&number).collect();
        starts.into_par_iter().map(|start| self.chunk(self.generator.numbered(numbers(start)), true)).collect()
    }

    /// Neighbours in a domain share their high bits and all operands but the first, so a lane that read another's would
    /// still be right. For vectors this permutes each run of `size` steps.
    fn scattered(&self, step: u64, size: u64) -> u64 {
        if self.test_call.variant.width == 1 || size < 2 {
            return step;
        }
        let bits = (size - 1).ilog2() + 1;
        // Each step is one to one on so many bits. A number past the size goes round again.
        let mix = |number: &u64| {
            let round = |it: u64, factor: u64| {
                let product = it.wrapping_mul(factor).wrapping_add(1) & ((1 << bits) - 1);
                product ^ product >> bits.div_ceil(2)
            };
            Some([0x9e37_79b9_7f4a_7c15, 0xbf58_476d_1ce4_e5b9].into_iter().fold(*number, round))
        };
        let within = std::iter::successors(Some(step % size), mix).skip(1).find(|&number| number < size);
        step - step % size + within.unwrap_or_default()
    }

    /// The chunks, and then the same with their lanes rotated, until each tuple has been in every lane of a user's vector.
    fn in_each_lane(&self, mut chunks: Vec<Chunk>) -> Vec<Chunk> {
        let (lanes, is_users) = (self.test_call.variant.width, self.test_call.subject.author == Author::User);
        let turns = if is_users && self.walk_length <= SMALL_DOMAIN { 1..lanes } else { 0..0 };
        let rotated = |turn: usize, samples: &TestVectors| {
            let rows = Vec::from_iter((0..samples.rows()).map(|row| row - row % lanes + (row + turn) % lanes));
            Chunk { samples: samples.select(&rows), admitted: 0, fingerprints: Vec::new() }
        };
        let more = Vec::from_iter(turns.flat_map(|turn| chunks.iter().map(move |chunk| rotated(turn, &chunk.samples))));
        chunks.extend(more);
        chunks
    }

    fn walk(&self, steps: Range<u64>) -> Vec<Chunk> {
        let scalars = self.test_call.variant.scalars;
        let vectors = self.generator.signature.inputs.iter().filter(|input| !scalars.contains(&input.name));
        let varying = vectors.fold(1_u64, |size, input| size.saturating_mul(low_word(&input.size())));
        if self.wanted == 0 {
            return match &self.remaining {
                Some(remaining) => self.numbered(steps, |step| remaining.get(step)),
                None => self.numbered(steps, |step| self.scattered(step, varying)),
            };
        }
        // Every pair of the first two operands, each with some third. A scalar stays the same along a row.
        let mut thirds = vec![0; SMALL_DOMAIN as usize];
        self.random("thirds", 0).fill(&mut thirds);
        let row_bits = if self.test_call.variant.scalars.is_empty() { 0 } else { 8 };
        let third = |step: u64| SMALL_DOMAIN * u64::from(thirds[step as usize >> row_bits]);
        self.numbered(steps, |step| {
            self.scattered(step, if row_bits == 0 { SMALL_DOMAIN } else { 1 << row_bits }) + third(step)
        })
    }

    fn stride(&self, size: u64, steps: Range<u64>) -> Vec<Chunk> {
        // A prime above the size shares no factor with it.
        const STRIDE: u64 = 6_949_403_093;
        let (start, stride) = (self.random("stride", 0).word() % size, STRIDE % size);
        match size.is_power_of_two() {
            true => self.numbered(steps, |step| (start + step * stride) & (size - 1)),
            false => self.numbered(steps, |step| (start + step * stride) % size),
        }
    }

    fn draw(&mut self, missing: u64) -> Vec<Chunk> {
        // Some are always dropped or repeated, and with a narrow condition most are.
        let generous = (missing + missing / 4 + 16).max(self.drawn / 4).min(DRAWN_CHUNK * DRAWN_CHUNKS_IN_ROUND);
        let (first, chunks) = (self.drawn, generous.div_ceil(DRAWN_CHUNK));
        let size = generous.div_ceil(chunks);
        self.drawn += size * chunks;
        let draw = |chunk: u64| {
            let (mut random, uniform) = (self.random("chunk", first + chunk * size), size as usize / 4);
            let hard = self.share_scalars(self.generator.hard(size as usize - uniform, &mut random));
            let uniform = self.share_scalars(self.generator.uniform(uniform, &mut random));
            [self.chunk(hard, false), self.chunk(uniform, true)]
        };
        (0..chunks).into_par_iter().flat_map_iter(draw).collect()
    }

    fn missing(&self) -> u64 {
        self.goal.saturating_sub(self.counter.others.count())
    }

    /// What follows the drawing that has been done so far.
    fn phase_after_drawing(&self) -> Phase {
        let size = self.generator.signature.size().filter(|&size| size <= Budget::LARGEST_WALK);
        match size.filter(|_| self.drawn >= EXACT_UP_TO / 2 && self.test_call.variant.scalars.is_empty()) {
            _ if self.drawn >= DRAWS_PER_TUPLE * self.wanted.max(DRAWN_CHUNK) => Phase::Done,
            Some(size) => Phase::Stride { size, steps: 0..size },
            None if self.drawn > self.drawn_at_last_find + FRUITLESS_DRAWS.max(self.drawn_at_last_find) => Phase::Done,
            None => Phase::Draw,
        }
    }

    /// Counts the chunks, and cuts them off at the goal if `stops_at_goal`.
    fn count(&mut self, chunks: Vec<Chunk>, stops_at_goal: bool) -> Vec<TestVectors> {
        let mut round = Vec::new();
        for Chunk { mut samples, admitted, fingerprints } in chunks {
            if stops_at_goal && self.missing() == 0 {
                break;
            }
            for (row, fingerprint) in fingerprints {
                if self.counter.others.insert(fingerprint) {
                    self.drawn_at_last_find = self.drawn;
                }
                if stops_at_goal && self.missing() == 0 && (row + 1) % self.test_call.tuples_per_item() == 0 {
                    samples.split_off(row + 1);
                    break;
                }
            }
            if self.walks_everything() {
                self.admitted_in_walk += admitted;
                self.counter.walked = self.counter.walked.max(self.admitted_in_walk);
            }
            round.push(TestVectors { tested: self.counter.count(), fraction_done: self.fraction_done(), ..samples });
        }
        round
    }

    fn fraction_done(&self) -> f64 {
        match &self.phase {
            Phase::Walk(steps) if self.wanted == 0 => steps.start as f64 / self.walk_length as f64,
            Phase::Typical | Phase::Given | Phase::Broadcast | Phase::Walk(_) => 0.0,
            _ => 1.0 - self.missing() as f64 / self.wanted.max(1) as f64,
        }
    }
}

/// Takes the first steps of a round off `steps`.
fn take_round(steps: &mut Range<u64>) -> Range<u64> {
    let taken = steps.start..steps.end.min(steps.start + WALKED_CHUNK * WALKED_CHUNKS_IN_ROUND);
    steps.start = taken.end;
    taken
}

impl Iterator for OperandStream<'_> {
    type Item = Vec<TestVectors>;

    /// A round may be empty, so that whoever waits for it can notice a cancellation.
    fn next(&mut self) -> Option<Vec<TestVectors>> {
        let is_drawing = !matches!(self.phase, Phase::Typical | Phase::Given | Phase::Broadcast | Phase::Walk(_));
        if is_drawing && self.missing() == 0 {
            return None;
        }
        let (chunks, next_phase) = match std::mem::replace(&mut self.phase, Phase::Done) {
            Phase::Typical => (vec![self.typical()], Phase::Given),
            Phase::Given => (self.given(), Phase::Broadcast),
            Phase::Broadcast => (self.broadcast(), Phase::Walk(0..self.walk_length)),
            Phase::Walk(steps) if steps.is_empty() => {
                if self.walk_length > 0 {
                    self.goal = self.counter.others.count() + self.wanted;
                }
                (Vec::new(), Phase::Edges)
            }
            Phase::Walk(mut steps) => (self.in_each_lane(self.walk(take_round(&mut steps))), Phase::Walk(steps)),
            Phase::Edges => (vec![self.chunk(self.generator.edges(self.wanted / 2), false)], Phase::Draw),
            Phase::Draw => (self.draw(self.missing()), self.phase_after_drawing()),
            Phase::Stride { size, mut steps } if !steps.is_empty() && steps.start / DRAWS_PER_TUPLE < self.wanted => {
                (self.stride(size, take_round(&mut steps)), Phase::Stride { size, steps })
            }
            Phase::Stride { .. } | Phase::Done => return None,
        };
        let (is_given, before) = (matches!(next_phase, Phase::Broadcast), self.counter.others.count());
        self.phase = next_phase;
        let round = self.count(chunks, is_drawing);
        self.goal += if is_given { self.counter.others.count() - before } else { 0 };
        Some(round)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use clarith_arith::Type;
    use clarith_core::device::Device;

    use super::*;
    use crate::check::Check;

    /// How many distinct tuples each variant of a case is really given, and how many the counter reports.
    fn counts(check: &Check, shape: Shape, count: u64, is_exhaustive: bool) -> (usize, u64) {
        let subject = std::sync::Arc::new(check.subject().unwrap());
        let (mut counter, mut seen) = (TupleCounter::default(), HashSet::new());
        for variant in shape.variants(&subject, 1) {
            let test_call = TestCall::new(subject.clone(), variant, &Default::default(), &Device::default());
            for samples in OperandStream::new(&test_call, Budget { count, is_exhaustive }, 1, &mut counter).flatten() {
                for row in 0..samples.rows() {
                    let first_lane = row - row % test_call.tuples_per_item();
                    let mut scalars = test_call.variant.scalars.iter().map(|&name| &samples.inputs[name]);
                    assert!(scalars.all(|column| column.element(row) == column.element(first_lane)));
                }
                assert!(samples.rows().is_multiple_of(test_call.tuples_per_item()));
                seen.extend(samples.inputs.fingerprints());
            }
        }
        (seen.len(), counter.count())
    }

    #[test]
    fn only_distinct_tuples_are_counted() {
        let narrow = Check { condition: Some("a == 0 && b == 0".into()), ..Check::of("mul", Type::U256) };
        let small = Check { condition: Some("a < 1000 && 99 >= b".into()), ..Check::of("add", Type::Uint) };
        let modular = Check { modulus: Some("1000".into()), ..Check::of("add", Type::Ulong) };
        let table = [
            (Check::of("clz", Type::Uint), Shape::Scalar, 5000, false, 5000),
            (Check::of("clz", Type::Uint), Shape::Scalar, 1, false, 1),
            (Check::of("div", Type::Char), Shape::Scalar, 100, false, 65536 - 256),
            (Check::of("div", Type::Char), Shape::Overloads, 100, false, 65536 - 256 - 1),
            (Check::of("add", Type::Uint), Shape::Narrowed, 1000, false, 0),
            (Check::of("clamp", Type::Uchar), Shape::Overloads, 1000, false, 0),
            (Check::of("sub", Type::Long), Shape::Overloads, 1000, false, 0),
            (narrow, Shape::Scalar, 100, false, 1),
            (modular, Shape::Scalar, 100, true, 1_000_000),
            (small, Shape::Scalar, 100, true, 100_000),
        ];
        for (check, shape, count, is_exhaustive, expected) in table {
            let (seen, reported) = counts(&check, shape, count, is_exhaustive);
            assert_eq!(seen as u64, reported, "{} {shape}", check.formula_text());
            assert!(
                reported == expected || (expected == 0 && reported > count),
                "{} {shape}: {reported}",
                check.formula_text()
            );
        }
    }

    #[test]
    fn a_long_count_is_met_within_a_hundredth() {
        let (seen, reported) = counts(&Check::of("clz", Type::Uint), Shape::Scalar, 2_000_000, false);
        assert!(reported >= 2_000_000 && seen.abs_diff(2_000_000) < 20_000, "{seen} {reported}");
    }
}
