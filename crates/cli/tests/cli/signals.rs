//! Workers and runs that are stopped or killed from outside, as by a user or a batch system.

use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::common::faulty::with_faulty_driver;
use crate::common::{Finished, Sandbox, cases, column, wait_until};

const SUITE: &str = "/*!\n[config]\n[test]\nkernel_name: one\narg_out: 0 buffer int[1] 1\n!*/
kernel void one(global int *out) { *out = 1; }";

const RUN: &str = "run s.cl";
const CHECK: &str = "check f.cl --as add --type uint --call 'r = f(a, b)' --shape scalar --count 200";
const SWEEP: &str = "sweep clz --type uint --shape unoptimised --count 200";
const FUZZ: &str = "fuzz --count 2 --seed 1";
const CALC: &str = "calc 6*7 --type int";

fn killing(when: &str, step: &str, signal: Signal) -> Sandbox {
    let sandbox = with_faulty_driver().with(when, step).with("KILL_WITH", signal.as_raw().to_string());
    sandbox.write("s.cl", SUITE);
    sandbox.write("f.cl", "uint f(uint a, uint b) { return a + b; }");
    sandbox
}

#[test]
fn a_worker_that_is_killed_once_leaves_no_trace() {
    // A check's second launch is its first with operands, which the fresh worker must find too.
    let table = [
        (RUN, "list", Signal::KILL),
        (RUN, "open", Signal::TERM),
        (RUN, "build", Signal::KILL),
        (RUN, "launch", Signal::HUP),
        (CHECK, "build", Signal::TERM),
        (CHECK, "second-launch", Signal::KILL),
        (SWEEP, "launch", Signal::KILL),
        (FUZZ, "launch", Signal::KILL),
        (CALC, "launch", Signal::TERM),
    ];
    for (command, step, signal) in table {
        let sandbox = killing("KILL_ONCE", step, signal);
        let report = sandbox.json(&format!("{command} --device cpu --jobs 1"), 0);
        assert!(sandbox.path("killed").exists(), "{command} never came to {step}");
        assert!(!report.to_string().contains("killed") && !report.to_string().contains("crashed"), "{report:#}");
    }
}

#[test]
fn workers_that_are_always_killed_are_an_error_that_names_the_signal() {
    let sandbox = killing("KILL_ALWAYS", "launch", Signal::KILL);
    for command in [RUN, CHECK, SWEEP, FUZZ] {
        let report = sandbox.json(&format!("{command} --device cpu --jobs 1"), 2);
        assert_eq!(column(&report, "status"), ["error"], "{command}");
        let message = cases(&report)[0]["message"].as_str().unwrap();
        assert!(message.contains("killed from outside") && message.contains("SIGKILL"), "{message}");
    }
    sandbox.run(&format!("{CALC} --device cpu")).exits(2).says("killed from outside");
}

#[test]
fn time_for_which_a_process_is_stopped_does_not_count() {
    const TIMEOUT_SECONDS: u64 = 4;
    let stopping = |stops_parent: bool, stops_worker: bool| {
        let sandbox = with_faulty_driver().with("FAULT", "waits");
        sandbox.write("s.cl", SUITE);
        let mut command = sandbox.command(&format!("{RUN} --device cpu --timeout {TIMEOUT_SECONDS} --format json"));
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let worker = || Pid::from_raw(std::fs::read_to_string(sandbox.path("worker.pid")).ok()?.trim().parse().ok()?);
        wait_until("the kernel runs", || worker().is_some());

        let stopped = [stops_parent.then(|| Pid::from_child(&child)), worker().filter(|_| stops_worker)];
        let send = |signal| stopped.iter().flatten().for_each(|&process| kill_process(process, signal).unwrap());
        send(Signal::STOP);
        std::thread::sleep(Duration::from_secs(TIMEOUT_SECONDS + 1));
        send(Signal::CONT);
        // The parent must look at its clock before it finds the reply.
        std::thread::sleep(Duration::from_millis(200));
        sandbox.write("go-on", "");
        let report = Finished::from(child.wait_with_output().unwrap()).exits(0).json();
        assert_eq!(column(&report, "status"), ["pass"]);
    };
    std::thread::scope(|scope| {
        for (parent, worker) in [(true, true), (true, false), (false, true)] {
            scope.spawn(move || stopping(parent, worker));
        }
    });
}
