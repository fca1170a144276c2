//! What the kernel around a call under test must do.
//!
//! An [`Invocation`] holds everything that the text of such a kernel depends on. The kernel's [`Parameter`]s tell the
//! host what to pass.

use std::fmt;

use clarith_arith::{Input, Name, Spec, Type, Value};
use serde::{Deserialize, Serialize};

use crate::passing::Passing;
use crate::spelling::Spelling;

pub const KERNEL: &str = "clarith_harness";

/// The byte that fills output buffers before a kernel runs.
pub const UNWRITTEN: u8 = 0xa5;

/// A kernel with many invocations is told which to run by one bit in each of two masks. As cases of one `switch`,
/// a compiler would merge their common ends, and whether one of them shows a fault would depend on the others.
/// rusticl 22 also breaks on a `switch` with a hundred cases.
pub(crate) const INVOCATIONS_IN_BRANCH: usize = 24;

/// The most invocations in one kernel.
pub const MAX_INVOCATIONS: usize = 32 * INVOCATIONS_IN_BRANCH;

/// The values of [`Parameter::Branch`] and [`Parameter::Invocation`] that run the invocation at `index` of a kernel.
pub fn selection_masks(index: usize) -> [u32; 2] {
    [1 << (index / INVOCATIONS_IN_BRANCH), 1 << (index % INVOCATIONS_IN_BRANCH)]
}

/// Whose code the call runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    /// An operator or a built-in function of the language.
    Driver,
    /// clarith's kernel library.
    Library,
    User,
}

/// How a name in the call is made to mean a guarded variable, or another operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Substitution {
    /// The name is a macro. The compiler's messages then show the call as it was written.
    Macros,
    /// The call is rewritten, which leaves members and the user's own macros alone.
    Rewriting,
}

/// What a call's results hold before it runs.
///
/// Any one value could be the right answer by chance. So a call that may leave part of a result unwritten runs
/// twice, from initial values that differ in every bit, and must give the same results both times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InitialValue {
    Rubbish,
    Complement,
}

impl InitialValue {
    /// The 32 bits that are repeated to fill a result.
    pub fn word(self) -> u32 {
        u32::from_le_bytes([if self == Self::Rubbish { UNWRITTEN } else { !UNWRITTEN }; 4])
    }
}

/// One call in a kernel, with the variables around it.
pub struct Invocation<'a> {
    pub spelling: Spelling,
    pub author: Author,
    pub spec: &'a Spec,
    /// Statements that set the results.
    pub call: &'a str,
    pub substitution: Substitution,
    pub passing: Passing,
    /// The spec's inputs, in the order of their declarations and with any narrowing.
    pub inputs: Vec<Input>,
    /// The variables that lie between guards.
    pub guarded: &'a [Name],
    /// Operands that the call names and the spec lacks. They hold rubbish.
    pub scratch: &'a [Name],
    /// Lanes of a vector; 1 for a scalar.
    pub width: usize,
    /// Lanes of one limb, where a call takes big integers in vectors; otherwise 1.
    pub limb_lanes: usize,
    /// The operands that are scalars although the others are vectors.
    pub scalars: &'a [Name],
    /// An operand that is a constant in the kernel's text.
    pub literal: Option<&'a (Name, Value)>,
    /// The operand whose variable also receives the result.
    pub overwritten: Option<Name>,
    /// Whether the call is repeated, with each result as its next first operand.
    pub is_loop: bool,
    /// Whether build options make either zero a right result in place of the other.
    pub ignores_zero_sign: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Parameter {
    Input(Name),
    Output(Name),
    /// In a reproducer, three values for each result: the least that is right, the nearest and the greatest.
    Range(Name),
    /// A `uint` for each work-item, with a bit for each guard that it overwrote.
    BrokenGuards,
    /// How often a loop makes the call.
    Rounds,
    /// The [word](InitialValue::word) that fills the results before the call.
    InitialValue,
    /// How many work-items have operands. The others only fill the last work-group.
    Items,
    /// The first of the two [masks](selection_masks) that choose an invocation.
    Branch,
    /// The second mask.
    Invocation,
}

impl Parameter {
    /// Every parameter that is not a buffer is a `uint`.
    pub fn is_buffer(self) -> bool {
        matches!(self, Self::Input(_) | Self::Output(_) | Self::Range(_) | Self::BrokenGuards)
    }
}

impl Invocation<'_> {
    /// The parameters of a kernel that holds this invocation alone.
    pub fn parameters(&self) -> Vec<Parameter> {
        let Spec { signature, contract, .. } = self.spec;
        let is_literal = |name| self.literal.is_some_and(|(literal, _)| *literal == name);
        let is_loaded = |&name: &Name| !is_literal(name) || (name == Name::M && contract.unreduced);
        let inputs = signature.inputs.iter().map(|input| input.name).filter(is_loaded).map(Parameter::Input);
        let outputs = signature.outputs().into_iter().map(|(name, _)| Parameter::Output(name));
        let others = [
            (!self.guarded.is_empty()).then_some(Parameter::BrokenGuards),
            self.is_loop.then_some(Parameter::Rounds),
            (self.author == Author::User).then_some(Parameter::InitialValue),
            Some(Parameter::Items),
        ];
        inputs.chain(outputs).chain(others.into_iter().flatten()).collect()
    }

    /// The parameters of its kernel in a reproducer.
    pub fn reproducer_parameters(&self, has_ranges: bool) -> Vec<Parameter> {
        let ranges = self.spec.signature.results().into_iter().map(|(name, _)| Parameter::Range(name));
        self.parameters().into_iter().chain(ranges.filter(|_| has_ranges)).collect()
    }

    /// The type of the values in a buffer, or `None` if this invocation uses no such buffer.
    pub fn buffer_type(&self, parameter: Parameter) -> Option<Type> {
        let signature = &self.spec.signature;
        match parameter {
            Parameter::Range(name) => self.buffer_type(Parameter::Output(name)),
            _ if !self.parameters().contains(&parameter) => None,
            Parameter::Input(name) => signature.input(name).map(|input| input.ty),
            Parameter::Output(name) => signature.outputs().into_iter().find(|(it, _)| *it == name).map(|(_, ty)| ty),
            Parameter::BrokenGuards => Some(Type::Uint),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum GuardSide {
    Before,
    After,
}

/// A write into the guard on one side of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GuardViolation {
    pub(crate) name: Name,
    pub(crate) side: GuardSide,
}

impl GuardViolation {
    pub(crate) fn beside(name: Name) -> [Self; 2] {
        [GuardSide::After, GuardSide::Before].map(|side| Self { name, side })
    }

    /// Its bit in [`Parameter::BrokenGuards`].
    pub(crate) fn bit(self) -> u32 {
        1 << (2 * self.name as u32 + self.side as u32)
    }

    /// The first violation in the word that a work-item reported.
    pub fn first_in(broken_guards: u32) -> Option<Self> {
        let guardable = Name::OPERANDS.into_iter().chain(Name::RESULTS).chain([Name::Carry]);
        guardable.flat_map(Self::beside).find(|violation| broken_guards & violation.bit() != 0)
    }
}

impl fmt::Display for GuardViolation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.side {
            GuardSide::Before => write!(formatter, "wrote before the start of {}", self.name),
            GuardSide::After => write!(formatter, "wrote past the end of {}", self.name),
        }
    }
}
