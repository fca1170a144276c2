//! How a kernel calls clarith's own library: its big integers, fields and curves. The calls are the same in both languages.
//!
//! The calls expect a field named `field` and a curve named `curve`. In the tables, `@` stands for the type
//! and `$` for the prefix of the field's functions.

use clarith_arith::curves::Curve;
use clarith_arith::float::{Encoding, Rounding};
use clarith_arith::ops::{Family, Operation};
use clarith_arith::{Name, Type};

use crate::Language;
use crate::code::list;

pub const LANES_HEADER: &str = "#include \"clarith/lanes.h\"\n";

/// The window of the generator's table in tests. With scalars of 256 bits, it fits any device's constant memory.
pub const TABLE_BITS: usize = 2;

/// The source that the library's call of an operation needs, or `None` if the operation is the language's own.
pub fn include(operation: Operation) -> Option<String> {
    if operation.is_in_library && operation.is_conversion() {
        return Some(include_str!("small_floats.cl").into());
    }
    let header = match operation.ty {
        ty if ty.is_float() => "fma".into(),
        ty if ty.is_native() => "hadd".into(),
        ty => ty.to_string(),
    };
    operation.is_in_library.then(|| format!("#include \"clarith/{header}.h\"\n"))
}

/// For a conversion to or from the code of a small float. It converts each lane alone.
pub(crate) fn small_float_call(operation: Operation) -> Option<String> {
    let function = operation.function().filter(|_| operation.is_in_library)?;
    let (from, to, upper) =
        (operation.operand_type(Name::A), operation.result_type(), |ty: Type| ty.to_string().to_uppercase());
    let converted = match (function.decodes, function.encoding()) {
        (Some(ty), _) => format!("clarith_decode(from.lanes[k], CLARITH_{})", upper(ty)),
        (_, Some(Encoding { ty, rounding, saturates })) => {
            let rounding = match rounding {
                Rounding::TowardZero => "TOWARD_ZERO",
                Rounding::Up => "UP",
                Rounding::Down => "DOWN",
                Rounding::NearestEven | Rounding::NearestAway => "NEAREST",
            };
            format!(
                "clarith_encode(from.lanes[k], CLARITH_FROM_{}, CLARITH_{}, CLARITH_{rounding}, {saturates})",
                upper(from),
                upper(ty)
            )
        }
        (None, None) => return None,
    };
    let word = Type::integer(from.bits(), false)?;
    Some(format!(
        "union {{ {from}# whole; {word} lanes[16]; }} from = {{a}}; union {{ {to}# whole; {to} lanes[16]; }} to; \
         for (int k = 0; k < vec_step(a); k++) to.lanes[k] = {converted}; r = to.whole"
    ))
}

/// For an operation on big integers or on points.
pub(crate) fn call(operation: Operation) -> String {
    if operation.extension.is_some() {
        return in_field(extension_call(operation.name), false);
    }
    let listed = if let Family::Point(_) = operation.family { point_call } else { irregular_call };
    let regular = || format!("r = clarith_@_{}({})", operation.name, list(operation.operands));
    listed(operation.name).map_or_else(regular, String::from).replace('@', &operation.ty.to_string())
}

#[rustfmt::skip]
fn irregular_call(name: &str) -> Option<&'static str> {
    Some(match name {
        "add" => "clarith_@_add_carry(a, b, &carry); r = clarith_@_add(a, b)",
        "sub" => "clarith_@_sub_borrow(a, b, &carry); r = clarith_@_sub(a, b)",
        "addc" => "carry = *(uint *)&c & 1; r = clarith_@_add_carry(a, b, &carry)",
        "subb" => "carry = *(uint *)&c & 1; r = clarith_@_sub_borrow(a, b, &carry)",
        "mul_word" => "uint high; r.lo = clarith_@_mul_word(a, *(uint *)&b, &high); r.hi = clarith_@_from_uint(high)",
        "div_word" => "uint rest; r = clarith_@_div_word(a, *(uint *)&b, &rest)",
        "mod_word" => "uint rest; clarith_@_div_word(a, *(uint *)&b, &rest); r = clarith_@_from_uint(rest)",
        "div_wide" => "clarith_@_wide both = {b, a}; clarith_@ rest; r = clarith_@_divrem_wide(both, c, &rest)",
        "mod_wide" => "clarith_@_wide both = {b, a}; clarith_@ rest; clarith_@_divrem_wide(both, c, &rest); r = rest",
        "clz" => "r = clarith_@_from_uint(clarith_@_clz(a))",
        "popcount" => "r = clarith_@_from_uint(clarith_@_popcount(a))",
        "sqrmod" => "r = clarith_@_mulmod(a, a, m)",
        "mont_enter" => "clarith_@_mont mont = clarith_@_mont_init(m); r = clarith_@_mont_enter(a, &mont)",
        "mont_leave" => "clarith_@_mont mont = clarith_@_mont_init(m); r = clarith_@_mont_leave(a, &mont)",
        _ => return None,
    })
}

/// The functions that read and write points are those of `points.h`.
#[rustfmt::skip]
fn point_call(name: &str) -> Option<&'static str> {
    Some(match name {
        "point_add" => "write_point(r, curve_add(point_in(a), point_in(b)))",
        "point_double" => "write_point(r, curve_double(point_in(a)))",
        "point_neg" => "write_point(r, curve_neg(point_in(a)))",
        "point_mul" => "write_point(r, curve_mul(point_in(a), scalar_in(b)))",
        "point_add_affine" => "write_point(r, curve_add_affine(point_in(a), affine_in(b)))",
        "point_neg_affine" => "write_point(r, curve_from_affine(curve_neg_affine(affine_in(a))))",
        "point_mul_generator" => "write_point(r, curve_mul_table(table, TABLE_BITS, scalar_in(b)))",
        "point_eq" => "r = curve_eq(point_in(a), point_in(b))",
        "point_to_affine" => "write_affine(r, curve_to_affine(point_in(a)))",
        "point_batch_to_affine" => "curve_t points[4] = {curve_from_affine(curve_generator()), point_in(a), curve_identity(), curve_neg(point_in(a))}; \
         curve_affine_t affine[4]; curve_batch_to_affine(affine, points, 4); write_affine(r, affine[1])",
        "point_compress" => "write_bytes(r, curve_compress(affine_in(a)))",
        "point_decompress" => "curve_affine_t back; bool is_point = curve_decompress(curve_compress(affine_in(a)), &back) && curve_is_on_curve(back); \
         back.x = curve_field_select(is_point, back.x, curve_field_one()); write_affine(r, back)",
        _ => return None,
    })
}

/// The call on eight numbers at once, if the `lanes` back end has the operation.
pub fn lanes_call(operation: Operation) -> Option<String> {
    let exists = matches!(operation.name, "add" | "sub" | "mul" | "powmod" | "montmul" | "montsqr");
    (exists && operation.ty == Type::U256)
        .then(|| format!("r = clarith_lanes_{}({})", operation.name, list(operation.operands)))
}

/// The call on plain numbers through a field whose modulus is fixed at build time, if a field has the operation.
pub fn field_call(operation: Operation, in_lanes: bool) -> Option<String> {
    let only_scalar = || scalar_field_call(operation.name).filter(|_| !in_lanes);
    Some(in_field(common_field_call(operation.name).or_else(only_scalar)?, in_lanes))
}

/// The calls that a field's lanes have too.
#[rustfmt::skip]
fn common_field_call(name: &str) -> Option<&'static str> {
    Some(match name {
        "addmod" => "r = $store($add($load(a), $load(b)))",
        "submod" => "r = $store($sub($load(a), $load(b)))",
        "mulmod" => "r = $store($mul($load(a), $load(b)))",
        "sqrmod" => "r = $store($sqr($load(a)))",
        "powmod" => "r = $store($pow($load(a), b))",
        "negmod" => "r = $store($neg($load(a)))",
        "doublemod" => "r = $store($double($load(a)))",
        "eqmod" => "r = $store($select($eq($load(a), $load(b)), $one(), $zero()))",
        "is_zero_sum" => "r = $store($select($is_zero($add($load(a), $load(b))), $one(), $zero()))",
        "mul_add_mul" => "r = $store($mul_add_mul($load(a), $load(b), $load(c), $load(d)))",
        "mul_sub_mul" => "r = $store($mul_sub_mul($load(a), $load(b), $load(c), $load(d)))",
        "butterfly" => "$t x = $load(a), u = $mul($load(b), $load(c)); r = $store($add(x, u)); s = $store($sub(x, u))",
        _ => return None,
    })
}

#[rustfmt::skip]
fn scalar_field_call(name: &str) -> Option<&'static str> {
    Some(match name {
        "invmod" => "r = $store($inv($load(a)))",
        "montmul" => "r = $montmul(a, b)",
        "montsqr" => "r = $montsqr(a)",
        "is_odd" => "r = $store($from_uint($is_odd($load(a))))",
        "from_ulong" => "r = $store($from_ulong(clarith_impl_upsample(((uint *)&a)[1], *(uint *)&a)))",
        "from_uint" => "r = $store($from_uint(*(uint *)&a))",
        "pow_ulong" => "r = $store($pow_ulong($load(a), clarith_impl_upsample(((uint *)&b)[1], *(uint *)&b)))",
        "dot" => "$t x[6] = {$load(a), $load(b), $load(c), $load(d), $load(a), $load(a)}; \
         r = clarith_u256_from_ulong($to_ulong($add($dot(x, x + 1, 5), $dot(x, x, 0))))",
        "warp_products" => "$t x = $load(a), y = $load(b), z = $load(c); \
         if ($warp_is_ready()) r = $store($warp_mul_sub_mul($warp_mul(x, y), z, $warp_sqr(x), y)); \
         else r = $store($mul($mul(x, y), $sub(z, x)))",
        "sqrtmod" => "$t root; r = $sqrt($load(a), &root) ? $store(root) : $store($add(root, $one()))",
        "root_of_unity" => "r = $store($root_of_unity(*(uint *)&a & 1023))",
        "batch_inv" => "$t x[3] = {$load(a), $load(b), $load(c)}, y[3]; $batch_inv(y, x, 3); r = $store($sub($add($double(y[0]), y[1]), y[2]))",
        _ => return None,
    })
}

/// The extension is the field named `field`. Its `load` and `store` are those of `packed.h`.
#[rustfmt::skip]
fn extension_call(name: &str) -> &'static str {
    let like = |name| common_field_call(name).or(scalar_field_call(name)).unwrap_or_default();
    match name {
        "ext_add" => like("addmod"),
        "ext_sub" => like("submod"),
        "ext_neg" => like("negmod"),
        "ext_double" => like("doublemod"),
        "ext_eq" => like("eqmod"),
        "ext_mul" => like("mulmod"),
        "ext_sqr" => like("sqrmod"),
        "ext_inv" => like("invmod"),
        "ext_scale" => "r = $store($scale($load(a), $load(b).coefficient[0]))",
        "ext_frobenius" => "r = $store($frobenius($load(a)))",
        "ext_pow" => "r = $store($pow($load(a), *(clarith_u256 *)&b))",
        "ext_root_of_unity" => "r = $store($root_of_unity(*(uint *)&a & 63))",
        _ => like(name.trim_start_matches("ext_")),
    }
}

/// What a call in an extension needs after its header. `packed` is the type of the operands.
pub fn extension_functions(packed: Type) -> String {
    format!("#include \"clarith/{packed}.h\"\ntypedef clarith_{packed} packed;\n{}", include_str!("packed.h"))
}

/// The call on a field's own elements, in whatever form the field keeps them.
pub fn element_call(operation: Operation, in_lanes: bool) -> Option<String> {
    let call = match operation.name {
        "addmod" | "ext_add" => "r = $add(a, b)",
        "submod" | "ext_sub" => "r = $sub(a, b)",
        "mulmod" | "montmul" | "ext_mul" => "r = $mul(a, b)",
        "sqrmod" | "montsqr" | "ext_sqr" => "r = $sqr(a)",
        _ => return None,
    };
    Some(in_field(call, in_lanes))
}

/// The same for a product that a whole warp makes together.
pub fn warp_call(operation: Operation) -> Option<String> {
    let call = element_call(operation, false)?;
    Some(call.replace("field_mul", "field_warp_mul").replace("field_sqr", "field_warp_sqr")).filter(|it| *it != call)
}

fn in_field(call: &str, in_lanes: bool) -> String {
    call.replace('$', if in_lanes { "field_lanes_" } else { "field_" })
}

/// What a call on points needs after the curve's header. With `is_affine`, all points come and go in affine coordinates.
pub fn point_functions(curve: &Curve, is_affine: bool) -> String {
    let (number, scalar) = (curve.coordinate_type(), curve.scalar_type());
    let affine = if is_affine { "#define ALL_AFFINE\n" } else { "" };
    format!("typedef clarith_{number} number;\ntypedef clarith_{scalar} scalar;\n{affine}{}", include_str!("points.h"))
}

/// The table of the generator's multiples, whose window is [`TABLE_BITS`]. Each coordinate is given as its initialiser.
pub fn generator_table(coordinates: impl Iterator<Item = String>, language: Language) -> String {
    let rows = String::from_iter(coordinates.map(|coordinate| format!("    {coordinate},\n")));
    let space = if language == Language::Cuda { "__device__ const" } else { "__constant" };
    format!("#define TABLE_BITS {TABLE_BITS}\n{space} curve_affine_t table[] = {{\n{rows}}};\n")
}
