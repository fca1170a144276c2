//! The kernel that runs many random programs, each on operands of its own.

use clarith_arith::Type;
use clarith_arith::programs::{Program, ValueType};

use super::function::{cuda_preamble, function};
use crate::code::Code;
use crate::spelling::Spelling;
use crate::{Language, cuda};

pub const KERNEL: &str = "fuzz";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Out,
    In,
}

/// The kernel has one buffer for each type of result, and one for each type of operand.
pub type Buffer = (Direction, Type);

/// A program, and the elements of those buffers at which its operands and its results begin.
pub struct PlacedProgram<'a> {
    pub program: &'a Program,
    pub input_offsets: Vec<usize>,
    pub result_offset: usize,
}

/// The programs' functions, and a kernel whose parameters are the `buffers`.
pub fn kernel(programs: &[PlacedProgram], buffers: impl Iterator<Item = Buffer>, language: Language) -> String {
    let (spelling, preamble) = match language {
        Language::OpenCl => (Spelling::OpenCl, String::new()),
        Language::Cuda => {
            (cuda::operations::SPELLING, cuda_preamble(programs.iter().flat_map(|it| it.program.root.operations())))
        }
    };
    let name = |number: usize| if programs.len() == 1 { "f".into() } else { format!("f{number}") };
    let parameter = |(direction, ty): Buffer| match direction {
        Direction::Out => format!("{}{} *out_{ty}", spelling.global(), spelling.type_name(ty, 1)),
        Direction::In => format!("{}const {} *in_{ty}", spelling.global(), spelling.type_name(ty, 1)),
    };
    let mut code = Code::new(spelling);
    code.kernel(KERNEL, &Vec::from_iter(buffers.map(parameter)), |code| {
        programs.iter().enumerate().for_each(|(number, placed)| code.line(statement(placed, &name(number))));
    });
    let functions =
        programs.iter().enumerate().map(|(number, it)| function(it.program, &name(number), language) + "\n");
    [preamble].into_iter().chain(functions).chain([code.finish()]).collect()
}

fn statement(placed: &PlacedProgram, name: &str) -> String {
    let plus = |offset: usize| if offset == 0 { String::new() } else { format!(" + {offset}") };
    let argument = |(&ValueType { ty, width }, &offset): (&ValueType, &usize)| match width {
        1 => format!("in_{ty}[clarith_i{}]", plus(offset)),
        _ => format!("vload{width}(clarith_i, in_{ty}{})", plus(offset)),
    };
    let arguments = Vec::from_iter(placed.program.inputs.iter().zip(&placed.input_offsets).map(argument));
    let (call, offset) = (format!("{name}({})", arguments.join(", ")), plus(placed.result_offset));
    match placed.program.root.value_type {
        ValueType { ty, width: 1 } => format!("out_{ty}[clarith_i{offset}] = {call};"),
        ValueType { ty, width } => format!("vstore{width}({call}, clarith_i, out_{ty}{offset});"),
    }
}
