//! One process that runs PoCL's front end for the workers of every test.
//!
//! The first time that a process compiles a program, PoCL spends most of a second loading its
//! library of built-in functions, which is several times the cost of a small program. The tests
//! start over a thousand workers. So a server loads that library once, and forks to compile each
//! program into PoCL's cache, just before the worker builds the same program and finds it there.
//!
//! The worker still makes every call to the real driver. If the server fails, or the worker's
//! settings differ from the server's, the worker misses the cache and compiles the program itself.

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use super::{compile_c, fixture, pocl_settings};

/// Links C code with the system's OpenCL loader, even if the code calls nothing in it.
const LOADER_FLAGS: &[&str] = &["-Wl,--no-as-needed", "-l:libOpenCL.so.1", "-ldl"];

pub struct CompileServer {
    /// A stand-in for the OpenCL loader, which sends each program to the server.
    pub loader: PathBuf,
    /// Holds the pipe whose closing, when the tests end, stops the server.
    _process: Child,
}

pub static COMPILE_SERVER: LazyLock<CompileServer> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap().keep();
    let [server, loader, socket] = ["server", "loader.so", "socket"].map(|name| folder.join(name));
    let source = fixture("compile_server.c");
    compile_c(&source, &server, &[&["-DSERVER"], LOADER_FLAGS].concat());
    compile_c(&source, &loader, &[&["-shared", "-fPIC", &format!("-DSOCKET={socket:?}")], LOADER_FLAGS].concat());

    let mut command = Command::new("sh");
    command.args(["-c", r#""$0"/server; rm -r "$0""#]).arg(folder).envs(pocl_settings());
    command.stdin(OwnedFd::from(UnixListener::bind(socket).unwrap())).stdout(Stdio::piped()).stderr(Stdio::null());
    CompileServer { loader, _process: command.spawn().unwrap() }
});
