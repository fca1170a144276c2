//! Runs kernels: a grid of blocks, each block's warps, and each warp's threads together.
//!
//! `launch` sets up memory, and `grid` hands out blocks. `block` runs warps in turn between barriers. `warp` decides which
//! of a warp's threads run next, and `execute` runs their instructions.

mod block;
mod calls;
mod execute;
mod grid;
mod launch;
mod memory;
mod parameters;
mod rubbish;
mod stop;
mod transfers;
mod warp;
mod watcher;

pub(crate) use execute::coordinate;
pub(crate) use grid::Grid;
pub use launch::{Argument, Launch, Rules, Simulator};
pub use memory::Spots;
pub use parameters::parameter_values;
pub(crate) use rubbish::Unset;
pub use rubbish::{Pattern, Rubbish};
pub use stop::{Cause, Stop, Thread};
pub use watcher::{Arrival, Effect, Event, Origin, Step, Watcher};
