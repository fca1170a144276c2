//! Carrying out effects, each on the thread that it belongs to.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use clarith_core::bench::{self, BenchError, Measurement};
use clarith_core::device::Device;
use clarith_core::worker::{Cancel, Fault, Pool};
use clarith_core::{discovery, doctor, files};
use clarith_tests::report::Excerpt;
use clarith_tests::repro;
use clarith_tests::runner::{Rehearsal, Run};
use clarith_text::{counted, printable};

use super::calculators::Calculators;
use super::terminal::Terminal;
use super::watcher::Watcher;
use super::{Outbox, loader};
use crate::figures::map::Picture;
use crate::message::{Effect, Measuring, Message, Wanted};
use crate::model::Record;
use crate::{Lab, case_file, history};

/// How long cancelled work gets to remove its workers and temporary files when the lab closes.
const GRACE: Duration = Duration::from_secs(2);

type Task = Box<dyn FnOnce(&Outbox) + Send>;

/// A thread that does its tasks in order.
struct Queue(Sender<Task>, JoinHandle<()>);

impl Queue {
    fn new(outbox: Outbox) -> Self {
        let (sender, tasks) = mpsc::channel::<Task>();
        Self(sender, thread::spawn(move || tasks.into_iter().for_each(|task| task(&outbox))))
    }

    fn add(&self, task: impl FnOnce(&Outbox) + Send + 'static) {
        _ = self.0.send(Box::new(task));
    }
}

pub struct Services {
    pool: Pool,
    outbox: Outbox,
    repro_folder: PathBuf,
    history_file: Option<PathBuf>,
    reader: Queue,
    /// The lab does not close until this has finished.
    writer: Queue,
    watcher: Arc<Mutex<Watcher>>,
    calculators: Calculators,
    run: Cancel,
    benchmark: Cancel,
    /// Each thread that uses a device holds a sender, so the channel closes when all have ended.
    working: (Sender<()>, mpsc::Receiver<()>),
}

impl Services {
    pub(super) fn new(lab: &Lab, outbox: Outbox) -> Self {
        let pool = lab.pool.scoped();
        Self {
            calculators: Calculators::new(pool.clone(), outbox.clone()),
            pool,
            repro_folder: lab.repro_folder.clone(),
            history_file: lab.history_file.clone(),
            reader: Queue::new(outbox.clone()),
            writer: Queue::new(outbox.clone()),
            watcher: Mutex::new(Watcher::new(outbox.clone())).into(),
            outbox,
            run: Cancel::default(),
            benchmark: Cancel::default(),
            working: mpsc::channel(),
        }
    }

    pub fn finish(self) {
        self.pool.cancel.cancel();
        let Self { writer: Queue(tasks, writer), working: (own, others), .. } = self;
        drop((tasks, own));
        _ = writer.join();
        _ = others.recv_timeout(GRACE);
    }

    /// Returns what cancels the work.
    fn spawn(&self, work: impl FnOnce(Pool, &Outbox) + Send + 'static) -> Cancel {
        let (pool, outbox, working) = (self.pool.scoped(), self.outbox.clone(), self.working.0.clone());
        let cancel = pool.cancel.clone();
        thread::spawn(move || (work(pool, &outbox), drop(working)));
        cancel
    }

    fn write(&self, task: impl FnOnce() -> Result<String, String> + Send + 'static) {
        self.writer.add(|outbox| outbox.send(Message::Done(task())));
    }

    fn complain(&self, outcome: Result<(), String>) {
        _ = outcome.map_err(|problem| self.outbox.send(Message::Done(Err(problem))));
    }

    pub fn carry_out(&mut self, effect: Effect, terminal: &mut Terminal) -> io::Result<()> {
        match effect {
            Effect::Discover => _ = self.spawn(discover),
            Effect::Load(wanted) => self.load(wanted),
            Effect::Run { devices, present, jobs, settings } => {
                self.run = self.spawn(|pool, outbox| {
                    let report =
                        Run { pool, devices, present, jobs, settings }.execute(|it| outbox.send(Message::Running(it)));
                    outbox.send(Message::RunEnded(report.map(Arc::new).map_err(|error| error.to_string())));
                });
            }
            Effect::CancelRun => self.run.cancel(),
            Effect::Measure { plans, build_options } => {
                self.benchmark = self.spawn(move |pool, outbox| measure(&pool, &plans, &build_options, outbox));
            }
            Effect::CancelMeasuring => self.benchmark.cancel(),
            Effect::Decode(record) => self.reader.add(|outbox| {
                let picture = record.result.evidence.cells().and_then(|cells| Picture::new(&cells));
                outbox.send(Message::Decoded(record, picture.map(Arc::new)));
            }),
            Effect::Calculate { question, formula, answerers } => self.calculators.ask(question, &formula, answerers),
            Effect::ReadHistory => self.with_history(|file| history::read(&file).map(|it| Some(Message::History(it)))),
            Effect::Remember(entry) => self.with_history(|file| history::append(&file, entry).map(|()| None)),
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
            Effect::SaveReport(file, report) => self.write(move || {
                files::write_output(&file, &report.to_json()).map_err(|error| error.to_string())?;
                Ok(format!("Wrote {}", file.display()))
            }),
            Effect::Copy(text) => {
                terminal.copy(&printable(&text))?;
                let size = counted(text.chars().count(), "character");
                self.outbox.send(Message::Done(Ok(format!(
                    "Copied {size}, if the terminal allows it. If not, s or w saves a file."
                ))));
            }
            Effect::Edit { file, line } => self.complain(terminal.edit(&file, line)?),
            Effect::EditCopy(excerpt) => self.complain(match copy_of(&excerpt) {
                Ok(copy) => terminal.edit(copy.path(), 1)?,
                Err(error) => Err(format!("Cannot make a copy to open: {error}")),
            }),
            Effect::CaptureMouse(captures) => terminal.capture_mouse(captures)?,
            Effect::Suspend => terminal.suspend()?,
            Effect::Quit => {}
        }
        Ok(())
    }

    fn load(&self, wanted: Wanted) {
        let watcher = self.watcher.clone();
        self.reader.add(move |outbox| {
            let mut loaded = loader::load(wanted);
            let mut watcher = watcher.lock().expect("a panic ends the lab");
            let watching = loaded.items.iter().flat_map(|item| &item.files).try_for_each(|file| watcher.watch(file));
            loaded
                .problems
                .extend(watching.err().map(|error| format!("Saved files will not run again by themselves: {error}")));
            outbox.send(Message::Loaded(loaded));
        });
    }

    fn with_history(&self, task: impl FnOnce(PathBuf) -> Result<Option<Message>, String> + Send + 'static) {
        let Some(file) = self.history_file.clone() else { return };
        self.writer.add(|outbox| {
            task(file)
                .unwrap_or_else(|problem| Some(Message::Done(Err(problem))))
                .into_iter()
                .for_each(|it| outbox.send(it))
        });
    }
}

fn discover(pool: Pool, outbox: &Outbox) {
    let inventory = discovery::discover(&pool);
    let is_amiss = inventory.problem.is_some() || inventory.platforms.iter().any(|platform| platform.problem.is_some());
    outbox.send(Message::Discovered(inventory));
    if is_amiss {
        outbox.send(Message::Examined(doctor::examine(&pool)));
    }
}

fn measure(pool: &Pool, plans: &[(Vec<Measurement>, Device)], build_options: &str, outbox: &Outbox) {
    for (plan, device) in plans {
        let mut remaining = plan.iter();
        let outcome = bench::run(&mut pool.session(device), plan, build_options, |event| {
            let mut finished =
                |rate| remaining.next().map(|it| Measuring::Finished(device.label.clone(), it.clone(), rate));
            let news = match event {
                bench::Event::Peaks(peaks) => Some(Measuring::Peaks(peaks)),
                bench::Event::Started(measurement) => Some(Measuring::Started(measurement.clone())),
                bench::Event::Measured(rate) => finished(Ok(rate)),
                bench::Event::Failed(_, error) => finished(Err(error.to_string())),
            };
            news.into_iter().for_each(|news| outbox.send(Message::Measuring(news)));
        });
        match outcome {
            Ok(()) => {}
            Err(BenchError::Fault(Fault::Cancelled)) => break,
            Err(error) => outbox.send(Message::Done(Err(format!("Cannot measure {}: {error}", device.label)))),
        }
    }
    outbox.send(Message::Measuring(Measuring::Ended));
}

fn save_reproducer(record: &Record, device: &Device, folder: &std::path::Path, pool: &Pool) -> Result<String, String> {
    let stage = Rehearsal { pool, present: std::slice::from_ref(device), workers: 1 };
    let outcomes = repro::write(&record.result, device, &record.options, folder, &stage);
    let written = outcomes.into_iter().collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
    let names = Vec::from_iter(written.iter().map(|it| it.path.display().to_string())).join("\n");
    match written.len() {
        0 => Err("This failure has no operands to repeat.".into()),
        count => Ok(format!("Saved {}, with a bug report in .md beside it:\n{names}", counted(count, "reproducer"))),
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
