//! Why there is no device, and what cures it.

use std::path::PathBuf;
use std::{fs, io};

use clarith_text::counted;
use serde::Serialize;

use crate::device::{Device, Inventory, Platform};
use crate::discovery::{self, Registration};
use crate::files::UserFolders;
use crate::worker::protocol::Request;
use crate::worker::{Pool, Process, WorkerError};

pub const SHORT_ADVICE: &str = "Install your GPU's OpenCL driver, or PoCL to run on the CPU \
     (Debian and Ubuntu: `sudo apt install pocl-opencl-icd`). `clarith doctor` says more.";

const INSTALL_LOADER: &str = "Install the loader with a driver. Debian and Ubuntu: `sudo apt \
     install ocl-icd-libopencl1 pocl-opencl-icd`. Fedora: `sudo dnf install ocl-icd pocl`. \
     Arch: `sudo pacman -S ocl-icd pocl`.";

const INSTALL_DRIVER: &str = "Install your GPU's OpenCL driver, or PoCL to run on the CPU. \
     Debian and Ubuntu: `sudo apt install pocl-opencl-icd`. Fedora: `sudo dnf install pocl`. \
     Arch: `sudo pacman -S pocl`.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    Healthy,
    NoLoader,
    NoDriver,
    BrokenIcdFile,
    NoDevices,
    DriverCrashes,
    /// It has devices when it is loaded alone, and lacks some when all drivers are loaded.
    DriverConflict,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub condition: Condition,
    /// The loader, or where the driver is registered.
    pub subject: String,
    pub detail: String,
    pub cure: Option<String>,
}

pub(crate) fn why_no_devices(platform: &str) -> String {
    let cause = if platform.to_lowercase().contains("rusticl") {
        "rusticl shows none until RUSTICL_ENABLE names a driver, such as RUSTICL_ENABLE=llvmpipe (CPU), radeonsi or iris".into()
    } else if let Some((folder, error)) = unwritable_pocl_cache().filter(|_| platform == "Portable Computing Language")
    {
        format!(
            "PoCL cannot write its cache in {} ({error}); set POCL_CACHE_DIR to a folder that it can",
            folder.display()
        )
    } else {
        "the driver found no hardware that it supports and may open".to_owned()
    };
    format!("no devices: {cause}")
}

/// PoCL does not start without that folder.
fn unwritable_pocl_cache() -> Option<(PathBuf, io::Error)> {
    let usual = || Some(UserFolders::find()?.cache.with_file_name("pocl"));
    let folder = std::env::var_os("POCL_CACHE_DIR").map(PathBuf::from).or_else(usual)?;
    let error = fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)).err()?;
    Some((folder, error))
}

/// Examines the loader, then each driver on its own and beside the others.
pub fn examine(pool: &Pool) -> Vec<Finding> {
    let finding = |condition, subject: &str, detail: String, cure: &str| {
        let (subject, cure) = (subject.into(), Some(cure.into()));
        vec![Finding { condition, subject, detail, cure }]
    };
    if let Err(fault) = ask(pool, &Request::LoadLoader) {
        return finding(Condition::NoLoader, "OpenCL loader", fault.to_string(), INSTALL_LOADER);
    }
    let (drivers, inventory) = (discovery::registrations(), discovery::discover(pool));
    if !drivers.is_empty() {
        return drivers.iter().flat_map(|driver| examine_driver(pool, driver, &inventory)).collect();
    }
    // Some systems build their driver into the library, and register none.
    if inventory.devices().next().is_some() {
        let platforms = inventory.platforms.iter();
        return platforms.map(|platform| examine_platform("OpenCL library", platform)).collect();
    }
    let folder = discovery::vendors_folder();
    let detail = format!("no driver is registered: {} has no .icd file", folder.display());
    finding(Condition::NoDriver, "OpenCL drivers", detail, INSTALL_DRIVER)
}

fn ask(pool: &Pool, request: &Request) -> Result<(), WorkerError> {
    Process::start(pool, None)?.ask(request, pool.limits.start).map(drop)
}

/// `inventory` is what every other command finds.
fn examine_driver(pool: &Pool, driver: &Registration, inventory: &Inventory) -> Vec<Finding> {
    let finding = |condition, detail: String, cure: String| {
        let (subject, cure) = (driver.origin.clone(), Some(cure));
        vec![Finding { condition, subject, detail, cure }]
    };
    let broken = |detail: String| {
        let cure = format!(
            "Reinstall that driver, or correct or remove {}: it must hold just the name or path \
             of the driver's library.",
            driver.origin
        );
        finding(Condition::BrokenIcdFile, format!("broken entry: {detail}"), cure)
    };
    let library = match &driver.library {
        Ok(library) => library,
        Err(why) => return broken(why.clone()),
    };
    let found =
        ask(pool, &Request::LoadLibrary(library.clone())).and_then(|()| discovery::platforms(pool, Some(library)));
    match found {
        Err(fault) if fault.killed_worker() => {
            finding(Condition::DriverCrashes, format!("{library}: {fault}"), crash_cure(&driver.origin))
        }
        Err(fault) => broken(fault.to_string()),
        Ok(platforms) if platforms.is_empty() => finding(
            Condition::NoDevices,
            format!("{library} loads, but offers no platform"),
            "Check that it is an OpenCL driver, and that its kernel module is loaded and of the \
             same version."
                .into(),
        ),
        Ok(platforms) => {
            let examine = |it| {
                conflict(&driver.origin, library, it, inventory).unwrap_or_else(|| examine_platform(&driver.origin, it))
            };
            platforms.iter().map(examine).collect()
        }
    }
}

/// A finding if the platform, loaded `alone`, has a device that the `inventory` lacks.
fn conflict(origin: &str, library: &str, alone: &Platform, inventory: &Inventory) -> Option<Finding> {
    let is_found =
        |device: &&Device| inventory.devices().any(|it| it.name == device.name && it.platform == device.platform);
    let missing = Vec::from_iter(alone.devices.iter().filter(|it| !is_found(it)).map(|device| device.name.as_str()));
    (!missing.is_empty()).then(|| Finding {
        condition: Condition::DriverConflict,
        subject: origin.into(),
        detail: format!("{}: works alone, but beside the other drivers it lacks {}", alone.name, missing.join(", ")),
        cure: Some(format!(
            "Load it alone, with OCL_ICD_VENDORS={library}. Drivers often clash because they need different \
             versions of one library, such as LLVM."
        )),
    })
}

fn crash_cure(origin: &str) -> String {
    format!(
        "Update or reinstall that driver, or remove {origin}. Until then clarith works around it, \
         but other OpenCL programs may crash."
    )
}

fn examine_platform(origin: &str, platform: &Platform) -> Finding {
    let names: Vec<_> = platform.devices.iter().map(|device| device.name.as_str()).collect();
    let (condition, detail, cure) = match &platform.problem {
        None => {
            let detail = format!("{}: {}", counted(names.len(), "device"), names.join(", "));
            (Condition::Healthy, detail, None)
        }
        Some(problem) if *problem == why_no_devices(&platform.name) => {
            let cure = if problem.contains("RUSTICL_ENABLE") {
                "Set RUSTICL_ENABLE, for example `export RUSTICL_ENABLE=llvmpipe`."
            } else if problem.contains("POCL_CACHE_DIR") {
                "Set POCL_CACHE_DIR to a folder that you may write to."
            } else {
                "If you have such hardware, check its kernel module, and that you may open it \
                 (groups `render` and `video`; a container needs the device passed in). For the \
                 CPU, install PoCL (`pocl-opencl-icd`)."
            };
            (Condition::NoDevices, problem.clone(), Some(cure.into()))
        }
        Some(problem) => (Condition::DriverCrashes, problem.clone(), Some(crash_cure(origin))),
    };
    let (subject, detail) = (origin.into(), format!("{}: {detail}", platform.name));
    Finding { condition, subject, detail, cure }
}
