//! The matrix of constants by which tensor cores reduce a product modulo a field's modulus.
//! `kernels/clarith/field/tensor.inc` explains the method, and gives the order of the constants.

use clarith_arith::IBig;
use clarith_arith::number::{inverse, low_word, power_of_two as power};

/// The widths that `kernels/clarith/field/matrix.inc` is written for.
pub(super) const WIDTHS: [usize; 2] = [256, 384];

const WARP_SIZE: usize = 32;
const PAIRS_PER_LINE: usize = 4;

/// The definition of `CLARITH_FIELD_MATRIX`.
pub(super) fn definition(modulus: &IBig, width: usize) -> String {
    let first = inverse(&power(width - 32), modulus);
    let weights = Vec::from_iter((0..width / 8).map(|byte| (&first << (8 * byte)) % modulus));
    let rows = width / 128;

    // Each word of a work-item has one byte, the same one, from the weights of the four bytes of an operand's limb.
    let word = |index: usize, item: usize| {
        let (tile, column) = (index / rows, item / 4);
        let operand_limb = index % rows * 4 + item % 4;
        let result_byte = 4 * (tile / 2 * 4 + column / 2) + tile % 2 * 2 + column % 2;
        let byte = |place: usize| low_word(&(&weights[4 * operand_limb + place] >> (8 * result_byte))) as u8;
        u32::from_le_bytes(std::array::from_fn(byte))
    };
    let pairs = Vec::from_iter((0..rows * rows * WARP_SIZE).map(|at| {
        let (pair, item) = (at / WARP_SIZE, at % WARP_SIZE);
        format!("X(0x{:08x}{:08x})", word(2 * pair + 1, item), word(2 * pair, item))
    }));
    let lines = String::from_iter(pairs.chunks(PAIRS_PER_LINE).map(|line| format!(" \\\n    {}", line.join(" "))));
    format!("#define CLARITH_FIELD_MATRIX(X){lines}\n")
}
