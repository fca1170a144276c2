//! How a language spells the kernels that clarith runs, and what its specification allows their results to be.
//!
//! OpenCL C and CUDA are close, so one writer makes the [`harness`] for both, and [`spelling`] has what differs.
//! [`opencl`] and [`cuda`] have what only one language needs. Nothing here reads a file or knows a device.
//!
//! Everything here is internal, and changes without notice.

#![doc(hidden)]

mod language;

pub mod passing;

pub mod spelling;

mod code;

mod variable;

pub mod call;

pub mod harness;

pub mod library;

pub mod bench;

pub mod opencl;

pub mod cuda;

pub mod programs;

mod math_library;

pub use code::at_width;
pub use language::Language;
pub use math_library::LibraryFunction;
