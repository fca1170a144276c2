//! Diagnoses a failed case of a suite.
//!
//! A suite gives only buffers and their expected contents, and does not say what its kernel computes. But
//! many kernels apply one known operation to each element, and have its name in theirs. Where the
//! expected values bear that out, the wrong elements are explained as a sweep's wrong results are.

use clarith_arith::expr::Formula;
use clarith_arith::ops::{self, Operation};
use clarith_arith::{Name, Oracle, Spec, Tuple, Type, Value, float};
use clarith_core::backend::Backend;
use clarith_core::worker::protocol::{self, Grid};
use clarith_lang::opencl;

use super::causes::Cause;
use super::experiments::{Experiments, Origin, RerunOutcome};
use super::grouping::{self, Group, RightResults};
use super::rerunner::{Conditions, DeviceRerunner};
use super::simpler_operands::Complexity;
use crate::harness::{Author, Subject, TestCall, UNWRITTEN, Variant};
use crate::launch::{CaseBuffers, CompiledSuite, DeviceSet, Judge, Launched, SimulatedCase, compile, launch_of};
use crate::report::{Analysis, Counterexample, Example, FaultMap, Pattern, Status, UniformHits, WrongMemory};
use crate::suite::{Argument, Data, Suite};
use crate::sweep::Mismatch;

/// Enough elements to recognise an operation by, and to find its patterns in.
const ELEMENTS_EXAMINED: usize = 1 << 12;
const RIGHT_ELEMENTS_KEPT: usize = 509;

/// The data of one of a case's arguments, with its position among them.
#[derive(Clone, Copy)]
struct ArgumentData<'a> {
    position: usize,
    data: &'a Data,
}

/// A case, read as one operation applied to each element.
struct Elementwise<'a> {
    case_buffers: &'a CaseBuffers<'a>,
    operation: Operation,
    oracle: Oracle,
    inputs: Vec<ArgumentData<'a>>,
    result: ArgumentData<'a>,
}

/// The elements that the suite's own kernel got wrong, and the operands of those that it got right.
#[derive(Default)]
struct ElementResults {
    mismatches: Vec<Mismatch>,
    right: Vec<Tuple>,
}

fn is_same_value(right: &Value, other: &Value) -> bool {
    right == other || (right.ty == other.ty && right.ty.is_float() && float::same(right.ty, right.word(), other.word()))
}

impl<'a> Elementwise<'a> {
    /// The kernel's name must hold the operation's, and the case's expected values must be its results.
    fn recognise(case_buffers: &'a CaseBuffers) -> Option<Self> {
        let arguments = || case_buffers.case.arguments.iter().map(|(_, argument)| argument).enumerate();
        let inputs =
            Vec::from_iter(arguments().filter_map(|(position, it)| Some(ArgumentData { position, data: it.input()? })));
        let result =
            arguments().find_map(|(position, it)| Some(ArgumentData { position, data: &it.output()?.data }))?;

        let name = format!("_{}_", case_buffers.case.kernel.to_lowercase());
        let mut named =
            Vec::from_iter(ops::of_type(inputs.first()?.data.ty).filter(|it| name.contains(&format!("_{}_", it.name))));
        named.sort_by_key(|operation| std::cmp::Reverse(operation.name.len()));
        named.into_iter().find_map(|operation| {
            let oracle = Oracle {
                in_vector: result.data.width > 1,
                ..Oracle::new(Spec::plain(Formula::of(operation), opencl::error_bound))
            };
            let inputs = inputs.get(..operation.operands.len())?.into();
            Some(Self { case_buffers, operation, oracle, inputs, result }).filter(Self::matches_expected_values)
        })
    }

    fn matches_expected_values(&self) -> bool {
        let has_matching_size = self.inputs.iter().all(|input| [1, self.count()].contains(&input.data.components()));
        let agrees = |at| {
            let listed = self.result_at(at, |component| self.result.data.listed(component));
            self.reference(&self.operands(at)).zip(listed).is_some_and(|(right, listed)| is_same_value(&right, &listed))
        };
        has_matching_size && self.count() > 0 && (0..self.count().min(ELEMENTS_EXAMINED)).all(agrees)
    }

    /// A 512-bit product is stored as two components of 256 bits.
    fn components_per_result(&self) -> usize {
        if self.operation.result_type() == Type::U512 { 2 } else { 1 }
    }

    fn count(&self) -> usize {
        self.result.data.components() / self.components_per_result()
    }

    fn operands(&self, at: usize) -> Tuple {
        let operand = |(&name, ArgumentData { position, data }): (&Name, &ArgumentData)| {
            let value = data.read(&self.case_buffers.contents[*position], at % data.components());
            (name, Value::new(self.operation.operand_type(name), value.bits().clone()))
        };
        self.operation.operands.iter().zip(&self.inputs).map(operand).collect()
    }

    fn reference(&self, operands: &Tuple) -> Option<Value> {
        self.oracle.expect_one(operands)?.remove(&Name::R)
    }

    fn result_at(&self, at: usize, component: impl Fn(usize) -> Option<Value>) -> Option<Value> {
        let low = component(self.components_per_result() * at)?;
        match self.components_per_result() {
            1 => Some(low),
            _ => Some(Value::new(Type::U512, (component(2 * at + 1)?.bits() << low.ty.bits()) + low.bits())),
        }
    }

    fn judge(&self, element_results: &mut ElementResults, operands: Tuple, actual: Value) {
        match self.reference(&operands) {
            Some(expected) if is_same_value(&expected, &actual) => element_results.right.push(operands),
            Some(expected) => element_results.mismatches.push(Mismatch::new(operands, expected.into(), actual.into())),
            None => {}
        }
    }

    /// Covers the case's first wrong elements, and the right ones among its first elements.
    fn element_results(&self, memory: &[Vec<u8>]) -> ElementResults {
        let ArgumentData { position, data } = self.result;
        let judge = Judge::new(self.case_buffers, memory, None);
        let wrong = judge.wrong_components(position).take(ELEMENTS_EXAMINED);
        let mut wrong = Vec::from_iter(wrong.map(|component| component / self.components_per_result()));
        wrong.dedup();
        let mut element_results = ElementResults::default();
        for &at in &wrong {
            if let Some(actual) = self.result_at(at, |component| Some(data.read(&memory[position], component))) {
                self.judge(&mut element_results, self.operands(at), actual);
            }
        }
        let right = (0..self.count().min(ELEMENTS_EXAMINED)).filter(|at| wrong.binary_search(at).is_err());
        element_results.right.extend(right.map(|at| self.operands(at)));
        element_results
    }

    /// Whether the kernel has one work-item for each element of three plain buffers, and so can take other sizes.
    fn is_mappable(&self) -> bool {
        let (case, result) = (self.case_buffers.case, self.result.data);
        let is_plain_buffer = |(_, argument): &(u32, Argument)| matches!(argument, Argument::Memory { image: None, input, output } if input.is_some() != output.is_some());
        let has_one_item_each = case.grid.dimensions == 1 && case.grid.global[0] == result.elements as u64;
        let has_matching_size =
            |input: &ArgumentData| (input.data.width, input.data.elements) == (result.width, result.elements);
        let has_three_buffers = case.arguments.len() == 3 && case.arguments.iter().all(is_plain_buffer);
        has_three_buffers && has_one_item_each && self.inputs.iter().all(has_matching_size) && result.width != 3
    }

    /// Runs the suite's own kernel on every pair of an 8-bit operation.
    fn on_all_pairs(&self, device_set: &mut DeviceSet, compiled: &CompiledSuite) -> Option<(FaultMap, ElementResults)> {
        let (case, result) = (self.case_buffers.case, self.result.data);
        let pairs = FaultMap::pairs(&self.oracle.spec).filter(|_| self.is_mappable())?;
        let is_sent = self.oracle.expect(&pairs).admitted;
        let argument = |position| match self.inputs.iter().position(|input| input.position == position) {
            Some(at) => {
                let bytes = pairs.columns[at].bytes.iter().zip(&is_sent);
                protocol::Argument::input(bytes.map(|(&byte, &is_sent)| if is_sent { byte } else { 1 }).collect())
            }
            None => protocol::Argument::output(FaultMap::PAIRS * result.ty.bytes(), UNWRITTEN),
        };
        let mut launch = launch_of(case.kernel.clone(), case, (0..3).map(argument).collect());
        launch.grid =
            Grid { global: [(FaultMap::PAIRS / result.width) as u64, 1, 1], local: Some([1; 3]), ..case.grid };
        let launched = device_set.session.launch(&compiled.program, launch).ok()?;

        let elements = launched.returned.get(self.result.position)?.chunks_exact(result.ty.bytes());
        let results = Vec::from_iter(
            elements.zip(is_sent).map(|(bytes, is_sent)| is_sent.then(|| Value::from_bytes(result.ty, bytes))),
        );
        let mut element_results = ElementResults::default();
        for (row, actual) in results.iter().enumerate().filter_map(|(row, actual)| Some((row, actual.clone()?))) {
            self.judge(&mut element_results, pairs.tuple(row), actual);
        }
        Some((FaultMap::new(&self.oracle, results.into_iter()), element_results))
    }

    /// `tried_all` says that every pair of operands was tried.
    fn patterns(&self, ElementResults { mismatches, right }: &ElementResults, tried_all: bool) -> Vec<Pattern> {
        let sample = Vec::from_iter(right.iter().step_by(right.len().div_ceil(RIGHT_ELEMENTS_KEPT).max(1)).cloned());
        let per_mismatch = right.len() as f64 / mismatches.len() as f64;
        let pattern = |group: Group| {
            let Mismatch { operands, expected, actual, .. } =
                group.mismatches.iter().min_by_key(|mismatch| Complexity::of(&mismatch.operands, &self.oracle.spec))?;
            let (name, explanation) = Cause::describe_all(&group.causes);
            let count = group.mismatches.len() as u64;
            let expression = self.oracle.spec.expression(expected.name, operands);
            Some(Pattern {
                line: None,
                name,
                kind: group.causes[0].kind().map(Into::into),
                explanation,
                count,
                uniform: tried_all
                    .then_some(UniformHits { hits: count, tried: (mismatches.len() + right.len()) as u64 }),
                example: Example {
                    call: None,
                    expression,
                    outcome: None,
                    values: Counterexample::new(operands, expected, Some(actual)),
                },
                reproducer: None,
            })
        };
        let groups = grouping::by_cause(&self.oracle, mismatches, RightResults { sample: &sample, per_mismatch }, None);
        grouping::ranked(groups).into_iter().filter_map(pattern).collect()
    }

    /// The recognised operation alone, at the width of the case's vectors.
    fn test_call(&self, device_set: &DeviceSet) -> TestCall {
        let subject = Subject::of(self.operation, Backend::Auto);
        let variant = Variant { width: self.result.data.width, ..Variant::SCALAR };
        TestCall::new(subject.into(), variant, &device_set.build.options, device_set.session.device())
    }
}

/// A suite's case that has just failed.
pub struct SuiteFailure<'a> {
    pub suite: &'a Suite,
    pub compiled: &'a CompiledSuite,
    pub case_buffers: &'a CaseBuffers<'a>,
    /// What the case's arguments held afterwards.
    pub memory: &'a [Vec<u8>],
    pub simulated: Option<&'a SimulatedCase>,
}

impl SuiteFailure<'_> {
    pub(super) fn launch_again(&self, rerunner: &mut DeviceRerunner, conditions: Conditions) -> Option<Launched> {
        let (session, build) = rerunner.session_for(conditions).ok()?;
        let compiled =
            compile(self.suite, &build, session.device(), self.compiled.newest_api, self.case_buffers.compare);
        self.case_buffers.launch(session, &compiled.ok()?).ok()?.ok()
    }

    /// `None` if the case ended without values to compare.
    pub(super) fn rerun(&self, rerunner: &mut DeviceRerunner, conditions: Conditions) -> Option<RerunOutcome> {
        let launched = self.launch_again(rerunner, conditions)?;
        let result =
            self.case_buffers.judge(&launched, self.simulated, &rerunner.device_set.session.pool().cancel).ok()?;
        let is_wrong = result.status != Status::Pass;
        (!is_wrong || result.evidence.example().is_some()).then(|| RerunOutcome::wrong_if(is_wrong))
    }
}

/// Adds an analysis to `wrong`, if the case's operation is recognised, and otherwise what the simulator shows.
/// Without a `device_set`, nothing is run.
pub fn of_suite_case(mut device_set: Option<&mut DeviceSet>, failure: &SuiteFailure, wrong: &mut WrongMemory) {
    let SuiteFailure { suite, compiled, case_buffers, memory, simulated } = *failure;
    let Some(case) = Elementwise::recognise(case_buffers).filter(|_| wrong.example.is_some()) else {
        device_set
            .zip(simulated)
            .and_then(|(device_set, simulated)| failure.blame_whole_kernel(device_set, simulated, wrong));
        return;
    };
    let own = case.element_results(memory);
    let Some(first) = own.mismatches.first() else {
        return;
    };

    // The larger launch counts only if it repeats the case's own wrong results.
    let repeats = |(_, all): &(FaultMap, ElementResults)| {
        let all =
            std::collections::HashMap::<_, _>::from_iter(all.mismatches.iter().map(|it| (&it.operands, &it.actual)));
        own.mismatches.iter().all(|mismatch| all.get(&mismatch.operands) == Some(&&mismatch.actual))
    };
    let (map, all) = device_set
        .as_deref_mut()
        .and_then(|device_set| case.on_all_pairs(device_set, compiled))
        .filter(repeats)
        .unzip();
    let patterns = case.patterns(all.as_ref().unwrap_or(&own), all.is_some());

    // Only an embedded suite is known to hold nothing but the operation.
    let author = match (suite.path.is_none() && !suite.id.starts_with("demo"), case.operation.is_in_library) {
        (false, _) => Author::User,
        (true, true) => Author::Library,
        (true, false) => Author::Driver,
    };
    let mut experiments = Experiments::new(Origin::Suite(author), None);
    experiments.has_floats = case.operation.function().is_some();
    if let Some(device_set) = device_set {
        let rerunner = &mut DeviceRerunner::new(device_set, None);
        experiments.run(rerunner, true, compiled.backend.is_some_and(Backend::takes_ptx), |rerunner, conditions| {
            failure.rerun(rerunner, conditions).unwrap_or(RerunOutcome::DidNotRun)
        });
        if author == Author::User {
            let test_call = case.test_call(rerunner.device_set);
            experiments.run_built_in(rerunner, &test_call, case.operation, first);
        }
    }

    wrong.example = Some(Counterexample::new(&first.operands, &first.expected, Some(&first.actual)));
    let (operation, diagnosis) = (case.operation.usage(), experiments.into_diagnosis(patterns));
    wrong.analysis = Some(Analysis { operation, ty: case.operation.ty, flags: Vec::new(), diagnosis, map });
}
