//! Expressions of C, printed with the brackets and casts that C needs and no others.

use std::fmt;

use clarith_arith::Type;
use clarith_arith::programs::ValueType;

/// Numbers up to this are written in decimal.
const LARGEST_DECIMAL: i128 = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Precedence {
    /// A name, a call or a subscript.
    Whole,
    Literal(i128),
    Prefixed,
    Infix(&'static str),
    Conditional,
}

#[derive(Clone)]
pub struct CExpr {
    text: String,
    precedence: Precedence,
    /// The type that C gives the text. The value is right even where this differs from the type of the program's node.
    pub value_type: ValueType,
}

impl fmt::Display for CExpr {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

fn suffixed(number: i128, ty: Type) -> String {
    let suffix = match ty {
        Type::Int if number == ty.least() => return "INT_MIN".into(),
        Type::Long if number == ty.least() => return "LONG_MIN".into(),
        Type::Uint => "u",
        Type::Long => "L",
        Type::Ulong => "UL",
        _ => "",
    };
    match number.abs() {
        ..=LARGEST_DECIMAL => format!("{number}{suffix}"),
        magnitude => format!("{}{magnitude:#x}{suffix}", if number < 0 { "-" } else { "" }),
    }
}

impl CExpr {
    pub fn whole(text: impl ToString, value_type: ValueType) -> Self {
        Self { text: text.to_string(), precedence: Precedence::Whole, value_type }
    }

    /// A `size_t`, whose width is the device's own, as a `uint`.
    pub fn size(text: String) -> Self {
        Self { text: format!("(uint){text}"), precedence: Precedence::Prefixed, value_type: ValueType::UINT }
    }

    pub fn call(name: impl fmt::Display, arguments: &[Self], value_type: ValueType) -> Self {
        Self::whole(format!("{name}({})", Self::list(arguments)), value_type)
    }

    pub fn list(expressions: &[Self]) -> String {
        Vec::from_iter(expressions.iter().map(Self::to_string)).join(", ")
    }

    /// An `int`, if it fits one.
    pub fn literal(number: i128, ty: Type) -> Self {
        let ty = if Type::Int.number(number as u64) == number { Type::Int } else { ty };
        Self { text: suffixed(number, ty), precedence: Precedence::Literal(number), value_type: ValueType::scalar(ty) }
    }

    pub fn vector(scalars: &[Self], value_type: ValueType) -> Self {
        Self { text: format!("({value_type})({})", Self::list(scalars)), precedence: Precedence::Prefixed, value_type }
    }

    pub fn swizzled(&self, lanes: &[usize]) -> Self {
        let digits = String::from_iter(lanes.iter().map(|lane| format!("{lane:x}")));
        let vector = self.bracketed_unless(self.precedence == Precedence::Whole);
        Self::whole(format!("{vector}.s{digits}"), ValueType { width: lanes.len(), ..self.value_type })
    }

    fn bracketed_unless(&self, is_clear: bool) -> String {
        if is_clear { self.text.clone() } else { format!("({self})") }
    }

    /// The text, bracketed so that it can be an operand of any operator.
    pub fn operand(&self) -> String {
        self.bracketed_unless(!matches!(self.precedence, Precedence::Infix(_) | Precedence::Conditional))
    }

    /// The same value, with exactly this type.
    pub fn cast(self, ty: Type) -> Self {
        let value_type = self.value_type.of(ty);
        match self.precedence {
            _ if self.value_type == value_type => self,
            _ if value_type.is_vector() => Self::call(format!("convert_{value_type}"), &[self], value_type),
            Precedence::Literal(number) if ty == ty.promoted() => {
                Self { text: suffixed(ty.number(number as u64), ty), value_type, ..self }
            }
            _ => Self { text: format!("({ty}){}", self.operand()), precedence: Precedence::Prefixed, value_type },
        }
    }

    /// The type that an operator takes it at.
    fn promoted(&self) -> Type {
        if self.value_type.is_vector() { self.value_type.ty } else { self.value_type.ty.promoted() }
    }

    /// Casts only if C's promotion would not bring it to `ty`.
    pub fn promoting_to(self, ty: Type) -> Self {
        if self.promoted() == ty { self } else { self.cast(ty) }
    }

    /// Casts only as far as C's usual conversions would not bring both to `ty`.
    pub fn converting_to(pair: [Self; 2], ty: Type) -> [Self; 2] {
        let [left, right] = pair.map(|side| if side.promoted().common(ty) == ty { side } else { side.cast(ty) });
        match right.precedence {
            _ if left.promoted().common(right.promoted()) == ty => [left, right],
            Precedence::Literal(_) => [left, right.cast(ty)],
            _ => [left.cast(ty), right],
        }
    }

    pub fn prefix(symbol: &str, operand: &Self, value_type: ValueType) -> Self {
        // Two minus signs would be a decrement.
        let operand = if operand.text.starts_with('-') { format!("({operand})") } else { operand.operand() };
        Self { text: format!("{symbol}{operand}"), precedence: Precedence::Prefixed, value_type }
    }

    /// Few remember C's table of precedence, so only a chain of one operator goes without brackets.
    pub fn infix(symbol: &'static str, [left, right]: &[Self; 2], value_type: ValueType) -> Self {
        let is_chain = left.precedence == Precedence::Infix(symbol) && ["+", "-", "*", "&", "|", "^"].contains(&symbol);
        let left = if is_chain { left.to_string() } else { left.operand() };
        Self { text: format!("{left} {symbol} {}", right.operand()), precedence: Precedence::Infix(symbol), value_type }
    }

    pub fn conditional(condition: &Self, [then, otherwise]: &[Self; 2]) -> Self {
        let [condition, first, second] =
            [condition, then, otherwise].map(|part| part.bracketed_unless(part.precedence != Precedence::Conditional));
        let value_type = then.value_type.of(then.promoted().common(otherwise.promoted()));
        Self { text: format!("{condition} ? {first} : {second}"), precedence: Precedence::Conditional, value_type }
    }
}
