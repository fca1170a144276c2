//! The manual's examples, run as they are written.
//!
//! A fenced block whose first line is a comment that holds only a file's name is saved under that
//! name. In a `console` block each `$` line is run. It must exit with 0, or as its `# exits N` says,
//! and print each line that follows it. Parts that vary are written as `…`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::common::{Finished, PROGRAM, Sandbox, repository};

/// Returns how many commands were run.
fn run_examples(page: &Path) -> usize {
    let folder = Path::new(PROGRAM).parent().unwrap().display();
    let (sandbox, path) = (Sandbox::new(), std::env::var("PATH").unwrap());
    // An example's `python3` must have NumPy.
    let python = format!("#!/bin/sh\nPATH='{path}' exec {} \"$@\"\n", sandbox.python().get_program().display());
    fs::set_permissions(sandbox.write(".bin/python3", python), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{folder}:{}:{path}", sandbox.path(".bin").display());
    let sandbox = sandbox.with("PATH", path);
    let (text, mut commands) = (fs::read_to_string(page).unwrap(), 0);
    for block in text.split("\n```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        if let [_, name] = Vec::from_iter(body.lines().next().unwrap_or_default().split(' '))[..]
            && body.starts_with(['/', '#'])
            && name.contains('.')
        {
            sandbox.write(name, body);
        }
        for example in format!("\n{}", body.replace("\\\n", "")).split("\n$ ").skip(1).filter(|_| language == "console")
        {
            let (command, output) = example.split_once('\n').unwrap_or((example, ""));
            let code = command.split_once("# exits ").map_or(0, |(_, code)| code.parse().unwrap());
            println!("{}: {command}", page.display());
            let finished = Finished::from(sandbox.program("sh").args(["-c", command]).output().unwrap()).exits(code);
            output.lines().flat_map(|line| line.split('…')).fold(finished, |finished, part| finished.says(part.trim()));
            commands += 1;
        }
    }
    commands
}

fn pages() -> impl Iterator<Item = std::path::PathBuf> {
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.chain([repository().join("README.md")]).filter(|path| path.extension().is_some_and(|it| it == "md"))
}

#[test]
fn the_examples_in_the_manual_run() {
    assert!(pages().map(|page| run_examples(&page)).sum::<usize>() >= 16);
}

fn has_anchor(page: &Path, anchor: &str) -> bool {
    let text = fs::read_to_string(page).unwrap().to_lowercase();
    let mut headings = text.lines().filter_map(|line| line.strip_prefix('#')).map(|it| it.trim_matches(['#', ' ']));
    let is_dropped = |it: char| !it.is_alphanumeric() && !"-_".contains(it);
    headings.any(|heading| heading.replace(' ', "-").replace(is_dropped, "") == anchor)
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://") && !link.contains(' ')) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there = target.exists() && (anchor.is_empty() || has_anchor(&target, anchor));
            assert!(is_there, "{} links to {link}", page.display());
        }
    }
}

#[test]
fn the_exported_library_builds_as_opencl_c_1_2_without_warnings() {
    let sandbox = Sandbox::new();
    sandbox
        .run("kernels export include --field 'fe=2^255 - 19' --field bn254.r --width 192 --curve bls12_381 --extension qm31 --field gold=goldilocks.p")
        .exits(0);
    let includes = [
        "clarith/u256.h",
        "clarith/lanes.h",
        "clarith/hadd.h",
        "clarith/fma.h",
        "clarith/u192.h",
        "fe.h",
        "bn254_r.h",
        "bls12_381.h",
        "qm31.h",
        "gold.h",
    ];
    sandbox.write(
        "all.cl",
        includes.map(|name| format!("#include \"{name}\"\n")).concat()
            + "kernel void k(global fe_t *x) { *x = fe_sqr(*x); }",
    );
    sandbox.run("run all.cl --build-options '-I include -cl-std=CL1.2 -Werror'").exits(0);
    sandbox.run("kernels export include --field 10").exits(2).says("must be odd");
    sandbox.run("kernels export include --field size=7").exits(2).says("`size_`");
}
