//! The files that release 0.1.0 stored, which every later one must open.

mod common;

use std::fs;

use common::{Sandbox, column, fixture};
use serde_json::Value;

fn released(name: &str) -> String {
    fs::read_to_string(fixture(&format!("v1/{name}"))).unwrap()
}

#[test]
fn stored_files_open_whole() {
    let sandbox = Sandbox::new();
    for name in ["mixed.cl", "v1/report.json", "v1/baseline.txt", "v1/config.toml"] {
        sandbox.copy(name);
    }
    let stored: Value = serde_json::from_str(&released("report.json")).unwrap();
    assert_eq!(sandbox.run("report merge v1/report.json --repro bugs").exits(1).json(), stored);

    let report = sandbox.json("run mixed.cl --config v1/config.toml --baseline v1/baseline.txt", 0);
    assert_eq!((&report["compare"], &report["build_options"]), (&"piglit".into(), &"-DSTORED".into()));
    sandbox.write("next.json", r#"{"format_version": 2, "results": []}"#);
    sandbox.run("report merge next.json").exits(2).says("update clarith");
}

/// The ids that a row of `operations | types | shapes` stands for.
fn ids_in(row: &str) -> Vec<String> {
    let mut ids = vec![String::new()];
    for words in row.split(" | ") {
        ids = ids.iter().flat_map(|start| words.split(' ').map(move |word| format!("{start} {word}"))).collect();
    }
    ids.iter().map(|id| format!("sweep@{}", id.trim())).collect()
}

#[test]
fn sweeps_have_the_same_cases() {
    let sandbox = Sandbox::new();
    sandbox.write("everything", ".*");
    for section in released("sweep-cases.txt").split("\n$ ").skip(1) {
        let (command, rows) = section.split_once('\n').unwrap();
        let report = sandbox.json(&format!("{command} --skips everything"), 2);
        let mut ids = column(&report, "id");
        let mut expected: Vec<_> = rows.lines().flat_map(ids_in).collect();
        ids.sort_unstable();
        expected.sort_unstable();
        assert_eq!(ids, expected, "{command}");
    }
}
