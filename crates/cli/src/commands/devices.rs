//! `clarith devices`.

use clap::Args;
use clarith_core::device::Device;
use clarith_core::files::{Topic, would_replace};
use clarith_core::inventory::Inventory;
use clarith_lang::Language;
use clarith_text::printable_line;
use serde_json::json;

use crate::environment::Environment;
use crate::exit::Exit;
use crate::output::{self, DOUBTFUL, HEADING, Painter};
use crate::output_options::OutputOptions;

/// List platforms, devices and CUDA toolkits
#[derive(Args)]
#[command(after_help = "Examples:\n  clarith devices\n  clarith devices --device gpu --format json")]
pub struct DevicesCommand {
    /// Show which devices are selected for CUDA, and not for OpenCL C
    #[arg(long)]
    cuda: bool,

    #[command(flatten)]
    destination: OutputOptions,
}

impl DevicesCommand {
    pub fn run(self, environment: &Environment) -> anyhow::Result<Exit> {
        self.destination.check(Topic::Devices)?;
        let inventory = environment.inventory(Language::Cuda);
        let language = Language::cuda_if(self.cuda);
        let chosen = match inventory.select(&environment.config.run.devices, language) {
            Err(error) if self.destination.output.as_deref().is_some_and(would_replace) => return Err(error.into()),
            chosen => chosen,
        };
        let platforms = inventory.platforms.iter().map(|it| {
            let devices: Vec<_> = it.devices.iter().map(|device| device.index).collect();
            json!({"name": it.name, "vendor": it.vendor, "version": it.version, "devices": devices, "problem": it.problem})
        });
        let selected: Vec<_> = chosen.iter().flatten().map(|device| device.index).collect();
        let (devices, toolkits) =
            (Vec::from_iter(inventory.devices()), inventory.toolkits.as_deref().unwrap_or_default());
        let json = json!({"devices": devices, "platforms": Vec::from_iter(platforms), "toolkits": toolkits, "selected": selected});
        let painter = Painter::for_results(self.destination.output.as_deref());
        self.destination.write(Topic::Devices, &json, || listing(&inventory, &selected, painter))?;
        chosen?;
        Ok(Exit::Success)
    }
}

fn listing(inventory: &Inventory, selected: &[usize], painter: Painter) -> String {
    let mut text = String::new();
    for platform in &inventory.platforms {
        text += &format!(
            "{}  {}\n",
            painter.paint(HEADING, printable_line(&platform.name)),
            printable_line(&platform.version)
        );
        for device in &platform.devices {
            let mark = if selected.contains(&device.index) { "  (selected)" } else { "" };
            text += &format!("  {}  {}{mark}\n", device.index, painter.paint(HEADING, printable_line(&device.name)));
            text += &output::table(&details(device), 5);
        }
        text.extend(
            platform.problem.iter().map(|problem| format!("  {}\n", painter.paint(DOUBTFUL, printable_line(problem)))),
        );
    }
    text += &format!("{}\n", painter.paint(HEADING, "CUDA toolkits"));
    let toolkits = inventory.toolkits.iter().flatten().map(|it| format!("nvcc {}  {}", it.version, it.nvcc.display()));
    let lines = Vec::from_iter(toolkits.chain(inventory.toolkits.as_ref().err().map(ToString::to_string)));
    text.extend(lines.iter().flat_map(|it| it.lines()).map(|line| format!("  {}\n", printable_line(line))));
    text
}

fn details(device: &Device) -> Vec<Vec<String>> {
    let rows = [
        ("kind", device.kind.to_string()),
        ("driver", device.driver_version.clone()),
        ("language", device.languages()),
        ("compute units", device.compute_units.to_string()),
        ("memory", device.memory()),
        ("floats", device.float.names().join(", ")),
    ];
    rows.map(|(name, value): (&str, String)| vec![name.into(), printable_line(&value)]).into()
}
