//! Finding the devices on this machine.
//!
//! A worker asks OpenCL's loader for every platform. If a broken driver kills that worker, each registered
//! driver is asked in a worker of its own, so that the broken one hides no other. Meanwhile another worker asks
//! CUDA's driver for its cards.

use std::path::{Path, PathBuf};
use std::{env, fs, io, thread};

use crate::compilers::{ToolkitError, find_toolkits};
use crate::device::{CUDA_PLATFORM, Platform, RuntimeKind};
use crate::files::{self, UserFolders};
use crate::inventory::Inventory;
use crate::os;
use crate::worker::protocol::{Reply, Request};
use crate::worker::{Pool, Process, WorkerError, retry_if_killed};

/// A driver that OpenCL's loader is told to load.
#[derive(Clone, Debug)]
pub struct RegisteredDriver {
    /// The `.icd` file or environment variable that names it.
    pub origin: String,
    /// Its library, or why the file names none.
    pub library: Result<String, String>,
}

/// The drivers in the vendors folder and in `OCL_ICD_FILENAMES`.
pub fn registered_drivers() -> Vec<RegisteredDriver> {
    let named =
        |variable: &str, library: &str| RegisteredDriver { origin: variable.into(), library: Ok(library.into()) };
    let from_file = |path: &Path| RegisteredDriver {
        origin: path.display().to_string(),
        library: match files::read_bytes(path, 1 << 20) {
            Ok(bytes) if bytes.trim_ascii().is_empty() => Err("the file is empty".into()),
            // As in the loader, a carriage return becomes part of the name.
            Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\n').into()),
            Err(error) => Err(error.cause.to_string()),
        },
    };
    let is_icd = |path: &Path| path.extension().is_some_and(|extension| extension == "icd");

    let listed = env::var("OCL_ICD_FILENAMES").unwrap_or_default();
    let listed = listed.split(':').filter(|library| !library.is_empty());
    let mut found: Vec<_> = listed.map(|library| named("OCL_ICD_FILENAMES", library)).collect();
    let vendors = vendors_folder();
    if let Ok(entries) = fs::read_dir(&vendors) {
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        paths.sort();
        found.extend(paths.iter().filter(|path| is_icd(path)).map(|path| from_file(path)));
    } else if is_icd(&vendors) {
        found.push(from_file(&Path::new(os::VENDORS_FOLDER).join(vendors)));
    } else if vendors.to_string_lossy().contains(".so") {
        found.push(named("OCL_ICD_VENDORS", &vendors.to_string_lossy()));
    }
    found
}

pub(crate) fn vendors_folder() -> PathBuf {
    let set = |variable| env::var_os(variable).filter(|value| !value.is_empty());
    let chosen = set("OCL_ICD_VENDORS").or(set("OPENCL_VENDOR_PATH"));
    chosen.map_or(os::VENDORS_FOLDER.into(), PathBuf::from)
}

/// Looking for a toolkit may take a while, so that is done only `with_toolkits`.
pub fn discover(pool: &Pool, with_toolkits: bool) -> Inventory {
    thread::scope(|scope| {
        let cards = scope.spawn(|| retry_if_killed(|_| platforms(pool, RuntimeKind::Cuda, None)));
        let toolkits =
            scope.spawn(|| if with_toolkits { find_toolkits(&pool.nvcc) } else { Err(ToolkitError::NotFound) });
        let (mut found, problem) = opencl_platforms(pool);
        let cards = cards.join().expect("it does not panic");
        found.extend(cards.unwrap_or_else(|error| vec![unusable(CUDA_PLATFORM.into(), &error)]));
        Inventory { toolkits: toolkits.join().expect("it does not panic"), ..Inventory::new(found, problem) }
    })
}

/// The platforms, or why there are none.
fn opencl_platforms(pool: &Pool) -> (Vec<Platform>, Option<String>) {
    let error = match retry_if_killed(|_| platforms(pool, RuntimeKind::OpenCl, None)) {
        Ok(platforms) if platforms.is_empty() => return (platforms, Some("the OpenCL loader found no driver".into())),
        Ok(platforms) => return (platforms, None),
        Err(error) => error,
    };
    if !error.killed_worker() {
        return (Vec::new(), Some(error.to_string()));
    }
    // The loader starts all drivers in one call, so one of them took the rest down. Ask each alone.
    let libraries = registered_drivers().into_iter().filter_map(|driver| driver.library.ok());
    let alone = |library: String| {
        platforms(pool, RuntimeKind::OpenCl, Some(&library)).unwrap_or_else(|error| vec![unusable(library, &error)])
    };
    let found = Vec::from_iter(libraries.flat_map(alone));
    let problem = found.is_empty().then(|| error.to_string());
    (found, problem)
}

/// The platforms of all a runtime's drivers, or of just one.
pub(crate) fn platforms(
    pool: &Pool,
    runtime: RuntimeKind,
    only_driver: Option<&str>,
) -> Result<Vec<Platform>, WorkerError> {
    let start = || Process::start(pool, runtime, only_driver);
    let mut worker = start()?;
    let Reply::PlatformNames(names) = worker.ask(&Request::ListPlatforms, pool.limits.start)? else {
        return Err(WorkerError::garbled());
    };
    let mut found = Vec::new();
    for (index, name) in names.into_iter().enumerate() {
        let mut platform: Platform = match worker.ask(&Request::DescribePlatform(index), pool.limits.start) {
            Ok(Reply::Platform(json)) => serde_json::from_str(&json).map_err(|_| WorkerError::garbled())?,
            Ok(_) => return Err(WorkerError::garbled()),
            Err(error @ (WorkerError::Cancelled | WorkerError::Killed { .. })) => return Err(error),
            Err(error) => {
                worker = start()?;
                unusable(name, &error)
            }
        };
        if platform.devices.is_empty() && platform.problem.is_none() {
            platform.problem = Some(NoDevicesCause::of(&platform.name).to_string());
        }
        for device in &mut platform.devices {
            device.address.only_driver = only_driver.map(String::from);
        }
        found.push(platform);
    }
    Ok(found)
}

fn unusable(name: String, error: &WorkerError) -> Platform {
    let problem = Some(error.to_string());
    Platform { name, problem, ..Platform::default() }
}

/// The likely reason why a platform that works has no devices.
#[derive(Debug, thiserror::Error)]
pub(crate) enum NoDevicesCause {
    #[error(
        "no devices: rusticl shows none until RUSTICL_ENABLE names a driver, \
         such as RUSTICL_ENABLE=llvmpipe (CPU), radeonsi or iris"
    )]
    RusticlIsOff,
    #[error("no devices: PoCL cannot write its cache in {0} ({1}); set POCL_CACHE_DIR to a folder that it can")]
    UnwritablePoclCache(PathBuf, io::Error),
    #[error("no devices: the driver found no hardware that it supports and may open")]
    NoHardware,
}

impl NoDevicesCause {
    pub fn of(platform: &str) -> Self {
        match platform {
            "Portable Computing Language" => unwritable_pocl_cache().unwrap_or(Self::NoHardware),
            _ if platform.to_lowercase().contains("rusticl") => Self::RusticlIsOff,
            _ => Self::NoHardware,
        }
    }
}

/// PoCL does not start unless it can write to its cache folder.
fn unwritable_pocl_cache() -> Option<NoDevicesCause> {
    let usual = || Some(UserFolders::find()?.cache.with_file_name("pocl"));
    let folder = std::env::var_os("POCL_CACHE_DIR").map(PathBuf::from).or_else(usual)?;
    let error = fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)).err()?;
    Some(NoDevicesCause::UnwritablePoclCache(folder, error))
}
