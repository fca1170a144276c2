//! A driver that breaks on purpose: see `fixtures/faulty_driver.c`.

use std::path::PathBuf;

use super::{Finished, Sandbox, fixture};

pub fn library(sandbox: &Sandbox, name: &str, source: PathBuf, flags: &[&str]) -> PathBuf {
    let output = sandbox.program("cc").args(["-shared", "-fPIC", "-o", name]).arg(source).args(flags).output().unwrap();
    Finished::from(output).exits(0);
    sandbox.path(name)
}

pub fn build_faulty_driver(sandbox: &Sandbox, flags: &[&str]) -> PathBuf {
    let flags = [&["-Wl,--no-as-needed", "-l:libOpenCL.so.1", "-ldl"], flags].concat();
    library(sandbox, "faulty.so", fixture("faulty_driver.c"), &flags)
}

pub fn with_faulty_driver() -> Sandbox {
    let sandbox = Sandbox::new();
    let driver = build_faulty_driver(&sandbox, &[]);
    let markers = sandbox.path(".");
    sandbox.with("OPENCL_DYLIB_PATH", driver).with("MARKERS", markers)
}
