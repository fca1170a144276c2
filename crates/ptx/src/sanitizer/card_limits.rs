//! The launches that no card takes, though the simulator could run them.
//!
//! The figures are those of the CUDA Programming Guide's table of compute capabilities. Where cards differ, the greatest
//! counts.

use super::Kernel;

const MAX_BLOCKS_IN_Y_OR_Z: u32 = 65_535;
const MAX_STATIC_SHARED_BYTES: usize = 48 << 10;
const MAX_SHARED_BYTES: usize = 227 << 10;

impl Kernel<'_> {
    /// The error says which of CUDA's limits the launch is past.
    pub fn check_card_limits(&self) -> Result<(), String> {
        let (launch, module) = (self.launch, self.simulator.module());
        let fixed = module.static_shared_bytes(&launch.kernel);
        let (all, blocks) = (fixed + launch.dynamic_shared_bytes, launch.blocks[1].max(launch.blocks[2]));
        if blocks > MAX_BLOCKS_IN_Y_OR_Z {
            return Err(format!("a card's grids have at most {MAX_BLOCKS_IN_Y_OR_Z} blocks in y or z, not {blocks}"));
        }
        if fixed > MAX_STATIC_SHARED_BYTES && !module.is_for_one_architecture {
            return Err(format!(
                "the kernel declares {fixed} bytes of shared memory, and ptxas allows {MAX_STATIC_SHARED_BYTES}. \
                 More must be dynamic"
            ));
        }
        if all > MAX_SHARED_BYTES {
            return Err(format!(
                "a block needs {all} bytes of shared memory, and no card has more than {MAX_SHARED_BYTES}"
            ));
        }
        Ok(())
    }
}
