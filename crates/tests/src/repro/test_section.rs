//! Writes a case as the `[test]` section of a suite. It keeps to the syntax that piglit's own runner reads, unless the
//! case needs more.

use clarith_arith::{Type, Value};

use crate::compare::Tolerance;
use crate::suite::{ADDRESSING_MODES, Argument, CHANNEL_ORDERS, CHANNEL_TYPES, Case, Data, FILTER_MODES, Fill};

const VALUES_IN_LINE: usize = 8;

/// Keeps only letters, digits and `_`, since piglit's parser gives most other characters a meaning.
pub fn plain_name(name: &str) -> String {
    let words =
        name.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
    let plain: String = Vec::from_iter(words).join("-").chars().take(80).collect();
    if plain.is_empty() { "case".into() } else { plain }
}

/// Big numbers become limbs, and floats their bits, which piglit compares exactly.
pub fn as_integers(data: &Data) -> Data {
    match data.ty {
        ty if !ty.is_native() => {
            let width = if ty.bytes().is_multiple_of(32) { 8 } else { 1 };
            Data { ty: Type::Uint, width, elements: data.size() / (4 * width), fill: data.fill.clone() }
        }
        ty if ty.is_float() => Data { ty: Type::integer(ty.bits(), false).unwrap_or(ty), ..data.clone() },
        _ => data.clone(),
    }
}

fn values(data: &Data, was_integer: bool) -> String {
    let Fill::Listed(bytes) = &data.fill else {
        return if data.fill == Fill::Simulated { "simulated" } else { "random" }.into();
    };
    let word = |value: Value| if was_integer || data.ty.is_float() { value.decimal() } else { value.hex() };
    let words: Vec<_> = bytes.chunks(data.ty.bytes()).map(|bytes| word(Value::from_bytes(data.ty, bytes))).collect();
    let lines = Vec::from_iter(words.chunks(VALUES_IN_LINE).map(|line| line.join(" ")));
    format!("{}{}", if words.len() == data.components() { "" } else { "repeat " }, lines.join(" \\\n    "))
}

fn argument_line(key: &str, index: &str, argument: &Argument, data: &Data, tolerance: Tolerance) -> String {
    let was_integer = Type::INTEGERS.contains(&data.ty);
    let data =
        if tolerance == Tolerance::Steps(0) && data.fill != Fill::Simulated { as_integers(data) } else { data.clone() };
    let (ty, values) = (data.type_name(), values(&data, was_integer));
    let tolerance = match tolerance {
        Tolerance::Steps(0) => String::new(),
        Tolerance::Steps(steps) => format!(" tolerance {steps}{}", if data.ty.is_float() { " ulp" } else { "" }),
        Tolerance::Absolute(bound) => format!(" tolerance {bound:?}"),
        Tolerance::Close { atol, rtol } => format!(" atol {atol:?} rtol {rtol:?}"),
    };
    let body = match argument {
        Argument::Memory { image: Some(format), .. } => format!(
            "image {ty} {values} image_type 2d image_width {} image_height {} image_channel_order {} image_channel_data_type {}",
            format.width,
            format.height,
            CHANNEL_ORDERS.name(format.order),
            CHANNEL_TYPES.name(format.channel)
        ),
        Argument::Memory { .. } => format!("buffer {ty}[{}] {values}", data.elements),
        _ => format!("{ty} {values}"),
    };
    format!("{key}: {index} {body}{tolerance}\n")
}

pub fn write(case: &Case) -> String {
    let sizes = |sizes: Option<[u64; 3]>| sizes.map_or("NULL".into(), |[x, y, z]| format!("{x} {y} {z}"));
    let mut text = format!("[test]\nname: {}\nkernel_name: {}\n", plain_name(&case.name), case.kernel);
    text += &format!(
        "dimensions: {}\nglobal_size: {}\nlocal_size: {}\n",
        case.grid.dimensions,
        sizes(Some(case.grid.global)),
        sizes(case.grid.local)
    );
    text.extend(case.grid.offset.map(|offset| format!("global_offset: {}\n", sizes(Some(offset)))));
    text.extend(case.expect_fail.then_some("expect_test_fail: true\n"));
    text.extend(
        (case.grid.dynamic_shared_bytes > 0).then(|| format!("shared_bytes: {}\n", case.grid.dynamic_shared_bytes)),
    );
    text.extend(
        case.simulated_blocks.iter().map(|blocks| {
            format!("simulate_blocks: {}\n", Vec::from_iter(blocks.iter().map(usize::to_string)).join(" "))
        }),
    );
    let parameters = case.arguments.chunk_by(|one, next| one.0 == next.0);
    for (members, member) in parameters.flat_map(|members| (0..members.len()).map(move |member| (members, member))) {
        let (index, argument) = &members[member];
        let index = &if members.len() == 1 { index.to_string() } else { format!("{index}.{member}") };
        text.extend(argument.input().map(|data| argument_line("arg_in", index, argument, data, Tolerance::Steps(0))));
        text.extend(
            argument.output().map(|output| argument_line("arg_out", index, argument, &output.data, output.tolerance)),
        );
        match argument {
            Argument::Null(size) if *size == size_of::<usize>() => {
                text += &format!("arg_in: {index} buffer uchar[1] NULL\n")
            }
            Argument::Null(size @ (1 | 2 | 4)) => {
                text += &format!("arg_in: {index} {} NULL\n", Type::integer(8 * size, false).unwrap_or(Type::Uint))
            }
            Argument::Null(size @ (16 | 32 | 64 | 128)) => text += &format!("arg_in: {index} ulong{} NULL\n", size / 8),
            Argument::Null(size) => text += &format!("arg_in: {index} local uchar[{size}]\n"),
            Argument::Sampler(sampler) => {
                let (addressing, filter) =
                    (ADDRESSING_MODES.name(sampler.addressing), FILTER_MODES.name(sampler.filter));
                let normalized = u8::from(sampler.normalized);
                text += &format!(
                    "arg_in: {index} sampler normalized_coords {normalized} addressing_mode {addressing} filter_mode {filter}\n"
                );
            }
            _ => {}
        }
    }
    text
}
