//! The OpenCL C of a measurement.

use clarith_arith::ops::Feed;
use clarith_arith::{Name, Type, Value};
use clarith_core::backend::Backend;
use clarith_lang::emit::{self, Code, Passing, Variable};

use super::timing::KERNEL;
use super::work::{Work, stride};
use super::{Function, Measurement, Workload};
use crate::harness::library::{LANES_HEADER, field_for, in_field};

impl Measurement {
    /// The statements that set `r`, if the library has the operation as this function.
    pub(super) fn call(&self) -> Option<String> {
        let (operation, benchmark) = (self.operation, self.operation.benchmark?);
        let has_lanes = self.backend == Backend::Lanes;
        match self.function {
            _ if has_lanes && operation.ty != Type::U256 => None,
            // A stream would time the conversions.
            Some(Function::Field | Function::Limbs) if self.workload == Workload::Streaming => None,
            Some(Function::Field | Function::Limbs) => Some(in_field(benchmark.on_elements?.call, has_lanes)),
            Some(Function::Fixed) => {
                let call =
                    operation.field_call.filter(|call| benchmark.times_field_call && (call.has_lanes || !has_lanes));
                Some(in_field(call?.text, has_lanes))
            }
            _ if has_lanes => operation.lanes_call.map(String::from),
            _ => Some(operation.typed_call()),
        }
    }

    /// That of the field named `field`, for a form that has one.
    pub(super) fn field_header(&self) -> String {
        let modulus = self.modulus.as_ref().filter(|_| self.function != Some(Function::RunTime));
        match modulus.and_then(|modulus| field_for(self.operation, modulus).ok()) {
            Some(field) if self.function == Some(Function::Limbs) => field.in_limbs().header(),
            Some(field) => field.header(),
            None => String::new(),
        }
    }

    pub(super) fn passing(&self) -> Passing {
        match (self.function.is_some_and(Function::is_on_elements), self.backend == Backend::Lanes) {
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
    let result_type = it.operation.result_type();
    let result = Variable::new(Name::R, result_type, it.passing().for_type(result_type, it.operation.ty));
    let stored = if it.workload == Workload::Chained { operand(Name::A) } else { result.clone() };
    let reads_modulus = it.function == Some(Function::RunTime);

    let mut code = Code::default();
    let include = if it.backend == Backend::Lanes { Some(LANES_HEADER.into()) } else { it.operation.include() };
    code.verbatim(include.unwrap_or_default() + &it.field_header());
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
    let number = format!("clarith_{}", operation.ty);
    let result = match operation.result_type() {
        ty if ty == operation.ty => "r".into(),
        Type::Big(_) => format!("{number}_xor(r.lo, r.hi)"),
        _ => format!("{number}_from_uint(r)"),
    };
    if work.feed != Feed::Result {
        let stride = emit::literal(&Value::new(operation.ty, stride(operation.ty)));
        code.line(format!("{number} counter = a, stride = {stride};"));
    }
    let unrolled = work.unrolled;
    code.block(format!("CLARITH_IMPL_ROLLED for (uint done = 0; done < rounds; done += {unrolled})"), |code| {
        code.block(format!("CLARITH_IMPL_UNROLLED for (int k = 0; k < {unrolled}; k++)"), |code| {
            code.line(step);
            code.line(match work.feed {
                Feed::Result => format!("a = {result};"),
                _ => format!("counter = {number}_add(counter, stride); a = {number}_xor({result}, counter);"),
            });
            if let Feed::FreshDivisor(divisor) = work.feed {
                code.line(format!("*(uint *)&{divisor} ^= *(uint *)&a;"));
            }
        });
    });
}
