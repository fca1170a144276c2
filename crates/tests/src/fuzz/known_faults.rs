//! The faults that fuzzing has found so far. Later rounds avoid them, and do not report them again.

use clarith_arith::programs::Suppression;

use crate::report::CaseResult;

/// The most suppressions that are kept for programs which shrank to a known finding.
const MAX_DUPLICATES: usize = 256;

#[derive(Clone, Default)]
pub struct KnownFaults {
    pub(super) suppressions: Vec<Suppression>,
    /// For each suppression, the name of its finding. A duplicate has none.
    names: Vec<Option<String>>,
}

/// What came of investigating one failing program.
pub struct FoundFault {
    /// `None` for a duplicate: another program that shows a known fault. It is avoided, but not reported.
    pub result: Option<CaseResult>,
    pub suppression: Suppression,
}

impl KnownFaults {
    pub(super) fn contains(&self, name: &str) -> bool {
        self.names.iter().flatten().any(|known| known == name)
    }

    /// Returns whether the fault was added.
    pub fn insert(&mut self, FoundFault { result, suppression }: &FoundFault) -> bool {
        let is_added = match result {
            Some(result) => !self.contains(&result.name),
            None => self.names.iter().filter(|name| name.is_none()).count() < MAX_DUPLICATES,
        };
        if is_added {
            self.names.push(result.as_ref().map(|result| result.name.clone()));
            self.suppressions.push(suppression.clone());
        }
        is_added
    }

    /// The first `count` faults that were added.
    pub fn first(&self, count: usize) -> Self {
        Self { names: self.names[..count].into(), suppressions: self.suppressions[..count].into() }
    }

    /// The name of the first finding that seems to have the same cause.
    pub fn first_like(&self, suppression: &Suppression) -> Option<&str> {
        let mut like =
            self.suppressions.iter().zip(&self.names).filter(|(known, _)| known.shares_cause_with(suppression));
        like.find_map(|(_, name)| name.as_deref())
    }
}
