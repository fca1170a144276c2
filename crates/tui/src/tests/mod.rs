//! The whole lab, driven by keys, with stand-ins for devices. The tests of the program drive the real thing.

mod behaviour;
mod hostile;
mod rig;
mod screens;
