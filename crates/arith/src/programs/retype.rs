//! Rewrites a program at other types and vector widths, so that a shrunk program ends at the plainest that fail.

use super::numbers;
use super::tree::{Expr, ExprKind, ValueType};

impl Expr {
    /// Gives each node the type that `change` returns for its old one. Scalars must stay scalars.
    /// `None` if an operation lacks its new type.
    pub(super) fn retyped(&self, change: &impl Fn(ValueType) -> ValueType) -> Option<Self> {
        let value_type = change(self.value_type);
        let mut children = self.children.iter().map(|child| child.retyped(change)).collect::<Option<Vec<_>>>()?;
        let node = match &self.kind {
            ExprKind::Literal(number) => {
                Self::literal(value_type, numbers::corresponding(*number, self.value_type.ty, value_type.ty))
            }
            ExprKind::WorkItem(_) | ExprKind::LoopCounter => self.clone(),
            ExprKind::Cast => children.remove(0),
            ExprKind::Warp(_) => Self { children: vec![children.remove(0).cast(self.value_type.ty)], ..self.clone() },
            ExprKind::Apply(operation) => {
                Self::apply(operation.at(change(self.value_type.of(operation.ty)).ty)?, children)
            }
            ExprKind::Vector => Self::vector(value_type.width, children.into_iter().take(value_type.width).collect()),
            ExprKind::Swizzle(lanes) => {
                let lanes =
                    lanes.iter().take(value_type.width).map(|lane| lane % children[0].value_type.width).collect();
                children.remove(0).swizzle(lanes)
            }
            kind => {
                let indices: &[usize] = match kind {
                    ExprKind::Loop => &[0],
                    ExprKind::Array => &[0, 2],
                    _ => &[],
                };
                indices.iter().for_each(|&at| children[at] = children[at].clone().converted_to(ValueType::UINT));
                Self { value_type, kind: kind.clone(), children }
            }
        };
        Some(node.converted_to(value_type))
    }
}
