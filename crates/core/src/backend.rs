//! The paths through the 256-bit library, and what it takes to build a program on each.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::device::Device;
use crate::emulation::{self, EmulationError};
use crate::program::Program;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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
pub struct CannotRunPtx(String);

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
    pub const ALL: [Self; 5] = [Self::Auto, Self::Ptx, Self::Portable, Self::Lanes, Self::PtxEmulated];

    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Ptx => "ptx",
            Self::Portable => "portable",
            Self::Lanes => "lanes",
            Self::PtxEmulated => "ptx-emulated",
        }
    }

    /// The back end that will run: never `Auto`, and never a substitute for one asked for by name.
    pub fn resolve(self, device: &Device) -> Result<Self, CannotRunPtx> {
        match (self, device.runs_ptx()) {
            (Self::Auto, true) => Ok(Self::Ptx),
            (Self::Auto, false) => Ok(Self::Portable),
            (Self::Ptx, false) => Err(CannotRunPtx(device.label.clone())),
            _ => Ok(self),
        }
    }

    /// Build options that put the library on this path.
    pub fn options(self, device: &Device) -> String {
        let path = match self {
            Self::Auto => "",
            Self::Ptx if device.has_fast_double() => "-DCLARITH_FORCE_PTX -DCLARITH_DEVICE_FAST_DOUBLE",
            Self::Ptx => "-DCLARITH_FORCE_PTX",
            Self::Portable => "-DCLARITH_FORCE_PORTABLE",
            Self::Lanes => "-DCLARITH_FORCE_PORTABLE -DCLARITH_BACKEND_LANES",
            Self::PtxEmulated => "-DCLARITH_FORCE_PTX -DCLARITH_PTX_EMULATED",
        };
        match device.float.fma && device.float.denormals {
            true => format!("{path} -DCLARITH_DEVICE_EXACT_FMA"),
            false => path.into(),
        }
    }

    /// Makes a program of `source`, in which the library must be inlined already.
    pub fn prepare(self, source: String, options: &str, device: &Device) -> Result<Prepared, EmulationError> {
        let mut library_options = self.options(device);
        if device.may_flush(options) {
            library_options = library_options.replace(" -DCLARITH_DEVICE_EXACT_FMA", "");
        }
        let options = format!("{library_options} {options}").trim().to_owned();
        let (source, emulated_statements) = match self {
            Self::PtxEmulated => emulation::emulate(&source, &options, device)?,
            _ => (source, 0),
        };
        let program = Program::from_source(source.clone(), options);
        Ok(Prepared { program, source, emulated_statements })
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Backend {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|backend| backend.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("the back ends are {}", Self::ALL.map(Self::name).join(", ")))
    }
}
