//! The types of a check's operands and results, from `--type float` or `--type a=float,b=uchar`.

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;

use clarith_arith::number::BitTest;
use clarith_arith::{Name, Type};

use super::options::Check;
use crate::options::{SetupError, invalid};

/// One item of `--type`.
#[derive(Clone, Copy, Debug)]
pub struct TypeChoice {
    /// Without one, it is the type of every operand that is not named, and the check is made once for each such type.
    name: Option<Name>,
    ty: Type,
}

impl FromStr for TypeChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((name, ty)) = text.split_once('=') else { return Ok(Self { name: None, ty: Type::for_check(text)? }) };
        let name = name.trim().parse().ok().filter(|name| *name != Name::Carry);
        Ok(Self {
            name: Some(name.ok_or("the operands are a to h and m, and the results are r to u")?),
            ty: Type::for_check(ty)?,
        })
    }
}

impl Check {
    /// The types to test, each of them once.
    pub(crate) fn types(&self) -> BTreeSet<Type> {
        let unnamed = BTreeSet::from_iter(self.types.iter().filter(|it| it.name.is_none()).map(|it| it.ty));
        let of_operands = self.types.iter().filter(|it| it.name < Some(Name::R)).map(|it| it.ty);
        if unnamed.is_empty() { [widest(of_operands).unwrap_or_else(|| self.default_type())].into() } else { unnamed }
    }

    /// `u256`, or the least multiple of 64 bits that holds a larger modulus.
    fn default_type(&self) -> Type {
        let modulus = |ty| Self { ty, types: Vec::new(), ..self.clone() }.modulus();
        match (modulus(Type::U256), modulus(Type::WIDEST)) {
            (Ok(_), _) => Type::U256,
            (_, Ok(Some(modulus))) => Type::Big(modulus.bit_len().next_multiple_of(64).max(256) as u16),
            _ => Type::WIDEST,
        }
    }

    pub(crate) fn has_named_types(&self) -> bool {
        self.types.iter().any(|it| it.name.is_some())
    }

    pub(crate) fn named_types(&self) -> BTreeMap<Name, Type> {
        self.types.iter().filter_map(|it| Some((it.name?, it.ty))).collect()
    }

    /// The type in which the formula is read: that of its literals, and of any step that nothing else gives a type.
    pub(crate) fn formula_type(&self) -> Type {
        let mut operands = self.named_types();
        let results = operands.split_off(&Name::R).into_values();
        let own = widest(operands.values().copied().chain([self.ty])).unwrap_or(self.ty);
        let has = |ty| self.ty == ty || operands.values().any(|it| *it == ty);
        match widest(results.filter(|it| !own.is_float() && (it.is_float() || !it.is_native())).chain([own]))
            .unwrap_or(own)
        {
            Type::Half | Type::Bf16 if has(Type::Half) && has(Type::Bf16) => Type::Float,
            ty if ty.is_float() && ty.bits() == 8 => Type::Float,
            ty => ty,
        }
    }

    /// The operands and results whose types do not follow from the formula's.
    pub(super) fn own_types(&self) -> BTreeMap<Name, Type> {
        let mut types = self.named_types();
        if self.ty != self.formula_type() {
            let results = Name::RESULTS.into_iter().filter(|_| !self.has_named_types());
            for name in Name::OPERANDS.into_iter().filter(|&it| it != Name::M || self.modulus.is_none()).chain(results)
            {
                types.entry(name).or_insert(self.ty);
            }
        }
        types
    }

    /// Refuses types that cannot go together.
    pub(super) fn check_types(&self) -> Result<(), SetupError> {
        let (named, types) = (self.named_types(), || self.named_types().into_values().chain([self.ty]));
        if let Some(name) = self.types.iter().find_map(|it| it.name.filter(|name| named[name] != it.ty)) {
            return invalid(format!("--type gives `{name}` two types"));
        }
        if let Some((float, big)) = types().find(|it| it.is_float()).zip(types().find(|it| !it.is_native())) {
            return invalid(format!("--type cannot mix {float} with {big}, since no operation takes both"));
        }
        if types().any(|it| it != self.ty && (!it.is_native() || self.montgomery))
            && (self.montgomery || self.radix.is_some())
        {
            return invalid(
                "--montgomery and --radix need one width for all numbers, so --type must not give them several",
            );
        }
        if self.curve.is_some() && !named.is_empty() {
            return invalid("with --curve, --type is the one width of the coordinates");
        }
        let word = |ty: Type| if ty.is_native() { ty } else { self.limb_type };
        match types()
            .map(word)
            .find(|&it| self.width() > 1 && !self.language().vector_widths(it).contains(&self.width()))
        {
            Some(word) => invalid(format!("{} has no vector of {} lanes of {word}", self.language(), self.width())),
            None => Ok(()),
        }
    }

    /// Refuses a type for a name that the function lacks, and an operand that was left without one.
    pub(super) fn check_names(&self, operands: &[Name], results: &[Name]) -> Result<(), SetupError> {
        let named = self.named_types();
        if let Some(name) = named.keys().find(|it| !operands.contains(it) && !results.contains(it)) {
            return invalid(format!("--type names `{name}`, which the check does not have"));
        }
        let has_default = self.types.iter().any(|it| it.name.is_none()) || named.keys().all(|it| *it >= Name::R);
        match operands.iter().find(|&&it| !has_default && it != Name::M && !named.contains_key(&it)) {
            Some(name) => invalid(format!("--type gives `{name}` no type; add one, as in {name}=float")),
            None => Ok(()),
        }
    }
}

/// Floats come before integers, and the first comes before others as wide.
fn widest(types: impl DoubleEndedIterator<Item = Type>) -> Option<Type> {
    types.rev().max_by_key(|ty| (ty.is_float(), ty.bits()))
}
