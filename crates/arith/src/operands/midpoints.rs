//! Operands at which a formula of several `float`s is very nearly halfway between two floats.
//!
//! A function that works in `double` and then casts rounds twice, and is wrong on about one tuple in 2^30. So many are too
//! slow to evaluate. But over a small square of two operands the formula is a quadratic, whose cross term is tiny. Its part in
//! one operand is tabulated and sorted, and each value of the other operand looks up the few that could complete a midpoint.

use super::{Generator, Random};
use crate::float::{Format, two_to};
use crate::ulp::UlpChecker;
use crate::{Batch, Column, Name, Oracle, Type};

/// A square reaches so many floats from its centre, each way.
const REACH: i64 = 128;

/// Of the tuples that are drawn, so many each start a row of so many squares.
const DRAWN: usize = 256;
const STARTS: usize = 16;
const SQUARES_IN_ROW: usize = 128;

/// In ulps, how near the quadratic must come to a midpoint. It allows for the terms that the quadratic leaves out.
const CLOSENESS: f64 = 1.0 / (1 << 22) as f64;

/// In ulps. With a larger cross term, too much of the table would have to be looked at.
const MAX_CROSS_TERM: f64 = 1.0 / 64.0;

/// A formula whose results have few digits may be exactly halfway all over a square.
const MOST_FROM_SQUARE: usize = 2;

/// The points of a square that the quadratic goes through, in units of `REACH`.
const STENCIL: [[i64; 2]; 6] = [[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1], [1, 1]];

/// A result in ulps, as a function of how many floats two operands are from the centre of a square.
struct Quadratic {
    centre: f64,
    slopes: [f64; 2],
    curvatures: [f64; 2],
    cross: f64,
}

/// The part of a number past its whole ulps, in units of 2^-32.
fn fraction(ulps: f64) -> u32 {
    (ulps * two_to(32)) as i64 as u32
}

impl Quadratic {
    /// `None` if an operand hardly matters there, or the formula is too curved or is not finite.
    fn through(results: &[f64]) -> Option<Self> {
        let (ulp, reach) = (Format::FLOAT.ulp(results[0]), REACH as f64);
        let [right, left, up, down, corner] = [1, 2, 3, 4, 5].map(|at| (results[at] - results[0]) / ulp);
        let (slopes, cross) = ([right - left, up - down], corner - right - up);
        (cross.abs() < MAX_CROSS_TERM && slopes.iter().all(|it| (two_to(-12)..two_to(20)).contains(&it.abs()))).then(
            || Self {
                centre: results[0] / ulp,
                slopes: slopes.map(|it| it / (2.0 * reach)),
                curvatures: [right + left, up + down].map(|it| it / (2.0 * reach * reach)),
                cross: cross / (reach * reach),
            },
        )
    }

    fn along(&self, axis: usize, steps: i64) -> u32 {
        fraction((self.slopes[axis] + self.curvatures[axis] * steps as f64) * steps as f64)
    }

    fn midpoints(&self) -> Vec<[i64; 2]> {
        let mut table = Vec::from_iter((-REACH..REACH).map(|y| (self.along(1, y), y as i32)));
        table.sort_unstable_by_key(|&(part, _)| part);
        let (to_midpoint, closeness) = (fraction(0.5 - self.centre), fraction(CLOSENESS));
        let mut found = Vec::new();
        for x in -REACH..REACH {
            let (wanted, cross) = (to_midpoint.wrapping_sub(self.along(0, x)), self.cross * x as f64);
            let slack = fraction(cross.abs() * REACH as f64) + closeness;
            let first = table.partition_point(|&(part, _)| part < wanted.saturating_sub(slack));
            for &(part, y) in table[first..].iter().take_while(|&&(part, _)| part <= wanted.saturating_add(slack)) {
                let miss = part.wrapping_add(fraction(cross * f64::from(y))).wrapping_sub(wanted);
                if miss.cast_signed().unsigned_abs() < closeness {
                    found.push([x, y.into()]);
                }
            }
            if found.len() >= MOST_FROM_SQUARE {
                break;
            }
        }
        found.truncate(MOST_FROM_SQUARE);
        found
    }
}

/// For each move, a row of the batch in which the two operands are so many floats further from zero.
fn moved(batch: &Batch, names: [Name; 2], moves: &[(usize, [i64; 2])]) -> Batch {
    let mut moved = batch.select(&Vec::from_iter(moves.iter().map(|&(row, _)| row)));
    for (axis, name) in names.into_iter().enumerate() {
        let bits = batch[name].map_words(|word| word);
        let words = moves.iter().map(|&(row, steps)| bits[row].wrapping_add_signed(steps[axis]));
        moved.replace(Column::of_words(name, Type::Float, words));
    }
    moved
}

pub struct MidpointSearch<'a> {
    oracle: &'a Oracle,
    generator: &'a Generator,
    checker: UlpChecker<'a>,
    floats: Vec<Name>,
}

impl<'a> MidpointSearch<'a> {
    /// `None` unless the user asks for a correctly rounded `float` from two or more.
    pub fn of(oracle: &'a Oracle, generator: &'a Generator) -> Option<Self> {
        let floats = generator.signature.free_inputs().filter(|input| input.ty == Type::Float);
        let floats = Vec::from_iter(floats.map(|input| input.name));
        let is_tight = oracle.spec.contract.tolerance.is_some_and(|it| it.is_only_ulps() && it.ulps <= Some(0.5));
        let is_wanted =
            is_tight && floats.len() > 1 && generator.signature.result == Type::Float && !oracle.spec.formula.is_call();
        Some(Self { oracle, generator, checker: oracle.ulp_checker(Name::R).filter(|_| is_wanted)?, floats })
    }

    /// Searches about 2^27 tuples, and gives some sixty. A few may not be legal.
    pub fn search(&self, random: &mut Random) -> Batch {
        let mut floats = self.floats.clone();
        let names = [(); 2].map(|()| floats.swap_remove(random.below(floats.len())));
        let drawn = self.draw(random);
        let is_smooth = self.quadratics(&drawn, names).into_iter().map(|it| it.is_some());
        let starts = (0..drawn.rows()).zip(is_smooth).filter(|&(_, is_smooth)| is_smooth).take(STARTS);
        let row_of_squares = |(row, _)| (0..SQUARES_IN_ROW as i64).map(move |square| (row, [2 * REACH * square, 0]));
        let centres = moved(&drawn, names, &Vec::from_iter(starts.flat_map(row_of_squares)));
        let mut moves = Vec::new();
        for (row, quadratic) in self.quadratics(&centres, names).iter().enumerate() {
            moves.extend(quadratic.iter().flat_map(Quadratic::midpoints).map(|steps| (row, steps)));
        }
        moved(&centres, names, &moves)
    }

    /// Hard tuples have operands of related sizes, but their simple fractions would give few different results.
    fn draw(&self, random: &mut Random) -> Batch {
        let mut drawn = self.generator.hard(DRAWN, random);
        for &name in &self.floats {
            let words = drawn[name].map_words(|word| word).into_iter().map(|word| word ^ random.word() >> 44);
            drawn.replace(Column::of_words(name, Type::Float, words));
        }
        drawn.select(&self.oracle.prepare(&drawn).admitted_rows())
    }

    fn quadratics(&self, centres: &Batch, names: [Name; 2]) -> Vec<Option<Quadratic>> {
        let stencil = |row: usize| STENCIL.map(|point| (row, point.map(|it| it * REACH)));
        let points = moved(centres, names, &Vec::from_iter((0..centres.rows()).flat_map(stencil)));
        let results = Vec::from_iter(self.checker.rows(&points).map(|row| self.checker.quick_value(&row)));
        results.chunks(STENCIL.len()).map(Quadratic::through).collect()
    }
}
