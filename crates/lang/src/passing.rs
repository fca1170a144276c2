//! The forms in which a call can be given a big integer. In a buffer it is always a plain little-endian number.

use clarith_arith::Type;

/// An array of integers of 32 or 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limbs {
    pub ty: Type,
    pub big_endian: bool,
}

impl Default for Limbs {
    fn default() -> Self {
        Self { ty: Type::Uint, big_endian: false }
    }
}

/// How a call sees a big integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// As `clarith_u256` and its kin. OpenCL C's own types are always passed whole.
    Whole,
    /// As the two halves of a product, such as `clarith_u384_wide`.
    Halves,
    Limbs(Limbs),
    /// Eight at once, as `clarith_lanes`.
    Lanes,
    /// As an element of the field named `field`.
    Element,
    /// As eight of those.
    ElementLanes,
}

impl Passing {
    /// How a value of type `ty` is passed, in a call that passes numbers of type `own` in this way.
    pub fn for_type(self, ty: Type, own: Type) -> Self {
        let is_product = own != Type::U256 && !own.is_native() && own.doubled() == Some(ty);
        if self == Self::Whole && is_product { Self::Halves } else { self }
    }

    /// How many numbers a variable holds.
    pub fn lanes(self) -> usize {
        if matches!(self, Self::Lanes | Self::ElementLanes) { 8 } else { 1 }
    }
}
