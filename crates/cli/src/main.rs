//! The `clarith` program: its command line, its settings, and what it prints.
//!
//! The same binary also serves as a worker process, and, under another name, as piglit's runner.

mod commands;
mod config;
mod console;
mod environment;
mod exit;
mod global_options;
mod invocation;
mod output;
mod output_options;
mod piglit_link;
mod progress;

use std::env;
use std::path::Path;
use std::process::ExitCode;

use environment::WORKER_ARGUMENT;

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().collect();
    let outcome = match arguments.as_slice() {
        [_, only] if only == WORKER_ARGUMENT => {
            Err(anyhow::anyhow!("a worker needs its parent: {}", clarith_core::worker::serve()))
        }
        [program, rest @ ..] if Path::new(program).ends_with(piglit_link::NAME) => {
            return piglit_link::run(rest).into();
        }
        _ => commands::run(),
    };
    outcome.unwrap_or_else(exit::Exit::reporting).into()
}
