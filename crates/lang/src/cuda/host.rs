//! The `main` of a reproducer in CUDA. It launches the kernel once, and exits with 1 if a result is wrong.

use clarith_arith::Type;

use crate::code::SourceWriter;
use crate::spelling::{IntegerNames, Spelling};

const HELPERS: &str = include_str!("host.cu");
const SPELLING: Spelling = Spelling::Cuda(IntegerNames::Traditional);
const WORDS_IN_LINE: usize = 8;

/// The bytes of some numbers of one type.
pub struct Words {
    pub ty: Type,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy)]
pub struct HostTolerance {
    pub steps: u64,
    pub distance: f64,
    /// This share of the expected value is added to the distance.
    pub share: f64,
}

pub enum HostArgument {
    Value(Words),
    Buffer { contents: Words, expected: Option<(Words, HostTolerance)> },
}

impl Words {
    /// A big integer is written as limbs of 32 bits, and anything else as an unsigned integer of its own width.
    fn word(&self) -> Type {
        Type::integer(self.ty.bits(), false).filter(|it| it.is_native()).unwrap_or(Type::Uint)
    }

    fn declare(&self, name: &str, code: &mut SourceWriter) {
        let hex = |word: &[u8]| {
            format!("{:#x},", word.iter().rev().fold(0, |value: u64, &byte| value << 8 | u64::from(byte)))
        };
        let words = Vec::from_iter(self.bytes.chunks(self.word().bytes()).map(hex));
        code.line(format!("static {} {name}[] = {{", SPELLING.type_name(self.word(), 1)));
        words.chunks(WORDS_IN_LINE).for_each(|line| code.line(format!("    {}", line.join(" "))));
        code.line("};");
    }
}

/// The whole program: the `device_code`, and a `main` that launches its `kernel` in so many `blocks` of `threads`.
pub fn host_program(
    device_code: &str,
    kernel: &str,
    [blocks, threads]: [[u64; 3]; 2],
    shared_bytes: u32,
    arguments: &[HostArgument],
) -> String {
    let mut code = SourceWriter::new(SPELLING);
    code.verbatim(format!(
        "{HELPERS}\n#ifndef CLARITH_CUBIN\n#define main clarith_unused_main\n{device_code}\n#undef main\n#endif\n"
    ));
    code.block("int main()", |code| {
        let (mut pointers, mut comparisons) = (Vec::new(), Vec::new());
        for (index, argument) in arguments.iter().enumerate() {
            let (HostArgument::Value(contents) | HostArgument::Buffer { contents, .. }) = argument;
            let (name, buffer) = (format!("clarith_argument{index}"), format!("clarith_buffer{index}"));
            contents.declare(&name, code);
            let HostArgument::Buffer { expected, .. } = argument else {
                pointers.push(name);
                continue;
            };
            code.line(format!("void *{buffer} = clarith_upload({name}, sizeof {name});"));
            pointers.push(format!("&{buffer}"));
            if let Some((words, HostTolerance { steps, distance, share })) = expected {
                words.declare(&format!("clarith_expected{index}"), code);
                let number = if matches!(words.ty, Type::Float | Type::Double) { words.ty } else { words.word() };
                let [number, word] = [number, words.word()].map(|ty| SPELLING.type_name(ty, 1));
                let operands = format!("{index}, {buffer}, clarith_expected{index}, ({word}){steps}ull, {distance:?}, {share:?}");
                comparisons.push(format!("clarith_wrong += clarith_compare<{number}>({operands});"));
            }
        }
        let [blocks, threads] = [blocks, threads].map(|[x, y, z]| format!("dim3({x}, {y}, {z})"));
        code.line(format!("void *clarith_arguments[] = {{{}}};", pointers.join(", ")));
        code.verbatim("#ifdef CLARITH_CUBIN");
        code.line(format!(r#"const void *clarith_kernel = clarith_load("{kernel}");"#));
        code.verbatim("#else");
        code.line(format!("const void *clarith_kernel = (const void *){kernel};"));
        code.verbatim("#endif");
        if shared_bytes > 0 { code.line(format!("clarith_check(cudaFuncSetAttribute(clarith_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, {shared_bytes}));")); }
code.line(format!("clarith_check(cudaLaunchKernel(clarith_kernel, {blocks}, {threads}, clarith_arguments, {shared_bytes}));"));
        code.line("clarith_check(cudaDeviceSynchronize());");
        code.line("int clarith_wrong = 0;");
        comparisons.iter().for_each(|comparison| code.line(comparison));
        code.line(r#"puts(clarith_wrong ? "wrong" : "right");"#);
        code.line("return clarith_wrong != 0;");
    });
    code.finish()
}
