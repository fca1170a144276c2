//! Operands for functions that reduce lazily, and so accept several representations of one residue.
//!
//! Under `--inputs-below`, a number may exceed the modulus. Under `--slack`, its limbs may be *loose*, which means
//! larger than the radix. Limbs that keep to the radix are *tight*. Overflows hide at the largest numbers and the
//! loosest limbs, so those are favoured.

use super::Random;
use crate::number::{ones, wrapped};
use crate::{IBig, Input, Layout, Type};

/// The first two and the last two multiples of the modulus that the input can hold.
pub fn multiples(input: &Input, modulus: &IBig) -> Vec<IBig> {
    let last = greatest(input) / modulus;
    let times = [IBig::ONE, last.clone(), 2.into(), &last - 1].into_iter();
    times.filter(|times| IBig::ZERO < *times && *times <= last).map(|times| times * modulus).collect()
}

fn greatest(input: &Input) -> IBig {
    match (input.ty, &input.slack, input.bound()) {
        (Type::Limbs(layout), Some(limits), _) => {
            let top = limits.len() - 1;
            (IBig::from(limits[top].1 + 1) << layout.radix.start(top)) - 1
        }
        (_, _, Some(bound)) => bound - 1,
        _ => ones(input.width()),
    }
}

/// `number` plus a multiple of the modulus, often the largest that the input has room for.
pub fn plus_multiple(input: &Input, number: IBig, modulus: &IBig, random: &mut Random) -> IBig {
    if number > greatest(input) {
        return number;
    }
    let room = (greatest(input) - &number) / modulus;
    let times = match random.below(4) {
        0 => IBig::ZERO,
        1 => room,
        2 => room.min(IBig::ONE),
        _ => random.bits(input.width()) % (room + 1),
    };
    number + times * modulus
}

/// Limbs for `number`. If the input has slack, part of each limb's value is mostly moved into the limb below.
pub fn loose_limbs(input: &Input, layout: Layout, number: &IBig, random: &mut Random) -> Vec<i128> {
    let mut limbs = layout.tight(number);
    let Some(limits) = input.slack.as_ref().filter(|_| !random.one_in(4)) else {
        return limbs;
    };
    for at in (0..limbs.len() - 1).rev() {
        let (width, (least, most), (least_above, most_above)) = (layout.width_of(at), limits[at], limits[at + 1]);
        let least_moved = (-((limbs[at] - least) >> width)).max(limbs[at + 1] - most_above);
        let greatest = ((most - limbs[at]) >> width).min(limbs[at + 1] - least_above);
        let any = between(least_moved, greatest, random);
        let moved = random.pick(&[greatest, greatest, least_moved, any]);
        limbs[at] += moved << width;
        limbs[at + 1] -= moved;
    }
    limbs
}

/// The bits that hold `number` in this input, in loose limbs if it has slack.
pub fn loose_bits(input: &Input, number: IBig, random: &mut Random) -> IBig {
    match input.ty {
        Type::Limbs(layout) => layout.stored(&loose_limbs(input, layout, &number, random)),
        _ => input.narrowed(number),
    }
}

/// Limbs that are drawn one by one: mostly at the edges of their range, or anywhere in it if `is_uniform`.
pub fn any_limbs(input: &Input, layout: Layout, is_uniform: bool, random: &mut Random) -> Vec<i128> {
    let random_share = if is_uniform { 8 } else { random.pick(&[0, 1, 4]) };
    let limb = |at: usize| {
        let full = (1_i128 << layout.width_of(at)) - 1;
        let (least, most) = input.slack.as_ref().map_or((0, full), |limits| limits[at]);
        let edges = [most, most, most, most - 1, least, least, 0, 1, full, full + 1, full / 2 + 1];
        if random.below(8) < random_share {
            between(least, most, random)
        } else {
            random.pick(&edges).clamp(least, most)
        }
    };
    let limbs = Vec::from_iter((0..layout.limbs.into()).map(limb));
    match input.bound().filter(|_| input.slack.is_none()) {
        Some(bound) => layout.tight(&random.fit_below(wrapped(layout.weighted_sum(&limbs), input.width()), bound)),
        None => limbs,
    }
}

/// The bits of loose limbs that are all largest, all least, or each in turn. Empty if the input has no slack.
pub fn extreme_limbs(input: &Input) -> Vec<IBig> {
    let (Type::Limbs(layout), Some(limits)) = (input.ty, &input.slack) else {
        return Vec::new();
    };
    let with = |is_large: fn(usize) -> bool| {
        let limb = |(at, &(least, most)): (usize, &(i128, i128))| if is_large(at) { most } else { least };
        layout.stored(&Vec::from_iter(limits.iter().enumerate().map(limb)))
    };
    [|_| true, |_| false, |at| at % 2 == 0, |at| at % 2 == 1].map(with).into()
}

fn between(least: i128, most: i128, random: &mut Random) -> i128 {
    least + i128::from(random.word()) % (most - least + 1).max(1)
}
