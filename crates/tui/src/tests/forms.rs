//! Forms keep their mistakes, and Tab completes what is on the disk.

use std::fs;

use clarith_tests::options::FormError;

use super::test_lab::TestLab;
use crate::message::{Effect, Message};

/// The line of the screen after the one that has `text`.
fn line_under(lab: &mut TestLab, text: &str) -> String {
    lab.screen().lines().skip_while(|line| !line.contains(text)).nth(1).unwrap_or_default().into()
}

#[test]
fn a_mistake_stays_under_its_field_even_in_a_hidden_section() {
    let mut lab = TestLab::new(&[]);
    assert!(line_under(lab.press("c Enter"), "files  ").contains("✗ Name the file"));
    lab.paste("f.cl").press("Down").paste("exp").press("Down").paste("r = f(a)").press("Down Down").paste("many");
    assert!(line_under(lab.press("Up Up Enter"), "› many").contains("✗ expected ulps"));

    lab.press("Ctrl-U Enter").shows("Working…");
    assert!(matches!(&lab.effects[..], [.., Effect::SetUpCheck { list: None, .. }]));
    lab.send(Message::CheckSetUp(Err(FormError::at("radix", "too wide"))));
    assert!(line_under(&mut lab, "│ radix").contains("✗ too wide"));
    assert!(lab.runs.is_empty() && lab.app.model.results.failure_count() == 0);
    assert!(
        line_under(lab.press("Esc o").paste("no such.cl").press("Enter"), "› no such")
            .contains("✗ There is no such file")
    );
}

#[test]
fn tab_completes_paths_and_then_functions_with_their_types() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("my code")).unwrap();
    fs::write(
        folder.path().join("my code/act.cuh"),
        "float gelu(float x) {}\nvoid wide(ulong *r, const ulong *a) {}\n",
    )
    .unwrap();
    fs::write(folder.path().join("my code/act.txt"), "").unwrap();
    let mut lab = TestLab::new(&[]);
    lab.press("c").paste(&format!("{}/m", folder.path().display())).press("Tab").shows("my\\ code/ ");
    lab.press("Tab").shows("act.cuh  act.txt").press("Tab").shows("code/act.txt").press("Tab Down").paste("exp");
    lab.press("Tab Tab").shows("› r = gelu(a)").shows("float").shows("gelu  wide");
    lab.press("Tab").shows("› wide(r, a)").hides("float").shows("u64").press("Enter");
    let Some(Effect::SetUpCheck { files, .. }) = lab.effects.last() else { panic!("no check was set up") };
    assert_eq!(files[..], [folder.path().join("my code/act.cuh")]);
}
