//! The map of an 8-bit fault, with a cursor that reads out the pair beneath it.

use std::sync::Arc;

use clarith_arith::Name;
use clarith_tests::report::Operand;
use ratatui::layout::Rect;

use crate::figures::comparison::{Comparison, LabelledValue};
use crate::figures::map::{self, MARGIN, Viewport};
use crate::figures::{number, values};
use crate::history::HistoryEntry;
use crate::message::ResultWithOptions;
use crate::model::Model;
use crate::pair_map::{Pair, PairMap, SIDE};
use crate::ui::Role::{Bad, Faint, Good, Plain, Warning};
use crate::ui::{Canvas, Navigation, Page, inside};
use crate::view::{AppRequest, Command, Commands, Context, Destination, View};

const MIN_SPAN: usize = 8;
const READOUT_WIDTH: usize = 37;

pub struct MapPopup {
    record: Arc<ResultWithOptions>,
    pair_map: Arc<PairMap>,
    cursor: Pair,
    viewport: Viewport,
}

impl Commands for MapPopup {
    const COMMANDS: &'static [Command<Self>] = &[
        Command::new(&["Esc", "m"], "back", "Back to the failure", |_, cx| cx.request(AppRequest::ClosePopup)),
        Command::<Self>::new(&["+", "="], "zoom in", "Zoom in", |it, _| {
            it.viewport.span = MIN_SPAN.max(it.viewport.span / 2)
        }),
        Command::<Self>::new(&["-"], "out", "Zoom out", |it, _| it.viewport.span = SIDE.min(it.viewport.span * 2)),
        Command::<Self>::new(&["n"], "next wrong", "Go to the next wrong pair", |it, _| {
            it.cursor = it.pair_map.next_wrong(it.cursor).unwrap_or(it.cursor)
        }),
        Command::new(&["x", "Enter"], "calculate", "Try this pair in the calculator", Self::calculate),
        Command::<Self>::new(&["Left", "h"], "", "Left by a character", |it, _| it.shift(-it.stride().0, 0)),
        Command::<Self>::new(&["Right", "l"], "", "Right by a character", |it, _| it.shift(it.stride().0, 0)),
        Command::<Self>::new(&["H"], "", "One less a", |it, _| it.shift(-1, 0)),
        Command::<Self>::new(&["L"], "", "One more a", |it, _| it.shift(1, 0)),
        Command::<Self>::new(&["J"], "", "One less b", |it, _| it.shift(0, -1)),
        Command::<Self>::new(&["K"], "", "One more b", |it, _| it.shift(0, 1)),
    ];
}

impl MapPopup {
    /// The cursor starts on the failure's own operands.
    pub fn new(record: Arc<ResultWithOptions>, pair_map: Arc<PairMap>) -> Self {
        let cursor = match record.result.evidence.example().map_or(&[][..], |example| &example.operands) {
            [Operand { value: a, .. }, Operand { value: b, .. }] => pair_map.pair_of(a, b),
            _ => None,
        };
        Self {
            record,
            pair_map,
            cursor: cursor.unwrap_or_default(),
            viewport: Viewport { span: SIDE, ..Viewport::default() },
        }
    }

    /// How many values of `a` and of `b` one character covers.
    fn stride(&self) -> (isize, isize) {
        let Viewport { span, rows, .. } = self.viewport;
        (span.div_ceil(2 * rows) as isize, span.div_ceil(rows) as isize)
    }

    fn shift(&mut self, across: isize, upwards: isize) {
        let shifted = |rank: usize, by| rank.saturating_add_signed(by).min(SIDE - 1);
        self.cursor = (shifted(self.cursor.0, across), shifted(self.cursor.1, upwards));
    }

    fn calculate(&mut self, cx: &mut Context) {
        let evidence = &self.record.result.evidence;
        let cell = self.pair_map.cell(self.cursor);
        if let Some(formula) = evidence.formula() {
            let operands = formula.operands().into_iter().map(|(name, _)| name).zip([cell.a.clone(), cell.b.clone()]);
            cx.request(AppRequest::GoTo(Destination::Calculation(HistoryEntry::plain(
                formula.ty,
                &formula.with_values(Name::R, &operands.collect()),
            ))));
        }
    }

    fn readout(&self, width: usize) -> Page {
        let (mut page, cell) = (Page::new(width), self.pair_map.cell(self.cursor));
        let verdict = match cell.results {
            None => Warning.of("undefined"),
            Some(_) if cell.is_wrong() => Bad.of("✗ wrong"),
            Some(_) => Good.of("✓ right"),
        };
        page.line(vec![Plain.of(format!("a = {}, b = {}  ", cell.a.decimal(), cell.b.decimal())), verdict]);
        page.gap();
        if let Some((expected, actual)) = cell.results.clone() {
            let comparison = Comparison {
                limb_bits: 32,
                points: Vec::new(),
                operation: self.record.result.evidence.formula().and_then(|formula| formula.plain_operation()),
                operands: vec![LabelledValue::new("a", cell.a.clone()), LabelledValue::new("b", cell.b.clone())],
                expected: LabelledValue::new("expected", expected),
                answers: vec![LabelledValue::new("actual", actual)],
            };
            values::write(&comparison, &mut page);
            values::write_analysis(&comparison, &mut page);
        }
        page.gap();
        page.line(map::legend());
        page.text(
            Faint,
            &format!("{} of {} pairs are wrong.", number(self.pair_map.wrong), number(self.pair_map.defined)),
        );
        page.text(Faint, "Arrows move, and HJKL by one pair.");
        page
    }
}

impl View for MapPopup {
    fn title(&self) -> &str {
        "Map"
    }

    fn navigate(&mut self, navigation: Navigation, cx: &mut Context) {
        let (area, viewport) = (inside(cx.area), self.viewport);
        match navigation {
            Navigation::Lines(count) | Navigation::Wheel(_, count) => self.shift(0, -count.signum() * self.stride().1),
            Navigation::Pages(count) => self.shift(0, -count * viewport.span as isize / 2),
            Navigation::Home => self.cursor.0 = 0,
            Navigation::End => self.cursor.0 = SIDE - 1,
            Navigation::Click(at) if area.contains(at) => {
                let (column, row) = (usize::from(at.x - area.x).wrapping_sub(MARGIN), usize::from(at.y - area.y));
                if column < viewport.columns() && row < viewport.rows {
                    let (across, upwards) = viewport.under(column, row);
                    self.cursor = (across.start, upwards.start);
                }
            }
            Navigation::Click(_) | Navigation::OtherPane => {}
        }
    }

    fn prepare(&mut self, cx: &mut Context) {
        let (area, span) = (inside(cx.area), self.viewport.span);
        let beside_readout = usize::from(area.width).saturating_sub(MARGIN + READOUT_WIDTH + 2) / 2;
        // With an even number of rows, zero lies between two of them.
        let rows = usize::from(area.height).saturating_sub(2).min(beside_readout).max(4) & !1;
        self.viewport = Viewport { corner: (self.cursor.0 / span * span, self.cursor.1 / span * span), span, rows };
    }

    fn draw(&self, _: &Model, area: Rect, canvas: &mut Canvas) {
        let result = &self.record.result;
        let operation = result.evidence.analysis().map_or("", |analysis| &analysis.operation);
        let area = canvas.pane(area, &format!("Every pair of {operation} · {}", result.id), true);
        let drawn = map::draw(&self.pair_map, self.viewport, Some(self.cursor));
        let mut page = Page::new(area.width);
        page.beside(&drawn, &self.readout(page.width.saturating_sub(drawn.width + 2)));
        canvas.rows(area, page.rows());
    }
}
