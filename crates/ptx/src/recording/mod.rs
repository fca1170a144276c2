//! Records what one thread does, line by line of its source, so that a person can step through the run afterwards.
//!
//! The build should be without optimisation, where each operator has an instruction and a line of its own. Most of such a
//! build only moves values and works out addresses. The recording leaves that out, and keeps the arithmetic, the
//! comparisons, and the accesses to memory that has a name.

mod names;
mod words;

use std::collections::{HashMap, HashSet};

use self::names::MemoryNames;
use crate::instruction::{Access, IntegerOp, Logic, Op, Slot, Space};
use crate::lanes::{Lanes, WARP_SIZE};
use crate::machine::{Step, Watcher};
use crate::module::{Module, Place, Site};
use crate::symbols::demangled;

/// The rest of a longer run is not recorded.
const MAX_VISITS: usize = 1 << 16;

/// One stay of the thread on one line.
pub struct Visit {
    pub place: Place,
    /// The lines of the PTX that it ran.
    pub ptx_lines: Vec<u32>,
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    /// As in `0xffffffff + 1 = 0` or `sum = 0`.
    pub text: String,
    pub kind: ActionKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ActionKind {
    Plain,
    /// An addition that wraps.
    Carry,
    Borrow,
    /// An access to memory that other threads share, such as `parts[16]`, after so many barriers.
    Shared {
        element: String,
        is_write: bool,
        barriers: usize,
    },
    /// It only scales an index into an address.
    Indexing,
    /// It only copies a value, which is worth showing if its line does nothing else.
    Copy,
}

/// The position of an action: its visit, and its place among that visit's actions.
pub type ActionAt = (usize, usize);

pub struct Recorder<'a> {
    module: &'a Module,
    /// The thread's number in the whole grid.
    thread: usize,
    names: MemoryNames<'a>,
    /// False if the caller [adds](Self::add) the steps on floats itself.
    pub describes_floats: bool,
    pub visits: Vec<Visit>,
    /// The run went on after the last visit.
    pub is_cut: bool,
    last_site: Site,
    barriers: usize,
    /// The library's function whose result is about to be loaded, and the depth of its call.
    awaited_call: Option<(&'a str, usize)>,
    /// For each register that holds a product or a shift, the action that made it.
    scalings: HashMap<usize, ActionAt>,
    /// The registers that hold bytes of the thread's own memory. clang copies a struct by joining those into words.
    copied_bytes: HashSet<usize>,
}

impl<'a> Recorder<'a> {
    /// `parameters` are the names that the source gives to those of the kernel.
    pub fn new(module: &'a Module, thread: usize, parameters: &'a [String]) -> Self {
        Self {
            module,
            thread,
            names: MemoryNames::new(module, parameters),
            describes_floats: true,
            visits: Vec::new(),
            is_cut: false,
            last_site: 0,
            barriers: 0,
            awaited_call: None,
            scalings: HashMap::new(),
            copied_bytes: HashSet::new(),
        }
    }

    /// Adds an action to the current line.
    pub fn add(&mut self, text: String, kind: ActionKind) -> Option<ActionAt> {
        self.awaited_call.take_if(|_| kind != ActionKind::Copy);
        let at = self.visits.len().checked_sub(1).filter(|_| !self.is_cut)?;
        self.visits[at].actions.push(Action { text, kind });
        Some((at, self.visits[at].actions.len() - 1))
    }

    /// The thread's lane, if it runs the step.
    fn lane(&self, step: &Step) -> Option<usize> {
        let lane = self.thread.checked_sub(step.first_thread).filter(|&lane| lane < WARP_SIZE)?;
        (step.active >> lane & 1 == 1 && !self.is_cut).then_some(lane)
    }

    /// Whether the instruction is from the user's source. A module without lines is its own source.
    fn is_own(&self, site: Site) -> bool {
        let is_in_library = |site| self.module.place(site, &[]).file.starts_with("clarith/");
        self.module.locations.is_empty() || (self.module.is_users(site) && !is_in_library(site))
    }

    fn visit(&mut self, step: &Step) {
        let place = self.module.place(step.site, step.calls);
        // Each turn of a loop that is written on one line is a visit of its own.
        let has_looped = std::mem::replace(&mut self.last_site, step.site) >= step.site;
        if place.line > 0 && (has_looped || self.visits.last().is_none_or(|last| last.place != place)) {
            self.is_cut = self.visits.len() == MAX_VISITS;
            self.visits.extend((!self.is_cut).then(|| Visit { place, ptx_lines: Vec::new(), actions: Vec::new() }));
        }
        self.visits.last_mut().into_iter().for_each(|visit| visit.ptx_lines.push(step.instruction.line));
    }

    /// `value` is the element with this `index` in the access.
    fn access(&mut self, step: &Step, lane: usize, access: Access, index: usize, value: u64) {
        let Some((element, space)) = self.names.element(step, lane, access, index) else { return };
        let (text, is_write) = match (&step.instruction.op, words::value(access.ty, value)) {
            _ if self.names.is_address(value) => return,
            (Op::Store(_), value) => (format!("{element} ← {value}"), true),
            (Op::Atomic(..), value) => (format!("an atomic finds {value} in {element}"), true),
            _ if space == Space::Local => return,
            (_, value) => (format!("{element} is {value}"), false),
        };
        let shared = ActionKind::Shared { element, is_write, barriers: self.barriers };
        self.add(text, if space == Space::Local { ActionKind::Plain } else { shared });
    }

    fn compute(&mut self, step: &Step, lane: usize, result: u64) {
        let register =
            |slot: &Slot| if let Slot::Register(it) = slot { Some(step.registers + *it as usize) } else { None };
        let is_copied = |slot: &Slot| register(slot).is_none_or(|it| self.copied_bytes.contains(&it));
        let is_copying = match step.instruction.op {
            Op::Load { access, register_bits } => {
                access.ty.bits == 8 && register_bits == 64 && matches!(access.space, Space::Local | Space::Generic)
            }
            Op::Integer(IntegerOp::Shl | IntegerOp::Logic(Logic::Or), _) => {
                step.instruction.sources.iter().all(is_copied)
            }
            _ => false,
        };
        for register in step.instruction.results.iter().filter_map(register) {
            if is_copying {
                self.copied_bytes.insert(register)
            } else {
                self.copied_bytes.remove(&register)
            };
        }
        if let Op::Integer(IntegerOp::Move, ty) = step.instruction.op
            && ty.bits > 1
            && !self.names.is_address(result)
        {
            self.add(format!("copies {}", words::value(ty, result)), ActionKind::Copy);
        }
        let mut scalings = step.instruction.sources.iter().filter_map(|it| self.scalings.get(&register(it)?).copied());
        let scaling = match step.instruction.op {
            Op::Integer(IntegerOp::Move, _) | Op::Convert { .. } if !words::is_on_floats(&step.instruction.op) => {
                scalings.next()
            }
            _ if self.names.is_address(result) || self.names.is_address(step.sources[0][lane]) => {
                scalings.for_each(|(visit, at)| self.visits[visit].actions[at].kind = ActionKind::Indexing);
                None
            }
            ref op if is_copying || (words::is_on_floats(op) && !self.describes_floats) => None,
            ref op => {
                let action = words::computation(step.instruction, step.sources.map(|it| it[lane]), result);
                let at = action.and_then(|it| self.add(it.text, it.kind));
                let has_factor = matches!(step.instruction.sources.get(1), Some(Slot::Constant(_)));
                at.filter(|_| has_factor && matches!(op, Op::Integer(IntegerOp::Shl | IntegerOp::Mad(_), _)))
            }
        };
        for register in step.instruction.results.iter().filter_map(register) {
            match scaling {
                Some(scaling) => self.scalings.insert(register, scaling),
                None => self.scalings.remove(&register),
            };
        }
    }
}

impl Watcher for Recorder<'_> {
    fn see(&mut self, step: &Step) {
        let Some(lane) = self.lane(step) else { return };
        let is_own = self.is_own(step.site);
        if is_own {
            self.visit(step);
            self.awaited_call.take_if(|(_, depth)| step.calls.len() > *depth);
        }
        match &step.instruction.op {
            Op::Barrier(_) => {
                self.barriers += 1;
                self.add("waits at a barrier".into(), ActionKind::Plain);
            }
            Op::Call(call) if is_own && call.result.is_some() => {
                let callee = self.module.function_at(step.sources[0][lane]);
                self.awaited_call = callee.map(|it| (it.name.as_str(), step.calls.len()));
            }
            // A store is recorded before it runs, since a stray one stops the launch.
            Op::Store(access) if is_own => {
                for index in 0..step.instruction.sources.len() - 1 {
                    self.access(step, lane, *access, index, step.source(index + 1).map_or(0, |it| it[lane]));
                }
            }
            _ => {}
        }
    }

    fn amend(&mut self, step: &Step, results: &mut [Lanes; 4]) {
        let Some(lane) = self.lane(step) else { return };
        let result = results[0][lane];
        self.names.learn(step, result);
        match step.instruction.op {
            Op::Atomic(_, access) if !step.instruction.results.is_empty() => self.access(step, lane, access, 0, result),
            _ if !self.is_own(step.site) => {}
            Op::Load { access, .. } => {
                if let Some((symbol, _)) = self.awaited_call.take().filter(|_| access.is_in_frame) {
                    let (name, value) = (demangled(symbol), words::value(access.ty, result));
                    let name = name.split('(').next().unwrap_or_default();
                    let is_whole = step.instruction.results.len() == 1 && !self.names.is_address(result);
                    is_whole.then(|| self.add(format!("{name}(…) = {value}"), ActionKind::Plain));
                }
                for (index, loaded) in results.iter().enumerate().take(step.instruction.results.len()) {
                    self.access(step, lane, access, index, loaded[lane]);
                }
                self.compute(step, lane, 0);
            }
            _ => self.compute(step, lane, result),
        }
    }
}
