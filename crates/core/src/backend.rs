//! The paths through the 256-bit library, and what it takes to build a program on each.

use clarith_text::DeviceLabel;
use serde::{Deserialize, Serialize};
use strum::VariantNames;

use crate::device::{Device, Peculiarity};
use crate::emulation::{self, EmulationError};
use crate::program::Program;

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
    Portable,
    Lanes,
    PtxEmulated,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "{0} cannot run the `ptx` back end, which needs NVIDIA's own driver; \
     `--backend ptx-emulated` runs the same PTX on any device"
)]
pub struct CannotRunPtx(DeviceLabel);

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
            (Self::Ptx, false) => Err(CannotRunPtx(device.label.clone())),
            _ => Ok(self),
        }
    }

    /// The user's `options`, after those that put the library on this path.
    pub fn options(self, options: &str, device: &Device) -> String {
        let path = match self {
            Self::Auto => "",
            Self::Ptx if device.has_fast_double() => "-DCLARITH_FORCE_PTX -DCLARITH_DEVICE_FAST_DOUBLE",
            Self::Ptx => "-DCLARITH_FORCE_PTX",
            Self::Portable => "-DCLARITH_FORCE_PORTABLE",
            Self::Lanes => "-DCLARITH_FORCE_PORTABLE -DCLARITH_BACKEND_LANES",
            Self::PtxEmulated => "-DCLARITH_FORCE_PTX -DCLARITH_PTX_EMULATED",
        };
        let has_exact_fma = device.float.fma
            && device.liberties(options).keeps_fma_exact()
            && !device.is(Peculiarity::RoundsTowardZero);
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
