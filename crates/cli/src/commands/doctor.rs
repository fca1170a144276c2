//! `clarith doctor`.

use clap::Args;
use clarith_core::doctor::{self, Condition, Finding};
use clarith_core::files::Topic;
use clarith_lang::Language;
use clarith_text::printable_line;
use serde_json::json;

use crate::environment::Environment;
use crate::exit::Exit;
use crate::output::{BAD, DOUBTFUL, GOOD, Painter};
use crate::output_options::OutputOptions;

/// Say why there is no device, and what to install
#[derive(Args)]
#[command(after_help = "Examples:\n  clarith doctor\n  RUSTICL_ENABLE=llvmpipe clarith doctor --format json")]
pub struct DoctorCommand {
    /// Examine only what CUDA needs
    #[arg(long)]
    cuda: bool,

    #[command(flatten)]
    destination: OutputOptions,
}

impl DoctorCommand {
    pub fn run(self, environment: &Environment) -> anyhow::Result<Exit> {
        self.destination.check(Topic::Doctor)?;
        let inventory = environment.inventory(Language::Cuda);
        let of_opencl = doctor::examine_opencl(&environment.pool, &inventory);
        let of_ptx = doctor::examine_ptx(&environment.pool, &inventory);
        let is_usable = match self.cuda {
            true => {
                inventory.select(&[], Language::Cuda).is_ok()
                    && of_ptx.iter().all(|it| it.condition != Condition::BrokenToolkit)
            }
            false => of_opencl.iter().any(|finding| finding.condition == Condition::Healthy),
        };
        let findings = if self.cuda { of_ptx } else { [of_opencl, of_ptx].concat() };
        let painter = Painter::for_results(self.destination.output.as_deref());
        let paragraph = |finding: &Finding| {
            let mark = match finding.condition {
                Condition::Healthy => painter.paint(GOOD, "ok     "),
                Condition::NoCompiler => painter.paint(DOUBTFUL, "absent "),
                _ => painter.paint(BAD, "problem"),
            };
            let lines = [Some(&finding.detail), finding.cure.as_ref()].into_iter().flatten().flat_map(|it| it.lines());
            let lines: String = lines.map(|line| format!("         {}\n", printable_line(line))).collect();
            format!("{mark}  {}\n{lines}", printable_line(&finding.subject))
        };
        let conclusion = match (is_usable, self.cuda) {
            (true, _) => "\nclarith has a device to run on.\n",
            (false, true) => "\nThere is no usable device for CUDA.\n",
            (false, false) => "\nThere is no usable device for OpenCL C. `clarith doctor --cuda` asks about CUDA.\n",
        };
        let json = json!({"usable": is_usable, "findings": findings});
        self.destination
            .write(Topic::Doctor, &json, || findings.iter().map(paragraph).collect::<String>() + conclusion)?;
        Ok(if is_usable { Exit::Success } else { Exit::NoDevice })
    }
}
