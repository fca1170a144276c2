//! Compares two reports case by case, and says which cases got worse, better or only different.

use std::collections::{BTreeMap, BTreeSet};

use clarith_arith::float::ulps_in_words;
use clarith_text::{CaseId, DeviceLabel, counted, printable_line};
use serde::Serialize;

use super::case::{CaseResult, Outcome, Status};
use super::run::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// It goes wrong and did not, or it passed and is now skipped or gone.
    Regression,
    Fix,
    Other,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub kind: ChangeKind,
    pub id: CaseId,
    /// Present only if cases are paired by device.
    pub device: Option<DeviceLabel>,
    /// `None` where that run has no such case.
    pub before: Option<Status>,
    pub after: Option<Status>,
    /// The worst error before and after, where it has grown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_ulps: Option<[f64; 2]>,
}

impl Change {
    /// Its kind, what it went from and to, and its case.
    pub fn words(&self) -> [String; 3] {
        let [before, after] = [self.before, self.after].map(|status| status.map_or("absent", Status::name));
        let (kind, shift) = match (self.max_ulps.filter(|_| before == after), self.kind) {
            (Some([old, new]), _) => {
                ("less accurate", format!("{} -> {} ulps", ulps_in_words(old), ulps_in_words(new)))
            }
            (_, ChangeKind::Regression) => ("regression", format!("{before} -> {after}")),
            (_, ChangeKind::Fix) => ("fixed", format!("{before} -> {after}")),
            (_, ChangeKind::Other) => ("changed", format!("{before} -> {after}")),
        };
        let device = self.device.as_ref().map_or_else(String::new, |device| format!(" on {device}"));
        [kind.into(), shift, printable_line(&format!("{}{device}", self.id))]
    }

    pub fn totals(changes: &[Self]) -> String {
        let count = |kind| changes.iter().filter(|change| change.kind == kind).count();
        let (regressions, others) =
            (counted(count(ChangeKind::Regression), "regression"), counted(count(ChangeKind::Other), "other change"));
        format!("{regressions}, {} fixed, {others}", count(ChangeKind::Fix))
    }
}

/// Regressions come first. If each run used a single device, cases are paired by id alone, so
/// that two drivers can be compared.
pub fn diff(before: &Report, after: &Report) -> Vec<Change> {
    let has_repeats =
        |report: &Report| BTreeSet::from_iter(report.cases.iter().map(|case| &case.id)).len() < report.cases.len();
    let by_device = has_repeats(before) || has_repeats(after);
    let mut pairs: BTreeMap<_, [Option<&CaseResult>; 2]> = BTreeMap::new();
    for (side, report) in [before, after].into_iter().enumerate() {
        // A baseline's stale row for a whole file gets a result of its own, which is not one of the file's cases.
        let files = BTreeSet::from_iter(report.cases.iter().filter(|case| !case.whole_file).map(|case| &case.suite));
        let is_stale_row =
            |case: &CaseResult| case.whole_file && case.status == Status::Pass && files.contains(&case.suite);
        for case in report.cases.iter().filter(|case| !is_stale_row(case)) {
            pairs.entry((&case.id, by_device.then_some(&case.device))).or_default()[side] = Some(case);
        }
    }
    let has_same_seed = before.options.seed == after.options.seed;
    let change = |((id, device), cases): ((&CaseId, Option<&DeviceLabel>), [Option<&CaseResult>; 2])| {
        let ([before, after], max_ulps) =
            (cases.map(|case| case.map(status_ignoring_flakes)), error_growth(cases, has_same_seed));
        let is_bad = |status: Option<Status>| status.is_some_and(Status::is_bad);
        let kind = match (before, after) {
            _ if before == after => max_ulps.map(|_| ChangeKind::Other)?,
            (Some(Status::Pass), _) | (Some(Status::Fail), Some(Status::Crash | Status::Timeout | Status::Error)) => {
                ChangeKind::Regression
            }
            _ if is_bad(after) && !is_bad(before) => ChangeKind::Regression,
            (_, Some(Status::Pass)) if is_bad(before) => ChangeKind::Fix,
            _ => ChangeKind::Other,
        };
        Some(Change { kind, id: id.clone(), device: device.cloned(), before, after, max_ulps })
    };
    let mut changes: Vec<_> = pairs.into_iter().filter_map(change).collect();
    changes.sort_by_key(|change| change.kind);
    changes
}

/// A flake counts as a pass: it passed on its second try, or is known to come and go.
fn status_ignoring_flakes(case: &CaseResult) -> Status {
    if case.outcome == Some(Outcome::Flake) { Status::Pass } else { case.status }
}

/// The worst error before and after, if it grew by more than a change of operands could explain.
fn error_growth([before, after]: [Option<&CaseResult>; 2], has_same_seed: bool) -> Option<[f64; 2]> {
    let [old, new] = [before?.accuracy.as_ref()?.max_ulps, after?.accuracy.as_ref()?.max_ulps];
    let has_same_operands = before?.tested == after?.tested && (has_same_seed || before?.tested >= Some(1 << 32));
    let noise = if has_same_operands { 0.01 } else { 0.5 + old / 2.0 };
    (new > old + noise).then_some([old, new])
}
