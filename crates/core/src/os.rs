//! The calls that are particular to Unix or to Linux: process groups, signals, descriptors and `/proc`.

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

pub use std::os::unix::fs::{FileExt, symlink as link};
pub use std::os::unix::net::UnixStream as Channel;

/// The folder in which OpenCL's loader looks for `.icd` files.
pub const VENDORS_FOLDER: &str = "/etc/OpenCL/vendors";

/// The permissions that a new file gets before the umask applies.
pub fn new_file_permissions() -> Permissions {
    Permissions::from_mode(0o666)
}

/// Our standard output or error, if `path` is the very file that it goes to.
pub fn standard_stream(path: &Path) -> Option<File> {
    let identity = |file: fs::Metadata| (file.dev(), file.ino());
    let wanted = identity(fs::metadata(path).ok()?);
    let streams = [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    streams
        .into_iter()
        .flatten()
        .map(File::from)
        .find(|stream| stream.metadata().is_ok_and(|it| identity(it) == wanted))
}

/// Whether `path` leads through a descriptor that is open already, as `/dev/fd/3` does.
pub fn names_descriptor(path: &Path) -> bool {
    const MAX_LINKS: usize = 40;
    let followed = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let is_descriptor = |link: PathBuf| {
        let folder = link.parent().and_then(|folder| fs::canonicalize(folder).ok());
        folder.is_some_and(|it| it.ends_with("fd") && (it.starts_with("/proc") || it.starts_with("/dev")))
    };
    std::iter::successors(Some(path.to_owned()), followed).take(MAX_LINKS).any(is_descriptor)
}

/// A running worker, as its parent holds it.
pub struct WorkerHandle {
    pub child: Child,
    pub channel: Channel,
    /// Its standard output and error together. Reading never blocks.
    pub printed: Channel,
}

#[cfg(target_os = "linux")]
pub fn nameless_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("clarith", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

#[cfg(not(target_os = "linux"))]
pub use tempfile::tempfile as nameless_file;

/// Starts a worker with the protocol on its standard input, a two-way socket, and the shared
/// memory on its standard output. It leads a process group, so Ctrl-C passes it by and a
/// kill also reaches any linker that its driver started.
pub fn spawn_worker(mut command: Command, shared: &File) -> io::Result<WorkerHandle> {
    let (channel, their_channel) = Channel::pair()?;
    let (printed, their_output) = Channel::pair()?;
    printed.set_nonblocking(true)?;
    let child = command
        .stdin(OwnedFd::from(their_channel))
        .stdout(shared.try_clone()?)
        .stderr(OwnedFd::from(their_output))
        .process_group(0)
        .spawn()?;
    Ok(WorkerHandle { child, channel, printed })
}

/// A command for a tool that bad input can make use endless memory or write without end. Both are limited where the
/// system can do that. The tool leads a process group, so [`kill_group`] ends its children too.
pub fn confined_command(program: &Path, memory_mib: u64, file_mib: u64) -> Command {
    let (memory_kib, file_blocks) = (memory_mib << 10, file_mib << 11);
    let script = format!(r#"ulimit -v {memory_kib} 2>/dev/null; ulimit -f {file_blocks} 2>/dev/null; exec "$0" "$@""#);
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &script]).arg(program).process_group(0);
    command
}

/// In a worker: takes the protocol off standard input, out of reach of the driver's children.
pub fn take_parent_channel() -> io::Result<Channel> {
    let channel = Channel::from(io::stdin().as_fd().try_clone_to_owned()?);
    channel.peer_addr()?;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    Ok(channel)
}

/// In a worker: takes the shared memory off standard output, which then goes where its errors go.
pub fn take_shared_memory() -> io::Result<File> {
    let shared = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok(shared.into())
}

/// Kills a child that leads a process group, and everything that it started.
pub fn kill_group(child: &Child) {
    // An error means that the group is gone already.
    let _ = rustix::process::kill_process_group(Pid::from_child(child), Signal::KILL);
}

/// In a worker: ends the worker and its children at once, whatever the driver's threads are doing.
pub fn kill_own_group() -> ! {
    let _ = rustix::process::kill_process_group(rustix::process::getpid(), Signal::KILL);
    std::process::exit(1)
}

/// Sleeps until the worker replies or prints, for at most `limit`. True if it replied.
pub fn reply_is_ready(worker: &WorkerHandle, limit: Duration) -> bool {
    let mut watched = [&worker.channel, &worker.printed].map(|end| PollFd::new(end, PollFlags::IN));
    let limit = Timespec::try_from(limit).unwrap_or_default();
    rustix::event::poll(&mut watched, Some(&limit)).is_ok() && !watched[0].revents().is_empty()
}

/// Whether a signal such as SIGSTOP holds the child.
pub fn is_stopped(child: &Child) -> bool {
    let options = WaitIdOptions::STOPPED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    matches!(rustix::process::waitid(WaitId::Pid(Pid::from_child(child)), options), Ok(Some(_)))
}

/// Whether a process ended by a signal that users, schedulers and the out-of-memory killer send.
/// Faulty code raises other signals, such as SIGSEGV and SIGABRT.
pub fn was_killed_from_outside(status: ExitStatus) -> bool {
    let sent = [Signal::KILL, Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT, Signal::USR1, Signal::USR2];
    sent.into_iter().any(|signal| status.signal() == Some(signal.as_raw()))
}

/// How a process ended, as in `SIGSEGV (signal 11)` or `exit code 3`.
pub fn describe_exit(status: ExitStatus) -> String {
    match (status.signal(), status.code()) {
        (Some(signal), _) => {
            let name = signal_hook::low_level::signal_name(signal).unwrap_or("a signal");
            format!("{name} (signal {signal})")
        }
        (None, code) => format!("exit code {}", code.unwrap_or_default()),
    }
}

/// The shared libraries that a process has loaded, where the system tells.
pub fn loaded_libraries(child: &Child) -> Option<BTreeSet<PathBuf>> {
    let mut maps = String::new();
    let mut file = File::open(format!("/proc/{}/maps", child.id())).ok()?;
    file.read_to_string(&mut maps).ok()?;
    // PoCL loads each kernel that it compiles, as `NAME/SIZES/NAME.so`. Those are not the driver.
    let is_kernel = |path: &Path| path.ancestors().nth(2).and_then(Path::file_name) == path.file_stem();
    let libraries = maps
        .lines()
        .filter(|line| line.split(' ').nth(1).is_some_and(|access| access.contains('x')))
        .filter_map(|line| Some(Path::new(&line[line.find('/')?..])))
        .filter(|path| path.to_string_lossy().contains(".so") && !is_kernel(path));
    Some(libraries.map(PathBuf::from).collect())
}

/// A value that changes whenever the file is replaced or written, even if its date is then set back.
pub fn file_stamp(path: &Path) -> Option<[u64; 4]> {
    let file = fs::metadata(path).ok()?;
    Some([file.ino(), file.size(), file.ctime() as u64, file.ctime_nsec() as u64])
}
