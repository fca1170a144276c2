//! The environment variables through which the parent configures the drivers in a worker.

use std::env;
use std::ffi::OsString;
use std::process::Command;

/// These turn off the caches of PoCL, NVIDIA, Mesa, Intel and AMD.
const DRIVER_CACHES_OFF: [(&str, &str); 5] = [
    ("POCL_KERNEL_CACHE", "0"),
    ("CUDA_CACHE_DISABLE", "1"),
    ("MESA_SHADER_CACHE_DISABLE", "true"),
    ("NEO_CACHE_PERSISTENT", "0"),
    ("AMD_COMGR_CACHE", "0"),
];

/// Variables that name folders which drivers use while they compile. A worker changes its working
/// folder to compile, so these must be absolute paths.
const FOLDER_VARIABLES: [&str; 7] = [
    "POCL_CACHE_DIR",
    "CUDA_CACHE_PATH",
    "MESA_SHADER_CACHE_DIR",
    "NEO_CACHE_DIR",
    "XDG_CACHE_HOME",
    "TMPDIR",
    "LD_LIBRARY_PATH",
];

fn with_absolute_folders(variable: &str) -> Option<(&str, OsString)> {
    let value = env::var_os(variable)?;
    let folders = env::split_paths(&value).map(|folder| std::path::absolute(&folder).unwrap_or(folder));
    Some((variable, env::join_paths(folders).ok()?))
}

/// Sets the variables for the worker that `command` starts. With `only_driver`, the worker loads no
/// driver but that library.
pub(super) fn configure(command: &mut Command, driver_caches: bool, only_driver: Option<&str>) {
    command.envs(FOLDER_VARIABLES.into_iter().filter_map(with_absolute_folders));
    if !driver_caches {
        command.envs(DRIVER_CACHES_OFF);
    }
    if let Some(library) = only_driver {
        // ocl-icd reads the first, and Khronos's loader the second.
        command.env("OCL_ICD_VENDORS", library).env("OCL_ICD_FILENAMES", library);
    }
}
