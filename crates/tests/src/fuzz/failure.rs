//! A kernel that went wrong, and the program in it that is blamed.

use std::rc::Rc;

use clarith_arith::programs::{FuzzCase, Lanes};
use clarith_core::worker::WorkerError;

use super::compiler::{Compiler, Conditions, Mishap};

/// What must stay the same while a failure is shrunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symptom {
    WrongValue,
    Crash,
    Hang,
    /// The driver would not build or launch it.
    Refusal,
}

impl Mishap {
    /// `None` if it says nothing about the kernel.
    pub fn symptom(&self) -> Option<Symptom> {
        match self.fault {
            WorkerError::Cancelled | WorkerError::Killed { .. } | WorkerError::Unavailable(_) => None,
            WorkerError::Crash { .. } | WorkerError::Lost(_) => Some(Symptom::Crash),
            WorkerError::Timeout { .. } => Some(Symptom::Hang),
            WorkerError::Build { .. }
            | WorkerError::Refused(_)
            | WorkerError::GroupTooLarge { .. }
            | WorkerError::Complaint(_) => Some(Symptom::Refusal),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Failure {
    /// Mostly the blamed program alone.
    pub kernel: Rc<[FuzzCase]>,
    pub blamed: usize,
    /// The blamed program's results, if there were any.
    pub seen: Result<Lanes, Mishap>,
}

impl Failure {
    /// `None` if nothing goes wrong with the blamed program.
    pub fn of(compiler: &mut dyn Compiler, kernel: Rc<[FuzzCase]>, blamed: usize, how: Conditions) -> Option<Self> {
        let seen = compiler.run(&kernel, how).map(|mut results| results.swap_remove(blamed));
        Some(Self { kernel, blamed, seen }).filter(|failure| failure.symptom().is_some())
    }

    pub fn fuzz_case(&self) -> &FuzzCase {
        &self.kernel[self.blamed]
    }

    pub fn symptom(&self) -> Option<Symptom> {
        match &self.seen {
            Ok(results) => (*results != self.fuzz_case().expected).then_some(Symptom::WrongValue),
            Err(mishap) => mishap.symptom(),
        }
    }

    /// The simplest operands first.
    pub fn wrong_items(&self) -> Vec<usize> {
        let mut items = Vec::from_iter(self.seen.iter().flat_map(|results| self.fuzz_case().wrong_items(results)));
        items.sort_by_cached_key(|&item| self.fuzz_case().complexity_of(item));
        items
    }

    /// Another kernel's failure, if it is of the same kind.
    pub fn again_in(&self, compiler: &mut dyn Compiler, kernel: Rc<[FuzzCase]>, blamed: usize) -> Option<Self> {
        Self::of(compiler, kernel, blamed, Conditions::Usual).filter(|again| again.symptom() == self.symptom())
    }

    /// The same, with `fuzz_case` in the blamed program's place.
    pub fn again_with(&self, compiler: &mut dyn Compiler, fuzz_case: FuzzCase) -> Option<Self> {
        let mut kernel = self.kernel.to_vec();
        kernel[self.blamed] = fuzz_case;
        self.again_in(compiler, kernel.into(), self.blamed)
    }
}
