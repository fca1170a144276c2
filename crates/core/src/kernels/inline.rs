//! Replaces each `#include` of a library file with that file's text, so that a program needs no include path.
//!
//! This is no preprocessor. It is only for text that clarith wrote, where an `#include` is a line by itself, and is
//! never in a comment or behind a macro.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::generated::library_file;
use crate::includes::line_marker;

/// `source` with the library's headers written out in it, each just once.
pub fn inlined(source: &str) -> String {
    Inliner::default().run(source, "")
}

/// As [`inlined`], with `#line` directives, so that a compiler's messages name the right lines of `name` and of each
/// header.
pub fn inlined_with_lines(source: &str, name: &str) -> String {
    Inliner { marks_lines: true, ..Inliner::default() }.run(source, name)
}

#[derive(Default)]
struct Inliner {
    marks_lines: bool,
    already_included: HashSet<PathBuf>,
    output: String,
}

/// Headers of fields and curves include `clarith/…` as a user does, whichever folder they are in.
fn is_relative_to_root(name: &str) -> bool {
    name.starts_with("clarith/")
}

/// The library's path for `name`, as a file in `folder` of the library includes it.
fn resolve(folder: &Path, name: &str) -> PathBuf {
    let mut path = if is_relative_to_root(name) { PathBuf::new() } else { folder.to_owned() };
    for part in name.split('/') {
        match part {
            ".." => drop(path.pop()),
            _ => path.push(part),
        }
    }
    path
}

impl Inliner {
    fn run(mut self, source: &str, name: &str) -> String {
        self.write(source, name, Path::new(""));
        self.output
    }

    fn mark(&mut self, line: usize, name: &str) {
        if self.marks_lines {
            self.output += &line_marker(line, name);
        }
    }

    fn write(&mut self, text: &str, name: &str, folder: &Path) {
        self.mark(1, name);
        for (line, number) in text.lines().zip(1..) {
            let included = line.strip_prefix("#include \"").and_then(|rest| rest.split('"').next());
            let path = included.map(|it| resolve(folder, it));
            let Some((contents, path)) = path.and_then(|path| Some((library_file(path.to_str()?)?, path))) else {
                self.output.extend([line, "\n"]);
                continue;
            };
            // An `.inc` file is included once for each thing that it defines.
            let is_repeatable = path.extension().is_some_and(|it| it == "inc");
            if is_repeatable || self.already_included.insert(path.clone()) {
                // One field may include a header behind an `#if` that turns out false, so the next field needs its
                // own copy.
                let earlier =
                    (is_repeatable && included.is_some_and(is_relative_to_root)).then(|| self.already_included.clone());
                self.write(&contents, &path.to_string_lossy(), path.parent().unwrap_or(folder));
                if let Some(earlier) = earlier {
                    self.already_included = earlier;
                }
                self.mark(number + 1, name);
            } else {
                self.output.push('\n');
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_of_the_library_includes_nothing_once_inlined() {
        let text = inlined("#include \"clarith/curves/bls12_381.h\"\n#include \"clarith/curves/bn254.h\"\n");
        assert!(!text.lines().any(|line| line.starts_with("#include")));
        assert_eq!(text.matches("#define CLARITH_WORD_WARP_H").count(), 2);
    }

    #[test]
    fn each_field_has_the_headers_that_only_some_fields_reach() {
        let copies = |source: &str| inlined(source).matches("} clarith_impl_ulong_pair;").count();
        let field = "#include \"clarith/field.inc\"\n";
        assert_eq!([copies(field), copies(&field.repeat(2))], [1, 2]);
    }
}
