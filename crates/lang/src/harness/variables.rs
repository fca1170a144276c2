//! What the harness calls its parameters and variables, and what it declares before its kernel.

use std::collections::BTreeSet;

use clarith_arith::{Name, Type};

use crate::code::SourceWriter;
use crate::harness::{Author, Invocation, Parameter};
use crate::passing::Passing;
use crate::spelling::Spelling;
use crate::variable::Variable;

/// The buffer that a variable comes from or goes to.
pub(super) fn buffer(name: Name) -> String {
    format!("clarith_{name}")
}

pub(super) fn parameter_name(parameter: Parameter) -> String {
    match parameter {
        Parameter::Input(name) | Parameter::Output(name) => buffer(name),
        Parameter::Range(name) => format!("{}_range", buffer(name)),
        Parameter::BrokenGuards => "clarith_guards".into(),
        Parameter::Rounds => "clarith_rounds".into(),
        Parameter::InitialValue => super::fill::WORD.into(),
        Parameter::Items => "clarith_items".into(),
        Parameter::Branch => "clarith_branch".into(),
        Parameter::Invocation => "clarith_probe".into(),
    }
}

impl Invocation<'_> {
    pub(super) fn variable(&self, name: Name, ty: Type) -> Variable {
        let width = if self.scalars.contains(&name) { 1 } else { self.width };
        Variable {
            width,
            spelling: self.spelling,
            ..Variable::new(self.place(name), ty, self.passing.for_type(ty, self.spec.formula.ty))
        }
    }

    /// The kernel's expression for the variable that the call knows by this name.
    pub(super) fn place(&self, name: Name) -> String {
        let name = self.overwritten.filter(|_| name == Name::R).unwrap_or(name);
        if self.guarded.contains(&name) { super::guards::member(name) } else { name.to_string() }
    }

    pub(super) fn result(&self) -> Variable {
        self.variable(Name::R, self.spec.signature.result)
    }

    pub(super) fn results(&self) -> impl Iterator<Item = (Name, Variable)> {
        self.spec.signature.results().into_iter().map(|(name, ty)| (name, self.variable(name, ty)))
    }

    /// The results, and any carry.
    pub(super) fn outputs(&self) -> impl Iterator<Item = (Name, Variable)> {
        self.spec.signature.outputs().into_iter().map(|(name, ty)| (name, self.variable(name, ty)))
    }
}

/// The extensions and types that a kernel needs. It also undefines any macros of the user's that are named like operands.
pub(super) fn preamble(invocations: &[Invocation]) -> SourceWriter {
    let (first, mut code) = (&invocations[0], SourceWriter::new(invocations[0].spelling));
    code.enable_floats(|ty| invocations.iter().any(|invocation| invocation.spec.signature.has_type(ty)));
    if first.author == Author::User {
        let signature = &first.spec.signature;
        let own = signature.inputs.iter().map(|input| input.name).chain(signature.results().into_iter().map(|it| it.0));
        let names = BTreeSet::from_iter(own.chain([Name::A, Name::B, Name::C, Name::M, Name::Carry]));
        names.into_iter().for_each(|name| code.verbatim(format!("#undef {name}")));
    }
    if let Passing::Limbs(limbs) = first.passing {
        code.line("// A call may cast its operands to a struct of its own.");
        let word = first.spelling.type_name(limbs.ty, first.limb_lanes);
        // CUDA's vectors are structs, which cannot be given the attribute once they are defined.
        let is_struct = first.limb_lanes > 1 && first.spelling != Spelling::OpenCl;
        let attribute = if is_struct { "" } else { " __attribute__((__may_alias__))" };
        code.line(format!("typedef {word}{attribute} clarith_limb{};", limbs.ty.bits()));
    }
    code
}
