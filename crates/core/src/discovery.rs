//! Finding devices, in workers, so that a broken driver hides no other.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use crate::device::{Inventory, Platform};
use crate::worker::protocol::{Reply, Request};
use crate::worker::{Pool, Process, WorkerError, retry_if_killed};
use crate::{files, os};

/// A driver that OpenCL's loader is told to load.
#[derive(Clone, Debug)]
pub struct Registration {
    /// The `.icd` file or environment variable that names it.
    pub origin: String,
    /// Its library, or why the file names none.
    pub library: Result<String, String>,
}

/// The drivers in the vendors folder and in `OCL_ICD_FILENAMES`.
pub fn registrations() -> Vec<Registration> {
    let named = |variable: &str, library: &str| Registration { origin: variable.into(), library: Ok(library.into()) };
    let from_file = |path: &Path| Registration {
        origin: path.display().to_string(),
        library: match files::read_bytes(path, 1 << 20) {
            Ok(bytes) if bytes.trim_ascii().is_empty() => Err("the file is empty".into()),
            // Exactly as the loader takes it: a carriage return becomes part of the name.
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

pub fn vendors_folder() -> PathBuf {
    let set = |variable| env::var_os(variable).filter(|value| !value.is_empty());
    let chosen = set("OCL_ICD_VENDORS").or(set("OPENCL_VENDOR_PATH"));
    chosen.map_or(os::VENDORS_FOLDER.into(), PathBuf::from)
}

pub fn discover(pool: &Pool) -> Inventory {
    let fault = match retry_if_killed(|_| platforms(pool, None)) {
        Ok(platforms) if platforms.is_empty() => {
            let problem = "the OpenCL loader found no driver".into();
            return Inventory::new(platforms, Some(problem));
        }
        Ok(platforms) => return Inventory::new(platforms, None),
        Err(fault) => fault,
    };
    if !fault.killed_worker() {
        return Inventory::new(Vec::new(), Some(fault.to_string()));
    }
    // The loader starts all drivers in one call, so one of them took the rest down. Ask each alone.
    let libraries = registrations().into_iter().filter_map(|driver| driver.library.ok());
    let found: Vec<Platform> = libraries
        .flat_map(|library| platforms(pool, Some(&library)).unwrap_or_else(|fault| vec![unusable(library, &fault)]))
        .collect();
    let problem = found.is_empty().then(|| fault.to_string());
    Inventory::new(found, problem)
}

/// The platforms of all drivers, or of just one.
pub(crate) fn platforms(pool: &Pool, only_driver: Option<&str>) -> Result<Vec<Platform>, WorkerError> {
    let start = || Process::start(pool, only_driver);
    let mut worker = start()?;
    let Reply::PlatformNames(names) = worker.ask(&Request::ListPlatforms, pool.limits.start)? else {
        return Err(WorkerError::garbled());
    };
    let mut found = Vec::new();
    for (index, name) in names.into_iter().enumerate() {
        let mut platform: Platform = match worker.ask(&Request::DescribePlatform(index), pool.limits.start) {
            Ok(Reply::Platform(json)) => serde_json::from_str(&json).map_err(|_| WorkerError::garbled())?,
            Ok(_) => return Err(WorkerError::garbled()),
            Err(fault @ (WorkerError::Cancelled | WorkerError::Killed { .. })) => return Err(fault),
            Err(fault) => {
                worker = start()?;
                unusable(name, &fault)
            }
        };
        if platform.devices.is_empty() && platform.problem.is_none() {
            platform.problem = Some(crate::doctor::why_no_devices(&platform.name));
        }
        for device in &mut platform.devices {
            device.address.only_driver = only_driver.map(String::from);
        }
        found.push(platform);
    }
    Ok(found)
}

fn unusable(name: String, fault: &WorkerError) -> Platform {
    let problem = Some(fault.to_string());
    Platform { name, problem, ..Platform::default() }
}
