//! The list of a kernel's probes, and the tables that lead from a running instruction to its probe.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::gates::{self, Passage};
use super::state::LONG;
use super::{Outcomes, ProbeKind};
use crate::module::{Module, Place, Site};

/// Of a long loop, this many turns have probes of their own. The later ones share one.
const TURNS_OF_LONG_LOOP: usize = 2;

/// Past this many probes, every loop is treated as a long one.
const MAX_PROBES: usize = 1 << 17;

/// One instruction, under one chain of calls, in one turn of the loops around it.
#[derive(Clone, Debug)]
pub struct Probe {
    pub kind: ProbeKind,
    /// Every other outcome has been shown to be impossible.
    pub possible: Outcomes,
    pub place: Place,
    /// The lines of the calls that led to it, innermost first.
    pub callers: Arc<[Place]>,
    /// With the place, this tells apart two operators on one line.
    pub column: u32,
    /// It stands for all the later turns of a long loop.
    pub is_in_long_loop: bool,
}

/// One instruction under one chain of calls, as the analysis leaves it.
pub(super) struct Visited {
    pub context: usize,
    pub site: Site,
    pub kind: ProbeKind,
    pub turns: Vec<Turn>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Turn {
    pub possible: Outcomes,
    pub depends_on_operands: bool,
}

impl Turn {
    pub fn join(self, other: Self) -> Self {
        let depends_on_operands = self.depends_on_operands || other.depends_on_operands;
        Self { possible: self.possible | other.possible, depends_on_operands }
    }
}

/// The probes of one instruction under one chain of calls.
pub(super) struct Probed {
    pub kind: ProbeKind,
    /// The probe of each turn. The last one stands for any later turn too.
    pub turns: Box<[Option<u32>]>,
    /// Which of an observer's counters says what turn it is, if there are several.
    pub counter: Option<usize>,
    /// The gates that its result passes, and whether it is a gate itself.
    pub passages: Box<[Passage]>,
    pub is_gate: bool,
}

/// The instructions of one function under one chain of calls.
pub(super) struct Context {
    pub first_site: Site,
    pub instructions: Vec<Option<Probed>>,
}

#[derive(Default)]
pub struct Probes {
    /// Roughly in the order in which they run.
    pub list: Vec<Probe>,
    /// The constants that the code combines with values that depend on its operands.
    pub constants: BTreeSet<u64>,
    pub(super) contexts: HashMap<Vec<Site>, Context>,
    pub(super) counters: usize,
}

impl Probes {
    /// `contexts` has the calls and the function of each context that `visited` names.
    pub(super) fn new(module: &Module, contexts: Vec<(Vec<Site>, usize)>, mut visited: Vec<Visited>) -> Self {
        // A function without lines is a built-in of ours, and the device under test has its own.
        let is_users =
            |it: &Visited| contexts[it.context].0.is_empty() || module.locations_of(it.site).next().is_some();
        visited.retain(|it| it.turns.iter().any(|turn| turn.depends_on_operands) && is_users(it));
        let is_crowded =
            visited.iter().map(|it| it.turns.len()).filter(|&turns| turns < LONG.into()).sum::<usize>() > MAX_PROBES;

        let probed = HashSet::<(usize, Site)>::from_iter(visited.iter().map(|it| (it.context, it.site)));
        let mut passages_in = HashMap::new();
        let mut probes = Self::default();
        for Visited { context, site, kind, mut turns } in visited {
            let is_long = turns.len() > if is_crowded { TURNS_OF_LONG_LOOP + 1 } else { usize::from(LONG) - 1 };
            if is_long {
                let later = turns.split_off(TURNS_OF_LONG_LOOP).into_iter().fold(Turn::default(), Turn::join);
                turns.push(later);
            }
            let (calls, function) = (&contexts[context].0, &module.functions[contexts[context].1]);
            let (sites, all) = (
                &function.sites,
                passages_in.entry(contexts[context].1).or_insert_with(|| gates::passages(module, function)),
            );
            let passages = all[(site - sites.start) as usize]
                .iter()
                .copied()
                .filter(|it| probed.contains(&(context, it.0)))
                .collect();
            let is_gate = gates::is_gate(module.instruction(site));
            let place = module.place(site, calls);
            let mut locations = module.users_locations(site, calls);
            let column = locations.next().map_or(0, |it| it.column);
            let callers = Arc::from_iter(locations.map(|it| it.place.clone()));
            let mut add = |(number, turn): (usize, &Turn)| {
                turn.depends_on_operands.then(|| {
                    let is_in_long_loop = is_long && number == TURNS_OF_LONG_LOOP;
                    probes.list.push(Probe {
                        kind,
                        possible: turn.possible,
                        place: place.clone(),
                        callers: Arc::clone(&callers),
                        column,
                        is_in_long_loop,
                    });
                    probes.list.len() as u32 - 1
                })
            };
            let turns: Box<[_]> = turns.iter().enumerate().map(&mut add).collect();
            let counter = (turns.len() > 1).then_some(probes.counters);
            probes.counters += usize::from(counter.is_some());
            let empty = || Context { first_site: sites.start, instructions: sites.clone().map(|_| None).collect() };
            let context = probes.contexts.entry(calls.clone()).or_insert_with(empty);
            context.instructions[(site - sites.start) as usize] =
                Some(Probed { kind, turns, counter, passages, is_gate });
        }
        probes
    }
}
