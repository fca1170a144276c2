//! Entering and leaving functions. Arguments and results are copied between the frames of the caller and the callee.

use clarith_text::quoted;

use super::launch::Rules;
use super::memory::{Spot, words_of};
use super::warp::{Frame, Path, Running};
use super::{Cause, Event, Stop, Unset, Watcher};
use crate::decode::MAX_LOCAL_BYTES;
use crate::instruction::{Call, Extent, Op, Slot, Space};
use crate::lanes::{Mask, WARP_SIZE, lanes_of, ones};
use crate::module::address;
use crate::semantics::externs::{self, Extern};

const MAX_CALL_DEPTH: usize = 1024;

/// For all the frames of a warp. This many take 256 MiB.
const MAX_REGISTERS: usize = 1 << 20;

/// No type needs more alignment than this.
const FRAME_ALIGNMENT: usize = 128;

impl Running<'_> {
    /// Makes the warp ready to run the kernel, as the threads from `first_thread` on in this block.
    pub fn start(&mut self, block: usize, first_thread: usize, lanes: Mask) -> Result<(), Stop> {
        let grid = self.memory.grid;
        (self.warp.block, self.warp.first_thread, self.warp.living, self.warp.steps) = (block, first_thread, lanes, 0);
        let frame = self.enter(grid.kernel, 0, 0, Mask::MAX)?;
        let kernel = &self.module.functions[grid.kernel as usize];
        for (parameter, bytes) in kernel.parameters.iter().zip(&grid.parameters) {
            for (index, word) in words_of(bytes).enumerate() {
                self.memory.local.set_word(parameter.start / 4 + index, Mask::MAX, |_| word);
            }
        }
        self.spoil_carry(Mask::MAX);
        let (site, calls, callers) = (kernel.sites.start, Vec::new(), Vec::new());
        self.warp.paths = vec![Path { lanes, site, frame, calls, callers, is_waiting: false, is_polling: false }];
        (self.warp.polls, self.warp.repeated_polls) = Default::default();
        Ok(())
    }

    /// Makes a frame whose registers and variables hold rubbish.
    fn enter(&mut self, function: u32, registers: usize, local: usize, lanes: Mask) -> Result<Frame, Cause> {
        let (own, rubbish) = (&self.module.functions[function as usize], self.memory.grid.launch.rubbish);
        let (values, needed) = (&mut self.warp.registers.values, registers + own.registers as usize);
        if needed > MAX_REGISTERS || local + own.frame_bytes > MAX_LOCAL_BYTES {
            return Err(Cause::StackOverflow);
        }
        values.resize(values.len().max(needed), Default::default());
        let frame =
            Frame { function, registers, local, first_object: self.memory.local.enter(self.module, function, local) };

        for &(register, bits) in &own.maybe_unset {
            let word = rubbish.word(Unset::Register { function, register }) & ones(bits);
            self.warp.registers.write(&frame, &[Slot::Register(register)], &[[word; _]], lanes);
        }
        for (object, described) in (0..).zip(&own.objects).filter(|(_, object)| !object.starts_set) {
            let extent = Extent { start: local + described.extent.start, ..described.extent };
            self.memory.local.fill(extent, lanes, rubbish.word(Unset::Object { function, object }) as u32);
        }
        Ok(frame)
    }

    fn spoil_carry(&mut self, lanes: Mask) {
        let flag = self.memory.grid.launch.rubbish.word(Unset::Carry) & 1;
        self.warp.registers.write(&Frame::default(), &[Slot::Carry], &[[flag; _]], lanes);
    }

    /// The PTX ISA says that a call does not keep the carry flag.
    fn cross_call(&mut self, lanes: Mask) {
        if self.memory.grid.launch.rules == Rules::Strict {
            self.spoil_carry(lanes);
        }
    }

    /// Every lane of the path calls the function at the address `target`.
    pub fn call(&mut self, path: &mut Path, call: &Call, target: u64, watcher: &mut impl Watcher) -> Result<(), Cause> {
        let (number, 0) = address::split(target) else { return Err(Cause::WildJump) };
        let function = number.wrapping_sub(address::FIRST_FUNCTION);
        let callee = self.module.functions.get(function as usize).ok_or(Cause::WildJump)?;
        if callee.sites.is_empty() {
            // The result is computed from the first argument, at the least.
            if let Some((argument, result)) = call.arguments.first().zip(call.result) {
                let from = Extent { start: path.frame.local + argument.start, ..*argument };
                let (warp, to) = (self.warp.first_thread / WARP_SIZE, path.frame.local + result.start);
                watcher.notice(Event::Passed { warp, lanes: path.lanes, from, to });
            }
            return self.call_extern(path, call, &callee.name);
        }
        if path.calls.len() == MAX_CALL_DEPTH {
            return Err(Cause::StackOverflow);
        }
        let (caller, own) = (path.frame, &self.module.functions[path.frame.function as usize]);
        let local = (caller.local + own.frame_bytes).next_multiple_of(FRAME_ALIGNMENT);
        path.frame = self.enter(function as u32, caller.registers + own.registers as usize, local, path.lanes)?;
        for (argument, parameter) in call.arguments.iter().zip(&callee.parameters) {
            let from = Extent { start: caller.local + argument.start, size: argument.size.min(parameter.size) };
            self.pass(from, local + parameter.start, path.lanes, watcher);
        }
        self.cross_call(path.lanes);
        path.callers.push(caller);
        path.calls.push(std::mem::replace(&mut path.site, callee.sites.start));
        Ok(())
    }

    fn pass(&mut self, from: Extent, to: usize, lanes: Mask, watcher: &mut impl Watcher) {
        self.memory.local.copy(from.start, to, from.size, lanes);
        watcher.notice(Event::Passed { warp: self.warp.first_thread / WARP_SIZE, lanes, from, to });
    }

    pub fn return_from_call(&mut self, path: &mut Path, watcher: &mut impl Watcher) {
        let (Some(site), Some(caller)) = (path.calls.pop(), path.callers.pop()) else { return };
        if let Op::Call(call) = &self.module.instruction(site).op
            && let Some((from, to)) = self.module.functions[path.frame.function as usize].result.zip(call.result)
        {
            let from = Extent { start: path.frame.local + from.start, size: from.size.min(to.size) };
            self.pass(from, caller.local + to.start, path.lanes, watcher);
        }
        self.cross_call(path.lanes);
        (path.site, path.frame) = (site + 1, caller);
    }

    fn call_extern(&mut self, path: &mut Path, call: &Call, name: &str) -> Result<(), Cause> {
        let lacking = || Cause::Unsupported(format!("a call of {}, which the program does not define", quoted(name)));
        let function = match externs::named(name).ok_or_else(lacking)? {
            Extern::FailedAssertion => return Err(Cause::FailedAssertion),
            Extern::Printf => |_, _| 0.0,
            Extern::Math(function) => function,
        };
        let spot = |extent: &Extent| Spot { space: Space::Local, position: path.frame.local + extent.start };
        for lane in lanes_of(path.lanes) {
            let operand = |index: usize| {
                let argument = call.arguments.get(index).filter(|argument| argument.size == 8);
                argument.map_or(0.0, |argument| f64::from_bits(self.memory.read(spot(argument), lane, 8)))
            };
            let value = function(operand(0), operand(1)).to_bits();
            call.result.iter().for_each(|result| self.memory.write(spot(result), lane, result.size.min(8), value));
        }
        path.site += 1;
        Ok(())
    }
}
