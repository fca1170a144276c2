//! The lab's state, and the update function that sends each message where it belongs.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use crate::everywhere::Everywhere;
use crate::message::{Effect, Message};
use crate::model::Model;
use crate::panels;
use crate::popups::help::Help;
use crate::popups::save_run;
use crate::screen::{self, Scene};
use crate::ui::{Gesture, is_text, key_name};
use crate::view::{AnyView, Context, Keys, Request};

const WHEEL_LINES: isize = 3;

pub struct App {
    pub model: Model,
    pub panels: Vec<Box<dyn AnyView>>,
    pub shown: usize,
    /// Over the panel. The last has the keyboard.
    pub popups: Vec<Box<dyn AnyView>>,
    area: Rect,
    /// No input has come since the views were brought up to date.
    is_settled: bool,
}

impl App {
    pub fn new(model: Model) -> Self {
        Self {
            model,
            panels: panels::all(),
            shown: panels::FIRST_SHOWN,
            popups: Vec::new(),
            area: Rect::ZERO,
            is_settled: false,
        }
    }

    pub fn update(&mut self, message: Message) -> Vec<Effect> {
        match message {
            Message::Input(event) => self.take_input(&event),
            Message::WouldReplace(files, existing) => self.popups.push(Box::new(save_run::confirm(files, &existing))),
            message => {
                let mut cx = context(&mut self.model, self.area);
                self.panels.iter_mut().chain(&mut self.popups).for_each(|view| view.receive(&message, &mut cx));
                let requests = cx.requests;
                self.model.receive(message);
                self.grant(requests);
            }
        }
        std::mem::take(&mut self.model.effects)
    }

    /// Makes ready to be drawn in `area`.
    pub fn settle(&mut self, area: Rect) -> Vec<Effect> {
        self.area = area;
        self.settle_views();
        std::mem::take(&mut self.model.effects)
    }

    fn settle_views(&mut self) {
        let mut cx = context(&mut self.model, self.area);
        self.panels[self.shown].settle(&mut cx);
        self.popups.iter_mut().for_each(|popup| popup.settle(&mut cx));
        self.is_settled = true;
    }

    /// Whether a device works for the user, so that clocks should move.
    pub fn is_working(&self) -> bool {
        self.model.is_running() || self.panels.iter().any(|panel| panel.status().is_some())
    }

    /// The view that has the keyboard.
    pub fn scene(&self) -> Scene<'_> {
        Scene { model: &self.model, panels: &self.panels, shown: self.shown, popups: &self.popups }
    }

    fn front(&self) -> &dyn AnyView {
        self.scene().front()
    }

    fn with_front(&mut self, action: impl FnOnce(&mut dyn AnyView, &mut Context)) {
        let mut cx = context(&mut self.model, self.area);
        action(self.popups.last_mut().unwrap_or(&mut self.panels[self.shown]).as_mut(), &mut cx);
        let requests = cx.requests;
        self.grant(requests);
    }

    fn take_input(&mut self, event: &Event) {
        // Several keys may come between two frames, and each acts on what the last one left.
        let is_typed = self.front().is_typing() && event.as_key_event().is_some_and(|key| is_text(&key_name(&key)));
        if !self.is_settled && !is_typed {
            self.settle_views();
        }
        self.is_settled = false;
        match event {
            // That is how a terminal reports Esc with another key close behind it.
            Event::Key(key @ KeyEvent { code: KeyCode::Char(_), modifiers, .. })
                if *modifiers - KeyModifiers::SHIFT == KeyModifiers::ALT =>
            {
                for code in [KeyCode::Esc, key.code] {
                    self.take_input(&Event::Key(KeyEvent { code, modifiers: KeyModifiers::NONE, ..*key }));
                }
            }
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                self.model.notice = None;
                self.press(&key_name(key), event);
            }
            Event::Paste(_) if self.front().is_typing() => self.with_front(|view, cx| view.edit(event, cx)),
            Event::Mouse(mouse) => self.point(mouse),
            _ => {}
        }
    }

    fn press(&mut self, key: &str, event: &Event) {
        let is_typing = self.front().is_typing();
        let panel = key.parse().ok().filter(|number| (1..=self.panels.len()).contains(number));
        self.with_front(|view, cx| match panel {
            _ if is_typing && is_text(key) => view.edit(event, cx),
            Some(number) => cx.request(Request::Show(number - 1)),
            None if view.press(key, cx) || Everywhere.press(key, cx) => {}
            None if is_typing => view.edit(event, cx),
            None => {}
        });
    }

    fn point(&mut self, mouse: &MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        let request = match mouse.kind {
            MouseEventKind::ScrollUp => Request::Navigate(Gesture::Wheel(position, -WHEEL_LINES)),
            MouseEventKind::ScrollDown => Request::Navigate(Gesture::Wheel(position, WHEEL_LINES)),
            MouseEventKind::Down(MouseButton::Left) => screen::tab_at(&self.scene(), self.area, position)
                .map_or(Request::Navigate(Gesture::Click(position)), Request::Show),
            _ => return,
        };
        self.grant(vec![request]);
    }

    fn grant(&mut self, requests: Vec<Request>) {
        for request in requests {
            match request {
                Request::Show(index) => {
                    self.show(index);
                    self.panels[index].enter();
                }
                Request::GoTo(destination) => {
                    let mut cx = context(&mut self.model, self.area);
                    if let Some(index) = self.panels.iter_mut().position(|panel| panel.accept(&destination, &mut cx)) {
                        self.show(index);
                    }
                }
                Request::Open(popup) => self.popups.push(popup),
                Request::ClosePopup => drop(self.popups.pop()),
                Request::Help => self.popups.push(Box::new(Help::of(self.front(), self.panels.len(), &self.model))),
                Request::Navigate(gesture) => self.with_front(|view, cx| view.navigate(gesture, cx)),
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
