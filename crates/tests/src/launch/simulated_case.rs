//! A case as the simulator ran it, and what a device's outputs may be in the light of that.

use std::sync::{Arc, OnceLock};

use clarith_arith::{Value, float};
use clarith_core::worker::Cancel;
use clarith_ptx::sanitizer::{Finished, Kernel, KernelLaunch, Limits, Mistake, OtherRuns, Sanitized, Usage};
use clarith_ptx::{Place, Rules, Simulator, Stop};
use clarith_text::counted;

use crate::compare::Compare;
use crate::suite::{Argument, Case, Data, Output};

/// A device may be this many times as far from the simulator as the simulator's own other roundings and orders are.
const SPREAD_FACTOR: f64 = 16.0;
const LEAST_ULPS: u64 = 4;
/// An output that moves by more than this share of its largest value, when threads run in another order, does not
/// merely round differently.
const REORDERED_SHARE: f64 = 1.0 / 16.0;

pub struct SimulatedCase {
    pub ptx: Arc<str>,
    pub launch: KernelLaunch,
    /// With the module's variables as they were before the launch.
    pub before: Simulator,
    pub sanitized: Sanitized,
    /// The launch was too large, so only its first and last blocks ran.
    pub is_a_sample: bool,
    /// The device under test is the simulator, and these are its results.
    pub is_the_device: bool,
    pub(super) blocks_communicate: bool,
    pub(super) steps: u64,
    pub(super) cancel: Cancel,
    pub(super) other_runs: OnceLock<Result<Option<OtherRuns>, Stop>>,
}

/// One output in the simulator's first run, and in those with other roundings and orders.
struct Spread<'a> {
    data: &'a Data,
    first: &'a [u8],
    others: Vec<&'a [u8]>,
}

impl Spread<'_> {
    fn float(&self, bytes: &[u8], at: usize) -> f64 {
        float::widen(self.data.ty, self.data.read(bytes, at).word())
    }

    /// It is infinite where the runs do not agree on whether the value is finite.
    fn at(&self, at: usize) -> f64 {
        let first = self.float(self.first, at);
        let distance = |other: f64| match (first - other).abs() {
            _ if first == other || (first.is_nan() && other.is_nan()) => 0.0,
            distance => {
                if distance.is_nan() {
                    f64::INFINITY
                } else {
                    distance
                }
            }
        };
        self.others.iter().map(|other| distance(self.float(other, at))).fold(0.0, f64::max)
    }

    fn greatest(&self, of: impl Fn(usize) -> f64) -> f64 {
        (0..self.data.components()).map(of).filter(|it| it.is_finite()).fold(0.0, f64::max)
    }

    /// Whether the runs differ by more than rounding.
    fn is_wide(&self) -> bool {
        match self.data.ty.is_float() {
            true => {
                self.greatest(|at| self.at(at)) > REORDERED_SHARE * self.greatest(|at| self.float(self.first, at).abs())
            }
            false => self.others.iter().any(|other| *other != self.first),
        }
    }

    /// Says whether a device may rightly give a value for a component.
    fn allowance(&self) -> impl Fn(usize, &Value) -> bool {
        // One component's roundings may cancel by luck, so it also gets what the rest of its output shows.
        let of_floats = |of: &dyn Fn(usize) -> f64| if self.data.ty.is_float() { self.greatest(of) } else { 0.0 };
        let (absolute, relative) =
            (of_floats(&|at| self.at(at)), of_floats(&|at| self.at(at) / self.float(self.first, at).abs()));
        move |at, actual| {
            if !actual.ty.is_float() {
                let numbers = self.others.iter().chain([&self.first]).map(|bytes| self.data.read(bytes, at).number());
                return numbers.clone().min() <= Some(actual.number()) && Some(actual.number()) <= numbers.max();
            }
            let (first, got) = (self.float(self.first, at), float::widen(actual.ty, actual.word()));
            let own = self.at(at);
            let is_near =
                || float::ulps_apart(actual.ty, self.data.read(self.first, at).word(), actual.word()) <= LEAST_ULPS;
            own.is_infinite()
                || (first.is_finite()
                    && got.is_finite()
                    && ((first - got).abs() <= SPREAD_FACTOR * own.max(absolute.min(relative * first.abs()))
                        || is_near()))
        }
    }
}

impl SimulatedCase {
    pub fn with_kernel<T>(&self, work: impl FnOnce(Kernel) -> T) -> T {
        let limits = Limits { steps: self.steps, is_cancelled: &|| self.cancel.is_cancelled(), on_progress: &|_| () };
        work(Kernel { simulator: &self.before, launch: &self.launch, rules: Rules::Strict, limits })
    }

    /// The run, if it ended without a mistake.
    pub fn clean(&self) -> Option<&Finished> {
        self.sanitized.finished.as_ref().filter(|_| self.sanitized.mistakes.is_empty())
    }

    /// An OpenCL driver has its own compiler and math library, so any float may differ from the simulator's.
    fn is_every_float_open(&self) -> bool {
        self.launch.is_opencl
    }

    fn other_runs(&self) -> &Result<Option<OtherRuns>, Stop> {
        self.other_runs
            .get_or_init(|| self.with_kernel(|kernel| kernel.other_runs(&self.ptx, self.is_every_float_open())))
    }

    /// Whether the kernel has atomics or flags, and so was also run with its threads in other orders.
    pub fn has_other_orders(&self) -> bool {
        !self.sanitized.reordered.is_empty()
    }

    /// Whether the argument at `position` comes out the same however the open roundings go.
    pub(super) fn is_free_of_rounding(&self, position: usize) -> bool {
        let first = self.clean().map(|it| &it.memory[position]);
        let agree = |runs: &OtherRuns| runs.rounded.iter().all(|memory| Some(&memory[position]) == first);
        self.other_runs().as_ref().is_ok_and(|runs| runs.iter().all(agree))
    }

    /// Whether the order of the threads moves an output of floats by more than rounding does, and no rounding brings it to
    /// the `expected` bytes.
    pub(super) fn is_beyond_rounding(&self, position: usize, data: &Data, expected: &[u8]) -> bool {
        let (Some(finished), Ok(Some(runs)), true) = (self.clean(), self.other_runs(), data.ty.is_float()) else {
            return false;
        };
        let spread = |others| Spread { data, first: &finished.memory[position], others };
        let of_orders = spread(self.sanitized.reordered.iter().map(|it| &it.memory[position][..]).collect());
        let of_roundings = spread(runs.rounded.iter().map(|memory| &memory[position][..]).collect());
        let allows = of_roundings.allowance();
        of_orders.is_wide() && (0..data.components()).any(|at| !allows(at, &data.read(expected, at)))
    }

    /// The first instruction that has no one answer, and what it is.
    pub fn first_unspecified(&self) -> Option<(Place, &'static str)> {
        Some(self.other_runs().as_ref().ok()?.as_ref()?.first.clone())
    }

    /// Whether the simulator knows the final value of this byte of an output.
    pub fn knows(&self, finished: &Finished, position: usize, offset: usize) -> bool {
        self.launch.only_blocks.is_none() || (!self.blocks_communicate && finished.writer(position, offset).is_some())
    }

    /// An output without expected values cannot show that a part of it was left alone, so that is a mistake.
    pub fn unwritten_outputs(&self, case: &Case) -> Vec<Mistake> {
        let of_output = |(position, (_, argument)): (usize, &(u32, Argument))| {
            let is_whole = self.launch.only_blocks.is_none() && self.launch.arguments[position].usage == Usage::Output;
            let (finished, data) = (self.clean()?, &argument.output().filter(|it| it.is_simulated() && is_whole)?.data);
            let mut unwritten = (0..data.components())
                .map(|at| data.offset(at))
                .filter(|&offset| finished.writer(position, offset).is_none());
            Some(self.launch.unwritten_output(position, unwritten.next()?, 1 + unwritten.count()))
        };
        case.arguments.iter().enumerate().filter_map(of_output).collect()
    }

    /// Puts the simulator's values in place of `simulated`, and the `actual` ones wherever those cannot be called wrong.
    /// Returns why a result that then agrees is still no pass.
    pub(super) fn settle_expected(&self, case: &Case, actual: &[Vec<u8>], expected: &mut [Vec<u8>]) -> Option<String> {
        let outputs = Vec::from_iter(
            case.arguments.iter().enumerate().filter_map(|(position, (_, it))| Some((position, it.output()?))),
        );
        let mut doubt = None;
        for &(position, output) in &outputs {
            let (actual, expected) = (&actual[position], &mut expected[position]);
            match (self.clean(), &self.sanitized.finished) {
                (Some(finished), _) if output.is_simulated() && !self.is_the_device => {
                    expected.clone_from(&finished.memory[position]);
                    doubt = doubt.or(self.forgive_unknown(finished, position, output, actual, expected));
                    doubt = doubt.or(self.forgive_open(finished, position, output, actual, expected));
                }
                _ if output.is_simulated() => expected.clone_from(actual),
                (_, Some(finished)) if self.is_the_device => {
                    _ = self.forgive_unknown(finished, position, output, actual, expected)
                }
                _ => {}
            }
        }
        match &self.launch.only_blocks {
            Some(blocks) if self.is_the_device => Some(format!(
                "only {} of {} ran, and there the simulator saw no mistake",
                counted(blocks.len(), "block"),
                self.launch.block_count()
            )),
            _ if self.is_the_device && !outputs.is_empty() && outputs.iter().all(|(_, it)| it.is_simulated()) => Some(
                "the simulator saw no mistake, and has no expected values. Give it some, or run it on a card".into(),
            ),
            _ => doubt,
        }
    }

    fn forgive_unknown(
        &self,
        finished: &Finished,
        position: usize,
        Output { data, .. }: &Output,
        actual: &[u8],
        expected: &mut [u8],
    ) -> Option<String> {
        let mut unknown = 0;
        for offset in (0..data.components()).map(|at| data.offset(at)).filter(|&it| !self.knows(finished, position, it))
        {
            expected[offset..][..data.ty.bytes()].copy_from_slice(&actual[offset..][..data.ty.bytes()]);
            unknown += 1;
        }
        let argument = self.launch.arguments[position].parameter;
        (unknown == data.components())
            .then(|| format!("the blocks that were simulated settle no element of argument {argument}"))
    }

    fn forgive_open(
        &self,
        finished: &Finished,
        position: usize,
        Output { data, tolerance, .. }: &Output,
        actual: &[u8],
        expected: &mut [u8],
    ) -> Option<String> {
        let differs =
            |&at: &usize| !Compare::Strict.matches(&data.read(expected, at), &data.read(actual, at), *tolerance);
        let differing = Vec::from_iter((0..if *expected == *actual { 0 } else { data.components() }).filter(differs));
        differing.first()?;
        let spread = |others| Spread { data, first: &finished.memory[position], others };
        let argument = self.launch.arguments[position].parameter;
        let why = match self.other_runs() {
            Ok(None) => return None,
            Ok(Some(OtherRuns { rounded, rearranged: Some(rearranged), .. }))
                if !spread(rearranged.iter().map(|memory| &memory[position][..]).collect()).is_wide() =>
            {
                let all = spread(rounded.iter().chain(rearranged).map(|memory| &memory[position][..]).collect());
                let allows = all.allowance();
                for offset in
                    differing.into_iter().filter(|&at| allows(at, &data.read(actual, at))).map(|at| data.offset(at))
                {
                    expected[offset..][..data.ty.bytes()].copy_from_slice(&actual[offset..][..data.ty.bytes()]);
                }
                return None;
            }
            Ok(Some(OtherRuns { first: (place, what), .. })) => {
                format!("it depends on the order in which threads run, or on addresses. {place} has {what}")
            }
            Err(stop) => format!("with other roundings the simulator stops: {stop}"),
        };
        expected.copy_from_slice(actual);
        Some(format!("argument {argument} differs from the simulator's and cannot be judged, since {why}"))
    }
}
