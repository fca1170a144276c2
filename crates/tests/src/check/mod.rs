//! A check tests a user's own function against a formula.
//!
//! `options` declares what a user can say about the function. `spec` turns that into what the function must compute,
//! and `subject` reads the user's files and prepares the call for the harness. The result then runs as a sweep.

mod options;
mod spec;
mod subject;

pub use options::{Check, CheckKeys};
