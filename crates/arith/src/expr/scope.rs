//! The context in which an expression is typed: its type, its names, and whether it is in a field or on a curve.

use std::collections::BTreeMap;

use super::{Node, Term};
use crate::curves::Curve;
use crate::number::BitTest;
use crate::{IBig, Name, Type, Value};

/// What an expression's literals and names mean.
#[derive(Clone, Debug)]
pub struct Scope {
    pub ty: Type,
    /// Whether `a` to `h` and `m` are operands.
    pub has_operands: bool,
    /// Whether operations are on unbounded integers, where they have a meaning there.
    pub is_exact: bool,
    /// Whether the operands are lanes of vectors, which are not promoted.
    pub in_vector: bool,
    pub variables: BTreeMap<String, Value>,
    /// The operands and results that have been given a type of their own.
    pub types: BTreeMap<Name, Type>,
    pub structure: Structure,
}

/// The algebraic structure in which operators are interpreted.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Structure {
    #[default]
    None,
    /// Residues of this odd modulus.
    Field(IBig),
    /// Scalars, beside these points.
    Curve(&'static Curve),
}

impl Structure {
    /// The error says why no field has this modulus.
    pub fn check_modulus(modulus: &IBig) -> Result<(), String> {
        match modulus.bit(0) && *modulus > IBig::ONE {
            true => Ok(()),
            false => Err(format!("a field's modulus must be odd and above 1, which {modulus} is not")),
        }
    }

    /// The names that the structure defines.
    pub fn names(&self) -> &'static [&'static str] {
        match self {
            Self::None => &[],
            Self::Field(_) => &["m"],
            Self::Curve(_) => &["G", "O", "n"],
        }
    }
}

impl Scope {
    pub fn new(ty: Type) -> Self {
        Self {
            ty,
            has_operands: false,
            is_exact: false,
            in_vector: false,
            variables: BTreeMap::new(),
            types: BTreeMap::new(),
            structure: Structure::None,
        }
    }

    pub fn with_operands(ty: Type) -> Self {
        Self { has_operands: true, ..Self::new(ty) }
    }

    /// A scope for the calculator. The error says why the type or the modulus does not suit the structure.
    pub fn within(structure: Structure, ty: Option<Type>) -> Result<Self, String> {
        let own = match &structure {
            Structure::None => ty.unwrap_or(Type::U256),
            Structure::Field(modulus) => {
                Structure::check_modulus(modulus)?;
                Type::holding(modulus)
            }
            Structure::Curve(curve) => curve.scalar_type(),
        };
        match ty.filter(|ty| *ty != own) {
            Some(ty) => Err(format!("numbers here are {own}, not {ty}; leave out --type")),
            None => Ok(Self { structure, ..Self::new(own) }),
        }
    }

    pub(super) fn operand(&self, name: &str) -> Option<Name> {
        name.parse().ok().filter(|name| self.has_operands && Name::OPERANDS.contains(name))
    }

    /// The type in which arithmetic takes a variable of type `own`. No language has arithmetic on 8-bit floats, or
    /// between a `half` and a `bf16`, so those become `float`. Beside a big integer, every integer becomes one.
    pub(super) fn widened(&self, own: Type) -> Type {
        let has = |ty| self.types.values().any(|it| *it == ty) || self.ty == ty;
        match own {
            _ if own.is_float() && own.bits() == 8 => Type::Float,
            Type::Half | Type::Bf16 if has(Type::Half) && has(Type::Bf16) && self.ty.bits() > 16 => Type::Float,
            _ if !self.ty.is_native() && !self.is_exact => self.ty,
            _ => own,
        }
    }

    /// Whether the node is an operand that takes the type of its place, such as an `int` in `ldexp(a, b)`.
    pub(super) fn has_open_type(&self, node: &Node) -> bool {
        matches!(node.term, Term::Operand(name) if !self.types.contains_key(&name))
    }

    pub(super) fn number_type(&self) -> Type {
        if self.is_exact && !self.ty.is_float() { Type::Unbounded } else { self.ty }
    }
}
