//! A buffer's contents from one of NumPy's `.npy` files.

use std::path::Path;

use clarith_arith::Type;
use clarith_core::files;
use clarith_text::counted;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::data::Data;
use super::model::MAX_BUFFER_BYTES;

/// NumPy itself refuses a longer one by default.
const MAX_HEADER_BYTES: usize = 10_000;
const MAGIC: &[u8] = b"\x93NUMPY";

pub struct Array {
    pub bytes: Vec<u8>,
    /// The length of its last axis, if it has several.
    pub columns: Option<usize>,
}

/// What NumPy calls the type.
fn dtype_name(kind: TypeChar, bytes: usize) -> String {
    match kind {
        TypeChar::Bool => "bool".into(),
        TypeChar::Int => format!("int{}", 8 * bytes),
        TypeChar::Uint => format!("uint{}", 8 * bytes),
        TypeChar::Float => format!("float{}", 8 * bytes),
        TypeChar::Complex => format!("complex{}", 8 * bytes),
        other => format!("{}{bytes}", other.to_str()),
    }
}

/// The dtype that holds the type. NumPy has no small floats and no big integers, so those are saved as their bits.
fn dtype_of(ty: Type) -> (TypeChar, usize) {
    match ty {
        _ if !ty.is_native() => (TypeChar::Uint, 4),
        _ if Type::FLOATS.contains(&ty) => (TypeChar::Float, ty.bytes()),
        _ => (if ty.is_signed() { TypeChar::Int } else { TypeChar::Uint }, ty.bytes()),
    }
}

/// The error completes a sentence that starts with the file's name.
fn check_type(dtype: DType, ty: Type) -> Result<usize, String> {
    let DType::Plain(plain) = dtype else {
        return Err("holds records. Save their bytes, with `array.view(np.uint8)`, for a buffer of uchar".into());
    };
    let (kind, bytes) = (plain.type_char(), plain.num_bytes().unwrap_or_default());
    let is_accepted = match kind {
        TypeChar::Bool => matches!(ty, Type::Char | Type::Uchar),
        // The package ml_dtypes saves its floats so.
        TypeChar::RawData => ty.is_small_float() && bytes == ty.bytes(),
        TypeChar::Complex => dtype_of(ty) == (TypeChar::Float, bytes / 2),
        TypeChar::Uint if !ty.is_native() => true,
        _ => dtype_of(ty) == (kind, bytes),
    };
    if !is_accepted {
        let (wanted, wanted_bytes) = dtype_of(ty);
        let [found, wanted] = [dtype_name(kind, bytes), dtype_name(wanted, wanted_bytes)];
        return Err(format!("holds {found}, and a buffer of {ty} takes {wanted}"));
    }
    if plain.endianness() == Endianness::Big && bytes > 1 {
        return Err("is big-endian. Save `array.astype(array.dtype.newbyteorder('<'))`".into());
    }
    Ok(bytes)
}

fn parse(file: &[u8], data: &Data) -> Result<Array, String> {
    let length = match file.strip_prefix(MAGIC) {
        Some([1, _, low, high, ..]) => u16::from_le_bytes([*low, *high]).into(),
        Some([_, _, a, b, c, d, ..]) => u32::from_le_bytes([*a, *b, *c, *d]) as usize,
        _ if file.starts_with(b"PK") => return Err("is an archive. Save one array, with `np.save`".into()),
        _ => return Err("is no .npy file, as `np.save` writes them".into()),
    };
    // The header is a Python literal, and its parser takes exponential time over deep nesting.
    let brackets = file.iter().take(length + 10).skip(10).filter(|byte| b"([{".contains(byte)).count();
    if length > MAX_HEADER_BYTES || brackets > 8 {
        return Err("holds records, or has a damaged header. Save a plain array, such as `array.view(np.uint8)`".into());
    }
    let mut contents = file;
    let header =
        NpyHeader::from_reader(&mut contents).map_err(|error| format!("has a header that cannot be read: {error}"))?;
    let size = check_type(header.dtype(), data.ty)?;
    let axes = Vec::from_iter(header.shape().iter().map(|&length| length as usize).filter(|&length| length != 1));
    if header.order() == Order::Fortran && axes.len() > 1 {
        return Err("is in Fortran's order, as a transposed array is. Save `np.ascontiguousarray(array)`, \
            or `array.T` if the kernel reads it by columns"
            .into());
    }
    let bytes = axes.iter().fold(size, |bytes, &length| bytes.saturating_mul(length));
    if bytes != data.components() * data.ty.bytes() {
        return Err(format!(
            "holds {}, and the buffer has {}",
            counted(bytes / data.ty.bytes(), "value"),
            data.components()
        ));
    }
    if contents.len() != bytes {
        return Err(format!("has {} of data, and its header says {bytes}", counted(contents.len(), "byte")));
    }
    let columns = axes.last().filter(|_| axes.len() > 1).map(|length| length * size / data.ty.bytes());
    Ok(Array { bytes: contents.into(), columns: columns.filter(|&columns| columns > 1) })
}

/// The file must have the type and the length of the `data`.
pub fn read(path: &Path, data: &Data) -> Result<Array, String> {
    let file =
        files::read_bytes(path, (MAX_BUFFER_BYTES + 2 * MAX_HEADER_BYTES) as u64).map_err(|error| error.to_string())?;
    parse(&file, data).map_err(|why| format!("{} {why}", path.display()))
}
