//! The words in which OpenCL C and CUDA differ: types, vectors, and casts between floats and their bits.
//!
//! CUDA's vectors are plain structs with no operators, so what OpenCL C does to a whole vector is done lane by lane.

use clarith_arith::Type;

use crate::Language;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spelling {
    #[default]
    OpenCl,
    Cuda(IntegerNames),
}

/// C++ has two types for some integers, and a pointer to one is not a pointer to the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntegerNames {
    /// Those behind `int8_t` and `uint64_t`: `signed char` and `unsigned long`.
    Stdint,
    /// `char` and `unsigned long long`.
    Traditional,
}

impl Spelling {
    /// The one that clarith's own kernels have.
    pub fn of(language: Language) -> Self {
        if language == Language::Cuda { Self::Cuda(IntegerNames::Stdint) } else { Self::OpenCl }
    }

    pub fn language(self) -> Language {
        if self == Self::OpenCl { Language::OpenCl } else { Language::Cuda }
    }

    /// The qualifier of a pointer into a buffer, with a space after it.
    pub(crate) fn global(self) -> &'static str {
        if self == Self::OpenCl { "global " } else { "" }
    }

    /// A type of the language's own, or with a `width` above 1 a vector of it.
    pub(crate) fn type_name(self, ty: Type, width: usize) -> String {
        let is_traditional = self == Self::Cuda(IntegerNames::Traditional);
        match (self, ty, width) {
            (Self::OpenCl, _, 1) => ty.in_opencl().to_string(),
            (Self::OpenCl, ..) => format!("{}{width}", ty.in_opencl()),
            (_, Type::Bf16, _) => format!("__nv_bfloat16{}", if width > 1 { "2" } else { "" }),
            (_, Type::E2m1, _) => "__nv_fp4_e2m1".into(),
            _ if ty.is_small_float() => format!("__nv_fp8_{ty}"),
            (Self::Cuda(_), Type::Half, 1) => "__half".into(),
            (Self::Cuda(_), Type::Half, _) => format!("__half{width}"),
            (_, Type::Long | Type::Ulong, 2..) if is_traditional => format!("{ty}long{width}"),
            (_, _, 2..) => format!("{ty}{width}"),
            (_, Type::Char, _) if !is_traditional => "signed char".into(),
            _ => {
                let (name, more) =
                    (ty.to_string(), if is_traditional && ty.bits() == 64 && !ty.is_float() { " long" } else { "" });
                name.strip_prefix('u').map_or(name.clone(), |signed| format!("unsigned {signed}")) + more
            }
        }
    }

    pub(crate) fn lane(self, vector: &str, lane: usize) -> String {
        match self {
            Self::OpenCl => format!("{vector}.s{lane:x}"),
            Self::Cuda(_) => format!("{vector}.{}", ["x", "y", "z", "w"][lane]),
        }
    }

    pub(crate) fn vector_of(self, ty: Type, lanes: &[String]) -> String {
        let name = self.type_name(ty, lanes.len());
        match self {
            Self::OpenCl => format!("({name})({})", lanes.join(", ")),
            Self::Cuda(_) => format!("{name}{{{}}}", lanes.join(", ")),
        }
    }

    /// A scalar as the value of a vector. OpenCL C converts it by itself.
    pub(crate) fn splat(self, ty: Type, width: usize, scalar: String) -> String {
        match self == Self::OpenCl || width == 1 {
            true => scalar,
            false => self.vector_of(ty, &vec![format!("({})({scalar})", self.type_name(ty, 1)); width]),
        }
    }

    /// The work-item's own vector in `buffer`.
    pub(crate) fn load(self, ty: Type, width: usize, buffer: &str) -> String {
        match self {
            Self::OpenCl => format!("vload{width}(clarith_i, {buffer})"),
            Self::Cuda(_) => self.vector_of(ty, &Vec::from_iter((0..width).map(|lane| in_buffer(buffer, width, lane)))),
        }
    }

    /// A statement that stores the work-item's vector in `buffer`. CUDA stores the value of each lane, and OpenCL C the whole.
    pub(crate) fn store(self, width: usize, buffer: &str, whole: &str, of_lane: impl Fn(usize) -> String) -> String {
        let store_lane = |lane| format!("{} = {}", in_buffer(buffer, width, lane), of_lane(lane));
        match self {
            Self::OpenCl => format!("vstore{width}({whole}, clarith_i, {buffer});"),
            Self::Cuda(_) => Vec::from_iter((0..width).map(store_lane)).join(", ") + ";",
        }
    }

    /// Whether any lane of a variable of type `ty` differs from a scalar.
    pub(crate) fn differs(self, ty: Type, width: usize, variable: &str, scalar: &str) -> String {
        match self {
            // The 8-bit floats have no operators.
            Self::Cuda(_) if ty.is_float() && ty.bits() == 8 => format!("({variable}).__x != ({scalar}).__x"),
            _ if width == 1 => format!("{variable} != {scalar}"),
            Self::OpenCl => format!("any({variable} != {scalar})"),
            Self::Cuda(_) => {
                Vec::from_iter((0..width).map(|lane| format!("{} != {scalar}", self.lane(variable, lane)))).join(" || ")
            }
        }
    }

    /// The float with these bits, which are an unsigned integer of its width.
    pub(crate) fn float_with_bits(self, ty: Type, bits: &str) -> String {
        match (self, ty) {
            (Self::OpenCl, _) => format!("as_{}({bits})", ty.in_opencl()),
            (_, Type::Bf16) => format!("__ushort_as_bfloat16({bits})"),
            _ if ty.is_small_float() => format!("clarith_with_bits<{}>({bits})", self.type_name(ty, 1)),
            (_, Type::Half) => format!("__ushort_as_half({bits})"),
            (_, Type::Float) => format!("__uint_as_float({bits})"),
            _ => format!("__longlong_as_double({bits})"),
        }
    }

    pub(crate) fn bits_of_float(self, ty: Type, value: &str) -> String {
        match (self, ty) {
            (Self::OpenCl, _) => format!("as_{}({value})", Type::integer(ty.bits(), false).unwrap_or(ty)),
            (_, Type::Half) => format!("__half_as_ushort({value})"),
            (_, Type::Bf16) => format!("__bfloat16_as_ushort({value})"),
            _ if ty.is_small_float() => format!("({value}).__x"),
            _ if !ty.is_float() => value.into(),
            (_, Type::Float) => format!("__float_as_uint({value})"),
            _ => format!("(unsigned long)__double_as_longlong({value})"),
        }
    }
}

fn in_buffer(buffer: &str, width: usize, lane: usize) -> String {
    format!("{buffer}[{width} * clarith_i + {lane}]")
}
