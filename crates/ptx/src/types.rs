//! PTX's integer types, and the OpenCL C types that hold them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// `b`, `u` or `s` as in the type's name, or `p` for a predicate.
    pub class: char,
    pub bits: u32,
}

impl Type {
    pub const PREDICATE: Self = Self { class: 'p', bits: 1 };
    pub const U32: Self = Self { class: 'u', bits: 32 };

    /// From a name such as `u32`.
    pub fn named(name: &str) -> Option<Self> {
        match name.split_at_checked(1)? {
            ("p", "red") => Some(Self::PREDICATE),
            (class @ ("b" | "u" | "s"), bits @ ("8" | "16" | "32" | "64")) => {
                Some(Self { class: class.chars().next()?, bits: bits.parse().ok()? })
            }
            _ => None,
        }
    }

    pub fn is_signed(self) -> bool {
        self.class == 's'
    }

    pub fn with_bits(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    /// `value` cut to this type, and then extended to a `ulong` by its sign or by zeros.
    pub fn extended(self, value: &str) -> String {
        let unsigned = storage(self.bits);
        let narrow = if self.is_signed() { &unsigned[1..] } else { unsigned };
        format!("(ulong)({narrow})({value})")
    }
}

/// The OpenCL C type of a register.
pub fn storage(bits: u32) -> &'static str {
    match bits {
        1 => "bool",
        8 => "uchar",
        16 => "ushort",
        32 => "uint",
        _ => "ulong",
    }
}

/// What a register holds until it is written. It is not zero, so that reading it gives a wrong
/// answer here as it may on a GPU.
pub fn unwritten(bits: u32) -> String {
    format!("({})0xdeadbeefdeadbeefUL", storage(bits))
}

/// `32 bits wide`, or `a predicate`.
pub fn describe(bits: u32) -> String {
    if bits == 1 { "a predicate".into() } else { format!("{bits} bits wide") }
}
