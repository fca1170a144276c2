//! Running many random programs in one kernel, since compiling a kernel costs far more than running it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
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
use clarith_lang::Language;
use clarith_lang::opencl::operations;
use clarith_lang::programs::kernel::{Buffer, PlacedProgram, kernel};
pub use clarith_lang::programs::kernel::{Direction, KERNEL};
use clarith_ptx::{Module, Place, Simulator, UnspecifiedResults};

use super::{Subject, UNWRITTEN};

/// A random program's loops are short, so a warp that takes longer has been made endless by shrinking.
const STEP_LIMIT: u64 = 1 << 20;

/// What the simulator made of a kernel's PTX.
pub struct SimulatedPrograms {
    pub results: Vec<Lanes>,
    /// The first instruction to which PTX gives no one answer. Without one, a card must agree.
    pub unspecified: Option<(Place, &'static str)>,
}

pub struct FuzzKernel {
    language: Language,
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
    pub fn new(fuzz_cases: &[FuzzCase], language: Language) -> Self {
        let operations = fuzz_cases.iter().flat_map(|fuzz_case| fuzz_case.program.root.operations());
        let newest = operations
            .filter(|it| !it.is_only_in_cuda())
            .max_by_key(|it| operations::first_version(*it))
            .filter(|_| language == Language::OpenCl)
            .map(|it| Subject::of(it, Backend::Auto));
        let (buffers, results) = Default::default();
        let mut fuzz_kernel =
            Self { language, source: String::new(), size: fuzz_cases[0].size, buffers, results, newest };

        let placed = Vec::from_iter(fuzz_cases.iter().map(|fuzz_case| fuzz_kernel.place(fuzz_case)));
        fuzz_kernel.source =
            kernel(&placed, fuzz_kernel.buffers.keys().copied(), fuzz_kernel.size.holds_results, language);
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
        let language =
            if self.language == Language::Cuda { options.cpp_20_unless_chosen() } else { language.unwrap_or_default() };
        Ok(BuildOptions::default().with(Switch::NoWarnings).then(&language))
    }

    /// The line of its source that stores a program's result. `None` if that program is its only one.
    pub fn line_of(&self, position: usize) -> Option<usize> {
        let stores = self.source.lines().zip(1..).filter(|(line, _)| line.trim_start().starts_with("out_"));
        stores.map(|(_, number)| number).nth(position).filter(|_| self.results.len() > 1)
    }

    pub fn program(&self, options: &BuildOptions, device: &Device) -> Result<Program, WorkerError> {
        let own = self.own_options(options, device).map_err(WorkerError::Refused)?;
        Ok(Program::from_source(self.source.clone(), own.then(options)))
    }

    /// Each program's results. Some drivers compile at the launch, so `limit` is for that too.
    pub fn run(&self, session: &mut Session, program: &Program, limit: Duration) -> Result<Vec<Lanes>, WorkerError> {
        let argument = |(direction, column): (Direction, Column)| match direction {
            Direction::Out => Argument::output(column.bytes.len(), UNWRITTEN),
            Direction::In => Argument::input(column.bytes),
        };
        let WorkSize { items, group, .. } = self.size;
        let launch = Launch::linear(KERNEL, self.buffers().map(argument).collect(), items as u64, group as u64);

        session.build_alone(program, limit)?;
        let launched = session.launch_within(program, Launch { may_shrink_group: false, ..launch }, limit)?;
        if let Some(complaint) = oclgrind::complaint(session) {
            return Err(WorkerError::Mistake(complaint));
        }
        self.results_in(launched.returned.into_iter().map(|bytes| bytes.into_vec())).ok_or_else(WorkerError::garbled)
    }

    /// Runs the kernel's `ptx` inside this process. `None` if the simulator stops.
    pub fn simulate(&self, ptx: &str) -> Option<SimulatedPrograms> {
        let contents = |(direction, column): (Direction, Column)| match direction {
            Direction::Out => vec![UNWRITTEN; column.bytes.len()],
            Direction::In => column.bytes,
        };
        let (module, mut memory) = (Arc::new(Module::parse(ptx).ok()?), Vec::from_iter(self.buffers().map(contents)));
        let arguments = memory.iter_mut().map(|bytes| clarith_ptx::Argument::Buffer { window: 0..bytes.len(), bytes });
        let launch = clarith_ptx::Launch {
            step_limit: STEP_LIMIT,
            ..clarith_ptx::Launch::new(
                KERNEL,
                [(self.size.items / self.size.group) as u32, 1, 1],
                [self.size.group as u32, 1, 1],
            )
        };
        let mut watcher = UnspecifiedResults::default();
        Simulator::new(module.clone()).launch_watched(&launch, &mut Vec::from_iter(arguments), &mut watcher).ok()?;
        Some(SimulatedPrograms { results: self.results_in(memory.into_iter())?, unspecified: watcher.first(&module) })
    }

    /// Each program's results, from the bytes of the buffers after a launch.
    fn results_in(&self, buffers: impl Iterator<Item = Vec<u8>>) -> Option<Vec<Lanes>> {
        let mut returned = BTreeMap::new();
        for (&(direction, ty), bytes) in self.buffers.keys().zip(buffers) {
            returned.insert((direction, ty), Column { name: Name::R, ty, bytes }.map_words(|word| ty.number(word)));
        }
        let lanes = |(ty, place): &(Type, Range<usize>)| returned.get(&(Direction::Out, *ty))?.get(place.clone());
        self.results.iter().map(|result| lanes(result).map(Lanes::from)).collect()
    }
}
