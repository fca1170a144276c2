//! Finds a kernel's probes, and the outcomes that each may have, by abstract interpretation.
//!
//! The analysis runs one thread whose values are only [`Bounds`]. Where it cannot tell which way a branch goes, it
//! follows both, and joins them where they meet. As in the simulator, the path that is earliest in the code runs first.
//! A loop is followed turn by turn while it is short. After that its values are widened until they stop changing.

mod memory;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use super::bounds::Bounds;
use super::probes::{Turn, Visited};
use super::state::{LONG, Origin, State, Value};
use super::{ProbeKind, Probes, transfer};
use crate::instruction::{Call, Extent, Instruction, IntegerOp, Op, Slot, Special};
use crate::module::{Module, Site, address};
use crate::semantics::{self, Results};

/// How many turns of a loop are followed singly, by the work that has been done. Work counts instructions and values.
const TURNS_BY_WORK: [(usize, u32); 3] = [(1 << 21, 64), (1 << 22, 16), (MAX_WORK, 1)];
const MAX_WORK: usize = 1 << 25;

const MAX_CALL_DEPTH: usize = 64;

/// The analysis holds for grids of up to this many blocks, each of up to this many threads.
const MAX_BLOCKS: u64 = 1 << 16;
const MAX_THREADS: u64 = 1 << 10;

/// What is known of a kernel's parameter.
pub enum Parameter<'a> {
    Word(u32),
    /// A word that is no operand.
    AnyWord,
    /// A buffer that is only read. The function gives the values of so many bytes at an offset in the first thread's
    /// operand, and every thread's operand is like that one.
    Operand(Box<dyn Fn(usize, usize) -> RangeInclusive<u64> + 'a>),
    Result,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotAnalysed {
    #[error("it calls a function through a pointer that varies")]
    IndirectCall,
    #[error("its calls are recursive, or nest more than {MAX_CALL_DEPTH} deep")]
    Recursion,
    #[error("it is too large to analyse")]
    TooLarge,
    #[error("the program has no such kernel")]
    NoKernel,
}

/// One function under one chain of calls.
struct Context {
    calls: Vec<Site>,
    caller: Option<usize>,
    function: usize,
    /// Its first register, its first byte of local memory, and the number of its first object there.
    registers: usize,
    local: usize,
    first_object: usize,
    /// For each instruction, its position among those that were visited.
    visited: Vec<Option<u32>>,
}

struct Path {
    context: usize,
    site: Site,
    /// It has gone back to the start of a loop.
    is_repeating: bool,
    state: State,
}

#[derive(Default)]
struct Loop {
    turns: u32,
    widened: Option<State>,
}

struct Analysis<'a> {
    module: &'a Module,
    parameters: &'a [Parameter<'a>],
    /// Whether variables in global memory are taken to keep their first values, and whether a store may change one.
    trusts_variables: bool,
    writes_variables: bool,
    contexts: Vec<Context>,
    callees: HashMap<(usize, Site, usize), usize>,
    local_objects: Vec<Extent>,
    /// For the first instruction of each loop, the last branch that goes back to it.
    loop_ends: HashMap<Site, Site>,
    loops: HashMap<(usize, Site), Loop>,
    /// In the order in which they are to run.
    pending: BTreeMap<Vec<Site>, Path>,
    visited: Vec<Visited>,
    constants: BTreeSet<u64>,
    work: usize,
}

impl Probes {
    pub fn find(module: &Module, kernel: &str, parameters: &[Parameter]) -> Result<Self, NotAnalysed> {
        let kernel = module.kernel(kernel).ok_or(NotAnalysed::NoKernel)?;
        let mut analysis = Analysis::run(module, kernel, parameters, true)?;
        if analysis.writes_variables {
            analysis = Analysis::run(module, kernel, parameters, false)?;
        }
        let contexts = analysis.contexts.into_iter().map(|it| (it.calls, it.function));
        Ok(Self { constants: analysis.constants, ..Self::new(module, contexts.collect(), analysis.visited) })
    }
}

impl<'a> Analysis<'a> {
    fn run(
        module: &'a Module,
        kernel: usize,
        parameters: &'a [Parameter<'a>],
        trusts_variables: bool,
    ) -> Result<Self, NotAnalysed> {
        let branches =
            (0..).zip(&module.instructions).flat_map(|(site, it)| it.op.targets().iter().map(move |&to| (to, site)));
        let mut analysis = Self {
            module,
            parameters,
            trusts_variables,
            writes_variables: false,
            contexts: Vec::new(),
            callees: HashMap::new(),
            local_objects: Vec::new(),
            loop_ends: branches.filter(|(to, from)| to <= from).collect(),
            loops: HashMap::new(),
            pending: BTreeMap::new(),
            visited: Vec::new(),
            constants: BTreeSet::new(),
            work: 0,
        };
        let carry = Value::any(1, Origin::Unknown);
        let state = State { registers: Vec::new(), carry, local: Vec::new(), turns: Vec::new() };
        let (context, function) = (analysis.add_context(kernel, None), &module.functions[kernel]);
        let mut path = Path { context, site: function.sites.start, is_repeating: false, state };
        analysis.resize_frames(&mut path);
        for (index, extent) in function.parameters.iter().enumerate() {
            path.state.store(extent.start, extent.size.min(8), analysis.parameter(index));
        }
        analysis.wait(path);
        while let Some((_, path)) = analysis.pending.pop_first() {
            analysis.follow(path)?;
        }
        Ok(analysis)
    }

    fn add_context(&mut self, function: usize, call: Option<(usize, Site)>) -> usize {
        let (mut calls, mut registers, mut local) = (Vec::new(), 0, 0);
        if let Some((caller, site)) = call {
            (registers, local) = self.frame_end(caller);
            calls = [&self.contexts[caller].calls[..], &[site]].concat();
        }
        let (own, first_object) = (&self.module.functions[function], self.local_objects.len());
        self.local_objects.extend(own.objects.iter().map(|it| Extent { start: local + it.extent.start, ..it.extent }));
        self.work += own.sites.len();
        let (caller, visited) = (call.map(|it| it.0), vec![None; own.sites.len()]);
        self.contexts.push(Context { calls, caller, function, registers, local, first_object, visited });
        self.contexts.len() - 1
    }

    /// How many registers and bytes of local memory are in use while the context runs.
    fn frame_end(&self, context: usize) -> (usize, usize) {
        let context = &self.contexts[context];
        let function = &self.module.functions[context.function];
        (context.registers + function.registers as usize, (context.local + function.frame_bytes).next_multiple_of(128))
    }

    fn resize_frames(&self, path: &mut Path) {
        let (registers, local) = self.frame_end(path.context);
        path.state.registers.resize(registers, Value::any(64, Origin::Unknown));
        path.state.local.resize(local / 4, Value::any(32, Origin::Unknown));
    }

    /// A path that repeats a loop waits at the loop's end, so that all the paths of one turn meet before the next.
    fn wait(&mut self, path: Path) {
        let place = match path.is_repeating {
            true => vec![self.loop_ends[&path.site], Site::MAX - path.site],
            false => vec![path.site],
        };
        let key = [&self.contexts[path.context].calls[..], &place].concat();
        match self.pending.get_mut(&key) {
            Some(other) => {
                self.work += path.state.size() / 4;
                other.state.join(path.state);
            }
            None => _ = self.pending.insert(key, path),
        }
    }

    fn fork(&mut self, path: &Path, site: Site) {
        self.work += path.state.size() / 16;
        self.wait(Path { site, is_repeating: site <= path.site, state: path.state.clone(), ..*path });
    }

    /// Returns false if this turn of the loop can show nothing that earlier turns did not.
    fn repeat(&mut self, path: &mut Path) -> bool {
        let limit = TURNS_BY_WORK.into_iter().find(|(work, _)| self.work < *work).map_or(1, |(_, turns)| turns);
        let own = self.loops.entry((path.context, path.site)).or_default();
        own.turns += 1;
        if own.turns < limit {
            return true;
        }
        self.work += path.state.size() / 2;
        if let Some(earlier) = &own.widened {
            let next = std::mem::replace(&mut path.state, earlier.clone());
            path.state.widen(next);
            if path.state == *earlier {
                return false;
            }
        }
        own.widened = Some(path.state.clone());
        true
    }

    /// Runs a path to the end of its basic block.
    fn follow(&mut self, mut path: Path) -> Result<(), NotAnalysed> {
        if !std::mem::take(&mut path.is_repeating) {
            self.loops.remove(&(path.context, path.site));
        } else if !self.repeat(&mut path) {
            return Ok(());
        }
        loop {
            self.work += 1;
            if self.work > MAX_WORK {
                return Err(NotAnalysed::TooLarge);
            }
            let instruction = self.module.instruction(path.site);
            let sources = [0, 1, 2, 3].map(|at| self.read(&path, instruction.sources.get(at)));
            let guard = instruction.guard.map_or(Value::constant(1), |guard| {
                let Value { bounds, origin } = self.read(&path, Some(&guard.predicate));
                Value::new(if guard.is_negated { bounds.not(1) } else { bounds.low(1) }, origin.max(Origin::Unknown))
            });
            self.visit(&mut path, instruction, sources, guard);

            let leaves = !instruction.op.targets().is_empty()
                || matches!(instruction.op, Op::Call(_) | Op::Return | Op::Exit | Op::Trap);
            if guard.bounds.greatest == 1 && leaves {
                if guard.bounds.least == 0 {
                    self.fork(&path, path.site + 1);
                }
                return self.leave(path, instruction, sources[0]);
            } else if guard.bounds.greatest == 1 {
                self.execute(&mut path, instruction, sources, guard);
            }
            path.site += 1;
            if self.module.instruction(path.site).starts_block {
                self.wait(path);
                return Ok(());
            }
        }
    }

    fn leave(&mut self, mut path: Path, instruction: &Instruction, target: Value) -> Result<(), NotAnalysed> {
        match (&instruction.op, self.contexts[path.context].caller) {
            (&Op::Branch(site), _) => path = Path { site, is_repeating: site <= path.site, ..path },
            (Op::Call(call), _) => self.call(&mut path, call, target)?,
            (Op::Return, Some(caller)) => self.return_to(caller, &mut path),
            _ => {
                instruction.op.targets().iter().for_each(|&site| self.fork(&path, site));
                return Ok(());
            }
        }
        self.wait(path);
        Ok(())
    }

    fn call(&mut self, path: &mut Path, call: &Call, target: Value) -> Result<(), NotAnalysed> {
        let number = target.bounds.constant().map(|it| address::split(it).0.wrapping_sub(address::FIRST_FUNCTION));
        let function = number.map(|it| it as usize).filter(|&it| it < self.module.functions.len());
        let function = function.ok_or(NotAnalysed::IndirectCall)?;
        let (callee, from) = (&self.module.functions[function], self.contexts[path.context].local);
        path.state.carry = Value::any(1, path.state.carry.origin.max(Origin::Unknown));
        if callee.sites.is_empty() {
            call.result
                .iter()
                .for_each(|it| path.state.forget(Extent { start: from + it.start, ..*it }, Origin::Operand));
            path.site += 1;
            return Ok(());
        }
        if self.contexts[path.context].calls.len() == MAX_CALL_DEPTH {
            return Err(NotAnalysed::Recursion);
        }
        let key = (path.context, path.site, function);
        let known = self.callees.get(&key).copied();
        path.context = known.unwrap_or_else(|| self.add_context(function, Some((path.context, path.site))));
        self.callees.insert(key, path.context);
        self.resize_frames(path);
        for (argument, parameter) in call.arguments.iter().zip(&callee.parameters) {
            let to = self.contexts[path.context].local + parameter.start;
            copy(&mut path.state, from + argument.start, to, argument.size.min(parameter.size));
        }
        path.site = callee.sites.start;
        Ok(())
    }

    fn return_to(&self, caller: usize, path: &mut Path) {
        let context = &self.contexts[path.context];
        let site = context.calls[context.calls.len() - 1];
        if let Op::Call(call) = &self.module.instruction(site).op
            && let Some((from, to)) = self.module.functions[context.function].result.zip(call.result)
        {
            let start = self.contexts[caller].local + to.start;
            copy(&mut path.state, context.local + from.start, start, from.size.min(to.size));
        }
        path.state.carry = Value::any(1, path.state.carry.origin.max(Origin::Unknown));
        (path.context, path.site) = (caller, site + 1);
        self.resize_frames(path);
    }

    fn read(&self, path: &Path, slot: Option<&Slot>) -> Value {
        match slot {
            Some(&Slot::Register(index)) => {
                path.state.registers[self.contexts[path.context].registers + index as usize]
            }
            Some(Slot::Carry) => path.state.carry,
            _ => Value::constant(slot.and_then(|&it| self.module.constant(it)).unwrap_or(0)),
        }
    }

    /// Notes what the instruction may show in the turns that this may be.
    fn visit(&mut self, path: &mut Path, instruction: &Instruction, sources: [Value; 4], guard: Value) {
        let has_operand = sources.iter().any(|it| it.origin == Origin::Operand);
        if has_operand && !matches!(instruction.op, Op::Integer(IntegerOp::Shl | IntegerOp::Shr, _) | Op::Store(_)) {
            self.constants.extend(sources.iter().filter_map(|it| it.bounds.constant()));
        }
        let Some(kind) = ProbeKind::of(instruction, self.module) else { return };
        let context = &mut self.contexts[path.context];
        let position = &mut context.visited[(path.site - self.module.functions[context.function].sites.start) as usize];
        let position = *position.get_or_insert_with(|| {
            self.visited.push(Visited { context: path.context, site: path.site, kind, turns: Vec::new() });
            self.visited.len() as u32 - 1
        }) as usize;

        let depends_on_operands = match kind {
            ProbeKind::Branch => guard.origin == Origin::Operand,
            ProbeKind::Select => sources[2].origin == Origin::Operand,
            _ => has_operand && guard.bounds.greatest == 1,
        };
        let seen = Turn { possible: kind.possible(sources.map(|it| it.bounds), guard.bounds), depends_on_operands };
        let (counts, turns) = (&mut path.state.turns, &mut self.visited[position].turns);
        counts.resize(counts.len().max(position + 1), [0; 2]);
        let [least, most] = counts[position].map(usize::from);
        turns.resize(turns.len().max(most + 1), Turn::default());
        turns[least..=most].iter_mut().for_each(|turn| *turn = turn.join(seen));
        self.work += (most - least) / 16;
        counts[position] = counts[position].map(|count| LONG.min(count + 1));
    }

    fn execute(&mut self, path: &mut Path, instruction: &Instruction, sources: [Value; 4], guard: Value) {
        let (context, count) = (&self.contexts[path.context], instruction.results.len());
        let mut results = [Value::any(64, Origin::Operand); 4];
        match instruction.op {
            Op::Load { access, register_bits } => {
                self.load(path, access, sources[0], register_bits, &mut results[..count])
            }
            Op::Store(access) => {
                let values = Vec::from_iter(instruction.sources[1..].iter().map(|it| self.read(path, Some(it))));
                self.store(path, access, sources[0], &values, guard);
            }
            Op::Atomic(_, access) => self.store(path, access, sources[0], &results[..1], guard),
            Op::LocalAddress { object, offset } => {
                let number = address::FIRST_LOCAL + (context.first_object + object as usize) as u64;
                results[0] = Value::constant(address::of(number, offset.wrapping_add(context.local as i64)));
            }
            Op::Special(special) => results[0] = special_register(special),
            Op::ActiveMask => results[0] = Value::any(32, Origin::Unknown),
            Op::Unsupported(_) => {
                path.state.registers[context.registers..].fill(results[0]);
                path.state.carry = Value::any(1, Origin::Operand);
                path.state.forget(Extent { start: 0, size: 4 * path.state.local.len() }, Origin::Operand);
                self.writes_variables = true;
            }
            Op::Collective(_) | Op::Barrier(_) | Op::Fence(_) | Op::Nothing => {}
            Op::AsyncCopy { .. } | Op::CommitCopies | Op::WaitForCopies(_) | Op::CommitEvent | Op::WaitForEvent => {}
            _ => results = compute(&instruction.op, sources),
        }
        for (slot, mut value) in instruction.results.iter().zip(results) {
            if guard.bounds.least == 0 {
                value = value.join(self.read(path, Some(slot)), guard.origin);
            }
            match *slot {
                Slot::Register(index) => {
                    path.state.registers[self.contexts[path.context].registers + index as usize] = value
                }
                Slot::Carry => path.state.carry = value.field(0, 1),
                Slot::Sink | Slot::Constant(_) => {}
            }
        }
    }
}

fn copy(state: &mut State, from: usize, to: usize, bytes: usize) {
    state.local.copy_within(from / 4..from / 4 + bytes.div_ceil(4), to / 4);
}

fn special_register(special: Special) -> Value {
    match special {
        Special::ThreadIndex(0) => Value::new(Bounds::between(0, MAX_THREADS - 1), Origin::Known(0)),
        Special::BlockIndex(0) => Value::new(Bounds::between(0, MAX_BLOCKS - 1), Origin::Known(0)),
        Special::BlockSize(0) => Value::new(Bounds::between(1, MAX_THREADS), Origin::Known(MAX_THREADS)),
        Special::Lane => Value::any(5, Origin::Unknown),
        _ => Value::any(64, Origin::Unknown),
    }
}

/// The results of an instruction that works on registers alone.
fn compute(op: &Op, sources: [Value; 4]) -> [Value; 4] {
    let bounds = transfer::results(op, sources.map(|it| it.bounds));
    let [Some(a), Some(b), Some(c), Some(d)] = sources.map(Value::in_first_thread) else {
        let origin = sources.iter().fold(Origin::Unknown, |origin, it| origin.max(it.origin));
        return bounds.map(|bounds| Value::new(bounds, origin));
    };
    let mut words: Results = Default::default();
    semantics::compute(op, [a, b, c, d].map(|word| [word; _]).each_ref(), &mut words);
    let are_constant = sources.iter().all(|it| it.bounds.constant().is_some());
    [0, 1, 2, 3].map(|at| match are_constant {
        true => Value::constant(words[at][0]),
        false => Value::new(bounds[at], Origin::Known(words[at][0])),
    })
}
