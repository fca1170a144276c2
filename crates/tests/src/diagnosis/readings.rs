//! Other readings of a failing check. A right function often fails because the flags describe
//! another: its limbs are in the other order, or its formula is meant without wrapping.

use clarith_arith::expr::{Formula, Node, Term};
use clarith_arith::{Input, Tuple, Type, Value};
use clarith_core::emit::Limbs;
use clarith_core::harness::{GROUP_SIZE, Probe, Subject};
use clarith_text::quoted;

use super::Rerunner;
use super::rerunner::Experiment;
use super::witness::Witness;
use crate::launch::Venue;
use crate::sweep::{Check, Quota, Supply, Tally};

/// How many tuples a reading must be right on, beside those that failed.
const CONFIRMING: Quota = Quota { count: 1 << 14, is_exhaustive: false };

#[derive(Clone)]
struct Alternative {
    check: Check,
    /// As in "with --exact".
    changes: Vec<String>,
}

impl Alternative {
    fn changed(&self, change: String, check: Check) -> Self {
        Self { check, changes: [&self.changes[..], &[change]].concat() }
    }

    fn toggling(&self, flag: &str, field: fn(&mut Check) -> &mut bool) -> Self {
        let mut check = self.check.clone();
        let is_set = field(&mut check);
        *is_set = !*is_set;
        self.changed(format!("{} {flag}", if *is_set { "with" } else { "without" }), check)
    }
}

/// The same function as seen by other kernels: other limbs, or the type of the other signedness.
fn other_layouts(original: &Alternative) -> Vec<Alternative> {
    let check = &original.check;
    if check.ty.is_native() {
        let twin = Type::integer(check.ty.bits(), !check.ty.is_signed()).filter(|_| !check.ty.is_float());
        return Vec::from_iter(
            twin.map(|ty| original.changed(format!("with --type {ty}"), Check { ty, ..check.clone() })),
        );
    }
    let reversed = |reading: &Alternative| {
        let limbs = Limbs { big_endian: !reading.check.limbs.big_endian, ..reading.check.limbs };
        let change = format!("with --order {}", if limbs.big_endian { "be" } else { "le" });
        reading.changed(change, Check { limbs, ..reading.check.clone() })
    };
    let limbs = Limbs { ty: if check.limbs.ty == Type::Uint { Type::Ulong } else { Type::Uint }, ..check.limbs };
    let resized = original.changed(format!("with --limbs u{}", limbs.ty.bits()), Check { limbs, ..check.clone() });
    vec![reversed(original), reversed(&resized), resized]
}

/// The formula as C would read it: narrow operands become `int`, and `abs` keeps its operand's sign.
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
    let texts = texts.into_iter().flatten().filter(|text| ty.is_native() && !formula.is_exact && *text != formula.text);
    let reading = |formula: String| {
        let change = format!("with --as {}", quoted(&formula).replace('`', "'"));
        original.changed(change, Check { formula, ..original.check.clone() })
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
    let mut with_and_without = |flag, field: fn(&mut Check) -> &mut bool| {
        readings.extend(Vec::from_iter(readings.iter().map(|reading| reading.toggling(flag, field))));
    };
    with_and_without("--exact", |check| &mut check.exact);
    with_and_without("--montgomery", |check| &mut check.montgomery);
    // By itself, an unreduced result is a pattern that names its flag, and as often as not a fault.
    if !check.unreduced {
        readings.extend(Vec::from_iter(
            readings[1..].iter().map(|it| it.toggling("--unreduced", |check| &mut check.unreduced)),
        ));
    }
    readings.extend(other_formulas(&original, formula));
    readings.sort_by_key(|reading| reading.changes.len());
    readings.split_off(1)
}

/// The changes under which the witness's kernel is right on the `failed` tuples and on many new ones.
pub fn find(
    rerunner: &mut dyn Rerunner,
    check: &Check,
    witness: &Witness,
    failed: &[Tuple],
    is_mostly_wrong: bool,
) -> Option<String> {
    let original = &witness.probe;
    // A kernel of any other shape fails for a reason of that shape's own.
    if !original.variant.has_whole_domain() || witness.miss.actual.trespass.is_some() {
        return None;
    }
    let is_right = |reading: &Alternative| {
        let Ok(claim) = reading.check.claim() else {
            return false;
        };
        let passing = reading.check.passing();
        let probe =
            original.with_subject(Subject { claim: claim.into(), passing, ..Subject::clone(&original.subject) });
        is_right_on_failed(rerunner, &probe, failed) && is_right_on_new(rerunner, &probe)
    };
    let right = readings(check, original.subject.formula(), is_mostly_wrong).into_iter().find(is_right)?;
    Some(right.changes.join(" and ").replace("and with --", "--"))
}

fn is_right_on_failed(rerunner: &mut dyn Rerunner, probe: &Probe, failed: &[Tuple]) -> bool {
    let signature = probe.signature();
    let retyped = |tuple: &Tuple| {
        let value = |input: &Input| match input.fixed() {
            Some(bits) => Some(Value::new(input.ty, bits.clone())),
            None => tuple.get(&input.name).map(|value| value.cast(input.ty)),
        };
        signature.inputs.iter().map(|input| Some((input.name, value(input)?))).collect::<Option<Tuple>>()
    };
    // A reading under which they would not be sent explains nothing.
    let tuples = Vec::from_iter(failed.iter().filter_map(retyped).filter(|tuple| probe.expected(tuple).is_some()));
    2 * tuples.len() > failed.len() && rerunner.misses_among(probe, &tuples).is_some_and(|misses| misses.is_empty())
}

fn is_right_on_new(rerunner: &mut dyn Rerunner, probe: &Probe) -> bool {
    let mut tally = Tally::default();
    Supply::new(probe, CONFIRMING, 0, &mut tally).flatten().all(|samples| {
        let experiment = Experiment { probe, inputs: &samples.inputs, group: GROUP_SIZE, venue: Venue::Here };
        samples.rows() == 0 || rerunner.misses(experiment).is_ok_and(|misses| misses.is_empty())
    })
}
