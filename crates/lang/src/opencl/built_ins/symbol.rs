//! Reads the name and the parameters of a built-in from its symbol, which is mangled as in C++.

use std::fmt;

use clarith_arith::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub ty: Type,
    /// Lanes of a vector; 1 for a scalar.
    pub width: usize,
    /// For a pointer, its address space.
    pub points_to: Option<&'static str>,
    /// It is an `event_t`, whatever `ty` says. An enumeration is read as an `int`, and an atomic as its plain type.
    pub is_event: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Signature<'a> {
    pub name: &'a str,
    pub parameters: Vec<Parameter>,
}

pub fn vector_name(ty: Type, width: usize) -> String {
    if width > 1 { format!("{ty}{width}") } else { ty.to_string() }
}

impl fmt::Display for Parameter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = if self.is_event { "event_t".into() } else { vector_name(self.ty, self.width) };
        match self.points_to {
            Some(space) => write!(formatter, "{space} {name} *"),
            None => formatter.write_str(&name),
        }
    }
}

struct Reader<'a> {
    rest: &'a str,
    /// The compound types so far. `S_` stands for the first, `S0_` for the second, and so on.
    earlier: Vec<Parameter>,
}

impl Reader<'_> {
    fn accept(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn number(&mut self) -> Option<usize> {
        let (digits, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        self.rest = rest;
        digits.parse().ok()
    }

    fn parameter(&mut self) -> Option<Parameter> {
        if !self.accept("P") {
            return self.value();
        }
        let spaces = [("U3AS1", "global"), ("U3AS3", "local"), ("U3AS4", "constant"), ("U3AS0", "")];
        let space = spaces.into_iter().find(|(code, _)| self.accept(code)).map(|(_, space)| space);
        let [_volatile, _constant, is_atomic] = ["V", "K", "U7_Atomic"].map(|code| self.accept(code));
        let pointee = self.value()?;
        let pointer = Parameter { points_to: Some(space.unwrap_or_default()), ..pointee };
        // The pointee counts as qualified even where its address space is not spelled.
        self.earlier.extend(is_atomic.then_some(pointee).into_iter().chain([pointee, pointer]));
        Some(pointer)
    }

    fn value(&mut self) -> Option<Parameter> {
        use Type::*;
        if self.accept("S") {
            let position = self.number().map_or(0, |number| number.saturating_add(1));
            return self.earlier.get(position).copied().filter(|_| self.accept("_"));
        }
        if let Some(name) = ["9ocl_event", "12memory_order", "12memory_scope"].into_iter().find(|it| self.accept(it)) {
            let value = Parameter { ty: Int, width: 1, points_to: None, is_event: name == "9ocl_event" };
            self.earlier.push(value);
            return Some(value);
        }
        let width = if self.accept("Dv") { self.number().filter(|it| *it <= 16 && self.accept("_"))? } else { 1 };
        let codes = ["c", "h", "s", "t", "i", "j", "l", "m", "Dh", "f", "d"];
        let types = [Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong, Half, Float, Double];
        let (_, ty) = codes.into_iter().zip(types).find(|(code, _)| self.accept(code))?;
        let value = Parameter { ty, width, points_to: None, is_event: false };
        self.earlier.extend((width > 1).then_some(value));
        Some(value)
    }
}

impl<'a> Signature<'a> {
    /// `None` unless every parameter is a number, a vector, an event, or a pointer to one of those.
    pub fn of(symbol: &'a str) -> Option<Self> {
        let mut reader = Reader { rest: symbol.strip_prefix("_Z")?, earlier: Vec::new() };
        let length = reader.number()?;
        let (name, rest) = reader.rest.split_at_checked(length)?;
        let mut parameters = Vec::new();
        reader.rest = if rest == "v" { "" } else { rest };
        while !reader.rest.is_empty() {
            parameters.push(reader.parameter()?);
        }
        Some(Self { name, parameters })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_pointers_and_repeats_are_read() {
        let table = [
            ("_Z6selectDv3_jS_Dv3_i", "select(uint3, uint3, int3)"),
            ("_Z6sincosDv4_fPS_", "sincos(float4,  float4 *)"),
            ("_Z6vload3mPU3AS1Kj", "vload3(ulong, global uint *)"),
            ("_Z12get_work_dimv", "get_work_dim()"),
            ("_Z17wait_group_eventsiP9ocl_event", "wait_group_events(int,  event_t *)"),
            ("_Z4swapPVU7_AtomicjPjj12memory_orderS4_", "swap( uint *,  uint *, uint, int, int)"),
        ];
        for (symbol, read) in table {
            let Signature { name, parameters } = Signature::of(symbol).unwrap();
            assert_eq!(
                format!("{name}({})", Vec::from_iter(parameters.iter().map(Parameter::to_string)).join(", ")),
                read
            );
        }
        assert_eq!(Signature::of("_Z11read_imagef14ocl_image2d_roDv2_i"), None);
    }
}
