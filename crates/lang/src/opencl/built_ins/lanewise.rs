//! The built-ins that treat each lane of a vector alone. Each is written for one lane, and called for every lane.
//!
//! In an expression, `T` is the first operand's type and `U` the unsigned integer as wide. `W` holds any product of two `T`.
//! `BITS`, `LEAST` and `MOST` describe `T`, and `VECTOR` says whether the call is on vectors.

use clarith_arith::Type;

use super::symbol::{Parameter, Signature, vector_name};
use super::{Definition, NAMES, declared};

/// The simulator computes these in doubles, with a library of its own.
const UNARY_MATH: &str = "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 lgamma log log10 log1p log2 round sin sinh tan tanh tgamma";
const BINARY_MATH: &str = "atan2 fmod hypot ldexp pow remainder";

/// The sine and the cosine of π a. Their arguments are reduced exactly, before any product with π.
const HALF_TURNS: &str = "static double clarith_sinpi(double a) {
    double r = clarith_math_remainder(a, 2);
    r = r > 0.5 ? 1 - r : r < -0.5 ? -1 - r : r;
    return r == 0 ? a * 0 : clarith_math_sin(M_PI * r);
}
static double clarith_cospi(double a) { return clarith_math_sin(M_PI * (0.5 - __builtin_fabs(clarith_math_remainder(a, 2)))); }
";

pub(super) fn math_declarations() -> String {
    let unary = UNARY_MATH.split(' ').chain(["ilogb"]).map(|name| format!("double clarith_math_{name}(double);\n"));
    unary
        .chain(BINARY_MATH.split(' ').map(|name| format!("double clarith_math_{name}(double, double);\n")))
        .chain([HALF_TURNS.into()])
        .collect()
}

/// The statements for one lane, and the type of their result.
type Lane = (String, Type);

fn on_integers(name: &str, ty: Type) -> Option<Lane> {
    let expression = match name {
        "abs" => "a < 0 ? -(U)a : a",
        "abs_diff" => "a < b ? (U)b - (U)a : (U)a - (U)b",
        "add_sat" => "SATURATED((W)a + b)",
        "sub_sat" => "LEAST == 0 && a < b ? 0 : SATURATED((W)a - b)",
        "mad_sat" => "SATURATED((W)a * b + c)",
        "hadd" => "(a >> 1) + (b >> 1) + (a & b & 1)",
        "rhadd" => "(a >> 1) + (b >> 1) + ((a | b) & 1)",
        "min" => "a < b ? a : b",
        "max" => "a < b ? b : a",
        "clamp" => "a < b ? b : a > c ? c : a",
        "clz" => "a == 0 ? BITS : BITS <= 32 ? __builtin_clz((U)a) - (32 - BITS) : __builtin_clzl(a)",
        "ctz" => "a == 0 ? BITS : __builtin_ctzl(a)",
        "popcount" => "__builtin_popcountl((U)a)",
        "mul_hi" => "(W)a * b >> BITS",
        "mad_hi" => "(U)((W)a * b >> BITS) + (U)c",
        "mul24" => "(U)a * (U)b",
        "mad24" => "(U)a * (U)b + (U)c",
        "rotate" => "(U)a << clarith_opaque(b & (BITS - 1)) | (U)a >> clarith_opaque(-(U)b & (BITS - 1))",
        "upsample" => "(ulong)a << BITS | b",
        "bitselect" => "a & ~c | b & c",
        "nan" => "NAN",
        _ => return None,
    };
    let result = match name {
        "abs" | "abs_diff" => Type::integer(ty.bits(), false)?,
        "nan" => [Type::Half, Type::Float, Type::Double][ty.bits() / 32],
        "upsample" => Type::integer(2 * ty.bits(), ty.is_signed())?,
        _ => ty,
    };
    let saturated = "#undef SATURATED\n#define SATURATED(x) ((x) < LEAST ? LEAST : (x) > MOST ? MOST : (x))";
    Some((format!("\n{saturated}\nreturn {expression};"), result))
}

fn on_floats(name: &str, ty: Type) -> Option<Lane> {
    let name = name.strip_prefix("native_").or(name.strip_prefix("half_")).unwrap_or(name);
    // A half is worked on as a double, which holds its exact sums and products.
    let suffix = if ty == Type::Float { "f" } else { "" };
    let expression: String = match name {
        _ if UNARY_MATH.split(' ').any(|it| it == name) => format!("clarith_math_{name}(a)"),
        _ if BINARY_MATH.split(' ').any(|it| it == name) => format!("clarith_math_{name}(a, b)"),
        "fabs" | "sqrt" | "floor" | "ceil" | "trunc" | "rint" => format!("__builtin_{name}{suffix}(a)"),
        "fmin" | "fmax" => format!("__builtin_{name}{suffix}(a, b)"),
        "min" | "max" => format!("__builtin_f{name}{suffix}(a, b)"),
        "fma" | "mad" => format!("__builtin_fma{suffix}(a, b, c)"),
        "clamp" => format!("__builtin_fmin{suffix}(__builtin_fmax{suffix}(a, b), c)"),
        "acospi" | "asinpi" | "atanpi" => format!("clarith_math_{}(a) / M_PI", name.trim_end_matches("pi")),
        _ => match name {
            "atan2pi" => "clarith_math_atan2(a, b) / M_PI",
            "sinpi" => "clarith_sinpi(a)",
            "cospi" => "clarith_cospi(a)",
            "tanpi" => "clarith_sinpi(a) / clarith_cospi(a)",
            "smoothstep" => "c = __builtin_fmin(__builtin_fmax((c - a) / (b - a), 0), 1), c * c * (3 - 2 * c)",
            "fract" => "*b = __builtin_floor(a), a != a || a == 0 ? a : a == *b && a - a != 0 ? FLOAT(WORD(a) & SIGN) : __builtin_fmin(a - *b, FLOAT(WORD(1) - 1))",
            "lgamma_r" => "*b = a > 0 ? 1 : a == __builtin_floor(a) ? 0 : clarith_sinpi(a) < 0 ? -1 : 1, clarith_math_lgamma(a)",
            "remquo" => {
                "({ double x = clarith_math_fmod(a, 128.0 * b); \
                 *c = (int)__builtin_rint(x / b - clarith_math_remainder(x, b) / b) % 128; clarith_math_remainder(a, b); })"
            }
            "pown" => "clarith_math_pow(a, b)",
            "powr" => "a < 0 || a != a || b != b || b * clarith_math_log(a) != b * clarith_math_log(a) ? NAN : clarith_math_pow(__builtin_fabs(a), b)",
            "rootn" => "b == 0 || a < 0 && b % 2 == 0 ? NAN : FLOAT(WORD(clarith_math_pow(__builtin_fabs(a), 1.0 / b)) | (b % 2 ? WORD(a) & SIGN : 0))",
            "maxmag" => "__builtin_fabs(a) > __builtin_fabs(b) ? a : __builtin_fabs(b) > __builtin_fabs(a) ? b : __builtin_fmax(a, b)",
            "minmag" => "__builtin_fabs(a) < __builtin_fabs(b) ? a : __builtin_fabs(b) < __builtin_fabs(a) ? b : __builtin_fmin(a, b)",
            "rsqrt" => "1 / __builtin_sqrt(a)",
            "recip" => "1 / a",
            "divide" => "a / b",
            "copysign" => "FLOAT(WORD(a) & ~SIGN | WORD(b) & SIGN)",
            "bitselect" => "FLOAT(WORD(a) & ~WORD(c) | WORD(b) & WORD(c))",
            "fdim" => "a <= b ? 0 : a - b",
            "degrees" => "a * (180 / M_PI)",
            "radians" => "a * (M_PI / 180)",
            "mix" => "a + (b - a) * c",
            "step" => "b < a ? 0 : 1",
            "sign" => "a > 0 ? 1 : a < 0 ? -1 : a == 0 ? a : 0",
            "sincos" => "*b = clarith_math_cos(a), clarith_math_sin(a)",
            "modf" => "*b = __builtin_trunc(a), FLOAT(WORD(a == *b ? (T)0 : a - *b) & ~SIGN | WORD(a) & SIGN)",
            "frexp" => "*b = a == 0 || a - a != 0 ? 0 : clarith_math_ilogb(a) + 1, clarith_math_ldexp(a, -*b)",
            "logb" => "a == 0 ? -INFINITY : a - a != 0 ? a * a : clarith_math_ilogb(a)",
            "ilogb" => "a != a ? FP_ILOGBNAN : a == 0 ? FP_ILOGB0 : (int)clarith_math_ilogb(a)",
            "nextafter" => {
                "a != a || b != b ? a + b : a == b ? b : a == 0 ? FLOAT(WORD(b) & SIGN | 1) \
                 : FLOAT(a < b == a > 0 ? WORD(a) + 1 : WORD(a) - 1)"
            }
            _ => return None,
        }
        .into(),
    };
    Some((format!("return {expression};"), if name == "ilogb" { Type::Int } else { ty }))
}

/// A test gives 1 on scalars, and all ones in a vector.
fn relation(name: &str, ty: Type, is_vector: bool) -> Option<Lane> {
    let condition = match name {
        "isequal" => "a == b",
        "isnotequal" => "a != b",
        "isgreater" => "a > b",
        "isgreaterequal" => "a >= b",
        "isless" => "a < b",
        "islessequal" => "a <= b",
        "islessgreater" => "a < b || a > b",
        "isordered" => "a == a && b == b",
        "isunordered" => "a != a || b != b",
        "isnan" => "a != a",
        "isfinite" => "__builtin_isfinite(a)",
        "isinf" => "__builtin_isinf(a)",
        "isnormal" => "__builtin_isnormal(a)",
        "signbit" => "WORD(a) & SIGN",
        _ => return None,
    };
    Some((
        format!("return ({condition}) ? VECTOR ? -1 : 1 : 0;"),
        if is_vector { Type::integer(ty.bits(), true)? } else { Type::Int },
    ))
}

/// Statements that set a new variable `name` to `value`, as PTX's `cvt` converts it. `suffixes` may name a rounding.
pub(super) fn converted(name: &str, to: Type, value: &str, from: Type, suffixes: &str) -> String {
    let in_ptx = |ty: Type| {
        let letter = if ty.is_float() {
            'f'
        } else if ty.is_signed() {
            's'
        } else {
            'u'
        };
        let constraint = match (ty, ty.bits()) {
            (Type::Float, _) => 'f',
            (Type::Double, _) => 'd',
            (_, bits) => ['h', 'r', 'l'][bits / 32],
        };
        (format!("{letter}{}", ty.bits()), constraint, if ty.bits() <= 16 { Type::Short } else { ty })
    };
    let ((to_name, to_constraint, register), (from_name, from_constraint, _)) = (in_ptx(to), in_ptx(from));
    let named =
        [("rte", "rn"), ("rtz", "rz"), ("rtp", "rp"), ("rtn", "rm")].into_iter().find(|(it, _)| suffixes.contains(it));
    let mode = match (to.is_float(), from.is_float(), named.map(|(_, mode)| mode)) {
        (true, true, _) if to.bits() >= from.bits() => String::new(),
        (true, _, mode) => format!(".{}", mode.unwrap_or("rn")),
        (false, true, mode) => format!(".{}i", mode.unwrap_or("rz")),
        (false, false, _) => ".sat".into(),
    };
    let source = if from == Type::Half {
        format!("as_short({value})")
    } else if from.bits() == 8 {
        format!("(short){value}")
    } else {
        value.into()
    };
    let result = if to == Type::Half { "as_half(word)" } else { "word" };
    format!(
        "{register} word; __asm__(\"cvt{mode}.{to_name}.{from_name} %0, %1;\" : \"={to_constraint}\"(word) : \"{from_constraint}\"({source})); \
         {to} {name} = {result};"
    )
}

fn conversion(name: &str, from: Type) -> Option<Lane> {
    let rest = name.strip_prefix("convert_")?;
    let (target, suffixes) = rest.split_once('_').unwrap_or((rest, ""));
    let to: Type = target.trim_end_matches(|it: char| it.is_ascii_digit()).parse().ok()?;
    let body = match (to.is_float(), from.is_float()) {
        (false, false) if !suffixes.contains("sat") => "return a;".into(),
        (false, true) => converted("r", to, "a", from, suffixes) + " return a == a ? r : 0;",
        _ => converted("r", to, "a", from, suffixes) + " return r;",
    };
    Some((body, to))
}

/// The names that an expression may use.
fn names_for(ty: Type, is_vector: bool) -> Option<String> {
    let (bits, unsigned) = (ty.bits(), Type::integer(ty.bits(), false)?);
    let common = format!(
        "typedef {ty} T; typedef {unsigned} U; enum {{ BITS = {bits}, VECTOR = {} }}; const U SIGN = (U)1 << (BITS - 1);",
        u8::from(is_vector)
    );
    let (sign, wide) = (if ty.is_signed() { "" } else { "unsigned" }, if bits == 64 { "__int128" } else { "long" });
    Some(match ty.is_float() {
        true => format!(
            "{common}\n#undef WORD\n#undef FLOAT\n#define WORD(x) as_{unsigned}((T)(x))\n#define FLOAT(x) as_{ty}((U)(x))\n"
        ),
        false => format!("{common} typedef {sign} {wide} W; const T LEAST = (T)-1 < 0 ? SIGN : 0, MOST = ~LEAST;"),
    })
}

/// Adds the function for one lane to `helpers`, under the name `helper`.
pub(super) fn define(
    Signature { name, parameters }: &Signature,
    helper: &str,
    helpers: &mut String,
) -> Option<Definition> {
    let (ty, width) = (parameters.first()?.ty, parameters.iter().map(|it| it.width).max()?);
    let (body, result) = match *name {
        "select" => ("return (VECTOR ? c >> (BITS - 1) : c) ? b : a;".into(), ty),
        _ if name.starts_with("convert_") => conversion(name, ty)?,
        _ if ty.is_float() => relation(name, ty, width > 1).or_else(|| on_floats(name, ty))?,
        _ => on_integers(name, ty)?,
    };
    let of_lane = parameters.iter().map(|it| Parameter { width: 1, points_to: it.points_to.map(|_| ""), ..*it });
    *helpers +=
        &format!("static {result} {helper}({}) {{ {} {body} }}\n", declared(of_lane), names_for(ty, width > 1)?);

    let lane = |vector: &str, own_width: usize, at: usize| {
        if own_width > 1 { format!("{vector}.s{at:x}") } else { vector.into() }
    };
    let second_result = parameters.iter().zip(NAMES).find(|(parameter, _)| parameter.points_to.is_some());
    let call = |at: usize| {
        let argument = |(it, name): (&Parameter, &str)| {
            if it.points_to.is_some() { "&second".into() } else { lane(name, it.width, at) }
        };
        let call = format!(
            "{} = {helper}({});",
            lane("r", width, at),
            Vec::from_iter(parameters.iter().zip(NAMES).map(argument)).join(", ")
        );
        second_result.map_or(call.clone(), |(it, name)| {
            format!("{{ {} second; {call} {} = second; }}", it.ty, lane(&format!("(*{name})"), width, at))
        })
    };
    let result = vector_name(result, width);
    Some(Definition { body: format!("{result} r; {} return r;", String::from_iter((0..width).map(call))), result })
}
