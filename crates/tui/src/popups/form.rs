//! A few questions in a box. Wrong answers get their reason, and are kept to be mended.

use crossterm::event::{Event, KeyCode};
use ratatui::layout::{Position, Rect};

use crate::model::Model;
use crate::ui::Role::{Bad, Cursor, Faint, Key, Plain, Strong};
use crate::ui::{Canvas, Field, Page, below, centred, inside};
use crate::view::{Command, Commands, Context, Gesture, Request, View};

const WIDTH: u16 = 90;

pub struct Question {
    label: &'static str,
    help: &'static str,
    /// If there are any, the answer is one of them.
    choices: Vec<String>,
    field: Field,
}

impl Question {
    pub fn text(label: &'static str, answer: &str, help: &'static str) -> Self {
        Self { label, help, choices: Vec::new(), field: Field::new(answer) }
    }

    pub fn choice(label: &'static str, choices: &[impl ToString], answer: &str, help: &'static str) -> Self {
        Self { choices: choices.iter().map(ToString::to_string).collect(), ..Self::text(label, answer, help) }
    }
}

type Submit<const N: usize> = Box<dyn Fn([&str; N], &mut Context) -> Result<(), String>>;

pub struct Form<const N: usize> {
    title: &'static str,
    questions: [Question; N],
    submit: Submit<N>,
    current: usize,
    problem: Option<String>,
    area: Rect,
}

impl<const N: usize> Commands for Form<N> {
    const COMMANDS: &'static [Command<Self>] = &[
        Command::<Self>::new(&["Enter"], "go", "Go ahead with these answers", |it, cx| {
            it.problem = (it.submit)(it.questions.each_ref().map(|question| question.field.text().trim()), cx).err();
            if it.problem.is_none() {
                cx.requests.insert(0, Request::ClosePopup);
            }
        }),
        Command::new(&["Esc"], "cancel", "Close without doing anything", |_, cx| cx.request(Request::ClosePopup)),
        Command::<Self>::new(&["Tab", "Down"], "next", "To the next question", |it, _| {
            it.current = (it.current + 1) % N
        })
        .when(|_, _| N > 1),
        Command::<Self>::new(&["Shift-Tab", "Up"], "", "To the previous question", |it, _| {
            it.current = (it.current + N - 1) % N
        })
        .when(|_, _| N > 1),
    ];
}

impl<const N: usize> Form<N> {
    pub fn new(
        title: &'static str,
        questions: [Question; N],
        submit: impl Fn([&str; N], &mut Context) -> Result<(), String> + 'static,
    ) -> Self {
        Self { title, questions, submit: Box::new(submit), current: 0, problem: None, area: Rect::ZERO }
    }

    /// What is said under the questions.
    fn advice(&self, width: u16) -> Page {
        let (mut page, question) = (Page::new(width), &self.questions[self.current]);
        match &self.problem {
            Some(problem) => page.text(Bad, problem),
            None => page.text(Faint, question.help),
        }
        page
    }

    /// The first question that is shown, in a box too low for all.
    fn first_shown(&self) -> usize {
        (self.current + 1).saturating_sub(inside(self.area).height.into())
    }
}

impl<const N: usize> View for Form<N> {
    fn title(&self) -> &str {
        self.title
    }

    fn is_typing(&self) -> bool {
        true
    }

    fn edit(&mut self, event: &Event, _: &mut Context) {
        let Question { choices, field, .. } = &mut self.questions[self.current];
        self.problem = None;
        let Some(now) = choices.iter().position(|choice| *choice == field.text()) else {
            field.edit(event);
            return;
        };
        let mut later = (1..=choices.len()).map(|step| choices[(now + step) % choices.len()].as_str());
        let chosen = match event.as_key_event().map(|key| key.code) {
            Some(KeyCode::Right | KeyCode::Char(' ')) => later.next(),
            Some(KeyCode::Left) => later.nth_back(1),
            Some(KeyCode::Char(letter)) => later.find(|choice| choice.starts_with(letter)),
            _ => None,
        };
        *field = Field::new(chosen.unwrap_or(&choices[now]));
    }

    fn navigate(&mut self, gesture: Gesture, _: &mut Context) {
        if let Gesture::Click(at @ Position { y, .. }) = gesture
            && inside(self.area).contains(at)
        {
            self.current = (self.first_shown() + usize::from(y - inside(self.area).y)).min(N - 1);
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        let advice = self.advice(inside(centred(cx.area, WIDTH, 3)).width);
        self.area = centred(cx.area, WIDTH, N + 3 + advice.rows().len().max(2));
    }

    fn draw(&self, _: &Model, _: Rect, canvas: &mut Canvas) {
        let area = canvas.pane(self.area, self.title, true);
        let width = self.questions.iter().map(|question| question.label.len()).max().unwrap_or(0);
        for (line, (index, question)) in area.rows().zip(self.questions.iter().enumerate().skip(self.first_shown())) {
            let is_current = index == self.current;
            let label = format!("{:width$} {} ", question.label, if is_current { '›' } else { ' ' });
            let mut row = vec![if is_current { Key } else { Faint }.of(&label)];
            for choice in question.choices.iter().map(String::as_str) {
                let is_chosen = choice == question.field.text();
                let piece = if is_chosen { [Strong, Cursor][usize::from(is_current)] } else { Faint }.of(choice);
                row.extend([piece, Plain.of(" ")].into_iter().filter(|_| is_chosen || is_current));
            }
            canvas.row(line, &row);
            if question.choices.is_empty() {
                let indent = line.width.min(width as u16 + 3);
                question.field.draw(
                    Rect { x: line.x + indent, width: line.width - indent, ..line },
                    is_current,
                    canvas,
                );
            }
        }
        canvas.rows(below(area, N as u16 + 1), self.advice(area.width).rows());
    }
}
