//! The library's fields and curves as subjects.

use clarith_arith::curves::{Coordinates, OperandCoordinates, PointOperation, PointSpec};
use clarith_arith::expr::{Formula, Structure};
use clarith_arith::ops::{Family, Operation};
use clarith_arith::{Contract, ContractError, IBig, Prime, Spec, Type};
use clarith_core::backend::Backend;
use clarith_core::kernels::{Field, NamedCurve};
use clarith_lang::emit::{Limbs, Passing};

use super::Subject;

/// Few enough for the generator's table to fit any device's constant memory.
const TABLE_BITS: usize = 2;

pub(crate) const LANES_HEADER: &str = "#include \"clarith/lanes.h\"\n";

#[derive(Debug, thiserror::Error)]
pub enum ModulusError {
    #[error(transparent)]
    Contract(#[from] ContractError),
    #[error("{0} is an operation of a field, which needs an odd --modulus above 1")]
    NoField(&'static str),
    #[error("{0} needs a prime --modulus")]
    Composite(&'static str),
    #[error("a field with this modulus loads {0}; leave out --type")]
    OtherWidth(Type),
}

/// The call's text for a field named `field`, or for its lanes.
pub(crate) fn in_field(call: &str, has_lanes: bool) -> String {
    call.replace('$', if has_lanes { "field_lanes_" } else { "field_" })
}

/// The field with this modulus, if there is one and it has the operation.
pub(crate) fn field_for(operation: Operation, modulus: &IBig) -> Result<Field, ModulusError> {
    Structure::check_modulus(modulus).map_err(|_| ModulusError::NoField(operation.name))?;
    if Type::holding(modulus) != operation.ty {
        return Err(ModulusError::OtherWidth(Type::holding(modulus)));
    }
    if operation.field_call.is_some_and(|call| call.needs_prime) && Prime::new(modulus).is_none() {
        return Err(ModulusError::Composite(operation.name));
    }
    Ok(Field::new("field", modulus).expect("the name is an identifier"))
}

impl Subject {
    /// A modular operation with a fixed modulus. It goes through a field that is fixed at build
    /// time, where it has that form.
    pub fn modulo(operation: Operation, backend: Backend, modulus: &IBig) -> Result<Self, ModulusError> {
        let plain = Self::of(operation, backend);
        let contract = Contract { modulus: Some(modulus.clone()), ..plain.spec.contract.clone() };
        let plain = Self { spec: Spec::new(Formula::of(operation), contract)?.into(), ..plain };

        let (call, field) = match (operation.field_call, field_for(operation, modulus)) {
            (_, Err(unfit)) if operation.needs_field() => return Err(unfit),
            (Some(call), Ok(field)) if call.has_lanes || plain.passing != Passing::Lanes => (call, field),
            _ => return Ok(plain),
        };
        let has_lanes = call.has_lanes && backend == Backend::Lanes && operation.ty == Type::U256;
        let (passing, lanes) = if has_lanes { (Passing::Lanes, LANES_HEADER) } else { (Passing::Whole, "") };
        Ok(Self {
            call: in_field(call.text, has_lanes),
            passing,
            prelude: format!("{lanes}{}", field.header()).into(),
            ..plain
        })
    }

    /// An operation of the library on a curve. Its points are in the library's own coordinates, unless `is_affine`.
    pub fn on_curve(operation: Operation, is_affine: bool) -> Self {
        let (Some(curve), Family::Point(kind)) = (operation.curve, operation.family) else {
            unreachable!("{operation:?} is not on a curve");
        };
        let forms = OperandCoordinates::except(
            if is_affine { Coordinates::Affine } else { curve.library_coordinates() },
            operation.affine,
        );
        let contract = Contract {
            modulus: Some(curve.prime.clone()),
            points: Some(PointSpec::new(curve, kind, forms, 0)),
            ..Contract::default()
        };
        let spec = Spec::new(Formula::of(operation.on_any_curve()), contract).expect("a curve's prime is odd");

        let named = NamedCurve::new("curve", curve).expect("the name is an identifier");
        let mut prelude = format!("{}typedef clarith_{} number;\n", named.header(), operation.ty);
        if is_affine {
            prelude += "#define ALL_AFFINE\n";
        }
        prelude += include_str!("points.cl");
        if kind == PointOperation::MultiplyGenerator {
            prelude += &generator_table(&named);
        }
        Self::of_library(spec, operation.call.into(), Passing::Limbs(Limbs::default()), prelude)
    }
}

fn generator_table(curve: &NamedCurve) -> String {
    let row = |coordinate: &clarith_arith::Value| {
        String::from_iter(coordinate.limbs().iter().map(|limb| format!(" {limb:#x},")))
    };
    let rows = Vec::from_iter(curve.table(TABLE_BITS).iter().map(row)).join("\n   ");
    format!("#define TABLE_BITS {TABLE_BITS}\n__constant curve_affine_t table[] = {{\n   {rows}\n}};\n")
}
