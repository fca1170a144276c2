//! The OpenCL runtime. The system's loader is opened when it is first needed, so clarith starts without one.

mod describe;
mod launch;

use std::time::Duration;

use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::error_codes::{CL_INVALID_BUILD_OPTIONS, CL_PLATFORM_NOT_FOUND_KHR, ClError};
use opencl3::kernel::Kernel;
use opencl3::platform::Platform;
use opencl3::program::Program;

use super::Runtime;
use crate::program::Code;
use crate::worker::error::WorkerError;
use crate::worker::protocol::{Launch, LaunchOutput};

/// A longer build log is full of errors that follow from the first, so only its start is kept.
const MAX_LOG_CHARACTERS: usize = 64 << 10;

fn failure(call: &str, error: ClError) -> String {
    format!("{call} failed: {error} ({})", error.0)
}

fn refused(call: &str) -> impl Fn(ClError) -> WorkerError {
    move |error| WorkerError::Refused(failure(call, error))
}

/// opencl3 panics on a NUL in a name or option.
fn without_nul(text: &str) -> Result<&str, WorkerError> {
    match text.contains('\0') {
        true => Err(WorkerError::Refused(format!("{text:?} holds a NUL character"))),
        false => Ok(text),
    }
}

fn platforms() -> Result<Vec<Platform>, WorkerError> {
    OpenCl::load()?;
    match opencl3::platform::get_platforms() {
        Err(ClError(CL_PLATFORM_NOT_FOUND_KHR)) => Ok(Vec::new()),
        found => found.map_err(refused("clGetPlatformIDs")),
    }
}

fn platform_and_devices(index: usize) -> Result<(Platform, Vec<Device>), WorkerError> {
    let gone = || WorkerError::Unavailable("the platform has gone".into());
    let platform = *platforms()?.get(index).ok_or_else(gone)?;
    let ids = platform.get_devices(CL_DEVICE_TYPE_ALL).map_err(refused("clGetDeviceIDs"))?;
    Ok((platform, ids.into_iter().map(Device::new).collect()))
}

/// An open OpenCL device.
pub struct OpenCl {
    queue: CommandQueue,
    context: Context,
}

impl Runtime for OpenCl {
    type Program = Program;

    fn load() -> Result<(), WorkerError> {
        match cl3::load_library() {
            Ok(_) => Ok(()),
            Err(error) => Err(WorkerError::Unavailable(format!("no OpenCL loader is installed ({error})"))),
        }
    }

    fn platform_names() -> Result<Vec<String>, WorkerError> {
        let name = |platform: &Platform| platform.name().unwrap_or_else(|_| "unnamed platform".into());
        Ok(platforms()?.iter().map(name).collect())
    }

    fn describe_platform(platform: usize) -> Result<crate::device::Platform, WorkerError> {
        describe::describe_platform(platform)
    }

    fn open(platform: usize, device: usize) -> Result<Self, WorkerError> {
        let unavailable = |call| move |error| WorkerError::Unavailable(failure(call, error));
        let (_, devices) = platform_and_devices(platform)?;
        let gone = || WorkerError::Unavailable("the device has gone".into());
        let context =
            Context::from_device(devices.get(device).ok_or_else(gone)?).map_err(unavailable("clCreateContext"))?;
        let queue = CommandQueue::create_default(&context, CL_QUEUE_PROFILING_ENABLE)
            .map_err(unavailable("clCreateCommandQueue"))?;
        Ok(Self { queue, context })
    }

    fn build(&self, code: &Code, options: &str) -> Result<(Program, String), WorkerError> {
        let devices = self.context.devices();
        let created = match code {
            Code::Ptx(_) => return Err(WorkerError::garbled()),
            Code::Source(source) => Program::create_from_source(&self.context, source),
            // SAFETY: the devices are this context's own, and there is one binary for the one device.
            Code::Binary(binary) => unsafe { Program::create_from_binary(&self.context, devices, &[binary]) },
        };
        let rejected = |error: ClError, log| WorkerError::Build {
            error: error.to_string(),
            log,
            bad_options: error.0 == CL_INVALID_BUILD_OPTIONS,
        };
        let program = created.map_err(|error| rejected(error, String::new()))?;
        // This avoids `Program::build`, which also fails where a driver cannot name a program's kernels.
        let options = std::ffi::CString::new(without_nul(options)?).unwrap_or_default();
        let outcome = cl3::program::build_program(program.get(), devices, &options, None, std::ptr::null_mut());
        let log = program.get_build_log(devices[0]).unwrap_or_default();
        let log: String = log.chars().take(MAX_LOG_CHARACTERS).collect();
        if let Err(code) = outcome {
            return Err(rejected(ClError(code), log));
        }
        Ok((program, log))
    }

    fn has_kernel(&self, program: &Program, name: &str) -> Result<bool, WorkerError> {
        Ok(Kernel::create(program, without_nul(name)?).is_ok())
    }

    fn export(&self, program: &Program) -> Result<Vec<u8>, WorkerError> {
        let binaries = program.get_binaries().map_err(refused("clGetProgramInfo"))?;
        let binary = binaries.into_iter().find(|binary| !binary.is_empty());
        binary.ok_or_else(|| WorkerError::Refused("the driver exports no binary".into()))
    }

    fn launch(
        &self,
        program: &Program,
        launch: Launch,
        shared: &mut [u8],
        _: Duration,
    ) -> Result<LaunchOutput, WorkerError> {
        self.bind_and_run(program, launch, shared)
    }
}
