//! Runs kernels: a grid of blocks, each block's warps, and each warp's threads together.
//!
//! `launch` sets up memory and hands out blocks. `block` runs warps in turn between barriers. `warp` decides which
//! of a warp's threads run next, and `execute` runs their instructions.

mod block;
mod calls;
mod execute;
mod launch;
mod memory;
mod rubbish;
mod stop;
mod transfers;
mod warp;
mod watcher;

pub use launch::{Argument, Launch, Rules, Simulator};
pub(crate) use rubbish::Unset;
pub use rubbish::{Pattern, Rubbish};
pub use stop::{Cause, Stop};
pub use watcher::{Step, Watcher};
