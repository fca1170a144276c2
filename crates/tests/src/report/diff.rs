//! What changed between two runs.

use std::collections::{BTreeMap, BTreeSet};

use clarith_text::{CaseId, DeviceLabel};
use serde::Serialize;

use super::{CaseResult, Outcome, Report, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// It goes wrong and did not, or it passed and is now skipped or gone.
    Regression,
    Fix,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    pub kind: ChangeKind,
    pub id: CaseId,
    /// Only where cases are paired by device.
    pub device: Option<DeviceLabel>,
    /// `None` where that run has no such case.
    pub before: Option<Status>,
    pub after: Option<Status>,
}

/// Regressions come first. Two runs on one device each are paired whatever their devices, so
/// that two drivers can be compared.
pub fn diff(before: &Report, after: &Report) -> Vec<Change> {
    let has_repeats =
        |report: &Report| BTreeSet::from_iter(report.cases.iter().map(|case| &case.id)).len() < report.cases.len();
    let by_device = has_repeats(before) || has_repeats(after);
    let mut pairs: BTreeMap<_, [Option<Status>; 2]> = BTreeMap::new();
    for (side, report) in [before, after].into_iter().enumerate() {
        // A stale row for a file with cases has a result of its own, which is no case.
        let files = BTreeSet::from_iter(report.cases.iter().filter(|case| !case.whole_file).map(|case| &case.suite));
        let is_stale_row =
            |case: &CaseResult| case.whole_file && case.status == Status::Pass && files.contains(&case.suite);
        for case in report.cases.iter().filter(|case| !is_stale_row(case)) {
            pairs.entry((&case.id, by_device.then_some(&case.device))).or_default()[side] = Some(settled(case));
        }
    }
    let change = |((id, device), [before, after]): ((&CaseId, Option<&DeviceLabel>), [Option<Status>; 2])| {
        let is_bad = |status: Option<Status>| status.is_some_and(Status::is_bad);
        let kind = match (before, after) {
            _ if before == after => return None,
            (Some(Status::Pass), _) | (Some(Status::Fail), Some(Status::Crash | Status::Timeout)) => {
                ChangeKind::Regression
            }
            _ if is_bad(after) && !is_bad(before) => ChangeKind::Regression,
            (_, Some(Status::Pass)) if is_bad(before) => ChangeKind::Fix,
            _ => ChangeKind::Other,
        };
        Some(Change { kind, id: id.clone(), device: device.cloned(), before, after })
    };
    let mut changes: Vec<_> = pairs.into_iter().filter_map(change).collect();
    changes.sort_by_key(|change| change.kind);
    changes
}

/// A flake passed on its second try, or is known to come and go.
fn settled(case: &CaseResult) -> Status {
    if case.outcome == Some(Outcome::Flake) { Status::Pass } else { case.status }
}
