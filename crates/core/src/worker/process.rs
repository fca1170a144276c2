//! One worker process, as its parent sees it. The parent sends a request and waits for the reply. While it
//! waits, it collects what the worker prints, and watches for a cancellation, a timeout or the worker's death.

use std::collections::{BTreeSet, VecDeque};
use std::io::Read;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::environment;
use super::error::WorkerError;
use super::pool::{Cancel, Pool};
use super::protocol::{self, Reply, Request};
use super::shared_file::SharedFile;
use super::transfer::Transfer;
use crate::device::RuntimeKind;
use crate::os;
use crate::stopwatch::{Stopwatch, TICK};

pub(crate) struct Process {
    worker: os::WorkerHandle,
    shared: Arc<SharedFile>,
    cancel: Cancel,
    printed: CapturedOutput,
}

impl Process {
    pub fn start(pool: &Pool, runtime: RuntimeKind, only_driver: Option<&str>) -> Result<Self, WorkerError> {
        Self::start_sharing(pool, runtime, only_driver, None)
    }

    /// Starts a worker that takes over the `shared` memory of an earlier one, and so the operands in it.
    pub(super) fn start_sharing(
        pool: &Pool,
        runtime: RuntimeKind,
        only_driver: Option<&str>,
        shared: Option<Arc<SharedFile>>,
    ) -> Result<Self, WorkerError> {
        let mut command = Command::new(&pool.program);
        environment::configure(command.args(&pool.arguments), pool.driver_caches, only_driver);
        let start = || -> std::io::Result<Self> {
            let shared = shared.map_or_else(|| os::nameless_file().map(SharedFile).map(Arc::new), Ok)?;
            let worker = os::spawn_worker(command, &shared.0)?;
            // If the worker has died already, its first request says how.
            _ = protocol::send(&worker.channel, &runtime);
            worker.channel.set_read_timeout(Some(TICK))?;
            worker.channel.set_write_timeout(Some(TICK))?;
            Ok(Self { worker, shared, cancel: pool.cancel.clone(), printed: CapturedOutput::default() })
        };
        start().map_err(|error| WorkerError::Unavailable(format!("cannot start a worker: {error}")))
    }

    fn transfer(&self) -> Transfer<'_> {
        Transfer { worker: &self.worker, cancel: &self.cancel }
    }

    /// After a cancellation, or an error that killed the worker, the caller must drop this process.
    pub fn ask(&mut self, request: &Request, limit: Duration) -> Result<Reply, WorkerError> {
        let doing = request.activity();
        if protocol::send(self.transfer(), request).is_err() {
            return Err(self.cause_of_death(doing));
        }
        let mut stopwatch = Stopwatch::start();
        loop {
            if self.cancel.is_cancelled() {
                return Err(WorkerError::Cancelled);
            }
            let replied = os::reply_is_ready(&self.worker, TICK);
            self.printed.drain(&self.worker.printed);
            if replied {
                return protocol::receive(self.transfer()).unwrap_or_else(|_| Err(self.cause_of_death(doing)));
            }
            if matches!(self.worker.child.try_wait(), Ok(Some(_))) {
                return Err(self.cause_of_death(doing));
            }
            if stopwatch.tick(os::is_stopped(&self.worker.child)) > limit {
                return Err(WorkerError::Timeout { doing: doing.into(), limit });
            }
        }
    }

    /// What the driver and kernels have printed since the last call.
    pub(super) fn take_printed(&mut self) -> String {
        std::mem::take(&mut self.printed).into_text()
    }

    pub(super) fn shared(&self) -> &Arc<SharedFile> {
        &self.shared
    }

    pub(super) fn libraries(&self) -> Option<BTreeSet<PathBuf>> {
        os::loaded_libraries(&self.worker.child)
    }

    fn cause_of_death(&mut self, doing: &str) -> WorkerError {
        // A dying worker's socket closes before its exit status is ready, and freeing much memory takes a while.
        for _ in 0..250 {
            if self.cancel.is_cancelled() {
                return WorkerError::Cancelled;
            }
            if let Ok(Some(status)) = self.worker.child.try_wait() {
                self.printed.drain(&self.worker.printed);
                let (doing, exit) = (doing.into(), os::describe_exit(status));
                return match os::was_killed_from_outside(status) {
                    true => WorkerError::Killed { doing, signal: exit },
                    false => WorkerError::Crash { doing, exit },
                };
            }
            thread::sleep(TICK);
        }
        WorkerError::garbled()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        os::kill_group(&self.worker.child);
        // A process stuck inside a kernel module may never die, and must not make the parent wait for ever.
        let started = Instant::now();
        while matches!(self.worker.child.try_wait(), Ok(None)) && started.elapsed() < 25 * TICK {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

/// The start and end of what a worker printed: a kernel can print for ever, and a driver's
/// message about a crash comes at the end.
#[derive(Default)]
struct CapturedOutput {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl CapturedOutput {
    const PART_BYTES: usize = 8 << 10;

    fn drain(&mut self, mut source: impl Read) {
        let mut chunk = [0; 16 << 10];
        // The loop is bounded, so that endless output cannot keep the time limit from being checked.
        for _ in 0..64 {
            let Ok(length @ 1..) = source.read(&mut chunk) else {
                return;
            };
            let (head, tail) = chunk[..length].split_at(length.min(Self::PART_BYTES - self.head.len()));
            self.head.extend(head);
            self.tail.extend(tail);
            let excess = self.tail.len().saturating_sub(Self::PART_BYTES);
            self.tail.drain(..excess);
            self.dropped += excess;
        }
    }

    fn into_text(mut self) -> String {
        if self.dropped > 0 {
            self.head.extend(format!("\n[{} bytes left out]\n", self.dropped).bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }
}
