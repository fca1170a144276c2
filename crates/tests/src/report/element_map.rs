//! A small picture of where a buffer's wrong elements lie.

use serde::{Deserialize, Serialize};

const MAX_COLUMNS: usize = 64;
const MAX_ROWS: usize = 16;

/// The buffer as a matrix, in cells that each cover some of its rows and columns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ElementMap {
    /// The elements in a row of the matrix. A buffer with one axis is folded into rows.
    pub columns: usize,
    /// The rows and the columns that a cell covers.
    pub cell: [usize; 2],
    /// A digit for each cell: 0 if all its elements are right, 4 if all are wrong, and 1 to 3 for the thirds between.
    pub rows: Vec<String>,
}

impl ElementMap {
    /// `wrong` holds indices below `total`. `columns` is the length of the last axis, if there are several.
    pub(crate) fn new(wrong: &[usize], total: usize, columns: Option<usize>) -> Self {
        let folded = MAX_COLUMNS * total.div_ceil(MAX_COLUMNS * MAX_ROWS).next_power_of_two();
        let columns = columns.unwrap_or(folded).clamp(1, total.max(1));
        let cell @ [height, width] = [total.div_ceil(columns).div_ceil(MAX_ROWS).max(1), columns.div_ceil(MAX_COLUMNS)];
        let mut counts = [[0; MAX_COLUMNS]; MAX_ROWS];
        wrong.iter().for_each(|at| counts[at / columns / height][at % columns / width] += 1);
        let size = |row: usize, column: usize| {
            let lengths =
                (row * height..(row + 1) * height).map(|row| total.saturating_sub(row * columns).min(columns));
            lengths.map(|length| length.saturating_sub(column * width).min(width)).sum::<usize>()
        };
        let digit = |row: usize, column| match (counts[row][column], size(row, column)) {
            (_, 0) => None,
            (0, _) => Some('0'),
            (wrong, all) => char::from_digit(1 + (3 * wrong / all) as u32, 10),
        };
        let rows = (0..MAX_ROWS).map(|row| String::from_iter((0..MAX_COLUMNS).map_while(|column| digit(row, column))));
        Self { columns, cell, rows: rows.take_while(|row| !row.is_empty()).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_columns_of_a_matrix_and_the_tail_of_an_array_show() {
        let edge = Vec::from_iter((0..140 * 64).filter(|at| at % 140 >= 136));
        let map = ElementMap::new(&edge, 140 * 64, Some(140));
        assert_eq!((map.cell, map.rows.len()), ([4, 3], 16));
        assert!(map.rows.iter().all(|row| *row == "0".repeat(45) + "34"), "{map:?}");
        let map = ElementMap::new(&[68, 69], 70, None);
        assert_eq!(map.rows, ["0".repeat(64), "000044".into()]);
    }
}
