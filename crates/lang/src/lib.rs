//! How a language spells the kernels that clarith runs, and what its specification allows their results to be.
//!
//! The modules at the top describe a kernel without spelling it: [`harness`] the kernel around a call under test,
//! and [`bench`] the kernels that are timed. [`opencl`] turns those descriptions, and random programs, into OpenCL C.
//! Another language would be a module beside it. Nothing here reads a file or knows a device.
//!
//! Everything here is internal, and changes without notice.

#![doc(hidden)]

pub mod passing;

pub mod call;

pub mod harness;

pub mod bench;

pub mod opencl;
