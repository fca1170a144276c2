//! Describes a failing random program as a case of the report, with an id that is the same in every run.

use clarith_arith::programs::{Expr, ExprKind, FuzzCase, Program, ValueType};
use clarith_arith::{Type, Value};
use clarith_lang::Language;
use clarith_lang::programs::function_in_one_line;

use super::failure::Failure;
use crate::harness::UNWRITTEN;
use crate::harness::fuzz_kernel::{FuzzKernel, KERNEL};
use crate::launch::result_of_error_and_output;
use crate::report::{
    CaseResult, Counterexample, Diagnosis, Excerpt, Finding, Operand, ProgramNode, Reproducer, Status, WrongProgram,
};
use crate::suite::case_id;

/// The most operations and statements that an id names.
const MAX_NAMES_IN_ID: usize = 4;

/// For example `abs.lt-3f9a12c4`: the program's operations, innermost first, and a hash of its canonical text.
pub fn name(program: &Program, language: Language) -> String {
    let label = |node: &Expr| match &node.kind {
        ExprKind::Apply(operation) => Some(operation.name.to_owned()),
        kind @ (ExprKind::Choice | ExprKind::Branch | ExprKind::Loop | ExprKind::Array) => Some(kind.to_string()),
        kind @ (ExprKind::Struct { .. } | ExprKind::Function { .. } | ExprKind::Swizzle(_) | ExprKind::Warp(_)) => {
            Some(kind.to_string())
        }
        _ => None,
    };
    let mut names: Vec<String> = Vec::new();
    for label in program.root.nodes().into_iter().rev().filter_map(label) {
        if !names.contains(&label) && names.len() < MAX_NAMES_IN_ID {
            names.push(label);
        }
    }
    let names = if names.is_empty() { program.root.kind.to_string() } else { names.join(".") };
    let hash = blake3::hash(function_in_one_line(&program.canonical(), language).as_bytes());
    format!("{names}-{}", &hash.to_hex()[..8])
}

/// `item` is the work-item to show.
pub fn case(
    failure: &Failure,
    language: Language,
    item: usize,
    nodes: Vec<ProgramNode>,
    diagnosis: Diagnosis,
    reproducer: Option<Reproducer>,
) -> CaseResult {
    let program = &failure.fuzz_case().program;
    let (mut result, example) = match &failure.results {
        Ok(results) => {
            let (message, example) = wrong_value(failure, item, results);
            (CaseResult::with(Status::Fail, message), Some(example))
        }
        Err(it) => (result_of_error_and_output(it.error.clone(), it.printed.clone()).unwrap_or_default(), None),
    };
    let text = function_in_one_line(program, language);
    let expression = failure
        .results
        .as_ref()
        .ok()
        .map(|results| failure.fuzz_case().expression(item, wrong_lane(failure.fuzz_case(), item, results)));
    result.evidence.finding =
        Finding::Program(WrongProgram { text, example, nodes, expression, diagnosis, like: None, reproducer });
    result.evidence.source =
        Some(Excerpt { origin: KERNEL.into(), first_line: 1, text: FuzzKernel::new(&failure.kernel, language).source });
    let (suite, name) = (CaseResult::FUZZ_SUITE, name(program, language));
    CaseResult { id: case_id(suite, &name), suite: suite.into(), name, ..result }
}

/// Small numbers read best in decimal, and large ones in hex.
fn number(number: i128) -> String {
    match number.unsigned_abs() {
        ..=0x1_0000 => number.to_string(),
        magnitude => format!("{}{magnitude:#x}", if number < 0 { "-" } else { "" }),
    }
}

pub fn numbers(lanes: &[i128]) -> String {
    let listed = Vec::from_iter(lanes.iter().copied().map(number)).join(", ");
    if lanes.len() == 1 { listed } else { format!("({listed})") }
}

fn wrong_lane(fuzz_case: &FuzzCase, item: usize, results: &[i128]) -> usize {
    let width = fuzz_case.program.root.value_type.width;
    (0..width).find(|lane| fuzz_case.expected[item * width + lane] != results[item * width + lane]).unwrap_or(0)
}

fn wrong_value(failure: &Failure, item: usize, results: &[i128]) -> (String, Counterexample) {
    let fuzz_case = failure.fuzz_case();
    let ValueType { ty, width } = fuzz_case.program.root.value_type;
    let [expected, actual] = [&fuzz_case.expected[..], results].map(|lanes| &lanes[item * width..][..width]);
    let lane = wrong_lane(fuzz_case, item, results);

    let arguments = Vec::from_iter(fuzz_case.operands_of(item).map(|(_, lanes)| numbers(lanes))).join(", ");
    let place =
        if fuzz_case.program.uses_work_item_functions() { format!(" in work-item {item}") } else { String::new() };
    let outcome = match is_unwritten(ty, actual) {
        true => format!("stored nothing, and must give {}", numbers(expected)),
        false => format!("gave {}, not {}", numbers(actual), numbers(expected)),
    };

    let mut operands = Vec::new();
    for (input, (value_type, lanes)) in fuzz_case.operands_of(item).enumerate() {
        for (lane, &number) in lanes.iter().enumerate() {
            let name = Program::input_name(input)
                + &if value_type.is_vector() { format!(".s{lane:x}") } else { String::new() };
            operands.push(Operand { name, value: Value::new(value_type.ty, number) });
        }
    }
    let [expected, actual] = [expected, actual].map(|lanes| Value::new(ty, lanes[lane]));
    let shape = (width > 1).then(|| format!("lane {lane}"));
    let example = Counterexample { shape, ..Counterexample::plain(operands, expected, Some(actual)) };
    (format!("f({arguments}){place} {outcome}"), example)
}

/// Whether the result still holds the buffer's fill. One byte is no evidence, since it may match by chance.
fn is_unwritten(ty: Type, lanes: &[i128]) -> bool {
    ty.bytes() * lanes.len() > 1 && lanes.iter().all(|&it| it == ty.number(u64::from_le_bytes([UNWRITTEN; 8])))
}
