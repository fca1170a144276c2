//! The reproducer of a miscompile that has been shrunk in its PTX.

use clarith_arith::Type;
use clarith_core::build_options::BuildOptions;
use clarith_core::worker::protocol::Grid;
use clarith_ptx::sanitizer::{KernelArgument, KernelLaunch, Usage};

use super::{MAX_DATA_BYTES, test_section};
use crate::report::Reproducer;
use crate::suite::{Argument, Case, Data, Fill, Output};

impl Reproducer {
    /// `expected` is what the simulator leaves in each argument. `None` if the launch still has too much data.
    pub(crate) fn of_ptx(
        ptx: String,
        launch: &KernelLaunch,
        expected: &[Vec<u8>],
        options: BuildOptions,
    ) -> Option<Self> {
        (expected.iter().map(Vec::len).sum::<usize>() <= MAX_DATA_BYTES).then_some(())?;
        let argument = |(given, expected): (&KernelArgument, &Vec<u8>)| {
            let ty = Type::integer(8 * given.element_bytes, false).unwrap_or(Type::Uint);
            let data = |bytes: &[u8]| {
                let is_uniform = bytes.chunks(ty.bytes()).all(|it| *it == bytes[..ty.bytes()]);
                let listed = if is_uniform { &bytes[..ty.bytes()] } else { bytes };
                Data { ty, width: 1, elements: bytes.len() / ty.bytes(), fill: Fill::Listed(listed.into()) }
            };
            let input = data(&given.bytes);
            // Only the simulator can tell which elements the chosen blocks write.
            let output = if launch.only_blocks.is_some() {
                Data { fill: Fill::Simulated, ..input.clone() }
            } else {
                data(expected)
            };
            let argument = match given.usage {
                Usage::Value => Argument::Value(Data { width: input.elements, elements: 1, ..input }),
                usage => Argument::Memory {
                    input: Some(input),
                    output: (usage != Usage::Input).then(|| Output::exact(output)),
                    image: None,
                },
            };
            (given.parameter, argument)
        };
        let case = Case {
            grid: Grid::of_blocks(launch.blocks, launch.threads, launch.dynamic_shared_bytes as u32),
            simulated_blocks: launch.only_blocks.clone(),
            arguments: launch.arguments.iter().zip(expected).map(argument).collect(),
            ..Case::of_kernel(&launch.kernel)
        };
        Some(Self { files: Vec::new(), source: ptx, is_ptx: true, description: test_section::write(&case), options })
    }
}
