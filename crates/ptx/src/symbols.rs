//! From the name that a user gives a kernel to its symbol in the PTX, which C++ has mangled.

use std::sync::LazyLock;

use cpp_demangle::{DemangleOptions, Symbol};
use regex::Regex;

/// The symbol as the source spells it, without a function's parameters.
pub fn demangled(symbol: &str) -> String {
    let options = DemangleOptions::new().no_params().no_return_type();
    // A plain name such as `d` would be read as a type.
    let name = Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z")).and_then(|it| it.demangle(&options).ok());
    // Numba puts its settings in such tags.
    name.as_deref().and_then(|it| it.split("[abi:").next()).unwrap_or(symbol).into()
}

/// The symbols of the module's kernels.
pub fn kernel_symbols(ptx: &str) -> impl Iterator<Item = &str> {
    static ENTRY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\.entry\s+([\w$]+)").expect("a valid pattern"));
    ENTRY.captures_iter(ptx).filter_map(|found| Some(found.get(1)?.as_str()))
}

/// The variable that holds the address of a template's instance. One instance has many spellings, so the compiler is
/// left to say which symbol is meant.
fn pointer_to(instance: &str) -> String {
    format!("clarith_kernel_{}", String::from_iter(instance.bytes().map(|byte| format!("{byte:02x}"))))
}

/// The CUDA that makes nvcc compile a kernel such as `reduce<float, 256>`. `None` if the name is no template's.
pub fn instantiation(kernel: &str) -> Option<String> {
    kernel.contains('<').then(|| format!("__device__ void *{} = (void *){kernel};\n", pointer_to(kernel)))
}

/// The symbol of the one kernel that has this name, or else the name itself.
pub fn symbol_of(ptx: &str, kernel: &str) -> String {
    let instance = || ptx.split_once(&format!("{} = ", pointer_to(kernel)))?.1.split(';').next();
    let is_meant = |symbol: &&str| {
        let name = demangled(symbol);
        **symbol == *kernel || name == kernel || name.ends_with(&format!("::{kernel}"))
    };
    match (kernel.contains('<').then(instance).flatten(), &Vec::from_iter(kernel_symbols(ptx).filter(is_meant))[..]) {
        (Some(symbol), _) | (_, &[symbol]) => symbol.trim().into(),
        _ => kernel.into(),
    }
}

/// A kernel's name without its namespaces and its template's arguments.
pub fn base_name(kernel: &str) -> &str {
    let qualified = kernel.split_once('<').map_or(kernel, |(name, _)| name);
    qualified.rsplit_once("::").map_or(qualified, |(_, name)| name)
}
