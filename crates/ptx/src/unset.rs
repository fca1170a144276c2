//! Finds the unset value that a wrong result depends on.
//!
//! The caller has seen a launch go right with one kind of rubbish and wrong with another. Switching the rubbish of
//! ever more registers and variables, by bisection, finds one that tips the result. Two runs that differ only in that
//! one are then compared step by step, and the first instruction that sees a difference is its first use.

use std::fmt;

use crate::instruction::{Collective, Op};
use crate::lanes::lanes_of;
use crate::machine::{Pattern, Rubbish, Step, Unset, Watcher};
use crate::module::{Module, Place, Site};

/// The steps that are compared. An unset value that is first used after these is reported without its line.
const MAX_STEPS: usize = 1 << 24;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnsetValue {
    /// As in `` `t` ``.
    pub(crate) what: String,
    pub place: Option<Place>,
}

/// Records a digest of each step of one run, and then looks for the first step of another run that differs.
#[derive(Default)]
pub struct Trace {
    digests: Vec<u64>,
    /// How many steps the second run has taken.
    compared: Option<usize>,
    first_difference: Option<(Site, Vec<Site>)>,
}

impl Watcher for Trace {
    fn see(&mut self, step: &Step) {
        // A copy is not yet a use, and compilers give copies the line of whatever is near.
        let is_copy = matches!(step.instruction.op, Op::Integer(crate::instruction::IntegerOp::Move, _));
        if is_copy || self.first_difference.is_some() {
            return;
        }
        let values = step.sources.iter().flat_map(|source| lanes_of(step.active).map(|lane| source[lane]));
        let mix = |digest: u64, value: u64| (digest.rotate_left(27) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let digest = values.fold(u64::from(step.site) << 32 | u64::from(step.active), mix);
        match &mut self.compared {
            None if self.digests.len() < MAX_STEPS => self.digests.push(digest),
            None => {}
            Some(compared) => {
                let differs = self.digests.get(*compared).is_some_and(|recorded| *recorded != digest);
                self.first_difference = differs.then(|| (step.site, step.calls.into()));
                *compared += 1;
            }
        }
    }
}

impl Module {
    /// In order.
    pub(crate) fn unset_sources(&self) -> Vec<Unset> {
        let functions = || (0..).zip(&self.functions);
        let registers = functions().flat_map(|(function, it)| {
            it.maybe_unset.iter().map(move |&(register, _)| Unset::Register { function, register })
        });
        let objects = functions().flat_map(|(function, it)| {
            (0..it.objects.len() as u32).map(move |object| Unset::Object { function, object })
        });
        let is_collective = |site: &Site| {
            matches!(self.instruction(*site).op, Op::Collective(Collective::Shuffle(_) | Collective::Reduce(..)))
        };
        let lanes = (0..self.instructions.len() as Site).filter(is_collective).map(Unset::AbsentLane);
        registers.chain(objects).chain([Unset::Shared, Unset::Carry]).chain(lanes).collect()
    }
}

/// The least count for which `is_tipped` holds, given that it does for `all` and does not for none.
pub(crate) fn tipping_count(all: usize, mut is_tipped: impl FnMut(usize) -> bool) -> usize {
    let (mut keeps, mut tips) = (0, all);
    while tips - keeps > 1 {
        let middle = keeps.midpoint(tips);
        if is_tipped(middle) { tips = middle } else { keeps = middle }
    }
    tips
}

/// Rubbish of the `first` pattern, but for the `second` in so many of the `sources`.
pub(crate) fn switched(sources: &[Unset], count: usize, [first, second]: [Pattern; 2]) -> Rubbish {
    count
        .checked_sub(1)
        .map_or(first.into(), |last| Rubbish::from(first).switching((sources[last], usize::MAX), second))
}

impl UnsetValue {
    /// `run` launches the kernel, with the trace if it is given one. It must give different answers for the two patterns.
    pub fn find<T: PartialEq>(
        module: &Module,
        patterns: [Pattern; 2],
        mut run: impl FnMut(Rubbish, Option<&mut Trace>) -> T,
    ) -> Self {
        let (sources, answer) = (module.unset_sources(), run(patterns[0].into(), None));
        let count = tipping_count(sources.len(), |count| run(switched(&sources, count, patterns), None) != answer);
        let both = [count - 1, count].map(|count| switched(&sources, count, patterns));
        Self::first_use(module, sources[count - 1], both, |rubbish, trace| _ = run(rubbish, Some(trace)))
    }

    /// The two kinds of rubbish differ only in the `source`.
    pub(crate) fn first_use(
        module: &Module,
        source: Unset,
        [before, after]: [Rubbish; 2],
        mut run: impl FnMut(Rubbish, &mut Trace),
    ) -> Self {
        let mut trace = Trace::default();
        run(before, &mut trace);
        trace.compared = Some(0);
        run(after, &mut trace);
        let what = match source {
            Unset::Register { .. } => "a variable that was never set".into(),
            Unset::Object { function, object } => {
                format!(
                    "a part of {} that was never set",
                    module.functions[function as usize].objects[object as usize].name
                )
            }
            Unset::Shared => "shared memory that was never set".into(),
            Unset::Carry => "a carry flag that was never set".into(),
            Unset::Buffer(_) => "a part of an output that was never set".into(),
            Unset::AbsentLane(_) => "a value from a lane that takes no part in a shuffle".into(),
        };
        Self { what, place: trace.first_difference.map(|(site, calls)| module.place(site, &calls)) }
    }
}

impl fmt::Display for UnsetValue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.iter().try_for_each(|place| write!(formatter, "{place}: "))?;
        write!(formatter, "the result depends on {}", self.what)
    }
}
