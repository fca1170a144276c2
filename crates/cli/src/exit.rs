//! The exit codes, and which of them a report or an error leads to.

use std::process::ExitCode;

use clarith_core::inventory::SelectError;
use clarith_tests::report::{Report, Status, shard_ranges};

use crate::output;

/// Where several apply, the last in this list is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success,
    Failed,
    NoDevice,
    BadInput,
    Signalled(u8),
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Success => 0,
            Exit::Failed => 1,
            Exit::BadInput => 2,
            Exit::NoDevice => 3,
            Exit::Signalled(signal) => 128 + signal,
        })
    }
}

impl Exit {
    /// Tells the user of an error that ends the command.
    pub fn reporting(error: anyhow::Error) -> Self {
        output::error(&error);
        match error.downcast_ref::<SelectError>() {
            Some(error) if error.is_missing_software() => Self::NoDevice,
            _ => Self::BadInput,
        }
    }

    pub fn of(report: &Report) -> Self {
        let unexpected = || report.cases.iter().filter(|case| case.is_unexpected());
        let verdicts = [
            (unexpected().next().is_some() || report.partial, Self::Failed),
            (!report.given_up.is_empty(), Self::NoDevice),
            (
                unexpected().any(|case| case.status == Status::Error) || reason_for_no_success(report).is_some(),
                Self::BadInput,
            ),
        ];
        verdicts.into_iter().filter_map(|(applies, exit)| applies.then_some(exit)).max().unwrap_or(Self::Success)
    }
}

/// Why a run in which nothing failed is still no success.
pub fn reason_for_no_success(report: &Report) -> Option<String> {
    // One shard may hold nothing that runs, so only a whole run or a merged report is held to that.
    let is_whole = !report.partial && report.shard.is_none_or(|shard| shard.count == 1);
    match report.missing_shards.as_slice() {
        missing @ [_, ..] => Some(format!("missing shards: {}", shard_ranges(missing))),
        _ if !is_whole || report.summary.error > 0 || report.has_fuzzed() => None,
        _ if report.summary.skip == report.cases.len() => {
            let reason = report.cases.first().and_then(|case| case.message.as_deref()).unwrap_or("there are none");
            Some(format!("every case was skipped, so nothing was tested: {reason}"))
        }
        _ => None,
    }
}
