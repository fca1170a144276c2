//! The statements around one call: declaring and loading its operands, making the call, and storing its results.

use clarith_arith::{Equivalence, Input, Name, Narrowing, Type, Value, number};

use super::fill::{self, filled};
use super::variables::buffer;
use super::{canonical, feedback, guards};
use crate::call::CallText;
use crate::code::SourceWriter;
use crate::code::at_width;
use crate::harness::{Author, InitialValue, Invocation, Substitution};
use crate::passing::Passing;
use crate::spelling::Spelling;
use crate::variable::{Variable, literal};

/// These make the compiler's messages name the user's call, and then the harness again.
const CALL_MARKER: &str = "#line 1 \"--call\"\n";
pub(super) const HARNESS_MARKER: &str = "#line 1 \"harness\"\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// The compiler's messages name the lines of the user's call.
    Test,
    /// The kernel is for people to read, and where several results are right it stores the canonical one.
    Reproducer { has_ranges: bool },
}

pub(super) struct Body<'a> {
    pub invocation: &'a Invocation<'a>,
    pub purpose: Purpose,
}

impl Body<'_> {
    pub fn write(&self, code: &mut SourceWriter) {
        let invocation = self.invocation;
        let mut guarded = Vec::new();
        let mut declare = |code: &mut SourceWriter, name: Name, variable: Variable, value: String| {
            if invocation.guarded.contains(&name) {
                guards::declare(code, name, &variable);
                variable.assign(code, &value);
                guarded.push((name, variable));
            } else {
                variable.declare(code, &value);
            }
        };

        for input in &invocation.inputs {
            let value = self.operand(code, input);
            declare(code, input.name, self.invocation.variable(input.name, input.ty), value);
        }
        for &name in invocation.scratch {
            let variable =
                self.invocation.variable(name, invocation.spec.contract.storage.type_for(invocation.spec.formula.ty));
            declare(code, name, variable.clone(), filled(&variable, &fill::literal(InitialValue::Rubbish)));
        }
        for (name, output) in
            self.invocation.outputs().filter(|(name, _)| *name != Name::R || invocation.overwritten.is_none())
        {
            declare(code, name, output.clone(), self.initial_value(name, &output));
        }

        if invocation.is_loop {
            code.block("for (uint clarith_round = 1;; clarith_round++)", |code| {
                self.call(code);
                code.line("if (clarith_round == clarith_rounds) break;");
                feedback::leave_unless_feedable(self.invocation, code);
                self.prepare_next_round(code, &invocation.inputs);
            });
        } else {
            self.call(code);
        }

        if invocation.spelling != Spelling::OpenCl {
            code.line("if (clarith_is_spare) return;");
        }
        for (name, result) in self.invocation.results() {
            match self.purpose {
                Purpose::Test => result.store(code, &buffer(name)),
                Purpose::Reproducer { has_ranges } => {
                    canonical::store(self.invocation, name, &result, has_ranges, code)
                }
            }
        }
        if !invocation.guarded.is_empty() {
            code.line("uint clarith_broken = 0;");
            guarded.iter().for_each(|(name, variable)| guards::inspect(code, *name, variable));
            match invocation.width {
                1 => code.line("clarith_guards[clarith_i] = clarith_broken;"),
                width => {
                    let whole = format!("(uint{width})clarith_broken");
                    code.line(invocation.spelling.store(width, "clarith_guards", &whole, |_| "clarith_broken".into()));
                }
            }
        }
    }

    /// Writes any declaration that an operand needs, and returns the expression for its value.
    fn operand(&self, code: &mut SourceWriter, input: &Input) -> String {
        let (invocation, variable) = (self.invocation, self.invocation.variable(input.name, input.ty));
        let (buffer, loaded) = (buffer(input.name), variable.in_buffer(&buffer(input.name)));
        if let Some((_, value)) = invocation.literal.filter(|(name, _)| *name == input.name) {
            return constant(code, &variable, value);
        }
        match (input.narrowing, variable.passing) {
            (None, _) if variable.width < invocation.width => format!("{buffer}[{} * clarith_i]", invocation.width),
            (None, _) => loaded,
            (Some(Narrowing { width, .. }), Passing::Limbs(limbs)) => {
                format!("clarith_k < {} ? {loaded} : 0", width / limbs.ty.bits())
            }
            (Some(Narrowing { width, .. }), _) if !input.ty.is_native() => {
                let (global, word) = (invocation.spelling.global(), invocation.spelling.type_name(Type::Uint, 1));
                let limb = |at| format!("(({global}const {word} *)&{loaded})[{at}]");
                let limbs = Vec::from_iter((0..width / 32).map(limb));
                format!("({}){{{}}}", variable.type_name(), limbs.join(", "))
            }
            (Some(Narrowing { width, signed: false }), _) => format!("{loaded} & {:#x}", number::ones(width)),
            (Some(Narrowing { width, signed: true }), _) => {
                format!(
                    "({}){loaded}",
                    invocation.spelling.type_name(Type::integer(width, true).unwrap_or(input.ty), 1)
                )
            }
        }
    }

    /// What an output holds before the call.
    fn initial_value(&self, name: Name, output: &Variable) -> String {
        let is_truth =
            name == Name::Carry || matches!(self.invocation.spec.postcondition(name).equivalence, Equivalence::Boolean);
        match output.passing {
            _ if self.invocation.author == Author::User => {
                filled(output, if is_truth { fill::TRUTH } else { fill::WORD })
            }
            // The library adds the carry that it is given.
            _ if name == Name::Carry => "0".into(),
            Passing::Halves => format!("({}){{0}}", output.type_name()),
            Passing::Lanes => "clarith_lanes_splat(clarith_u256_from_uint(0))".into(),
            Passing::Whole if !output.ty.is_native() => literal(&Value::new(output.ty, 0), output.spelling),
            _ => filled(output, &fill::literal(InitialValue::Rubbish)),
        }
    }

    fn call(&self, code: &mut SourceWriter) {
        let invocation = self.invocation;
        let names = Name::OPERANDS.into_iter().chain(Name::RESULTS).chain([Name::Carry]);
        let moved = names.filter(|&name| invocation.place(name) != name.to_string());
        let mut macros = Vec::from_iter(moved.map(|name| (name, format!("({})", invocation.place(name)))));
        let call = match invocation.substitution {
            Substitution::Macros => invocation.call.to_owned(),
            Substitution::Rewriting => CallText::new(invocation.call).with_replaced(&std::mem::take(&mut macros)),
        };
        let call = call.trim().trim_end_matches(';');
        code.block("", |code| {
            macros.iter().for_each(|(name, place)| code.verbatim(format!("#define {name} {place}")));
            match invocation.author {
                // The semicolon has a line of its own, since the call may end in a comment.
                Author::User if self.purpose == Purpose::Test => {
                    code.verbatim(format!("{CALL_MARKER}{call}\n;\n{HARNESS_MARKER}"));
                }
                Author::User if call.contains("//") => code.line(format!("{call}\n;")),
                Author::User => code.line(format!("{call};")),
                _ => code.line(format!("{};", at_width(call, invocation.width))),
            }
            macros.iter().for_each(|(name, _)| code.verbatim(format!("#undef {name}")));
            // Inside the block, since the call may declare a `carry` of its own.
            if invocation.spec.signature.has_carry {
                let carry = invocation.place(Name::Carry);
                let (spelling, width) = (invocation.spelling, invocation.width);
                let store = match width {
                    1 => format!("clarith_carry[clarith_i] = {carry} != 0;"),
                    _ => {
                        let whole = format!("convert_uint{width}(-({carry} != 0u))");
                        spelling.store(width, "clarith_carry", &whole, |lane| {
                            format!("{} != 0", spelling.lane(&carry, lane))
                        })
                    }
                };
                code.line(if spelling == Spelling::OpenCl { store } else { format!("if (!clarith_is_spare) {store}") });
            }
        });
    }

    /// The result becomes the first operand. A user's call may have overwritten the others.
    fn prepare_next_round(&self, code: &mut SourceWriter, inputs: &[Input]) {
        let (invocation, result) = (self.invocation, self.invocation.result());
        let fed = invocation.spec.fed_input().map(|input| input.name);
        for input in inputs {
            let value = match result.limb_count() {
                _ if Some(input.name) != fed && invocation.author != Author::User => continue,
                _ if Some(input.name) != fed => self.operand(code, input),
                Some(_) => result.limb(),
                None if result.ty == input.ty => result.name.clone(),
                None => format!("{}.lo", result.name),
            };
            self.invocation.variable(input.name, input.ty).assign(code, &value);
        }
        for (name, output) in
            self.invocation.outputs().filter(|(name, _)| self.invocation.author == Author::User || *name == Name::Carry)
        {
            output.assign(code, &self.initial_value(name, &output));
        }
    }
}

fn constant(code: &mut SourceWriter, variable: &Variable, value: &Value) -> String {
    let (Passing::Limbs(limbs), Some(count)) = (variable.passing, variable.limb_count()) else {
        return variable.splat(literal(value, variable.spelling));
    };
    // The limbs are written unsigned, which C++ does not allow in a list of signed ones.
    let word = if variable.spelling == Spelling::OpenCl {
        limbs.ty
    } else {
        Type::integer(limbs.ty.bits(), false).unwrap_or(limbs.ty)
    };
    let limb = |at: usize| format!("{}u", Value::new(limbs.ty, value.bits() >> (at * limbs.ty.bits())).hex());
    code.line(format!(
        "const {} clarith_literal[{count}] = {{{}}};",
        variable.spelling.type_name(word, 1),
        Vec::from_iter((0..count).map(limb)).join(", ")
    ));
    variable.splat("clarith_literal[clarith_k]".into())
}
