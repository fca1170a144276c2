//! Diagnosing a suite's case, where its operation can be recognised.

use clarith_arith::expr::Formula;
use clarith_arith::ops::{self, Operation};
use clarith_arith::{Name, Oracle, Spec, Tuple, Type, Value, float};
use clarith_core::backend::{Backend, BuildSettings};
use clarith_core::worker::protocol::{self, Grid};

use super::classify::Classifier;
use super::grouping::{self, Group, RightResults};
use super::opinions::{self, Opinions};
use super::shrink::Complexity;
use crate::harness::{Author, Subject, TestCall, UNWRITTEN, Variant};
use crate::launch::{CaseBuffers, Compiled, DeviceSet, RerunTarget, compile, launch_of};
use crate::report::{
    Analysis, Counterexample, Example, FaultMap, Pattern, Rerun, Setting, Status, Uniform, WrongMemory,
};
use crate::suite::{Argument, Data, Suite};
use crate::sweep::Mismatch;

/// Enough elements to recognise an operation by, and to find its patterns in.
const ELEMENTS_EXAMINED: usize = 1 << 12;
const RIGHT_ELEMENTS_KEPT: usize = 509;

/// One of a case's arguments, by its position among them.
#[derive(Clone, Copy)]
struct Placed<'a> {
    position: usize,
    data: &'a Data,
}

/// A case, read as one operation applied to each element.
struct Elementwise<'a> {
    case_buffers: &'a CaseBuffers<'a>,
    operation: Operation,
    oracle: Oracle,
    inputs: Vec<Placed<'a>>,
    result: Placed<'a>,
}

/// What the suite's own kernel gave.
#[derive(Default)]
struct Outcomes {
    mismatches: Vec<Mismatch>,
    right: Vec<Tuple>,
}

fn same(right: &Value, other: &Value) -> bool {
    right == other || (right.ty == other.ty && right.ty.is_float() && float::same(right.ty, right.word(), other.word()))
}

impl<'a> Elementwise<'a> {
    /// The kernel's name must hold the operation's, and the case's expected values must be its results.
    fn recognise(case_buffers: &'a CaseBuffers) -> Option<Self> {
        let arguments = || case_buffers.case.arguments.iter().map(|(_, argument)| argument).enumerate();
        let inputs =
            Vec::from_iter(arguments().filter_map(|(position, it)| Some(Placed { position, data: it.input()? })));
        let result = arguments().find_map(|(position, it)| Some(Placed { position, data: &it.output()?.data }))?;

        let name = format!("_{}_", case_buffers.case.kernel.to_lowercase());
        let mut named =
            Vec::from_iter(ops::of_type(inputs.first()?.data.ty).filter(|it| name.contains(&format!("_{}_", it.name))));
        named.sort_by_key(|operation| std::cmp::Reverse(operation.name.len()));
        named.into_iter().find_map(|operation| {
            let oracle =
                Oracle { in_vector: result.data.width > 1, ..Oracle::new(Spec::plain(Formula::of(operation))) };
            let inputs = inputs.get(..operation.operands.len())?.into();
            Some(Self { case_buffers, operation, oracle, inputs, result }).filter(Self::expects_its_results)
        })
    }

    fn expects_its_results(&self) -> bool {
        let is_in_step = self.inputs.iter().all(|input| [1, self.count()].contains(&input.data.components()));
        let agrees = |at| {
            let listed = self.result_at(at, |component| self.result.data.listed(component));
            self.reference(&self.operands(at)).zip(listed).is_some_and(|(right, listed)| same(&right, &listed))
        };
        is_in_step && self.count() > 0 && (0..self.count().min(ELEMENTS_EXAMINED)).all(agrees)
    }

    /// A result of twice the widest type is two components.
    fn parts(&self) -> usize {
        if self.operation.result_type() == Type::U512 { 2 } else { 1 }
    }

    fn count(&self) -> usize {
        self.result.data.components() / self.parts()
    }

    fn operands(&self, at: usize) -> Tuple {
        let operand = |(&name, Placed { position, data }): (&Name, &Placed)| {
            let value = data.read(&self.case_buffers.contents[*position], at % data.components());
            (name, Value::new(self.operation.operand_type(name), value.bits().clone()))
        };
        self.operation.operands.iter().zip(&self.inputs).map(operand).collect()
    }

    fn reference(&self, operands: &Tuple) -> Option<Value> {
        self.oracle.expect_one(operands)?.remove(&Name::R)
    }

    fn result_at(&self, at: usize, component: impl Fn(usize) -> Option<Value>) -> Option<Value> {
        let low = component(self.parts() * at)?;
        match self.parts() {
            1 => Some(low),
            _ => Some(Value::new(Type::U512, (component(2 * at + 1)?.bits() << low.ty.bits()) + low.bits())),
        }
    }

    fn sort_into(&self, outcomes: &mut Outcomes, operands: Tuple, actual: Value) {
        match self.reference(&operands) {
            Some(expected) if same(&expected, &actual) => outcomes.right.push(operands),
            Some(expected) => outcomes.mismatches.push(Mismatch::new(operands, expected.into(), actual.into())),
            None => {}
        }
    }

    /// Of the case's first wrong elements, and the right ones among its first.
    fn outcomes(&self, memory: &[Vec<u8>]) -> Outcomes {
        let Placed { position, data } = self.result;
        let wrong = self.case_buffers.wrong_components(memory, position).take(ELEMENTS_EXAMINED);
        let mut wrong = Vec::from_iter(wrong.map(|component| component / self.parts()));
        wrong.dedup();
        let mut outcomes = Outcomes::default();
        for &at in &wrong {
            if let Some(actual) = self.result_at(at, |component| Some(data.read(&memory[position], component))) {
                self.sort_into(&mut outcomes, self.operands(at), actual);
            }
        }
        let right = (0..self.count().min(ELEMENTS_EXAMINED)).filter(|at| wrong.binary_search(at).is_err());
        outcomes.right.extend(right.map(|at| self.operands(at)));
        outcomes
    }

    /// Whether the kernel is one work-item for each element of three plain buffers.
    fn is_mappable(&self) -> bool {
        let (case, result) = (self.case_buffers.case, self.result.data);
        let is_plain_buffer = |(_, argument): &(u32, Argument)| matches!(argument, Argument::Memory { image: None, input, output } if input.is_some() != output.is_some());
        let has_one_item_each = case.grid.dimensions == 1 && case.grid.global[0] == result.elements as u64;
        let is_in_step = |input: &Placed| (input.data.width, input.data.elements) == (result.width, result.elements);
        let has_three_buffers = case.arguments.len() == 3 && case.arguments.iter().all(is_plain_buffer);
        has_three_buffers && has_one_item_each && self.inputs.iter().all(is_in_step) && result.width != 3
    }

    /// Runs the suite's own kernel on every pair of an 8-bit operation.
    fn on_all_pairs(&self, device_set: &mut DeviceSet, compiled: &Compiled) -> Option<(FaultMap, Outcomes)> {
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
        let mut outcomes = Outcomes::default();
        for (row, actual) in results.iter().enumerate().filter_map(|(row, actual)| Some((row, actual.clone()?))) {
            self.sort_into(&mut outcomes, pairs.tuple(row), actual);
        }
        Some((FaultMap::new(&self.oracle, results.into_iter()), outcomes))
    }

    /// `tried_all` says that the outcomes are of every pair.
    fn patterns(&self, Outcomes { mismatches, right }: &Outcomes, tried_all: bool) -> Vec<Pattern> {
        let sample = Vec::from_iter(right.iter().step_by(right.len().div_ceil(RIGHT_ELEMENTS_KEPT).max(1)).cloned());
        let per_mismatch = right.len() as f64 / mismatches.len() as f64;
        let pattern = |group: Group| {
            let Mismatch { operands, expected, actual, .. } =
                group.mismatches.iter().min_by_key(|mismatch| Complexity::of(&mismatch.operands, &self.oracle.spec))?;
            let (name, explanation) = group.describe(&self.oracle.spec);
            let count = group.mismatches.len() as u64;
            let expression = self.oracle.spec.expression(expected.name, operands);
            Some(Pattern {
                name,
                kind: group.causes[0].kind().map(Into::into),
                explanation,
                count,
                uniform: tried_all.then_some(Uniform { hits: count, tried: (mismatches.len() + right.len()) as u64 }),
                example: Example {
                    expression,
                    outcome: None,
                    values: Counterexample::new(operands, expected, Some(actual)),
                },
                reproducer: None,
            })
        };
        let groups =
            grouping::by_cause(Classifier(&self.oracle), mismatches, RightResults { sample: &sample, per_mismatch });
        grouping::ranked(groups).into_iter().filter_map(pattern).collect()
    }

    fn built_in_agrees(&self, device_set: &mut DeviceSet, mismatch: &Mismatch) -> bool {
        let (subject, variant) =
            (Subject::of(self.operation, Backend::Auto), Variant { width: self.result.data.width, ..Variant::SCALAR });
        let like = TestCall::new(subject.into(), variant, &device_set.build.options, device_set.session.device());
        opinions::built_in_agrees(device_set, &like, self.operation, &mismatch.operands, &mismatch.actual.value)
    }
}

/// A suite's case that has just failed.
pub struct Failure<'a> {
    pub suite: &'a Suite,
    pub compiled: &'a Compiled,
    pub case_buffers: &'a CaseBuffers<'a>,
    /// What the case's arguments held afterwards.
    pub memory: &'a [Vec<u8>],
}

/// Adds to `wrong` what can be learnt. Without a `device_set`, nothing more is run.
pub fn of_suite_case(mut device_set: Option<&mut DeviceSet>, failure: &Failure, wrong: &mut WrongMemory) {
    let Failure { suite, compiled, case_buffers, memory } = *failure;
    let Some(case) = Elementwise::recognise(case_buffers).filter(|_| wrong.example.is_some()) else {
        return;
    };
    let own = case.outcomes(memory);
    let Some(first) = own.mismatches.first() else {
        return;
    };

    // The larger launch counts only if it repeats the case's own wrong results.
    let repeats = |(_, all): &(FaultMap, Outcomes)| {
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

    // Only of our own suites do we know that the kernel holds nothing else.
    let author = match (suite.path.is_none() && !suite.id.starts_with("demo"), case.operation.header) {
        (false, _) => Author::User,
        (true, Some(_)) => Author::Library,
        (true, None) => Author::Driver,
    };
    let opinions = device_set.map(|device_set| Opinions {
        reruns: reruns(device_set, suite, case_buffers, compiled),
        wrong_built_in: Some(case.operation)
            .filter(|_| author == Author::User && case.built_in_agrees(device_set, first)),
        ..Opinions::default()
    });

    wrong.example = Some(Counterexample::new(&first.operands, &first.expected, Some(&first.actual)));
    let (operation, diagnosis) =
        (case.operation.usage(), opinions.unwrap_or_default().into_diagnosis(author, patterns));
    wrong.analysis = Some(Analysis { operation, ty: case.operation.ty, flags: Vec::new(), diagnosis, map });
}

fn reruns(device_set: &mut DeviceSet, suite: &Suite, case_buffers: &CaseBuffers, compiled: &Compiled) -> Vec<Rerun> {
    let mut settings = vec![(RerunTarget::Here, Setting::OptimisationOff)];
    settings.extend(device_set.reference_devices(compiled.backend.is_some()));
    let mut shows = |rerun_target| {
        let (session, build) = device_set.at(rerun_target)?;
        let options =
            format!("{} {}", build.options, if rerun_target == RerunTarget::Here { "-cl-opt-disable" } else { "" });
        let compiled = compile(
            suite,
            &BuildSettings { options, ..build },
            session.device(),
            compiled.newest_api,
            case_buffers.compare,
        )
        .ok()?;
        let (result, _) = case_buffers.attempt(session, &compiled).ok()?;
        (result.status == Status::Pass || result.evidence.example().is_some()).then_some(result.status != Status::Pass)
    };
    settings.into_iter().map(|(rerun_target, setting)| Rerun::new(setting, shows(rerun_target))).collect()
}
