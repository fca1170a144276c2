//! Joining the reports of shards.

use std::collections::HashSet;

use super::{CaseResult, RecordedOptions, Report, Shard, Summary};

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("{0} and {1} were split into different numbers of shards")]
    DifferentSplits(String, String),
    #[error("{0} and {1} were run with different back ends, build options or comparisons")]
    DifferentOptions(String, String),
    #[error("{report} repeats {what}")]
    Repeated { report: String, what: String },
}

/// Each report comes with the name that the user knows it by.
pub fn merge(reports: Vec<(String, Report)>) -> Result<Report, MergeError> {
    let mut reports = reports.into_iter();
    let (first_name, mut merged) = reports.next().unwrap_or_default();
    let split = |report: &Report| report.shard.or(report.missing_shards.first().copied()).map(|shard| shard.count);
    let mut count = split(&merged);
    let mut present: HashSet<Shard> = shards_in(&merged).collect();
    let mut seen: HashSet<_> = merged.cases.iter().map(|case| (case.device.clone(), case.id.clone())).collect();
    for (name, mut report) in reports {
        if count.zip(split(&report)).is_some_and(|(ours, theirs)| ours != theirs) {
            return Err(MergeError::DifferentSplits(first_name, name));
        }
        // Shards that name no seed each draw their own.
        if (RecordedOptions { seed: merged.options.seed, ..report.options.clone() }) != merged.options {
            return Err(MergeError::DifferentOptions(first_name, name));
        }
        // Each shard that was dealt a case of a file says if that file is skipped or does not build.
        if report.shard.is_some_and(|shard| !present.contains(&shard)) {
            report.cases.retain(|case| !case.whole_file || !merged.cases.iter().any(|known| is_repeat(known, case)));
        }
        if report.programs.is_some() {
            if let Some(shard) = report.shard.filter(|shard| present.contains(shard)) {
                return Err(MergeError::Repeated { what: format!("shard {shard}"), report: name });
            }
            // Runs of fuzzing try different programs, which may shrink to the same one.
            report.cases.retain(|case| !seen.contains(&(case.device.clone(), case.id.clone())));
        }
        if let Some(case) = report.cases.iter().find(|case| !seen.insert((case.device.clone(), case.id.clone()))) {
            return Err(MergeError::Repeated { what: format!("{} on {}", case.id, case.device), report: name });
        }
        count = count.or(split(&report));
        present.extend(shards_in(&report));
        for device in report.devices {
            if merged.device(&device.label).is_none() {
                merged.devices.push(device);
            }
        }
        merged.partial |= report.partial && report.missing_shards.is_empty();
        merged.cached_programs += report.cached_programs;
        merged.programs = merged.programs.into_iter().chain(report.programs).reduce(u64::saturating_add);
        merged.seconds += report.seconds;
        merged.given_up.extend(report.given_up);
        merged.warnings.extend(report.warnings);
        merged.cases.extend(report.cases);
    }
    let missing_shards: Vec<_> =
        count.into_iter().flat_map(Shard::all).filter(|shard| !present.contains(shard)).collect();
    let partial = (merged.partial && merged.missing_shards.is_empty()) || !missing_shards.is_empty();
    Ok(Report { shard: None, missing_shards, partial, summary: Summary::of(&merged.cases), ..merged })
}

fn is_repeat(known: &CaseResult, case: &CaseResult) -> bool {
    known.id == case.id && known.device == case.device && known.status == case.status
}

/// A shard's report holds itself, and a merged one all that it does not miss.
fn shards_in(report: &Report) -> impl Iterator<Item = Shard> {
    let all = report.missing_shards.first().into_iter().flat_map(|shard| Shard::all(shard.count));
    let missing = HashSet::<Shard>::from_iter(report.missing_shards.iter().copied());
    all.filter(move |shard| !missing.contains(shard)).chain(report.shard)
}
