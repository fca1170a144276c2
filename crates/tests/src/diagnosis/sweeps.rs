//! Diagnosing a case of a sweep or a check.

use std::collections::HashMap;

use clarith_arith::curves::Points;
use clarith_arith::{Name, Promise, Tuple, Type, Value};
use clarith_core::harness::{Author, KERNEL, Probe, Reading, Variant};
use clarith_core::worker::Fault;
use clarith_text::{counted, grouped};

use super::causes::Cause;
use super::classify::Classifier;
use super::grouping::{self, Group, RightResults};
use super::opinions::{self, Opinions};
use super::rerunner::{Experiment, Inconclusive};
use super::witness::{Showing, Witness};
use super::{Rerunner, floats, readings};
use crate::launch::Venue;
use crate::report::{
    Analysis, CaseResult, Counterexample, Evidence, Example, Excerpt, FaultMap, Finding, OtherResult, Pattern,
    PointName, Reproducer, Rerun, Setting, Status, Uniform, WrongResults,
};
use crate::sweep::{Check, Failing, Findings, Miss, Stoppage};

/// How many of a loop's misses are tried as single calls, and how many misses under another reading.
const MISSES_RETRIED: usize = 256;

impl Findings {
    /// `None` if nothing went wrong on any tuple.
    pub fn status(&self) -> Option<Status> {
        match self.stoppages.first().map(|stoppage| &stoppage.fault) {
            Some(Fault::Timeout { .. }) => Some(Status::Timeout),
            Some(Fault::Complaint(_)) => Some(Status::Fail),
            Some(_) => Some(Status::Crash),
            None => (self.kept() > 0).then_some(Status::Fail),
        }
    }

    fn summary(&self) -> String {
        let number = |count: u64| grouped(&count.to_string(), 3);
        let (failed, kept) = (self.failed(), self.kept() as u64);
        let parts = [
            self.stoppages.first().map(|stoppage| stoppage.fault.to_string()),
            (failed > 0).then(|| format!("{} of {} results are wrong", number(failed), number(self.tested))),
            (failed > kept).then(|| format!("patterns are from {} of them", number(kept))),
            (self.left_out > 0).then(|| format!("{} like it left out", counted(self.left_out, "tuple"))),
            self.is_abandoned.then(|| "the remaining operands were not tried".into()),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join("; ")
    }
}

/// `None` if nothing went wrong. `check` is what the user asked for, if it is their function.
pub fn of_sweep_case(rerunner: &mut dyn Rerunner, findings: &Findings, check: Option<&Check>) -> Option<CaseResult> {
    let status = findings.status()?;
    let groups = Vec::from_iter(findings.failing.iter().flat_map(|failing| groups_of(rerunner, failing)));
    let groups = without_special_cases(grouping::ranked(groups), findings);
    let witnesses = Vec::from_iter((0..groups.len()).filter_map(|at| witness_of(rerunner, findings, &groups, at)));

    let mut patterns = Vec::from_iter(findings.stoppages.iter().map(stoppage_pattern));
    patterns.extend(groups.iter().zip(&witnesses).map(|(group, witness)| pattern(findings, group, witness)));

    let stoppage = findings.stoppages.first();
    let shown = stoppage.map(|it| &it.probe).or(witnesses.first().map(|it| &it.probe))?;
    let mut opinions = witnesses.first().map(|it| opinions_on(rerunner, it, findings, check)).unwrap_or_default();
    if let Some(Fault::Complaint(complaint)) = stoppage.map(|it| &it.fault) {
        opinions.complaint = Some(complaint.clone());
    }
    // The shapes that only repeat the scalar's failure do not repeat its map.
    let is_own_shape =
        |witness: &&Witness| findings.failing.iter().any(|it| it.probe.variant.shape == witness.probe.variant.shape);
    let map = witnesses.first().filter(is_own_shape).and_then(|witness| fault_map(rerunner, &witness.probe));

    let (subject, example) = (&shown.subject, patterns[0].example.values.clone());
    let analysis = Analysis {
        operation: subject.formula().text.clone(),
        ty: subject.ty(),
        flags: subject.claim.flags(),
        diagnosis: opinions.into_diagnosis(subject.author, patterns),
        map,
    };
    let evidence = Evidence {
        finding: Finding::Results(WrongResults { failed: findings.failed(), example, analysis }),
        source: Some(Excerpt { origin: KERNEL.into(), first_line: 1, text: shown.reproducing_kernel(false) }),
        output: stoppage.map(|it| it.output.clone()).filter(|output| !output.is_empty()),
        build_log: None,
    };
    Some(CaseResult { evidence: evidence.into(), ..CaseResult::with(status, findings.summary()) })
}

fn groups_of<'a>(rerunner: &mut dyn Rerunner, failing: &'a Failing) -> Vec<Group<'a>> {
    let Failing { probe, misses, .. } = failing;
    if probe.variant.rounds == 1 || misses.is_empty() {
        let right = RightResults { sample: &failing.right, per_miss: failing.right_per_miss };
        return grouping::by_cause(Classifier(&probe.oracle), misses, right);
    }
    // Later rounds blur what went wrong in a loop, so it is named after a single call's fault.
    let single = probe.with_variant(Variant::SCALAR);
    let rounds =
        Vec::from_iter(misses.iter().take(MISSES_RETRIED).flat_map(|miss| probe.oracle.rounds_from(&miss.operands)));
    let again = rerunner.misses_among(&single, &rounds).unwrap_or_default();
    let right = RightResults { sample: &failing.right, per_miss: failing.right_per_miss };
    let commonest = grouping::ranked(grouping::by_cause(Classifier(&single.oracle), &again, right)).into_iter().next();
    let unexplained = || vec![misses[0].actual.trespass.map_or(Cause::Unknown, Cause::Trespassed)];
    vec![Group { causes: commonest.map_or_else(unexplained, |group| group.causes), misses: misses.iter().collect() }]
}

fn holds(failing: &Failing, miss: &Miss) -> bool {
    failing.misses.as_ptr_range().contains(&std::ptr::from_ref(miss))
}

/// Two habits can agree in one variant, as a floored and an unsigned remainder do by a literal 16.
/// The habit that explains the other variants too then stands for both.
fn without_special_cases<'a>(mut groups: Vec<Group<'a>>, findings: &Findings) -> Vec<Group<'a>> {
    let explains = |cause: &Cause, miss: &Miss| {
        let failing = findings.failing.iter().find(|failing| holds(failing, miss));
        failing.is_some_and(|it| {
            Classifier(&it.probe.oracle).scene(&miss.operands, miss.expected.name).explains(cause, miss)
        })
    };
    for at in (0..groups.len()).rev() {
        let own = &groups[at];
        let some_misses = || own.misses.iter().step_by(own.misses.len().div_ceil(MISSES_RETRIED));
        let covers = |&other: &usize| {
            let cause = &groups[other].causes[0];
            other != at
                && own.causes[0].is_habit()
                && cause.is_habit()
                && some_misses().all(|miss| explains(cause, miss))
        };
        if let Some(other) = (0..groups.len()).find(covers) {
            let misses = std::mem::take(&mut groups[at].misses);
            groups[other].misses.extend(misses);
            groups.remove(at);
        }
    }
    grouping::ranked(groups)
}

/// From the first variant that showed the group. Its example must not turn into one of another group.
fn witness_of(rerunner: &mut dyn Rerunner, findings: &Findings, groups: &[Group], at: usize) -> Option<Witness> {
    let group = &groups[at];
    let failing = findings.failing.iter().find(|failing| holds(failing, group.misses[0]))?;
    let own = Vec::from_iter(group.misses.iter().copied().filter(|miss| holds(failing, miss)));

    let earlier = groups[..at].iter().filter(|other| !other.is(&Cause::Unknown)).flat_map(|other| &other.causes);
    let unreduced = Classifier(&failing.probe.oracle).unreduced();
    let others = Vec::from_iter(earlier.chain([&unreduced]));
    let alike = |probe: &Probe, miss: &Miss| {
        let scene = Classifier(&probe.oracle).scene(&miss.operands, miss.expected.name);
        let fits = |cause: &Cause| scene.explains(cause, miss);
        let is_others = || !group.is_only_unreduced() && others.iter().copied().any(fits);
        probe.variant.rounds > 1 || (group.causes.iter().any(fits) && !is_others())
    };
    Some(Witness::find(rerunner, failing, &own, alike))
}

fn example(probe: &Probe, operands: &Tuple, expected: &Reading, actual: Option<&Reading>) -> Example {
    let claim = &probe.oracle.claim;
    let storage = claim.contract.storage;
    let values = Counterexample {
        shape: Some(probe.variant.to_string()),
        limb_bits: Some(storage.word.bits()).filter(|&bits| bits != 32 && storage.radix.is_none()),
        other_results: actual.map(|actual| other_results(probe, operands, expected, actual)).unwrap_or_default(),
        points: claim
            .contract
            .points
            .as_ref()
            .map(|it| point_names(it, operands, expected, actual))
            .unwrap_or_default(),
        ..Counterexample::new(operands, expected, actual)
    };
    let mut expression = claim.expression(expected.name, operands);
    if !claim.flags().is_empty() {
        expression += &format!(" under {}", claim.flags().join(" "));
    }
    let outcome = claim.contract.points.as_ref().zip(actual).map(|(points, actual)| {
        let [actual, expected] = [actual, expected].map(|reading| points.words(Name::R, &reading.value));
        if actual == expected { format!("gave {actual}") } else { format!("gave {actual}, not {expected}") }
    });
    let outcome = outcome.or_else(|| floats::outcome(&probe.oracle, operands, expected, actual?));
    let outcome = actual.and_then(|actual| oversized_limb(claim.promise(actual.name), &actual.value)).or(outcome);
    Example { expression, outcome, values }
}

/// The number alone would look right.
fn oversized_limb(promise: &Promise, result: &Value) -> Option<String> {
    let (Type::Limbs(layout), Some(limits)) = (result.ty, &promise.limb_limits) else {
        return None;
    };
    let limbs = layout.limbs_in(result.bits()).into_iter().zip(limits.iter().cycle());
    let (at, (limb, (least, most))) =
        limbs.enumerate().find(|(_, (limb, (least, most)))| limb < least || limb > most)?;
    Some(format!("gave {limb} in limb {at}, which may hold {least} to {most}"))
}

fn other_results(probe: &Probe, operands: &Tuple, expected: &Reading, actual: &Reading) -> Vec<OtherResult> {
    let result = |((name, expected), (_, actual)): (&(Name, Value), &(Name, Value))| OtherResult {
        name: name.to_string(),
        right: probe.oracle.allows(*name, operands, expected, actual),
        expected: expected.clone(),
        actual: actual.clone(),
    };
    expected.others.iter().zip(&actual.others).map(result).collect()
}

fn point_names(points: &Points, operands: &Tuple, expected: &Reading, actual: Option<&Reading>) -> Vec<PointName> {
    let results = [("expected", Some(expected)), ("actual", actual)].into_iter();
    let results = results.filter_map(|(label, reading)| Some((label.into(), Name::R, &reading?.value)));
    let named = |(label, name, value): (String, Name, &Value)| {
        let coordinates = points.form(name)?.names().iter().map(|it| it.to_string()).collect();
        Some(PointName { name: label, coordinates, point: points.description(name, value) })
    };
    operands.iter().map(|(&name, value)| (name.to_string(), name, value)).chain(results).filter_map(named).collect()
}

fn pattern(findings: &Findings, group: &Group, witness: &Witness) -> Pattern {
    let Witness { probe, miss, tuples, showing } = witness;
    let start = miss.actual.start.unwrap_or(probe.variant.start);
    let from_same_start = probe.with_variant(Variant { start, ..probe.variant.clone() });
    let (name, explanation) = group.describe(&probe.subject.claim);
    let tried = findings.uniform_rows.min(findings.tested);
    let hits = findings.scaled(group.misses.iter().filter(|miss| miss.is_uniform).count()).min(tried);
    Pattern {
        name,
        kind: group.causes[0].kind().map(Into::into),
        explanation,
        count: findings.scaled(group.misses.len()),
        uniform: (tried > 0).then_some(Uniform { hits, tried }),
        example: example(probe, &miss.operands, &miss.expected, Some(&miss.actual)),
        reproducer: (*showing != Showing::Vanished).then(|| Reproducer::of_probe(&from_same_start, tuples)),
    }
}

fn stoppage_pattern(Stoppage { probe, operands, expected, fault, .. }: &Stoppage) -> Pattern {
    const LEAVE_OUT: &str = "If the function is not meant for them, leave them out with --where";
    let (name, advice) = match fault {
        Fault::Timeout { .. } => ("hangs", "; if it is only slow on them, raise --timeout"),
        Fault::Complaint(_) => ("undefined behaviour", ""),
        _ => ("crashes", ""),
    };
    let cause = if operands.len() > 1 { "On a vector with these in its first lane" } else { "On these operands alone" };
    Pattern {
        name: name.into(),
        kind: None,
        explanation: format!("{cause}: {fault}. {LEAVE_OUT}{advice}."),
        count: 1,
        uniform: None,
        example: example(probe, &operands[0], expected, None),
        reproducer: Some(Reproducer::of_probe(probe, operands)),
    }
}

fn opinions_on(rerunner: &mut dyn Rerunner, witness: &Witness, findings: &Findings, check: Option<&Check>) -> Opinions {
    let Witness { probe, miss, showing, .. } = witness;
    let mut opinions = Opinions {
        least_group: Some(witness.group()).filter(|&group| *showing == Showing::Alone && group > 1),
        needs_neighbours: *showing == Showing::AmongNeighbours,
        has_vanished: *showing == Showing::Vanished,
        was_not_rerun: *showing == Showing::NotRun,
        is_implementation_defined: is_cut_to_signed(probe, &miss.operands),
        ..Opinions::default()
    };
    if *showing == Showing::NotRun {
        return opinions;
    }

    let unoptimised = probe.with_variant(probe.variant.optimised(false));
    if probe.subject.author != Author::Driver {
        let simulator = rerunner.simulator(probe);
        if let Err(Inconclusive::Complaint(complaint)) = witness.misses(rerunner, &unoptimised, simulator) {
            opinions.complaint = Some(complaint);
        }
    }
    if *showing == Showing::Vanished {
        return opinions;
    }

    let (setting, toggled) = match probe.variant.is_optimised() {
        true => (Setting::OptimisationOff, unoptimised),
        false => (Setting::OptimisationOn, probe.with_variant(probe.variant.optimised(true))),
    };
    let mut rerun = |rerunner: &mut dyn Rerunner, setting, probe: &Probe, venue| {
        let shows = match witness.shows(rerunner, probe, venue) {
            Err(Inconclusive::Complaint(_)) => Some(true),
            shows => shows.ok(),
        };
        opinions.reruns.push(Rerun::new(setting, shows));
    };
    rerun(rerunner, setting, &toggled, Venue::Here);
    for (venue, setting) in rerunner.other_devices(probe) {
        rerun(rerunner, setting, probe, venue);
    }

    if let Some(check) = check {
        let built_in = probe
            .subject
            .formula()
            .plain_operation()
            .filter(|it| miss.actual.value != miss.expected.value && check.may_use(*it));
        opinions.wrong_built_in =
            built_in.filter(|&it| opinions::built_in_agrees(rerunner, probe, it, &miss.operands, &miss.actual.value));
        if opinions.wrong_built_in.is_none() && opinions.complaint.is_none() {
            let is_mostly_wrong = findings.failed() >= findings.tested / 8;
            opinions.other_reading =
                readings::find(rerunner, check, witness, &some_failed(findings, miss), is_mostly_wrong);
        }
    }
    opinions
}

/// Whether the operation's exact result does not fit the signed type that it is converted to.
fn is_cut_to_signed(probe: &Probe, operands: &Tuple) -> bool {
    let (formula, in_vector) = (probe.subject.formula(), probe.oracle.in_vector);
    let converts = formula.plain_operation().is_some_and(|it| it.is_conversion() || (it.is_promoted() && !in_vector));
    converts && formula.root.ty.is_signed() && formula.root.answer(operands, in_vector).is_ok_and(|it| it.wrapped)
}

/// The witness's own operands, and others from all over the case.
fn some_failed(findings: &Findings, witness: &Miss) -> Vec<Tuple> {
    let all = findings.failing.iter().flat_map(|failing| &failing.misses);
    let spread = all.step_by(findings.kept().div_ceil(MISSES_RETRIED).max(1));
    spread.chain([witness]).map(|miss| miss.operands.clone()).collect()
}

fn fault_map(rerunner: &mut dyn Rerunner, probe: &Probe) -> Option<FaultMap> {
    let variant = &probe.variant;
    let takes_each_pair = variant.has_whole_domain() && variant.scalars.is_empty() && variant.rounds == 1;
    let pairs = FaultMap::pairs(&probe.subject.claim).filter(|_| takes_each_pair)?;
    let expected = probe.oracle.expect(&pairs);

    let mut wrong = HashMap::new();
    // In halves, since PoCL would compile anew for so large a grid.
    for half in expected.admitted_rows().chunks(FaultMap::PAIRS / 2) {
        let mut rows = half.to_vec();
        rows.resize(rows.len().next_multiple_of(variant.width), half[0]);
        let experiment = Experiment { probe, inputs: &pairs.select(&rows), group: variant.group, venue: Venue::Here };
        wrong.extend(rerunner.misses(experiment).ok()?.into_iter().map(|miss| (miss.operands, miss.actual.value)));
    }
    let result = |row| wrong.get(&pairs.tuple(row)).cloned().unwrap_or_else(|| expected.outputs[Name::R].value(row));
    Some(FaultMap::new(&probe.oracle, (0..pairs.rows()).map(|row| expected.admitted[row].then(|| result(row)))))
}
