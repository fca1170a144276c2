//! Why a case in which nothing was wrong is still no pass: something that was asked for was not tried, or not judged.

use clarith_arith::operands::{has_unsolved_equation, operand_with_too_few_values};
use clarith_arith::{Name, Tuple, Type, in_words};

use super::budget::Budget;
use super::findings::Findings;
use crate::harness::{Author, TestCall};
use crate::report::{CaseResult, Status};

#[derive(Debug, thiserror::Error)]
pub enum Inconclusive {
    #[error("no operands that it is meant for were found")]
    NoOperands,
    #[error(
        "the check could not be made: --where admits almost no value of `{0}` that is drawn, and cannot be solved for it. \
         Simplify it, or bound `{0}` and add --exhaustive, or make such operands from others in --as and in the call"
    )]
    NarrowCondition(Name),
    #[error(
        "the check could not be made: no operands were found that satisfy the equations in --as, so its answer never \
         changed. Check the two sides of an equation as numbers, or make such operands from others in --as and in the call"
    )]
    UnsolvedEquation,
    #[error("only measured: the specification, with any build options, sets no bound here")]
    OnlyMeasured,
    #[error(
        "no result could be judged: the specification, with any build options, sets no bound here; give one with --ulps, --atol or --rtol"
    )]
    NoBound,
    #[error(
        "the check could not be made: the reference cannot work out the formula at {}. \
         Leave such operands out with --where, or write the formula in another way",
        in_words(.0)
    )]
    Undecided(Tuple),
    #[error("not exhaustive: there are more than 2^32 tuples of operands, and only a sample was tried")]
    NotExhaustive,
    #[error(
        "the check could not be made: the function returns a {returned}, but `r` is a {judged}, which cannot hold all of the \
         formula. To judge every bit, add r={returned} to --type. If the upper bits do not matter, add r={judged}"
    )]
    NarrowResult { returned: Type, judged: Type },
}

impl Inconclusive {
    /// `test_calls` are those of the case.
    pub fn of(findings: &Findings, test_calls: &[&TestCall], budget: Budget) -> Option<Self> {
        let (subject, errors) = (&test_calls[0].subject, &findings.errors);
        let is_whole = test_calls.iter().all(|test_call| budget.whole_domain(test_call).is_some());
        if let Some(operands) = &errors.undecided {
            Some(Self::Undecided(operands.clone()))
        } else if let Some(name) = (!is_whole).then(|| operand_with_too_few_values(&subject.spec)).flatten() {
            Some(Self::NarrowCondition(name))
        } else if !is_whole && has_unsolved_equation(&subject.spec) {
            Some(Self::UnsolvedEquation)
        } else if findings.tested == 0 {
            Some(Self::NoOperands)
        } else if errors.judged == 0 && errors.unbounded > 0 {
            Some(if subject.author == Author::User { Self::NoBound } else { Self::OnlyMeasured })
        } else {
            (budget.is_exhaustive && !is_whole).then_some(Self::NotExhaustive)
        }
    }

    /// In a check this is an error, since a skip would let the other cases make the check succeed. It is a skip where a
    /// literal or a loop rightly leaves no operands, and in a sweep, which covers only what the device allows.
    pub fn into_result(self, test_call: &TestCall) -> CaseResult {
        let has_all_operands = test_call.variant.has_whole_domain() && test_call.variant.rounds == 1;
        let is_expected = !has_all_operands && matches!(self, Self::NoOperands | Self::NoBound);
        let is_error = test_call.subject.author == Author::User && !is_expected;
        CaseResult::with(if is_error { Status::Error } else { Status::Skip }, self.to_string())
    }
}
