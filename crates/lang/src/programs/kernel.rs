//! The kernel that runs many random programs, each on operands of its own.

use clarith_arith::Type;
use clarith_arith::programs::{Program, ValueType};

use super::function::function;
use super::helpers::preamble;
use crate::Language;
use crate::code::SourceWriter;
use crate::spelling::Spelling;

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
pub fn kernel(
    programs: &[PlacedProgram],
    buffers: impl Iterator<Item = Buffer>,
    holds_results: bool,
    language: Language,
) -> String {
    let spelling = Spelling::of(language);
    let preamble = preamble(programs.iter().flat_map(|it| it.program.root.operations()), spelling);
    let name = |number: usize| if programs.len() == 1 { "f".into() } else { format!("f{number}") };
    let parameter = |(direction, ty): Buffer| match direction {
        Direction::Out => format!("{}{} *out_{ty}", spelling.global(), spelling.type_name(ty, 1)),
        Direction::In => format!("{}const {} *in_{ty}", spelling.global(), spelling.type_name(ty, 1)),
    };
    let mut code = SourceWriter::new(spelling);
    code.kernel(KERNEL, &Vec::from_iter(buffers.map(parameter)), |code| {
        let mut stores = Vec::new();
        for (number, placed) in programs.iter().enumerate() {
            let mut value = call(placed, &name(number));
            if holds_results && programs.len() > 1 {
                let ValueType { ty, width } = placed.program.root.value_type;
                code.line(format!("{} r{number} = {value};", spelling.type_name(ty, width)));
                value = format!("r{number}");
            }
            stores.push(store(placed, &value));
        }
        stores.into_iter().for_each(|store| code.line(store));
    });
    let functions =
        programs.iter().enumerate().map(|(number, it)| function(it.program, &name(number), language) + "\n");
    [preamble].into_iter().chain(functions).chain([code.finish()]).collect()
}

fn plus(offset: usize) -> String {
    if offset == 0 { String::new() } else { format!(" + {offset}") }
}

fn call(placed: &PlacedProgram, name: &str) -> String {
    let argument = |(&ValueType { ty, width }, &offset): (&ValueType, &usize)| match width {
        1 => format!("in_{ty}[clarith_i{}]", plus(offset)),
        _ => format!("vload{width}(clarith_i, in_{ty}{})", plus(offset)),
    };
    let arguments = Vec::from_iter(placed.program.inputs.iter().zip(&placed.input_offsets).map(argument));
    format!("{name}({})", arguments.join(", "))
}

fn store(placed: &PlacedProgram, value: &str) -> String {
    let offset = plus(placed.result_offset);
    match placed.program.root.value_type {
        ValueType { ty, width: 1 } => format!("out_{ty}[clarith_i{offset}] = {value};"),
        ValueType { ty, width } => format!("vstore{width}({value}, clarith_i, out_{ty}{offset});"),
    }
}
