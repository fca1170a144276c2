//! What changed between two saved reports.

use std::path::PathBuf;

use clarith_tests::report::{Change, ChangeKind};
use ratatui::layout::Rect;

use crate::message::Message;
use crate::model::Model;
use crate::ui::Role::{Bad, Doubt, Faint, Good, Plain, Strong};
use crate::ui::{Canvas, Gesture, Page, Reader};
use crate::view::{Command, Commands, Context, Request, View};

/// More would take longer than a frame to lay out.
const MOST_SHOWN: usize = 1000;

pub struct Changes {
    files: [PathBuf; 2],
    /// `None` while the reports are being read.
    changes: Option<Result<Vec<Change>, String>>,
    reader: Reader,
}

impl Commands for Changes {
    const COMMANDS: &'static [Command<Self>] =
        &[Command::new(&["Esc"], "close", "Close", |_, cx| cx.request(Request::ClosePopup))];
}

impl Changes {
    pub fn of(files: [PathBuf; 2]) -> Self {
        Self { files, changes: None, reader: Reader::default() }
    }
}

fn write(changes: &[Change], page: &mut Page) {
    page.text(Strong, &Change::totals(changes));
    page.gap();
    let rows = Vec::from_iter(changes.iter().take(MOST_SHOWN).map(|change| (change.kind, change.words())));
    let [kinds, shifts] = [0, 1].map(|at| rows.iter().map(|(_, words)| words[at].len()).max().unwrap_or(0));
    for (kind, [word, shift, case]) in &rows {
        let role = match kind {
            ChangeKind::Regression => Bad,
            ChangeKind::Fix => Good,
            ChangeKind::Other => Doubt,
        };
        page.hanging(
            vec![role.of(format!("{word:kinds$} ")), Faint.of(format!("{shift:shifts$} "))],
            vec![Plain.of(case)],
        );
    }
    if changes.len() > MOST_SHOWN {
        page.text(Faint, "… `clarith report diff` lists them all.");
    }
}

impl View for Changes {
    fn title(&self) -> &str {
        "Changes"
    }

    fn navigate(&mut self, gesture: Gesture, _: &mut Context) {
        self.reader.navigate(gesture);
    }

    fn receive(&mut self, message: &Message, _: &mut Context) {
        if let Message::Compared(files, changes) = message
            && *files == self.files
        {
            self.changes = Some(changes.clone());
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        let mut page = Reader::page_for(cx.area);
        match &self.changes {
            None => page.text(Faint, "Reading the reports…"),
            Some(Err(problem)) => page.text(Bad, problem),
            Some(Ok(changes)) => write(changes, &mut page),
        }
        let [before, after] = self.files.each_ref().map(|file| file.display());
        self.reader.show(cx.area, format!("From {before} to {after}"), page);
    }

    fn draw(&self, _: &Model, _: Rect, canvas: &mut Canvas) {
        self.reader.draw(true, "", canvas);
    }
}
