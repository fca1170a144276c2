//! One row of the comparison: the operands of a chain of `clarith bench`, and its judge.

use anyhow::{Result, ensure};
use clarith_arith::{IBig, Name, Type, Value};
use clarith_core::device::Device;
use clarith_lang::bench::{Application, stride};
use clarith_tests::bench::application::ApplicationWork;
use clarith_tests::bench::operation::OperationWork;
use clarith_tests::bench::timing::TimedKernel;
use clarith_tests::bench::{Implementation, Measurement};

enum Judge {
    Single(OperationWork),
    Real(ApplicationWork),
}

pub struct Task {
    pub name: &'static str,
    pub ty: Type,
    pub modulus: IBig,
    /// Each has three numbers, of which the last may be unused.
    pub tuples: Vec<[IBig; 3]>,
    /// The coordinates of the points that a sum takes in, or else a counter's stride.
    pub shared: Vec<IBig>,
    /// How many numbers each tuple ends with.
    pub results: usize,
    judge: Judge,
}

fn padded(numbers: impl Iterator<Item = IBig>) -> [IBig; 3] {
    let mut numbers = numbers.fuse();
    std::array::from_fn(|_| numbers.next().unwrap_or_default())
}

impl Task {
    pub fn new(measurement: &Measurement, device: &Device) -> Self {
        let (name, ty) = (measurement.operation.name, measurement.operation.ty);
        let modulus = measurement.modulus.clone().unwrap_or_default();
        if let Some(kernel) = Application::of(measurement.operation) {
            let work = ApplicationWork::new(measurement, kernel);
            let tuples = work.tuples.iter().map(|tuple| padded(tuple.iter().cloned())).collect();
            let shared = work.terms.iter().flat_map(|term| term.coordinates()).collect();
            return Self { name, ty, modulus, tuples, shared, results: kernel.results(), judge: Judge::Real(work) };
        }
        // The peers fix their modulus at build time too.
        let function = measurement.function.map(|_| Implementation::Fixed);
        let work = OperationWork::new(&Measurement { function, ..measurement.clone() }, device);
        let operands = work.tuples.iter().map(|tuple| tuple.iter().filter(|(name, _)| **name != Name::M));
        let tuples = operands.map(|operands| padded(operands.map(|(_, value)| value.number()))).collect();
        Self { name, ty, modulus, tuples, shared: vec![stride(ty)], results: 1, judge: Judge::Single(work) }
    }

    pub fn bytes<'a>(&self, numbers: impl IntoIterator<Item = &'a IBig>) -> Vec<u8> {
        let mut bytes = Vec::new();
        numbers.into_iter().for_each(|number| Value::new(self.ty, number.clone()).append_bytes(&mut bytes));
        bytes
    }

    /// clarith's own, with the operands in one buffer.
    pub fn job(&self, device: &Device) -> TimedKernel {
        let own = match &self.judge {
            Judge::Single(work) => work.job(&Default::default(), device),
            Judge::Real(work) => work.job(&Default::default(), device),
        };
        let inputs = vec![self.bytes(self.tuples.as_flattened())];
        TimedKernel { inputs, shared: self.bytes(self.shared.iter().chain([&IBig::ZERO])), tuples_per_item: 1, ..own }
    }

    pub fn is_one_word(&self) -> bool {
        self.modulus > IBig::ZERO && u64::try_from(&self.modulus).is_ok()
    }

    pub fn is_right(&self, tuple: usize, rounds: u64, result: &[u8]) -> bool {
        match &self.judge {
            Judge::Single(work) => work.expected(tuple, rounds) == result,
            Judge::Real(work) => work.is_right(tuple, rounds, result),
        }
    }

    /// Fails unless `results` are those of every tuple after `rounds`.
    pub fn verify(&self, library: &str, rounds: u64, results: &[u8]) -> Result<()> {
        let each = results.chunks(self.results * self.ty.bytes());
        let is_right =
            each.len() == self.tuples.len() && each.enumerate().all(|(at, it)| self.is_right(at, rounds, it));
        ensure!(is_right, "{library} gave wrong results");
        Ok(())
    }
}
