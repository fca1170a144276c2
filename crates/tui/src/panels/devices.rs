//! The panel of devices. It describes each platform and device, says why any is unusable, and lets the user choose
//! which to work on.

use clarith_core::backend::Backend;
use clarith_core::device::{Device, Platform, Toolkit};
use clarith_core::doctor::Condition;
use clarith_core::inventory::Inventory;
use clarith_lang::Language;
use clarith_text::counted;
use ratatui::layout::{Constraint, Rect};
use strum::VariantArray;

use crate::device_name::device_name;
use crate::message::{Effect, Message};
use crate::model::Model;
use crate::popups::forms;
use crate::ui::Role::{Bad, Faint, Good, Key, Plain, Strong};
use crate::ui::{Canvas, ListShare, Navigation, Page, Pager, Panes, Row, Span, below, inside};
use crate::view::{Command, Commands, Context, View};

/// The settings above the list, and a blank line.
const SETTINGS_HEIGHT: u16 = 2;

#[derive(Clone, Copy, PartialEq)]
enum DeviceRow {
    /// It stands in for OpenCL's platforms where there are none.
    NoOpenCl,
    Platform(usize),
    Device(usize),
    /// The heading of the toolkits.
    Toolkits,
    Toolkit(usize),
}

#[derive(Default)]
pub struct Devices {
    panes: Panes<DeviceRow>,
    is_cursor_placed: bool,
}

impl Commands for Devices {
    const COMMANDS: &'static [Command<Self>] = &[
        Command::<Self>::new(&["Esc"], "back", "Back to the list", |it, _| it.panes.is_in_pager = false)
            .when(|it, _| it.panes.is_in_pager),
        Command::<Self>::new(&["Space"], "choose", "Add the device to those chosen, or take it out", |it, cx| {
            it.device(cx.model).cloned().inspect(|device| cx.model.devices.toggle(device));
        })
        .when(|it, model| it.device(model).is_some()),
        Command::<Self>::new(&["Enter"], "only this", "Choose this device alone", |it, cx| {
            cx.model.devices.chosen = it.device(cx.model).cloned().into_iter().collect();
        })
        .when(|it, model| it.device(model).is_some()),
        Command::<Self>::new(&["Space"], "choose", "Compile CUDA with this toolkit too, or no longer", |it, cx| {
            it.choose_toolkits(cx.model, |is_this, is_used| is_this != is_used)
        })
        .when(|it, model| it.toolkit(model).is_some()),
        Command::<Self>::new(&["Enter"], "only this", "Compile CUDA with this toolkit alone", |it, cx| {
            it.choose_toolkits(cx.model, |is_this, _| is_this)
        })
        .when(|it, model| it.toolkit(model).is_some()),
        Command::new(&["b"], "back end", "Take the next back end that the chosen devices can run", |_, cx| {
            let (build, chosen) = (&mut cx.model.settings.build, &cx.model.devices.chosen);
            let mut later = Backend::VARIANTS.iter().copied().skip_while(|it| *it != build.backend).skip(1);
            build.backend = later.find(|it| chosen.iter().all(|device| it.resolve(device).is_ok())).unwrap_or_default();
            cx.model.load_generated();
        }),
        Command::new(&["e"], "options", "Edit build options, the seed, and the size of sweeps", |_, cx| {
            cx.open(forms::options(cx.model))
        }),
        Command::<Self>::new(&["s"], "rescan", "Look for devices again", |_, cx| {
            cx.model.devices.inventory = None;
            cx.effect(Effect::Discover);
        })
        .when(|_, model| model.devices.inventory.is_some()),
    ];
}

fn platforms(model: &Model) -> &[Platform] {
    model.devices.inventory.as_ref().map_or(&[], |inventory| &inventory.platforms)
}

impl Devices {
    fn device<'a>(&self, model: &'a Model) -> Option<&'a Device> {
        match self.panes.list.current()? {
            DeviceRow::Device(index) => model.devices.all().nth(index),
            _ => None,
        }
    }

    fn toolkit<'a>(&self, model: &'a Model) -> Option<&'a Toolkit> {
        let DeviceRow::Toolkit(index) = self.panes.list.current()? else { return None };
        model.devices.toolkits().get(index)
    }

    /// `choice` is told of each toolkit whether the cursor is on it, and whether it is in use.
    fn choose_toolkits(&self, model: &mut Model, choice: fn(bool, bool) -> bool) {
        let current = self.toolkit(model).cloned();
        if let Err(problem) =
            model.devices.choose_toolkits(|all, it| choice(Some(it) == current.as_ref(), all.uses(it)))
        {
            model.show_error(problem);
        }
    }

    fn describe(&self, model: &Model, page: &mut Page) -> String {
        match (self.panes.list.current(), self.device(model), &model.devices.inventory) {
            (_, Some(device), _) => {
                describe_device(device, page);
                format!("Device {}", device.index)
            }
            (Some(DeviceRow::Platform(index)), ..) => {
                describe_platform(&platforms(model)[index], model, page);
                platforms(model)[index].name.clone()
            }
            (Some(DeviceRow::Toolkits | DeviceRow::Toolkit(_)), _, Some(inventory)) => {
                describe_toolkits(inventory, model, page);
                "CUDA toolkits".into()
            }
            (.., Some(inventory)) => {
                page.text(Bad, inventory.problem.as_deref().unwrap_or_default());
                write_advice(model, page);
                "No OpenCL device".into()
            }
            (.., None) => "Details".into(),
        }
    }
}

impl View for Devices {
    fn title(&self) -> &str {
        "Devices"
    }

    fn navigate(&mut self, navigation: Navigation, _: &mut Context) {
        self.panes.navigate(navigation);
    }

    fn receive(&mut self, message: &Message, _: &mut Context) {
        self.is_cursor_placed &= !matches!(message, Message::Discovered(_));
    }

    fn prepare(&mut self, cx: &mut Context) {
        let entries = platforms(cx.model).iter().enumerate().flat_map(|(index, platform)| {
            [DeviceRow::Platform(index)]
                .into_iter()
                .chain(platform.devices.iter().map(|it| DeviceRow::Device(it.index)))
        });
        let problem = cx.model.devices.inventory.iter().filter(|it| it.problem.is_some()).map(|_| DeviceRow::NoOpenCl);
        let heading = cx.model.devices.inventory.iter().map(|_| DeviceRow::Toolkits);
        let toolkits = (0..cx.model.devices.toolkits().len()).map(DeviceRow::Toolkit);
        self.panes.list.replace(problem.chain(entries).chain(heading).chain(toolkits).collect());
        if !std::mem::replace(&mut self.is_cursor_placed, true) {
            cx.model
                .devices
                .chosen
                .iter()
                .take(1)
                .for_each(|device| self.panes.list.go_to(DeviceRow::Device(device.index)));
        }
        let height = self.panes.list.items().len().clamp(1, usize::from(cx.area.height * 3 / 7).max(1)) as u16;
        let above = Constraint::Length(height + SETTINGS_HEIGHT + 2);
        let area = self.panes.lay_out(cx.area, ListShare { beside: Constraint::Percentage(50), above });
        self.panes.list.prepare(below(inside(self.panes.list_area), SETTINGS_HEIGHT));
        let mut page = Pager::page_for(area);
        let title = self.describe(cx.model, &mut page);
        self.panes.pager.show(area, title, page);
    }

    fn draw(&self, model: &Model, _: Rect, canvas: &mut Canvas) {
        let Panes { list, pager, is_in_pager, list_area } = &self.panes;
        let title = format!("Devices · {} chosen", model.devices.chosen.len());
        let area = canvas.pane(*list_area, &title, !is_in_pager);
        let build = &model.settings.build;
        let options = if build.options.is_empty() { Faint.of("none") } else { Strong.of(&build.options) };
        let settings = vec![Faint.of("Back end "), Strong.of(build.backend), Faint.of("   Build options "), options];
        let instead_of_list = vec![Faint.of("Looking for devices…")];
        canvas.rows(area, &[settings, Vec::new(), instead_of_list][..if list.items().is_empty() { 3 } else { 1 }]);
        list.draw(!is_in_pager, canvas, |entry, _| row(entry, model));
        pager.draw(*is_in_pager, "Tab", canvas);
    }
}

fn row(entry: DeviceRow, model: &Model) -> Row {
    match entry {
        DeviceRow::NoOpenCl => {
            vec![Strong.of("OpenCL"), Bad.of("  ✗ no platform was found. "), Key.of("s"), Plain.of(" looks again.")]
        }
        DeviceRow::Platform(index) => {
            let platform = &platforms(model)[index];
            let problem = platform.problem.iter().map(|problem| Bad.of(format!("  ✗ {problem}")));
            [Strong.of(&platform.name)].into_iter().chain(problem).collect()
        }
        DeviceRow::Device(index) => Vec::from_iter(model.devices.all().nth(index).into_iter().flat_map(|device| {
            let kind = Faint.of(format!("  {} · {}", device.kind, device.languages()));
            [tick(model.devices.is_chosen(device)), Plain.of(device_name(device)), kind]
        })),
        DeviceRow::Toolkits => vec![
            Strong.of("CUDA toolkits"),
            Faint.of(if model.devices.toolkits().is_empty() { "  none was found" } else { "" }),
        ],
        DeviceRow::Toolkit(index) => Vec::from_iter(model.devices.toolkits().get(index).into_iter().flat_map(|it| {
            [tick(model.devices.uses(it)), Plain.of(it.name()), Faint.of(format!("  {}", it.nvcc.display()))]
        })),
    }
}

fn tick(is_chosen: bool) -> Span {
    if is_chosen { Good.of("  [x] ") } else { Faint.of("  [ ] ") }
}

fn describe_toolkits(inventory: &Inventory, model: &Model, page: &mut Page) {
    match model.devices.chosen_for(Language::Cuda) {
        Ok(devices) => devices.iter().for_each(|device| page.field("CUDA runs on", Plain.of(device_name(device)))),
        Err(error) => page.text(Plain, &error.to_string()),
    }
    inventory.toolkits.iter().flatten().for_each(|it| page.field(&it.name(), Plain.of(it.nvcc.display())));
    page.gap();
    page.text(Faint, "To compare toolkits, start the lab with --nvcc for each. Each then has a column of results.");
}

fn describe_device(device: &Device, page: &mut Page) {
    let backends = Backend::VARIANTS.iter().copied().skip(1).filter(|backend| backend.resolve(device).is_ok());
    let backends = Vec::from_iter(backends.map(|backend| backend.to_string())).join(", ");
    let fields = [
        ("Name", device.name.clone()),
        ("Vendor", device.vendor.clone()),
        ("Driver", device.driver_version.clone()),
        ("Version", device.version.clone()),
        ("Language", device.languages()),
        ("Compute units", device.compute_units.to_string()),
        ("Memory", format!("{}, at most {} MiB in a buffer", device.memory(), device.max_buffer_bytes >> 20)),
        ("Work-group", format!("at most {}", counted(device.max_work_group_size, "work-item"))),
        ("Floats", device.float.names().join(", ")),
        ("Images", if device.images { "yes" } else { "no" }.into()),
        ("Back ends", format!("{backends}; auto is {}", Backend::Auto.resolve(device).unwrap_or_default())),
    ];
    fields.into_iter().for_each(|(label, value)| page.field(label, Plain.of(value)));
    page.heading("Extensions");
    page.text(Faint, &Vec::from_iter(device.extensions.split_whitespace()).join(" "));
}

fn describe_platform(platform: &Platform, model: &Model, page: &mut Page) {
    page.field("Vendor", Plain.of(&platform.vendor));
    page.field("Version", Plain.of(&platform.version));
    page.field("Devices", Plain.of(platform.devices.len()));
    if let Some(problem) = &platform.problem {
        page.gap();
        page.text(Bad, problem);
        write_advice(model, page);
    }
}

fn write_advice(model: &Model, page: &mut Page) {
    for finding in model.devices.findings.iter().filter(|finding| finding.condition != Condition::Healthy) {
        page.heading(&finding.subject);
        page.text(Plain, &finding.detail);
        page.text(Strong, finding.cure.as_deref().unwrap_or_default());
    }
    if model.devices.are_missing() {
        page.gap();
        page.text(
            Plain,
            if model.devices.findings.is_empty() { clarith_core::inventory::NO_DEVICE_ADVICE } else { "" },
        );
        page.text(Plain, "Until then the calculator works on the host alone, and saved reports open.");
    }
}
