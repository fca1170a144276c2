//! A mistake of a kernel's, in words that give its line, its thread and its address.

use super::{Finished, KernelLaunch};
use crate::instruction::Space;
use crate::machine::{Cause, Stop, Thread};
use crate::module::Place;

/// An offset that is at least this far before its object's start is likely to come from an index that wrapped.
const WRAPPED_OFFSET: i64 = -(1 << 30);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MistakeKind {
    /// Outside an object in global or shared memory, or misaligned.
    StrayAccess,
    WildPointer,
    /// Outside one of a thread's own variables.
    StrayLocalAccess,
    WrittenInput,
    UnsetValue,
    UnwrittenOutput,
    Race,
    /// An output is right with the threads in one order, and wrong in another.
    OrderDependence,
    /// Threads wait for ever, or for a warp under masks that do not agree.
    BrokenBarrier,
    /// Threads that must wait at one barrier wait at two.
    DivergentBarrier,
    /// Some threads go on past a barrier without waiting at it.
    MissedBarrier,
    Trap,
}

impl MistakeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::StrayAccess | Self::WildPointer | Self::StrayLocalAccess => "stray access",
            Self::WrittenInput => "write to an input",
            Self::UnsetValue => "unset value",
            Self::UnwrittenOutput => "unwritten output",
            Self::Race => "race",
            Self::OrderDependence => "dependence on order",
            Self::BrokenBarrier | Self::DivergentBarrier | Self::MissedBarrier => "missed barrier",
            Self::Trap => "trap",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mistake {
    pub kind: MistakeKind,
    /// It names the places and the threads too.
    pub message: String,
    /// Who did it, and where. A race has two.
    pub culprits: Vec<(Place, Thread)>,
}

impl KernelLaunch {
    /// `deed` completes a sentence that starts with the first of the `culprits`.
    pub(super) fn mistake(&self, kind: MistakeKind, culprits: Vec<(Place, Thread)>, deed: &str) -> Mistake {
        let (place, thread) = &culprits[0];
        Mistake { kind, message: format!("{place}: {} {deed}", self.thread_name(*thread)), culprits }
    }

    pub(super) fn mistake_of(&self, stop: Stop) -> Mistake {
        let kind = match stop.cause {
            Cause::OutOfBounds { space: Space::Local, .. } => MistakeKind::StrayLocalAccess,
            Cause::WildPointer(_) => MistakeKind::WildPointer,
            Cause::Deadlock | Cause::WarpDeadlock(_) | Cause::BarrierCount { .. } => MistakeKind::BrokenBarrier,
            Cause::Trap | Cause::FailedAssertion | Cause::StackOverflow | Cause::WildJump => MistakeKind::Trap,
            _ => MistakeKind::StrayAccess,
        };
        let hint = match stop.cause {
            Cause::OutOfBounds { offset: ..=WRAPPED_OFFSET, .. } => ". An index may have passed 2^31 and wrapped",
            Cause::Misaligned { offset, transfer, .. } if offset % transfer.bytes as i64 == 0 => {
                ". Its start is at fault, so declare it with an alignment, such as `__align__(16)`"
            }
            Cause::OutOfBounds { space: Space::Shared, size: 0, .. } => ". The launch gives it no bytes",
            _ => "",
        };
        match stop.place.clone().zip(stop.thread) {
            Some((place, thread)) => {
                let message = format!("{place}: in {}, {}{hint}", self.thread_name(thread), stop.cause);
                Mistake { kind, message, culprits: vec![(place, thread)] }
            }
            None => Mistake { kind, message: stop.to_string(), culprits: Vec::new() },
        }
    }

    /// `values` are the element's wrong and its right value. The `reordered` run gave the wrong one.
    pub fn order_dependence(
        &self,
        reordered: &Finished,
        position: usize,
        offset: usize,
        [wrong, right]: [String; 2],
    ) -> Mistake {
        let culprits = Vec::from_iter(reordered.writer(position, offset).map(|it| (reordered.place_of(it), it.thread)));
        let writer = String::from_iter(
            culprits
                .iter()
                .map(|(place, thread)| format!(". It is last written by {} at {place}", self.thread_name(*thread))),
        );
        let message = format!(
            "{} is {wrong}, not {right}, when the threads run in another order{writer}",
            self.element_name(position, offset)
        );
        Mistake { kind: MistakeKind::OrderDependence, message, culprits }
    }

    /// For so many elements of an output, of which the first is at this offset.
    pub fn unwritten_output(&self, position: usize, offset: usize, count: usize) -> Mistake {
        let others =
            if count > 1 { format!(", nor {}", clarith_text::counted(count - 1, "later one")) } else { String::new() };
        let message = format!(
            "no thread writes {}{others}. If that is meant, give the buffer as an input too",
            self.element_name(position, offset)
        );
        Mistake { kind: MistakeKind::UnwrittenOutput, message, culprits: Vec::new() }
    }
}
