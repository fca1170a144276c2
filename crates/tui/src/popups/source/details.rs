//! The pane beside the source. It starts with what is known of the line under the cursor, and goes on to the whole case.

use clarith_tests::report::ValueMark;

use super::SourceView;
use super::case::other_shape_fails;
use crate::figures::{failure, number, steps};
use crate::model::{CaseState, Model};
use crate::ui::Page;
use crate::ui::Role::{Bad, Faint, Key, Plain, Strong, Warning};

impl SourceView {
    /// Returns the pane's title.
    pub(super) fn write_details(&self, model: &Model, page: &mut Page) -> String {
        if self.shows_map {
            self.case
                .result()
                .iter()
                .flat_map(|it| it.evidence.buffers())
                .for_each(|buffer| failure::write_buffer(buffer, page));
            return "Wrong elements".into();
        }
        let (line, source) = (self.line(), self.case.source());
        let step = self.recording().zip(self.current_step()).filter(|(_, step)| step.line == line);
        self.write_state(model, page);
        let is_racing = step.is_some_and(|(_, step)| step.has(ValueMark::Race));
        let mut blames = Vec::from_iter(source.blamed.iter().filter(|(blamed, _)| *blamed == line).map(|(_, why)| why));
        // The values matter more to one who is stepping, so only the step that was opened on has the blame first.
        let is_at_start = step.is_none_or(|(recording, _)| recording.start == self.step.1) && !self.shows_ptx;
        let write_blame = |why: &String, page: &mut Page| page.hanging(vec![Bad.of("✗ ")], vec![Strong.of(why)]);
        blames.drain(..blames.len().min(is_at_start.into())).for_each(|why| write_blame(why, page));
        if is_racing && !self.shows_ptx {
            steps::write_race(&self.case.recordings, page);
            page.text(Faint, "In this thread:");
        }
        if let Some((recording, step)) = step {
            if self.shows_ptx {
                steps::write_ptx(recording, step, page)
            } else {
                steps::write_values(step, page)
            }
            recording.caveat.iter().for_each(|caveat| page.warning(caveat));
        }
        blames.into_iter().for_each(|why| write_blame(why, page));
        source.write_goals(&line, page);
        if self.can_search_harder(model) {
            page.line(vec![Key.of("+"), Plain.of(" searches this line harder.")]);
        }
        self.write_case(model, page);
        let place =
            step.map(|(recording, _)| [Some(steps::position(recording, self.step.1)), recording.thread.clone()]);
        Vec::from_iter([format!("Line {}", line.line)].into_iter().chain(place.into_iter().flatten().flatten()))
            .join(" · ")
    }

    /// A failure whose line is in view needs no more words here.
    fn write_state(&self, model: &Model, page: &mut Page) {
        let result = self.case.result();
        match self.state(model) {
            _ if model.tree.find(&self.key).is_none() => {
                page.text(Warning, "This case can no longer be set up. Screen 2 says why.")
            }
            None => page.line(vec![Plain.of("This case has not run. "), Key.of("r"), Plain.of(" runs it.")]),
            Some(state @ CaseState::Waiting) => {
                page.line(vec![state.with_glyph("It is running. The marks are those of its last run.")])
            }
            Some(state @ CaseState::Passed) => {
                let tested = result.and_then(|it| it.tested).map(|count| format!(" on {} operands", number(count)));
                page.line(vec![state.with_glyph(&format!("This case passes{}.", tested.unwrap_or_default()))]);
                if other_shape_fails(model, self.cell_id) {
                    page.line(vec![
                        CaseState::Failed.with_glyph("Another shape of this check fails. Screen 3 has it."),
                    ]);
                }
            }
            Some(state) if self.case.blamed.is_empty() => {
                page.line(Vec::from_iter(result.map(|it| state.with_glyph(&failure::summary(it)))));
                if state == CaseState::Failed {
                    page.text(Faint, "No one line was found to blame.")
                }
            }
            Some(_) => {}
        }
    }

    fn write_case(&self, model: &Model, page: &mut Page) {
        page.gap();
        if let Some(searched) = self.case.searched() {
            self.case.source().coverage.iter().for_each(|it| page.text(Faint, &format!("Searched: {}", it.counts())));
            searched.not_searched.iter().for_each(|why| page.text(Faint, &format!("Not searched: {why}")));
        }
        if let Some(result) = self.case.result().filter(|it| it.status.is_bad()) {
            let device = model.results.columns.get(self.cell_id.column).map(|it| it.title()).unwrap_or_default();
            page.gap();
            failure::write_context(result, &device, page);
            failure::write_findings(result, &model.warnings, None, 0, page);
        }
    }
}
