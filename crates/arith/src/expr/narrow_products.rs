//! Products of `ushort` that overflow only because C promotes them to `int`.
//!
//! C leaves 65535 * 65535 undefined, yet a function that multiplies in `uint` has an answer and must
//! be tried there. So wherever the sign of such a value cannot reach the result, it is worked out in `uint`.

use super::{Node, Term};
use crate::Type;
use crate::number::BitTest;
use crate::ops::{Family, Notation, Operation};

/// `root` is to be stored in a variable of the type `result`.
pub(super) fn without_overflow(root: Node, result: Type) -> Node {
    let spare_bits = if result.is_float() { None } else { 32_usize.checked_sub(result.bits()) };
    match &root.term {
        // The upper half of a product.
        Term::Apply(operation, nodes) if operation.notation == Notation::Infix(">>") => {
            let count = nodes[1].constant_value().and_then(|it| usize::try_from(it.number()).ok());
            let fits = count.zip(spare_bits).is_some_and(|(count, spare)| count <= spare);
            Node::applying(*operation, vec![rewritten(&nodes[0], fits), rewritten(&nodes[1], false)], root.span)
        }
        _ => rewritten(&root, spare_bits.is_some()),
    }
}

/// Whether it is an `int` only by promotion.
fn is_promoted(node: &Node) -> bool {
    match &node.term {
        _ if node.ty != Type::Int => false,
        Term::Constant(_) => true,
        Term::Operand(_) | Term::Call(..) => false,
        Term::Cast(inner) => inner.ty.bits() < 32,
        Term::Apply(operation, nodes) => {
            operation.yields_truth() || (operation.is_operator() && nodes.iter().all(is_promoted))
        }
        Term::Choice(parts) => parts[1..].iter().all(is_promoted),
    }
}

fn can_overflow(operation: Operation) -> bool {
    matches!(operation.notation, Notation::Infix("+" | "-" | "*") | Notation::Prefix("-"))
}

/// `only_low_bits` says that the result depends only on the node's low bits, and not on its sign.
fn rewritten(node: &Node, only_low_bits: bool) -> Node {
    let term = match &node.term {
        Term::Constant(_) | Term::Operand(_) | Term::Call(..) => return node.clone(),
        Term::Cast(inner) => Term::Cast(rewritten(inner, only_low_bits).into()),
        Term::Choice(parts) => Term::Choice([0, 1, 2].map(|at| rewritten(&parts[at], only_low_bits && at > 0)).into()),
        Term::Apply(operation, nodes) => {
            let is_mask = |it: &Node| it.constant_value().is_some_and(|mask| mask.bits().bit_len() < 32);
            let uses_low_bits = |at: usize| match operation.notation {
                _ if operation.ty.is_float() || node.ty.is_float() => false,
                _ if matches!(operation.family, Family::Conversion) => only_low_bits || node.ty.bits() < 32,
                Notation::Infix("&") => only_low_bits || nodes.iter().any(is_mask),
                Notation::Infix("<<") => only_low_bits && at == 0,
                Notation::Infix("|" | "^") | Notation::Prefix("~") => only_low_bits,
                _ => only_low_bits && can_overflow(*operation),
            };
            let arguments = Vec::from_iter(nodes.iter().enumerate().map(|(at, it)| rewritten(it, uses_low_bits(at))));
            let mut inner = node.descendants().into_iter().filter_map(Node::operation);
            let has_product = inner.any(|it| matches!(it.family, Family::Product));
            match operation.at(Type::Uint).filter(|_| only_low_bits && can_overflow(*operation) && has_product) {
                Some(unsigned) if is_promoted(node) => {
                    return Node::applying(unsigned, arguments, node.span.clone()).cast(node.ty);
                }
                _ => Term::Apply(*operation, arguments),
            }
        }
    };
    Node { term, ty: node.ty, span: node.span.clone() }
}
