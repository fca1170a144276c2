//! Fuses a product with the sums that it feeds, as NVIDIA's assembler does.
//!
//! PTX lets the assembler contract a `mul` and an `add` or a `sub` that name no rounding mode into one `fma`, which rounds
//! once. nvcc leaves much of that to it, such as `a * b - c`, and everything on halves. ptxas 13.0 does so when every use of
//! the product is such a sum, and prefers a sum's first term.

use crate::instruction::{FloatOp, Instruction, Modes, Op, Rounding, Slot};

/// A product and its sums must be within this many instructions of each other.
const REACH: usize = 256;

/// `labels` are the positions that a branch may lead to.
pub(super) fn fuse(instructions: &mut [Instruction], labels: &[u32], registers: usize) {
    let mut mentions = vec![0; registers];
    for slot in instructions.iter().flat_map(|it| it.results.iter().chain(&it.sources)) {
        if let Slot::Register(register) = *slot {
            mentions[register as usize] += 1;
        }
    }
    let mut starts =
        Vec::from_iter(labels.iter().map(|&at| instructions.len().min(at as usize)).chain([0, instructions.len()]));
    starts.sort_unstable();
    for ends in starts.windows(2) {
        let block = &mut instructions[ends[0]..ends[1]];
        for (sum, term) in (0..block.len()).flat_map(|sum| [(sum, 0), (sum, 1)]) {
            if let (Op::Float(FloatOp::Add | FloatOp::Sub, ..), Some(&slot @ Slot::Register(register))) =
                (&block[sum].op, block[sum].sources.get(term))
                && let Some(product) = (sum.saturating_sub(REACH)..sum).rfind(|&at| block[at].results.contains(&slot))
            {
                fuse_product(&mut block[product..], mentions[register as usize] - 1);
            }
        }
    }
}

/// The code starts with what may be a product, which has so many `uses` in its whole function.
fn fuse_product(code: &mut [Instruction], uses: usize) {
    let Op::Float(FloatOp::Mul, ty, modes @ Modes { rounding: None, saturates: false, .. }) = code[0].op else {
        return;
    };
    let (product, factors) = (code[0].results[0], [code[0].sources[0], code[0].sources[1]]);
    // An instruction that changes a factor can still read it.
    let lasts = (1..code.len()).find(|&at| code[at].results.iter().any(|it| factors.contains(it)));
    let is_sum = |&at: &usize| {
        let is_unrounded = |own: Modes| own.rounding.is_none() && own.flushes == modes.flushes;
        matches!(code[at].op, Op::Float(FloatOp::Add | FloatOp::Sub, own, modes) if own == ty && is_unrounded(modes))
            && code[at].sources.iter().filter(|&&it| it == product).count() == 1
    };
    let sums = Vec::from_iter((1..lasts.map_or(code.len(), |at| at + 1).min(REACH)).filter(is_sum));
    if sums.len() != uses || code[0].guard.is_some() || factors.contains(&product) {
        return;
    }
    for at in sums {
        let Instruction { op: Op::Float(op, _, modes), sources, .. } = &mut code[at] else { continue };
        let is_first = sources[0] == product;
        *op = if *op == FloatOp::Sub { FloatOp::Fms { is_reversed: !is_first } } else { FloatOp::Fma };
        modes.rounding = Some(Rounding::NearestEven);
        *sources = [factors[0], factors[1], sources[usize::from(is_first)]].into();
    }
    (code[0].op, code[0].results) = (Op::Nothing, [].into());
}
