//! Finding a CUDA toolkit.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::device::Toolkit;
use crate::files::UserFolders;

/// NVIDIA's own packages, at a version that clarith is tested with. They need g++, and no GPU.
const PACKAGES: &str = "nvidia-cuda-nvcc==13.0.88 nvidia-nvvm==13.0.88 nvidia-cuda-crt==13.0.88 \
     nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85";

/// Prints the folders of the Python package `nvidia`, without importing it.
const FIND_PACKAGE: &str = "import sys; del sys.path[0]; import importlib.util as u; \
     print(*u.find_spec('nvidia').submodule_search_locations, sep='\\n')";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ToolkitError {
    #[error(
        "CUDA needs nvcc, and none was found. Name one with --nvcc, or install NVIDIA's, under NVIDIA's licence:\n  \
         python3 -m pip install --target {} {PACKAGES}",
        shlex::try_quote(&own_folder().unwrap_or_default().to_string_lossy()).unwrap_or_default()
    )]
    NotFound,
    #[error("{} is no nvcc, nor a toolkit's folder that has one", .0.display())]
    Unusable(PathBuf),
}

/// Where the advice above installs a toolkit.
fn own_folder() -> Option<PathBuf> {
    Some(UserFolders::find()?.data.join("cuda"))
}

/// The entries of a folder whose names start with `prefix`, the highest version first.
pub(super) fn versions_in(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let versioned = |entry: fs::DirEntry| {
        let numbers = entry
            .file_name()
            .to_str()?
            .strip_prefix(prefix)?
            .split('.')
            .map(|it| it.parse().ok())
            .collect::<Option<Vec<u32>>>()?;
        Some((numbers, entry.path()))
    };
    let mut found = Vec::from_iter(fs::read_dir(folder).into_iter().flatten().flatten().filter_map(versioned));
    found.sort();
    found.into_iter().rev().map(|(_, path)| path).collect()
}

pub(super) fn folders_on_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

/// What a program prints, if it runs and succeeds.
pub(super) fn output_of(program: &Path, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into())
}

/// `path` is nvcc itself, its folder, or the toolkit's.
fn toolkit_at(path: &Path) -> Option<Toolkit> {
    let nvcc = [path.into(), path.join("nvcc"), path.join("bin/nvcc")].into_iter().find(|it: &PathBuf| it.is_file())?;
    // nvcc looks for the rest of its toolkit beside the name that it is called by.
    let real = fs::canonicalize(&nvcc).ok().filter(|real| real.ends_with("nvcc"));
    let nvcc = real.or_else(|| std::path::absolute(nvcc).ok())?;
    let version = output_of(&nvcc, &["--version"])?.split_once(", V")?.1.split_whitespace().next()?.into();
    Some(Toolkit { nvcc, version, number: None })
}

/// The toolkits that are `named`, or else the first that is found.
pub fn find_toolkits(named: &[PathBuf]) -> Result<Vec<Toolkit>, ToolkitError> {
    if !named.is_empty() {
        let found = named.iter().map(|path| toolkit_at(path).ok_or_else(|| ToolkitError::Unusable(path.clone())));
        let found = found.collect::<Result<Vec<_>, _>>()?;
        let has_twin = |toolkit: &Toolkit| found.iter().filter(|it| it.version == toolkit.version).count() > 1;
        return Ok((1..)
            .zip(&found)
            .map(|(number, it)| Toolkit { number: has_twin(it).then_some(number), ..it.clone() })
            .collect());
    }
    let from_variables = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let usual =
        ["/usr/local/cuda".into(), "/opt/cuda".into()].into_iter().chain(versions_in("/usr/local".as_ref(), "cuda-"));
    // Python is slow to start, so it is asked last.
    let of_python = std::iter::once_with(|| output_of("python3".as_ref(), &["-c", FIND_PACKAGE]).unwrap_or_default());
    let packages = own_folder().map(|folder| folder.join("nvidia")).into_iter();
    let packages = packages.chain(of_python.flat_map(|printed| Vec::from_iter(printed.lines().map(PathBuf::from))));
    let mut candidates = from_variables
        .chain(folders_on_path().into_iter().map(|it| it.join("nvcc")))
        .chain(usual)
        .chain(packages.flat_map(|it| versions_in(&it, "cu")));
    candidates.find_map(|path| toolkit_at(&path)).map(|toolkit| vec![toolkit]).ok_or(ToolkitError::NotFound)
}
