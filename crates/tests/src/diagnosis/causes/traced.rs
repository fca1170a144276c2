//! The causes that a trace on the simulator shows. Each is a kind of step at one line.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use clarith_arith::Tuple;

use super::call::FailedCall;
use super::cause::{Cause, Specificity};
use crate::sweep::Mismatch;
use crate::trace::{CauseKind, Failure, TracedCause, Tracer};

pub struct TracedCauses {
    pub tracer: Tracer,
    known: RefCell<HashMap<Tuple, Option<Rc<TracedCause>>>>,
}

impl Mismatch {
    pub(in crate::diagnosis) fn as_failure(&self) -> Failure<'_> {
        Failure {
            operands: &self.operands,
            result: self.expected.name,
            expected: &self.expected.value,
            actual: &self.actual.value,
        }
    }
}

impl TracedCauses {
    pub fn new(tracer: Tracer) -> Rc<Self> {
        Rc::new(Self { tracer, known: RefCell::default() })
    }

    pub fn of(&self, mismatch: &Mismatch) -> Option<Rc<TracedCause>> {
        let mut known = self.known.borrow_mut();
        known
            .entry(mismatch.operands.clone())
            .or_insert_with(|| self.tracer.cause(mismatch.as_failure()).map(Rc::new))
            .clone()
    }

    /// The causes of some of the `failed` calls.
    pub fn among(self: &Rc<Self>, failed: &[&FailedCall]) -> Vec<Cause> {
        let found = BTreeSet::from_iter(
            failed.iter().filter_map(|call| self.of(call.mismatch)).map(|it| (it.kind, it.place.clone())),
        );
        let cause = |(kind, place): (CauseKind, Option<clarith_ptx::Place>)| {
            let (all, own) = (self.clone(), place.clone());
            let matches =
                move |call: &FailedCall| all.of(call.mismatch).is_some_and(|it| it.kind == kind && it.place == own);
            let specificity = if kind < CauseKind::Rounding { Specificity::Observed } else { Specificity::Vague };
            Cause::traced(kind.into(), place, matches).with_specificity(specificity)
        };
        found.into_iter().map(cause).collect()
    }
}
