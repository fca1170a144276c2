//! Compiles OpenCL C to PTX with clang, for the simulator.
//!
//! clang has no library of built-in functions. So a first pass lists those that the program calls, a second compiles
//! our definitions of them, and the third links the two and writes PTX.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use clarith_lang::opencl::built_ins;

use super::CompileError;
use super::tool::Workspace;
use super::toolkit::{folders_on_path, output_of, versions_in};
use crate::build_options::BuildOptions;

pub const NO_CLANG: &str = "the simulator needs clang 14 or later for OpenCL C, and none was found \
     (Debian and Ubuntu: `sudo apt install clang`)";

const OLDEST_VERSION: u32 = 14;

/// A driver gives `inline` functions a body, as GNU C does, and defines its version and none of the macros of CUDA.
const TARGET: &str = "-x cl -target nvptx64--nvcl -march=sm_80 -fasm -fgnu89-inline -fno-crash-diagnostics -w \
     -Xclang -cl-ext=+cl_khr_fp16,+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics -U__CUDA_ARCH__ \
     -D__OPENCL_VERSION__=120";

fn version_of(path: &Path) -> Option<u32> {
    output_of(path, &["-dumpversion"])?.split('.').next()?.trim().parse().ok()
}

/// clang takes an unset argument for proof that the call is never made so. But drivers accept the usual
/// `if (is_first) x = …; x = work_group_broadcast(x, 0);`, and an unset value that matters is found later.
fn allowing_unset_arguments(clang: &Path) -> [&'static str; 2] {
    static VERSION: OnceLock<Option<u32>> = OnceLock::new();
    match VERSION.get_or_init(|| version_of(clang)) {
        Some(14) => ["-Xclang", "-disable-noundef-analysis"],
        _ => ["-Xclang", "-no-enable-noundef-analysis"],
    }
}

/// The newest clang on the path, or the one that `CLARITH_CLANG` names.
pub fn clang() -> Option<&'static Path> {
    static FOUND: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        let folders = folders_on_path();
        let on_path =
            folders.iter().flat_map(|it| versions_in(it, "clang-")).chain(folders.iter().map(|it| it.join("clang")));
        let is_recent = |path: &PathBuf| version_of(path) >= Some(OLDEST_VERSION);
        match env::var_os("CLARITH_CLANG") {
            Some(named) => Some(named.into()).filter(is_recent),
            None => on_path.filter(|path| path.is_file()).find(is_recent),
        }
    });
    FOUND.as_deref()
}

/// A program that calls a function of sub-groups may well be right.
fn unless_for_sub_groups(error: CompileError) -> CompileError {
    let names_one = |line: &str| {
        line.contains("error: ")
            && ["'sub_group_", "'get_sub_group_", "'get_num_sub_groups", "'get_max_sub_group"]
                .iter()
                .any(|it| line.contains(it))
    };
    match error {
        CompileError::Rejected { log, .. } if log.lines().any(names_one) => {
            CompileError::Unavailable("the simulator lacks OpenCL's sub-groups".into())
        }
        error => error,
    }
}

/// Writes `program.ptx`, and lists what was read in `program.d`.
pub(super) fn compile_to_ptx(
    workspace: &Workspace,
    clang: &Path,
    source: &str,
    options: &BuildOptions,
) -> Result<String, CompileError> {
    let run = |arguments: &[&str], extra: &[PathBuf], input: &str, output: &str| {
        let mut command = workspace.command(clang);
        command.args(TARGET.split_whitespace()).args(allowing_unset_arguments(clang)).args(arguments).args(extra);
        workspace.run("clang", command.arg(workspace.path(input)).arg("-o").arg(workspace.path(output)))
    };
    let (users, library) = (options.arguments(), workspace.path("built_ins.bc"));
    let users = Vec::from_iter(users.iter().map(String::as_str).filter(|it| !it.starts_with("-cl-nv-")));
    workspace.write("program.cl", source)?;
    let listing = ["-S", "-emit-llvm", "-O2", "-Xclang", "-disable-llvm-passes", "-MD", "-MF"];
    run(&[&users[..], &listing].concat(), &[workspace.path("program.d")], "program.cl", "program.ll")
        .map_err(unless_for_sub_groups)?;

    let module = workspace.read_text("program.ll")?;
    let declared = module
        .lines()
        .filter(|line| line.starts_with("declare"))
        .filter_map(|line| line.split(['@', '(']).find(|it| it.starts_with("_Z")));
    workspace.write("built_ins.cl", &built_ins::definitions(declared))?;
    run(&["-c", "-emit-llvm", "-O2"], &[], "built_ins.cl", "built_ins.bc")?;

    let level = if options.is_unoptimised() { ["-O0", "-g"] } else { ["-O2", "-gline-directives-only"] };
    run(
        &[&users[..], &level, &["-S", "-Xclang", "-mlink-builtin-bitcode", "-Xclang"]].concat(),
        &[library],
        "program.cl",
        "program.ptx",
    )
}
