//! What a measurement computes: its operands, its chain, and the host's answer.

use ruint::uint;

use super::timing::Job;
use super::{Form, Measurement, Workload, kernel};
use crate::backend::Backend;
use crate::device::{Device, DeviceKind};
use crate::emulation::EmulationError;
use crate::includes;
use crate::operands::Random;
use crate::ops::{self, Aim, Operands, Operation, Slot};
use crate::value::{Bits, Type, Value};

/// What a counter advances by between fresh operands: the fraction of the golden ratio.
pub const STRIDE: Bits = uint!(0x9e3779b97f4a7c15_f39cc0605cedc834_1082276bf3a27251_f86c6a11d0c18e95_U256);

/// How a chain makes its next `a` from a result. The halves of a wide result are first xored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feed {
    Result,
    /// The result xor a counter, where results alone would shrink or repeat.
    Fresh,
    /// The same, with its low limb xored into the divisor, so that each division starts anew.
    FreshDivisor(Slot),
}

pub struct Work {
    pub measurement: Measurement,
    pub feed: Feed,
    /// Rounds in each turn of the chain's loop.
    pub unrolled: u64,
    pub tuples: Vec<Operands>,
    reference: Operation,
}

impl Work {
    pub fn new(measurement: &Measurement, device: &Device) -> Self {
        let operation = measurement.operation;
        let is_chained = measurement.workload == Workload::Chained;
        let feed = match (operation.aim, operation.name) {
            _ if operation.ty != Type::U256 => Feed::Result,
            (Aim::Quotient, _) => Feed::FreshDivisor(Slot::B),
            (Aim::WideQuotient, _) => Feed::FreshDivisor(Slot::C),
            (Aim::Bits | Aim::Shift | Aim::CommonFactor | Aim::Root, _) | (_, "mulhi" | "cmp" | "scmp") => Feed::Fresh,
            _ => Feed::Result,
        };
        // On a GPU the loop's own instructions compete with those of a short operation.
        let unrolled = match (operation.name, is_chained && device.kind == DeviceKind::Gpu) {
            ("add" | "sub" | "clarith_hadd" | "clarith_rhadd", true) => 64,
            (_, true) if measurement.form == Some(Form::Hardware) => 64,
            ("mul" | "mul_wide", true) => 4,
            _ => 1,
        };
        // Loading and storing a field's elements cancels whatever radix they have.
        let meaning = match (measurement.form, operation.name) {
            (Some(Form::Field), "montmul") => ops::find("mulmod", operation.ty),
            (Some(Form::Field), "montsqr") => ops::find("sqrmod", operation.ty),
            _ => None,
        };
        // Too many for a branch predictor to learn. A chain varies by itself.
        let count = if is_chained { 32 } else { 4096 };
        let mut random = Random::new(0, operation.name);
        let tuples = (0..count).map(|_| operands(measurement, &mut random)).collect();
        Self { measurement: *measurement, feed, unrolled, tuples, reference: meaning.unwrap_or(operation) }
    }

    pub fn job(&self, options: &str, device: &Device) -> Result<Job, EmulationError> {
        let Measurement { operation, backend, workload, form, .. } = self.measurement;
        let forced = match form {
            Some(Form::Hardware) => "-DCLARITH_FORCE_HARD_FMA",
            Some(Form::Software) => "-DCLARITH_FORCE_SOFT_FMA",
            _ => "",
        };
        let source = includes::inline_library(&kernel::source(self), "bench");
        let input = |&slot: &Slot| {
            let values = self.tuples.iter().map(|tuple| tuple[slot].to_le_bytes::<32>());
            values.flat_map(|bytes| bytes.into_iter().take(operation.ty.bytes())).collect()
        };
        Ok(Job {
            program: backend.prepare(source, &format!("{forced} {options}"), device)?.program,
            workload,
            inputs: operation.slots.iter().map(input).collect(),
            tuples: self.tuples.len(),
            result_bytes: self.stored_type().bytes(),
            tuples_per_item: if backend == Backend::Lanes { 8 } else { 1 },
            unrolled: self.unrolled,
        })
    }

    /// A chain stores its last operand, and a stream its result.
    pub fn stored_type(&self) -> Type {
        match self.measurement.workload {
            Workload::Chained => self.measurement.operation.ty,
            Workload::Streaming => self.measurement.operation.result_type(),
        }
    }

    /// The bytes that the kernel must store for a tuple.
    pub fn expected(&self, tuple: usize, rounds: u64) -> Vec<u8> {
        let mut operands = self.tuples[tuple];
        let stored = match self.measurement.workload {
            Workload::Streaming => self.result(&operands),
            Workload::Chained => {
                let mut counter = operands[Slot::A];
                for _ in 0..rounds {
                    counter = counter.wrapping_add(STRIDE);
                    self.advance(&mut operands, counter);
                }
                Value::of(self.stored_type(), operands[Slot::A])
            }
        };
        let mut bytes = Vec::new();
        stored.append_bytes(&mut bytes);
        bytes
    }

    fn result(&self, operands: &Operands) -> Value {
        let slots = self.reference.slots;
        let arguments = [0, 1, 2].map(|at| slots.get(at).map_or(Bits::ZERO, |&slot| operands[slot]));
        let answer = self.reference.evaluate_in_bulk(arguments, false);
        answer.expect("a benchmark keeps to the operands that its operation is defined for").value
    }

    fn advance(&self, operands: &mut Operands, counter: Bits) {
        let result = self.result(operands);
        let folded = result.low() ^ Bits::from(result.bits >> 256_usize);
        operands[Slot::A] = if self.feed == Feed::Result { folded } else { folded ^ counter };
        if let Feed::FreshDivisor(divisor) = self.feed {
            let low_limb = operands[Slot::A] & Bits::from(u32::MAX);
            operands[divisor] ^= low_limb;
        }
    }

    /// For one operation of a stream. Every work-item reads the same modulus.
    pub fn bytes_moved(&self) -> f64 {
        let operation = self.measurement.operation;
        let read = operation.slots.iter().filter(|slot| **slot != Slot::M).count() * operation.ty.bytes();
        (read + self.stored_type().bytes()) as f64
    }

    /// The 32-bit products in the textbook method, where one that needs only its low half counts
    /// as half. An operation that has none counts as one.
    pub fn multiplies(&self) -> f64 {
        let power = |square: u32, product: u32| 252 * square + 78 * product;
        f64::from(match self.measurement.operation.name {
            "mul_word" | "div_word" | "mod_word" => 8,
            "sqr" => 18,
            "div" | "mod" | "sdiv" | "smod" | "isqrt" => 20,
            "mul" => 32,
            "sqr_wide" => 36,
            "mul_wide" | "mulhi" => 64,
            "mont_leave" | "div_wide" | "mod_wide" => 68,
            "montsqr" | "sqrmod" => 104,
            "montmul" | "mulmod" | "mont_enter" => 132,
            "gcd" => 18 * 36,
            "invmod" => 18 * 90,
            "pow" => power(18, 32),
            "powmod" => power(104, 132),
            _ => 1,
        })
    }
}

/// Uniform over the full width, except where that would make the operation trivial.
fn operands(measurement: &Measurement, random: &mut Random) -> Operands {
    let operation = measurement.operation;
    let modulus = measurement.modulus.unwrap_or_default();
    Operands(Slot::ALL.map(|slot| match (operation.aim, slot) {
        (_, Slot::M) => modulus,
        // Just below 1, so that a chain neither overflows nor settles.
        (Aim::Rounding, Slot::B) => Bits::from(0x3f7f_ff00) | random.bits(8),
        (Aim::Rounding, _) => Bits::from(0x3f80_0000) | random.bits(23),
        (Aim::Shift, Slot::B) => random.bits(8),
        (Aim::Quotient, Slot::B) => random.bits(128),
        (Aim::Power, Slot::B) => random.bits(256) | Bits::ONE << 255_usize | Bits::ONE,
        _ if !modulus.is_zero() => random.bits(256) % modulus,
        // Even factors would leave zero after a few rounds.
        (Aim::Product | Aim::Power, _) => random.bits(256) | Bits::ONE,
        _ => random.bits(operation.ty.bits()),
    }))
}
