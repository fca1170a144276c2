//! What the analysis knows of one thread at one place: its registers, its local memory, and how often it has run each probe.

use super::bounds::Bounds;
use crate::instruction::Extent;

/// Counts of turns stop here, which is one more than a short loop has.
pub(super) const LONG: u16 = 257;

/// Where a value comes from. When values are combined, the later kind wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// Constants and the thread's number alone. This is the value in the first thread.
    Known(u64),
    /// Not the operands, as with the counter of a long loop.
    Unknown,
    Operand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Value {
    pub bounds: Bounds,
    pub origin: Origin,
}

impl Value {
    pub fn new(bounds: Bounds, origin: Origin) -> Self {
        Self { bounds, origin: bounds.constant().map_or(origin, Origin::Known) }
    }

    pub fn constant(word: u64) -> Self {
        Self::new(Bounds::exactly(word), Origin::Unknown)
    }

    pub fn any(bits: u32, origin: Origin) -> Self {
        Self::new(Bounds::any(bits), origin)
    }

    pub fn in_first_thread(self) -> Option<u64> {
        if let Origin::Known(word) = self.origin { Some(word) } else { None }
    }

    /// One of two values, where the choice has the origin `choice`.
    pub fn join(self, other: Self, choice: Origin) -> Self {
        self.combined(other, choice, Bounds::join)
    }

    fn combined(self, other: Self, choice: Origin, combine: impl Fn(Bounds, Bounds) -> Bounds) -> Self {
        if self == other {
            return self;
        }
        Self::new(combine(self.bounds, other.bounds), self.origin.max(other.origin).max(choice).max(Origin::Unknown))
    }

    /// The `bits` from `start` on.
    pub fn field(self, start: u32, bits: u32) -> Self {
        let of = |bounds: Bounds| bounds.shifted_right(start).low(bits);
        let first = self.in_first_thread().map(|word| Origin::Known(of(Bounds::exactly(word)).least));
        Self::new(of(self.bounds), first.unwrap_or(self.origin))
    }

    /// Puts `above` after this value's low `bits`.
    fn below(self, above: Self, bits: u32) -> Self {
        let first = self.in_first_thread().zip(above.in_first_thread()).map(|(low, high)| low | high << bits);
        let origin = first.map_or(self.origin.max(above.origin), Origin::Known);
        Self::new(self.bounds.or(above.bounds.shifted_left(bits, 64)), origin)
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct State {
    pub registers: Vec<Value>,
    pub carry: Value,
    /// In words of 32 bits.
    pub local: Vec<Value>,
    /// The least and the most times that each probed instruction has run. Those past the end have not run.
    pub turns: Vec<[u16; 2]>,
}

impl State {
    pub fn size(&self) -> usize {
        self.registers.len() + self.local.len() + self.turns.len() / 8
    }

    /// Takes in another path to the same place. Whatever differs between the two depends on the branch that parted them.
    pub fn join(&mut self, other: Self) {
        self.combine(other, Origin::Operand, Bounds::join, |own, other| own.max(other));
    }

    /// Takes in one more turn of a loop.
    pub fn widen(&mut self, next: Self) {
        self.combine(next, Origin::Unknown, Bounds::widen, |own, next| if next > own { LONG } else { own });
    }

    fn combine(
        &mut self,
        mut other: Self,
        choice: Origin,
        bounds: impl Fn(Bounds, Bounds) -> Bounds,
        most_turns: impl Fn(u16, u16) -> u16,
    ) {
        let values = self.registers.iter_mut().chain(&mut self.local).chain([&mut self.carry]);
        for (own, &other) in values.zip(other.registers.iter().chain(&other.local).chain([&other.carry])) {
            *own = own.combined(other, choice, &bounds);
        }
        let count = self.turns.len().max(other.turns.len());
        self.turns.resize(count, [0; 2]);
        other.turns.resize(count, [0; 2]);
        for (own, other) in self.turns.iter_mut().zip(other.turns) {
            *own = [own[0].min(other[0]), most_turns(own[1], other[1])];
        }
    }

    /// `None` if the bytes are not all in local memory, or are not aligned.
    pub fn load(&self, position: usize, bytes: usize) -> Option<Value> {
        let words = self.local.get(position / 4..(position + bytes).div_ceil(4))?;
        position.is_multiple_of(bytes.min(4)).then(|| match *words {
            [low, high] => low.below(high, 32),
            _ => words[0].field(8 * (position % 4) as u32, 8 * bytes as u32),
        })
    }

    pub fn store(&mut self, position: usize, bytes: usize, value: Value) {
        let (word, shift) = (position / 4, 8 * (position % 4) as u32);
        if !position.is_multiple_of(bytes.min(4)) || (position + bytes).div_ceil(4) > self.local.len() {
            self.forget(Extent { start: position, size: bytes }, value.origin);
        } else if bytes < 4 {
            let (old, end) = (self.local[word], shift + 8 * bytes as u32);
            self.local[word] =
                old.field(0, shift).below(value.field(0, end - shift), shift).below(old.field(end, 32), end);
        } else {
            (0..bytes / 4).for_each(|at| self.local[word + at] = value.field(32 * at as u32, 32));
        }
    }

    /// Something of this origin may have been stored anywhere in the extent.
    pub fn forget(&mut self, extent: Extent, origin: Origin) {
        for word in self.local.iter_mut().take(extent.end().div_ceil(4)).skip(extent.start / 4) {
            *word = Value::any(32, word.origin.max(origin).max(Origin::Unknown));
        }
    }
}
