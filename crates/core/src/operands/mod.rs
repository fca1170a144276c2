//! Operands for a formula: edge values, ones aimed at known kinds of fault, and uniform ones.

mod aims;
mod edges;
mod fma;
mod patterns;
mod random;

pub use fma::hard_fma;
pub use random::Random;

use crate::expr::{Formula, Node, Term};
use crate::ops::{Aim, Operands, Slot};
use crate::value::{Bits, Type};

/// The lowest `width` bits.
pub fn ones(width: usize) -> Bits {
    Bits::MAX >> 256_usize.saturating_sub(width)
}

/// The lowest `width` bits of `value`, with zeros or copies of the sign above them.
fn extend(value: Bits, width: usize, signed: bool) -> Bits {
    if signed && value.bit(width - 1) { value | !ones(width) } else { value & ones(width) }
}

/// Operands that come from a narrower type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Narrowing {
    pub width: usize,
    /// Sign-extended; otherwise masked.
    pub signed: bool,
}

impl Narrowing {
    pub fn apply(self, value: Bits, ty: Type) -> Bits {
        extend(value, self.width, self.signed) & ty.mask()
    }
}

/// Where an operation inside the formula gets an argument.
#[derive(Clone, Copy)]
enum Source {
    Operand(Slot),
    Constant(Bits),
    Computed,
}

#[derive(Clone)]
pub struct Generator {
    /// The operands that are ours to choose.
    free: Vec<(Slot, Type)>,
    fixed: [Option<Bits>; 4],
    /// Every operand stays below this.
    limit: Option<Bits>,
    narrowing: Option<Narrowing>,
    operations: Vec<(Aim, Type, Vec<Source>)>,
}

impl Generator {
    /// A `modulus` fixes `m` and keeps the other operands below it.
    pub fn new(formula: &Formula, modulus: Option<Bits>) -> Self {
        let source = |node: &Node| match node.term {
            Term::Operand(slot, _) => Source::Operand(slot),
            Term::Constant(value) => Source::Constant(value.low()),
            Term::Apply(..) => Source::Computed,
        };
        let operations = formula.operations().map(|(it, nodes)| (it.aim, it.ty, nodes.iter().map(source).collect()));
        let generator = Self {
            free: formula.operands(),
            fixed: [None; 4],
            limit: modulus,
            narrowing: None,
            operations: operations.collect(),
        };
        match modulus {
            Some(modulus) => generator.fixing(Slot::M, modulus),
            None => generator,
        }
    }

    pub fn fixing(mut self, slot: Slot, value: Bits) -> Self {
        self.free.retain(|(free, _)| *free != slot);
        self.fixed[slot as usize] = Some(value);
        self
    }

    pub fn narrowed(self, narrowing: Option<Narrowing>) -> Self {
        Self { narrowing, ..self }
    }

    pub fn free_slots(&self) -> &[(Slot, Type)] {
        &self.free
    }

    fn width(&self, ty: Type) -> usize {
        self.narrowing.map_or(ty.bits(), |narrowing| narrowing.width.min(ty.bits()))
    }

    /// There are 2 to this power of different operands.
    pub fn domain_bits(&self) -> usize {
        self.free.iter().map(|&(_, ty)| self.width(ty)).sum()
    }

    /// Fills the free slots from `choose`, and the rest with what is fixed.
    fn assemble(&self, mut choose: impl FnMut(Slot, Type) -> Bits) -> Operands {
        let mut operands = Operands(self.fixed.map(Option::unwrap_or_default));
        for &(slot, ty) in &self.free {
            let value = choose(slot, ty) & ty.mask();
            operands[slot] = self.narrowing.map_or(value, |narrowing| narrowing.apply(value, ty));
        }
        operands
    }

    /// The operands numbered `index` in the whole domain. The first operand changes fastest.
    pub fn numbered(&self, mut index: u64) -> Operands {
        self.assemble(|_, ty| {
            let value = Bits::from(index) & ones(self.width(ty));
            index = index.checked_shr(self.width(ty) as u32).unwrap_or(0);
            value
        })
    }

    /// Edge values crossed with each other: as many of the simplest as make at most `limit` tuples.
    pub fn edges(&self, limit: u64) -> Vec<Operands> {
        let side = (1_u64..).take_while(|side| side.pow(self.free.len().max(1) as u32) <= limit.min(1 << 16)).last();
        let values = |&(_, ty): &(Slot, Type)| {
            let mut values = if ty.is_float() { edges::float() } else { edges::integer(self.width(ty)) };
            if let Some(modulus) = self.limit {
                values.splice(2..2, edges::modular(modulus));
                values.retain(|value| *value < modulus);
            }
            values.truncate(side.unwrap_or(0) as usize);
            values
        };
        let lists: Vec<_> = self.free.iter().map(values).collect();
        let tuple = |mut index: usize| {
            let mut lists = lists.iter();
            self.assemble(|_, _| {
                let list = lists.next().map_or(&[Bits::ZERO][..], Vec::as_slice);
                let value = list[index % list.len()];
                index /= list.len();
                value
            })
        };
        (0..lists.iter().map(Vec::len).product()).map(tuple).collect()
    }

    pub fn uniform(&self, random: &mut Random) -> Operands {
        self.assemble(|_, ty| {
            let value = random.bits(self.width(ty));
            self.limit.map_or(value, |limit| value.reduce_mod(limit))
        })
    }

    /// Patterned operands, mostly aimed at one of the formula's operations.
    pub fn hard(&self, random: &mut Random) -> Operands {
        let mut aimed = [None; 4];
        if let Some((aim, ty, sources)) = self.operations.get(random.below(self.operations.len()))
            && (ty.is_float() || !random.one_in(3))
        {
            let values = self.aim_at(*aim, *ty, sources, random);
            for (source, value) in sources.iter().zip(values) {
                if let Source::Operand(slot) = source {
                    aimed[*slot as usize].get_or_insert(value);
                }
            }
        }
        self.assemble(|slot, ty| {
            let value = aimed[slot as usize].unwrap_or_else(|| random.hard(self.width(ty)));
            self.limit.map_or(value, |limit| random.fit_below(value, limit))
        })
    }

    fn aim_at(&self, aim: Aim, ty: Type, sources: &[Source], random: &mut Random) -> [Bits; 3] {
        if aim == Aim::Rounding {
            return hard_fma(random).map(Bits::from);
        }
        let given = [0, 1, 2].map(|at| match sources.get(at)? {
            Source::Operand(slot) => self.fixed[*slot as usize],
            Source::Constant(value) => Some(*value),
            Source::Computed => None,
        });
        let signed = self.narrowing.map_or(ty.is_signed(), |narrowing| narrowing.signed);
        aims::Target { aim, width: self.width(ty), signed, arity: sources.len(), given }.operands(random)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expr::CONSTANTS;
    use crate::float;
    use crate::ops::{self, Slot::*};

    /// How many of 2000 hard tuples have a property that uniform ones almost never have.
    fn hits(name: &str, ty: Type, modulus: Option<Bits>, property: impl Fn(Operands) -> bool) -> usize {
        let generator = Generator::new(&Formula::of(ops::find(name, ty).unwrap()), modulus);
        let mut random = Random::new(3, name);
        (0..2000).filter(|_| property(generator.hard(&mut random))).count()
    }

    #[test]
    fn a_carry_crosses_each_limb() {
        for limb in 1..8 {
            let crosses = |it: Operands| {
                let low = ones(32 * limb);
                let carried_in = (it[A] & low) + (it[B] & low) > low;
                carried_in && ((it[A] ^ it[B]) >> (32 * limb)) & ones(32) == ones(32)
            };
            assert!(hits("add", Type::U256, None, crosses) > 50, "limb {limb}");
        }
    }

    #[test]
    fn quotients_fall_just_below_a_multiple() {
        let just_below = |it: Operands| it[B].bit_len() > 96 && it[A] > it[B] && it[A] % it[B] == it[B] - Bits::ONE;
        assert!(hits("div", Type::U256, None, just_below) > 10);
    }

    #[test]
    fn large_factors_give_tiny_residues() {
        let p = CONSTANTS[0].1;
        let tiny = |it: Operands| it[A].min(it[B]).bit_len() > 200 && it[A].mul_mod(it[B], p).bit_len() < 40;
        assert!(hits("mulmod", Type::U256, Some(p), tiny) > 50);
        assert_eq!(hits("mulmod", Type::U256, Some(p), |it| it[A] >= p || it[B] >= p || it[M] != p), 0);
    }

    #[test]
    fn rounding_through_double_goes_wrong() {
        let misrounds = |it: Operands| {
            let bits = [A, B, C].map(|slot| it[slot].to::<u32>());
            let [a, b, c] = bits.map(|bits| f64::from(f32::from_bits(bits)));
            !float::same(((a * b + c) as f32).to_bits(), float::fma(bits))
        };
        assert!(hits("fma", Type::Float, None, misrounds) > 50);
    }

    #[test]
    fn every_operation_gets_operands_of_its_type() {
        for operation in ops::all() {
            let generator = Generator::new(&Formula::of(operation), None);
            let mut random = Random::new(5, operation.name);
            for operands in generator.edges(64).into_iter().chain((0..200).map(|_| generator.hard(&mut random))) {
                assert!(operands.0.iter().all(|bits| bits.bit_len() <= operation.ty.bits()), "{}", operation.name);
            }
        }
    }
}
