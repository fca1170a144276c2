//! What a suite needs of a device.

use clarith_core::build_options::BuildOptions;
use clarith_core::device::{Device, version_number};
use clarith_lang::Language;
use regex::Regex;

#[derive(Clone, Debug, Default)]
pub struct Requirements {
    /// OpenCL C versions, times ten.
    pub least_version: u32,
    pub greatest_version: Option<u32>,
    pub platform: Option<Regex>,
    pub device: Option<Regex>,
    pub platform_extensions: Vec<String>,
    pub device_extensions: Vec<String>,
    /// Optional features of OpenCL C 3.0, without their prefix, such as `int64`.
    pub features: Vec<String>,
    pub images: bool,
}

fn dotted(version: u32) -> String {
    format!("{}.{}", version / 10, version % 10)
}

impl Requirements {
    /// The option that selects the language, or why the device is skipped.
    pub(crate) fn language_option(&self, device: &Device, newest_api: u32) -> Result<BuildOptions, String> {
        for (pattern, name) in [(&self.platform, &device.platform), (&self.device, &device.name)] {
            if let Some(pattern) = pattern.as_ref().filter(|pattern| !pattern.is_match(name)) {
                return Err(format!("only for names that match `{pattern}`"));
            }
        }
        for (needed, offered) in
            [(&self.platform_extensions, &device.platform_extensions), (&self.device_extensions, &device.extensions)]
        {
            if let Some(missing) = needed.iter().find(|needed| !offered.split(' ').any(|name| name == *needed)) {
                return Err(format!("needs {missing}"));
            }
        }
        // Before OpenCL 3.0 nothing is optional.
        let lacks =
            |name: &String| version_number(&device.version) >= 30 && !device.features.split(' ').any(|it| it == name);
        if let Some(missing) = self.features.iter().map(|name| format!("__opencl_c_{name}")).find(lacks) {
            return Err(format!("needs {missing}"));
        }
        if self.images && !device.images {
            return Err("needs images".into());
        }
        if device.language() == Language::Cuda {
            return Ok(BuildOptions::default());
        }
        let version = newest_api.min(device.api_version()).min(device.language_version());
        match version.min(self.greatest_version.unwrap_or(version)) {
            version if version < self.least_version => Err(format!("needs OpenCL C {}", dotted(self.least_version))),
            ..=10 => Ok(BuildOptions::default()),
            version => Ok(BuildOptions::default().with_language(version)),
        }
    }
}
