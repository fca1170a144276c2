//! Small changes to one instruction on integers, such as a constant that is one more, or `<=` in place of `<`.
//!
//! If one such edit makes a wrong function right, its line is very likely the fault's. That is mutation-based fault
//! localisation, after Papadakis and Le Traon's Metallaxis (2015).

use std::collections::BTreeSet;

use crate::instruction::{Comparison, IntegerOp, Kind, Logic, Modes, Op, Relation, Type};
use crate::lanes::{Lanes, WARP_SIZE, ones};
use crate::machine::{Step, Watcher};
use crate::module::{Module, Place, Site};
use crate::semantics;

/// As a watcher, it makes the simulator run the changed instruction.
#[derive(Clone, Debug)]
pub struct Edit {
    site: Site,
    op: Op,
    /// A source, and the constant that takes its place.
    constant: Option<(usize, u64)>,
    pub place: Place,
    /// The constant that it replaces, if any.
    pub old: Option<u64>,
    /// As in `0x8000 is 0x7fff`.
    pub words: String,
}

impl Watcher for &Edit {
    fn see(&mut self, _: &Step) {}

    fn amend(&mut self, step: &Step, results: &mut [Lanes; 4]) {
        if step.site == self.site {
            let (mut sources, constant) = (step.sources, [self.constant.map_or(0, |(_, value)| value); WARP_SIZE]);
            self.constant.iter().for_each(|&(source, _)| sources[source] = &constant);
            semantics::compute(&self.op, sources, results);
        }
    }
}

/// As a watcher, it collects the edits of the user's instructions that run.
pub struct Edits<'a> {
    module: &'a Module,
    seen: BTreeSet<Site>,
    pub list: Vec<Edit>,
}

impl<'a> Edits<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { module, seen: BTreeSet::new(), list: Vec::new() }
    }
}

impl Watcher for Edits<'_> {
    fn see(&mut self, step: &Step) {
        let (&Step { site, instruction, calls, .. }, module) = (step, self.module);
        let ty = match instruction.op {
            Op::Integer(_, ty) | Op::Compare(Comparison { ty, .. }) | Op::Convert { to: ty, .. }
                if ty.format().is_none() =>
            {
                ty
            }
            _ => return,
        };
        // Instructions on 64 bits are mostly on addresses.
        if !(8..=32).contains(&ty.bits) || !module.is_users(site) || !self.seen.insert(site) {
            return;
        }
        let mut add = |op, constant, old, words| {
            self.list.push(Edit { site, op, constant, old, place: module.place(site, calls), words })
        };
        for (op, words) in other_operations(&instruction.op) {
            add(op, None, None, words.into());
        }
        let written = |value: u64| match ty.number(value) {
            small @ -255..=255 => small.to_string(),
            _ => format!("{value:#x}"),
        };
        for (source, old) in instruction
            .sources
            .iter()
            .enumerate()
            .filter_map(|(at, &slot)| Some((at, module.constant(slot)? & ones(ty.bits))))
        {
            let near = [old.wrapping_add(1), old.wrapping_sub(1), old << 1 | 1];
            let shifted = (1..=4).flat_map(|count| [old << count, old >> count]);
            let all = near.into_iter().chain(shifted).chain((0..ty.bits).map(|bit| old ^ 1 << bit));
            for new in all.map(|new| new & ones(ty.bits)).filter(|&new| new != old) {
                add(
                    instruction.op.clone(),
                    Some((source, new)),
                    Some(old),
                    format!("{} is {}", written(old), written(new)),
                );
            }
        }
    }
}

fn other_operations(op: &Op) -> Vec<(Op, &'static str)> {
    match *op {
        Op::Integer(IntegerOp::Add, ty) => vec![(Op::Integer(IntegerOp::Sub, ty), "a sum is a difference")],
        Op::Integer(IntegerOp::Sub, ty) => vec![(Op::Integer(IntegerOp::Add, ty), "a difference is a sum")],
        Op::Integer(IntegerOp::Logic(Logic::And), ty) => {
            vec![(Op::Integer(IntegerOp::Logic(Logic::Or), ty), "`&` is `|`")]
        }
        Op::Integer(IntegerOp::Logic(Logic::Or), ty) => {
            vec![(Op::Integer(IntegerOp::Logic(Logic::And), ty), "`|` is `&`")]
        }
        Op::Convert { to, from, modes, register_bits } => {
            let converting =
                |to, saturates| Op::Convert { to, from, modes: Modes { saturates, ..modes }, register_bits };
            let kind = if to.is_signed() { Kind::Unsigned } else { Kind::Signed };
            vec![
                (converting(to, true), "the conversion saturates"),
                (converting(Type { kind, ..to }, modes.saturates), "the conversion is to the type of the other sign"),
            ]
        }
        // A compiler may have negated the comparison, so the words name neither relation.
        Op::Compare(comparison @ Comparison { relation, .. }) => {
            let with = |relation| Op::Compare(Comparison { relation, ..comparison });
            let Relation { less, equal, greater, .. } = relation;
            vec![
                (with(Relation { equal: !equal, ..relation }), "the comparison goes the other way for equal numbers"),
                (
                    with(Relation { less: !less, ..relation }),
                    "the comparison goes the other way where the first number is less",
                ),
                (
                    with(Relation { greater: !greater, ..relation }),
                    "the comparison goes the other way where the first number is greater",
                ),
            ]
        }
        _ => Vec::new(),
    }
}
