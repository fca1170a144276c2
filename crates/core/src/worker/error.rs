//! The ways in which a request to a worker can end badly.

use std::time::Duration;

use clarith_ptx::{Cause, Stop};
use serde::{Deserialize, Serialize};

use crate::compilers::CompileError;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum WorkerError {
    /// The compiler rejected the program or its options.
    #[error("the program did not build ({error})")]
    Build { error: String, log: String, bad_options: bool },
    /// The driver refused a call, and can probably still be used.
    #[error("{0}")]
    Refused(String),
    #[error("the local size is over this kernel's limit on the device, which is {limit}")]
    GroupTooLarge { limit: u64 },
    /// The driver failed while a kernel was running; its context cannot be trusted.
    #[error("the device was lost: {0}")]
    Lost(String),
    #[error("the driver crashed while {doing}: {exit}")]
    Crash { doing: String, exit: String },
    /// Another process ended the worker, which says nothing about the driver or the kernel.
    #[error(
        "its worker was killed from outside while {doing}, by {signal}; \
         look for a lack of memory, or for a limit of the batch system"
    )]
    Killed { doing: String, signal: String },
    #[error("timed out after {limit:.1?} while {doing}")]
    Timeout { doing: String, limit: Duration },
    /// The kernel has undefined behaviour.
    #[error("{0}")]
    Mistake(Mistake),
    /// The simulator lacks something that the kernel needs, so nothing is known of the kernel.
    #[error("{0}")]
    Unsupported(String),
    /// No worker could start, or open the device.
    #[error("{0}")]
    Unavailable(String),
    #[error("cancelled")]
    Cancelled,
}

/// Undefined behaviour, in the words of what saw it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Mistake {
    #[error("Oclgrind reports: {0}")]
    SeenByOclgrind(String),
    #[error("{0}, on the simulator")]
    SeenBySimulator(String),
}

impl From<CompileError> for WorkerError {
    fn from(error: CompileError) -> Self {
        match error {
            CompileError::Rejected { compiler, log, bad_options } => {
                Self::Build { error: format!("{compiler} refused it"), log, bad_options }
            }
            CompileError::Timeout(limit) => Self::Timeout { doing: "building the program".into(), limit },
            CompileError::Cancelled => Self::Cancelled,
            CompileError::Unavailable(why) => Self::Unsupported(why),
        }
    }
}

impl WorkerError {
    /// `limit` is the time that the simulator's limit on steps stands for.
    pub fn of_stop(stop: Stop, limit: Duration) -> Self {
        match stop.cause {
            Cause::Cancelled => Self::Cancelled,
            Cause::StepLimit(_) => Self::Timeout { doing: format!("running the kernel ({stop})"), limit },
            Cause::Unsupported(_) | Cause::TooMuchWork { .. } | Cause::TooManyElements(_) => {
                Self::Unsupported(stop.to_string())
            }
            _ if stop.cause.is_mistake() => Self::Mistake(Mistake::SeenBySimulator(stop.to_string())),
            _ => Self::Refused(stop.to_string()),
        }
    }

    pub fn garbled() -> Self {
        Self::Lost("its worker's reply made no sense".into())
    }

    /// Whether the driver or the kernel ended the worker, or left it unfit for more work.
    pub fn killed_worker(&self) -> bool {
        matches!(self, Self::Lost(_) | Self::Crash { .. } | Self::Timeout { .. } | Self::Mistake(_))
    }

    /// Whether another process killed the worker.
    pub fn is_from_outside(&self) -> bool {
        matches!(self, Self::Killed { .. })
    }

    /// The message, followed by any build log.
    pub fn in_full(&self) -> String {
        match self {
            Self::Build { log, .. } => format!("{self}\n{}", log.trim_end()),
            _ => self.to_string(),
        }
    }
}

/// Begins `work` again if its worker is killed from outside, up to three tries in all. `work` is told
/// how many tries came before.
pub(crate) fn retry_if_killed<T>(mut work: impl FnMut(u32) -> Result<T, WorkerError>) -> Result<T, WorkerError> {
    const RETRIES: u32 = 2;
    let ended = (0..RETRIES).map(&mut work).find(|outcome| !outcome.as_ref().is_err_and(WorkerError::is_from_outside));
    ended.unwrap_or_else(|| work(RETRIES))
}
