//! The calculator's panel. As the user types an expression, the host evaluates it at once. Each chosen device and
//! back end evaluates it in the background, and its answer appears beside the host's.

mod answer;
mod commands;
mod completion;
mod history_pane;

use std::ops::Range;
use std::sync::Arc;

use clarith_arith::Type;
use clarith_arith::expr::{Formula, Scope};
use clarith_arith::operands::Random;
use clarith_core::backend::{Backend, BuildSettings};
use clarith_lang::Language;
use clarith_text::SourceError;
use crossterm::event::Event;
use ratatui::layout::{Constraint, Layout, Rect};
use strum::VariantArray;

use self::answer::Answer;
use self::completion::Completion;
use self::history_pane::HistoryPane;
use crate::history::HistoryEntry;
use crate::message::{CalcTarget, Effect, Message};
use crate::model::Model;
use crate::ui::Role::{Bad, Faint};
use crate::ui::{Canvas, Navigation, Page, Pager, TextField, WIDE_SCREEN, below};
use crate::view::{Context, Destination, View};

const MAX_INPUT_ROWS: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Focus {
    Input,
    Answer,
    History,
}

pub struct Calculator {
    field: TextField,
    focus: Focus,
    /// The type, and the variables.
    scope: Scope,
    history: HistoryPane,
    asks_every_backend: bool,
    /// The answer to the last expression that was valid.
    answer: Option<Answer>,
    error: Option<SourceError>,
    /// The input that `answer` and `error` were computed from.
    evaluated: HistoryEntry,
    last_request_id: u64,
    random: Option<Random>,
    /// It is set while Tab cycles through the names that fit.
    completion: Option<Completion>,
    input_area: Rect,
    /// The panes of the answer and of the history.
    pagers: [Pager; 2],
}

impl Default for Calculator {
    fn default() -> Self {
        Self {
            field: TextField::default(),
            focus: Focus::Input,
            scope: Scope::new(Type::U256),
            history: HistoryPane::default(),
            asks_every_backend: false,
            answer: None,
            error: None,
            evaluated: HistoryEntry::plain(Type::U256, ""),
            last_request_id: 0,
            random: None,
            completion: None,
            input_area: Rect::ZERO,
            pagers: Default::default(),
        }
    }
}

/// The variable that `x = …` assigns to, and where the expression starts.
fn assignment(text: &str) -> (Option<&str>, usize) {
    let is_name = |name: &str| {
        name.starts_with(|ch: char| !ch.is_ascii_digit())
            && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
    };
    match text.split_once('=').filter(|(name, rest)| is_name(name.trim()) && !rest.starts_with('=')) {
        Some((name, _)) => (Some(name.trim()), name.len() + 1),
        None => (None, 0),
    }
}

impl Calculator {
    fn set_text(&mut self, text: &str) {
        (self.field, self.completion) = (TextField::new(text), None);
    }

    fn set(&mut self, entry: &HistoryEntry) {
        self.set_text(&entry.expression);
        (self.scope.ty, self.scope.structure) = (entry.ty, entry.structure());
    }

    fn entry(&self) -> HistoryEntry {
        HistoryEntry::new(&self.scope, self.field.text())
    }

    fn targets(&self, model: &Model) -> Vec<CalcTarget> {
        let build = &model.settings.build;
        let is_every = self.asks_every_backend && !self.scope.ty.is_native();
        let devices = model.devices.chosen_in_every_language();
        let each = devices.iter().flat_map(|device| {
            let every =
                Backend::VARIANTS.iter().copied().filter(|it| it.resolve(device).is_ok_and(|resolved| resolved == *it));
            let backends = if is_every && device.language() == Language::OpenCl {
                every.collect()
            } else {
                vec![build.backend.resolve(device).unwrap_or(build.backend)]
            };
            let device = Arc::new(device.clone());
            backends.into_iter().map(move |backend| CalcTarget {
                device: device.clone(),
                build: BuildSettings { backend, ..build.clone() },
            })
        });
        each.collect()
    }

    /// Works out the host's answer if the input has changed, and asks the devices that have not been asked.
    fn evaluate(&mut self, cx: &mut Context) {
        let input = self.entry();
        if self.evaluated != input {
            let start = assignment(&input.expression).1;
            let is_blank = input.expression.trim().is_empty();
            match Formula::parse(&input.expression[start..], &self.scope).and_then(Answer::on_host) {
                Ok(answer) => (self.answer, self.error) = (Some(answer), None),
                Err(_) if is_blank => self.error = None,
                Err(it) => self.error = Some(SourceError { span: start + it.span.start..start + it.span.end, ..it }),
            }
            self.evaluated = input;
        }
        let targets = self.targets(cx.model);
        if let Some(answer) = self.answer.as_mut().filter(|answer| !answer.is_asked_of(&targets)) {
            self.last_request_id += 1;
            answer.ask(self.last_request_id, &targets);
            cx.effect(Effect::Calculate { request_id: self.last_request_id, formula: answer.formula.clone(), targets });
        }
    }

    fn marked(&self) -> Option<Range<usize>> {
        self.error.as_ref().filter(|_| !self.is_completing()).map(|error| error.span.clone())
    }

    fn is_completing(&self) -> bool {
        self.is_typing()
            && (self.completion.is_some()
                || self.error.is_some() && Completion::new(&self.field, &self.scope).is_some())
    }

    /// Under the input: the names that fit, or what is wrong, or the call that the cursor is in.
    fn hint_page(&self, width: u16) -> Page {
        let mut page = Page::new(width);
        let fresh = Completion::new(&self.field, &self.scope);
        match (self.completion.as_ref().or(fresh.as_ref()), &self.error) {
            (Some(completion), _) if self.is_completing() => page.line(completion.row(page.width)),
            (_, Some(error)) => {
                let signature = completion::enclosing_call(&self.field, self.scope.ty);
                let help = error.help.clone().or(signature).map(|help| Faint.of(format!("; {help}")));
                page.line([Bad.of(&error.message)].into_iter().chain(help).collect());
            }
            _ if self.is_typing() && self.field.text().is_empty() => {
                page.text(Faint, "Type an expression. Up recalls one, and Tab completes a name.")
            }
            _ => {}
        }
        page
    }
}

impl View for Calculator {
    fn title(&self) -> &str {
        "Calculator"
    }

    fn is_typing(&self) -> bool {
        self.focus == Focus::Input
    }

    fn edit(&mut self, event: &Event, _: &mut Context) {
        self.field.edit(event);
        self.completion = None;
    }

    fn navigate(&mut self, navigation: Navigation, _: &mut Context) {
        let under =
            |at| [Focus::Answer, Focus::History].into_iter().zip(&self.pagers).find(|(_, it)| it.area.contains(at));
        let pane = match navigation {
            Navigation::OtherPane => match self.focus {
                Focus::Input => Focus::Answer,
                Focus::Answer => Focus::History,
                Focus::History => Focus::Input,
            },
            Navigation::Click(at) | Navigation::Wheel(at, _) => under(at).map_or(Focus::Input, |(pane, _)| pane),
            _ => self.focus,
        };
        match navigation {
            Navigation::OtherPane | Navigation::Click(_) => self.focus = pane,
            _ => self.pagers[usize::from(pane == Focus::History)].navigate(navigation),
        }
    }

    fn enter(&mut self) {
        self.focus = Focus::Input;
    }

    fn accept(&mut self, destination: &Destination, _: &mut Context) -> bool {
        let Destination::Calculation(entry) = destination else { return false };
        self.set(entry);
        self.enter();
        true
    }

    fn receive(&mut self, message: &Message, _: &mut Context) {
        match (message, &mut self.answer) {
            (Message::History(entries), _) => self.history.add_earlier(entries),
            (Message::Calculated { request_id, target, answer }, Some(asked)) => {
                asked.set_reply(*request_id, target, answer)
            }
            _ => {}
        }
    }

    fn prepare(&mut self, cx: &mut Context) {
        self.evaluate(cx);
        let (main, history) = match self.focus {
            _ if cx.area.width >= WIDE_SCREEN => {
                cx.area.layout(&Layout::horizontal([Constraint::Min(80), Constraint::Percentage(32)])).into()
            }
            Focus::History => (Rect::ZERO, cx.area),
            _ => (cx.area, Rect::ZERO),
        };
        let width = main.width.saturating_sub(4);
        let rows = self.field.wrapped(width, self.marked()).rows.len().min(MAX_INPUT_ROWS)
            + self.hint_page(width).rows().len();
        // Room for an error and its `^` is always kept, so that the answer does not jump as the user types.
        self.input_area = Rect { height: (rows.clamp(3, 12) as u16 + 2).min(main.height), ..main };

        let area = below(main, self.input_area.height);
        let mut page = Pager::page_for(area);
        let title = match &self.answer {
            Some(answer) if self.error.is_some() => format!("Earlier: {}", answer.write(cx.model, &mut page)),
            Some(answer) => answer.write(cx.model, &mut page),
            None => answer::write_welcome(cx.model, &mut page),
        };
        self.pagers[0].show(area, title, page);
        let mut page = Pager::page_for(history);
        if !history.is_empty() {
            self.history.write(&self.scope, &mut page);
        }
        self.pagers[1].show(history, "Variables and history".into(), page);
    }

    fn draw(&self, _: &Model, _: Rect, canvas: &mut Canvas) {
        let area =
            canvas.pane(self.input_area, &format!("Expression · {}", self.entry().scope_label()), self.is_typing());
        let (lines, hint_page) = (self.field.wrapped(area.width, self.marked()), self.hint_page(area.width));
        let height = (lines.rows.len().min(MAX_INPUT_ROWS) as u16).min(area.height);
        lines.draw(Rect { height, ..area }, self.is_typing(), canvas);
        canvas.rows(below(area, height), hint_page.rows());
        self.pagers[0].draw(self.focus == Focus::Answer, "PageDown", canvas);
        self.pagers[1].draw(self.focus == Focus::History, "Tab", canvas);
    }
}
