//! Finds threads that miss a barrier, or a collective of their warp's.
//!
//! In CUDA a thread that has returned no longer counts, and `if (i >= n) return;` before a barrier is common and works.
//! So a thread has missed a barrier only if it went on to do something that comes after it.

use super::{KernelLaunch, Mistake, MistakeKind};
use crate::instruction::Op;
use crate::lanes::{Mask, WARP_SIZE, ones};
use crate::machine::{Arrival, Origin, Rules, Thread};
use crate::module::{Module, Place, Site};

/// The last write of some of a warp's threads.
struct LastWrite {
    lanes: Mask,
    site: Site,
    calls: Vec<Site>,
    /// Lanes of its warp have come to a collective since then. In a loop, it was made in an earlier turn than theirs.
    precedes_collective: bool,
}

/// For each warp of a block, what its threads have done last since they were at a barrier with the rest.
#[derive(Default)]
pub struct LastWrites(Vec<Vec<LastWrite>>);

/// An optimiser may make two copies of one barrier of the source, and two calls of one function are two barriers.
fn where_they_differ(module: &Module, rules: Rules, one: Origin, other: Origin) -> Option<[Place; 2]> {
    // Without an optimiser there are no copies, which tells two barriers on one line apart.
    let are_two = rules == Rules::AsIfOptimised && (one.site, one.calls) != (other.site, other.calls);
    let places = || [one, other].map(|it| module.place(it.site, it.calls));
    let [ones, others] = [one, other].map(|it| module.users_locations(it.site, it.calls));
    let mut pairs = ones.zip(others).peekable();
    if pairs.peek().is_none() {
        return Some(places()).filter(|[one, other]| are_two || one != other);
    }
    let differing = pairs.find(|(one, other)| (&one.place, one.column) != (&other.place, other.column));
    differing.map(|(one, other)| [one.place.clone(), other.place.clone()]).or_else(|| are_two.then(places))
}

impl LastWrite {
    /// A loop leads back to all that it holds, so the order in the code counts too.
    fn comes_after(&self, module: &Module, barrier: Origin) -> bool {
        let mut levels = barrier.calls.iter().chain([&barrier.site]).zip(self.calls.iter().chain([&self.site]));
        levels
            .find(|(barrier, own)| barrier != own)
            .is_some_and(|(&barrier, &own)| own > barrier && module.leads_to(barrier, own))
    }
}

impl LastWrites {
    pub fn start(&mut self, warps: usize) {
        self.0.resize_with(warps, Vec::new);
        self.0.iter_mut().for_each(Vec::clear);
    }

    fn forget(&mut self, warp: usize, lanes: Mask) {
        self.0[warp].retain_mut(|write| {
            write.lanes &= !lanes;
            write.lanes != 0
        });
    }

    pub fn note(&mut self, Origin { warp, site, calls }: Origin, lanes: Mask) {
        self.forget(warp, lanes);
        self.0[warp].push(LastWrite { lanes, site, calls: calls.into(), precedes_collective: false });
    }

    pub fn come_to_collective(&mut self, warp: usize) {
        self.0[warp].iter_mut().for_each(|write| write.precedes_collective = true);
    }

    /// One of the `absent` lanes that wrote past the collective while the others waited there, with the place of that write.
    pub fn passer_by(&self, module: &Module, collective: Origin, absent: Mask) -> Option<(usize, Place)> {
        let mut writes = self.0[collective.warp].iter().filter(|it| it.lanes & absent != 0 && !it.precedes_collective);
        let write = writes.find(|write| write.comes_after(module, collective))?;
        Some(((write.lanes & absent).trailing_zeros() as usize, module.place(write.site, &write.calls)))
    }

    /// Looks at a barrier for the whole block, which opens because all the other threads have ended.
    pub fn check(
        &mut self,
        module: &Module,
        rules: Rules,
        launch: &KernelLaunch,
        block: usize,
        arrivals: &[Arrival],
    ) -> Option<Mistake> {
        let thread =
            |warp: usize, lanes: Mask| Thread { block, in_block: warp * WARP_SIZE + lanes.trailing_zeros() as usize };
        let culprit = |it: &Arrival| (module.place(it.origin.site, it.origin.calls), thread(it.origin.warp, it.lanes));

        arrivals.iter().for_each(|it| self.forget(it.origin.warp, it.lanes));

        for [one, other] in arrivals.windows(2).map(|pair| [&pair[0], &pair[1]]) {
            let is_aligned = matches!(module.instruction(one.origin.site).op, Op::Barrier(it) if it.is_aligned);
            let must_agree = launch.is_opencl || (is_aligned && one.origin.warp == other.origin.warp);
            if must_agree && let Some([own, others]) = where_they_differ(module, rules, one.origin, other.origin) {
                let [thread, absent] = [one, other].map(|it| thread(it.origin.warp, it.lanes));
                let deed = format!(
                    "waits at this barrier, while {} waits at another, at {others}",
                    launch.thread_name(absent)
                );
                return Some(launch.mistake(
                    MistakeKind::DivergentBarrier,
                    vec![(own, thread), (others, absent)],
                    &deed,
                ));
            }
        }

        let (barrier, threads) = (&arrivals[0], launch.block_threads());
        if arrivals.iter().map(|it| it.lanes.count_ones() as usize).sum::<usize>() == threads {
            return None;
        }
        if launch.is_opencl {
            let absent = |warp: usize| {
                let all = ones((threads - warp * WARP_SIZE).min(WARP_SIZE) as u32) as Mask;
                let lanes =
                    arrivals.iter().filter(|it| it.origin.warp == warp).fold(all, |absent, it| absent & !it.lanes);
                (lanes != 0).then(|| thread(warp, lanes))
            };
            let deed = format!(
                "waits at this barrier, and {} never comes to it",
                launch.thread_name((0..self.0.len()).find_map(absent)?)
            );
            return Some(launch.mistake(MistakeKind::BrokenBarrier, vec![culprit(barrier)], &deed));
        }
        // Each write is looked at once, at the first barrier after it.
        let mut last_writes = self
            .0
            .iter_mut()
            .enumerate()
            .flat_map(|(warp, last_writes)| last_writes.drain(..).map(move |it| (warp, it)));
        let (warp, after) = last_writes.find(|(_, write)| write.comes_after(module, barrier.origin))?;
        let (place, absent) = (module.place(after.site, &after.calls), thread(warp, after.lanes));
        let deed =
            format!("waits at this barrier, but {} passes it by, and goes on to {place}", launch.thread_name(absent));
        Some(launch.mistake(MistakeKind::MissedBarrier, vec![culprit(barrier), (place, absent)], &deed))
    }
}
