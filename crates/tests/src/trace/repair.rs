//! Looks for one small change to a wrong function that makes it right: another constant, operator or comparison.
//!
//! Every change is tried on the simulator, first on operands that failed and then on others. One is named only if it makes
//! all of the former right and none of the latter wrong, and few other lines have such a change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use clarith_arith::expr::Term;
use clarith_arith::float::{Encoding, Format, Rounding};
use clarith_arith::literal::{self, LeadingZero};
use clarith_arith::operands::Random;
use clarith_arith::ops::{self, Operation};
use clarith_arith::{Batch, Name, Tuple, Type, Value};
use clarith_core::files;
use clarith_ptx::instruction::Relation;
use clarith_ptx::{Edits, Place, WARP_SIZE};

use super::operations::name_of;
use super::replay::{Change, FloatEdit, Replay, TracedStep, number};
use super::{LAUNCH, Trace, Tracer};
use crate::report::{Repair, SourceLine};

/// How many new operands a change must keep right.
const NEW_TUPLES: u64 = 768;
/// If changes on more lines than this all work, none is more likely the fault than another.
const MAX_LINES: usize = 3;
/// A new constant can be fitted to any few results, and would then mend no others.
const LEAST_FITTED: usize = 16;
/// A function with more steps on floats than this, or more edits of integers, would take too long.
const MAX_STEPS: usize = 256;
const MAX_INTEGER_EDITS: usize = 1 << 13;
/// Each of these is easily written for another of its row.
const LOOK_ALIKES: [&[&str]; 10] = [
    &["add", "sub"],
    &["mul", "div"],
    &["fmax", "fmin"],
    &["max", "min"],
    &["sin", "cos", "tan"],
    &["sinh", "cosh", "tanh"],
    &["exp", "exp2", "exp10", "expm1"],
    &["log", "log2", "log10", "log1p"],
    &["erf", "erfc"],
    &["floor", "ceil", "trunc", "rint", "round"],
];

/// The operands that a change is tried on.
struct Trial<'a> {
    tracer: &'a Tracer,
    wrong: Vec<(&'a Tuple, Trace)>,
    right: Vec<Tuple>,
}

impl Tracer {
    /// The changes that make the function right on the `wrong` tuples. It was `right` on the others.
    pub fn repair(&self, wrong: &[Tuple], right: &[Tuple]) -> Option<Repair> {
        let traced = |operands| self.run(operands, Replay::NEAREST).filter(|it| it.steps.len() <= MAX_STEPS);
        let wrong =
            Vec::from_iter(wrong.iter().filter_map(|it| Some((it, traced(it)?))).filter(|(_, trace)| !trace.is_right));
        wrong.first()?;
        let new = self.test_call.sample(NEW_TUPLES, &mut Random::new(0, "repair"));
        let new = (0..new.rows()).map(|row| new.tuple(row));
        let right =
            right.iter().cloned().chain(new).filter(|it| self.run(it, Replay::NEAREST).is_some_and(|it| it.is_right));
        let trial = Trial { tracer: self, right: right.collect(), wrong };

        let mut repairs = BTreeMap::new();
        for (place, words) in trial.of_floats().into_iter().chain(trial.of_integers()) {
            repairs.entry(place).or_insert(words);
        }
        let lines = repairs.keys().map(SourceLine::from).collect();
        let repairs = Vec::from_iter(repairs.into_iter().map(|(place, words)| format!("if {words} at {place}")));
        (1..=MAX_LINES).contains(&repairs.len()).then(|| {
            let (wrong, right) = (trial.wrong.len(), trial.right.len());
            let explanation = format!("It is right {}: on the simulator, that mends {wrong} of {wrong} wrong results, and spoils none of {right} right ones.", repairs.join(", or "));
            Repair { explanation, lines }
        })
    }
}

/// A compiler gives a constant the line that uses it. This is the nearest line of that file on which it is written, unless
/// it is so short that it could be there for another reason.
fn place_of_literal(used: &Place, constant: &Value) -> Place {
    let is_written = |word: &str| match constant.ty.is_float() {
        true => literal::real(word, constant.ty)
            .is_ok_and(|it| it.bits == constant.word() & !Format::of(constant.ty).sign()),
        false => literal::integer(word, LeadingZero::Octal).is_ok_and(|it| it.number == *constant.bits()),
    };
    let has_it = |line: &str| {
        line.split(|it: char| !it.is_alphanumeric() && it != '.').any(|word| word.len() > 4 && is_written(word))
    };
    let text = files::read_text(Path::new(&*used.file)).unwrap_or_default();
    let lines = (1..).zip(text.lines()).filter(|(_, line)| has_it(line)).map(|(number, _)| number);
    Place { line: lines.min_by_key(|line: &u32| line.abs_diff(used.line)).unwrap_or(used.line), ..used.clone() }
}

/// The number, with one significant digit and then with ever more.
fn decimals(number: f64) -> impl Iterator<Item = f64> {
    (0..9).filter_map(move |digits| format!("{number:.digits$e}").parse().ok())
}

impl Trial<'_> {
    fn run(&self, operands: &Tuple, edit: &FloatEdit) -> Option<Trace> {
        self.tracer.run(operands, Replay { edit: Some(edit), ..Replay::NEAREST })
    }

    fn mends(&self, edit: &FloatEdit) -> bool {
        let mut all = self.wrong.iter().map(|(operands, _)| *operands).chain(&self.right);
        all.all(|operands| self.run(operands, edit).is_some_and(|it| it.is_right))
    }

    fn of_floats(&self) -> Vec<(Place, String)> {
        let (mut repairs, mut seen) = (Vec::new(), BTreeSet::new());
        // A change can mend a run only at a step that the run takes.
        for step in self.wrong[0].1.steps.iter().filter(|it| seen.insert((it.site, it.name.clone(), it.expression()))) {
            let edit = |change| FloatEdit { site: step.site, name: step.name.clone(), change };
            let constants = (0..step.operands.len()).filter(|&at| self.is_constant(step, at));
            let of_constant = |at: usize| {
                let old = &step.operands[at].value;
                let change = move |new: f64| {
                    Change::Constant(at, old.clone(), Value::new(old.ty, Format::of(old.ty).nearest(new)))
                };
                let words = move |new: f64| {
                    format!("{} is {}", old.decimal(), Value::new(old.ty, Format::of(old.ty).nearest(new)).decimal())
                };
                self.other_constants(step, at, |new| edit(change(new)))
                    .into_iter()
                    .map(move |new| (change(new), words(new)))
            };
            let mut changes = other_operations(step).into_iter().chain(constants.flat_map(of_constant));
            repairs.extend(changes.find(|(change, _)| self.mends(&edit(change.clone()))).map(|(change, words)| {
                match change {
                    Change::Constant(_, old, _) => (place_of_literal(&step.place, &old), words),
                    _ => (step.place.clone(), words),
                }
            }));
        }
        repairs
    }

    /// Whether no step gave the operand, and it is no operand of the function's.
    fn is_constant(&self, step: &TracedStep, at: usize) -> bool {
        let operand = &step.operands[at];
        let is_like = |other: &TracedStep| {
            other.site == step.site && other.operands.get(at).is_some_and(|it| it.value == operand.value)
        };
        operand.origin.is_none()
            && operand.value.ty.is_float()
            && self.wrong.iter().all(|(_, trace)| trace.steps.iter().any(is_like))
    }

    /// What the constant might have been meant to be, the plainest first.
    fn other_constants(&self, step: &TracedStep, at: usize, edit: impl Fn(f64) -> FloatEdit) -> Vec<f64> {
        let (old, nodes) = (number(&step.operands[at].value), self.tracer.test_call.oracle.spec.formula.nodes());
        let mut constants = vec![-old];
        constants.extend(
            nodes
                .filter_map(|node| if let Term::Constant(it) = &node.term { Some(number(it)) } else { None })
                .flat_map(|it| [it, -it]),
        );
        let can_fit = self.wrong.len() >= LEAST_FITTED;
        if can_fit && step.relation.is_some() {
            // A threshold must move past every number that it wrongly judged.
            let alike = self.wrong.iter().flat_map(|(_, trace)| &trace.steps).filter(|it| it.site == step.site);
            let furthest = alike
                .map(|it| number(&it.operands[1 - at].value))
                .max_by(|left, right| (left - old).abs().total_cmp(&(right - old).abs()));
            let outward =
                |it: f64| (1..9).map(move |digits| it + (it - old).signum() * it.abs() * 10_f64.powi(-digits));
            constants.extend(furthest.into_iter().flat_map(|it| {
                decimals(it).chain(outward(it).zip(0..).filter_map(|(it, digits)| decimals(it).nth(digits)))
            }));
        } else if can_fit {
            let solved = self
                .wrong
                .iter()
                .step_by(self.wrong.len().div_ceil(4))
                .filter_map(|(operands, _)| self.solve(operands, old, &edit));
            let mut solved = Vec::from_iter(solved.flat_map(|it| (0..).zip(decimals(it))));
            solved.sort_by_key(|&(digits, _)| digits);
            constants.extend(solved.into_iter().map(|(_, it)| it));
        }
        let mut seen = BTreeSet::from([old.to_bits()]);
        constants
            .into_iter()
            .chain([2.0 * old, old / 2.0, old + 1.0, old - 1.0])
            .filter(|it| it.is_finite() && seen.insert(it.to_bits()))
            .collect()
    }

    /// The constant under which one run gives the expected result, by the secant method.
    fn solve(&self, operands: &Tuple, start: f64, edit: impl Fn(f64) -> FloatEdit) -> Option<f64> {
        let oracle = &self.tracer.test_call.oracle;
        let result = |outputs: &Tuple| number(&oracle.spec.postcondition(Name::R).decoded(&outputs[&Name::R]));
        let expected = result(&oracle.expect_one(operands)?);
        let point = |constant: f64| {
            Some((constant, result(&self.run(operands, &edit(constant))?.outputs) - expected))
                .filter(|it| it.1.is_finite())
        };
        let (mut earlier, mut later) = (point(start)?, point(if start == 0.0 { 0.125 } else { start * 1.125 })?);
        (earlier.1 != later.1).then_some(())?;
        for _ in 0..8 {
            if later.1 == 0.0 || later.1 == earlier.1 {
                break;
            }
            (earlier, later) = (later, point(later.0 - later.1 * (later.0 - earlier.0) / (later.1 - earlier.1))?);
        }
        Some(later.0)
    }

    fn of_integers(&self) -> Vec<(Place, String)> {
        let Tracer { simulation, test_call, .. } = self.tracer;
        let all = Vec::from_iter(self.wrong.iter().map(|(operands, _)| *operands).chain(&self.right));
        let with_expected = |tuples: &[&Tuple]| {
            let inputs = test_call.in_every_lane(Batch::of(tuples.iter().copied()));
            (test_call.oracle.prepare(&inputs).outputs, inputs)
        };
        // The first part is one tuple, since most edits fail on any.
        let parts = Vec::from_iter([&all[..1]].into_iter().chain(all[1..].chunks(WARP_SIZE)).map(with_expected));
        let mut edits = Edits::new(&simulation.module);
        _ = simulation.run(&parts[0].1, LAUNCH, &mut edits);
        let mends = |mut edit| {
            parts.iter().all(|(expected, inputs)| {
                simulation
                    .run(inputs, LAUNCH, &mut edit)
                    .is_ok_and(|it| test_call.wrong_rows(inputs, expected, &it).is_empty())
            })
        };
        let edits = edits.list.iter().filter(|_| edits.list.len() <= MAX_INTEGER_EDITS);
        edits
            .filter(|&edit| mends(edit))
            .map(|edit| {
                (
                    edit.old
                        .map_or(edit.place.clone(), |old| place_of_literal(&edit.place, &Value::new(Type::Uint, old))),
                    edit.words.clone(),
                )
            })
            .collect()
    }
}

fn other_operations(step: &TracedStep) -> Vec<(Change, String)> {
    if let Some(relation @ Relation { less, equal, greater, unordered }) = step.relation {
        // A compiler may have negated the comparison, so the words name neither relation.
        let others = [
            (Relation { equal: !equal, ..relation }, "for equal numbers"),
            (Relation { unordered: !unordered, ..relation }, "for a NaN"),
            (Relation { less: !less, greater: !greater, ..relation }, "for numbers that differ"),
        ];
        return others
            .map(|(it, words)| (Change::Relation(it), format!("the comparison goes the other way {words}")))
            .into();
    }
    let Some(own) = step.operation else { return Vec::new() };
    let names = LOOK_ALIKES.iter().filter(|row| row.contains(&own.name)).flat_map(|row| row.iter());
    let renamed = |other: Operation| (Change::Operation(other), format!("`{}` is `{}`", step.name, name_of(other)));
    let mut changes =
        Vec::from_iter(names.filter_map(|name| ops::find(name, own.ty)).filter(|it| *it != own).map(renamed));
    let nearest = match own.function().and_then(|it| it.encoding()) {
        Some(encoding) => Some(ops::encoding(own.ty, Encoding { rounding: Rounding::NearestEven, ..encoding })),
        None => ops::find(&format!("convert_{}_sat_rte", own.result_type()), own.ty).filter(|_| own.is_conversion()),
    };
    changes.extend(
        nearest.filter(|it| *it != own).map(|it| (Change::Operation(it), "the conversion rounds to nearest".into())),
    );
    let can_be_left_out = own.operands.len() == 1 && own.ty == own.result_type();
    changes.extend(can_be_left_out.then(|| (Change::LeftOut, format!("`{}` is left out", step.name))));
    changes
}
