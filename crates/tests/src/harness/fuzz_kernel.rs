//! Random programs in one kernel, since compiling is the cost. Each has operands of its own.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use clarith_arith::programs::{FuzzCase, Lanes, ValueType, WorkSize};
use clarith_arith::{Column, Name, Type};
use clarith_core::backend::Backend;
use clarith_core::build_options::{BuildOptions, Switch};
use clarith_core::device::Device;
use clarith_core::oclgrind;
use clarith_core::program::Program;
use clarith_core::worker::protocol::{Argument, Launch};
use clarith_core::worker::{Session, WorkerError};
use clarith_lang::emit::{self, Code};

use crate::harness::{Subject, UNWRITTEN};

pub const KERNEL: &str = "fuzz";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Direction {
    Out,
    In,
}

/// A kernel has one for each type of result, and one for each type of operand.
type Buffer = (Direction, Type);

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
        let newest = operations.max_by_key(|it| it.language).map(|it| Subject::of(it, Backend::Auto));
        let (buffers, results) = Default::default();
        let mut fuzz_kernel = Self { source: String::new(), size: fuzz_cases[0].size, buffers, results, newest };

        let mut statements = Vec::new();
        for (number, fuzz_case) in fuzz_cases.iter().enumerate() {
            let name = if fuzz_cases.len() == 1 { "f".into() } else { format!("f{number}") };
            fuzz_kernel.source += &(emit::function(&fuzz_case.program, &name) + "\n");
            statements.push(fuzz_kernel.add_call(fuzz_case, &name));
        }
        let parameter = |&(direction, ty): &Buffer| match direction {
            Direction::Out => format!("global {ty} *out_{ty}"),
            Direction::In => format!("global const {ty} *in_{ty}"),
        };
        let mut code = Code::default();
        let parameters = Vec::from_iter(fuzz_kernel.buffers.keys().map(parameter));
        code.kernel(KERNEL, &parameters, |code| statements.iter().for_each(|statement| code.line(statement)));
        fuzz_kernel.source += &code.finish();
        fuzz_kernel
    }

    /// Finds room for the fuzz case's numbers, and returns the statement that runs it.
    fn add_call(&mut self, fuzz_case: &FuzzCase, name: &str) -> String {
        let mut arguments = Vec::new();
        for (&value_type, lanes) in fuzz_case.program.inputs.iter().zip(&fuzz_case.operands) {
            let (ValueType { ty, width }, start) =
                (value_type, self.append((Direction::In, value_type.ty), lanes).start);
            arguments.push(match width {
                1 => format!("in_{ty}[clarith_i{}]", plus(start)),
                _ => format!("vload{width}(clarith_i, in_{ty}{})", plus(start)),
            });
        }
        let ValueType { ty, width } = fuzz_case.program.root.value_type;
        let place = self.append((Direction::Out, ty), &fuzz_case.expected);
        let (call, offset) = (format!("{name}({})", arguments.join(", ")), plus(place.start));
        self.results.push((ty, place));
        match width {
            1 => format!("out_{ty}[clarith_i{offset}] = {call};"),
            _ => format!("vstore{width}({call}, clarith_i, out_{ty}{offset});"),
        }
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

    /// What it needs besides a user's `options`, or why the device cannot run it. Random programs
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
            return Err(WorkerError::Complaint(complaint));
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

fn plus(offset: usize) -> String {
    if offset == 0 { String::new() } else { format!(" + {offset}") }
}
