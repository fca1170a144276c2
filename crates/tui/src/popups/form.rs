//! A popup with a few fields to fill in. If the answers are refused, it stays open, with the reason under the field that
//! is at fault.

use clarith_tests::options::{FormError, RawFlags};
use crossterm::event::Event;
use ratatui::layout::{Position, Rect};

use super::completion::Candidate;
use super::form_field::FormField;
use crate::message::Message;
use crate::model::Model;
use crate::ui::Role::{Accent, Bad, Cursor, Faint, Key, Plain, Strong};
use crate::ui::{Canvas, Choices, Navigation, Page, Row, TextField, below, centred, inside};
use crate::view::{AppRequest, Command, Commands, Context, View};

const WIDTH: u16 = 90;

/// The key of the field that chooses which section is shown.
pub const MORE: &str = "more";

type Submit = Box<dyn Fn(RawFlags, &mut Context) -> Result<(), FormError>>;

/// Picks out the message that says whether answers were accepted.
type Verdict = fn(&Message, &mut Context) -> Option<Result<(), FormError>>;

pub struct Form {
    title: &'static str,
    fields: Vec<FormField>,
    submit: Submit,
    verdict: Option<Verdict>,
    is_waiting: bool,
    current: usize,
    problem: Option<String>,
    /// It is set while Tab goes through several things that fit.
    completion: Option<Choices<Candidate>>,
    area: Rect,
}

impl Commands for Form {
    const COMMANDS: &'static [Command<Self>] = &[
        Command::new(&["Enter"], "go", "Go ahead with these answers", Self::try_submit).when(|it, _| !it.is_waiting),
        Command::new(&["Esc"], "cancel", "Close without doing anything", |_, cx| cx.request(AppRequest::ClosePopup)),
        Command::<Self>::new(
            &["Tab"],
            "complete",
            "Complete a path or a function, or else go to the next question",
            |it, _| it.complete(),
        )
        .when(|it, _| it.fields[it.current].completes.is_some()),
        Command::<Self>::new(&["Tab", "Down"], "next", "To the next question", |it, _| it.step(1))
            .when(|it, _| it.fields.len() > 1),
        Command::<Self>::new(&["Shift-Tab", "Up"], "", "To the previous question", |it, _| it.step(-1))
            .when(|it, _| it.fields.len() > 1),
    ];
}

impl Form {
    pub fn new(
        title: &'static str,
        fields: Vec<FormField>,
        submit: impl Fn(RawFlags, &mut Context) -> Result<(), FormError> + 'static,
    ) -> Self {
        Self {
            title,
            fields,
            submit: Box::new(submit),
            verdict: None,
            is_waiting: false,
            current: 0,
            problem: None,
            completion: None,
            area: Rect::ZERO,
        }
    }

    /// The form stays open after it is submitted, until a message brings the `verdict`.
    pub fn awaiting(self, verdict: Verdict) -> Self {
        Self { verdict: Some(verdict), ..self }
    }

    fn try_submit(&mut self, cx: &mut Context) {
        let asked = self.fields.iter().filter(|field| field.key != MORE);
        let answers = asked.filter_map(|field| Some((field.key.clone(), field.answer()?)));
        let outcome = (self.submit)(RawFlags(answers.collect()), cx);
        (self.is_waiting, self.problem) = (outcome.is_ok() && self.verdict.is_some(), None);
        if !self.is_waiting {
            self.settle(outcome, cx);
        }
    }

    fn settle(&mut self, outcome: Result<(), FormError>, cx: &mut Context) {
        let Err(FormError { key, message }) = outcome else { return cx.requests.insert(0, AppRequest::ClosePopup) };
        self.current = self.fields.iter().position(|field| Some(&field.key) == key.as_ref()).unwrap_or(self.current);
        (self.is_waiting, self.problem, self.completion) = (false, Some(message), None);
    }

    fn complete(&mut self) {
        let field = &self.fields[self.current];
        let text_of = |key: &str| self.fields.iter().find(|it| it.key == key).map_or("", |it| it.input.text());
        let fresh = || field.completes?.choices(field.input.text(), text_of);
        let Some(mut completion) = self.completion.take().or_else(fresh) else { return self.step(1) };
        let candidate = completion.advance();
        self.fields[self.current].input = TextField::new(&candidate.text);
        for (key, value) in &candidate.others {
            self.fields.iter_mut().filter(|it| it.key == *key).for_each(|it| it.suggest(value.as_deref()));
        }
        (self.problem, self.completion) = (None, Some(completion).filter(Choices::has_others));
    }

    /// The indices of the fields that are on the form now.
    fn shown(&self) -> Vec<usize> {
        let chosen = self.fields.iter().find(|field| field.key == MORE).map(|it| it.input.text());
        let is_shown = |&index: &usize| {
            let field = &self.fields[index];
            field.section.is_none() || field.section == chosen || field.answer().is_some() || index == self.current
        };
        (0..self.fields.len()).filter(is_shown).collect()
    }

    fn shown_position(&self) -> usize {
        self.shown().iter().position(|&index| index == self.current).unwrap_or(0)
    }

    fn step(&mut self, by: isize) {
        (self.problem, self.completion) = (None, None);
        let shown = self.shown();
        self.current = shown[(self.shown_position() as isize + by).rem_euclid(shown.len() as isize) as usize];
    }

    /// The help that is shown under all the fields.
    fn help_page(&self, width: u16) -> Page {
        let (mut page, field) = (Page::new(width), &self.fields[self.current]);
        match field.choices.is_empty() {
            _ if self.is_waiting => page.text(Accent, "Working…"),
            true => page.text(Faint, &field.help),
            false => page.text(Faint, &format!("{}. Left and Right choose.", field.help)),
        }
        page
    }

    /// What is shown right under the current field: why it was refused, or what Tab offers.
    fn remark_page(&self, width: u16) -> Page {
        let mut page = Page::new(width);
        for (index, line) in self.problem.iter().flat_map(|problem| problem.lines()).enumerate() {
            page.hanging(vec![Bad.of(if index == 0 { "  ✗ " } else { "    " })], vec![Bad.of(line)]);
        }
        self.completion
            .iter()
            .for_each(|it| page.hanging(vec![Plain.of("    ")], it.row(page.width.saturating_sub(4))));
        page
    }

    fn spare_rows(&self, width: u16) -> usize {
        self.help_page(width).rows().len().max(2) + 1 + self.remark_page(width).rows().len()
    }

    /// The indices of the shown fields that fit above the help.
    fn in_view(&self) -> Vec<usize> {
        let area = inside(self.area);
        let room = usize::from(area.height).saturating_sub(self.spare_rows(area.width)).max(1);
        self.shown().into_iter().skip((self.shown_position() + 1).saturating_sub(room)).take(room).collect()
    }
}

fn choices(field: &FormField, is_current: bool) -> Row {
    let span = |choice: &String| {
        let role = match (choice == field.input.text(), is_current) {
            (true, true) => Cursor,
            (true, false) => Strong,
            (false, _) => Faint,
        };
        [role.of(if choice.is_empty() { "–" } else { choice }), Plain.of(" ")]
    };
    let is_listed = |choice: &&String| is_current || field.key == MORE || *choice == field.input.text();
    field.choices.iter().filter(is_listed).flat_map(span).collect()
}

impl View for Form {
    fn title(&self) -> &str {
        self.title
    }

    fn is_typing(&self) -> bool {
        true
    }

    fn edit(&mut self, event: &Event, _: &mut Context) {
        (self.problem, self.completion) = (None, None);
        self.fields[self.current].edit(event);
    }

    fn receive(&mut self, message: &Message, cx: &mut Context) {
        if let Some(outcome) = self.verdict.filter(|_| self.is_waiting).and_then(|verdict| verdict(message, cx)) {
            self.settle(outcome, cx);
        }
    }

    fn navigate(&mut self, navigation: Navigation, _: &mut Context) {
        if let Navigation::Click(at @ Position { y, .. }) = navigation
            && inside(self.area).contains(at)
        {
            let (in_view, row) = (self.in_view(), usize::from(y - inside(self.area).y));
            let is_below = in_view.iter().take(row).any(|&index| index == self.current);
            let remarks = if is_below { self.remark_page(inside(self.area).width).rows().len() } else { 0 };
            self.current = row.checked_sub(remarks).and_then(|row| in_view.get(row)).copied().unwrap_or(self.current);
            (self.problem, self.completion) = (None, None);
        }
    }

    fn prepare(&mut self, cx: &mut Context) {
        let spare = self.spare_rows(inside(centred(cx.area, WIDTH, 3)).width);
        self.area = centred(cx.area, WIDTH, self.shown().len() + 2 + spare);
    }

    fn draw(&self, _: &Model, _: Rect, canvas: &mut Canvas) {
        let (area, in_view) = (canvas.pane(self.area, self.title, true), self.in_view());
        let width = self.fields.iter().map(|field| field.key.len()).max().unwrap_or(0);
        let (mut rest, remarks) = (area, self.remark_page(area.width));
        for &index in &in_view {
            let Some(line) = rest.rows().next() else { break };
            let (field, is_current) = (&self.fields[index], index == self.current);
            let (role, pointer) = if is_current { (Key, '›') } else { (Faint, ' ') };
            canvas.row(
                line,
                &[vec![role.of(format!("{:width$} {pointer} ", field.key))], choices(field, is_current)].concat(),
            );
            if field.choices.is_empty() {
                let indent = line.width.min(width as u16 + 3);
                field.input.draw(Rect { x: line.x + indent, width: line.width - indent, ..line }, is_current, canvas);
            }
            rest = below(rest, 1);
            if is_current {
                canvas.rows(rest, remarks.rows());
                rest = below(rest, remarks.rows().len() as u16);
            }
        }
        canvas.rows(below(rest, 1), self.help_page(area.width).rows());
    }
}
