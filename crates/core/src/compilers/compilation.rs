//! Compiles a program to PTX, or PTX for a card, unless the result is already at hand.
//!
//! The cache knows a result by the compiler, the source, the options and the environment. It also keeps every header that
//! the compiler read and every folder that it looked in, and a change to any of those is a miss.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::tool::{Limits, Workspace};
use super::{CompileError, NO_CLANG, clang, nvcc};
use crate::build_options::BuildOptions;
use crate::cache::{Cache, CacheKey};
use crate::device::{Device, Toolkit};
use crate::includes::CompilerInput;

/// A worker that replaces a dead one needs its program again, and so does each experiment on a failure.
const RESULTS_KEPT: usize = 32;

/// How far below a folder of the include path a header's own folder is looked for.
const MAX_FOLDER_DEPTH: usize = 4;

#[derive(Clone)]
pub struct Compiled {
    pub code: Arc<[u8]>,
    pub log: String,
    pub is_cached: bool,
}

/// What a compiler made, and the files and folders that it depends on. Those are `None` if they are not known for sure.
type Made = (Compiled, Option<BTreeSet<PathBuf>>);

pub struct Compilations {
    cache: Option<Arc<Cache>>,
    /// The oldest first. Errors are kept too, since finding out why a call does not compile repeats some builds.
    recent: Vec<(CacheKey, Result<Compiled, CompileError>)>,
}

impl Compilations {
    pub fn new(cache: Option<Arc<Cache>>) -> Self {
        Self { cache, recent: Vec::new() }
    }

    /// nvcc compiles for a device that was chosen for CUDA, and clang for any other.
    pub fn compile_to_ptx(
        &mut self,
        source: &str,
        options: &BuildOptions,
        device: &Device,
        limits: Limits,
    ) -> Result<Compiled, CompileError> {
        let clang = || clang().ok_or(CompileError::Unavailable(NO_CLANG.into()));
        let tools = match &device.toolkit {
            Some(toolkit) => nvcc::files_of(toolkit),
            // The definitions of the built-ins are a part of clarith itself.
            None => {
                [clang()?.into(), std::env::current_exe()?].into_iter().filter(|it: &PathBuf| it.exists()).collect()
            }
        };
        let working_folder = std::env::current_dir().unwrap_or_default();
        let key = CacheKey::of_compilation(&tools, &(source, options, device.architecture, working_folder.as_os_str()));
        self.unless_known(key, || {
            let (started, workspace, input) =
                (SystemTime::now(), Workspace::new(limits)?, CompilerInput::new(source, options)?);
            let outcome = match &device.toolkit {
                Some(toolkit) => nvcc::compile_to_ptx(&workspace, toolkit, &input.source, &input.options, device),
                None => clang::compile_to_ptx(&workspace, clang()?, &input.source, &input.options),
            };
            let log = input.with_real_paths(&outcome.map_err(|error| input.with_real_paths_in(error))?);
            let mut ptx = input.with_real_paths(&workspace.read_text("program.ptx")?);
            // Messages name files as the user did. The simulator takes `debug` to mean that no optimiser has run.
            ptx = ptx
                .replace(&format!("\"{}/", working_folder.display()), "\"")
                .replace(&format!("\"{}\" \"", working_folder.display()), "\"");
            if !options.is_unoptimised() {
                ptx = ptx.replacen(", debug", "", 1);
            }
            let headers = headers_read(&workspace.read_text("program.d")?)
                .into_iter()
                .map(|it| input.with_real_paths(&it).into());
            let headers = BTreeSet::from_iter(
                headers.filter(|path: &PathBuf| !path.starts_with(workspace.path("")) && path.exists()),
            );
            let is_settled =
                |path: &PathBuf| path.metadata().and_then(|it| it.modified()).is_ok_and(|time| time < started);
            let has_options_file = options
                .arguments()
                .iter()
                .any(|it| it.starts_with('@') || it.starts_with("-optf") || it.starts_with("--options-file"));
            let is_sure = headers.iter().all(is_settled) && !has_options_file;
            let read = is_sure.then(|| &headers | &folders_searched(&headers, options));
            Ok((Compiled { code: ptx.into_bytes().into(), log, is_cached: false }, read))
        })
    }

    pub fn assemble(
        &mut self,
        ptx: &str,
        options: &BuildOptions,
        toolkit: &Toolkit,
        card: &Device,
        limits: Limits,
    ) -> Result<Compiled, CompileError> {
        self.unless_known(
            CacheKey::of_compilation(&nvcc::files_of(toolkit), &(ptx, options, card.architecture)),
            || {
                let code = nvcc::assemble(&Workspace::new(limits)?, toolkit, ptx, options, card)?.into();
                Ok((Compiled { code, log: String::new(), is_cached: false }, Some(BTreeSet::new())))
            },
        )
    }

    fn unless_known(
        &mut self,
        key: Option<CacheKey>,
        make: impl FnOnce() -> Result<Made, CompileError>,
    ) -> Result<Compiled, CompileError> {
        if let Some((_, outcome)) = self.recent.iter().find(|(known, _)| Some(*known) == key) {
            return outcome.clone();
        }
        let cache = self.cache.as_ref().zip(key);
        let outcome = match cache.and_then(|(cache, key)| cache.load(key)) {
            Some(code) => Ok(Compiled { code: code.into(), log: String::new(), is_cached: true }),
            None => make().map(|(compiled, read)| {
                cache
                    .zip(read)
                    .into_iter()
                    .for_each(|((cache, key), read)| cache.store(key, &read, compiled.code.to_vec()));
                compiled
            }),
        };
        if let (Some(key), Ok(_) | Err(CompileError::Rejected { .. })) = (key, &outcome) {
            self.recent.drain(..self.recent.len().saturating_sub(RESULTS_KEPT - 1));
            self.recent.push((key, outcome.clone()));
        }
        outcome
    }
}

impl CompilerInput {
    pub(crate) fn with_real_paths_in(&self, mut error: CompileError) -> CompileError {
        if let CompileError::Rejected { log, .. } = &mut error {
            *log = self.with_real_paths(log);
        }
        error
    }
}

/// The files in a rule for make, as `-MD` writes one.
fn headers_read(rule: &str) -> Vec<String> {
    // A space in a name has a backslash before it, and no name has a NUL.
    let rule = rule.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    rule.split_whitespace().map(|name| name.replace('\0', " ")).collect()
}

/// The folders in which a new file could take the place of one of the `headers`. Those are the headers' own folders and
/// the include path, and below them any folder that is named as in some header's path.
fn folders_searched(headers: &BTreeSet<PathBuf>, options: &BuildOptions) -> BTreeSet<PathBuf> {
    let names = HashSet::<_>::from_iter(headers.iter().flat_map(|header| header.iter()));
    let own_folders = headers.iter().filter_map(|header| header.parent()).map(Path::to_owned);
    let mut level = BTreeSet::from_iter(own_folders.chain(options.paths()));
    let mut folders = level.clone();
    for _ in 0..MAX_FOLDER_DEPTH {
        let entries = level.iter().flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten());
        level = entries
            .filter(|it| names.contains(&*it.file_name()))
            .map(|it| it.path())
            .filter(|it| it.is_dir() && folders.insert(it.clone()))
            .collect();
    }
    folders
}
