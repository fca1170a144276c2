//! Writing to the terminal, a pipe or a file, without panicking and without losing results.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use clarith_core::files::{self, OutputKind};
use clarith_core::worker::Cancel;
use clarith_text::printable;
use serde::Serialize;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub const HEADING: Style = Style::new().bold();

/// Colours text, if it is going to a terminal that wants that.
#[derive(Clone, Copy)]
pub struct Painter(bool);

impl Painter {
    pub const PLAIN: Self = Self(false);

    pub fn for_results(file: Option<&Path>) -> Self {
        let wants_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Self(file.is_none() && io::stdout().is_terminal() && wants_colour)
    }

    pub fn paint(self, style: Style, text: impl Display) -> String {
        if self.0 { format!("{style}{text}{style:#}") } else { text.to_string() }
    }
}

/// Set by the first signal that is caught.
static SIGNALLED: OnceLock<Cancel> = OnceLock::new();

/// From now on, a signal ends the wait for a reader.
pub fn stop_waiting_on(signalled: &Cancel) {
    SIGNALLED.get_or_init(|| signalled.clone());
}

/// Does a write that may wait for ever on a pipe, and gives up on it soon after a signal.
fn unless_stuck(write: impl FnOnce() -> anyhow::Result<()> + Send + 'static) -> anyhow::Result<()> {
    const WAIT: Duration = Duration::from_millis(300);
    let Some(signalled) = SIGNALLED.get() else {
        return write();
    };
    let (sender, outcome) = mpsc::channel();
    thread::spawn(move || sender.send(write()));
    loop {
        let is_last_try = signalled.is_cancelled();
        match outcome.recv_timeout(WAIT) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Timeout) if !is_last_try => {}
            Err(_) => anyhow::bail!("stopped while waiting for a reader"),
        }
    }
}

/// A broken pipe is no error, since a reader such as `head` has then seen all that it wants.
pub fn print(text: &str) -> anyhow::Result<()> {
    let text = text.to_owned();
    unless_stuck(move || {
        let mut stdout = io::stdout().lock();
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                anyhow::bail!("cannot write to standard output: {error}")
            }
            _ => Ok(()),
        }
    })
}

pub fn write(file: &Path, kind: OutputKind, text: String) -> anyhow::Result<()> {
    let (is_stream, file) = (files::is_stream(file), file.to_owned());
    let write = move || Ok(files::write_output(&file, kind, &text)?);
    if is_stream { unless_stuck(write) } else { write() }
}

/// Writes to `file`, or else to standard output. If the file cannot be written, the text goes to standard output too.
pub fn deliver(text: &str, file: Option<&Path>, kind: OutputKind) -> anyhow::Result<()> {
    match file.map(|file| write(file, kind, text.into())) {
        Some(Ok(())) => Ok(()),
        Some(Err(error)) => {
            print(text).and(Err(anyhow::anyhow!("{error}; the results went to standard output instead")))
        }
        None => print(text),
    }
}

/// Fails if any of the outputs exists. A command that could not do its work calls this, so as to keep earlier results.
pub fn refuse_to_replace<'a>(outputs: impl IntoIterator<Item = &'a Path>, why: &str) -> anyhow::Result<()> {
    match outputs.into_iter().find(|file| files::would_replace(file)) {
        Some(file) => anyhow::bail!("{why}\nnothing was written, so that {} stays as it is", file.display()),
        None => Ok(()),
    }
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("only text keys") + "\n"
}

/// A line on standard error.
pub fn note(message: impl Display) {
    // There is nowhere left to report that this failed.
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}

pub fn error(message: impl Display) {
    note(format!("error: {message}"));
}

/// Rows of cells in aligned columns, each line indented.
pub fn table(rows: &[Vec<String>], indent: usize) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells: String = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        format!("{:indent$}{}\n", "", cells.trim_end())
    };
    rows.iter().map(line).collect()
}
