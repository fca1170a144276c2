//! The error for options that cannot be turned into work.

use clarith_arith::ContractError;

use crate::harness::ModulusError;

/// Why a sweep or a check cannot be set up, or a check cannot be saved.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error(transparent)]
    Flags(#[from] clap::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    File(#[from] clarith_core::files::FileError),
    #[error(transparent)]
    Malformed(#[from] clarith_text::Diagnostic),
    #[error(transparent)]
    Contract(#[from] ContractError),
    #[error(transparent)]
    Modulus(#[from] ModulusError),
    #[error("{0}")]
    Invalid(String),
}

pub fn invalid<T>(message: impl Into<String>) -> Result<T, SetupError> {
    Err(SetupError::Invalid(message.into()))
}
