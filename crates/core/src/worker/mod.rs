//! Worker processes: the only place where a driver's code runs.
//!
//! A [`Pool`] knows how to start workers and hands out [`Session`]s. A session is one device's
//! worker, replaced whenever it dies or overruns its deadline. [`serve`] is the other end.

mod fault;
mod process;
pub mod protocol;
mod serve;
mod session;
mod transfer;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use fault::WorkerError;
pub(crate) use process::Process;
pub use serve::serve;
pub use session::{Built, Session};

use crate::cache::Cache;
use crate::device::Device;

/// How often work is begun in all, if its workers are killed from outside.
const TRIES_IF_KILLED: u32 = 3;

/// Begins `work` again if its worker is killed from outside. It is told which try this is, from 0.
pub(crate) fn retry_if_killed<T>(mut work: impl FnMut(u32) -> Result<T, WorkerError>) -> Result<T, WorkerError> {
    let last = TRIES_IF_KILLED - 1;
    let ended = (0..last).map(&mut work).find(|outcome| !outcome.as_ref().is_err_and(WorkerError::is_from_outside));
    ended.unwrap_or_else(|| work(last))
}

/// How long each kind of request may take. Time for which a process is stopped does not count.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Listing devices, or opening one.
    pub start: Duration,
    pub build: Duration,
    pub launch: Duration,
}

/// A flag that stops work within a few hundredths of a second.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    flag: Arc<AtomicBool>,
    parent: Option<Box<Cancel>>,
}

impl Cancel {
    /// For a signal handler to set.
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.flag.clone()
    }

    pub fn cancel(&self) {
        self.flag.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.flag.load(Ordering::Relaxed) || self.parent.as_deref().is_some_and(Self::is_cancelled)
    }
}

#[derive(Clone, Debug)]
pub struct Pool {
    /// The program and arguments that start a worker.
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub limits: Limits,
    pub cache: Option<Arc<Cache>>,
    /// Whether drivers may keep their own caches of compiled code.
    pub driver_caches: bool,
    pub cancel: Cancel,
}

impl Pool {
    /// A session on `device`. Its worker starts at the first request.
    pub fn session(&self, device: &Device) -> Session {
        Session::new(self.clone(), device.clone())
    }

    /// The same pool for one piece of work, which can be cancelled without the rest.
    pub fn scoped(&self) -> Self {
        let parent = Some(Box::new(self.cancel.clone()));
        let cancel = Cancel { flag: Arc::default(), parent };
        Self { cancel, ..self.clone() }
    }
}
