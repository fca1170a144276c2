//! The kernel that holds one test call, or many.

use std::collections::BTreeSet;

use clarith_arith::{Name, Type};
use clarith_lang::emit::{Code, Passing, Variable};

use super::body::{Body, buffer};
use super::{Author, TestCall, canonical, start};

pub const KERNEL: &str = "clarith_harness";

/// A kernel with many test calls is told which to run by a bit in each of two masks. As cases of one
/// `switch`, their like ends would be merged, and what one of them shows would depend on the others.
const TEST_CALLS_IN_BRANCH: usize = 24;

/// The most test calls in one kernel.
pub const MAX_TEST_CALLS: usize = 32 * TEST_CALLS_IN_BRANCH;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// The compiler's messages name the lines of the user's call.
    Test,
    /// It is for people to read, and where several results are right it stores the canonical one.
    Reproducer { has_ranges: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Parameter {
    Input(Name),
    Output(Name),
    /// In a reproducer, three values for each result: the least that is right, the nearest and the greatest.
    Range(Name),
    /// A `uint` for each work-item, with a bit for each guard that it broke.
    BrokenGuards,
    Rounds,
    Start,
    Items,
    /// The two masks that choose a test call.
    Branch,
    TestCall,
}

impl Parameter {
    pub(super) fn name(self) -> String {
        match self {
            Self::Input(name) | Self::Output(name) => buffer(name),
            Self::Range(name) => format!("{}_range", buffer(name)),
            Self::BrokenGuards => "clarith_guards".into(),
            Self::Rounds => "clarith_rounds".into(),
            Self::Start => start::WORD.into(),
            Self::Items => "clarith_items".into(),
            Self::Branch => "clarith_branch".into(),
            Self::TestCall => "clarith_probe".into(),
        }
    }

    /// The value of a parameter that is a `uint`, for the test call at `index` of its kernel.
    pub fn word(self, test_call: &TestCall, index: usize, items: usize) -> Option<u32> {
        match self {
            Self::Input(_) | Self::Output(_) | Self::Range(_) | Self::BrokenGuards => None,
            Self::Rounds => Some(test_call.variant.rounds),
            Self::Start => Some(if test_call.subject.is_zeroed { 0 } else { test_call.variant.start.word() }),
            Self::Items => Some(items as u32),
            Self::Branch => Some(1 << (index / TEST_CALLS_IN_BRANCH)),
            Self::TestCall => Some(1 << (index % TEST_CALLS_IN_BRANCH)),
        }
    }
}

impl TestCall {
    /// Those of a kernel that holds this test call alone.
    pub fn parameters(&self) -> Vec<Parameter> {
        let spec = &self.subject.spec;
        let is_literal = |name| self.variant.literal.as_ref().is_some_and(|(literal, _)| *literal == name);
        let is_loaded = |&name: &Name| !is_literal(name) || (name == Name::M && spec.contract.unreduced);
        let inputs = spec.signature.inputs.iter().map(|input| input.name).filter(is_loaded).map(Parameter::Input);
        let outputs = spec.signature.outputs().into_iter().map(|(name, _)| Parameter::Output(name));
        let others = [
            self.has_guards().then_some(Parameter::BrokenGuards),
            (self.variant.rounds > 1).then_some(Parameter::Rounds),
            self.takes_start().then_some(Parameter::Start),
            Some(Parameter::Items),
        ];
        inputs.chain(outputs).chain(others.into_iter().flatten()).collect()
    }

    /// The type of the values in a buffer that this test call uses.
    pub fn buffer_type(&self, parameter: Parameter) -> Option<Type> {
        let signature = &self.subject.spec.signature;
        match parameter {
            Parameter::Range(name) => self.buffer_type(Parameter::Output(name)),
            _ if !self.parameters().contains(&parameter) => None,
            Parameter::Input(name) => signature.input(name).map(|input| input.ty),
            Parameter::Output(name) => signature.outputs().into_iter().find(|(it, _)| *it == name).map(|(_, ty)| ty),
            Parameter::BrokenGuards => Some(Type::Uint),
            _ => None,
        }
    }

    fn pointer_type(&self, parameter: Parameter) -> Option<String> {
        let element = self.variable(Name::R, self.buffer_type(parameter)?).element();
        Some(format!(
            "global {}{element} *",
            if matches!(parameter, Parameter::Input(_) | Parameter::Range(_)) { "const " } else { "" }
        ))
    }

    /// The kernel for this test call alone, as a reproducer has it. It follows the prelude.
    pub fn reproducing_kernel(&self, has_ranges: bool) -> String {
        own_kernel(self, Purpose::Reproducer { has_ranges })
    }

    /// Those of that kernel.
    pub fn reproducing_parameters(&self, has_ranges: bool) -> Vec<Parameter> {
        let ranges = self.results().filter(|_| has_ranges).map(|(name, _)| Parameter::Range(name));
        self.parameters().into_iter().chain(ranges).collect()
    }
}

/// The kernel's text, and its parameters.
pub(super) fn write(test_calls: &[TestCall]) -> (String, Vec<Parameter>) {
    match test_calls {
        [test_call] => (own_kernel(test_call, Purpose::Test), test_call.parameters()),
        _ => shared_kernel(test_calls),
    }
}

const SPARE_ITEMS_LEAVE: &str = "if (clarith_i >= clarith_items) return;";

fn own_kernel(test_call: &TestCall, purpose: Purpose) -> String {
    let declared = |it: Parameter| format!("{}{}", test_call.pointer_type(it).unwrap_or("uint ".into()), it.name());
    let parameters = test_call.reproducing_parameters(purpose == Purpose::Reproducer { has_ranges: true });
    let mut code = preamble(std::slice::from_ref(test_call), purpose);
    code.kernel(KERNEL, &Vec::from_iter(parameters.into_iter().map(declared)), |code| {
        code.line(SPARE_ITEMS_LEAVE);
        Body { test_call, purpose }.write(code);
    });
    code.finish()
}

/// Some drivers compile each kernel apart, and compiling is the cost.
fn shared_kernel(test_calls: &[TestCall]) -> (String, Vec<Parameter>) {
    let masks = [Parameter::Branch, Parameter::TestCall];
    let parameters = Vec::from_iter(BTreeSet::from_iter(test_calls.iter().flat_map(TestCall::parameters).chain(masks)));
    let declared = |parameter: &Parameter| match parameter.word(&test_calls[0], 0, 0) {
        Some(_) => format!("uint {}", parameter.name()),
        None => format!("global uchar *{}_bytes", parameter.name()),
    };
    let write_test_call = |code: &mut Code, test_call: &TestCall| {
        for parameter in test_call.parameters() {
            if let Some(pointer) = test_call.pointer_type(parameter) {
                code.line(format!("{pointer}{name} = ({pointer}){name}_bytes;", name = parameter.name()));
            }
        }
        Body { test_call, purpose: Purpose::Test }.write(code);
    };

    let mut code = preamble(test_calls, Purpose::Test);
    code.kernel(KERNEL, &Vec::from_iter(parameters.iter().map(declared)), |code| {
        code.line(SPARE_ITEMS_LEAVE);
        for (branch, test_calls) in test_calls.chunks(TEST_CALLS_IN_BRANCH).enumerate() {
            code.block(format!("if (clarith_branch & {:#x}u)", 1_u32 << branch), |code| {
                for (index, test_call) in test_calls.iter().enumerate() {
                    code.block(format!("if (clarith_probe & {:#x}u)", 1_u32 << index), |code| {
                        write_test_call(code, test_call)
                    });
                }
            });
        }
    });
    (code.finish(), parameters)
}

pub(super) fn preamble(test_calls: &[TestCall], purpose: Purpose) -> Code {
    let (subject, mut code) = (&test_calls[0].subject, Code::default());
    code.enable_floats(|ty| test_calls.iter().any(|test_call| test_call.subject.has(ty)));
    if subject.author == Author::User {
        let signature = &subject.spec.signature;
        let own = signature.inputs.iter().map(|input| input.name).chain(signature.results().into_iter().map(|it| it.0));
        let names = BTreeSet::from_iter(own.chain([Name::A, Name::B, Name::C, Name::M, Name::Carry]));
        names.into_iter().for_each(|name| code.verbatim(format!("#undef {name}")));
    }
    if let Passing::Limbs(limbs) = subject.passing {
        code.line("// A call may cast its operands to a struct of its own.");
        let word = Variable { width: subject.width, ..Variable::new("", limbs.ty, Passing::Whole) }.type_name();
        code.line(format!("typedef {word} __attribute__((__may_alias__)) clarith_limb{};", limbs.ty.bits()));
    }
    if purpose != Purpose::Test {
        canonical::define(&test_calls[0], &mut code);
    }
    code
}
