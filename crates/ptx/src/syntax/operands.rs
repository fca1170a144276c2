//! Parses operands. Inline assembly often has arithmetic on constants in them, which is worked out here.

use super::lexer::{Lexer, is_name};
use super::{MAX_NESTING, Operand, ParseError};

/// C's binary operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 6] = [&["|"], &["^"], &["&"], &["<<", ">>"], &["+", "-"], &["*", "/", "%"]];

fn literal(token: &str) -> Option<Operand<'static>> {
    let integer = |digits: &str, radix| u64::from_str_radix(digits.trim_end_matches('U'), radix).ok();
    let (prefix, digits) = token.split_at_checked(2).unwrap_or((token, ""));
    Some(match prefix {
        "0x" | "0X" => Operand::Integer(integer(digits, 16)?),
        "0b" | "0B" => Operand::Integer(integer(digits, 2)?),
        "0f" | "0F" if digits.len() == 8 => Operand::Single(u32::from_str_radix(digits, 16).ok()?),
        "0d" | "0D" if digits.len() == 16 => Operand::Double(f64::from_bits(integer(digits, 16)?)),
        _ if token == "WARP_SZ" => Operand::Integer(32),
        _ if !token.trim_start_matches('.').starts_with(|first: char| first.is_ascii_digit()) => return None,
        _ if token.contains(['.', 'e', 'E']) => Operand::Double(token.parse().ok()?),
        _ => Operand::Integer(integer(token, if token.starts_with('0') { 8 } else { 10 })?),
    })
}

fn applied<'a>(operator: &str, left: Operand<'a>, right: Operand<'a>) -> Option<Operand<'a>> {
    use Operand::{Generic, Integer, Name, Pair};
    let moved = |offset: i64, by: u64| match operator {
        "+" => Some(offset.wrapping_add(by as i64)),
        "-" => Some(offset.wrapping_sub(by as i64)),
        _ => None,
    };
    Some(match (left, right) {
        (Name(first, 0), Name(second, 0)) if operator == "|" => Pair(first, second),
        (Name(name, offset), Integer(by)) => Name(name, moved(offset, by)?),
        (Generic(name, offset), Integer(by)) => Generic(name, moved(offset, by)?),
        (Integer(left), Integer(right)) => Integer(match operator {
            "|" => left | right,
            "^" => left ^ right,
            "&" => left & right,
            "<<" => left.wrapping_shl(right as u32),
            ">>" => (left as i64).wrapping_shr(right as u32) as u64,
            "*" => left.wrapping_mul(right),
            "/" => (left as i64).checked_div(right as i64)? as u64,
            "%" => left.checked_rem(right)?,
            _ => moved(left as i64, right)? as u64,
        }),
        _ => return None,
    })
}

impl<'a> Lexer<'a> {
    pub fn operand(&mut self) -> Result<Operand<'a>, ParseError> {
        self.expression(0, 0)
    }

    pub fn integer(&mut self) -> Result<u64, ParseError> {
        match self.expression(0, 0)? {
            Operand::Integer(value) => Ok(value),
            _ => Err(self.error("expected a whole number")),
        }
    }

    /// The operands between commas, up to and with the `end`.
    pub fn list(&mut self, end: &str, depth: usize) -> Result<Vec<Operand<'a>>, ParseError> {
        let mut items = Vec::new();
        while !self.accept(end) {
            if !items.is_empty() && !self.accept(",") {
                return Err(self.unexpected(&format!("`,` or `{end}`")));
            }
            // clang 14 can put a label for the debugger between the operands of a call. Nothing jumps to it.
            while is_name(self.peek()) && self.peek_second() == ":" {
                let (_name, _colon) = (self.take(), self.take());
            }
            items.push(self.expression(0, depth)?);
        }
        Ok(items)
    }

    /// Takes the operators of `level` and of every tighter one.
    fn expression(&mut self, level: usize, depth: usize) -> Result<Operand<'a>, ParseError> {
        let mut left = self.unary(depth)?;
        while let Some(own) = LEVELS.iter().position(|it| it.contains(&self.peek())).filter(|&own| own >= level) {
            let operator = self.take();
            let right = self.expression(own + 1, depth)?;
            left = applied(operator, left, right)
                .ok_or_else(|| self.error(format!("`{operator}` has no value on these operands")))?;
        }
        Ok(left)
    }

    fn unary(&mut self, depth: usize) -> Result<Operand<'a>, ParseError> {
        if depth == MAX_NESTING {
            return Err(self.error(format!("an operand is nested more than {MAX_NESTING} deep")));
        }
        if let Some(value) = literal(self.peek()) {
            self.take();
            return Ok(value);
        }
        if !is_name(self.peek()) && !matches!(self.peek(), "{" | "[" | "(" | "+" | "-" | "~" | "!") {
            return Err(self.unexpected("an operand"));
        }
        Ok(match self.take() {
            "{" => Operand::List(self.list("}", depth + 1)?),
            // The address of a texture has coordinates too, and only decoding refuses that.
            "[" => Operand::Address(match <[_; 1]>::try_from(self.list("]", depth + 1)?) {
                Ok([only]) => only.into(),
                Err(several) => Operand::List(several).into(),
            }),
            "(" => match self.list(")", depth + 1)? {
                items if matches!(items[..], [Operand::Integer(_) | Operand::Double(_)]) => items[0].clone(),
                items => Operand::List(items),
            },
            "generic" if self.accept("(") => {
                let name = self.name()?;
                self.expect(")").map(|()| Operand::Generic(name, 0))?
            }
            name if is_name(name) => Operand::Name(name, 0),
            operator => match (operator, self.unary(depth + 1)?) {
                ("+", operand) => operand,
                ("-", Operand::Integer(value)) => Operand::Integer(value.wrapping_neg()),
                ("-", Operand::Double(value)) => Operand::Double(-value),
                ("~", Operand::Integer(value)) => Operand::Integer(!value),
                ("!", Operand::Integer(value)) => Operand::Integer((value == 0).into()),
                ("!", Operand::Name(name, 0)) => Operand::Negated(name),
                _ => return Err(self.error(format!("`{operator}` has no value on this operand"))),
            },
        })
    }
}
