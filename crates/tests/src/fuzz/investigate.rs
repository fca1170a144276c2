//! Takes one failing program from a round to a finding. The program is isolated from its kernel, then
//! the program, its operands and its launch are shrunk in turn, and last come the experiments.

use std::collections::BTreeMap;
use std::time::Instant;

use clarith_arith::operands::Random;
use clarith_arith::programs::{Expr, ExprKind, FuzzCase, NodeValue, Program, SupportedFeatures, Suppression, WorkSize};
use clarith_core::worker::WorkerError;
use clarith_lang::Language;
use clarith_lang::programs::function_in_one_line;

use super::describe::{self, numbers};
use super::failure::Failure;
use super::known_faults::{FoundFault, KnownFaults};
use super::passes::{DropNeighbours, SimplerLane, SmallerProgram};
use super::stages;
use crate::diagnosis::{Conditions, Experiments, Origin, Recurrence, Rerunner, shrink, smallest_failing_group};
use crate::harness::fuzz_kernel::FuzzKernel;
use crate::report::{Blame, CaseResult, Diagnosis, ProgramNode, Repair, Reproducer, Status};

pub fn investigate(
    rerunner: &mut dyn Rerunner,
    failure: &Failure,
    supported: &SupportedFeatures,
    known: &KnownFaults,
    random: &mut Random,
) -> FoundFault {
    let started = Instant::now();
    let Some(failure) = isolate(rerunner, failure) else {
        return unrepeated(rerunner, failure);
    };
    let mut passes = [SmallerProgram::new(&failure, rerunner.language(), supported, known, random)];
    let shrunk = shrink(rerunner, failure, &mut passes);
    let mut failure = shrunk.failure;
    if passes[0].is_known {
        return FoundFault { result: None, suppression: Suppression::new(failure.fuzz_case(), &[]), dataflow: None };
    }
    let suppression = suppression_of(rerunner, &failure, random);

    // The report shows a single work-item, so only that one's operands are simplified.
    let mut item = 0;
    if let Some(&simplest) = failure.wrong_items().first() {
        let mut passes = SimplerLane::passes(&failure, simplest);
        (failure, item) = (shrink(rerunner, failure, &mut passes).failure, simplest);
    }
    // Shrinking the PTX changes the values in it, so that needs the operands of every work-item.
    let with_all_operands = failure.clone();
    let recurrence = shrink_launch(rerunner, &mut failure, &mut item);

    let mut experiments = Experiments::new(origin(&failure), recurrence);
    experiments.other_programs = failure.kernel.len() - 1;
    experiments.trigger = suppression.trigger();
    experiments.is_implementation_defined =
        failure.wrong_items().into_iter().all(|item| failure.fuzz_case().narrows_to_signed(item));
    experiments.run(rerunner, rerunner.optimises(), false, |rerunner, conditions| failure.rerun(rerunner, conditions));

    experiments.repair =
        workaround(rerunner, &with_all_operands).map(|explanation| Repair { explanation, lines: Vec::new() });
    let dataflow = stages::experiment(rerunner, &with_all_operands, &mut experiments);
    let (nodes, diagnosis) = (nodes(rerunner, &failure, item), experiments.into_diagnosis(Vec::new()));
    let reproducer = reproducer(rerunner, &failure);
    let mut result = described(rerunner, &failure, item, nodes, diagnosis, reproducer);
    if shrunk.was_cut_short {
        result.notes.push("shrinking was cut short, so a smaller program may fail too".into());
    }
    FoundFault { result: Some(result.timed_from(started)), suppression, dataflow }
}

/// In CUDA, a wrong value that cannot be confirmed is an error, and blames nobody.
fn described(
    rerunner: &mut dyn Rerunner,
    failure: &Failure,
    item: usize,
    nodes: Vec<ProgramNode>,
    mut diagnosis: Diagnosis,
    reproducer: Option<Reproducer>,
) -> CaseResult {
    let language = rerunner.language();
    if language == Language::OpenCl || failure.results.is_err() || stages::is_confirmed(rerunner, failure) {
        return describe::case(failure, language, item, nodes, diagnosis, reproducer);
    }
    diagnosis.blame = Some(Blame::Unknown);
    diagnosis.verdict = "Not confirmed: without optimisation, the simulator does not give the host's result either. \
                         The mistake may be clarith's, or a build option may change what the program means."
        .into();
    CaseResult { status: Status::Error, ..describe::case(failure, language, item, nodes, diagnosis, reproducer) }
}

/// The same computation with one step in a function of its own, which hides that step from the optimiser.
fn workaround(rerunner: &mut dyn Rerunner, failure: &Failure) -> Option<String> {
    const MAX_TRIED: usize = 2;
    let ([FuzzCase { program, size, operands, .. }], true) = (&failure.kernel[..], failure.results.is_ok()) else {
        return None;
    };
    let steps = program.root.nodes().into_iter().skip(1).filter(|node| matches!(node.kind, ExprKind::Apply(_)));
    steps.take(MAX_TRIED).find_map(|step| {
        let apart = |node: &Expr| Expr {
            value_type: node.value_type,
            kind: ExprKind::Function { may_inline: false },
            children: vec![node.clone()],
        };
        let root = program.root.rewritten(&mut |node| (node == step).then(|| apart(node)));
        let rewritten = FuzzCase::new(Program { root, ..program.clone() }, *size, operands.clone())
            .filter(|_| !rerunner.is_out_of_time())?;
        let results = rerunner.run_programs(std::slice::from_ref(&rewritten), Conditions::Usual).ok()?;
        (results[0] == rewritten.expected).then(|| {
            format!("This gives the right results: {}", function_in_one_line(&rewritten.program, rerunner.language()))
        })
    })
}

fn origin(failure: &Failure) -> Origin {
    Origin::RandomProgram { gave_results: failure.results.is_ok() }
}

/// The blamed program alone, or else with the neighbours that it needs. `None` if it does not fail again.
fn isolate(rerunner: &mut dyn Rerunner, failure: &Failure) -> Option<Failure> {
    let with_neighbours = if failure.results.is_err() {
        failure.clone()
    } else if let Some(alone) = failure.again_in(rerunner, [failure.fuzz_case().clone()].into(), 0) {
        return Some(alone);
    } else {
        // Often any neighbour will do, and one build shows that.
        let size = failure.fuzz_case().size;
        let pair =
            FuzzCase::trivial().with_uniform_operands(0, size).map(|it| [it, failure.fuzz_case().clone()].into());
        pair.and_then(|pair| failure.again_in(rerunner, pair, 1)).or_else(|| failure.again_in_fresh_worker(rerunner))?
    };
    let mut passes = DropNeighbours::passes(&with_neighbours);
    Some(shrink(rerunner, with_neighbours, &mut passes).failure)
}

/// A wrong value is reported even if it never comes again.
fn unrepeated(rerunner: &mut dyn Rerunner, failure: &Failure) -> FoundFault {
    let recurrence = if rerunner.is_out_of_time() { Recurrence::NotRun } else { Recurrence::Vanished };
    let diagnosis = Experiments::new(origin(failure), Some(recurrence)).into_diagnosis(Vec::new());
    FoundFault {
        result: Some(described(rerunner, failure, failure.wrong_items()[0], Vec::new(), diagnosis, None)),
        dataflow: None,
        suppression: Suppression::new(failure.fuzz_case(), &[]),
    }
}

/// One wrong work-item says little about which values the fault needs. So other work-items first get
/// variations of its operands, and the suppression is drawn from all that go wrong.
fn suppression_of(rerunner: &mut dyn Rerunner, failure: &Failure, random: &mut Random) -> Suppression {
    let varied = failure.wrong_items().first().map(|&item| failure.fuzz_case().varied_around(item, random));
    let varied = varied.and_then(|fuzz_case| failure.again_with(rerunner, fuzz_case));
    let failure = varied.as_ref().unwrap_or(failure);
    Suppression::new(failure.fuzz_case(), &failure.wrong_items())
}

/// Moves `failure` and its wrong work-item to the smallest launch that still fails. `None` if no other was tried.
fn shrink_launch(rerunner: &mut dyn Rerunner, failure: &mut Failure, item: &mut usize) -> Option<Recurrence> {
    let did_not_build = failure.results.as_ref().is_err_and(|it| matches!(it.error, WorkerError::Build { .. }));
    if failure.kernel.len() > 1 || did_not_build || rerunner.is_out_of_time() {
        return None;
    }
    // Copies of one work-item's operands prove nothing if the program asks which work-item runs it,
    // or if no results show which work-item went wrong.
    let fuzz_case = failure.fuzz_case();
    let can_copy_operands = failure.results.is_ok() && !fuzz_case.program.uses_work_item_functions();
    let failure_in = |group| {
        failure.again_with(
            rerunner,
            fuzz_case.with_uniform_operands(*item, WorkSize { items: group, group, ..fuzz_case.size })?,
        )
    };
    Some(match smallest_failing_group(if can_copy_operands { fuzz_case.size.group } else { 1 }, failure_in) {
        Some(smaller) => {
            (*item, *failure) = (smaller.wrong_items().first().copied().unwrap_or(0), smaller);
            Recurrence::InGroupOf(failure.fuzz_case().size.group)
        }
        None if can_copy_operands => Recurrence::AmongOtherOperands,
        None => Recurrence::AmongWorkItems(fuzz_case.size),
    })
}

/// Each node's right and actual value in one work-item. Storing an inner node's value would change
/// the program and might hide the fault, so the inner nodes run as programs of their own.
fn nodes(rerunner: &mut dyn Rerunner, failure: &Failure, item: usize) -> Vec<ProgramNode> {
    let (fuzz_case, Ok(whole)) = (failure.fuzz_case(), &failure.results) else {
        return Vec::new();
    };
    let nodes = fuzz_case.node_values(item);
    let (positions, inner): (Vec<_>, Vec<_>) =
        nodes.iter().enumerate().skip(1).filter_map(|(at, it)| Some((at, fuzz_case.subprogram(it.node)?))).unzip();
    let inner_results = match inner.is_empty() || rerunner.is_out_of_time() {
        true => Vec::new(),
        false => rerunner.run_programs(&inner, Conditions::Usual).unwrap_or_default(),
    };
    let results = BTreeMap::from_iter(positions.into_iter().zip(&inner_results).chain([(0, whole)]));
    let described = |(at, node): (usize, &NodeValue)| ProgramNode {
        depth: node.depth,
        label: node.label(),
        ty: node.node.value_type.to_string(),
        expected: numbers(&node.lanes),
        actual: results.get(&at).map(|lanes| numbers(&lanes[item * node.lanes.len()..][..node.lanes.len()])),
    };
    nodes.iter().enumerate().map(described).collect()
}

fn reproducer(rerunner: &dyn Rerunner, failure: &Failure) -> Option<Reproducer> {
    let ((device, build), kernel) =
        (rerunner.device_under_test()?, FuzzKernel::new(&failure.kernel, rerunner.language()));
    Some(Reproducer::of_fuzz_kernel(&kernel, kernel.own_options(&build.options, device).ok()?))
}
