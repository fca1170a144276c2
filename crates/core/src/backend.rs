//! The kernel library's back ends, and what it takes to build a program with each.
//!
//! The library has several implementations of each operation, such as portable C and inline PTX, and macros
//! choose among them. A back end is one such choice. This module knows which devices can run each back end,
//! and which macros select it.

use std::sync::LazyLock;

use clarith_lang::Language;
use clarith_text::DeviceLabel;
use regex::Regex;
use serde::{Deserialize, Serialize};
use strum::VariantNames;

use crate::build_options::BuildOptions;
use crate::device::{Device, Quirk};
use crate::includes::may_read_files;
use crate::preprocess::preprocess;

/// The macro that says for how many work-items of a group the tensor cores serve. No kernel of ours has a larger group.
const TENSOR_GROUP: &str = "CLARITH_TENSOR_GROUP";
const TENSOR_CORES: &str = "CLARITH_TENSOR_GROUP=256";
const NO_TENSOR_CORES: &str = "CLARITH_TENSOR_GROUP=0";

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
    /// PTX, on the simulator.
    PtxEmulated,
}

#[derive(Debug, thiserror::Error)]
pub enum UnsuitableBackend {
    #[error(
        "{0} cannot run the `ptx` back end, which needs NVIDIA's own driver; \
         `--backend ptx-emulated` runs the same PTX on the simulator"
    )]
    Plain(DeviceLabel),
    #[error("{0} cannot run the `tensor` back end, which needs NVIDIA's own driver and compute capability 9.0 or more")]
    Tensor(DeviceLabel),
    #[error("{0} cannot run the `ptx-emulated` back end, which is for the PTX simulator")]
    Emulated(DeviceLabel),
    #[error("the `lanes` back end is for CPUs, in OpenCL C")]
    Lanes,
}

/// How users want programs built.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuildSettings {
    pub backend: Backend,
    pub options: BuildOptions,
}

impl BuildSettings {
    /// These settings, with the back end that will run on `device`.
    pub fn resolve(&self, device: &Device) -> Result<Self, UnsuitableBackend> {
        Ok(Self { backend: self.backend.resolve(device)?, options: self.options.clone() })
    }

    /// The settings for a second opinion from `device`, which take the same path through the source where it can.
    pub fn nearest_on(&self, device: &Device) -> Self {
        let backend = match self.backend {
            runnable if runnable.resolve(device).is_ok() => runnable,
            _ if device.is_simulator() => Backend::PtxEmulated,
            _ if device.runs_ptx() => Backend::Ptx,
            _ => Backend::Portable,
        };
        // In CUDA the headers choose by the architecture, as they did on the card.
        let kept = match (self.backend, backend, device.language()) {
            (Backend::Tensor, Backend::PtxEmulated, Language::OpenCl) => Some(TENSOR_CORES),
            (Backend::Ptx, Backend::PtxEmulated, Language::Cuda) => Some(NO_TENSOR_CORES),
            _ => None,
        };
        Self { backend, options: with_macros(kept, &self.options) }
    }

    /// A simulator that stands in for `device`, and the settings with which it takes the same path through the source.
    pub fn imitating(&self, device: &Device) -> (Device, Self) {
        let simulator =
            Device { toolkit: device.toolkit.clone(), architecture: device.architecture, ..Device::simulator() };
        let Self { backend, options } = self.nearest_on(&simulator);
        let has_other_version =
            device.language() == Language::OpenCl && device.api_version() != simulator.api_version();
        let version = has_other_version.then(|| format!("__OPENCL_VERSION__={}", 10 * device.api_version()));
        (simulator, Self { backend, options: with_macros(version.as_deref(), &options) })
    }
}

impl Backend {
    /// The back end that will run: never `Auto`, and never a substitute for one asked for by name.
    pub fn resolve(self, device: &Device) -> Result<Self, UnsuitableBackend> {
        match (self, device.runs_ptx()) {
            (Self::Auto, _) if device.is_simulator() => Ok(Self::PtxEmulated),
            (Self::PtxEmulated, _) if !device.is_simulator() => Err(UnsuitableBackend::Emulated(device.label.clone())),
            (Self::Auto, _) if device.uses_tensor_cores_by_default() => Ok(Self::Tensor),
            (Self::Auto, true) => Ok(Self::Ptx),
            (Self::Auto, false) => Ok(Self::Portable),
            (Self::Lanes, _) if device.language() == Language::Cuda => Err(UnsuitableBackend::Lanes),
            (Self::Ptx, false) => Err(UnsuitableBackend::Plain(device.label.clone())),
            (Self::Tensor, _) if !device.runs_tensor_ptx() => Err(UnsuitableBackend::Tensor(device.label.clone())),
            _ => Ok(self),
        }
    }

    /// Whether the source takes the path that NVIDIA's compiler would, which may have inline PTX.
    pub fn takes_ptx(self) -> bool {
        matches!(self, Self::Ptx | Self::Tensor | Self::PtxEmulated)
    }

    /// Whether `options` already hold a macro that selects PTX or portable code.
    pub fn is_chosen_by(options: &BuildOptions) -> bool {
        options.macros().any(|definition| definition.contains("CLARITH_FORCE_P"))
    }

    /// The user's `options`, after the macros that select this back end.
    pub fn options(self, options: &BuildOptions, device: &Device) -> BuildOptions {
        let macros = match device.language() {
            Language::OpenCl => self.opencl_macros(options, device),
            Language::Cuda => Vec::from_iter(self.cuda_macro(device)),
        };
        with_macros(macros, options)
    }

    fn opencl_macros(self, options: &BuildOptions, device: &Device) -> Vec<&'static str> {
        let macros: &[&str] = match self {
            Self::Auto => &[],
            Self::Ptx => &["CLARITH_FORCE_PTX", NO_TENSOR_CORES],
            Self::Tensor => &["CLARITH_FORCE_PTX", TENSOR_CORES],
            Self::Portable => &["CLARITH_FORCE_PORTABLE"],
            Self::Lanes => &["CLARITH_FORCE_PORTABLE", "CLARITH_BACKEND_LANES"],
            Self::PtxEmulated => &["CLARITH_FORCE_PTX", "CLARITH_IMPL_SIMULATED", "__NV_CL_C_VERSION=120"],
        };
        let has_exact_fma =
            device.float.fma && options.fast_math(device).keeps_fma_exact() && !device.is(Quirk::RoundsTowardZero);
        macros.iter().copied().chain(has_exact_fma.then_some("CLARITH_DEVICE_EXACT_FMA")).collect()
    }

    /// The headers' own choice needs no macro, so a program in CUDA is by default built with its own options alone.
    fn cuda_macro(self, device: &Device) -> Option<&'static str> {
        match (self, device.uses_tensor_cores_by_default()) {
            (Self::Ptx, true) => Some(NO_TENSOR_CORES),
            (Self::Tensor, false) => Some(TENSOR_CORES),
            (Self::Portable | Self::Lanes, _) => Some("CLARITH_FORCE_PORTABLE"),
            _ => None,
        }
    }
}

/// The user's `options` after our `macros`, of which the size of group gives way to their own.
fn with_macros<'a>(macros: impl IntoIterator<Item = &'a str>, options: &BuildOptions) -> BuildOptions {
    let has_own_group = options.macros().any(|definition| definition.contains(TENSOR_GROUP));
    let macros = macros.into_iter().filter(|definition| !(has_own_group && definition.contains(TENSOR_GROUP)));
    macros.fold(BuildOptions::default(), |ours, definition| ours.with_macro(definition)).then(options)
}

/// Whether the program uses the library's big integers, and so has a back end.
pub fn uses_big_integers(source: &str, options: &BuildOptions, device: &Device) -> bool {
    static MENTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"clarith[_/]u\d{3}").expect("a valid pattern"));
    let mentions = |text: &str| MENTION.is_match(text);
    let is_in_header = || preprocess(source, options, device).is_ok_and(|it| mentions(&it));
    mentions(source) || (device.language() == Language::OpenCl && may_read_files(source) && is_in_header())
}

fn unknown(_: &str) -> String {
    format!("the back ends are {}", Backend::VARIANTS.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_opinion_takes_the_same_path_through_the_source() {
        let on = |device: Device, backend| {
            let nearest = BuildSettings { backend, options: "-DX".into() }.nearest_on(&device);
            format!("{} {}", nearest.backend, nearest.options)
        };
        assert_eq!(on(Device::default(), Backend::Lanes), "lanes -DX");
        assert_eq!(on(Device::default(), Backend::Ptx), "portable -DX");
        assert_eq!(on(Device::simulator(), Backend::Portable), "portable -DX");
        assert_eq!(on(Device::simulator(), Backend::Ptx), "ptx-emulated -DX");
        assert_eq!(on(Device::simulator(), Backend::Tensor), "ptx-emulated -DCLARITH_TENSOR_GROUP=256 -DX");
    }

    #[test]
    fn the_librarys_own_asm_draws_no_warning_and_hides_none() {
        let kernel = r#"kernel void k(global f_t *x, global uint *n) {
            *x = f_mul(*x, *x);
            asm("mov.u32 %0, 1;" : "=r"(*n) : "r"(*n));
        }"#;
        let source = crate::kernels::source() + &crate::kernels::field("f", "bls12_381.p").unwrap() + kernel;
        let options = Backend::Tensor.options(&BuildOptions::default(), &Device::simulator());
        let found = clarith_ptx::asm::warnings(&preprocess(&source, &options, &Device::simulator()).unwrap(), "k");
        assert!(matches!(&found[..], [only] if only.contains("never used")), "{found:?}");
    }
}
