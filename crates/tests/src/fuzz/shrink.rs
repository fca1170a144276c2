//! Shrinking a failure's program, then its operands. Each step is seen to fail in the kernel that is kept.

use std::collections::BTreeSet;

use clarith_arith::operands::Random;
use clarith_arith::programs::{FuzzCase, Rank, SupportedFeatures};

use super::compiler::{Compiler, Conditions};
use super::failure::{Failure, Symptom};
use super::{Knowledge, describe, isolate};

/// The most kernels that are compiled for one program.
const MAX_KERNELS: usize = 300;

/// Candidates in a step's first kernel, and in its later ones. The smallest are the likeliest to do.
const FIRST_FUZZ_KERNEL: usize = 48;
const LATER_FUZZ_KERNEL: usize = 128;

/// Of the candidates that fail in company, so many are tried alone.
const CONFIRMATIONS: usize = 4;

pub struct Shrinker<'a> {
    pub compiler: &'a mut dyn Compiler,
    pub supported_features: &'a SupportedFeatures,
    pub known: &'a Knowledge,
    pub random: &'a mut Random,
}

#[derive(Default)]
struct Effort {
    tried: BTreeSet<Rank>,
    kernels: usize,
}

pub enum Shrunk {
    Smallest(Failure),
    CutShort(Failure),
    /// The last step before it became a program that was found already.
    Known(Failure),
}

enum Step {
    Smaller(Failure),
    NothingSmallerFails,
    GaveUp,
}

impl Shrinker<'_> {
    pub fn program(&mut self, mut failure: Failure) -> Shrunk {
        let mut effort = Effort::default();
        let is_known = |it: &Failure| self.known.has(&describe::name(&it.fuzz_case().program));
        while !is_known(&failure) {
            match self.step(&failure, &mut effort) {
                Step::Smaller(smaller) if is_known(&smaller) => break,
                Step::Smaller(smaller) => failure = smaller,
                Step::NothingSmallerFails => return Shrunk::Smallest(failure),
                Step::GaveUp => return Shrunk::CutShort(failure),
            }
        }
        Shrunk::Known(failure)
    }

    fn step(&mut self, failure: &Failure, effort: &mut Effort) -> Step {
        // Neighbours must stay as they are, and each kernel that hangs costs a wait.
        let goes_singly = failure.kernel.len() > 1 || failure.symptom() == Some(Symptom::Hang);
        let mut candidates = failure.fuzz_case().candidates(&failure.wrong_items(), self.supported_features);
        candidates.retain(|candidate| !effort.tried.contains(&candidate.rank));
        let (mut candidates, mut size) = (candidates.into_iter().peekable(), FIRST_FUZZ_KERNEL);
        while candidates.peek().is_some() {
            if effort.kernels >= MAX_KERNELS || self.compiler.is_out_of_time() {
                return Step::GaveUp;
            }
            let mut fuzz_cases = Vec::new();
            for candidate in candidates.by_ref().take(if goes_singly { 1 } else { size }) {
                effort.tried.insert(candidate.rank.clone());
                fuzz_cases.extend(candidate.fuzz_case(failure.fuzz_case(), &self.known.suppressions, self.random));
            }
            if let Some(smaller) = self.first_failing(failure, fuzz_cases) {
                return Step::Smaller(smaller);
            }
            effort.kernels += 1;
            size = LATER_FUZZ_KERNEL;
        }
        if self.compiler.is_out_of_time() { Step::GaveUp } else { Step::NothingSmallerFails }
    }

    fn first_failing(&mut self, failure: &Failure, mut fuzz_cases: Vec<FuzzCase>) -> Option<Failure> {
        if fuzz_cases.len() > 1 {
            let suspects = isolate::failures(self.compiler, &fuzz_cases, Conditions::Usual).into_iter();
            let alike = suspects.filter(|suspect| suspect.symptom() == failure.symptom());
            let alike = alike.map(|suspect| isolate::halved(self.compiler, suspect));
            fuzz_cases = alike.take(CONFIRMATIONS).map(|suspect| suspect.fuzz_case().clone()).collect();
        }
        fuzz_cases.into_iter().find_map(|fuzz_case| failure.again_with(self.compiler, fuzz_case))
    }
}

/// Makes one wrong work-item's operands as simple as it can, and returns that work-item too. The
/// kernel stays the same, so nothing is compiled.
pub fn operands(compiler: &mut dyn Compiler, mut failure: Failure) -> (Failure, usize) {
    let Some(&item) = failure.wrong_items().first() else {
        return (failure, 0);
    };
    let inputs = failure.fuzz_case().program.inputs.iter().enumerate();
    let lanes =
        Vec::from_iter(inputs.flat_map(|(input, value_type)| (0..value_type.width).map(move |lane| (input, lane))));
    // Twice, since a simpler operand may let an earlier one be simpler too.
    for &(input, lane) in lanes.iter().chain(&lanes) {
        let still_wrong =
            |fuzz_case| failure.again_with(compiler, fuzz_case).filter(|it| it.wrong_items().contains(&item));
        let simpler = failure.fuzz_case().with_simpler_lane(item, input, lane).find_map(still_wrong);
        failure = simpler.unwrap_or(failure);
    }
    (failure, item)
}
