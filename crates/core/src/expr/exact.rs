//! Constants without wrapping. A modulus of `2^256 - 189` is meant, and one of `2^521 - 1` must be
//! refused, not cut down to another number.

use clarith_text::Mistake;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::formula::{Node, Term};
use crate::ops::Operands;
use crate::value::{Type, Value};

/// Far more than any step on the way to 256 bits needs.
const MAX_BITS: u64 = 1 << 12;

impl Node {
    /// The value of a node without operands, if it fits its type.
    pub(super) fn constant(&self) -> Result<Value, Mistake> {
        let number = self.exact()?;
        let ty = if self.ty().is_big() { Type::U256 } else { self.ty() };
        Some(Value::wrapping(ty, &number)).filter(|value| value.number() == number).ok_or_else(|| self.too_large())
    }

    fn too_large(&self) -> Mistake {
        Mistake::new(self.span.clone(), "this does not fit in 256 bits")
    }

    fn exact(&self) -> Result<BigInt, Mistake> {
        let (name, nodes) = match &self.term {
            Term::Apply(operation, nodes) if operation.ty == Type::U256 => (operation.name, &nodes[..]),
            _ => ("", &[][..]),
        };
        let small = |number: &BigInt| number.to_u64().filter(|it| *it <= MAX_BITS).ok_or_else(|| self.too_large());
        let number = match (name, &nodes.iter().map(Self::exact).collect::<Result<Vec<_>, _>>()?[..]) {
            ("add", [a, b]) => a + b,
            ("sub", [a, b]) => a - b,
            ("mul", [a, b]) => a * b,
            ("neg", [a]) => -a,
            ("shl", [a, count]) => a << small(count)?,
            ("pow", [a, exponent]) if a.bits() * small(exponent)? <= 2 * MAX_BITS => a.pow(small(exponent)? as u32),
            ("pow", _) => return Err(self.too_large()),
            (_, numbers) => {
                if let Some((node, _)) = nodes.iter().zip(numbers).find(|(_, number)| number.bits() > 256) {
                    return Err(node.too_large());
                }
                let answer = self.evaluate(&Operands::default(), false);
                answer.map_err(|why| Mistake::new(self.span.clone(), why))?.value.number()
            }
        };
        if number.bits() > MAX_BITS { Err(self.too_large()) } else { Ok(number) }
    }
}
