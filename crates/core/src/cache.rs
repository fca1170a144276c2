//! A cache of program binaries on disk, which saves compiling the same program again. It keeps the results of searches too.
//!
//! An entry is found by a hash of the program and of everything about the driver that could change the
//! code it makes. A stale hit would hide the very regression that the user is looking for, so any doubt
//! counts as a miss. Trouble with the cache's folder is a miss too: the cache never fails a run.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::build_options::BuildOptions;
use crate::device::Device;
use crate::program::Program;
use crate::{files, os};

/// Variables of shells, terminals and CI systems, which change between runs and which no driver
/// reads. All others are part of the key, since we cannot know every driver's own.
const UNRELATED_VARIABLES: [&str; 9] =
    ["_", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "NO_COLOR", "HOSTNAME", "WINDOWID"];
const UNRELATED_PREFIXES: [&str; 14] = [
    "TERM",
    "TMUX",
    "SSH_",
    "XDG_SESSION_",
    "DBUS_",
    "CI_",
    "GITHUB_",
    "GITLAB_",
    "RUNNER_",
    "ACTIONS_",
    "SLURM_",
    "CARGO_",
    "PYTEST_",
    "HYPERFINE_",
];

/// Files, each with a value that changes whenever the file does.
type FileStamps = Vec<(PathBuf, [u64; 4])>;

fn stamps(paths: &BTreeSet<PathBuf>) -> Option<FileStamps> {
    paths.iter().map(|path| Some((path.clone(), stamp(path)?))).collect()
}

/// A folder's stamp is a hash of the names in it, since a new header may hide one that was found further along the
/// include path. Names that are surely no header's are left out, so that writing a report there changes nothing.
fn stamp(path: &Path) -> Option<[u64; 4]> {
    const NOT_HEADERS: [&str; 8] = ["json", "xml", "csv", "txt", "md", "log", "toml", "info"];
    let Ok(entries) = fs::read_dir(path) else {
        return os::file_stamp(path);
    };
    let may_be_header =
        |name: &PathBuf| !name.extension().is_some_and(|it| NOT_HEADERS.iter().any(|ending| it == *ending));
    let names = BTreeSet::from_iter(entries.flatten().map(|entry| entry.file_name().into()).filter(may_be_header));
    let hash = blake3::hash(format!("{names:?}").as_bytes());
    Some(std::array::from_fn(|word| u64::from_le_bytes(hash.as_bytes().as_chunks().0[word])))
}

/// A hash of everything about a driver that could change the code it makes.
pub(crate) struct DriverFingerprint(blake3::Hash);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct CacheKey(blake3::Hash);

/// The environment variables that a driver or a compiler might read.
fn variables() -> BTreeSet<(OsString, OsString)> {
    let is_related = |(name, _): &(OsString, OsString)| {
        let name = name.to_string_lossy();
        !UNRELATED_VARIABLES.contains(&&*name) && !UNRELATED_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    };
    std::env::vars_os().filter(is_related).collect()
}

impl CacheKey {
    /// For one run of a compiler whose programs are the `tools`. `request` is all that it is asked to do.
    pub fn of_compilation(tools: &BTreeSet<PathBuf>, request: &impl Serialize) -> Option<Self> {
        let identity = postcard::to_stdvec(&(stamps(tools)?, variables(), request)).ok()?;
        Some(Self(blake3::hash(&identity)))
    }
}

impl DriverFingerprint {
    /// `None` if the driver cannot be identified for certain. `libraries` are those that its worker has loaded.
    pub fn of(device: &Device, libraries: &BTreeSet<PathBuf>) -> Option<Self> {
        let variables = variables();
        // Drivers take extra options from variables, and those may name a file that has since changed.
        if variables.iter().any(|(_, value)| BuildOptions::from(&*value.to_string_lossy()).may_read_files()) {
            return None;
        }
        let names =
            [&device.name, &device.platform_version, &device.version, &device.driver_version, &device.extensions];
        let identity = postcard::to_stdvec(&(names, stamps(libraries)?, variables)).ok()?;
        Some(Self(blake3::hash(&identity)))
    }

    pub fn key(&self, program: &Program) -> Option<CacheKey> {
        let key = || CacheKey(blake3::keyed_hash(self.0.as_bytes(), program.id().as_bytes()));
        program.is_cacheable().then(key)
    }
}

#[derive(Serialize, Deserialize)]
struct CacheEntry {
    /// The files and folders that the build read. For a driver those are its libraries, including any compiler that it
    /// loaded only when it first had to build.
    read: FileStamps,
    #[serde(with = "serde_bytes")]
    binary: Vec<u8>,
}

#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    max_bytes: u64,
    hits: AtomicUsize,
}

impl Cache {
    pub fn new(folder: PathBuf, max_bytes: u64) -> Self {
        Self { folder, max_bytes, hits: AtomicUsize::new(0) }
    }

    /// How many programs have been loaded instead of compiled.
    pub fn hits(&self) -> usize {
        self.hits.load(Ordering::Relaxed)
    }

    pub(crate) fn count_hit(&self) {
        self.hits.fetch_add(1, Ordering::Relaxed);
    }

    fn path(&self, key: CacheKey) -> PathBuf {
        self.folder.join(format!("{}.program", key.0))
    }

    pub(crate) fn load(&self, key: CacheKey) -> Option<Vec<u8>> {
        let bytes = files::read_bytes(&self.path(key), self.max_bytes).ok()?;
        let (checksum, body) = bytes.split_first_chunk::<32>()?;
        if blake3::keyed_hash(key.0.as_bytes(), body) != *checksum {
            return None;
        }
        let CacheEntry { read, binary } = postcard::from_bytes(body).ok()?;
        if read.iter().any(|(path, then)| stamp(path) != Some(*then)) {
            return None;
        }
        let _ = File::open(self.path(key)).and_then(|file| file.set_modified(SystemTime::now()));
        Some(binary)
    }

    /// Whether the key has been asked about or stored before. Asking leaves an empty file as a marker.
    pub(crate) fn has_seen(&self, key: CacheKey) -> bool {
        let _ = fs::create_dir_all(&self.folder);
        let marked = File::create_new(self.path(key));
        marked.is_err_and(|error| error.kind() == std::io::ErrorKind::AlreadyExists)
    }

    pub(crate) fn store(&self, key: CacheKey, read: &BTreeSet<PathBuf>, binary: Vec<u8>) {
        let entry = stamps(read).map(|read| CacheEntry { read, binary });
        if let Some(Ok(body)) = entry.as_ref().map(postcard::to_stdvec) {
            let checksum = blake3::keyed_hash(key.0.as_bytes(), &body);
            let _ = files::write_atomically(&self.path(key), [checksum.as_bytes(), &body[..]].concat());
        }
    }

    /// The result of some `work` of clarith's own, which must depend on nothing but the `request`.
    pub fn remembered<T: Serialize + DeserializeOwned, E>(
        &self,
        request: &impl Serialize,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let key = std::env::current_exe().ok().and_then(|own| CacheKey::of_compilation(&[own].into(), request));
        if let Some(result) = key.and_then(|key| postcard::from_bytes(&self.load(key)?).ok()) {
            return Ok(result);
        }
        let result = work()?;
        if let Some((key, bytes)) = key.zip(postcard::to_stdvec(&result).ok()) {
            self.store(key, &BTreeSet::new(), bytes);
        }
        Ok(result)
    }

    pub(crate) fn forget(&self, key: CacheKey) {
        let _ = fs::remove_file(self.path(key));
    }

    /// Removes the least recently used entries until the rest fit.
    pub fn trim(&self) {
        const BLOCK_BYTES: u64 = 4096;
        let listing = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut entries: Vec<_> = listing
            .filter(|entry| entry.path().extension().is_some_and(|ending| ending == "program"))
            .filter_map(|entry| {
                let file = entry.metadata().ok()?;
                Some((file.modified().ok()?, file.len().max(BLOCK_BYTES), entry.path()))
            })
            .collect();
        entries.sort();
        let mut kept = 0;
        for (_, size, path) in entries.iter().rev() {
            kept += size;
            if kept > self.max_bytes {
                let _ = fs::remove_file(path);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(name: &str) -> CacheKey {
        CacheKey(blake3::hash(name.as_bytes()))
    }

    #[test]
    fn a_damaged_or_misplaced_entry_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path().into(), 1 << 20);
        cache.store(key("a"), &BTreeSet::new(), vec![1, 2, 3]);
        assert_eq!(cache.load(key("a")), Some(vec![1, 2, 3]));

        let mut bytes = fs::read(cache.path(key("a"))).unwrap();
        fs::write(cache.path(key("b")), &bytes).unwrap();
        assert_eq!(cache.load(key("b")), None);
        *bytes.last_mut().unwrap() ^= 1;
        fs::write(cache.path(key("a")), bytes).unwrap();
        assert_eq!(cache.load(key("a")), None);
    }

    #[test]
    fn a_replaced_compiler_library_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path().into(), 1 << 20);
        let library = folder.path().join("libcompiler.so");
        fs::write(&library, "old").unwrap();
        cache.store(key("a"), &BTreeSet::from([library.clone()]), vec![1]);
        assert!(cache.load(key("a")).is_some());
        files::write_atomically(&library, "new").unwrap();
        assert_eq!(cache.load(key("a")), None);
    }

    #[test]
    fn trimming_keeps_what_was_used_last() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path().into(), 25_000);
        for name in ["a", "b", "c"] {
            cache.store(key(name), &BTreeSet::new(), vec![0; 10_000]);
            let file = File::open(cache.path(key(name))).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        cache.load(key("a"));
        cache.load(key("c"));
        cache.trim();
        let kept = ["a", "b", "c"].map(|name| cache.load(key(name)).is_some());
        assert_eq!(kept, [true, false, true]);
    }
}
