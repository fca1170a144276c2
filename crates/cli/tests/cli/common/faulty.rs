//! A driver that breaks on purpose: see `fixtures/faulty_driver.c`.

use std::path::{Path, PathBuf};

use super::{COMPILE_SERVER, Sandbox, compile_c, fixture};

/// Compiles `source` to a shared library in the sandbox.
pub fn library(sandbox: &Sandbox, name: &str, source: &Path, flags: &[&str]) -> PathBuf {
    compile_c(source, &sandbox.path(name), &[&["-shared", "-fPIC"], flags].concat());
    sandbox.path(name)
}

pub fn build_faulty_driver(sandbox: &Sandbox, flags: &[&str]) -> PathBuf {
    let next_loader = ["-Wl,--no-as-needed", COMPILE_SERVER.loader.to_str().unwrap(), "-ldl"];
    library(sandbox, "faulty.so", &fixture("faulty_driver.c"), &[&next_loader, flags].concat())
}

pub fn with_faulty_driver() -> Sandbox {
    let sandbox = Sandbox::new();
    let driver = build_faulty_driver(&sandbox, &[]);
    let markers = sandbox.path(".");
    sandbox.with("OPENCL_DYLIB_PATH", driver).with("MARKERS", markers)
}
