//! Worker processes, which are the only place where a driver's code runs.
//!
//! Drivers crash, hang and install signal handlers, so clarith never loads one itself. It starts a
//! copy of its own binary, the worker, and sends it programs to build and kernels to launch.
//!
//! In the parent, a [`Pool`] holds the settings for starting workers, and a [`Session`] is one
//! device's worker, which is replaced whenever it dies or overruns a time limit. In the worker,
//! [`serve`] answers the requests of the [`protocol`] by calling a runtime.

mod environment;
mod error;
mod pool;
mod process;
pub mod protocol;
mod runtime;
mod serve;
mod session;
mod shared_file;
mod transfer;

pub(crate) use error::retry_if_killed;
pub use error::{Mistake, WorkerError};
pub use pool::{Cancel, Pool, TimeLimits};
pub(crate) use process::Process;
pub use runtime::module_for_simulator;
pub use serve::serve;
pub use session::{BuildOutput, Session};
pub use shared_file::SharedFile;
