//! From what a user asks for to a list of measurements.

use std::fmt;

use clarith_arith::expr::CONSTANTS;
use clarith_arith::number::BitTest;
use clarith_arith::ops::{self, Family, Operation};
use clarith_arith::{IBig, Name, Type};
use clarith_text::{quoted, suggestion};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::backend::{Backend, CannotRunPtx};
use crate::device::{Device, DeviceKind};

const DEFAULT_MODULUS: &str = "bn254.p";

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Workload {
    /// Each result is the next operand, and stays in registers.
    Chained,
    /// One operation for each element of large buffers.
    Streaming,
}

/// Which of the library's functions does the operation, where several can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Function {
    /// On a field's own elements, which are loaded before the chain and stored after it.
    Field,
    /// On plain numbers, with the modulus fixed at build time.
    Fixed,
    /// On plain numbers, with the modulus read at run time.
    RunTime,
    Hardware,
    Software,
}

/// The default is everything.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub operations: Vec<String>,
    /// For `hadd` and `rhadd`, which are otherwise measured on `int`.
    pub types: Vec<Type>,
    /// `Auto` is the fastest for each operation, and none is each that suits the device.
    pub backend: Option<Backend>,
    pub workload: Option<Workload>,
    pub modulus: Option<IBig>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Measurement {
    pub operation: Operation,
    pub backend: Backend,
    pub workload: Workload,
    pub modulus: Option<IBig>,
    pub function: Option<Function>,
}

#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    #[error("{} is not an operation of the library; {help}", quoted(name))]
    UnknownOperation { name: String, help: String },
    #[error("the modulus must be above 1")]
    TinyModulus,
    #[error("{0} needs an odd modulus")]
    EvenModulus(&'static str),
    #[error("the `lanes` back end has no {0}")]
    NotInLanes(&'static str),
    #[error(transparent)]
    Backend(#[from] CannotRunPtx),
}

/// The library's operations that are timed.
fn operations(types: &[Type]) -> impl Iterator<Item = Operation> {
    let integers = Vec::from_iter(types.iter().copied().filter(|ty| Type::INTEGERS.contains(ty)));
    let integers = if integers.is_empty() { vec![Type::Int] } else { integers };
    let types = [Type::U256].into_iter().chain(integers).chain([Type::Float]);
    types.flat_map(ops::of_type).filter(|it| it.benchmark.is_some())
}

/// What [`Selection::operations`] may hold. The prefix `clarith_` can be left out.
pub fn operation_names() -> Vec<&'static str> {
    operations(&[]).map(|operation| operation.name).collect()
}

fn named(name: &str, types: &[Type]) -> Result<Vec<Operation>, PlanError> {
    let short = |name: &'static str| name.trim_start_matches("clarith_");
    let wanted = name.trim().to_lowercase();
    let found = Vec::from_iter(operations(types).filter(|it| it.name == wanted || short(it.name) == wanted));
    if found.is_empty() {
        let names = Vec::from_iter(operation_names().into_iter().map(short));
        let help = suggestion(&wanted, names.clone()).unwrap_or_else(|| format!("there are {}", names.join(", ")));
        return Err(PlanError::UnknownOperation { name: name.into(), help });
    }
    Ok(found)
}

/// An operation that the back end or the modulus rules out is an error if it is asked for by
/// name, and otherwise left out.
pub fn plan(selection: &Selection, device: &Device) -> Result<Vec<Measurement>, PlanError> {
    if selection.modulus.as_ref().is_some_and(|modulus| *modulus <= IBig::ONE) {
        return Err(PlanError::TinyModulus);
    }
    let native = selection.backend.unwrap_or_default().resolve(device)?;
    if selection.operations.is_empty() {
        let each = operations(&selection.types).filter_map(|it| measurements(it, selection, native, device).ok());
        return Ok(each.flatten().collect());
    }
    let mut plan = Vec::new();
    for name in &selection.operations {
        for operation in named(name, &selection.types)? {
            if plan.iter().all(|it: &Measurement| it.operation != operation) {
                plan.extend(measurements(operation, selection, native, device)?);
            }
        }
    }
    Ok(plan)
}

fn measurements(
    operation: Operation,
    selection: &Selection,
    native: Backend,
    device: &Device,
) -> Result<Vec<Measurement>, PlanError> {
    let default = CONSTANTS.iter().find(|(name, _)| *name == DEFAULT_MODULUS).map(|(_, value)| value);
    let modulus = selection.modulus.as_ref().or(default).filter(|_| operation.operands.contains(&Name::M));
    let functions: &[_] = match modulus.map(|modulus| modulus.bit(0)) {
        Some(true) => &[Some(Function::Field), Some(Function::Fixed), Some(Function::RunTime)],
        Some(false) if operation.montgomery_operands == 0 => &[Some(Function::RunTime)],
        Some(false) => return Err(PlanError::EvenModulus(operation.name)),
        None if operation.ty == Type::Float => &[Some(Function::Hardware), Some(Function::Software)],
        None => &[None],
    };
    let mut found = Vec::new();
    for workload in
        Workload::VARIANTS.iter().copied().filter(|it| selection.workload.is_none_or(|wanted| wanted == *it))
    {
        let on = |backend| {
            let each = functions.iter().map(move |&function| Measurement {
                operation,
                backend,
                workload,
                modulus: modulus.cloned(),
                function,
            });
            Vec::from_iter(each.filter(|it| it.call().is_some()))
        };
        let lanes = if device.kind == DeviceKind::Cpu { on(Backend::Lanes) } else { Vec::new() };
        // Lanes repay their conversions only in a chain of products, or in a power.
        let multiplies = !matches!(operation.family, Family::Sum { .. } | Family::Difference { .. });
        let lanes_win = !lanes.is_empty() && multiplies && (workload == Workload::Chained || modulus.is_some());
        found.extend(match selection.backend {
            _ if operation.ty != Type::U256 => on(Backend::Portable),
            None if native == Backend::Ptx => [on(native), on(Backend::Portable)].concat(),
            None => [lanes, on(native)].concat(),
            Some(Backend::Auto) if lanes_win => lanes,
            Some(_) => on(native),
        });
    }
    if found.is_empty() { Err(PlanError::NotInLanes(operation.name)) } else { Ok(found) }
}

/// `montmul, field, ptx, chained`.
impl fmt::Display for Measurement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let function = self.function.map(|function| format!("{function}, ")).unwrap_or_default();
        write!(formatter, "{}, {function}{}, {}", self.operation.name, self.backend, self.workload)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn device(kind: DeviceKind) -> Device {
        let platform = if kind == DeviceKind::Gpu { "NVIDIA CUDA" } else { "PoCL" };
        Device { kind, platform: platform.into(), ..Device::default() }
    }

    fn chained(name: &str, backend: Option<Backend>, kind: DeviceKind) -> Result<Vec<String>, PlanError> {
        let workload = Some(Workload::Chained);
        let selection = Selection { operations: vec![name.into()], backend, workload, ..Selection::default() };
        Ok(plan(&selection, &device(kind))?.iter().map(|it| it.to_string().replace(", chained", "")).collect())
    }

    #[test]
    fn back_ends_suit_the_device() {
        use DeviceKind::{Cpu, Gpu};
        let table: [(_, _, _, &[&str]); 7] = [
            ("mul", None, Gpu, &["mul, ptx", "mul, portable"]),
            ("mul", None, Cpu, &["mul, lanes", "mul, portable"]),
            ("mul", Some(Backend::Auto), Cpu, &["mul, lanes"]),
            ("div", Some(Backend::Auto), Cpu, &["div, portable"]),
            ("MUL", Some(Backend::PtxEmulated), Cpu, &["mul, ptx-emulated"]),
            ("fma", None, Gpu, &["clarith_fma, hardware, portable", "clarith_fma, software, portable"]),
            ("invmod", Some(Backend::Auto), Gpu, &["invmod, fixed, ptx", "invmod, run-time, ptx"]),
        ];
        for (name, backend, kind, expected) in table {
            assert_eq!(chained(name, backend, kind).unwrap(), expected);
        }
    }

    #[test]
    fn the_default_plan_has_every_operation_in_both_workloads() {
        let plan = plan(&Selection::default(), &device(DeviceKind::Cpu)).unwrap();
        for operation in ops::of_type(Type::U256) {
            for &workload in Workload::VARIANTS {
                let found = plan.iter().any(|it| it.operation == operation && it.workload == workload);
                assert!(found, "{} {workload:?}", operation.name);
            }
        }
    }

    #[test]
    fn what_cannot_be_measured_is_refused() {
        let message = |name, backend| chained(name, backend, DeviceKind::Cpu).unwrap_err().to_string();
        assert!(message("montmull", None).contains("montmul`"));
        assert!(message("div", Some(Backend::Lanes)).contains("has no div"));
        assert!(message("mul", Some(Backend::Ptx)).contains("cannot run"));
    }
}
