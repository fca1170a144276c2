//! The modules of this crate and of `core` depend one way.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

#[test]
fn each_module_uses_only_those_before_it() {
    for source in ["src", "../core/src"] {
        assert_ordered(&Path::new(env!("CARGO_MANIFEST_DIR")).join(source));
    }
}

fn assert_ordered(source: &Path) {
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let modules = Vec::from_iter(root.lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';')));
    assert!(modules.len() > 5, "{modules:?}");
    for file in WalkDir::new(source).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let top = file.path().strip_prefix(source).unwrap().iter().next().unwrap();
        let Some(own) = modules.iter().position(|module| Path::new(top).file_stem().unwrap() == *module) else {
            continue;
        };
        let text = fs::read_to_string(file.path()).unwrap();
        for later in &modules[own + 1..] {
            assert!(!text.contains(&format!("crate::{later}")), "{} uses {later}", file.path().display());
        }
    }
}
