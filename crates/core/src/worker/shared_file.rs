//! The parent's side of the memory through which large batches travel.
//!
//! The memory is a nameless file. The worker maps the file, and the parent only reads and writes it,
//! which needs no `unsafe`.

use std::fs::File;
use std::io;

use super::error::WorkerError;
use crate::os::FileExt;

pub struct SharedFile(pub(super) File);

fn unavailable(error: io::Error) -> WorkerError {
    WorkerError::Unavailable(format!("cannot share memory with a worker: {error}"))
}

impl SharedFile {
    /// Makes the file at least `bytes` long. It never gets shorter, since the worker may have it mapped.
    pub fn reserve(&self, bytes: usize) -> Result<(), WorkerError> {
        let is_short = self.0.metadata().map_err(unavailable)?.len() < bytes as u64;
        if is_short { self.0.set_len(bytes as u64).map_err(unavailable) } else { Ok(()) }
    }

    pub fn write_at(&self, bytes: &[u8], offset: u64) -> Result<(), WorkerError> {
        self.0.write_all_at(bytes, offset).map_err(unavailable)
    }

    pub fn read_at(&self, bytes: &mut [u8], offset: u64) -> Result<(), WorkerError> {
        self.0.read_exact_at(bytes, offset).map_err(unavailable)
    }
}
