//! The files of a check, as the text that comes before its harness.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::folders::{folder_of, is_ordinary_file};
use super::{PRAGMA_ONCE, headers, line_marker, may_read_files};
use crate::files::{self, FileError};

/// A compiler checks a function with internal linkage, and makes code for it only if it is called.
/// OpenCL C has no `static` kernels, and a plain function cannot have all that a kernel can, such as
/// `local` variables. A compiler that does not know the attribute ignores it.
const KERNELS_BECOME_INTERNAL: &str = "#define kernel kernel __attribute__((internal_linkage, unused))
#define __kernel __kernel __attribute__((internal_linkage, unused))
";
const KERNELS_AS_USUAL: &str = "#undef kernel\n#undef __kernel\n";

/// The files' text in order, marked so that the compiler names their own lines.
pub fn joined_files(paths: &[PathBuf]) -> Result<String, FileError> {
    paths.iter().map(|path| text_or_include(path)).collect()
}

/// The same for OpenCL C, where the files' own kernels are compiled only if the harness calls them.
pub fn joined_without_unused_kernels(paths: &[PathBuf]) -> Result<String, FileError> {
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

/// Only as an include does a file's `#pragma once` hold, or its own folder come before those of the
/// other files. Any other file is written out, so that its program can be cached.
fn text_or_include(path: &Path) -> Result<String, FileError> {
    let text = files::read_text(path)?;
    let absolute = std::path::absolute(path).map_err(|cause| FileError::reading(path, cause))?;
    let name = absolute.to_str().filter(|name| !name.contains(['"', '\n']) && is_ordinary_file(path));
    Ok(match name.filter(|_| may_read_files(&text) || PRAGMA_ONCE.is_match(&text)) {
        Some(name) => format!("#include \"{name}\"\n"),
        None => line_marker(1, &path.to_string_lossy()) + &text + "\n\n",
    })
}
