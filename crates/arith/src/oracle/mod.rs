//! The test oracle for a spec. For a batch of operands, it says which rows are *admitted*, which means that they may be
//! sent to the device, and what their results should be. A row is not admitted if it breaks the contract, or if the
//! formula is undefined on it.

mod judging;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use judging::BatchVerdict;

use crate::expr::{Node, Step, Term};
use crate::float::Format;
use crate::number::{low_word, residue};
use crate::ops::{EvalStatus, EvaluatedColumn, Undefined};
use crate::ulp::{Bound, ErrorBound, UlpChecker};
use crate::{Batch, Column, Equivalence, FastMath, IBig, Name, Postcondition, Spec, Tuple, Type, Value, float};

#[derive(Clone, Debug)]
pub struct Oracle {
    pub spec: Arc<Spec>,
    /// Lanes of a vector are not promoted to `int`.
    pub in_vector: bool,
    /// How often the function is called. Each result becomes the first operand of the next call.
    pub rounds: u32,
    pub fast_math: FastMath,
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
    pub fn new(spec: impl Into<Arc<Spec>>) -> Self {
        Self { spec: spec.into(), in_vector: false, rounds: 1, fast_math: FastMath::default() }
    }

    /// `None` if the result is compared with an expected value, and not judged by its error.
    pub fn ulp_checker(&self, name: Name) -> Option<UlpChecker<'_>> {
        let ulp_oracle = self.spec.postcondition(name).ulp_oracle.as_ref().filter(|_| self.rounds == 1)?;
        Some(ulp_oracle.under(self.fast_math, self.in_vector))
    }

    fn ulp_checkers(&self) -> impl Iterator<Item = (Name, UlpChecker<'_>)> {
        self.spec
            .postconditions()
            .iter()
            .filter_map(|postcondition| Some((postcondition.name, self.ulp_checker(postcondition.name)?)))
    }

    /// As [`Self::expect`], but it leaves out the outputs if they are judged by their error, which does not need them.
    pub fn prepare(&self, inputs: &Batch) -> Expected {
        if self.ulp_checker(Name::R).is_none() {
            return self.expect(inputs);
        }
        let mut admitted = vec![true; inputs.rows()];
        self.admit_inputs(inputs, &mut admitted);
        for postcondition in self.spec.postconditions() {
            keep_only(&mut admitted, self.statuses(postcondition, inputs).into_iter().map(EvalStatus::is_defined));
        }
        Expected { outputs: Batch::default(), admitted }
    }

    /// For each row, whether one result has a right answer.
    fn statuses(&self, postcondition: &Postcondition, inputs: &Batch) -> Vec<EvalStatus> {
        let Some(checker) = self.ulp_checker(postcondition.name) else {
            return self.evaluate(&postcondition.reference, inputs).statuses;
        };
        let status = |row| {
            if checker.admits(&row) { EvalStatus::Exact } else { EvalStatus::Undefined(Undefined::OutsideDomain) }
        };
        let mut statuses = if checker.admits_all() {
            vec![EvalStatus::Exact; inputs.rows()]
        } else {
            checker.rows(inputs).map(status).collect()
        };
        // A real number may be outside the range of a conversion to an integer.
        if !postcondition.reference.ty.is_float() && self.spec.contract.tolerance.is_some() {
            let steps = postcondition.reference.evaluate(inputs, self.in_vector).statuses;
            let outside =
                statuses.iter_mut().zip(steps).filter(|(_, it)| *it == EvalStatus::Undefined(Undefined::OutsideDomain));
            outside.for_each(|(status, why)| *status = why);
        }
        // An undefined part matters only in the rows where the result depends on it.
        for leaf in checker.computed_leaves() {
            let of_leaf = self.evaluate(leaf, inputs).statuses;
            let rows = Vec::from_iter((0..inputs.rows()).filter(|&row| !of_leaf[row].is_defined()));
            let of_whole = self.evaluate(&postcondition.reference, &inputs.select(&rows)).statuses;
            rows.into_iter()
                .zip(of_whole)
                .filter(|(_, it)| !it.is_defined())
                .for_each(|(row, _)| statuses[row] = of_leaf[row]);
        }
        statuses
    }

    /// The rows that keep to the contract, whether or not the formula is defined on them.
    pub fn rows_in_domain(&self, inputs: &Batch) -> Vec<usize> {
        let mut admitted = vec![true; inputs.rows()];
        self.admit_inputs(inputs, &mut admitted);
        Expected { outputs: Batch::default(), admitted }.admitted_rows()
    }

    /// The reasons why the formula is undefined on some rows that keep to the contract.
    pub fn undefined_among(&self, inputs: &Batch) -> BTreeSet<Undefined> {
        let meant = inputs.select(&self.rows_in_domain(inputs));
        let postconditions = self.spec.postconditions().iter().filter(|_| self.spec.contract.points.is_none());
        let why = |status| if let EvalStatus::Undefined(why) = status { Some(why) } else { None };
        postconditions.flat_map(|postcondition| self.statuses(postcondition, &meant)).filter_map(why).collect()
    }

    pub fn expect(&self, inputs: &Batch) -> Expected {
        if self.ulp_checker(Name::R).is_some() {
            let column = |((name, checker), (_, ty)): ((Name, UlpChecker), _)| {
                Column::of_words(
                    name,
                    ty,
                    Vec::from_iter(checker.rows(inputs).map(|row| checker.nearest(&row))).into_iter(),
                )
            };
            let outputs = Batch::new(self.ulp_checkers().zip(self.spec.signature.results()).map(column).collect());
            return Expected { outputs, ..self.prepare(inputs) };
        }
        let mut admitted = vec![true; inputs.rows()];
        let mut outputs = self.round(inputs, &mut admitted);
        for _ in 1..self.rounds {
            let next = self.feed(inputs, &outputs, &mut admitted);
            outputs = self.round(&next, &mut admitted);
        }
        Expected { outputs, admitted }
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

    fn admit_inputs(&self, inputs: &Batch, admitted: &mut [bool]) {
        let Spec { signature, contract, .. } = &*self.spec;
        for input in &signature.inputs {
            let (column, Some(bound)) = (&inputs[input.name], input.bound()) else {
                continue;
            };
            match input.ty {
                Type::Limbs(_) => keep_only(admitted, column.values().map(|value| input.admits(&value))),
                ty if ty.is_native() => {
                    let range = i128::from(low_word(&input.least()) as i64)..i128::from(low_word(bound));
                    keep_only(admitted, column.map_words(|word| range.contains(&ty.number(word))));
                }
                _ => keep_only(admitted, column.patterns().map(|bits| bits < *bound)),
            }
        }
        if let Some(condition) = &contract.condition {
            keep_only(admitted, condition.holds(inputs));
        }
    }

    /// The outputs of one call, step by step.
    fn round(&self, inputs: &Batch, admitted: &mut [bool]) -> Batch {
        let Spec { signature, contract, .. } = &*self.spec;
        self.admit_inputs(inputs, admitted);
        if let Some(points) = &contract.points {
            return Batch::new(vec![points.results(inputs, signature.result, admitted)]);
        }
        let (mut outputs, mut carry) = (Vec::new(), None);
        for (postcondition, (name, ty)) in self.spec.postconditions().iter().zip(signature.results()) {
            let results = self.evaluate(&postcondition.reference, inputs);
            keep_only(admitted, results.statuses.iter().map(|status| status.is_defined()));
            outputs.push(results.to_column(name, ty));
            if signature.has_carry && name == Name::R {
                let wrapped = results.statuses.iter().map(|&status| (status == EvalStatus::Wrapped).into());
                carry = Some(Column::of_words(Name::Carry, Type::Uint, wrapped));
            }
        }
        Batch::new(outputs.into_iter().chain(carry).collect())
    }

    /// The next round's inputs. If several results are right, the reduced one stands for them all.
    fn feed(&self, inputs: &Batch, outputs: &Batch, admitted: &mut [bool]) -> Batch {
        let mut next = inputs.clone();
        let Some(fed) = self.spec.fed_input() else {
            return next;
        };
        let (results, mut column) = (&outputs[Name::R], Column::empty(fed.name, fed.ty));
        for (row, admitted) in admitted.iter_mut().enumerate() {
            let Equivalence::Residue { modulus, .. } = &self.spec.postcondition(Name::R).equivalence else {
                column.bytes.extend(&results.element(row)[..fed.ty.bytes()]);
                continue;
            };
            let modulus = modulus.among(&inputs.tuple(row));
            *admitted &= modulus > IBig::ZERO;
            Value::of_number(fed.ty, residue(&results.value(row).number(), &modulus)).append_bytes(&mut column.bytes);
        }
        next.replace(column);
        next
    }

    /// Evaluates a tree. A float step that has several right results counts as undefined, since later steps cannot know
    /// which one the device gave.
    fn evaluate(&self, node: &Node, inputs: &Batch) -> EvaluatedColumn {
        let has_signalling_nan = |row: usize| {
            let mut floats = inputs.columns.iter().filter(|column| column.ty.is_float());
            floats.any(|column| Format::of(column.ty).is_signalling(column.value(row).word()))
        };
        let mut results = node.evaluate_by_steps(inputs, self.in_vector, &mut |mut step: Step| {
            self.mark_undefined(&mut step);
            if step.operation.function().is_none() {
                return;
            }
            let bound = (self.spec.bounds)(step.operation);
            for row in 0..step.results.statuses.len() {
                if step.results.statuses[row].is_defined()
                    && !self.has_one_result(&step, row, &*bound, || has_signalling_nan(row))
                {
                    step.results.statuses[row] = EvalStatus::Undefined(Undefined::SeveralResults);
                }
            }
        });
        // A call is built without fast math, and nothing says what the device under test may make of such operands.
        for column in inputs.columns.iter().filter(|it| it.ty.is_float() && matches!(node.term, Term::Call(..))) {
            let changed =
                results.statuses.iter_mut().zip(column.map_words(|word| self.may_be_changed(column.ty, word)));
            changed
                .filter(|(_, is_changed)| *is_changed)
                .for_each(|(status, _)| *status = EvalStatus::Undefined(Undefined::FastMath));
        }
        results
    }

    /// Whether the device or its build options may take this float for another.
    fn may_be_changed(&self, ty: Type, word: u64) -> bool {
        let (format, value) = (Format::of(ty), float::widen(ty, word));
        (self.fast_math.assumes_finite && !value.is_finite())
            || (self.fast_math.flushes_in(ty) && value != 0.0 && value.abs() <= format.least_normal())
    }

    /// Some steps have a result in the library or in OpenCL C, and none that a user's function must give.
    fn mark_undefined(&self, step: &mut Step) {
        let (contract, ty) = (&self.spec.contract, step.operation.ty);
        let Some(last) = step.arguments.last().map(|it| &it.numbers) else { return };
        // C++ compilers have `__int128`.
        let is_shifted_whole = contract.has_undefined_shifts && (ty.is_native() || ty == Type::Big(128));
        let divides = contract.has_undefined_division && matches!(ty, Type::Big(_));
        let width = if self.in_vector || !ty.is_native() { ty } else { ty.promoted() }.bits();
        let (why, is_undefined): (_, &dyn Fn(IBig) -> bool) = match step.operation.name {
            "shl" | "shr" if is_shifted_whole => (Undefined::WideShift, &|it| it < IBig::ZERO || it >= width.into()),
            "div" | "mod" | "div_wide" | "mod_wide" if divides => (Undefined::DivisionByZero, &|it| it.is_zero()),
            "div_word" | "mod_word" if divides => (Undefined::DivisionByZero, &|it| low_word(&it) as u32 == 0),
            _ if contract.has_undefined_division && step.operation.operands.last() == Some(&Name::M) => {
                (Undefined::DivisionByZero, &|it| it.is_zero())
            }
            _ => return,
        };
        for (row, status) in step.results.statuses.iter_mut().enumerate() {
            if status.is_defined() && is_undefined(last.get(row)) {
                *status = EvalStatus::Undefined(why);
            }
        }
    }

    fn has_one_result(
        &self,
        step: &Step,
        row: usize,
        bound: &dyn ErrorBound,
        has_signalling_nan: impl Fn() -> bool,
    ) -> bool {
        let (operation, fast_math) = (step.operation, self.fast_math);
        let function = operation.function().expect("it is a step on floats");
        let is_plain = |ty: Type, word: u64| !(ty.is_float() && self.may_be_changed(ty, word));
        let operands = operation.operands_in(step.arguments, row, self.in_vector, fast_math);
        let result = step.results.numbers.small()[row] as u64;
        let value = operands.result.is_float().then(|| float::widen(operands.result, result));
        // A zero that comes of an underflow may be flushed to the other one.
        let may_flush_to_zero = fast_math.flushes_in(operands.result) && value == Some(0.0) && !operands.has_special();
        // `fmax` passes over a quiet NaN, and may return a NaN for a signalling one.
        let drops_nan = value.is_some_and(|it| !it.is_nan()) && operands.iter().any(|it| it.is_nan());
        operation.operands.iter().zip(operands.words).all(|(&name, word)| is_plain(operation.operand_type(name), word))
            && is_plain(operands.result, result)
            && !may_flush_to_zero
            && !(drops_nan && has_signalling_nan())
            && function.has_one_result(&operands)
            && bound.at(&operands) == Bound::Nearest
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Contract;
    use crate::expr::{self, Formula, Scope};

    fn oracle(text: &str, ty: Type, flags: &str) -> Oracle {
        let scope = Scope { is_exact: flags.contains("exact"), ..Scope::with_operands(ty) };
        let contract = Contract {
            modulus: flags.contains("mod 251").then(|| 251.into()),
            montgomery: flags.contains("montgomery"),
            unreduced: flags.contains("unreduced"),
            has_carry: true,
            ..Contract::default()
        };
        Oracle::new(Spec::new(Formula::parse(text, &scope).unwrap(), contract, crate::ulp::correctly_rounded).unwrap())
    }

    fn tuple(oracle: &Oracle, values: &[&str]) -> Tuple {
        let inputs = oracle.spec.signature.inputs.iter().zip(values);
        inputs.map(|(input, text)| (input.name, expr::constant(text, input.ty).unwrap())).collect()
    }

    #[test]
    fn each_reading_gives_its_own_result_and_carry() {
        let table: [(_, _, _, &[&str], _); 13] = [
            ("convert_long(a) * b", Type::Int, "", &["3", "-2"], "-6 0"),
            ("convert_char(a) + b", Type::Int, "", &["257", "1000"], "1001 1"),
            ("(a + b) >> 1", Type::Uchar, "", &["200", "100"], "150 0"),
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
            oracle.allows(Name::R, &tuple(&oracle, &["1", "2", "251"]), &expected, &actual)
        };
        assert_eq!([254, -248, -3].map(allows), [true, true, false]);
    }
}
