//! The constants by which tensor cores reduce a product. `kernels/clarith/field/tensor.inc` gives their order.

use clarith_arith::IBig;
use clarith_arith::number::{inverse, low_word, power_of_two as power};

/// Those that `matrix.inc` is written for.
pub(super) const WIDTHS: [usize; 2] = [256, 384];

const WARP: usize = 32;
const PAIRS_IN_LINE: usize = 4;

/// The definition of `CLARITH_FIELD_MATRIX`.
pub(super) fn definition(modulus: &IBig, width: usize) -> String {
    let first = inverse(&power(width - 32), modulus);
    let worths = Vec::from_iter((0..width / 8).map(|byte| (&first << (8 * byte)) % modulus));
    let rows = width / 128;

    // A work-item holds what the four bytes of one limb are worth in one column.
    let word = |index: usize, item: usize| {
        let (tile, column) = (index / rows, item / 4);
        let operand_limb = index % rows * 4 + item % 4;
        let result_byte = 4 * (tile / 2 * 4 + column / 2) + tile % 2 * 2 + column % 2;
        let byte = |place: usize| low_word(&(&worths[4 * operand_limb + place] >> (8 * result_byte))) as u8;
        u32::from_le_bytes(std::array::from_fn(byte))
    };
    let pairs = Vec::from_iter((0..rows * rows * WARP).map(|at| {
        let (pair, item) = (at / WARP, at % WARP);
        format!("X(0x{:08x}{:08x})", word(2 * pair + 1, item), word(2 * pair, item))
    }));
    let lines = String::from_iter(pairs.chunks(PAIRS_IN_LINE).map(|line| format!(" \\\n    {}", line.join(" "))));
    format!("#define CLARITH_FIELD_MATRIX(X){lines}\n")
}
