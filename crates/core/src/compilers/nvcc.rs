//! The command lines of nvcc. The user's options reach it as they are.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use regex::Regex;

use super::CompileError;
use super::tool::Workspace;
use crate::build_options::BuildOptions;
use crate::device::{Device, Toolkit};

/// The files of a toolkit that make code, by their paths from nvcc's folder.
const PARTS: [&str; 5] = ["nvcc.profile", "ptxas", "cudafe++", "../nvvm/bin/cicc", "../nvvm/libdevice/libdevice.10.bc"];

const ARCHITECTURE_OPTIONS: [&str; 6] =
    ["-arch", "--gpu-architecture", "-gencode", "--generate-code", "-code", "--gpu-code"];

pub(super) fn files_of(toolkit: &Toolkit) -> BTreeSet<PathBuf> {
    let parts = PARTS.iter().map(|part| toolkit.nvcc.with_file_name(part)).filter(|path| path.exists());
    parts.chain([toolkit.nvcc.clone()]).collect()
}

fn names_architecture(argument: &str) -> bool {
    ARCHITECTURE_OPTIONS.contains(&argument.split('=').next().unwrap_or_default())
}

fn own_architecture(device: &Device) -> String {
    format!("-arch=sm_{}", device.architecture.unwrap_or_default())
}

/// The user's options, with the device's architecture unless they name one.
pub fn target_arguments(options: &BuildOptions, device: &Device) -> Vec<String> {
    let arguments = options.arguments();
    let architecture = (!arguments.iter().any(|it| names_architecture(it))).then(|| own_architecture(device));
    architecture.into_iter().chain(arguments).collect()
}

/// Writes `program.ptx`, and lists what was read in `program.d`.
pub(super) fn compile_to_ptx(
    workspace: &Workspace,
    toolkit: &Toolkit,
    source: &str,
    options: &BuildOptions,
    device: &Device,
) -> Result<String, CompileError> {
    let mut command = workspace.command(&toolkit.nvcc);
    command.args(target_arguments(options, device)).args((!options.is_unoptimised()).then_some("-lineinfo"));
    // nvcc's own `-MD` would preprocess for the host too, which may need headers that the device's code does not.
    command.arg(format!("-Xcompiler=-MD,-MF,{}", workspace.path("program.d").display()));
    command.arg("-ptx").arg("-o").arg(workspace.path("program.ptx"));
    workspace.run("nvcc", command.arg(workspace.write("program.cu", source)?))
}

/// The PTX under the version that ptxas takes, if its `log` says that the PTX's own is too new.
fn for_older_assembler(ptx: &str, log: &str) -> Option<String> {
    let found = Regex::new(r"Unsupported (\.version [\d.]+); current version is '([\d.]+)'").ok()?.captures(log)?;
    Some(ptx.replacen(&found[1], &format!(".version {}", &found[2]), 1))
}

/// Machine code for the card itself, whatever earlier architecture the PTX was written for.
pub(super) fn assemble(
    workspace: &Workspace,
    toolkit: &Toolkit,
    ptx: &str,
    options: &BuildOptions,
    device: &Device,
) -> Result<Vec<u8>, CompileError> {
    let (mut command, mut arguments) = (workspace.command(&toolkit.nvcc), options.arguments().into_iter());
    while let Some(argument) = arguments.next() {
        match names_architecture(&argument) {
            true if !argument.contains('=') => _ = arguments.next(),
            true => {}
            false => _ = command.arg(argument),
        }
    }
    // A target such as `sm_90a` has instructions that only it can assemble.
    let target = ptx.split_once(".target ").and_then(|(_, rest)| rest.split([',', '\n']).next()).map(str::trim);
    let special = target.filter(|it| it.ends_with(['a', 'f'])).map(|it| format!("-arch={it}"));
    command
        .arg(special.unwrap_or_else(|| own_architecture(device)))
        .args(["-cubin", "-o"])
        .arg(workspace.path("program.cubin"));
    let outcome = workspace.run("ptxas", command.arg(workspace.write("program.ptx", ptx)?));
    // Triton stamps its PTX with the version of the assembler that it ships, whichever instructions it uses.
    let older = outcome.as_ref().err().and_then(|error| for_older_assembler(ptx, &error.to_string()));
    match older {
        Some(ptx) => {
            workspace.write("program.ptx", &ptx).map_err(Into::into).and_then(|_| workspace.run("ptxas", &mut command))
        }
        None => outcome,
    }?;
    Ok(fs::read(workspace.path("program.cubin"))?)
}
