//! Which operations `clarith sweep` means by the names and types that it is given. A name may be that of a group.

use clarith_arith::Type;
use clarith_arith::expr::Structure;
use clarith_arith::extensions::Extension;
use clarith_arith::ops::{self, Operation};
use clarith_lang::{Language, cuda};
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
            Self::Field => operation.is_modular() || operation.extension.is_some(),
            Self::All => true,
        }
    }
}

pub fn is_group(name: &str) -> bool {
    name.parse::<Group>().is_ok()
}

/// What the names are looked up in.
pub struct Catalogue<'a> {
    pub language: Language,
    /// All of the language's own, if this is empty.
    pub types: &'a [Type],
    pub structure: &'a Structure,
    pub extension: Option<&'static Extension>,
}

impl Catalogue<'_> {
    /// Every operation of the types, or of the curve or the extension.
    fn offered(&self) -> Vec<Operation> {
        let own_types = match self.language {
            Language::OpenCl => Vec::from_iter(Type::OPERANDS.into_iter().filter(|ty| ty.is_native())),
            Language::Cuda => cuda::operations::types().collect(),
        };
        let is_meant =
            |ty: &Type| self.types.contains(ty) || (self.types.is_empty() && (ty.is_native() || *ty == Type::U256));
        let widths = [Type::U256].into_iter().chain(Type::library_widths().filter(|ty| *ty != Type::U256));
        let types = own_types.into_iter().chain(widths).filter(is_meant);
        match (self.structure, self.extension) {
            (_, Some(extension)) => ops::in_extension(extension).collect(),
            (Structure::None, _) => types.flat_map(|ty| self.of_type(ty)).collect(),
            (Structure::Field(_), _) => {
                types.flat_map(|ty| self.of_type(ty).into_iter().chain(ops::of_fields(ty))).collect()
            }
            (Structure::Curve(curve), _) => ops::on_curve(curve).collect(),
        }
    }

    fn of_type(&self, ty: Type) -> Vec<Operation> {
        match self.language {
            Language::OpenCl => ops::of_type(ty).collect(),
            Language::Cuda => {
                let of_library = ops::of_type(ty).filter(|it| cuda::operations::is_librarys(*it));
                cuda::operations::of_type(ty).chain(of_library).collect()
            }
        }
    }

    /// What groups choose from: the device's own operations, and the library's if a big integer type was asked for.
    fn in_groups(&self) -> impl Iterator<Item = Operation> {
        let is_meant = |it: &Operation| if it.ty.is_native() { !it.is_in_library } else { !self.types.is_empty() };
        self.offered().into_iter().filter(is_meant)
    }

    /// Where no operation is named, all those of the device, the field or the curve are meant.
    pub fn unnamed(&self) -> impl Iterator<Item = Operation> {
        self.in_groups().filter(|it| !matches!(self.structure, Structure::Field(_)) || Group::Field.has(*it))
    }

    /// With no types given, `add` means the device's, and `mulmod` the library's.
    pub fn named(&self, name: &str) -> Result<Vec<Operation>, SetupError> {
        let group = name.parse::<Group>().ok();
        let bare = if self.language == Language::Cuda { name.trim_start_matches('_') } else { name };
        let has_name = |operation: &Operation| {
            [operation.name].iter().chain(&operation.built_in).any(|it| it.eq_ignore_ascii_case(bare))
        };
        let mut found = match group {
            Some(group) => Vec::from_iter(self.in_groups().filter(|it| group.has(*it))),
            None => Vec::from_iter(self.offered().into_iter().filter(has_name)),
        };
        if self.types.is_empty() && found.iter().any(|it| it.ty.is_native()) {
            found.retain(|it| it.ty.is_native());
        }
        if !found.is_empty() {
            return Ok(found);
        }
        if matches!((group, self.structure), (Some(Group::Field), Structure::None)) {
            return invalid("the group `field` needs a --modulus");
        }
        match self.language {
            Language::OpenCl if ops::only_in_cuda().any(|it| has_name(&it)) => {
                invalid(format!("{} is CUDA's; add --cuda", quoted(name)))
            }
            Language::OpenCl => {
                let help = ops::help_for_unknown(name, &Type::OPERANDS);
                let help = help.unwrap_or("`clarith list --operations` names them".into());
                invalid(format!("no operation {} here; {help}", quoted(name)))
            }
            Language::Cuda => {
                let help = clarith_text::suggestion(name, self.offered().iter().map(|it| it.name));
                let help = help.unwrap_or("`clarith list --operations --cuda` names them, with their types".into());
                invalid(format!("no operation {} in CUDA here; {help}", quoted(name)))
            }
        }
    }
}
