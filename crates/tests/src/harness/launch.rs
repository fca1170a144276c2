//! Sending batches to a harness through shared memory, and taking the results back.

use std::time::Duration;

use clarith_arith::{Batch, Column, Name, Type};
use clarith_core::oclgrind;
use clarith_core::worker::protocol::{Argument, Launch, Region};
use clarith_core::worker::{Session, SharedFile, WorkerError};
use rayon::prelude::*;

use super::{BatchResults, GROUP_SIZE, Harness, InitialValue, KERNEL, Parameter, TestCall, UNWRITTEN, Variant};

/// One launch.
#[derive(Clone, Copy)]
pub struct HarnessLaunch<'a> {
    /// The test call's position in the harness.
    pub test_call: usize,
    /// They follow each other in the buffers. Each fills a whole number of work-items, and the
    /// tuples of a work-item agree in their scalar operands.
    pub batches: &'a [&'a Batch],
    /// A power of two. It is lowered where the device or the kernel cannot do as many, and in CUDA raised to a warp.
    pub group: usize,
    pub limit: Duration,
}

pub struct HarnessOutput {
    /// One for each batch.
    pub results: Vec<BatchResults>,
    /// The device's own time.
    pub seconds: f64,
    pub group: usize,
}

/// Where one of the test call's buffers lies in the shared memory.
struct SharedBuffer {
    parameter: Parameter,
    ty: Type,
    start: usize,
}

impl SharedBuffer {
    fn offset(&self, row: usize) -> u64 {
        (self.start + row * self.ty.bytes()) as u64
    }
}

impl Harness {
    /// Builds the program and launches it on nothing, since some drivers compile only then.
    pub fn warm_up(&self, session: &mut Session) -> Result<(), WorkerError> {
        self.warm_up_in(session, GROUP_SIZE)
    }

    /// Warms up in every size of group that a sweep uses.
    pub fn warm_up_for_sweep(&self, session: &mut Session) -> Result<(), WorkerError> {
        self.test_calls[0].group_sizes().iter().try_for_each(|&group| self.warm_up_in(session, group))
    }

    fn warm_up_in(&self, session: &mut Session, group: usize) -> Result<(), WorkerError> {
        let limit = session.pool().limits.build;
        match self.run_once(session, HarnessLaunch { test_call: 0, batches: &[], group, limit }, &self.test_calls[0]) {
            Err(WorkerError::Timeout { limit, .. }) => {
                Err(WorkerError::Timeout { doing: "building the program".into(), limit })
            }
            outcome => outcome.map(drop),
        }
    }

    /// A call that may leave part of a result as it was is launched from [both initial values](InitialValue).
    pub fn run(&self, session: &mut Session, request: HarnessLaunch) -> Result<HarnessOutput, WorkerError> {
        let test_call = &self.test_calls[request.test_call];
        let mut output = self.run_once(session, request, test_call)?;
        if test_call.subject.may_keep_start() {
            let complement =
                test_call.with_variant(Variant { start: InitialValue::Complement, ..test_call.variant.clone() });
            for (first, second) in output.results.iter_mut().zip(self.run_once(session, request, &complement)?.results)
            {
                first.broken_guards.iter_mut().zip(second.broken_guards).for_each(|(broken, too)| *broken |= too);
                first.from_complement = Some(second.outputs).filter(|outputs| *outputs != first.outputs);
            }
        }
        Ok(output)
    }

    fn run_once(
        &self,
        session: &mut Session,
        request: HarnessLaunch,
        test_call: &TestCall,
    ) -> Result<HarnessOutput, WorkerError> {
        let mut rows = 0;
        let mut parts = Vec::new();
        for &batch in request.batches {
            parts.push((rows, batch));
            rows += batch.rows();
        }
        let (launch, places) = self.lay_out(&request, test_call, rows, session);

        let shared = session.shared_memory(&self.program)?;
        shared.reserve(launch.shared_bytes())?;
        parts.par_iter().try_for_each(|&(row, batch)| write_inputs(shared, &places, row, batch))?;

        let launched = session.launch_within(&self.program, launch, request.limit)?;
        let results = {
            let shared = session.shared_memory(&self.program)?;
            let read = |&(row, batch): &(usize, &Batch)| read_results(shared, &places, row, batch.rows());
            parts.par_iter().map(read).collect::<Result<_, WorkerError>>()?
        };
        if let Some(complaint) = oclgrind::complaint(session) {
            return Err(WorkerError::Mistake(complaint));
        }
        let group = launched.grid.local.map_or(1, |[group, ..]| group as usize);
        Ok(HarnessOutput { results, seconds: launched.seconds.iter().sum(), group })
    }

    fn lay_out(
        &self,
        request: &HarnessLaunch,
        test_call: &TestCall,
        rows: usize,
        session: &Session,
    ) -> (Launch, Vec<SharedBuffer>) {
        let (items, invocation) = (rows / test_call.tuples_per_item(), test_call.invocation());
        let (mut arguments, mut places, mut end) = (Vec::new(), Vec::new(), 0);
        for &parameter in &self.parameters {
            arguments.push(
                match (test_call.word(parameter, request.test_call, items), invocation.buffer_type(parameter)) {
                    (Some(word), _) => Argument::uint(word),
                    (None, Some(ty)) if rows > 0 => {
                        let bytes = end..end + rows * ty.bytes();
                        places.push(SharedBuffer { parameter, ty, start: bytes.start });
                        end = bytes.end;
                        let fill = (!matches!(parameter, Parameter::Input(_))).then_some(UNWRITTEN);
                        Argument::Shared(Region { bytes, fill })
                    }
                    // OpenCL has no empty buffer.
                    _ => Argument::input(vec![0]),
                },
            );
        }
        let group =
            session.device().largest_group(request.group.max(test_call.subject.language().least_group()) as u64);
        (Launch::linear(KERNEL, arguments, items.max(1) as u64, group), places)
    }
}

fn write_inputs(
    shared: &SharedFile,
    places: &[SharedBuffer],
    first_row: usize,
    batch: &Batch,
) -> Result<(), WorkerError> {
    places.iter().try_for_each(|place| match place.parameter {
        Parameter::Input(name) => shared.write_at(&batch[name].bytes, place.offset(first_row)),
        _ => Ok(()),
    })
}

fn read_results(
    shared: &SharedFile,
    places: &[SharedBuffer],
    first_row: usize,
    rows: usize,
) -> Result<BatchResults, WorkerError> {
    let read = |place: &SharedBuffer, name: Name| {
        let mut bytes = vec![0; rows * place.ty.bytes()];
        shared.read_at(&mut bytes, place.offset(first_row)).map(|()| Column { name, ty: place.ty, bytes })
    };
    let mut results = BatchResults { outputs: Batch::default(), broken_guards: Vec::new(), from_complement: None };
    for place in places {
        match place.parameter {
            Parameter::Output(name) => results.outputs.columns.push(read(place, name)?),
            Parameter::BrokenGuards => {
                // A call that returned early left its result unwritten, and that is its fault.
                let unwritten = u32::from_le_bytes([UNWRITTEN; 4]);
                let broken = |word: u64| Some(word as u32).filter(|&word| word != unwritten).unwrap_or(0);
                results.broken_guards = read(place, Name::R)?.map_words(broken);
            }
            _ => {}
        }
    }
    Ok(results)
}
