//! OpenCL C kernels for big integers, fields, curves, `hadd` and an exactly rounded `fma`.
//!
//! [`kernels`] gives a Rust program their source, and is this crate's whole public interface.
//! The other modules are the engine of the `clarith` program: they are hidden, and change
//! without notice.

#![warn(missing_docs)]

// Each module uses only those above it in this list, and a test holds them to that. So devices, the
// cache and workers know nothing of the kernel library.

mod os;

mod stopwatch;

#[doc(hidden)]
pub mod files;

#[doc(hidden)]
pub mod device;

#[doc(hidden)]
pub mod build_options;

#[doc(hidden)]
pub mod includes;

#[doc(hidden)]
pub mod program;

#[doc(hidden)]
pub mod cache;

#[doc(hidden)]
pub mod compilers;

#[doc(hidden)]
pub mod preprocess;

#[doc(hidden)]
pub mod worker;

#[doc(hidden)]
pub mod inventory;

#[doc(hidden)]
pub mod discovery;

#[doc(hidden)]
pub mod oclgrind;

#[doc(hidden)]
pub mod doctor;

pub mod kernels;

#[doc(hidden)]
pub mod include_path;

#[doc(hidden)]
pub mod flatten;

#[doc(hidden)]
pub mod backend;
