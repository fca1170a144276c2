//! A kernel of random programs that went wrong, and the one program in it that is blamed.

use std::rc::Rc;

use clarith_arith::programs::{FuzzCase, Lanes};
use clarith_core::worker::WorkerError;

use crate::diagnosis::{Conditions, RerunOutcome, Rerunner, RunError};

/// How a kernel went wrong. This must stay the same while a failure is shrunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symptom {
    WrongValue,
    Crash,
    Hang,
    /// The driver would not build or launch the kernel.
    Refusal,
}

impl Symptom {
    /// `None` for an error that says nothing about the kernel.
    fn of(error: &WorkerError) -> Option<Self> {
        match error {
            WorkerError::Unsupported(_)
            | WorkerError::Cancelled
            | WorkerError::Killed { .. }
            | WorkerError::Unavailable(_) => None,
            WorkerError::Crash { .. } | WorkerError::Lost(_) => Some(Self::Crash),
            WorkerError::Timeout { .. } => Some(Self::Hang),
            WorkerError::Build { .. }
            | WorkerError::Refused(_)
            | WorkerError::GroupTooLarge { .. }
            | WorkerError::Mistake(_) => Some(Self::Refusal),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Failure {
    /// Once the failure is isolated, this is usually the blamed program alone.
    pub kernel: Rc<[FuzzCase]>,
    /// A position in `kernel`. Where the kernel gave no results, it is 0.
    pub blamed: usize,
    /// The blamed program's results.
    pub results: Result<Lanes, RunError>,
}

impl Failure {
    /// Runs a kernel, and returns a failure for each wrong program, or a single one if there are no results.
    pub fn all_in(rerunner: &mut dyn Rerunner, kernel: &[FuzzCase], conditions: Conditions) -> Vec<Self> {
        let shared = Rc::<[FuzzCase]>::from(kernel);
        let failure = |blamed, results| Self { kernel: shared.clone(), blamed, results };
        match rerunner.run_programs(kernel, conditions) {
            Ok(results) => {
                let wrong = results.into_iter().enumerate().filter(|(at, results)| *results != kernel[*at].expected);
                wrong.map(|(at, results)| failure(at, Ok(results))).collect()
            }
            Err(error) => vec![failure(0, Err(error))],
        }
    }

    /// Runs a kernel, and returns `None` if nothing goes wrong with the program at `blamed`.
    fn of(rerunner: &mut dyn Rerunner, kernel: Rc<[FuzzCase]>, blamed: usize, conditions: Conditions) -> Option<Self> {
        let results = rerunner.run_programs(&kernel, conditions).map(|mut results| results.swap_remove(blamed));
        Some(Self { kernel, blamed, results }).filter(|failure| failure.symptom().is_some())
    }

    pub fn fuzz_case(&self) -> &FuzzCase {
        &self.kernel[self.blamed]
    }

    pub fn symptom(&self) -> Option<Symptom> {
        match &self.results {
            Ok(results) => (*results != self.fuzz_case().expected).then_some(Symptom::WrongValue),
            Err(RunError { error, .. }) => Symptom::of(error),
        }
    }

    /// The work-items whose results are wrong. Those with the simplest operands come first.
    pub fn wrong_items(&self) -> Vec<usize> {
        let mut items = Vec::from_iter(self.results.iter().flat_map(|results| self.fuzz_case().wrong_items(results)));
        items.sort_by_cached_key(|&item| self.fuzz_case().complexity_of(item));
        items
    }

    /// The same kernel's failure in a new worker, whatever its symptom is there.
    pub fn again_in_fresh_worker(&self, rerunner: &mut dyn Rerunner) -> Option<Self> {
        Self::of(rerunner, self.kernel.clone(), self.blamed, Conditions::FreshWorker)
    }

    /// Another kernel's failure, if it has the same symptom.
    pub fn again_in(&self, rerunner: &mut dyn Rerunner, kernel: Rc<[FuzzCase]>, blamed: usize) -> Option<Self> {
        Self::of(rerunner, kernel, blamed, Conditions::Usual).filter(|again| again.symptom() == self.symptom())
    }

    /// The failure with `fuzz_case` in the blamed program's place, if it has the same symptom.
    pub fn again_with(&self, rerunner: &mut dyn Rerunner, fuzz_case: FuzzCase) -> Option<Self> {
        let mut kernel = self.kernel.to_vec();
        kernel[self.blamed] = fuzz_case;
        self.again_in(rerunner, kernel.into(), self.blamed)
    }

    /// An error of another kind than the first says nothing about this failure.
    pub fn rerun(&self, rerunner: &mut dyn Rerunner, conditions: Conditions) -> RerunOutcome {
        match rerunner.run_programs(&self.kernel, conditions) {
            Ok(results) => RerunOutcome::wrong_if(results[self.blamed] != self.fuzz_case().expected),
            Err(RunError { error, .. }) if Symptom::of(&error) == self.symptom() => RerunOutcome::Wrong,
            Err(_) => RerunOutcome::DidNotRun,
        }
    }
}
