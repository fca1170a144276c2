//! Tests of the whole lab, driven by keys, with stand-ins for the runtime and the devices. `crates/cli/tests` drives
//! the real program.

mod behaviour;
mod forms;
mod inside;
mod robustness;
mod screens;
mod test_lab;
