//! The header of each width of integer, such as `clarith/u384.h`. It sets `CLARITH_BITS` and includes the code that
//! all widths share. Only `u256.h` is written by hand.

use clarith_arith::Type;

use super::error::HeaderError;

pub(super) fn check(bits: usize) -> Result<(), HeaderError> {
    match Type::library_widths().any(|ty| ty.bits() == bits) {
        true => Ok(()),
        false => Err(HeaderError(format!("the library has no width of {bits} bits; {}", Type::LIBRARY_WIDTHS))),
    }
}

pub(super) fn header_path(bits: usize) -> String {
    format!("clarith/u{bits}.h")
}

pub(super) fn include(bits: usize) -> String {
    format!("#include \"{}\"\n", header_path(bits))
}

pub(super) fn header(bits: usize) -> String {
    let mut words = Vec::from_iter((0..bits / 32).map(|place| format!("w{place}")));
    let least_first = words.join(", ");
    words.reverse();
    let as_printed = words.join(", ");
    let limbs = if bits == 512 { "((uint *)&(a))" } else { "(a).limb" };
    format!(
        r#"// {bits}-bit unsigned arithmetic: the functions of u256.h, as clarith_u{bits}_. Written by clarith.
#ifndef CLARITH_U{bits}_H
#define CLARITH_U{bits}_H

#include "u256.h"

// An initialiser, from words in the order in which a number is printed.
#define CLARITH_U{bits}({as_printed}) \
    {{{least_first}}}

#define CLARITH_IMPL_LIMBS_OF_{bits}(a) {limbs}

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
