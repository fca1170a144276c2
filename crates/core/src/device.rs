//! Descriptions of platforms and devices.
//!
//! These are plain data, which a worker fills in and reports record. Nothing here calls a driver.

use std::path::PathBuf;

use clarith_lang::Language;
use clarith_text::DeviceLabel;
use serde::{Deserialize, Serialize};

/// The platform of the cards that CUDA's driver offers.
pub const CUDA_PLATFORM: &str = "NVIDIA CUDA driver";

/// The way in which a worker reaches a device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RuntimeKind {
    #[default]
    OpenCl,
    /// NVIDIA's CUDA driver.
    Cuda,
    /// clarith's own simulator of PTX.
    Simulator,
}

impl RuntimeKind {
    fn is_opencl(&self) -> bool {
        *self == Self::OpenCl
    }
}

/// An installed CUDA toolkit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Toolkit {
    pub nvcc: PathBuf,
    /// As in `13.0.88`.
    pub version: String,
    /// Its place among those that the user named, counted from 1, if another of them has its version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<usize>,
}

impl Toolkit {
    /// What tells it from the others comes first, since a name is often cut short.
    pub fn name(&self) -> String {
        format!("nvcc {}{}", String::from_iter(self.number.map(|it| format!("#{it} "))), self.version)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DeviceKind {
    Gpu,
    Cpu,
    #[default]
    Other,
}

/// A way in which OpenCL allows a device to differ from the usual ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Quirk {
    BigEndian,
    /// This and the next three are for the embedded profile.
    NoLong,
    RoundsTowardZero,
    NoInfinities,
    Embedded,
    HalvesRoundTowardZero,
    FlushesHalves,
}

/// How a worker finds a device again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Address {
    #[serde(skip_serializing_if = "RuntimeKind::is_opencl")]
    pub runtime: RuntimeKind,
    /// The driver's library, if it must be loaded alone because another driver crashes the loader.
    pub only_driver: Option<String>,
    pub platform: usize,
    pub device: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FloatSupport {
    pub denormals: bool,
    pub fma: bool,
    pub half: bool,
    pub double: bool,
}

impl FloatSupport {
    pub const ALL: Self = Self { denormals: true, fma: true, half: true, double: true };

    pub fn names(&self) -> Vec<&'static str> {
        let features = [
            (true, "float"),
            (self.denormals, "denormals"),
            (self.fma, "fma"),
            (self.half, "half"),
            (self.double, "double"),
        ];
        features.into_iter().filter_map(|(has, name)| has.then_some(name)).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Device {
    /// Its place among all platforms' devices, as `--device` takes it.
    pub index: usize,
    pub name: String,
    /// The name by which results refer to the device. No other device has the same.
    pub label: DeviceLabel,
    pub kind: DeviceKind,
    pub vendor: String,
    pub platform: String,
    pub platform_version: String,
    pub version: String,
    pub driver_version: String,
    pub opencl_c_version: String,
    pub compute_units: u32,
    pub memory_bytes: u64,
    pub max_buffer_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_constant_bytes: Option<u64>,
    pub max_work_group_size: u64,
    pub max_work_item_sizes: Vec<u64>,
    pub float: FloatSupport,
    pub images: bool,
    /// The major number of NVIDIA's compute capability.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compute_capability: Option<u32>,
    /// The architecture that CUDA is compiled for, such as 90.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub architecture: Option<u32>,
    /// Present if the device was chosen to run CUDA, which this toolkit then compiles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toolkit: Option<Toolkit>,
    #[serde(rename = "peculiarities", skip_serializing_if = "Vec::is_empty")]
    pub quirks: Vec<Quirk>,
    pub extensions: String,
    /// The optional features of OpenCL C 3.0 that it has, as in `__opencl_c_int64`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub features: String,
    pub platform_extensions: String,
    pub address: Address,
}

impl Device {
    /// The simulator needs no driver, so every machine has it.
    pub fn simulator() -> Self {
        const NAME: &str = "PTX simulator";
        Self {
            name: NAME.into(),
            label: NAME.into(),
            kind: DeviceKind::Cpu,
            vendor: "clarith".into(),
            platform: "clarith".into(),
            platform_version: "OpenCL 1.2 and CUDA, through clang and nvcc".into(),
            version: "OpenCL 1.2".into(),
            driver_version: env!("CARGO_PKG_VERSION").into(),
            opencl_c_version: "OpenCL C 1.2".into(),
            compute_units: std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32),
            memory_bytes: 4 << 30,
            max_buffer_bytes: 1 << 30,
            max_work_group_size: 1024,
            max_work_item_sizes: vec![1024, 1024, 64],
            float: FloatSupport::ALL,
            architecture: Some(90),
            extensions: "cl_khr_byte_addressable_store cl_khr_fp16 cl_khr_fp64".into(),
            address: Address { runtime: RuntimeKind::Simulator, ..Address::default() },
            ..Self::default()
        }
    }

    pub fn is_simulator(&self) -> bool {
        self.address.runtime == RuntimeKind::Simulator
    }

    pub fn can_take(&self, language: Language) -> bool {
        self.is_simulator() || (self.address.runtime == RuntimeKind::Cuda) == (language == Language::Cuda)
    }

    /// The language that it was chosen for.
    pub fn language(&self) -> Language {
        if self.toolkit.is_some() { Language::Cuda } else { Language::OpenCl }
    }

    /// The languages that it takes, as in `OpenCL C 1.2` or `CUDA for sm_90`.
    pub fn languages(&self) -> String {
        let opencl = self.can_take(Language::OpenCl).then(|| self.opencl_c_version.clone());
        Vec::from_iter(opencl.into_iter().chain(self.architecture.map(|it| format!("CUDA for sm_{it}")))).join(", ")
    }

    /// What compiles for it, as in `driver 3.1` or `driver 580.95, nvcc 13.0.88`.
    pub fn compilers(&self) -> String {
        let driver = format!("{} {}", if self.is_simulator() { "version" } else { "driver" }, self.driver_version);
        self.toolkit.iter().fold(driver, |driver, toolkit| format!("{driver}, nvcc {}", toolkit.version))
    }

    /// Only NVIDIA's own compiler takes inline PTX, not PoCL or rusticl on the same card.
    pub fn runs_ptx(&self) -> bool {
        self.platform.contains("NVIDIA")
    }

    /// Whether the driver takes PTX for tensor cores that includes `stmatrix`, which came with Hopper.
    pub fn runs_tensor_ptx(&self) -> bool {
        self.runs_ptx() && self.compute_capability >= Some(9)
    }

    /// Whether the kernel library uses its tensor cores unasked, as `word/tensor_choice.h` decides.
    pub fn uses_tensor_cores_by_default(&self) -> bool {
        self.runs_ptx() && self.compute_capability == Some(9)
    }

    /// The lower of the platform's and the device's OpenCL versions, times ten.
    pub fn api_version(&self) -> u32 {
        version_number(&self.version).min(version_number(&self.platform_version))
    }

    /// The OpenCL C version, times ten.
    pub fn language_version(&self) -> u32 {
        version_number(&self.opencl_c_version)
    }

    /// The largest power of two, up to `wanted`, that a one-dimensional group can have.
    pub fn largest_group(&self, wanted: u64) -> u64 {
        let limit = self.max_work_item_sizes.first().map_or(wanted, |&size| size.min(wanted));
        1 << limit.min(self.max_work_group_size).max(1).ilog2()
    }

    pub fn is(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }

    /// The version to ask for, times ten, to get OpenCL C 2.0 or later. An OpenCL 3.0 device need not have 2.0 itself.
    pub fn newer_language(&self) -> Option<u32> {
        match (self.api_version(), self.language_version()) {
            (30.., _) => Some(30),
            (_, 20..) => Some(20),
            _ => None,
        }
    }

    /// The size of its memory, as in `79.2 GiB`.
    pub fn memory(&self) -> String {
        match self.memory_bytes {
            bytes if bytes >> 30 == 0 => format!("{} MiB", bytes >> 20),
            bytes => format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30)),
        }
    }
}

/// The version in `text` times ten, such as 12 for `OpenCL C 1.2 PoCL`. Text without one is taken for 1.0.
pub fn version_number(text: &str) -> u32 {
    let number = |word: &str| {
        let (major, minor) = word.split_once('.')?;
        Some(u32::from(major.parse::<u8>().ok()?) * 10 + minor.chars().next()?.to_digit(10)?)
    };
    text.split_whitespace().find_map(number).unwrap_or(10)
}

/// A driver and its devices.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Platform {
    pub name: String,
    pub vendor: String,
    pub version: String,
    pub devices: Vec<Device>,
    /// Why some or all of its devices are missing.
    pub problem: Option<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_read_from_any_wording() {
        assert_eq!(version_number("OpenCL C 1.2 PoCL"), 12);
        assert_eq!(version_number("OpenCL 3.0 CUDA 13.0.97"), 30);
        assert_eq!(version_number(""), 10);
    }
}
