//! sppark, compiled by nvcc into a program of its own. It runs on CUDA's first device.

use std::io::{ErrorKind};
use std::process::{Command};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clarith_core::bench::work::{Work};
use tempfile::TempDir;

use crate::{Entry, operands, stride, verify};

/// sppark's header also declares host types, from blst. None is used here.
const BLST_DECLARATIONS: &str = "\
typedef uint64_t vec256[4];
#define TO_LIMB_T(limb) limb
template <size_t, const vec256, uint64_t, const vec256, const vec256> struct blst_256_t {};
";

pub struct Program(TempDir);

impl Program {
    /// None without nvcc. `SPPARK_ROOT` names the headers, on a machine other than the one that built this.
    pub fn build() -> Result<Option<Self>> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("chains.cu"), include_str!("sppark.cu"))?;
        fs::write(folder.path().join("blst_t.hpp"), BLST_DECLARATIONS)?;
        let root = env::var("SPPARK_ROOT").unwrap_or(env!("SPPARK_ROOT").into());
        let arguments = ["-O3", "-std=c++17", "-arch=native", "-I.", "-I", &root, "chains.cu", "-o", "chains"];
        match Command::new("nvcc").args(arguments).current_dir(&folder).status() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                eprintln!("sppark is left out: there is no nvcc");
                Ok(None)
            }
            status => status?.success().then_some(Some(Self(folder))).context("nvcc failed"),
        }
    }

    pub fn time(&self, work: &Work) -> Result<Entry> {
        let name = work.measurement.operation.name;
        let rounds = if name == "invmod" { 32 } else { 1536 };
        let pairs = operands(work);
        let operands = (0..2).flat_map(|at| pairs.iter().map(move |pair| pair[at]));
        let numbers = operands.chain([stride()]).flat_map(|number| number.to_le_bytes::<32>());
        let input = self.0.path().join("operands");
        fs::write(&input, Vec::from_iter(numbers))?;

        let mut command = Command::new(self.0.path().join("chains"));
        let output = command.arg(name).arg(rounds.to_string()).stdin(fs::File::open(input)?).output()?;
        ensure!(output.status.success(), "sppark failed: {}", String::from_utf8_lossy(&output.stderr));
        let (rate, results) = output.stdout.split_first_chunk().context("sppark printed nothing")?;
        verify("sppark", work, rounds, results)?;
        Ok(("sppark".into(), f64::from_le_bytes(*rate)))
    }
}
