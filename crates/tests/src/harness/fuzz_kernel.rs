//! Running many random programs in one kernel, since compiling a kernel costs far more than running it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use clarith_arith::programs::{FuzzCase, Lanes, WorkSize};
use clarith_arith::{Column, Name, Type};
use clarith_core::backend::Backend;
use clarith_core::build_options::{BuildOptions, Switch};
use clarith_core::device::Device;
use clarith_core::oclgrind;
use clarith_core::program::Program;
use clarith_core::worker::protocol::{Argument, Launch};
use clarith_core::worker::{Session, WorkerError};
use clarith_lang::opencl::fuzz::{Buffer, PlacedProgram};
pub use clarith_lang::opencl::fuzz::{Direction, KERNEL};
use clarith_lang::opencl::{self, operations};

use super::{Subject, UNWRITTEN};

pub struct FuzzKernel {
    pub source: String,
    pub size: WorkSize,
    /// In the order of the kernel's arguments. An output holds what is expected of it.
    buffers: BTreeMap<Buffer, Lanes>,
    /// Where each program's results are.
    results: Vec<(Type, Range<usize>)>,
    /// The operation that needs the newest OpenCL C.
    newest: Option<Subject>,
}

impl FuzzKernel {
    /// There is at least one fuzz case, and all have one work size.
    pub fn new(fuzz_cases: &[FuzzCase]) -> Self {
        let operations = fuzz_cases.iter().flat_map(|fuzz_case| fuzz_case.program.root.operations());
        let newest =
            operations.max_by_key(|it| operations::first_version(*it)).map(|it| Subject::of(it, Backend::Auto));
        let (buffers, results) = Default::default();
        let mut fuzz_kernel = Self { source: String::new(), size: fuzz_cases[0].size, buffers, results, newest };

        let placed = Vec::from_iter(fuzz_cases.iter().map(|fuzz_case| fuzz_kernel.place(fuzz_case)));
        fuzz_kernel.source = opencl::fuzz::kernel(&placed, fuzz_kernel.buffers.keys().copied());
        fuzz_kernel
    }

    /// Finds room in the buffers for the fuzz case's operands and results.
    fn place<'a>(&mut self, fuzz_case: &'a FuzzCase) -> PlacedProgram<'a> {
        let FuzzCase { program, operands, expected, .. } = fuzz_case;
        let inputs = program.inputs.iter().zip(operands);
        let input_offsets = inputs.map(|(input, lanes)| self.append((Direction::In, input.ty), lanes).start).collect();
        let ty = program.root.value_type.ty;
        let place = self.append((Direction::Out, ty), expected);
        self.results.push((ty, place.clone()));
        PlacedProgram { program, input_offsets, result_offset: place.start }
    }

    fn append(&mut self, buffer: Buffer, lanes: &[i128]) -> Range<usize> {
        let numbers = self.buffers.entry(buffer).or_default();
        numbers.extend(lanes);
        numbers.len() - lanes.len()..numbers.len()
    }

    /// The kernel's arguments. An output holds what is expected of it.
    pub fn buffers(&self) -> impl Iterator<Item = (Direction, Column)> {
        let column = |ty, lanes: &Lanes| Column::of_words(Name::R, ty, lanes.iter().map(|&number| number as u64));
        self.buffers.iter().map(move |(&(direction, ty), lanes)| (direction, column(ty, lanes)))
    }

    /// The build options that it needs besides a user's `options`, or why the device cannot run it. Random programs
    /// are full of what compilers warn of, such as comparisons that always hold.
    pub fn own_options(&self, options: &BuildOptions, device: &Device) -> Result<BuildOptions, String> {
        let language = self.newest.as_ref().map(|subject| subject.language_option(options, device)).transpose()?;
        Ok(BuildOptions::default().with(Switch::NoWarnings).then(&language.unwrap_or_default()))
    }

    /// Each program's results. Some drivers compile at the launch, so `limit` is for that too.
    pub fn run(
        &self,
        session: &mut Session,
        options: &BuildOptions,
        limit: Duration,
    ) -> Result<Vec<Lanes>, WorkerError> {
        let own = self.own_options(options, session.device()).map_err(WorkerError::Refused)?;
        let program = Program::from_source(self.source.clone(), own.then(options));
        let argument = |(direction, column): (Direction, Column)| match direction {
            Direction::Out => Argument::output(column.bytes.len(), UNWRITTEN),
            Direction::In => Argument::input(column.bytes),
        };
        let WorkSize { items, group } = self.size;
        let launch = Launch::linear(KERNEL, self.buffers().map(argument).collect(), items as u64, group as u64);

        session.build_alone(&program, limit)?;
        let launched = session.launch_within(&program, Launch { may_shrink_group: false, ..launch }, limit)?;
        if let Some(complaint) = oclgrind::complaint(session) {
            return Err(WorkerError::Mistake(complaint));
        }
        let mut returned = BTreeMap::new();
        for (&(direction, ty), bytes) in self.buffers.keys().zip(launched.returned) {
            let column = Column { name: Name::R, ty, bytes: bytes.into_vec() };
            returned.insert((direction, ty), column.map_words(|word| ty.number(word)));
        }
        let lanes = |(ty, place): &(Type, Range<usize>)| returned.get(&(Direction::Out, *ty))?.get(place.clone());
        self.results.iter().map(|result| lanes(result).map(Lanes::from).ok_or_else(WorkerError::garbled)).collect()
    }
}
