//! No command replaces a file of the user's without being told to.

use std::process::Stdio;

use crate::common::{Finished, PROGRAM, Sandbox, wait_until};
use rustix::process::{Pid, Signal, kill_process};

const CHECK: &str = "check f.cl --as add --type uint --shape scalar --count 1000 --seed 1";

#[test]
fn an_output_that_names_an_input_or_another_output_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.copy("mixed.cl");
    sandbox.write("f.cl", "#include \"f.h\"");
    sandbox.write("f.h", "uint f(uint a, uint b) { return a + b; }");
    sandbox.write("fails.txt", "mixed@wrong,Fail\n");
    sandbox.run("run mixed.cl --format json --output run.json").exits(1);
    std::os::unix::fs::symlink("fails.txt", sandbox.path("link")).unwrap();
    let table = [
        (format!("{CHECK} --call 'r = f(a, b)' --output f.h"), "f.h"),
        ("run mixed.cl --baseline fails.txt --junit link".into(), "fails.txt"),
        ("list mixed.cl --output mixed.cl".into(), "mixed.cl"),
        ("report baseline run.json --output mixed.cl".into(), "mixed.cl"),
        ("report baseline run.json --output ./run.json".into(), "run.json"),
    ];
    for (command, file) in table {
        let before = sandbox.read(file);
        sandbox.run(&command).exits(2).says("would replace it");
        assert_eq!(sandbox.read(file), before, "{command}");
    }
    sandbox.run("run mixed.cl --output x --junit ./x").exits(2).says("two outputs name the same file");
}

#[test]
fn an_open_descriptor_is_appended_to() {
    let sandbox = Sandbox::new();
    sandbox.copy("mixed.cl");
    for redirection in ["-o /dev/stdout >> log", "-o /dev/fd/3 3>> log"] {
        sandbox.write("log", "earlier\n");
        let script = format!("\"$0\" list mixed.cl {redirection}");
        Finished::from(sandbox.program("sh").args(["-c", &script, PROGRAM]).output().unwrap()).exits(0);
        assert!(sandbox.read("log").starts_with("earlier\n") && sandbox.read("log").contains("wrong"));
    }
}

#[test]
fn a_pipe_without_a_reader_does_not_hold_off_a_signal() {
    let sandbox = Sandbox::new();
    sandbox.copy("mixed.cl");
    Finished::from(sandbox.program("mkfifo").arg("pipe").output().unwrap()).exits(0);
    let mut command = sandbox.command("run mixed.cl --output pipe --junit out.xml");
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the other output is written", || sandbox.path("out.xml").exists());
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    wait_until("it has ended", || child.try_wait().unwrap().is_some());
    assert_eq!(child.wait().unwrap().code(), Some(143));
}

#[test]
fn an_export_replaces_only_what_an_export_wrote() {
    let sandbox = Sandbox::new();
    for modulus in ["bn254.p", "bn254.r"] {
        sandbox.run(&format!("kernels export out --field fq={modulus}")).exits(0);
    }
    let edited = sandbox.read("out/clarith/hadd.h") + "// mine\n";
    sandbox.write("out/clarith/hadd.h", &edited);
    sandbox.write("out/mine.h", "// unrelated\n");
    sandbox.run("kernels export out").exits(2).says("hadd.h").says("--force");
    sandbox.run("kernels export out --single-file --field mine=7").exits(0);
    assert_eq!([sandbox.read("out/clarith/hadd.h"), sandbox.read("out/mine.h")], [edited, "// unrelated\n".into()]);
    sandbox.run("kernels export out --force").exits(0);
    sandbox.run("kernels export out --field mine=7").exits(2).says("mine.h");
}

#[test]
fn an_export_renews_the_widths_that_are_there() {
    let sandbox = Sandbox::new();
    sandbox.run("kernels export out --width 384").exits(0);
    let chains = sandbox.read("out/clarith/ptx/u384.inc");
    std::fs::remove_file(sandbox.path("out/clarith/ptx/u384.inc")).unwrap();
    sandbox.run("kernels export out").exits(0);
    assert_eq!(sandbox.read("out/clarith/ptx/u384.inc"), chains);
    assert!(!sandbox.path("out/clarith/u320.h").exists());
}

#[test]
fn a_reproducer_replaces_neither_another_nor_notes_on_itself() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "uint f(uint a, uint b) { return a | b; }\nuint g(uint a, uint b) { return a ^ b; }");
    let check = |function: &str| {
        sandbox.run(&format!("{CHECK} --call 'r = {function}(a, b)' --repro bugs")).exits(1);
        let names = std::fs::read_dir(sandbox.path("bugs")).unwrap().map(|entry| entry.unwrap().file_name());
        Vec::from_iter(names.map(|name| format!("bugs/{}", name.display())))
    };
    let first = check("f");
    let report = first.iter().find(|name| name.ends_with(".md")).unwrap();
    sandbox.write(report, "my notes");
    assert_eq!(check("f").len(), first.len());
    assert!(check("g").len() > first.len());
    assert_eq!(sandbox.read(report), "my notes");
    assert!(sandbox.read(&report.replace(".md", ".cl")).contains("r = f(a, b)"));
}

#[test]
fn an_export_refuses_names_that_clash() {
    let sandbox = Sandbox::new();
    let table = [
        ("--field g_affine=bn254.r --curve g=bn254", "both define `g_affine_"),
        ("--field g_field=7 --curve g=bn254", "two fields or curves are named `g_field`"),
        ("--field f=bn254.r --field f_lanes=bn254.p", "both define `f_lanes_"),
        ("--field f=bn254.r --field f_batch=bn254.p", "both define `f_batch_inv`"),
        ("--field f=2^127-1 --field f_impl_narrow=bn254.p", "`f_impl_narrow`"),
        ("--field atomic=7", "OpenCL C has names that start with `atomic_`"),
        ("--curve convert=bn254", "OpenCL C has names"),
        ("--field clarith_u256=7", "the library has names"),
    ];
    for (flags, why) in table {
        sandbox.run(&format!("kernels export out {flags}")).exits(2).says(why);
        assert!(!sandbox.path("out").exists());
    }
    sandbox.run("kernels export out --field g_scalar=bn254.r --curve g=bn254 --field atomics=7").exits(0);
}
