//! Finding out why there is no usable device, and what the user can do about it.
//!
//! `clarith doctor` tries the OpenCL loader, and then loads each registered driver in a worker of its own.
//! Comparing that with what all the drivers offer together shows which one is broken, or which ones clash.
//! For CUDA it lists the cards, and has each toolkit compile a small kernel.

use clarith_lang::Language;
use clarith_text::counted;
use serde::Serialize;

use crate::compilers::{self, NO_CLANG};
use crate::device::{CUDA_PLATFORM, Device, Platform, RuntimeKind, Toolkit};
use crate::discovery::{self, NoDevicesCause, RegisteredDriver};
use crate::inventory::{Inventory, check_driver};
use crate::program::Program;
use crate::worker::protocol::{Argument, Launch, Request};
use crate::worker::{Pool, Process, Session, WorkerError};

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
    /// The driver has devices when it is loaded alone, and lacks some when all drivers are loaded.
    DriverConflict,
    /// A compiler that only some work needs is not installed.
    NoCompiler,
    BrokenToolkit,
    OldDriver,
}

/// What was found about the loader or about one driver.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub condition: Condition,
    /// The loader, or where the driver is registered.
    pub subject: String,
    pub detail: String,
    pub cure: Option<String>,
}

/// Examines OpenCL's loader, then each driver on its own and beside the others.
pub fn examine_opencl(pool: &Pool, inventory: &Inventory) -> Vec<Finding> {
    let finding = |condition, subject: &str, detail: String, cure: &str| {
        let (subject, cure) = (subject.into(), Some(cure.into()));
        vec![Finding { condition, subject, detail, cure }]
    };
    if let Err(error) = ask(pool, &Request::LoadRuntime) {
        return finding(Condition::NoLoader, "OpenCL loader", error.to_string(), INSTALL_LOADER);
    }
    let drivers = discovery::registered_drivers();
    if !drivers.is_empty() {
        return drivers.iter().flat_map(|driver| examine_driver(pool, driver, inventory)).collect();
    }
    // Some systems build their driver into the library, and register none.
    if inventory.usual_for(Language::OpenCl).next().is_some() {
        let platforms = inventory
            .platforms
            .iter()
            .filter(|it| it.devices.iter().any(|it| it.address.runtime == RuntimeKind::OpenCl));
        return platforms.map(|platform| examine_platform("OpenCL library", platform)).collect();
    }
    let folder = discovery::vendors_folder();
    let detail = format!("no driver is registered: {} has no .icd file", folder.display());
    finding(Condition::NoDriver, "OpenCL drivers", detail, INSTALL_DRIVER)
}

/// Examines the cards, the toolkits, and the compilers that the simulator needs.
pub fn examine_ptx(pool: &Pool, inventory: &Inventory) -> Vec<Finding> {
    let finding =
        |condition, subject: &str, detail: String| Finding { condition, subject: subject.into(), detail, cure: None };
    let cards = || inventory.usual_for(Language::Cuda).filter(|device| !device.is_simulator());
    let of_toolkit = |toolkit: &Toolkit| {
        let (subject, simulator) =
            (toolkit.nvcc.display().to_string(), Device { toolkit: Some(toolkit.clone()), ..Device::simulator() });
        match (launch_canary(&mut pool.session(&simulator)), cards().try_for_each(|card| check_driver(card, toolkit))) {
            (Err(error), _) => Finding {
                cure: Some("nvcc needs a g++ that it supports, and the headers of CUDA's runtime.".into()),
                ..finding(Condition::BrokenToolkit, &subject, error.in_full().replace('\n', " "))
            },
            (_, Err(error)) => finding(Condition::OldDriver, &subject, error.to_string()),
            _ => finding(
                Condition::Healthy,
                &subject,
                format!("nvcc {} compiles CUDA, and the simulator runs it", toolkit.version),
            ),
        }
    };
    let mut findings = Vec::from_iter(
        cards()
            .map(|card| finding(Condition::Healthy, &card.platform, format!("{}, up to {}", card.name, card.version))),
    );
    let broken_drivers = inventory.platforms.iter().filter(|platform| platform.name == CUDA_PLATFORM);
    findings.extend(broken_drivers.filter_map(|it| Some(finding(Condition::NoDevices, &it.name, it.problem.clone()?))));
    match &inventory.toolkits {
        Ok(toolkits) => findings.extend(toolkits.iter().map(of_toolkit)),
        Err(error) => findings.push(finding(Condition::NoCompiler, "nvcc", error.to_string())),
    }
    findings.push(match compilers::clang() {
        Some(clang) => {
            finding(Condition::Healthy, &clang.display().to_string(), "compiles OpenCL C for the simulator".into())
        }
        None => finding(Condition::NoCompiler, "clang", NO_CLANG.into()),
    });
    findings
}

fn ask(pool: &Pool, request: &Request) -> Result<(), WorkerError> {
    Process::start(pool, RuntimeKind::OpenCl, None)?.ask(request, pool.limits.start).map(drop)
}

/// `inventory` is what every other command finds.
fn examine_driver(pool: &Pool, driver: &RegisteredDriver, inventory: &Inventory) -> Vec<Finding> {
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
    let found = ask(pool, &Request::LoadDriver(library.clone()))
        .and_then(|()| discovery::platforms(pool, RuntimeKind::OpenCl, Some(library)));
    match found {
        Err(error) if error.killed_worker() => {
            finding(Condition::DriverCrashes, format!("{library}: {error}"), crash_cure(&driver.origin))
        }
        Err(error) => broken(error.to_string()),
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
    let cause = NoDevicesCause::of(&platform.name);
    let (condition, detail, cure) = match &platform.problem {
        None => {
            let detail = format!("{}: {}", counted(names.len(), "device"), names.join(", "));
            (Condition::Healthy, detail, None)
        }
        Some(problem) if *problem == cause.to_string() => {
            let cure = match cause {
                NoDevicesCause::RusticlIsOff => "Set RUSTICL_ENABLE, for example `export RUSTICL_ENABLE=llvmpipe`.",
                NoDevicesCause::UnwritablePoclCache(..) => "Set POCL_CACHE_DIR to a folder that you may write to.",
                NoDevicesCause::NoHardware => {
                    "If you have such hardware, check its kernel module, and that you may open it \
                     (groups `render` and `video`; a container needs the device passed in). For the \
                     CPU, install PoCL (`pocl-opencl-icd`)."
                }
            };
            (Condition::NoDevices, problem.clone(), Some(cure.into()))
        }
        Some(problem) => (Condition::DriverCrashes, problem.clone(), Some(crash_cure(origin))),
    };
    let (subject, detail) = (origin.into(), format!("{}: {detail}", platform.name));
    Finding { condition, subject, detail, cure }
}

/// The error for which a run should give up on the session's device, if there is one. After several
/// workers have died in a row, this tries a kernel so simple that it cannot be at fault.
pub fn reason_to_give_up(session: &mut Session) -> Option<WorkerError> {
    const DEATHS_BEFORE_DOUBT: u32 = 4;
    if session.deaths_in_a_row() < DEATHS_BEFORE_DOUBT {
        return None;
    }
    launch_canary(session).err().filter(|error| *error != WorkerError::Cancelled)
}

fn launch_canary(session: &mut Session) -> Result<(), WorkerError> {
    let source = match session.device().language() {
        Language::OpenCl => "kernel void clarith_canary(global uchar *out) { *out = 1; }",
        Language::Cuda => "__global__ void clarith_canary(char *out) { *out = 1; }",
    };
    let launch = Launch::linear("clarith_canary", vec![Argument::output(1, 0)], 1, 1);
    session.launch(&Program::from_source(source.into(), Default::default()), launch).map(drop)
}
