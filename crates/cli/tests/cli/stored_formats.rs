//! The files that release 0.1.0 stored, which every later one must open.

use std::fs;

use crate::common::{Sandbox, fixture};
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
