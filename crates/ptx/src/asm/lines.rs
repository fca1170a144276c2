//! Gives each instruction of an `asm` statement the line on which it is written.
//!
//! A compiler gives one line to the whole statement, often that of its last operand. A long carry chain would then be
//! blamed on a line that has no instruction at all.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const LITERAL_OR_COMMENT: &str = r#""(?:[^"\\\n]|\\.)*"|//.*|/\*(?s:.*?)\*/"#;

/// An `asm` statement whose template is written out in string literals.
struct Template {
    statement: RangeInclusive<usize>,
    /// The line of each semicolon in the template.
    instructions: Vec<usize>,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

fn templates_in(source: &str) -> Vec<Template> {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| pattern(LITERAL_OR_COMMENT));
    static STATEMENT: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"\b_*asm_*\b[\w\s]*\(((?:\s|{LITERAL_OR_COMMENT})+)[^;]*;")));
    let line_ends = Vec::from_iter(source.match_indices('\n').map(|(at, _)| at));
    let line_of = |offset: usize| 1 + line_ends.partition_point(|&end| end < offset);
    let template = |found: Captures| {
        let (whole, template) = (found.get(0)?, found.get(1)?);
        let literals = PIECE.find_iter(template.as_str()).filter(|it| it.as_str().starts_with('"'));
        let lines =
            literals.flat_map(|it| vec![line_of(template.start() + it.start()); it.as_str().matches(';').count()]);
        Some(Template { statement: line_of(whole.start())..=line_of(whole.end()), instructions: lines.collect() })
    };
    STATEMENT
        .captures_iter(source)
        .filter_map(template)
        .filter(|it| it.statement.start() < it.statement.end())
        .collect()
}

/// The `ptx` with a `.loc` before each instruction of such a statement. `source_of` reads a file that the PTX names.
pub fn with_own_lines(ptx: &str, source_of: impl Fn(&str) -> Option<String>) -> String {
    static FILE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\.file\s+(\d+)\s+"(.*?)""#));
    static LOCATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\.loc\s+(\d+)\s+(\d+)\s+\d+(.*)"));
    let mut templates = HashMap::new();
    let mut relocated = |location: &str, block: &str| {
        // A semicolon in a comment ends no instruction.
        let count = Some(block.matches(';').count()).filter(|&it| it > 1 && !block.contains('/'))?;
        let (whole, [file, line, inlining]) = LOCATION.captures(location)?.extract();
        let in_file = templates.entry(file.to_owned()).or_insert_with(|| {
            let source = FILE.captures_iter(ptx).find(|it| it[1] == *file).and_then(|it| source_of(&it[2]));
            templates_in(&source.unwrap_or_default())
        });
        let line = line.parse().ok()?;
        let template = in_file.iter().find(|it| it.statement.contains(&line) && it.instructions.len() == count)?;
        let locations = template.instructions.iter().map(|line| format!(".loc {file} {line} 1{inlining}"));
        let pieces = block.split_inclusive(';').zip(locations.chain([whole.into()]));
        Some(String::from_iter(pieces.map(|(piece, location)| format!("\n{location}\n{piece}"))))
    };
    let (mut changed, mut location) = (String::new(), "");
    for stretch in ptx.split_inclusive("// end inline asm") {
        let (before, block) = stretch.split_once("// begin inline asm").unwrap_or((stretch, ""));
        location = before.lines().rev().map(str::trim).find(|line| LOCATION.is_match(line)).unwrap_or(location);
        match relocated(location, block.trim_end_matches("// end inline asm")) {
            Some(block) => changed.extend([before, &block]),
            None => changed += stretch,
        }
    }
    changed
}

#[cfg(test)]
mod tests {
    use super::*;

    const PTX: &str = ".loc 1 5 9, inlined_at 2 7 1\n// begin inline asm\nadd.cc.u32 x, x, 1; addc.u32 y, y, 0;\n// end inline asm\nret;\n.file 1 \"a.cu\"";

    #[test]
    fn each_instruction_gets_the_line_of_its_literal() {
        let source = "{\nasm volatile(\"add.cc.u32 %0, %0, 1;\" // the low word; it's \"first\"\n\n\"addc.u32 %1, %1, 0;\"\n: \"+r\"(x), \"+r\"(y));";
        let changed = with_own_lines(PTX, |file| (file == "a.cu").then(|| source.into()));
        let words = Vec::from_iter(changed.split_whitespace()).join(" ");
        let [first, second, after] = ["2 1", "4 1", "5 9"].map(|place| format!(".loc 1 {place}, inlined_at 2 7 1"));
        assert!(
            words.contains(&format!("{first} add.cc.u32 x, x, 1; {second} addc.u32 y, y, 0; {after} ret;")),
            "{words}"
        );
    }

    #[test]
    fn a_template_that_a_macro_completes_is_left_alone() {
        assert_eq!(
            with_own_lines(PTX, |_| Some("\n\n\nasm(\"add.cc.u32 %0, %0, 1;\" HIGH_WORD\n: \"+r\"(x));".into())),
            PTX
        );
    }
}
