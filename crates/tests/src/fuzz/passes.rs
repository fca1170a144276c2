//! The shrinker's passes for a failure of fuzzing: fewer programs in the kernel, a smaller program,
//! and simpler operands. Every step is seen to fail in the very kernel that is then kept.

use std::collections::BTreeSet;
use std::iter::successors;
use std::ops::Range;
use std::rc::Rc;

use clarith_arith::operands::Random;
use clarith_arith::programs::{FuzzCase, ProgramComplexity, ShrinkCandidate, SupportedFeatures};
use clarith_lang::Language;

use super::describe;
use super::failure::{Failure, Symptom};
use super::known_faults::KnownFaults;
use crate::diagnosis::{Conditions, Pass, Rerunner, shrink};

/// The most kernels that are compiled to drop a program's neighbours, and to shrink the program.
const MAX_KERNELS_FOR_NEIGHBOURS: usize = 48;
const MAX_KERNELS_FOR_PROGRAM: usize = 400;

/// The most launches that are spent on a program's operands.
const MAX_LAUNCHES: usize = 4096;

/// How many smaller programs share a kernel. The first is short, since the smallest are the likeliest to fail.
const FIRST_BATCH: usize = 48;
const LATER_BATCH: usize = 128;

/// Of the smaller programs that fail in a shared kernel, this many are tried on their own.
const CONFIRMATIONS: usize = 4;

/// Keeps whichever half of a kernel fails alone. This finds the program behind a crash or a hang.
pub struct HalveKernel;

impl Pass for HalveKernel {
    type Failure = Failure;
    type Candidate = Rc<[FuzzCase]>;

    fn candidates(&mut self, failure: &Failure) -> Vec<Self::Candidate> {
        // Where there are results, they already tell which program is wrong.
        if failure.kernel.len() == 1 || failure.results.is_ok() || failure.symptom().is_none() {
            return Vec::new();
        }
        failure.kernel.chunks(failure.kernel.len().div_ceil(2)).map(Rc::from).collect()
    }

    fn try_batch(
        &mut self,
        rerunner: &mut dyn Rerunner,
        failure: &Failure,
        batch: Vec<Self::Candidate>,
    ) -> Option<Failure> {
        batch.into_iter().find_map(|half| failure.again_in(rerunner, half, 0))
    }
}

/// Drops `length` programs at a time, in one sweep through the kernel.
pub struct DropNeighbours {
    length: usize,
    /// The programs before this position were found to be needed.
    start: usize,
}

impl DropNeighbours {
    /// A pass for each of ever shorter lengths, as in Zeller and Hildebrandt's delta debugging.
    pub fn passes(failure: &Failure) -> Vec<Self> {
        let lengths = successors(Some(failure.kernel.len() / 2), |length| Some(length / 2));
        lengths.take_while(|&length| length > 0).map(|length| Self { length, start: 0 }).collect()
    }

    /// The positions that are left without `dropped`. A program that gave wrong results always stays.
    fn kept(failure: &Failure, dropped: &Range<usize>) -> Vec<usize> {
        let is_kept = |at: &usize| !dropped.contains(at) || (*at == failure.blamed && failure.results.is_ok());
        (0..failure.kernel.len()).filter(is_kept).collect()
    }
}

impl Pass for DropNeighbours {
    type Failure = Failure;
    type Candidate = Range<usize>;

    fn candidates(&mut self, failure: &Failure) -> Vec<Range<usize>> {
        let ranges = (self.start..failure.kernel.len()).step_by(self.length).map(|start| start..start + self.length);
        ranges.filter(|dropped| (1..failure.kernel.len()).contains(&Self::kept(failure, dropped).len())).collect()
    }

    fn try_batch(
        &mut self,
        rerunner: &mut dyn Rerunner,
        failure: &Failure,
        batch: Vec<Range<usize>>,
    ) -> Option<Failure> {
        batch.into_iter().find_map(|dropped| {
            let kept = Self::kept(failure, &dropped);
            let blamed = kept.iter().position(|&at| at == failure.blamed).unwrap_or(0);
            let shorter =
                failure.again_in(rerunner, kept.iter().map(|&at| failure.kernel[at].clone()).collect(), blamed);
            self.start = if shorter.is_some() { dropped.start } else { dropped.end };
            shorter
        })
    }

    fn must_stop(&self, rerunner: &dyn Rerunner, batches: usize) -> bool {
        batches >= MAX_KERNELS_FOR_NEIGHBOURS || rerunner.is_out_of_time()
    }
}

/// Replaces the blamed program with a smaller one.
pub struct SmallerProgram<'a> {
    language: Language,
    supported: &'a SupportedFeatures,
    known: &'a KnownFaults,
    random: &'a mut Random,
    tried: BTreeSet<ProgramComplexity>,
    /// The failure is a known one, or its next step would be. Shrinking stops before that step.
    pub is_known: bool,
}

impl<'a> SmallerProgram<'a> {
    pub fn new(
        failure: &Failure,
        language: Language,
        supported: &'a SupportedFeatures,
        known: &'a KnownFaults,
        random: &'a mut Random,
    ) -> Self {
        let is_known = known.contains(&describe::name(&failure.fuzz_case().program, language));
        Self { language, supported, known, random, tried: BTreeSet::new(), is_known }
    }
}

impl Pass for SmallerProgram<'_> {
    type Failure = Failure;
    type Candidate = ShrinkCandidate;

    fn candidates(&mut self, failure: &Failure) -> Vec<ShrinkCandidate> {
        let mut candidates = failure.fuzz_case().shrink_candidates(&failure.wrong_items(), self.supported);
        candidates.retain(|candidate| !self.tried.contains(&candidate.complexity));
        candidates
    }

    fn batch_size(&self, failure: &Failure, is_first: bool) -> usize {
        // Without results, a kernel cannot say which of its programs failed beside the neighbours. Each hang costs a wait.
        match (failure.kernel.len() > 1 && failure.results.is_err()) || failure.symptom() == Some(Symptom::Hang) {
            true => 1,
            false if is_first => FIRST_BATCH,
            false => LATER_BATCH,
        }
    }

    fn try_batch(
        &mut self,
        rerunner: &mut dyn Rerunner,
        failure: &Failure,
        batch: Vec<ShrinkCandidate>,
    ) -> Option<Failure> {
        let mut fuzz_cases = Vec::new();
        for candidate in batch {
            self.tried.insert(candidate.complexity.clone());
            fuzz_cases.extend(candidate.fuzz_case(failure.fuzz_case(), &self.known.suppressions, self.random));
        }
        if fuzz_cases.len() > 1 {
            let (before, after) = (&failure.kernel[..failure.blamed], &failure.kernel[failure.blamed + 1..]);
            let candidates = before.len()..before.len() + fuzz_cases.len();
            let mut suspects = Failure::all_in(rerunner, &[before, &fuzz_cases, after].concat(), Conditions::Usual);
            suspects.retain(|suspect| suspect.symptom() == failure.symptom() && candidates.contains(&suspect.blamed));
            let program_of = |suspect| shrink(rerunner, suspect, &mut [HalveKernel]).failure.fuzz_case().clone();
            fuzz_cases = suspects.into_iter().take(CONFIRMATIONS).map(program_of).collect();
        }
        let smaller = fuzz_cases.into_iter().find_map(|fuzz_case| failure.again_with(rerunner, fuzz_case))?;
        self.is_known = self.known.contains(&describe::name(&smaller.fuzz_case().program, self.language));
        (!self.is_known).then_some(smaller)
    }

    fn must_stop(&self, rerunner: &dyn Rerunner, batches: usize) -> bool {
        self.is_known || batches >= MAX_KERNELS_FOR_PROGRAM || rerunner.is_out_of_time()
    }
}

/// Simplifies one lane of one input in the work-item `item`. The kernel's text stays the same, so
/// nothing is compiled, and the pass runs even when time is up.
pub struct SimplerLane {
    item: usize,
    input: usize,
    lane: usize,
}

impl SimplerLane {
    /// A pass for each lane of each input.
    pub fn passes(failure: &Failure, item: usize) -> Vec<Self> {
        let inputs = failure.fuzz_case().program.inputs.iter().enumerate();
        inputs.flat_map(|(input, ty)| (0..ty.width).map(move |lane| Self { item, input, lane })).collect()
    }
}

impl Pass for SimplerLane {
    type Failure = Failure;
    type Candidate = FuzzCase;

    fn candidates(&mut self, failure: &Failure) -> Vec<FuzzCase> {
        failure.fuzz_case().with_simpler_lane(self.item, self.input, self.lane).collect()
    }

    fn try_batch(&mut self, rerunner: &mut dyn Rerunner, failure: &Failure, batch: Vec<FuzzCase>) -> Option<Failure> {
        let mut failures = batch.into_iter().filter_map(|fuzz_case| failure.again_with(rerunner, fuzz_case));
        failures.find(|simpler| simpler.wrong_items().contains(&self.item))
    }

    fn must_stop(&self, _: &dyn Rerunner, batches: usize) -> bool {
        batches >= MAX_LAUNCHES
    }
}
