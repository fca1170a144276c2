//! clarith survives drivers and kernels that crash or hang, and says why there is no device.
//! The kernels here would upset a GPU that drives a display, so they run on the CPU.

use std::fs;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::common::faulty::{build_faulty_driver, library, with_faulty_driver};
use crate::common::{Finished, Sandbox, case, cases, column, wait_until};

const PASSING: &str = "[test]\nkernel_name: one\narg_out: 0 buffer int[1] 1\n";

fn suite(options: &str, tests: usize) -> String {
    format!(
        "/*!\n[config]\nbuild_options: {options}\n{}!*/\nkernel void one(global int *out) {{ *out = 1; }}",
        PASSING.repeat(tests)
    )
}

#[test]
fn a_crash_or_an_endless_kernel_costs_one_case() {
    let sandbox = Sandbox::new();
    sandbox.copy("unruly.cl");
    let report = sandbox.json("run unruly.cl --device cpu --timeout 5", 1);
    assert_eq!(column(&report, "status"), ["pass", "crash", "timeout", "pass"]);
    assert!(case(&report, "wild pointer")["message"].as_str().unwrap().contains("SIG"));
}

#[test]
fn a_bad_compiler_or_a_lost_device_costs_one_case() {
    let sandbox = with_faulty_driver();
    for (name, options) in
        [("a", "-DCRASH_COMPILER"), ("b", "-DHANG_COMPILER"), ("c", "-DLOSE_DEVICE"), ("d", "-DFLOOD"), ("e", "-w")]
    {
        sandbox.write(&format!("{name}.cl"), suite(options, 1));
    }
    let report = sandbox.json("run . --timeout 4 --build-timeout 6", 1);
    assert_eq!(column(&report, "status"), ["crash", "timeout", "crash", "timeout", "pass"]);
    let (messages, outputs) = (column(&report, "message"), column(&report, "output"));
    assert!(messages[0].contains("SIGABRT") && outputs[0].contains("register allocator"), "{report:#}");
    assert!(messages[2].contains("the device was lost"));
    assert!(outputs[3].contains("bytes left out") && outputs[3].len() < 20_000);
}

#[test]
fn a_device_whose_workers_keep_dying_is_given_up() {
    let sandbox = with_faulty_driver().with("FAULT", "open");
    let report = sandbox.json("run --jobs 1", 3);
    assert!(report["partial"] == true && cases(&report).len() < 4, "{report:#}");
    assert!(report["given_up"][0]["reason"].as_str().unwrap().contains("SIGABRT"));
}

#[test]
fn a_sweep_blames_an_optimiser_that_is_wrong() {
    let report =
        with_faulty_driver().with("FAULT", "optimiser").json("sweep add_sat --type int --shape scalar,unoptimised", 1);
    assert_eq!(column(&report, "status"), ["fail", "pass"]);
    let verdict = cases(&report)[0]["diagnosis"]["verdict"].as_str().unwrap();
    assert!(verdict.starts_with("The driver") && verdict.contains("depends on optimisation"), "{verdict}");
}

#[test]
fn the_calculator_gives_the_devices_own_answer() {
    let answer = with_faulty_driver().with("FAULT", "optimiser").json("calc 'add_sat(1, 2)' --type int", 1);
    assert!(answer["value"] == "1" && answer["reference_bits"] == "0x00000003" && answer["agree"] == false, "{answer}");
}

#[test]
fn a_seed_repeats_its_operands() {
    let sandbox = with_faulty_driver().with("FAULT", "optimiser");
    let wrong = |seed| {
        cases(&sandbox.json(&format!("sweep add_sat --type long --shape scalar --seed {seed}"), 1))[0]["failed"].clone()
    };
    assert_eq!(wrong(1), wrong(1));
    assert_ne!(wrong(1), wrong(2));
}

#[test]
fn the_cache_misses_when_the_driver_or_the_environment_changes() {
    let sandbox = with_faulty_driver();
    sandbox.write("s.cl", suite("-w", 1));
    let hits = |arguments: &str| sandbox.json(&format!("run s.cl {arguments}"), 0)["cached_programs"].as_u64().unwrap();
    assert_eq!([hits(""), hits(""), hits("--no-cache")], [0, 1, 0]);
    sandbox.run("run s.cl").says("1 program came from the cache");

    let with_variable = sandbox.command("run s.cl --format json").env("SOME_DRIVER_DEBUG", "1").output().unwrap();
    assert_eq!(Finished::from(with_variable).json()["cached_programs"], 0);
    build_faulty_driver(&sandbox, &["-O1"]);
    assert_eq!(hits(""), 0);
}

#[test]
fn an_edited_header_is_never_hidden_by_the_cache() {
    let table = [
        ("\u{feff}#include \"inner/one.h\"", "#include \"outer.h\"", ""),
        ("/* first */ #include \"inner/one.h\"", "#include \"outer.h\"", ""),
        ("", "#include \"one.h\"", "-I inner"),
    ];
    for (outer, line, flags) in table {
        let sandbox = Sandbox::new().with("POCL_EXTRA_BUILD_FLAGS", flags);
        sandbox.write(
            "s.cl",
            suite("-w", 1).replace("kernel void", &format!("{line}\nkernel void")).replace("= 1;", "= ONE;"),
        );
        sandbox.write("outer.h", outer);
        for (value, code) in [(1, 0), (1, 0), (1, 0), (2, 1)] {
            sandbox.write("inner/one.h", format!("#define ONE {value}\n"));
            sandbox.run("run s.cl --device Portable").exits(code);
        }
    }
}

#[test]
fn a_driver_that_cannot_write_its_own_cache_is_reported() {
    Sandbox::new()
        .with("POCL_CACHE_DIR", "/proc/nowhere")
        .run("run char --device Portable")
        .exits(3)
        .says("POCL_CACHE_DIR");
}

#[test]
fn failures_that_are_tried_again_together_are_all_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("s.cl", suite("-w", 300).replace("= 1;", "= 2;"));
    let report = sandbox.json("run s.cl", 1);
    assert!(cases(&report).iter().all(|case| case["status"] == "fail" && case["outcome"].is_null()));
    assert_eq!(cases(&report).len(), 300);
}

#[test]
fn a_cache_that_cannot_be_written_is_no_obstacle() {
    let sandbox = Sandbox::new();
    sandbox.write(".home/cache/clarith", "a file, where a folder should be");
    sandbox.write("s.cl", suite("-w", 1));
    (0..3).for_each(|_| assert_eq!(sandbox.json("run s.cl", 0)["cached_programs"], 0));
}

/// The processes that work in the sandbox's folder.
fn processes(sandbox: &Sandbox) -> usize {
    let folder = sandbox.path(".").canonicalize().unwrap();
    let all = fs::read_dir("/proc").unwrap().flatten();
    all.filter(|process| fs::read_link(process.path().join("cwd")).is_ok_and(|cwd| cwd == folder)).count()
}

/// A run in which one case has failed, and the next will never end.
fn stuck_run(sandbox: &Sandbox) -> Child {
    sandbox.copy("unruly.cl");
    let mut command = sandbox.command("run unruly.cl --device cpu --timeout 1000 --junit out.xml");
    let child = command.stdout(fs::File::create(sandbox.path("log")).unwrap()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the crash is reported", || sandbox.read("log").contains("CRASH"));
    wait_until("a worker runs", || processes(sandbox) > 1);
    child
}

#[test]
fn an_interrupted_run_keeps_its_results_and_leaves_no_process() {
    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143)] {
        let sandbox = Sandbox::new();
        let mut child = stuck_run(&sandbox);
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(code));
        assert!(sandbox.read("log").contains("partial") && sandbox.read("out.xml").contains("unruly@before"));
        wait_until("the workers are gone", || processes(&sandbox) == 0);
    }
}

#[test]
fn an_interrupted_check_keeps_its_failure_and_says_that_it_is_partial() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    let endless = "check f.cl --as add --type ulong --call 'r = a | b' --shape scalar --count 2^48 --device cpu";
    let mut child =
        sandbox.command(&format!("{endless} --format json -o out.json")).stderr(Stdio::null()).spawn().unwrap();
    wait_until("several rounds have been judged", || bytes_written(&child) > 32 << 20);
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let report: serde_json::Value = serde_json::from_str(&sandbox.read("out.json")).unwrap();
    assert!(report["partial"] == true && column(&report, "status") == ["fail"], "{report:#}");
}

/// Operands are written to the memory that is shared with a worker.
fn bytes_written(child: &Child) -> u64 {
    let counters = fs::read_to_string(format!("/proc/{}/io", child.id())).unwrap();
    counters.lines().find_map(|line| line.strip_prefix("wchar: ")).unwrap().parse().unwrap()
}

#[test]
fn workers_die_with_their_parent() {
    let sandbox = Sandbox::new();
    let mut child = stuck_run(&sandbox);
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until("the workers are gone", || processes(&sandbox) == 0);
}

#[test]
fn without_opencl_there_is_advice() {
    let sandbox = Sandbox::new().without_drivers();
    for command in ["devices", "run", "calc 1+1", "sweep --type char"] {
        sandbox.run(command).exits(3).says("pocl-opencl-icd");
    }
    sandbox.run("run no-such.cl").exits(2).says("no-such.cl");
    assert_eq!(sandbox.json("doctor", 3)["findings"][0]["condition"], "no-driver");

    sandbox.write("lib/libOpenCL.so.1", "not a library");
    sandbox.write("lib/libOpenCL.so", "not a library");
    let folder = sandbox.path("lib");
    assert_eq!(sandbox.with("LD_LIBRARY_PATH", folder).json("doctor", 3)["findings"][0]["condition"], "no-loader");
}

#[test]
fn a_broken_driver_is_named_and_hides_no_other() {
    let sandbox = Sandbox::new().without_drivers();
    let crashing = sandbox.write("crashing.c", "void *clGetExtensionFunctionAddress(const char *name) { __builtin_trap(); }\nvoid clIcdGetPlatformIDsKHR(void) { __builtin_trap(); }");
    let empty = sandbox.write("empty.c", "int nothing;");
    sandbox.write("vendors/a.icd", "/no/such/driver.so\n");
    sandbox.write("vendors/b.icd", library(&sandbox, "crashing.so", &crashing, &[]).to_str().unwrap());
    sandbox.write("vendors/c.icd", library(&sandbox, "empty.so", &empty, &[]).to_str().unwrap());
    let findings = sandbox.json("doctor", 3)["findings"].clone();
    assert_eq!([0, 1, 2].map(|at| &findings[at]["condition"]), ["broken-icd-file", "driver-crashes", "no-devices"]);

    for (index, driver) in clarith_core::discovery::registered_drivers().into_iter().enumerate() {
        sandbox.write(&format!("vendors/real-{index}.icd"), driver.library.unwrap_or_default());
    }
    sandbox.run("devices").exits(0).says("the driver crashed").says("compute units");
    assert_eq!(sandbox.json("calc 6*7", 0)["value"], "42");
}

#[test]
fn a_result_that_is_wrong_only_in_a_shared_kernel_fails() {
    let sandbox = with_faulty_driver().with("FAULT", "packing");
    let report = sandbox.json("sweep add_sat --type uint --shape scalar,vector --count 500 --device cpu", 1);
    assert_eq!(column(&report, "status"), ["fail", "fail"]);
    let verdict = report["cases"][0]["diagnosis"]["verdict"].to_string();
    assert!(verdict.contains("right when it was run again alone"), "{verdict}");
}

#[test]
fn a_fault_of_wide_groups_is_reproduced_and_blamed_on_the_driver() {
    let sandbox = with_faulty_driver().with("FAULT", "wide-groups");
    sandbox.write("f.cl", "uint mine(uint a, uint b) { return add_sat(a, b); }");
    let check = "check f.cl --as add_sat --type uint --call 'r = mine(a, b)' --shape scalar --count 500 --device cpu";
    sandbox.run(&format!("{check} --repro bugs")).exits(1).says("work-group of 8").says("Most likely this driver");
    assert!(column(&sandbox.json("run bugs --device cpu", 1), "status").iter().all(|status| *status == "fail"));
}

#[test]
fn a_device_with_legal_limits_is_adapted_to_or_skipped() {
    let statuses = |fault: &str, code| {
        let sandbox = with_faulty_driver().with("FAULT", fault);
        let report = sandbox.json("sweep clz fma --type int,long,float --shape scalar --count 500 --device cpu", code);
        column(&report, "status").join(" ")
    };
    assert_eq!(statuses("small-groups", 0), "pass pass pass");
    assert_eq!(statuses("embedded", 0), "pass skip skip");
    assert_eq!(statuses("big-endian", 2), "skip skip skip");
}
