use std::collections::BTreeSet;

use super::evaluate::Evaluation;
use super::*;
use crate::Type::{self, Char, Int, Long, Short, Uint};
use crate::operands::Random;
use crate::ops;

const SIZE: WorkSize = WorkSize { items: 128, group: 8 };

fn everything() -> Repertoire {
    Repertoire::new(&Type::INTEGERS, 64, |_| true).unwrap()
}

fn specimens(repertoire: &Repertoire, lessons: &[Lesson], mixes: usize, each: usize) -> Vec<Specimen> {
    let mut random = Random::new(1, "programs");
    (0..mixes).flat_map(|_| repertoire.specimens(each, lessons, &mut random)).collect()
}

fn input(number: usize, ty: Type) -> Expr {
    Expr::leaf(Sort::scalar(ty), Form::Input(number))
}

fn apply(name: &str, arguments: &[Expr]) -> Expr {
    Expr::apply(ops::find(name, arguments[0].sort.ty).unwrap(), arguments.into())
}

fn with_operands(root: &Expr) -> Specimen {
    Specimen::choose(Program::new(root).0, SIZE, None, &[], &mut Random::new(1, "operands")).unwrap()
}

/// What is learnt if the program is wrong wherever its first operand is `operand`.
fn lesson(root: &Expr, operand: i128) -> Lesson {
    let specimen = with_operands(root);
    let wrong = Vec::from_iter((0..SIZE.items).filter(|&item| specimen.operands[0][item] == operand));
    Lesson::new(&specimen, &wrong)
}

#[test]
fn programs_use_every_operation_and_form() {
    let repertoire = everything();
    let all = specimens(&repertoire, &[], 300, 8);
    let nodes = || all.iter().flat_map(|specimen| specimen.program.root.nodes());
    let used = BTreeSet::from_iter(all.iter().flat_map(|it| it.program.root.operations()).map(|it| it.name));
    assert_eq!(used, repertoire.operations.iter().map(|operation| operation.name).collect());
    assert_eq!(BTreeSet::from_iter(nodes().map(|node| node.form.to_string())).len(), 15);
    assert_eq!(BTreeSet::from_iter(nodes().map(|node| node.sort.width)), [1, 2, 3, 4, 8, 16].into());
    assert_eq!(BTreeSet::from_iter(all.iter().map(|specimen| specimen.size.group)).len(), 7);
}

#[test]
fn a_narrow_repertoire_is_kept_to() {
    let repertoire = Repertoire::new(&[Char], 4, |operation| operation.language <= 12).unwrap();
    let repertoire = repertoire.without(&[Extra::Vectors, Extra::Statements, Extra::WorkItems]);
    for Specimen { program, size, .. } in specimens(&repertoire, &[], 60, 8) {
        let is_plain = |node: &&Expr| !node.sort.is_vector() && !matches!(node.form, Form::Loop | Form::WorkItem(_));
        assert!(program.root.nodes().iter().all(is_plain));
        assert!(program.root.nodes().iter().all(|node| node.sort.ty.bits() == 8 || node.sort.ty.bits() == 32));
        assert!(program.root.operations().all(|operation| operation.language <= 12) && size.group <= 4);
    }
}

#[test]
fn operands_avoid_what_is_undefined() {
    let specimen = with_operands(&apply("div", &[input(0, Int), apply("add", &[input(1, Int), input(2, Int)])]));
    for item in 0..SIZE.items {
        let [a, b, c] = [0, 1, 2].map(|input| specimen.operands[input][item] as i32);
        assert_eq!(b.checked_add(c).and_then(|sum| a.checked_div(sum)), Some(specimen.expected[item] as i32));
    }
    let overflowing = vec![vec![0], vec![i32::MAX.into()], vec![1]];
    assert!(Specimen::new(specimen.program, WorkSize::SINGLE, overflowing).is_none());
}

#[test]
fn operands_bring_inner_nodes_to_their_edges() {
    let literal = |number| Expr::literal(Sort::UINT, number);
    let mixed = apply("xor", &[apply("add", &[input(0, Uint), literal(0x1234_5678)]), literal(0x0bad_cafe)]);
    let results = with_operands(&mixed).expected;
    assert!([0, 1, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff].iter().all(|edge| results.contains(edge)));
}

#[test]
fn a_loop_is_judged_only_on_the_turns_that_it_takes() {
    let step = apply("mul", &[Expr::leaf(Sort::scalar(Int), Form::Carried), input(1, Int)]);
    let root = Expr { sort: step.sort, form: Form::Loop, parts: vec![input(0, Uint), input(1, Int), step] };
    let operands = [vec![0, 2, 3, 9], vec![1000, 1000, 1000, 1]];
    let evaluation = Evaluation::of(&root, &operands, WorkSize { items: 4, group: 1 });
    assert_eq!(evaluation.is_defined, [true, true, false, false]);
    assert_eq!(evaluation.result()[..2], [1000, 1_000_000_000]);
}

#[test]
fn every_candidate_is_smaller_and_can_be_worked_out() {
    let (repertoire, mut random) = (everything(), Random::new(1, "candidates"));
    for specimen in specimens(&repertoire, &[], 60, 1) {
        let own = Rank::of(&specimen.program, &repertoire);
        for candidate in specimen.candidates(&[3], &repertoire).into_iter().step_by(7) {
            assert!(candidate.rank < own);
            if let Some(Specimen { program, expected, size, .. }) = candidate.specimen(&specimen, &[], &mut random) {
                assert_eq!(expected.len(), size.items * program.root.sort.width);
            }
        }
    }
}

#[test]
fn a_trigger_is_steered_around_and_the_built_in_stays_in_use() {
    let magnitude = apply("abs", &[input(0, Short)]).cast(Short).cast(Long);
    let lessons = [lesson(&magnitude, -32768)];
    assert_eq!(lessons[0].trigger().unwrap().to_string(), "`abs` of the least value");

    let arguments_of_abs = |lessons: &[Lesson]| {
        let mut arguments = Vec::new();
        for Specimen { program, operands, size, .. } in specimens(&everything(), lessons, 100, 8) {
            let evaluation = Evaluation::of(&program.root, &operands, size);
            let is_abs = |node: &&Expr| matches!(node.form, Form::Apply(it) if it.name == "abs" && it.ty.is_signed());
            for argument in program.root.nodes().into_iter().filter(is_abs).map(|node| &node.parts[0]) {
                arguments.extend(evaluation.values_of(argument).flatten().map(|&it| it == argument.sort.ty.least()));
            }
        }
        BTreeSet::from_iter(arguments)
    };
    assert_eq!(arguments_of_abs(&[]), [false, true].into());
    assert_eq!(arguments_of_abs(&lessons), [false].into());
}

#[test]
fn faults_are_grouped_by_trigger_or_by_program() {
    let negated = apply("neg", &[input(0, Short)]).cast(Short).cast(Int);
    let subtracted = apply("sub", &[Expr::literal(Sort::scalar(Char), 0), input(0, Char)]).cast(Char).cast(Long);
    assert!(lesson(&negated, -32768).shares_cause_with(&lesson(&subtracted, -128)));

    let high = |ty| apply("mul_hi", &[input(0, ty), apply("not", &[input(1, ty)])]);
    let untriggered = |root: &Expr| Lesson::new(&with_operands(root), &[]);
    assert!(untriggered(&high(Int)).shares_cause_with(&untriggered(&apply("clz", &[high(Long)]))));
    assert!(!untriggered(&high(Int)).shares_cause_with(&untriggered(&negated)));
}

#[test]
fn a_cast_to_a_signed_type_that_cannot_hold_its_value_is_known_as_one() {
    let narrowed = with_operands(&input(0, Int).fitted(Sort::scalar(Short)));
    let fits = |item: usize| (Short.least()..=Short.greatest()).contains(&narrowed.operands[0][item]);
    assert!((0..SIZE.items).all(|item| narrowed.cuts_to_signed(item) != fits(item)));
    assert_eq!(BTreeSet::from_iter((0..SIZE.items).map(fits)).len(), 2);
}
