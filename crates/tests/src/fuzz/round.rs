//! One kernel of random programs, and all that follows from it.

use std::time::Instant;

use clarith_arith::operands::Random;
use clarith_arith::programs::{FuzzCase, SupportedFeatures, Suppression};
use clarith_core::worker::WorkerError;

use super::compiler::{Compiler, Conditions};
use super::failure::{Failure, Symptom};
use super::shrink::{self, Shrinker, Shrunk};
use super::{Discovery, Knowledge, describe, experiments, isolate};
use crate::report::Diagnosis;

/// The most failures of one round that are followed up. A broken driver fails every program.
const MAX_FOLLOWED: usize = 6;

#[derive(Clone, Copy, Debug)]
pub struct Round {
    /// Among the rounds of all shards.
    pub number: u64,
    pub programs: usize,
}

#[derive(Default)]
pub struct Harvest {
    /// Those whose results were compared, or which were blamed.
    pub programs: usize,
    pub discoveries: Vec<Discovery>,
    /// Wrong programs that were not followed up.
    pub passed_over: usize,
    pub warnings: Vec<String>,
    /// Why the round was left unfinished, if its workers were killed from outside.
    pub killed: Option<WorkerError>,
}

impl Round {
    /// With the same arguments and a steady compiler, it always gives the same.
    pub fn play(
        self,
        compiler: &mut dyn Compiler,
        supported_features: &SupportedFeatures,
        seed: u64,
        mut known: Knowledge,
    ) -> Harvest {
        let mut random = Random::new(seed, &format!("fuzz {}", self.number));
        let mut kernel = supported_features.fuzz_cases(self.programs, &known.suppressions, &mut random);

        let mut harvest = Harvest::default();
        let mut followed = 0;
        // A kernel that gave no results is run again without the program that is blamed.
        while !kernel.is_empty() && followed < MAX_FOLLOWED {
            let failures = confirmed_failures(compiler, &kernel, &mut harvest.warnings);
            let judged = match failures.first() {
                Some(Failure { seen: Err(mishap), .. }) if mishap.symptom().is_none() => {
                    harvest.killed = Some(mishap.fault.clone()).filter(WorkerError::is_from_outside);
                    break;
                }
                Some(Failure { seen: Err(_), kernel: blamed, .. }) => {
                    kernel.extract_if(.., |fuzz_case| blamed.iter().any(|it| it.program == fuzz_case.program)).count()
                }
                _ => std::mem::take(&mut kernel).len(),
            };
            harvest.programs += judged;
            for failure in failures {
                if known
                    .suppressions
                    .iter()
                    .any(|suppression| suppression.explains(failure.fuzz_case(), &failure.wrong_items()))
                {
                    continue;
                }
                if followed == MAX_FOLLOWED {
                    harvest.passed_over += 1;
                    continue;
                }
                followed += 1;
                let shrinker = Shrinker { compiler, supported_features, known: &known, random: &mut random };
                let discovery = follow_up(shrinker, failure);
                known.learn(&discovery);
                harvest.discoveries.push(discovery);
            }
        }
        harvest
    }
}

/// A kernel that gave no results counts only if the same happens in a fresh worker with more time:
/// an earlier kernel may have spoilt the last one, and what seemed a hang may only be slow.
fn confirmed_failures(compiler: &mut dyn Compiler, kernel: &[FuzzCase], warnings: &mut Vec<String>) -> Vec<Failure> {
    let failures = isolate::failures(compiler, kernel, Conditions::Usual);
    let [first @ Failure { seen: Err(mishap), .. }] = &failures[..] else {
        return failures;
    };
    let suspect = isolate::halved(compiler, first.clone());
    let confirmed = Failure::of(compiler, suspect.kernel.clone(), 0, Conditions::Afresh).filter(|it| it.seen.is_err());
    if let Some(confirmed) = confirmed {
        return vec![confirmed];
    }
    let again = isolate::failures(compiler, kernel, Conditions::Afresh);
    if again.iter().all(|it| it.seen.is_ok()) && first.symptom() != Some(Symptom::Hang) {
        warnings.push(format!("a kernel failed once, and not again in a fresh worker: {}", mishap.fault));
    }
    again
}

fn follow_up(mut shrinker: Shrinker, failure: Failure) -> Discovery {
    let started = Instant::now();
    let Some(failure) = isolate::isolate(shrinker.compiler, &failure) else {
        return unrepeated(shrinker.compiler, &failure);
    };
    let (failure, note) = match shrinker.program(failure) {
        Shrunk::Smallest(failure) => (failure, None),
        Shrunk::CutShort(failure) => (failure, Some("shrinking was cut short, so a smaller program may fail too")),
        Shrunk::Known(last) => return Discovery { result: None, suppression: Suppression::new(last.fuzz_case(), &[]) },
    };
    let suppression = suppression_of(&mut shrinker, &failure);
    let (failure, item) = shrink::operands(shrinker.compiler, failure);
    let (failure, item, on_launch) = experiments::smallest_launch(shrinker.compiler, failure, item);

    let mut diagnosis = experiments::diagnose(shrinker.compiler, &failure);
    diagnosis.observations.extend(on_launch);
    diagnosis.observations.extend(suppression.trigger().map(|trigger| format!("Every wrong result needs {trigger}.")));
    let nodes = experiments::nodes(shrinker.compiler, &failure, item);
    let mut result = describe::case(&failure, item, nodes, diagnosis, shrinker.compiler.reproducer(&failure.kernel));
    result.notes.extend(note.map(String::from));
    Discovery { result: Some(result.timed_from(started)), suppression }
}

/// One wrong work-item says little of what the fault needs, so there are first made to be more.
fn suppression_of(shrinker: &mut Shrinker, failure: &Failure) -> Suppression {
    let varied = failure.wrong_items().first().map(|&item| failure.fuzz_case().varied_around(item, shrinker.random));
    let varied = varied.and_then(|fuzz_case| failure.again_with(shrinker.compiler, fuzz_case));
    let failure = varied.as_ref().unwrap_or(failure);
    Suppression::new(failure.fuzz_case(), &failure.wrong_items())
}

/// A wrong value is wrong even once.
fn unrepeated(compiler: &dyn Compiler, failure: &Failure) -> Discovery {
    let verdict = match compiler.is_out_of_time() {
        true => "The run ended before it could be tried again.",
        false => "Unclear: it did not fail again in a fresh worker, as with an unsteady driver or device.",
    };
    let (wrong, diagnosis) = (failure.wrong_items(), Diagnosis { verdict: verdict.into(), ..Diagnosis::default() });
    Discovery {
        result: Some(describe::case(failure, wrong[0], Vec::new(), diagnosis, None)),
        suppression: Suppression::new(failure.fuzz_case(), &[]),
    }
}
