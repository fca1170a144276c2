//! ec-gpu's generated OpenCL, launched just as clarith's own kernels are.

use std::marker::PhantomData;

use anyhow::{Result, ensure};
use ark_ff::{BigInt, MontConfig};
use clarith_arith::constants::constant_name;
use clarith_core::program::Program;
use clarith_core::worker::Session;
use clarith_tests::bench::timing::{self, KERNEL, TimedKernel};
use ec_gpu::{GpuField, GpuName};
use ec_gpu_gen::SourceBuilder;

use crate::Entry;
use crate::task::Task;

const NAMES: &str = "
#define Element Fq
#define ADD Fq_add
#define SUB Fq_sub
#define MUL Fq_mul
#define SQR Fq_sqr
#define ROUNDS for (uint round = 0; round < rounds; round++)
";

const BUTTERFLIES: &str = "
    Fq x = Fq_mont(own[0]), y = Fq_mont(own[1]), w = Fq_mont(own[2]);
    ROUNDS BUTTERFLY(x, y, w)
    out[2 * i] = Fq_unmont(x);
    out[2 * i + 1] = Fq_unmont(y);";

const POINT_ADDS: &str = "
    local Fq table[2 * TERMS];
    for (size_t k = get_local_id(0); k < 2 * TERMS; k += get_local_size(0)) table[k] = Fq_mont(shared[k]);
    barrier(CLK_LOCAL_MEM_FENCE);
    Fq x = Fq_mont(own[0]), y = Fq_mont(own[1]), zz = Fq_ONE, zzz = Fq_ONE;
    ROUNDS POINT_ADD(x, y, zz, zzz, table[round % TERMS * 2], table[round % TERMS * 2 + 1])
    Fq last[4] = {x, y, zz, zzz};
    for (int k = 0; k < 4; k++) out[4 * i + k] = Fq_unmont(last[k]);";

/// ec-gpu's view of one of arkworks' fields.
struct Described<C, const N: usize>(PhantomData<C>);

fn limbs<const N: usize>(number: BigInt<N>) -> Vec<u32> {
    number.0.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect()
}

impl<C, const N: usize> GpuName for Described<C, N> {
    fn name() -> String {
        "Fq".into()
    }
}

impl<C: MontConfig<N>, const N: usize> GpuField for Described<C, N> {
    fn one() -> Vec<u32> {
        limbs(C::R)
    }

    fn r2() -> Vec<u32> {
        limbs(C::R2)
    }

    fn modulus() -> Vec<u32> {
        limbs(C::MODULUS)
    }
}

/// The better of its two sizes of limb.
pub fn time(session: &mut Session, task: &Task) -> Result<Option<Entry>> {
    let body = match task.name {
        "montmul" => "Fq x = own[0], y = own[1]; ROUNDS x = Fq_mul(x, y); out[i] = x;",
        "montsqr" => "Fq x = own[0]; ROUNDS x = Fq_sqr(x); out[i] = x;",
        "butterfly" => BUTTERFLIES,
        "point_add" => POINT_ADDS,
        _ => return Ok(None),
    };
    let builder = match constant_name(&task.modulus) {
        Some("bn254.p") => SourceBuilder::new().add_field::<Described<ark_bn254::FqConfig, 4>>(),
        Some("bls12_381.r") => SourceBuilder::new().add_field::<Described<ark_bls12_381::FrConfig, 4>>(),
        Some("bls12_381.p") => SourceBuilder::new().add_field::<Described<ark_bls12_381::FqConfig, 6>>(),
        _ => return Ok(None),
    };
    let builder = builder.append_source(format!(
        "{NAMES}{}
kernel void {KERNEL}(global const Fq *in, global const Fq *shared, global Fq *out, uint rounds) {{
    size_t i = get_global_id(0);
    global const Fq *own = in + 3 * i;
    {body}
}}",
        include_str!("formulas.h")
    ));
    let mut best = 0.0_f64;
    for source in [builder.build_32_bit_limbs(), builder.build_64_bit_limbs()] {
        let job =
            TimedKernel { program: Program::from_source(source, Default::default()), ..task.job(session.device()) };
        let timing = timing::time(session, &job, |tuple, rounds, result| task.is_right(tuple, rounds, result))?;
        ensure!(timing.verified, "ec-gpu gave wrong results");
        best = best.max(timing.steps_per_second);
    }
    Ok(Some(("ec-gpu".into(), best)))
}
