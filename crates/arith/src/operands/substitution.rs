//! Treats an expression as a function of one input, while the other inputs of each row keep their values.

use super::polynomials::{MAX_DEGREE, Polynomial};
use crate::expr::Node;
use crate::number::{gcd, inverse, residue};
use crate::{Batch, Column, IBig, Input, Type};

/// Gives the input these numbers, one for each row.
pub fn set_input(batch: &mut Batch, input: &Input, numbers: impl IntoIterator<Item = IBig>) {
    batch.replace(Column::of_bits(input.name, input.ty, numbers.into_iter().map(|number| input.bits_for(number))));
}

/// An expression as a function of one input. Evaluating it overwrites that input's column.
pub struct Univariate<'a> {
    pub expression: &'a Node,
    pub input: &'a Input,
}

impl Univariate<'_> {
    /// The value in each row, when the input has that row's number.
    pub fn at(&self, batch: &mut Batch, numbers: Vec<IBig>) -> Vec<IBig> {
        set_input(batch, self.input, numbers);
        self.expression.evaluate(batch, false).numbers.cast(Type::Unbounded).large().to_vec()
    }

    pub fn at_constant(&self, batch: &mut Batch, number: usize) -> Vec<IBig> {
        self.at(batch, vec![number.into(); batch.rows()])
    }

    /// The function as a polynomial, for each row. It is sampled at one point more than `MAX_DEGREE` needs, so a
    /// function that is no such polynomial shows itself by a higher degree.
    pub fn interpolate<'m>(&self, batch: &mut Batch, modulus: &'m IBig) -> Vec<Polynomial<'m>> {
        let values = Vec::from_iter((0..MAX_DEGREE + 2).map(|number| self.at_constant(batch, number)));
        let of_row = |row: usize| Polynomial::through(values.iter().map(|it| it[row].clone()).collect(), modulus);
        (0..batch.rows()).map(of_row).collect()
    }

    /// For each row, the least x for which f(x) is that row's `wanted` residue, if f is linear.
    pub fn solve_linear(&self, batch: &mut Batch, modulus: &IBig, mut wanted: impl FnMut(usize) -> IBig) -> Vec<IBig> {
        let lines = self.lines(batch).into_iter().enumerate();
        lines.map(|(row, line)| line.solve(&wanted(row), modulus)).collect()
    }

    /// The function in each row, if it is linear.
    pub fn lines(&self, batch: &mut Batch) -> Vec<Line> {
        let [at_zero, at_one] = [0, 1].map(|number| self.at_constant(batch, number));
        at_zero.into_iter().zip(at_one).map(|(intercept, next)| Line { slope: next - &intercept, intercept }).collect()
    }
}

pub struct Line {
    intercept: IBig,
    slope: IBig,
}

impl Line {
    /// The least x at which it is `wanted` modulo `modulus`. A slope that shares a factor with the modulus reaches only some
    /// residues, and then it is the nearest one below.
    pub fn solve(&self, wanted: &IBig, modulus: &IBig) -> IBig {
        let slope = residue(&self.slope, modulus);
        let (factor, distance) = (gcd(&slope, modulus), residue(&(wanted - &self.intercept), modulus));
        let period = modulus / &factor;
        residue(&(distance / &factor * inverse(&(slope / &factor), &period)), &period)
    }

    pub fn at(&self, x: &IBig) -> IBig {
        &self.slope * x + &self.intercept
    }

    /// The x at which it is `wanted`, rounded towards zero. `None` if it is level.
    pub fn reaching(&self, wanted: &IBig) -> Option<IBig> {
        (!self.slope.is_zero()).then(|| (wanted - &self.intercept) / &self.slope)
    }
}
