//! The library's fields and curves as subjects.

use clarith_arith::curves::{Coordinates, OperandCoordinates, PointOperation, PointSpec};
use clarith_arith::expr::{Formula, Structure};
use clarith_arith::extensions::Extension;
use clarith_arith::number::BitTest;
use clarith_arith::ops::{Family, Operation};
use clarith_arith::{Contract, ContractError, IBig, Prime, Spec, Type};
use clarith_core::backend::Backend;
use clarith_core::kernels::{Field, NamedCurve, NamedExtension, initialiser};
use clarith_lang::opencl::operations;
use clarith_lang::passing::{Limbs, Passing};
use clarith_lang::spelling::Spelling;
use clarith_lang::{Language, library, opencl};

use super::Subject;

#[derive(Debug, thiserror::Error)]
pub enum ModulusError {
    #[error(transparent)]
    Contract(#[from] ContractError),
    #[error("{0} is an operation of a field, which needs an odd --modulus above 1")]
    NoField(&'static str),
    #[error("{0} needs a prime --modulus")]
    Composite(&'static str),
    #[error("{0} needs a --modulus below 2^64")]
    Wide(&'static str),
    #[error("a field with this modulus loads {0}; leave out --type")]
    OtherWidth(Type),
}

/// The field with this modulus, if there is one and it has the operation.
pub(crate) fn field_for(operation: Operation, modulus: &IBig) -> Result<Field, ModulusError> {
    Structure::check_modulus(modulus).map_err(|_| ModulusError::NoField(operation.name))?;
    if Type::holding(modulus) != operation.ty {
        return Err(ModulusError::OtherWidth(Type::holding(modulus)));
    }
    if operation.needs_prime && Prime::new(modulus).is_none() {
        return Err(ModulusError::Composite(operation.name));
    }
    if operation.needs_one_word && modulus.bit_len() > 64 {
        return Err(ModulusError::Wide(operation.name));
    }
    Ok(Field::new("field", modulus).expect("the name is an identifier"))
}

/// The header of the extension as the field named `field`, and the functions that unpack its operands.
pub(crate) fn extension_prelude(extension: &'static Extension) -> String {
    let named = NamedExtension::new("field", extension).expect("the name is an identifier");
    named.header() + &library::extension_functions(extension.packed_type())
}

impl Subject {
    /// An operation as the `structure` has it. `None` if the language lacks it. Points are in the library's own
    /// coordinates, unless `is_affine`.
    pub fn in_structure(
        operation: Operation,
        structure: &Structure,
        (language, backend): (Language, Backend),
        is_affine: bool,
    ) -> Result<Option<Self>, ModulusError> {
        let subject = match (structure, operation.extension) {
            _ if operation.curve.is_some() => Self::on_curve(operation, is_affine, language),
            (_, Some(extension)) => {
                Self { prelude: extension_prelude(extension).into(), ..Self::of(operation, backend) }
            }
            (Structure::Field(modulus), _) if operation.is_modular() => Self::modulo(operation, backend, modulus)?,
            _ => return Ok(Self::in_language(operation, language, backend)),
        };
        Ok(Some(Self { spelling: Spelling::of(language), ..subject }))
    }

    /// A modular operation with a fixed modulus. It goes through a field that is fixed at build
    /// time, where it has that form.
    fn modulo(operation: Operation, backend: Backend, modulus: &IBig) -> Result<Self, ModulusError> {
        let plain = Self::of(operation, backend);
        let contract = Contract { modulus: Some(modulus.clone()), ..plain.spec.contract.clone() };
        let plain = Self { spec: Spec::new(Formula::of(operation), contract, opencl::error_bound)?.into(), ..plain };

        let field = match field_for(operation, modulus) {
            Err(error) if operation.needs_field() => return Err(error),
            Err(_) => return Ok(plain),
            Ok(field) => field,
        };
        let wants_lanes = backend == Backend::Lanes && operation.ty == Type::U256;
        let in_lanes = library::field_call(operation, true).filter(|_| wants_lanes);
        let (call, passing, lanes) = match (in_lanes, library::field_call(operation, false)) {
            (Some(call), _) => (call, Passing::Lanes, library::LANES_HEADER),
            (None, Some(call)) if plain.passing != Passing::Lanes => (call, Passing::Whole, ""),
            _ => return Ok(plain),
        };
        Ok(Self { call, passing, prelude: format!("{lanes}{}", field.header()).into(), ..plain })
    }

    fn on_curve(operation: Operation, is_affine: bool, language: Language) -> Self {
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
        let spec = Spec::new(Formula::of(operation.on_any_curve()), contract, opencl::error_bound)
            .expect("a curve's prime is odd");

        let named = NamedCurve::new("curve", curve).expect("the name is an identifier");
        let mut prelude = named.header() + &library::point_functions(curve, is_affine);
        if kind == PointOperation::MultiplyGenerator {
            prelude += &library::generator_table(named.table(library::TABLE_BITS).iter().map(initialiser), language);
        }
        Self::of_library(spec, operations::call(operation), Passing::Limbs(Limbs::default()), prelude)
    }
}
