//! The faults that fuzzing has found so far. Later rounds avoid them, and do not report them again.

use std::sync::Arc;

use clarith_arith::programs::Suppression;
use clarith_ptx::Dataflow;

use crate::report::CaseResult;

/// The most suppressions that are kept for programs which shrank to a known finding.
const MAX_DUPLICATES: usize = 256;

#[derive(Clone, Default)]
pub struct KnownFaults {
    pub(super) suppressions: Vec<Suppression>,
    /// For each suppression, the name of its finding. A duplicate has none.
    names: Vec<Option<String>>,
    dataflows: Vec<Option<Arc<Dataflow>>>,
    /// What the compiler said, for a program that it refused or crashed on.
    build_logs: Vec<Option<String>>,
}

/// What came of investigating one failing program.
pub struct FoundFault {
    /// `None` for a duplicate: another program that shows a known fault. It is avoided, but not reported.
    pub result: Option<CaseResult>,
    pub suppression: Suppression,
    /// The shrunk PTX, for a fault of the assembler.
    pub dataflow: Option<Dataflow>,
}

fn build_log(result: &Option<CaseResult>) -> Option<String> {
    Some(result.as_ref()?.evidence.build_log.as_ref()?.to_string())
}

impl KnownFaults {
    pub(super) fn contains(&self, name: &str) -> bool {
        self.names.iter().flatten().any(|known| known == name)
    }

    /// Returns whether the fault was added.
    pub fn insert(&mut self, FoundFault { result, suppression, dataflow }: &FoundFault) -> bool {
        let is_added = match result {
            Some(result) => !self.contains(&result.name),
            None => self.names.iter().filter(|name| name.is_none()).count() < MAX_DUPLICATES,
        };
        if is_added {
            self.names.push(result.as_ref().map(|result| result.name.clone()));
            self.suppressions.push(suppression.clone());
            self.dataflows.push(dataflow.clone().map(Arc::new));
            self.build_logs.push(build_log(result));
        }
        is_added
    }

    /// The first `count` faults that were added.
    pub fn first(&self, count: usize) -> Self {
        Self {
            names: self.names[..count].into(),
            suppressions: self.suppressions[..count].into(),
            dataflows: self.dataflows[..count].into(),
            build_logs: self.build_logs[..count].into(),
        }
    }

    /// The name of the first finding that seems to have the same cause.
    pub fn first_like(&self, fault: &FoundFault) -> Option<&str> {
        let is_like = |&at: &usize| {
            self.dataflows[at]
                .as_ref()
                .zip(fault.dataflow.as_ref())
                .is_some_and(|(known, new)| known.contains(new) || new.contains(known))
                || self.suppressions[at].shares_cause_with(&fault.suppression)
                || (self.build_logs[at].is_some() && self.build_logs[at] == build_log(&fault.result))
        };
        (0..self.names.len()).filter(is_like).find_map(|at| self.names[at].as_deref())
    }

    /// Whether this PTX holds the instructions that some finding has shrunk to.
    pub(super) fn has_cause_in(&self, dataflow: &Dataflow) -> bool {
        self.dataflows.iter().flatten().any(|known| dataflow.contains(known))
    }
}
