//! A popup with a few fields to fill in. If the answers are refused, it shows the reason and stays open with them.

use clarith_tests::options::RawFlags;
use crossterm::event::Event;
use ratatui::layout::{Position, Rect};

use super::form_field::FormField;
use crate::model::Model;
use crate::ui::Role::{Bad, Cursor, Faint, Key, Plain, Strong};
use crate::ui::{Canvas, Navigation, Page, Row, below, centred, inside};
use crate::view::{AppRequest, Command, Commands, Context, View};

const WIDTH: u16 = 90;

/// The key of the field that chooses which section is shown.
pub const MORE: &str = "more";

type Submit = Box<dyn Fn(RawFlags, &mut Context) -> Result<(), String>>;

pub struct Form {
    title: &'static str,
    fields: Vec<FormField>,
    submit: Submit,
    current: usize,
    problem: Option<String>,
    area: Rect,
}

impl Commands for Form {
    const COMMANDS: &'static [Command<Self>] = &[
        Command::new(&["Enter"], "go", "Go ahead with these answers", Self::try_submit),
        Command::new(&["Esc"], "cancel", "Close without doing anything", |_, cx| cx.request(AppRequest::ClosePopup)),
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
        submit: impl Fn(RawFlags, &mut Context) -> Result<(), String> + 'static,
    ) -> Self {
        Self { title, fields, submit: Box::new(submit), current: 0, problem: None, area: Rect::ZERO }
    }

    fn try_submit(&mut self, cx: &mut Context) {
        let asked = self.fields.iter().filter(|field| field.key != MORE);
        let answers = asked.filter_map(|field| Some((field.key.clone(), field.answer()?)));
        self.problem = (self.submit)(RawFlags(answers.collect()), cx).err();
        if self.problem.is_none() {
            cx.requests.insert(0, AppRequest::ClosePopup);
        }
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
        let shown = self.shown();
        self.current = shown[(self.shown_position() as isize + by).rem_euclid(shown.len() as isize) as usize];
    }

    /// The help or the error that is shown under the fields.
    fn help_page(&self, width: u16) -> Page {
        let (mut page, field) = (Page::new(width), &self.fields[self.current]);
        match &self.problem {
            Some(problem) => page.text(Bad, problem),
            None if field.choices.is_empty() => page.text(Faint, &field.help),
            None => page.text(Faint, &format!("{}. Left and Right choose.", field.help)),
        }
        page
    }

    /// The indices of the shown fields that fit above the help.
    fn in_view(&self) -> Vec<usize> {
        let area = inside(self.area);
        let room = usize::from(area.height).saturating_sub(self.help_page(area.width).rows().len() + 1).max(1);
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
        self.problem = None;
        self.fields[self.current].edit(event);
    }

    fn navigate(&mut self, navigation: Navigation, _: &mut Context) {
        if let Navigation::Click(at @ Position { y, .. }) = navigation
            && inside(self.area).contains(at)
        {
            self.current = self.in_view().get(usize::from(y - inside(self.area).y)).copied().unwrap_or(self.current);
        }
    }

    fn prepare(&mut self, cx: &mut Context) {
        let help_page = self.help_page(inside(centred(cx.area, WIDTH, 3)).width);
        self.area = centred(cx.area, WIDTH, self.shown().len() + 3 + help_page.rows().len().max(2));
    }

    fn draw(&self, _: &Model, _: Rect, canvas: &mut Canvas) {
        let (area, in_view) = (canvas.pane(self.area, self.title, true), self.in_view());
        let width = self.fields.iter().map(|field| field.key.len()).max().unwrap_or(0);
        for (line, &index) in area.rows().zip(&in_view) {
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
        }
        canvas.rows(below(area, in_view.len() as u16 + 1), self.help_page(area.width).rows());
    }
}
