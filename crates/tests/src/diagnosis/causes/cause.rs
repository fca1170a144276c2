//! One pattern of failure: its words, and the test of whether it explains a wrong result.

use std::rc::Rc;

use clarith_arith::Value;
use clarith_ptx::Place;

use super::call::{CallContext, FailedCall, Symptom};

#[derive(Clone)]
pub struct Cause {
    name: String,
    /// What it means, and what the user might do about it.
    explanation: String,
    pub specificity: Specificity,
    symptom: Symptom,
    test: Test,
    kind: Option<&'static CauseKind>,
    /// The limb or the bit at which it happens.
    place: Option<usize>,
    /// If a trace shows it, its name without its line, and any line.
    pub traced: Option<(&'static str, Option<Place>)>,
}

/// How much a cause tells, which decides its rank among those that fit.
#[derive(Clone, Copy, PartialEq)]
pub enum Specificity {
    /// The harness or the simulator saw it happen, so it cannot fit by chance.
    Observed,
    Specific,
    /// It describes a result more than it explains one, so it is named only when no other cause is left.
    Vague,
    /// The result is right modulo `m`, but not reduced. This is listed last, so that it hides no real error.
    Unreduced,
    /// It stands for all results that no other cause explains.
    Unknown,
}

type Matcher = dyn Fn(&FailedCall) -> bool;
type Predictor = dyn Fn(&CallContext) -> Option<Value>;

#[derive(Clone)]
enum Test {
    Matches(Rc<Matcher>),
    Predicts(Rc<Predictor>),
}

/// A fault that can happen at several places, and is then reported once.
#[derive(PartialEq)]
pub(super) struct CauseKind {
    pub name: &'static str,
    /// The list of places follows it.
    pub plural_name: &'static str,
    pub plural_explanation: &'static str,
}

impl Cause {
    /// A fault that may show on only some operands. `matches` says whether a wrong result looks like it.
    pub(super) fn new(
        name: impl Into<String>,
        explanation: impl Into<String>,
        matches: impl Fn(&FailedCall) -> bool + 'static,
    ) -> Self {
        Self::with_test(name.into(), explanation.into(), Test::Matches(Rc::new(matches)))
    }

    /// A fault that must show wherever it can, so that right results can refute it. `predict` gives the
    /// result of a function that has the fault, or `None` where the fault does not apply.
    pub(super) fn systematic(
        name: impl Into<String>,
        explanation: impl Into<String>,
        predict: impl Fn(&CallContext) -> Option<Value> + 'static,
    ) -> Self {
        Self::with_test(name.into(), explanation.into(), Test::Predicts(Rc::new(predict)))
    }

    /// A fault that a trace shows. Each example has an explanation of its own.
    pub(super) fn traced(
        kind: &'static str,
        line: Option<Place>,
        matches: impl Fn(&FailedCall) -> bool + 'static,
    ) -> Self {
        let name = line.as_ref().map_or(kind.into(), |line| format!("{kind} at {line}"));
        Self { traced: Some((kind, line)), ..Self::new(name, "", matches) }
    }

    fn with_test(name: String, explanation: String, test: Test) -> Self {
        Self {
            name,
            explanation,
            specificity: Specificity::Specific,
            symptom: Symptom::WrongValue,
            test,
            kind: None,
            place: None,
            traced: None,
        }
    }

    pub(super) fn with_specificity(self, specificity: Specificity) -> Self {
        Self { specificity, ..self }
    }

    /// Without this, a cause explains only wrong values.
    pub(super) fn of_symptom(self, symptom: Symptom) -> Self {
        Self { symptom, ..self }
    }

    pub(super) fn of_kind(self, kind: &'static CauseKind, place: Option<usize>) -> Self {
        Self { kind: Some(kind), place, ..self }
    }

    pub fn explains(&self, call: &FailedCall) -> bool {
        match &self.test {
            _ if call.symptom != self.symptom => self.specificity == Specificity::Unknown,
            Test::Matches(matches) => matches(call),
            Test::Predicts(predict) => {
                predict(&call.context).is_some_and(|it| call.context.accepts(&it, &call.mismatch.actual.value))
            }
        }
    }

    pub fn is_systematic(&self) -> bool {
        matches!(self.test, Test::Predicts(_))
    }

    /// Whether a function with this fault is bound to get the call wrong.
    pub fn predicts_failure(&self, call: &CallContext, expected: &Value) -> bool {
        matches!(&self.test, Test::Predicts(predict) if predict(call).is_some_and(|it| !call.accepts(&it, expected)))
    }

    /// The name without the place, if the cause can have one.
    pub fn kind(&self) -> Option<&'static str> {
        self.kind.map(|kind| kind.name).or(self.traced.as_ref().map(|(kind, _)| *kind))
    }

    /// Whether the two are one fault, perhaps at different places.
    pub fn is_same_kind(&self, other: &Self) -> bool {
        self == other || (self.kind.is_some() && self.kind == other.kind)
    }

    /// One name and explanation for causes that are all of the same kind.
    pub fn describe_all(causes: &[Self]) -> (String, String) {
        let mut places = Vec::from_iter(causes.iter().filter_map(|cause| cause.place));
        places.sort_unstable();
        let first = causes.iter().find(|cause| cause.place.is_some()).unwrap_or(&causes[0]);
        let Some(kind) = first.kind.filter(|_| places.len() > 1) else {
            return (first.name.clone(), first.explanation.clone());
        };
        let list = Vec::from_iter(places.iter().map(usize::to_string)).join(", ");
        (format!("{} {list}", kind.plural_name), kind.plural_explanation.into())
    }
}

/// Two causes are the same if they tell the user the same.
impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.explanation == other.explanation
    }
}
