//! A kernel that makes a call on whole runs of consecutive floats, and returns only each run's extreme residuals
//! from a cubic. The host knows from the cubic how far the right results can lie.

use clarith_arith::ulp::cubic_fit::{BLOCK_BITS, BLOCK_SIZE, FRACTION_BITS};

use super::body::{Body, Purpose};
use super::variables::preamble;
use crate::harness::{Invocation, KERNEL};
use crate::spelling::Spelling;

/// `None` unless the call is in OpenCL C, and has one operand.
pub fn residual_kernel(invocation: &Invocation) -> Option<String> {
    let ([input], Spelling::OpenCl) = (&invocation.spec.signature.inputs[..], invocation.spelling) else {
        return None;
    };
    let width = invocation.width;
    let mut code = preamble(std::slice::from_ref(invocation));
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
                    Body { invocation, purpose: Purpose::Test }.write(code);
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
