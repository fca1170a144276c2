//! Listing the operations of the tables, and finding one by its name.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{Entry, Family, Operation, big, cuda, extensions, fields, floats, native, points, unbounded};
use crate::curves::Curve;
use crate::extensions::Extension;
use crate::float::{Encoding, Format, Function, Rounding};
use crate::{Name, Type};

fn at_their_types(entries: &'static [Entry]) -> impl Iterator<Item = Operation> {
    entries.iter().flat_map(|entry| entry.types.iter().map(move |&ty| Operation::new(entry, ty)))
}

/// Every operation that a device can run, at every type.
pub fn all() -> impl Iterator<Item = Operation> {
    at_their_types(native::ENTRIES).chain(at_their_types(&floats::ENTRIES)).chain(at_their_types(big::ENTRIES))
}

/// CUDA's intrinsics and PTX's instructions, which [`all`] leaves out.
pub fn only_in_cuda() -> impl Iterator<Item = Operation> {
    cuda::TABLES.into_iter().flat_map(at_their_types)
}

/// The operation by the rules of C++, which differ from OpenCL C's only for a shift.
pub fn in_cpp(operation: Operation) -> Operation {
    at_their_types(cuda::SHIFTS).find(|it| (it.name, it.ty) == (operation.name, operation.ty)).unwrap_or(operation)
}

/// The table lists the operations of big integers once, at 256 bits, and they exist at every width. In a check, a small
/// float likewise has those of `half`.
pub fn of_type(ty: Type) -> impl Iterator<Item = Operation> {
    let listed = listed_type(ty);
    all_and_unbounded().filter(move |it| it.ty == listed).map(move |operation| Operation { ty, ..operation })
}

fn listed_type(ty: Type) -> Type {
    match ty {
        Type::Big(_) => Type::U256,
        _ if ty.is_small_float() => Type::Half,
        _ => ty,
    }
}

fn all_and_unbounded() -> impl Iterator<Item = Operation> {
    all().chain(at_their_types(unbounded::GROWING)).chain(at_their_types(unbounded::OTHERS))
}

fn named(name: &str, mut operations: impl Iterator<Item = Operation>) -> Option<Operation> {
    operations.find(|operation| operation.name.eq_ignore_ascii_case(name))
}

pub fn find(name: &str, ty: Type) -> Option<Operation> {
    // A trace looks up an operation at each of its steps.
    static BY_NAME: LazyLock<HashMap<(&str, Type), Operation>> = LazyLock::new(|| {
        Vec::from_iter(all_and_unbounded().chain(only_in_cuda()))
            .into_iter()
            .rev()
            .map(|it| ((it.entry.name, it.ty), it))
            .collect()
    });
    BY_NAME.get(&(&name.to_ascii_lowercase(), listed_type(ty))).map(|&operation| Operation { ty, ..operation })
}

/// C's conversion from one scalar to another.
pub fn conversion(from: Type, to: Type) -> Operation {
    match to.is_float() {
        true => {
            encoding(from, Encoding { ty: to, rounding: Rounding::NearestEven, saturates: !Format::of(to).has_nan() })
        }
        false => find(&format!("convert_{to}"), from).expect("each scalar converts to each integer"),
    }
}

/// The conversion that gives a float in this way.
pub fn encoding(from: Type, wanted: Encoding) -> Operation {
    let is_wanted =
        |it: &Operation| it.result_type() == wanted.ty && it.function().and_then(Function::encoding) == Some(wanted);
    let mut all = at_their_types(if wanted.ty.is_small_float() { &floats::TO_SMALL_FLOATS } else { &floats::ENTRIES });
    Operation {
        ty: from,
        ..all.find(|it| it.ty == listed_type(from) && is_wanted(it)).expect("each scalar converts to each float")
    }
}

/// Like [`find`], but also finds what only a user's function can be: the modular operations on words, and every product of `ushort`.
pub fn find_for_check(name: &str, ty: Type) -> Option<Operation> {
    let is_word = matches!(ty, Type::Uint | Type::Ulong);
    let modular = big::ENTRIES.iter().filter(|entry| is_word && entry.operands.contains(&Name::M));
    let whole_product = at_their_types(native::WHOLE_PRODUCT).filter(|it| it.ty == ty);
    named(name, whole_product.chain(of_type(ty)).chain(modular.map(|entry| Operation::new(entry, ty))))
}

/// Finds an operation on unbounded integers. A plain power is left out, since it would mostly be too large.
pub fn find_without_width(name: &str) -> Option<Operation> {
    find(name, Type::Unbounded).filter(|it| it.is_modular() || !matches!(it.family, Family::Power))
}

/// The operations that only a field has, for a field that loads numbers of the type.
pub fn of_fields(ty: Type) -> impl Iterator<Item = Operation> {
    fields::ENTRIES.iter().filter(move |_| !ty.is_native()).map(move |entry| Operation::new(entry, ty))
}

/// The library's operations on a curve.
pub fn on_curve(curve: &'static Curve) -> impl Iterator<Item = Operation> {
    points::ENTRIES
        .iter()
        .map(|entry| Operation { curve: Some(curve), ..Operation::new(entry, curve.coordinate_type()) })
}

/// The library's operations in an extension field.
pub fn in_extension(field: &'static Extension) -> impl Iterator<Item = Operation> {
    extensions::ENTRIES
        .iter()
        .map(|entry| Operation { extension: Some(field), ..Operation::new(entry, field.packed_type()) })
}

/// The operations that a user's function can be checked as, on points whose coordinates are of the type.
pub fn of_points(ty: Type) -> impl Iterator<Item = Operation> {
    points::ENTRIES.iter().filter(|entry| !entry.is_library_only).map(move |entry| Operation::new(entry, ty))
}

pub fn find_on_points(name: &str, ty: Type) -> Option<Operation> {
    named(name, of_points(ty))
}

/// Where else to look when `name` is not an operation of `types`.
pub fn help_for_unknown(name: &str, types: &[Type]) -> Option<String> {
    let elsewhere = all().chain(only_in_cuda()).filter(|operation| operation.name.eq_ignore_ascii_case(name));
    let elsewhere: Vec<_> = elsewhere.map(|operation| operation.ty.to_string()).collect();
    if !elsewhere.is_empty() {
        return Some(format!("it is an operation of {}; choose with --type", elsewhere.join(", ")));
    }
    if named(name, of_fields(Type::U256)).is_some() {
        let uses = "`sweep` and `bench` take it with --modulus, and a formula spells it out";
        return Some(format!("it is an operation of the library's fields; {uses}"));
    }
    if points::ENTRIES.iter().any(|entry| entry.name.eq_ignore_ascii_case(name)) {
        return Some("it is an operation on points; choose with --curve".into());
    }
    if extensions::ENTRIES.iter().any(|entry| entry.name.eq_ignore_ascii_case(name)) {
        return Some(
            "it is an operation of the library's extension fields; `sweep` and `bench` take it with --extension".into(),
        );
    }
    let near = all().filter(|operation| types.contains(&operation.ty));
    clarith_text::suggestion(name, near.map(|operation| operation.entry.name))
}

impl Operation {
    /// `a * b` modulo `m`, on unbounded integers.
    pub(crate) const MODULAR_PRODUCT: Self = Self::new(&unbounded::MODULAR_PRODUCT, Type::Unbounded);

    /// The same operation on unbounded integers, if its result can outgrow its operands.
    pub(crate) fn without_wrapping(&self) -> Option<Self> {
        at_their_types(unbounded::GROWING).find(|unbounded| unbounded.name == self.name)
    }

    pub fn is_only_in_cuda(&self) -> bool {
        cuda::TABLES.iter().any(|table| table.as_ptr_range().contains(&std::ptr::from_ref(self.entry)))
    }

    /// Whether it takes integers for the bits of floats, or gives such bits.
    pub fn is_on_bits_of_floats(&self) -> bool {
        let [.., floats] = cuda::TABLES;
        floats.as_ptr_range().contains(&std::ptr::from_ref(self.entry))
    }

    /// Whether the library has it only in a field.
    pub fn needs_field(&self) -> bool {
        of_fields(self.ty).any(|it| it == *self)
    }
}
