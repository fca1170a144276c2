//! A runtime is an API, such as OpenCL or CUDA, through which a worker describes devices, builds programs
//! and launches kernels.
//!
//! Only this module calls drivers, and so only this module may use `unsafe`.

#![allow(unsafe_code)]

mod buffers;
mod cuda;
mod opencl;
mod shared_memory;
mod simulator;

use std::time::Duration;

pub(super) use cuda::Cuda;
pub(super) use opencl::OpenCl;
pub(super) use shared_memory::SharedMemory;
pub(super) use simulator::Simulated;
pub use simulator::module_for_simulator;

use super::error::WorkerError;
use super::protocol::{Launch, LaunchOutput};
use crate::device::Platform;
use crate::program::Code;

/// Loads one driver's library, to learn why that fails.
pub(super) fn load_driver(library: &str) -> Result<(), WorkerError> {
    // SAFETY: this runs the library's initialisers, as a loader does. We call nothing in it, and never unload it.
    let library = unsafe { libloading::Library::new(library) };
    library.map(std::mem::forget).map_err(|error| WorkerError::Unavailable(error.to_string()))
}

/// A value of this type is one open device.
pub(super) trait Runtime: Sized {
    /// A program that is built and ready to launch.
    type Program;

    /// Loads the API's own library, to learn whether it is installed.
    fn load() -> Result<(), WorkerError>;

    /// A platform is a driver and its devices. The other functions take positions in this list.
    fn platform_names() -> Result<Vec<String>, WorkerError>;

    fn describe_platform(platform: usize) -> Result<Platform, WorkerError>;

    fn open(platform: usize, device: usize) -> Result<Self, WorkerError>;

    /// Returns the program and the compiler's log.
    fn build(&self, code: &Code, options: &str) -> Result<(Self::Program, String), WorkerError>;

    fn has_kernel(&self, program: &Self::Program, name: &str) -> Result<bool, WorkerError>;

    /// The program as a binary, which [`Self::build`] takes in place of its source.
    fn export(&self, _: &Self::Program) -> Result<Vec<u8>, WorkerError> {
        Err(WorkerError::Refused("this runtime is given its programs compiled".into()))
    }

    /// Runs a kernel to its end. The launch's shared regions are parts of `shared`. The parent waits for at most `limit`.
    fn launch(
        &self,
        program: &Self::Program,
        launch: Launch,
        shared: &mut [u8],
        limit: Duration,
    ) -> Result<LaunchOutput, WorkerError>;
}
