//! The words that follow an opcode, as `.hi.cc.u32` follows `mad`.
//!
//! A decoder takes the words that it understands. If any is left, the instruction is refused and not guessed at.

use crate::instruction::{Format, Kind, Logic, Modes, Order, Relation, Rounding, Scope, Space, Strength, Type};

pub(crate) fn type_named(name: &str) -> Option<Type> {
    let (element, is_packed) = name.strip_suffix("x2").map_or((name, false), |element| (element, true));
    let float = |format: Format| (Kind::Float(format), format.bits());
    let (kind, bits) = match element {
        "pred" => (Kind::Bits, 1),
        "f64" => float(Format::F64),
        "f32" => float(Format::F32),
        "tf32" => (Kind::Float(Format::TF32), 32),
        "f16" => float(Format::F16),
        "bf16" => float(Format::BF16),
        "e4m3" => float(Format::E4M3),
        "e5m2" => float(Format::E5M2),
        _ => match element.split_at_checked(1)? {
            (letter @ ("b" | "u" | "s"), bits @ ("8" | "16" | "32" | "64")) => {
                let kind = if letter == "b" {
                    Kind::Bits
                } else if letter == "u" {
                    Kind::Unsigned
                } else {
                    Kind::Signed
                };
                (kind, bits.parse().ok()?)
            }
            _ => return None,
        },
    };
    (!is_packed || matches!(bits, 8 | 16)).then_some(Type { kind, bits, is_packed })
}

pub(super) fn relation_named(name: &str) -> Option<Relation> {
    let (ordered, unordered) = name.strip_suffix('u').map_or((name, name == "nan"), |ordered| (ordered, true));
    let (less, equal, greater) = match ordered {
        "eq" => (false, true, false),
        "ne" => (true, false, true),
        "lt" | "lo" => (true, false, false),
        "le" | "ls" => (true, true, false),
        "gt" | "hi" => (false, false, true),
        "ge" | "hs" => (false, true, true),
        "num" => (true, true, true),
        "nan" => (false, false, false),
        _ => return None,
    };
    Some(Relation { less, equal, greater, unordered })
}

pub(super) struct Modifiers<'a>(Vec<&'a str>);

impl<'a> Modifiers<'a> {
    /// The opcode's own name, and its modifiers.
    pub fn of(opcode: &'a str) -> (&'a str, Self) {
        let mut words = opcode.split('.');
        (words.next().unwrap_or_default(), Self(words.collect()))
    }

    pub fn are_all_taken(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes the first word that `meaning` understands.
    pub fn find<T>(&mut self, meaning: impl Fn(&str) -> Option<T>) -> Option<T> {
        let (position, found) = self.0.iter().enumerate().find_map(|(at, word)| Some((at, meaning(word)?)))?;
        self.0.remove(position);
        Some(found)
    }

    pub fn one_of<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        self.find(|word| table.iter().find(|(name, _)| *name == word).map(|(_, meaning)| *meaning))
    }

    pub fn has(&mut self, word: &str) -> bool {
        self.one_of(&[(word, ())]).is_some()
    }

    pub fn ignore(&mut self, is_ignored: impl Fn(&str) -> bool) {
        self.0.retain(|word| !is_ignored(word));
    }

    pub fn ignore_cache_hints(&mut self) {
        self.ignore(|word| {
            matches!(word, "ca" | "cg" | "cs" | "lu" | "cv" | "wb" | "wt")
                || word.starts_with("L1::")
                || word.starts_with("L2::")
        });
    }

    /// A launch has no clusters, so a cluster is one block.
    pub fn scope(&mut self) -> Scope {
        use Scope::{Block, Grid};
        self.one_of(&[("cta", Block), ("cluster", Block), ("gpu", Grid), ("gl", Grid), ("sys", Grid)]).unwrap_or(Grid)
    }

    /// `usual` is the strength of an instruction that names none.
    pub fn order(&mut self, usual: Strength) -> Order {
        use Strength::{Strong, Volatile, Weak};
        let table = [
            ("weak", (Weak, false)),
            ("volatile", (Volatile, false)),
            ("relaxed", (Strong, false)),
            ("acquire", (Strong, false)),
            ("release", (Strong, true)),
            ("acq_rel", (Strong, true)),
        ];
        let (strength, releases) = self.one_of(&table).unwrap_or((usual, false));
        Order { strength, scope: self.scope(), releases, is_non_coherent: self.one_of(&[("nc", ())]).is_some() }
    }

    pub fn ty(&mut self) -> Option<Type> {
        self.find(type_named)
    }

    pub fn logic(&mut self) -> Option<Logic> {
        self.one_of(&[("and", Logic::And), ("or", Logic::Or), ("xor", Logic::Xor)])
    }

    pub fn clamps(&mut self) -> Option<bool> {
        self.one_of(&[("clamp", true), ("wrap", false)])
    }

    /// Parameters lie in the frame, and so are in local memory.
    pub fn space(&mut self) -> Space {
        let named = |word: &str| match word {
            "global" => Some(Space::Global),
            "const" => Some(Space::Constant),
            "shared" | "shared::cta" => Some(Space::Shared),
            "local" | "param" | "param::func" | "param::entry" => Some(Space::Local),
            _ => None,
        };
        self.find(named).unwrap_or(Space::Generic)
    }

    pub fn modes(&mut self) -> Modes {
        use Rounding::{Down, NearestAway, NearestEven, TowardZero, Up};
        let whole = self.one_of(&[("rni", NearestEven), ("rzi", TowardZero), ("rmi", Down), ("rpi", Up)]);
        let usual = [("rn", NearestEven), ("rna", NearestAway), ("rz", TowardZero), ("rm", Down), ("rp", Up)];
        Modes {
            rounding: whole.or_else(|| self.one_of(&usual)),
            to_integer: whole.is_some(),
            flushes: self.has("ftz"),
            saturates: self.has("sat"),
            stays_finite: self.has("satfinite"),
            relu: self.has("relu"),
        }
    }
}
