//! The loop that feeds the lab its messages and carries out its effects.
//!
//! Whatever can wait on a device or a disk has a thread, and reports on one channel. The loop
//! sleeps on that channel, with no timer unless a device is working.

mod calculators;
mod checks;
mod effects;
mod loader;
mod run_files;
mod terminal;
mod watcher;
mod work;

use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use crossterm::event::{self, Event};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use self::effects::Services;
use self::terminal::Terminal;
use crate::Lab;
use crate::app::App;
use crate::message::{Effect, Message};
use crate::model::Model;

/// Results may come by the thousand, and are drawn together. Input is drawn at once.
const BETWEEN_FRAMES: Duration = Duration::from_millis(40);

/// How often clocks move while a device works.
const TICK: Duration = Duration::from_millis(500);

enum Wake {
    /// The reader waits until the sender is dropped, and so leaves the keyboard to an editor.
    Input(Vec<Event>, Sender<()>),
    Message(Box<Message>),
    Stop(io::Result<()>),
}

/// How other threads reach the loop.
#[derive(Clone)]
struct Outbox(Sender<Wake>);

impl Outbox {
    fn send(&self, message: Message) {
        // An error means that the lab has closed.
        _ = self.0.send(Wake::Message(message.into()));
    }
}

/// Opens the lab, and returns when the user quits or a signal comes.
pub fn run(lab: Lab) -> io::Result<()> {
    let (sender, wakes) = mpsc::channel();
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    let mut services = Services::new(&lab, Outbox(sender.clone()));
    let mut terminal = Terminal::enter(lab.mouse)?;
    let for_signals = sender.clone();
    thread::spawn(move || signals.forever().for_each(|_| _ = for_signals.send(Wake::Stop(Ok(())))));
    thread::spawn(move || read_input(&sender).or_else(|error| sender.send(Wake::Stop(Err(error))).map_err(drop)));

    let mut app = App::new(Model::new(lab.devices, lab.settings, lab.paths, lab.mouse));
    let outcome = turn(&mut app, &mut terminal, &mut services, &wakes);
    drop(terminal);
    services.finish();
    // A terminal that has hung up fails whatever is asked of it.
    if lab.pool.cancel.is_cancelled() { Ok(()) } else { outcome }
}

fn read_input(sender: &Sender<Wake>) -> io::Result<()> {
    loop {
        let mut events = vec![event::read()?];
        while event::poll(Duration::ZERO)? {
            events.push(event::read()?);
        }
        let (handled, until_handled) = mpsc::channel();
        if sender.send(Wake::Input(events, handled)).is_err() {
            return Ok(());
        }
        _ = until_handled.recv();
    }
}

fn turn(app: &mut App, terminal: &mut Terminal, services: &mut Services, wakes: &Receiver<Wake>) -> io::Result<()> {
    let (mut drawn, mut frame_due) = (Instant::now(), Some(Instant::now()));
    loop {
        if frame_due.is_some_and(|due| due <= Instant::now()) {
            let mut effects = app.update(Message::Tick);
            effects.extend(app.settle(terminal.area()?));
            terminal.draw(app)?;
            effects.into_iter().try_for_each(|effect| services.carry_out(effect, terminal))?;
            drawn = Instant::now();
            frame_due = app.is_working().then_some(drawn + TICK);
        }
        let wake = match frame_due {
            Some(due) => wakes.recv_timeout(due.saturating_duration_since(Instant::now())),
            None => wakes.recv().map_err(RecvTimeoutError::from),
        };
        let (messages, _holds_the_reader) = match wake {
            Ok(Wake::Input(events, handled)) => {
                frame_due = Some(drawn);
                (events.into_iter().map(Message::Input).collect(), Some(handled))
            }
            Ok(Wake::Message(message)) => {
                frame_due = Some(drawn + BETWEEN_FRAMES);
                (vec![*message], None)
            }
            Ok(Wake::Stop(outcome)) => return outcome,
            Err(_) => continue,
        };
        for effect in messages.into_iter().flat_map(|message| app.update(message)) {
            match effect {
                Effect::Quit => return Ok(()),
                effect => services.carry_out(effect, terminal)?,
            }
        }
    }
}
