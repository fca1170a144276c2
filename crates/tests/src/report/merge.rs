//! Joins several reports into one, usually those of the shards of a run.
//!
//! A merged report must not look more complete than it is. So reports of different runs are refused, a
//! case may not come twice, and the result is marked as partial while any shard is missing.

use std::collections::{HashMap, HashSet};

use clarith_text::{CaseId, DeviceLabel};

use super::case::{CaseResult, Status};
use super::run::{RecordedOptions, Report, Summary};
use super::shard::Shard;

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("{0} and {1} were split into different numbers of shards")]
    DifferentSplits(String, String),
    #[error("{0} and {1} were run with different back ends, build options or comparisons")]
    DifferentOptions(String, String),
    #[error("{first} and {second} are not shards of one run: they differ in {difference}")]
    DifferentRuns { first: String, second: String, difference: String },
    #[error("{report} repeats {what}")]
    Repeated { report: String, what: String },
}

/// Each report comes with the name that the user knows it by.
pub fn merge(reports: Vec<(String, Report)>) -> Result<Report, MergeError> {
    check_alike(&reports)?;
    let missing_shards = missing_shards(&reports);
    let is_incomplete = !missing_shards.is_empty();
    let was_cut_short =
        |report: &Report| report.has_partial_shard || report.partial && report.missing_shards.is_empty();
    let has_partial_shard = reports.iter().any(|(_, report)| was_cut_short(report));
    let whole_run = reports.iter().find_map(|(_, report)| report.whole_run.clone());

    let mut reports = reports.into_iter();
    let mut merged = Merged::new(reports.next().unwrap_or_default().1);
    for (name, report) in reports {
        merged.add(report).map_err(|what| MergeError::Repeated { report: name, what })?;
    }
    Ok(Report {
        shard: None,
        missing_shards,
        whole_run: whole_run.filter(|_| is_incomplete),
        has_partial_shard: has_partial_shard && is_incomplete,
        partial: has_partial_shard || is_incomplete,
        summary: Summary::of(&merged.report.cases),
        ..merged.report
    })
}

/// How many shards its run has, unless it is of a whole run.
fn shard_count(report: &Report) -> Option<usize> {
    report.shard.or(report.missing_shards.first().copied()).map(|shard| shard.count)
}

fn check_alike(reports: &[(String, Report)]) -> Result<(), MergeError> {
    // Shards that name no seed each draw their own. A seed that is named is among the whole run's flags.
    let options = |report: &Report| RecordedOptions { seed: 0, ..report.options.clone() };
    let parts = Vec::from_iter(reports.iter().filter(|(_, report)| shard_count(report).is_some()));
    for ((first, left), (second, right)) in reports.iter().zip(reports.iter().skip(1)) {
        if options(left) != options(right) {
            return Err(MergeError::DifferentOptions(first.clone(), second.clone()));
        }
    }
    for ((first, left), (second, right)) in parts.iter().copied().zip(parts.iter().copied().skip(1)) {
        if shard_count(left) != shard_count(right) {
            return Err(MergeError::DifferentSplits(first.clone(), second.clone()));
        }
        let is_same_version = left.clarith_version == right.clarith_version;
        let difference = match (&left.whole_run, &right.whole_run) {
            (Some(ours), Some(theirs)) if is_same_version => ours.difference(theirs),
            (None, None) if is_same_version => None,
            _ => Some("their versions of clarith".into()),
        };
        if let Some(difference) = difference {
            return Err(MergeError::DifferentRuns { first: first.clone(), second: second.clone(), difference });
        }
    }
    Ok(())
}

/// The shards that a report covers: its own, or for a merged report all that are not missing.
fn shards_in(report: &Report) -> impl Iterator<Item = Shard> + use<> {
    let all = report.missing_shards.first().copied().into_iter().flat_map(|shard| Shard::all(shard.count));
    let missing = HashSet::<Shard>::from_iter(report.missing_shards.iter().copied());
    all.filter(move |shard| !missing.contains(shard)).chain(report.shard)
}

/// Shards may run on unlike devices. But if one was run again on another device, all must have been.
fn missing_shards(reports: &[(String, Report)]) -> Vec<Shard> {
    let mut runs: HashMap<Shard, HashSet<Vec<&DeviceLabel>>> = HashMap::new();
    for (_, report) in reports {
        for shard in shards_in(report) {
            runs.entry(shard).or_default().insert(report.devices.iter().map(|device| &device.label).collect());
        }
    }
    let most = runs.values().map(HashSet::len).max().unwrap_or(1);
    let all = reports.iter().find_map(|(_, report)| shard_count(report)).into_iter().flat_map(Shard::all);
    all.filter(|shard| runs.get(shard).map_or(0, HashSet::len) < most).collect()
}

/// The reports that have been joined so far.
struct Merged {
    report: Report,
    shards: HashSet<Shard>,
    statuses: HashMap<(DeviceLabel, CaseId), Status>,
}

fn key(case: &CaseResult) -> (DeviceLabel, CaseId) {
    (case.device.clone(), case.id.clone())
}

impl Merged {
    fn new(report: Report) -> Self {
        let statuses = report.cases.iter().map(|case| (key(case), case.status)).collect();
        Self { shards: shards_in(&report).collect(), statuses, report }
    }

    /// The error names the shard or the case that `other` repeats.
    fn add(&mut self, mut other: Report) -> Result<(), String> {
        let repeated_shard = other.shard.filter(|shard| self.shards.contains(shard));
        // In stored reports, several shards may each say that one file is skipped or does not build.
        if other.shard.is_some() && repeated_shard.is_none() {
            other.cases.retain(|case| !case.whole_file || self.statuses.get(&key(case)) != Some(&case.status));
        }
        if other.programs.is_some() {
            if let Some(shard) = repeated_shard {
                return Err(format!("shard {shard}"));
            }
            // Runs of fuzzing try different programs, which may shrink to the same one.
            other.cases.retain(|case| !self.statuses.contains_key(&key(case)));
        }
        if let Some(case) = other.cases.iter().find(|case| self.statuses.insert(key(case), case.status).is_some()) {
            return Err(format!("{} on {}", case.id, case.device));
        }
        self.shards.extend(shards_in(&other));

        let merged = &mut self.report;
        // The merged report keeps only the first seed, so these failures need a note of their own.
        if other.options.seed != merged.options.seed {
            let note = format!("it ran with --seed {}", other.options.seed);
            let failures = other.cases.iter_mut().filter(|case| case.status.is_bad() && case.tested.is_some());
            failures.for_each(|case| case.notes.push(note.clone()));
        }
        for device in other.devices {
            if merged.device(&device.label).is_none() {
                merged.devices.push(device);
            }
        }
        merged.cached_programs += other.cached_programs;
        merged.programs = merged.programs.into_iter().chain(other.programs).reduce(u64::saturating_add);
        merged.seconds += other.seconds;
        merged.given_up.extend(other.given_up);
        merged.warnings.extend(other.warnings);
        merged.cases.extend(other.cases);
        Ok(())
    }
}
