//! What a measurement computes: its operands, its chain, and the host's answer.

use clarith_arith::number::power_of_two;
use clarith_arith::operands::Random;
use clarith_arith::ops::{self, Feed, Operation, Strategy};
use clarith_arith::{Batch, IBig, Name, Tuple, Type, Value};
use clarith_core::build_options::BuildOptions;
use clarith_core::device::{Device, DeviceKind};
use clarith_core::emulation::EmulationError;
use clarith_core::kernels;

use super::timing::Job;
use super::{Function, Measurement, Workload, kernel};

/// The device's own `fma` is one instruction.
const HARDWARE_UNROLLED: u64 = 64;

/// What a counter advances by between fresh operands: the fraction of the golden ratio, repeated to fill the type.
pub fn stride(ty: Type) -> IBig {
    let words = [0x9e3779b97f4a7c15_u64, 0xf39cc0605cedc834, 0x1082276bf3a27251, 0xf86c6a11d0c18e95];
    words.into_iter().cycle().take(ty.bits().div_ceil(64)).fold(IBig::ZERO, |stride, word| (stride << 64) + word)
}

pub struct Work {
    pub measurement: Measurement,
    pub feed: Feed,
    /// Rounds in each turn of the chain's loop.
    pub unrolled: u64,
    pub tuples: Vec<Tuple>,
    reference: Operation,
}

impl Work {
    pub fn new(measurement: &Measurement, device: &Device) -> Self {
        let Measurement { operation, workload, function, .. } = *measurement;
        let benchmark = operation.benchmark.expect("only operations that are timed are planned");
        let unrolled = match (workload, device.kind, function) {
            (Workload::Chained, DeviceKind::Gpu, Some(Function::Hardware)) => HARDWARE_UNROLLED,
            (Workload::Chained, DeviceKind::Gpu, _) => benchmark.unrolled,
            _ => 1,
        };
        let on_elements = benchmark.on_elements.filter(|_| function.is_some_and(Function::is_on_elements));
        // Too many for a branch predictor to learn. A chain varies by itself.
        let count = if workload == Workload::Chained { 32 } else { 4096 };
        let mut random = Random::new(0, operation.name);
        Self {
            measurement: measurement.clone(),
            feed: benchmark.feed,
            unrolled,
            tuples: (0..count).map(|_| operands(measurement, &mut random)).collect(),
            reference: on_elements.and_then(|calls| ops::find(calls.meaning, operation.ty)).unwrap_or(operation),
        }
    }

    pub fn job(&self, options: &BuildOptions, device: &Device) -> Result<Job, EmulationError> {
        let Measurement { backend, workload, function, .. } = self.measurement;
        let forced = match function {
            Some(Function::Hardware) => BuildOptions::default().with_macro("CLARITH_FORCE_HARD_FMA"),
            Some(Function::Software) => BuildOptions::default().with_macro("CLARITH_FORCE_SOFT_FMA"),
            _ => BuildOptions::default(),
        };
        let source = kernels::inlined_with_lines(&kernel::source(self), "bench");
        Ok(Job {
            program: backend.prepare(source, &forced.then(options), device)?.program,
            workload,
            inputs: Batch::of(&self.tuples).columns.into_iter().map(|column| column.bytes).collect(),
            shared: Vec::new(),
            tuples: self.tuples.len(),
            result_bytes: self.stored_type().bytes(),
            tuples_per_item: self.measurement.passing().lanes() as u64,
            unrolled: self.unrolled,
            gpu_group: Job::USUAL_GPU_GROUP,
        })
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
            let next = Value::new(ty, if self.feed == Feed::Result { folded } else { folded ^ &counter });
            if let Feed::FreshDivisor(divisor) = self.feed {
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
