//! A kernel that makes a call on whole runs of floats, and returns only how far each strays from a cubic.
//!
//! The device needs milliseconds for every `float`, and sending them all back takes minutes.

use std::time::Duration;

use clarith_arith::Type;
use clarith_arith::float::cubic_fit::{BLOCK_BITS, BLOCK_SIZE, Cubic, FRACTION_BITS, Residuals};
use clarith_core::backend::BuildSettings;
use clarith_core::device::{Device, Quirk};
use clarith_core::program::Program;
use clarith_core::worker::protocol::{Argument, Launch};
use clarith_core::worker::{Session, WorkerError};

use super::body::Body;
use super::kernel::{self, Purpose};
use super::{GROUP_SIZE, Harness, KERNEL, Parameter, TestCall, UNWRITTEN};

pub struct Screen {
    program: Program,
    start: u32,
}

fn write(test_call: &TestCall) -> Option<String> {
    let [input] = &test_call.subject.spec.signature.inputs[..] else {
        return None;
    };
    let width = test_call.variant.width;
    let mut code = kernel::preamble(std::slice::from_ref(test_call), Purpose::Test);
    let parameters = [
        "global const long *clarith_cubics",
        "global long *clarith_strays",
        "uint clarith_first",
        "uint clarith_start",
    ];
    code.kernel(KERNEL, &parameters.map(String::from), |code| {
        code.line("long4 clarith_cubic = vload4(clarith_i, clarith_cubics);");
        code.line(format!("uint clarith_base = (clarith_first + (uint)clarith_i) << {BLOCK_BITS};"));
        code.line("long clarith_least = LONG_MAX, clarith_greatest = LONG_MIN;");
        code.block(
            format!("for (int clarith_step = 0; clarith_step < {BLOCK_SIZE}; clarith_step += {width})"),
            |code| {
                let place = format!("min(clarith_step + clarith_k, {})", BLOCK_SIZE - 1);
                code.line(format!("float clarith_{}[{width}], clarith_r[{width}];", input.name));
                code.for_each(width, format!("clarith_{}[clarith_k] = as_float(clarith_base + {place})", input.name));
                code.block("", |code| {
                    code.line("const size_t clarith_i = 0;");
                    Body { test_call, purpose: Purpose::Test }.write(code);
                });
                code.block(format!("for (int clarith_k = 0; clarith_k < {width}; clarith_k++)"), |code| {
                    code.line(format!("int clarith_x = {place}, clarith_bits = as_int(clarith_r[clarith_k]);"));
                    code.line("int clarith_size = clarith_bits & 0x7fffffff;");
                    code.line(
                    "long clarith_rank = clarith_size > 0x7f800000 ? 0x7fc00000 : clarith_size ^ clarith_bits >> 31;",
                );
                    let horner = |sum: String, lane: u8| {
                        format!("(({sum} * clarith_x >> {BLOCK_BITS}) + clarith_cubic.s{lane})")
                    };
                    let cubic = [2, 1, 0].into_iter().fold("clarith_cubic.s3".into(), horner);
                    code.line(format!(
                        "long clarith_stray = (clarith_rank * {} - {cubic}) * {BLOCK_SIZE} + clarith_x;",
                        1 << FRACTION_BITS
                    ));
                    code.line("clarith_least = min(clarith_least, clarith_stray);");
                    code.line("clarith_greatest = max(clarith_greatest, clarith_stray);");
                });
            },
        );
        code.line("vstore2((long2)(clarith_least, clarith_greatest), clarith_i, clarith_strays);");
    });
    Some(code.finish())
}

impl Screen {
    /// `None` unless the test call is one call from any `float` to a `float`.
    pub fn of(test_call: &TestCall, settings: &BuildSettings, device: &Device) -> Option<Self> {
        let (signature, variant) = (&test_call.subject.spec.signature, &test_call.variant);
        let is_of_floats = signature.inputs.iter().all(|it| it.ty == Type::Float)
            && signature.outputs().iter().map(|it| it.1).eq([Type::Float]);
        let is_plain = variant.has_whole_domain()
            && variant.rounds == 1
            && !test_call.has_guards()
            && !test_call.subject.may_keep_start();
        let kernel = (is_of_floats && is_plain && !device.is(Quirk::NoLong)).then(|| write(test_call))??;
        let harness = Harness::around(&kernel, Vec::new(), vec![test_call.clone()], settings, device).ok()?;
        Some(Self { program: harness.program, start: Parameter::Start.word(test_call, 0, 0)? })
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
            Argument::uint(self.start),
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
