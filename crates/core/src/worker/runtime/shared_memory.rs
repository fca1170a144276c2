//! The worker's view of the memory through which large batches travel.

use std::fs::File;

use memmap2::MmapMut;

use crate::worker::error::WorkerError;

pub struct SharedMemory {
    file: File,
    mapped: Option<MmapMut>,
}

impl SharedMemory {
    pub fn new(file: File) -> Self {
        Self { file, mapped: None }
    }

    /// At least the first `size` bytes, which the parent has made room for.
    pub fn bytes(&mut self, size: usize) -> Result<&mut [u8], WorkerError> {
        if self.mapped.as_deref().map_or(0, <[u8]>::len) < size {
            // SAFETY: the file has no name, and is shared only with the parent, which never shortens
            // the file and touches it only between requests.
            let mapped = unsafe { MmapMut::map_mut(&self.file) };
            self.mapped =
                Some(mapped.map_err(|error| WorkerError::Refused(format!("cannot map shared memory: {error}")))?);
        }
        Ok(self.mapped.as_deref_mut().unwrap_or_default())
    }
}
