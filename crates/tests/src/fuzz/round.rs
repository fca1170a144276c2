//! One round of fuzzing: generates programs, runs them as one kernel, and investigates those that fail.

use clarith_arith::operands::Random;
use clarith_arith::programs::{FuzzCase, SupportedFeatures};
use clarith_core::worker::WorkerError;

use super::failure::{Failure, Symptom};
use super::investigate::investigate;
use super::known_faults::{FoundFault, KnownFaults};
use super::passes::HalveKernel;
use super::stages;
use crate::diagnosis::{Conditions, Rerunner, RunError, shrink};

/// The most failures that one round investigates, since a broken driver may fail every program.
const MAX_INVESTIGATED: usize = 6;
/// The most failures of a kernel whose PTX is compared with that of known faults.
const MAX_TRACED: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Round {
    /// Counted over the rounds of all shards.
    pub number: u64,
    pub programs: usize,
}

/// Hands some faults to the other workers at once, and returns all that are known by now.
pub type Exchange<'a> = &'a dyn Fn(Vec<FoundFault>) -> KnownFaults;

#[derive(Default)]
pub struct RoundResult {
    /// How many programs were tested: their results were compared, or they were blamed for having none.
    pub programs: usize,
    pub faults: Vec<FoundFault>,
    /// How many wrong programs were not investigated.
    pub passed_over: usize,
    pub warnings: Vec<String>,
    /// Why the round was left unfinished, if its workers were killed from outside.
    pub killed: Option<WorkerError>,
}

impl Round {
    /// The same arguments give the same result, if the compiler is deterministic.
    pub fn run(
        self,
        rerunner: &mut dyn Rerunner,
        supported: &SupportedFeatures,
        seed: u64,
        mut known: KnownFaults,
        exchange: Option<Exchange>,
    ) -> RoundResult {
        let mut random = Random::new(seed, &format!("fuzz {}", self.number));
        let mut kernel = supported.fuzz_cases(self.programs, &known.suppressions, &mut random);

        let (mut result, mut investigated) = (RoundResult::default(), 0);
        // A kernel that gave no results is run again without the programs that were blamed.
        while !kernel.is_empty() && investigated < MAX_INVESTIGATED {
            let failures = confirmed_failures(rerunner, &kernel, &mut result.warnings);
            result.programs += match failures.first() {
                Some(first @ Failure { results: Err(RunError { error, .. }), .. }) if first.symptom().is_none() => {
                    result.killed = Some(error.clone()).filter(WorkerError::is_from_outside);
                    break;
                }
                Some(Failure { results: Err(_), kernel: blamed, .. }) => {
                    kernel.extract_if(.., |fuzz_case| blamed.iter().any(|it| it.program == fuzz_case.program)).count()
                }
                _ => std::mem::take(&mut kernel).len(),
            };
            let dataflows = stages::dataflows(rerunner, &failures[..failures.len().min(MAX_TRACED)]);
            for (at, failure) in failures.into_iter().enumerate() {
                if let Some(exchange) = exchange {
                    known = exchange(std::mem::take(&mut result.faults));
                }
                let has_known_cause = dataflows.get(at).is_some_and(|it| known.has_cause_in(it));
                if has_known_cause
                    || known.suppressions.iter().any(|it| it.explains(failure.fuzz_case(), &failure.wrong_items()))
                {
                    continue;
                }
                if investigated == MAX_INVESTIGATED {
                    result.passed_over += 1;
                    continue;
                }
                investigated += 1;
                let fault = investigate(rerunner, &failure, supported, &known, &mut random);
                known.insert(&fault);
                result.faults.push(fault);
            }
        }
        result
    }
}

/// A kernel that gave no results counts only if the same happens in a fresh worker with more time.
/// An earlier kernel may have corrupted the old worker, and what seemed a hang may only be slow.
fn confirmed_failures(rerunner: &mut dyn Rerunner, kernel: &[FuzzCase], warnings: &mut Vec<String>) -> Vec<Failure> {
    let failures = Failure::all_in(rerunner, kernel, Conditions::Usual);
    let [first @ Failure { results: Err(RunError { error, .. }), .. }] = &failures[..] else {
        return failures;
    };
    let suspect = shrink(rerunner, first.clone(), &mut [HalveKernel]).failure;
    if let Some(confirmed) = suspect.again_in_fresh_worker(rerunner).filter(|it| it.results.is_err()) {
        return vec![confirmed];
    }
    let again = Failure::all_in(rerunner, kernel, Conditions::FreshWorker);
    if again.iter().all(|it| it.results.is_ok()) && first.symptom() != Some(Symptom::Hang) {
        warnings.push(format!("a kernel failed once, and not again in a fresh worker: {error}"));
    }
    again
}
