//! `clarith calc`, settings, and the program's own manual.

use std::fs::File;

use crate::common::{Finished, Sandbox};
use num_bigint::BigUint;

#[test]
fn the_device_and_the_host_agree() {
    let p = (BigUint::from(1_u8) << 255_u32) - 19_u8;
    let table = [
        ("'2^255 - 19'", p.to_string()),
        ("'invmod(3, curve25519.p)'", BigUint::from(3_u8).modinv(&p).unwrap().to_string()),
        ("'mul_wide(curve25519.p, curve25519.p)'", p.pow(2).to_string()),
        ("'0XFFFFFFFF FFFFFFFF\n + 1'", (1_u128 << 64).to_string()),
        ("'2^383 + 1' --type u384", ((BigUint::from(1_u8) << 383_u32) + 1_u8).to_string()),
        ("'1 / 2' --modulus 101", "51".into()),
        ("'cmp(1, 2)'", "-1".into()),
        ("'-128 % 3' --type char", "-2".into()),
        ("'mad_sat(100, 100, 5)' --type uchar", "255".into()),
        ("'clarith_fma(0x1p-126, .5, 0)' --type float", "5.877472e-39".into()),
    ];
    let sandbox = Sandbox::new();
    for (arguments, value) in table {
        let answer = sandbox.json(&format!("calc {arguments}"), 0);
        assert!(
            answer["value"] == value && answer["agree"] == true && answer["bits"] == answer["reference_bits"],
            "{answer}"
        );
    }
}

#[test]
fn points_and_roots_have_their_published_values() {
    let sandbox = Sandbox::new();
    sandbox.run("calc '2 * G + G' --curve secp256k1").exits(0).says("f9308a01").says("agrees");
    let root = sandbox.json("calc 'root_of_unity(28)' --modulus bn254.r", 0);
    assert_eq!(root["bits"], "0x2a3c09f0a58a7e8500e0a7eb8ef62abc402d111e41112ed49bd61b6e725b19f0");
}

#[test]
fn wrapping_promotion_and_undefined_results_are_explained() {
    let sandbox = Sandbox::new();
    sandbox.run("calc -1+2").exits(0).says("carry    1").says("wrapped modulo 2^256").says("back end");
    sandbox.run("calc 127+1 --type char").exits(0).says("promoted to int, where `add` gives 128");
    let undefined = sandbox.json("calc 2147483647+1 --type int", 0);
    assert!(undefined["agree"].is_null() && undefined["notes"][0].as_str().unwrap().contains("signed overflow"));
}

#[test]
fn a_bad_expression_gets_a_caret() {
    let sandbox = Sandbox::new();
    sandbox
        .run("calc '1 + mulmd(2, 3, 4)'")
        .exits(2)
        .says("1 | 1 + mulmd(2, 3, 4)\n  |     ^^^^^")
        .says("did you mean `mulmod`?");
    sandbox.run("calc 128 --type char").exits(2).says("-128 to 127");
    sandbox.run("calc 'montmul(1, 1, 4)'").exits(2).says("odd modulus");
    sandbox.run("calc 1 --device cpu --backend ptx").exits(2).says("ptx-emulated");
}

#[test]
fn each_line_of_standard_input_is_an_expression() {
    let sandbox = Sandbox::new();
    let input = File::open(sandbox.write("input", "\u{feff}6 * 7\r\n\n# a remark\n1 +\nans * 2")).unwrap();
    let finished =
        Finished::from(sandbox.command("calc --format json").stdin(input).output().unwrap()).exits(2).says("line 4");
    let value = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["value"].clone();
    assert_eq!(Vec::from_iter(finished.stdout.lines().map(value)), ["42", "84"]);
}

#[test]
fn a_flag_beats_our_config_and_anothers_is_ignored() {
    let sandbox = Sandbox::new();
    let backend = |flags: &str| sandbox.json(&format!("calc 1+1 --device cpu {flags}"), 0)["backend"].clone();
    sandbox.write(".home/config/clarith/config.toml", "backend = 'lanes'");
    sandbox.write("config.toml", "baseURL = 'x'\nbackend = 7\n[server\n");
    assert_eq!(backend(""), "lanes");
    sandbox.write("config.toml", "\u{feff}[clarith]\r\nbackend = 'ptx-emulated'\r\n");
    assert_eq!([backend(""), backend("--backend portable")], ["ptx-emulated", "portable"]);
    sandbox.write("config.toml", "[clarith]\nbakend = 'auto'\n");
    sandbox.run("devices").exits(2).says("config.toml:2:1").says("did you mean `backend`?");
}

#[test]
fn the_program_explains_itself() {
    let sandbox = Sandbox::new().without_drivers();
    sandbox.run("--version").exits(0).says(env!("CARGO_PKG_VERSION"));
    sandbox.run("").exits(2).says("clarith run");
    sandbox.run("swep").exits(2).says("did you mean `sweep`?");
    sandbox.run("completions bash").exits(0).says("ptx-emulated");
    sandbox.run("man").exits(0).says(".TH clarith");
    sandbox.run("man pages").exits(0);
    for page in std::fs::read_dir(sandbox.path("pages")).unwrap() {
        let name = page.unwrap().path().file_stem().unwrap().to_str().unwrap().replace('-', " ");
        sandbox.run(&format!("{} --help", name.trim_start_matches("clarith"))).exits(0).says("Examples:");
    }
}

#[test]
fn a_root_or_an_inverse_that_does_not_exist_is_noted() {
    let sandbox = Sandbox::new();
    sandbox.run("calc 'sqrt(3) / 0' --modulus 7").says("`sqrtmod` has no result").says("`invmod` has no result");
}

#[test]
fn scalars_and_exponents_do_not_wrap() {
    let sandbox = Sandbox::new();
    sandbox.run("calc '3 ^ -1' --modulus 7").exits(0).says("decimal  5");
    sandbox.run("calc '-1 * G == -G' --curve secp256k1").exits(0).says("decimal  1");
    sandbox.run("calc '2 * n * G' --curve secp256k1").exits(2).says("does not fit");
}

#[test]
fn a_zero_divisor_is_said_to_be_the_librarys_convention() {
    let sandbox = Sandbox::new();
    for expression in ["7 / 0", "7 % 0", "mulmod(2, 3, 0)"] {
        sandbox.run(&format!("calc '{expression}'")).exits(0).says("the library gives 0 in its place");
    }
}

#[test]
fn bfloat16_is_a_type_only_in_cuda() {
    let sandbox = Sandbox::new();
    sandbox.run("calc '1.5 * 3' --type bf16 --cuda --device sim").exits(0).says("0x4090").says("agrees");
    sandbox.run("sweep mul --type BF16 --cuda --device sim --shape scalar").exits(0).says("1 passed");
    for command in ["calc '1.5 * 3'", "sweep mul"] {
        sandbox.run(&format!("{command} --type bf16")).exits(2).says("OpenCL C has no bf16");
    }
}
