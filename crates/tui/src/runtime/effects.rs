//! Executes effects without blocking the event loop. Work on a device gets a new thread. Files are read in order on
//! one thread and written in order on another. Only effects on the terminal are executed at once.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime};

use clarith_core::build_options::BuildOptions;
use clarith_core::worker::{Cancel, Pool};
use clarith_tests::report::{self, Excerpt, Report};
use clarith_tests::runner::Run;
use clarith_text::{counted, printable};

use super::calculators::Calculators;
use super::outbox::Outbox;
use super::terminal::Terminal;
use super::watcher::Watcher;
use super::work::{chart, discover, draft_description, measure, record_thread, run, save_reproducer};
use super::{checks, loader, run_files};
use crate::message::{Effect, Message};
use crate::pair_map::PairMap;
use crate::tree_items::TreeSource;
use crate::{LabOptions, case_file, history};

/// How long cancelled work gets to remove its workers and temporary files when the lab closes.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(2);

/// The lines that a temporary copy has before its source.
const HEADER_LINES: usize = 2;

type Task = Box<dyn FnOnce(&Outbox) + Send>;

/// A thread that does its tasks in order.
struct TaskQueue(Sender<Task>, JoinHandle<()>);

impl TaskQueue {
    fn new(outbox: Outbox) -> Self {
        let (sender, tasks) = mpsc::channel::<Task>();
        Self(sender, thread::spawn(move || tasks.into_iter().for_each(|task| task(&outbox))))
    }

    fn add(&self, task: impl FnOnce(&Outbox) + Send + 'static) {
        _ = self.0.send(Box::new(task));
    }
}

pub struct EffectRunner {
    pool: Pool,
    outbox: Outbox,
    repro_folder: PathBuf,
    history_file: Option<PathBuf>,
    read_queue: TaskQueue,
    /// The lab does not close until all of these tasks have finished.
    write_queue: TaskQueue,
    watcher: Arc<Mutex<Watcher>>,
    calculators: Calculators,
    run: Cancel,
    benchmark: Cancel,
    chart: Cancel,
    /// Each thread that uses a device holds a sender, so the channel closes when all have ended.
    working: (Sender<()>, mpsc::Receiver<()>),
}

impl EffectRunner {
    pub fn new(lab: &LabOptions, outbox: Outbox) -> Self {
        let pool = lab.pool.scoped();
        Self {
            calculators: Calculators::new(pool.clone(), outbox.clone()),
            pool,
            repro_folder: lab.repro_folder.clone(),
            history_file: lab.history_file.clone(),
            read_queue: TaskQueue::new(outbox.clone()),
            write_queue: TaskQueue::new(outbox.clone()),
            watcher: Mutex::new(Watcher::new(outbox.clone())).into(),
            outbox,
            run: Cancel::default(),
            benchmark: Cancel::default(),
            chart: Cancel::default(),
            working: mpsc::channel(),
        }
    }

    pub fn finish(self) {
        self.pool.cancel.cancel();
        let Self { write_queue: TaskQueue(tasks, write_queue), working: (own, others), .. } = self;
        drop((tasks, own));
        _ = write_queue.join();
        _ = others.recv_timeout(SHUTDOWN_TIMEOUT);
    }

    /// Does the work on a new thread, and returns the flag that cancels it.
    fn spawn(&self, work: impl FnOnce(Pool, &Outbox) + Send + 'static) -> Cancel {
        let (pool, outbox, working) = (self.pool.scoped(), self.outbox.clone(), self.working.0.clone());
        let cancel = pool.cancel.clone();
        thread::spawn(move || {
            work(pool, &outbox);
            drop(working);
        });
        cancel
    }

    fn write(&self, task: impl FnOnce() -> Result<String, String> + Send + 'static) {
        self.write_queue.add(|outbox| outbox.send(Message::Done(task())));
    }

    fn send_error(&self, outcome: Result<(), String>) {
        _ = outcome.map_err(|problem| self.outbox.send(Message::Done(Err(problem))));
    }

    pub fn execute(&mut self, effect: Effect, terminal: &mut Terminal) -> io::Result<()> {
        match effect {
            Effect::Discover => _ = self.spawn(discover),
            Effect::Load(request, build_options) => self.load(request, build_options),
            Effect::Run { devices, present, jobs, settings, campaign } => {
                self.run =
                    self.spawn(|pool, outbox| run(&Run { pool, devices, present, jobs, settings }, campaign, outbox));
            }
            Effect::CancelRun => self.run.cancel(),
            Effect::RunBench { plans, build_options } => {
                self.benchmark = self.spawn(move |pool, outbox| measure(&pool, &plans, &build_options, outbox));
            }
            Effect::CancelBench => self.benchmark.cancel(),
            Effect::Chart { request, devices, build } => {
                self.chart.cancel();
                self.chart = self.spawn(move |pool, outbox| chart(&pool, &request, &devices, &build, outbox));
            }
            Effect::Compare(files) => self.read_queue.add(|outbox| {
                let changes =
                    Report::read(&files[0]).and_then(|before| Ok(report::diff(&before, &Report::read(&files[1])?)));
                outbox.send(Message::Compared(files, changes.map_err(|error| error.to_string())));
            }),
            Effect::SetUpCheck { list, files, flags } => {
                self.write_queue.add(move |outbox| checks::set_up(list, files, flags, outbox))
            }
            Effect::RecordThread(request) => _ = self.spawn(move |pool, outbox| record_thread(&pool, &request, outbox)),
            Effect::Describe { program, description, device, build } => {
                self.spawn(move |pool, outbox| {
                    outbox.send(Message::Described(draft_description(&pool, &program, description, &device, &build)))
                });
            }
            Effect::DecodeMap(record) => self.read_queue.add(|outbox| {
                let pair_map = PairMap::decode(&record.result.evidence);
                outbox.send(Message::MapDecoded(record, pair_map.map(Arc::new)));
            }),
            Effect::Calculate { request_id, formula, targets } => {
                self.calculators.evaluate(request_id, &formula, targets)
            }
            Effect::ReadHistory => self.with_history(|file| history::read(&file).map(|it| Some(Message::History(it)))),
            Effect::AppendHistory(entry) => self.with_history(|file| history::append(&file, entry).map(|()| None)),
            Effect::AppendCase(file, formula) => {
                self.write(move || {
                    case_file::append(&file, &formula).map(|()| format!("Added the case to {}", file.display()))
                });
            }
            Effect::SaveReproducer(record, device) => {
                let folder = self.repro_folder.clone();
                let pool = self.pool.clone();
                self.write(move || save_reproducer(&record, &device, &folder, &pool));
            }
            Effect::SaveRun(files) => self.write_queue.add(|outbox| outbox.send(run_files::save(files))),
            Effect::Copy(text) => {
                terminal.copy(&printable(&text))?;
                let size = counted(text.chars().count(), "character");
                self.outbox.send(Message::Done(Ok(format!(
                    "Copied {size}, if the terminal allows it. If not, s or w saves a file."
                ))));
            }
            Effect::Edit { file, line } => self.send_error(terminal.edit(&file, line)?),
            Effect::EditCopy(excerpt, line) => self.send_error(match copy_of(&excerpt) {
                Ok(copy) => terminal.edit(copy.path(), line.saturating_sub(excerpt.first_line) + 1 + HEADER_LINES)?,
                Err(error) => Err(format!("Cannot make a copy to open: {error}")),
            }),
            Effect::CaptureMouse(captures) => terminal.capture_mouse(captures)?,
            Effect::Suspend => terminal.suspend()?,
            Effect::Quit => {}
        }
        Ok(())
    }

    fn load(&self, request: TreeSource, build_options: BuildOptions) {
        let watcher = self.watcher.clone();
        self.read_queue.add(move |outbox| {
            let mut watcher = watcher.lock().expect("a panic ends the lab");
            // A file is first watched after it has been read, so one that may have changed in between is read again.
            loop {
                let (started, mut loaded) = (SystemTime::now(), loader::load(request.clone(), &build_options));
                let files = loaded.items.iter().flat_map(|item| &item.files).collect();
                let is_in_doubt = watcher.may_have_missed(&files, started);
                if let Err(error) = watcher.watch(files) {
                    loaded.problems.push(format!("Some saved files will not run again by themselves: {error}"));
                }
                if !is_in_doubt {
                    return outbox.send(Message::Loaded(loaded));
                }
            }
        });
    }

    fn with_history(&self, task: impl FnOnce(PathBuf) -> Result<Option<Message>, String> + Send + 'static) {
        let Some(file) = self.history_file.clone() else { return };
        self.write_queue.add(|outbox| {
            task(file)
                .unwrap_or_else(|problem| Some(Message::Done(Err(problem))))
                .into_iter()
                .for_each(|it| outbox.send(it))
        });
    }
}

fn copy_of(excerpt: &Excerpt) -> io::Result<tempfile::NamedTempFile> {
    let mut copy = tempfile::Builder::new().prefix("clarith-").suffix(".cl").tempfile()?;
    let Excerpt { origin, text, .. } = excerpt;
    write!(
        copy,
        "// A temporary copy from {}. To keep a change, save it under another name.\n\n{text}",
        printable(origin)
    )?;
    Ok(copy)
}
