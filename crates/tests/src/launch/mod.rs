//! The parts of running something on a device that the runner, diagnosis and reproducers all need.

mod case_buffers;
mod compile;
mod device_set;
mod errors;

pub use case_buffers::{CaseBuffers, launch_of};
pub use compile::{CompiledSuite, compile, with_include_path};
pub use device_set::{DeviceSet, RerunTarget};
pub use errors::{Stopped, result_of_error, result_of_error_and_output};
