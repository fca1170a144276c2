//! ec-gpu's generated OpenCL, launched just as clarith's own kernels are.

use anyhow::{Result, ensure};
use ark_ff::{BigInt, MontConfig};
use clarith_core::bench::timing::{self, Job, KERNEL};
use clarith_core::bench::work::Work;
use clarith_core::program::Program;
use clarith_core::worker::Session;
use ec_gpu::{GpuField, GpuName};
use ec_gpu_gen::SourceBuilder;

use crate::Entry;
use crate::host::Bn254;

fn limbs(number: BigInt<4>) -> Vec<u32> {
    number.0.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect()
}

impl GpuName for Bn254 {
    fn name() -> String {
        "Fq".into()
    }
}

impl GpuField for Bn254 {
    fn one() -> Vec<u32> {
        limbs(Self::R)
    }

    fn r2() -> Vec<u32> {
        limbs(Self::R2)
    }

    fn modulus() -> Vec<u32> {
        limbs(Self::MODULUS)
    }
}

/// The better of its two sizes of limb.
pub fn time(session: &mut Session, work: &Work) -> Result<Option<Entry>> {
    let (inputs, step) = match work.measurement.operation.name {
        "montmul" => ("global Fq *a, global Fq *b", "Fq_mul(x, y)"),
        "montsqr" => ("global Fq *a", "Fq_sqr(x)"),
        _ => return Ok(None),
    };
    let second = if inputs.contains("*b") { "b" } else { "a" };
    let kernel = format!(
        "kernel void {KERNEL}({inputs}, global Fq *m, global Fq *out, uint rounds) {{
    size_t i = get_global_id(0);
    Fq x = a[i], y = {second}[i];
    for (uint round = 0; round < rounds; round++) x = {step};
    out[i] = x;
}}"
    );
    let builder = SourceBuilder::new().add_field::<Bn254>().append_source(kernel);
    let mut best = 0.0_f64;
    for source in [builder.build_32_bit_limbs(), builder.build_64_bit_limbs()] {
        let program = Program::from_source(source, String::new());
        let job = Job { program, tuples_per_item: 1, ..work.job("", session.device())? };
        let timing = timing::time(session, &job, |tuple, rounds| work.expected(tuple, rounds))?;
        ensure!(timing.verified, "ec-gpu gave wrong results");
        best = best.max(timing.steps_per_second);
    }
    Ok(Some(("ec-gpu".into(), best)))
}
