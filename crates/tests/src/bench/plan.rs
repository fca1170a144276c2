//! From what a user asks for to a list of measurements.

use clap::Args;
use clarith_arith::curves::{CURVES, Curve};
use clarith_arith::extensions::Extension;
use clarith_arith::number::BitTest;
use clarith_arith::ops::{self, Operation};
use clarith_arith::{IBig, Name, Type};
use clarith_core::backend::{Backend, UnsuitableBackend};
use clarith_core::device::{Device, DeviceKind};
use clarith_lang::Language;
use clarith_lang::bench::{Application, stride};
use clarith_text::{Diagnostic, quoted, suggestion};
use strum::VariantArray;

use super::{Implementation, Measurement, Workload, table};
use crate::harness::ModulusError;
use crate::harness::library::field_for;
use crate::options::StructureOptions;
use crate::options::values::{one_of, operand_type};

/// The curve that is timed at each width, unless the user names one.
const DEFAULT_CURVES: [&str; 2] = ["bn254", "bls12_381"];

/// The options of `clarith bench`. By default everything is measured.
#[derive(Args, Clone, Debug, Default)]
pub struct BenchOptions {
    /// Operations on big integers, butterfly, point_add, point_mul, point_mul_generator, hadd, rhadd or fma [default: all]
    #[arg(value_name = "OP", value_delimiter = ',')]
    pub operations: Vec<String>,

    #[command(flatten)]
    pub structure: StructureOptions,

    /// Measure an extension field, such as babybear4 or qm31
    #[arg(long, value_name = "NAME", value_parser = Extension::parse, conflicts_with_all = ["modulus", "curve", "types"])]
    pub extension: Option<&'static Extension>,

    /// Compile the library as CUDA
    #[arg(long)]
    pub cuda: bool,

    /// Measure only this workload
    #[arg(long, value_name = "W", ignore_case = true, value_parser = one_of::<Workload>(<Workload as strum::VariantNames>::VARIANTS))]
    pub workload: Option<Workload>,

    /// The integer types for hadd and rhadd, and the widths from u128 to u1024 for the rest [default: int and u256]
    #[arg(long = "type", short = 't', value_name = "T", value_delimiter = ',', ignore_case = true, value_parser = operand_type())]
    pub types: Vec<Type>,

    /// `Auto` is the fastest for each operation, and `None` is each back end that suits the device.
    #[arg(skip)]
    pub backend: Option<Backend>,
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
    #[error("the modulus does not fit in {0}")]
    LargeModulus(Type),
    #[error("{0} is timed only in a chain")]
    NoStream(&'static str),
    #[error(transparent)]
    Malformed(#[from] Diagnostic),
    #[error(transparent)]
    Field(#[from] ModulusError),
    #[error(transparent)]
    Backend(#[from] UnsuitableBackend),
}

fn default_curves() -> impl Iterator<Item = &'static Curve> {
    DEFAULT_CURVES.into_iter().flat_map(Curve::parse)
}

impl BenchOptions {
    /// Where no curve has the width, an odd number with two bits to spare.
    fn modulus_for(&self, operation: Operation) -> Option<IBig> {
        let of_width = default_curves().find(|curve| curve.coordinate_type() == operation.ty);
        let known = operation
            .curve
            .map(|curve| &curve.prime)
            .or(self.structure.modulus())
            .or(of_width.map(|curve| &curve.prime));
        let modulus = known.cloned().unwrap_or_else(|| stride(operation.ty) >> 2 | IBig::ONE);
        (operation.curve.is_some() || operation.operands.contains(&Name::M)).then_some(modulus)
    }

    /// The library's operations that are timed.
    fn offered(&self) -> impl Iterator<Item = Operation> {
        let among_types = |is_kind: fn(&Type) -> bool, usual: Type| {
            let types = Vec::from_iter(self.types.iter().copied().filter(is_kind));
            if types.is_empty() { vec![usual] } else { types }
        };
        let widths = among_types(|ty| !ty.is_native(), self.structure.modulus().map_or(Type::U256, Type::holding));
        let curve = match self.structure.modulus() {
            Some(modulus) => CURVES.iter().find(|curve| curve.prime == *modulus),
            None => default_curves().find(|curve| widths.contains(&curve.coordinate_type())),
        };

        let big = widths.into_iter().flat_map(|ty| ops::of_fields(ty).chain(ops::of_type(ty)));
        let native = among_types(|ty| Type::INTEGERS.contains(ty), Type::Int).into_iter().chain([Type::Float]);
        let others = curve.into_iter().flat_map(ops::on_curve).chain(big).chain(native.flat_map(ops::of_type));
        let in_extension = self.extension.into_iter().flat_map(ops::in_extension);
        in_extension.chain(others.filter(|_| self.extension.is_none())).filter(|it| table::benchmark(*it).is_some())
    }
}

/// What [`BenchOptions::operations`] may hold. The prefix `clarith_` can be left out.
pub fn operation_names() -> Vec<&'static str> {
    BenchOptions::default().offered().map(|operation| operation.name).collect()
}

fn named(name: &str, options: &BenchOptions) -> Result<Vec<Operation>, PlanError> {
    let short = |name: &'static str| name.trim_start_matches("clarith_");
    let wanted = name.trim().to_lowercase();
    let found = Vec::from_iter(options.offered().filter(|it| it.name == wanted || short(it.name) == wanted));
    if found.is_empty() {
        let names = Vec::from_iter(operation_names().into_iter().map(short));
        let help = match names.contains(&&*wanted) {
            true => "it needs a --curve".into(),
            false => suggestion(&wanted, names.clone()).unwrap_or_else(|| format!("there are {}", names.join(", "))),
        };
        return Err(PlanError::UnknownOperation { name: name.into(), help });
    }
    Ok(found)
}

/// An operation that the back end or the modulus rules out is an error if it is asked for by
/// name, and otherwise left out.
pub fn plan(options: &BenchOptions, device: &Device) -> Result<Vec<Measurement>, PlanError> {
    options.structure.read()?;
    if options.structure.modulus().is_some_and(|modulus| *modulus <= IBig::ONE) {
        return Err(PlanError::TinyModulus);
    }
    let is_too_narrow =
        |ty: &&Type| !ty.is_native() && options.structure.modulus().is_some_and(|it| it.bit_len() > ty.bits());
    if let Some(&ty) = options.types.iter().find(is_too_narrow) {
        return Err(PlanError::LargeModulus(ty));
    }
    let native = match options.backend.unwrap_or_default() {
        // Tensor cores are timed as the alternative, wherever they have work.
        Backend::Auto if device.runs_ptx() => Backend::Ptx,
        backend => backend.resolve(device)?,
    };
    if options.operations.is_empty() {
        let each = options.offered().filter_map(|it| measurements(it, options, native, device).ok());
        return Ok(each.flatten().collect());
    }
    let mut plan = Vec::new();
    for name in &options.operations {
        for operation in named(name, options)? {
            if plan.iter().all(|it: &Measurement| it.operation != operation) {
                plan.extend(measurements(operation, options, native, device)?);
            }
        }
    }
    Ok(plan)
}

/// The forms that an operation may have, before the back end is known.
fn functions(operation: Operation, modulus: Option<&IBig>) -> Result<Vec<Option<Implementation>>, PlanError> {
    use Implementation::*;
    let Some(modulus) = modulus else {
        return Ok(match operation.ty {
            Type::Float => vec![Some(Hardware), Some(Software)],
            _ => vec![operation.extension.map(|_| Field)],
        });
    };
    let functions: &[_] = match (Application::of(operation), field_for(operation, modulus)) {
        (Some(_), Err(unfit)) => return Err(unfit.into()),
        (Some(Application::Butterfly), _) => &[Field, Warp],
        (Some(Application::PointAdd(curve)), _) if !curve.is_edwards() => &[Curve, Field, Warp],
        (Some(_), _) => &[Curve],
        (None, Ok(_)) => &[Field, Warp, Fixed, RunTime],
        (None, Err(_)) if operation.montgomery_operands == 0 || modulus.bit(0) => &[RunTime],
        (None, Err(_)) => return Err(PlanError::EvenModulus(operation.name)),
    };
    Ok(functions.iter().copied().map(Some).collect())
}

fn measurements(
    operation: Operation,
    options: &BenchOptions,
    native: Backend,
    device: &Device,
) -> Result<Vec<Measurement>, PlanError> {
    let modulus = options.modulus_for(operation);
    let functions = functions(operation, modulus.as_ref())?;
    let mut found = Vec::new();
    for &workload in Workload::VARIANTS.iter().filter(|it| options.workload.is_none_or(|wanted| wanted == **it)) {
        let on = |backend| {
            let each = functions.iter().map(|&function| Measurement {
                operation,
                backend,
                workload,
                modulus: modulus.clone(),
                function,
                alternative: None,
            });
            Vec::from_iter(each.filter(|it| it.exists()))
        };
        // What may be faster than the native back end. Only timing both can tell.
        let alternatives = match device.kind {
            DeviceKind::Cpu if device.language() == Language::OpenCl => on(Backend::Lanes),
            _ if !device.runs_tensor_ptx() => Vec::new(),
            _ => on(Backend::Tensor).into_iter().filter(Measurement::has_products_for_tensor_cores).collect(),
        };
        let with_alternative = |own: Measurement| match alternatives.iter().find(|it| it.function == own.function) {
            Some(alternative) => Measurement { alternative: Some(native), ..alternative.clone() },
            None => own,
        };
        found.extend(match options.backend {
            _ if operation.ty.is_native() => on(Backend::Portable),
            None if native == Backend::Ptx => [alternatives.clone(), on(native), on(Backend::Portable)].concat(),
            None => [alternatives.clone(), on(native)].concat(),
            Some(Backend::Auto) => on(native).into_iter().map(with_alternative).collect(),
            Some(_) => on(native),
        });
    }
    match found.is_empty() {
        true if options.workload == Some(Workload::Streaming)
            && (Application::of(operation).is_some() || operation.extension.is_some()) =>
        {
            Err(PlanError::NoStream(operation.name))
        }
        true => Err(PlanError::NotInLanes(operation.name)),
        false => Ok(found),
    }
}

#[cfg(test)]
mod tests {
    use clarith_arith::expr::Structure;

    use super::*;

    fn device(kind: DeviceKind) -> Device {
        let platform = if kind == DeviceKind::Gpu { "NVIDIA CUDA" } else { "PoCL" };
        Device { kind, platform: platform.into(), ..Device::default() }
    }

    fn chained(name: &str, backend: Option<Backend>, kind: DeviceKind) -> Result<Vec<String>, PlanError> {
        let workload = Some(Workload::Chained);
        let options = BenchOptions { operations: vec![name.into()], backend, workload, ..BenchOptions::default() };
        Ok(plan(&options, &device(kind))?.iter().map(|it| it.to_string().replace(", chained", "")).collect())
    }

    #[test]
    fn back_ends_suit_the_device() {
        use DeviceKind::{Cpu, Gpu};
        let table: [(_, _, _, &[&str]); 8] = [
            ("mul", None, Gpu, &["mul, ptx", "mul, portable"]),
            ("mul", None, Cpu, &["mul, lanes", "mul, portable"]),
            ("mul", Some(Backend::Auto), Cpu, &["mul, auto"]),
            (
                "point_add",
                None,
                Cpu,
                &["point_add, field, lanes", "point_add, curve, portable", "point_add, field, portable"],
            ),
            ("div", Some(Backend::Auto), Cpu, &["div, portable"]),
            ("MUL", Some(Backend::Portable), Cpu, &["mul, portable"]),
            ("fma", None, Gpu, &["clarith_fma, hardware, portable", "clarith_fma, software, portable"]),
            ("invmod", Some(Backend::Auto), Gpu, &["invmod, fixed, ptx", "invmod, run-time, ptx"]),
        ];
        for (name, backend, kind, expected) in table {
            assert_eq!(chained(name, backend, kind).unwrap(), expected);
        }
        let options = BenchOptions {
            operations: vec!["mul".into()],
            backend: Some(Backend::PtxEmulated),
            ..BenchOptions::default()
        };
        let on_simulator = plan(&options, &Device::simulator()).unwrap();
        assert!(!on_simulator.is_empty() && on_simulator.iter().all(|it| it.to_string().contains("ptx-emulated")));
    }

    #[test]
    fn tensor_cores_are_timed_only_where_they_have_work() {
        let hopper = Device { compute_capability: Some(9), ..device(DeviceKind::Gpu) };
        let on_tensor_cores = |modulus: &str| {
            let structure = Structure::Field(clarith_arith::expr::modulus(modulus).unwrap()).into();
            let plan = plan(
                &BenchOptions { structure, workload: Some(Workload::Chained), ..BenchOptions::default() },
                &hopper,
            );
            let found = plan.unwrap().into_iter().filter(|it| it.backend == Backend::Tensor);
            Vec::from_iter(found.map(|it| format!("{} {}", it.operation.name, it.function.unwrap())))
        };
        assert_eq!(
            on_tensor_cores("bls12_381.r"),
            [
                "butterfly field",
                "butterfly warp",
                "mulmod field",
                "mulmod warp",
                "sqrmod field",
                "sqrmod warp",
                "powmod fixed",
                "montmul field",
                "montmul warp",
                "montsqr field",
                "montsqr warp"
            ]
        );
        assert!(on_tensor_cores("bls12_381.p").contains(&"point_add curve".into()));
        assert!(on_tensor_cores("secp256k1.p").is_empty());
    }

    #[test]
    fn the_default_plan_has_every_operation_in_both_workloads() {
        let plan = plan(&BenchOptions::default(), &device(DeviceKind::Cpu)).unwrap();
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
        let older_card = chained("mul", Some(Backend::Tensor), DeviceKind::Gpu).unwrap_err();
        assert!(older_card.to_string().contains("compute capability 9.0"));
    }
}
