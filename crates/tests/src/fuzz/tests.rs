//! Finding, shrinking and explaining, with a make-believe compiler.

use clarith_arith::ops::Operation;
use clarith_arith::programs::{Expr, Form, Lanes, Program, Repertoire, Specimen};
use clarith_arith::{Type, ops};
use clarith_core::worker::Fault;

use super::compiler::Mishap;
use super::*;
use crate::launch::Venue;
use crate::report::{CaseResult, Reproducer, Setting, Status};

/// It gives what `compile` makes of each program of a kernel.
struct Pretender<F>(F);

impl<F: FnMut(&Specimen, &[Specimen], Conditions) -> Result<Lanes, Fault>> Compiler for Pretender<F> {
    fn run(&mut self, kernel: &[Specimen], conditions: Conditions) -> Result<Vec<Lanes>, Mishap> {
        let results = kernel.iter().map(|specimen| self.0(specimen, kernel, conditions));
        results.collect::<Result<_, _>>().map_err(|fault| Mishap { fault, printed: String::new() })
    }

    fn options(&self) -> &str {
        ""
    }

    fn witnesses(&self) -> Vec<(Venue, Setting)> {
        Vec::new()
    }

    fn reproducer(&self, _: &[Specimen]) -> Option<Reproducer> {
        None
    }

    fn is_out_of_time(&self) -> bool {
        false
    }
}

fn operation(node: &Expr, name: &str) -> Option<Operation> {
    match node.form {
        Form::Apply(operation) if operation.name == name => Some(operation),
        _ => None,
    }
}

fn has(specimen: &Specimen, name: &str) -> bool {
    specimen.program.root.operations().any(|operation| operation.name == name)
}

/// The results of the program as `rewrite` leaves it.
fn miscompiled(specimen: &Specimen, mut rewrite: impl FnMut(&Expr) -> Option<Expr>) -> Lanes {
    let program = Program { root: specimen.program.root.rewritten(&mut rewrite), ..specimen.program.clone() };
    Specimen::new(program, specimen.size, specimen.operands.clone()).unwrap_or_else(|| specimen.clone()).expected
}

fn rounding_down(node: &Expr) -> Option<Expr> {
    Some(Expr::apply(ops::find("hadd", operation(node, "rhadd")?.ty)?, node.parts.clone()))
}

/// Plays rounds until one finds something.
fn first_finding(
    seed: u64,
    compile: impl FnMut(&Specimen, &[Specimen], Conditions) -> Result<Lanes, Fault>,
) -> CaseResult {
    let (mut compiler, repertoire) = (Pretender(compile), Repertoire::new(&Type::INTEGERS, 64, |_| true).unwrap());
    let play = |number| Round { number, programs: 50 }.play(&mut compiler, &repertoire, seed, Knowledge::default());
    (0..400).map(play).find_map(|harvest| harvest.discoveries.into_iter().next()?.result).expect("a finding")
}

fn text(result: &CaseResult) -> &str {
    &result.evidence.program().unwrap().text
}

#[test]
fn a_wrong_built_in_shrinks_to_one_case_whatever_the_seed() {
    let findings = [1, 2, 3].map(|seed| first_finding(seed, |specimen, _, _| Ok(miscompiled(specimen, rounding_down))));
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
        let (shift, sum) = (operation(node, "shr")?, node.parts.first()?);
        operation(sum, "add").map(|_| Expr::apply(shift, vec![sum.parts[0].clone(), node.parts[1].clone()]))
    };
    let finding = first_finding(1, |specimen, _, conditions| match conditions {
        Conditions::Unoptimised => Ok(specimen.expected.clone()),
        _ => Ok(miscompiled(specimen, forgetful)),
    });
    assert_eq!(text(&finding), "int f(int a, int b, int c) { return (a + b) >> c; }");
    assert!(finding.explanation().contains("The driver's optimiser"));
}

#[test]
fn a_fault_of_wide_groups_is_said_to_depend_on_the_launch() {
    let finding = first_finding(1, |specimen, _, _| {
        Ok(miscompiled(specimen, |node| rounding_down(node).filter(|_| specimen.size.group >= 8)))
    });
    assert!(finding.explanation().contains("It depends on the launch: wrong in a work-group of"));
}

#[test]
fn a_fault_that_needs_a_neighbour_keeps_just_that_one() {
    let finding = first_finding(1, |specimen, kernel, _| {
        let has_neighbour = kernel.iter().any(|other| has(other, "xor") && !std::ptr::eq(other, specimen));
        Ok(miscompiled(specimen, |node| rounding_down(node).filter(|_| has_neighbour)))
    });
    assert_eq!(text(&finding), "int f(int a, int b) { return rhadd(a, b); }");
    assert!(finding.explanation().contains("only in a kernel with 1 other program."));
}

#[test]
fn a_crash_and_a_hang_are_shrunk() {
    let (doing, limit) = (String::from("building"), Duration::from_secs(1));
    let crash = Fault::Crash { doing: doing.clone(), exit: "SIGABRT".into() };
    for (fault, status) in [(crash, Status::Crash), (Fault::Timeout { doing, limit }, Status::Timeout)] {
        let compile = |specimen: &Specimen, _: &[Specimen], _| match has(specimen, "clz") {
            true => Err(fault.clone()),
            false => Ok(specimen.expected.clone()),
        };
        let finding = first_finding(1, compile);
        assert_eq!((text(&finding), finding.status), ("int f(int a) { return clz(a); }", status));
    }
}

#[test]
fn what_is_only_slow_or_dies_once_is_no_finding() {
    let repertoire = Repertoire::new(&Type::INTEGERS, 64, |_| true).unwrap();
    let play = |compiler: &mut dyn Compiler| {
        Round { number: 0, programs: 20 }.play(compiler, &repertoire, 1, Knowledge::default())
    };
    let slow = play(&mut Pretender(|specimen: &Specimen, kernel: &[Specimen], conditions| match conditions {
        Conditions::Usual if kernel.len() > 8 => {
            Err(Fault::Timeout { doing: "building".into(), limit: Duration::ZERO })
        }
        _ => Ok(specimen.expected.clone()),
    }));
    assert_eq!((slow.discoveries.len(), slow.warnings.len(), slow.programs), (0, 0, 20));

    let mut deaths = vec![Fault::Lost("a power cut".into())];
    let unlucky = play(&mut Pretender(|specimen: &Specimen, _: &[Specimen], _| {
        deaths.pop().map_or(Ok(specimen.expected.clone()), Err)
    }));
    assert_eq!((unlucky.discoveries.len(), unlucky.warnings.len(), unlucky.programs), (0, 1, 20));
}

#[test]
fn a_wrong_value_is_not_lost_in_a_kernel_that_was_slow() {
    let finding = first_finding(1, |specimen, kernel, conditions| match conditions {
        Conditions::Usual if kernel.len() == 50 => {
            Err(Fault::Timeout { doing: "building".into(), limit: Duration::ZERO })
        }
        _ => Ok(miscompiled(specimen, rounding_down)),
    });
    assert_eq!(text(&finding), "int f(int a, int b) { return rhadd(a, b); }");
}

#[test]
fn shards_share_out_the_programs() {
    let rounds = |shard| {
        let campaign = Campaign { length: Length::Programs(1234), types: Vec::new(), without: Vec::new(), shard };
        Vec::from_iter((0..).map_while(|position| campaign.round(position)).map(|it| (it.number, it.programs)))
    };
    let mut dealt = Vec::from_iter(Shard::all(3).flat_map(|shard| rounds(Some(shard))));
    dealt.sort_unstable();
    assert_eq!(dealt, rounds(None));
    assert_eq!(dealt.iter().map(|(_, programs)| programs).sum::<usize>(), 1234);
}
