//! Common ways to write a carry, a rotation, a minimum and the like. Optimisers look for these and replace
//! them with a few instructions, which is where they go wrong, and random trees would seldom hit on them.

use std::sync::LazyLock;

use super::evaluate::{Evaluation, WorkSize};
use super::numbers;
use super::supported_features::SupportedFeatures;
use super::tree::{Expr, ExprKind, ValueType};
use crate::Type;
use crate::expr::parser::{self, Syntax, SyntaxKind};
use crate::literal::{self, LeadingZero};
use crate::operands::Random;

/// In the calculator's notation, with C's conversions. Each name is the same throughout an idiom:
///
/// - `a`, `b` and `c` are any expressions; `w` is their width in bits;
/// - `j` and `k` are literal counts below that width, and `p` and `q` counts of whole bytes;
/// - `d` is a literal divisor, and `m` and `n` are literals at which integers often go wrong.
///
/// `own`, `wide`, `narrow`, `signed` and `unsigned` are casts.
const TEXTS: &[&str] = &[
    // Carries and borrows.
    "own(a + b) < a",
    "a + b + (own(a + b) < b)",
    "c + (own(a + b) < a)",
    "c - (a < b)",
    "a - b - (c != 0)",
    "(wide(a) + wide(b)) >> w",
    "(wide(a) - wide(b)) >> w",
    "(wide(a) + wide(b) + wide(c & 1)) >> k",
    "((a & b) | ((a | b) & ~(a + b))) >> (w - 1)",
    "signed(xor(a, a + b) & xor(b, a + b)) < 0",
    // Products and scaled sums.
    "(wide(a) * wide(b)) >> w",
    "wide(a) * wide(b) + wide(c)",
    "(wide(a) * wide(m)) >> k",
    "wide(narrow(a)) * wide(narrow(b)) + c",
    "own(narrow(a)) * own(narrow(b))",
    "a * b + c",
    "c - a * b",
    "a * d + b",
    "(a << k) + b",
    "(a >> k) + b",
    "(a << j) - (b >> k)",
    "a + a + b",
    // Rotates and funnel shifts.
    "(a << k) | (a >> (w - k))",
    "(a << k) | (b >> (w - k))",
    "(a << k) + (unsigned(b) >> (w - k))",
    "(a << (b & (w - 1))) | (a >> (-b & (w - 1)))",
    "(a << c) | (b >> (w - c))",
    "(a << c) | (b >> 1 >> ~c)",
    "((wide(a) << w) | wide(unsigned(b))) >> k",
    "((wide(a) << w) | wide(unsigned(b))) >> (c & (w - 1))",
    // Masks and fields.
    "(a >> j) & ((1 << k) - 1)",
    "(a >> b) & ((1 << c) - 1)",
    "own(a << j) >> k",
    "(a >> j) << k",
    "(a & m) | (b & ~m)",
    "(a & m) | ((b << k) & n)",
    "(a & c) | (b & ~c)",
    "xor(a, xor(a, b) & c)",
    "(a & b) | (a & c) | (b & c)",
    "a & (a - 1)",
    "a & -a",
    "a & -(b < c)",
    "(a & (1 << k)) != 0",
    "(signed(a) >> (w - 1)) & b",
    // Bytes.
    "((a >> p) & 255) << q",
    "(((a >> p) & 255) << q) | (b & ~(255 << q))",
    "(a << p) | (b >> q)",
    "((a >> p) & m) | ((b << q) & ~m)",
    "((a & 255) << 8) | ((a >> 8) & 255)",
    "(a << 24) | ((a & 0xff00) << 8) | ((a >> 8) & 0xff00) | ((a >> 24) & 255)",
    "(a & 255) * (b & 255) + ((a >> 8) & 255) * ((b >> 8) & 255)",
    // Division by constants.
    "a / d",
    "a % d",
    "a % d == 0",
    "a - a / d * d",
    "(a + d - 1) / d",
    "a / (1 << k)",
    "a % (1 << k)",
    "(a & m) / ((b & n) | 1)",
    // Conditions that are a minimum, a magnitude, a sign, an average or a saturation.
    "a < b ? a : b",
    "a >= b ? a : b",
    "a > m ? m : a",
    "a < m ? m : a > n ? n : a",
    "signed(a) < 0 ? -a : a",
    "signed(a) > 0 ? -a : a",
    "a > b ? a - b : b - a",
    "xor(a, signed(a) >> (w - 1)) - (signed(a) >> (w - 1))",
    "(a > b) - (a < b)",
    "a > b ? a - b : 0",
    "own(a + b) < a ? -1 : a + b",
    "a >= m ? a - m : a",
    "a >= m && a <= n",
    "(a & b) + (xor(a, b) >> 1)",
    "(wide(a) + wide(b) + 1) >> 1",
    // Narrowing, then widening.
    "own(narrow(a))",
    "own(signed(narrow(a + b)))",
    "own(unsigned(narrow(a >> k)))",
    "wide(signed(a)) + wide(unsigned(b))",
    "narrow(a) == a",
    // Signs and widths mixed around one value.
    "wide(signed(a) >> (w - 1)) + b",
    "wide(unsigned(a) >> (w - 1)) - b",
    "wide(unsigned(a)) - wide(signed(a))",
    "own(-a) < a",
    "signed(a) > m ? m : unsigned(a)",
    "xor(a & ((1 << k) * 2 - 1), 1 << k) - (1 << k)",
];

#[derive(Debug)]
pub struct Idiom(Syntax);

pub static IDIOMS: LazyLock<Vec<Idiom>> =
    LazyLock::new(|| TEXTS.iter().map(|text| Idiom(parser::parse(text).expect("a well-formed idiom"))).collect());

/// Supplies the expressions that stand for `a`, `b` and `c`. They may hold idioms in their turn.
pub(super) trait Subexpressions {
    fn expression(&mut self, value_type: ValueType, depth: usize) -> Expr;

    fn random(&mut self) -> &mut Random;
}

impl Idiom {
    /// `None` if the idiom needs a type or an operation that is not supported.
    pub(super) fn instance(
        &self,
        value_type: ValueType,
        depth: usize,
        supported: &SupportedFeatures,
        generator: &mut dyn Subexpressions,
    ) -> Option<Expr> {
        Instance { value_type, depth, supported, generator, named: Vec::new() }.build(&self.0)
    }
}

struct Instance<'a> {
    value_type: ValueType,
    depth: usize,
    supported: &'a SupportedFeatures,
    generator: &'a mut dyn Subexpressions,
    /// What each name has been drawn as.
    named: Vec<(String, Expr)>,
}

impl Instance<'_> {
    fn build(&mut self, syntax: &Syntax) -> Option<Expr> {
        match &syntax.kind {
            SyntaxKind::Number(text) => {
                let number = literal::integer(text, LeadingZero::Decimal).ok()?.number;
                Some(self.literal(number.try_into().ok()?))
            }
            SyntaxKind::Name(name) => {
                if let Some((_, known)) = self.named.iter().find(|(known, _)| known == name) {
                    return Some(known.clone());
                }
                let drawn = self.draw(name);
                self.named.push((name.clone(), drawn.clone()));
                Some(drawn)
            }
            SyntaxKind::Call { name, arguments, .. } => {
                let arguments = arguments.iter().map(|argument| self.build(argument)).collect::<Option<_>>()?;
                self.call(name, arguments)
            }
            SyntaxKind::Choice(children) => {
                let [condition, then, otherwise] = children.each_ref().map(|child| self.build(child));
                let (then, otherwise) = (then?, otherwise?);
                let ty = common_type(&[then.clone(), otherwise.clone()]);
                self.choice(condition?, then.cast(ty), otherwise.cast(ty))
            }
        }
    }

    /// Vectors choose lane by lane, with `select`.
    fn choice(&self, condition: Expr, then: Expr, otherwise: Expr) -> Option<Expr> {
        let value_type = then.value_type;
        Some(match value_type.is_vector() {
            true => Expr::apply(self.supported.operation("select", value_type.ty)?, vec![otherwise, then, condition]),
            false => Expr { value_type, kind: ExprKind::Choice, children: vec![condition, then, otherwise] },
        })
    }

    fn literal(&self, number: i128) -> Expr {
        Expr::literal(self.value_type.of(promoted(self.value_type)), number)
    }

    fn draw(&mut self, name: &str) -> Expr {
        let (ty, random) = (self.value_type.ty, self.generator.random());
        let number = match name {
            "w" => ty.bits() as i128,
            "j" | "k" => numbers::shift_count(ty, random),
            "p" | "q" => 8 * random.below(ty.bytes()) as i128,
            "d" => numbers::divisor(ty, random),
            "m" | "n" => numbers::hard(ty, random),
            _ => {
                let depth = random.below(self.depth + 1);
                return self.generator.expression(self.value_type, depth);
            }
        };
        self.literal(number)
    }

    fn call(&mut self, name: &str, mut arguments: Vec<Expr>) -> Option<Expr> {
        let supported = self.supported;
        let ty = arguments[0].value_type.ty;
        let allowed = |bits, signed| Type::integer(bits, signed).filter(|ty| supported.types.contains(ty));
        let cast_to = match name {
            "own" => self.value_type.ty,
            "wide" => allowed(2 * ty.bits(), ty.is_signed())?,
            "narrow" => allowed(ty.bits() >> self.generator.random().between(1, 2), ty.is_signed())?,
            "signed" => Type::integer(ty.bits(), true)?,
            "unsigned" => Type::integer(ty.bits(), false)?,
            "shl" | "shr" => return self.apply(name, promoted(arguments[0].value_type), arguments),
            _ => return self.apply(name, common_type(&arguments), arguments),
        };
        Some(arguments.remove(0).cast(cast_to))
    }

    /// Arithmetic on literals alone is folded, as a programmer would have written it.
    fn apply(&self, name: &str, ty: Type, arguments: Vec<Expr>) -> Option<Expr> {
        let applied = Expr::apply(self.supported.operation(name, ty)?, arguments);
        if !applied.children.iter().all(|child| matches!(child.kind, ExprKind::Literal(_))) {
            return Some(applied);
        }
        let evaluation = Evaluation::of(&applied, &[], WorkSize::SINGLE);
        evaluation.is_defined[0].then(|| Expr::literal(applied.value_type, evaluation.result()[0]))
    }
}

fn promoted(value_type: ValueType) -> Type {
    if value_type.is_vector() { value_type.ty } else { value_type.ty.promoted() }
}

fn common_type(arguments: &[Expr]) -> Type {
    arguments.iter().map(|argument| promoted(argument.value_type)).reduce(Type::common).unwrap_or(Type::Int)
}
