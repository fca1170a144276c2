//! One worker process, from its parent's side: deadlines, death, and what it prints.

use std::collections::{BTreeSet, VecDeque};
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, thread};

use super::protocol::{self, Reply, Request};
use super::transfer::Transfer;
use super::{Cancel, Pool, WorkerError};
use crate::os;
use crate::stopwatch::{Stopwatch, TICK};

/// PoCL, NVIDIA, Mesa, Intel and AMD.
const DRIVER_CACHES_OFF: [(&str, &str); 5] = [
    ("POCL_KERNEL_CACHE", "0"),
    ("CUDA_CACHE_DISABLE", "1"),
    ("MESA_SHADER_CACHE_DISABLE", "true"),
    ("NEO_CACHE_PERSISTENT", "0"),
    ("AMD_COMGR_CACHE", "0"),
];

/// Variables that name folders which drivers use while they compile. A worker changes its working
/// folder for that, so it needs them as absolute paths.
const FOLDER_VARIABLES: [&str; 7] = [
    "POCL_CACHE_DIR",
    "CUDA_CACHE_PATH",
    "MESA_SHADER_CACHE_DIR",
    "NEO_CACHE_DIR",
    "XDG_CACHE_HOME",
    "TMPDIR",
    "LD_LIBRARY_PATH",
];

fn with_absolute_folders(variable: &str) -> Option<(&str, OsString)> {
    let value = env::var_os(variable)?;
    let folders = env::split_paths(&value).map(|folder| std::path::absolute(&folder).unwrap_or(folder));
    Some((variable, env::join_paths(folders).ok()?))
}

pub(crate) struct Process {
    worker: os::Spawned,
    /// A nameless file, which the worker maps.
    shared: Arc<File>,
    cancel: Cancel,
    printed: Capture,
}

impl Process {
    pub fn start(pool: &Pool, only_driver: Option<&str>) -> Result<Self, WorkerError> {
        Self::start_sharing(pool, only_driver, None)
    }

    /// The same with the shared memory of an earlier worker, and so with the operands in it.
    pub fn start_sharing(
        pool: &Pool,
        only_driver: Option<&str>,
        shared: Option<Arc<File>>,
    ) -> Result<Self, WorkerError> {
        let mut command = Command::new(&pool.program);
        command.args(&pool.arguments).envs(FOLDER_VARIABLES.into_iter().filter_map(with_absolute_folders));
        if !pool.driver_caches {
            command.envs(DRIVER_CACHES_OFF);
        }
        if let Some(library) = only_driver {
            // ocl-icd reads the first, and Khronos's loader the second.
            command.env("OCL_ICD_VENDORS", library).env("OCL_ICD_FILENAMES", library);
        }
        let start = || -> std::io::Result<Self> {
            let shared = shared.map_or_else(|| os::nameless_file().map(Arc::new), Ok)?;
            let worker = os::spawn_worker(command, &shared)?;
            worker.channel.set_read_timeout(Some(TICK))?;
            worker.channel.set_write_timeout(Some(TICK))?;
            Ok(Self { worker, shared, cancel: pool.cancel.clone(), printed: Capture::default() })
        };
        start().map_err(|error| WorkerError::Unavailable(format!("cannot start a worker: {error}")))
    }

    fn transfer(&self) -> Transfer<'_> {
        Transfer { worker: &self.worker, cancel: &self.cancel }
    }

    /// Drop `self` after a cancellation, or a fault that ended or spoilt the worker.
    pub fn ask(&mut self, request: &Request, limit: Duration) -> Result<Reply, WorkerError> {
        let doing = request.activity();
        if protocol::send(self.transfer(), request).is_err() {
            return Err(self.autopsy(doing));
        }
        let mut stopwatch = Stopwatch::start();
        loop {
            if self.cancel.is_cancelled() {
                return Err(WorkerError::Cancelled);
            }
            let replied = os::reply_is_ready(&self.worker, TICK);
            self.printed.drain(&self.worker.printed);
            if replied {
                return protocol::receive(self.transfer()).unwrap_or_else(|_| Err(self.autopsy(doing)));
            }
            if matches!(self.worker.child.try_wait(), Ok(Some(_))) {
                return Err(self.autopsy(doing));
            }
            if stopwatch.tick(os::is_stopped(&self.worker.child)) > limit {
                return Err(WorkerError::Timeout { doing: doing.into(), limit });
            }
        }
    }

    /// What the driver and kernels have printed since the last call.
    pub fn take_printed(&mut self) -> String {
        std::mem::take(&mut self.printed).into_text()
    }

    pub fn shared(&self) -> &Arc<File> {
        &self.shared
    }

    pub fn libraries(&self) -> Option<BTreeSet<PathBuf>> {
        os::loaded_libraries(&self.worker.child)
    }

    fn autopsy(&mut self, doing: &str) -> WorkerError {
        // Its socket closes before it can be waited for, and freeing much memory takes a while.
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
        os::kill_worker(&self.worker.child);
        // A process stuck inside a kernel module may never die, and must not hold us with it.
        let started = Instant::now();
        while matches!(self.worker.child.try_wait(), Ok(None)) && started.elapsed() < 25 * TICK {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

/// The start and end of what a worker printed: a kernel can print for ever, and a driver's
/// last words come at the end.
#[derive(Default)]
struct Capture {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl Capture {
    const PART_BYTES: usize = 8 << 10;

    fn drain(&mut self, mut source: impl Read) {
        let mut chunk = [0; 16 << 10];
        // Bounded, so that a flood cannot keep the deadline from being checked.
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
