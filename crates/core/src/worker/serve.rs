//! The worker's side of the protocol: a loop that answers each request by calling a runtime, until the
//! parent goes away.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};
use std::{env, io, thread};

use super::error::WorkerError;
use super::protocol::{self, Reply, Request};
use super::runtime::{self, Cuda, OpenCl, Runtime, SharedMemory, Simulated};
use crate::device::RuntimeKind;
use crate::os;

/// Serves the parent on standard input. Returns only if there is no parent to serve.
pub fn serve() -> io::Error {
    let ends = os::take_parent_channel().and_then(|it| Ok((it.try_clone()?, it, os::take_shared_memory()?)));
    let (incoming, channel, shared) = match ends {
        Ok(ends) => ends,
        Err(error) => return error,
    };
    let runtime = match protocol::receive(&incoming) {
        Ok(runtime) => runtime,
        Err(error) => return error,
    };
    let (sender, requests) = mpsc::channel::<Request>();
    // Reading on its own thread notices the parent's death even while the driver hangs.
    thread::spawn(move || {
        while protocol::receive(&incoming).is_ok_and(|request| sender.send(request).is_ok()) {}
        os::kill_own_group()
    });
    let shared = SharedMemory::new(shared);
    match runtime {
        RuntimeKind::OpenCl => answer_all::<OpenCl>(requests, &channel, shared),
        RuntimeKind::Cuda => answer_all::<Cuda>(requests, &channel, shared),
        RuntimeKind::Simulator => answer_all::<Simulated>(requests, &channel, shared),
    }
    os::kill_own_group()
}

fn answer_all<R: Runtime>(requests: mpsc::Receiver<Request>, channel: &os::Channel, shared: SharedMemory) {
    let mut server = Server::<R> { programs: HashMap::new(), device: None, shared };
    _ = requests.into_iter().try_for_each(|request| protocol::send(channel, &server.answer(request)));
}

/// What a worker keeps between requests.
struct Server<R: Runtime> {
    /// The keys are the slots that the parent chose.
    programs: HashMap<usize, R::Program>,
    device: Option<R>,
    shared: SharedMemory,
}

impl<R: Runtime> Server<R> {
    fn answer(&mut self, request: Request) -> Result<Reply, WorkerError> {
        let device = || self.device.as_ref().ok_or_else(|| WorkerError::Refused("no device is open".into()));
        let program =
            |slot| self.programs.get(&slot).ok_or_else(|| WorkerError::Refused("the program is not built".into()));
        Ok(match request {
            Request::LoadRuntime => R::load().map(|()| Reply::Done)?,
            Request::LoadDriver(library) => runtime::load_driver(&library).map(|()| Reply::Done)?,
            Request::ListPlatforms => Reply::PlatformNames(R::platform_names()?),
            Request::DescribePlatform(index) => {
                let json = serde_json::to_string(&R::describe_platform(index)?);
                Reply::Platform(json.map_err(|_| WorkerError::garbled())?)
            }
            Request::Open { platform, device } => {
                self.device = Some(R::open(platform, device)?);
                Reply::Done
            }
            Request::Build { slot, code, options, working_folder } => {
                let (built, log) = in_folder(working_folder, || device()?.build(&code, &options))?;
                self.programs.insert(slot, built);
                Reply::Built { log }
            }
            Request::FindKernel { slot, name } => Reply::KernelExists(device()?.has_kernel(program(slot)?, &name)?),
            Request::Export { slot } => Reply::Binary(device()?.export(program(slot)?)?.into()),
            Request::Launch { slot, launch, limit } => {
                let shared = self.shared.bytes(launch.shared_bytes())?;
                Reply::Launched(device()?.launch(program(slot)?, Arc::unwrap_or_clone(launch), shared, limit)?)
            }
        })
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
    // Going back fails if the earlier folder has been deleted, and then no driver can need it.
    let _ = before.and_then(env::set_current_dir);
    outcome
}
