//! Source with line numbers. Beside the user's own, a margin marks the lines that are blamed, and the goals of the search.

use clarith_tests::report::{CaseResult, Coverage, Excerpt, GoalsAt, SourceLine};

use super::highlight::{ends_in_comment, highlighted};
use super::number;
use crate::ui::Role::{Bad, Cursor, Faint, Good, Key, Plain, Strong, Warning};
use crate::ui::{Page, Role, Row};

/// The glyph, the role and the name of the goals that were reached, of those that are impossible, and of the rest.
const OUTCOMES: [(char, Role, &str); 3] =
    [('●', Good, "reached"), ('·', Faint, "impossible"), ('○', Warning, "missed")];

pub fn write(excerpt: &Excerpt, page: &mut Page) {
    let digits = (excerpt.first_line.saturating_add(excerpt.text.lines().count())).to_string().len();
    page.heading(&format!("Kernel, from {}", excerpt.origin));
    let margin = |index| vec![Faint.of(format!("{:digits$} │ ", excerpt.first_line.saturating_add(index)))];
    page.listing(&excerpt.text, margin, |line| highlighted(line, &mut false));
}

fn counts(goals: &GoalsAt) -> [u64; 3] {
    [goals.reached, goals.impossible, goals.missed]
}

pub fn legend() -> Row {
    OUTCOMES
        .into_iter()
        .flat_map(|(glyph, role, name)| [role.of(format!(" {glyph}")), Faint.of(format!(" {name} "))])
        .collect()
}

/// A position in some files: the index of the file, and that of the line in its excerpt.
pub type LineAt = (usize, usize);

/// The user's files, and what is known of their lines.
#[derive(Clone, Copy)]
pub struct AnnotatedSource<'a> {
    pub files: &'a [Excerpt],
    pub coverage: Option<&'a Coverage>,
    pub blamed: &'a [(SourceLine, String)],
}

/// The lines that the result blames. For a mistake or a compiler's error, that is the line which its message names.
pub fn blamed_or_named_lines(result: &CaseResult, files: &[Excerpt]) -> Vec<(SourceLine, String)> {
    let messages = result.evidence.build_log.iter().flat_map(|log| log.lines()).filter(|line| line.contains("error"));
    let named = messages.chain(result.message.as_deref()).filter(|_| result.status.is_bad()).find_map(|message| {
        files.iter().find_map(|file| {
            let rest = message.split_once(&file.origin)?.1.strip_prefix([':', '('])?;
            let line = rest.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()?;
            Some((SourceLine { file: file.origin.clone(), line }, message.into()))
        })
    });
    Some(result.blamed_lines()).filter(|lines| !lines.is_empty()).unwrap_or(Vec::from_iter(named))
}

impl AnnotatedSource<'_> {
    pub fn find(&self, line: &SourceLine) -> Option<LineAt> {
        let file = self.files.iter().position(|it| it.origin == line.file)?;
        let index = (line.line as usize).checked_sub(self.files[file].first_line)?;
        (index < self.line_count(file)).then_some((file, index))
    }

    pub fn line(&self, (file, index): LineAt) -> SourceLine {
        let Excerpt { origin, first_line, .. } = &self.files[file];
        SourceLine { file: origin.clone(), line: first_line.saturating_add(index) as u32 }
    }

    pub fn line_count(&self, file: usize) -> usize {
        self.files[file].text.lines().count()
    }

    pub fn goals(&self, line: &SourceLine) -> impl Iterator<Item = &GoalsAt> {
        self.coverage.into_iter().flat_map(Coverage::all).filter(move |it| it.line == line.line && it.file == line.file)
    }

    /// The lines that are blamed, and then those with a missed goal.
    pub fn marked_lines(&self) -> impl Iterator<Item = SourceLine> {
        let missed = self
            .coverage
            .into_iter()
            .flat_map(|it| &it.missed)
            .map(|it| SourceLine { file: it.file.clone(), line: it.line });
        self.blamed.iter().map(|(line, _)| line.clone()).chain(missed)
    }

    /// Where to look first: at a marked line, or else where the `result`'s run or its goals begin.
    pub fn first_line(&self, result: &CaseResult) -> Option<LineAt> {
        let step = result.recordings.first().and_then(|it| Some(it.steps.get(it.start)?.line.clone()));
        let goal = self.coverage.and_then(|it| it.all().map(|it| (&it.file, it.line)).min());
        let lines = self.blamed.iter().map(|(line, _)| line.clone()).chain(step).chain(self.marked_lines());
        lines.chain(goal.map(|(file, line)| SourceLine { file: file.clone(), line })).find_map(|line| self.find(&line))
    }

    /// Writes `count` lines from `first` on. Returns the index of the line that each new row belongs to.
    pub fn write(
        &self,
        (file, first): LineAt,
        count: usize,
        cursor: Option<usize>,
        step: Option<LineAt>,
        page: &mut Page,
    ) -> Vec<usize> {
        let Excerpt { text, first_line, .. } = &self.files[file];
        let (before, rest) = text.split_at(text.split_inclusive('\n').take(first).map(str::len).sum());
        let digits = first_line.saturating_add(self.line_count(file)).to_string().len();
        let (mut is_in_comment, mut owners, start) = (ends_in_comment(before), Vec::new(), page.rows().len());
        for (index, text) in (first..).zip(rest.lines().take(count)) {
            let line = self.line((file, index));
            let is_blamed = self.blamed.iter().any(|(blamed, _)| *blamed == line);
            let mut margin = vec![Bad.of(if is_blamed { "✗" } else { " " })];
            for (at, (glyph, role, _)) in OUTCOMES.into_iter().enumerate().filter(|_| self.coverage.is_some()) {
                margin.push(role.of(if self.goals(&line).any(|it| counts(it)[at] > 0) { glyph } else { ' ' }));
            }
            let role = if Some(index) == cursor {
                Cursor
            } else if is_blamed {
                Bad
            } else {
                Faint
            };
            margin.push(role.of(format!(" {:digits$} ", line.line)));
            margin.push(if step == Some((file, index)) { Key.of("▶ ") } else { Faint.of("│ ") });
            let mut row =
                highlighted(&String::from_iter(text.chars().take(Excerpt::MAX_LINE_CHARS)), &mut is_in_comment);
            row.iter_mut().filter(|span| is_blamed && span.role == Plain).for_each(|span| span.role = Strong);
            page.hanging(margin, row);
            owners.resize(page.rows().len() - start, index);
        }
        owners
    }

    /// A row for each kind of goal on the line.
    pub fn write_goals(&self, line: &SourceLine, page: &mut Page) {
        for goals in self.goals(line) {
            let outcomes = Vec::from_iter(OUTCOMES.into_iter().zip(counts(goals)).filter(|(_, count)| *count > 0));
            let words = Vec::from_iter(outcomes.iter().map(|((.., name), count)| format!("{} {name}", number(count))));
            let most_telling = outcomes
                .iter()
                .map(|(outcome, _)| *outcome)
                .min_by_key(|(_, role, _)| (*role != Warning, *role != Good));
            let glyph = most_telling.map(|(glyph, role, _)| role.of(format!("{glyph} ")));
            page.hanging(
                Vec::from_iter(glyph),
                vec![Plain.of(&goals.what), Faint.of(format!(": {}", words.join(", ")))],
            );
        }
    }
}

/// The lines around the one that a failure is laid to.
pub fn write_around_blame(result: &CaseResult, page: &mut Page) {
    const BEFORE: usize = 2;
    const AFTER: usize = 2;
    let blamed = blamed_or_named_lines(result, &result.sources);
    let source = AnnotatedSource { files: &result.sources, coverage: None, blamed: &blamed };
    let first = source.first_line(result).or((!result.sources.is_empty()).then_some((0, 0)));
    let Some((file, index)) = first else { return };
    let first = if blamed.is_empty() { index.saturating_sub(1) } else { index.saturating_sub(BEFORE) };
    source.write((file, first), BEFORE + 1 + AFTER, None, None, page);
    let what = if result.recordings.is_empty() { "opens" } else { "steps through" };
    page.line_ending_in(vec![Key.of("Enter"), Faint.of(format!(" {what} "))], Faint.of(&result.sources[file].origin));
    page.gap();
}
