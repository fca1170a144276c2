//! The settings that all workers of a run share: how to start one, how long to wait for it, and when to stop.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::cache::Cache;

/// How long each kind of request may take. Time for which a process is stopped does not count.
#[derive(Clone, Copy, Debug)]
pub struct TimeLimits {
    /// The limit for listing devices, or for opening one.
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
    /// The flag itself, for a signal handler to set.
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

/// What it takes to start workers. A pool keeps none running: each session starts its own.
#[derive(Clone, Debug)]
pub struct Pool {
    /// The program and arguments that start a worker.
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub limits: TimeLimits,
    pub cache: Option<Arc<Cache>>,
    /// Whether drivers may keep their own caches of compiled code.
    pub driver_caches: bool,
    /// The toolkits that the user named.
    pub nvcc: Vec<PathBuf>,
    pub cancel: Cancel,
}

impl Pool {
    /// A copy for one piece of work. Cancelling the copy stops only that work, and cancelling this pool stops both.
    pub fn scoped(&self) -> Self {
        let parent = Some(Box::new(self.cancel.clone()));
        let cancel = Cancel { flag: Arc::default(), parent };
        Self { cancel, ..self.clone() }
    }
}
