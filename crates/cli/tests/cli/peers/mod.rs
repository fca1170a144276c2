//! Tests beside other people's programs, which `scripts/test-with-peers` installs.

mod deqp_runner;
mod intel;
mod ml_dtypes;
mod oclgrind;
mod sanitizer;
