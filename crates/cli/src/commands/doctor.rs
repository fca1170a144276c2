//! `clarith doctor`.

use clap::Args;
use clarith_core::doctor::{self, Condition, Finding};
use clarith_core::files::Topic;
use clarith_text::printable_line;
use serde_json::json;

use crate::environment::Environment;
use crate::exit::Exit;
use crate::output::{BAD, GOOD, Painter};
use crate::output_options::OutputOptions;

/// Say why there is no device, and what to install
#[derive(Args)]
#[command(after_help = "Examples:\n  clarith doctor\n  RUSTICL_ENABLE=llvmpipe clarith doctor --format json")]
pub struct DoctorCommand {
    #[command(flatten)]
    destination: OutputOptions,
}

impl DoctorCommand {
    pub fn run(self, environment: &Environment) -> anyhow::Result<Exit> {
        self.destination.check(Topic::Doctor)?;
        let findings = doctor::examine(&environment.pool);
        let is_usable = findings.iter().any(|finding| finding.condition == Condition::Healthy);
        let painter = Painter::for_results(self.destination.output.as_deref());
        let paragraph = |finding: &Finding| {
            let mark = if finding.condition == Condition::Healthy {
                painter.paint(GOOD, "ok     ")
            } else {
                painter.paint(BAD, "problem")
            };
            let lines = [Some(&finding.detail), finding.cure.as_ref()].into_iter().flatten();
            let lines: String = lines.map(|line| format!("         {}\n", printable_line(line))).collect();
            format!("{mark}  {}\n{lines}", printable_line(&finding.subject))
        };
        let conclusion =
            if is_usable { "\nclarith has a device to run on.\n" } else { "\nThere is no usable device.\n" };
        let json = json!({"usable": is_usable, "findings": findings});
        self.destination
            .write(Topic::Doctor, &json, || findings.iter().map(paragraph).collect::<String>() + conclusion)?;
        Ok(if is_usable { Exit::Success } else { Exit::NoDevice })
    }
}
