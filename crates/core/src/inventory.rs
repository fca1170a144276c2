//! The devices and toolkits of this machine, and how `--device` chooses among them.
//!
//! OpenCL's devices are numbered first, then CUDA's cards, and then the simulator. A device that is chosen for CUDA is
//! paired with a toolkit, and each such pair has results of its own.

use clarith_lang::Language;
use clarith_text::quoted;

use crate::compilers::{self, ToolkitError};
use crate::device::{Device, DeviceKind, Platform, Toolkit, version_number};

/// What to tell a user who has no device.
pub const NO_DEVICE_ADVICE: &str = "Install your GPU's OpenCL driver, or PoCL to run on the CPU \
     (Debian and Ubuntu: `sudo apt install pocl-opencl-icd`). `clarith doctor` says more.";

/// How `--device` names the simulator.
pub const SIMULATOR: &str = "sim";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inventory {
    pub platforms: Vec<Platform>,
    /// Why OpenCL has no platforms.
    pub problem: Option<String>,
    pub toolkits: Result<Vec<Toolkit>, ToolkitError>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SelectError {
    #[error("no usable OpenCL device: {0}\n{NO_DEVICE_ADVICE}")]
    NoDevice(String),
    #[error("no device matches {}; there are:\n{listing}", quoted(wanted))]
    NoMatch { wanted: String, listing: String },
    #[error("no device that --device names takes {language}; those that do are:\n{listing}")]
    OtherLanguage { language: Language, listing: String },
    #[error(transparent)]
    Toolkit(#[from] ToolkitError),
    #[error("{}", compilers::NO_CLANG)]
    NoClang,
    #[error(
        "the driver of {card} takes code up to {driver}, and is too old for nvcc {toolkit}. \
         Update the driver, name an older toolkit with --nvcc, or use --device sim"
    )]
    OldDriver { card: String, driver: String, toolkit: String },
}

impl SelectError {
    /// Whether something must be installed, as opposed to named rightly.
    pub fn is_missing_software(&self) -> bool {
        !matches!(
            self,
            Self::NoMatch { .. } | Self::OtherLanguage { .. } | Self::Toolkit(ToolkitError::Unusable { .. })
        )
    }
}

/// A driver takes machine code from any toolkit of its own major version or an earlier one.
pub(crate) fn check_driver(card: &Device, toolkit: &Toolkit) -> Result<(), SelectError> {
    if card.is_simulator() || version_number(&toolkit.version) / 10 <= version_number(&card.version) / 10 {
        return Ok(());
    }
    Err(SelectError::OldDriver {
        card: card.name.clone(),
        driver: card.version.clone(),
        toolkit: toolkit.version.clone(),
    })
}

impl Inventory {
    /// Adds the simulator, and numbers and labels the devices. There are no toolkits yet.
    pub fn new(mut platforms: Vec<Platform>, problem: Option<String>) -> Self {
        let simulator = Device::simulator();
        let (name, version) = (simulator.platform.clone(), simulator.platform_version.clone());
        platforms.push(Platform { vendor: name.clone(), name, version, devices: vec![simulator], problem: None });

        let mut devices: Vec<_> = platforms.iter_mut().flat_map(|it| &mut it.devices).collect();
        let names: Vec<String> = devices.iter().map(|device| device.name.clone()).collect();
        for (index, device) in devices.iter_mut().enumerate() {
            device.index = index;
            device.label = match names.iter().filter(|name| **name == device.name).count() {
                1 => device.name.as_str().into(),
                _ => format!("{} #{index}", device.name).into(),
            };
        }
        Self { platforms, problem, toolkits: Err(ToolkitError::NotFound) }
    }

    pub fn devices(&self) -> impl Iterator<Item = &Device> {
        self.platforms.iter().flat_map(|platform| &platform.devices)
    }

    /// The devices that a default, or a word such as `all`, may choose. OpenCL C goes to the simulator only by name.
    pub fn usual_for(&self, language: Language) -> impl Iterator<Item = &Device> {
        self.devices().filter(move |it| it.can_take(language) && (language == Language::Cuda || !it.is_simulator()))
    }

    /// The first GPU, else the first device.
    pub fn default_device(&self, language: Language) -> Result<&Device, SelectError> {
        let gpu = self.usual_for(language).find(|device| device.kind == DeviceKind::Gpu);
        gpu.or(self.usual_for(language).next()).ok_or_else(|| {
            let problems = self
                .platforms
                .iter()
                .filter_map(|platform| Some(format!("{}: {}", platform.name, platform.problem.as_ref()?)));
            let problems: Vec<_> = self.problem.iter().cloned().chain(problems).collect();
            SelectError::NoDevice(problems.join("; "))
        })
    }

    /// Every device for OpenCL C, and every pair of a device and a toolkit that can run CUDA.
    pub fn all_usable(&self) -> Vec<Device> {
        let for_cuda = self.usual_for(Language::Cuda).flat_map(|device| self.with_toolkits(device).unwrap_or_default());
        self.devices().filter(|device| device.can_take(Language::OpenCl)).cloned().chain(for_cuda).collect()
    }

    fn with_toolkits(&self, device: &Device) -> Result<Vec<Device>, SelectError> {
        let toolkits = self.toolkits.clone()?;
        let paired = |toolkit: &Toolkit| {
            let (label, version) = (&device.label, &toolkit.version);
            let label = match toolkit.number {
                _ if toolkits.len() == 1 && device.is_simulator() => format!("{label} (CUDA)"),
                _ if toolkits.len() == 1 => label.to_string(),
                None => format!("{label}, nvcc {version}"),
                Some(number) => format!("{label}, nvcc {version} #{number}"),
            };
            check_driver(device, toolkit).map(|()| Device {
                label: label.into(),
                toolkit: Some(toolkit.clone()),
                ..device.clone()
            })
        };
        toolkits.iter().map(paired).collect()
    }

    /// The devices for the `language` among those that `--device` values name, each once, or else the default one.
    pub fn select(&self, wanted: &[String], language: Language) -> Result<Vec<Device>, SelectError> {
        let listing = |is_listed: &dyn Fn(&Device) -> bool| {
            let row = |it: &Device| format!("  {}  {} ({})", it.index, it.name, it.platform);
            Vec::from_iter(self.devices().filter(|it| is_listed(it)).map(row)).join("\n")
        };
        let mut chosen: Vec<&Device> = Vec::new();
        for wanted in wanted {
            let matching = self.matching(&wanted.trim().to_lowercase(), language);
            if matching.is_empty() {
                self.default_device(language)?;
                return Err(SelectError::NoMatch { wanted: wanted.clone(), listing: listing(&|_| true) });
            }
            for device in matching {
                chosen.extend((device.can_take(language) && !chosen.contains(&device)).then_some(device));
            }
        }
        if chosen.is_empty() {
            chosen.push(self.default_device(language)?);
            if !wanted.is_empty() {
                return Err(SelectError::OtherLanguage { language, listing: listing(&|it| it.can_take(language)) });
            }
        }
        match language {
            Language::Cuda => {
                Ok(chosen.into_iter().map(|it| self.with_toolkits(it)).collect::<Result<Vec<_>, _>>()?.concat())
            }
            _ if chosen.iter().any(|it| it.is_simulator()) && compilers::clang().is_none() => Err(SelectError::NoClang),
            _ => Ok(chosen.into_iter().cloned().collect()),
        }
    }

    fn matching(&self, wanted: &str, language: Language) -> Vec<&Device> {
        // Longer numbers, such as 4090, are parts of names.
        let index = wanted.parse::<usize>().ok().filter(|_| wanted.len() <= 2);
        // PoCL's short name is only in its version.
        let is_named = |it: &&Device| {
            [&*it.label, &it.platform, &it.platform_version].iter().any(|name| name.to_lowercase().contains(wanted))
        };
        match (wanted, index) {
            ("all", _) => self.usual_for(language).collect(),
            ("gpu" | "cpu", _) => self.usual_for(language).filter(|device| device.kind.to_string() == wanted).collect(),
            (_, Some(index)) => self.devices().filter(|device| device.index == index).collect(),
            _ if wanted.starts_with(SIMULATOR) || wanted.starts_with("ptx") => {
                self.devices().filter(|it| it.is_simulator()).filter(is_named).collect()
            }
            _ => self.devices().filter(|it| !it.is_simulator()).filter(is_named).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::RuntimeKind;

    fn toolkit(version: &str) -> Toolkit {
        Toolkit { nvcc: version.into(), version: version.into(), number: None }
    }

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
        let mut cards = platform("NVIDIA CUDA driver", &[("RTX 4090 (CUDA)", DeviceKind::Gpu)]);
        (cards.devices[0].address.runtime, cards.devices[0].version) = (RuntimeKind::Cuda, "CUDA 13.0".into());
        Inventory { toolkits: Ok(vec![toolkit("13.1.80")]), ..Inventory::new([platforms, vec![cards]].concat(), None) }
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
            let chosen = inventory().select(&wanted, Language::OpenCl).unwrap();
            let indices: Vec<_> = chosen.iter().map(|device| device.index).collect();
            assert_eq!(indices, expected, "{wanted:?}");
        }
    }

    #[test]
    fn an_unknown_name_lists_what_there_is() {
        let error = inventory().select(&["radeon".into()], Language::OpenCl).unwrap_err();
        assert!(error.to_string().contains("2  RTX 4090 (NVIDIA CUDA)"), "{error}");
    }

    #[test]
    fn cuda_goes_to_a_card_or_the_simulator_with_each_toolkit() {
        let labels = |inventory: &Inventory, wanted: &[&str]| {
            let chosen = inventory.select(&Vec::from_iter(wanted.iter().map(|&it| it.into())), Language::Cuda);
            chosen.map_or_else(
                |error| error.to_string(),
                |all| Vec::from_iter(all.iter().map(|it| &*it.label)).join("; "),
            )
        };
        let mut inventory = inventory();
        assert_eq!(labels(&inventory, &[]), "RTX 4090 (CUDA)");
        assert_eq!(labels(&inventory, &["cpu"]), "PTX simulator (CUDA)");
        assert_eq!(labels(&inventory, &["4090", "sim"]), labels(&inventory, &["all"]));
        assert!(labels(&inventory, &["0"]).starts_with("no device that --device names takes CUDA"));

        inventory.toolkits = Ok(vec![toolkit("12.8.1"), toolkit("14.0.1")]);
        assert_eq!(labels(&inventory, &["4"]), "PTX simulator, nvcc 12.8.1; PTX simulator, nvcc 14.0.1");
        assert!(labels(&inventory, &[]).contains("up to CUDA 13.0, and is too old for nvcc 14.0.1"));
    }
}
