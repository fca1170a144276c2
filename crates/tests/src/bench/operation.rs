//! The operands and the right results for timing one operation of the library.

use clarith_arith::number::power_of_two;
use clarith_arith::operands::Random;
use clarith_arith::ops::{self, Operation, Strategy};
use clarith_arith::{Batch, IBig, Name, Tuple, Type, Value};
use clarith_core::backend::Backend;
use clarith_core::build_options::BuildOptions;
use clarith_core::device::{Device, DeviceKind};
use clarith_core::kernels;
use clarith_core::program::Program;
use clarith_lang::bench::kernels::OperationKernel;
use clarith_lang::bench::{Chain, Feedback, stride};
use clarith_lang::{Language, library};

use super::timing::TimedKernel;
use super::{Implementation, Measurement, Workload, table};

/// The device's own `fma` is one instruction.
const HARDWARE_UNROLLED: u64 = 64;

/// An operation in a one-word field is a few.
const ONE_WORD_UNROLLED: u64 = 16;

pub struct OperationWork {
    pub measurement: Measurement,
    pub chain: Chain,
    pub tuples: Vec<Tuple>,
    reference: Operation,
}

impl OperationWork {
    pub fn new(measurement: &Measurement, device: &Device) -> Self {
        let Measurement { operation, workload, function, .. } = *measurement;
        let benchmark = table::benchmark(operation).expect("only operations that are timed are planned");
        let unrolled = match (workload, device.kind, function) {
            (Workload::Chained, DeviceKind::Gpu, Some(Implementation::Hardware)) => HARDWARE_UNROLLED,
            (Workload::Chained, DeviceKind::Gpu, _) if measurement.bits() <= 64 && !operation.ty.is_native() => {
                ONE_WORD_UNROLLED
            }
            (Workload::Chained, DeviceKind::Gpu, _) => benchmark.unrolled,
            _ => 1,
        };
        let on_elements = measurement.is_on_elements().then(|| table::on_elements(operation));
        // Too many for a branch predictor to learn. A chain varies by itself.
        let count = if workload == Workload::Chained { 32 } else { 4096 };
        let mut random = Random::new(0, operation.name);
        Self {
            measurement: measurement.clone(),
            chain: Chain { feedback: benchmark.feedback, unrolled },
            tuples: (0..count).map(|_| operands(measurement, &mut random)).collect(),
            reference: on_elements.and_then(|name| ops::find(name, operation.ty)).unwrap_or(operation),
        }
    }

    pub fn job(&self, options: &BuildOptions, device: &Device) -> TimedKernel {
        let Measurement { backend, workload, function, .. } = self.measurement;
        let forced = match function {
            Some(Implementation::Hardware) => BuildOptions::default().with_macro("CLARITH_FORCE_HARD_FMA"),
            Some(Implementation::Software) => BuildOptions::default().with_macro("CLARITH_FORCE_SOFT_FMA"),
            _ => BuildOptions::default(),
        };
        let source = kernels::inlined_with_lines(&self.kernel(device.language()).source(), "bench");
        TimedKernel {
            program: Program::from_source(source, backend.options(&forced.then(options), device)),
            workload,
            inputs: Batch::of(&self.tuples).columns.into_iter().map(|column| column.bytes).collect(),
            shared: Vec::new(),
            tuples: self.tuples.len(),
            result_bytes: self.stored_type().bytes(),
            tuples_per_item: self.measurement.passing().lanes() as u64,
            unrolled: self.chain.unrolled,
            gpu_group: TimedKernel::USUAL_GPU_GROUP,
        }
    }

    fn kernel(&self, language: Language) -> OperationKernel {
        let it = &self.measurement;
        let include = if it.backend == Backend::Lanes {
            Some(library::LANES_HEADER.into())
        } else {
            library::include(it.operation)
        };
        OperationKernel {
            language,
            operation: it.operation,
            passing: it.passing(),
            prelude: include.unwrap_or_default() + &it.field_header(),
            call: it.call().unwrap_or_default(),
            reads_modulus: it.function == Some(Implementation::RunTime),
            chain: (it.workload == Workload::Chained).then_some(self.chain),
        }
    }

    /// A chain stores its last operand, and a stream its result.
    fn stored_type(&self) -> Type {
        match self.measurement.workload {
            Workload::Chained => self.measurement.operation.ty,
            Workload::Streaming => self.measurement.operation.result_type(),
        }
    }

    /// The bytes that the kernel must store for a tuple.
    pub fn expected(&self, tuple: usize, rounds: u64) -> Vec<u8> {
        let stored = match self.measurement.workload {
            Workload::Streaming => self.result(&self.tuples[tuple]),
            Workload::Chained => self.end_of_chain(self.tuples[tuple].clone(), rounds),
        };
        let mut bytes = Vec::new();
        stored.append_bytes(&mut bytes);
        bytes
    }

    fn result(&self, operands: &Tuple) -> Value {
        let answer = self.reference.answer(&Vec::from_iter(operands.values().cloned()), false);
        answer.expect("a benchmark keeps to the operands that its operation is defined for").value
    }

    fn end_of_chain(&self, mut operands: Tuple, rounds: u64) -> Value {
        let ty = self.measurement.operation.ty;
        let stride = stride(ty);
        let mut counter = operands[&Name::A].bits().clone();
        for _ in 0..rounds {
            counter += &stride;
            let result = self.result(&operands);
            let folded = result.bits() ^ result.bits() >> ty.bits();
            let next = Value::new(ty, if self.chain.feedback == Feedback::Result { folded } else { folded ^ &counter });
            if let Feedback::WithCounterAndDivisor(divisor) = self.chain.feedback {
                operands.insert(divisor, Value::new(ty, operands[&divisor].bits() ^ IBig::from(next.word() as u32)));
            }
            operands.insert(Name::A, next);
        }
        operands[&Name::A].clone()
    }

    /// For one operation of a stream. Every work-item reads the same modulus.
    pub fn bytes_moved(&self) -> f64 {
        let operation = self.measurement.operation;
        let read = operation.operands.iter().filter(|name| **name != Name::M).count() * operation.ty.bytes();
        (read + self.stored_type().bytes()) as f64
    }
}

/// Uniform over the full width, except where that would make the operation trivial.
fn operands(measurement: &Measurement, random: &mut Random) -> Tuple {
    let (operation, width) = (measurement.operation, measurement.operation.ty.bits());
    let mut bits = |name| match (operation.strategy, name, &measurement.modulus) {
        (_, Name::M, Some(modulus)) => modulus.clone(),
        // Just below 1, so that a chain neither overflows nor settles.
        (Strategy::Rounding, Name::B, _) => random.bits(8) + 0x3f7f_ff00,
        (Strategy::Rounding, ..) => random.bits(23) + 0x3f80_0000,
        (Strategy::Shift, Name::B, _) => random.below(width).into(),
        (Strategy::Quotient, Name::B, _) => random.bits(width / 2),
        (Strategy::Power, Name::B, _) => random.bits(width) | power_of_two(width - 1) | IBig::ONE,
        (.., Some(modulus)) => random.bits(width) % modulus,
        // Even factors would leave zero after a few rounds.
        (Strategy::Product | Strategy::Power, ..) => random.bits(width) | IBig::ONE,
        _ => random.bits(width),
    };
    operation.operands.iter().map(|&name| (name, Value::new(operation.ty, bits(name)))).collect()
}
