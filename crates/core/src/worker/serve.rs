//! The worker's side: answer requests until the parent goes.

use std::sync::{Arc, mpsc};
use std::{env, io, thread};

use super::WorkerError;
use super::protocol::{self, Reply, Request};
use crate::opencl::{self, OpenDevice, SharedMemory};
use crate::os;

/// Serves the parent on standard input. Returns only if there is no parent to serve.
pub fn serve() -> io::Error {
    let ends = os::take_parent_channel().and_then(|it| Ok((it.try_clone()?, it, os::take_shared_memory()?)));
    let (incoming, channel, mut shared) = match ends {
        Ok((incoming, channel, file)) => (incoming, channel, SharedMemory::new(file)),
        Err(error) => return error,
    };
    let (sender, requests) = mpsc::channel::<Request>();
    // Reading on its own thread notices the parent's death even while the driver hangs.
    thread::spawn(move || {
        while protocol::receive(&incoming).is_ok_and(|request| sender.send(request).is_ok()) {}
        os::kill_own_group()
    });
    let mut device = None;
    for request in requests {
        if protocol::send(&channel, &answer(request, &mut device, &mut shared)).is_err() {
            break;
        }
    }
    os::kill_own_group()
}

fn answer(request: Request, open: &mut Option<OpenDevice>, shared: &mut SharedMemory) -> Result<Reply, WorkerError> {
    let no_device = || WorkerError::Refused("no device is open".into());
    match request {
        Request::LoadLoader => opencl::load_loader().map(|()| Reply::Done),
        Request::LoadLibrary(name) => opencl::load_library(&name).map(|()| Reply::Done),
        Request::ListPlatforms => opencl::platform_names().map(Reply::PlatformNames),
        Request::DescribePlatform(index) => {
            let platform = opencl::describe_platform(index)?;
            serde_json::to_string(&platform).map(Reply::Platform).map_err(|_| WorkerError::garbled())
        }
        Request::Open { platform, device } => {
            *open = Some(OpenDevice::open(platform, device)?);
            Ok(Reply::Done)
        }
        Request::Build { slot, code, options, working_folder } => {
            let device = open.as_mut().ok_or_else(no_device)?;
            in_folder(working_folder, || device.build(slot, &code, &options)).map(|log| Reply::Built { log })
        }
        Request::FindKernel { slot, name } => {
            open.as_ref().ok_or_else(no_device)?.has_kernel(slot, &name).map(Reply::KernelExists)
        }
        Request::Export { slot } => {
            let binary = open.as_ref().ok_or_else(no_device)?.export(slot)?;
            Ok(Reply::Binary(binary.into()))
        }
        Request::Launch { slot, launch } => {
            open.as_ref().ok_or_else(no_device)?.launch(slot, Arc::unwrap_or_clone(launch), shared).map(Reply::Launched)
        }
    }
}

fn in_folder<T>(folder: Option<String>, work: impl FnOnce() -> Result<T, WorkerError>) -> Result<T, WorkerError> {
    let Some(folder) = folder else {
        return work();
    };
    let before = env::current_dir();
    env::set_current_dir(&folder)
        .map_err(|error| WorkerError::Refused(format!("cannot compile in {folder}: {error}")))?;
    let outcome = work();
    // If the earlier folder has been deleted, no driver can miss it.
    let _ = before.and_then(env::set_current_dir);
    outcome
}
