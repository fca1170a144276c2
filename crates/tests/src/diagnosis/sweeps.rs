//! Diagnoses a failed case of a sweep or a check, and builds its result for the report.
//!
//! The wrong results are grouped by cause, and each group is reduced to one simple example. The
//! experiments then run on the example of the commonest group.

use std::collections::HashMap;
use std::rc::Rc;

use clarith_arith::{Name, Tuple};
use clarith_core::worker::WorkerError;
use clarith_text::{counted, grouped};

use super::causes::{self, Cause, FailedCall, Specificity, TracedCauses};
use super::example::example;
use super::experiments::{Experiments, Origin, Recurrence};
use super::grouping::{self, Group, RightResults};
use super::other_flags;
use super::reduced_failure::ReducedFailure;
use super::rerunner::{CallLaunch, Conditions, Rerunner};
use crate::check::Check;
use crate::harness::{KERNEL, TestCall, Variant};
use crate::report::{
    Analysis, CaseResult, Evidence, Excerpt, FaultMap, Finding, Pattern, Recording, Repair, Reproducer, SourceLine,
    Status, UniformHits, WrongResults,
};
use crate::sweep::{Crash, FailingVariant, Findings, Mismatch};
use crate::trace::{FloatBlame, Tracer};

/// How many wrong results are tried again: as single calls, against another cause, or under other flags.
const MISMATCHES_RETRIED: usize = 256;

impl Findings {
    /// `None` if nothing went wrong on any tuple.
    pub fn status(&self) -> Option<Status> {
        match self.crashes.first().map(|crash| &crash.error) {
            Some(WorkerError::Timeout { .. }) => Some(Status::Timeout),
            Some(WorkerError::Mistake(_)) => Some(Status::Fail),
            Some(_) => Some(Status::Crash),
            None => (self.kept() > 0).then_some(Status::Fail),
        }
    }

    fn summary(&self) -> String {
        let number = |count: u64| grouped(&count.to_string(), 3);
        let (failed, kept) = (self.failed(), self.kept() as u64);
        let parts = [
            self.crashes.first().map(|crash| crash.error.to_string()),
            (failed > 0).then(|| format!("{} of {} results are wrong", number(failed), number(self.tested))),
            (failed > kept).then(|| format!("patterns are from {} of them", number(kept))),
            (self.left_out > 0).then(|| format!("{} like it left out", counted(self.left_out, "tuple"))),
            self.is_abandoned.then(|| "the remaining operands were not tried".into()),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join("; ")
    }
}

/// `None` if nothing went wrong. `check` is there if the function is the user's.
pub fn of_sweep_case(rerunner: &mut dyn Rerunner, findings: &Findings, check: Option<&Check>) -> Option<CaseResult> {
    let status = findings.status()?;
    let of_floats =
        findings.failing.first().map(|it| &it.test_call).filter(|it| check.is_some() && it.subject.spec.has_floats());
    let traced = of_floats.and_then(|it| rerunner.tracer(it)).map(TracedCauses::new);
    let traced = traced.as_ref();
    let groups = Vec::from_iter(findings.failing.iter().flat_map(|failing| groups_of(rerunner, failing, traced)));
    let groups = merge_agreeing_causes(grouping::ranked(groups), findings);
    let failures = Vec::from_iter((0..groups.len()).filter_map(|at| reduce_group(rerunner, findings, &groups, at)));

    let mut patterns = Vec::from_iter(findings.crashes.iter().map(crash_pattern));
    patterns.extend(groups.iter().zip(&failures).map(|(group, failure)| pattern(findings, group, failure, traced)));

    let crash = findings.crashes.first();
    let shown = crash.map(|it| &it.test_call).or(failures.first().map(|it| &it.test_call))?;
    let mut experiments = match failures.first() {
        Some(failure) => Experiments {
            repair: traced.and_then(|it| repair(&it.tracer, &groups, findings)),
            ..experiments_on(rerunner, failure, findings, check, traced)
        },
        None => Experiments::new(Origin::TestCall(shown.subject.author), None),
    };
    if let Some(WorkerError::Mistake(mistake)) = crash.map(|it| &it.error) {
        experiments.undefined_behaviour = Some(mistake.clone());
    }
    // Where the failure reduces to the scalar shape, only that shape's own case gets the map.
    let is_own_shape = |failure: &&ReducedFailure| {
        findings.failing.iter().any(|it| it.test_call.variant.shape == failure.test_call.variant.shape)
    };
    let map = failures.first().filter(is_own_shape).and_then(|failure| fault_map(rerunner, &failure.test_call));

    let (subject, example) = (&shown.subject, patterns[0].example.values.clone());
    let (mut diagnosis, summary) = (experiments.into_diagnosis(patterns), findings.summary());
    diagnosis.observations.retain(|observation| !summary.contains(observation));
    let analysis = Analysis {
        operation: subject.formula().text.clone(),
        ty: subject.ty(),
        flags: subject.spec.flags(),
        diagnosis,
        map,
    };
    let evidence = Evidence {
        finding: Finding::Results(WrongResults { failed: findings.failed(), example, analysis }),
        source: Some(Excerpt { origin: KERNEL.into(), first_line: 1, text: shown.reproducing_kernel(false) }),
        output: crash.map(|it| it.output.clone()).filter(|output| !output.is_empty()),
        build_log: None,
    };
    // A loop's later rounds have operands of their own, so one call would not show what failed.
    let is_recorded = check.is_some() && shown.variant.rounds == 1;
    let recording = is_recorded.then(|| record(rerunner, shown, crash, failures.first(), traced)).flatten();
    Some(CaseResult {
        evidence: evidence.into(),
        recordings: Vec::from_iter(recording),
        ..CaseResult::with(status, summary)
    })
}

/// The run of the case's first example on the simulator.
fn record(
    rerunner: &mut dyn Rerunner,
    test_call: &TestCall,
    crash: Option<&Crash>,
    failure: Option<&ReducedFailure>,
    traced: Option<&Rc<TracedCauses>>,
) -> Option<Recording> {
    match (crash, failure.map(|it| &it.mismatch), traced) {
        (Some(crash), ..) => rerunner.tracer(test_call)?.record(&crash.operands[0], None),
        (_, Some(mismatch), Some(traced)) => traced.tracer.record(&mismatch.operands, Some(mismatch.as_failure())),
        (_, mismatch, _) => rerunner.tracer(test_call)?.record(&mismatch?.operands, None),
    }
}

fn groups_of<'a>(
    rerunner: &mut dyn Rerunner,
    failing: &'a FailingVariant,
    traced: Option<&Rc<TracedCauses>>,
) -> Vec<Group<'a>> {
    let FailingVariant { test_call, mismatches, .. } = failing;
    let right = RightResults { sample: &failing.right, per_mismatch: failing.right_per_mismatch };
    if test_call.variant.rounds == 1 || mismatches.is_empty() {
        return grouping::by_cause(&test_call.oracle, mismatches, right, traced);
    }
    // In a loop, later rounds obscure what went wrong. So each round's operands are tried as a single
    // call, and the commonest cause among those stands for the whole loop.
    let single = test_call.with_variant(Variant::SCALAR);
    let rounds = mismatches.iter().take(MISMATCHES_RETRIED).flat_map(|it| test_call.oracle.rounds_from(&it.operands));
    let again = rerunner.mismatches_among(&single, &Vec::from_iter(rounds)).unwrap_or_default();
    let commonest = grouping::ranked(grouping::by_cause(&single.oracle, &again, right, traced)).into_iter().next();
    let unexplained =
        || vec![mismatches[0].actual.guard_violation.map_or_else(causes::unknown, causes::guard_violated)];
    let causes = commonest.map_or_else(unexplained, |group| group.causes);
    vec![Group { causes, mismatches: mismatches.iter().collect() }]
}

/// Whether this very mismatch is one of the variant's.
fn holds(failing: &FailingVariant, mismatch: &Mismatch) -> bool {
    failing.mismatches.as_ptr_range().contains(&std::ptr::from_ref(mismatch))
}

/// Two systematic causes can agree in one variant, as a floored and an unsigned remainder do when the
/// divisor is a literal 16. The cause that also explains the other variants then takes over both groups.
fn merge_agreeing_causes<'a>(mut groups: Vec<Group<'a>>, findings: &Findings) -> Vec<Group<'a>> {
    let explains = |cause: &Cause, mismatch: &Mismatch| {
        let failing = findings.failing.iter().find(|failing| holds(failing, mismatch));
        failing.is_some_and(|it| cause.explains(&FailedCall::new(&it.test_call.oracle, mismatch)))
    };
    for at in (0..groups.len()).rev() {
        let own = &groups[at];
        let some_mismatches = || own.mismatches.iter().step_by(own.mismatches.len().div_ceil(MISMATCHES_RETRIED));
        let covers = |&other: &usize| {
            let cause = &groups[other].causes[0];
            other != at
                && own.causes[0].is_systematic()
                && cause.is_systematic()
                && some_mismatches().all(|mismatch| explains(cause, mismatch))
        };
        if let Some(other) = (0..groups.len()).find(covers) {
            let mismatches = std::mem::take(&mut groups[at].mismatches);
            groups[other].mismatches.extend(mismatches);
            groups.remove(at);
        }
    }
    grouping::ranked(groups)
}

/// Reduces an example of the group at `at`, starting from the first variant that showed the group.
fn reduce_group(
    rerunner: &mut dyn Rerunner,
    findings: &Findings,
    groups: &[Group],
    at: usize,
) -> Option<ReducedFailure> {
    let group = &groups[at];
    let failing = findings.failing.iter().find(|failing| holds(failing, group.mismatches[0]))?;
    let own = Vec::from_iter(group.mismatches.iter().copied().filter(|mismatch| holds(failing, mismatch)));

    // The example must not turn into one that an earlier group explains, or into a merely unreduced result.
    let earlier =
        groups[..at].iter().filter(|other| other.specificity() != Specificity::Unknown).flat_map(|other| &other.causes);
    let unreduced = causes::unreduced(&failing.test_call.oracle.spec);
    let others = Vec::from_iter(earlier.chain([&unreduced]));
    let has_same_cause = |test_call: &TestCall, mismatch: &Mismatch| {
        let call = FailedCall::new(&test_call.oracle, mismatch);
        let fits = |cause: &Cause| cause.explains(&call);
        let fits_another = || group.specificity() != Specificity::Unreduced && others.iter().copied().any(fits);
        test_call.variant.rounds > 1 || (group.causes.iter().any(fits) && !fits_another())
    };
    Some(ReducedFailure::find(rerunner, failing, &own, has_same_cause))
}

fn pattern(findings: &Findings, group: &Group, failure: &ReducedFailure, traced: Option<&Rc<TracedCauses>>) -> Pattern {
    let ReducedFailure { test_call, mismatch, tuples, recurrence } = failure;
    let start = mismatch.actual.start.unwrap_or(test_call.variant.start);
    let from_same_start = test_call.with_variant(Variant { start, ..test_call.variant.clone() });
    let (name, explanation) = Cause::describe_all(&group.causes);
    let seen = traced.filter(|_| group.causes[0].traced.is_some()).and_then(|traced| traced.of(mismatch));
    let place = group.causes[0].traced.as_ref().and_then(|(_, place)| place.as_ref());
    // Rows repeat in a small domain, and then the rate is given over the distinct tuples.
    let tried = findings.uniform_rows.min(findings.tested);
    let scaled = |hits: u64| (u128::from(hits) * u128::from(tried)).div_ceil(findings.uniform_rows.into()) as u64;
    Pattern {
        name,
        kind: group.causes[0].kind().map(Into::into),
        line: place.map(SourceLine::from),
        explanation: seen.map_or(explanation, |it| it.evidence.clone()),
        count: findings.scaled(group.mismatches.len()),
        uniform: findings
            .uniform_hits(&group.mismatches)
            .filter(|_| tried > 0)
            .map(|hits| UniformHits { hits: scaled(hits), tried }),
        example: example(test_call, &mismatch.operands, &mismatch.expected, Some(&mismatch.actual)),
        reproducer: (*recurrence != Recurrence::Vanished).then(|| Reproducer::of_test_call(&from_same_start, tuples)),
    }
}

fn crash_pattern(Crash { test_call, operands, expected, error, .. }: &Crash) -> Pattern {
    const LEAVE_OUT: &str = "If the function is not meant for them, leave them out with --where";
    let (name, advice) = match error {
        WorkerError::Timeout { .. } => ("hangs", "; if it is only slow on them, raise --timeout"),
        WorkerError::Mistake(_) => ("undefined behaviour", ""),
        _ => ("crashes", ""),
    };
    let cause = if operands.len() > 1 { "On a vector with these in its first lane" } else { "On these operands alone" };
    Pattern {
        name: name.into(),
        kind: None,
        line: None,
        explanation: match error {
            // The case's own message says what it is.
            WorkerError::Mistake(_) => format!("{cause}, it has undefined behaviour. {LEAVE_OUT}."),
            _ => format!("{cause}: {error}. {LEAVE_OUT}{advice}."),
        },
        count: 1,
        uniform: None,
        example: example(test_call, &operands[0], expected, None),
        reproducer: Some(Reproducer::of_test_call(test_call, operands)),
    }
}

fn experiments_on(
    rerunner: &mut dyn Rerunner,
    failure: &ReducedFailure,
    findings: &Findings,
    check: Option<&Check>,
    traced: Option<&Rc<TracedCauses>>,
) -> Experiments {
    let ReducedFailure { test_call, mismatch, recurrence, .. } = failure;
    let mut experiments = Experiments::new(Origin::TestCall(test_call.subject.author), Some(*recurrence));
    experiments.is_implementation_defined = narrows_to_signed(test_call, &mismatch.operands);
    if *recurrence != Recurrence::NotRun {
        failure.experiment(rerunner, &mut experiments);
    }

    // A stray write or an unwritten result is no matter of rounding, and a loop is not replayed.
    let is_one_value = mismatch.actual.guard_violation.is_none() && mismatch.actual.start.is_none();
    experiments.has_floats = test_call.subject.spec.has_floats() && is_one_value;
    experiments.float_blame = traced
        .filter(|_| is_one_value && test_call.variant.rounds == 1)
        .and_then(|it| it.tracer.blame(mismatch.as_failure()));
    // A user's function may be wrong through a built-in that it calls, or only by the check's flags.
    if let Some(check) = check.filter(|_| experiments.is_repeatable()) {
        let built_in = test_call.subject.formula().plain_operation().filter(|it| {
            check.may_use(*it)
                && matches!(experiments.float_blame, None | Some(FloatBlame::Unknown | FloatBlame::NoFloatSteps))
        });
        if let Some(built_in) = built_in.filter(|_| mismatch.actual.value != mismatch.expected.value) {
            experiments.run_built_in(rerunner, test_call, built_in, mismatch);
        }
        if experiments.wrong_built_in.is_none() && experiments.undefined_behaviour.is_none() {
            let (failed, is_mostly_wrong) = (some_failed(findings, mismatch), findings.failed() >= findings.tested / 8);
            experiments.other_flags = other_flags::find(rerunner, check, failure, &failed, is_mostly_wrong);
        }
    }
    experiments
}

/// Looks for a change that mends the commonest of the failures for which no trace has shown a line.
/// It must also mend those that nothing explains, since one fault may show as several patterns.
fn repair(tracer: &Tracer, groups: &[Group], findings: &Findings) -> Option<Repair> {
    const TRIED: usize = 48;
    let has_line = |group: &&Group| group.specificity() == Specificity::Observed;
    let failing = findings.failing.first().filter(|it| it.test_call.variant.rounds == 1)?;
    let mut without_line = groups.iter().filter(|group| !has_line(group));
    let commonest = without_line.next()?;
    let unexplained = without_line.filter(|it| matches!(it.specificity(), Specificity::Vague | Specificity::Unknown));
    let spread = [commonest]
        .into_iter()
        .chain(unexplained)
        .flat_map(|it| it.mismatches.iter().step_by(it.mismatches.len().div_ceil(TRIED)));
    tracer.repair(&Vec::from_iter(spread.map(|it| it.operands.clone())), &failing.right)
}

/// Whether the operation's exact result does not fit the signed type that it is converted to.
fn narrows_to_signed(test_call: &TestCall, operands: &Tuple) -> bool {
    let (formula, in_vector) = (test_call.subject.formula(), test_call.oracle.in_vector);
    let converts = formula.plain_operation().is_some_and(|it| it.is_conversion() || (it.is_promoted() && !in_vector));
    converts && formula.root.ty.is_signed() && formula.root.answer(operands, in_vector).is_ok_and(|it| it.wrapped)
}

/// The operands of the `reduced` example, and those of other wrong results from all over the case.
fn some_failed(findings: &Findings, reduced: &Mismatch) -> Vec<Tuple> {
    let all = findings.failing.iter().flat_map(|failing| &failing.mismatches);
    let spread = all.step_by(findings.kept().div_ceil(MISMATCHES_RETRIED).max(1));
    spread.chain([reduced]).map(|mismatch| mismatch.operands.clone()).collect()
}

/// Runs an 8-bit operation on every pair of operands. `None` for any other test call.
fn fault_map(rerunner: &mut dyn Rerunner, test_call: &TestCall) -> Option<FaultMap> {
    let variant = &test_call.variant;
    let takes_each_pair = variant.has_whole_domain() && variant.scalars.is_empty() && variant.rounds == 1;
    let pairs = FaultMap::pairs(&test_call.subject.spec).filter(|_| takes_each_pair)?;
    let expected = test_call.oracle.expect(&pairs);

    let mut wrong = HashMap::new();
    // The pairs go in two launches, since PoCL would compile the kernel again for a grid of all of them.
    for half in expected.admitted_rows().chunks(FaultMap::PAIRS / 2) {
        let mut rows = half.to_vec();
        rows.resize(rows.len().next_multiple_of(variant.width), half[0]);
        let launch = CallLaunch { test_call, inputs: &pairs.select(&rows), group: variant.group };
        let mismatches = rerunner.run_call(launch, Conditions::Usual).ok()?;
        wrong.extend(mismatches.into_iter().map(|mismatch| (mismatch.operands, mismatch.actual.value)));
    }
    let result = |row| wrong.get(&pairs.tuple(row)).cloned().unwrap_or_else(|| expected.outputs[Name::R].value(row));
    Some(FaultMap::new(&test_call.oracle, (0..pairs.rows()).map(|row| expected.admitted[row].then(|| result(row)))))
}
