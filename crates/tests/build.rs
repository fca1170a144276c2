fn main() {
    // `include_dir!` alone would miss a file that is added or removed.
    println!("cargo::rerun-if-changed=suites");
}
