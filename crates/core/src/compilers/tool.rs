//! Runs a compiler or a preprocessor within limits of time, memory and output, in a folder that is then removed.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

use super::CompileError;
use crate::includes::temporary_folder;
use crate::os;
use crate::stopwatch::Stopwatch;

const MAX_MEMORY_MIB: u64 = 8 << 10;
const MAX_FILE_MIB: u64 = 256;

/// A longer log is full of errors that follow from the first, so only its start is kept.
const MAX_LOG_BYTES: u64 = 64 << 10;

/// A short compilation takes a few hundredths of a second, and must not wait long to be noticed.
const POLL: Duration = Duration::from_millis(2);

/// A shell's exit code for a program that it cannot find.
const NOT_FOUND: i32 = 127;

#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub time: Duration,
    pub is_cancelled: &'a dyn Fn() -> bool,
}

/// The files of one compilation.
pub struct Workspace<'a> {
    folder: TempDir,
    limits: Limits<'a>,
}

impl<'a> Workspace<'a> {
    pub fn new(limits: Limits<'a>) -> io::Result<Self> {
        Ok(Self { folder: temporary_folder()?, limits })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> io::Result<PathBuf> {
        fs::write(self.path(name), text).map(|()| self.path(name))
    }

    pub fn read_text(&self, name: &str) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(self.path(name))?).into())
    }

    /// The tool keeps its own temporary files here too, so none is left if it is killed.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = os::confined_command(program, MAX_MEMORY_MIB, MAX_FILE_MIB);
        command.env("TMPDIR", self.folder.path()).stdin(Stdio::null());
        command
    }

    /// Returns what the tool printed. An error calls the tool `compiler`.
    pub fn run(&self, compiler: &'static str, command: &mut Command) -> Result<String, CompileError> {
        let printed = File::create(self.path("log"))?;
        let mut child = command.stdout(printed.try_clone()?).stderr(printed).spawn()?;
        let mut stopwatch = Stopwatch::start();
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            let is_cancelled = (self.limits.is_cancelled)();
            if is_cancelled || stopwatch.tick(os::is_stopped(&child)) > self.limits.time {
                os::kill_group(&child);
                child.wait()?;
                return Err(if is_cancelled {
                    CompileError::Cancelled
                } else {
                    CompileError::Timeout(self.limits.time)
                });
            }
            thread::sleep(POLL);
        };
        let mut log = Vec::new();
        File::open(self.path("log"))?.take(MAX_LOG_BYTES).read_to_end(&mut log)?;
        let log = String::from_utf8_lossy(&log).replace(&*self.path("").to_string_lossy(), "");
        match status.code() {
            Some(0) => Ok(log),
            Some(NOT_FOUND) if log.contains(compiler) => {
                Err(CompileError::Unavailable(format!("there is no `{compiler}` to run")))
            }
            _ if os::was_killed_from_outside(status) => Err(CompileError::Unavailable(format!(
                "{compiler} was killed from outside, by {}",
                os::describe_exit(status)
            ))),
            _ => {
                let bad_options =
                    ["nvcc fatal", "unknown argument", "unsupported option"].iter().any(|it| log.contains(it));
                let log =
                    if log.trim().is_empty() { format!("it ended with {}", os::describe_exit(status)) } else { log };
                Err(CompileError::Rejected { compiler, log, bad_options })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(program: &'static str, arguments: &[&str], time: Duration) -> CompileError {
        let workspace = Workspace::new(Limits { time, is_cancelled: &|| false }).unwrap();
        workspace.run(program, workspace.command(program.as_ref()).args(arguments)).unwrap_err()
    }

    #[test]
    fn a_tool_that_is_missing_hangs_or_prints_without_end_is_an_error() {
        assert_eq!(
            run("clarith-no-such-cc", &[], Duration::MAX).to_string(),
            "there is no `clarith-no-such-cc` to run"
        );
        assert_eq!(run("sleep", &["1000"], Duration::ZERO), CompileError::Timeout(Duration::ZERO));
        assert!(
            matches!(run("yes", &[], Duration::MAX), CompileError::Rejected { log, .. } if log.len() as u64 == MAX_LOG_BYTES)
        );
    }
}
