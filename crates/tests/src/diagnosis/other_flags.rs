//! Looks for other flags under which a failing check would pass.
//!
//! A right function often fails because the flags describe a different one: its limbs are in the other
//! order, say, or its formula is meant without wrapping. A change of flags is suggested only if the
//! function is then right on the operands that failed, and on many new ones.

use clarith_arith::curves::Coordinates;
use clarith_arith::expr::{Formula, Node, Term};
use clarith_arith::{Input, Name, Tuple, Type, Value};
use clarith_text::quoted;

use super::reduced_failure::ReducedFailure;
use super::rerunner::{CallLaunch, Conditions, Rerunner};
use crate::check::Check;
use crate::harness::{GROUP_SIZE, Subject, TestCall};
use crate::sweep::{Budget, OperandStream, TupleCounter};

/// How many new tuples an alternative must be right on.
const NEW_TUPLES: u64 = 1 << 14;

/// A check, and how its flags differ from those that the user gave.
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

/// Other ways to pass the operands: other limbs, or the type of the other signedness.
fn other_layouts(original: &Alternative) -> Vec<Alternative> {
    let check = &original.check;
    if check.ty.is_native() {
        // A signed sum that overflows is never sent, so a function that never sets `carry` would look right.
        let has_counterpart = !check.has_named_types() && !check.ty.is_float() && !check.mentions(Name::Carry);
        let counterpart = Type::integer(check.ty.bits(), !check.ty.is_signed()).filter(|_| has_counterpart);
        return Vec::from_iter(
            counterpart.map(|ty| original.with(format!("--type {ty}"), Check { ty, ..check.clone() })),
        );
    }
    let reversed = |alternative: &Alternative| {
        let big_endian = !alternative.check.big_endian;
        let change = format!("--order {}", if big_endian { "be" } else { "le" });
        alternative.with(change, Check { big_endian, ..alternative.check.clone() })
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
    let counterpart = match original
        .check
        .coordinates
        .filter(|coordinates| coordinates.is_uniform())
        .map(|coordinates| coordinates.of(Name::R))
    {
        Some(Coordinates::Jacobian) => Coordinates::Projective,
        Some(Coordinates::Projective) => Coordinates::Jacobian,
        _ => return Vec::new(),
    };
    vec![original.with(
        format!("--coordinates {counterpart}"),
        Check { coordinates: Some(counterpart.into()), ..original.check.clone() },
    )]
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
    let alternative = |formula: String| {
        let change = format!("--as {}", quoted(&formula).replace('`', "'"));
        original.with(change, Check { formula: Some(formula), ..original.check.clone() })
    };
    texts.map(alternative).collect()
}

/// Those with the fewest changes come first. Another layout needs a new build, so it is tried only if
/// the function `is_mostly_wrong`, as it would be under the wrong layout.
fn alternatives(check: &Check, formula: &Formula, is_mostly_wrong: bool) -> Vec<Alternative> {
    let original = Alternative { check: check.clone(), changes: Vec::new() };
    let mut alternatives = vec![original.clone()];
    if is_mostly_wrong {
        alternatives.extend(other_layouts(&original));
    }
    let mut add_toggled = |flag, field: fn(&mut Check) -> &mut bool, applies: fn(&Alternative) -> bool| {
        let others = alternatives.iter().filter(|it| applies(it)).map(|alternative| alternative.toggling(flag, field));
        alternatives.extend(Vec::from_iter(others));
    };
    // `--exact` is never taken away: a reference that wraps would agree with a function that overflows.
    add_toggled(
        "--exact",
        |check| &mut check.exact,
        |it| !it.check.exact && it.check.modulus.is_none() && it.check.curve.is_none(),
    );
    add_toggled("--montgomery", |check| &mut check.montgomery, |_| true);
    // `--unreduced` is never suggested alone. That pattern of failure names the flag itself, and is often a real fault.
    add_toggled(
        "--unreduced",
        |check| &mut check.unreduced,
        |it| !it.check.unreduced && it.changes.iter().any(|change| matches!(change, Change::With(_))),
    );
    alternatives.extend(other_formulas(&original, formula));
    alternatives.extend(other_coordinates(&original).into_iter().filter(|_| is_mostly_wrong));
    alternatives.sort_by_key(|alternative| alternative.changes.len());
    alternatives.split_off(1)
}

/// In words, the changes under which the kernel is right on the `failed` tuples and on many new ones.
pub fn find(
    rerunner: &mut dyn Rerunner,
    check: &Check,
    reduced_failure: &ReducedFailure,
    failed: &[Tuple],
    is_mostly_wrong: bool,
) -> Option<String> {
    let original = &reduced_failure.test_call;
    // No flag explains a fault that needs a special shape, a stray write, or a result that is partly unwritten.
    if check.against.is_some()
        || !original.variant.has_whole_domain()
        || reduced_failure.mismatch.actual.guard_violation.is_some()
        || reduced_failure.mismatch.actual.start.is_some()
    {
        return None;
    }
    let is_right = |alternative: &Alternative| {
        let Ok(spec) = alternative.check.spec() else {
            return false;
        };
        let passing = alternative.check.passing();
        let test_call =
            original.with_subject(Subject { spec: spec.into(), passing, ..Subject::clone(&original.subject) });
        // A point has other bits in another layout, so the operands that failed cannot be sent again.
        let changes_points = is_mostly_wrong && check.curve.is_some();
        (changes_points || is_right_on_failed(rerunner, &test_call, failed)) && is_right_on_new(rerunner, &test_call)
    };
    let right = alternatives(check, original.subject.formula(), is_mostly_wrong).into_iter().find(is_right)?;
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
    // An alternative explains nothing if it merely leaves out the tuples that failed.
    let tuples = Vec::from_iter(failed.iter().filter_map(retyped).filter(|tuple| test_call.expected(tuple).is_some()));
    8 * tuples.len() > 7 * failed.len()
        && rerunner.mismatches_among(test_call, &tuples).is_some_and(|mismatches| mismatches.is_empty())
}

fn is_right_on_new(rerunner: &mut dyn Rerunner, test_call: &TestCall) -> bool {
    let mut tally = TupleCounter::default();
    let budget = Budget::scaled(NEW_TUPLES, &test_call.subject.spec);
    OperandStream::new(test_call, budget, 0, &mut tally).flatten().all(|samples| {
        let launch = CallLaunch { test_call, inputs: &samples.inputs, group: GROUP_SIZE };
        samples.rows() == 0 || rerunner.run_call(launch, Conditions::Usual).is_ok_and(|wrong| wrong.is_empty())
    })
}
