//! The outline of a kernel that holds one [`Invocation`] or many.

use std::collections::BTreeSet;

use clarith_arith::{Name, Type};

use super::body::{self, Body, Purpose};
use super::canonical;
use super::variables::{parameter_name, preamble};
use crate::code::SourceWriter;
use crate::harness::{INVOCATIONS_IN_BRANCH, Invocation, KERNEL, Parameter};
use crate::spelling::Spelling;

/// This goes between the user's source and a kernel, so that the compiler's messages do not count on in the user's file.
pub const LINE_MARKER: &str = body::HARNESS_MARKER;

/// The last work-group is filled up with work-items that have no operands. In CUDA a function may need every thread of its
/// warp, so those make the call too, on the last operands, and store nothing.
fn handle_spare_items(code: &mut SourceWriter) {
    if code.spelling == Spelling::OpenCl {
        return code.line("if (clarith_i >= clarith_items) return;");
    }
    code.line("if (clarith_items == 0) return;");
    code.line("const bool clarith_is_spare = clarith_i >= clarith_items;");
    code.line("if (clarith_is_spare) clarith_i = clarith_items - 1;");
}

/// The text of a kernel that holds these invocations, and its parameters.
pub fn kernel(invocations: &[Invocation]) -> (String, Vec<Parameter>) {
    match invocations {
        [invocation] => (own_kernel(invocation, Purpose::Test), invocation.parameters()),
        _ => shared_kernel(invocations),
    }
}

/// The kernel as a reproducer has it. With `has_ranges`, it is also given the range of right values for each result.
pub fn reproducer_kernel(invocation: &Invocation, has_ranges: bool) -> String {
    own_kernel(invocation, Purpose::Reproducer { has_ranges })
}

fn pointer_type(invocation: &Invocation, parameter: Parameter) -> Option<String> {
    let element = invocation.variable(Name::R, invocation.buffer_type(parameter)?).element();
    let qualifier = if matches!(parameter, Parameter::Input(_) | Parameter::Range(_)) { "const " } else { "" };
    Some(format!("{}{qualifier}{element} *", invocation.spelling.global()))
}

fn own_kernel(invocation: &Invocation, purpose: Purpose) -> String {
    let declared = |it: Parameter| pointer_type(invocation, it).unwrap_or("uint ".into()) + &parameter_name(it);
    let parameters = invocation.reproducer_parameters(purpose == Purpose::Reproducer { has_ranges: true });
    let mut code = preamble(std::slice::from_ref(invocation));
    if purpose != Purpose::Test {
        canonical::define(invocation, &mut code);
    }
    code.kernel(KERNEL, &Vec::from_iter(parameters.into_iter().map(declared)), |code| {
        handle_spare_items(code);
        Body { invocation, purpose }.write(code);
    });
    code.finish()
}

/// Compiling is the main cost of a sweep, and some drivers compile each kernel apart. So many invocations share one.
fn shared_kernel(invocations: &[Invocation]) -> (String, Vec<Parameter>) {
    let all = invocations.iter().flat_map(Invocation::parameters).chain([Parameter::Branch, Parameter::Invocation]);
    let parameters = Vec::from_iter(BTreeSet::from_iter(all));
    let spelling = invocations[0].spelling;
    let declared = |&parameter: &Parameter| match parameter.is_buffer() {
        true => {
            format!("{}{} *{}_bytes", spelling.global(), spelling.type_name(Type::Uchar, 1), parameter_name(parameter))
        }
        false => format!("uint {}", parameter_name(parameter)),
    };
    let write_invocation = |code: &mut SourceWriter, invocation: &Invocation| {
        for parameter in invocation.parameters() {
            if let Some(pointer) = pointer_type(invocation, parameter) {
                code.line(format!("{pointer}{name} = ({pointer}){name}_bytes;", name = parameter_name(parameter)));
            }
        }
        Body { invocation, purpose: Purpose::Test }.write(code);
    };
    let selected = |mask: Parameter, bit: usize| format!("if ({} & {:#x}u)", parameter_name(mask), 1_u32 << bit);

    let mut code = preamble(invocations);
    code.kernel(KERNEL, &Vec::from_iter(parameters.iter().map(declared)), |code| {
        handle_spare_items(code);
        for (branch, invocations) in invocations.chunks(INVOCATIONS_IN_BRANCH).enumerate() {
            code.block(selected(Parameter::Branch, branch), |code| {
                for (index, invocation) in invocations.iter().enumerate() {
                    code.block(selected(Parameter::Invocation, index), |code| write_invocation(code, invocation));
                }
            });
        }
    });
    (code.finish(), parameters)
}
