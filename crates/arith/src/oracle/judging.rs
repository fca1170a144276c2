//! Compares a device's results with the expected ones.

use super::Oracle;
use crate::float::{self, Format};
use crate::ulp::ErrorStats;
use crate::{Batch, Equivalence, IBig, Input, Modulus, Name, Postcondition, Tuple, Value};

#[derive(Default)]
pub struct BatchVerdict {
    pub wrong_rows: Vec<usize>,
    /// The errors of the results that are judged in ulps.
    pub errors: ErrorStats,
}

impl Oracle {
    pub fn judge(&self, inputs: &Batch, expected: &Batch, actual: &Batch) -> BatchVerdict {
        self.judge_until(inputs, expected, actual, &|| false)
    }

    /// Finding a formula's real value can take long. Once `is_cancelled`, the results that need it are left undecided.
    pub fn judge_until(
        &self,
        inputs: &Batch,
        expected: &Batch,
        actual: &Batch,
        is_cancelled: &dyn Fn() -> bool,
    ) -> BatchVerdict {
        let mut verdict = BatchVerdict::default();
        // Nothing was launched, so there are no columns of results.
        if inputs.rows() == 0 {
            return verdict;
        }
        for (name, checker) in self.ulp_checkers() {
            verdict.wrong_rows.extend(checker.wrong_rows(inputs, &actual[name], &mut verdict.errors, is_cancelled));
        }
        if self.ulp_checker(Name::R).is_none() {
            verdict.wrong_rows = self.differing_rows(inputs, expected, actual);
        }
        verdict.wrong_rows.sort_unstable();
        verdict.wrong_rows.dedup();
        verdict
    }

    pub fn wrong_rows(&self, inputs: &Batch, expected: &Batch, actual: &Batch) -> Vec<usize> {
        self.judge(inputs, expected, actual).wrong_rows
    }

    fn differing_rows(&self, inputs: &Batch, expected: &Batch, actual: &Batch) -> Vec<usize> {
        let mut wrong = Vec::new();
        for wanted in &expected.columns {
            let (got, size) = (&actual[wanted.name], wanted.ty.bytes());
            if wanted.bytes == got.bytes {
                continue;
            }
            let name = wanted.name;
            let has_others = |it: &Postcondition| it.reference.ty.is_float() || !it.equivalence.is_none();
            let may_differ = name != Name::Carry && has_others(self.spec.postcondition(name));
            let pairs = wanted.bytes.chunks_exact(size).zip(got.bytes.chunks_exact(size)).enumerate();
            let differing = pairs.filter(|(_, (wanted, got))| wanted != got).map(|(row, _)| row);
            let is_right_too = |row| self.allows(name, &inputs.tuple(row), &wanted.value(row), &got.value(row));
            wrong.extend(differing.filter(|&row| !(may_differ && is_right_too(row))));
        }
        if let Some(feedable) = self.spec.feedable().filter(|_| self.rounds > 1) {
            wrong.retain(|&row| !self.ended_early(&feedable, &inputs.tuple(row), &actual.select(&[row])));
        }
        wrong
    }

    /// Whether a loop's outputs are right for an earlier round, whose result could not be fed back.
    fn ended_early(&self, feedable: &Input, operands: &Tuple, actual: &Batch) -> bool {
        let result = actual[Name::R].value(0);
        let is_feedable = match &self.spec.postcondition(Name::R).equivalence {
            Equivalence::Residue { modulus: Modulus::Operand, .. } => {
                (IBig::ZERO..operands[&Name::M].number()).contains(&result.number())
            }
            _ => feedable.admits(&result),
        };
        let (single, mut inputs) = (Self { rounds: 1, ..self.clone() }, Batch::of([operands]));
        let is_right_in_round = |_| {
            let expected = self.round(&inputs, &mut [true]);
            let is_right = single.wrong_rows(&inputs, &expected, actual).is_empty();
            inputs = self.feed(&inputs, &expected, &mut [true]);
            is_right
        };
        !is_feedable && (1..self.rounds).any(is_right_in_round)
    }

    /// The first result that is wrong in a row, or else `r`.
    pub fn first_wrong(&self, operands: &Tuple, expected: &Batch, actual: &Batch, row: usize) -> Name {
        let is_wrong =
            |&name: &Name| !self.allows(name, operands, &expected[name].value(row), &actual[name].value(row));
        let names = self.spec.postconditions().iter().map(|postcondition| postcondition.name);
        names.filter(|_| self.spec.postconditions().len() > 1).find(is_wrong).unwrap_or(Name::R)
    }

    /// Whether a result is right, even if it is not the expected one.
    pub fn allows(&self, name: Name, operands: &Tuple, expected: &Value, actual: &Value) -> bool {
        match self.ulp_checker(name) {
            Some(checker) => checker.measure(&checker.row(operands), actual.word()).is_right,
            None => self.canonical_expected(name, operands, expected) == self.canonical(name, operands, actual),
        }
    }

    /// The canonical form of an expected result. That comes from the formula, so its range is not checked.
    pub fn canonical_expected(&self, name: Name, operands: &Tuple, expected: &Value) -> Value {
        match self.spec.postcondition(name).reference.ty.is_float() {
            true => self.canonical(name, operands, expected),
            false => self.spec.postcondition(name).equivalence.representative(operands, expected),
        }
    }

    /// One bit pattern for all results that are equivalent, and one for every NaN.
    pub fn canonical(&self, name: Name, operands: &Tuple, result: &Value) -> Value {
        let cleared = self.spec.contract.points.as_ref().map(|points| points.without_free_coordinates(result));
        let result = cleared.as_ref().unwrap_or(result);
        let ty = self.spec.postcondition(name).reference.ty;
        match ty.is_float().then(|| float::widen(ty, result.word())) {
            Some(0.0) if self.fast_math.ignores_zero_sign => Value::new(result.ty, 0),
            Some(value) if value.is_nan() => Value::new(result.ty, Format::of(ty).nan()),
            _ if !self.spec.postcondition(name).admits_limbs(result) => Value::new(result.ty, -1),
            _ => self.spec.postcondition(name).equivalence.canonical(operands, result),
        }
    }
}
