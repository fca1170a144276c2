//! What becomes of a case when a request to its worker goes wrong.

use clarith_core::worker::{Session, WorkerError};

use crate::report::{CaseResult, Evidence, Status};

/// The run was cancelled, or the device given up.
#[derive(Debug)]
pub struct Stopped;

pub fn result_of_error(error: WorkerError, session: &mut Session) -> Result<CaseResult, Stopped> {
    result_of_error_and_output(error, session.take_printed())
}

/// `printed` is what the driver printed during the request.
pub fn result_of_error_and_output(error: WorkerError, printed: String) -> Result<CaseResult, Stopped> {
    let (status, build_log) = match &error {
        WorkerError::Cancelled => return Err(Stopped),
        WorkerError::Build { log, .. } => (Status::Fail, Some(log.clone())),
        WorkerError::Refused(_) | WorkerError::GroupTooLarge { .. } | WorkerError::Mistake(_) => (Status::Fail, None),
        WorkerError::Killed { .. } | WorkerError::Unsupported(_) => (Status::Error, None),
        WorkerError::Timeout { .. } => (Status::Timeout, None),
        WorkerError::Lost(_) | WorkerError::Crash { .. } | WorkerError::Unavailable(_) => (Status::Crash, None),
    };
    // Whatever a compiler printed is in its log too, and need not be shown twice.
    let output = Some(printed).filter(|printed| !printed.is_empty() && build_log.as_ref().is_none_or(String::is_empty));
    let evidence = Evidence { build_log, output, ..Evidence::default() }.into();
    Ok(CaseResult { evidence, ..CaseResult::with(status, error.to_string()) })
}
