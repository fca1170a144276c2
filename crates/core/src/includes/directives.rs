//! Recognising and writing the few preprocessor directives that clarith must know of.

use std::sync::LazyLock;

use regex::Regex;

pub(crate) static PRAGMA_ONCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^[ \t]*#[ \t]*pragma[ \t]+once\b").expect("a valid pattern"));

/// False only if `source` cannot make a compiler read anything else, however it is spelt.
pub fn may_read_files(source: &str) -> bool {
    static LINE_SPLICE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\\|\?\?/)[ \t]*\n").expect("a valid pattern"));
    // A directive's name comes after some spelling of `#`, or after a comment that may follow one.
    static READING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(#|%:|\?\?=|\*/)\s*(include|import|embed)|__has_(include|embed)").expect("a valid pattern")
    });
    READING.is_match(&LINE_SPLICE.replace_all(source, ""))
}

/// A line that makes the compiler report what follows as `line` of `name`.
pub fn line_marker(line: usize, name: &str) -> String {
    let name = name.replace('\\', "\\\\").replace('"', "\\\"");
    format!("#line {line} \"{}\"\n", name.replace(char::is_control, "?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_of_an_include_goes_unnoticed() {
        let spellings = [
            "\u{feff}#include \"a.h\"",
            "/* first */ #include <a.h>",
            "# /* between */ include NAME",
            "#inc\\\nlude \"a.h\"",
            "%:include \"a.h\"",
            "#if __has_include(\"a.h\")",
        ];
        assert!(spellings.into_iter().all(may_read_files));
        assert!(!may_read_files("// This notice shall be included.\n#define include 1"));
    }
}
