//! Shards, and merging their reports into the verdict of the whole run.

use crate::common::{Sandbox, column};
use serde_json::Value;

/// `a.cl` passes, and `b.cl` has a case that fails.
fn with_two_suites() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("mixed.cl");
    sandbox.write("a.cl", sandbox.read("mixed.cl").replace("float[1] 3", "float[1] 0.5"));
    sandbox.write("b.cl", sandbox.read("mixed.cl"));
    sandbox
}

fn run_shard(sandbox: &Sandbox, command: &str, shard: &str, file: &str) {
    let finished = sandbox.run(&format!("{command} --shard {shard} --format json --output {file}"));
    assert!(finished.code < Some(2), "{command}: {}", finished.stderr);
}

fn edit(sandbox: &Sandbox, file: &str, change: impl FnOnce(&mut Value)) {
    let mut report = serde_json::from_str(&sandbox.read(file)).unwrap();
    change(&mut report);
    sandbox.write(file, report.to_string());
}

#[test]
fn shards_merge_into_the_whole_run() {
    let sandbox = with_two_suites();
    for (shard, code) in [(1, 0), (2, 1), (3, 0)] {
        sandbox.run(&format!("run a.cl b.cl --shard {shard}/3 --format json --output {shard}.json")).exits(code);
    }
    let merged = sandbox.run("report merge 1.json 2.json 3.json").exits(1).json();
    assert_eq!(column(&merged, "id"), column(&sandbox.json("run a.cl b.cl", 1), "id"));
    assert!(merged["partial"].is_null() && merged["devices"][0]["driver_version"].is_string());

    sandbox.run("report merge 1.json 3.json --output some.json --junit some.xml").exits(2).says("missing shards: 2/3");
    assert!(sandbox.read("some.xml").contains("errors=\"1\""));
    assert!(sandbox.run("report merge some.json 2.json").exits(1).json()["partial"].is_null());
    sandbox.run("report merge 1.json 1.json").exits(2).says("repeats");
    sandbox.run("run a.cl --shard 0/3").exits(2);
}

#[test]
fn shards_of_different_runs_do_not_merge() {
    let sandbox = with_two_suites();
    sandbox.write("flakes", "wrong");
    sandbox.write("other/b.cl", sandbox.read("a.cl"));
    let sweep = "sweep add --type uint --shape scalar";
    let table = [
        ("run a.cl b.cl", "run a.cl b.cl --filter right", "--filter"),
        ("run a.cl b.cl", sweep, "their commands, run and sweep"),
        ("run a.cl b.cl", "run a.cl", "their cases"),
        ("run a.cl b.cl", "run a.cl other/b.cl", "their cases or sources"),
        ("run a.cl b.cl", "run a.cl b.cl --flakes flakes", "flakes"),
        ("run a.cl b.cl --seed 1", "run a.cl b.cl --seed 2", "--seed"),
        (&format!("{sweep} --count 10"), &format!("{sweep} --count 20"), "--count"),
    ];
    for (first, second, difference) in table {
        run_shard(&sandbox, first, "1/2", "1.json");
        run_shard(&sandbox, second, "2/2", "2.json");
        sandbox.run("report merge 1.json 2.json").exits(2).says("not shards of one run").says(difference);
    }
}

#[test]
fn shards_may_differ_in_where_their_files_are_and_how_they_are_run() {
    let sandbox = with_two_suites();
    sandbox.write("elsewhere/b.cl", sandbox.read("b.cl"));
    run_shard(&sandbox, "run a.cl b.cl --seed 1 --jobs 1", "1/2", "1.json");
    run_shard(&sandbox, "--device 0 run elsewhere/b.cl ./a.cl --junit 2.xml --seed 1", "2/2", "2.json");
    sandbox.run("report merge 1.json 2.json").exits(1);

    // Reports stored before shards recorded their run.
    for file in ["1.json", "2.json"] {
        edit(&sandbox, file, |report| drop(report.as_object_mut().unwrap().remove("whole_run").unwrap()));
    }
    sandbox.run("report merge 1.json 2.json").exits(1);
}

#[test]
fn shards_of_a_file_of_checks_merge_unless_it_changed_between_them() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "uint f(uint a, uint b) { return a + b; }");
    let checks =
        "seed = 1\n[[check]]\nfiles = 'f.cl'\nas = 'add'\ncall = 'r = f(a, b)'\ntype = 'uint'\nshape = 'scalar'";
    sandbox.write("checks.toml", checks);
    run_shard(&sandbox, "check checks.toml --count 10", "1/2", "1.json");
    for (old, new, code) in [("", "", 0), ("seed = 1", "seed = 2", 2), ("f(a, b)", "f(b, a)", 2)] {
        sandbox.write("checks.toml", checks.replace(old, new));
        run_shard(&sandbox, "check checks.toml --count 10", "2/2", "2.json");
        sandbox.run("report merge 1.json 2.json").exits(code);
    }
}

#[test]
fn a_shard_that_was_cut_short_or_that_one_device_lacks_is_no_pass() {
    let sandbox = with_two_suites();
    for shard in 1..=2 {
        run_shard(&sandbox, "run a.cl", &format!("{shard}/2"), &format!("{shard}.json"));
    }
    let device = sandbox.run("report merge 1.json 2.json -o whole.json").exits(0);
    let label = device.stderr.split(" (").next().unwrap();
    sandbox.write("again.json", sandbox.read("1.json").replace(label, "another device"));
    sandbox.run("report merge 1.json 2.json again.json").exits(2).says("missing shards: 2/2");

    edit(&sandbox, "1.json", |report| report["partial"] = true.into());
    sandbox.run("report merge 1.json -o some.json").exits(2);
    assert_eq!(sandbox.run("report merge some.json 2.json").exits(1).json()["partial"], true);
    sandbox.run("report diff whole.json 1.json").exits(2).says("incomplete");
}

#[test]
fn a_file_is_not_split_so_its_row_in_a_baseline_is_judged() {
    let sandbox = with_two_suites();
    sandbox.write("fails.txt", "a,Fail\n");
    for shard in 1..=2 {
        run_shard(&sandbox, "run a.cl --baseline fails.txt", &format!("{shard}/2"), &format!("{shard}.json"));
    }
    sandbox.run("report merge 1.json 2.json --format human").exits(1).says("UNEXPECTED PASS a\n");
}

#[test]
fn missing_shards_are_named_as_ranges() {
    let sandbox = with_two_suites();
    run_shard(&sandbox, "run a.cl", "7/100000", "7.json");
    let missing = "missing shards: 1/100000 to 6/100000, 8/100000 to 100000/100000\n";
    sandbox.run("report merge 7.json --output all.json").exits(2).says(missing);
}

#[test]
fn shards_do_not_merge_if_a_header_changed_between_them() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "#include \"step.h\"");
    let check =
        "check f.cl --build-options=-Iinc --type uint --as 'a + 1' --call 'r = a + STEP' --count 100 --effort 0";
    for (step, shard, file) in [("1", "1/2", "1.json"), ("1", "2/2", "2.json"), ("1u", "2/2", "3.json")] {
        sandbox.write("inc/step.h", format!("#define STEP {step}"));
        run_shard(&sandbox, check, shard, file);
    }
    sandbox.run("report merge 1.json 2.json").exits(0);
    sandbox.run("report merge 1.json 3.json").exits(2).says("their cases or sources");
}
