//! Oclgrind is a simulated OpenCL device that reports invalid accesses to memory. This module finds it, and
//! reads its reports from what a worker printed.

use std::env;
use std::path::PathBuf;

use crate::device::{Device, RuntimeKind};
use crate::discovery;
use crate::worker::{Mistake, Pool, Session};

const LIBRARY: &str = "liboclgrind-rt-icd.so";

/// Oclgrind starts a message so for an index past one row of an array, which compilers emit themselves.
/// An access outside the whole variable gets a message of its own.
const HARMLESS: &str = "Index (";

pub fn is(device: &Device) -> bool {
    device.platform == "Oclgrind"
}

/// Packages do not register Oclgrind with the loader, so its library is looked for beside its program.
pub fn library() -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let folders = env::split_paths(&path).filter(|bin| bin.join("oclgrind").is_file());
    let mut candidates =
        folders.flat_map(|bin| ["../lib/oclgrind", "../lib", "../lib64"].map(|lib| bin.join(lib).join(LIBRARY)));
    candidates.find(|library| library.is_file())
}

/// Oclgrind's device, if it is installed.
pub fn find(pool: &Pool) -> Option<Device> {
    let library = library()?;
    let platforms = discovery::platforms(pool, RuntimeKind::OpenCl, library.to_str()).ok()?;
    platforms.into_iter().flat_map(|platform| platform.devices).find(is)
}

/// What Oclgrind found wrong with the session's last launch, if the session is on Oclgrind.
pub fn complaint(session: &mut Session) -> Option<Mistake> {
    if !is(session.device()) || session.printed().is_empty() {
        return None;
    }
    // Oclgrind falls silent for good after a thousand messages.
    session.restart();
    first_complaint(session.printed()).map(Mistake::SeenByOclgrind)
}

/// Each of Oclgrind's messages is one line, followed by a line with the kernel's name.
fn first_complaint(printed: &str) -> Option<String> {
    let lines = Vec::from_iter(printed.lines());
    let is_complaint = |pair: &&[&str]| pair[1].starts_with("\tKernel: ") && !pair[0].starts_with(HARMLESS);
    lines.windows(2).find(is_complaint).map(|pair| pair[0].trim().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_invalid_access_is_a_complaint() {
        let index = "\nIndex (8) exceeds static array size (8)\n\tKernel: k\n\tEntity: Global(0,0,0)\n";
        let write = "Invalid write of size 4 at private memory address 0x100000020";
        assert_eq!(first_complaint(&format!("printed by the kernel\n{index}")), None);
        assert_eq!(first_complaint(&format!("{index}\n{write}\n\tKernel: k\n")).as_deref(), Some(write));
    }
}
