//! `clarith doctor`, on drivers that get in each other's way.

use crate::common::Sandbox;
use crate::common::faulty::library;

/// Passes for the driver that the macro `REAL` names, unless `OTHER_DRIVER` was loaded first.
const CONFLICTING_DRIVER: &str = r#"
#include <dlfcn.h>
#include <stdlib.h>
void *clGetExtensionFunctionAddress(const char *name) {
    void *(*real)(const char *) = dlsym(dlopen(REAL, RTLD_NOW), "clGetExtensionFunctionAddress");
    return getenv("OTHER_IS_LOADED") ? 0 : real(name);
}"#;

const OTHER_DRIVER: &str = r#"
#include <stdlib.h>
__attribute__((constructor)) static void load(void) { setenv("OTHER_IS_LOADED", "1", 1); }"#;

#[test]
fn a_driver_that_cannot_load_beside_another_is_a_problem() {
    let mut installed =
        clarith_core::discovery::registered_drivers().into_iter().filter_map(|driver| driver.library.ok());
    let real = format!("-DREAL={:?}", installed.find(|library| library.contains("pocl")).expect("PoCL is installed"));
    let sandbox = Sandbox::new().without_drivers();
    let register = |name: &str, source: &str| {
        let built =
            library(&sandbox, &format!("{name}.so"), &sandbox.write(&format!("{name}.c"), source), &[&real, "-ldl"]);
        sandbox.write(&format!("vendors/{name}.icd"), built.to_str().unwrap());
    };
    // Findings come in the order of these names.
    register("real", CONFLICTING_DRIVER);
    assert_eq!(sandbox.json("doctor", 0)["findings"][0]["condition"], "healthy");

    register("other", OTHER_DRIVER);
    sandbox.run("devices").exits(3);
    let finding = &sandbox.json("doctor", 3)["findings"][1];
    assert!(
        finding["condition"] == "driver-conflict" && finding["cure"].to_string().contains("real.so"),
        "{finding:#}"
    );
}
