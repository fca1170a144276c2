//! Trying every `float` without sending the results back.
//!
//! A device needs milliseconds to make a call on every `float`, but sending all its results to the host takes minutes.
//! So the host fits a cubic to each run of operands, and the device returns only the run's extreme residuals.

use std::time::Duration;

use clarith_arith::Type;
use clarith_arith::ulp::cubic_fit::{Cubic, Residuals};
use clarith_core::backend::BuildSettings;
use clarith_core::device::{Device, Quirk};
use clarith_core::program::Program;
use clarith_core::worker::protocol::{Argument, Launch};
use clarith_core::worker::{Session, WorkerError};
use clarith_lang::harness::residual_kernel;

use super::{GROUP_SIZE, Harness, KERNEL, TestCall, UNWRITTEN};

pub struct ResidualKernel {
    program: Program,
    initial_word: u32,
}

impl ResidualKernel {
    /// `None` unless the test call is one call from any `float` to a `float`.
    pub fn of(test_call: &TestCall, settings: &BuildSettings, device: &Device) -> Option<Self> {
        let (signature, variant) = (&test_call.subject.spec.signature, &test_call.variant);
        let is_of_floats = signature.inputs.iter().all(|it| it.ty == Type::Float)
            && signature.outputs().iter().map(|it| it.1).eq([Type::Float]);
        let is_plain = variant.has_whole_domain()
            && variant.rounds == 1
            && !test_call.has_guards()
            && !test_call.subject.may_keep_start();
        let kernel = (is_of_floats && is_plain && !device.is(Quirk::NoLong))
            .then(|| residual_kernel(&test_call.invocation()))??;
        let harness = Harness::around(&kernel, Vec::new(), vec![test_call.clone()], settings, device);
        Some(Self { program: harness.program, initial_word: test_call.initial_word() })
    }

    /// For the runs from number `first` on, which fill whole work-groups. Also returns the device's own time.
    pub fn run(
        &self,
        session: &mut Session,
        first: u32,
        cubics: &[Cubic],
        limit: Duration,
    ) -> Result<(Vec<Residuals>, f64), WorkerError> {
        let bytes =
            Vec::from_iter(cubics.iter().flat_map(|cubic| cubic.coefficients).map(i64::to_le_bytes)).into_flattened();
        let arguments = vec![
            Argument::input(bytes),
            Argument::output(16 * cubics.len(), UNWRITTEN),
            Argument::uint(first),
            Argument::uint(self.initial_word),
        ];
        let group = session.device().largest_group(GROUP_SIZE as u64);
        let launched = session.launch_within(
            &self.program,
            Launch::linear(KERNEL, arguments, cubics.len() as u64, group),
            limit,
        )?;
        let pairs = launched.returned[1].as_chunks::<8>().0.as_chunks::<2>().0;
        Ok((pairs.iter().map(|pair| Residuals(pair.map(i64::from_le_bytes))).collect(), launched.seconds.iter().sum()))
    }
}
