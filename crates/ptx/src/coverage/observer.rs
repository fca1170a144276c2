//! Watches one warp run, and reads the probes that it comes to.

use super::gates::{self, Passage};
use super::probes::{Context, Probed};
use super::reading::read;
use super::{Outcomes, Probes, Reading};
use crate::lanes::{Mask, WARP_SIZE, lanes_where};
use crate::machine::{Step, Watcher};
use crate::module::Site;

/// What an [`Observer`] tells. Probes are named by their positions in [`Probes::list`].
pub trait Recorder {
    /// A reading costs about as much as the instruction, so only those that are wanted are taken.
    fn wants(&self, probe: usize) -> bool;

    /// What the instruction did, even where its result is then discarded.
    fn measure(&mut self, probe: usize, reading: &Reading);

    /// The outcomes in the lanes where no select or condition discards the result. The distances mean nothing.
    /// `turn` counts the times that these lanes ran the instruction before.
    fn reach(&mut self, probe: usize, turn: u32, reading: &Reading);
}

/// A reading that waits for the gates after its instruction.
struct Gated<'a> {
    probe: usize,
    turn: u32,
    reading: Reading,
    passages: &'a [Passage],
}

pub struct Observer<'a, R> {
    probes: &'a Probes,
    recorder: &'a mut R,
    /// The calls of the last step, and their context.
    calls: Vec<Site>,
    context: Option<&'a Context>,
    turns: Vec<[u32; WARP_SIZE]>,
    reading: Reading,
    gated: Vec<Gated<'a>>,
    pub steps: u64,
}

impl<'a, R: Recorder> Observer<'a, R> {
    /// It serves for one launch of one warp.
    pub fn new(probes: &'a Probes, recorder: &'a mut R) -> Self {
        let (context, turns) = (probes.contexts.get(&[][..]), vec![[0; _]; probes.counters]);
        Self {
            probes,
            recorder,
            calls: Vec::new(),
            context,
            turns,
            reading: Reading::default(),
            gated: Vec::new(),
            steps: 0,
        }
    }

    fn read(&mut self, probed: &'a Probed, turn: u32, lanes: Mask, step: &Step) {
        let probe = probed.turns[(turn as usize).min(probed.turns.len() - 1)];
        if let Some(probe) = probe.map(|it| it as usize).filter(|&it| self.recorder.wants(it)) {
            read(probed.kind, step.sources, lanes, step.active, &mut self.reading);
            self.recorder.measure(probe, &self.reading);
            match &probed.passages[..] {
                [] => self.recorder.reach(probe, turn, &self.reading),
                passages => self.gated.push(Gated { probe, turn, reading: self.reading.clone(), passages }),
            }
        }
    }

    fn pass_gate(&mut self, step: &Step) {
        let open = gates::open_lanes(step.instruction, step.sources);
        self.gated.retain_mut(|gated| {
            if let [(site, source), rest @ ..] = gated.passages
                && *site == step.site
            {
                gated.reading.keep(Outcomes::ALL, open[*source]);
                gated.passages = rest;
            }
            if gated.passages.is_empty() {
                self.recorder.reach(gated.probe, gated.turn, &gated.reading);
            }
            !gated.passages.is_empty()
        });
    }

    /// Lanes that run together may be in different turns.
    #[inline(always)]
    fn read_in_loop(&mut self, probed: &'a Probed, counter: usize, step: &Step) {
        let mut unread = step.present;
        while unread != 0 {
            let turns = &mut self.turns[counter];
            let turn = turns[unread.trailing_zeros() as usize];
            let lanes = unread & lanes_where(|lane| turns[lane] == turn);
            for (lane, turn) in turns.iter_mut().enumerate() {
                *turn += lanes >> lane & 1;
            }
            self.read(probed, turn, lanes, step);
            unread &= !lanes;
        }
    }
}

impl<R: Recorder> Watcher for Observer<'_, R> {
    #[inline(always)]
    fn see(&mut self, step: &Step) {
        self.steps += 1;
        if !self.calls.iter().eq(step.calls) {
            step.calls.clone_into(&mut self.calls);
            self.context = self.probes.contexts.get(step.calls);
        }
        let Some(context) = self.context else { return };
        let Some(Some(probed)) = context.instructions.get(step.site.wrapping_sub(context.first_site) as usize) else {
            return;
        };
        if probed.is_gate && !self.gated.is_empty() {
            self.pass_gate(step);
        }
        match probed.counter {
            Some(counter) => self.read_in_loop(probed, counter, step),
            None => self.read(probed, 0, step.present, step),
        }
    }
}
