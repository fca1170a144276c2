//! Making a reproducer's result canonical.
//!
//! Several results may be right: any NaN, any residue under `--unreduced`, any scaling of a point. A reproducer is
//! run by a tool that only compares bits, so its kernel replaces each right result with the one that the oracle
//! calls canonical. `canonical.h` has the slow, plain arithmetic for that.

use clarith_arith::curves::{Coordinates, PointSpec};
use clarith_arith::float::Format;
use clarith_arith::number::BitTest;
use clarith_arith::{Equivalence, IBig, Layout, Modulus, Name, Radix, ResultRange, Type, Value};

use super::variables::{buffer, parameter_name};
use crate::code::SourceWriter;
use crate::harness::{Invocation, Parameter};
use crate::spelling::Spelling;
use crate::variable::{Variable, literal};

const ARITHMETIC: &str = include_str!("canonical.h");

/// How a result's numbers lie in its buffer.
fn layout(invocation: &Invocation, ty: Type) -> Layout {
    match ty {
        Type::Limbs(layout) => layout,
        Type::Big(_) => invocation.spec.contract.storage.layout(ty),
        _ => Layout::new(ty, Radix::whole(ty.bits()), ty.bits()),
    }
}

/// The 32-bit words of a `clarith_number`: room for any result, its sign, and what a step may add.
fn words(invocation: &Invocation) -> usize {
    let numbers = invocation.results().map(|(_, result)| layout(invocation, result.ty));
    let bits = numbers.map(|it| usize::from(it.word_bits) * usize::from(it.limbs)).max().unwrap_or(0);
    bits.div_ceil(32) + 3
}

/// Writes the functions that [`store`] needs, if it needs any.
pub(super) fn define(invocation: &Invocation, code: &mut SourceWriter) {
    let needs_numbers =
        |equivalence: &Equivalence| matches!(equivalence, Equivalence::Residue { .. } | Equivalence::Point(..));
    if let Some(postcondition) =
        invocation.spec.postconditions().iter().find(|postcondition| needs_numbers(&postcondition.equivalence))
    {
        let (_, result) =
            invocation.results().find(|(name, _)| *name == postcondition.name).expect("a result of the spec");
        let layout = layout(invocation, result.ty);
        let (numerator, denominator) = layout.radix.fraction();
        let spelling = invocation.spelling;
        let (limb, function) =
            (spelling.type_name(layout.word(), 1), if spelling == Spelling::OpenCl { "" } else { "__device__" });
        code.verbatim(format!("#define CLARITH_FUNCTION {function}\n#define CLARITH_GLOBAL {}", spelling.global()));
        code.verbatim(format!("#define CLARITH_LIMB {limb}\n#define CLARITH_WORDS {}", words(invocation)));
        code.verbatim(format!(
            "#define CLARITH_START(limb) (((limb) * {numerator} + {}) / {denominator})",
            denominator - 1
        ));
        code.verbatim(ARITHMETIC);
    }
}

/// The head of a loop over the work-item's rows, which are `clarith_row`.
fn each_row(lanes: usize) -> String {
    format!(
        "for (size_t clarith_row = {lanes} * clarith_i; clarith_row < {lanes} * clarith_i + {lanes}; clarith_row++)"
    )
}

pub(super) fn store(invocation: &Invocation, name: Name, result: &Variable, has_ranges: bool, code: &mut SourceWriter) {
    let (equivalence, spelling) = (&invocation.spec.postcondition(name).equivalence, invocation.spelling);
    let stored = format!("{}[clarith_row]", buffer(name));
    result.store(code, &buffer(name));
    let judged = invocation.spec.postcondition(name).reference.ty;
    let bits = |value: &str| spelling.bits_of_float(result.ty, value);
    if let Some(word) = Type::integer(result.ty.bits(), false).filter(|_| judged.is_float()) {
        // Through the bits, which no option for fast math may second-guess.
        let format = Format::of(judged);
        let constant = |bits: u64| format!("({}){}", spelling.type_name(word, 1), Value::new(word, bits).hex());
        let magnitude = format!("({} & {})", bits(&stored), constant(format.sign() - 1));
        let last_number = if format.has_infinity() { format.infinity() } else { format.last_finite() };
        let zero = invocation.ignores_zero_sign.then_some(("==", 0, 0));
        code.block(each_row(result.width), |code| {
            for (relation, limit, replacement) in [(">", last_number, format.nan())].into_iter().chain(zero) {
                let replacement = if result.ty.is_float() {
                    spelling.float_with_bits(result.ty, &constant(replacement))
                } else {
                    constant(replacement)
                };
                code.line(format!("if ({magnitude} {relation} {}) {stored} = {replacement};", constant(limit)));
            }
        });
    } else if let Equivalence::Boolean = equivalence {
        code.line(format!("{} {stored} = {stored} != 0;", each_row(result.width)));
    }
    if has_ranges {
        code.line("// Any result that is allowed counts as the nearest one.");
        code.block(each_row(result.width), |code| {
            code.line(format!(
                "{}const {} *clarith_range = {} + 3 * clarith_row;",
                spelling.global(),
                result.element(),
                parameter_name(Parameter::Range(name))
            ));
            // Small floats and codes are put in order by their bits, since they have no comparisons of their own.
            let has_order = judged == result.ty && !judged.is_small_float() || !judged.is_float();
            let (sign, size) = (Format::of(judged).sign(), Format::of(judged).sign() - 1);
            let rank = |value: &str| match has_order {
                true => value.into(),
                false => format!("({0} & {sign} ? -({0} & {size}) : {0})", bits(value)),
            };
            let [least, own, greatest] = ["clarith_range[0]", &stored, "clarith_range[2]"].map(rank);
            code.line(format!("if ({least} <= {own} && {own} <= {greatest}) {stored} = clarith_range[1];"));
        });
    }

    let (Equivalence::Residue { range, .. } | Equivalence::Point(_, range)) = equivalence else {
        return;
    };
    code.block(each_row(result.width), |code| {
        Canonicaliser { invocation, layout: layout(invocation, result.ty), code }.rewrite(name, equivalence, range);
    });
}

/// Replaces the result in row `clarith_row` of its buffer.
struct Canonicaliser<'a> {
    invocation: &'a Invocation<'a>,
    layout: Layout,
    code: &'a mut SourceWriter,
}

impl Canonicaliser<'_> {
    fn constant(&mut self, name: &str, number: &IBig) {
        let limbs = Value::new(Type::Big(number.bit_len().max(1) as u16), number.clone()).limbs();
        let limbs = Vec::from_iter(limbs.iter().map(|limb| format!("{limb:#x}u"))).join(", ");
        self.code.line(format!("const clarith_number {name} = {{{{{limbs}}}}};"));
    }

    fn rewrite(&mut self, name: Name, equivalence: &Equivalence, range: &ResultRange) {
        let Layout { limbs, numbers, .. } = self.layout;
        let count = usize::from(limbs) * usize::from(numbers);
        self.code
            .line(format!("CLARITH_GLOBAL CLARITH_LIMB *clarith_result = {} + {count} * clarith_row;", buffer(name)));
        if let Equivalence::Point(points, _) = equivalence
            && points.infinity_has_arbitrary_xy()
        {
            self.constant("clarith_prime", &points.curve.prime);
            let z = format!("clarith_residue(clarith_read(clarith_result + 2 * {limbs}, {limbs}), clarith_prime)");
            self.code.block(format!("if (clarith_is_zero({z}))"), |code| {
                code.for_each(2 * usize::from(limbs), "clarith_result[clarith_k] = 0");
            });
        }
        self.code.line(format!("clarith_number clarith_x[{numbers}];"));
        self.code.for_each(
            numbers.into(),
            format!("clarith_x[clarith_k] = clarith_read(clarith_result + {limbs} * clarith_k, {limbs})"),
        );
        self.check_range(range);
        self.check_limbs(name, count);

        match equivalence {
            Equivalence::Point(points, _) => self.make_affine(points),
            Equivalence::Residue { modulus: Modulus::Fixed(modulus), .. } => self.constant("clarith_modulus", modulus),
            _ => {
                let limbs = layout(self.invocation, self.invocation.spec.formula.ty).limbs;
                let read = format!("clarith_read({} + {limbs} * clarith_row, {limbs})", buffer(Name::M));
                self.code.line(format!("clarith_number clarith_modulus = clarith_magnitude({read});"));
            }
        }
        if numbers == 1 {
            self.code.line(
                "if (!clarith_is_zero(clarith_modulus)) clarith_x[0] = clarith_residue(clarith_x[0], clarith_modulus);",
            );
        }
        self.code.for_each(numbers.into(), "if (!clarith_is_sound) clarith_x[clarith_k] = clarith_small(-1)");
        self.code.for_each(
            numbers.into(),
            format!("clarith_write(clarith_result + {limbs} * clarith_k, {limbs}, clarith_x[clarith_k])"),
        );
    }

    fn check_range(&mut self, range: &ResultRange) {
        self.code.line("bool clarith_is_sound = true;");
        let (bound, number) = match range {
            ResultRange::Anywhere => return,
            ResultRange::Below(bound) => (bound, "clarith_x[clarith_k]"),
            ResultRange::Within(bound) => (bound, "clarith_magnitude(clarith_x[clarith_k])"),
        };
        if bound.bit_len() < 32 * words(self.invocation) - 1 {
            self.constant("clarith_bound", bound);
            self.code.for_each(
                self.layout.numbers.into(),
                format!("clarith_is_sound &= clarith_is_below({number}, clarith_bound)"),
            );
        }
    }

    fn check_limbs(&mut self, name: Name, count: usize) {
        let Some(limits) = &self.invocation.spec.postcondition(name).limb_limits else {
            return;
        };
        let limit = |limit: i128| literal(&Value::new(self.layout.word(), limit), self.invocation.spelling);
        let pairs =
            Vec::from_iter(limits.iter().map(|&(least, most)| format!("{{{}, {}}}", limit(least), limit(most))));
        self.code.line(format!("const CLARITH_LIMB clarith_limits[{}][2] = {{{}}};", pairs.len(), pairs.join(", ")));
        let (limb, limits) = ("clarith_result[clarith_k]", format!("clarith_limits[clarith_k % {}]", pairs.len()));
        self.code.for_each(count, format!("clarith_is_sound &= {limits}[0] <= {limb} && {limb} <= {limits}[1]"));
    }

    /// Leaves x and y in the first two coordinates, and zero in the others.
    fn make_affine(&mut self, points: &PointSpec) {
        let (form, count) = (points.coordinates(Name::R).unwrap_or_default(), self.layout.numbers.into());
        self.constant("clarith_modulus", &points.curve.prime);
        self.constant("clarith_unit", &points.montgomery_inverse);
        self.code.verbatim("#define CLARITH_TIMES(x, y) clarith_product(x, y, clarith_modulus)");
        self.code.for_each(count, "clarith_x[clarith_k] = CLARITH_TIMES(clarith_residue(clarith_x[clarith_k], clarith_modulus), clarith_unit)");

        let [x, y, z, last] = [0, 1, 2, 3].map(|at| format!("clarith_x[{at}]"));
        let times = |left: &str, right: &str| format!("CLARITH_TIMES({left}, {right})");
        let same = |left: String, right: String| format!("clarith_is_zero(clarith_difference({left}, {right}))");
        let (square, cube) = (times(&z, &z), times(&times(&z, &z), &z));
        let (divisors, agreement) = match form {
            Coordinates::Affine => return,
            Coordinates::Jacobian => ([square, cube], None),
            Coordinates::Projective => (
                [z.clone(), z],
                Some(format!("!clarith_is_infinite || (clarith_is_zero({x}) && !clarith_is_zero({y}))")),
            ),
            Coordinates::Xyzz => ([z, last.clone()], Some(same(cube, times(&last, &last)))),
            Coordinates::Extended => ([z.clone(), z.clone()], Some(same(times(&x, &y), times(&z, &last)))),
        };
        let [under_x, under_y] = divisors;
        let code = &mut *self.code;
        code.line(format!("clarith_number clarith_under_x = {under_x}, clarith_under_y = {under_y};"));
        code.line("clarith_number clarith_both = clarith_inverse(CLARITH_TIMES(clarith_under_x, clarith_under_y), clarith_modulus);");
        code.line("bool clarith_is_infinite = clarith_is_zero(clarith_both);");
        agreement.into_iter().for_each(|agreement| code.line(format!("clarith_is_sound &= {agreement};")));
        code.line(format!("{x} = {};", times(&times(&x, "clarith_under_y"), "clarith_both")));
        code.line(format!("{y} = {};", times(&times(&y, "clarith_under_x"), "clarith_both")));
        let may_be_zero = if points.curve.is_edwards() { "" } else { "clarith_is_infinite || " };
        code.line(format!("clarith_is_sound &= {may_be_zero}!clarith_is_zero({x}) || !clarith_is_zero({y});"));
        code.for_each(count - 2, "clarith_x[2 + clarith_k] = clarith_small(0)");
    }
}
