//! Tests beside other people's programs, which `scripts/test-with-peers` installs.

#[path = "../common/mod.rs"]
mod common;

mod deqp_runner;
mod intel;
mod oclgrind;
mod sanitizer;
