//! The parts of running something on a device that the runner, diagnosis and reproducers all need.

mod case_buffers;
mod compile;
mod device_set;
mod errors;
mod judge;
mod simulated_case;
mod suite_simulator;
mod thread_recordings;
mod wrong_elements;

pub use case_buffers::{CaseBuffers, Launched, launch_of};
pub use compile::{CompiledSuite, compile, ptx_for_simulator, with_include_path};
pub use device_set::{DeviceSet, RerunTarget};
pub use errors::{Stopped, result_of_error, result_of_error_and_output};
pub use judge::Judge;
pub use simulated_case::SimulatedCase;
pub use suite_simulator::{SimulationRequest, SuiteSimulator};
pub use thread_recordings::Blamed;
