//! What it takes to run things on a device, without regard to any plan.

mod case_buffers;
mod compile;
mod device_set;

use clarith_core::worker::{Session, WorkerError};

pub use case_buffers::{CaseBuffers, launch_of};
pub use compile::{Compiled, compile, with_include_path};
pub use device_set::{DeviceSet, RerunTarget};

use crate::report::{CaseResult, Evidence, Status};

/// The run was cancelled, or the device given up.
#[derive(Debug)]
pub struct Stopped;

/// The result for a request that went wrong.
pub fn from_fault(fault: WorkerError, session: &mut Session) -> Result<CaseResult, Stopped> {
    from_printed_fault(fault, session.take_printed())
}

/// The same, given what the driver printed meanwhile.
pub fn from_printed_fault(fault: WorkerError, printed: String) -> Result<CaseResult, Stopped> {
    let (status, build_log) = match &fault {
        WorkerError::Cancelled => return Err(Stopped),
        WorkerError::Build { log, .. } => (Status::Fail, Some(log.clone())),
        WorkerError::Refused(_) | WorkerError::GroupTooLarge { .. } | WorkerError::Complaint(_) => (Status::Fail, None),
        WorkerError::Killed { .. } => (Status::Error, None),
        WorkerError::Timeout { .. } => (Status::Timeout, None),
        WorkerError::Lost(_) | WorkerError::Crash { .. } | WorkerError::Unavailable(_) => (Status::Crash, None),
    };
    // A compiler prints no more than its log holds.
    let output = Some(printed).filter(|printed| !printed.is_empty() && build_log.as_ref().is_none_or(String::is_empty));
    let evidence = Evidence { build_log, output, ..Evidence::default() }.into();
    Ok(CaseResult { evidence, ..CaseResult::with(status, fault.to_string()) })
}
