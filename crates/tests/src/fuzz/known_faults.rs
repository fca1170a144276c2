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
    /// For each suppression, its finding. A duplicate has none.
    findings: Vec<Option<Arc<KnownFinding>>>,
}

struct KnownFinding {
    name: String,
    dataflow: Option<Dataflow>,
    /// What the compiler said, for a program that it refused or crashed on.
    build_log: Option<String>,
}

/// What came of investigating one failing program.
pub struct FoundFault {
    /// `None` for a duplicate: another program that shows a known fault. It is avoided, but not reported.
    pub result: Option<CaseResult>,
    pub suppression: Suppression,
    /// The shrunk PTX, for a fault of the assembler.
    pub dataflow: Option<Dataflow>,
}

impl KnownFaults {
    pub(super) fn contains(&self, name: &str) -> bool {
        self.findings.iter().flatten().any(|known| known.name == name)
    }

    /// Returns whether the fault was added.
    pub fn insert(&mut self, FoundFault { result, suppression, dataflow }: &FoundFault) -> bool {
        let is_added = match result {
            Some(result) => !self.contains(&result.name),
            None => self.findings.iter().filter(|finding| finding.is_none()).count() < MAX_DUPLICATES,
        };
        if is_added {
            let finding = |result: &CaseResult| KnownFinding {
                name: result.name.clone(),
                dataflow: dataflow.clone(),
                build_log: result.evidence.build_log.clone(),
            };
            self.findings.push(result.as_ref().map(finding).map(Arc::new));
            self.suppressions.push(suppression.clone());
        }
        is_added
    }

    /// The first `count` faults that were added.
    pub fn first(&self, count: usize) -> Self {
        Self { findings: self.findings[..count].into(), suppressions: self.suppressions[..count].into() }
    }

    /// The name of the first finding that seems to have the same cause.
    pub fn first_like(&self, fault: &FoundFault) -> Option<&str> {
        let build_log = fault.result.as_ref().and_then(|result| result.evidence.build_log.as_ref());
        self.findings.iter().zip(&self.suppressions).find_map(|(finding, suppression)| {
            let finding = finding.as_ref()?;
            let dataflows = finding.dataflow.as_ref().zip(fault.dataflow.as_ref());
            let is_like = dataflows.is_some_and(|(known, new)| known.resembles(new))
                || suppression.shares_cause_with(&fault.suppression)
                || (build_log.is_some() && build_log == finding.build_log.as_ref());
            is_like.then_some(finding.name.as_str())
        })
    }

    /// Whether this PTX holds the instructions that some finding has shrunk to.
    pub(super) fn has_cause_in(&self, dataflow: &Dataflow) -> bool {
        self.findings.iter().flatten().flat_map(|it| &it.dataflow).any(|known| dataflow.contains(known))
    }
}
