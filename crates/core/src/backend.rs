//! The paths through the kernel library, and what it takes to build a program on each.

use clarith_text::DeviceLabel;
use serde::{Deserialize, Serialize};
use strum::VariantNames;

use crate::device::{Device, Quirk};
use crate::emulation::{self, EmulationError};
use crate::program::Program;

/// No kernel of ours has a larger work-group.
const TENSOR_CORES: &str = "-DCLARITH_TENSOR_GROUP=256";

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive, parse_err_ty = String, parse_err_fn = unknown)]
pub enum Backend {
    #[default]
    Auto,
    Ptx,
    /// PTX, with fields reduced on tensor cores.
    Tensor,
    Portable,
    Lanes,
    PtxEmulated,
}

#[derive(Debug, thiserror::Error)]
pub enum CannotRunPtx {
    #[error(
        "{0} cannot run the `ptx` back end, which needs NVIDIA's own driver; \
         `--backend ptx-emulated` runs the same PTX on any device"
    )]
    Plain(DeviceLabel),
    #[error("{0} cannot run the `tensor` back end, which needs NVIDIA's own driver and compute capability 9.0 or more")]
    Tensor(DeviceLabel),
}

/// How users want programs built.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuildSettings {
    pub backend: Backend,
    pub options: String,
}

impl BuildSettings {
    /// With the back end that will run on `device`.
    pub fn resolve(&self, device: &Device) -> Result<Self, CannotRunPtx> {
        Ok(Self { backend: self.backend.resolve(device)?, options: self.options.clone() })
    }

    /// For a second opinion from `device`. The same source must run there, or a right answer would
    /// say nothing about the driver.
    pub fn nearest_on(&self, device: &Device, has_ptx: bool) -> Self {
        let (backend, options) = match self.backend {
            runnable if runnable.resolve(device).is_ok() => (runnable, self.options.clone()),
            _ if !has_ptx => (Backend::Portable, self.options.clone()),
            Backend::Tensor => (Backend::PtxEmulated, format!("{TENSOR_CORES} {}", self.options)),
            _ => (Backend::PtxEmulated, self.options.clone()),
        };
        Self { backend, options }
    }
}

pub struct Prepared {
    pub program: Program,
    /// The source that the driver is given.
    pub source: String,
    /// How many `asm` statements were rewritten.
    pub emulated_statements: usize,
}

impl Backend {
    /// The back end that will run: never `Auto`, and never a substitute for one asked for by name.
    pub fn resolve(self, device: &Device) -> Result<Self, CannotRunPtx> {
        match (self, device.runs_ptx()) {
            (Self::Auto, true) => Ok(Self::Ptx),
            (Self::Auto, false) => Ok(Self::Portable),
            (Self::Ptx, false) => Err(CannotRunPtx::Plain(device.label.clone())),
            (Self::Tensor, _) if !device.runs_tensor_ptx() => Err(CannotRunPtx::Tensor(device.label.clone())),
            _ => Ok(self),
        }
    }

    /// Whether the driver itself is given inline PTX.
    pub fn is_native_ptx(self) -> bool {
        matches!(self, Self::Ptx | Self::Tensor)
    }

    /// The user's `options`, after those that put the library on this path.
    pub fn options(self, options: &str, device: &Device) -> String {
        let path = match self {
            Self::Auto => "",
            Self::Ptx if device.has_fast_double() => "-DCLARITH_FORCE_PTX -DCLARITH_DEVICE_FAST_DOUBLE",
            Self::Ptx => "-DCLARITH_FORCE_PTX",
            Self::Tensor => &format!("-DCLARITH_FORCE_PTX {TENSOR_CORES}"),
            Self::Portable => "-DCLARITH_FORCE_PORTABLE",
            Self::Lanes => "-DCLARITH_FORCE_PORTABLE -DCLARITH_BACKEND_LANES",
            Self::PtxEmulated => "-DCLARITH_FORCE_PTX -DCLARITH_PTX_EMULATED",
        };
        let has_exact_fma =
            device.float.fma && device.fast_math(options).keeps_fma_exact() && !device.is(Quirk::RoundsTowardZero);
        format!("{path}{} {options}", if has_exact_fma { " -DCLARITH_DEVICE_EXACT_FMA" } else { "" }).trim().into()
    }

    /// Makes a program of `source`.
    pub fn prepare(self, source: String, options: &str, device: &Device) -> Result<Prepared, EmulationError> {
        let options = self.options(options, device);
        let (source, emulated_statements) = match self {
            Self::PtxEmulated => emulation::emulate(&source, &options, device)?,
            _ => (source, 0),
        };
        let program = Program::from_source(source.clone(), options);
        Ok(Prepared { program, source, emulated_statements })
    }
}

fn unknown(_: &str) -> String {
    format!("the back ends are {}", Backend::VARIANTS.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_opinion_takes_the_same_path_through_the_source() {
        let on_a_cpu = |backend, has_ptx| {
            let nearest = BuildSettings { backend, options: "-DX".into() }.nearest_on(&Device::default(), has_ptx);
            format!("{} {}", nearest.backend, nearest.options)
        };
        assert_eq!(on_a_cpu(Backend::Lanes, false), "lanes -DX");
        assert_eq!(on_a_cpu(Backend::Ptx, false), "portable -DX");
        assert_eq!(on_a_cpu(Backend::Ptx, true), "ptx-emulated -DX");
        assert_eq!(on_a_cpu(Backend::Tensor, true), "ptx-emulated -DCLARITH_TENSOR_GROUP=256 -DX");
    }
}
