//! Draws the whole screen: the tabs, the status line and the key bar, and between them the current panel.
//!
//! ```text
//!  clarith  1 Devices  2 Suites  3 Failures  ...           tabs
//! ╭ Suites ───────────────────╮╭ Details ─────╮
//! │                           ││              │            the panel, and any popups over it
//! ╰───────────────────────────╯╰──────────────╯
//!  39 passed in 1.2 s               device · back end      status, with any notice above it
//!  Space select  r run  ...          ? help  q quit        the keys that work here and now
//! ```

use clarith_text::counted;
use ratatui::Frame;
use ratatui::layout::{Margin, Position, Rect, Size};

use crate::device_name::device_name;
use crate::figures::{number, progress, tally_words};
use crate::global_commands::GlobalCommands;
use crate::model::{CaseState, Model, RunProgress};
use crate::ui::Role::{Accent, Bad, Faint, Good, Key, Plain, Strong, Tab};
use crate::ui::{Canvas, Page, Span, Theme, is_text, shortened, width_of};
use crate::view::{AnyView, KeyHandler, KeyHint};

const MIN_SIZE: Size = Size::new(40, 10);

/// Help and quit are the last two global commands, and are always in the key bar.
const PINNED_KEYS: usize = 2;

/// The model and the views that show it, borrowed for drawing.
pub struct ViewStack<'a> {
    pub model: &'a Model,
    pub panels: &'a [Box<dyn AnyView>],
    pub shown: usize,
    pub popups: &'a [Box<dyn AnyView>],
}

impl<'a> ViewStack<'a> {
    /// The view that has the keyboard.
    pub fn focused(&self) -> &'a dyn AnyView {
        self.popups.last().unwrap_or(&self.panels[self.shown]).as_ref()
    }
}

pub fn body(screen: Rect) -> Rect {
    Rect { y: screen.y + 1, height: screen.height.saturating_sub(3), ..screen }
}

pub fn draw(views: &ViewStack, theme: Theme, frame: &mut Frame) {
    let screen = frame.area();
    let mut canvas = Canvas::new(frame.buffer_mut(), theme);
    if screen.width < MIN_SIZE.width || screen.height < MIN_SIZE.height {
        let mut page = Page::new(screen.width);
        page.text(Plain, &format!("The lab needs {MIN_SIZE}, and has {}. Ctrl-C quits.", screen.as_size()));
        return canvas.rows(screen, page.rows());
    }
    let line = |y| Rect { y, height: 1, ..screen }.inner(Margin::new(1, 0));
    canvas.row(line(screen.y), &tabs(views, screen).concat());
    for view in [&views.panels[views.shown]].into_iter().chain(views.popups) {
        canvas.caret = None;
        view.draw(views.model, body(screen), &mut canvas);
    }
    draw_notice(views.model, body(screen), &mut canvas);
    draw_status(views, line(screen.bottom() - 2), &mut canvas);
    draw_keys(views, line(screen.bottom() - 1), &mut canvas);
    if let Some(caret) = canvas.caret {
        frame.set_cursor_position(caret);
    }
}

/// The lab's name, then a tab for each panel. If those do not fit, the name goes, and then the titles of the other panels.
fn tabs(views: &ViewStack, screen: Rect) -> Vec<Vec<Span>> {
    let tabs = |(name, all_titles): (&str, bool)| {
        let tab = |(index, panel): (usize, &dyn AnyView)| {
            let (number, title) = (index + 1, panel.title());
            let badge = Some(panel.badge(views.model)).filter(|&count| count > 0).map(|count| format!("({count}) "));
            let badge = badge.unwrap_or_default();
            match (index == views.shown, all_titles) {
                (true, _) => vec![Tab.of(format!(" {number} {title} {badge}"))],
                (false, true) => vec![Key.of(format!(" {number}")), Plain.of(format!(" {title} ")), Bad.of(badge)],
                (false, false) => vec![Key.of(format!(" {number} "))],
            }
        };
        Vec::from_iter(
            [vec![Strong.of(name)]].into_iter().chain(views.panels.iter().map(Box::as_ref).enumerate().map(tab)),
        )
    };
    let mut roomy = [("clarith ", true), ("", true)].into_iter().map(tabs);
    roomy.find(|tabs| width_of(&tabs.concat()) + 2 <= screen.width.into()).unwrap_or_else(|| tabs(("clarith ", false)))
}

pub fn tab_at(views: &ViewStack, screen: Rect, position: Position) -> Option<usize> {
    let mut end = usize::from(screen.x) + 1;
    let found = tabs(views, screen).iter().position(|tab| {
        end += width_of(tab);
        position.y == screen.y && usize::from(position.x) < end
    });
    found?.checked_sub(1)
}

fn draw_notice(model: &Model, body: Rect, canvas: &mut Canvas) {
    let Some(notice) = &model.notice else { return };
    let mut page = Page::new(body.width - 4);
    let (role, glyph, text) = notice.as_ref().map_or_else(|text| (Bad, "✗ ", text), |text| (Good, "✓ ", text));
    for (index, line) in text.lines().enumerate() {
        page.hanging(vec![role.of(if index == 0 { glyph } else { "  " })], vec![Plain.of(line)]);
    }
    let height = (page.rows().len() + 2).min(body.height.into()) as u16;
    let inside = canvas.frame(Rect { y: body.bottom() - height, height, ..body }, role);
    canvas.rows(inside, page.rows());
}

fn counts(run: &RunProgress) -> Vec<Span> {
    let Some(programs) = run.programs else { return tally_words(&run.tally) };
    let found = run.tally.count(CaseState::Failed);
    vec![
        if found > 0 { Bad } else { Good }.of(counted(found, "finding")),
        Plain.of(format!(" among {} programs", number(programs))),
    ]
}

fn run_status(model: &Model) -> Vec<Span> {
    match &model.run {
        _ if model.is_waiting() && model.devices.inventory.is_none() => vec![Accent.of("Waiting for devices…")],
        _ if model.is_waiting() => vec![Accent.of("Waiting for suites…")],
        Some(run) if run.ending.is_none() => {
            let mut row = progress(run.share(), run.elapsed, run.time_left());
            row.extend(counts(run));
            row
        }
        Some(run) => {
            let mut row = counts(run);
            row.extend(run.ending.iter().map(|ending| Faint.of(format!(" {ending}"))));
            row
        }
        None => vec![Faint.of("Nothing has run yet")],
    }
}

fn draw_status(views: &ViewStack, area: Rect, canvas: &mut Canvas) {
    let model = views.model;
    let of_panel = views.panels.iter().find_map(|panel| panel.status());
    let ran_on = if of_panel.is_none() { model.devices_of_cuda_run() } else { Vec::new() };
    let left = of_panel.unwrap_or_else(|| run_status(model));
    let backend = model.settings.build.backend;
    let activity = model.run.as_ref().filter(|run| run.ending.is_none()).and_then(RunProgress::activity);
    let case = activity.map(|it| format!("{} {}", it.stage, it.id.split_once('@').map_or(&*it.id, |(_, name)| name)));
    let (role, name, detail) = match &model.devices.chosen[..] {
        _ if case.is_some() => (Accent, case.unwrap_or_default(), String::new()),
        _ if ran_on.len() == 1 => (Faint, format!("on {}", device_name(ran_on[0])), String::new()),
        _ if !ran_on.is_empty() => (Faint, format!("on {} for CUDA", counted(ran_on.len(), "device")), String::new()),
        _ if model.devices.inventory.is_none() => (Faint, "looking for devices…".into(), String::new()),
        _ if model.devices.are_missing() => (Bad, "no OpenCL device; screen 1 says why".into(), String::new()),
        [] => (Bad, "no device chosen".into(), String::new()),
        [device] => (Faint, device_name(device), format!(" · {}", backend.resolve(device).unwrap_or(backend))),
        devices => (Faint, counted(devices.len(), "device"), format!(" · {backend}")),
    };
    let room = usize::from(area.width).saturating_sub(width_of(&left) + 2 + detail.chars().count());
    let mut right = shortened(&[role.of(name)], room);
    right.push(role.of(detail));
    canvas.row(area, &left);
    if room >= 8 {
        canvas.row_at_right(area, &right);
    }
}

fn draw_keys(views: &ViewStack, area: Rect, canvas: &mut Canvas) {
    let mut hints = views.focused().hints(views.model);
    let global = GlobalCommands.hints(views.model);
    let left_out = if views.popups.is_empty() { 0 } else { global.len() - PINNED_KEYS };
    hints.extend(global.into_iter().skip(left_out));
    let mut taken = Vec::new();
    let entry = |hint: &KeyHint| {
        let is_free = |key: &&&str| !(taken.contains(*key) || views.focused().is_typing() && is_text(key));
        let key = hint.keys.iter().find(is_free).filter(|_| hint.applies && !hint.label.is_empty());
        taken.extend(hint.keys.iter().filter(|_| hint.applies));
        key.map_or_else(Vec::new, |key| vec![Plain.of("  "), Key.of(key), Plain.of(format!(" {}", hint.label))])
    };
    let mut entries: Vec<_> = hints.iter().map(entry).collect();
    let pinned = entries.split_off(entries.len() - PINNED_KEYS).concat();
    // While a device works, the way to stop it matters most.
    let is_cancel = |entry: &Vec<Span>| views.model.is_running() && entry.get(1).is_some_and(|key| key.text() == "Esc");
    entries.sort_by_key(|entry| !is_cancel(entry));

    let mut room = usize::from(area.width).saturating_sub(width_of(&pinned)) + 2;
    let fitting = entries.into_iter().map_while(|entry| {
        room = room.checked_sub(width_of(&entry))?;
        Some(entry)
    });
    canvas.row(area, &Vec::from_iter(fitting.flatten().skip(1)));
    canvas.row_at_right(area, &pinned);
}
