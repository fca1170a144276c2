//! arkworks and ruint, on one thread. The field is BN254's.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use ark_bn254::{G1Affine, g1};
use ark_ec::short_weierstrass::Bucket;
use ark_ff::{BigInt, Field, Fp256, MontBackend, MontConfig, PrimeField};
use clarith_arith::IBig;
use ruint::aliases::U256;

use crate::Entry;
use crate::task::Task;

pub const ROUNDS: u64 = 1 << 12;

/// As for a kernel. A shorter sample would escape the interruptions that a launch suffers.
const SAMPLE: Duration = Duration::from_millis(25);
const SAMPLES: usize = 5;

#[derive(MontConfig)]
#[modulus = "21888242871839275222246405745257275088696311157297823662689037894645226208583"]
#[generator = "3"]
struct Bn254;

type Fq = Fp256<MontBackend<Bn254, 4>>;

/// From a tuple and the shared numbers to the results.
type Chain = fn([U256; 3], &[U256]) -> Vec<U256>;

pub fn time(task: &Task) -> Result<Vec<Entry>> {
    let has_assembly = cfg!(all(target_feature = "adx", target_feature = "bmi2"));
    let ark = if has_assembly { "ark-ff" } else { "ark-ff, no assembly" };
    let chains: &[(&str, Chain)] = match task.name {
        _ if task.is_one_word() => &[],
        "montmul" => &[(ark, |[a, b, _], _| in_field(a, b, |x, y| *x *= y))],
        "montsqr" => &[(ark, |[a, b, _], _| in_field(a, b, |x, _| _ = x.square_in_place()))],
        "butterfly" => &[(ark, butterflies)],
        "point_add" => &[(ark, own_formula), ("ark-ec", buckets)],
        "mul" => &[("ruint", |[a, b, _], _| vec![(0..ROUNDS).fold(a, |a, _| a.wrapping_mul(b))])],
        "div" => &[("ruint", divisions)],
        _ => &[],
    };
    chains.iter().map(|&(library, chain)| Ok((library.into(), rate(task, library, chain)?))).collect()
}

fn rate(task: &Task, library: &str, chain: Chain) -> Result<f64> {
    let number = |number: &IBig| U256::from_le_slice(&task.bytes([number]));
    let tuples = Vec::from_iter(task.tuples.iter().map(|tuple| tuple.each_ref().map(number)));
    let shared = Vec::from_iter(task.shared.iter().map(number));
    let results = tuples.iter().flat_map(|&tuple| chain(tuple, &shared));
    task.verify(library, ROUNDS, &Vec::from_iter(results.flat_map(|it| it.to_le_bytes::<32>())))?;

    let mut turns = tuples.iter().cycle();
    Ok(median_rate(|| _ = black_box(turns.next().map(|&tuple| chain(black_box(tuple), &shared)))))
}

/// The steps a second of a `chain` of [`ROUNDS`].
pub fn median_rate(mut chain: impl FnMut()) -> f64 {
    let sample = |_| {
        let (start, mut steps) = (Instant::now(), 0);
        while start.elapsed() < SAMPLE {
            chain();
            steps += ROUNDS;
        }
        steps as f64 / start.elapsed().as_secs_f64()
    };
    let mut rates = Vec::from_iter((0..SAMPLES).map(sample));
    rates.sort_by(f64::total_cmp);
    rates[SAMPLES / 2]
}

/// The limbs are taken as they are, for numbers in Montgomery form.
fn in_field(a: U256, b: U256, step: impl Fn(&mut Fq, &Fq)) -> Vec<U256> {
    let [mut x, y] = [a, b].map(|number| Fq::new_unchecked(BigInt(number.into_limbs())));
    (0..ROUNDS).for_each(|_| step(&mut x, &y));
    vec![U256::from_limbs(x.0.0)]
}

fn element<F: PrimeField<BigInt = BigInt<4>>>(number: U256) -> F {
    F::from_bigint(BigInt(number.into_limbs())).expect("operands are below the modulus")
}

fn numbers<F: PrimeField<BigInt = BigInt<4>>>(elements: &[F]) -> Vec<U256> {
    elements.iter().map(|element| U256::from_limbs(element.into_bigint().0)).collect()
}

fn butterflies(tuple: [U256; 3], _: &[U256]) -> Vec<U256> {
    let [mut x, mut y, w]: [Fq; 3] = tuple.map(element);
    for _ in 0..ROUNDS {
        let u = y * w;
        (x, y) = (x + u, x - u);
    }
    numbers(&[x, y])
}

fn own_formula(tuple: [U256; 3], terms: &[U256]) -> Vec<U256> {
    let terms: Vec<Fq> = terms.iter().copied().map(element).collect();
    let [mut x, mut y, mut zz, mut zzz] = [element(tuple[0]), element(tuple[1]), Fq::ONE, Fq::ONE];
    for term in terms.chunks(2).cycle().take(ROUNDS as usize) {
        let (p, r) = (term[0] * zz - x, term[1] * zzz - y);
        let pp = p.square();
        let (ppp, q) = (p * pp, x * pp);
        (zz, zzz) = (zz * pp, zzz * ppp);
        x = r.square() - ppp - (q + q);
        y = r * (q - x) - y * ppp;
    }
    numbers(&[x, y, zz, zzz])
}

/// The XYZZ sums of arkworks' own multi-scalar multiplication.
fn buckets(tuple: [U256; 3], terms: &[U256]) -> Vec<U256> {
    let point = |xy: &[U256]| G1Affine::new_unchecked(element(xy[0]), element(xy[1]));
    let (terms, mut sum) = (Vec::from_iter(terms.chunks(2).map(point)), Bucket::<g1::Config>::from(point(&tuple)));
    terms.iter().cycle().take(ROUNDS as usize).for_each(|term| sum += term);
    numbers(&[sum.x, sum.y, sum.zz, sum.zzz])
}

fn divisions([mut a, mut b, _]: [U256; 3], stride: &[U256]) -> Vec<U256> {
    let mut counter = a;
    for _ in 0..ROUNDS {
        counter = counter.wrapping_add(stride[0]);
        a = (a / b) ^ counter;
        b ^= a & U256::from(u32::MAX);
    }
    vec![a]
}
