//! The OpenCL C around one call. Every name but those of operands and results is prefixed,
//! so that none clashes with the user's.

use clarith_arith::{Equivalence, Input, Name, Narrowing, Type, Value, number};
use clarith_core::includes::line_marker;
use clarith_lang::emit::{self, Code, Passing, Variable};

use super::kernel::Purpose;
use super::start::{self, filled};
use super::{Author, Call, Start, Substitution, TestCall, canonical, feeding, guards};

pub(super) struct Body<'a> {
    pub test_call: &'a TestCall,
    pub purpose: Purpose,
}

/// The buffer that a variable comes from or goes to.
pub(super) fn buffer(name: Name) -> String {
    format!("clarith_{name}")
}

impl TestCall {
    pub(super) fn variable(&self, name: Name, ty: Type) -> Variable {
        let width = if self.variant.scalars.contains(&name) { 1 } else { self.variant.width };
        Variable { width, ..Variable::new(self.place(name), ty, self.subject.passing.for_type(ty, self.subject.ty())) }
    }

    /// What the kernel calls a variable that the call knows by this name.
    fn place(&self, name: Name) -> String {
        let name = self.variant.overwritten.filter(|_| name == Name::R).unwrap_or(name);
        if self.is_guarded(name) { guards::member(name) } else { name.to_string() }
    }

    fn is_guarded(&self, name: Name) -> bool {
        self.has_guards() && self.subject.guarded.contains(&name)
    }

    pub(super) fn result(&self) -> Variable {
        self.variable(Name::R, self.subject.spec.signature.result)
    }

    pub(super) fn results(&self) -> impl Iterator<Item = (Name, Variable)> {
        self.subject.spec.signature.results().into_iter().map(|(name, ty)| (name, self.variable(name, ty)))
    }

    /// Whether results start as one of the kernel's parameters says.
    pub(super) fn takes_start(&self) -> bool {
        self.subject.author == Author::User
    }

    fn outputs(&self) -> impl Iterator<Item = (Name, Variable)> {
        self.subject.spec.signature.outputs().into_iter().map(|(name, ty)| (name, self.variable(name, ty)))
    }
}

impl Body<'_> {
    pub fn write(&self, code: &mut Code) {
        let TestCall { subject, variant, .. } = self.test_call;
        let signature = self.test_call.signature();
        let mut guarded = Vec::new();
        let mut declare = |code: &mut Code, name: Name, variable: Variable, value: String| {
            if self.test_call.is_guarded(name) {
                guards::declare(code, name, &variable);
                variable.assign(code, &value);
                guarded.push((name, variable));
            } else {
                variable.declare(code, &value);
            }
        };

        for input in &signature.inputs {
            let value = self.operand(code, input);
            declare(code, input.name, self.test_call.variable(input.name, input.ty), value);
        }
        for &name in &subject.scratch {
            let variable = self.test_call.variable(name, subject.spec.contract.storage.type_for(subject.ty()));
            declare(code, name, variable.clone(), filled(&variable, &Start::Rubbish.literal()));
        }
        for (name, output) in
            self.test_call.outputs().filter(|(name, _)| *name != Name::R || variant.overwritten.is_none())
        {
            declare(code, name, output.clone(), self.start(name, &output));
        }

        if variant.rounds > 1 {
            code.block("for (uint clarith_round = 1;; clarith_round++)", |code| {
                self.call(code);
                code.line("if (clarith_round == clarith_rounds) break;");
                feeding::leave_unless_feedable(self.test_call, code);
                self.prepare_next_round(code, &signature.inputs);
            });
        } else {
            self.call(code);
        }

        for (name, result) in self.test_call.results() {
            match self.purpose {
                Purpose::Test => result.store(code, &buffer(name)),
                Purpose::Reproducer { has_ranges } => canonical::store(self.test_call, name, &result, has_ranges, code),
            }
        }
        if self.test_call.has_guards() {
            code.line("uint clarith_broken = 0;");
            guarded.iter().for_each(|(name, variable)| guards::inspect(code, *name, variable));
            match variant.width {
                1 => code.line("clarith_guards[clarith_i] = clarith_broken;"),
                width => code.line(format!("vstore{width}((uint{width})clarith_broken, clarith_i, clarith_guards);")),
            }
        }
    }

    /// The expression for an operand, after anything that it needs.
    fn operand(&self, code: &mut Code, input: &Input) -> String {
        let (variable, variant) = (self.test_call.variable(input.name, input.ty), &self.test_call.variant);
        let (buffer, loaded) = (buffer(input.name), variable.in_buffer(&buffer(input.name)));
        if let Some((_, value)) = variant.literal.as_ref().filter(|(name, _)| *name == input.name) {
            return constant(code, &variable, value);
        }
        match (input.narrowing, variable.passing) {
            (None, _) if variable.width < variant.width => format!("{buffer}[{} * clarith_i]", variant.width),
            (None, _) => loaded,
            (Some(Narrowing { width, .. }), Passing::Limbs(limbs)) => {
                format!("clarith_k < {} ? {loaded} : 0", width / limbs.ty.bits())
            }
            (Some(Narrowing { width, .. }), _) if !input.ty.is_native() => {
                let limb = |at| format!("((__global const uint *)&{loaded})[{at}]");
                let limbs = Vec::from_iter((0..width / 32).map(limb));
                format!("({}){{{}}}", variable.type_name(), limbs.join(", "))
            }
            (Some(Narrowing { width, signed: false }), _) => format!("{loaded} & {:#x}", number::ones(width)),
            (Some(Narrowing { width, signed: true }), _) => {
                format!("({}){loaded}", Type::integer(width, true).unwrap_or(input.ty))
            }
        }
    }

    /// What an output holds before the call.
    fn start(&self, name: Name, output: &Variable) -> String {
        let is_truth = name == Name::Carry
            || matches!(self.test_call.subject.spec.postcondition(name).equivalence, Equivalence::Boolean);
        match output.passing {
            _ if self.test_call.takes_start() => filled(output, if is_truth { start::TRUTH } else { start::WORD }),
            // The library adds the carry that it is given.
            _ if name == Name::Carry => "0".into(),
            Passing::Halves => format!("({}){{0}}", output.type_name()),
            Passing::Lanes => "clarith_lanes_splat(clarith_u256_from_uint(0))".into(),
            Passing::Whole if !output.ty.is_native() => emit::literal(&Value::new(output.ty, 0)),
            _ => filled(output, &Start::Rubbish.literal()),
        }
    }

    fn call(&self, code: &mut Code) {
        let (test_call, TestCall { subject, variant, .. }) = (self.test_call, self.test_call);
        let names = Name::OPERANDS.into_iter().chain(Name::RESULTS).chain([Name::Carry]);
        let moved = names.filter(|&name| test_call.place(name) != name.to_string());
        let mut macros = Vec::from_iter(moved.map(|name| (name, format!("({})", test_call.place(name)))));
        let call = match subject.substitution {
            Substitution::Macros => subject.call.clone(),
            Substitution::Rewriting => Call::new(&subject.call).with_replaced(&std::mem::take(&mut macros)),
        };
        let call = call.trim().trim_end_matches(';');
        code.block("", |code| {
            macros.iter().for_each(|(name, place)| code.verbatim(format!("#define {name} {place}")));
            match subject.author {
                // The semicolon has a line of its own, since the call may end in a comment.
                Author::User if self.purpose == Purpose::Test => {
                    code.verbatim(format!("{}{call}\n;\n{}", line_marker(1, "--call"), line_marker(1, "harness")));
                }
                Author::User if call.contains("//") => code.line(format!("{call}\n;")),
                Author::User => code.line(format!("{call};")),
                _ if variant.width > 1 => code.line(format!("{};", call.replace('#', &variant.width.to_string()))),
                _ => code.line(format!("{};", call.replace('#', ""))),
            }
            macros.iter().for_each(|(name, _)| code.verbatim(format!("#undef {name}")));
            // Inside the block, since the call may declare a `carry` of its own.
            if subject.spec.signature.has_carry {
                let carry = test_call.place(Name::Carry);
                code.line(match variant.width {
                    1 => format!("clarith_carry[clarith_i] = {carry} != 0;"),
                    width => format!("vstore{width}(convert_uint{width}(-({carry} != 0u)), clarith_i, clarith_carry);"),
                });
            }
        });
    }

    /// The result becomes the first operand. A user's call may have overwritten the others.
    fn prepare_next_round(&self, code: &mut Code, inputs: &[Input]) {
        let (subject, result) = (&self.test_call.subject, self.test_call.result());
        let fed = subject.spec.fed_input().map(|input| input.name);
        for input in inputs {
            let value = match result.limb_count() {
                _ if Some(input.name) != fed && subject.author != Author::User => continue,
                _ if Some(input.name) != fed => self.operand(code, input),
                Some(_) => result.limb(),
                None if result.ty == input.ty => result.name.clone(),
                None => format!("{}.lo", result.name),
            };
            self.test_call.variable(input.name, input.ty).assign(code, &value);
        }
        for (name, output) in
            self.test_call.outputs().filter(|(name, _)| self.test_call.takes_start() || *name == Name::Carry)
        {
            output.assign(code, &self.start(name, &output));
        }
    }
}

fn constant(code: &mut Code, variable: &Variable, value: &Value) -> String {
    let (Passing::Limbs(limbs), Some(count)) = (variable.passing, variable.limb_count()) else {
        return emit::literal(value);
    };
    let limb = |at: usize| format!("{}u", Value::new(limbs.ty, value.bits() >> (at * limbs.ty.bits())).hex());
    code.line(format!(
        "const {} clarith_literal[{count}] = {{{}}};",
        limbs.ty,
        Vec::from_iter((0..count).map(limb)).join(", ")
    ));
    "clarith_literal[clarith_k]".into()
}
