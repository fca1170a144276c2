//! How each language spells kernels.

#![doc(hidden)]

pub mod emit;
