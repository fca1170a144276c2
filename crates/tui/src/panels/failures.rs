//! Failures by cause, and the inspector.

use std::sync::Arc;

use clarith_core::text::counted;
use clarith_tests::report::Evidence;
use crossterm::event::Event;
use ratatui::layout::{Constraint, Rect};

use crate::figures::map::Picture;
use crate::figures::{failure, number};
use crate::message::{Effect, Message};
use crate::model::{DEMONSTRATION, Filter, Mark, Model, Record, Showing, Spot, Target};
use crate::popups::map::Map;
use crate::ui::Role::{Accent, Bad, Doubt, Faint, Good, Key, Plain, Strong};
use crate::ui::{Canvas, Page, Panes, Reader, Row, Search, Split, below, fitted, inside, shortened, width_of};
use crate::view::{Command, Commands, Context, Destination, Gesture, Request, View};

#[derive(Clone, Copy, PartialEq)]
enum Entry {
    /// Its index, and how many of its failures are shown.
    Cause(usize, usize),
    Failure(Spot),
}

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

impl Commands for Failures {
    const COMMANDS: &'static [Command<Self>] = &[
        Command::<Self>::new(&["Enter"], "keep filter", "Stop typing, and keep the filter", |it, _| {
            it.search.is_typing = false
        })
        .when(|it, _| it.search.is_typing),
        Command::<Self>::new(&["Esc"], "back", "Back to the list", |it, _| it.panes.is_reading = false)
            .when(|it, _| it.panes.is_reading),
        Command::<Self>::new(&["Esc"], "clear filter", "Clear the filter", |it, _| it.search = Search::default())
            .when(|it, model| it.search.is_typing || it.search.is_shown() && !model.is_running()),
        Command::<Self>::new(&["Enter"], "open", "Read all about this failure", |it, _| it.panes.is_reading = true)
            .when(|it, model| !it.panes.is_reading && it.has_one(model)),
        Command::<Self>::new(&["n"], "next", "Go to the next failure", |it, _| it.step(1)).when(Self::has_one),
        Command::<Self>::new(&["N", "p"], "", "Go to the previous failure", |it, _| it.step(-1)).when(Self::has_one),
        Command::new(&["m"], "map", "Explore the map of all 65_536 operand pairs", Self::open_map)
            .when(|it, model| it.picture(model).is_some()),
        Command::<Self>::new(&["x"], "calc", "Try these operands in the calculator", |it, cx| {
            let expression = it.evidence(cx.model).and_then(Evidence::expression);
            cx.requests.extend(expression.map(|(text, ty)| Request::GoTo(Destination::Calculation(text, ty))));
        })
        .when(|it, model| it.evidence(model).is_some_and(|it| it.operation.is_some() && !it.operands.is_empty())),
        Command::<Self>::new(&["s"], "reproducer", "Save a reproducer and a bug report", |it, cx| {
            if let Some((spot, record)) = it.spot().zip(it.record(cx.model)) {
                let device = cx.model.results.columns[spot.column].device.clone();
                cx.effect(Effect::SaveReproducer(record.clone(), device.into()));
            }
        })
        .when(Self::has_one),
        Command::<Self>::new(&["r"], "rerun", "Run this case again", |it, cx| {
            it.spot().inspect(|&spot| cx.model.run(Target::Again(spot)));
        })
        .when(Self::has_one),
        Command::new(&["e"], "edit", "Open the source in $EDITOR", Self::edit_source).when(Self::has_one),
        Command::<Self>::new(&["y"], "copy", "Copy the failure as text", |it, cx| {
            let text = it
                .record(cx.model)
                .map(|it| format!("{} on {}\n{}\n", it.result.id, it.result.device, it.result.explanation()));
            cx.model.effects.extend(text.map(Effect::Copy));
        })
        .when(Self::has_one),
        Command::<Self>::new(&["R"], "run failed", "Run all that failed again", |_, cx| cx.model.run_failed())
            .when(Self::has_one),
        Command::<Self>::new(&["/"], "filter", "Show only failures whose id or cause holds each word", |it, _| {
            (it.search.is_typing, it.panes.is_reading) = (true, false)
        })
        .when(|_, model| model.results.failure_count() > 0),
    ];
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

    fn open_map(&mut self, cx: &mut Context) {
        if let Some((record, picture)) = self.record(cx.model).zip(self.picture(cx.model)) {
            cx.open(Map::new(record.clone(), picture.clone()));
        }
    }

    fn edit_source(&mut self, cx: &mut Context) {
        let Some((spot, evidence)) = self.spot().zip(self.evidence(cx.model)) else { return };
        let item = cx.model.tree.item_of(spot.node);
        let files = item.map_or(&[][..], |item| &item.files);
        let effect = match (&evidence.source, files.first()) {
            (Some(it), Some(_)) if it.origin != "harness" => {
                Effect::Edit { file: it.origin.clone().into(), line: it.first_line }
            }
            (_, Some(file)) => Effect::Edit { file: file.clone(), line: 1 },
            (Some(excerpt), None) => Effect::EditCopy(excerpt.clone()),
            (None, None) => return cx.model.complain("This failure has no source to open."),
        };
        cx.effect(effect);
    }

    fn list(&mut self, model: &Model) {
        let basis = (Filter::new(self.search.field.text(), Showing::All), model.results.revision);
        if self.listed.as_ref() == Some(&basis) {
            return;
        }
        let mut entries = Vec::new();
        self.shown = 0;
        for (index, (cause, spots)) in model.results.causes.iter().enumerate() {
            let cause = cause.to_lowercase();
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
        failure::write(&record.result, &device, self.picture(model).map(Arc::as_ref), height, page);
        if record.result.suite == "check" && !model.warnings.is_empty() {
            page.heading("Doubts about the inline PTX");
            model.warnings.iter().for_each(|warning| page.text(Doubt, warning));
        }
        record.result.id.clone()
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
        let (Destination::Failure(spot) | Destination::Inspection(spot)) = destination else { return false };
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
        if let Some(record) = self.record(cx.model).filter(|it| it.result.evidence.map.is_some() && !is_asked(it)) {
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

fn row(entry: Entry, width: usize, model: &Model) -> Row {
    let results = &model.results;
    let spot = match entry {
        Entry::Cause(index, count) => {
            return vec![Strong.of(&results.causes[index].0), Faint.of(format!(" ({})", number(count)))];
        }
        Entry::Failure(spot) => spot,
    };
    let (column, Some(record)) = (&results.columns[spot.column], results.failure(spot)) else { return Vec::new() };
    let is_waiting = column.cell(spot.node).is_some_and(|cell| cell.mark() == Some(Mark::Waiting));
    let mut row = vec![if is_waiting { Accent.of(" ○ ") } else { Bad.of(" ✗ ") }, Plain.of(&record.result.name)];
    let (place, room) = match results.columns.len() {
        1 => (record.result.suite.clone(), width.saturating_sub(width_of(&row))),
        _ => (column.title(), width / 3),
    };
    let place = if room < 12 { Vec::new() } else { shortened(&[Faint.of(format!("  {place}"))], room) };
    row = fitted(&row, width - width_of(&place));
    row.extend(place);
    row
}

fn nothing_failed(model: &Model, width: u16) -> Page {
    let mut page = Page::new(width);
    page.line(vec![match &model.run {
        _ if model.is_running() => Plain.of("Nothing has failed so far."),
        Some(_) => Good.of("✓ Nothing failed."),
        None => Plain.of("Failures gather here, grouped by their cause."),
    }]);
    page.gap();
    page.line(vec![
        Key.of("r"),
        Plain.of(" runs the suites, and "),
        Key.of("c"),
        Plain.of(" checks a function of your own."),
    ]);
    page.line(vec![
        Plain.of("To see a fault explained, press "),
        Key.of("2"),
        Plain.of(", select "),
        Strong.of(DEMONSTRATION),
        Plain.of(" and run it."),
    ]);
    page
}
