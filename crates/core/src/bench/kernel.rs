//! The OpenCL C of a measurement.

use clarith_arith::ops::Feed;
use clarith_arith::{Name, Type, Value};

use super::timing::KERNEL;
use super::work::{Work, stride};
use super::{Function, Measurement, Workload};
use crate::backend::Backend;
use crate::emit::{self, Code, Passing, Variable};
use crate::kernels::field_header;

impl Measurement {
    /// The statements that set `r`, if the library has the operation as this function.
    pub(super) fn call(&self) -> Option<&'static str> {
        let (operation, benchmark) = (self.operation, self.operation.benchmark?);
        match (self.function, self.backend == Backend::Lanes) {
            // A stream would time the conversions.
            (Some(Function::Field), _) if self.workload == Workload::Streaming => None,
            (Some(Function::Field), true) => benchmark.on_elements?.lanes_call,
            (Some(Function::Field), false) => Some(benchmark.on_elements?.call),
            (Some(Function::Fixed), _) if !benchmark.times_field_call => None,
            (Some(Function::Fixed), true) => operation.field_lanes_call,
            (Some(Function::Fixed), false) => operation.field_call,
            (_, true) => operation.lanes_call,
            (_, false) => Some(operation.call),
        }
    }

    pub(super) fn passing(&self) -> Passing {
        match (self.function == Some(Function::Field), self.backend == Backend::Lanes) {
            (true, true) => Passing::ElementLanes,
            (true, false) => Passing::Element,
            (false, true) => Passing::Lanes,
            (false, false) => Passing::Whole,
        }
    }
}

pub fn source(work: &Work) -> String {
    let it = &work.measurement;
    let operand = |name: Name| Variable::new(name, it.operation.ty, it.passing());
    let result = Variable::new(Name::R, it.operation.result_type(), it.passing());
    let stored = if it.workload == Workload::Chained { operand(Name::A) } else { result.clone() };
    let reads_modulus = it.function == Some(Function::RunTime);

    let mut code = Code::default();
    let header = if it.backend == Backend::Lanes { "lanes.h" } else { it.operation.header.unwrap_or_default() };
    code.verbatim(format!("#include \"clarith/{header}\""));
    if let Some(Ok(field)) = it.modulus.as_ref().filter(|_| !reads_modulus).map(|it| field_header("field", it)) {
        code.verbatim(field);
    }
    let input = |&name: &Name| format!("global const {} *in_{name}", operand(name).element());
    let mut parameters = Vec::from_iter(it.operation.operands.iter().map(input));
    parameters.extend([format!("global {} *out", stored.element()), "uint rounds".into()]);
    code.kernel(KERNEL, &parameters, |code| {
        for &name in it.operation.operands.iter().filter(|name| **name != Name::M || reads_modulus) {
            let value = match (name, it.passing()) {
                (Name::M, Passing::Lanes) => "clarith_lanes_splat(*in_m)".into(),
                (Name::M, _) => "*in_m".into(),
                _ => operand(name).in_buffer(&format!("in_{name}")),
            };
            operand(name).declare(code, &value);
        }
        let step = format!("uint carry = 0; {} r; {};", result.type_name(), it.call().unwrap_or_default());
        match it.workload {
            Workload::Streaming => code.line(step),
            Workload::Chained => chain(code, work, &step),
        }
        stored.store(code, "out");
    });
    code.finish()
}

/// The loop around `step`, which [`Work::expected`] repeats on the host.
fn chain(code: &mut Code, work: &Work, step: &str) {
    let operation = work.measurement.operation;
    let result = match operation.result_type() {
        ty if ty == operation.ty => "r",
        Type::Big(_) => "clarith_u256_xor(r.lo, r.hi)",
        _ => "clarith_u256_from_uint(r)",
    };
    if work.feed != Feed::Result {
        let stride = emit::literal(&Value::new(operation.ty, stride()));
        code.line(format!("clarith_u256 counter = a, stride = {stride};"));
    }
    let unrolled = work.unrolled;
    code.block(format!("CLARITH_IMPL_ROLLED for (uint done = 0; done < rounds; done += {unrolled})"), |code| {
        code.block(format!("CLARITH_IMPL_UNROLLED for (int k = 0; k < {unrolled}; k++)"), |code| {
            code.line(step);
            code.line(match work.feed {
                Feed::Result => format!("a = {result};"),
                _ => format!("counter = clarith_u256_add(counter, stride); a = clarith_u256_xor({result}, counter);"),
            });
            if let Feed::FreshDivisor(divisor) = work.feed {
                code.line(format!("{divisor}.limb[0] ^= a.limb[0];"));
            }
        });
    });
}
