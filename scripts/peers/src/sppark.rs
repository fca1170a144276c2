//! sppark, compiled by nvcc into a program for each field. They run on CUDA's first device.

use std::io::ErrorKind;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clarith_arith::constants::modulus_name;
use tempfile::TempDir;

use crate::Entry;
use crate::task::Task;

/// sppark's headers also declare host types, from blst. None is used here.
const BLST_DECLARATIONS: &str = "\
typedef uint64_t vec256[4], vec384[6];
#define TO_LIMB_T(limb) limb
template <size_t, const vec256, uint64_t, const vec256, const vec256> struct blst_256_t {};
template <size_t, const vec384, uint64_t, const vec384, const vec384> struct blst_384_t {};
";

/// A modulus, and the options that name sppark's field for it.
const FIELDS: [(&str, &[&str]); 6] = [
    ("bn254.p", &["-DHEADER=<ff/alt_bn128.hpp>", "-DFIELD=alt_bn128::fp_mont", "-DLIMBS=8"]),
    ("bls12_381.r", &["-DHEADER=<ff/bls12-381.hpp>", "-DFIELD=bls12_381::fr_mont", "-DLIMBS=8"]),
    ("bls12_381.p", &["-DHEADER=<ff/bls12-381.hpp>", "-DFIELD=bls12_381::fp_mont", "-DLIMBS=12"]),
    ("babybear.p", &["-DHEADER=<ff/baby_bear.hpp>", "-DFIELD=baby_bear::fr_t", "-DLIMBS=8", "-DWORD=uint32_t"]),
    ("m31.p", &["-DHEADER=<ff/mersenne31.hpp>", "-DFIELD=mersenne31::fr_t", "-DLIMBS=8", "-DWORD=uint32_t"]),
    ("goldilocks.p", &["-DHEADER=<ff/goldilocks.hpp>", "-DFIELD=goldilocks::fr_t", "-DLIMBS=8", "-DWORD=uint64_t"]),
];

pub struct Programs(TempDir);

impl Programs {
    /// None without nvcc. `SPPARK_ROOT` names the headers, on a machine other than the one that built this.
    pub fn build() -> Result<Option<Self>> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("chains.cu"), include_str!("sppark.cu"))?;
        fs::write(folder.path().join("formulas.h"), include_str!("formulas.h"))?;
        fs::write(folder.path().join("blst_t.hpp"), BLST_DECLARATIONS)?;
        let root = env::var("SPPARK_ROOT").unwrap_or(env!("SPPARK_ROOT").into());
        let start = |(modulus, field): (&str, &[&str])| {
            let arguments = ["-O3", "-std=c++17", "-arch=native", "-I.", "-I", &root, "chains.cu", "-o", modulus];
            Command::new("nvcc").args(field).args(arguments).current_dir(&folder).spawn()
        };
        for compiler in FIELDS.map(start) {
            if compiler.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
                eprintln!("sppark is left out: there is no nvcc");
                return Ok(None);
            }
            ensure!(compiler?.wait()?.success(), "nvcc failed");
        }
        Ok(Some(Self(folder)))
    }

    pub fn time(&self, task: &Task) -> Result<Option<Entry>> {
        let Some((program, _)) = FIELDS.into_iter().find(|(name, _)| modulus_name(&task.modulus) == Some(name)) else {
            return Ok(None);
        };
        let rounds = match task.name {
            "invmod" => 32,
            "point_add" => 256,
            _ if task.is_one_word() => 1 << 14,
            _ => 1024,
        };
        let input = self.0.path().join("operands");
        fs::write(&input, task.bytes(task.tuples.as_flattened().iter().chain(&task.shared)))?;

        let mut command = Command::new(self.0.path().join(program));
        let output = command.arg(task.name).arg(rounds.to_string()).stdin(fs::File::open(input)?).output()?;
        ensure!(output.status.success(), "sppark failed: {}", String::from_utf8_lossy(&output.stderr));
        let (rate, results) = output.stdout.split_first_chunk().context("sppark printed nothing")?;
        task.verify("sppark", rounds, results)?;
        Ok(Some(("sppark".into(), f64::from_le_bytes(*rate))))
    }
}
