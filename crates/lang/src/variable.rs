//! How a value is declared, loaded from a buffer and stored in one.

use clarith_arith::{Layout, Type, Value};

use crate::code::SourceWriter;
use crate::passing::{Limbs, Passing};
use crate::spelling::Spelling;

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub passing: Passing,
    /// Lanes of a vector; 1 for a scalar.
    pub width: usize,
    pub spelling: Spelling,
}

impl Variable {
    pub fn new(name: impl ToString, ty: Type, passing: Passing) -> Self {
        let passing = if ty.is_native() { Passing::Whole } else { passing };
        Self { name: name.to_string(), ty, passing, width: 1, spelling: Spelling::OpenCl }
    }

    /// The type of one lane of it, or of one of its limbs.
    pub fn word(&self) -> Type {
        if let Passing::Limbs(limbs) = self.passing { limbs.ty } else { self.ty }
    }

    /// A scalar as its value, or as that of one of its limbs.
    pub fn splat(&self, scalar: String) -> String {
        self.spelling.splat(self.word(), self.width, scalar)
    }

    /// What a buffer of such values is an array of.
    pub fn element(&self) -> String {
        match self.passing {
            _ if self.word().is_native() => self.spelling.type_name(self.word(), 1),
            Passing::Halves => format!("clarith_u{}_wide", self.ty.bits() / 2),
            _ => format!("clarith_{}", self.ty),
        }
    }

    /// Its type, or for an array of limbs the type of one limb.
    pub fn type_name(&self) -> String {
        match self.passing {
            Passing::Whole if self.width > 1 => self.spelling.type_name(self.ty, self.width),
            Passing::Whole | Passing::Halves => self.element(),
            Passing::Limbs(limbs) => format!("clarith_limb{}", limbs.ty.bits()),
            Passing::Lanes => "clarith_lanes".into(),
            Passing::Element => "field_t".into(),
            Passing::ElementLanes => "field_lanes_t".into(),
        }
    }

    /// `None` unless it is an array of limbs.
    pub fn limb_count(&self) -> Option<usize> {
        match self.passing {
            Passing::Limbs(limbs) => Some(self.ty.bits() / limbs.ty.bits()),
            _ => None,
        }
    }

    /// Its limb number `clarith_k`, counted from the least significant. A point's coordinates follow each other.
    pub fn limb(&self) -> String {
        let (Passing::Limbs(Limbs { big_endian: true, .. }), Some(count)) = (self.passing, self.limb_count()) else {
            return format!("{}[clarith_k]", self.name);
        };
        match self.ty {
            Type::Limbs(Layout { limbs, numbers: 2.., .. }) => {
                format!("{}[clarith_k / {limbs} * {limbs} + {} - clarith_k % {limbs}]", self.name, limbs - 1)
            }
            _ => format!("{}[{} - clarith_k]", self.name, count - 1),
        }
    }

    /// Where each lane of limb number `clarith_k` is in `buffer`.
    fn lanes_in(&self, buffer: &str, count: usize) -> impl Iterator<Item = String> {
        let width = self.width;
        (0..width).map(move |lane| format!("{buffer}[{count} * ({width} * clarith_i + {lane}) + clarith_k]"))
    }

    /// The work-item's own value in `buffer`; for limbs, limb number `clarith_k` of that.
    pub fn in_buffer(&self, buffer: &str) -> String {
        let lanes = format!("clarith_lanes_load({buffer} + 8 * clarith_i)");
        match (self.passing, self.limb_count()) {
            (_, Some(count)) if self.width > 1 => {
                self.spelling.vector_of(self.word(), &Vec::from_iter(self.lanes_in(buffer, count)))
            }
            (_, Some(count)) => format!("{buffer}[{count} * clarith_i + clarith_k]"),
            (Passing::Lanes, _) => lanes,
            (Passing::ElementLanes, _) => format!("field_lanes_load({lanes})"),
            (Passing::Element, _) => format!("field_load({buffer}[clarith_i])"),
            _ if self.width > 1 => self.spelling.load(self.ty, self.width, buffer),
            _ => format!("{buffer}[clarith_i]"),
        }
    }

    /// Sets it to `value`, which for limbs is the value of limb number `clarith_k`.
    pub fn assign(&self, code: &mut SourceWriter, value: &str) {
        match self.limb_count() {
            Some(count) => code.for_each(count, format!("{} = {value}", self.limb())),
            None => code.line(format!("{} = {value};", self.name)),
        }
    }

    /// Limbs are aligned so that a call may cast them to a struct of its own.
    pub fn declare(&self, code: &mut SourceWriter, value: &str) {
        let (ty, name) = (self.type_name(), &self.name);
        match self.limb_count() {
            Some(count) => {
                code.line(format!("{ty} {name}[{count}] __attribute__((__aligned__(64)));"));
                self.assign(code, value);
            }
            None => code.line(format!("{ty} {name} = {value};")),
        }
    }

    pub fn store(&self, code: &mut SourceWriter, buffer: &str) {
        let name = &self.name;
        let lanes = |value: &str| format!("clarith_lanes_store({buffer} + 8 * clarith_i, {value});");
        let statement = match (self.passing, self.limb_count()) {
            (_, Some(count)) if self.width > 1 => {
                let store = |(lane, place)| format!("{place} = {}", self.spelling.lane(&self.limb(), lane));
                return code
                    .for_each(count, Vec::from_iter(self.lanes_in(buffer, count).enumerate().map(store)).join(", "));
            }
            (_, Some(count)) => return code.for_each(count, format!("{} = {}", self.in_buffer(buffer), self.limb())),
            (Passing::Lanes, _) => lanes(name),
            (Passing::ElementLanes, _) => lanes(&format!("field_lanes_store({name})")),
            (Passing::Element, _) => format!("{buffer}[clarith_i] = field_store({name});"),
            _ if self.width > 1 => self.spelling.store(self.width, buffer, name, |lane| self.spelling.lane(name, lane)),
            _ => format!("{buffer}[clarith_i] = {name};"),
        };
        code.line(statement);
    }
}

/// A constant of the value's own type. Only a `long` needs a 64-bit literal.
pub fn literal(value: &Value, spelling: Spelling) -> String {
    let suffix = if value.ty.bits() == 64 { "l" } else { "" };
    match value.ty {
        Type::Float => spelling.float_with_bits(value.ty, &format!("{}u", value.hex())),
        Type::Half | Type::Bf16 => spelling.float_with_bits(value.ty, &format!("(ushort){}", value.hex())),
        ty if ty.is_small_float() => spelling.float_with_bits(ty, &format!("(unsigned char){}", value.hex())),
        Type::Double => spelling.float_with_bits(value.ty, &format!("{}ul", value.hex())),
        Type::U512 => format!("(clarith_u512){{{}}}", value.halves().each_ref().map(initialiser).join(", ")),
        Type::Big(_) => format!("(clarith_{}){}", value.ty, initialiser(value)),
        // The least of these has no decimal literal.
        Type::Int | Type::Long if value.number() == value.ty.least().into() => {
            format!("({}){}u{suffix}", value.ty, value.hex())
        }
        Type::Uint | Type::Ulong => format!("{}u{suffix}", value.decimal()),
        _ => format!("{}{suffix}", value.decimal()),
    }
}

fn initialiser(value: &Value) -> String {
    let limbs = Vec::from_iter(value.limbs().into_iter().map(|limb| format!("{limb:#x}u")));
    format!("{{{}}}", if value.bits().is_zero() { "0".into() } else { limbs.join(", ") })
}
