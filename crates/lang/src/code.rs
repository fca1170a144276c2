//! A writer of indented lines and blocks, through which every kernel is written.

use std::fmt::{Display, Write};

use clarith_arith::{Name, Type};

use crate::Language;
use crate::spelling::Spelling;

const INDENT: &str = "    ";

/// `a, b, c`.
pub fn list(names: &[Name]) -> String {
    Vec::from_iter(names.iter().map(Name::to_string)).join(", ")
}

#[derive(Default)]
pub struct SourceWriter {
    pub spelling: Spelling,
    text: String,
    depth: usize,
}

impl SourceWriter {
    pub fn new(spelling: Spelling) -> Self {
        Self { spelling, ..Self::default() }
    }

    pub fn line(&mut self, line: impl Display) {
        _ = writeln!(self.text, "{}{line}", INDENT.repeat(self.depth));
    }

    /// Whole lines that must not be indented: directives, and the user's own text.
    pub fn verbatim(&mut self, lines: impl Display) {
        _ = writeln!(self.text, "{}", lines.to_string().trim_end_matches('\n'));
    }

    /// `opening` is what comes before the brace, if anything.
    pub fn block(&mut self, opening: impl Display, body: impl FnOnce(&mut Self)) {
        self.line(format!("{opening} {{").trim_start());
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line("}");
    }

    /// A statement for each `clarith_k` below `count`.
    pub fn for_each(&mut self, count: usize, statement: impl Display) {
        self.line(format!("for (int clarith_k = 0; clarith_k < {count}; clarith_k++) {statement};"));
    }

    /// Makes available the types of float that the kernel `uses`.
    pub fn enable_floats(&mut self, uses: impl Fn(Type) -> bool) {
        if self.spelling == Spelling::OpenCl {
            let optional = [Type::Half, Type::Double].into_iter().filter(|&ty| uses(ty));
            return optional
                .for_each(|ty| self.verbatim(format!("#pragma OPENCL EXTENSION cl_khr_fp{} : enable", ty.bits())));
        }
        let headers = [
            ("fp16", &[Type::Half][..]),
            ("bf16", &[Type::Bf16]),
            ("fp8", &[Type::E4m3, Type::E5m2, Type::E8m0]),
            ("fp4", &[Type::E2m1]),
        ];
        for (header, _) in headers.iter().filter(|(_, types)| types.iter().any(|&ty| uses(ty))) {
            self.verbatim(format!("#include <cuda_{header}.h>"));
        }
        if Type::SMALL_FLOATS.into_iter().any(|ty| ty.bits() == 8 && uses(ty)) {
            self.line("template <class T> __device__ T clarith_with_bits(unsigned char bits) { T x; x.__x = bits; return x; }");
        }
    }

    /// The `body` knows its work-item as `clarith_i`.
    pub fn kernel(&mut self, name: &str, parameters: &[String], body: impl FnOnce(&mut Self)) {
        let (head, parameters) = (self.spelling.language(), parameters.join(",\n        "));
        let head = if head == Language::Cuda { "extern \"C\" __global__" } else { "kernel" };
        self.block(format!("{head} void {name}({parameters})"), |code| match code.spelling {
            Spelling::OpenCl => {
                code.line("size_t clarith_i = get_global_id(0);");
                body(code);
            }
            // Some libraries define their types only in the pass that compiles for the device.
            Spelling::Cuda(_) => {
                code.verbatim("#ifdef __CUDA_ARCH__");
                code.line("size_t clarith_i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;");
                body(code);
                code.verbatim("#endif");
            }
        });
    }

    pub fn finish(self) -> String {
        self.text
    }
}

/// A call for scalars, or for vectors with `width` lanes. In the call, `#` stands for that number, as in `convert_int#(a)`.
pub fn at_width(call: &str, width: usize) -> String {
    call.replace('#', &if width > 1 { width.to_string() } else { String::new() })
}
