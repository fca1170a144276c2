//! Notices a function that returns more bits than `r` has, where the formula has more too.
//!
//! Both would be cut short alike, so a function that forgets to widen a product would pass.

use clarith_arith::ops::EvalStatus;
use clarith_arith::{Batch, Name, Type};

use super::options::Check;
use crate::definitions::{definitions, scalar_type};
use crate::harness::{CallText, Subject};

impl Check {
    /// The type that the function returns, if its upper bits go unjudged on some of the `operands`. A user who names the
    /// type of `r` has chosen that.
    pub(crate) fn unjudged_return_type(&self, subject: &Subject, operands: impl FnOnce() -> Batch) -> Option<Type> {
        let (spec, is_integer) = (&subject.spec, |ty: Type| ty.is_native() && !ty.is_float());
        (!self.named_types().contains_key(&Name::R) && is_integer(spec.signature.result)).then_some(())?;
        let call = CallText::new(&subject.call).only_function_call()?;
        let name = call.split(['(', '<']).next()?.rsplit("::").next()?.trim();
        let overloads = definitions(&subject.prelude).into_iter().filter(|it| it.name == name);
        let types: Option<Vec<Type>> = overloads.map(|it| scalar_type(&it.result)?.parse().ok()).collect();
        let returned = types?.into_iter().min_by_key(|ty| ty.bits())?;
        let wraps = || {
            spec.postcondition(Name::R).reference.evaluate(&operands(), false).statuses.contains(&EvalStatus::Wrapped)
        };
        (is_integer(returned) && returned.bits() > spec.signature.result.bits() && !spec.formula.is_call() && wraps())
            .then_some(returned)
    }
}
