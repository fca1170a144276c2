//! The kernels that benchmarks time: one operation of the library, an application's inner loop,
//! and the two that measure a device's peaks.

use clarith_arith::ops::Operation;
use clarith_arith::{Name, Type, Value};

use super::{Application, Chain, Feedback, KERNEL, PEAK_MULTIPLIER, PEAK_SUMS, PEAK_UNROLLED, TABLE_BITS, stride};
use crate::Language;
use crate::code::SourceWriter;
use crate::library::LANES_HEADER;
use crate::passing::Passing;
use crate::spelling::Spelling;
use crate::variable::{Variable, literal};

const SPELLING: &str = include_str!("spelling.h");

/// A kernel that times one operation.
pub struct OperationKernel {
    pub language: Language,
    pub operation: Operation,
    pub passing: Passing,
    /// The headers that the call needs.
    pub prelude: String,
    pub call: String,
    /// Otherwise any modulus is fixed in the prelude.
    pub reads_modulus: bool,
    /// Without one, each work-item makes the call once and stores its result.
    pub chain: Option<Chain>,
}

impl OperationKernel {
    pub fn source(&self) -> String {
        let Self { operation, passing, .. } = *self;
        let operand = |name: Name| Variable::new(name, operation.ty, passing);
        let result_type = operation.result_type();
        let result = Variable::new(Name::R, result_type, passing.for_type(result_type, operation.ty));
        let stored = if self.chain.is_some() { operand(Name::A) } else { result.clone() };

        // The library gives CUDA the names of OpenCL's types, so only the kernel's head differs.
        let spelling = Spelling::of(self.language);
        let (mut code, global) = (SourceWriter::new(spelling), spelling.global());
        code.verbatim(&self.prelude);
        let input = |&name: &Name| format!("{global}const {} *in_{name}", operand(name).element());
        let mut parameters = Vec::from_iter(operation.operands.iter().map(input));
        parameters.extend([format!("{global}{} *out", stored.element()), "uint rounds".into()]);
        code.kernel(KERNEL, &parameters, |code| {
            for &name in operation.operands.iter().filter(|name| **name != Name::M || self.reads_modulus) {
                let value = match (name, passing) {
                    (Name::M, Passing::Lanes) => "clarith_lanes_splat(*in_m)".into(),
                    (Name::M, _) => "*in_m".into(),
                    _ => operand(name).in_buffer(&format!("in_{name}")),
                };
                operand(name).declare(code, &value);
            }
            let step = format!("uint carry = 0; {} r; {};", result.type_name(), self.call);
            match self.chain {
                None => code.line(step),
                Some(chain) => write_chain(code, operation, chain, &step),
            }
            stored.store(code, "out");
        });
        code.finish()
    }
}

fn write_chain(code: &mut SourceWriter, operation: Operation, Chain { feedback, unrolled }: Chain, step: &str) {
    let number = format!("clarith_{}", operation.ty);
    let result = match operation.result_type() {
        ty if ty == operation.ty => "r".into(),
        Type::Big(_) => format!("{number}_xor(r.lo, r.hi)"),
        _ => format!("{number}_from_uint(r)"),
    };
    if feedback != Feedback::Result {
        let stride = literal(&Value::new(operation.ty, stride(operation.ty)), Spelling::OpenCl);
        code.line(format!("{number} counter = a, stride = {stride};"));
    }
    code.block(format!("CLARITH_IMPL_ROLLED for (uint done = 0; done < rounds; done += {unrolled})"), |code| {
        code.block(format!("CLARITH_IMPL_UNROLLED for (int k = 0; k < {unrolled}; k++)"), |code| {
            code.line(step);
            code.line(match feedback {
                Feedback::Result => format!("a = {result};"),
                _ => format!("counter = {number}_add(counter, stride); a = {number}_xor({result}, counter);"),
            });
            if let Feedback::WithCounterAndDivisor(divisor) = feedback {
                code.line(format!("*(uint *)&{divisor} ^= *(uint *)&a;"));
            }
        });
    });
}

/// The header that an application's kernel computes with.
pub enum ApplicationHeader {
    /// The kernel calls the library's own functions on points.
    Curve(String),
    /// The kernel has its own formulas, on a field's elements.
    Field(String),
    /// The same, by the products that a whole warp makes together.
    Warp(String),
}

/// The kernel for an application on numbers of the type.
pub fn application(application: Application, ty: Type, header: ApplicationHeader, in_lanes: bool) -> String {
    let lanes = if in_lanes { LANES_HEADER } else { "" };
    let scalar = application.curve().map_or(Type::U256, |curve| curve.scalar_type());
    let library = match header {
        ApplicationHeader::Curve(header) => header + "#define FIELD(name) curve_field##name\n",
        ApplicationHeader::Field(header) => header + "#define FIELD(name) field##name\n#define OWN_FORMULA\n",
        ApplicationHeader::Warp(header) => {
            header + "#define FIELD(name) field##name\n#define OWN_FORMULA\n#define IN_WARPS\n"
        }
    };
    let names = format!(
        "#include \"clarith/{scalar}.h\"\ntypedef clarith_{ty} number;\ntypedef clarith_{scalar} scalar;\n\
         #define TO_SCALAR(x) clarith_{scalar}_from_u256(clarith_{ty}_to_u256(x))\n#define TABLE_BITS {TABLE_BITS}\n"
    );
    let kernel = match application {
        Application::Butterfly => include_str!("butterfly.h"),
        Application::PointAdd(_) => include_str!("point_add.h"),
        Application::PointMul(_) => include_str!("point_mul.h"),
        Application::PublicKey(_) => include_str!("public_key.h"),
    };
    [SPELLING, lanes, &library, &names, include_str!("elements.h"), kernel].concat()
}

/// The kernel that measures the multiply peak, on vectors with so many `lanes`.
pub fn multiply_peak(lanes: u64, has_ptx: bool) -> String {
    let number = if lanes > 1 { format!("ulong{lanes}") } else { "ulong".into() };
    format!(
        "{SPELLING}typedef {number} number;\n#define MULTIPLIER {PEAK_MULTIPLIER}u\n#define SUMS {PEAK_SUMS}\n\
         #define UNROLLED {PEAK_UNROLLED}\n#define HAS_PTX {}\n{}",
        u8::from(has_ptx),
        include_str!("multiply_peak.h")
    )
}

/// The kernel that measures the copy peak. Each work-item copies 16 bytes.
pub fn copy_peak() -> String {
    [SPELLING, include_str!("copy_peak.h")].concat()
}
