//! Plonky3's packed fields, on one thread. Each lane has a chain of its own.

use std::hint::black_box;

use anyhow::Result;
use clarith_arith::IBig;
use clarith_arith::constants::modulus_name;
use clarith_arith::number::low_word;
use p3_field::{PackedValue, PrimeField64};

use crate::Entry;
use crate::host::{ROUNDS, median_rate};
use crate::task::Task;

pub fn time(task: &Task) -> Result<Option<Entry>> {
    Ok(Some(match modulus_name(&task.modulus) {
        Some("babybear.p") => entry::<p3_baby_bear::BabyBear>(task)?,
        Some("m31.p") => entry::<p3_mersenne_31::Mersenne31>(task)?,
        Some("goldilocks.p") => entry::<p3_goldilocks::Goldilocks>(task)?,
        _ => return Ok(None),
    }))
}

fn entry<F: PrimeField64>(task: &Task) -> Result<Entry> {
    let width = F::Packing::WIDTH;
    let packed =
        |tuples: &[[IBig; 3]]| [0, 1, 2].map(|at| F::Packing::from_fn(|lane| F::from_u64(low_word(&tuples[lane][at]))));
    let inputs = Vec::from_iter(task.tuples.chunks(width).map(packed));
    let chain = |[x, y, w]: [F::Packing; 3]| match task.name {
        "butterfly" => (0..ROUNDS).fold([x, y], |[x, y], _| {
            let u = y * w;
            [x + u, x - u]
        }),
        _ => [(0..ROUNDS).fold(x, |x, _| x * y), y],
    };
    let unpacked = |results: [F::Packing; 2]| {
        (0..width).flat_map(move |lane| {
            results.map(|it| IBig::from(it.as_slice()[lane].as_canonical_u64())).into_iter().take(task.results)
        })
    };
    task.verify("Plonky3", ROUNDS, &task.bytes(&Vec::from_iter(inputs.iter().copied().map(chain).flat_map(unpacked))))?;
    let rate = median_rate(|| _ = black_box(chain(black_box(inputs[0]))));
    Ok((format!("Plonky3, {width} lanes"), rate * width as f64))
}
