//! The calculator: the answer as you type, from each chosen device and back end beside the host's.

mod answer;
mod commands;
mod completion;
mod tape;

use std::ops::Range;
use std::sync::Arc;

use clarith_arith::Type;
use clarith_arith::expr::{Formula, Scope};
use clarith_arith::operands::Random;
use clarith_core::backend::{Backend, BuildSettings};
use clarith_text::SourceError;
use crossterm::event::Event;
use ratatui::layout::{Constraint, Layout, Rect};
use strum::VariantArray;

use self::answer::Answer;
use self::completion::Completion;
use self::tape::Tape;
use crate::history::Entry;
use crate::message::{Answerer, Effect, Message};
use crate::model::Model;
use crate::ui::Role::{Bad, Faint};
use crate::ui::{Canvas, Field, Gesture, Page, Reader, WIDE, below};
use crate::view::{Context, Destination, View};

const MOST_INPUT_ROWS: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Focus {
    Input,
    Answer,
    Tape,
}

pub struct Calculator {
    field: Field,
    focus: Focus,
    /// The type, and the variables.
    scope: Scope,
    tape: Tape,
    asks_every_backend: bool,
    /// To the last expression that made sense.
    answer: Option<Answer>,
    mistake: Option<SourceError>,
    /// What `answer` and `mistake` were worked out from.
    read: Entry,
    questions: u64,
    random: Option<Random>,
    /// While Tab goes round the names that fit.
    completion: Option<Completion>,
    input_area: Rect,
    /// The answer's, and the tape's.
    readers: [Reader; 2],
}

impl Default for Calculator {
    fn default() -> Self {
        Self {
            field: Field::default(),
            focus: Focus::Input,
            scope: Scope::new(Type::U256),
            tape: Tape::default(),
            asks_every_backend: false,
            answer: None,
            mistake: None,
            read: Entry::plain(Type::U256, ""),
            questions: 0,
            random: None,
            completion: None,
            input_area: Rect::ZERO,
            readers: Default::default(),
        }
    }
}

/// The variable that `x = …` assigns to, and where the expression starts.
fn assignment(text: &str) -> (Option<&str>, usize) {
    let is_name = |name: &str| {
        name.starts_with(|letter: char| !letter.is_ascii_digit())
            && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
    };
    match text.split_once('=').filter(|(name, rest)| is_name(name.trim()) && !rest.starts_with('=')) {
        Some((name, _)) => (Some(name.trim()), name.len() + 1),
        None => (None, 0),
    }
}

impl Calculator {
    fn set_text(&mut self, text: &str) {
        (self.field, self.completion) = (Field::new(text), None);
    }

    fn set(&mut self, entry: &Entry) {
        self.set_text(&entry.expression);
        (self.scope.ty, self.scope.structure) = (entry.ty, entry.structure());
    }

    fn entry(&self) -> Entry {
        Entry::new(&self.scope, self.field.text())
    }

    fn answerers(&self, model: &Model) -> Vec<Answerer> {
        let build = &model.settings.build;
        let is_every = self.asks_every_backend && !self.scope.ty.is_native();
        let each = model.devices.chosen.iter().flat_map(|device| {
            let every =
                Backend::VARIANTS.iter().copied().filter(|it| it.resolve(device).is_ok_and(|resolved| resolved == *it));
            let backends =
                if is_every { every.collect() } else { vec![build.backend.resolve(device).unwrap_or(build.backend)] };
            let device = Arc::new(device.clone());
            backends.into_iter().map(move |backend| Answerer {
                device: device.clone(),
                build: BuildSettings { backend, ..build.clone() },
            })
        });
        each.collect()
    }

    /// Works out the host's answer if the input has changed, and asks the devices that have not been asked.
    fn evaluate(&mut self, cx: &mut Context) {
        let input = self.entry();
        if self.read != input {
            let start = assignment(&input.expression).1;
            let is_blank = input.expression.trim().is_empty();
            match Formula::parse(&input.expression[start..], &self.scope).and_then(Answer::on_host) {
                Ok(answer) => (self.answer, self.mistake) = (Some(answer), None),
                Err(_) if is_blank => self.mistake = None,
                Err(it) => self.mistake = Some(SourceError { span: start + it.span.start..start + it.span.end, ..it }),
            }
            self.read = input;
        }
        let answerers = self.answerers(cx.model);
        if let Some(answer) = self.answer.as_mut().filter(|answer| !answer.is_asked_of(&answerers)) {
            self.questions += 1;
            answer.ask(self.questions, &answerers);
            cx.effect(Effect::Calculate { question: self.questions, formula: answer.formula.clone(), answerers });
        }
    }

    fn marked(&self) -> Option<Range<usize>> {
        self.mistake.as_ref().filter(|_| !self.is_completing()).map(|mistake| mistake.span.clone())
    }

    fn is_completing(&self) -> bool {
        self.is_typing()
            && (self.completion.is_some()
                || self.mistake.is_some() && Completion::new(&self.field, &self.scope).is_some())
    }

    /// Under the input: the names that fit, or what is wrong, or the call that the cursor is in.
    fn advice(&self, width: u16) -> Page {
        let mut page = Page::new(width);
        let fresh = Completion::new(&self.field, &self.scope);
        match (self.completion.as_ref().or(fresh.as_ref()), &self.mistake) {
            (Some(completion), _) if self.is_completing() => page.line(completion.row(page.width)),
            (_, Some(mistake)) => {
                let signature = completion::enclosing_call(&self.field, self.scope.ty);
                let help = mistake.help.clone().or(signature).map(|help| Faint.of(format!("; {help}")));
                page.line([Bad.of(&mistake.message)].into_iter().chain(help).collect());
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

    fn navigate(&mut self, gesture: Gesture, _: &mut Context) {
        let under =
            |at| [Focus::Answer, Focus::Tape].into_iter().zip(&self.readers).find(|(_, it)| it.area.contains(at));
        let pane = match gesture {
            Gesture::OtherPane => match self.focus {
                Focus::Input => Focus::Answer,
                Focus::Answer => Focus::Tape,
                Focus::Tape => Focus::Input,
            },
            Gesture::Click(at) | Gesture::Wheel(at, _) => under(at).map_or(Focus::Input, |(pane, _)| pane),
            _ => self.focus,
        };
        match gesture {
            Gesture::OtherPane | Gesture::Click(_) => self.focus = pane,
            _ => self.readers[usize::from(pane == Focus::Tape)].navigate(gesture),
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
            (Message::History(entries), _) => self.tape.add_earlier(entries),
            (Message::Calculated { question, by, answer }, Some(asked)) => asked.take(*question, by, answer),
            _ => {}
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        self.evaluate(cx);
        let (main, tape) = match self.focus {
            _ if cx.area.width >= WIDE => {
                cx.area.layout(&Layout::horizontal([Constraint::Min(80), Constraint::Percentage(32)])).into()
            }
            Focus::Tape => (Rect::ZERO, cx.area),
            _ => (cx.area, Rect::ZERO),
        };
        let width = main.width.saturating_sub(4);
        let rows =
            self.field.lines(width, self.marked()).rows.len().min(MOST_INPUT_ROWS) + self.advice(width).rows().len();
        // Room for a caret and a message is always kept, so that the answer does not jump as one types.
        self.input_area = Rect { height: (rows.clamp(3, 12) as u16 + 2).min(main.height), ..main };

        let area = below(main, self.input_area.height);
        let mut page = Reader::page_for(area);
        let title = match &self.answer {
            Some(answer) if self.mistake.is_some() => format!("Earlier: {}", answer.write(cx.model, &mut page)),
            Some(answer) => answer.write(cx.model, &mut page),
            None => answer::write_welcome(cx.model, &mut page),
        };
        self.readers[0].show(area, title, page);
        let mut page = Reader::page_for(tape);
        if !tape.is_empty() {
            self.tape.write(&self.scope, &mut page);
        }
        self.readers[1].show(tape, "Variables and history".into(), page);
    }

    fn draw(&self, _: &Model, _: Rect, canvas: &mut Canvas) {
        let area = canvas.pane(self.input_area, &format!("Expression · {}", self.entry().setting()), self.is_typing());
        let (lines, advice) = (self.field.lines(area.width, self.marked()), self.advice(area.width));
        let height = (lines.rows.len().min(MOST_INPUT_ROWS) as u16).min(area.height);
        lines.draw(Rect { height, ..area }, self.is_typing(), canvas);
        canvas.rows(below(area, height), advice.rows());
        self.readers[0].draw(self.focus == Focus::Answer, "PageDown", canvas);
        self.readers[1].draw(self.focus == Focus::Tape, "Tab", canvas);
    }
}
