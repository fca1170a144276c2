//! Diagnosing a case of a sweep or a check.

use clarith_core::backend::{Backend, BuildSettings};
use clarith_core::harness::{Harness, Probe, Shape, Variant};
use clarith_core::ops::Operands;
use clarith_core::worker::{Fault, Session};
use clarith_text::{counted, grouped};

use super::causes::Cause;
use super::classify::Context;
use super::findings::Failing;
use super::shrink::{complexity, misses_among, shrink};
use super::{Diagnosis, Example, FaultMap, Findings, Miss, Pattern, Stoppage, Uniform, map, opinions};
use crate::report::{CaseResult, Evidence, Excerpt, Status};
use crate::repro::Reproducer;
use crate::runner::{Place, Station};

/// How many of a pattern's misses are tried in a simpler kernel.
const MISSES_RETRIED: usize = 64;

/// A failure in the simplest form that was found.
struct Witness {
    probe: Probe,
    miss: Miss,
    /// The operands of one work-item that shows it.
    item: Vec<Operands>,
}

/// `None` if nothing went wrong.
pub fn of_sweep_case(station: &mut Station, place: Place, findings: &Findings) -> Option<CaseResult> {
    let stoppage = findings.stoppages.first();
    let subject = &stoppage.map(|it| &it.probe).or(findings.failing.first().map(|it| &it.probe))?.subject;
    let status = stoppage.map_or(Status::Fail, |it| {
        if matches!(it.fault, Fault::Timeout { .. }) { Status::Timeout } else { Status::Crash }
    });
    let investigates = station.is_surprising(place, status) && station.check_cancel().is_ok();

    let mut patterns: Vec<_> = findings.stoppages.iter().map(stoppage_pattern).collect();
    let mut witnesses = Vec::new();
    let groups = grouped_misses(station, findings, investigates);
    let causes: Vec<_> = groups.iter().map(|(cause, ..)| *cause).collect();
    for (position, (cause, failing, misses)) in groups.into_iter().enumerate() {
        let witness = simplest(station, cause, &causes[..position], failing, &misses, investigates);
        let (name, explanation) = cause.describe(subject.ty);
        // Where only some misses were kept, they stand for the rest.
        let scaled = |count: usize| {
            (count as u128 * u128::from(findings.kept as u64 + findings.unrecorded) / findings.kept as u128) as u64
        };
        let hits = scaled(misses.iter().filter(|miss| miss.is_uniform).count());
        let Witness { probe, miss, item } = &witness;
        patterns.push(Pattern {
            name,
            explanation,
            count: scaled(misses.len()),
            uniform: (findings.uniform_tried > 0).then_some(Uniform { hits, tried: findings.uniform_tried }),
            example: Example {
                shape: Some(probe.variant.to_string()),
                ..Example::new(&subject.formula, &miss.operands, &miss.expected, Some(&miss.actual))
            },
            reproducer: Reproducer::new(probe, item),
        });
        witnesses.push(witness);
    }

    let shown = stoppage.map(|it| &it.probe).or(witnesses.first().map(|it| &it.probe))?;
    let mut evidence = Evidence {
        operation: Some(subject.formula.text.clone()),
        ty: Some(subject.ty),
        failed: Some(findings.failed),
        source: Some(Excerpt {
            origin: "harness".into(),
            first_line: 1,
            text: shown.standalone_kernel("clarith_repro"),
        }),
        output: stoppage.map(|it| it.output.clone()).filter(|output| !output.is_empty()),
        ..Evidence::default()
    };
    patterns[0].example.show_in(&mut evidence);
    let (mut reruns, mut verdict) = (Vec::new(), String::from("It was not run in other settings."));
    if let Some(witness) = witnesses.first().filter(|_| investigates) {
        let was_optimised = witness.probe.variant.shape != Shape::Unoptimised;
        let emulating = BuildSettings { backend: Backend::PtxEmulated, ..station.build.clone() };
        let emulated = || alone(&witness.probe, Variant::SCALAR, &station.session, &emulating);
        let has_ptx = station.build.backend == Backend::Ptx && emulated().is_none_or(|it| it.emulated_statements > 0);
        reruns = opinions::gather(station, was_optimised, has_ptx, |session, build, optimised| {
            witness.shows(session, build, optimised)
        });
        verdict = opinions::verdict(subject.author, &reruns);
        // The shapes that only repeat the scalar's failure do not repeat its map.
        let is_own = findings.failing.iter().any(|failing| failing.probe.variant.shape == witness.probe.variant.shape);
        evidence.map = is_own.then(|| fault_map(station, &witness.probe)).flatten();
    }
    evidence.diagnosis = Some(Diagnosis { patterns, reruns, verdict });

    let number = |count: u64| grouped(&count.to_string(), 3);
    let mut parts = Vec::from_iter(stoppage.map(|it| it.fault.to_string()));
    parts.extend(
        (findings.failed > 0)
            .then(|| format!("{} of {} results are wrong", number(findings.failed), number(findings.tested))),
    );
    parts.extend(
        (findings.failed > findings.kept as u64)
            .then(|| format!("patterns are from {} of them", number(findings.kept as u64))),
    );
    parts.extend((findings.left_out > 0).then(|| format!("{} like it left out", counted(findings.left_out, "tuple"))));
    parts.extend(findings.abandoned.then(|| "the remaining operands were not tried".into()));
    Some(CaseResult { evidence: evidence.into(), ..CaseResult::with(status, parts.join("; ")) })
}

fn stoppage_pattern(stoppage: &Stoppage) -> Pattern {
    let Stoppage { probe, sample: (operands, expected), fault, .. } = stoppage;
    let name = if matches!(fault, Fault::Timeout { .. }) { "hangs" } else { "crashes" };
    Pattern {
        name: name.into(),
        explanation: format!(
            "On these operands alone: {fault}. If the function is not meant for them, leave them out with --where; if it is only slow on them, raise --timeout."
        ),
        count: 1,
        uniform: None,
        example: Example {
            shape: Some(probe.variant.to_string()),
            ..Example::new(&probe.subject.formula, operands, expected, None)
        },
        reproducer: Reproducer::new(probe, &vec![*operands; probe.tuples_per_item()]),
    }
}

/// A program with just this probe.
fn alone(probe: &Probe, variant: Variant, session: &Session, build: &BuildSettings) -> Option<Harness> {
    let may_flush = session.device().may_flush(&build.options);
    probe.subject.language_option(session.device()).ok()?;
    let probe = Probe::new(probe.subject.clone(), Variant { counted: false, ..variant }, may_flush);
    Harness::new(vec![probe], build, session.device()).ok()
}

/// The operands of each round of a loop, or else just these.
fn rounds(probe: &Probe, operands: Operands) -> impl Iterator<Item = Operands> {
    let single = probe.with_variant(Variant::SCALAR);
    let next = move |&operands: &Operands| {
        let mut next = operands;
        next[single.first_slot()] = single.expected(&operands)?.value.low();
        Some(next)
    };
    std::iter::successors(Some(operands), next).take(probe.variant.rounds as usize)
}

/// Each cause, with the first variant that showed it and all its misses.
fn grouped_misses<'a>(
    station: &mut Station,
    findings: &'a Findings,
    investigates: bool,
) -> Vec<(Cause, &'a Failing, Vec<Miss>)> {
    let mut groups: Vec<(Cause, &Failing, Vec<Miss>)> = Vec::new();
    for failing in &findings.failing {
        let (probe, in_vector) = (&failing.probe, failing.probe.variant.width > 1);
        let context = Context { formula: &probe.subject.formula, in_vector };
        let mut found = if probe.variant.rounds == 1 {
            context.group(&failing.misses)
        } else {
            vec![(Cause::Unknown, failing.misses.clone())]
        };
        // Later rounds blur what went wrong in a loop, so it is named after a single call's fault.
        if probe.variant.rounds > 1 && investigates {
            let tuples = failing.misses.iter().take(4 * MISSES_RETRIED).flat_map(|miss| rounds(probe, miss.operands));
            let scalar = alone(probe, Variant::SCALAR, &station.session, &station.build);
            let single =
                scalar.and_then(|scalar| misses_among(&mut station.session, &scalar, tuples)).unwrap_or_default();
            found[0].0 = context.group(&single).first().map_or(Cause::Unknown, |(cause, _)| *cause);
        }
        for (cause, misses) in found {
            match groups.iter_mut().find(|(known, ..)| *known == cause) {
                Some((.., known)) => known.extend(misses),
                None => groups.push((cause, failing, misses)),
            }
        }
    }
    groups.sort_by_key(|(cause, _, misses)| (*cause == Cause::Unknown, std::cmp::Reverse(misses.len())));
    groups
}

/// Tries the plain scalar kernel, then the one that failed, each in a program of its own. The
/// example must not turn into one of a `commoner` cause.
fn simplest(
    station: &mut Station,
    cause: Cause,
    commoner: &[Cause],
    failing: &Failing,
    misses: &[Miss],
    investigates: bool,
) -> Witness {
    let (probe, ty) = (&failing.probe, failing.probe.subject.ty);
    let is_own = |miss: &&Miss| {
        probe.variant.takes_any_operands() || failing.misses.iter().take(4096).any(|own| own.operands == miss.operands)
    };
    let mut own: Vec<Miss> = misses
        .iter()
        .take(if probe.variant.takes_any_operands() { usize::MAX } else { 256 })
        .filter(is_own)
        .copied()
        .collect();
    own.sort_by_cached_key(|miss| complexity(&miss.operands, ty));
    for variant in [Variant::SCALAR, probe.variant].into_iter().filter(|_| investigates) {
        let Some(harness) = alone(probe, variant, &station.session, &station.build) else {
            continue;
        };
        let context = Context { formula: &probe.subject.formula, in_vector: variant.width > 1 };
        let is_commoner = |miss: &Miss| commoner.iter().any(|&other| context.explains(other, miss));
        let alike = |miss: &Miss| variant.rounds > 1 || (context.explains(cause, miss) && !is_commoner(miss));
        let tuples = own
            .iter()
            .take(MISSES_RETRIED)
            .flat_map(|miss| rounds(probe, miss.operands).take(if variant.rounds > 1 { 1 } else { usize::MAX }));
        let again = misses_among(&mut station.session, &harness, tuples).unwrap_or_default();
        if let Some(miss) = again.into_iter().filter(alike).min_by_key(|miss| complexity(&miss.operands, ty)) {
            let (miss, probe) = (shrink(&mut station.session, &harness, miss, alike), harness.probes[0].clone());
            return Witness { item: vec![miss.operands; probe.tuples_per_item()], probe, miss };
        }
    }
    let miss = misses[0];
    let mut item =
        Vec::from_iter(failing.first_item.iter().copied().filter(|_| failing.first_item.contains(&miss.operands)));
    item.resize(probe.tuples_per_item(), miss.operands);
    Witness { probe: probe.with_variant(Variant { counted: false, ..probe.variant }), miss, item }
}

impl Witness {
    fn shows(&self, session: &mut Session, build: &BuildSettings, optimised: bool) -> Option<bool> {
        let shape = if optimised { Shape::Scalar } else { Shape::Unoptimised };
        let harness = alone(&self.probe, Variant { shape, ..self.probe.variant }, session, build)?;
        let (probe, limit) = (&harness.probes[0], session.pool().limits.launch);
        harness.warm_up(session).ok()?;
        let readings = harness.run(session, 0, &self.item, limit).ok()?.readings;
        let is_wrong = |(operands, actual)| Some(!probe.accepts(operands, &probe.expected(operands)?, actual));
        self.item.iter().zip(&readings).map(is_wrong).try_fold(false, |any, wrong| Some(any | wrong?))
    }
}

fn fault_map(station: &mut Station, probe: &Probe) -> Option<FaultMap> {
    let formula = &probe.subject.formula;
    let pairs: Vec<_> = map::pairs(formula).filter(|_| probe.variant.takes_any_operands())?.collect();
    let harness = alone(probe, probe.variant, &station.session, &station.build)?;
    let (is_sent, limit) = (|pair: &Operands| probe.expected(pair).is_some(), station.session.pool().limits.launch);
    let sent: Vec<_> = pairs.iter().copied().filter(is_sent).collect();
    let halves =
        sent.chunks(map::PAIRS / 2).map(|half| Some(harness.run(&mut station.session, 0, half, limit).ok()?.readings));
    let mut readings = halves.collect::<Option<Vec<_>>>()?.into_iter().flatten();
    let results =
        pairs.iter().map(|pair| is_sent(pair).then(|| readings.next()).flatten().map(|reading| reading.value));
    Some(FaultMap::new(formula, probe.variant.width > 1, results))
}
