//! `clarith fuzz`, against faults that are planted in a real driver. The tests use unsigned
//! types, which avoid the real faults of PoCL.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::common::faulty::with_faulty_driver;
use crate::common::{Finished, Sandbox, cases, column};

const FUZZ: &str = "fuzz --type uint --seed 1";
const PLANTED: &str = "uint f(uint a, uint b) { return rhadd(a, b); }";

fn rounding_down() -> Sandbox {
    with_faulty_driver().with("FAULT", "rhadd")
}

#[test]
fn a_sound_compiler_passes() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("fuzz --type uchar,uint,ulong --seed 1 --count 450 --junit out.xml", 0);
    assert_eq!((report["programs"].as_u64(), cases(&report).len()), (Some(450), 0));
    assert!(sandbox.read("out.xml").contains(r#"tests="1""#));
    sandbox.run(&format!("{FUZZ} --seconds 0.001 --format piglit")).exits(0).says(r#""result": "pass""#);
}

#[test]
fn a_miscompile_is_found_shrunk_reproduced_and_baselined() {
    let sandbox = rounding_down();
    let run = format!("{FUZZ} --count 600");
    sandbox.run(&format!("{run} --format json --output run.json --junit run.xml --repro bugs")).exits(1).says(PLANTED);
    let report: Value = serde_json::from_str(&sandbox.read("run.json")).unwrap();
    assert_eq!(column(&report, "program"), [PLANTED]);
    assert_eq!(cases(&report)[0]["diagnosis"]["reruns"][0]["result"], "right");
    assert!(sandbox.read("run.xml").contains("The driver&apos;s optimiser"));

    sandbox.run("run bugs").exits(1).says("1 failed");
    Sandbox::new().run(&format!("run {}", sandbox.path("bugs").display())).exits(0);
    sandbox.run("report merge run.json --repro again").exits(1).says("1 reproducer written");

    sandbox.run("report baseline run.json --output fails.txt").exits(0);
    let other_seed = "fuzz --type uint --seed 2 --count 600 --baseline fails.txt";
    sandbox.run(other_seed).exits(0).says("1 finding (1 as the baseline expects) among 600 programs");
}

#[test]
fn a_count_repeats_exactly_however_it_is_shared_out() {
    let sandbox = rounding_down();
    let run = format!("{FUZZ} --count 500");
    let programs_and_ids = |report: &Value| (report["programs"].clone(), column(report, "id").join(" "));
    let whole = sandbox.json(&format!("{run} --jobs 1"), 1);
    assert_eq!(column(&whole, "message"), column(&sandbox.json(&format!("{run} --jobs 3"), 1), "message"));
    for shard in 1..=4 {
        sandbox.run(&format!("{run} --shard {shard}/4 --format json --output {shard}.json"));
    }
    assert_eq!(
        programs_and_ids(&sandbox.json("report merge 1.json 2.json 3.json 4.json", 1)),
        programs_and_ids(&whole)
    );
    sandbox.run("report merge 1.json 1.json").exits(2).says("repeats shard 1/4");
}

#[test]
fn a_crash_of_the_compiler_is_a_finding() {
    let sandbox = with_faulty_driver().with("FAULT", "popcount");
    let report = sandbox.json(&format!("{FUZZ} --count 600 --max-fails 1 --repro bugs"), 1);
    assert_eq!(cases(&report)[0]["program"], "uint f(uint a) { return popcount(a); }");
    assert_eq!(cases(&report)[0]["status"], "crash");
    sandbox.run("run bugs").exits(1).says("SIGABRT");
}

#[test]
fn what_keeps_everything_from_running_is_no_finding() {
    let sandbox = with_faulty_driver();
    sandbox.run("fuzz --build-options -cl-nonsense").exits(2).says("not even a trivial program builds");
    sandbox.run("fuzz --build-options -DCRASH_COMPILER").exits(3).says("giving up");
    sandbox.run("fuzz --count 5 --seconds 5").exits(2);
    sandbox.with("FAULT", "big-endian").run("fuzz").exits(2).says("nothing was tested");
}

#[test]
fn an_interrupted_run_keeps_its_findings() {
    let sandbox = rounding_down();
    let mut command = sandbox.command(&format!("{FUZZ} --seconds 600 --junit out.xml"));
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains(PLANTED)));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert!(lines.any(|line| line.contains("cut short")));
    Finished::from(child.wait_with_output().unwrap()).exits(130);
    assert!(sandbox.read("out.xml").contains("rhadd"));
}

#[test]
fn programs_in_opencl_c_have_inline_ptx_and_floats_where_the_device_does() {
    Sandbox::new().run("fuzz --device sim --type uint --without vectors,statements --seed 1 --count 400").exits(0);
}
