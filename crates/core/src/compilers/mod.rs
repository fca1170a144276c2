//! The compilers that clarith runs as programs: nvcc for CUDA, and clang for OpenCL C on the simulator.
//!
//! Both write PTX. For a card, nvcc is run a second time to assemble that very PTX, so the card and the simulator can be
//! given the same code. A compiler is a process of its own, which is killed when its time is up.

mod clang;
mod compilation;
mod nvcc;
pub(crate) mod tool;
mod toolkit;

pub use clang::{NO_CLANG, clang};
pub(crate) use compilation::Compilations;
pub use nvcc::target_arguments;
pub use toolkit::{ToolkitError, find_toolkits};

use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CompileError {
    #[error("{compiler} refused it:\n{log}")]
    Rejected { compiler: &'static str, log: String, bad_options: bool },
    #[error("it takes more than {0:.0?}")]
    Timeout(Duration),
    #[error("cancelled")]
    Cancelled,
    /// The compiler could not be run at all.
    #[error("{0}")]
    Unavailable(String),
}

impl From<std::io::Error> for CompileError {
    fn from(error: std::io::Error) -> Self {
        Self::Unavailable(format!("cannot run the compiler: {error}"))
    }
}
