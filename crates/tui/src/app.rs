//! The lab's state, and the update function that sends each message where it belongs.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use crate::global_commands::GlobalCommands;
use crate::message::{Effect, Message};
use crate::model::Model;
use crate::panels;
use crate::popups::help::Help;
use crate::popups::save_run;
use crate::screen::{self, ViewStack};
use crate::ui::{Navigation, is_text, key_name};
use crate::view::{AnyView, AppRequest, Context, KeyHandler};

const WHEEL_LINES: isize = 3;

pub struct App {
    pub model: Model,
    pub panels: Vec<Box<dyn AnyView>>,
    pub shown: usize,
    /// They are drawn over the panel, and the last one has the keyboard.
    pub popups: Vec<Box<dyn AnyView>>,
    area: Rect,
    /// No input has come since the views were brought up to date.
    is_prepared: bool,
}

impl App {
    pub fn new(model: Model) -> Self {
        Self {
            model,
            panels: panels::all(),
            shown: panels::FIRST_SHOWN,
            popups: Vec::new(),
            area: Rect::ZERO,
            is_prepared: false,
        }
    }

    pub fn update(&mut self, message: Message) -> Vec<Effect> {
        match message {
            Message::Input(event) => self.handle_input(&event),
            Message::WouldReplace(files, existing) => self.popups.push(Box::new(save_run::confirm(files, &existing))),
            message => {
                let mut cx = context(&mut self.model, self.area);
                self.panels.iter_mut().chain(&mut self.popups).for_each(|view| view.receive(&message, &mut cx));
                let requests = cx.requests;
                self.model.receive(message);
                self.handle_requests(requests);
            }
        }
        std::mem::take(&mut self.model.effects)
    }

    /// Brings the visible views up to date, so that they can be drawn in `area`.
    pub fn prepare(&mut self, area: Rect) -> Vec<Effect> {
        self.area = area;
        self.prepare_views();
        std::mem::take(&mut self.model.effects)
    }

    fn prepare_views(&mut self) {
        let mut cx = context(&mut self.model, self.area);
        self.panels[self.shown].prepare(&mut cx);
        self.popups.iter_mut().for_each(|popup| popup.prepare(&mut cx));
        self.is_prepared = true;
    }

    /// Whether a device is at work, so that elapsed times on the screen must be redrawn.
    pub fn is_working(&self) -> bool {
        self.model.is_running() || self.panels.iter().any(|panel| panel.status().is_some())
    }

    pub fn views(&self) -> ViewStack<'_> {
        ViewStack { model: &self.model, panels: &self.panels, shown: self.shown, popups: &self.popups }
    }

    fn focused(&self) -> &dyn AnyView {
        self.views().focused()
    }

    fn with_focused(&mut self, action: impl FnOnce(&mut dyn AnyView, &mut Context)) {
        let mut cx = context(&mut self.model, self.area);
        action(self.popups.last_mut().unwrap_or(&mut self.panels[self.shown]).as_mut(), &mut cx);
        let requests = cx.requests;
        self.handle_requests(requests);
    }

    fn handle_input(&mut self, event: &Event) {
        // Several keys may arrive between two frames, and each must see what the one before it did.
        let is_typed = self.focused().is_typing() && event.as_key_event().is_some_and(|key| is_text(&key_name(&key)));
        if !self.is_prepared && !is_typed {
            self.prepare_views();
        }
        self.is_prepared = false;
        match event {
            // A terminal reports Esc with another key close behind it as Alt and that key.
            Event::Key(key @ KeyEvent { code: KeyCode::Char(_), modifiers, .. })
                if *modifiers - KeyModifiers::SHIFT == KeyModifiers::ALT =>
            {
                for code in [KeyCode::Esc, key.code] {
                    self.handle_input(&Event::Key(KeyEvent { code, modifiers: KeyModifiers::NONE, ..*key }));
                }
            }
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                self.model.notice = None;
                self.handle_key(&key_name(key), event);
            }
            Event::Paste(_) if self.focused().is_typing() => self.with_focused(|view, cx| view.edit(event, cx)),
            Event::Mouse(mouse) => self.handle_mouse(mouse),
            _ => {}
        }
    }

    fn handle_key(&mut self, key: &str, event: &Event) {
        let is_typing = self.focused().is_typing();
        let panel = key.parse().ok().filter(|number| (1..=self.panels.len()).contains(number));
        self.with_focused(|view, cx| match panel {
            _ if is_typing && is_text(key) => view.edit(event, cx),
            Some(number) => cx.request(AppRequest::Show(number - 1)),
            None if view.press(key, cx) || GlobalCommands.press(key, cx) => {}
            None if is_typing => view.edit(event, cx),
            None => {}
        });
    }

    fn handle_mouse(&mut self, mouse: &MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        let request = match mouse.kind {
            MouseEventKind::ScrollUp => AppRequest::Navigate(Navigation::Wheel(position, -WHEEL_LINES)),
            MouseEventKind::ScrollDown => AppRequest::Navigate(Navigation::Wheel(position, WHEEL_LINES)),
            MouseEventKind::Down(MouseButton::Left) => screen::tab_at(&self.views(), self.area, position)
                .map_or(AppRequest::Navigate(Navigation::Click(position)), AppRequest::Show),
            _ => return,
        };
        self.handle_requests(vec![request]);
    }

    fn handle_requests(&mut self, requests: Vec<AppRequest>) {
        for request in requests {
            match request {
                AppRequest::Show(index) => {
                    self.show(index);
                    self.panels[index].enter();
                }
                AppRequest::GoTo(destination) => {
                    let mut cx = context(&mut self.model, self.area);
                    if let Some(index) = self.panels.iter_mut().position(|panel| panel.accept(&destination, &mut cx)) {
                        self.show(index);
                    }
                }
                AppRequest::Open(popup) => self.popups.push(popup),
                AppRequest::ClosePopup => drop(self.popups.pop()),
                AppRequest::Help => {
                    let help =
                        Help::of(self.focused(), GlobalCommands.hints(&self.model), self.panels.len(), &self.model);
                    self.popups.push(Box::new(help));
                }
                AppRequest::Navigate(navigation) => self.with_focused(|view, cx| view.navigate(navigation, cx)),
            }
        }
    }

    fn show(&mut self, index: usize) {
        self.popups.clear();
        self.shown = index;
    }
}

fn context(model: &mut Model, screen: Rect) -> Context<'_> {
    Context { model, area: screen::body(screen), requests: Vec::new() }
}
