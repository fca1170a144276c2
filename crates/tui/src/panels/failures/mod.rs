//! Failures by cause, and the inspector.

mod commands;
mod rows;

use std::sync::Arc;

use clarith_tests::report::Evidence;
use clarith_text::counted;
use crossterm::event::Event;
use ratatui::layout::{Constraint, Rect};

use self::rows::{Entry, nothing_failed, row};
use crate::figures::map::Picture;
use crate::figures::{failure, number};
use crate::message::{Effect, Message, Record};
use crate::model::{Filter, Model, Showing, Spot};
use crate::ui::Role::{Key, Plain};
use crate::ui::{Canvas, Gesture, Page, Panes, Reader, Search, Split, below, inside};
use crate::view::{Context, Destination, View};

#[derive(Default)]
pub struct Failures {
    panes: Panes<Entry>,
    search: Search,
    /// What the rows were made from: the filter, and the revision of the results.
    listed: Option<(Filter, u64)>,
    shown: usize,
    /// The record whose map was last asked for, and the picture once it has come.
    picture: Option<(Arc<Record>, Option<Arc<Picture>>)>,
}

impl Failures {
    fn spot(&self) -> Option<Spot> {
        match self.panes.list.current()? {
            Entry::Failure(spot) => Some(spot),
            Entry::Cause(..) => None,
        }
    }

    fn record<'a>(&self, model: &'a Model) -> Option<&'a Arc<Record>> {
        model.results.failure(self.spot()?)
    }

    fn evidence<'a>(&self, model: &'a Model) -> Option<&'a Evidence> {
        Some(&self.record(model)?.result.evidence)
    }

    fn has_one(&self, model: &Model) -> bool {
        self.record(model).is_some()
    }

    fn picture(&self, model: &Model) -> Option<&Arc<Picture>> {
        let (record, picture) = self.picture.as_ref()?;
        picture.as_ref().filter(|_| self.record(model).is_some_and(|current| Arc::ptr_eq(current, record)))
    }

    /// To the nearest failure in that direction, going round.
    fn step(&mut self, direction: isize) {
        let list = &mut self.panes.list;
        let (cursor, length) = (list.cursor() as isize, list.items().len() as isize);
        let mut order = (1..=length).map(|step| (cursor + step * direction).rem_euclid(length) as usize);
        order.find(|&at| matches!(list.items()[at], Entry::Failure(_))).inspect(|&at| list.go_to_index(at));
    }

    fn list(&mut self, model: &Model) {
        let basis = (Filter::new(self.search.field.text(), Showing::All), model.results.revision);
        if self.listed.as_ref() == Some(&basis) {
            return;
        }
        let mut entries = Vec::new();
        self.shown = 0;
        for (index, (cause, spots)) in model.results.causes.iter().enumerate() {
            let cause = cause.to_lowercase().replace(',', "-");
            let shown = spots.iter().filter(|spot| basis.0.matches_text(model, spot.node, &cause));
            let shown: Vec<_> = shown.copied().map(Entry::Failure).collect();
            self.shown += shown.len();
            entries.extend((!shown.is_empty()).then_some(Entry::Cause(index, shown.len())));
            entries.extend(shown);
        }
        self.panes.list.replace(entries);
        self.listed = Some(basis);
        if self.spot().is_none() {
            self.step(1);
        }
    }

    fn inspect(&self, model: &Model, height: usize, page: &mut Page) -> String {
        let Some((spot, record)) = self.spot().zip(self.record(model)) else { return "Inspector".into() };
        let device = model.results.columns[spot.column].title();
        failure::write(&record.result, &device, &model.warnings, self.picture(model).map(Arc::as_ref), height, page);
        record.result.id.to_string()
    }
}

impl View for Failures {
    fn title(&self) -> &str {
        "Failures"
    }

    fn badge(&self, model: &Model) -> usize {
        model.results.failure_count()
    }

    fn is_typing(&self) -> bool {
        self.search.is_typing
    }

    fn edit(&mut self, event: &Event, _: &mut Context) {
        self.search.field.edit(event);
    }

    fn navigate(&mut self, gesture: Gesture, _: &mut Context) {
        let before = self.panes.list.cursor();
        self.panes.navigate(gesture);
        self.search.is_typing &= !self.panes.is_reading;
        let after = self.panes.list.cursor();
        if self.spot().is_none() {
            self.step(if 0 < after && after < before && !matches!(gesture, Gesture::Click(_)) { -1 } else { 1 });
        }
    }

    fn accept(&mut self, destination: &Destination, cx: &mut Context) -> bool {
        let (Destination::Failure(spot) | Destination::Inspection(spot)) = destination else {
            return matches!(destination, Destination::Findings);
        };
        self.search = Search::default();
        self.list(cx.model);
        self.panes.list.go_to(Entry::Failure(*spot));
        self.panes.is_reading = matches!(destination, Destination::Inspection(_));
        true
    }

    fn receive(&mut self, message: &Message, _: &mut Context) {
        if let (Message::Decoded(decoded, picture), Some((asked, place))) = (message, &mut self.picture)
            && Arc::ptr_eq(decoded, asked)
        {
            place.clone_from(picture);
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        self.list(cx.model);
        let is_asked =
            |record: &Arc<Record>| self.picture.as_ref().is_some_and(|(asked, _)| Arc::ptr_eq(asked, record));
        if let Some(record) = self.record(cx.model).filter(|it| it.result.evidence.map().is_some() && !is_asked(it)) {
            self.picture = Some((record.clone(), None));
            cx.effect(Effect::Decode(record.clone()));
        }
        self.panes.is_reading &= self.has_one(cx.model);
        // The inspector gets the 80 columns that 256 bits need before the list gets more.
        let beside = Constraint::Length(cx.area.width.saturating_sub(80).min(cx.area.width * 7 / 20));
        let area = self.panes.lay_out(cx.area, Split { beside, above: Constraint::Percentage(33) });
        self.panes.list.settle(below(inside(self.panes.list_area), self.search.is_shown().into()));
        let mut page = Reader::page_for(area);
        let title = self.inspect(cx.model, inside(area).height.into(), &mut page);
        self.panes.reader.show(area, title, page);
    }

    fn draw(&self, model: &Model, area: Rect, canvas: &mut Canvas) {
        let (Panes { list, reader, is_reading, list_area }, count) = (&self.panes, model.results.failure_count());
        if count == 0 {
            let area = canvas.pane(area, self.title(), true);
            return canvas.rows(area, nothing_failed(model, area.width).rows());
        }
        let causes = model.results.causes.iter().filter(|(_, spots)| !spots.is_empty()).count();
        let title = match self.search.is_shown() {
            true => format!("Failures · {} of {}", number(self.shown), number(count)),
            false => format!("Failures · {} from {}", number(count), counted(causes, "cause")),
        };
        let area = canvas.pane(*list_area, &title, !is_reading);
        self.search.draw(area, canvas);
        list.draw(!is_reading, canvas, |entry, width| row(entry, width, model));
        if list.items().is_empty() {
            canvas.row(below(area, 1), &[Plain.of("None matches. "), Key.of("Esc"), Plain.of(" clears the filter.")]);
        }
        reader.draw(*is_reading, "Enter", canvas);
    }
}
