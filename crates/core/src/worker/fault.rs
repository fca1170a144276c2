//! The ways in which a request to a worker can end badly.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum WorkerError {
    /// The compiler said no.
    #[error("the program did not build ({error})")]
    Build { error: String, log: String, bad_options: bool },
    /// The driver refused a call, and is probably still well.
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
    /// Oclgrind saw the kernel do what has no meaning.
    #[error("Oclgrind reports: {0}")]
    Complaint(String),
    /// No worker could start, or open the device.
    #[error("{0}")]
    Unavailable(String),
    #[error("cancelled")]
    Cancelled,
}

impl WorkerError {
    pub fn garbled() -> Self {
        Self::Lost("its worker's reply made no sense".into())
    }

    /// Whether the driver or the kernel cost the worker.
    pub fn killed_worker(&self) -> bool {
        matches!(self, Self::Lost(_) | Self::Crash { .. } | Self::Timeout { .. } | Self::Complaint(_))
    }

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
