//! The same program at other types and widths.

use super::{Expr, Form, Sort, numbers};

impl Expr {
    /// With each node at the sort that `change` gives for its own, which must leave scalars scalar.
    /// `None` if an operation lacks its new type.
    pub(super) fn retyped(&self, change: &impl Fn(Sort) -> Sort) -> Option<Self> {
        let sort = change(self.sort);
        let mut parts = self.parts.iter().map(|part| part.retyped(change)).collect::<Option<Vec<_>>>()?;
        let node = match &self.form {
            Form::Literal(number) => Self::literal(sort, numbers::carried_over(*number, self.sort.ty, sort.ty)),
            Form::WorkItem(_) | Form::Turn => self.clone(),
            Form::Cast => parts.remove(0),
            Form::Apply(operation) => Self::apply(operation.at(change(self.sort.of(operation.ty)).ty)?, parts),
            Form::Vector => Self::vector(sort.width, parts.into_iter().take(sort.width).collect()),
            Form::Swizzle(lanes) => {
                let lanes = lanes.iter().take(sort.width).map(|lane| lane % parts[0].sort.width).collect();
                parts.remove(0).swizzle(lanes)
            }
            form => {
                let indices: &[usize] = match form {
                    Form::Loop => &[0],
                    Form::Array => &[0, 2],
                    _ => &[],
                };
                indices.iter().for_each(|&at| parts[at] = parts[at].clone().fitted(Sort::UINT));
                Self { sort, form: form.clone(), parts }
            }
        };
        Some(node.fitted(sort))
    }
}
