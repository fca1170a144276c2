use std::collections::BTreeSet;

use super::evaluate::Evaluation;
use super::*;
use crate::Type::{self, Char, Int, Long, Short, Uint};
use crate::operands::Random;
use crate::ops;

const SIZE: WorkSize = WorkSize { items: 128, group: 8, ..WorkSize::SINGLE };

fn everything() -> SupportedFeatures {
    SupportedFeatures::new(&Type::INTEGERS, 64, crate::ops::all()).unwrap()
}

fn fuzz_cases(
    supported: &SupportedFeatures,
    suppressions: &[Suppression],
    feature_sets: usize,
    each: usize,
) -> Vec<FuzzCase> {
    let mut random = Random::new(1, "programs");
    (0..feature_sets).flat_map(|_| supported.fuzz_cases(each, suppressions, &mut random)).collect()
}

fn input(number: usize, ty: Type) -> Expr {
    Expr::leaf(ValueType::scalar(ty), ExprKind::Input(number))
}

fn apply(name: &str, arguments: &[Expr]) -> Expr {
    Expr::apply(ops::find(name, arguments[0].value_type.ty).unwrap(), arguments.into())
}

fn with_operands(root: &Expr) -> FuzzCase {
    FuzzCase::choose(Program::new(root).0, SIZE, None, &[], &mut Random::new(1, "operands")).unwrap()
}

/// The suppression for a program that is wrong wherever its first operand is `operand`.
fn suppression(root: &Expr, operand: i128) -> Suppression {
    let fuzz_case = with_operands(root);
    let wrong = Vec::from_iter((0..SIZE.items).filter(|&item| fuzz_case.operands[0][item] == operand));
    Suppression::new(&fuzz_case, &wrong)
}

#[test]
fn programs_use_every_operation_and_kind_of_node() {
    let supported = everything();
    let all = fuzz_cases(&supported, &[], 300, 8);
    let nodes = || all.iter().flat_map(|fuzz_case| fuzz_case.program.root.nodes());
    let used = BTreeSet::from_iter(all.iter().flat_map(|it| it.program.root.operations()).map(|it| it.name));
    assert_eq!(used, supported.operations.iter().map(|operation| operation.name).collect());
    assert_eq!(BTreeSet::from_iter(nodes().map(|node| node.kind.to_string())).len(), 15);
    assert_eq!(BTreeSet::from_iter(nodes().map(|node| node.value_type.width)), [1, 2, 3, 4, 8, 16].into());
    assert_eq!(BTreeSet::from_iter(all.iter().map(|fuzz_case| fuzz_case.size.group)).len(), 7);
}

#[test]
fn programs_keep_to_the_supported_features() {
    let supported =
        SupportedFeatures::new(&[Char], 4, crate::ops::all().filter(|operation| operation.name != "ctz")).unwrap();
    let supported =
        supported.without(&[OptionalFeature::Vectors, OptionalFeature::Statements, OptionalFeature::WorkItems]);
    for FuzzCase { program, size, .. } in fuzz_cases(&supported, &[], 60, 8) {
        let is_plain =
            |node: &&Expr| !node.value_type.is_vector() && !matches!(node.kind, ExprKind::Loop | ExprKind::WorkItem(_));
        assert!(program.root.nodes().iter().all(is_plain));
        assert!(
            program.root.nodes().iter().all(|node| node.value_type.ty.bits() == 8 || node.value_type.ty.bits() == 32)
        );
        assert!(program.root.operations().all(|operation| operation.name != "ctz") && size.group <= 4);
    }
}

#[test]
fn operands_avoid_what_is_undefined() {
    let fuzz_case = with_operands(&apply("div", &[input(0, Int), apply("add", &[input(1, Int), input(2, Int)])]));
    for item in 0..SIZE.items {
        let [a, b, c] = [0, 1, 2].map(|input| fuzz_case.operands[input][item] as i32);
        assert_eq!(b.checked_add(c).and_then(|sum| a.checked_div(sum)), Some(fuzz_case.expected[item] as i32));
    }
    let overflowing = vec![vec![0], vec![i32::MAX.into()], vec![1]];
    assert!(FuzzCase::new(fuzz_case.program, WorkSize::SINGLE, overflowing).is_none());
}

#[test]
fn operands_bring_inner_nodes_to_their_edges() {
    let literal = |number| Expr::literal(ValueType::UINT, number);
    let mixed = apply("xor", &[apply("add", &[input(0, Uint), literal(0x1234_5678)]), literal(0x0bad_cafe)]);
    let results = with_operands(&mixed).expected;
    assert!([0, 1, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff].iter().all(|edge| results.contains(edge)));
}

#[test]
fn a_loop_is_judged_only_on_the_iterations_that_it_takes() {
    let step = apply("mul", &[Expr::leaf(ValueType::scalar(Int), ExprKind::Accumulator), input(1, Int)]);
    let root =
        Expr { value_type: step.value_type, kind: ExprKind::Loop, children: vec![input(0, Uint), input(1, Int), step] };
    let operands = [vec![0, 2, 3, 9], vec![1000, 1000, 1000, 1]];
    let evaluation = Evaluation::of(&root, &operands, WorkSize { items: 4, ..WorkSize::SINGLE });
    assert_eq!(evaluation.is_defined, [true, true, false, false]);
    assert_eq!(evaluation.result()[..2], [1000, 1_000_000_000]);
}

#[test]
fn every_candidate_is_smaller_and_can_be_evaluated() {
    let (supported, mut random) = (everything(), Random::new(1, "candidates"));
    for fuzz_case in fuzz_cases(&supported, &[], 60, 1) {
        let own = ProgramComplexity::of(&fuzz_case.program, &supported);
        for candidate in fuzz_case.shrink_candidates(&[3], &supported).into_iter().step_by(7) {
            assert!(candidate.complexity < own);
            if let Some(FuzzCase { program, expected, size, .. }) = candidate.fuzz_case(&fuzz_case, &[], &mut random) {
                assert_eq!(expected.len(), size.items * program.root.value_type.width);
            }
        }
    }
}

#[test]
fn a_trigger_is_steered_around_and_the_built_in_stays_in_use() {
    let magnitude = apply("abs", &[input(0, Short)]).cast(Short).cast(Long);
    let suppressions = [suppression(&magnitude, -32768)];
    assert_eq!(suppressions[0].trigger().unwrap().to_string(), "`abs` of the least value");

    let arguments_of_abs = |suppressions: &[Suppression]| {
        let mut arguments = Vec::new();
        for FuzzCase { program, operands, size, .. } in fuzz_cases(&everything(), suppressions, 100, 8) {
            let evaluation = Evaluation::of(&program.root, &operands, size);
            let is_abs =
                |node: &&Expr| matches!(node.kind, ExprKind::Apply(it) if it.name == "abs" && it.ty.is_signed());
            for argument in program.root.nodes().into_iter().filter(is_abs).map(|node| &node.children[0]) {
                arguments
                    .extend(evaluation.values_of(argument).flatten().map(|&it| it == argument.value_type.ty.least()));
            }
        }
        BTreeSet::from_iter(arguments)
    };
    assert_eq!(arguments_of_abs(&[]), [false, true].into());
    assert_eq!(arguments_of_abs(&suppressions), [false].into());
}

#[test]
fn faults_are_grouped_by_trigger_or_by_program() {
    let negated = apply("neg", &[input(0, Short)]).cast(Short).cast(Int);
    let subtracted = apply("sub", &[Expr::literal(ValueType::scalar(Char), 0), input(0, Char)]).cast(Char).cast(Long);
    assert!(suppression(&negated, -32768).shares_cause_with(&suppression(&subtracted, -128)));

    let high = |ty| apply("mul_hi", &[input(0, ty), apply("not", &[input(1, ty)])]);
    let untriggered = |root: &Expr| Suppression::new(&with_operands(root), &[]);
    assert!(untriggered(&high(Int)).shares_cause_with(&untriggered(&apply("clz", &[high(Long)]))));
    assert!(!untriggered(&high(Int)).shares_cause_with(&untriggered(&negated)));
}

#[test]
fn a_cast_to_a_signed_type_that_cannot_hold_its_value_is_known_as_one() {
    let narrowed = with_operands(&input(0, Int).converted_to(ValueType::scalar(Short)));
    let fits = |item: usize| (Short.least()..=Short.greatest()).contains(&narrowed.operands[0][item]);
    assert!((0..SIZE.items).all(|item| narrowed.narrows_to_signed(item) != fits(item)));
    assert_eq!(BTreeSet::from_iter((0..SIZE.items).map(fits)).len(), 2);
}
