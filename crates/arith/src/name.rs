//! The names of a call's operands and results.

/// A variable of a call. `A` to `H` are operands, `M` is a modulus, and `R` to `U` are results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Name {
    A,
    B,
    C,
    D,
    E,
    F,
    G,
    H,
    M,
    R,
    S,
    T,
    U,
    Carry,
}

impl Name {
    pub const OPERANDS: [Self; 9] = [Self::A, Self::B, Self::C, Self::D, Self::E, Self::F, Self::G, Self::H, Self::M];
    pub const RESULTS: [Self; 4] = [Self::R, Self::S, Self::T, Self::U];
}
