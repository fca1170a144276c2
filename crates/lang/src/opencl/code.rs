//! A writer of indented lines and blocks, through which every kernel is written.

use std::fmt::{Display, Write};

use clarith_arith::{Name, Type};

const INDENT: &str = "    ";

/// `a, b, c`.
pub fn list(names: &[Name]) -> String {
    Vec::from_iter(names.iter().map(Name::to_string)).join(", ")
}

#[derive(Default)]
pub struct Code {
    text: String,
    depth: usize,
}

impl Code {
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

    /// Turns on those of `half` and `double` that the kernel `uses`.
    pub fn enable_floats(&mut self, uses: impl Fn(Type) -> bool) {
        for ty in [Type::Half, Type::Double].into_iter().filter(|&ty| uses(ty)) {
            self.verbatim(format!("#pragma OPENCL EXTENSION cl_khr_fp{} : enable", ty.bits()));
        }
    }

    /// The `body` knows its work-item as `clarith_i`.
    pub fn kernel(&mut self, name: &str, parameters: &[String], body: impl FnOnce(&mut Self)) {
        self.block(format!("kernel void {name}({})", parameters.join(",\n        ")), |code| {
            code.line("size_t clarith_i = get_global_id(0);");
            body(code);
        });
    }

    pub fn finish(self) -> String {
        self.text
    }
}
