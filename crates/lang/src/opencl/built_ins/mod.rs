//! OpenCL C's built-in functions, for the simulator.
//!
//! clang declares the built-ins and leaves them for a driver to define. There are thousands of overloads, so only those
//! that a program calls are written: the name of each says its parameters' types. A function that is not here stays
//! undefined, and the simulator names it if a call reaches it.
//!
//! These definitions share no code with the references that judge them.

mod atomics;
mod groups;
mod lanewise;
mod symbol;
mod whole;

use symbol::Parameter;
pub(crate) use symbol::Signature;

/// clang 15 drops the mask on the count of a 64-bit rotation, so `clarith_opaque` keeps it from recognising one.
const PRELUDE: &str = r#"#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF
static uint clarith_opaque(uint count) { __asm__("" : "+r"(count)); return count; }
"#;
const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// A function's result type, and its statements.
struct Definition {
    result: String,
    body: String,
}

fn returning(result: impl ToString, expression: impl std::fmt::Display) -> Definition {
    Definition { result: result.to_string(), body: format!("return {expression};") }
}

fn doing(body: impl ToString) -> Definition {
    Definition { result: "void".into(), body: body.to_string() }
}

fn declared(parameters: impl Iterator<Item = Parameter>) -> String {
    let declarations = Vec::from_iter(parameters.zip(NAMES).map(|(parameter, name)| format!("{parameter} {name}")));
    if declarations.is_empty() { "void".into() } else { declarations.join(", ") }
}

/// A program in OpenCL C that defines those of the mangled `symbols` that are built-ins.
pub fn definitions<'a>(symbols: impl IntoIterator<Item = &'a str>) -> String {
    let define = |(number, symbol): (usize, &str)| {
        let signature = Signature::of(symbol).filter(|it| it.parameters.len() <= NAMES.len())?;
        let mut helpers = String::new();
        let Definition { result, body } = whole::define(&signature)
            .or_else(|| groups::define(&signature))
            .or_else(|| atomics::define(&signature))
            .or_else(|| lanewise::define(&signature, &format!("lane{number}"), &mut helpers))?;
        let head = format!("{result} function{number}({})", declared(signature.parameters.into_iter()));
        Some(format!("{helpers}{head} __asm__(\"{symbol}\");\n{head} {{ {body} }}\n"))
    };
    let functions = String::from_iter(symbols.into_iter().enumerate().filter_map(define));
    [PRELUDE, &lanewise::math_declarations(), groups::PRELUDE, &functions].concat()
}
