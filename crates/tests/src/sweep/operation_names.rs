//! Which operations `clarith sweep` means by the names and types that it is given. A name may be that of a group.

use clarith_arith::Type;
use clarith_arith::expr::Structure;
use clarith_arith::ops::{self, Operation};
use clarith_lang::cuda;
use clarith_text::quoted;

use crate::options::{SetupError, invalid};

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
enum Group {
    Integers,
    Math,
    Conversions,
    Field,
    All,
}

impl Group {
    fn has(self, operation: Operation) -> bool {
        match self {
            Self::Integers => !operation.ty.is_float() && !operation.needs_field(),
            Self::Math => operation.ty.is_float() && !operation.is_conversion(),
            Self::Conversions => operation.is_conversion(),
            Self::Field => operation.is_modular(),
            Self::All => true,
        }
    }
}

pub fn is_group(name: &str) -> bool {
    name.parse::<Group>().is_ok()
}

/// Every operation of the types, or of the curve.
fn offered(types: &[Type], structure: &Structure) -> Vec<Operation> {
    let every_type = Type::OPERANDS.into_iter().chain(Type::library_widths().filter(|ty| *ty != Type::U256));
    let types = every_type.filter(|ty| if types.is_empty() { Type::OPERANDS.contains(ty) } else { types.contains(ty) });
    match structure {
        Structure::None => types.flat_map(ops::of_type).collect(),
        Structure::Field(_) => types.flat_map(|ty| ops::of_type(ty).chain(ops::of_fields(ty))).collect(),
        Structure::Curve(curve) => ops::on_curve(curve).collect(),
    }
}

/// CUDA's operations of these names or groups, or with no `names` all of them.
pub fn in_cuda(names: &[String], types: &[Type]) -> Result<Vec<Operation>, SetupError> {
    if let Some(ty) = types.iter().find(|ty| !ty.is_native()) {
        return invalid(format!("{ty} is the kernel library's, which is in OpenCL C; leave out --cuda"));
    }
    let types = cuda::operations::types().filter(|ty| types.is_empty() || types.contains(ty));
    let offered = Vec::from_iter(types.flat_map(cuda::operations::of_type));
    let is_named = |name: &String, operation: &Operation| match name.parse::<Group>() {
        Ok(group) => group.has(*operation),
        Err(_) => operation.name.eq_ignore_ascii_case(name.trim_start_matches('_')),
    };
    if let Some(name) = names.iter().find(|name| !offered.iter().any(|it| is_named(name, it))) {
        let help = clarith_text::suggestion(name, offered.iter().map(|it| it.name));
        let help = help.unwrap_or("`clarith list --operations --cuda` names them, with their types".into());
        return invalid(format!("no operation {} in CUDA here; {help}", quoted(name)));
    }
    Ok(offered.into_iter().filter(|it| names.is_empty() || names.iter().any(|name| is_named(name, it))).collect())
}

/// What groups choose from: the device's own operations, and the library's if a big integer type was asked for.
fn in_groups(types: &[Type], structure: &Structure) -> impl Iterator<Item = Operation> {
    let is_meant = |it: &Operation| if it.ty.is_native() { !it.is_in_library } else { !types.is_empty() };
    offered(types, structure).into_iter().filter(is_meant)
}

/// Where no operation is named, all those of the device, the field or the curve are meant.
pub fn unnamed(types: &[Type], structure: &Structure) -> impl Iterator<Item = Operation> {
    in_groups(types, structure).filter(move |it| !matches!(structure, Structure::Field(_)) || Group::Field.has(*it))
}

/// With no types given, `add` means the device's, and `mulmod` the library's.
pub fn named(name: &str, types: &[Type], structure: &Structure) -> Result<Vec<Operation>, SetupError> {
    let group = name.parse::<Group>().ok();
    let has_name = |operation: &Operation| {
        [operation.name].iter().chain(&operation.built_in).any(|it| it.eq_ignore_ascii_case(name))
    };
    let mut found = match group {
        Some(group) => Vec::from_iter(in_groups(types, structure).filter(|it| group.has(*it))),
        None => Vec::from_iter(offered(types, structure).into_iter().filter(has_name)),
    };
    if types.is_empty() && found.iter().any(|it| it.ty.is_native()) {
        found.retain(|it| it.ty.is_native());
    }
    if found.is_empty() && matches!((group, structure), (Some(Group::Field), Structure::None)) {
        return invalid("the group `field` needs a --modulus");
    }
    if found.is_empty() && ops::only_in_cuda().any(|it| has_name(&it)) {
        return invalid(format!("{} is CUDA's; add --cuda", quoted(name)));
    }
    if found.is_empty() {
        let help =
            ops::help_for_unknown(name, &Type::OPERANDS).unwrap_or("`clarith list --operations` names them".into());
        return invalid(format!("no operation {} here; {help}", quoted(name)));
    }
    Ok(found)
}
