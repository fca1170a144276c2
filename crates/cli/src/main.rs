//! The `clarith` program: its command line, its settings, and what it prints.

mod args;
mod commands;
mod config;
mod console;
mod destination;
mod environment;
mod exit;
mod output;
mod piglit_link;

use std::env;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

/// The argument with which the program starts itself as a worker.
const WORKER_ARGUMENT: &str = "__worker";

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().collect();
    let outcome = match arguments.as_slice() {
        [_, only] if only == WORKER_ARGUMENT => {
            Err(anyhow::anyhow!("a worker needs its parent: {}", clarith_core::worker::serve()))
        }
        [program, rest @ ..] if Path::new(program).ends_with(piglit_link::NAME) => {
            return piglit_link::run(rest).into();
        }
        _ => commands::run(args::Cli::parse_from(arguments)),
    };
    outcome.unwrap_or_else(exit::Exit::reporting).into()
}
