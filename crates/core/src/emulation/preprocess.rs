//! Runs the system's C preprocessor, since real `asm` sits in macros, includes and `#ifdef`s.

use std::borrow::Cow;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{LazyLock, mpsc};
use std::thread;
use std::time::Duration;

use clarith_ptx::MAX_SOURCE_MIB;
use clarith_text::printable;
use regex::Regex;

use super::{EmulationError, Target, predefined};
use crate::build_options::BuildOptions;
use crate::device::Device;
use crate::includes::CompilerInput;
use crate::os;
use crate::stopwatch::{Stopwatch, TICK};

const MAX_SECONDS: u64 = 30;
const MAX_MEMORY_MIB: u64 = 2048;
const MAX_MESSAGE_BYTES: u64 = 4096;

/// A shell's exit code for a program that it cannot find.
const NOT_FOUND: i32 = 127;

/// Preprocessed source, whose only directives are `#line` and `#pragma`.
pub fn run(source: &str, options: &BuildOptions, device: &Device) -> Result<String, EmulationError> {
    let output = run_with(source, options, Target::Nvidia(device), &[]);
    let output =
        output.map_err(|cause| EmulationError(format!("cannot preprocess the source to read its PTX: {cause}")))?;
    Ok(all_for_the_driver(&output))
}

/// The same with no predefined macros, and with the headers in `system_folder` as the system's.
pub fn run_bare(source: &str, options: &BuildOptions, system_folder: &Path) -> io::Result<String> {
    let system = ["-isystem", &system_folder.to_string_lossy()];
    run_cc(source, options, None, &system).map(|output| all_for_the_driver(&output))
}

fn all_for_the_driver(output: &str) -> String {
    output.lines().flat_map(|line| [for_the_driver(line), "\n".into()]).collect()
}

pub fn run_with(source: &str, options: &BuildOptions, target: Target, flags: &[&str]) -> io::Result<String> {
    run_cc(source, options, Some(target), flags)
}

fn run_cc(source: &str, options: &BuildOptions, target: Option<Target>, flags: &[&str]) -> io::Result<String> {
    let input = CompilerInput::new(source, options)?;
    let arguments = Vec::from_iter(flags.iter().map(ToString::to_string).chain(arguments(&input.options, target)));
    match run_program("cc", &input.source, &arguments, input.working_folder.as_deref().unwrap_or(".")) {
        Ok(output) => Ok(input.with_real_paths(&output)),
        Err(error) => Err(io::Error::other(input.with_real_paths(&error.to_string()))),
    }
}

fn arguments(options: &BuildOptions, target: Option<Target>) -> Vec<String> {
    let fixed = ["-E", "-undef", "-nostdinc", "-std=gnu99", "-w", "-Wfatal-errors", "-x", "c"];
    let mut arguments = Vec::from(fixed.map(String::from));
    let macros = target.into_iter().flat_map(|target| predefined::macros(options, target));
    arguments.extend(macros.map(|definition| format!("-D{definition}")));
    let text = options.to_string();
    let mut words = shlex::Shlex::new(&text);
    while let Some(word) = words.next() {
        match word.split_at_checked(2) {
            Some(("-D" | "-U" | "-I", "")) => arguments.extend(words.next().map(|value| word + &value)),
            Some(("-D" | "-U" | "-I", _)) => arguments.push(word),
            _ => {}
        }
    }
    arguments.push("-".into());
    arguments
}

fn run_program(program: &str, source: &str, arguments: &[String], folder: &str) -> io::Result<String> {
    let (mut input, mut messages) = (tempfile::tempfile()?, tempfile::tempfile()?);
    input.write_all(source.as_bytes())?;
    input.rewind()?;
    let mut child = os::confined_command(program, MAX_MEMORY_MIB)
        .args(arguments)
        .current_dir(folder)
        .env_remove("CPATH")
        .env_remove("C_INCLUDE_PATH")
        .stdin(input)
        .stdout(Stdio::piped())
        .stderr(messages.try_clone()?)
        .spawn()?;
    let output = child.stdout.take().map_or(Ok(Vec::new()), |output| read_within_limits(output, &child));
    if output.is_err() {
        os::kill_group(&child);
    }
    let (status, output) = (child.wait()?, output?);
    if status.success() {
        return Ok(String::from_utf8_lossy(&output).into());
    }
    if status.code() == Some(NOT_FOUND) {
        return Err(io::Error::other(format!("there is no `{program}` on the PATH; install gcc or clang")));
    }
    let mut printed = Vec::new();
    messages.rewind()?;
    messages.take(MAX_MESSAGE_BYTES).read_to_end(&mut printed)?;
    let printed = String::from_utf8_lossy(&printed);
    let lines = Vec::from_iter(printed.lines().filter(|line| !line.starts_with("compilation terminated")));
    let ending = os::describe_exit(status);
    Err(io::Error::other(format!("`{program} -E` ended with {ending}\n{}", printable(lines.join("\n").trim()))))
}

fn read_within_limits(output: ChildStdout, child: &Child) -> io::Result<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let read = output.take((MAX_SOURCE_MIB as u64) << 20).read_to_end(&mut bytes);
        sender.send(read.map(|_| bytes))
    });
    let mut stopwatch = Stopwatch::start();
    while stopwatch.tick(os::is_stopped(child)) < Duration::from_secs(MAX_SECONDS) {
        match receiver.recv_timeout(TICK) {
            Ok(Ok(bytes)) if bytes.len() >> 20 >= MAX_SOURCE_MIB => {
                return Err(io::Error::other(format!("it expands to more than {MAX_SOURCE_MIB} MiB")));
            }
            Ok(read) => return read,
            Err(_) => {}
        }
    }
    Err(io::Error::other(format!("it takes more than {MAX_SECONDS} seconds")))
}

/// One line of the preprocessor's output, as an OpenCL compiler takes it.
fn for_the_driver(line: &str) -> Cow<'_, str> {
    static MARKER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"^# (\d+) (".*")[ \d]*$"#).expect("a valid pattern"));
    // Macros in a pragma are not expanded, and their definitions are gone. This one is only a hint.
    static UNROLL_BY_MACRO: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\s*#\s*pragma\s+unroll\b.*\b[A-Za-z_]").expect("a valid pattern"));

    if !line.trim_start().starts_with('#') {
        return line.into();
    }
    match MARKER.captures(line) {
        Some(marker) if &marker[1] == "0" => "".into(),
        Some(marker) => format!("#line {} {}", &marker[1], &marker[2]).into(),
        None if UNROLL_BY_MACRO.is_match(line) => "".into(),
        None => line.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_preprocessor_gets_advice() {
        let error = run_program("clarith-has-no-such-cc", "", &[], ".").unwrap_err();
        assert!(error.to_string().contains("install gcc or clang"), "{error}");
    }

    #[test]
    fn endless_output_is_cut_short() {
        let error = run_program("yes", "", &[], ".").unwrap_err();
        assert_eq!(error.to_string(), "it expands to more than 64 MiB");
    }

    #[test]
    fn directives_are_rewritten_for_the_driver() {
        assert_eq!(for_the_driver(r#"# 7 "a \"b\".h" 1 3"#), r#"#line 7 "a \"b\".h""#);
        assert_eq!(for_the_driver(r#"# 0 "<built-in>""#), "");
        assert_eq!(for_the_driver("#pragma unroll (LIMBS - 1)"), "");
        for kept in ["#pragma unroll", "#pragma unroll 4", "#pragma OPENCL FP_CONTRACT OFF"] {
            assert_eq!(for_the_driver(kept), kept);
        }
    }
}
