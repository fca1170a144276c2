//! The kinds of instruction that are probed: their goals, and the outcomes that bounds allow them.

use super::bounds::{Bounds, sum_of};
use super::outcomes::{Goal, Outcomes};
use super::transfer;
use crate::instruction::{FloatOp, Instruction, IntegerOp, Logic, Op, Part, Slot, Type};
use crate::lanes::ones;
use crate::module::Module;

/// A mask of fewer bits takes a flag or a digit, and not a limb.
const LEAST_LIMB_BITS: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProbeKind {
    /// The first term may be a part of a product.
    Addition {
        ty: Type,
        product: Option<Part>,
        takes_carry: bool,
    },
    Subtraction {
        bits: u32,
        takes_borrow: bool,
    },
    /// `min` and `max` are comparisons too.
    Comparison {
        ty: Type,
        is_equality: bool,
    },
    Branch,
    Select,
    /// The kinds from here on have no goals. They only guide a search.
    ///
    /// The low bits of a wider sum, which become a limb. The distance is negative while the bits above them are zero.
    Limb {
        bits: u32,
    },
    /// `xor` and `or`, by which code compares many limbs at once.
    Logic {
        logic: Logic,
        bits: u32,
    },
    /// `and` and `or` of conditions.
    Condition(Logic),
}

/// The position of a float among all floats, counted from zero in both directions.
pub(super) fn rank(ty: Type, bits: u64) -> i64 {
    let magnitude = (bits & ones(ty.bits - 1)) as i64;
    if bits >> (ty.bits - 1) & 1 == 1 { -magnitude } else { magnitude }
}

const fn goal(subject: &'static str, predicate: &'static str, outcomes: Outcomes) -> Goal {
    Goal { subject, predicate, outcomes }
}

const NOT_NEGATIVE: Outcomes = Outcomes::ZERO.or(Outcomes::POSITIVE);

const ADDITION: [Goal; 3] = [
    goal("addition", "wraps", NOT_NEGATIVE),
    goal("addition", "does not wrap", Outcomes::NEGATIVE),
    goal("addition", "passes a carry through all ones", Outcomes::CARRIES_THROUGH),
];
const SUBTRACTION: [Goal; 3] = [
    goal("subtraction", "borrows", Outcomes::NEGATIVE),
    goal("subtraction", "does not borrow", NOT_NEGATIVE),
    goal("subtraction", "passes a borrow through equal words", Outcomes::CARRIES_THROUGH),
];
const ORDERING: [Goal; 3] = [
    goal("comparison", "finds less", Outcomes::NEGATIVE),
    goal("comparison", "finds equal", Outcomes::ZERO),
    goal("comparison", "finds greater", Outcomes::POSITIVE),
];
const EQUALITY: [Goal; 2] =
    [ORDERING[1], goal("comparison", "finds unequal", Outcomes::NEGATIVE.or(Outcomes::POSITIVE))];
const BRANCH: [Goal; 2] =
    [goal("branch", "jumps", Outcomes::POSITIVE), goal("branch", "falls through", Outcomes::NEGATIVE)];
const SELECT: [Goal; 2] = [
    goal("select", "takes its first value", Outcomes::POSITIVE),
    goal("select", "takes its second value", Outcomes::NEGATIVE),
];

impl ProbeKind {
    pub(super) fn of(instruction: &Instruction, module: &Module) -> Option<Self> {
        let constant = |at: usize| instruction.sources.get(at).and_then(|&slot| module.constant(slot));
        let takes_carry = instruction.sources.last() == Some(&Slot::Carry);
        let limb = |bits: u32| (bits >= LEAST_LIMB_BITS).then_some(Self::Limb { bits });
        Some(match instruction.op {
            Op::Integer(_, ty) | Op::Float(_, ty, _) if ty.is_packed => return None,
            Op::Integer(IntegerOp::Logic(logic), Type::PREDICATE) => Self::Condition(logic),
            Op::Integer(op, ty) => match op {
                IntegerOp::Add | IntegerOp::AddWithCarry => Self::Addition { ty, product: None, takes_carry },
                IntegerOp::Mad(_) if constant(2) == Some(0) => return None,
                IntegerOp::Mad(part) | IntegerOp::MadWithCarry(part) => {
                    Self::Addition { ty, product: Some(part), takes_carry }
                }
                IntegerOp::Sub | IntegerOp::SubWithCarry => {
                    Self::Subtraction { bits: ty.bits, takes_borrow: takes_carry }
                }
                IntegerOp::Min { .. } | IntegerOp::Max { .. } => Self::Comparison { ty, is_equality: false },
                IntegerOp::Select => Self::Select,
                IntegerOp::Logic(Logic::And) => {
                    return constant(1)
                        .filter(|mask| mask & mask.wrapping_add(1) == 0)
                        .and_then(|it| limb(it.count_ones()));
                }
                IntegerOp::Logic(logic) => Self::Logic { logic, bits: ty.bits },
                _ => return None,
            },
            Op::Float(FloatOp::MinMax { .. }, ty, _) => Self::Comparison { ty, is_equality: false },
            Op::Compare(it) if !it.ty.is_packed => {
                let (relation, is_float) = (it.relation, it.ty.format().is_some());
                // A test for a NaN has no order to find.
                let tests_order = relation.less != relation.equal || relation.equal != relation.greater;
                let is_with_itself = is_float && instruction.sources[0] == instruction.sources[1];
                let kind = Self::Comparison { ty: it.ty, is_equality: relation.less == relation.greater };
                return (tests_order && !is_with_itself).then_some(kind);
            }
            Op::Convert { to, from, .. } if to.format().or(from.format()).is_none() && to.bits < from.bits => {
                limb(to.bits)?
            }
            Op::Unpack(bits) => limb(bits)?,
            Op::Branch(_) | Op::Return | Op::Exit if instruction.guard.is_some() => Self::Branch,
            _ => return None,
        })
    }

    /// The width of its distance.
    pub fn bits(self) -> u32 {
        match self {
            Self::Addition { ty, product: Some(Part::Wide), .. } => 2 * ty.bits,
            Self::Comparison { ty, .. } if ty.format().is_some() => 64,
            Self::Addition { ty, .. } | Self::Comparison { ty, .. } => ty.bits,
            Self::Subtraction { bits, .. } | Self::Limb { bits } | Self::Logic { bits, .. } => bits,
            Self::Branch | Self::Select | Self::Condition(_) => 1,
        }
    }

    /// Its only outcomes are true and false.
    pub fn is_condition(self) -> bool {
        matches!(self, Self::Branch | Self::Select | Self::Condition(_))
    }

    /// Constant-time code has no comparison, and only an `or` of all the differences.
    pub fn tests_equality(self) -> bool {
        matches!(self, Self::Comparison { is_equality: true, .. } | Self::Logic { .. })
    }

    pub fn is_on_floats(self) -> bool {
        matches!(self, Self::Comparison { ty, .. } if ty.format().is_some())
    }

    pub fn goals(self) -> &'static [Goal] {
        match self {
            Self::Addition { takes_carry, .. } => &ADDITION[..2 + usize::from(takes_carry)],
            Self::Subtraction { takes_borrow, .. } => &SUBTRACTION[..2 + usize::from(takes_borrow)],
            Self::Comparison { is_equality: true, .. } => &EQUALITY,
            Self::Comparison { .. } => &ORDERING,
            Self::Branch => &BRANCH,
            Self::Select => &SELECT,
            Self::Limb { .. } | Self::Logic { .. } | Self::Condition(_) => &[],
        }
    }

    /// The outcomes that are worth steering for, each with the distance that gives it.
    pub fn targets(self) -> impl Iterator<Item = (Outcomes, i8)> {
        let is_subtraction = matches!(self, Self::Subtraction { .. });
        let own = Outcomes::EXACT.into_iter().filter(move |(outcome, _)| outcome.meets(self.sought()));
        own.map(move |(it, distance)| {
            (it, if is_subtraction && it == Outcomes::CARRIES_THROUGH { -1 } else { distance })
        })
    }

    pub(super) fn sought(self) -> Outcomes {
        let sides = Outcomes::NEGATIVE | Outcomes::POSITIVE;
        let edges = sides | Outcomes::ZERO | Outcomes::MINUS_ONE;
        match self {
            Self::Addition { takes_carry: it, .. } | Self::Subtraction { takes_borrow: it, .. } => {
                edges | Outcomes::CARRIES_THROUGH.when(it)
            }
            Self::Comparison { .. } => edges | Outcomes::ONE,
            Self::Limb { .. } => edges,
            Self::Logic { .. } => Outcomes::ZERO | Outcomes::POSITIVE,
            Self::Branch | Self::Select | Self::Condition(_) => sides,
        }
    }

    /// The outcomes that the bounds do not rule out. `guard` is 1 where the instruction runs.
    pub(super) fn possible(self, [a, b, c, d]: transfer::Sources, guard: Bounds) -> Outcomes {
        let bits = self.bits();
        let of_sum = |terms: [Bounds; 3], carry_through: u64| {
            let ((least, greatest), without_carry) = (sum_of(&terms), sum_of(&terms[..2]));
            let passes = terms[2].may_equal(Bounds::exactly(carry_through))
                && (without_carry.0..=without_carry.1).contains(&ones(bits).into());
            Outcomes::of_range(least as i128 - (1 << bits), greatest as i128 - (1 << bits))
                | Outcomes::CARRIES_THROUGH.when(passes)
        };
        let of_condition =
            |it: Bounds| Outcomes::NEGATIVE.when(it.least == 0) | Outcomes::POSITIVE.when(it.greatest == 1);
        let possible = match self {
            Self::Addition { product: None, .. } => of_sum([a.low(bits), b.low(bits), c.low(1)], 1),
            Self::Addition { ty, product: Some(part), .. } => {
                of_sum([transfer::product(part, ty, a, b), c.low(bits), d.low(1)], 1)
            }
            Self::Subtraction { takes_borrow, .. } => {
                of_sum([a.low(bits), b.not(bits), if takes_borrow { c.low(1) } else { Bounds::exactly(1) }], 0)
            }
            Self::Comparison { ty, .. } => {
                let (least, greatest) = transfer::difference(ty, a, b);
                let never_equal = ty.format().is_none() && !a.low(bits).may_equal(b.low(bits));
                Outcomes::of_range(least, greatest).without(Outcomes::ZERO.when(never_equal))
            }
            Self::Branch => of_condition(guard),
            Self::Select => of_condition(c.low(1)),
            Self::Limb { .. } => {
                let has = |word: u64| a.low(bits).may_equal(Bounds::exactly(word));
                let overflows = a.greatest > ones(bits);
                Outcomes::NEGATIVE.when(a.least <= ones(bits))
                    | Outcomes::POSITIVE.when(overflows)
                    | Outcomes::ZERO.when(overflows && has(0))
                    | Outcomes::MINUS_ONE.when(has(ones(bits)))
            }
            Self::Logic { logic: Logic::Xor, .. } => Outcomes::POSITIVE | Outcomes::ZERO.when(a.may_equal(b)),
            Self::Logic { .. } => Outcomes::POSITIVE | Outcomes::ZERO.when(a.least == 0 && b.least == 0),
            Self::Condition(_) => self.sought(),
        };
        possible & self.sought()
    }
}
