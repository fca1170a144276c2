//! What changed between two saved reports.

use std::path::PathBuf;

use clarith_tests::report::{Change, ChangeKind};
use ratatui::layout::Rect;

use crate::message::Message;
use crate::model::Model;
use crate::ui::Role::{Bad, Faint, Good, Plain, Strong, Warning};
use crate::ui::{Canvas, Navigation, Page, Pager};
use crate::view::{AppRequest, Command, Commands, Context, View};

/// More would take longer than a frame to lay out.
const MAX_SHOWN: usize = 1000;

pub struct ReportDiff {
    files: [PathBuf; 2],
    /// `None` while the reports are being read.
    changes: Option<Result<Vec<Change>, String>>,
    pager: Pager,
}

impl Commands for ReportDiff {
    const COMMANDS: &'static [Command<Self>] =
        &[Command::new(&["Esc"], "close", "Close", |_, cx| cx.request(AppRequest::ClosePopup))];
}

impl ReportDiff {
    pub fn of(files: [PathBuf; 2]) -> Self {
        Self { files, changes: None, pager: Pager::default() }
    }
}

fn write(changes: &[Change], page: &mut Page) {
    page.text(Strong, &Change::totals(changes));
    page.gap();
    let rows = Vec::from_iter(changes.iter().take(MAX_SHOWN).map(|change| (change.kind, change.words())));
    let [kinds, shifts] = [0, 1].map(|at| rows.iter().map(|(_, words)| words[at].len()).max().unwrap_or(0));
    for (kind, [word, shift, case]) in &rows {
        let role = match kind {
            ChangeKind::Regression => Bad,
            ChangeKind::Fix => Good,
            ChangeKind::Other => Warning,
        };
        page.hanging(
            vec![role.of(format!("{word:kinds$} ")), Faint.of(format!("{shift:shifts$} "))],
            vec![Plain.of(case)],
        );
    }
    if changes.len() > MAX_SHOWN {
        page.text(Faint, "… `clarith report diff` lists them all.");
    }
}

impl View for ReportDiff {
    fn title(&self) -> &str {
        "Changes"
    }

    fn navigate(&mut self, navigation: Navigation, _: &mut Context) {
        self.pager.navigate(navigation);
    }

    fn receive(&mut self, message: &Message, _: &mut Context) {
        if let Message::Compared(files, changes) = message
            && *files == self.files
        {
            self.changes = Some(changes.clone());
        }
    }

    fn prepare(&mut self, cx: &mut Context) {
        let mut page = Pager::page_for(cx.area);
        match &self.changes {
            None => page.text(Faint, "Reading the reports…"),
            Some(Err(problem)) => page.text(Bad, problem),
            Some(Ok(changes)) => write(changes, &mut page),
        }
        let [before, after] = self.files.each_ref().map(|file| file.display());
        self.pager.show(cx.area, format!("From {before} to {after}"), page);
    }

    fn draw(&self, _: &Model, _: Rect, canvas: &mut Canvas) {
        self.pager.draw(true, "", canvas);
    }
}
