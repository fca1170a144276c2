//! The reproducer of a finding of fuzzing: the very kernel and launch that went wrong.

use clarith_arith::Column;
use clarith_core::build_options::BuildOptions;
use clarith_core::worker::protocol::Grid;

use super::arguments::{buffer, exact_output, input};
use super::test_section;
use crate::harness::fuzz_kernel::{Direction, FuzzKernel, KERNEL};
use crate::report::Reproducer;
use crate::suite::Case;

impl Reproducer {
    pub(crate) fn of_fuzz_kernel(fuzz_kernel: &FuzzKernel, options: BuildOptions) -> Self {
        let argument = |(direction, column): (Direction, Column)| {
            let data = buffer(column.ty, (0..column.rows()).map(|row| column.value(row)).collect());
            if direction == Direction::In { input(data) } else { exact_output(data) }
        };
        let [global, local] = [fuzz_kernel.size.items, fuzz_kernel.size.group].map(|size| [size as u64, 0, 0]);
        let case = Case {
            grid: Grid { global, local: Some(local), ..Grid::SINGLE },
            arguments: (0..).zip(fuzz_kernel.buffers().map(argument)).collect(),
            ..Case::of_kernel(KERNEL)
        };
        Self {
            files: Vec::new(),
            is_ptx: false,
            source: fuzz_kernel.source.clone(),
            description: test_section::write(&case),
            options,
        }
    }
}
