//! Inline PTX on any device.

use crate::device::Device;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct EmulationError(String);

pub fn emulate(_: &str, _: &str, _: &Device) -> Result<(String, usize), EmulationError> {
    Err(EmulationError("PTX emulation is not available yet".into()))
}
