//! `clarith describe`.

use std::path::PathBuf;

use clap::Args;
use clarith_lang::Language;
use clarith_tests::describe::describe;

use crate::environment::Environment;
use crate::exit::Exit;
use crate::output;

/// Print a first description of a kernel's launch, to edit and then run
#[derive(Args)]
#[command(after_help = "\
Examples:
  clarith describe scan.cu > scan.program_test
  clarith describe reduce.cu 'reduce<float, 256>' --build-options '-I include'
  clarith describe softmax.ptx")]
pub struct DescribeCommand {
    /// A file of CUDA, PTX or OpenCL C
    file: PathBuf,
    /// The kernels to describe [default: all that are no templates]
    #[arg(value_name = "KERNEL")]
    kernels: Vec<String>,
}

impl DescribeCommand {
    pub fn run(self, environment: &Environment) -> anyhow::Result<Exit> {
        let device = match Language::of_file(&self.file) {
            Language::Cuda => environment.devices(Language::Cuda)?.remove(0),
            Language::OpenCl => clarith_core::device::Device::simulator(),
        };
        let text = describe(
            &self.file,
            &self.file,
            &self.kernels,
            &mut environment.pool.session(&device),
            &environment.build(),
        )?;
        output::print(&clarith_text::printable(&text))?;
        Ok(Exit::Success)
    }
}
