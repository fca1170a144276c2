//! The kernel around a call under test, in OpenCL C or CUDA.
//!
//! Each work-item loads its operands from buffers into variables named `a`, `b` and so on, makes the call, and stores
//! `r` and any other results. `invocation` describes such a kernel, `kernel` writes its outline, and `body` the
//! statements around the call. Every name but those of operands and results begins with `clarith_`, so that none
//! clashes with the user's.

mod body;
mod canonical;
mod feedback;
mod fill;
mod guards;
mod invocation;
mod kernel;
mod residuals;
mod variables;

pub use invocation::*;
pub use kernel::{LINE_MARKER, kernel, reproducer_kernel};
pub use residuals::residual_kernel;
