//! The headers of each width of integer. Only those of 256 bits are kept as files.

use clarith_arith::Type;

use super::{HeaderError, chains};

/// A file of the library that is written when it is wanted.
#[derive(Clone, Copy)]
pub(crate) enum Generated {
    Header(usize),
    Chains(usize),
}

impl Generated {
    pub fn of_width(bits: usize) -> impl Iterator<Item = Self> {
        [Self::Header(bits), Self::Chains(bits)].into_iter().filter(move |_| bits != Type::U256.bits())
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Type::library_widths().flat_map(|ty| Self::of_width(ty.bits()))
    }

    pub fn path(self) -> String {
        match self {
            Self::Header(bits) => format!("clarith/u{bits}.h"),
            Self::Chains(bits) => format!("clarith/ptx/u{bits}.inc"),
        }
    }

    pub fn text(self) -> String {
        match self {
            Self::Header(bits) => header(bits),
            Self::Chains(bits) => chains::text(bits),
        }
    }
}

pub(super) fn check(bits: usize) -> Result<(), HeaderError> {
    match Type::library_widths().any(|ty| ty.bits() == bits) {
        true => Ok(()),
        false => Err(HeaderError(format!("the library has no width of {bits} bits; {}", Type::LIBRARY_WIDTHS))),
    }
}

pub(crate) fn include(bits: usize) -> String {
    format!("#include \"{}\"\n", Generated::Header(bits).path())
}

fn header(bits: usize) -> String {
    let mut words = Vec::from_iter((0..bits / 32).map(|place| format!("w{place}")));
    let least_first = words.join(", ");
    words.reverse();
    let as_printed = words.join(", ");
    format!(
        r#"// {bits}-bit unsigned arithmetic: the functions of u256.h, as clarith_u{bits}_. Written by clarith.
#ifndef CLARITH_U{bits}_H
#define CLARITH_U{bits}_H

#include "u256.h"

// An initialiser, from words in the order in which a number is printed.
#define CLARITH_U{bits}({as_printed}) \
    {{{least_first}}}

#define CLARITH_BITS {bits}
#include "uint/types.inc"
#if CLARITH_USES_PTX
#include "ptx/u{bits}.inc"
#endif
#include "uint.inc"
#undef CLARITH_BITS

#endif
"#
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chains_that_are_kept_as_a_file_are_current() {
        let (chains, kept) = (Generated::Chains(256), super::super::file("clarith/ptx/u256.inc"));
        if std::env::var_os("CLARITH_WRITE_CHAINS").is_some() {
            std::fs::write(format!("kernels/{}", chains.path()), chains.text()).unwrap();
        } else {
            assert!(kept.unwrap() == chains.text(), "run this test with CLARITH_WRITE_CHAINS=1");
        }
    }
}
