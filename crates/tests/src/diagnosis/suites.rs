//! Diagnosing a suite's case, where its operation can be recognised.

use clarith_core::backend::BuildSettings;
use clarith_core::expr::Formula;
use clarith_core::float;
use clarith_core::harness::{Author, Reading, UNWRITTEN};
use clarith_core::ops::{self, Operands, Operation};
use clarith_core::value::{Type, Value};
use clarith_core::worker::protocol::{self, Grid};

use super::causes::Cause;
use super::classify::Context;
use super::shrink::complexity;
use super::{Diagnosis, Example, FaultMap, Miss, Pattern, Uniform, map, opinions};
use crate::report::{Evidence, Status};
use crate::runner::{Compiled, Loadout, Station, compile, launch_of};
use crate::suite::{Argument, Data, Suite};

/// Enough elements to recognise an operation by, and to find its patterns in.
const ELEMENTS_EXAMINED: usize = 1 << 12;

/// A case, read as one operation applied to each element.
struct Elementwise<'a> {
    loadout: &'a Loadout<'a>,
    operation: Operation,
    /// Positions among the case's arguments, with their data.
    inputs: Vec<(usize, &'a Data)>,
    result: (usize, &'a Data),
}

impl<'a> Elementwise<'a> {
    /// The kernel's name must hold the operation's, and the case's expected values must be its results.
    fn recognise(loadout: &'a Loadout) -> Option<Self> {
        let arguments = || loadout.case.arguments.iter().map(|(_, argument)| argument).enumerate();
        let inputs: Vec<_> = arguments().filter_map(|(position, it)| Some((position, it.input()?))).collect();
        let result = arguments().find_map(|(position, it)| Some((position, &it.output()?.data)))?;
        let name = format!("_{}_", loadout.case.kernel.to_lowercase());
        let mut named: Vec<_> =
            ops::of_type(inputs.first()?.1.ty).filter(|it| name.contains(&format!("_{}_", it.name))).collect();
        named.sort_by_key(|operation| std::cmp::Reverse(operation.name.len()));
        named.into_iter().filter(|operation| operation.slots.len() <= inputs.len()).find_map(|operation| {
            let it = Self { loadout, operation, inputs: inputs[..operation.slots.len()].into(), result };
            let is_in_step =
                it.inputs.iter().all(|(_, data)| data.components() == 1 || data.components() == it.count());
            let agrees = |at| {
                it.reference(&it.operands(at))
                    .is_some_and(|right| it.same(right, it.value(|at| result.1.listed(at), at)))
            };
            (is_in_step && it.count() > 0 && (0..it.count().min(ELEMENTS_EXAMINED)).all(agrees)).then_some(it)
        })
    }

    fn in_vector(&self) -> bool {
        self.result.1.width > 1
    }

    /// A 512-bit result is two components.
    fn parts(&self) -> usize {
        if self.operation.result_type() == Type::U512 { 2 } else { 1 }
    }

    fn count(&self) -> usize {
        self.result.1.components() / self.parts()
    }

    fn operands(&self, at: usize) -> Operands {
        let mut operands = Operands::default();
        for (&slot, (position, data)) in self.operation.slots.iter().zip(&self.inputs) {
            operands[slot] =
                data.read(&self.loadout.contents[*position], at % data.components()).low() & self.operation.ty.mask();
        }
        operands
    }

    fn reference(&self, operands: &Operands) -> Option<Value> {
        Formula::of(self.operation).evaluate(operands, self.in_vector()).ok().map(|answer| answer.value)
    }

    fn value(&self, component: impl Fn(usize) -> Option<Value>, at: usize) -> Option<Value> {
        let low = component(self.parts() * at)?;
        Some(if self.parts() == 1 {
            low
        } else {
            Value::new(Type::U512, component(2 * at + 1)?.bits << 256_usize | low.bits)
        })
    }

    fn same(&self, right: Value, listed: Option<Value>) -> bool {
        listed.is_some_and(|it| {
            right == it
                || (right.ty == Type::Float && it.ty == right.ty && float::same(right.word() as u32, it.word() as u32))
        })
    }

    fn miss(&self, operands: Operands, actual: Value, is_uniform: bool) -> Option<Miss> {
        let expected = self.reference(&operands).filter(|right| !self.same(*right, Some(actual)))?;
        let [expected, actual] = [expected, actual].map(|value| Reading { value, carry: None });
        Some(Miss { operands, expected, actual, is_uniform })
    }

    fn misses(&self, memory: &[Vec<u8>]) -> Vec<Miss> {
        let (position, data) = self.result;
        let wrong = self.loadout.wrong_components(memory, position).into_iter().take(ELEMENTS_EXAMINED);
        let mut wrong: Vec<_> = wrong.map(|component| component / self.parts()).collect();
        wrong.dedup();
        let miss =
            |at| self.miss(self.operands(at), self.value(|at| Some(data.read(&memory[position], at)), at)?, false);
        wrong.into_iter().filter_map(miss).collect()
    }

    /// Runs the suite's own kernel on every pair, if it is one work-item for each element of its buffers.
    fn all_pairs(&self, station: &mut Station, compiled: &Compiled) -> Option<Vec<(Operands, Option<Value>)>> {
        let (case, (result_position, result)) = (self.loadout.case, self.result);
        let is_plain_buffer = |(_, argument): &(u32, Argument)| matches!(argument, Argument::Memory { image: None, input, output } if input.is_some() != output.is_some());
        let has_one_item_each = case.grid.dimensions == 1 && case.grid.global[0] == result.elements as u64;
        let all_in_step =
            self.inputs.iter().all(|(_, data)| (data.width, data.elements) == (result.width, result.elements));
        let is_mappable = case.arguments.len() == 3
            && case.arguments.iter().all(is_plain_buffer)
            && has_one_item_each
            && all_in_step
            && result.width != 3;
        let pairs: Vec<_> = map::pairs(&Formula::of(self.operation)).filter(|_| is_mappable)?.collect();
        let is_defined: Vec<_> = pairs.iter().map(|pair| self.reference(pair).is_some()).collect();
        let argument = |position| match self.inputs.iter().position(|(input, _)| *input == position) {
            Some(at) => protocol::Argument::input(
                pairs.iter().zip(&is_defined).map(|(pair, &sent)| if sent { pair.0[at].to() } else { 1 }).collect(),
            ),
            None => protocol::Argument::output(map::PAIRS * result.ty.bytes(), UNWRITTEN),
        };
        let mut launch = launch_of(case.kernel.clone(), case, (0..3).map(argument).collect());
        launch.grid = Grid { global: [(map::PAIRS / result.width) as u64, 1, 1], local: Some([1; 3]), ..case.grid };
        let launched = station.session.launch(&compiled.program, launch).ok()?;
        let results = launched
            .returned
            .get(result_position)?
            .chunks_exact(result.ty.bytes())
            .map(|bytes| Value::from_bytes(result.ty, bytes));
        Some(pairs.into_iter().zip(results.zip(is_defined).map(|(value, sent)| sent.then_some(value))).collect())
    }
}

/// Adds to `evidence` what can be learnt. `memory` is what the case's arguments held afterwards.
pub fn of_suite_case(
    station: &mut Station,
    suite: &Suite,
    loadout: &Loadout,
    memory: &[Vec<u8>],
    compiled: &Compiled,
    evidence: &mut Evidence,
) {
    let Some(case) = Elementwise::recognise(loadout).filter(|_| evidence.expected.is_some()) else {
        return;
    };
    let (formula, misses, ty) = (Formula::of(case.operation), case.misses(memory), case.operation.ty);
    let Some(first) = misses.first() else {
        return;
    };
    (evidence.operation, evidence.ty) = (Some(formula.text.clone()), Some(ty));
    Example::new(&formula, &first.operands, &first.expected, Some(&first.actual)).show_in(evidence);

    // The larger launch counts only if it repeats the case's own wrong results.
    let repeats = |all: &Vec<(Operands, Option<Value>)>| {
        misses.iter().all(|miss| {
            all.get(miss.operands.0[0].to::<usize>() | miss.operands.0[1].to::<usize>() << 8)
                .is_some_and(|it| it.1 == Some(miss.actual.value))
        })
    };
    let all_pairs = case.all_pairs(station, compiled).filter(repeats);
    evidence.map =
        all_pairs.as_ref().map(|all| FaultMap::new(&formula, case.in_vector(), all.iter().map(|(_, result)| *result)));
    let tried = all_pairs.as_ref().map(|all| all.iter().filter(|(_, result)| result.is_some()).count() as u64);
    let misses = all_pairs
        .map_or(misses, |all| all.into_iter().filter_map(|(pair, actual)| case.miss(pair, actual?, true)).collect());

    let pattern = |(cause, misses): (Cause, Vec<Miss>)| {
        let simplest = misses.iter().min_by_key(|miss| complexity(&miss.operands, ty))?;
        let ((name, explanation), count) = (cause.describe(ty), misses.len() as u64);
        let example = Example::new(&formula, &simplest.operands, &simplest.expected, Some(&simplest.actual));
        Some(Pattern {
            name,
            explanation,
            count,
            uniform: tried.map(|tried| Uniform { hits: count, tried }),
            example,
            reproducer: None,
        })
    };
    let patterns = Context { formula: &formula, in_vector: case.in_vector() }
        .group(&misses)
        .into_iter()
        .filter_map(pattern)
        .collect();

    let newest_api = station.settings().newest_api;
    let reruns = opinions::gather(station, true, compiled.backend.is_some(), |session, build, optimised| {
        let options = format!("{} {}", build.options, if optimised { "" } else { "-cl-opt-disable" });
        let compiled =
            compile(suite, &BuildSettings { options, ..build.clone() }, session.device(), newest_api).ok()?;
        let (result, _) = loadout.attempt(session, &compiled).ok()?;
        (result.status == Status::Pass || result.evidence.expected.is_some()).then_some(result.status != Status::Pass)
    });
    // Only of our own suites do we know that the kernel holds nothing else.
    let author = match (suite.path.is_none() && !suite.id.starts_with("demo"), case.operation.header) {
        (false, _) => Author::User,
        (true, Some(_)) => Author::Library,
        (true, None) => Author::Driver,
    };
    evidence.diagnosis = Some(Diagnosis { patterns, verdict: opinions::verdict(author, &reruns), reruns });
}
