//! What it takes to run things on a device, without regard to any plan.

mod compile;
mod loadout;
mod rig;

use clarith_core::worker::{Fault, Session};

pub use compile::{Compiled, compile, with_include_path};
pub use loadout::{Loadout, launch_of};
pub use rig::{Rig, Venue};

use crate::report::{CaseResult, Evidence, Status};

/// The run was cancelled, or the device given up.
#[derive(Debug)]
pub struct Stopped;

/// The result for a request that went wrong.
pub fn from_fault(fault: Fault, session: &mut Session) -> Result<CaseResult, Stopped> {
    from_printed_fault(fault, session.take_printed())
}

/// The same, given what the driver printed meanwhile.
pub fn from_printed_fault(fault: Fault, printed: String) -> Result<CaseResult, Stopped> {
    let (status, build_log) = match &fault {
        Fault::Cancelled => return Err(Stopped),
        Fault::Build { log, .. } => (Status::Fail, Some(log.clone())),
        Fault::Refused(_) | Fault::GroupTooLarge { .. } | Fault::Complaint(_) => (Status::Fail, None),
        Fault::Killed { .. } => (Status::Error, None),
        Fault::Timeout { .. } => (Status::Timeout, None),
        Fault::Lost(_) | Fault::Crash { .. } | Fault::Unavailable(_) => (Status::Crash, None),
    };
    // A compiler prints no more than its log holds.
    let output = Some(printed).filter(|printed| !printed.is_empty() && build_log.as_ref().is_none_or(String::is_empty));
    let evidence = Evidence { build_log, output, ..Evidence::default() }.into();
    Ok(CaseResult { evidence, ..CaseResult::with(status, fault.to_string()) })
}
