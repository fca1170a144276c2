//! Inline PTX on any device.

use crate::device::Device;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct EmulationError(String);

/// Something in an `asm` statement that works only by luck. It prints as `file:line: text`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Warning(String);

pub fn emulate(_: &str, _: &str, _: &Device) -> Result<(String, usize), EmulationError> {
    Err(EmulationError("PTX emulation is not available yet".into()))
}

pub fn warnings(_: &str, _: &str, _: &Device) -> Result<Vec<Warning>, EmulationError> {
    Ok(Vec::new())
}
