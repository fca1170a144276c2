//! sppark is a library of CUDA headers. Its crate says where they are.

fn main() {
    println!("cargo::rustc-env=SPPARK_ROOT={}", std::env::var("DEP_SPPARK_ROOT").unwrap());
}
