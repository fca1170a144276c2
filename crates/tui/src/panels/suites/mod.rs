//! The panel of suites: the tree of suites, sweeps and checks, with a column of results for each device.

mod commands;
mod details;
mod rows;

use std::collections::HashSet;

use crossterm::event::Event;
use ratatui::layout::{Constraint, Rect};

use crate::figures::{cases, number};
use crate::message::Message;
use crate::model::{Filter, Model, NodeId, StatusFilter, Tree};
use crate::tree_items::{TreeSource, headings};
use crate::ui::Role::{Faint, Key, Plain};
use crate::ui::{Canvas, ListShare, Navigation, Pager, Panes, SearchBox, below, inside};
use crate::view::{Context, Destination, View};

/// The state of moving the cursor to what the user has just opened, checked or swept.
enum FollowLoad {
    Awaited,
    /// The first item's headings and label.
    Read(Vec<String>, String),
}

#[derive(Default)]
pub struct Suites {
    panes: Panes<NodeId>,
    search: SearchBox,
    status_filter: StatusFilter,
    /// The nodes that the user has opened or closed. The second set applies under a filter, which starts with all
    /// nodes open.
    toggled: [HashSet<NodeId>; 2],
    /// What the rows were made from: the filter, and the revisions of the tree and the results.
    listed: Option<(Filter, u64, u64)>,
    matching: usize,
    kernel_cache: details::KernelCache,
    /// Until the user moves the cursor, it stays at the top as suites arrive.
    is_cursor_moved: bool,
    follows: Option<FollowLoad>,
}

impl Suites {
    fn filter(&self) -> Filter {
        Filter::new(self.search.field.text(), self.status_filter)
    }

    fn is_filtered(&self) -> bool {
        self.status_filter != StatusFilter::All || !self.search.field.text().trim().is_empty()
    }

    fn clear_filter(&mut self) {
        (self.search, self.status_filter) = Default::default();
    }

    fn is_open(&self, tree: &Tree, node: NodeId) -> bool {
        let is_filtered = self.is_filtered();
        let at_first = is_filtered || (tree[node].depth == 1 && tree[node].label != headings::SWEEPS);
        at_first != self.toggled[usize::from(is_filtered)].contains(&node)
    }

    fn toggle(&mut self, node: NodeId) {
        let toggled = &mut self.toggled[usize::from(self.is_filtered())];
        _ = toggled.remove(&node) || toggled.insert(node);
        self.listed = None;
    }

    fn reveal(&mut self, node: NodeId, model: &Model) {
        self.open_above(node, &model.tree);
        self.list(model);
        self.panes.list.go_to(node);
        self.is_cursor_moved = true;
    }

    fn open_above(&mut self, node: NodeId, tree: &Tree) {
        for above in tree.ancestors(node).skip(1) {
            if !self.is_open(tree, above) {
                self.toggle(above);
            }
        }
    }

    /// Makes the rows again if anything that they depend on has changed.
    fn list(&mut self, model: &Model) {
        let filter = self.filter();
        let results = if filter.status_filter == StatusFilter::All { 0 } else { model.results.revision };
        let basis = (filter, model.tree.revision, results);
        if self.listed.as_ref() == Some(&basis) {
            return;
        }
        let is_new_filter = self.listed.as_ref().is_some_and(|(old, ..)| *old != basis.0);
        if is_new_filter {
            self.toggled[1].clear();
            if let Some(current) = self.panes.list.current().filter(|_| basis.0.is_empty()) {
                self.open_above(current, &model.tree);
            }
        }
        let mut rows = Vec::new();
        let roots = &model.tree[Tree::ROOT].children;
        self.matching = roots.iter().map(|&root| self.collect_rows(model, &basis.0, root, &mut rows)).sum();
        self.panes.list.replace(rows);
        if !self.is_cursor_moved || (is_new_filter && !basis.0.is_empty()) {
            self.panes.list.go_to_index(self.panes.list.items().len().min(1));
        }
        self.listed = Some(basis);
    }

    /// Adds the rows at and below `node`, and returns how many of its cases match.
    fn collect_rows(&self, model: &Model, filter: &Filter, node: NodeId, rows: &mut Vec<NodeId>) -> usize {
        let (start, it) = (rows.len(), &model.tree[node]);
        rows.push(node);
        let is_open = !it.is_case() && self.is_open(&model.tree, node);
        let count = match it.is_case() {
            true => filter.matches(model, node).into(),
            false if !is_open && filter.is_empty() => it.cases,
            false => it.children.iter().map(|&child| self.collect_rows(model, filter, child, rows)).sum(),
        };
        if count == 0 || !is_open {
            rows.truncate(start + count.min(1));
        }
        count
    }

    fn heading(&self, model: &Model) -> String {
        let all = &model.tree[Tree::ROOT];
        let parts = [
            Some(self.title().into()),
            (self.status_filter != StatusFilter::All).then(|| self.status_filter.name().into()),
            self.is_filtered().then(|| format!("{} of {}", number(self.matching), cases(all.cases))),
            (all.selected > 0).then(|| format!("{} selected", number(all.selected))),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(" · ")
    }
}

impl View for Suites {
    fn title(&self) -> &str {
        "Suites"
    }

    fn is_typing(&self) -> bool {
        self.search.is_typing
    }

    fn edit(&mut self, event: &Event, _: &mut Context) {
        self.search.field.edit(event);
        self.is_cursor_moved = true;
    }

    fn navigate(&mut self, navigation: Navigation, _: &mut Context) {
        self.panes.navigate(navigation);
        self.search.is_typing &= !self.panes.is_in_pager;
        self.is_cursor_moved = true;
    }

    fn accept(&mut self, destination: &Destination, _: &mut Context) -> bool {
        let Destination::Opened = destination else { return false };
        self.clear_filter();
        (self.panes.is_in_pager, self.follows) = (false, Some(FollowLoad::Awaited));
        true
    }

    fn receive(&mut self, message: &Message, _: &mut Context) {
        if let (Message::Loaded(loaded), Some(FollowLoad::Awaited)) = (message, &self.follows)
            && matches!(
                loaded.request,
                TreeSource::Paths(_) | TreeSource::Checks { opened: Some(_), .. } | TreeSource::Sweep(..)
            )
        {
            self.follows = loaded.items.first().map(|item| FollowLoad::Read(item.headings.clone(), item.label.clone()));
        }
    }

    fn prepare(&mut self, cx: &mut Context) {
        let model = &*cx.model;
        self.list(model);
        if let Some(FollowLoad::Read(headings, label)) = self.follows.take_if(|it| matches!(it, FollowLoad::Read(..))) {
            let found = model.tree.items().find(|(_, item)| item.headings == headings && item.label == label);
            if let Some((node, _)) = found {
                self.reveal(node, model);
            }
        }
        let split = ListShare {
            beside: Constraint::Percentage(62),
            above: Constraint::Length(cx.area.height.saturating_sub(6)),
        };
        let area = self.panes.lay_out(cx.area, split);
        self.panes.list.prepare(below(inside(self.panes.list_area), 1));
        let mut page = Pager::page_for(area);
        let title = details::write(model, self.panes.list.current(), &mut self.kernel_cache, &mut page);
        self.panes.pager.show(area, title, page);
    }

    fn draw(&self, model: &Model, _: Rect, canvas: &mut Canvas) {
        let Panes { list, pager, is_in_pager, list_area } = &self.panes;
        let area = canvas.pane(*list_area, &self.heading(model), !is_in_pager);
        let layout = rows::RowLayout::new(model, area.width.into());
        canvas.row(area, &layout.header());
        self.search.draw(Rect { width: layout.name_width as u16, ..area }, canvas);
        list.draw(!is_in_pager, canvas, |node, _| layout.row(node, self.is_open(&model.tree, node)));
        if list.items().is_empty() {
            let advice = match self.is_filtered() {
                true => vec![Plain.of("No case matches. "), Key.of("Esc"), Plain.of(" clears the filter.")],
                false => vec![Faint.of("Reading suites…")],
            };
            canvas.row(below(area, 1), &advice);
        }
        pager.draw(*is_in_pager, "Tab", canvas);
    }
}
