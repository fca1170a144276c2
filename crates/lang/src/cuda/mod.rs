//! What only CUDA needs: its operations, its bounds on the errors of floats, the text before a user's files, and the `main` of a reproducer.

mod bounds;
mod host;
pub(crate) mod instructions;
pub mod operations;

pub use bounds::error_bound;
pub(crate) use bounds::has_function;
pub use host::{HostArgument, HostTolerance, Words, host_program};

/// Device code often names `uint32_t` and leaves it to the file that includes it to declare that.
pub const PRELUDE: &str = "#include <stdint.h>\n";
