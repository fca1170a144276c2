//! The interface of every panel and popup. A [`View`] has some state and draws it. Its table of [`Command`]s says
//! what each key does, and the key bar and help are made from the same table.

use crossterm::event::Event;
use ratatui::layout::Rect;

use crate::history::HistoryEntry;
use crate::message::{Effect, Message};
use crate::model::{CellId, Model};
use crate::ui::{Canvas, Navigation, Row};

/// Something that a key does in the view `V`.
pub struct Command<V> {
    /// Named as [`crate::ui::key_name`] names them. In a text field, single characters are text.
    pub keys: &'static [&'static str],
    /// The text in the key bar. If it is empty, the command is listed only in help.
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
pub struct KeyHint {
    pub keys: &'static [&'static str],
    pub label: &'static str,
    pub help: &'static str,
    pub applies: bool,
}

/// Something that one panel wants another to show.
pub enum Destination {
    Failure(CellId),
    /// A failure, with the focus in the inspector.
    Inspection(CellId),
    /// The suites or check that are about to be read.
    Opened,
    /// What fuzzing finds.
    Findings,
    Calculation(HistoryEntry),
}

/// What a view asks of the lab around it.
pub enum AppRequest {
    Show(usize),
    GoTo(Destination),
    Open(Box<dyn AnyView>),
    ClosePopup,
    Help,
    Navigate(Navigation),
}

pub struct Context<'a> {
    pub model: &'a mut Model,
    /// Where the view is drawn.
    pub area: Rect,
    pub requests: Vec<AppRequest>,
}

impl Context<'_> {
    pub fn request(&mut self, request: AppRequest) {
        self.requests.push(request);
    }

    pub fn open(&mut self, popup: impl AnyView + 'static) {
        self.request(AppRequest::Open(Box::new(popup)));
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

    /// The progress of the view's own work, which replaces the status line on every screen.
    fn status(&self) -> Option<Row> {
        None
    }

    /// Whether a text field has the keyboard.
    fn is_typing(&self) -> bool {
        false
    }

    /// Takes a key or a paste for its text field.
    fn edit(&mut self, _: &Event, _: &mut Context) {}

    fn navigate(&mut self, navigation: Navigation, cx: &mut Context);

    /// Called when the panel's number is pressed, or its tab is clicked.
    fn enter(&mut self) {}

    /// Goes to the destination, if it is in this view. Returns whether it is.
    fn accept(&mut self, _: &Destination, _: &mut Context) -> bool {
        false
    }

    /// Called with each message other than input, whether or not the view is on the screen.
    fn receive(&mut self, _: &Message, _: &mut Context) {}

    /// Brings the view's rows, pages and scrolling up to date, so that drawing need only read them.
    fn prepare(&mut self, cx: &mut Context);

    fn draw(&self, model: &Model, area: Rect, canvas: &mut Canvas);
}

pub trait Commands: Sized + 'static {
    /// If several commands have the same key, the first one that applies runs.
    const COMMANDS: &'static [Command<Self>];
}

/// [`Commands`] in a form that can be used without knowing the view's type.
pub trait KeyHandler {
    fn hints(&self, model: &Model) -> Vec<KeyHint>;

    /// Runs the key's command. Returns false if there is none.
    fn press(&mut self, key: &str, cx: &mut Context) -> bool;
}

impl<V: Commands> KeyHandler for V {
    fn hints(&self, model: &Model) -> Vec<KeyHint> {
        let hint = |it: &Command<V>| KeyHint {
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

pub trait AnyView: View + KeyHandler {}

impl<V: View + KeyHandler> AnyView for V {}
