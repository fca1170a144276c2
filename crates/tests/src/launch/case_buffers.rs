//! Launching one case of a suite: its arguments are sent with guard bytes around each buffer, and what comes back is
//! compared with the expected outputs.

use std::collections::BTreeSet;

use clarith_arith::Value;
use clarith_arith::operands::Random;
use clarith_core::device::Device;
use clarith_core::oclgrind;
use clarith_core::worker::protocol::{self, Buffer, Image, Launch};
use clarith_core::worker::{Cancel, Mistake, Session, WorkerError};

use super::compile::CompiledSuite;
use super::errors::{Stopped, result_of_error};
use crate::compare::{Compare, Tolerance, wrong_value};
use crate::harness::UNWRITTEN;
use crate::report::{
    BufferElement, CaseResult, Counterexample, Finding, Operand, Overrun, OverrunPlace, Status, WrongBuffer,
    WrongMemory,
};
use crate::suite::{Argument, Case, Fill, Output};

/// The guard on each side of a buffer, in which a stray write is seen and spoils nothing. Its size is a multiple of any
/// device's alignment for sub-buffers.
const GUARD_BYTES: usize = 4096;

const WRONG_ELEMENTS_KEPT: usize = 8;
const NEIGHBOURS_KEPT: usize = 2;

pub struct CaseBuffers<'a> {
    pub case: &'a Case,
    pub compare: Compare,
    /// What each argument holds before the launch.
    pub contents: Vec<Vec<u8>>,
    /// The indices of the inputs that the kernel may write to.
    pub scratch: Vec<u32>,
}

/// The wrong components of one output.
struct WrongComponents {
    count: usize,
    first: Vec<usize>,
    piglit_passes: bool,
}

/// Each argument has its own, or else a kernel that copies one guard to another would pass.
fn guard_byte(position: usize) -> u8 {
    0xc3 ^ (position as u8).wrapping_mul(29)
}

/// For each value that the output lists, one that does not pass for it, if there is any.
fn wrong_values(Output { data, tolerance }: &Output) -> impl Iterator<Item = Option<Value>> {
    let listed: &[u8] = if let Fill::Listed(listed) = &data.fill { listed } else { &[] };
    listed.chunks_exact(data.ty.bytes()).map(|expected| wrong_value(&Value::from_bytes(data.ty, expected), *tolerance))
}

/// An output starts out wrong, so that a kernel cannot pass by leaving it alone.
fn prefill(output: &Output) -> Vec<u8> {
    let mut listed = Vec::new();
    for wrong in wrong_values(output) {
        wrong.unwrap_or_else(|| Value::filled(output.data.ty, UNWRITTEN)).append_bytes(&mut listed);
    }
    output.data.laid_out(&listed)
}

pub fn launch_of(kernel: String, case: &Case, arguments: Vec<protocol::Argument>) -> Launch {
    let indices = case.arguments.iter().map(|(index, _)| *index);
    Launch { kernel, arguments: indices.zip(arguments).collect(), grid: case.grid, repeats: 1, may_shrink_group: false }
}

impl<'a> CaseBuffers<'a> {
    pub fn new(case: &'a Case, compare: Compare, random: &mut Random) -> Self {
        let contents =
            case.arguments.iter().map(|(_, argument)| match (argument.input(), argument.output(), compare) {
                (Some(input), ..) => input.bytes(random),
                (_, Some(output), Compare::Strict) => prefill(output),
                (_, Some(output), Compare::Piglit) => vec![0; output.data.size()],
                _ => Vec::new(),
            });
        Self { case, compare, contents: contents.collect(), scratch: Vec::new() }
    }

    fn arguments(&self) -> impl Iterator<Item = (usize, u32, &'a Argument)> {
        self.case.arguments.iter().enumerate().map(|(position, (index, argument))| (position, *index, argument))
    }

    fn for_worker(&self, position: usize, argument: &Argument, device: &Device) -> protocol::Argument {
        let contents = &self.contents[position];
        // The buffer may be bound to a `constant` pointer, so the guard must not push it past the limit for such buffers.
        let limit = device.max_constant_bytes.and_then(|limit| (limit as usize).checked_sub(contents.len()));
        let visible_guard = limit.map_or(GUARD_BYTES, |room| room.min(GUARD_BYTES));
        match argument {
            Argument::Value(_) => protocol::Argument::Value(contents.clone()),
            Argument::Null(size) => protocol::Argument::Null(*size),
            Argument::Sampler(sampler) => protocol::Argument::Sampler(*sampler),
            Argument::Memory { image: Some(format), output, .. } => protocol::Argument::Image(Image {
                format: *format,
                pixels: contents.clone(),
                is_output: output.is_some(),
            }),
            Argument::Memory { output, .. } => protocol::Argument::Buffer(match self.compare {
                Compare::Strict => {
                    let guard = [guard_byte(position); GUARD_BYTES];
                    let size = contents.len() + 2 * GUARD_BYTES;
                    // NVIDIA's driver keeps only the writes that fall inside a sub-buffer.
                    let window = GUARD_BYTES..GUARD_BYTES + contents.len() + visible_guard;
                    Buffer {
                        size,
                        pattern: [&guard, &contents[..], &guard].concat(),
                        window: Some(window),
                        returned: size,
                    }
                }
                Compare::Piglit => {
                    let (size, returned) =
                        (contents.len() + visible_guard, output.as_ref().map_or(0, |_| contents.len()));
                    Buffer { size, pattern: [&contents[..], &vec![0; visible_guard]].concat(), window: None, returned }
                }
            }),
        }
    }

    /// Launches once. Also returns what each argument held afterwards.
    pub fn attempt(
        &self,
        session: &mut Session,
        compiled: &CompiledSuite,
    ) -> Result<(CaseResult, Vec<Vec<u8>>), Stopped> {
        let arguments =
            self.arguments().map(|(position, _, argument)| self.for_worker(position, argument, session.device()));
        let launch = launch_of(compiled.kernel_for(self.case), self.case, arguments.collect());
        let unwrapped = session.launch(&compiled.program, launch).and_then(|launched| {
            let returned = launched.returned.into_iter().map(|bytes| bytes.into_vec());
            self.remove_guards(returned.collect()).ok_or(WorkerError::Lost("its worker returned too little".into()))
        });
        let (memory, overruns) = match unwrapped {
            Ok(unwrapped) => unwrapped,
            Err(error @ WorkerError::GroupTooLarge { .. }) if self.compare == Compare::Strict => {
                return Ok((CaseResult::with(Status::Skip, error.to_string()), Vec::new()));
            }
            Err(error) => return Ok((result_of_error(error, session)?, Vec::new())),
        };
        let complaint = oclgrind::complaint(session).filter(|_| self.compare == Compare::Strict);
        let mut result = self.judge(&memory, overruns, complaint, &session.pool().cancel)?;
        result.evidence.output = Some(session.take_printed()).filter(|printed| !printed.is_empty());
        // A write that reached the far edge of its guard may have gone on into the worker's heap.
        if result
            .evidence
            .overruns()
            .iter()
            .any(|overrun| overrun.place != OverrunPlace::Input && overrun.bytes > GUARD_BYTES / 2)
        {
            session.restart();
        }
        Ok((result, memory))
    }

    fn remove_guards(&self, mut memory: Vec<Vec<u8>>) -> Option<(Vec<Vec<u8>>, Vec<Overrun>)> {
        let mut overruns = Vec::new();
        for (position, index, argument) in self.arguments() {
            let (returned, sent) = (memory.get_mut(position)?, &self.contents[position]);
            if self.compare == Compare::Strict && matches!(argument, Argument::Memory { image: None, .. }) {
                let (before, rest) = returned.split_at_checked(GUARD_BYTES)?;
                let (inside, after) = rest.split_at_checked(sent.len())?;
                let is_changed = |byte: &u8| *byte != guard_byte(position);
                let is_only_input = argument.output().is_none() && !self.scratch.contains(&index);
                let changed_input =
                    || (inside != sent).then(|| inside.iter().zip(sent).position(|(now, then)| now != then)).flatten();
                let damage = [
                    (OverrunPlace::BeforeStart, before.iter().position(is_changed).map(|at| GUARD_BYTES - at)),
                    (OverrunPlace::PastEnd, after.iter().rposition(is_changed).map(|at| at + 1)),
                    (OverrunPlace::Input, is_only_input.then(changed_input).flatten()),
                ];
                overruns.extend(
                    damage
                        .into_iter()
                        .filter_map(|(place, bytes)| Some(Overrun { argument: index, place, bytes: bytes? })),
                );
                *returned = inside.to_vec();
            }
            if argument.output().is_some() && returned.len() < sent.len() {
                return None;
            }
        }
        Some((memory, overruns))
    }

    /// The components of the output at `position` that are wrong, in order.
    pub fn wrong_components<'b>(&'b self, memory: &'b [Vec<u8>], position: usize) -> impl Iterator<Item = usize> + 'b {
        self.wrong_in_blocks(memory, position).flatten()
    }

    /// The wrong components a block at a time, so that the run can be cancelled in between, since a large buffer takes seconds.
    fn wrong_in_blocks<'b>(&'b self, memory: &'b [Vec<u8>], position: usize) -> impl Iterator<Item = Vec<usize>> + 'b {
        const BLOCK: usize = 1 << 16;
        self.case.arguments[position].1.output().into_iter().flat_map(move |Output { data, tolerance }| {
            let (expected, size) = (data.bytes(&mut Random::new(0, "")), data.ty.bytes());
            let is_exact = *tolerance == Tolerance::Steps(0) && !data.ty.is_float();
            (0..data.components()).step_by(BLOCK).map(move |start| {
                let block = start..data.components().min(start + BLOCK);
                let bytes = data.offset(start)..data.offset(block.end - 1) + size;
                if expected[bytes.clone()] == memory[position][bytes] {
                    return Vec::new();
                }
                let is_wrong = |&at: &usize| {
                    let [wanted, got] = [&expected, &memory[position]].map(|bytes| &bytes[data.offset(at)..][..size]);
                    let value = |bytes| Value::from_bytes(data.ty, bytes);
                    wanted != got && (is_exact || !self.compare.matches(&value(wanted), &value(got), *tolerance))
                };
                block.filter(is_wrong).collect()
            })
        })
    }

    fn summarise_wrong(
        &self,
        memory: &[Vec<u8>],
        position: usize,
        output: &Output,
        cancel: &Cancel,
    ) -> Result<WrongComponents, Stopped> {
        let mut summary = WrongComponents { count: 0, first: Vec::new(), piglit_passes: true };
        for wrong in self.wrong_in_blocks(memory, position) {
            if cancel.is_cancelled() {
                return Err(Stopped);
            }
            summary.count += wrong.len();
            summary.piglit_passes = summary.piglit_passes && self.piglit_passes(memory, position, output, &wrong);
            summary
                .first
                .extend(wrong.iter().take((WRONG_ELEMENTS_KEPT + NEIGHBOURS_KEPT).saturating_sub(summary.first.len())));
        }
        Ok(summary)
    }

    fn element(
        &self,
        memory: &[Vec<u8>],
        position: usize,
        output: &Output,
        index: usize,
        wrong: bool,
    ) -> BufferElement {
        let actual = output.data.read(&memory[position], index);
        let was_prefilled = self.compare == Compare::Strict && self.case.arguments[position].1.input().is_none();
        let unwritten = was_prefilled && actual == output.data.read(&self.contents[position], index);
        BufferElement { index, expected: output.data.listed(index).unwrap_or(actual.clone()), actual, wrong, unwritten }
    }

    /// `complaint` is Oclgrind's.
    fn judge(
        &self,
        memory: &[Vec<u8>],
        overruns: Vec<Overrun>,
        complaint: Option<Mistake>,
        cancel: &Cancel,
    ) -> Result<CaseResult, Stopped> {
        let outputs: Vec<_> =
            self.arguments().filter_map(|(position, index, it)| Some((position, index, it.output()?))).collect();
        let mut complaints: Vec<String> = overruns.iter().map(ToString::to_string).collect();
        complaints.extend(complaint.as_ref().map(Mistake::to_string));
        if outputs.is_empty() && self.compare == Compare::Strict {
            complaints.push("the test has no `arg_out`, so it checks nothing".into());
        }

        let accepts_anything = self.compare == Compare::Strict
            && outputs.iter().flat_map(|(_, _, output)| wrong_values(output)).all(|wrong| wrong.is_none());

        let mut found =
            WrongMemory { overruns, is_strict_only: self.compare == Compare::Strict, ..WrongMemory::default() };
        for (position, argument, output) in outputs {
            let WrongComponents { count, first: wrong, piglit_passes } =
                self.summarise_wrong(memory, position, output, cancel)?;
            found.is_strict_only &= piglit_passes != self.case.expect_fail;
            match (wrong.first(), self.case.expect_fail) {
                (None, true) => complaints
                    .push(format!("argument {argument} is right, and `expect_test_fail` says that it must not be")),
                (Some(&first), false) => {
                    let total = output.data.components();
                    let BufferElement { expected, actual, unwritten, .. } =
                        self.element(memory, position, output, first, true);
                    let place = if total == 1 { String::new() } else { format!(" at [{first}]") };
                    let what = if unwritten { "was never written" } else { "is wrong" };
                    complaints.push(format!("argument {argument} {what}{place}"));

                    let operands = self.inputs_at(first, total);
                    found.example.get_or_insert(Counterexample::plain(operands, expected, Some(actual)));
                    let elements = self.around(memory, position, output, &wrong);
                    found.buffers.push(WrongBuffer { argument, wrong: count, total, elements });
                }
                _ => {}
            }
        }
        Ok(match complaints.is_empty() {
            true if accepts_anything => {
                CaseResult::with(Status::Skip, "its tolerance accepts any result, so nothing could be judged")
            }
            true => CaseResult::default(),
            false => CaseResult {
                evidence: Finding::Memory(found).into(),
                ..CaseResult::with(Status::Fail, complaints.join("; "))
            },
        })
    }

    /// Piglit's outputs start as whatever the memory held, which is mostly zero.
    fn piglit_passes(&self, memory: &[Vec<u8>], position: usize, output: &Output, wrong: &[usize]) -> bool {
        wrong.iter().all(|&at| {
            let element = self.element(memory, position, output, at, true);
            let actual = if element.unwritten { Value::new(element.actual.ty, 0) } else { element.actual };
            Compare::Piglit.matches(&element.expected, &actual, output.tolerance)
        })
    }

    /// The first wrong components, among their neighbours.
    fn around(&self, memory: &[Vec<u8>], position: usize, output: &Output, wrong: &[usize]) -> Vec<BufferElement> {
        let total = output.data.components();
        let neighbours = |&at: &usize| at.saturating_sub(NEIGHBOURS_KEPT)..total.min(at + NEIGHBOURS_KEPT + 1);
        let shown = BTreeSet::from_iter(wrong.iter().take(WRONG_ELEMENTS_KEPT).flat_map(neighbours));
        shown
            .into_iter()
            .map(|at| self.element(memory, position, output, at, wrong.binary_search(&at).is_ok()))
            .collect()
    }

    /// The inputs that plausibly made one of `total` components: scalars, and those in step with it.
    fn inputs_at(&self, component: usize, total: usize) -> Vec<Operand> {
        let operand = |(position, index, argument): (usize, u32, &Argument)| {
            let data = argument.input().filter(|data| [1, total].contains(&data.components()))?;
            Some(Operand {
                name: format!("argument {index}"),
                value: data.read(&self.contents[position], component % data.components()),
            })
        };
        self.arguments().filter_map(operand).collect()
    }
}
