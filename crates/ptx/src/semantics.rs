//! What each instruction of the subset computes, after NVIDIA's "Parallel Thread Execution ISA".
//!
//! Sources arrive in `$a`, `$b`, `$c` and `$d`, extended to `ulong` as their types say, and a
//! result is cut to its register's width. So one formula serves every type, and nothing overflows
//! a signed one. `$t` and `$u` are scratch, and `$flag` is the carry.

use super::types::Type;

pub struct Meaning {
    pub result: Type,
    pub sources: Vec<Type>,
    /// Statements that come before `value`.
    pub steps: String,
    pub value: String,
    /// For the `q` of `setp p|q`.
    pub second_value: Option<String>,
    pub reads_carry: bool,
    pub sets_carry: bool,
}

impl Meaning {
    fn new(result: Type, sources: &[Type], value: impl Into<String>) -> Self {
        let (sources, steps, value) = (sources.into(), String::new(), value.into());
        Self { result, sources, steps, value, second_value: None, reads_carry: false, sets_carry: false }
    }

    fn after(self, steps: impl Into<String>) -> Self {
        Self { steps: steps.into(), ..self }
    }
}

/// The modifiers that have not been accounted for yet. NVIDIA's assembler takes them in any order.
struct Modifiers<'a>(Vec<&'a str>);

impl<'a> Modifiers<'a> {
    fn one_of(&mut self, choices: &[&str]) -> Option<&'a str> {
        let place = self.0.iter().position(|modifier| choices.contains(modifier))?;
        Some(self.0.remove(place))
    }

    fn has(&mut self, modifier: &str) -> bool {
        self.one_of(&[modifier]).is_some()
    }

    /// The next type, if it is of one of these classes and widths.
    fn ty(&mut self, classes: &str, widths: &[u32]) -> Option<Type> {
        let place = self.0.iter().position(|modifier| Type::named(modifier).is_some())?;
        Type::named(self.0.remove(place)).filter(|ty| classes.contains(ty.class) && widths.contains(&ty.bits))
    }
}

const ANY_WIDTH: &[u32] = &[1, 16, 32, 64];
const WORDS: &[u32] = &[32, 64];

/// `None` for an opcode outside the subset.
pub fn meaning(opcode: &str) -> Option<Meaning> {
    let mut parts = opcode.split('.');
    let name = parts.next()?;
    let modifiers = &mut Modifiers(parts.collect());
    let meaning = match name {
        "add" | "addc" | "sub" | "subc" => sum(name, modifiers),
        "mul" | "mad" | "madc" => product(name, modifiers),
        "neg" | "abs" | "min" | "max" => ordering(name, modifiers),
        "and" | "or" | "xor" | "not" | "cnot" | "lop3" => logic(name, modifiers),
        "shl" | "shr" | "shf" => shift(name, modifiers),
        "popc" | "clz" | "brev" | "bfe" | "bfi" | "prmt" => bit_field(name, modifiers),
        "setp" | "set" => comparison(name, modifiers),
        "mov" | "cvt" | "selp" | "slct" => movement(name, modifiers),
        _ => None,
    };
    meaning.filter(|_| modifiers.0.is_empty())
}

/// The flag is an adder's carry: subtraction adds the complement, and sets it when nothing is
/// borrowed. The manual reads otherwise, but this is what a GPU shows when `addc` follows `sub.cc`.
fn sum(name: &str, modifiers: &mut Modifiers) -> Option<Meaning> {
    let (subtracts, reads_carry, sets_carry) = (name.starts_with("sub"), name.ends_with('c'), modifiers.has("cc"));
    if reads_carry || sets_carry {
        let ty = modifiers.ty("us", WORDS)?;
        let (addend, first_carry) = if subtracts { ("~$b", "1") } else { ("$b", "0") };
        return Some(adder(ty, &[ty; 2], ["$a", addend], (!reads_carry).then_some(first_carry), sets_carry));
    }
    let exact = if subtracts { "$a - $b" } else { "$a + $b" };
    let (ty, value) = match modifiers.has("sat") {
        true => (modifiers.ty("s", &[32])?, format!("clamp((long)({exact}), -0x80000000L, 0x7fffffffL)")),
        false => (modifiers.ty("us", ANY_WIDTH)?, exact.into()),
    };
    Some(Meaning::new(ty, &[ty; 2], value))
}

/// `x + y` and a carry, which is the flag unless a fixed one is given.
fn adder(ty: Type, sources: &[Type], [x, y]: [&str; 2], fixed_carry: Option<&str>, sets_carry: bool) -> Meaning {
    let carry = fixed_carry.unwrap_or("$flag");
    let steps = match (sets_carry, ty.bits) {
        (false, _) => format!("$t = ({x}) + {y} + {carry};"),
        (true, 32) => format!("$t = (ulong)(uint)({x}) + (uint){y} + {carry}; $flag = (uint)($t >> 32);"),
        // A carry leaves the top bit if two of its three inputs are set.
        (true, _) => {
            format!("$u = {x}; $t = $u + {y} + {carry}; $flag = (uint)((($u & {y}) | (($u | {y}) & ~$t)) >> 63);")
        }
    };
    Meaning { reads_carry: fixed_carry.is_none(), sets_carry, ..Meaning::new(ty, sources, "$t").after(steps) }
}

fn product(name: &str, modifiers: &mut Modifiers) -> Option<Meaning> {
    let (part, ty) = (modifiers.one_of(&["lo", "hi", "wide"])?, modifiers.ty("us", ANY_WIDTH)?);
    let (result, value) = match (part, ty.bits) {
        ("lo", _) => (ty, "$a * $b".into()),
        ("hi", 64) if ty.is_signed() => (ty, "(ulong)mul_hi((long)$a, (long)$b)".into()),
        ("hi", 64) => (ty, "mul_hi($a, $b)".into()),
        ("hi", bits) => (ty, format!("$a * $b >> {bits}")),
        (_, 64) => return None,
        (_, bits) => (ty.with_bits(2 * bits), "$a * $b".into()),
    };
    if name == "mul" {
        return Some(Meaning::new(result, &[ty; 2], value));
    }
    let (reads_carry, sets_carry) = (name == "madc", modifiers.has("cc"));
    if (reads_carry || sets_carry) && (part == "wide" || ty.bits == 16) {
        return None;
    }
    Some(adder(result, &[ty, ty, result], [&value, "$c"], (!reads_carry).then_some("0"), sets_carry))
}

fn compared(ty: Type, operator: &str) -> String {
    if ty.is_signed() { format!("(long)$a {operator} (long)$b") } else { format!("$a {operator} $b") }
}

fn ordering(name: &str, modifiers: &mut Modifiers) -> Option<Meaning> {
    let ty = modifiers.ty(if matches!(name, "neg" | "abs") { "s" } else { "us" }, ANY_WIDTH)?;
    Some(match name {
        "neg" => Meaning::new(ty, &[ty], "0 - $a"),
        "abs" => Meaning::new(ty, &[ty], "($a ^ (0 - ($a >> 63))) + ($a >> 63)"),
        "min" => Meaning::new(ty, &[ty; 2], compared(ty, "<") + " ? $a : $b"),
        _ => Meaning::new(ty, &[ty; 2], compared(ty, ">") + " ? $a : $b"),
    })
}

fn bit_operator(name: &str) -> &'static str {
    match name {
        "and" => "&",
        "or" => "|",
        _ => "^",
    }
}

fn logic(name: &str, modifiers: &mut Modifiers) -> Option<Meaning> {
    let ty = modifiers.ty("bp", ANY_WIDTH)?;
    Some(match (name, ty.bits) {
        ("not", 1) | ("cnot", 16..) => Meaning::new(ty, &[ty], "$a == 0"),
        ("not", _) => Meaning::new(ty, &[ty], "~$a"),
        ("and" | "or" | "xor", _) => Meaning::new(ty, &[ty; 2], format!("$a {} $b", bit_operator(name))),
        ("lop3", 32) => {
            // Bit `row` of the table is the result where the sources' bits spell that number.
            let minterm = |row: u32| {
                let [a, b, c] = [4, 2, 1].map(|bit| if row & bit == 0 { "~" } else { "" });
                format!("((0 - ($d >> {row} & 1)) & {a}$a & {b}$b & {c}$c)")
            };
            Meaning::new(ty, &[ty; 4], Vec::from_iter((0..8).map(minterm)).join(" | "))
        }
        _ => return None,
    })
}

/// PTX clamps a count where OpenCL C would wrap it.
fn shifted_right(ty: Type) -> &'static str {
    if ty.is_signed() { "(ulong)((long)$a >> ($b > 63 ? 63 : $b))" } else { "($b > 63 ? 0 : $a >> $b)" }
}

fn shift(name: &str, modifiers: &mut Modifiers) -> Option<Meaning> {
    let ty = modifiers.ty(if name == "shr" { "bus" } else { "b" }, ANY_WIDTH)?;
    Some(match (name, ty.bits) {
        ("shl", _) => Meaning::new(ty, &[ty, Type::U32], "$b > 63 ? 0 : $a << $b"),
        ("shr", _) => Meaning::new(ty, &[ty, Type::U32], shifted_right(ty)),
        (_, 32) => {
            let count = if modifiers.one_of(&["wrap", "clamp"])? == "wrap" { "$c & 31" } else { "$c > 32 ? 32 : $c" };
            let value = if modifiers.one_of(&["l", "r"])? == "l" { "$u << $t >> 32" } else { "$u >> $t" };
            Meaning::new(ty, &[ty; 3], value).after(format!("$u = $b << 32 | $a; $t = {count};"))
        }
        _ => return None,
    })
}

fn bit_field(name: &str, modifiers: &mut Modifiers) -> Option<Meaning> {
    let ty = modifiers.ty(if name == "bfe" { "us" } else { "b" }, WORDS)?;
    let (bits, number) = (ty.bits, Type::U32);
    Some(match name {
        "popc" => Meaning::new(number, &[ty], "popcount($a)"),
        "clz" => Meaning::new(number, &[ty], format!("clz($a) - {}", 64 - bits)),
        "brev" => Meaning::new(ty, &[ty], "$t")
            .after(format!("$t = 0; for ($u = 0; $u < {bits}; $u++) {{ $t = 2 * $t + ($a >> $u & 1); }}")),
        "bfe" => {
            // The field goes to the top, and comes back down as its type shifts.
            let down = shifted_right(ty);
            Meaning::new(ty, &[ty, number, number], format!("$c == 0 ? 0 : {down}"))
                .after(format!("$b &= 255; $c &= 255; $a = {down}; $b = $c > 63 ? 0 : 64 - $c; $a <<= $b;"))
        }
        "bfi" => Meaning::new(ty, &[ty, ty, number, number], "($b & ~$t) | ($a << $c & $t)")
            .after("$c &= 255; $d &= 255; $t = $c > 63 ? 0 : ($d > 63 ? ~0UL : (1UL << $d) - 1) << $c;"),
        // Each digit of c picks one of eight bytes, or with its top bit set, that byte's sign.
        "prmt" if bits == 32 => Meaning::new(ty, &[ty; 3], "$t").after(
            "$t = 0; for ($u = 0; $u < 32; $u += 8, $c >>= 4) { \
             $d = ($b << 32 | $a) >> 8 * ($c & 7) & 255; $t |= (($c & 8) != 0 ? ($d >> 7) * 255 : $d) << $u; }",
        ),
        _ => return None,
    })
}

fn comparison(name: &str, modifiers: &mut Modifiers) -> Option<Meaning> {
    let (operator, classes) = match modifiers.one_of(&["eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs"])? {
        "eq" => ("==", "bus"),
        "ne" => ("!=", "bus"),
        "lt" => ("<", "us"),
        "le" => ("<=", "us"),
        "gt" => (">", "us"),
        "ge" => (">=", "us"),
        "lo" => ("<", "u"),
        "ls" => ("<=", "u"),
        "hi" => (">", "u"),
        _ => (">=", "u"),
    };
    let result = if name == "set" { modifiers.ty("us", &[32])? } else { Type::PREDICATE };
    let ty = modifiers.ty(classes, ANY_WIDTH)?;
    let (sources, combined) = match modifiers.one_of(&["and", "or", "xor"]) {
        Some(name) => (vec![ty, ty, Type::PREDICATE], format!(" {} $c", bit_operator(name))),
        None => (vec![ty, ty], String::new()),
    };
    let meaning = Meaning::new(result, &sources, format!("0 - ($t{combined})"));
    let second_value = (name == "setp").then(|| format!("($t ^ 1){combined}"));
    Some(Meaning { second_value, ..meaning.after(format!("$t = {};", compared(ty, operator))) })
}

fn movement(name: &str, modifiers: &mut Modifiers) -> Option<Meaning> {
    if name == "cvt" {
        let (to, from) = (modifiers.ty("us", &[8, 16, 32, 64])?, modifiers.ty("us", &[8, 16, 32, 64])?);
        return Some(Meaning::new(to, &[from], to.extended("$a")));
    }
    let ty = modifiers.ty(if name == "mov" { "busp" } else { "bus" }, ANY_WIDTH)?;
    Some(match name {
        "mov" => Meaning::new(ty, &[ty], "$a"),
        "selp" => Meaning::new(ty, &[ty, ty, Type::PREDICATE], "$c != 0 ? $a : $b"),
        _ => Meaning::new(ty, &[ty, ty, modifiers.ty("s", &[32])?], "(long)$c >= 0 ? $a : $b"),
    })
}
