//! Asking CUDA's driver about its cards.

use std::ffi::{CStr, c_int};

use super::driver::{Driver, call};
use crate::device::{Address, CUDA_PLATFORM, Device, DeviceKind, FloatSupport, Platform, RuntimeKind};

/// The numbers of `CUdevice_attribute`. The limits of a block's second and third sizes follow that of its first.
const MAX_THREADS: c_int = 1;
const MAX_BLOCK_SIZE_X: c_int = 2;
const MULTIPROCESSORS: c_int = 16;
const MAJOR: c_int = 75;
const MINOR: c_int = 76;

pub(super) fn describe_platform(driver: &Driver) -> Result<Platform, String> {
    let (mut version, mut count) = (0, 0);
    // SAFETY: each call writes one `int`, through a pointer to a live one.
    unsafe {
        call!(driver, "cuInit", init(0))?;
        call!(driver, "cuDriverGetVersion", version(&mut version))?;
        call!(driver, "cuDeviceGetCount", device_count(&mut count))?;
    }
    let version = format!("CUDA {}.{}", version / 1000, version % 1000 / 10);
    let devices = (0..count).map(|ordinal| describe_card(driver, ordinal, &version)).collect::<Result<_, _>>()?;
    Ok(Platform { name: CUDA_PLATFORM.into(), vendor: "NVIDIA".into(), version, devices, problem: None })
}

fn describe_card(driver: &Driver, ordinal: c_int, version: &str) -> Result<Device, String> {
    let (mut card, mut name, mut memory) = (0, [0_u8; 256], 0);
    // SAFETY: each pointer is to a live value of the type that is written, and the name's length leaves its last NUL.
    unsafe {
        call!(driver, "cuDeviceGet", device(&mut card, ordinal))?;
        call!(driver, "cuDeviceGetName", device_name(name.as_mut_ptr().cast(), name.len() as c_int - 1, card))?;
        call!(driver, "cuDeviceTotalMem", device_memory(&mut memory, card))?;
    }
    let attribute = |which: c_int| {
        let mut value = 0;
        // SAFETY: the call writes one `int`, through a pointer to a live one.
        unsafe { call!(driver, "cuDeviceGetAttribute", device_attribute(&mut value, which, card)) }
            .map(|()| value as u32)
    };
    // The API has only the version of CUDA that the driver takes. The kernel's module knows the driver's own.
    let module_version = std::fs::read_to_string("/sys/module/nvidia/version");
    Ok(Device {
        // OpenCL lists the same card under its plain name.
        name: format!("{} (CUDA)", CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy()),
        kind: DeviceKind::Gpu,
        vendor: "NVIDIA".into(),
        platform: CUDA_PLATFORM.into(),
        platform_version: version.into(),
        version: version.into(),
        driver_version: module_version.map_or(format!("for {version}"), |it| it.trim().into()),
        compute_units: attribute(MULTIPROCESSORS)?,
        memory_bytes: memory as u64,
        max_buffer_bytes: memory as u64,
        max_work_group_size: attribute(MAX_THREADS)?.into(),
        max_work_item_sizes: (0..3)
            .map(|axis| attribute(MAX_BLOCK_SIZE_X + axis).map(u64::from))
            .collect::<Result<_, _>>()?,
        float: FloatSupport::ALL,
        compute_capability: Some(attribute(MAJOR)?),
        architecture: Some(10 * attribute(MAJOR)? + attribute(MINOR)?),
        address: Address { runtime: RuntimeKind::Cuda, device: ordinal as usize, ..Address::default() },
        ..Device::default()
    })
}
