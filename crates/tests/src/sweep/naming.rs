//! Which operations a sweep means by its names and types.

use clarith_arith::Type;
use clarith_arith::ops::{self, Operation};
use clarith_text::quoted;

use super::SetupError;

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
enum Group {
    Integers,
    Math,
    Conversions,
    All,
}

impl Group {
    fn has(self, operation: Operation) -> bool {
        match self {
            Self::Integers => !operation.ty.is_float() && (operation.is_usual || !operation.is_conversion()),
            Self::Math => operation.ty.is_float() && !operation.is_conversion(),
            Self::Conversions => operation.is_conversion(),
            Self::All => true,
        }
    }
}

/// Those of the device, and of `u256` the library's.
fn at(types: &[Type]) -> impl Iterator<Item = Operation> {
    let is_meant = move |ty: &Type| if types.is_empty() { ty.is_native() } else { types.contains(ty) };
    Type::OPERANDS
        .into_iter()
        .filter(is_meant)
        .flat_map(ops::of_type)
        .filter(|it| !it.ty.is_native() || it.header.is_none())
}

/// The usual ones. `half` and `double` have none, so whoever names those types gets all of theirs.
pub fn unnamed(types: &[Type]) -> impl Iterator<Item = Operation> {
    at(types).filter(|it| it.is_usual || (!types.is_empty() && matches!(it.ty, Type::Half | Type::Double)))
}

/// With no types given, `add` means the device's on integers, and `mulmod` the library's.
pub fn named(name: &str, types: &[Type]) -> Result<Vec<Operation>, SetupError> {
    let group = name.parse::<Group>().ok();
    let has_name = |operation: &Operation| {
        [operation.name].iter().chain(&operation.built_in).any(|it| it.eq_ignore_ascii_case(name))
    };
    let mut found = match (group, if types.is_empty() { &Type::OPERANDS } else { types }) {
        (Some(group), _) => Vec::from_iter(at(types).filter(|it| group.has(*it))),
        (None, types) => Vec::from_iter(types.iter().copied().flat_map(ops::of_type).filter(has_name)),
    };
    if types.is_empty() && group.is_none() {
        for is_preferred in [|it: &Operation| it.ty.is_native(), |it: &Operation| it.is_usual] {
            if found.iter().any(is_preferred) {
                found.retain(is_preferred);
            }
        }
    }
    if found.is_empty() {
        let help =
            ops::help_for_unknown(name, &Type::OPERANDS).unwrap_or("`clarith list --operations` names them".into());
        return Err(SetupError::Unfit(format!("no operation {} here; {help}", quoted(name))));
    }
    Ok(found)
}
