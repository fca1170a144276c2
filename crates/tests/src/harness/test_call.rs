//! One subject in one variant: which operands it takes, and which results are right.

use std::sync::Arc;

use clarith_arith::float::Relaxation;
use clarith_arith::operands::{Generator, Random};
use clarith_arith::{Batch, BatchVerdict, FastMath, Name, Oracle, Signature, Tuple, Value};
use clarith_core::build_options::{BuildOptions, Switch};
use clarith_core::device::Device;
use clarith_core::oclgrind;
use clarith_lang::Language;
use clarith_lang::harness::{Invocation, reproducer_kernel, selection_masks};

use super::{Author, GROUP_SIZE, GuardViolation, InitialValue, Parameter, Subject, Variant};

/// What one call gave, or should give.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallResult {
    /// Which result this is.
    pub name: Name,
    pub value: Value,
    /// Only where the function reports one.
    pub carry: Option<bool>,
    pub guard_violation: Option<GuardViolation>,
    /// A call runs with its results first filled with rubbish, then with its complement. If the two runs differ, this
    /// says which of them this result is from.
    pub start: Option<InitialValue>,
    /// The call's other results.
    pub others: Vec<(Name, Value)>,
}

impl CallResult {
    pub fn of(outputs: &Batch, name: Name, row: usize) -> Self {
        let carry = outputs.get(Name::Carry).map(|carries| carries.value(row).word() != 0);
        let others = outputs.columns.iter().filter(|it| it.name != name && it.name != Name::Carry);
        let others = others.map(|column| (column.name, column.value(row))).collect();
        Self { name, carry, others, ..outputs[name].value(row).into() }
    }
}

impl From<Value> for CallResult {
    fn from(value: Value) -> Self {
        Self { name: Name::R, value, carry: None, guard_violation: None, start: None, others: Vec::new() }
    }
}

/// What came back for a batch.
pub struct BatchResults {
    pub outputs: Batch,
    /// For each row, the guards that its work-item broke. Empty if there are no guards.
    pub broken_guards: Vec<u32>,
    /// The outputs from the [other initial value](InitialValue), if any of them differs.
    pub from_complement: Option<Batch>,
}

impl BatchResults {
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            outputs: self.outputs.select(rows),
            broken_guards: rows.iter().filter_map(|&row| self.broken_guards.get(row).copied()).collect(),
            from_complement: self.from_complement.as_ref().map(|outputs| outputs.select(rows)),
        }
    }

    /// The first output that has other bits in this row of the `others`.
    pub fn first_unlike(&self, others: &Batch, row: usize) -> Option<Name> {
        self.outputs.columns.iter().find(|it| it.element(row) != others[it.name].element(row)).map(|it| it.name)
    }

    fn depending_on_start(&self, row: usize) -> Option<Name> {
        self.first_unlike(self.from_complement.as_ref()?, row)
    }

    pub fn call_result(&self, name: Name, row: usize) -> CallResult {
        CallResult {
            guard_violation: self.broken_guards.get(row).copied().and_then(GuardViolation::first_in),
            ..CallResult::of(&self.outputs, name, row)
        }
    }
}

#[derive(Clone, Debug)]
pub struct TestCall {
    pub subject: Arc<Subject>,
    pub variant: Variant,
    pub oracle: Oracle,
    language_option: BuildOptions,
    is_on_oclgrind: bool,
}

impl TestCall {
    /// For a program that is built with the user's `options`.
    pub fn new(subject: Arc<Subject>, variant: Variant, options: &BuildOptions, device: &Device) -> Self {
        let options = &subject.options.then(options);
        let allowed = options.fast_math(device);
        // The library promises exact subnormals on any device.
        let flushes = allowed.flushes && subject.author != Author::Library;
        // OpenCL C 1.2, which is the default, holds a driver to no relaxed bounds. They are still the best guide to a user's function.
        let is_old_language = subject.language() == Language::OpenCl && options.language().is_none_or(|it| it < 20);
        let relaxation = match allowed.relaxation {
            Relaxation::Bounded if is_old_language && subject.author == Author::Driver => Relaxation::Unbounded,
            relaxation => relaxation,
        };
        let fast_math =
            FastMath { flushes, relaxation, computes_halves_in_float: subject.author == Author::Driver, ..allowed };
        Self {
            oracle: Oracle { fast_math, ..Oracle::new(subject.spec.clone()) },
            language_option: subject.language_option(options, device).unwrap_or_default(),
            is_on_oclgrind: oclgrind::is(device),
            subject,
            variant: Variant::SCALAR,
        }
        .with_variant(variant)
    }

    pub fn with_variant(&self, variant: Variant) -> Self {
        let variant = Variant { width: variant.width.max(self.subject.width), ..variant };
        let (in_vector, of_scalars) = (variant.width > 1, &self.subject.spec);
        let spec = of_scalars.of_vectors.as_ref().filter(|_| in_vector).unwrap_or(of_scalars).clone();
        let oracle = Oracle { spec, in_vector, rounds: variant.rounds, ..self.oracle };
        Self { variant, oracle, ..self.clone() }
    }

    /// The same variant of another subject, which must need no other version of the language.
    pub fn with_subject(&self, subject: Subject) -> Self {
        Self { subject: subject.into(), ..self.clone() }.with_variant(self.variant.clone())
    }

    /// The same call with an oracle that says only which operands may be sent. That spares running any reference.
    pub fn without_reference(&self) -> Self {
        match self.subject.formula().is_call() {
            true => {
                self.with_subject(Subject { spec: self.subject.spec.calling(None).into(), ..(*self.subject).clone() })
            }
            false => self.clone(),
        }
    }

    /// The same call with nothing around it: no guards, loop, literal or narrowing.
    pub fn plain(&self, is_optimised: bool) -> Self {
        let Variant { width, scalars, overwritten, .. } = self.variant;
        let unguarded = self.with_subject(Subject { guarded: Vec::new(), ..(*self.subject).clone() });
        unguarded.with_variant(Variant { width, scalars, overwritten, ..Variant::SCALAR }.optimised(is_optimised))
    }

    /// Gives each tuple a work-item of its own.
    pub fn in_every_lane(&self, tuples: Batch) -> Batch {
        match self.tuples_per_item() {
            1 => tuples,
            lanes => tuples.select(&Vec::from_iter((0..tuples.rows() * lanes).map(|row| row / lanes))),
        }
    }

    /// What the compiler must be told, beside the user's options and include path.
    pub fn own_options(&self) -> BuildOptions {
        match self.variant.is_optimised() {
            true => self.language_option.then(&self.subject.options),
            false => {
                self.language_option.with(Switch::no_optimisation(self.subject.language())).then(&self.subject.options)
            }
        }
    }

    /// Everything that the text of its kernel depends on.
    pub fn invocation(&self) -> Invocation<'_> {
        let Self { subject, variant, .. } = self;
        Invocation {
            spelling: subject.spelling,
            author: subject.author,
            spec: &subject.spec,
            call: &subject.call,
            substitution: subject.substitution,
            passing: subject.passing,
            inputs: self.signature().inputs,
            guarded: if self.has_guards() { &subject.guarded } else { &[] },
            scratch: &subject.scratch,
            width: variant.width,
            limb_lanes: subject.width,
            scalars: variant.scalars,
            literal: variant.literal.as_ref(),
            overwritten: variant.overwritten,
            is_loop: variant.rounds > 1,
            ignores_zero_sign: self.oracle.fast_math.ignores_zero_sign,
        }
    }

    /// The kernel for this test call alone, as a reproducer has it. It follows the subject's prelude.
    pub fn reproducing_kernel(&self, has_ranges: bool) -> String {
        reproducer_kernel(&self.invocation(), has_ranges)
    }

    /// The value of a parameter that is a `uint`, where this test call is at `index` of its kernel.
    pub fn word(&self, parameter: Parameter, index: usize, items: usize) -> Option<u32> {
        match parameter {
            Parameter::Input(_) | Parameter::Output(_) | Parameter::Range(_) | Parameter::BrokenGuards => None,
            Parameter::Rounds => Some(self.variant.rounds),
            Parameter::InitialValue => Some(self.initial_word()),
            Parameter::Items => Some(items as u32),
            Parameter::Branch => Some(selection_masks(index)[0]),
            Parameter::Invocation => Some(selection_masks(index)[1]),
        }
    }

    pub(super) fn initial_word(&self) -> u32 {
        if self.subject.is_zeroed { 0 } else { self.variant.start.word() }
    }

    pub(super) fn has_guards(&self) -> bool {
        // Without the optimiser Oclgrind sees each stray access itself, reads too, and guards would hide them.
        let is_watched = self.is_on_oclgrind && !self.variant.is_optimised();
        !self.subject.guarded.is_empty() && !is_watched
    }

    /// A compiler that packs work-items into vectors has other versions of its built-ins for a work-item
    /// that is alone. So a sweep tries both, wherever there is an optimiser.
    pub fn group_sizes(&self) -> &'static [usize] {
        let has_two_versions = self.subject.author == Author::Driver
            && self.variant.is_optimised()
            && self.subject.language().least_group() == 1;
        if has_two_versions { &[GROUP_SIZE, 1] } else { &[GROUP_SIZE] }
    }

    /// How many tuples of operands one work-item takes.
    pub fn tuples_per_item(&self) -> usize {
        self.subject.passing.lanes() * self.variant.width
    }

    /// The subject's signature, as far as this kernel can be given it. Scalars beside vectors come last, so
    /// that they change slowest.
    pub fn signature(&self) -> Signature {
        let mut signature = self.subject.spec.signature.clone();
        if let Some((name, value)) = &self.variant.literal {
            signature = signature.fixing(*name, value.bits());
        }
        if let Some(narrowing) = self.variant.narrowing {
            signature = signature.narrowed(narrowing);
        }
        signature.inputs.sort_by_key(|input| self.variant.scalars.contains(&input.name));
        signature
    }

    pub fn generator(&self) -> Generator {
        Generator::new(&self.oracle.spec, self.signature())
    }

    /// At most `count` tuples that it may be given: edge values, hard operands and uniform ones, well mixed.
    pub fn sample(&self, count: u64, random: &mut Random) -> Batch {
        let generator = self.generator();
        let mut all = generator.edges(count / 4);
        all.append(generator.hard(count as usize / 2, random));
        all.append(generator.uniform(count as usize / 4, random));
        let mut rows = self.oracle.prepare(&all).admitted_rows();
        rows.sort_by_cached_key(|_| random.word());
        all.select(&rows)
    }

    /// The right result, or `None` for operands that this kernel cannot or must not be given.
    pub fn expected(&self, operands: &Tuple) -> Option<CallResult> {
        let expected = self.oracle.expect(&Batch::of([operands]));
        (self.can_take(operands) && expected.admitted[0]).then(|| CallResult::of(&expected.outputs, Name::R, 0))
    }

    /// Whether the kernel would see the operands as they are.
    pub fn can_take(&self, operands: &Tuple) -> bool {
        self.signature().inputs.iter().all(|input| {
            let bits = operands[&input.name].bits();
            input.fixed().map_or_else(|| input.narrowed(bits.clone()) == *bits, |fixed| fixed == bits)
        })
    }

    /// What was expected in a wrong row and what came, for the first of its results that is wrong.
    pub fn expected_and_actual(
        &self,
        inputs: &Batch,
        expected: &Batch,
        actual: &BatchResults,
        row: usize,
    ) -> [CallResult; 2] {
        let (inputs, mut actual) = (inputs.select(&[row]), actual.select(&[row]));
        let expected =
            if expected.columns.is_empty() { self.oracle.expect(&inputs).outputs } else { expected.select(&[row]) };
        let is_right = |outputs: &Batch| self.oracle.wrong_rows(&inputs, &expected, outputs).is_empty();

        let unsteady = actual.depending_on_start(0);
        let mut start = unsteady.map(|_| InitialValue::Rubbish);
        if let Some(outputs) = actual.from_complement.take().filter(|_| start.is_some() && is_right(&actual.outputs)) {
            (actual.outputs, start) = (outputs, Some(InitialValue::Complement));
        }
        let first_wrong = || self.oracle.first_wrong(&inputs.tuple(0), &expected, &actual.outputs, 0);
        let name = unsteady.filter(|&name| name != Name::Carry).unwrap_or_else(first_wrong);
        [CallResult::of(&expected, name, 0), CallResult { start, ..actual.call_result(name, 0) }]
    }

    /// Once `is_cancelled`, what would take long to judge is left undecided.
    pub fn judge(
        &self,
        inputs: &Batch,
        expected: &Batch,
        actual: &BatchResults,
        is_cancelled: &dyn Fn() -> bool,
    ) -> BatchVerdict {
        let mut verdict = self.oracle.judge_until(inputs, expected, &actual.outputs, is_cancelled);
        let wrong_rows = &mut verdict.wrong_rows;
        wrong_rows.extend((0..actual.broken_guards.len()).filter(|&row| actual.broken_guards[row] != 0));
        match actual.from_complement.as_ref().filter(|_| self.oracle.spec.contract.points.is_some()) {
            // Infinity may leave X and Y as they were, so a point need only be right from both initial values.
            Some(outputs) => wrong_rows.extend(self.oracle.wrong_rows(inputs, expected, outputs)),
            None => wrong_rows.extend((0..inputs.rows()).filter(|&row| actual.depending_on_start(row).is_some())),
        }
        wrong_rows.sort_unstable();
        wrong_rows.dedup();
        verdict
    }

    pub fn wrong_rows(&self, inputs: &Batch, expected: &Batch, actual: &BatchResults) -> Vec<usize> {
        self.judge(inputs, expected, actual, &|| false).wrong_rows
    }
}
