//! What the lab calls a device. A name is often cut short, so what tells two devices apart comes first: the number, and
//! then the driver or the toolkit. Two drivers may both call a processor by its maker's name.

use clarith_core::device::{Device, RuntimeKind};

/// As in `PoCL`, `Intel` or `nvcc 13.0.88`.
pub fn compiler_name(device: &Device) -> String {
    let platform = device.platform.split([' ', '(']).next().unwrap_or_default();
    match (&device.toolkit, device.address.runtime) {
        (Some(toolkit), _) => return toolkit.name(),
        (_, RuntimeKind::Cuda) => "CUDA",
        (_, RuntimeKind::Simulator) => "clarith",
        _ if device.platform == "Portable Computing Language" => "PoCL",
        _ if platform == "NVIDIA" => "OpenCL",
        _ => platform,
    }
    .into()
}

/// As in `0 PoCL: pthread-skylake`. Of some devices of a report, only the label is known.
pub fn device_name(device: &Device) -> String {
    match device.platform.is_empty() {
        true => device.label.to_string(),
        false => format!("{} {}: {}", device.index, compiler_name(device), device.label),
    }
}
