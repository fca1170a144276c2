//! Other readings of a failing check. A right function often fails because the flags describe
//! another: its limbs are in the other order, or its formula is meant without wrapping.

use clarith_arith::curves::Coordinates;
use clarith_arith::expr::{Formula, Node, Term};
use clarith_arith::{Input, Name, Tuple, Type, Value};
use clarith_text::quoted;

use super::Rerunner;
use super::reduced_failure::ReducedFailure;
use super::rerunner::Experiment;
use crate::check::Check;
use crate::harness::{GROUP_SIZE, Subject, TestCall};
use crate::launch::RerunTarget;
use crate::sweep::{Budget, OperandStream, Tally};

/// How many tuples a reading must be right on, beside those that failed.
const CONFIRMING: u64 = 1 << 14;

#[derive(Clone)]
struct Alternative {
    check: Check,
    changes: Vec<Change>,
}

#[derive(Clone)]
enum Change {
    With(String),
    Without(&'static str),
}

/// `with --exact --order be, and without --montgomery`.
fn in_words(changes: &[Change]) -> String {
    let (mut with, mut without) = (Vec::new(), Vec::new());
    for change in changes {
        match change {
            Change::With(flag) => with.push(flag.as_str()),
            Change::Without(flag) => without.push(*flag),
        }
    }
    let parts = [("with", with), ("without", without)].into_iter().filter(|(_, flags)| !flags.is_empty());
    Vec::from_iter(parts.map(|(word, flags)| format!("{word} {}", flags.join(" ")))).join(", and ")
}

impl Alternative {
    fn changed(&self, change: Change, check: Check) -> Self {
        Self { check, changes: [&self.changes[..], &[change]].concat() }
    }

    fn with(&self, flag: String, check: Check) -> Self {
        self.changed(Change::With(flag), check)
    }

    fn toggling(&self, flag: &'static str, field: fn(&mut Check) -> &mut bool) -> Self {
        let mut check = self.check.clone();
        let is_set = field(&mut check);
        *is_set = !*is_set;
        self.changed(if *is_set { Change::With(flag.into()) } else { Change::Without(flag) }, check)
    }
}

/// The same function as seen by other kernels: other limbs, or the type of the other signedness.
fn other_layouts(original: &Alternative) -> Vec<Alternative> {
    let check = &original.check;
    if check.ty.is_native() {
        // A signed sum that would carry is never sent, so that any carry of zero would be right.
        let has_twin = !check.ty.is_float() && !check.mentions(Name::Carry);
        let twin = Type::integer(check.ty.bits(), !check.ty.is_signed()).filter(|_| has_twin);
        return Vec::from_iter(twin.map(|ty| original.with(format!("--type {ty}"), Check { ty, ..check.clone() })));
    }
    let reversed = |reading: &Alternative| {
        let big_endian = !reading.check.big_endian;
        let change = format!("--order {}", if big_endian { "be" } else { "le" });
        reading.with(change, Check { big_endian, ..reading.check.clone() })
    };
    if check.radix.is_some() {
        return vec![reversed(original)];
    }
    let limb_type = if check.limb_type == Type::Uint { Type::Ulong } else { Type::Uint };
    let resized = original.with(format!("--limbs u{}", limb_type.bits()), Check { limb_type, ..check.clone() });
    vec![reversed(original), reversed(&resized), resized]
}

/// Coordinates that take the same memory.
fn other_coordinates(original: &Alternative) -> Vec<Alternative> {
    let twin = match original.check.coordinates.filter(|forms| forms.is_uniform()).map(|forms| forms.of(Name::R)) {
        Some(Coordinates::Jacobian) => Coordinates::Projective,
        Some(Coordinates::Projective) => Coordinates::Jacobian,
        _ => return Vec::new(),
    };
    vec![
        original
            .with(format!("--coordinates {twin}"), Check { coordinates: Some(twin.into()), ..original.check.clone() }),
    ]
}

/// The formula as it is often meant: built-ins take narrow operands as `int`, and `abs` keeps its operand's sign.
fn other_formulas(original: &Alternative, formula: &Formula) -> Vec<Alternative> {
    let ty = formula.ty;
    let is_operand = |node: &Node| matches!(node.term, Term::Operand(_));
    let changes_sign =
        |node: &Node| matches!(node.term, Term::Apply(..)) && node.ty != ty && node.ty.bits() == ty.bits();
    let promoted = formula.with_conversions(|node| is_operand(node).then_some(Type::Int));
    let texts = [
        (ty.bits() < 32).then(|| format!("convert_{}({promoted})", formula.root.ty)),
        Some(formula.with_conversions(|node| changes_sign(node).then_some(ty))),
    ];
    let texts = texts
        .into_iter()
        .flatten()
        .filter(|text| Type::INTEGERS.contains(&ty) && !formula.is_exact && *text != formula.text);
    let reading = |formula: String| {
        let change = format!("--as {}", quoted(&formula).replace('`', "'"));
        original.with(change, Check { formula, ..original.check.clone() })
    };
    texts.map(reading).collect()
}

/// The fewest changes first. A new layout needs a compiler, and is worth one only if `is_mostly_wrong`.
fn readings(check: &Check, formula: &Formula, is_mostly_wrong: bool) -> Vec<Alternative> {
    let original = Alternative { check: check.clone(), changes: Vec::new() };
    let mut readings = vec![original.clone()];
    if is_mostly_wrong {
        readings.extend(other_layouts(&original));
    }
    let mut also = |flag, field: fn(&mut Check) -> &mut bool, applies: fn(&Alternative) -> bool| {
        let others = readings.iter().filter(|it| applies(it)).map(|reading| reading.toggling(flag, field));
        readings.extend(Vec::from_iter(others));
    };
    // It is never taken away: a reference that wraps would agree with a function that overflows.
    also(
        "--exact",
        |check| &mut check.exact,
        |it| !it.check.exact && it.check.modulus.is_none() && it.check.curve.is_none(),
    );
    also("--montgomery", |check| &mut check.montgomery, |_| true);
    // By itself, an unreduced result is a pattern that names its flag, and as often as not a fault.
    also(
        "--unreduced",
        |check| &mut check.unreduced,
        |it| !it.check.unreduced && it.changes.iter().any(|change| matches!(change, Change::With(_))),
    );
    readings.extend(other_formulas(&original, formula));
    readings.extend(other_coordinates(&original).into_iter().filter(|_| is_mostly_wrong));
    readings.sort_by_key(|reading| reading.changes.len());
    readings.split_off(1)
}

/// The changes under which the witness's kernel is right on the `failed` tuples and on many new ones.
pub fn find(
    rerunner: &mut dyn Rerunner,
    check: &Check,
    reduced_failure: &ReducedFailure,
    failed: &[Tuple],
    is_mostly_wrong: bool,
) -> Option<String> {
    let original = &reduced_failure.test_call;
    // A kernel of any other shape fails for a reason of that shape's own.
    if !original.variant.has_whole_domain()
        || reduced_failure.mismatch.actual.guard_violation.is_some()
        || reduced_failure.mismatch.actual.start.is_some()
    {
        return None;
    }
    let is_right = |reading: &Alternative| {
        let Ok(spec) = reading.check.spec() else {
            return false;
        };
        let passing = reading.check.passing();
        let test_call =
            original.with_subject(Subject { spec: spec.into(), passing, ..Subject::clone(&original.subject) });
        // Points that are held another way are other bits, so those that failed cannot be sent again.
        let holds_points_anew = is_mostly_wrong && check.curve.is_some();
        (holds_points_anew || is_right_on_failed(rerunner, &test_call, failed)) && is_right_on_new(rerunner, &test_call)
    };
    let right = readings(check, original.subject.formula(), is_mostly_wrong).into_iter().find(is_right)?;
    Some(in_words(&right.changes))
}

fn is_right_on_failed(rerunner: &mut dyn Rerunner, test_call: &TestCall, failed: &[Tuple]) -> bool {
    let signature = test_call.signature();
    let retyped = |tuple: &Tuple| {
        let value = |input: &Input| match input.fixed() {
            Some(bits) => Some(Value::new(input.ty, bits.clone())),
            None => tuple.get(&input.name).map(|value| value.cast(input.ty)),
        };
        signature.inputs.iter().map(|input| Some((input.name, value(input)?))).collect::<Option<Tuple>>()
    };
    // A reading under which they would not be sent explains nothing.
    let tuples = Vec::from_iter(failed.iter().filter_map(retyped).filter(|tuple| test_call.expected(tuple).is_some()));
    8 * tuples.len() > 7 * failed.len()
        && rerunner.mismatches_among(test_call, &tuples).is_some_and(|mismatches| mismatches.is_empty())
}

fn is_right_on_new(rerunner: &mut dyn Rerunner, test_call: &TestCall) -> bool {
    let mut tally = Tally::default();
    let budget = Budget::scaled(CONFIRMING, &test_call.subject.spec);
    OperandStream::new(test_call, budget, 0, &mut tally).flatten().all(|samples| {
        let experiment =
            Experiment { test_call, inputs: &samples.inputs, group: GROUP_SIZE, rerun_target: RerunTarget::Here };
        samples.rows() == 0 || rerunner.mismatches(experiment).is_ok_and(|mismatches| mismatches.is_empty())
    })
}
