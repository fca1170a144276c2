//! Descriptions of platforms and devices, and how `--device` chooses among them.
//!
//! These are plain data, which a worker fills in and reports record. Nothing here calls a driver.

use clarith_text::{DeviceLabel, quoted};
use serde::{Deserialize, Serialize};

/// What to tell a user who has no device.
pub const NO_DEVICE_ADVICE: &str = "Install your GPU's OpenCL driver, or PoCL to run on the CPU \
     (Debian and Ubuntu: `sudo apt install pocl-opencl-icd`). `clarith doctor` says more.";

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
    /// Only NVIDIA's own compiler takes inline PTX, not PoCL or rusticl on the same card.
    pub fn runs_ptx(&self) -> bool {
        self.platform.contains("NVIDIA")
    }

    /// Whether the driver takes PTX for tensor cores that includes `stmatrix`, which came with Hopper.
    pub fn runs_tensor_ptx(&self) -> bool {
        self.runs_ptx() && self.compute_capability >= Some(9)
    }

    /// Whether doubles outrun the integer multiplier. OpenCL has no query for that, so this names
    /// the cards that are known to.
    pub fn has_fast_double(&self) -> bool {
        ["H100", "H200"].iter().any(|card| self.name.contains(card))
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

/// The result of looking for devices.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inventory {
    pub platforms: Vec<Platform>,
    /// Why there are no platforms.
    pub problem: Option<String>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SelectError {
    #[error("no usable OpenCL device: {0}\n{NO_DEVICE_ADVICE}")]
    NoDevice(String),
    #[error("no device matches {}; there are:\n{listing}", quoted(wanted))]
    NoMatch { wanted: String, listing: String },
}

impl Inventory {
    /// Numbers and labels the devices.
    pub fn new(mut platforms: Vec<Platform>, problem: Option<String>) -> Self {
        let mut devices: Vec<_> = platforms.iter_mut().flat_map(|it| &mut it.devices).collect();
        let names: Vec<String> = devices.iter().map(|device| device.name.clone()).collect();
        for (index, device) in devices.iter_mut().enumerate() {
            device.index = index;
            device.label = match names.iter().filter(|name| **name == device.name).count() {
                1 => device.name.as_str().into(),
                _ => format!("{} #{index}", device.name).into(),
            };
        }
        Self { platforms, problem }
    }

    pub fn devices(&self) -> impl Iterator<Item = &Device> {
        self.platforms.iter().flat_map(|platform| &platform.devices)
    }

    /// The first GPU, else the first device.
    pub fn default_device(&self) -> Result<&Device, SelectError> {
        let gpu = self.devices().find(|device| device.kind == DeviceKind::Gpu);
        gpu.or(self.devices().next()).ok_or_else(|| {
            let problems = self
                .platforms
                .iter()
                .filter_map(|platform| Some(format!("{}: {}", platform.name, platform.problem.as_ref()?)));
            let problems: Vec<_> = self.problem.iter().cloned().chain(problems).collect();
            SelectError::NoDevice(problems.join("; "))
        })
    }

    /// The devices that `--device` values name, each once, or the default one.
    pub fn select(&self, wanted: &[String]) -> Result<Vec<Device>, SelectError> {
        let default = self.default_device()?;
        if wanted.is_empty() {
            return Ok(vec![default.clone()]);
        }
        let mut chosen: Vec<Device> = Vec::new();
        for wanted in wanted {
            let matching = self.matching(&wanted.trim().to_lowercase());
            if matching.is_empty() {
                let row = |it: &Device| format!("  {}  {} ({})", it.index, it.name, it.platform);
                let listing = Vec::from_iter(self.devices().map(row)).join("\n");
                let wanted = wanted.clone();
                return Err(SelectError::NoMatch { wanted, listing });
            }
            for device in matching {
                if !chosen.contains(device) {
                    chosen.push(device.clone());
                }
            }
        }
        Ok(chosen)
    }

    fn matching(&self, wanted: &str) -> Vec<&Device> {
        // Longer numbers, such as 4090, are parts of names.
        let index = wanted.parse::<usize>().ok().filter(|_| wanted.len() <= 2);
        let matches = |device: &&Device| match (wanted, index) {
            ("all", _) => true,
            ("gpu" | "cpu", _) => device.kind.to_string() == wanted,
            (_, Some(index)) => device.index == index,
            // PoCL's short name is only in its version.
            _ => [&*device.label, &device.platform, &device.platform_version]
                .iter()
                .any(|name| name.to_lowercase().contains(wanted)),
        };
        self.devices().filter(matches).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inventory() -> Inventory {
        let platform = |name: &str, devices: &[(&str, DeviceKind)]| Platform {
            devices: Vec::from_iter(devices.iter().map(|&(device, kind)| Device {
                name: device.into(),
                platform: name.into(),
                kind,
                ..Device::default()
            })),
            ..Platform::default()
        };
        let platforms = vec![
            platform("Portable", &[("EPYC 1", DeviceKind::Cpu)]),
            platform("Empty", &[]),
            platform("NVIDIA CUDA", &[("RTX 4090", DeviceKind::Gpu); 2]),
        ];
        Inventory::new(platforms, None)
    }

    #[test]
    fn devices_are_chosen_by_index_name_or_kind() {
        let table: [(&[&str], &[usize]); 8] = [
            (&[], &[1]),
            (&["all"], &[0, 1, 2]),
            (&["CPU"], &[0]),
            (&["1"], &[1]),
            (&["4090"], &[1, 2]),
            (&["cuda"], &[1, 2]),
            (&["rtx 4090 #2"], &[2]),
            (&["2", "gpu"], &[2, 1]),
        ];
        for (wanted, expected) in table {
            let wanted: Vec<String> = wanted.iter().map(|&word| word.into()).collect();
            let chosen = inventory().select(&wanted).unwrap();
            let indices: Vec<_> = chosen.iter().map(|device| device.index).collect();
            assert_eq!(indices, expected, "{wanted:?}");
        }
    }

    #[test]
    fn an_unknown_name_lists_what_there_is() {
        let error = inventory().select(&["radeon".into()]).unwrap_err();
        assert!(error.to_string().contains("2  RTX 4090 (NVIDIA CUDA)"), "{error}");
    }

    #[test]
    fn versions_are_read_from_any_wording() {
        assert_eq!(version_number("OpenCL C 1.2 PoCL"), 12);
        assert_eq!(version_number("OpenCL 3.0 CUDA 13.0.97"), 30);
        assert_eq!(version_number(""), 10);
    }
}
