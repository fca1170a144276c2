//! Our reading of baselines, skips and flakes, held equal to that of the real deqp-runner.

use std::collections::BTreeSet;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use crate::common::{Finished, Sandbox, cases};

/// A file whose first case passes, and whose case `odd` ends in some way.
struct Ending {
    name: &'static str,
    /// The rest of that case's description.
    description: &'static str,
    /// What piglit's runner does from there, as a shell script.
    peer: &'static str,
}

const ENDINGS: [Ending; 5] = [
    Ending { name: "pass", description: "kernel_name: one\narg_out: 0 buffer int[1] 1", peer: "odd pass; end pass" },
    Ending { name: "fail", description: "kernel_name: one\narg_out: 0 buffer int[1] 2", peer: "odd fail; end fail" },
    Ending { name: "crash", description: "kernel_name: wild\narg_out: 0 buffer int[1] 1", peer: "kill -KILL $$" },
    Ending { name: "timeout", description: "kernel_name: spin\narg_out: 0 buffer int[1] 1", peer: "exec sleep 60" },
    Ending { name: "skip", description: "kernel_name: one\narg_out: 0 buffer int[1] 1", peer: "end skip" },
];

const KERNELS: &str = "
kernel void one(global int *out) { *out = 1; }
kernel void wild(global int *out) { out[1ul << 60] = 1; }
kernel void spin(volatile global int *out) { while (*out != 1) {} }";

const PEER: &str = r#"#!/bin/sh
subtest() { echo "PIGLIT: {\"subtest\": {\"$1\" : \"$2\"}}"; }
odd() { subtest first pass; subtest odd "$1"; }
end() { echo "PIGLIT: {\"result\": \"$1\" }"; [ "$1" != fail ]; }
"#;

/// A name, and lines for the baseline, the skips and the flakes. `F` stands for the file.
const LISTINGS: [(&str, [&str; 3]); 17] = [
    ("unlisted", ["", "", ""]),
    ("passes", ["F,Pass", "", ""]),
    ("fails", ["F,Fail\nF@odd,Fail", "", ""]),
    ("crashes", ["F,Crash", "", ""]),
    ("hangs", ["F,Timeout", "", ""]),
    ("skips", ["F,Skip", "", ""]),
    ("flaked", ["F,Flake", "", ""]),
    ("other-fails", ["F,Fail\nF@first,Fail", "", ""]),
    ("file-fails", ["F,Fail", "", ""]),
    ("case-fails", ["F@odd,Fail", "", ""]),
    ("file-skipped", ["", "^F$", ""]),
    ("case-skipped", ["", "^F@odd", ""]),
    ("file-flaky", ["", "", "^F$"]),
    ("case-flaky", ["", "", "^F@odd"]),
    ("all-flaky", ["", "", "F"]),
    ("fails-and-flaky", ["F,Fail\nF@odd,Fail", "", "F"]),
    ("fails-case-flaky", ["F,Fail", "", "^F@odd"]),
];

/// deqp-runner wants a row for a failing case and one for its file. Baselines that clarith has
/// written hold only the first, and either is enough for us.
const GREEN_ONLY_HERE: [&str; 2] = ["case-fails_fail_", "file-fails_fail_"];

fn lay_out(sandbox: &Sandbox) {
    let (mut profile, mut lists) = (String::new(), [(); 3].map(|()| String::new()));
    for (ending, (listing, lines)) in ENDINGS.iter().flat_map(|ending| LISTINGS.map(|listing| (ending, listing))) {
        let file = format!("{listing}_{}_", ending.name);
        let needs = if ending.name == "skip" { "require_device_extensions: cl_none" } else { "" };
        let tests =
            format!("[test]\nname: first\n{}\n[test]\nname: odd\n{}", ENDINGS[0].description, ending.description);
        sandbox.write(&format!("suites/{file}.cl"), format!("/*!\n[config]\n{needs}\n{tests}\n!*/{KERNELS}"));
        let peer = sandbox.write(&format!("bin/{file}"), format!("{PEER}{}\n", ending.peer));
        std::fs::set_permissions(peer, Permissions::from_mode(0o755)).unwrap();
        let options =
            format!(r#"<option name="command" value="['{file}']"/><option name="run_concurrent" value="True"/>"#);
        profile += &format!(r#"<Test type="cl" name="{file}">{options}</Test>"#);
        for (list, lines) in lists.iter_mut().zip(lines) {
            let anchored = if lines == "F" { "^F" } else { lines };
            list.extend(anchored.lines().map(|line| line.replacen('F', &file, 1) + "\n"));
        }
    }
    sandbox.write("tests/cl.xml", format!("<PiglitTestList>{profile}</PiglitTestList>"));
    // Only a list that is read as an include does anything.
    let [baseline, skips, flakes] = lists;
    let files =
        [("fails.txt", baseline), ("more.txt", skips), ("skips.txt", "more.txt".into()), ("flakes.txt", flakes)];
    files.into_iter().for_each(|(name, text)| drop(sandbox.write(name, text)));
}

#[test]
#[ignore = "scripts/test-with-peers"]
fn the_same_files_turn_a_run_red() {
    let sandbox = Sandbox::new();
    lay_out(&sandbox);
    let lists = "--baseline fails.txt --skips skips.txt --flakes flakes.txt --timeout 2 --jobs 4";

    let mut peer = sandbox.program("piglit-runner");
    peer.args(format!("run --profile cl --output out {lists} --piglit-folder").split(' ')).arg(sandbox.path(""));
    Finished::from(peer.output().expect("deqp-runner, which scripts/test-with-peers installs")).exits(1);
    let failures = sandbox.read("out/failures.csv");
    let theirs = BTreeSet::from_iter(failures.lines().filter_map(|row| row.split(['@', ',']).next()));

    let report = sandbox.json(&format!("run suites --compare piglit --device cpu {lists}"), 1);
    let is_red = |case: &&serde_json::Value| match case["outcome"].as_str() {
        Some(outcome) => outcome == "unexpected-pass",
        None => case["status"] != "pass" && case["status"] != "skip",
    };
    let ours = BTreeSet::from_iter(
        cases(&report).iter().filter(is_red).filter_map(|case| case["id"].as_str()?.split('@').next()),
    );

    assert_eq!(Vec::from_iter(ours.difference(&theirs)), Vec::<&&str>::new(), "red only here");
    assert_eq!(Vec::from_iter(theirs.difference(&ours).copied()), GREEN_ONLY_HERE);
}
