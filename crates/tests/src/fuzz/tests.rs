//! Tests of finding, shrinking and explaining on a fake compiler, which is a closure.

use std::time::Duration;

use clarith_arith::ops::Operation;
use clarith_arith::programs::{Expr, ExprKind, FuzzCase, Lanes, Program, SupportedFeatures, ValueType};
use clarith_arith::{Type, ops};
use clarith_core::worker::WorkerError;
use clarith_lang::Language;
use clarith_lang::programs::function_in_one_line;

use super::round::Round;
use super::*;
use crate::diagnosis::{Conditions, Rerunner, RunError};
use crate::options::RawFlags;
use crate::report::{CaseResult, Shard, Status};

/// The closure gives the results of one program, and is also shown the whole kernel.
struct FakeCompiler<F>(F);

impl<F: FnMut(&FuzzCase, &[FuzzCase], Conditions) -> Result<Lanes, WorkerError>> Rerunner for FakeCompiler<F> {
    fn run_programs(&mut self, kernel: &[FuzzCase], conditions: Conditions) -> Result<Vec<Lanes>, RunError> {
        kernel.iter().map(|fuzz_case| Ok(self.0(fuzz_case, kernel, conditions)?)).collect()
    }
}

fn operation(node: &Expr, name: &str) -> Option<Operation> {
    match node.kind {
        ExprKind::Apply(operation) if operation.name == name => Some(operation),
        _ => None,
    }
}

fn has(fuzz_case: &FuzzCase, name: &str) -> bool {
    fuzz_case.program.root.operations().any(|operation| operation.name == name)
}

/// The results of the program as `rewrite` leaves it.
fn miscompiled(fuzz_case: &FuzzCase, mut rewrite: impl FnMut(&Expr) -> Option<Expr>) -> Lanes {
    let program = Program { root: fuzz_case.program.root.rewritten(&mut rewrite), ..fuzz_case.program.clone() };
    FuzzCase::new(program, fuzz_case.size, fuzz_case.operands.clone()).unwrap_or_else(|| fuzz_case.clone()).expected
}

fn rounding_down(node: &Expr) -> Option<Expr> {
    Some(Expr::apply(ops::find("hadd", operation(node, "rhadd")?.ty)?, node.children.clone()))
}

/// Runs rounds until one finds something.
fn first_finding(
    seed: u64,
    compile: impl FnMut(&FuzzCase, &[FuzzCase], Conditions) -> Result<Lanes, WorkerError>,
) -> CaseResult {
    let (mut compiler, supported) =
        (FakeCompiler(compile), SupportedFeatures::new(&Type::INTEGERS, 64, ops::all()).unwrap());
    let run =
        |number| Round { number, programs: 50 }.run(&mut compiler, &supported, seed, KnownFaults::default(), None);
    (0..400).map(run).find_map(|result| result.faults.into_iter().next()?.result).expect("a finding")
}

fn text(result: &CaseResult) -> &str {
    &result.evidence.program().unwrap().text
}

#[test]
fn a_wrong_built_in_shrinks_to_one_case_whatever_the_seed() {
    let findings =
        [1, 2, 3].map(|seed| first_finding(seed, |fuzz_case, _, _| Ok(miscompiled(fuzz_case, rounding_down))));
    for finding in &findings {
        assert_eq!((text(finding), &finding.id), ("int f(int a, int b) { return rhadd(a, b); }", &findings[0].id));
        assert!(["f(0, 1) gave 0, not 1", "f(1, 0) gave 0, not 1"].contains(&finding.message.as_deref().unwrap()));
        assert!(finding.explanation().contains("With optimisation off: wrong too\nA single work-item shows it."));
    }
}

#[test]
fn a_fault_of_two_operations_keeps_both_and_is_laid_to_the_optimiser() {
    // It takes the top bit of a sum for the top bit of its first term.
    let forgetful = |node: &Expr| {
        let (shift, sum) = (operation(node, "shr")?, node.children.first()?);
        operation(sum, "add").map(|_| Expr::apply(shift, vec![sum.children[0].clone(), node.children[1].clone()]))
    };
    let finding = first_finding(1, |fuzz_case, _, conditions| match conditions {
        Conditions::Unoptimised => Ok(fuzz_case.expected.clone()),
        _ => Ok(miscompiled(fuzz_case, forgetful)),
    });
    assert_eq!(text(&finding), "int f(int a, int b, int c) { return (a + b) >> c; }");
    assert!(finding.explanation().contains("The driver's optimiser"));
    assert!(
        finding.explanation().contains(
            "This gives the right results: __attribute__((noinline)) int f_1(int a, int b) { return a + b; }"
        )
    );
}

#[test]
fn a_fault_of_wide_groups_is_said_to_depend_on_the_launch() {
    let finding = first_finding(1, |fuzz_case, _, _| {
        Ok(miscompiled(fuzz_case, |node| rounding_down(node).filter(|_| fuzz_case.size.group >= 8)))
    });
    assert!(finding.explanation().contains("It depends on the launch: wrong in a work-group of 8,"));
}

#[test]
fn a_fault_that_needs_a_neighbour_keeps_just_that_one() {
    let finding = first_finding(1, |fuzz_case, kernel, _| {
        let has_neighbour = kernel.iter().any(|other| has(other, "xor") && !std::ptr::eq(other, fuzz_case));
        Ok(miscompiled(fuzz_case, |node| rounding_down(node).filter(|_| has_neighbour)))
    });
    assert_eq!(text(&finding), "int f(int a, int b) { return rhadd(a, b); }");
    assert!(finding.explanation().contains("only in a kernel with 1 other program."));
}

#[test]
fn a_crash_and_a_hang_are_shrunk() {
    let (doing, limit) = (String::from("building"), Duration::from_secs(1));
    let crash = WorkerError::Crash { doing: doing.clone(), exit: "SIGABRT".into() };
    for (fault, status) in [(crash, Status::Crash), (WorkerError::Timeout { doing, limit }, Status::Timeout)] {
        let compile = |fuzz_case: &FuzzCase, _: &[FuzzCase], _| match has(fuzz_case, "clz") {
            true => Err(fault.clone()),
            false => Ok(fuzz_case.expected.clone()),
        };
        let finding = first_finding(1, compile);
        assert_eq!((text(&finding), finding.status), ("int f(int a) { return clz(a); }", status));
    }
}

#[test]
fn what_is_only_slow_or_dies_once_is_no_finding() {
    let supported = SupportedFeatures::new(&Type::INTEGERS, 64, ops::all()).unwrap();
    let run = |compiler: &mut dyn Rerunner| {
        Round { number: 0, programs: 20 }.run(compiler, &supported, 1, KnownFaults::default(), None)
    };
    let slow = run(&mut FakeCompiler(|fuzz_case: &FuzzCase, kernel: &[FuzzCase], conditions| match conditions {
        Conditions::Usual if kernel.len() > 8 => {
            Err(WorkerError::Timeout { doing: "building".into(), limit: Duration::ZERO })
        }
        _ => Ok(fuzz_case.expected.clone()),
    }));
    assert_eq!((slow.faults.len(), slow.warnings.len(), slow.programs), (0, 0, 20));

    let mut deaths = vec![WorkerError::Lost("a power cut".into())];
    let unlucky = run(&mut FakeCompiler(|fuzz_case: &FuzzCase, _: &[FuzzCase], _| {
        deaths.pop().map_or(Ok(fuzz_case.expected.clone()), Err)
    }));
    assert_eq!((unlucky.faults.len(), unlucky.warnings.len(), unlucky.programs), (0, 1, 20));
}

#[test]
fn a_wrong_value_is_not_lost_in_a_kernel_that_was_slow() {
    let finding = first_finding(1, |fuzz_case, kernel, conditions| match conditions {
        Conditions::Usual if kernel.len() == 50 => {
            Err(WorkerError::Timeout { doing: "building".into(), limit: Duration::ZERO })
        }
        _ => Ok(miscompiled(fuzz_case, rounding_down)),
    });
    assert_eq!(text(&finding), "int f(int a, int b) { return rhadd(a, b); }");
}

#[test]
fn shards_share_out_the_programs() {
    let rounds = |shard| {
        let mut campaign = RawFlags::of_texts([("count", Some("1234".into()))]).parse::<Campaign>().unwrap();
        campaign.shard = shard;
        Vec::from_iter((0..).map_while(|position| campaign.round(position)).map(|it| (it.number, it.programs)))
    };
    let mut dealt = Vec::from_iter(Shard::all(3).flat_map(|shard| rounds(Some(shard))));
    dealt.sort_unstable();
    assert_eq!(dealt, rounds(None));
    assert_eq!(dealt.iter().map(|(_, programs)| programs).sum::<usize>(), 1234);
}

#[test]
fn a_fault_of_spilling_is_found_in_a_kernel_that_holds_its_results() {
    let finding = first_finding(1, |fuzz_case, kernel, _| {
        Ok(miscompiled(fuzz_case, |node| {
            rounding_down(node).filter(|_| fuzz_case.size.holds_results && kernel.len() > 1)
        }))
    });
    let source = &finding.evidence.source.as_ref().unwrap().text;
    assert!(source.find(" r1 = f1(").unwrap() < source.find("= r0;").or(source.find("(r0,")).unwrap(), "{source}");
}

#[test]
fn a_count_keeps_its_cast_where_the_language_does_not_mask_it() {
    let input = |ty, number| Expr::leaf(ValueType::scalar(ty), ExprKind::Input(number));
    let (program, _) = Program::new(&Expr::apply(
        ops::find("shr", Type::Int).unwrap(),
        vec![input(Type::Int, 0), input(Type::Long, 1)],
    ));
    assert_eq!(function_in_one_line(&program, Language::OpenCl), "int f(int a, long b) { return a >> b; }");
    assert_eq!(function_in_one_line(&program, Language::Cuda), "int f(int a, long b) { return a >> (int)b; }");
}
