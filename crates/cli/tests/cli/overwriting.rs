//! Every command that writes, against every kind of file that may be in its way.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::common::Sandbox;

const CHECK: &str = "check f.cl --as add --type uint --shape scalar --count 100 --call 'r = f(a, b)'";

/// The kind of file, and a command that writes one to the name that follows it.
const WRITERS: [(&str, &str); 23] = [
    ("report", "run mixed.cl -o"),
    ("report", "CHECK -o"),
    ("report", "report merge 1.json 2.json --format human -o"),
    ("report.json", "run mixed.cl --format json -o"),
    ("report.json", "report merge 1.json 2.json -o"),
    ("piglit", "run mixed.cl --format piglit -o"),
    ("junit", "run mixed.cl --junit"),
    ("junit", "report merge 1.json 2.json --junit"),
    ("baseline", "report baseline 1.json 2.json -o"),
    ("diff", "report diff 1.json 2.json -o"),
    ("diff.json", "report diff 1.json 2.json --format json -o"),
    ("bench", "bench hadd --workload chained --backend portable -o"),
    ("bench.json", "bench hadd --workload chained --backend portable --format json -o"),
    ("calc", "calc 6*7 -o"),
    ("calc.json", "calc 6*7 --format json -o"),
    ("devices", "devices -o"),
    ("devices.json", "devices --format json -o"),
    ("doctor", "doctor -o"),
    ("doctor.json", "doctor --format json -o"),
    ("list", "list mixed.cl -o"),
    ("list.json", "list mixed.cl --format json -o"),
    ("operations", "list --operations -o"),
    ("operations.json", "list --operations --format json -o"),
];

const USERS_FILES: [&[u8]; 8] = [
    b"uint f(uint a, uint b) { return a + b; }\n",
    b"Notes\n  on two lines\n",
    b"# Kept by hand.\nmixed@wrong,Fail\n",
    b"{\"cases\": [], \"name\": \"mine\"}\n",
    b"<?xml version=\"1.0\"?>\n<testsuites name=\"pytest\">\n</testsuites>\n",
    b"name,count\nadd,3\n",
    b"d\xe9j\xe0 vu\r\n",
    b"\x7fELF\0\0",
];

/// How many files of other kinds each command meets.
const DRAWS: usize = 6;

fn with_inputs() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("mixed.cl");
    sandbox.write("f.cl", "#include \"impl.inl\"\n");
    sandbox.write("impl.inl", USERS_FILES[0]);
    for shard in 1..=2 {
        sandbox.run(&format!("run mixed.cl --shard {shard}/2 --format json -o {shard}.json"));
    }
    sandbox
}

#[track_caller]
fn assert_spares(sandbox: &Sandbox, command: &str, file: &str, why: &str) {
    let before = fs::read(sandbox.path(file)).unwrap();
    let finished = sandbox.run(&command.replace("CHECK", CHECK));
    assert!(fs::read(sandbox.path(file)).unwrap() == before, "{command} changed {}", before.escape_ascii());
    finished.exits(2).says(why);
}

#[test]
fn a_command_replaces_its_own_output_and_no_other_file() {
    let (sandbox, seed) = (with_inputs(), std::env::var("CLARITH_TEST_SEED").unwrap_or_default());
    let mut files = Vec::from(USERS_FILES.map(|bytes| ("a user's", bytes.to_vec())));
    for (kind, command) in WRITERS {
        sandbox.write("out", "");
        for _ in ["over an empty file", "over its own output"] {
            let finished = sandbox.run(&format!("{} out", command.replace("CHECK", CHECK)));
            assert!(finished.code < Some(2) && !sandbox.read("out").is_empty(), "{command}: {}", finished.stderr);
        }
        let output = sandbox.read("out");
        files.extend([("a user's", format!("Notes on this:\n\n{output}").into()), (kind, output.into())]);
    }
    for (kind, command) in WRITERS {
        let mut others = Vec::from_iter(files.iter().enumerate().filter(|(_, (other, _))| *other != kind));
        others.sort_by_key(|(index, _)| {
            let mut hasher = DefaultHasher::new();
            (&seed, command, index).hash(&mut hasher);
            hasher.finish()
        });
        for (_, (_, bytes)) in others.into_iter().take(DRAWS) {
            sandbox.write("out", bytes);
            assert_spares(&sandbox, &format!("{command} out"), "out", "would replace it");
        }
    }
}

#[test]
fn an_included_source_a_shard_and_a_read_only_report_are_spared() {
    let sandbox = with_inputs();
    assert_spares(&sandbox, "CHECK -o impl.inl", "impl.inl", "would replace it");
    assert_spares(&sandbox, "report merge -o 1.json 2.json", "1.json", "missing shards: 1/2");
    sandbox.write("0.json", sandbox.read("1.json"));
    assert_spares(&sandbox, "report merge -o 0.json 1.json 2.json", "0.json", "would replace it");

    let mut permissions = fs::metadata(sandbox.path("1.json")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(sandbox.path("1.json"), permissions).unwrap();
    assert_spares(&sandbox, "run mixed.cl --format json -o 1.json", "1.json", "read-only");
}

#[test]
fn a_refused_command_replaces_not_even_its_own_output() {
    let sandbox = with_inputs();
    sandbox.run("report merge 1.json 2.json -o all.json --junit all.xml").exits(1);
    sandbox.run("list mixed.cl -o list").exits(0);
    let table = [
        ("report merge 1.json -o all.json", "all.json", "missing shards"),
        ("report merge 1.json -o new.json --junit all.xml", "all.xml", "missing shards"),
        ("run mixd.cl --format json -o all.json", "all.json", "mixd.cl"),
        ("run mixed.cl --filter nothing --junit all.xml", "all.xml", "no case"),
        ("run mixed.cl --junit all.xml -o impl.inl", "all.xml", "would replace it"),
        ("list mixd.cl -o list", "list", "mixd.cl"),
    ];
    for (command, file, why) in table {
        assert_spares(&sandbox, command, file, why);
    }
}

#[test]
fn a_baseline_keeps_the_rows_of_cases_that_did_not_run() {
    let sandbox = with_inputs();
    sandbox.write("fails.txt", "\"a \"\"b\"\"@c\",Crash\nmixed,Warn\nmixed@wrong,Timeout\n");
    sandbox.run("report baseline 1.json 2.json -o fails.txt").exits(0);
    assert_eq!(sandbox.read("fails.txt"), "\"a \"\"b\"\"@c\",Crash\nmixed@wrong,Fail\n");

    sandbox.run("report merge 2.json -o partial.json").exits(2);
    assert_spares(&sandbox, "report baseline partial.json -o fails.txt", "fails.txt", "incomplete");
    sandbox.write("fails.txt", USERS_FILES[2]);
    assert_spares(&sandbox, "report baseline 1.json -o fails.txt", "fails.txt", "would replace it");
}

#[test]
fn man_pages_replace_only_man_pages() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        sandbox.run("man pages").exits(0);
    }
    assert!(sandbox.read("pages/clarith-report-merge.1").contains("shards"));
    sandbox.write("pages/clarith-run.1", "my notes\n");
    assert_spares(&sandbox, "man pages", "pages/clarith-run.1", "would replace it");
}
