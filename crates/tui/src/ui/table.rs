//! Labelled rows of numbers, with the digits that differ marked.

use std::ops::Range;

use super::Role::{Bad, Faint, Plain, WrongDigit};
use super::{Page, Role, Row};

/// Columns that do not fit the page continue in another block below, so no digit is lost.
pub struct Table {
    corner: String,
    headers: Vec<String>,
    /// The columns that are compared digit by digit. The others are right or wrong as a whole.
    compared: Range<usize>,
    separator: &'static str,
    lines: Vec<Line>,
}

struct Line {
    label: String,
    cells: Vec<String>,
    role: Role,
    right: Option<Vec<String>>,
}

impl Table {
    pub fn new(headers: impl IntoIterator<Item = impl ToString>, compared: Range<usize>) -> Self {
        let headers = headers.into_iter().map(|header| header.to_string()).collect();
        Self { corner: String::new(), headers, compared, separator: "  ", lines: Vec::new() }
    }

    /// A table whose columns are the parts of one number.
    pub fn of_parts(corner: &str, headers: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { corner: corner.into(), separator: "_", ..Self::new(headers, 0..usize::MAX) }
    }

    pub fn add(&mut self, label: &str, cells: Vec<String>) {
        self.lines.push(Line { label: label.into(), cells, role: Plain, right: None });
    }

    /// Adds a row that holds a remark on each column, and not a number.
    pub fn add_remarks(&mut self, label: &str, cells: Vec<String>) {
        self.lines.push(Line { label: label.into(), cells, role: Faint, right: None });
    }

    pub fn add_compared(&mut self, label: &str, cells: Vec<String>, right: Vec<String>) {
        self.lines.push(Line { label: label.into(), cells, role: Plain, right: Some(right) });
    }

    pub fn write(&self, page: &mut Page) {
        self.write_from(0, page);
    }

    /// Writes the table, beginning with the block that has this column.
    pub fn write_from(&self, column: usize, page: &mut Page) {
        let length = |text: &String| text.chars().count();
        let label_width =
            self.lines.iter().map(|line| &line.label).chain([&self.corner]).map(length).max().unwrap_or(0);
        let widest =
            |(column, header)| self.lines.iter().map(|it| length(&it.cells[column])).fold(length(header), usize::max);
        let widths: Vec<_> = self.headers.iter().enumerate().map(widest).collect();

        let (mut start, mut blocks) = (0, Vec::new());
        while start < widths.len() {
            let mut used = label_width + 1;
            let fitting = widths[start..].iter().take_while(|&width| {
                used += width + self.separator.len();
                used <= page.width + self.separator.len()
            });
            let mut count = fitting.count().max(1);
            if self.separator == "_" {
                count = 1 << count.ilog2();
            }
            blocks.push(start..start + count);
            start += count;
        }
        blocks.sort_by_key(|block| !block.contains(&column));
        for (place, block) in blocks.into_iter().enumerate() {
            if place > 0 {
                page.gap();
            }
            Block { table: self, label_width, columns: block.map(|at| (at, widths[at])).collect() }.write(page);
        }
    }
}

struct Block<'a> {
    table: &'a Table,
    label_width: usize,
    /// Each column's index and width.
    columns: Vec<(usize, usize)>,
}

impl Block<'_> {
    fn row(&self, label: &str, separator: &str, cell: impl Fn(usize, usize) -> Row) -> Row {
        let cells = Vec::from_iter(self.columns.iter().map(|&(column, width)| cell(column, width)));
        [vec![Faint.of(format!("{label:0$} ", self.label_width))], cells.join(&Faint.of(separator))].concat()
    }

    fn write(&self, page: &mut Page) {
        let Table { corner, headers, compared, separator, lines } = self.table;
        let blank = " ".repeat(separator.len());
        page.line(self.row(corner, &blank, |column, width| vec![Faint.of(format!("{:>width$}", headers[column]))]));
        for Line { label, cells, role, right } in lines {
            let mut are_blank = self.columns.iter().map(|&(column, _)| cells[column].is_empty());
            if *role == Plain && are_blank.clone().all(|is_blank| is_blank) {
                continue;
            }
            let separator = if *role != Plain || are_blank.any(|is_blank| is_blank) { &blank } else { *separator };
            let digits = |column: usize, width: usize| {
                let [shown, wanted] =
                    [cells, right.as_ref().unwrap_or(cells)].map(|it| format!("{:>width$}", it[column]));
                let is_wrong =
                    |(digit, right)| if compared.contains(&column) { digit != right } else { shown != wanted };
                Vec::from_iter(shown.chars().zip(wanted.chars()).map(|pair| (pair.0, pair.0 != ' ' && is_wrong(pair))))
            };
            page.line(self.row(label, separator, |column, width| {
                let wrong = if compared.contains(&column) { WrongDigit } else { Bad };
                digits(column, width)
                    .iter()
                    .map(|&(digit, is_wrong)| if is_wrong { wrong } else { *role }.of(digit))
                    .collect()
            }));
            let marks = self.row("", &blank, |column, width| {
                let mark =
                    |&(_, is_wrong): &(char, bool)| if is_wrong && compared.contains(&column) { '^' } else { ' ' };
                vec![Bad.of(String::from_iter(digits(column, width).iter().map(mark)))]
            });
            if marks.iter().any(|span| span.text().contains('^')) {
                page.line(marks);
            }
        }
    }
}
