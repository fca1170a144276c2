//! Tests beside other people's programs, which `scripts/test-with-peers` installs.

mod deqp_runner;
mod intel;
mod ml_dtypes;
mod nvrtc;
mod oclgrind;
mod sanitizer;
