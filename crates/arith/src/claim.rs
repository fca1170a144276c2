//! What a function is said to compute: a formula, and the terms on which it does so.

use crate::expr::{Condition, Formula, Node, Term};
use crate::number::{BitTest, inverse, power_of_two};
use crate::ops::{Family, Operation};
use crate::{Domain, IBig, Input, Name, Signature, Type, Value};

#[derive(Clone, Debug, Default)]
pub struct Contract {
    /// Fixes `m`, and keeps the other operands below it, exponents excepted.
    pub modulus: Option<IBig>,
    /// Any result that is right modulo `m` passes.
    pub unreduced: bool,
    /// Operands and the result are held times 2 to the type's width, exponents excepted.
    pub montgomery: bool,
    /// The operands that the function is meant for.
    pub condition: Option<Condition>,
    /// The function also says whether the result wrapped.
    pub has_carry: bool,
    /// The function reads the fixed modulus, whether or not the formula does.
    pub reads_modulus: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum UnfitContract {
    #[error("--as must use at least one of the operands a, b, c and m")]
    NoOperands,
    #[error("no operand is below a --modulus of {0}")]
    EmptyRange(IBig),
    #[error("Montgomery arithmetic needs an odd --modulus")]
    EvenModulus,
    #[error("--unreduced needs a --modulus")]
    UnreducedWithoutModulus,
    #[error("--modulus, --unreduced, --montgomery and --exact are for integers")]
    NotIntegers,
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub formula: Formula,
    pub contract: Contract,
    pub signature: Signature,
    /// The formula on the values that the function is given, with a result of its own type.
    pub reference: Node,
}

impl Claim {
    /// Just the formula.
    pub fn plain(formula: Formula) -> Self {
        Self::unchecked(formula, Contract::default())
    }

    pub fn new(formula: Formula, contract: Contract) -> Result<Self, UnfitContract> {
        let (operands, modulus) = (formula.operands(), contract.modulus.as_ref());
        let is_modular = modulus.is_some() || contract.unreduced || contract.montgomery;
        let needs_odd_modulus = formula.operations().any(|(operation, _)| operation.montgomery_operands > 0);
        if operands.is_empty() {
            return Err(UnfitContract::NoOperands);
        }
        if (formula.ty.is_float() || formula.root.ty.is_float()) && (is_modular || formula.is_exact) {
            return Err(UnfitContract::NotIntegers);
        }
        if let Some(modulus) = modulus.filter(|modulus| **modulus <= IBig::ZERO) {
            return Err(UnfitContract::EmptyRange(modulus.clone()));
        }
        if modulus.map_or(contract.montgomery, |it| !it.bit(0) && (contract.montgomery || needs_odd_modulus)) {
            return Err(UnfitContract::EvenModulus);
        }
        if contract.unreduced && modulus.is_none() && operands.iter().all(|(name, _)| *name != Name::M) {
            return Err(UnfitContract::UnreducedWithoutModulus);
        }
        Ok(Self::unchecked(formula, contract))
    }

    fn unchecked(formula: Formula, contract: Contract) -> Self {
        let reference = reference(&formula, &contract);
        let mut operands = formula.operands();
        let needs_modulus = contract.modulus.is_some() && (contract.unreduced || contract.reads_modulus);
        if needs_modulus && operands.iter().all(|(name, _)| *name != Name::M) {
            operands.push((Name::M, formula.ty));
        }
        let input = |(name, ty)| {
            let is_unsigned = |ty: Type| !ty.is_signed() && !ty.is_float();
            let ceiling = contract.condition.as_ref().and_then(|it| it.ceiling(name));
            let ceiling = ceiling.filter(|ceiling| is_unsigned(ty) && *ceiling > IBig::ZERO);
            let modulus = contract.modulus.clone().filter(|_| name == Name::M || !is_exponent(&formula, name));
            let domain = match modulus {
                Some(modulus) if name == Name::M => Domain::Fixed(modulus),
                _ => modulus.into_iter().chain(ceiling).min().map_or(Domain::Any, Domain::Below),
            };
            Input { name, ty, domain, narrowing: None }
        };
        let inputs = operands.into_iter().map(input).collect();
        let signature = Signature { inputs, result: reference.ty, has_carry: contract.has_carry };
        Self { formula, contract, signature, reference }
    }

    /// The input that a loop feeds each result into, if results fit it.
    pub fn fed_input(&self) -> Option<&Input> {
        let result = self.signature.result;
        // The low half of an unreduced result could be anything.
        let takes_low_half = |input: &Input| !input.ty.is_native() && !result.is_native() && !self.contract.unreduced;
        self.signature.inputs.first().filter(|it| it.name != Name::M && (it.ty == result || takes_low_half(it)))
    }

    /// The flags under which the results are not simply the formula's.
    pub fn flags(&self) -> Vec<&'static str> {
        let flags = [(self.formula.is_exact, "--exact"), (self.contract.montgomery, "--montgomery")];
        flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).collect()
    }
}

/// Whether the formula uses the operand as an exponent and in no other way.
fn is_exponent(formula: &Formula, name: Name) -> bool {
    let uses =
        |node: &Node| node.descendants().iter().filter(|it| matches!(it.term, Term::Operand(it) if it == name)).count();
    let powers = formula.operations().filter(|(operation, _)| matches!(operation.family, Family::Power));
    powers.map(|(_, arguments)| uses(&arguments[1])).sum::<usize>() >= uses(&formula.root)
}

fn reference(formula: &Formula, contract: &Contract) -> Node {
    let (ty, mut root) = (formula.ty, formula.root.clone());
    let is_number = root.ty == ty || root.ty == Type::Unbounded;
    if let Some(modulus) = &contract.modulus {
        let times = |node: Node, factor: &IBig| {
            let span = node.span.clone();
            let [factor, modulus] =
                [factor, modulus].map(|it| Node::constant(Value::new(Type::Unbounded, it.clone()), span.clone()));
            Node::applying(Operation::MODULAR_PRODUCT, vec![node, factor, modulus], span)
        };
        let radix = power_of_two(if contract.montgomery { ty.bits() } else { 0 });
        if contract.montgomery {
            let inverse = inverse(&radix, modulus);
            let is_held = |name| name != Name::M && !is_exponent(formula, name);
            root = root.with_operands(&|name, operand| if is_held(name) { times(operand, &inverse) } else { operand });
        }
        if is_number && (contract.montgomery || formula.is_exact) {
            root = times(root, &radix);
        }
    }
    if is_number { root.cast(ty) } else { root }
}
