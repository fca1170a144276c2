//! The build options that name a folder or a file.

use std::io;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::{Captures, Regex};

static PATH_OPTION: LazyLock<Regex> = LazyLock::new(|| {
    let flag = r"(?:^|\s)(?:(?<folder>-I)|-isystem|-iquote|-idirafter|-include|-imacros|@)\s*";
    Regex::new(&format!(r#"(?<flag>{flag})(?<path>"[^"]*"|'[^']*'|(?:\\.|\S)+)"#)).expect("a valid pattern")
});

/// Absolute. Apart from a folder of `-I`, a name that does not exist here is for the compiler to look up.
fn path_in(option: &Captures) -> Option<PathBuf> {
    let path = std::path::absolute(shlex::Shlex::new(&option["path"]).next()?).ok()?;
    (option.name("folder").is_some() || path.exists()).then_some(path)
}

/// The folders and files that the options name and that exist, in order and as absolute paths.
pub fn paths(options: &str) -> Vec<PathBuf> {
    PATH_OPTION.captures_iter(options).filter_map(|option| path_in(&option)).filter(|path| path.exists()).collect()
}

/// The options with each path as `spell` writes it, given the absolute path.
pub fn with_paths(options: &str, mut spell: impl FnMut(PathBuf) -> io::Result<String>) -> io::Result<String> {
    let (mut rewritten, mut copied) = (String::new(), 0);
    for option in PATH_OPTION.captures_iter(options) {
        if let Some((path, place)) = path_in(&option).zip(option.name("path")) {
            rewritten.extend([&options[copied..place.start()], &spell(path)?]);
            copied = place.end();
        }
    }
    Ok(rewritten + &options[copied..])
}

/// Build options without their `-I` ones.
pub fn without_folders(options: &str) -> String {
    let unless_folder = |option: &Captures| if option.name("folder").is_some() { "" } else { &option[0] }.to_owned();
    PATH_OPTION.replace_all(options, unless_folder).trim().into()
}

/// Whether build options, or a variable that may hold some, can make a compiler read a file unasked.
pub fn options_may_read_files(options: &str) -> bool {
    let words = options.split(|letter: char| letter.is_whitespace() || matches!(letter, ',' | '"' | '\''));
    words
        .into_iter()
        .any(|word| word.starts_with('@') || ["-include", "-imacros"].iter().any(|it| word.starts_with(it)))
        || options.contains("--include")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_found_however_it_is_quoted() {
        let options = r#"-I/a -DX=1 -I "/b c" -I '/d e' -I /f\ g -include absent.h"#;
        let marked = with_paths(options, |path| Ok(format!("<{}>", path.display()))).unwrap();
        assert_eq!(marked, "-I</a> -DX=1 -I </b c> -I </d e> -I </f g> -include absent.h");
        assert_eq!(without_folders(options), "-DX=1 -include absent.h");
    }
}
