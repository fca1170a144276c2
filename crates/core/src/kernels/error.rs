//! The one error of this interface.

/// Why a field, a width or a curve cannot be made. Its `Display` form is the message for a user.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct HeaderError(pub(super) String);
