//! What the tests share: a sandbox that runs the real program in a folder of its own, and assertions
//! about what the program printed.

mod compile_server;
pub mod faulty;
pub mod headers;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use compile_server::COMPILE_SERVER;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_clarith");

/// The root of the checkout.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn compile_c(source: &Path, output: &Path, flags: &[&str]) {
    Finished::from(Command::new("cc").arg(source).arg("-o").arg(output).args(flags).output().unwrap()).exits(0);
}

/// Compiling kernels is most of the tests' time, and these variables make PoCL do less of it.
fn pocl_settings() -> [(String, OsString); 3] {
    [
        ("POCL_CACHE_DIR".into(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("pocl").into()),
        // Do not vectorise across work-items.
        ("POCL_WORK_GROUP_METHOD".into(), "loops".into()),
        // Compile a kernel once, and not again for each size of work-group.
        ("POCL_WORK_GROUP_SPECIALIZATION".into(), "0".into()),
    ]
}

/// A working folder, with a home in it for config, cache and history.
pub struct Sandbox {
    folder: TempDir,
    pub variables: Vec<(String, OsString)>,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home =
            |name: &str| (format!("XDG_{}_HOME", name.to_uppercase()), folder.path().join(".home").join(name).into());
        let mut variables = Vec::from(["config", "cache", "state"].map(home));
        variables.extend(pocl_settings());
        variables.push(("OPENCL_DYLIB_PATH".into(), COMPILE_SERVER.loader.clone().into()));
        Self { folder, variables }
    }

    pub fn with(mut self, variable: &str, value: impl Into<OsString>) -> Self {
        self.variables.push((variable.into(), value.into()));
        self
    }

    /// Lets PoCL vectorise across work-items, as it usually does. That repays its time over billions of operands.
    pub fn with_vectorising(self) -> Self {
        self.with("POCL_WORK_GROUP_METHOD", "loopvec").with("POCL_WORK_GROUP_SPECIALIZATION", "1")
    }

    /// Uses the system's own OpenCL loader, and lets it find no driver.
    pub fn without_drivers(mut self) -> Self {
        self.variables.retain(|(name, _)| name != "OPENCL_DYLIB_PATH");
        let vendors = self.path("vendors");
        fs::create_dir(&vendors).unwrap();
        self.with("OCL_ICD_VENDORS", vendors).with("OCL_ICD_FILENAMES", "")
    }

    /// Oclgrind is found beside its program, since its packages do not register it.
    pub fn with_only_oclgrind(self) -> Self {
        let library =
            clarith_core::oclgrind::library().expect("Oclgrind is installed: scripts/test-with-peers does that");
        let sandbox = self.without_drivers();
        sandbox.write("vendors/oclgrind.icd", library.as_os_str().as_encoded_bytes());
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        clarith_core::files::write_atomically(&self.path(name), contents).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Copies a file from `tests/fixtures`.
    pub fn copy(&self, name: &str) -> PathBuf {
        self.write(name, fs::read(fixture(name)).unwrap())
    }

    /// A command for any program, in this folder and environment.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.folder.path()).envs(self.variables.clone());
        command
    }

    /// A Python that has pyopencl.
    pub fn python(&self) -> Command {
        let has_pyopencl = |python: &&str| {
            self.program(python).args(["-c", "import pyopencl"]).output().is_ok_and(|it| it.status.success())
        };
        self.program(
            ["python3", "/usr/bin/python3"]
                .into_iter()
                .find(has_pyopencl)
                .expect("pyopencl, which scripts/test installs"),
        )
    }

    /// A command for clarith, with `arguments` split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(PROGRAM);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Finished {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs with `--format json`, and insists on an exit code.
    #[track_caller]
    pub fn json(&self, arguments: &str, code: i32) -> Value {
        self.run(&format!("{arguments} --format json")).exits(code).json()
    }
}

pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Finished {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }
}

impl Finished {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that `text` is on standard output or standard error.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }
}

pub fn cases(report: &Value) -> &[Value] {
    report["cases"].as_array().unwrap()
}

/// The case with this name.
#[track_caller]
pub fn case<'a>(report: &'a Value, name: &str) -> &'a Value {
    cases(report).iter().find(|case| case["name"] == name).unwrap_or_else(|| panic!("no case {name:?} in {report:#}"))
}

/// One text field of every case.
pub fn column<'a>(report: &'a Value, field: &str) -> Vec<&'a str> {
    cases(report).iter().map(|case| case[field].as_str().unwrap_or_default()).collect()
}

/// The names of the patterns in a case's diagnosis.
pub fn patterns(case: &Value) -> Vec<&str> {
    let patterns = case["diagnosis"]["patterns"].as_array().into_iter().flatten();
    patterns.map(|pattern| pattern["name"].as_str().unwrap()).collect()
}

/// Polls until `holds` is true. The limit is far longer than any wait should be, even on a loaded machine.
#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120), "never saw that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Asserts that every case of a sweep passes, having compared at least `least` results on the back end that was asked for.
#[track_caller]
pub fn assert_library_passes(arguments: &str, backend: &str, least: u64) {
    let report = Sandbox::new().json(&format!("sweep {arguments} --backend {backend} --count {least} --seed 1"), 0);
    for case in cases(&report) {
        assert!(
            case["status"] == "pass" && case["tested"].as_u64() >= Some(least) && case["backend"] == backend,
            "{case:#}"
        );
    }
}

/// Asserts that the kernel `check` in `source` gives `results` from `operands` on the simulator.
/// Both are buffers as a suite writes them: `uint[2] 1 2`.
#[track_caller]
pub fn assert_simulated_check_passes(source: &str, options: &str, work_items: usize, results: &str, operands: &str) {
    let suite = format!(
        "/*!
[config]
name: emulated
[test]
name: extremes
kernel_name: check
global_size: {work_items} 0 0
arg_out: 0 buffer {results}
arg_in: 1 buffer {operands}
!*/
{source}"
    );
    let sandbox = Sandbox::new();
    sandbox.write("emulated.cl", suite);
    let report = sandbox.json(&format!("run emulated.cl --backend ptx-emulated --build-options='{options}'"), 0);
    assert_eq!(report["summary"]["pass"], 1);
}
