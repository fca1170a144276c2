//! Rewrites a formula into its *reference*: the tree that maps the stored operands to the stored result.
//!
//! A user writes `a * b`, but under `--montgomery` the function is given a R and b R, and returns a b R modulo m. The
//! reference therefore divides each operand by R, applies the formula, and multiplies by R again. It also reduces
//! operands that may be too large for the formula's type.

use crate::expr::{Formula, Node, Term};
use crate::number::{inverse, power_of_two};
use crate::ops::{Family, Operation};
use crate::{Contract, IBig, Name, Type, Value};

/// Whether the formula uses the operand as an exponent and in no other way.
pub fn is_exponent(formula: &Formula, name: Name) -> bool {
    let is_use = |node: &&Node| matches!(node.term, Term::Operand(it) if it == name);
    let powers = formula.operations().filter(|(operation, _)| matches!(operation.family, Family::Power));
    let as_exponent = powers.flat_map(|(_, arguments)| arguments[1].descendants()).filter(is_use);
    as_exponent.count() >= formula.nodes().filter(is_use).count()
}

/// Whether adding the modulus to the operand changes no result's residue.
pub fn depends_only_on_residue(formula: &Formula, name: Name) -> bool {
    let keeps_residues = |node: &Node| match &node.term {
        Term::Apply(operation, arguments) => {
            let is_modular = operation.operands.last() == Some(&Name::M)
                && matches!(arguments[arguments.len() - 1].uncast().term, Term::Operand(Name::M));
            let is_in_exponent = matches!(operation.family, Family::Power) && arguments[1].reads(name);
            (operation.keeps_residues || is_modular) && !is_in_exponent
        }
        Term::Cast(_) => node.ty == Type::Unbounded,
        Term::Choice(_) | Term::Call(..) => false,
        Term::Constant(_) | Term::Operand(_) => true,
    };
    formula.nodes().all(keeps_residues)
}

/// Whether the reference must reduce the operands first, because a Montgomery operation needs that and the contract
/// allows larger ones.
pub fn reduces_operands(formula: &Formula, contract: &Contract) -> bool {
    contract.has_unreduced_operands() && formula.operations().any(|(operation, _)| operation.montgomery_operands > 0)
}

/// Replaces each code that stands for nothing but its float with that float: a code that is the whole result, and one that
/// is decoded at once. Any NaN's code is then as right as any other's.
pub fn with_codes_as_floats(root: &Node) -> Node {
    fn round_trip(node: &Node) -> Option<Node> {
        let Term::Apply(operation, nodes) = &node.term else { return None };
        let float =
            nodes[0].as_float().filter(|it| operation.function().is_some_and(|own| own.decodes == Some(it.ty)))?;
        Some(float.rewritten(&round_trip))
    }
    root.as_float().as_ref().unwrap_or(root).rewritten(&round_trip)
}

/// The reference for one result. An unbounded result is converted to the result's type.
pub fn of((name, root): (Name, &Node), formula: &Formula, contract: &Contract) -> Node {
    if formula.is_call() {
        return root.clone();
    }
    let (ty, root) = (formula.ty, &with_codes_as_floats(root));
    let is_number = (root.ty == ty || root.ty == Type::Unbounded) && !formula.boolean_results.contains(&name);
    let radix = power_of_two(if contract.montgomery { ty.bits() } else { 0 });
    let radix_inverse = contract.modulus.as_ref().map(|modulus| inverse(&radix, modulus));
    let has_radix = contract.storage.radix.is_some();

    let decoded = |node: &Node| {
        let (Term::Operand(name), is_unbounded) = (&node.uncast().term, node.ty == Type::Unbounded) else {
            return None;
        };
        // A cast to any other type is a step of the formula's own.
        let operand = match &node.term {
            Term::Cast(inner) if is_unbounded && matches!(inner.term, Term::Operand(_)) => inner,
            Term::Operand(_) => node,
            _ => return None,
        };
        let is_residue = *name != Name::M && !is_exponent(formula, *name);
        let must_fit = !is_unbounded && (has_radix || reduces_operands(formula, contract));
        match contract.modulus.as_ref().zip(radix_inverse.as_ref()).filter(|_| is_residue) {
            Some((modulus, radix_inverse)) if contract.montgomery || must_fit => {
                Some(times(operand.clone(), radix_inverse, modulus))
            }
            // Limbs may stand for more than the type holds.
            _ if has_radix => Some(operand.clone().cast(Type::Unbounded)),
            _ => None,
        }
    };
    let mut root = root.rewritten(&decoded);
    if let Some(modulus) = contract.modulus.as_ref().filter(|_| is_number && (contract.montgomery || formula.is_exact))
    {
        root = times(root, &radix, modulus);
    }
    if is_number { root.cast(formula.result_types.get(&name).copied().unwrap_or(ty)) } else { root }
}

fn times(node: Node, factor: &IBig, modulus: &IBig) -> Node {
    let span = node.span.clone();
    let constant = |number: &IBig| Node::constant(Value::new(Type::Unbounded, number.clone()), span.clone());
    Node::applying(Operation::MODULAR_PRODUCT, vec![node, constant(factor), constant(modulus)], span.clone())
}
