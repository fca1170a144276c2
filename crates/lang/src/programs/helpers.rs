//! The functions that a random program calls for the operations that its language has no one name for.

use clarith_arith::Type::{self, Double, Float, Ulong};
use clarith_arith::ops::Operation;

use crate::code::SourceWriter;
use crate::spelling::Spelling;
use crate::{Language, cuda};

/// The function of CUDA's that a program calls for an operation, and the type that it returns. One that returns
/// `long long` is left to a helper, since `max` of that and a `long` is ambiguous.
pub(super) fn cuda_function(operation: Operation) -> Option<(String, Type)> {
    cuda::operations::integer_function(operation).filter(|(name, ty)| ty.bits() < 64 || !name.starts_with("__"))
}

pub(super) fn helper_name(operation: Operation) -> String {
    if operation.types.len() == 1 { operation.name.into() } else { format!("{}_{}", operation.name, operation.ty) }
}

/// OpenCL C for an operation on the bits of floats, if OpenCL C too gives it one exact answer.
pub fn floats_in_opencl(operation: Operation) -> Option<String> {
    let (stem, mode) = operation.name.rsplit_once('_').filter(|_| operation.is_on_bits_of_floats())?;
    let (_, rounding) =
        [("rn", "rte"), ("rz", "rtz"), ("ru", "rtp"), ("rd", "rtn")].into_iter().find(|(own, _)| *own == mode)?;
    let own = if operation.ty == Ulong { Double } else { Float };
    let [a, b, c] = ["a", "b", "c"].map(|name| format!("as_{own}({name})"));
    let result = operation.result_type();
    let value = match (stem, stem.split_once('2'), mode) {
        (_, Some((from, to)), _) => {
            let [from_float, to_float] = [from, to].map(|word| ["float", "double"].contains(&word));
            let to = if to_float { to.into() } else { result.to_string() };
            format!("convert_{to}_{rounding}({})", if from_float { &a } else { "a" })
        }
        ("fadd" | "dadd", _, "rn") => format!("{a} + {b}"),
        ("fsub", _, "rn") => format!("{a} - {b}"),
        ("fmul" | "dmul", _, "rn") => format!("{a} * {b}"),
        ("fmaf" | "fma", _, "rn") => format!("fma({a}, {b}, {c})"),
        _ => return None,
    };
    Some(format!("r = as_{result}({value})"))
}

/// The statement of an operation's helper. `None` if it needs none.
fn body(operation: Operation, language: Language) -> Option<String> {
    match language {
        Language::Cuda if operation.is_operator() || cuda_function(operation).is_some() => None,
        Language::Cuda => cuda::operations::call(operation),
        Language::OpenCl => floats_in_opencl(operation).or_else(|| cuda::instructions::statement(operation)),
    }
}

/// What comes before programs that use these `operations`.
pub(super) fn preamble(operations: impl Iterator<Item = Operation>, spelling: Spelling) -> String {
    let (mut code, mut helpers, language) = (SourceWriter::default(), Vec::new(), spelling.language());
    for operation in operations {
        if helpers.iter().all(|(known, _)| *known != operation) {
            helpers.extend(body(operation, language).map(|body| (operation, body)));
        }
    }
    let uses = |word: &str| helpers.iter().any(|(_, body)| body.contains(word));
    if language == Language::Cuda {
        for ty in Type::INTEGERS.into_iter().filter(|ty| !ty.is_signed()) {
            code.line(format!("typedef {} {ty};", spelling.type_name(ty, 1)));
        }
    } else if uses("float") || uses("double") {
        code.enable_floats(|ty| ty == Double && uses("double"));
        code.verbatim("#pragma OPENCL FP_CONTRACT OFF");
    }
    for (operation, body) in &helpers {
        let (name, result) = (helper_name(*operation), spelling.type_name(operation.result_type(), 1));
        let parameters = Vec::from_iter(
            operation.operands.iter().map(|name| format!("{} {name}", spelling.type_name(operation.ty, 1))),
        );
        let qualifier = if language == Language::Cuda { "__device__ " } else { "" };
        code.line(format!("{qualifier}{result} {name}({}) {{ {result} r; {body}; return r; }}", parameters.join(", ")));
    }
    code.finish()
}
