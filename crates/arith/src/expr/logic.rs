//! Types comparisons, `&&`, `||`, `!` and `?:` on big and unbounded integers, for which the language has no operators.

use std::ops::Range;

use clarith_text::SourceError;

use super::parser::{Syntax, SyntaxKind};
use super::{Node, Scope};
use crate::{Type, Value, ops};

/// On vectors, `?:` tests the top bit of each lane.
fn is_top_bit_set(node: Node) -> Node {
    let (signed, span) = (Type::integer(node.ty.bits(), true).unwrap_or(node.ty), node.span.clone());
    let zero = Node::constant(Value::new(signed, 0), 0..0);
    Node::applying(ops::find("lt", signed).expect("integers can be compared"), vec![node, zero], span)
}

impl Scope {
    fn uses_unbounded_logic(&self) -> bool {
        self.has_operands && !self.ty.is_float() && (self.is_exact || !self.ty.is_native())
    }

    /// Whether the result is a boolean, so that any nonzero value is as right as 1. A built-in that is called by name
    /// must give exactly its specified value.
    pub(super) fn is_truth(&self, syntax: &Syntax) -> bool {
        matches!(&syntax.kind, SyntaxKind::Call { name, is_operator, .. }
            if (*is_operator || self.uses_unbounded_logic()) && ops::find(name, Type::Int).is_some_and(|it| it.yields_truth()))
    }

    /// An `int`, if `syntax` is a comparison or a logical operator that is typed here.
    pub(super) fn truth(&self, syntax: &Syntax) -> Result<Option<Node>, SourceError> {
        let (SyntaxKind::Call { name, arguments, .. }, true) =
            (&syntax.kind, self.uses_unbounded_logic() && self.is_truth(syntax))
        else {
            return Ok(None);
        };
        let nodes = arguments.iter().map(|it| self.integer(it)).collect::<Result<Vec<_>, _>>()?;
        let span = || syntax.span.clone();
        let [no, yes] = [0, 1].map(|number| Node::constant(Value::new(Type::Int, number), span()));
        let is_true = |node: &Node| Node::choosing(node.clone(), yes.clone(), no.clone(), span());
        Ok(match (name.as_str(), ops::find(name, Type::Unbounded), &nodes[..]) {
            (_, Some(comparison), [_, _]) => Some(Node::applying(comparison, nodes, span()).cast(Type::Int)),
            ("land", _, [left, right]) => Some(Node::choosing(left.clone(), is_true(right), no.clone(), span())),
            ("lor", _, [left, right]) => Some(Node::choosing(left.clone(), yes.clone(), is_true(right), span())),
            ("lnot", _, [operand]) => Some(Node::choosing(operand.clone(), no.clone(), yes.clone(), span())),
            _ => None,
        })
    }

    fn integer(&self, syntax: &Syntax) -> Result<Node, SourceError> {
        match self.resolve(syntax, self.number_type())? {
            node if node.ty.is_float() => {
                Err(SourceError::new(node.span, "this is a float, and an integer is needed here"))
            }
            node => Ok(node),
        }
    }

    pub(super) fn choice(&self, parts: &[Syntax; 3], span: Range<usize>) -> Result<Node, SourceError> {
        if !self.has_operands {
            return Err(SourceError::new(span, "`?:` is only for the formulas of `check`"));
        }
        let (condition, side) = (self.integer(&parts[0]), |part| self.resolve(part, self.number_type()));
        let (then, otherwise) = (side(&parts[1])?, side(&parts[2])?);
        if then.ty.is_float() != otherwise.ty.is_float() {
            return Err(SourceError::new(otherwise.span, format!("this is of type {}, not {}", otherwise.ty, then.ty)));
        }
        let wider = std::cmp::max_by_key(otherwise.ty, then.ty, |ty| ty.bits());
        let condition =
            if self.in_vector && !self.uses_unbounded_logic() { is_top_bit_set(condition?) } else { condition? };
        Ok(Node::choosing(condition, then.cast(wider), otherwise.cast(wider), span))
    }
}
