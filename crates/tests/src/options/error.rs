//! The error for options that cannot be turned into work.

use clarith_arith::ContractError;

use super::raw::FormError;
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

impl From<SetupError> for FormError {
    fn from(error: SetupError) -> Self {
        let message = error.to_string();
        match error {
            SetupError::Flags(error) => Self::of_flag(&error),
            SetupError::File(_) | SetupError::Io(_) => Self::at("files", message),
            SetupError::Malformed(it) if it.origin.starts_with("--") => {
                let help = it.help.iter().map(|help| format!("; {help}"));
                Self::at(&it.origin[2..], it.message.clone() + &String::from_iter(help))
            }
            // The other messages name the flag to change before any other.
            _ => {
                let words = message.split(|it: char| !it.is_ascii_alphanumeric() && it != '-');
                Self { key: words.filter_map(|word| word.strip_prefix("--")).map(String::from).next(), message }
            }
        }
    }
}
