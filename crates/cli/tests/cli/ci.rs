//! What a CI job relies on: baselines, reports, and clarith as a replacement for piglit's runner.

use std::process::Stdio;

use crate::common::{Finished, PROGRAM, Sandbox, cases, column};

fn with_mixed_suite() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("mixed.cl");
    sandbox
}

#[test]
fn a_baseline_made_from_a_run_makes_it_green() {
    let sandbox = with_mixed_suite();
    sandbox.run("run mixed.cl --format json --output run.json").exits(1);
    sandbox.run("report baseline run.json --output fails.txt").exits(0);
    assert_eq!(sandbox.read("fails.txt"), "mixed@wrong,Fail\n");
    assert_eq!(column(&sandbox.json("run mixed.cl --baseline fails.txt", 0), "outcome"), ["", "expected-fail"]);

    sandbox.write("mixed.cl", sandbox.read("mixed.cl").replace("float[1] 3", "float[1] 0.5"));
    assert_eq!(column(&sandbox.json("run mixed.cl --baseline fails.txt", 1), "outcome"), ["", "unexpected-pass"]);
}

#[test]
fn a_row_for_a_whole_file_covers_its_cases() {
    let sandbox = with_mixed_suite();
    sandbox.write("fails.txt", "\u{feff}# from another driver\r\napi@clcreatebuffer,Crash\r\n\r\nmixed,Fail\r\n");
    sandbox.run("run mixed.cl --baseline fails.txt").exits(0);
    sandbox.run("run mixed.cl --baseline fails.txt --filter right").exits(0);
    sandbox.write("mixed.cl", sandbox.read("mixed.cl").replace("float[1] 3", "float[1] 0.5"));
    sandbox.run("run mixed.cl --baseline fails.txt").exits(1).says("UNEXPECTED PASS mixed\n");
}

#[test]
fn skips_and_flakes_are_regular_expressions() {
    let sandbox = with_mixed_suite();
    sandbox.write("list.txt", "# not today\n@wr.*g$\n");
    assert_eq!(column(&sandbox.json("run mixed.cl --skips list.txt", 0), "status"), ["pass", "skip"]);
    assert_eq!(column(&sandbox.json("run mixed.cl --flakes list.txt", 0), "outcome"), ["", "flake"]);
}

#[test]
fn a_run_stops_at_its_limit_of_failures() {
    let report = Sandbox::new().json("run demo-faults --max-fails 2", 1);
    assert!(report["partial"] == true && (2..5).contains(&report["summary"]["fail"].as_u64().unwrap()), "{report:#}");
}

#[test]
fn a_diff_counts_a_pass_that_is_skipped_or_gone() {
    let sandbox = with_mixed_suite();
    sandbox.write("skips.txt", "right");
    for (name, flags) in [("all", ""), ("skipped", "--skips skips.txt"), ("gone", "--filter wrong")] {
        sandbox.run(&format!("run mixed.cl {flags} --format json --output {name}.json")).exits(1);
    }
    sandbox.run("report diff all.json all.json").exits(0).says("0 regressions");
    sandbox.run("report diff all.json skipped.json").exits(1).says("pass -> skip");
    sandbox.run("report diff all.json gone.json").exits(1).says("pass -> absent");
    sandbox.run("report diff all.json mixed.cl").exits(2).says("mixed.cl is not a clarith report");
}

#[test]
fn junit_keeps_names_as_text() {
    let sandbox = with_mixed_suite();
    sandbox.run("run mixed.cl --junit out/results.xml").exits(1);
    let xml = sandbox.read("out/results.xml");
    assert!(xml.contains("mixed@right- &lt;&amp;&gt; &quot;quoted&quot;") && xml.contains("failures=\"1\""), "{xml}");
}

#[test]
fn results_that_a_full_disk_refuses_go_to_standard_output() {
    let finished =
        with_mixed_suite().run("run mixed.cl --format json --output /dev/full").exits(2).says("cannot write /dev/full");
    assert_eq!(cases(&finished.json()).len(), 2);
}

#[test]
fn a_closed_pipe_loses_no_file() {
    let sandbox = with_mixed_suite();
    let mut child =
        sandbox.command("run mixed.cl --junit out.xml").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(Finished::from(child.wait_with_output().unwrap()).exits(1).stderr, "");
    assert!(sandbox.read("out.xml").contains("mixed@wrong"));
}

#[test]
fn under_piglits_name_it_speaks_as_piglit() {
    let sandbox = with_mixed_suite();
    std::os::unix::fs::symlink(PROGRAM, sandbox.path("cl-program-tester")).unwrap();
    let test = |arguments: &str| {
        Finished::from(sandbox.program(sandbox.path("cl-program-tester")).args(arguments.split(' ')).output().unwrap())
    };
    let lines = [
        r#"PIGLIT: {"subtest": {"right, <&> \"quoted\"" : "pass"}}"#,
        r#"PIGLIT: {"subtest": {"wrong" : "fail"}}"#,
        r#"PIGLIT: {"result": "fail" }"#,
    ];
    test("-auto ignored mixed.cl").exits(1).says(&lines.join("\n"));
    sandbox.run("run mixed.cl --format piglit").exits(1).says(&lines.join("\n"));

    sandbox.copy("false_passes.cl");
    sandbox.write("other.program_test", "[config]\nkernel_name: halve");
    let table = [
        ("false_passes.cl", "pass"),
        ("-config other.program_test mixed.cl", "pass"),
        ("-version 3.0 false_passes.cl", "pass"),
        ("-version 3.1 mixed.cl", "skip"),
        ("-platform Nobody mixed.cl", "warn"),
        ("absent.cl", "warn"),
    ];
    for (arguments, verdict) in table {
        test(arguments).exits(0).says(&format!("PIGLIT: {{\"result\": \"{verdict}\" }}"));
    }
    sandbox.write("newer.cl", "/*!\n[config]\na_key_of_tomorrow: 1\n!*/");
    test("newer.cl").exits(1).says("unknown key").says(r#"{"result": "fail" }"#);
}

#[test]
fn a_row_for_a_crash_does_not_cover_a_wrong_result() {
    let sandbox = with_mixed_suite();
    for row in ["mixed,Crash", "mixed,Timeout"] {
        sandbox.write("fails.txt", row);
        sandbox.run("run mixed.cl --baseline fails.txt").exits(1);
    }
}

#[test]
fn patterns_mean_what_they_mean_to_deqp_runner_under_piglits_comparison() {
    let sandbox = with_mixed_suite();
    sandbox.write("lists/case.txt", "wrong");
    sandbox.write("lists/skips.txt", "case.txt");
    sandbox.write("flakes.txt", "^mixed$");
    sandbox.run("run mixed.cl --skips lists/skips.txt").exits(0).says("`wrong` skipped 1 case.");
    sandbox.run("run mixed.cl --flakes flakes.txt").exits(0).says("`^mixed$` excused 1 case.");
    sandbox.run("run mixed.cl --skips lists/skips.txt --compare piglit").exits(1);
    sandbox.run("run mixed.cl --flakes flakes.txt --compare piglit").exits(1);
}

#[test]
fn a_baseline_reads_back_whatever_the_files_are_called() {
    let sandbox = with_mixed_suite();
    for name in ["odd/#a.cl", "odd/ a.cl", "odd/\"a.cl"] {
        sandbox.write(name, sandbox.read("mixed.cl"));
    }
    sandbox.run("run odd --format json --output run.json").exits(1);
    sandbox.run("report baseline run.json --output fails.txt").exits(0);
    sandbox.run("run odd --baseline fails.txt").exits(0).says("3 as the baseline expects");
}

#[test]
fn junit_classes_name_the_device_and_the_suite() {
    let sandbox = with_mixed_suite();
    let report = sandbox.json("run ./mixed.cl --junit results.xml", 1);
    let xml = sandbox.read("results.xml");
    let class = xml.split("classname=\"").nth(1).and_then(|rest| rest.split('"').next()).unwrap();
    let (device, suite) = class.split_once('.').unwrap();
    assert!(suite == "mixed" && column(&report, "device")[0].starts_with(&device[..3]), "{class}");
}

#[test]
fn a_row_stands_for_one_of_two_cases_that_differ_in_letter_case() {
    let sandbox = with_mixed_suite();
    sandbox.write("mixed.cl", sandbox.read("mixed.cl").replace(r#"right, <&> "quoted""#, "WRONG"));
    sandbox.write("fails.txt", "mixed@wrong,Fail\n");
    sandbox.run("run mixed.cl --baseline fails.txt").exits(0);
    sandbox.write("mixed.cl", sandbox.read("mixed.cl").replace(".5 500", ".5 501"));
    sandbox.run("run mixed.cl --baseline fails.txt").exits(1);
}

#[test]
fn a_stale_row_for_a_file_is_no_case_to_a_diff() {
    let sandbox = with_mixed_suite();
    sandbox.write("mixed.cl", sandbox.read("mixed.cl").replace("float[1] 3", "float[1] 0.5"));
    sandbox.write("fails.txt", "mixed,Fail");
    sandbox.run("run mixed.cl --baseline fails.txt --format json --output stale.json").exits(1);
    sandbox.run("run mixed.cl --format json --output clean.json").exits(0);
    sandbox.run("report diff stale.json clean.json").exits(0);
}
