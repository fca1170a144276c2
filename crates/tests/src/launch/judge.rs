//! Compares what a case's launch left in its buffers with what they should hold.

use std::collections::BTreeSet;

use clarith_arith::Value;
use clarith_arith::operands::Random;
use clarith_core::worker::Cancel;
use clarith_ptx::sanitizer::{Finished, Input, Mistake};

use super::case_buffers::{CaseBuffers, Launched, wrong_values};
use super::errors::Stopped;
use super::simulated_case::SimulatedCase;
use super::wrong_elements;
use crate::compare::{Compare, Tolerance, wrong_value};
use crate::report::{
    BufferElement, CaseResult, Counterexample, ElementMap, Finding, Operand, Status, WrongBuffer, WrongMemory,
};
use crate::suite::{Argument, Output};

const WRONG_ELEMENTS_KEPT: usize = 8;
const NEIGHBOURS_KEPT: usize = 2;
/// The elements that are kept show most of a shorter buffer.
const LEAST_MAPPED: usize = 16;

pub struct Judge<'a> {
    buffers: &'a CaseBuffers<'a>,
    memory: &'a [Vec<u8>],
    /// For each output, laid out as on the device. A component that cannot be judged has the value that it was given.
    expected: Vec<Vec<u8>>,
    simulated: Option<&'a SimulatedCase>,
    /// Why a result with nothing wrong is still no pass.
    doubt: Option<String>,
}

impl<'a> Judge<'a> {
    /// `memory` is what the arguments held after the launch.
    pub fn new(buffers: &'a CaseBuffers, memory: &'a [Vec<u8>], simulated: Option<&'a SimulatedCase>) -> Self {
        let listed = |(_, argument): &(u32, Argument)| {
            argument.output().map_or_else(Vec::new, |it| it.data.bytes(&mut Random::new(0, "")))
        };
        let mut expected = Vec::from_iter(buffers.case.arguments.iter().map(listed));
        let doubt = simulated.and_then(|it| it.settle_expected(buffers.case, memory, &mut expected));
        Self { buffers, memory, expected, simulated, doubt }
    }

    /// The components of the output at `position` that are wrong, in order.
    pub fn wrong_components(&self, position: usize) -> impl Iterator<Item = usize> {
        self.wrong_in_blocks(position).flatten()
    }

    /// The wrong components a block at a time, so that the run can be cancelled in between, since a large buffer takes seconds.
    fn wrong_in_blocks(&self, position: usize) -> impl Iterator<Item = Vec<usize>> {
        const BLOCK: usize = 1 << 16;
        let (expected, actual) = (&self.expected[position], &self.memory[position]);
        self.buffers.case.arguments[position].1.output().into_iter().flat_map(
            move |Output { data, tolerance, .. }| {
                let (size, is_exact) = (data.ty.bytes(), *tolerance == Tolerance::Steps(0) && !data.ty.is_float());
                (0..data.components()).step_by(BLOCK).map(move |start| {
                    let block = start..data.components().min(start + BLOCK);
                    let bytes = data.offset(start)..data.offset(block.end - 1) + size;
                    if expected[bytes.clone()] == actual[bytes] {
                        return Vec::new();
                    }
                    let is_wrong = |&at: &usize| {
                        let [wanted, got] = [expected, actual].map(|bytes| &bytes[data.offset(at)..][..size]);
                        let value = |bytes| Value::from_bytes(data.ty, bytes);
                        wanted != got
                            && (is_exact || !self.buffers.compare.matches(&value(wanted), &value(got), *tolerance))
                    };
                    block.filter(is_wrong).collect()
                })
            },
        )
    }

    fn element(&self, position: usize, output: &Output, index: usize, wrong: bool) -> BufferElement {
        let CaseBuffers { case, compare, contents, .. } = self.buffers;
        let [expected, actual, before] =
            [&self.expected[..], self.memory, contents].map(|all| output.data.read(&all[position], index));
        let was_prefilled = *compare == Compare::Strict && case.arguments[position].1.input().is_none();
        BufferElement { index, expected, unwritten: was_prefilled && actual == before, actual, wrong }
    }

    /// Piglit's outputs start as whatever the memory held, which is mostly zero.
    fn piglit_passes(&self, position: usize, output: &Output, wrong: &[usize]) -> bool {
        let is_ours = output.is_simulated() || matches!(output.tolerance, Tolerance::Close { .. });
        wrong.iter().all(|&at| {
            let element = self.element(position, output, at, true);
            let actual = if element.unwritten { Value::new(element.actual.ty, 0) } else { element.actual };
            !is_ours && Compare::Piglit.matches(&element.expected, &actual, output.tolerance)
        })
    }

    fn wrong_buffer(&self, position: usize, output: &Output, wrong: &[usize]) -> WrongBuffer {
        let total = output.data.components();
        let neighbours = |&at: &usize| at.saturating_sub(NEIGHBOURS_KEPT)..total.min(at + NEIGHBOURS_KEPT + 1);
        let shown = BTreeSet::from_iter(wrong.iter().take(WRONG_ELEMENTS_KEPT).flat_map(neighbours));
        let mut layout = Vec::from_iter(wrong_elements::by_index(wrong, total, output.columns));
        layout.extend(self.simulated.and_then(|it| wrong_elements::by_writer(it, position, &output.data, wrong)));
        WrongBuffer {
            argument: self.buffers.case.arguments[position].0,
            wrong: wrong.len(),
            total,
            elements: shown
                .into_iter()
                .map(|at| self.element(position, output, at, wrong.binary_search(&at).is_ok()))
                .collect(),
            columns: output.columns,
            layout,
            map: (total >= LEAST_MAPPED).then(|| ElementMap::new(wrong, total, output.columns)),
            origin: self.simulated.and_then(|it| wrong_elements::origin(it, position, &output.data, wrong[0])),
        }
    }

    /// The inputs that plausibly made a component: scalars, and those in step with it, unless a trace says otherwise.
    fn inputs_at(&self, position: usize, output: &Output, component: usize) -> Vec<Operand> {
        let total = output.data.components();
        let traced =
            self.simulated.and_then(|it| wrong_elements::inputs_of(it, position, output.data.offset(component)));
        let operand = |(position, index, argument): (usize, u32, &Argument)| {
            let data = argument.input().filter(|data| [1, total].contains(&data.components()))?;
            let element = data.offset(component) / data.ty.bytes();
            let is_used =
                |inputs: &Vec<Input>| inputs.iter().any(|it| it.position == position && it.elements.contains(&element));
            (data.components() == 1 || traced.as_ref().is_none_or(is_used)).then_some(())?;
            let value = data.read(&self.buffers.contents[position], component % data.components());
            Some(Operand { name: format!("argument {index}"), value })
        };
        self.buffers.arguments().filter_map(operand).collect()
    }

    fn result(&self, launched: &Launched, cancel: &Cancel) -> Result<CaseResult, Stopped> {
        let (case, is_strict) = (self.buffers.case, self.buffers.compare == Compare::Strict);
        let outputs = Vec::from_iter(
            self.buffers.arguments().filter_map(|(position, index, it)| Some((position, index, it.output()?))),
        );
        let mut complaints = Vec::from_iter(launched.overruns.iter().map(ToString::to_string));
        complaints.extend(launched.complaint.as_ref().map(ToString::to_string));
        if outputs.is_empty() && is_strict {
            complaints.push("the test has no `arg_out`, so it checks nothing".into());
        }
        let accepts_anything = is_strict
            && outputs.iter().all(|(.., output)| match output.is_simulated() {
                true => wrong_value(&Value::new(output.data.ty, 0), output.tolerance).is_none(),
                false => wrong_values(output).all(|wrong| wrong.is_none()),
            });
        let mut found =
            WrongMemory { overruns: launched.overruns.clone(), is_strict_only: is_strict, ..WrongMemory::default() };
        for (position, argument, output) in outputs {
            let mut wrong = Vec::new();
            for block in self.wrong_in_blocks(position) {
                if cancel.is_cancelled() {
                    return Err(Stopped);
                }
                wrong.extend(block);
            }
            found.is_strict_only &= self.piglit_passes(position, output, &wrong) != case.expect_fail;
            match (wrong.first(), case.expect_fail) {
                (None, true) => complaints
                    .push(format!("argument {argument} is right, and `expect_test_fail` says that it must not be")),
                (Some(&first), false) => {
                    let total = output.data.components();
                    let BufferElement { expected, actual, unwritten, .. } = self.element(position, output, first, true);
                    let place = if total == 1 { String::new() } else { format!(" at [{first}]") };
                    let what = match (unwritten, output.is_simulated()) {
                        (true, _) => "was never written",
                        (_, true) => "differs from the simulator's",
                        _ => "is wrong",
                    };
                    complaints.push(format!("argument {argument} {what}{place}"));
                    found.example.get_or_insert(Counterexample::plain(
                        self.inputs_at(position, output, first),
                        expected,
                        Some(actual),
                    ));
                    found.buffers.push(self.wrong_buffer(position, output, &wrong));
                }
                _ => {}
            }
        }
        Ok(match (complaints.is_empty(), &self.doubt) {
            (true, Some(doubt)) => CaseResult::with(Status::Skip, doubt),
            (true, _) if accepts_anything => {
                CaseResult::with(Status::Skip, "its tolerance accepts any result, so nothing could be judged")
            }
            (true, _) => CaseResult::default(),
            _ => CaseResult {
                evidence: Finding::Memory(found).into(),
                ..CaseResult::with(Status::Fail, complaints.join("; "))
            },
        })
    }
}

impl CaseBuffers<'_> {
    /// A device may run threads in any order, so the expected values must hold in the simulator's other orders too.
    pub fn order_dependence(&self, simulated: &SimulatedCase) -> Option<Mistake> {
        let forward = simulated.clean().filter(|_| simulated.launch.only_blocks.is_none())?;
        let mut others = simulated.sanitized.reordered.iter().filter(|it| it.memory != forward.memory);
        others.find_map(|reordered| {
            let forward_judge = Judge::new(self, &forward.memory, None);
            let mut positions =
                (0..forward.memory.len()).filter(|&at| forward_judge.wrong_components(at).next().is_none());
            positions.find_map(|position| self.wrong_in_order(simulated, reordered, position))
        })
    }

    /// For a case that was right on its device. A device that runs one thread at a time loses no update, so the expected
    /// values must hold on the simulator too, wherever only the order of atomics can make the two differ.
    pub fn dependence_on_devices_order(&self, simulated: &SimulatedCase) -> Option<Mistake> {
        let is_same_launch = simulated.launch.only_blocks.is_none() && self.case.grid.local.is_some();
        let forward = simulated.clean().filter(|_| is_same_launch && simulated.has_other_orders())?;
        (0..forward.memory.len()).find_map(|position| {
            let mistake = self.wrong_in_order(simulated, forward, position)?;
            let data = &self.case.arguments[position].1.output()?.data;
            let is_of_order = simulated.is_free_of_rounding(position)
                || simulated.is_beyond_rounding(position, data, &data.bytes(&mut Random::new(0, "")));
            is_of_order.then_some(mistake)
        })
    }

    fn wrong_in_order(&self, simulated: &SimulatedCase, run: &Finished, position: usize) -> Option<Mistake> {
        let (output, judge) = (
            self.case.arguments[position].1.output().filter(|it| !it.is_simulated())?,
            Judge::new(self, &run.memory, None),
        );
        let BufferElement { index, expected, actual, .. } =
            judge.element(position, output, judge.wrong_components(position).next()?, true);
        let values = [actual, expected].map(|it| it.decimal());
        Some(simulated.launch.order_dependence(run, position, output.data.offset(index), values))
    }

    pub fn judge(
        &self,
        launched: &Launched,
        simulated: Option<&SimulatedCase>,
        cancel: &Cancel,
    ) -> Result<CaseResult, Stopped> {
        let mut result = Judge::new(self, &launched.memory, simulated).result(launched, cancel)?;
        result.evidence.output = Some(launched.printed.clone()).filter(|printed| !printed.is_empty());
        Ok(result)
    }
}
