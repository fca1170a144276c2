//! What release 0.1.0 offered and stored, which every later one must keep.

mod common;

use std::fs;

use common::{Sandbox, cases, column, fixture};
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

#[test]
fn every_flag_is_still_offered() {
    let sandbox = Sandbox::new();
    for line in released("flags.txt").lines() {
        let (command, flags) = line.split_once(": ").unwrap();
        let help = sandbox.run(&format!("{command} -h")).exits(0).stdout;
        let offered: Vec<_> = help.split([' ', ',', '\n']).collect();
        for flag in flags.split(' ') {
            assert!(offered.contains(&flag), "`clarith {command}` lost {flag}");
        }
    }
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

/// Every key of `old` is in `new`, with a value of the same kind.
#[track_caller]
fn assert_has_fields(new: &Value, old: &Value, path: &str) {
    assert_eq!(std::mem::discriminant(new), std::mem::discriminant(old), "{path} in {new:#}");
    match old {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, old)| assert_has_fields(&new[key], old, &format!("{path}.{key}")));
        }
        Value::Array(items) if !items.is_empty() => assert_has_fields(&new[0], &items[0], path),
        _ => {}
    }
}

#[test]
fn a_failure_has_the_same_fields() {
    let stored: Value = serde_json::from_str(&released("report.json")).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "long f(long a, long b, long c) { return (ulong)a * b + c; }");
    let check = sandbox.json("check f.cl --as mad_sat --type long --call 'r = f(a, b, c)' --shape scalar", 1);
    assert_eq!(column(&check, "id"), ["check@mad_sat long scalar"]);
    assert_has_fields(&cases(&check)[0], &cases(&stored)[0], "check");
    let run = sandbox.json("run demo-faults --filter 'floored % of a negative char'", 1);
    assert_has_fields(&cases(&run)[0], &cases(&stored)[1], "run");
}
