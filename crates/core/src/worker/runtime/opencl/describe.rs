//! Asking a platform about itself and its devices.

use opencl3::device::{
    self as cl, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, CL_FP_DENORM, CL_FP_FMA, CL_FP_INF_NAN, CL_FP_ROUND_TO_NEAREST,
};
use opencl3::error_codes::ClError;

use super::{failure, platform_and_devices};
use crate::device::{Address, Device, DeviceKind, FloatSupport, Platform, Quirk};
use crate::worker::error::WorkerError;

pub(super) fn describe_platform(index: usize) -> Result<Platform, WorkerError> {
    let (handle, devices) = platform_and_devices(index)?;
    let mut platform = Platform {
        name: text(handle.name()),
        vendor: text(handle.vendor()),
        version: text(handle.version()),
        ..Platform::default()
    };
    for (position, device) in devices.iter().enumerate() {
        match describe_device(device) {
            Ok(device) => platform.devices.push(Device {
                platform: platform.name.clone(),
                platform_version: platform.version.clone(),
                platform_extensions: text(handle.extensions()),
                address: Address { platform: index, device: position, ..Address::default() },
                ..device
            }),
            Err(error) => platform.problem = Some(failure("clGetDeviceInfo", error)),
        }
    }
    Ok(platform)
}

/// Only the name is essential: a driver under development may answer little else.
fn describe_device(device: &cl::Device) -> Result<Device, ClError> {
    let extensions = text(device.extensions());
    let has = |extension| extensions.split(' ').any(|name| name == extension);
    let single = device.single_fp_config().unwrap_or_default();
    let item_sizes = device.max_work_item_sizes().unwrap_or_default();
    let features = device.opencl_c_features().unwrap_or_default();
    let is_embedded = text(device.profile()) == "EMBEDDED_PROFILE";
    let halves_lack =
        |ability| has("cl_khr_fp16") && device.half_fp_config().is_ok_and(|it| it != 0 && it & ability == 0);
    let quirks = [
        (Quirk::BigEndian, !device.endian_little().unwrap_or(true)),
        (Quirk::NoLong, is_embedded && !has("cles_khr_int64")),
        (Quirk::RoundsTowardZero, is_embedded && single & CL_FP_ROUND_TO_NEAREST == 0),
        (Quirk::NoInfinities, is_embedded && single & CL_FP_INF_NAN == 0),
        (Quirk::Embedded, is_embedded),
        (Quirk::HalvesRoundTowardZero, halves_lack(CL_FP_ROUND_TO_NEAREST)),
        (Quirk::FlushesHalves, halves_lack(CL_FP_DENORM)),
    ];
    Ok(Device {
        quirks: quirks.into_iter().filter_map(|(quirk, has)| has.then_some(quirk)).collect(),
        name: device.name()?.trim().into(),
        kind: match device.dev_type().unwrap_or_default() {
            // Oclgrind claims to be every kind at once, and must not win the default over a GPU.
            kind if kind & CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
            kind if kind & CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
            _ => DeviceKind::Other,
        },
        vendor: text(device.vendor()),
        version: text(device.version()),
        driver_version: text(device.driver_version()),
        opencl_c_version: text(device.opencl_c_version()),
        compute_units: device.max_compute_units().unwrap_or(1),
        memory_bytes: device.global_mem_size().unwrap_or_default(),
        max_buffer_bytes: device.max_mem_alloc_size().unwrap_or_default(),
        max_work_group_size: device.max_work_group_size().unwrap_or(1).max(1) as u64,
        max_work_item_sizes: item_sizes.into_iter().map(|size| size as u64).collect(),
        float: FloatSupport {
            denormals: single & CL_FP_DENORM != 0,
            fma: single & CL_FP_FMA != 0,
            half: has("cl_khr_fp16"),
            double: has("cl_khr_fp64"),
        },
        max_constant_bytes: device.max_constant_buffer_size().ok(),
        features: Vec::from_iter(features.iter().map(feature_name)).join(" "),
        images: device.image_support().unwrap_or_default(),
        compute_capability: has("cl_nv_device_attribute_query")
            .then(|| device.compute_capability_major_nv().ok())
            .flatten(),
        extensions: extensions.clone(),
        ..Device::default()
    })
}

fn feature_name(feature: &cl::cl_name_version) -> String {
    feature.name.iter().take_while(|letter| **letter != 0).map(|&letter| char::from(letter.to_ne_bytes()[0])).collect()
}

fn text(answer: Result<String, ClError>) -> String {
    Vec::from_iter(answer.unwrap_or_default().split_whitespace()).join(" ")
}
