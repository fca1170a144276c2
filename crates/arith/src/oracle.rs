//! Which operands may be sent, and which results are right, a batch at a time.

use std::sync::Arc;

use crate::expr::Step;
use crate::number::{low_word, residue};
use crate::ops::{Evaluated, Family, Fate};
use crate::{Batch, Claim, Column, IBig, Name, Tuple, Value, float};

/// What the device, or the build options, let a compiler do with floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Liberties {
    /// A subnormal may become zero.
    pub flushes: bool,
    pub ignores_zero_sign: bool,
    /// NaN and infinity may be assumed never to occur.
    pub assumes_finite: bool,
}

#[derive(Clone, Debug)]
pub struct Oracle {
    pub claim: Arc<Claim>,
    /// Lanes of a vector are not promoted to `int`.
    pub in_vector: bool,
    /// How often the function is called, with each result as its next first operand.
    pub rounds: u32,
    pub liberties: Liberties,
}

pub struct Expected {
    /// A column for each output. Rows that are not admitted hold rubbish.
    pub outputs: Batch,
    /// False where, in some round, the result is undefined or the function is not meant for the operands.
    pub admitted: Vec<bool>,
}

impl Expected {
    pub fn admitted_rows(&self) -> Vec<usize> {
        (0..self.admitted.len()).filter(|&row| self.admitted[row]).collect()
    }
}

fn keep_only(admitted: &mut [bool], kept: impl IntoIterator<Item = bool>) {
    admitted.iter_mut().zip(kept).for_each(|(admitted, is_kept)| *admitted &= is_kept);
}

impl Oracle {
    /// For one call on scalars, by the strictest rules.
    pub fn new(claim: impl Into<Arc<Claim>>) -> Self {
        Self { claim: claim.into(), in_vector: false, rounds: 1, liberties: Liberties::default() }
    }

    pub fn expect(&self, inputs: &Batch) -> Expected {
        let mut admitted = vec![true; inputs.rows()];
        let mut results = self.round(inputs, &mut admitted);
        for _ in 1..self.rounds {
            let next = self.feed(inputs, &results, &mut admitted);
            results = self.round(&next, &mut admitted);
        }
        let column = |(name, ty)| match name {
            Name::Carry => Column::of_words(name, ty, results.fates.iter().map(|&fate| (fate == Fate::Wrapped).into())),
            _ => results.to_column(name, ty),
        };
        Expected { outputs: Batch::new(self.claim.signature.outputs().into_iter().map(column).collect()), admitted }
    }

    /// The right outputs for one tuple, or `None` if it must not be sent.
    pub fn expect_one(&self, operands: &Tuple) -> Option<Tuple> {
        let expected = self.expect(&Batch::of([operands]));
        expected.admitted[0].then(|| expected.outputs.tuple(0))
    }

    /// The operands of each round in turn.
    pub fn rounds_from(&self, operands: &Tuple) -> Vec<Tuple> {
        let next = |batch: &Batch| Some(self.feed(batch, &self.round(batch, &mut [true]), &mut [true]));
        let batches = std::iter::successors(Some(Batch::of([operands])), next);
        batches.take(self.rounds as usize).map(|batch| batch.tuple(0)).collect()
    }

    fn round(&self, inputs: &Batch, admitted: &mut [bool]) -> Evaluated {
        let Claim { signature, contract, reference, .. } = &*self.claim;
        for input in &signature.inputs {
            let (column, Some(bound)) = (&inputs[input.name], input.bound()) else {
                continue;
            };
            match input.ty.is_native() {
                true => keep_only(admitted, column.map_words(|word| word < low_word(bound))),
                false => keep_only(admitted, column.patterns().map(|bits| bits < *bound)),
            }
        }
        if let Some(condition) = &contract.condition {
            keep_only(admitted, condition.holds(&self.with_modulus(inputs)));
        }
        let results =
            reference.evaluate_by_steps(inputs, self.in_vector, &mut |step| self.admit_floats(&step, admitted));
        keep_only(admitted, results.fates.iter().map(|fate| fate.is_defined()));
        results
    }

    /// A condition may name a fixed modulus that the function does not take.
    fn with_modulus(&self, inputs: &Batch) -> Batch {
        let mut inputs = inputs.clone();
        if let Some(modulus) = &self.claim.contract.modulus {
            let ty = self.claim.formula.ty;
            inputs
                .replace(Evaluated::repeating(&Value::new(ty, modulus.clone()), inputs.rows()).to_column(Name::M, ty));
        }
        inputs
    }

    /// The next round's inputs. An unreduced result is reduced before it is fed back.
    fn feed(&self, inputs: &Batch, results: &Evaluated, admitted: &mut [bool]) -> Batch {
        let mut next = inputs.clone();
        let Some(fed) = self.claim.fed_input() else {
            return next;
        };
        if !self.claim.contract.unreduced {
            next.replace(results.to_column(fed.name, fed.ty));
            return next;
        }
        let mut reduced = Column::empty(fed.name, fed.ty);
        for (row, admitted) in admitted.iter_mut().enumerate() {
            let modulus = inputs[Name::M].value(row).number();
            *admitted &= modulus > IBig::ZERO;
            reduced.push(residue(&results.numbers.get(row), &modulus));
        }
        next.replace(reduced);
        next
    }

    fn is_one_step(&self) -> bool {
        self.rounds == 1 && self.claim.formula.operations().count() == 1
    }

    fn admit_floats(&self, step: &Step, admitted: &mut [bool]) {
        if !matches!(step.operation.family, Family::Fused) {
            return;
        }
        // A flush in the middle of a computation has too many right outcomes to judge.
        let flushing_spreads = self.liberties.flushes && !self.is_one_step();
        let is_admitted = |row: usize| {
            let bits = |column: &Evaluated| column.numbers.small()[row] as u32;
            let operands = [0, 1, 2].map(|at| bits(&step.arguments[at]));
            let is_finite = operands.into_iter().chain([bits(step.results)]).all(|it| f32::from_bits(it).is_finite());
            (is_finite || !self.liberties.assumes_finite) && !(flushing_spreads && float::flushing_matters(operands))
        };
        keep_only(admitted, (0..step.results.fates.len()).map(is_admitted));
    }

    pub fn wrong_rows(&self, inputs: &Batch, expected: &Batch, actual: &Batch) -> Vec<usize> {
        let mut wrong = Vec::new();
        for wanted in &expected.columns {
            let (got, size) = (&actual[wanted.name], wanted.ty.bytes());
            if wanted.bytes == got.bytes {
                continue;
            }
            let may_differ = wanted.name == Name::R && (wanted.ty.is_float() || self.claim.contract.unreduced);
            let pairs = wanted.bytes.chunks_exact(size).zip(got.bytes.chunks_exact(size)).enumerate();
            let differing = pairs.filter(|(_, (wanted, got))| wanted != got).map(|(row, _)| row);
            let is_right_too = |row| may_differ && self.allows(&inputs.tuple(row), &wanted.value(row), &got.value(row));
            wrong.extend(differing.filter(|&row| !is_right_too(row)));
        }
        wrong.sort_unstable();
        wrong.dedup();
        wrong
    }

    /// Whether a result that is not the expected one is right too.
    fn allows(&self, operands: &Tuple, expected: &Value, actual: &Value) -> bool {
        let is_equivalent = self.canonical(operands, expected) == self.canonical(operands, actual);
        if is_equivalent || !expected.ty.is_float() {
            return is_equivalent;
        }
        let (wanted, got) = (expected.word() as u32, actual.word() as u32);
        let mut may_have_flushed = false;
        if self.liberties.flushes && self.is_one_step() {
            self.claim.reference.evaluate_by_steps(&Batch::of([operands]), self.in_vector, &mut |step| {
                if let [a, b, c] = step.arguments {
                    may_have_flushed = float::flushing_allows([a, b, c].map(|it| it.numbers.small()[0] as u32), got);
                }
            });
        }
        float::same(wanted, got) || may_have_flushed
    }

    /// One result to stand for all those that differ from it only by a multiple of the modulus, or
    /// by the sign of a zero, where that is allowed.
    pub fn canonical(&self, operands: &Tuple, result: &Value) -> Value {
        if result.ty.is_float() && self.liberties.ignores_zero_sign && float::is_zero(result.word() as u32) {
            return Value::new(result.ty, 0);
        }
        match operands.get(&Name::M).filter(|modulus| self.claim.contract.unreduced && !modulus.bits().is_zero()) {
            Some(modulus) => Value::new(result.ty, residue(&result.number(), &modulus.number())),
            None => result.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expr::{self, Formula, Scope};
    use crate::{Contract, Type};

    fn oracle(text: &str, ty: Type, flags: &str) -> Oracle {
        let scope = Scope { is_exact: flags.contains("exact"), ..Scope::with_operands(ty) };
        let contract = Contract {
            modulus: flags.contains("mod 251").then(|| 251.into()),
            montgomery: flags.contains("montgomery"),
            unreduced: flags.contains("unreduced"),
            has_carry: true,
            ..Contract::default()
        };
        Oracle::new(Claim::new(Formula::parse(text, &scope).unwrap(), contract).unwrap())
    }

    fn tuple(oracle: &Oracle, values: &[&str]) -> Tuple {
        let inputs = oracle.claim.signature.inputs.iter().zip(values);
        inputs.map(|(input, text)| (input.name, expr::constant(text, input.ty).unwrap())).collect()
    }

    #[test]
    fn each_reading_gives_its_own_result_and_carry() {
        let table: [(_, _, _, &[&str], _); 13] = [
            ("convert_long(a) * b", Type::Int, "", &["3", "-2"], "-6 0"),
            ("convert_char(a) + b", Type::Int, "", &["257", "1000"], "1001 1"),
            ("(a + b) >> 1", Type::Uchar, "", &["200", "100"], "22 1"),
            ("(a + b) >> 1", Type::Uchar, "exact", &["200", "100"], "150 0"),
            ("a * b", Type::Int, "exact", &["65536", "65537"], "65536 1"),
            ("a - b", Type::Uchar, "exact mod 251", &["1", "2"], "250 0"),
            ("a * b", Type::Uchar, "exact montgomery mod 251", &["10", "15"], "30 0"),
            ("powmod(a, b, m)", Type::Uchar, "exact montgomery mod 251", &["10", "251", "251"], "10 0"),
            ("a + b", Type::Uchar, "mod 251", &["251", "0"], "not sent"),
            ("a ^ b", Type::U256, "", &["2", "256"], "0 1"),
            (
                "a ^ b",
                Type::U256,
                "",
                &["3", "161"],
                "65542350158517637872691969508970705427701150314738255642438471845988797065603 0",
            ),
            ("a ^ b", Type::U256, "", &["1", "2^255"], "1 0"),
            ("a / b", Type::Short, "", &["-32768", "-1"], "-32768 1"),
        ];
        for (text, ty, flags, values, expected) in table {
            let oracle = oracle(text, ty, flags);
            let outputs = oracle.expect_one(&tuple(&oracle, values));
            let shown =
                outputs.map_or("not sent".into(), |it| Vec::from_iter(it.values().map(Value::decimal)).join(" "));
            assert_eq!(shown, expected, "{text} as {ty}, {flags}");
        }
    }

    #[test]
    fn a_negative_result_may_be_unreduced() {
        let oracle = oracle("a + b", Type::Short, "exact unreduced mod 251");
        let allows = |actual: i32| {
            let [expected, actual] = [3, actual].map(|it| Value::new(Type::Short, it));
            oracle.allows(&tuple(&oracle, &["1", "2", "251"]), &expected, &actual)
        };
        assert_eq!([254, -248, -3].map(allows), [true, true, false]);
    }

    #[test]
    fn each_liberty_excuses_only_its_own() {
        let verdicts = |liberties| {
            let oracle = Oracle { liberties, ..oracle("fma(a, b, c)", Type::Float, "") };
            [["0x1p-126", "0.5", "0"], ["-0", "1", "-0"], ["inf", "1", "0"]].map(|values| {
                let operands = tuple(&oracle, &values);
                let zero = Value::new(Type::Float, 0);
                oracle.expect_one(&operands).is_none_or(|right| oracle.allows(&operands, &right[&Name::R], &zero))
            })
        };
        let strict = Liberties::default();
        assert_eq!(verdicts(strict), [false, false, false]);
        assert_eq!(verdicts(Liberties { flushes: true, ..strict }), [true, false, false]);
        assert_eq!(verdicts(Liberties { ignores_zero_sign: true, ..strict }), [false, true, false]);
        assert_eq!(verdicts(Liberties { assumes_finite: true, ..strict }), [false, false, true]);
    }
}
