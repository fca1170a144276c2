//! Refuses a formula that loses bits before they reach a result which has room for them.
//!
//! With `uint` operands and a `ulong` result, `a * b` wraps at 32 bits, as it does in C. A function that forgets to widen
//! would then pass, and a right one would fail. A cast in the formula says which is meant.

use clarith_text::SourceError;

use crate::expr::{Node, Step, Term};
use crate::operands::Generator;
use crate::ops::{EvalStatus, Family, Undefined};
use crate::{Spec, Type};

const EDGES_TRIED: u64 = 1 << 12;

/// The integer that a result is converted from, if the formula does not write that conversion or any other around it.
fn widened(root: &Node) -> Option<&Node> {
    let Term::Apply(operation, nodes) = &root.term else { return None };
    let inner = nodes.first().filter(|it| operation.is_conversion() && it.span == root.span)?;
    let is_integer = inner.ty.is_native() && !inner.ty.is_float();
    let has_room = root.ty.is_float() || root.ty.bits() > inner.ty.bits();
    (is_integer && has_room && !inner.operation()?.is_conversion()).then_some(inner)
}

impl Spec {
    pub fn check_widening(&self) -> Result<(), SourceError> {
        for (name, root) in self.formula.roots().filter(|(name, _)| self.formula.result_types.contains_key(name)) {
            let Some(inner) = widened(root) else { continue };
            let (own, wide) = (inner.ty, root.ty);
            let (what, remedy) = match inner.operation().map(|it| it.family) {
                Some(Family::Quotient { .. }) if wide.is_float() => ("drops its fraction", wide),
                _ if self.overflows(inner) => ("can overflow", if wide.is_float() { Type::Long } else { wide }),
                _ => continue,
            };
            let why =
                format!("this is worked out in {own}, so it {what} before it becomes `{name}`, which is a {wide}");
            let help =
                format!("convert an operand, as in `({remedy})a`; or put `({own})(…)` around it, if that is meant");
            return Err(SourceError::new(inner.span.clone(), why).with_help(help));
        }
        Ok(())
    }

    /// Whether one of the node's operators overflows on edge values that meet the condition.
    fn overflows(&self, node: &Node) -> bool {
        let edges = Generator::new(self, self.signature.clone()).edges(EDGES_TRIED);
        let are_meant = match &self.contract.condition {
            Some(condition) => condition.holds(&edges).collect(),
            None => vec![true; edges.rows()],
        };
        let mut overflows = false;
        node.evaluate_by_steps(&edges, false, &mut |Step { operation, arguments, results, .. }| {
            let is_first_loss = |row: usize| {
                matches!(results.statuses[row], EvalStatus::Wrapped | EvalStatus::Undefined(Undefined::SignedOverflow))
                    && arguments.iter().all(|it| it.statuses[row] == EvalStatus::Exact)
            };
            overflows |= operation.is_operator() && (0..edges.rows()).any(|row| are_meant[row] && is_first_loss(row));
        });
        overflows
    }
}
