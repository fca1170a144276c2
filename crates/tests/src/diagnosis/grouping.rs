//! Sharing misses out among causes. A cause is named only if it does better than chance.

use std::cmp::Reverse;

use clarith_arith::{Spec, Tuple, Value};

use super::causes::Cause;
use super::classify::{Classifier, Scene};
use crate::sweep::Mismatch;

/// How many misses are tried against every cause, to find the causes that are worth trying on all.
const SURVEYED: usize = 96;
const SURVEYS: usize = 4;
const MAX_CAUSES: usize = 32;

/// Tuples on which the function was right. Each miss stands beside `per_mismatch` of those.
#[derive(Clone, Copy, Default)]
pub struct RightResults<'a> {
    pub sample: &'a [Tuple],
    pub per_mismatch: f64,
}

/// Misses that went wrong in one way.
pub struct Group<'a> {
    /// One cause, or one kind of cause at several places.
    pub causes: Vec<Cause>,
    pub mismatches: Vec<&'a Mismatch>,
}

impl Group<'_> {
    pub fn is(&self, cause: &Cause) -> bool {
        self.causes[0] == *cause
    }

    pub fn is_only_unreduced(&self) -> bool {
        self.causes[0].is_only_unreduced()
    }

    /// Its name, and a sentence on what it means.
    pub fn describe(&self, spec: &Spec) -> (String, String) {
        Cause::describe_all(&self.causes, spec)
    }
}

struct Clue<'a> {
    mismatch: &'a Mismatch,
    scene: Scene<'a>,
}

impl Clue<'_> {
    fn fits(&self, cause: &Cause) -> bool {
        self.scene.explains(cause, self.mismatch)
    }
}

/// A cause, with which of the surveyed misses it explains.
struct Contender {
    cause: Cause,
    explains: Vec<bool>,
}

impl Contender {
    fn hits(&self) -> usize {
        self.explains.iter().filter(|fits| **fits).count()
    }
}

/// A group for each cause, in no order. See [`ranked`].
pub fn by_cause<'a>(classifier: Classifier<'a>, mismatches: &'a [Mismatch], right: RightResults) -> Vec<Group<'a>> {
    let mut unexplained = Vec::from_iter(
        mismatches
            .iter()
            .map(|mismatch| Clue { mismatch, scene: classifier.scene(&mismatch.operands, mismatch.expected.name) }),
    );

    // These are no arithmetic error, and must not pass for one.
    let unreduced = take_group(&mut unexplained, classifier.unreduced());

    let mut groups = Vec::new();
    for _ in 0..SURVEYS {
        let causes = cover(contenders(classifier, &unexplained, mismatches.len(), right));
        if causes.is_empty() {
            break;
        }
        groups.extend(causes.into_iter().map(|cause| take_group(&mut unexplained, cause)));
    }

    let mut unknown = take_group(&mut unexplained, Cause::Unknown);
    let coincidences =
        groups.extract_if(.., |group| is_coincidence(group, unknown.mismatches.len())).collect::<Vec<_>>();
    unknown.mismatches.extend(coincidences.into_iter().flat_map(|group| group.mismatches));

    groups.extend([unknown, unreduced]);
    groups.retain(|group| !group.mismatches.is_empty());
    groups
}

fn take_group<'a>(clues: &mut Vec<Clue<'a>>, cause: Cause) -> Group<'a> {
    let mismatches = clues.extract_if(.., |clue| clue.fits(&cause)).map(|clue| clue.mismatch).collect();
    Group { causes: vec![cause], mismatches }
}

/// Among many misses of no known pattern, a few fit some cause by chance. A broken guard and a kept start are seen, not inferred.
fn is_coincidence(group: &Group, unknown: usize) -> bool {
    group.mismatches.len() <= unknown / 8 && !matches!(group.causes[0], Cause::GuardViolated(_) | Cause::DependsOnStart)
}

/// The causes that explain some of a survey of the clues, and that the other results do not refute.
fn contenders(classifier: Classifier, clues: &[Clue], all_mismatches: usize, right: RightResults) -> Vec<Contender> {
    let survey = Vec::from_iter(clues.iter().step_by(clues.len().div_ceil(SURVEYED).max(1)));
    let candidates = classifier.candidates(&Vec::from_iter(survey.iter().map(|clue| (clue.mismatch, &clue.scene))));
    let contender = |cause| Contender { explains: survey.iter().map(|clue| clue.fits(&cause)).collect(), cause };

    // A habit shows wherever it can, so each result where it should have shown, and did not, counts against it.
    let is_refuted = |contender: &Contender| {
        let would_show = |scene: &Scene, expected: Value| {
            scene.prediction(&contender.cause).is_some_and(|it| !scene.is_same(&it, &expected))
        };
        let is_other_mismatch =
            |(clue, fits): &(&&Clue, &bool)| !**fits && would_show(&clue.scene, clue.mismatch.expected.value.clone());
        let other_mismatches = survey.iter().zip(&contender.explains).filter(is_other_mismatch).count();
        let is_spared = |tuple: &&Tuple| {
            let name = survey[0].mismatch.expected.name;
            let expected = classifier.0.expect_one(tuple).and_then(|mut outputs| outputs.remove(&name));
            expected.is_some_and(|expected| would_show(&classifier.scene(tuple, name), expected))
        };
        let share_spared = right.sample.iter().filter(is_spared).count() as f64 / right.sample.len().max(1) as f64;
        let mismatches_per_surveyed = clues.len() as f64 / survey.len() as f64;
        let spared = share_spared * right.per_mismatch * all_mismatches as f64 / mismatches_per_surveyed;
        other_mismatches as f64 + spared > contender.hits() as f64
    };
    let stands = |contender: &Contender| contender.hits() > 0 && !(contender.cause.is_habit() && is_refuted(contender));
    candidates.into_iter().map(contender).filter(stands).collect()
}

/// Greedy set cover: each next cause is the one that explains the most of what is left.
fn cover(mut contenders: Vec<Contender>) -> Vec<Cause> {
    let mut chosen = Vec::new();
    while chosen.len() < MAX_CAUSES {
        // A vague cause is taken only when no precise one is left, and the more telling one on a tie.
        let merit = |&(at, it): &(usize, &Contender)| (!it.cause.is_vague(), it.hits(), Reverse(at));
        let Some((best, _)) = contenders.iter().enumerate().max_by_key(merit) else {
            break;
        };
        let best = contenders.remove(best);
        for other in &mut contenders {
            other.explains.iter_mut().zip(&best.explains).for_each(|(fits, is_taken)| *fits &= !is_taken);
        }
        contenders.retain(|other| other.hits() > 0);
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
    joined.sort_by_key(|group| (group.is_only_unreduced(), group.is(&Cause::Unknown), Reverse(group.mismatches.len())));
    joined
}
