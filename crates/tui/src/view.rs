//! What every panel and popup is: a table of commands, some state, and a way to draw it.

use crossterm::event::Event;
use ratatui::layout::Rect;

use crate::history::Entry;
use crate::message::{Effect, Message};
use crate::model::{Model, Spot};
use crate::ui::{Canvas, Gesture, Row};

/// The one description of something that a key does, behind the key itself, the key bar and help.
pub struct Command<V> {
    /// Named as [`crate::ui::key_name`] names them. In a text field, single characters are text.
    pub keys: &'static [&'static str],
    /// For the key bar. Without one, the command is only in help.
    pub label: &'static str,
    pub help: &'static str,
    pub applies: fn(&V, &Model) -> bool,
    pub run: fn(&mut V, &mut Context),
}

impl<V> Command<V> {
    pub const fn new(
        keys: &'static [&'static str],
        label: &'static str,
        help: &'static str,
        run: fn(&mut V, &mut Context),
    ) -> Self {
        Self { keys, label, help, applies: |_, _| true, run }
    }

    pub const fn when(self, applies: fn(&V, &Model) -> bool) -> Self {
        Self { applies, ..self }
    }
}

/// A command as the key bar and help show it.
pub struct Hint {
    pub keys: &'static [&'static str],
    pub label: &'static str,
    pub help: &'static str,
    pub applies: bool,
}

/// Something that one panel wants another to show.
pub enum Destination {
    Failure(Spot),
    /// A failure, with the focus in the inspector.
    Inspection(Spot),
    /// The suites or check that are about to be read.
    Opened,
    /// The failures, as fuzzing brings them.
    Findings,
    Calculation(Entry),
}

/// What a view asks of the lab around it.
pub enum Request {
    Show(usize),
    GoTo(Destination),
    Open(Box<dyn AnyView>),
    ClosePopup,
    Help,
    Navigate(Gesture),
}

pub struct Context<'a> {
    pub model: &'a mut Model,
    /// Where the view is drawn.
    pub area: Rect,
    pub requests: Vec<Request>,
}

impl Context<'_> {
    pub fn request(&mut self, request: Request) {
        self.requests.push(request);
    }

    pub fn open(&mut self, popup: impl AnyView + 'static) {
        self.request(Request::Open(Box::new(popup)));
    }

    pub fn effect(&mut self, effect: Effect) {
        self.model.effects.push(effect);
    }
}

pub trait View {
    fn title(&self) -> &str;

    /// A count to show beside the title.
    fn badge(&self, _: &Model) -> usize {
        0
    }

    /// The progress of its own work, which takes the status line on every screen.
    fn status(&self) -> Option<Row> {
        None
    }

    /// Whether a text field has the keyboard.
    fn is_typing(&self) -> bool {
        false
    }

    /// Takes a key or a paste for its text field.
    fn edit(&mut self, _: &Event, _: &mut Context) {}

    fn navigate(&mut self, gesture: Gesture, cx: &mut Context);

    /// Its number was pressed, or its tab clicked.
    fn enter(&mut self) {}

    /// Whether it shows the destination, which it then does.
    fn accept(&mut self, _: &Destination, _: &mut Context) -> bool {
        false
    }

    /// Sees each message that is not input, whether it is on the screen or not.
    fn receive(&mut self, _: &Message, _: &mut Context) {}

    /// Brings its rows, pages and scrolling up to date, so that drawing need only read.
    fn settle(&mut self, cx: &mut Context);

    fn draw(&self, model: &Model, area: Rect, canvas: &mut Canvas);
}

pub trait Commands: Sized + 'static {
    /// Of two that share a key, the first that applies has it.
    const COMMANDS: &'static [Command<Self>];
}

/// A table of commands, whatever type it belongs to.
pub trait Keys {
    fn hints(&self, model: &Model) -> Vec<Hint>;

    /// Whether the key meant anything here.
    fn press(&mut self, key: &str, cx: &mut Context) -> bool;
}

impl<V: Commands> Keys for V {
    fn hints(&self, model: &Model) -> Vec<Hint> {
        let hint = |it: &Command<V>| Hint {
            keys: it.keys,
            label: it.label,
            help: it.help,
            applies: (it.applies)(self, model),
        };
        V::COMMANDS.iter().map(hint).collect()
    }

    fn press(&mut self, key: &str, cx: &mut Context) -> bool {
        let command = V::COMMANDS.iter().find(|it| it.keys.contains(&key) && (it.applies)(self, cx.model));
        command.map(|command| (command.run)(self, cx)).is_some()
    }
}

pub trait AnyView: View + Keys {}

impl<V: View + Keys> AnyView for V {}
