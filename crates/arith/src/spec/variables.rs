//! What a contract means for each variable: how it is stored, which values an input may have, and which values of a
//! result count as equal.

use super::reference;
use crate::curves::PointOperation;
use crate::expr::Formula;
use crate::number::power_of_two;
use crate::{Contract, Domain, Equivalence, IBig, Input, Layout, Modulus, Name, ResultRange, Type, Value};

/// The type that stores a variable whose numbers have the type `ty`.
pub fn stored_type(name: Name, ty: Type, contract: &Contract) -> Type {
    let storage = contract.storage;
    let Some(points) = contract.points.as_ref().filter(|_| name != Name::M) else {
        return storage.type_for(ty);
    };
    match points.coordinates(name) {
        Some(form) => Type::Limbs(Layout { numbers: form.count() as u8, ..storage.layout(ty) }),
        None if name != Name::R => storage.type_for(points.curve.scalar_type()),
        None if points.operation == PointOperation::Compress => points.curve.compressed_type(),
        None => storage.type_for(ty),
    }
}

/// A bound that the type cannot reach is dropped, except for limbs, which always need one.
pub fn below(bound: IBig, ty: Type, contract: &Contract) -> Domain {
    let capacity = contract.storage.capacity(ty);
    let is_needed = bound < capacity || ty.is_signed() || matches!(ty, Type::Limbs(_));
    if is_needed { Domain::Below(bound.min(capacity)) } else { Domain::Any }
}

fn within(bound: IBig, ty: Type) -> Domain {
    if bound > (-ty.least()).into() { Domain::Any } else { Domain::Within(bound) }
}

/// The range of each limb of a result whose number has the type `ty`.
pub fn limb_limits(name: Name, ty: Type, contract: &Contract) -> Option<Vec<(i128, i128)>> {
    let (Type::Limbs(layout), Some(_)) = (stored_type(name, ty, contract), contract.storage.radix) else {
        return None;
    };
    Some(contract.storage.result_limits(layout, contract.result_below.as_ref().or(contract.inputs_below.as_ref())))
}

pub fn input(name: Name, ty: Type, formula: &Formula, contract: &Contract) -> Input {
    let stored = stored_type(name, ty, contract);
    if let Some(modulus) = contract.modulus.as_ref().filter(|_| name == Name::M) {
        return Input::new(name, stored, Domain::Fixed(Value::of_number(stored, modulus.clone()).bits().clone()));
    }
    let scalar_type =
        contract.points.as_ref().filter(|it| it.coordinates(name).is_none()).map(|it| it.curve.scalar_type());
    let is_residue = name != Name::M && scalar_type.is_none() && !reference::is_exponent(formula, name);
    let own = contract.inputs_below.as_ref().or(contract.modulus.as_ref()).filter(|_| is_residue).cloned();
    let whole = matches!(stored, Type::Limbs(_)).then(|| power_of_two(scalar_type.unwrap_or(ty).bits()));

    let ceiling = contract.condition.as_ref().and_then(|condition| condition.ceiling(name));
    let ceiling = ceiling.filter(|ceiling| !ty.is_signed() && !ty.is_float() && *ceiling > IBig::ZERO);
    let bound = own.or(whole).into_iter().chain(ceiling).min();
    let domain = match bound {
        Some(bound) if stored.is_signed() && contract.inputs_below.is_some() => within(bound, stored),
        Some(bound) => below(bound, stored, contract),
        None if ty == Type::E2m1 => Domain::Below(16.into()),
        None => Domain::Any,
    };
    let input = Input::new(name, stored, domain);
    match (stored, input.bound()) {
        (Type::Limbs(layout), Some(bound)) if is_residue => {
            Input { slack: contract.storage.limits(layout, bound), ..input }
        }
        _ => input,
    }
}

/// The equivalence of a result whose number has the type `ty`.
pub fn equivalence(name: Name, ty: Type, formula: &Formula, contract: &Contract) -> Equivalence {
    let range = |modulus: &IBig| match &contract.result_below {
        Some(bound) => ResultRange::Within(bound.clone()),
        None if contract.unreduced => ResultRange::Anywhere,
        None => ResultRange::Below(modulus.clone()),
    };
    let is_number = formula.ty.is_native() || !ty.is_native() || formula.result_types.contains_key(&name);
    let has_radix = contract.storage.radix.is_some() && !ty.is_native();
    match (&contract.points, &contract.modulus) {
        _ if formula.boolean_results.contains(&name) => Equivalence::Boolean,
        (Some(points), _) if points.coordinates(name).is_none() => Equivalence::None,
        (Some(points), Some(modulus)) => Equivalence::Point(points.clone().into(), range(modulus)),
        (_, Some(modulus)) if is_number && (contract.unreduced || (has_radix && ty == formula.ty)) => {
            Equivalence::Residue { modulus: Modulus::Fixed(modulus.clone()), range: range(modulus) }
        }
        (_, None) if is_number && contract.unreduced => {
            Equivalence::Residue { modulus: Modulus::Operand, range: ResultRange::Anywhere }
        }
        _ if has_radix => {
            Equivalence::Residue { modulus: Modulus::Fixed(power_of_two(ty.bits())), range: ResultRange::Anywhere }
        }
        _ => Equivalence::None,
    }
}
