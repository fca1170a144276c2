//! Sorts wrong results into groups by their cause.
//!
//! Every candidate cause is tried on a small sample of the wrong results. A few causes that together
//! explain the sample are chosen, and then tried on all the results. That is repeated on what is left.
//! A cause is named only if it does better than chance, and if the other results do not refute it.

use std::cmp::Reverse;
use std::rc::Rc;

use clarith_arith::{Oracle, Tuple};

use super::causes::{self, CallContext, Cause, FailedCall, Specificity, TracedCauses};
use crate::sweep::Mismatch;

const SAMPLE_SIZE: usize = 96;
const MAX_SAMPLES: usize = 4;
const MAX_CAUSES_PER_SAMPLE: usize = 32;

/// Some of the tuples on which the function was right.
#[derive(Clone, Copy, Default)]
pub struct RightResults<'a> {
    pub sample: &'a [Tuple],
    /// How many right results there were in all for each wrong one.
    pub per_mismatch: f64,
}

/// Results that went wrong in one way.
pub struct Group<'a> {
    /// One cause, or one kind of cause at several places.
    pub causes: Vec<Cause>,
    pub mismatches: Vec<&'a Mismatch>,
}

impl Group<'_> {
    pub fn specificity(&self) -> Specificity {
        self.causes[0].specificity
    }
}

/// A cause, and for each call of the sample whether the cause explains it.
struct Candidate {
    cause: Cause,
    explains: Vec<bool>,
}

impl Candidate {
    fn hits(&self) -> usize {
        self.explains.iter().filter(|fits| **fits).count()
    }
}

/// A group for each cause, in no order. See [`ranked`].
pub fn by_cause<'a>(
    oracle: &'a Oracle,
    mismatches: &'a [Mismatch],
    right: RightResults,
    traced: Option<&Rc<TracedCauses>>,
) -> Vec<Group<'a>> {
    let mut unexplained = Vec::from_iter(mismatches.iter().map(|mismatch| FailedCall::new(oracle, mismatch)));

    // An unreduced result is no error of arithmetic, so it is set aside before any other cause can take it.
    let unreduced = take_group(&mut unexplained, causes::unreduced(&oracle.spec));

    let mut groups = Vec::new();
    for _ in 0..MAX_SAMPLES {
        let causes = cover(candidates(oracle, &unexplained, mismatches.len(), right, traced));
        if causes.is_empty() {
            break;
        }
        groups.extend(causes.into_iter().map(|cause| take_group(&mut unexplained, cause)));
    }

    // Among many results of no known pattern, a few fit some cause by chance.
    let mut unknown = take_group(&mut unexplained, causes::unknown());
    let by_chance = unknown.mismatches.len() / 8;
    let coincidences =
        groups.extract_if(.., |it| it.mismatches.len() <= by_chance && it.specificity() != Specificity::Observed);
    unknown.mismatches.extend(coincidences.flat_map(|group| group.mismatches));

    groups.extend([unknown, unreduced]);
    groups.retain(|group| !group.mismatches.is_empty());
    groups
}

fn take_group<'a>(calls: &mut Vec<FailedCall<'a>>, cause: Cause) -> Group<'a> {
    let mismatches = calls.extract_if(.., |call| cause.explains(call)).map(|call| call.mismatch).collect();
    Group { causes: vec![cause], mismatches }
}

/// The causes that explain some of a sample of `calls`, and that the other results do not refute.
fn candidates(
    oracle: &Oracle,
    calls: &[FailedCall],
    all_mismatches: usize,
    right: RightResults,
    traced: Option<&Rc<TracedCauses>>,
) -> Vec<Candidate> {
    let sample = Vec::from_iter(calls.iter().step_by(calls.len().div_ceil(SAMPLE_SIZE).max(1)));
    let candidate = |cause: Cause| Candidate { explains: sample.iter().map(|it| cause.explains(it)).collect(), cause };

    // A systematic fault shows wherever it can. So a call that it should have made wrong counts against
    // it if that call was right, or was wrong in some other way.
    let is_refuted = |candidate @ Candidate { cause, explains }: &Candidate| {
        let unexplained = sample.iter().zip(explains).filter(|(_, fits)| !**fits);
        let wrong_otherwise =
            unexplained.filter(|(call, _)| cause.predicts_failure(&call.context, &call.mismatch.expected.value));
        let should_have_failed = |tuple: &&Tuple| {
            let name = sample[0].mismatch.expected.name;
            let expected = oracle.expect_one(tuple).and_then(|mut outputs| outputs.remove(&name));
            expected.is_some_and(|expected| cause.predicts_failure(&CallContext::new(oracle, tuple, name), &expected))
        };
        // The right calls are scaled to the rate at which the wrong ones were sampled.
        let share = right.sample.iter().filter(should_have_failed).count() as f64 / right.sample.len().max(1) as f64;
        let calls_per_sampled = calls.len() as f64 / sample.len() as f64;
        let right_instead = share * right.per_mismatch * all_mismatches as f64 / calls_per_sampled;
        wrong_otherwise.count() as f64 + right_instead > candidate.hits() as f64
    };
    let stands = |it: &Candidate| it.hits() > 0 && !(it.cause.is_systematic() && is_refuted(it));
    let seen = traced.into_iter().flat_map(|traced| traced.among(&sample));
    seen.chain(causes::candidates(&oracle.spec, &sample)).map(candidate).filter(stands).collect()
}

/// Greedy set cover: each next cause is the one that explains the most of what is left.
fn cover(mut candidates: Vec<Candidate>) -> Vec<Cause> {
    let mut chosen = Vec::new();
    while chosen.len() < MAX_CAUSES_PER_SAMPLE {
        // What was seen comes before what is inferred, and a vague cause comes last. A tie goes to the earlier one.
        let is = |it: &Candidate, specificity| it.cause.specificity == specificity;
        let merit = |&(at, it): &(usize, &Candidate)| {
            (is(it, Specificity::Observed), !is(it, Specificity::Vague), it.hits(), Reverse(at))
        };
        let Some((best, _)) = candidates.iter().enumerate().max_by_key(merit) else {
            break;
        };
        let best = candidates.remove(best);
        for other in &mut candidates {
            other.explains.iter_mut().zip(&best.explains).for_each(|(fits, is_taken)| *fits &= !is_taken);
        }
        candidates.retain(|other| other.hits() > 0);
        chosen.push(best.cause);
    }
    chosen
}

/// Joins the groups of one kind of cause, and puts the commonest first. Results that are only
/// unreduced come last, so that they hide no real error.
pub fn ranked<'a>(groups: impl IntoIterator<Item = Group<'a>>) -> Vec<Group<'a>> {
    let mut joined: Vec<Group> = Vec::new();
    for group in groups {
        match joined.iter_mut().find(|known| known.causes.iter().any(|cause| cause.is_same_kind(&group.causes[0]))) {
            Some(known) => {
                let new = Vec::from_iter(group.causes.into_iter().filter(|cause| !known.causes.contains(cause)));
                known.causes.extend(new);
                known.mismatches.extend(group.mismatches);
            }
            None => joined.push(group),
        }
    }
    joined.sort_by_key(|group| {
        (
            group.specificity() == Specificity::Unreduced,
            group.specificity() == Specificity::Unknown,
            Reverse(group.mismatches.len()),
        )
    });
    joined
}
