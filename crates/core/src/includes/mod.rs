//! Included files. What `#include` means is left to compilers: users' source reaches the driver as
//! it is, with the library on the include path.

mod checked_files;
mod compiler_input;
mod flatten;
mod folders;
mod headers;
mod links;
mod options;
mod transcoded;

use std::sync::LazyLock;

use regex::Regex;

pub use checked_files::{joined_files, joined_without_unused_kernels};
pub(crate) use compiler_input::CompilerInput;
pub use flatten::flatten;
pub use folders::IncludePath;
pub use options::{options_may_read_files, without_folders};

use crate::device::Device;
use crate::emulation::{self, Target};

static PRAGMA_ONCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^[ \t]*#[ \t]*pragma[ \t]+once\b").expect("a valid pattern"));

/// False only if `source` cannot make a compiler read anything else, however it is spelt.
pub fn may_read_files(source: &str) -> bool {
    static LINE_SPLICE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\\|\?\?/)[ \t]*\n").expect("a valid pattern"));
    // After any spelling of `#`, or after a comment that may follow one.
    static READING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(#|%:|\?\?=|\*/)\s*(include|import|embed)|__has_(include|embed)").expect("a valid pattern")
    });
    READING.is_match(&LINE_SPLICE.replace_all(source, ""))
}

/// Whether the program uses the library's big integers, and so has a back end.
pub fn uses_big_integers(source: &str, options: &str, device: &Device) -> bool {
    static MENTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"clarith[_/]u\d{3}").expect("a valid pattern"));
    let mentions = |text: &str| MENTION.is_match(text);
    let is_in_header =
        || emulation::trace_includes(source, options, Target::Itself(device)).is_ok_and(|it| mentions(&it));
    mentions(source) || (may_read_files(source) && is_in_header())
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
        assert!(options_may_read_files("-O2 -includea.h") && !options_may_read_files("-I /usr/my-include"));
    }
}
