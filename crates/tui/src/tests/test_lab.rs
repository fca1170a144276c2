//! A lab whose effects are answered by two made-up devices, one message at a time.

use std::collections::VecDeque;
use std::sync::Arc;

use clarith_arith::expr::Formula;
use clarith_arith::{Value, number};
use clarith_core::backend::{Backend, BuildSettings};
use clarith_core::device::{Device, DeviceKind, Platform};
use clarith_core::inventory::Inventory;
use clarith_tests::bench::{Measurement, Peaks, Rate};
use clarith_tests::calc;
use clarith_tests::compare::Compare;
use clarith_tests::harness::CallResult;
use clarith_tests::plan::{Job, Origin};
use clarith_tests::report::{CaseResult, Report};
use clarith_tests::runner::{self, Settings};
use clarith_tests::suite::{self, DEMONSTRATION};
use clarith_tests::sweep::SweepOptions;
use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::app::App;
use crate::message::{BenchEvent, CalcTarget, Effect, Message, NoAnswer};
use crate::model::Model;
use crate::pair_map::PairMap;
use crate::screen;
use crate::tree_items::{LoadResult, TreeItem, TreeSource, headings};
use crate::ui::{Theme, key_name};

pub struct TestLab {
    pub app: App,
    pub area: Rect,
    pub theme: Theme,
    pub inventory: Inventory,
    /// The results of the cases that the first device fails. The second device fails only the first of these.
    pub failures: Vec<CaseResult>,
    /// Messages that the lab has not been given yet.
    pub pending: VecDeque<Message>,
    /// The ids of each run's cases.
    pub runs: Vec<Vec<String>>,
    /// The effects that nothing answers.
    pub effects: Vec<Effect>,
}

pub fn key(name: &str) -> Event {
    use KeyCode::{BackTab, Backspace, Char, Down, End, Enter, Esc, F, Home, Left, PageDown, PageUp, Right, Tab, Up};
    let special =
        [Enter, Esc, Tab, BackTab, Backspace, Up, Down, Left, Right, Home, End, PageUp, PageDown, F(1), Char(' ')];
    let ch = name.chars().next_back().unwrap();
    let control = KeyEvent::new(Char(ch.to_ascii_lowercase()), KeyModifiers::CONTROL);
    let mut keys = special.into_iter().chain([Char(ch)]).map(KeyEvent::from).chain([control]);
    Event::Key(keys.find(|key| key_name(key) == name).unwrap_or_else(|| panic!("no key {name}")))
}

fn item(heading: &str, label: &str, source: Origin) -> TreeItem {
    TreeItem::new(vec![heading.into()], label.into(), source)
}

/// A user's file, with the first few cases of the demonstration.
fn users_file(name: &str, cases: usize) -> TreeItem {
    let mut suite = suite::embedded(DEMONSTRATION).unwrap().unwrap();
    (suite.id, suite.name, suite.path) = (name.trim_end_matches(".cl").into(), name.into(), Some(name.into()));
    suite.cases.truncate(cases);

    TreeItem { files: vec![name.into()], is_named: true, ..item(headings::FILES, name, Ok(suite).into()) }
}

fn inventory() -> Inventory {
    let platform = |name: &str, device: &str, kind| Platform {
        name: name.into(),
        devices: vec![Device {
            name: device.into(),
            kind,
            platform: name.into(),
            vendor: "Example".into(),
            version: "OpenCL 3.0".into(),
            driver_version: "1.2.3".into(),
            opencl_c_version: "OpenCL C 1.2".into(),
            compute_units: 8,
            memory_bytes: 8 << 30,
            max_buffer_bytes: 2 << 30,
            max_work_group_size: 1024,
            extensions: "cl_khr_fp64 cl_khr_int64_base_atomics".into(),
            ..Device::default()
        }],
        ..Platform::default()
    };
    let broken = Platform { name: "Broken".into(), problem: Some("the driver crashed".into()), ..Platform::default() };
    let platforms = [("NVIDIA CUDA", "Example GPU", DeviceKind::Gpu), ("PoCL", "Example CPU", DeviceKind::Cpu)];
    Inventory::new(
        platforms.into_iter().map(|(name, device, kind)| platform(name, device, kind)).chain([broken]).collect(),
        None,
    )
}

/// Failures from a run of the demonstration. The first is given the map of a floored `%`.
fn failures() -> Vec<CaseResult> {
    let mut report: serde_json::Value = serde_json::from_str(include_str!("../../fixtures/failures.json")).unwrap();
    let floored = |pair: u16| match pair.to_le_bytes().map(|byte| i32::from(byte as i8)) {
        [_, 0] | [-128, -1] => "--".into(),
        [a, b] => format!("{:02x}", ((a % b + b) % b) as u8),
    };
    report["cases"][0]["map"] =
        serde_json::json!({"in_vector": false, "results": String::from_iter((0..=u16::MAX).map(floored))});
    serde_json::from_value::<Report>(report).unwrap().cases
}

/// Results that have source: a race, a wrong tile, a lost carry, a pass with a missed goal and a float. The last is from fuzzing.
pub fn results_with_source() -> Vec<CaseResult> {
    serde_json::from_str::<Report>(include_str!("../../fixtures/inside.json")).unwrap().cases
}

impl TestLab {
    /// Has the lab open a report of these `cases`.
    pub fn with_report(&mut self, name: &str, cases: Vec<CaseResult>) -> &mut Self {
        self.app.model.load(TreeSource::Paths(Vec::new()));
        self.app.model.effects.pop();
        let (reports, nothing) = (
            vec![(name.into(), Report { cases, ..Report::default() })],
            LoadResult::new(TreeSource::Paths(Vec::new()), Vec::new()),
        );
        self.pending.push_back(Message::Loaded(LoadResult { reports, ..nothing }));
        self.deliver_all();
        self
    }

    /// Shows the one failure whose id has the `word`.
    pub fn select_failure(&mut self, word: &str) -> &mut Self {
        self.press("3 / Ctrl-U").paste(word).press("Enter")
    }

    /// A lab that has had no message yet.
    pub fn starting(paths: &[&str]) -> Self {
        let settings = Settings::new(BuildSettings::default(), Compare::Strict, 1, 1);
        let mut lab = Self {
            app: App::new(Model::new(Vec::new(), settings, paths.iter().map(Into::into).collect(), true)),
            area: Rect::new(0, 0, 80, 24),
            theme: Theme::Colour,
            inventory: inventory(),
            failures: failures(),
            pending: VecDeque::new(),
            runs: Vec::new(),
            effects: Vec::new(),
        };
        lab.draw();
        lab
    }

    pub fn new(paths: &[&str]) -> Self {
        let mut lab = Self::starting(paths);
        lab.deliver_all();
        lab
    }

    pub fn send(&mut self, message: Message) {
        self.app.update(message).into_iter().for_each(|effect| self.answer(effect));
    }

    /// Delivers one pending message. Returns whether there was one.
    pub fn deliver_one(&mut self) -> bool {
        self.pending.pop_front().map(|message| self.send(message)).is_some()
    }

    pub fn deliver_all(&mut self) {
        while self.deliver_one() || (self.draw(), !self.pending.is_empty()).1 {}
    }

    /// Presses the keys that are named, and delivers nothing.
    pub fn press_only(&mut self, keys: &str) -> &mut Self {
        keys.split_whitespace().for_each(|name| self.send(Message::Input(key(name))));
        self
    }

    /// Presses the keys, letting all work finish after each.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        keys.split_whitespace().for_each(|name| self.press_only(name).deliver_all());
        self
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.send(Message::Input(Event::Paste(text.into())));
        self.deliver_all();
        self
    }

    pub fn draw(&mut self) -> Buffer {
        self.app.prepare(self.area).into_iter().for_each(|effect| self.answer(effect));
        let mut terminal = Terminal::new(TestBackend::new(self.area.width, self.area.height)).unwrap();
        terminal.draw(|frame| screen::draw(&self.app.views(), self.theme, frame)).unwrap().buffer.clone()
    }

    pub fn screen(&mut self) -> String {
        let buffer = self.draw();
        let line = |row: Rect| String::from_iter(row.positions().map(|at| buffer[at].symbol())).trim_end().to_owned();
        Vec::from_iter(buffer.area.rows().map(line)).join("\n")
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(screen.contains(text), "no {text:?} in\n{screen}");
        self
    }

    #[track_caller]
    pub fn hides(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(!screen.contains(text), "{text:?} in\n{screen}");
        self
    }

    fn answer(&mut self, effect: Effect) {
        let messages = match effect {
            Effect::Discover => vec![Message::Discovered(self.inventory.clone())],
            Effect::Load(request, _) => vec![Message::Loaded(load(request))],
            Effect::Run { devices, jobs, .. } => self.run(&devices, &jobs),
            Effect::CancelRun => {
                self.pending.retain(|message| !matches!(message, Message::Running(_)));
                Vec::new()
            }
            Effect::DecodeMap(record) => {
                let pair_map = PairMap::decode(&record.result.evidence);
                vec![Message::MapDecoded(record, pair_map.map(Arc::new))]
            }
            Effect::Calculate { request_id, formula, targets } => targets
                .into_iter()
                .map(|target| Message::Calculated {
                    request_id,
                    answer: calculate(&formula, &target).map_err(NoAnswer::Failed),
                    target,
                })
                .collect(),
            Effect::RunBench { plans, .. } => {
                let news = plans.iter().flat_map(|(plan, device)| measure(plan, device));
                news.chain([BenchEvent::Ended]).map(Message::Bench).collect()
            }
            effect => return self.effects.push(effect),
        };
        self.pending.extend(messages);
    }

    fn run(&mut self, devices: &[Device], jobs: &[Job]) -> Vec<Message> {
        let cases = Vec::from_iter(jobs.iter().flat_map(|job| job.cases.iter().map(|&case| (&job.origin, case))));
        self.runs.push(cases.iter().map(|(source, case)| source.case_id(*case).to_string()).collect());
        let mut events = Vec::new();
        for ((source, case), device) in devices.iter().flat_map(|device| cases.iter().map(move |case| (case, device))) {
            let name = source.case_name(*case);
            let failure =
                self.failures.iter().take(if device.index == 0 { usize::MAX } else { 1 }).find(|it| it.name == name);
            events.push(runner::Event::Finished(Box::new(CaseResult {
                device: device.label.clone(),
                id: source.case_id(*case),
                suite: source.name().into(),
                name,
                whole_file: source.is_one_case(),
                ..failure.cloned().unwrap_or_default()
            })));
            events.push(runner::Event::Progress {
                done: (events.len() / 2 + 1) as f64,
                total: cases.len() * devices.len(),
            });
        }
        let finished =
            |event: &runner::Event| if let runner::Event::Finished(it) = event { Some((**it).clone()) } else { None };
        let report = Report { seconds: 1.5, cases: events.iter().filter_map(finished).collect(), ..Report::default() };
        events.into_iter().map(Message::Running).chain([Message::RunEnded(Ok(report.into()))]).collect()
    }
}

/// Only a few suites and sweeps, so that screens do not change as the real ones grow.
fn load(request: TreeSource) -> LoadResult {
    let items = match &request {
        TreeSource::Embedded => {
            let demonstration = suite::embedded(DEMONSTRATION).unwrap().unwrap();
            let mut passing = suite::Suite { id: "sample".into(), name: "sample".into(), ..demonstration.clone() };
            passing.cases.retain(|case| case.name.starts_with("passes"));
            [demonstration, passing].map(|it| item(headings::EMBEDDED, &it.name.clone(), Ok(it).into())).into()
        }
        TreeSource::Sweeps(..) => {
            let (operations, types) = (vec!["mod".into()], vec!["char".parse().unwrap()]);
            let sweeps = SweepOptions { operations, types, ..SweepOptions::default() }.sweeps(Backend::Auto);
            sweeps.unwrap().into_iter().map(|sweep| item(headings::SWEEPS, "mod", sweep.into())).collect()
        }
        TreeSource::Paths(paths) => paths.iter().map(|path| users_file(&path.to_string_lossy(), 4)).collect(),
        TreeSource::Suite { path, .. } => vec![users_file(&path.to_string_lossy(), 3)],
        TreeSource::Checks { .. } | TreeSource::Sweep(..) | TreeSource::Baseline(_) => Vec::new(),
    };
    LoadResult::new(request, items)
}

/// The second device flips a bit of limb 5 in its last step.
fn calculate(formula: &Formula, target: &CalcTarget) -> Result<calc::Calculation, String> {
    let mut calculation = calc::on_host(formula).map_err(|error| error.to_string())?;
    let is_wrong = target.device.index == 1 && !calculation.value.ty.is_native() && !calculation.steps.is_empty();
    for step in &mut calculation.steps {
        step.actual = step.expected.clone().ok().map(|answer| CallResult::from(answer.value));
    }
    if let Some(last) = calculation.steps.last_mut().filter(|_| is_wrong) {
        calculation.value = Value::new(calculation.value.ty, calculation.value.bits() ^ number::power_of_two(160));
        (last.actual, last.is_wrong) = (Some(calculation.value.clone().into()), true);
    }
    Ok(calc::Calculation { agree: Some(!is_wrong), ..calculation })
}

fn measure(plan: &[Measurement], device: &Device) -> Vec<BenchEvent> {
    let peaks = Peaks { device: device.label.clone(), multiplies_per_second: 1e12, copy_bytes_per_second: 1e11 };
    let finished = |(index, it): (usize, &Measurement)| {
        let ops_per_second = 9e11 / ((index + 1) * (4 * device.index + 1)) as f64;
        let rate = Rate {
            extension: None,
            device: device.label.clone(),
            op: it.operation.name.into(),
            ty: it.operation.ty,
            backend: it.backend,
            workload: it.workload,
            modulus: None,
            curve: None,
            function: it.function,
            ops_per_second,
            spread: 0.0,
            share_of_peak: ops_per_second / 1e12,
            verified: (device.index, index) != (1, 1),
        };
        BenchEvent::Finished(device.label.clone(), it.clone(), Ok(rate))
    };
    [BenchEvent::Peaks(peaks)].into_iter().chain(plan.iter().enumerate().map(finished)).collect()
}
