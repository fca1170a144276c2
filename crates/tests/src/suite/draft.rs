//! Writes a first description for a kernel, from its PTX and its declaration. The sizes in it are guesses.

use std::collections::HashMap;

use clarith_arith::Type;
use clarith_lang::Language;
use clarith_ptx::instruction::{Format, Kind};
use clarith_ptx::{KernelParameter, KernelSignature};
use regex::Regex;

/// The threads in the grid, and the elements in each buffer.
const ELEMENTS: u64 = 1024;

/// The sizes that a trial run can settle.
#[derive(Clone, Debug)]
pub struct DraftSizes {
    /// The threads in the grid and in a block, if the kernel uses one axis and does not state its block.
    pub threads: u64,
    pub block: u64,
    /// The lengths of outputs that are known, by their parameters' indices.
    pub lengths: HashMap<usize, usize>,
}

impl DraftSizes {
    /// The likeliest comes first. A kernel may read two elements in each thread, which needs half the threads. But if it
    /// is told a count, it should keep within that whatever the grid.
    pub fn guesses(signature: &KernelSignature) -> Vec<Self> {
        let has_count = signature.parameters.iter().any(|it| !it.is_pointer);
        let grids = if has_count { &[ELEMENTS][..] } else { &[ELEMENTS, ELEMENTS / 2] };
        let in_blocks = |&threads: &u64| {
            let blocks = [256, 128, 64, 32, 512, 1024].into_iter().filter(move |&block| block <= threads);
            blocks.map(move |block| Self { threads, block, lengths: HashMap::new() })
        };
        let is_free = signature.dimensions == 1 && signature.block.is_none();
        grids.iter().flat_map(in_blocks).take(if is_free { usize::MAX } else { 1 }).collect()
    }
}

/// The parameters as the source declares them, if it has the kernel's definition in plain sight.
fn declarations(source: &str, kernel: &str, count: usize) -> Option<Vec<String>> {
    let name = kernel.split('<').next()?.rsplit("::").next()?;
    let source = Regex::new(r"//.*|(?s)/\*.*?\*/").ok()?.replace_all(source, " ");
    let definition = Regex::new(&format!(r"\b{}\s*\(([^(){{}};]*)\)\s*\{{", regex::escape(name))).ok()?;
    let split = |list: &str| Vec::from_iter(list.split(',').map(|it| Vec::from_iter(it.split_whitespace()).join(" ")));
    definition.captures_iter(&source).map(|found| split(&found[1])).find(|parts| parts.len() == count)
}

/// The suite's name for the type in a declaration such as `const unsigned long long *in`.
fn declared_type(declaration: &str) -> Option<String> {
    let words = Vec::from_iter(declaration.split(|it: char| !it.is_alphanumeric() && it != '_'));
    let sign = if words.contains(&"unsigned") { "u" } else { "" };
    let own = Regex::new(r"^(u?(char|short|int|long)|half|float|double)(2|3|4|8|16)?$").ok()?;
    let named = words.iter().find_map(|&word| {
        let sized = word.strip_suffix("_t").and_then(|it| it.split_once("int"));
        Some(match word {
            "__half" | "__half2" => word[2..].into(),
            "__nv_bfloat16" | "nv_bfloat16" => "bf16".into(),
            "bool" => "uchar".into(),
            "size_t" => "ulong".into(),
            "char" | "short" | "int" | "long" => format!("{sign}{word}"),
            _ if own.is_match(word) => word.into(),
            _ => sized.and_then(|(sign, bits)| Type::integer(bits.parse().ok()?, sign.is_empty()))?.to_string(),
        })
    });
    named.or((sign == "u").then(|| "uint".into()))
}

fn type_in_ptx(ty: clarith_ptx::instruction::Type) -> String {
    match ty.kind {
        Kind::Float(Format::F64) => Type::Double,
        Kind::Float(Format::F32) => Type::Float,
        Kind::Float(Format::F16) => Type::Half,
        kind => Type::integer(ty.bits as usize, kind == Kind::Signed).unwrap_or(Type::Uint),
    }
    .to_string()
}

/// `side` is the length of the grid's first axis, which is the guess for an integer. `length` is that of a plain output.
fn argument_lines(
    index: usize,
    parameter: &KernelParameter,
    declaration: Option<&str>,
    side: u64,
    length: u64,
) -> Vec<String> {
    let is_pointer = declaration.is_some_and(|it| it.contains(['*', '['])) || parameter.is_pointer;
    let in_ptx = if is_pointer { parameter.element } else { parameter.ty };
    let Some(ty) =
        declaration.and_then(declared_type).or(in_ptx.map(type_in_ptx)).or(is_pointer.then(|| "uint".into()))
    else {
        let word = Type::integer(8 << (parameter.bytes | 4).trailing_zeros(), false).unwrap_or(Type::Uint);
        let members = (0..parameter.bytes / word.bytes()).map(|member| format!("arg_in: {index}.{member} {word} 1"));
        return [format!("# A struct of {} bytes. Give each of its members, which may be buffers.", parameter.bytes)]
            .into_iter()
            .chain(members)
            .collect();
    };
    let is_float = ["half", "float", "double", "bf16"].iter().any(|it| ty.starts_with(it));
    let buffer = format!("{index} buffer {ty}[{ELEMENTS}]");
    let input = format!("arg_in: {buffer} random {}", if is_float { "-1 1" } else { "0 100" });
    let is_constant =
        declaration.and_then(|it| it.split_once('*')).is_some_and(|(pointee, _)| pointee.contains("const"));
    // A pointer that is only passed on to a function may be used in either way.
    let is_unknown = !parameter.is_read && !parameter.is_written;
    match parameter {
        _ if !is_pointer => {
            let value = if is_float || ty.contains("char") { 1 } else { side };
            let is_vector = ty != "bf16" && ty.ends_with(|it: char| it.is_ascii_digit());
            vec![format!("arg_in: {index} {ty} {}{value}", if is_vector { "repeat " } else { "" })]
        }
        KernelParameter { is_shared: true, .. } => vec![format!("arg_in: {index} local {ty}[{ELEMENTS}]")],
        KernelParameter { is_unused: true, .. } => vec![format!("arg_in: {index} buffer {ty}[1] NULL")],
        _ if is_constant || !(parameter.is_written || is_unknown) => vec![input],
        KernelParameter { is_read: false, is_written: true, .. } => {
            vec![format!("arg_out: {index} buffer {ty}[{length}] simulated")]
        }
        _ => vec![input, format!("arg_out: {buffer} simulated")],
    }
}

/// The `[test]` section for one kernel, which the user calls `name`. `source` is the text of its file.
pub fn draft(
    name: &str,
    signature: &KernelSignature,
    source: &str,
    language: Language,
    &DraftSizes { threads, block, ref lengths }: &DraftSizes,
) -> String {
    let dimensions = signature.dimensions;
    let (mut global, mut local) =
        [([threads, 1, 1], [block, 1, 1]), ([32, 32, 1], [16, 16, 1]), ([16, 8, 8], [8, 4, 4])][dimensions - 1];
    let side = global[0];
    if let Some(block) = signature.block {
        (global, local) = (std::array::from_fn(|axis| global[axis].next_multiple_of(block[axis].max(1))), block);
    }
    let sizes = |[x, y, z]: [u64; 3]| format!("{x} {y} {z}");
    let mut lines = vec!["[test]".into(), format!("name: {name}"), format!("kernel_name: {name}")];
    lines.extend((dimensions > 1).then(|| format!("dimensions: {dimensions}")));
    lines.push(format!("global_size: {}  # all the threads, not the blocks", sizes(global)));
    lines.push(format!("local_size: {}", sizes(local)));
    lines.extend(
        (signature.has_dynamic_shared_memory && language == Language::Cuda)
            .then(|| format!("shared_bytes: {}", 4 * ELEMENTS)),
    );
    let declarations = declarations(source, name, signature.parameters.len()).unwrap_or_default();
    for (index, parameter) in signature.parameters.iter().enumerate() {
        let declaration = declarations.get(index).map(String::as_str);
        let length = lengths.get(&index).map_or(ELEMENTS, |&it| it as u64);
        let mut own = argument_lines(index, parameter, declaration, side, length);
        own[0].extend(declaration.map(|it| format!("  # {it}")));
        lines.extend(own);
    }
    lines.join("\n") + "\n"
}
