//! What a module's text shows of its kernels' parameters: which are pointers, and what is read and written through them.

use std::collections::{BTreeSet, HashMap};

use crate::decode::type_named;
use crate::instruction::{Kind, Type};
use crate::syntax::{
    self, BlockLimit, Declaration, FunctionText, InstructionText, Operand, ParseError, StateSpace, Statement,
};

/// An address passes through these, from any of their sources.
const ON_ADDRESSES: [&str; 7] = ["mov", "cvta", "add", "sub", "mad", "selp", "cvt"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KernelParameter {
    pub bytes: usize,
    /// `None` for a struct or a vector.
    pub ty: Option<Type>,
    /// It is marked as a pointer, or is used as one.
    pub is_pointer: bool,
    /// The type of an access through it.
    pub element: Option<Type>,
    pub is_read: bool,
    pub is_written: bool,
    /// No instruction names it.
    pub is_unused: bool,
    /// OpenCL C's pointer to `local` memory.
    pub is_shared: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KernelSignature {
    pub symbol: String,
    pub parameters: Vec<KernelParameter>,
    /// The only block that it takes, or else the largest.
    pub block: Option<[u64; 3]>,
    /// How many of the axes x, y and z it looks at.
    pub dimensions: usize,
    pub has_dynamic_shared_memory: bool,
}

pub fn signatures(ptx: &str) -> Result<Vec<KernelSignature>, ParseError> {
    let module = syntax::parse(ptx)?;
    let dynamic = Vec::from_iter(
        module.variables.iter().filter(|it| it.space == StateSpace::Shared && it.is_extern).map(|it| it.name),
    );
    Ok(module
        .functions
        .iter()
        .filter(|it| it.is_kernel && it.body.is_some())
        .map(|it| signature(it, &dynamic))
        .collect())
}

/// For each register, the parameters that an address in it may come from.
fn origins<'a>(kernel: &FunctionText<'a>, instructions: &[&InstructionText<'a>]) -> HashMap<&'a str, BTreeSet<usize>> {
    let mut origins =
        HashMap::from_iter(kernel.parameters.iter().enumerate().map(|(index, it)| (it.name, BTreeSet::from([index]))));
    // A second round follows the addresses that a loop carries back.
    for text in instructions.iter().chain(instructions) {
        let stem = text.stem();
        let is_wide = text.opcode.ends_with("64") || text.opcode.contains(".wide");
        if let [Operand::Name(result, _), sources @ ..] = &text.operands[..]
            && is_wide
            && (text.opcode.starts_with("ld.param") || ON_ADDRESSES.contains(&stem))
        {
            let sources = if stem == "mad" { &sources[sources.len().saturating_sub(1)..] } else { sources };
            let found = Vec::from_iter(
                sources.iter().flat_map(Operand::names).filter_map(|name| origins.get(name)).flatten().copied(),
            );
            origins.entry(result).or_default().extend(found);
        }
    }
    origins
}

fn signature(kernel: &FunctionText, dynamic: &[&str]) -> KernelSignature {
    let instructions = Vec::from_iter(
        kernel.body.iter().flatten().filter_map(|it| if let Statement::Instruction(it) = it { Some(it) } else { None }),
    );
    let names = BTreeSet::from_iter(instructions.iter().flat_map(|it| &it.operands).flat_map(Operand::names));
    let declared = |it: &Declaration| KernelParameter {
        bytes: type_named(it.ty).map_or(0, |ty| ty.register_bits() as usize / 8).saturating_mul(it.elements as usize),
        ty: type_named(it.ty).filter(|_| it.elements == 1),
        is_pointer: it.text.contains(".ptr"),
        is_shared: it.text.contains(".shared"),
        is_unused: !names.contains(it.name),
        ..KernelParameter::default()
    };
    let (mut parameters, origins) =
        (Vec::from_iter(kernel.parameters.iter().map(declared)), origins(kernel, &instructions));
    // LLVM loads and stores plain bits, which are floats if the kernel computes with floats of their width.
    let types = Vec::from_iter(instructions.iter().flat_map(|it| it.opcode.split('.')).filter_map(type_named));
    let as_computed = |ty: Type| {
        types
            .iter()
            .copied()
            .find(|it| ty.kind == Kind::Bits && it.format().is_some() && it.bits == ty.bits)
            .unwrap_or(ty)
    };
    for text in instructions.iter().filter(|it| !it.opcode.contains(".param")) {
        let stem = text.stem();
        let addresses = text.operands.iter().filter(|it| matches!(it, Operand::Address(_))).flat_map(Operand::names);
        for &index in addresses.filter_map(|name| origins.get(name)).flatten() {
            let parameter = &mut parameters[index];
            parameter.is_pointer |= parameter.ty.is_some_and(|it| it.bits == 64);
            parameter.element = parameter.element.or(text.opcode.split('.').find_map(type_named).map(as_computed));
            parameter.is_read |= stem != "st";
            parameter.is_written |= matches!(stem, "st" | "atom" | "red");
            parameter.is_shared |= stem != "cp" && text.opcode.contains(".shared");
        }
    }
    let uses_axis = |axis: &str| ["%tid", "%ctaid"].iter().any(|it| names.contains(&*format!("{it}.{axis}")));
    KernelSignature {
        symbol: kernel.name.into(),
        parameters,
        block: kernel.block_limit.map(|limit| match limit {
            BlockLimit::Exactly(sizes) => sizes,
            BlockLimit::AtMost(most) => [most, 1, 1],
        }),
        dimensions: ["x", "y", "z"].into_iter().rposition(uses_axis).unwrap_or(0) + 1,
        has_dynamic_shared_memory: dynamic.iter().any(|it| names.contains(it)),
    }
}
