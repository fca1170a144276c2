//! What is under test: a call in OpenCL C, and what it is claimed to compute.

use std::path::PathBuf;
use std::sync::Arc;

use clarith_arith::expr::Formula;
use clarith_arith::number::BitTest;
use clarith_arith::ops::Operation;
use clarith_arith::{Claim, Contract, IBig, Name, Type, UnfitContract};
use serde::{Deserialize, Serialize};

use crate::backend::Backend;
use crate::device::{self, Device, Peculiarity};
use crate::emit::Passing;
use crate::includes::IncludePath;
use crate::kernels;

/// Whose code the call runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    /// An operator or built-in of OpenCL C.
    Driver,
    /// clarith's kernel library.
    Library,
    User,
}

#[derive(Clone, Debug)]
pub struct Subject {
    pub author: Author,
    pub claim: Arc<Claim>,
    pub passing: Passing,
    /// The user's files, whose text is the prelude.
    pub files: Vec<PathBuf>,
    /// The source that the call needs.
    pub prelude: Arc<str>,
    pub include_path: Arc<IncludePath>,
    pub call: String,
    /// The variables that lie between guards, since the call can write through their addresses.
    pub guarded: Vec<Name>,
    /// Operands that the claim lacks and the call names. They hold rubbish.
    pub scratch: Vec<Name>,
    /// Lanes of every variable, where the call takes only vectors; otherwise 1.
    pub width: usize,
    /// Build options of its own, beside those of the run.
    pub options: String,
}

impl Subject {
    /// An operation of the table. Where the lanes back end lacks it, it stays scalar.
    pub fn of(operation: Operation, backend: Backend) -> Self {
        let lanes_call = operation.lanes_call.filter(|_| backend == Backend::Lanes);
        let (call, passing, header) = match lanes_call {
            Some(call) => (call.into(), Passing::Lanes, Some("lanes.h")),
            None => (operation.typed_call(), Passing::Whole, operation.header),
        };
        let contract = Contract { has_carry: operation.reports_carry && lanes_call.is_none(), ..Contract::default() };
        Self {
            author: if header.is_some() { Author::Library } else { Author::Driver },
            claim: Claim::new(Formula::of(operation), contract).expect("an operation has operands").into(),
            passing,
            files: Vec::new(),
            prelude: header.map(include).unwrap_or_default().into(),
            include_path: Arc::default(),
            call,
            guarded: Vec::new(),
            scratch: Vec::new(),
            width: 1,
            options: String::new(),
        }
    }

    /// A modular operation with a fixed modulus. It goes through a field that is fixed at build
    /// time, where it has that form.
    pub fn modulo(operation: Operation, backend: Backend, modulus: &IBig) -> Result<Self, UnfitContract> {
        let plain = Self::of(operation, backend);
        let contract = Contract { modulus: Some(modulus.clone()), ..plain.claim.contract.clone() };
        let plain = Self { claim: Claim::new(Formula::of(operation), contract)?.into(), ..plain };

        let in_field = match operation.field_lanes_call.filter(|_| backend == Backend::Lanes) {
            Some(call) => Some((call, Passing::Lanes, include("lanes.h"))),
            None if plain.passing == Passing::Lanes => None,
            None => operation.field_call.map(|call| (call, plain.passing, plain.prelude.to_string())),
        };
        let is_field = modulus.bit(0) && *modulus != IBig::ONE;
        Ok(match in_field.filter(|_| is_field).zip(kernels::field_header("field", modulus).ok()) {
            Some(((call, passing, includes), field)) => {
                Self { call: call.into(), passing, prelude: (includes + &field).into(), ..plain }
            }
            None => plain,
        })
    }

    pub fn formula(&self) -> &Formula {
        &self.claim.formula
    }

    /// The type that its formula is read at.
    pub fn ty(&self) -> Type {
        self.claim.formula.ty
    }

    /// The least version of OpenCL C that it builds in, times ten. A user may write `ctz` in any.
    pub fn language(&self) -> u32 {
        match self.author {
            Author::Driver => self.formula().operations().map(|(it, _)| it.language).max().unwrap_or(10),
            Author::Library => 12,
            Author::User => 10,
        }
    }

    /// The option that selects a language with everything that the call uses, given the user's own
    /// `options`. The error is why the device cannot be asked at all.
    pub fn language_option(&self, options: &str, device: &Device) -> Result<&'static str, String> {
        self.check_peculiarities(device)?;
        let (name, needed) = (self.formula().name(), self.language());
        let lacking = |what: String| Err(format!("{name} needs OpenCL C {}.{}, and {what}", needed / 10, needed % 10));
        match (device::language_asked_for(options), device.newer_language_option()) {
            (Some(asked), _) if asked < needed => lacking("-cl-std asks for an older one".into()),
            (Some(_), _) => Ok(""),
            (None, _) if needed <= device.language_version().min(12) => Ok(""),
            (None, Some(option)) => Ok(option),
            (None, None) => lacking(format!("the device has {}", device.opencl_c_version)),
        }
    }

    /// Whether one of its operands or results has the type.
    pub fn has(&self, ty: Type) -> bool {
        let signature = &self.claim.signature;
        signature.inputs.iter().any(|input| input.ty == ty) || signature.results().iter().any(|(_, it)| *it == ty)
    }

    fn check_peculiarities(&self, device: &Device) -> Result<(), &'static str> {
        let needs_long = self.author == Author::Library
            || self.has(Type::Long)
            || self.has(Type::Ulong)
            || matches!(self.passing, Passing::Limbs(limbs) if limbs.ty.bits() == 64);
        let rounds = self.author != Author::Library && self.formula().operations().any(|(it, _)| it.rounds());
        let rounds_toward_zero = device.is(Peculiarity::RoundsTowardZero)
            || (device.is(Peculiarity::HalvesRoundTowardZero) && self.has(Type::Half));
        let obstacles = [
            (device.is(Peculiarity::BigEndian), "the device is big-endian, and operands are sent little-endian"),
            (device.is(Peculiarity::NoLong) && needs_long, "the device has no 64-bit integers"),
            (!device.float.half && self.has(Type::Half), "the device has no half, since it lacks cl_khr_fp16"),
            (!device.float.double && self.has(Type::Double), "the device has no double, since it lacks cl_khr_fp64"),
            (rounds_toward_zero && rounds, "the device rounds toward zero, and the reference to nearest"),
        ];
        obstacles.into_iter().find(|(applies, _)| *applies).map_or(Ok(()), |(_, why)| Err(why))
    }
}

fn include(header: &str) -> String {
    format!("#include \"clarith/{header}\"\n")
}
