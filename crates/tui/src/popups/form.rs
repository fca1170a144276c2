//! A few questions in a box. Wrong answers get their reason, and are kept to be mended.

use clarith_tests::options::RawFlags;
use crossterm::event::Event;
use ratatui::layout::{Position, Rect};

use super::question::Question;
use crate::model::Model;
use crate::ui::Role::{Bad, Cursor, Faint, Key, Plain, Strong};
use crate::ui::{Canvas, Gesture, Page, Row, below, centred, inside};
use crate::view::{Command, Commands, Context, Request, View};

const WIDTH: u16 = 90;

/// The key of the question that chooses which section is shown.
pub const MORE: &str = "more";

type Submit = Box<dyn Fn(RawFlags, &mut Context) -> Result<(), String>>;

pub struct Form {
    title: &'static str,
    questions: Vec<Question>,
    submit: Submit,
    current: usize,
    problem: Option<String>,
    area: Rect,
}

impl Commands for Form {
    const COMMANDS: &'static [Command<Self>] = &[
        Command::new(&["Enter"], "go", "Go ahead with these answers", Self::go),
        Command::new(&["Esc"], "cancel", "Close without doing anything", |_, cx| cx.request(Request::ClosePopup)),
        Command::<Self>::new(&["Tab", "Down"], "next", "To the next question", |it, _| it.step(1))
            .when(|it, _| it.questions.len() > 1),
        Command::<Self>::new(&["Shift-Tab", "Up"], "", "To the previous question", |it, _| it.step(-1))
            .when(|it, _| it.questions.len() > 1),
    ];
}

impl Form {
    pub fn new(
        title: &'static str,
        questions: Vec<Question>,
        submit: impl Fn(RawFlags, &mut Context) -> Result<(), String> + 'static,
    ) -> Self {
        Self { title, questions, submit: Box::new(submit), current: 0, problem: None, area: Rect::ZERO }
    }

    fn go(&mut self, cx: &mut Context) {
        let asked = self.questions.iter().filter(|question| question.key != MORE);
        let answers = asked.filter_map(|question| Some((question.key.clone(), question.answer()?)));
        self.problem = (self.submit)(RawFlags(answers.collect()), cx).err();
        if self.problem.is_none() {
            cx.requests.insert(0, Request::ClosePopup);
        }
    }

    /// The indices of the questions that are on the form now.
    fn shown(&self) -> Vec<usize> {
        let chosen = self.questions.iter().find(|question| question.key == MORE).map(|it| it.field.text());
        let is_shown = |&index: &usize| {
            let question = &self.questions[index];
            question.section.is_none()
                || question.section == chosen
                || question.answer().is_some()
                || index == self.current
        };
        (0..self.questions.len()).filter(is_shown).collect()
    }

    fn place(&self) -> usize {
        self.shown().iter().position(|&index| index == self.current).unwrap_or(0)
    }

    fn step(&mut self, by: isize) {
        let shown = self.shown();
        self.current = shown[(self.place() as isize + by).rem_euclid(shown.len() as isize) as usize];
    }

    /// What is said under the questions.
    fn advice(&self, width: u16) -> Page {
        let (mut page, question) = (Page::new(width), &self.questions[self.current]);
        match &self.problem {
            Some(problem) => page.text(Bad, problem),
            None if question.choices.is_empty() => page.text(Faint, &question.help),
            None => page.text(Faint, &format!("{}. Left and Right choose.", question.help)),
        }
        page
    }

    /// Those of the shown questions that there is room for, beside the advice.
    fn in_view(&self) -> Vec<usize> {
        let area = inside(self.area);
        let room = usize::from(area.height).saturating_sub(self.advice(area.width).rows().len() + 1).max(1);
        self.shown().into_iter().skip((self.place() + 1).saturating_sub(room)).take(room).collect()
    }
}

fn choices(question: &Question, is_current: bool) -> Row {
    let piece = |choice: &String| {
        let role = match (choice == question.field.text(), is_current) {
            (true, true) => Cursor,
            (true, false) => Strong,
            (false, _) => Faint,
        };
        [role.of(if choice.is_empty() { "–" } else { choice }), Plain.of(" ")]
    };
    let is_listed = |choice: &&String| is_current || question.key == MORE || *choice == question.field.text();
    question.choices.iter().filter(is_listed).flat_map(piece).collect()
}

impl View for Form {
    fn title(&self) -> &str {
        self.title
    }

    fn is_typing(&self) -> bool {
        true
    }

    fn edit(&mut self, event: &Event, _: &mut Context) {
        self.problem = None;
        self.questions[self.current].edit(event);
    }

    fn navigate(&mut self, gesture: Gesture, _: &mut Context) {
        if let Gesture::Click(at @ Position { y, .. }) = gesture
            && inside(self.area).contains(at)
        {
            self.current = self.in_view().get(usize::from(y - inside(self.area).y)).copied().unwrap_or(self.current);
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        let advice = self.advice(inside(centred(cx.area, WIDTH, 3)).width);
        self.area = centred(cx.area, WIDTH, self.shown().len() + 3 + advice.rows().len().max(2));
    }

    fn draw(&self, _: &Model, _: Rect, canvas: &mut Canvas) {
        let (area, in_view) = (canvas.pane(self.area, self.title, true), self.in_view());
        let width = self.questions.iter().map(|question| question.key.len()).max().unwrap_or(0);
        for (line, &index) in area.rows().zip(&in_view) {
            let (question, is_current) = (&self.questions[index], index == self.current);
            let (role, pointer) = if is_current { (Key, '›') } else { (Faint, ' ') };
            canvas.row(
                line,
                &[vec![role.of(format!("{:width$} {pointer} ", question.key))], choices(question, is_current)].concat(),
            );
            if question.choices.is_empty() {
                let indent = line.width.min(width as u16 + 3);
                question.field.draw(
                    Rect { x: line.x + indent, width: line.width - indent, ..line },
                    is_current,
                    canvas,
                );
            }
        }
        canvas.rows(below(area, in_view.len() as u16 + 1), self.advice(area.width).rows());
    }
}
