//! What is under test: a call in OpenCL C, and the formula that it should compute.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::backend::Backend;
use crate::device::Device;
use crate::expr::{Condition, Formula};
use crate::kernels;
use crate::ops::{Operands, Operation, Slot};
use crate::value::{Bits, Type};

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

/// How the call sees its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// OpenCL C's own scalars and vectors.
    Native,
    /// `clarith_u256`.
    Struct,
    /// `clarith_lanes`.
    Lanes,
    /// Arrays of `uint`, or of `ulong` if `wide`.
    Limbs { wide: bool, big_endian: bool },
}

#[derive(Clone, Debug)]
pub struct Subject {
    pub author: Author,
    pub formula: Formula,
    pub ty: Type,
    pub form: Form,
    /// The user's files, whose text is the prelude.
    pub files: Vec<PathBuf>,
    /// The source that the call needs. Only a user's has the library inlined already.
    pub prelude: String,
    pub options: String,
    pub call: String,
    /// Fixes `m`, and keeps the other operands below it.
    pub modulus: Option<Bits>,
    /// Any result that is right modulo `m` passes.
    pub unreduced: bool,
    pub condition: Option<Condition>,
}

impl Subject {
    /// An operation of the table. With a `modulus`, it goes through a field that is fixed at
    /// build time, where it has that form. Where the lanes back end lacks it, it stays scalar.
    pub fn of(operation: Operation, backend: Backend, modulus: Option<Bits>) -> Self {
        let modulus = modulus.filter(|_| operation.slots.contains(&Slot::M));
        let field = modulus.filter(|modulus| modulus.bit(0) && *modulus != Bits::ONE);
        let in_lanes = backend == Backend::Lanes;
        let plain = if operation.ty.is_big() { Form::Struct } else { Form::Native };
        let preferences = [
            (operation.field_lanes_call.filter(|_| in_lanes), Form::Lanes, true),
            (operation.lanes_call.filter(|_| in_lanes), Form::Lanes, false),
            (operation.field_call, plain, true),
        ];
        let (call, form, in_field) = (preferences.into_iter())
            .find_map(|(call, form, in_field)| Some((call?, form, in_field)).filter(|_| !in_field || field.is_some()))
            .unwrap_or((operation.call, plain, false));

        let header = if form == Form::Lanes { Some("lanes.h") } else { operation.header };
        let mut prelude = header.map_or_else(String::new, |name| format!("#include \"clarith/{name}\"\n"));
        prelude.extend(field.filter(|_| in_field).and_then(|modulus| kernels::field_header("field", modulus).ok()));
        Self {
            author: if header.is_some() { Author::Library } else { Author::Driver },
            formula: Formula::of(operation),
            ty: operation.ty,
            form,
            files: Vec::new(),
            prelude,
            options: String::new(),
            call: call.into(),
            modulus,
            unreduced: false,
            condition: None,
        }
    }

    /// The operation's name, or else the whole formula.
    pub fn name(&self) -> &str {
        self.formula.plain_operation().map_or(&self.formula.text, |operation| operation.name)
    }

    pub fn result_type(&self) -> Type {
        self.formula.root.ty()
    }

    pub fn checks_carry(&self) -> bool {
        self.mentions("carry")
    }

    pub fn mentions(&self, name: &str) -> bool {
        // A comment or a struct's member matches whole, and so is never the name.
        static WORD: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"//.*|(?s:/\*.*?\*/)|(?:\.|->)?\w+").expect("a valid pattern"));
        WORD.find_iter(&self.call).any(|word| word.as_str() == name)
    }

    /// The formula's operands, and `m` if the call or `--unreduced` needs a fixed one.
    pub fn operands(&self) -> Vec<(Slot, Type)> {
        let mut operands = self.formula.operands();
        let needs_modulus = self.modulus.is_some() && (self.unreduced || self.mentions("m"));
        if needs_modulus && operands.iter().all(|(slot, _)| *slot != Slot::M) {
            operands.push((Slot::M, self.ty));
        }
        operands
    }

    /// Whether the function is meant for these operands.
    pub fn admits(&self, operands: &Operands) -> bool {
        let is_reduced = |modulus| operands.0[..Slot::M as usize].iter().all(|operand| *operand < modulus);
        self.modulus.is_none_or(is_reduced) && self.condition.as_ref().is_none_or(|it| it.holds(operands))
    }

    /// Only the driver's own built-in does. A user may write `ctz` in any version.
    pub fn needs_opencl_c_2(&self) -> bool {
        self.author == Author::Driver && self.formula.operations().any(|(it, _)| it.needs_opencl_c_2)
    }

    /// The option that selects a language with everything that the call uses, or why there is none.
    pub fn language_option(&self, device: &Device) -> Result<&'static str, String> {
        match (self.needs_opencl_c_2(), device.api_version(), device.language_version()) {
            (false, ..) => Ok(""),
            (true, 30.., _) => Ok("-cl-std=CL3.0"),
            (true, _, 20..) => Ok("-cl-std=CL2.0"),
            _ => Err(format!("{} needs OpenCL C 2.0, and the device has {}", self.name(), device.opencl_c_version)),
        }
    }
}
