//! The tuples that a round starts from, and random changes to them.

use std::ops::Range;

use super::super::function::Judged;
use super::super::limbs::{Limb, Row};
use super::super::seeds::Seeds;
use super::super::steering::Move;
use super::Round;

impl Round<'_> {
    /// Limbs of 0 and 1 make more of the function linear, and random ones make carries common. So bases mix the two.
    /// Other bases are tuples that reached something lately, or that reached one of the `neighbours`.
    pub(super) fn base(&mut self, seeds: &Seeds, neighbours: Range<usize>) -> Row {
        const TRIES: usize = 4;
        let (progress, random) = (self.progress, &mut self.random);
        let witnesses = neighbours.flat_map(|probe| progress.reach[probe].witnesses.iter().copied());
        let found = match random.below(8) {
            0 if !seeds.hard.is_empty() => return random.pick(&seeds.hard),
            1 => progress.recent.clone(),
            2 | 3 => witnesses.collect(),
            _ => Vec::new(),
        };
        if !found.is_empty() {
            return progress.found[random.pick(&found)].clone();
        }
        for _ in 0..TRIES {
            let mut row = self.random.pick(&seeds.uniform);
            // While the lowest limbs are zero, a Montgomery quotient does not change with the highest ones.
            let (eighths_special, low_zeros) =
                (self.random.pick(&[0, 0, 1, 2, 4, 6]), self.random.pick(&[0, 0, 1, 1, 2]));
            let spared = self.random.pick(&self.limbs).input;
            let zeroes_all = self.random.one_in(2);
            for at in 0..self.limbs.len() {
                let limb = &self.limbs[at];
                let value = match self.random.below(8) < eighths_special {
                    _ if limb.position < low_zeros && (zeroes_all || limb.input != spared) && self.limbs.len() > 2 => 0,
                    true => self.special_value(at),
                    false => continue,
                };
                row = self.moved(&row, Move { limb: at, value }).unwrap_or(row);
            }
            if self.explorer.judgements(std::slice::from_ref(&row))[0] == Judged::Fully {
                return row;
            }
        }
        self.random.pick(&seeds.uniform)
    }

    fn special_value(&mut self, limb: usize) -> i128 {
        let Limb { least, greatest, .. } = self.limbs[limb];
        self.random.pick(&[0, 0, 1, least, greatest, greatest, greatest - 1, greatest / 2, greatest / 2 + 1])
    }

    /// The base with a few limbs set to special values, to the function's own constants and their neighbours, or at random.
    pub(super) fn mutant(&mut self, base: &Row) -> Option<Row> {
        let constants = &self.function.probes.constants;
        (0..=self.random.pick(&[0, 0, 1, 3])).try_fold(base.clone(), |row, _| {
            let limb = self.random.below(self.limbs.len());
            let value = match (self.random.below(4), constants.iter().nth(self.random.below(constants.len()))) {
                (0, _) => self.special_value(limb),
                (1, _) => self.limbs[limb].any_value(&mut self.random),
                (2, Some(&constant)) => {
                    let sign = self.random.pick(&[1, 1, -1]);
                    let value = self.limbs[limb].decode(constant) * sign + self.random.pick(&[0, 0, -1, 1]);
                    if value < self.limbs[limb].least { self.limbs[limb].decode(value as u64) } else { value }
                }
                _ => {
                    self.limbs[limb].get(&row)
                        ^ 1 << self.random.below(self.limbs[limb].greatest.max(1).ilog2() as usize + 1)
                }
            };
            self.moved(&row, Move { limb, value })
        })
    }
}
