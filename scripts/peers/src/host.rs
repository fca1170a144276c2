//! ark-ff and ruint, on one thread.

use std::hint::{black_box};
use std::time::{Duration, Instant};

use anyhow::Result;
use ark_ff::{BigInt, Field, Fp256, MontBackend, MontConfig};
use clarith_core::bench::work::{Work};
use ruint::aliases::{U256};

use crate::{Entry, operands, stride, verify};

const ROUNDS: u64 = 1 << 12;

/// As for a kernel. A shorter sample would escape the interruptions that a launch suffers.
const SAMPLE: Duration = Duration::from_millis(25);
const SAMPLES: usize = 5;

#[derive(MontConfig)]
#[modulus = "21888242871839275222246405745257275088696311157297823662689037894645226208583"]
#[generator = "3"]
pub struct Bn254;

type Fq = Fp256<MontBackend<Bn254, 4>>;

pub fn time(work: &Work) -> Result<Option<Entry>> {
    let ark = if cfg!(all(target_feature = "adx", target_feature = "bmi2")) { "ark-ff" } else { "ark-ff, no assembly" };
    let (library, chain): (_, fn(U256, U256) -> U256) = match work.measurement.operation.name {
        "montmul" => (ark, |a, b| in_field(a, b, |x, y| *x *= y)),
        "montsqr" => (ark, |a, b| in_field(a, b, |x, _| _ = x.square_in_place())),
        "mul" => ("ruint", |a, b| (0..ROUNDS).fold(a, |a, _| a.wrapping_mul(b))),
        "div" => ("ruint", divisions),
        _ => return Ok(None),
    };
    let pairs = operands(work);
    let run = || Vec::from_iter(black_box(&pairs).iter().map(|&[a, b]| chain(a, b)));
    verify(library, work, ROUNDS, &Vec::from_iter(run().iter().flat_map(U256::to_le_bytes::<32>)))?;

    let sample = |_| {
        let (start, mut steps) = (Instant::now(), 0);
        while start.elapsed() < SAMPLE {
            steps += black_box(run()).len() as u64 * ROUNDS;
        }
        steps as f64 / start.elapsed().as_secs_f64()
    };
    let mut rates = Vec::from_iter((0..SAMPLES).map(sample));
    rates.sort_by(f64::total_cmp);
    Ok(Some((library.into(), rates[SAMPLES / 2])))
}

/// The limbs are taken as they are, for numbers in Montgomery form.
fn in_field(a: U256, b: U256, step: impl Fn(&mut Fq, &Fq)) -> U256 {
    let [mut x, y] = [a, b].map(|number| Fq::new_unchecked(BigInt(number.into_limbs())));
    (0..ROUNDS).for_each(|_| step(&mut x, &y));
    U256::from_limbs(x.0.0)
}

fn divisions(mut a: U256, mut b: U256) -> U256 {
    let (mut counter, stride) = (a, stride());
    for _ in 0..ROUNDS {
        counter = counter.wrapping_add(stride);
        a = (a / b) ^ counter;
        b ^= a & U256::from(u32::MAX);
    }
    a
}
