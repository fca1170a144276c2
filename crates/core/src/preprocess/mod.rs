//! Preprocesses a program as its device's compiler would, to see which headers and which `asm` statements it has.
//!
//! nvcc preprocesses CUDA itself. OpenCL's drivers cannot be asked to, so the system's `cc` stands in for them.

mod predefined;

use std::fs::File;
use std::time::Duration;

use crate::build_options::BuildOptions;
use crate::compilers::tool::{Limits, Workspace};
use crate::compilers::{CompileError, target_arguments};
use crate::device::Device;
use crate::includes::CompilerInput;

const TIME_LIMIT: Duration = Duration::from_secs(30);

const CC_ARGUMENTS: [&str; 9] = ["-E", "-dI", "-undef", "-nostdinc", "-std=gnu99", "-w", "-Wfatal-errors", "-x", "c"];

/// The preprocessor's whole output, with its line markers and a line for each `#include` that it acts on.
pub fn preprocess(source: &str, options: &BuildOptions, device: &Device) -> Result<String, CompileError> {
    let input = CompilerInput::new(source, options)?;
    let workspace = Workspace::new(Limits { time: TIME_LIMIT, is_cancelled: &|| false })?;
    let (file, output) = (workspace.write("program.cu", &input.source)?, workspace.path("output"));
    let outcome = match &device.toolkit {
        Some(toolkit) => {
            let mut command = workspace.command(&toolkit.nvcc);
            command
                .args(target_arguments(&input.options, device))
                .args(["-E", "-Xcompiler=-dI", "-o"])
                .args([output, file]);
            workspace.run("nvcc", &mut command)
        }
        None => {
            let mut command = workspace.command("cc".as_ref());
            command.args(CC_ARGUMENTS).args(predefined::macros(options, device).iter().map(|it| format!("-D{it}")));
            command.args(macros_and_folders(&input.options)).args(["-", "-o"]).arg(output).stdin(File::open(file)?);
            command
                .current_dir(input.working_folder.as_deref().unwrap_or("."))
                .env_remove("CPATH")
                .env_remove("C_INCLUDE_PATH");
            workspace.run("cc", &mut command)
        }
    };
    outcome.map_err(|error| input.with_real_paths_in(error))?;
    Ok(input.with_real_paths(&workspace.read_text("output")?))
}

/// `cc` would refuse the other options of a driver.
fn macros_and_folders(options: &BuildOptions) -> Vec<String> {
    let (mut kept, mut words) = (Vec::new(), options.arguments().into_iter());
    while let Some(word) = words.next() {
        match word.split_at_checked(2) {
            Some(("-D" | "-U" | "-I", "")) => kept.extend(words.next().map(|value| word + &value)),
            Some(("-D" | "-U" | "-I", _)) => kept.push(word),
            _ => {}
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(source: &str, options: &str) -> Result<String, CompileError> {
        let version = String::from("OpenCL 3.0");
        let (opencl_c_version, extensions) = ("OpenCL C 1.2".into(), "cl_khr_fp64 -odd".into());
        let device =
            Device { platform_version: version.clone(), version, opencl_c_version, extensions, ..Device::default() };
        preprocess(source, &options.into(), &device)
    }

    #[test]
    fn conditions_see_the_macros_of_opencl() {
        let holds = |condition: &str, options| {
            run(&format!("#if {condition}\nint yes;\n#endif\n"), options).unwrap().contains("yes")
        };
        assert!(holds("UINT_MAX == 4294967295 && LONG_MIN < INT_MIN && defined FLT_MAX && cl_khr_fp64", ""));
        assert!(holds("__OPENCL_C_VERSION__ == CL_VERSION_1_2 && __OPENCL_VERSION__ == 300 && N == 2", "-D N=2"));
        assert!(holds("__OPENCL_C_VERSION__ == 200 && __FAST_RELAXED_MATH__", "-cl-std=CL2.0 -cl-fast-relaxed-math"));
        assert!(!holds("defined __x86_64__ || defined __linux__ || defined __FAST_RELAXED_MATH__", ""));
    }

    #[test]
    fn an_error_names_the_users_line() {
        let error = run("#line 1 \"my.cl\"\n\n#include \"absent.h\"\n", "").unwrap_err().to_string();
        assert!(error.contains("my.cl:2") && error.contains("absent.h"), "{error}");
    }
}
