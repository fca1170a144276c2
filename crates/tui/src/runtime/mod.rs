//! The event loop, which gives the lab its messages and executes its effects.
//!
//! Whatever can wait on a device or a disk has a thread, and reports on one channel. The loop
//! sleeps on that channel, with no timer unless a device is working.

mod calculators;
mod checks;
mod effects;
mod loader;
mod outbox;
mod run_files;
mod terminal;
mod watcher;
mod work;

use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use crossterm::event;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use self::effects::EffectRunner;
use self::outbox::{LoopEvent, Outbox};
use self::terminal::Terminal;
use crate::LabOptions;
use crate::app::App;
use crate::message::{Effect, Message};
use crate::model::Model;

/// Results may come by the thousand, and are drawn together. Input is drawn at once.
const FRAME_INTERVAL: Duration = Duration::from_millis(40);

/// How often clocks move while a device works.
const TICK: Duration = Duration::from_millis(500);

/// Opens the lab, and returns when the user quits or a signal comes.
pub fn run(lab: LabOptions) -> io::Result<()> {
    let (sender, events) = mpsc::channel();
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    let mut runner = EffectRunner::new(&lab, Outbox(sender.clone()));
    let mut terminal = Terminal::enter(lab.mouse)?;
    let for_signals = sender.clone();
    thread::spawn(move || signals.forever().for_each(|_| _ = for_signals.send(LoopEvent::Stop(Ok(())))));
    thread::spawn(move || read_input(&sender).or_else(|error| sender.send(LoopEvent::Stop(Err(error))).map_err(drop)));

    let mut app = App::new(Model::new(lab.devices, lab.settings, lab.paths, lab.mouse));
    let outcome = event_loop(&mut app, &mut terminal, &mut runner, &events);
    drop(terminal);
    runner.finish();
    // A terminal that has hung up fails whatever is asked of it.
    if lab.pool.cancel.is_cancelled() { Ok(()) } else { outcome }
}

fn read_input(sender: &Sender<LoopEvent>) -> io::Result<()> {
    loop {
        let mut events = vec![event::read()?];
        while event::poll(Duration::ZERO)? {
            events.push(event::read()?);
        }
        let (handled, until_handled) = mpsc::channel();
        if sender.send(LoopEvent::Input(events, handled)).is_err() {
            return Ok(());
        }
        _ = until_handled.recv();
    }
}

fn event_loop(
    app: &mut App,
    terminal: &mut Terminal,
    runner: &mut EffectRunner,
    events: &Receiver<LoopEvent>,
) -> io::Result<()> {
    let (mut drawn, mut frame_due) = (Instant::now(), Some(Instant::now()));
    loop {
        if frame_due.is_some_and(|due| due <= Instant::now()) {
            let mut effects = app.update(Message::Tick);
            effects.extend(app.prepare(terminal.area()?));
            terminal.draw(app)?;
            effects.into_iter().try_for_each(|effect| runner.execute(effect, terminal))?;
            drawn = Instant::now();
            frame_due = app.is_working().then_some(drawn + TICK);
        }
        let event = match frame_due {
            Some(due) => events.recv_timeout(due.saturating_duration_since(Instant::now())),
            None => events.recv().map_err(RecvTimeoutError::from),
        };
        let (messages, _pauses_input) = match event {
            Ok(LoopEvent::Input(events, handled)) => {
                frame_due = Some(drawn);
                (events.into_iter().map(Message::Input).collect(), Some(handled))
            }
            Ok(LoopEvent::Message(message)) => {
                frame_due = Some(drawn + FRAME_INTERVAL);
                (vec![*message], None)
            }
            Ok(LoopEvent::Stop(outcome)) => return outcome,
            Err(_) => continue,
        };
        for effect in messages.into_iter().flat_map(|message| app.update(message)) {
            match effect {
                Effect::Quit => return Ok(()),
                effect => runner.execute(effect, terminal)?,
            }
        }
    }
}
