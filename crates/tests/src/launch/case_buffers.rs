//! Launching one case of a suite. Its arguments are sent with guard bytes around each buffer.

use clarith_arith::Value;
use clarith_arith::operands::Random;
use clarith_core::device::Device;
use clarith_core::oclgrind;
use clarith_core::worker::protocol::{self, Buffer, Image, Launch};
use clarith_core::worker::{Mistake, Session, WorkerError};

use super::compile::CompiledSuite;
use super::errors::{Stopped, result_of_error};
use crate::compare::{Compare, wrong_value};
use crate::harness::UNWRITTEN;
use crate::report::{CaseResult, Overrun, OverrunPlace, Status};
use crate::suite::{Argument, Case, Fill, Output};

/// The guard on each side of a buffer, in which a stray write is seen and spoils nothing. Its size is a multiple of any
/// device's alignment for sub-buffers.
const GUARD_BYTES: usize = 4096;

pub struct CaseBuffers<'a> {
    pub case: &'a Case,
    pub compare: Compare,
    /// What each argument holds before the launch.
    pub contents: Vec<Vec<u8>>,
    /// The positions of the inputs that the kernel may write to.
    pub scratch: Vec<usize>,
}

/// What a launch left behind.
#[derive(Default)]
pub struct Launched {
    /// What each argument held afterwards.
    pub memory: Vec<Vec<u8>>,
    pub overruns: Vec<Overrun>,
    /// Oclgrind's.
    pub complaint: Option<Mistake>,
    pub printed: String,
}

/// Each argument has its own, or else a kernel that copies one guard to another would pass.
fn guard_byte(position: usize) -> u8 {
    0xc3 ^ (position as u8).wrapping_mul(29)
}

/// For each value that the output lists, one that does not pass for it, if there is any.
pub(super) fn wrong_values(Output { data, tolerance, .. }: &Output) -> impl Iterator<Item = Option<Value>> {
    let listed: &[u8] = if let Fill::Listed(listed) = &data.fill { listed } else { &[] };
    listed.chunks_exact(data.ty.bytes()).map(|expected| wrong_value(&Value::from_bytes(data.ty, expected), *tolerance))
}

/// An output starts out wrong, so that a kernel cannot pass by leaving it alone.
fn prefill(output: &Output) -> Vec<u8> {
    if output.is_simulated() {
        return vec![UNWRITTEN; output.data.size()];
    }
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

    /// Each with its position and its index.
    pub(super) fn arguments(&self) -> impl Iterator<Item = (usize, u32, &'a Argument)> {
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

    /// Launches once. The inner error is the result of a case that gave nothing to judge.
    pub fn launch(
        &self,
        session: &mut Session,
        compiled: &CompiledSuite,
    ) -> Result<Result<Launched, CaseResult>, Stopped> {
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
                return Ok(Err(CaseResult::with(Status::Skip, error.to_string())));
            }
            Err(error) => return result_of_error(error, session).map(Err),
        };
        let complaint = oclgrind::complaint(session).filter(|_| self.compare == Compare::Strict);
        let printed = session.take_printed();
        // A write that reached the far edge of its guard may have gone on into the worker's heap.
        if overruns.iter().any(|overrun| overrun.place != OverrunPlace::Input && overrun.bytes > GUARD_BYTES / 2) {
            session.restart();
        }
        Ok(Ok(Launched { memory, overruns, complaint, printed }))
    }

    fn remove_guards(&self, mut memory: Vec<Vec<u8>>) -> Option<(Vec<Vec<u8>>, Vec<Overrun>)> {
        let mut overruns = Vec::new();
        for (position, index, argument) in self.arguments() {
            let (returned, sent) = (memory.get_mut(position)?, &self.contents[position]);
            if self.compare == Compare::Strict && matches!(argument, Argument::Memory { image: None, .. }) {
                let (before, rest) = returned.split_at_checked(GUARD_BYTES)?;
                let (inside, after) = rest.split_at_checked(sent.len())?;
                let is_changed = |byte: &u8| *byte != guard_byte(position);
                let is_only_input = argument.output().is_none() && !self.scratch.contains(&position);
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
}
