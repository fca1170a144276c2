//! The CUDA runtime, on NVIDIA's driver API. The parent compiles each program, so what arrives here is machine code.

mod describe;
mod driver;
mod launch;

use std::ffi::{CString, c_int};
use std::ptr;
use std::time::Duration;

use driver::{Driver, Handle, call, driver};

use super::Runtime;
use crate::device::{CUDA_PLATFORM, Platform};
use crate::program::Code;
use crate::worker::error::WorkerError;
use crate::worker::protocol::{Launch, LaunchOutput};

/// An open card, whose context is current on the worker's one thread.
pub struct Cuda {
    driver: &'static Driver,
    /// These mark the start and the end of a launch.
    events: [Handle; 2],
}

pub struct Module {
    driver: &'static Driver,
    handle: Handle,
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and nothing else holds it.
        unsafe { (self.driver.unload_module)(self.handle) };
    }
}

impl Module {
    fn kernel(&self, name: &str) -> Result<Handle, String> {
        let (mut kernel, symbol) = (ptr::null_mut(), CString::new(name).map_err(|error| error.to_string())?);
        // SAFETY: the module is live, the name ends in a NUL, and the call writes one handle.
        unsafe {
            call!(self.driver, &format!("looking for `{name}`"), function(&mut kernel, self.handle, symbol.as_ptr()))
        }?;
        Ok(kernel)
    }
}

impl Runtime for Cuda {
    type Program = Module;

    fn load() -> Result<(), WorkerError> {
        driver().map(drop)
    }

    /// A machine without the driver has no platform, and that is no problem to report.
    fn platform_names() -> Result<Vec<String>, WorkerError> {
        Ok(driver().iter().map(|_| CUDA_PLATFORM.into()).collect())
    }

    fn describe_platform(_: usize) -> Result<Platform, WorkerError> {
        describe::describe_platform(driver()?).map_err(WorkerError::Unavailable)
    }

    fn open(_: usize, ordinal: usize) -> Result<Self, WorkerError> {
        let (driver, mut card, mut context, mut events) = (driver()?, 0, ptr::null_mut(), [ptr::null_mut(); 2]);
        // SAFETY: each call writes one value, through a pointer to a live one. The context lasts as long as the worker.
        let mut open = || unsafe {
            call!(driver, "cuInit", init(0))?;
            call!(driver, "cuDeviceGet", device(&mut card, ordinal as c_int))?;
            call!(driver, "making a context", retain_context(&mut context, card))?;
            call!(driver, "cuCtxSetCurrent", set_context(context))?;
            events.iter_mut().try_for_each(|event| call!(driver, "cuEventCreate", create_event(event, 0)))
        };
        open().map_err(WorkerError::Unavailable)?;
        Ok(Self { driver, events })
    }

    fn build(&self, code: &Code, _: &str) -> Result<(Module, String), WorkerError> {
        let (Code::Binary(image), mut handle) = (code, ptr::null_mut()) else { return Err(WorkerError::garbled()) };
        // SAFETY: the image is a whole file that ptxas wrote, whose header gives its length. The driver copies it.
        unsafe { call!(self.driver, "loading the program", load_module(&mut handle, image.as_ptr().cast())) }
            .map_err(WorkerError::Refused)?;
        Ok((Module { driver: self.driver, handle }, String::new()))
    }

    fn has_kernel(&self, program: &Module, name: &str) -> Result<bool, WorkerError> {
        Ok(program.kernel(name).is_ok())
    }

    fn launch(
        &self,
        program: &Module,
        launch: Launch,
        shared: &mut [u8],
        _: Duration,
    ) -> Result<LaunchOutput, WorkerError> {
        self.bind_and_run(program.kernel(&launch.kernel).map_err(WorkerError::Refused)?, launch, shared)
    }
}
