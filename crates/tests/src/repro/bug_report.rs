//! The Markdown text that goes with a reproducer into a bug tracker.

use clarith_core::build_options::BuildOptions;
use clarith_core::compilers::target_arguments;
use clarith_core::device::Device;
use clarith_lang::Language;
use clarith_text::printable;

use crate::report::CaseResult;

/// A code block whose fence is longer than any run of backticks in `text`.
fn fenced(text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n", printable(text.trim_end()))
}

fn commands(device: &Device, options: &BuildOptions, file: &str) -> String {
    let ours = format!("clarith run {file}{}", if device.is_simulator() { " --device sim" } else { "" });
    match device.language() {
        Language::Cuda if file.ends_with(".ptx") => ours,
        Language::Cuda => {
            let arguments = target_arguments(options, device);
            let arguments = shlex::try_join(arguments.iter().map(String::as_str)).unwrap_or_default();
            format!("nvcc {arguments} {file} -o repro && ./repro\n{ours}")
        }
        Language::OpenCl if device.is_simulator() => ours,
        Language::OpenCl => format!("{ours}\ncl-program-tester {file}"),
    }
}

pub fn bug_report(case: &CaseResult, device: &Device, options: &BuildOptions, file: &str) -> String {
    let backend = case.backend.map_or_else(String::new, |backend| format!("back end  {backend}\n"));
    let setting = format!(
        "case      {}\ndevice    {}\nplatform  {} ({})\ndriver    {}\nlanguage  {}\n{backend}options   {}",
        case.id,
        device.name,
        device.platform,
        device.platform_version,
        device.driver_version,
        device
            .toolkit
            .as_ref()
            .map_or(device.opencl_c_version.clone(), |toolkit| format!("CUDA, nvcc {}", toolkit.version)),
        if options.is_empty() { "none".into() } else { options.to_string() },
    );
    format!(
        "# {}: {}\n\n{}\n## What happens\n\n{}\n## To reproduce\n\n`{file}` needs no other file, unless an `#include` is left in it. Run it with either of:\n\n{}",
        file.rsplit_once('.').unwrap_or_default().0,
        case.cause(),
        fenced(&setting),
        fenced(&case.explanation()),
        fenced(&commands(device, options, file)),
    )
}
