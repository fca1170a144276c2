//! Making a failing example as simple as it can be.

use std::time::{Duration, Instant};

use clarith_core::harness::Harness;
use clarith_core::operands::ones;
use clarith_core::ops::Operands;
use clarith_core::value::{Bits, Type};
use clarith_core::worker::Session;

use super::Miss;

/// A slow function gets a less simple example, not a longer wait.
const PATIENCE: Duration = Duration::from_millis(700);

/// Lower is simpler: numbers near zero or an end of their type, and big ones with few runs of ones.
pub fn complexity(operands: &Operands, ty: Type) -> (usize, Bits) {
    let of_one = |&bits: &Bits| match ty {
        Type::Float => (bits.count_ones(), bits),
        Type::U256 => (
            32 * (bits & !(bits << 1_usize)).count_ones() + bits.count_ones().min(8) + bits.bit_len().div_ceil(8),
            bits >> 2_usize,
        ),
        _ => {
            let number = ty.number(bits.as_limbs()[0]);
            let digits = |distance: i128| (128 - distance.unsigned_abs().leading_zeros()) as usize;
            let from_an_end = 2 + digits((number - ty.least()).min(ty.greatest() - number));
            (digits(number).min(from_an_end), Bits::from(2 * number.unsigned_abs() + u128::from(number < 0)))
        }
    };
    operands.0.iter().map(of_one).fold((0, Bits::ZERO), |sum, next| (sum.0 + next.0, sum.1.saturating_add(next.1)))
}

fn simpler_values(bits: Bits, ty: Type) -> Vec<Bits> {
    let (width, all) = (ty.bits(), ty.mask());
    let mut values = vec![
        Bits::ZERO,
        Bits::ONE,
        Bits::from(2),
        all,
        bits.wrapping_neg(),
        bits.wrapping_sub(Bits::ONE),
        bits.wrapping_add(Bits::ONE),
    ];
    let parts = [128, 64, 32, 16, 8, 4, 1].into_iter().filter(|&size| size < width && (size >= 16 || width <= 64));
    for (size, start) in parts.flat_map(|size| (0..width).step_by(size).map(move |start| (size, start))) {
        let (part, cleared) = (ones(size) << start, bits & !(ones(size) << start));
        values.extend([cleared, bits | part, cleared | Bits::ONE << start, cleared | Bits::ONE << (start + size - 1)]);
    }
    // Single bits of a big number, at the ends of its runs.
    let edges = bits ^ bits << 1_usize;
    values.extend(
        (1..width)
            .filter(|&bit| width > 64 && edges.bit(bit))
            .take(48)
            .flat_map(|bit| [bits ^ Bits::ONE << bit, bits ^ Bits::ONE << (bit - 1)]),
    );
    let sign_fill = if ty.is_signed() && bits.bit(width - 1) { !all } else { Bits::ZERO };
    values.extend([1, 8, 32].map(|count: usize| (bits | sign_fill) >> count));
    values.into_iter().map(|value| value & all).collect()
}

/// The tuples that go wrong in the harness's only probe, each tried in every lane of a vector.
pub fn misses_among(
    session: &mut Session,
    harness: &Harness,
    tuples: impl IntoIterator<Item = Operands>,
) -> Option<Vec<Miss>> {
    // Simple operands, such as zero, are the likeliest to hang a function.
    let (probe, limit) = (&harness.probes[0], session.pool().limits.launch.min(Duration::from_secs(3)));
    let samples: Vec<_> =
        tuples.into_iter().filter_map(|operands| Some((operands, probe.expected(&operands)?))).collect();
    let sent: Vec<_> = samples.iter().flat_map(|(operands, _)| vec![*operands; probe.tuples_per_item()]).collect();
    harness.warm_up(session).ok()?;
    let readings = harness.run(session, 0, &sent, limit).ok()?.readings;
    let judged = samples.into_iter().zip(readings.chunks(probe.tuples_per_item())).filter_map(
        |((operands, expected), lanes)| {
            let actual = *lanes.iter().find(|actual| !probe.accepts(&operands, &expected, actual))?;
            Some(Miss { operands, expected, actual, is_uniform: false })
        },
    );
    Some(judged.collect())
}

/// Each round tries many simpler tuples in one launch, and keeps the simplest that is still `alike`.
pub fn shrink(session: &mut Session, harness: &Harness, mut best: Miss, alike: impl Fn(&Miss) -> bool) -> Miss {
    let (probe, started) = (&harness.probes[0], Instant::now());
    let (generator, ty) = (probe.generator(), probe.subject.ty);
    while started.elapsed() < PATIENCE {
        let current = best.operands;
        let mut candidates = Vec::new();
        // Operands that must stay in step, as when they are equal in a limb, also change together.
        let mut together = vec![current; simpler_values(Bits::ZERO, ty).len()];
        for &(slot, ty) in generator.free_slots() {
            for (change, value) in simpler_values(current[slot], ty).into_iter().enumerate() {
                let mut candidate = current;
                candidate[slot] = probe.variant.narrowing.map_or(value, |narrowing| narrowing.apply(value, ty));
                together.get_mut(change).into_iter().for_each(|all| all[slot] = candidate[slot]);
                candidates.push(candidate);
            }
        }
        candidates.extend(together);
        candidates.retain(|candidate| complexity(candidate, ty) < complexity(&current, ty));
        let misses = misses_among(session, harness, candidates).unwrap_or_default();
        match misses.into_iter().filter(&alike).min_by_key(|miss| complexity(&miss.operands, ty)) {
            Some(simpler) => best = simpler,
            None => break,
        }
    }
    best
}
