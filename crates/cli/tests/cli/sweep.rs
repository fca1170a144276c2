//! `clarith sweep`: the device's own operations, and the library against the host on hard operands.

use crate::common::{Sandbox, assert_library_passes, case, cases, column};

#[test]
fn the_portable_library_is_right() {
    assert_library_passes("--type u256 --shape scalar", "portable", 8000);
}

#[test]
fn every_shape_of_the_devices_operations_raises_no_false_alarm() {
    let report = Sandbox::new()
        .json("sweep div shl lt clamp select upsample convert_uchar_sat mad24 fma --type char,int,float --seed 1", 0);
    assert_eq!(report["summary"]["pass"], cases(&report).len());
    // Every pair but those with a zero divisor. Only in a vector is -128 / -1 left out too.
    assert_eq!(case(&report, "div char scalar")["tested"], 65536 - 256);
    assert_eq!(case(&report, "div char vector")["tested"], 65536 - 256 - 1);
    assert_eq!(case(&report, "shl char overloads")["tested"], 65536);
}

#[test]
fn a_sweep_that_names_nothing_has_every_operation() {
    let sandbox = Sandbox::new();
    sandbox.write("everything", ".*");
    let names = |command: &str| column(&sandbox.json(&format!("{command} --skips everything"), 2), "name").join("\n");
    let usual = names("sweep");
    assert!(
        ["tanh half scalar", "convert_int_sat_rtp double vector", "mad_sat long loop"]
            .iter()
            .all(|it| usual.contains(it))
    );
    assert!(usual == names("sweep all") && names("sweep add").contains("add float scalar"));
    assert_eq!(names("sweep --modulus bn254.p"), names("sweep field --modulus bn254.p"));
}

#[test]
fn what_cannot_be_swept_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("sweep mad_sta").exits(2).says("did you mean `mad_sat`?");
    sandbox.run("sweep gcd --type int").exits(2).says("an operation of u256");
    sandbox.run("sweep gcd --backend lanes").exits(2).says("the lanes back end has no `gcd`");
    sandbox.run("sweep add --type u256 --shape vector").exits(2);
    assert_eq!(column(&sandbox.json("sweep not --type uchar --shape scalar", 0), "id"), ["sweep@not uchar scalar"]);
}
