//! What is under test: a call in OpenCL C or CUDA, and its spec.

use std::path::PathBuf;
use std::sync::Arc;

use clarith_arith::expr::Formula;
use clarith_arith::ops::Operation;
use clarith_arith::{Contract, Name, Spec, Type};
use clarith_core::backend::Backend;
use clarith_core::build_options::BuildOptions;
use clarith_core::device::{Device, Quirk};
use clarith_core::include_path::IncludePath;
use clarith_lang::library;
use clarith_lang::opencl::operations;
use clarith_lang::passing::Passing;
use clarith_lang::spelling::{IntegerNames, Spelling};
use clarith_lang::{Language, cuda, opencl};

use super::{Author, CallText, Substitution};

#[derive(Clone, Debug)]
pub struct Subject {
    pub author: Author,
    pub spelling: Spelling,
    pub spec: Arc<Spec>,
    pub passing: Passing,
    /// The user's files, whose text is the prelude.
    pub files: Vec<PathBuf>,
    /// The source that the call needs.
    pub prelude: Arc<str>,
    pub include_path: Arc<IncludePath>,
    pub call: String,
    /// The variables that lie between guards, since the call can write through their addresses.
    pub guarded: Vec<Name>,
    pub substitution: Substitution,
    /// The call adds into its results, so they start as zero.
    pub is_zeroed: bool,
    /// Operands that the spec lacks and the call names. They hold rubbish.
    pub scratch: Vec<Name>,
    /// Lanes of every variable, where the call takes only vectors; otherwise 1.
    pub width: usize,
    /// Build options of its own, beside those of the run.
    pub options: BuildOptions,
}

impl Subject {
    /// An operation of OpenCL C or of the library. Where the lanes back end lacks it, it stays scalar.
    pub fn of(operation: Operation, backend: Backend) -> Self {
        let lanes_call = library::lanes_call(operation).filter(|_| backend == Backend::Lanes);
        let has_carry = operation.reports_carry && lanes_call.is_none();
        let (call, passing, include) = match lanes_call {
            Some(call) => (call, Passing::Lanes, Some(library::LANES_HEADER.into())),
            None => (operations::call(operation), Passing::Whole, library::include(operation)),
        };
        let contract = Contract { has_carry, ..Contract::default() };
        let spec = Spec::new(Formula::of(operation), contract, opencl::error_bound).expect("an operation has operands");
        let author = if include.is_some() { Author::Library } else { Author::Driver };
        Self { author, ..Self::of_library(spec, call, passing, include.unwrap_or_default()) }
    }

    /// One of CUDA's own operations. `None` if CUDA lacks it.
    fn in_cuda(operation: Operation) -> Option<Self> {
        let call = cuda::operations::call(operation)?;
        let contract = Contract { has_undefined_shifts: true, ..Contract::default() };
        let spec = Spec::new(Formula::of(operation), contract, cuda::error_bound).ok()?;
        let spelling = Spelling::of(Language::Cuda);
        Some(Self { author: Author::Driver, spelling, ..Self::of_library(spec, call, Passing::Whole, String::new()) })
    }

    /// An operation as the language has it, if it does.
    pub fn in_language(operation: Operation, language: Language, backend: Backend) -> Option<Self> {
        match language {
            Language::OpenCl => (!operation.is_only_in_cuda()).then(|| Self::of(operation, backend)),
            Language::Cuda if cuda::operations::is_librarys(operation) => {
                Some(Self { spelling: Spelling::of(language), ..Self::of(operation, backend) })
            }
            Language::Cuda => Self::in_cuda(operation),
        }
    }

    pub(super) fn of_library(spec: Spec, call: String, passing: Passing, prelude: String) -> Self {
        Self {
            author: Author::Library,
            spelling: Spelling::OpenCl,
            spec: spec.into(),
            passing,
            files: Vec::new(),
            prelude: prelude.into(),
            include_path: Arc::default(),
            call,
            guarded: Vec::new(),
            substitution: Substitution::Macros,
            is_zeroed: false,
            scratch: Vec::new(),
            width: 1,
            options: BuildOptions::default(),
        }
    }

    /// Whether the call could leave part of a result as it found it.
    pub fn may_keep_start(&self) -> bool {
        let call = CallText::new(&self.call);
        let is_assigned = |&(name, _): &(Name, Type)| call.only_assigns(name);
        self.author == Author::User && !self.is_zeroed && !self.spec.signature.outputs().iter().all(is_assigned)
    }

    /// The substitutions that may work for this call, the better first.
    pub fn substitutions(&self) -> &'static [Substitution] {
        let call = CallText::new(&self.call);
        match self.guarded.iter().any(|&name| call.has_other_use_for(name)) {
            true => &[Substitution::Rewriting],
            false => &[Substitution::Macros, Substitution::Rewriting],
        }
    }

    /// Its own spelling, and then any other that makes a difference to it.
    pub fn spellings(&self) -> Vec<Spelling> {
        let has_two_names =
            [Type::Char, Type::Long, Type::Ulong].into_iter().any(|ty| self.spec.signature.has_type(ty))
                || matches!(self.passing, Passing::Limbs(limbs) if limbs.ty.bits() == 64);
        let all = [IntegerNames::Stdint, IntegerNames::Traditional].map(Spelling::Cuda);
        let others =
            all.into_iter().filter(|&it| has_two_names && self.language() == Language::Cuda && it != self.spelling);
        [self.spelling].into_iter().chain(others).collect()
    }

    pub fn formula(&self) -> &Formula {
        &self.spec.formula
    }

    /// The type that its formula is read at.
    pub fn ty(&self) -> Type {
        self.spec.formula.ty
    }

    pub fn language(&self) -> Language {
        self.spelling.language()
    }

    /// The least version of OpenCL C that it builds in, times ten. A user may write `ctz` in any.
    pub fn least_version(&self) -> u32 {
        match self.author {
            Author::Driver => {
                self.formula().operations().map(|(it, _)| operations::first_version(it)).max().unwrap_or(10)
            }
            Author::Library => 12,
            Author::User => 10,
        }
    }

    /// The option that selects a language with everything that the call uses, given the user's own
    /// `options`. The error is why the device cannot be asked at all.
    pub fn language_option(&self, options: &BuildOptions, device: &Device) -> Result<BuildOptions, String> {
        self.check_quirks(device)?;
        if self.language() == Language::Cuda {
            return self.cuda_option(options, device);
        }
        let (name, needed) = (self.formula().name(), self.least_version());
        let lacking = |what: String| Err(format!("{name} needs OpenCL C {}.{}, and {what}", needed / 10, needed % 10));
        match (options.language(), device.newer_language()) {
            (Some(asked), _) if asked < needed => lacking("-cl-std asks for an older one".into()),
            (Some(_), _) => Ok(BuildOptions::default()),
            (None, _) if needed <= device.language_version().min(12) => Ok(BuildOptions::default()),
            (None, Some(version)) => Ok(BuildOptions::default().with_language(version)),
            (None, None) => lacking(format!("the device has {}", device.opencl_c_version)),
        }
    }

    fn cuda_option(&self, options: &BuildOptions, device: &Device) -> Result<BuildOptions, String> {
        let Some(operation) = self.formula().plain_operation().filter(|_| self.author == Author::Driver) else {
            return Ok(BuildOptions::default());
        };
        let needed = cuda::operations::first_architecture(operation);
        if device.architecture.is_some_and(|it| it < needed) {
            return Err(format!("{} needs sm_{needed} or later", operation.name));
        }
        // A reference on bits knows nothing of flushing.
        if operation.is_on_bits_of_floats() && options.fast_math(device).flushes {
            return Err(format!("the build options let {} flush subnormals", operation.name));
        }
        Ok(options.cpp_20_unless_chosen())
    }

    fn check_quirks(&self, device: &Device) -> Result<(), &'static str> {
        let needs_long = self.author == Author::Library
            || self.spec.signature.has_type(Type::Long)
            || self.spec.signature.has_type(Type::Ulong)
            || matches!(self.passing, Passing::Limbs(limbs) if limbs.ty.bits() == 64);
        let rounds = self.author != Author::Library && self.formula().operations().any(|(it, _)| it.rounds());
        let rounds_toward_zero = device.is(Quirk::RoundsTowardZero)
            || (device.is(Quirk::HalvesRoundTowardZero) && self.spec.signature.has_type(Type::Half));
        let obstacles = [
            (device.is(Quirk::BigEndian), "the device is big-endian, and operands are sent little-endian"),
            (device.is(Quirk::NoLong) && needs_long, "the device has no 64-bit integers"),
            (
                !device.float.half && self.spec.signature.has_type(Type::Half),
                "the device has no half, since it lacks cl_khr_fp16",
            ),
            (
                !device.float.double && self.spec.signature.has_type(Type::Double),
                "the device has no double, since it lacks cl_khr_fp64",
            ),
            (rounds_toward_zero && rounds, "the device rounds toward zero, and the reference to nearest"),
        ];
        obstacles.into_iter().find(|(applies, _)| *applies).map_or(Ok(()), |(_, why)| Err(why))
    }
}
