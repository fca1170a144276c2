//! From the names on a command line to suites, each with an id of its own.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use clarith_core::files;
use clarith_text::{quoted, suggestion};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::description;
use super::embedded::{embedded, embedded_names, runs_by_default};
use super::load::{Detail, load_in};
use super::model::{Code, Suite, has_extension};

/// Folders of a piglit tree, and the groups that piglit puts their files in.
const PIGLIT_GROUPS: [(&str, &str); 3] = [
    ("/tests/cl/program/build/", "program@build"),
    ("/tests/cl/program/execute/", "program@execute"),
    ("/generated_tests/cl/", "program@execute"),
];

/// A name that gave no suite. It is reported as one case, and does not stop the others.
#[derive(Clone, Debug)]
pub struct Unreadable {
    pub id: String,
    pub name: String,
    pub message: String,
}

pub type Loaded = Result<Suite, Unreadable>;

enum Found {
    Embedded(&'static str),
    /// `searched` means that the file was found in a folder, and was not named itself.
    File {
        path: PathBuf,
        real: PathBuf,
        searched: bool,
    },
    Nothing {
        name: String,
        message: String,
    },
}

pub fn is_suite_file(path: &Path) -> bool {
    // Most `.cu` and `.ptx` files in a project are ordinary sources, so one counts only if it has a description.
    let has_description = || files::read_text(path).is_ok_and(|text| description::locate(&text) != Ok(None));
    has_extension(path, "cl")
        || has_extension(path, "program_test")
        || ((has_extension(path, "cu") || has_extension(path, "ptx")) && has_description())
}

/// Loads embedded suites, files and folders. With no names, the embedded suites that run by default.
pub fn find(names: &[PathBuf]) -> Vec<Loaded> {
    find_in(Detail::Whole, names)
}

pub fn find_in(detail: Detail, names: &[PathBuf]) -> Vec<Loaded> {
    let mut found: Vec<Found> = match names {
        [] => embedded_names().into_iter().filter(|name| runs_by_default(name)).map(Found::Embedded).collect(),
        _ => names.iter().flat_map(|name| expand(name)).collect(),
    };
    let mut seen = HashSet::new();
    found.retain(|found| match found {
        Found::Embedded(name) => seen.insert(PathBuf::from(name)),
        Found::File { real, .. } => seen.insert(real.clone()),
        Found::Nothing { .. } => true,
    });
    let load = |(found, id): (&Found, String)| {
        let (name, suite) = match found {
            Found::Embedded(name) => ((*name).into(), embedded(name)?.map_err(|error| error.to_string())),
            Found::File { path, .. } => {
                (path.display().to_string(), load_in(detail, path, &id).map_err(|error| error.to_string()))
            }
            Found::Nothing { name, message } => (name.clone(), Err(message.clone())),
        };
        Some(suite.map_err(|message| Unreadable { id, name, message }))
    };
    let loaded: Vec<_> = found.par_iter().zip(ids(&found)).map(load).collect();

    // A source that a description in the folder names is that suite's program, not another suite.
    let named_program = |suite: &Suite| match &suite.code {
        Code::Source(source) if source.origin != suite.name => fs::canonicalize(&source.origin).ok(),
        _ => None,
    };
    let programs: HashSet<_> = loaded.iter().flatten().flatten().filter_map(named_program).collect();
    let is_program = |found: &Found, loaded: &Option<Loaded>| {
        matches!(found, Found::File { real, searched: true, .. } if programs.contains(real))
            && matches!(loaded, Some(Ok(suite)) if suite.cases.is_empty() && suite.title.is_none())
    };
    found.iter().zip(loaded).filter(|(found, loaded)| !is_program(found, loaded)).filter_map(|(_, it)| it).collect()
}

fn expand(name: &Path) -> Vec<Found> {
    let nothing = |path: &Path, message| Found::Nothing { name: path.display().to_string(), message };
    let file = |path: &Path, searched| {
        let real = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        Found::File { path: path.into(), real, searched }
    };
    let word = name.to_string_lossy();
    if let Some(embedded) = embedded_names().into_iter().find(|known| *known == word) {
        return vec![Found::Embedded(embedded)];
    }
    if matches!(name.try_exists(), Ok(false)) {
        let help = suggestion(&word, embedded_names()).unwrap_or("`clarith list` names the embedded suites".into());
        return vec![nothing(name, format!("{} is no file, folder or embedded suite; {help}", quoted(&word)))];
    }
    if !name.is_dir() {
        return vec![file(name, false)];
    }
    let is_hidden =
        |entry: &walkdir::DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries =
        WalkDir::new(name).follow_links(true).sort_by_file_name().into_iter().filter_entry(|it| !is_hidden(it));
    let found: Vec<_> = entries
        .filter_map(|entry| match entry {
            Ok(entry) => (entry.file_type().is_file() && is_suite_file(entry.path())).then(|| file(entry.path(), true)),
            // A link back to a folder that is being searched leads to nothing new.
            Err(error) if error.loop_ancestor().is_some() => None,
            Err(error) => error
                .path()
                .filter(|path| is_suite_file(path) || path.is_dir())
                .map(|path| nothing(path, error.to_string())),
        })
        .collect();
    match found.is_empty() {
        true => vec![nothing(
            name,
            format!("{} holds no .cl or .program_test file, and no .cu file with a description", quoted(&word)),
        )],
        false => found,
    }
}

/// A file's stem, with as many of its folders, and then its extension, as tell it from the others.
fn ids(found: &[Found]) -> Vec<String> {
    let id = |found: &Found, detail: usize| match found {
        Found::Embedded(name) => (*name).into(),
        Found::File { path, real, .. } => {
            let path = std::path::absolute(path).unwrap_or_else(|_| real.clone());
            piglit_id(&path).or(piglit_id(real)).filter(|_| detail == 0).unwrap_or_else(|| file_id(real, detail))
        }
        Found::Nothing { name, .. } => name.clone(),
    };
    let mut details = vec![0; found.len()];
    loop {
        let ids: Vec<String> =
            found.iter().zip(&details).map(|(found, &detail)| id(found, detail).replace(',', "-")).collect();
        let mut uses: HashMap<&str, usize> = HashMap::new();
        ids.iter().for_each(|id| *uses.entry(id).or_default() += 1);
        let mut changed = false;
        for ((found, detail), id) in found.iter().zip(&mut details).zip(&ids) {
            if uses[id.as_str()] > 1 && matches!(found, Found::File { real, .. } if *detail < 2 * real.iter().count()) {
                (*detail, changed) = (*detail + 1, true);
            }
        }
        if !changed {
            return ids;
        }
    }
}

/// As `detail` rises from 0, the id of `x/a.cl` is `a`, then `a.cl`, then `x@a`, and so on.
fn file_id(path: &Path, detail: usize) -> String {
    let name = if detail % 2 == 1 { path.file_name() } else { path.file_stem() };
    let folders = path.iter().skip(1).collect::<Vec<_>>().into_iter().rev().skip(1).take(detail / 2).rev();
    Vec::from_iter(folders.chain(name).map(|part| part.to_string_lossy())).join("@")
}

/// The name that deqp-runner gives to a file of piglit's.
fn piglit_id(path: &Path) -> Option<String> {
    let path = path.with_extension("");
    let path = path.to_str()?;
    let (folder, group, rest) =
        PIGLIT_GROUPS.iter().find_map(|(folder, group)| Some((folder, group, path.rsplit_once(folder)?.1)))?;
    let (first, stem) = (rest.split('/').next()?, rest.rsplit('/').next()?);
    let subgroup = (first != rest && !folder.ends_with("execute/")).then_some(first);
    Some(Vec::from_iter([Some(*group), subgroup, Some(stem)].into_iter().flatten()).join("@").to_lowercase())
}
