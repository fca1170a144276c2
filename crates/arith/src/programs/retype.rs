//! The same program at other types and widths.

use super::{Expr, ExprKind, ValueType, numbers};

impl Expr {
    /// With each node at the sort that `change` gives for its own, which must leave scalars scalar.
    /// `None` if an operation lacks its new type.
    pub(super) fn retyped(&self, change: &impl Fn(ValueType) -> ValueType) -> Option<Self> {
        let value_type = change(self.value_type);
        let mut parts = self.parts.iter().map(|part| part.retyped(change)).collect::<Option<Vec<_>>>()?;
        let node = match &self.kind {
            ExprKind::Literal(number) => {
                Self::literal(value_type, numbers::carried_over(*number, self.value_type.ty, value_type.ty))
            }
            ExprKind::WorkItem(_) | ExprKind::Turn => self.clone(),
            ExprKind::Cast => parts.remove(0),
            ExprKind::Apply(operation) => {
                Self::apply(operation.at(change(self.value_type.of(operation.ty)).ty)?, parts)
            }
            ExprKind::Vector => Self::vector(value_type.width, parts.into_iter().take(value_type.width).collect()),
            ExprKind::Swizzle(lanes) => {
                let lanes = lanes.iter().take(value_type.width).map(|lane| lane % parts[0].value_type.width).collect();
                parts.remove(0).swizzle(lanes)
            }
            kind => {
                let indices: &[usize] = match kind {
                    ExprKind::Loop => &[0],
                    ExprKind::Array => &[0, 2],
                    _ => &[],
                };
                indices.iter().for_each(|&at| parts[at] = parts[at].clone().fitted(ValueType::UINT));
                Self { value_type, kind: kind.clone(), parts }
            }
        };
        Some(node.fitted(value_type))
    }
}
