//! Replacing each `#include` of a program with the file's text, so that a reproducer needs no other file.
//! Macros and comments stay as they are.
//!
//! The preprocessor says which `#include` lines are acted on and which file each brings in. Its
//! output is read only for that, and the text comes from the files themselves.

use std::error::Error;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::build_options::BuildOptions;
use crate::device::Device;
use crate::files::FileError;
use crate::include_path::IncludePath;
use crate::includes::{PRAGMA_ONCE, working_folder};
use crate::preprocess::preprocess;
use crate::{files, kernels};

/// A file that the preprocessor is in.
struct OpenFile {
    /// This is empty for files that are not to be written: built-in ones, and the insides of the library.
    lines: Vec<String>,
    /// How many of the lines have been written.
    written: usize,
    /// The line that the preprocessor's next line of output comes from, counted from 1.
    next: usize,
    /// What is left of the last `#include` line, which follows the file that it brings in.
    remainder: Option<String>,
}

impl OpenFile {
    fn new(text: &str) -> Self {
        let lines = PRAGMA_ONCE.replace_all(text, "").lines().map(String::from).collect();
        Self { lines, written: 0, next: 1, remainder: None }
    }

    fn write_up_to(&mut self, end: usize, flat: &mut String) {
        let lines = self.lines.iter().take(end).skip(self.written);
        flat.extend(self.remainder.take().iter().chain(lines).flat_map(|line| [line, "\n"]));
        self.written = self.written.max(end);
    }

    /// Removes the `#include` on the current line. A `#` that does nothing may be left, since a comment
    /// may begin on the same line.
    fn take_directive(&mut self, flat: &mut String) {
        static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"include(_next)?\s*("[^"]*"|<[^>]*>|\w+(\([^)]*\))?)"#).expect("a valid pattern")
        });
        let Some(line) = self.lines.get(self.next.wrapping_sub(1)).filter(|line| DIRECTIVE.is_match(line)).cloned()
        else {
            return;
        };
        self.write_up_to(self.next - 1, flat);
        self.remainder = Some(DIRECTIVE.replace(&line, "").into_owned()).filter(|rest| rest.trim() != "#");
        self.written = self.next;
    }
}

/// `source` must have no `#line` of ours, and `options` must already hold the include `path`.
pub fn flatten(
    source: &str,
    options: &BuildOptions,
    path: &IncludePath,
    device: &Device,
) -> Result<String, Box<dyn Error>> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"^# (\d+) "(.*)"( \d)?"#).expect("a valid pattern"));
    let (mut flat, folder) = (String::new(), working_folder(options).unwrap_or_default());
    let (mut current, mut outer) = (OpenFile::new(source), Vec::new());
    let (preprocessed, mut last_include) = (preprocess(source, options, device)?, "");
    for line in preprocessed.lines() {
        let Some(marker) = MARKER.captures(line) else {
            if line.starts_with("#include") {
                current.take_directive(&mut flat);
                last_include = line;
            }
            current.next += 1;
            continue;
        };
        match marker.get(3).map(|flag| flag.as_str()) {
            Some(" 1") => {
                let is_wanted = current.written == current.next || current.written + 1 == current.next;
                let name = marker[2].replace("\\\"", "\"").replace("\\\\", "\\");
                let text = match is_wanted && current.written > 0 {
                    // Whoever has nvcc has its headers, and the system's.
                    true if line.contains("\" 1 3") || clarith_ptx::is_system_header(&name) => {
                        flat.extend([last_include, "\n"]);
                        String::new()
                    }
                    true => contents(&folder.join(name), path, &mut flat)?,
                    false => String::new(),
                };
                outer.push(std::mem::replace(&mut current, OpenFile::new(&text)));
            }
            Some(" 2") => {
                current.write_up_to(usize::MAX, &mut flat);
                current = outer.pop().unwrap_or(current);
            }
            _ => {}
        }
        current.next = marker[1].parse().unwrap_or(0);
    }
    current.write_up_to(usize::MAX, &mut flat);
    Ok(flat)
}

/// The text of a user's file. A header of the library is instead written to `flat` at once and whole,
/// so that it keeps the branches that only a driver's own macros would choose.
fn contents(file: &Path, path: &IncludePath, flat: &mut String) -> Result<String, FileError> {
    match path.name_in_library(file) {
        Some(header) => {
            *flat += &kernels::inlined(&format!("#include \"{header}\"\n"));
            Ok(String::new())
        }
        None => files::read_text(file),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn includes_are_taken_as_a_compiler_takes_them() {
        let folder = tempfile::tempdir().unwrap();
        let headers = [
            ("self.h", "#ifndef PASS\n#define PASS\n#include \"self.h\"\n#else\nint again;\n#endif"),
            ("once.h", "#pragma once\nint once;"),
        ];
        headers.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        let path = IncludePath::for_files([folder.path().join("once.h").as_path()]).unwrap();
        let flat = |source| flatten(source, &path.around(&BuildOptions::default()), &path, &Device::default()).unwrap();

        let source = "/*\n#include \"no.h\"\n*/\n#include \"once.h\" /* two\nlines */\n#include \"once.h\"\nint end;";
        assert_eq!(flat(source), "/*\n#include \"no.h\"\n*/\n\nint once;\n# /* two\nlines */\nint end;\n");
        assert_eq!(flat("#include \"self.h\"").matches("int again;").count(), 2);
        let library = flat("#include \"clarith/u256.h\"\nint end;");
        assert!(
            library.contains("madc.hi")
                && library.ends_with("int end;\n")
                && !crate::includes::may_read_files(&library)
        );
    }
}
