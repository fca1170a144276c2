//! The files that a user gives to `check`, joined into one text to which a kernel can be appended.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clarith_lang::{Language, cuda};
use regex::Regex;

use super::directives::{PRAGMA_ONCE, line_marker, may_read_files};
use super::headers;
use crate::files::{self, FileError};
use crate::os;

/// A compiler checks a function with internal linkage, and makes code for it only if it is called.
/// OpenCL C has no `static` kernels, and a plain function cannot have all that a kernel can, such as
/// `local` variables. A compiler that does not know the attribute ignores it.
const KERNELS_BECOME_INTERNAL: &str = "#define kernel kernel __attribute__((internal_linkage, unused))
#define __kernel __kernel __attribute__((internal_linkage, unused))
";
const KERNELS_AS_USUAL: &str = "#undef kernel\n#undef __kernel\n";

/// The files' text in order, marked so that the compiler names their own lines.
fn joined_files(paths: &[PathBuf]) -> Result<String, FileError> {
    paths.iter().map(|path| text_or_include(path)).collect()
}

/// The text that a check's kernel follows.
pub fn checked_source(paths: &[PathBuf], language: Language) -> Result<String, FileError> {
    match language {
        Language::OpenCl => joined_without_unused_kernels(paths),
        Language::Cuda => Ok(format!("{}{}", cuda::PRELUDE, joined_files(paths)?)),
    }
}

/// The files' own kernels are compiled only if something calls them.
fn joined_without_unused_kernels(paths: &[PathBuf]) -> Result<String, FileError> {
    static AS_ARGUMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[(,]\s*(__)?kernel\s*[,)]").expect("a valid pattern"));
    let joined = joined_files(paths)?;
    let folders = Vec::from_iter(paths.iter().filter_map(|path| folder_of(path).ok()));
    let headers = headers::reachable(&joined, "", &folders);
    let texts = || headers.iter().map(|header| &header.text).chain([&joined]);
    // In `JOIN(sum_, kernel)` the word is a part of a name, which a macro would spoil.
    let may_be_pasted = texts().any(|text| text.contains("##")) && texts().any(|text| AS_ARGUMENT.is_match(text));
    let may_have_kernels = joined.contains("kernel") || may_read_files(&joined);
    Ok(match may_have_kernels && !may_be_pasted {
        true => format!("{KERNELS_BECOME_INTERNAL}{joined}{KERNELS_AS_USUAL}"),
        false => joined,
    })
}

/// A file is included by name if it has `#pragma once` or includes of its own. Only then does the pragma
/// hold, and its folder come before those of the other files. Any other file is written out, so that the
/// program can be cached.
fn text_or_include(path: &Path) -> Result<String, FileError> {
    let text = files::read_text(path)?;
    let absolute = std::path::absolute(path).map_err(|cause| FileError::reading(path, cause))?;
    let name = absolute.to_str().filter(|name| !name.contains(['"', '\n']) && is_ordinary_file(path));
    Ok(match name.filter(|_| may_read_files(&text) || PRAGMA_ONCE.is_match(&text)) {
        Some(name) => format!("#include \"{name}\"\n"),
        None => line_marker(1, &path.to_string_lossy()) + &text + "\n\n",
    })
}

/// False for a pipe, or a name such as `/dev/stdin`.
fn is_ordinary_file(path: &Path) -> bool {
    path.is_file() && !os::names_descriptor(path)
}

/// The folder in which a file's headers are looked for. For text that is piped in, that is the working folder.
pub(crate) fn folder_of(file: &Path) -> io::Result<PathBuf> {
    match is_ordinary_file(file) {
        true => std::path::absolute(file).map(|file| file.parent().unwrap_or(&file).into()),
        false => std::env::current_dir(),
    }
}
