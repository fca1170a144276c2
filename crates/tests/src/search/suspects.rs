//! The goals, and the sets of their uses, that might tell a function's wrong runs from its right ones.

use std::collections::{BTreeMap, BTreeSet};

use clarith_ptx::coverage::{Goal, Outcomes, Probe, ProbeKind, Reading};
use clarith_ptx::{Mask, Place};

const MAX_OPERATORS_IN_PLACE: usize = 3;

/// A goal at one operator of the source: in all its uses, in some that recur, or in one of them.
pub struct Suspect {
    pub goal: Goal,
    pub probes: Vec<usize>,
    pub uses: usize,
    /// If it is one use, how many come after it.
    pub later_uses: Option<usize>,
    /// The probe whose carry flag this one takes. The goal must then be met in just one of the two.
    pub carry_from: Option<usize>,
    /// An instruction that runs only in wrong runs is not what makes them wrong. The branch before it is.
    pub is_in_right_run: bool,
}

impl Suspect {
    pub fn watched(&self) -> impl Iterator<Item = usize> {
        self.probes.iter().copied().chain(self.carry_from)
    }

    /// The lanes of a warp that met the goal, and those that came to its instruction. The readings of its probes come next.
    pub fn lanes<'a>(&self, readings: &mut impl Iterator<Item = &'a Reading>) -> (Mask, Mask) {
        let (mut meeting, mut present) = (0, 0);
        for reading in readings.take(self.probes.len()) {
            meeting |= reading.lanes_with(self.goal.outcomes);
            present |= reading.lanes_with(Outcomes::ALL);
        }
        if self.carry_from.is_some() {
            meeting ^= readings.next().map_or(0, |reading| reading.lanes_with(self.goal.outcomes));
        }
        (meeting, present)
    }

    pub fn place<'a>(&self, list: &'a [Probe]) -> &'a Place {
        &list[self.probes[0]].place
    }

    pub fn is_carry(&self, list: &[Probe]) -> bool {
        matches!(list[self.probes[0]].kind, ProbeKind::Addition { .. } | ProbeKind::Subtraction { .. })
    }

    pub fn is_in_all_uses(&self) -> bool {
        self.probes.len() == self.uses
    }

    /// For a suspect in a helper, the innermost call that all its uses share and some other use does not.
    pub fn deciding_call<'a>(&self, list: &'a [Probe]) -> Option<&'a Place> {
        let own = &list[self.probes[0]];
        let differs = |depth: usize, call: &Place, other: &Probe| other.callers.get(depth) != Some(call);
        let mut calls = own
            .callers
            .iter()
            .enumerate()
            .take_while(|&(depth, call)| self.probes.iter().all(|&probe| !differs(depth, call, &list[probe])));
        let uses = || list.iter().filter(|other| other.place == own.place);
        calls.find(|&(depth, call)| uses().any(|other| differs(depth, call, other))).map(|(_, call)| call)
    }
}

fn takes_flag(probe: &Probe) -> bool {
    matches!(
        probe.kind,
        ProbeKind::Addition { takes_carry: true, .. } | ProbeKind::Subtraction { takes_borrow: true, .. }
    )
}

/// A helper may be misused by one call in a function that is itself called often. These are the `uses` under each such call.
fn by_call(list: &[Probe], uses: &[usize]) -> BTreeSet<Vec<usize>> {
    let mut under = BTreeMap::<&[Place], Vec<usize>>::new();
    for &probe in uses {
        let callers = &list[probe].callers;
        (1..=callers.len()).for_each(|depth| under.entry(&callers[..depth]).or_default().push(probe));
    }
    under.into_values().filter(|some| (2..uses.len()).contains(&some.len())).collect()
}

pub fn suspects(list: &[Probe]) -> Vec<Suspect> {
    let mut operators = BTreeMap::<_, Vec<usize>>::new();
    // A compiler may merge the selects of several lines into one, so one is trusted only straight after its comparison.
    let is_placed = |(number, probe): &(usize, &Probe)| {
        let follows = |last: &Probe| matches!(last.kind, ProbeKind::Comparison { .. }) && last.place == probe.place;
        !probe.kind.is_condition() || list[..*number].last().is_some_and(follows)
    };
    for (number, probe) in list.iter().enumerate().filter(is_placed) {
        for &goal in probe.kind.goals() {
            operators.entry((&probe.place, probe.column, goal)).or_default().push(number);
        }
    }
    let mut suspects = Vec::new();
    for ((.., goal), probes) in operators {
        let uses = probes.len();
        suspects.extend(probes.iter().enumerate().filter(|_| uses > 1).map(|(at, &probe)| Suspect {
            goal,
            probes: vec![probe],
            uses,
            later_uses: Some(uses - 1 - at),
            carry_from: None,
            is_in_right_run: false,
        }));
        // An `addc` without `.cc` leaves the flag as it was, which is right whenever its own carry is the same.
        let follows_like_sum = |&(_, &probe): &(usize, &usize)| {
            takes_flag(&list[probe])
                && goal == list[probe].kind.goals()[0]
                && list[..probe].last().is_some_and(|last| last.kind.goals().first() == Some(&goal))
        };
        suspects.extend(probes.iter().enumerate().filter(follows_like_sum).map(|(at, &probe)| Suspect {
            goal,
            probes: vec![probe],
            uses,
            later_uses: (uses > 1).then_some(uses - 1 - at),
            carry_from: Some(probe - 1),
            is_in_right_run: false,
        }));
        // nvcc may give the additions of neighbouring lines one place, so they alternate among that place's uses.
        let alternating = (2..=MAX_OPERATORS_IN_PLACE).filter(|period| uses > *period).flat_map(|period| {
            let probes = &probes;
            (0..period).map(move |start| Vec::from_iter(probes.iter().copied().skip(start).step_by(period)))
        });
        // Of a helper's many uses, a fault may be in those whose carry nothing goes on to take, by flag or comparison.
        let takes_carry = |next: &Probe| takes_flag(next) || matches!(next.kind, ProbeKind::Comparison { .. });
        let is_dropped = |probe: &usize| !list.get(probe + 1).is_some_and(takes_carry);
        let dropped = Vec::from_iter(probes.iter().copied().filter(is_dropped));
        let dropped = (2..uses).contains(&dropped.len()).then_some(dropped);
        for subset in [probes.clone()].into_iter().chain(by_call(list, &probes)).chain(alternating).chain(dropped) {
            // The carry out of a number's top limb is dropped rightly, though it comes of the same operator.
            let but_last = (subset.len() > 2).then(|| subset[..subset.len() - 1].to_vec());
            let suspect =
                |probes| Suspect { goal, probes, uses, later_uses: None, carry_from: None, is_in_right_run: false };
            suspects.extend(but_last.into_iter().chain([subset]).map(suspect));
        }
    }
    suspects
}
