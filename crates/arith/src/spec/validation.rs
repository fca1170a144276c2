//! Refuses a contract that contradicts itself or does not suit its formula, before anything is run.

use crate::expr::{Formula, Node, Term};
use crate::number::BitTest;
use crate::ops::{self, Operation};
use crate::{Contract, ContractError, IBig, Name, Storage, Type};

pub fn check(formula: &Formula, contract: &Contract) -> Result<(), ContractError> {
    use ContractError::*;
    let Contract { modulus, inputs_below, result_below, unreduced, montgomery, storage, .. } = contract;
    let (operands, modulus) = (formula.operands(), modulus.as_ref());
    let is_modular = modulus.is_some() || inputs_below.is_some() || *unreduced || *montgomery;
    let has_floats = formula.ty.is_float() || formula.roots().any(|(_, root)| root.ty.is_float());
    let needs_odd_modulus = *montgomery || formula.operations().any(|(operation, _)| operation.montgomery_operands > 0);
    let has_other_modulus = storage.radix.is_none() && operands.iter().any(|(name, _)| *name == Name::M);
    let empty =
        |flag, bound: Option<&IBig>| bound.filter(|it| **it <= IBig::ZERO).map(|it| EmptyRange(flag, it.clone()));
    let is_below_modulus = |bound: &Option<IBig>| bound.as_ref().zip(modulus).is_some_and(|(bound, it)| bound < it);

    let has_signed_results = formula.ty.is_signed() || formula.result_types.values().any(|ty| ty.is_signed());
    let values_within = |bound: &IBig| if has_signed_results { bound * 2 - 1 } else { bound.clone() };

    let is_measurable = |ty: Type| ty.is_float() || ty.bits() <= 32;
    let judged_types = || formula.roots().map(|(_, root)| root.as_float().map_or(root.ty, |float| float.ty));
    let reads_floats = formula.nodes().any(|node| node.ty.is_float());
    let errors = [
        contract.tolerance.filter(|_| !reads_floats || !judged_types().all(is_measurable)).map(|_| ToleranceOfIntegers),
        contract
            .tolerance
            .filter(|it| it.ulps.is_some() && !judged_types().any(Type::is_float))
            .map(|_| UlpsOfIntegers),
        operands.is_empty().then_some(NoOperands),
        (has_floats && (is_modular || formula.is_exact)).then_some(NotIntegers),
        empty("a --modulus of", modulus),
        empty("--inputs-below", inputs_below.as_ref()),
        modulus.map_or(*montgomery, |it| !it.bit(0) && needs_odd_modulus).then_some(EvenModulus),
        (modulus.is_none() && result_below.is_some()).then_some(NeedsModulus("--result-below")),
        (modulus.is_none() && *unreduced && !has_other_modulus).then_some(NeedsModulus("--unreduced")),
        (modulus.is_none() && storage.slack.is_some() && operands.iter().any(|(name, _)| *name == Name::M))
            .then_some(NeedsModulus("a modular operation with --slack")),
        is_below_modulus(&result_below.as_ref().map(values_within)).then_some(NoRoomForResults),
        (contract.points.is_some() && is_below_modulus(inputs_below)).then_some(NoRoomForPoints),
        (contract.has_carry && (storage.radix.is_some() || contract.points.is_some())).then_some(CarryOfLimbs),
        (modulus.is_some() && compares_unreduced(formula, contract)).then_some(AmbiguousEquality),
        (contract.has_carry && has_floats).then_some(CarryOfFloats),
    ];
    errors.into_iter().flatten().next().map_or_else(|| check_storage(*storage, formula.ty), Err)
}

/// Whether the storage can hold numbers of the type.
fn check_storage(storage: Storage, ty: Type) -> Result<(), ContractError> {
    let Some(radix) = storage.radix else {
        return match storage.slack {
            Some(_) => Err(ContractError::NeedsRadix("--slack")),
            None if storage.result_slack.is_some() => Err(ContractError::NeedsRadix("--result-slack")),
            None if storage.word.is_signed() => Err(ContractError::NeedsRadix("a signed limb")),
            None if !ty.is_native() && !ty.bits().is_multiple_of(storage.word.bits()) => {
                Err(ContractError::PartLimb(ty))
            }
            None => Ok(()),
        };
    };
    let bits = radix.start(1) as f64 + storage.slack.unwrap_or(0.0);
    if bits > storage.value_bits() as f64 {
        Err(ContractError::LimbTooWide { bits, word: storage.word })
    } else {
        Ok(())
    }
}

/// Whether the formula tests two numbers for equality that may differ by a multiple of the modulus, as `a == 0` does on
/// unreduced operands. Taken as written, that would pass a test for zero that overlooks `m`.
fn compares_unreduced(formula: &Formula, contract: &Contract) -> bool {
    let may_be_unreduced = |side: &Node| match &side.uncast().term {
        Term::Operand(_) => contract.has_unreduced_operands() && !contract.montgomery,
        Term::Apply(operation, _) => operation.keeps_residues && side.constant_value().is_none(),
        _ => false,
    };
    let is_equality =
        |operation: Operation| ["eq", "ne"].into_iter().any(|it| ops::find(it, Type::Unbounded) == Some(operation));
    let names_modulus = |side: &Node| side.reads(Name::M) && !side.operation().is_some_and(|it| it.is_modular());
    let mut equalities = formula.operations().filter(|(operation, _)| is_equality(*operation));
    equalities.any(|(_, sides)| sides.iter().any(may_be_unreduced) && !sides.iter().any(names_modulus))
}
