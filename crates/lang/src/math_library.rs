//! The functions on floats that a language provides: their bounds, and their names in a build without optimisation.

use clarith_arith::Type;
use clarith_arith::ops::{self, Operation};
use clarith_arith::ulp::ErrorBounds;

use crate::opencl::built_ins::Signature;
use crate::{Language, cuda, opencl};

/// CUDA's fast intrinsics, by the operations that they approximate.
const INTRINSICS: [(&str, &str); 11] = [
    ("__expf", "exp"),
    ("__exp10f", "exp10"),
    ("__logf", "log"),
    ("__log2f", "log2"),
    ("__log10f", "log10"),
    ("__sinf", "sin"),
    ("__cosf", "cos"),
    ("__tanf", "tan"),
    ("__tanhf", "tanh"),
    ("__powf", "pow"),
    ("__fdividef", "div"),
];

/// A function of the language that carries out one operation.
#[derive(Clone, Debug)]
pub struct LibraryFunction {
    /// As the source calls it.
    pub name: String,
    pub operation: Operation,
    /// The lanes of each parameter.
    pub widths: Vec<usize>,
    /// It trades accuracy for speed under any build options.
    pub is_fast: bool,
}

impl Language {
    /// Its operations at a type. In OpenCL C those include the kernel library's.
    pub fn operations(self, ty: Type) -> Vec<Operation> {
        match self {
            Self::OpenCl => ops::of_type(ty).collect(),
            Self::Cuda => cuda::operations::of_type(ty).collect(),
        }
    }

    pub fn error_bounds(self) -> ErrorBounds {
        match self {
            Self::OpenCl => opencl::error_bound,
            Self::Cuda => cuda::error_bound,
        }
    }

    /// The function that has this symbol in PTX. `None` unless it takes numbers, and gives one number for each lane.
    pub fn library_function(self, symbol: &str) -> Option<LibraryFunction> {
        let function = if self == Self::OpenCl { in_opencl(symbol) } else { in_cuda(symbol) }?;
        let operation = function.operation;
        // A test or a choice computes nothing, and is better followed inside.
        let computes =
            operation.function().is_some() && !operation.yields_truth() && !operation.name.ends_with("select");
        (computes && operation.further().next().is_none() && !operation.is_in_library).then_some(function)
    }
}

fn in_opencl(symbol: &str) -> Option<LibraryFunction> {
    let Signature { name, parameters } = Signature::of(symbol)?;
    let (ty, widths) = (parameters.first()?.ty, Vec::from_iter(parameters.iter().map(|it| it.width)));
    // The table has `convert_int_sat` for `convert_int4_sat`, and `dot4` for `dot`.
    let listed =
        if name.starts_with("convert_") { name.replace(|it: char| it.is_ascii_digit(), "") } else { name.into() };
    let operation = ops::find(&format!("{name}{}", widths[0]), ty)
        .filter(|it| !it.is_lanewise)
        .or_else(|| ops::find(&listed, ty))?;
    let is_fast = ["native_", "half_", "fast_"].iter().any(|prefix| name.starts_with(prefix));
    parameters.iter().all(|it| it.points_to.is_none()).then(|| LibraryFunction {
        name: name.into(),
        operation,
        widths,
        is_fast,
    })
}

fn in_cuda(symbol: &str) -> Option<LibraryFunction> {
    let intrinsic = INTRINSICS.iter().find(|(name, _)| *name == symbol).and_then(|(_, it)| ops::find(it, Type::Float));
    let named = |name, ty| ops::find(name, ty).filter(|it| cuda::has_function(*it));
    let operation =
        intrinsic.or_else(|| named(symbol, Type::Double)).or_else(|| named(symbol.strip_suffix('f')?, Type::Float))?;
    Some(LibraryFunction {
        name: symbol.into(),
        operation,
        widths: vec![1; operation.operands.len()],
        is_fast: intrinsic.is_some(),
    })
}
