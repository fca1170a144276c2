//! Fuses a product with the sum that it feeds, as NVIDIA's assembler does.
//!
//! PTX lets the assembler contract a `mul` and an `add` or a `sub` that name no rounding mode into one `fma`, which rounds
//! once. nvcc leaves much of that to it, such as `a * b - c`, and everything on halves.

use crate::instruction::{FloatOp, Instruction, Modes, Op, Rounding, Slot};

/// A product is looked for among this many instructions before its sum.
const REACH: usize = 256;

/// `labels` are the positions that a branch may lead to. Each `mul` that is fused becomes a negation or nothing, and moves
/// to just before its sum, so no label moves.
pub(super) fn fuse(instructions: &mut [Instruction], labels: &[u32], registers: usize) {
    let (mut mentions, mut is_label) = (vec![0_u32; registers], vec![false; instructions.len() + 1]);
    for slot in instructions.iter().flat_map(|it| it.results.iter().chain(&it.sources)) {
        if let Slot::Register(register) = *slot {
            mentions[register as usize] += 1;
        }
    }
    labels
        .iter()
        .filter_map(|&at| usize::try_from(at).ok())
        .for_each(|at| is_label.get_mut(at).into_iter().for_each(|it| *it = true));

    for at in 0..instructions.len() {
        let Op::Float(op @ (FloatOp::Add | FloatOp::Sub), ty, modes @ Modes { rounding: None, .. }) =
            instructions[at].op
        else {
            continue;
        };
        let unrounded = Modes { flushes: modes.flushes, ..Modes::default() };
        // The product must be set and used once, in the same basic block, and its factors must still be at hand.
        let product_for = |term: usize| {
            let slot = instructions[at].sources[term];
            matches!(slot, Slot::Register(register) if mentions[register as usize] == 2).then_some(())?;
            let mut earlier = (at.saturating_sub(REACH)..at).rev().take_while(|&it| !is_label[it + 1]);
            let from = earlier.find(|&it| instructions[it].results.contains(&slot))?;
            let product = &instructions[from];
            let is_plain = matches!(product.op, Op::Float(FloatOp::Mul, own, modes) if own == ty && modes == unrounded);
            let mut between = instructions[from + 1..at].iter().flat_map(|it| &it.results);
            (is_plain && product.guard.is_none() && !between.any(|it| product.sources.contains(it)))
                .then_some((term, from))
        };
        let Some((term, from)) = product_for(0).or_else(|| product_for(1)) else { continue };

        let (spare, product) = (instructions[from].results[0], &instructions[from].sources);
        let mut sources = [product[0], product[1], instructions[at].sources[1 - term]];
        instructions[from..at].rotate_left(1);
        let freed = &mut instructions[at - 1];
        if op == FloatOp::Sub {
            let negated = &mut sources[if term == 0 { 2 } else { 0 }];
            (freed.op, freed.sources) = (Op::Float(FloatOp::Neg, ty, Modes::default()), [*negated].into());
            *negated = spare;
        } else {
            (freed.op, freed.sources, freed.results) = (Op::Nothing, [].into(), [].into());
        }
        let fused = Op::Float(FloatOp::Fma, ty, Modes { rounding: Some(Rounding::NearestEven), ..modes });
        (instructions[at].op, instructions[at].sources) = (fused, sources.into());
    }
}
