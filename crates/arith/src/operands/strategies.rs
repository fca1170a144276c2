//! Hard arguments for one integer operation. The table of operations gives each a [`Strategy`], which names the kind of
//! rare case that it has. Here the result that leads to that case is drawn first, and the arguments are worked out from
//! it.

use super::reductions::Reduction;
use super::{Random, divsteps, reciprocals};
use crate::expr::{Node, Term};
use crate::number::{self, BitTest, SquareRoot, inverse, ones, power_of_two, residue, wrapped};
use crate::ops::{self, Family, Operation, Strategy};
use crate::{IBig, Name, Signature, Spec, Type, Value};

/// Where an operation inside the formula gets an argument.
#[derive(Clone, PartialEq)]
enum Argument {
    /// The input at this position in the signature, which the generator may choose.
    Free(usize),
    /// A literal or a fixed input.
    Given(IBig),
    /// The result of another operation.
    Computed,
}

/// Draws hard arguments for one operation of the formula, by one strategy.
#[derive(Clone)]
pub struct OperationGenerator {
    strategy: Strategy,
    width: usize,
    signed: bool,
    arguments: Vec<Argument>,
    /// The modulus, if it is fixed.
    modulus: Option<IBig>,
    /// The operation adds its first argument to itself, or multiplies it by itself.
    has_equal_arguments: bool,
}

impl Argument {
    fn of(node: &Node, ty: Type, signature: &Signature) -> Self {
        match &node.uncast().term {
            Term::Constant(value) => Self::Given(wrapped(value.number(), ty.bits())),
            Term::Operand(name) => match signature.inputs.iter().position(|input| input.name == *name) {
                Some(at) => match (&signature.inputs[at].ty, signature.inputs[at].fixed()) {
                    (&ty @ Type::Limbs(_), Some(bits)) => Self::Given(Value::new(ty, bits.clone()).number()),
                    (_, fixed) => fixed.cloned().map_or(Self::Free(at), Self::Given),
                },
                None => Self::Computed,
            },
            _ => Self::Computed,
        }
    }
}

impl OperationGenerator {
    /// The generators for every integer operation of the spec's formula. `modulus` is the one that it likely has.
    pub fn all_of(spec: &Spec, signature: &Signature, modulus: Option<&IBig>) -> Vec<Self> {
        let on_integers = spec.formula.operations().filter(|(operation, _)| !operation.ty.is_float());
        let own = on_integers.flat_map(|(operation, nodes)| Self::of(operation, nodes, spec, signature, modulus));
        own.chain(Self::guessed(spec, signature, modulus)).collect()
    }

    /// A reference that is a function does not say what it computes. So each pair of its operands is drawn as for a sum,
    /// a product, a quotient and a gcd in turn. Under a modulus, half of the draws are for a modular product, which has the rarest cases.
    fn guessed(spec: &Spec, signature: &Signature, modulus: Option<&IBig>) -> Vec<Self> {
        let Some(arguments) = spec.formula.nodes().find_map(|node| match &node.term {
            Term::Call(.., arguments) if !spec.formula.ty.is_float() => Some(arguments),
            _ => None,
        }) else {
            return Vec::new();
        };
        let is_modulus = |node: &&Node| matches!(node.uncast().term, Term::Operand(Name::M));
        let operands = Vec::from_iter(arguments.iter().filter(|node| !node.ty.is_float()).filter(|it| !is_modulus(it)));
        // A lone operand is paired with itself.
        let pairs = operands.iter().enumerate().flat_map(|(at, &first)| {
            let others = if operands.len() == 1 { &operands[..] } else { &operands[at + 1..] };
            others.iter().map(move |&second| [first.clone(), second.clone()])
        });
        let operations = Vec::from_iter(
            ["add", "mul", "div", "gcd"]
                .into_iter()
                .filter_map(|name| ops::find(name, spec.formula.ty).or(ops::find_without_width(name))),
        );
        let each =
            pairs.flat_map(|pair| operations.iter().flat_map(move |&it| Self::of(it, &pair, spec, signature, modulus)));
        let weight = |it: &Self| match it.strategy {
            Strategy::ModularProduct | Strategy::MontgomeryProduct => 16,
            Strategy::CommonFactor => 1,
            _ => 4,
        };
        each.flat_map(|it| vec![it.clone(); weight(&it)]).collect()
    }

    /// Under a modulus, a plain sum or product gets a second generator that treats it as modular.
    fn of(
        operation: Operation,
        nodes: &[Node],
        spec: &Spec,
        signature: &Signature,
        modulus: Option<&IBig>,
    ) -> Vec<Self> {
        let arguments = Vec::from_iter(nodes.iter().map(|node| Argument::of(node, spec.formula.ty, signature)));
        let modulus = match (operation.operands.last(), arguments.last()) {
            (Some(Name::M), Some(Argument::Given(modulus))) => Some(modulus.clone()),
            _ => modulus.cloned(),
        };
        let product = if spec.contract.montgomery { Strategy::MontgomeryProduct } else { Strategy::ModularProduct };
        let (strategy, modular) = match (operation.strategy, operation.family) {
            (Strategy::ModularProduct, _) => (product, None),
            (strategy @ Strategy::Product, _) | (strategy, Family::Square) => (strategy, Some(product)),
            (strategy @ Strategy::Sum, _) => (strategy, Some(Strategy::ModularSum)),
            (strategy, _) => (strategy, None),
        };
        let factors = &arguments[..arguments.len() - usize::from(operation.operands.contains(&Name::M))];
        let has_equal_arguments = factors.windows(2).all(|pair| pair[0] == pair[1]);
        let ty = if operation.ty == Type::Unbounded { spec.formula.ty } else { operation.ty };
        let (width, signed) = match signature.inputs.iter().find_map(|input| input.narrowing) {
            Some(narrowing) => (narrowing.width.min(ty.bits()), narrowing.signed),
            None => (ty.bits(), ty.is_signed()),
        };
        let own = Self { strategy, width, signed, arguments, modulus, has_equal_arguments };
        let modular = modular.filter(|_| own.modulus.is_some()).map(|strategy| Self { strategy, ..own.clone() });
        [own].into_iter().chain(modular).collect()
    }

    /// Chooses a value for each input that is an argument of the operation, and has none in `chosen` yet.
    pub fn choose(&self, chosen: &mut [Option<IBig>], random: &mut Random) {
        for (argument, value) in self.arguments.iter().zip(self.draw(random)) {
            if let Argument::Free(at) = *argument {
                chosen[at].get_or_insert(value);
            }
        }
    }

    fn given(&self, position: usize) -> Option<&IBig> {
        if let Some(Argument::Given(value)) = self.arguments.get(position) { Some(value) } else { None }
    }

    /// Up to three arguments. They may be wider than `width`, and the caller wraps them.
    fn draw(&self, random: &mut Random) -> [IBig; 3] {
        let mut given_or_patterned =
            |at: usize| self.given(at).cloned().unwrap_or_else(|| random.patterned(self.width));
        let (a, b) = (given_or_patterned(0), given_or_patterned(1));
        let c = if matches!(self.strategy, Strategy::Quotient | Strategy::Shift | Strategy::Root) {
            IBig::ZERO
        } else {
            given_or_patterned(2)
        };
        match self.strategy {
            Strategy::Bits
            | Strategy::Rounding
            | Strategy::Angle
            | Strategy::HalfTurns
            | Strategy::Length
            | Strategy::Blend => [a, b, c],
            Strategy::Sum if self.given(1).is_some() => [self.addend(&b, random), b, c],
            Strategy::Sum => [a.clone(), self.addend(&a, random), c],
            Strategy::Product if self.given(1).is_some() => [self.factor(&b, random), b, c],
            Strategy::Product if self.given(0).is_none() && random.one_in(4) => {
                let [a, b] = random.factors_with_like_limbs(self.width);
                [a, b, c]
            }
            Strategy::Product => [a.clone(), self.factor(&a, random), c],
            Strategy::ProductSum => self.product_sum(a, random),
            Strategy::Quotient => self.quotient(b, random),
            Strategy::WideQuotient => self.wide_quotient(c, random),
            Strategy::Shift => [a, self.shift_count(random), c],
            Strategy::Root => [random.patterned(self.width / 2).pow(2) + random.small_offset(), b, c],
            Strategy::Narrow24 => [self.extended(a, 24), self.extended(b, 24), c],
            Strategy::CommonFactor => self.common_factor(random),
            Strategy::Power => self.power(a, b, random),
            Strategy::ModularSum => self.modular_sum(random),
            Strategy::ModularProduct | Strategy::MontgomeryProduct => self.modular_product(random),
        }
    }

    fn extended(&self, value: IBig, width: usize) -> IBig {
        if self.signed { number::signed(value, width) } else { wrapped(value, width) }
    }

    fn maybe_negated(&self, value: IBig, random: &mut Random) -> IBig {
        if random.one_in(if self.signed { 2 } else { 8 }) { -value } else { value }
    }

    /// A `b` for which `a + b` or `a - b` is patterned, so that a carry runs through many limbs.
    fn addend(&self, a: &IBig, random: &mut Random) -> IBig {
        let two_bits =
            |random: &mut Random| power_of_two(random.below(self.width)) ^ power_of_two(random.below(self.width));
        match random.below(4) {
            0 => random.patterned(self.width) - a,
            1 => a - random.patterned(self.width),
            2 => a ^ two_bits(random),
            _ => !a ^ two_bits(random),
        }
    }

    /// A `b` for which `a * b` just fits, or has a patterned low half, high half or partial product.
    fn factor(&self, a: &IBig, random: &mut Random) -> IBig {
        let result = random.patterned(self.width);
        let factor = match random.below(if self.width > 64 { 4 } else { 3 }) {
            _ if a.is_zero() => result,
            0 => result / a,
            1 if a.bit(0) => result * inverse(a, &power_of_two(self.width)),
            1 => result,
            2 => (result << self.width) / a,
            _ => return random.digits_with_hard_row(a, self.width),
        };
        self.maybe_negated(factor + random.below(2), random)
    }

    /// Arguments for which `a * b` fits or nearly does, and `a * b + c` lands next to a limit of the type.
    fn product_sum(&self, a: IBig, random: &mut Random) -> [IBig; 3] {
        let a = self.extended(a, random.length(self.width));
        let b = self.extended(random.patterned(self.width), random.length(self.width));
        let c = (IBig::from(self.signed) << (self.width - 1)) - &a * &b + random.small_offset();
        [a, b, c]
    }

    /// A dividend built from a quotient and a remainder. In long division, a remainder of `b - 1` makes the estimate of
    /// a quotient digit too large, and so forces the rare step that adds the divisor back.
    fn quotient(&self, b: IBig, random: &mut Random) -> [IBig; 3] {
        let width = self.width - usize::from(self.signed);
        let b = match self.given(1) {
            Some(_) if self.signed && b.bit(width) => wrapped(-b, self.width),
            Some(_) => b,
            None if width >= 128 && random.one_in(16) => {
                let [dividend, divisor] = reciprocals::hard_division(self.width, random);
                return [dividend, divisor, IBig::ZERO];
            }
            None => wrapped(b, random.length(width)),
        };
        let length = (width + random.below(2)).saturating_sub(b.bit_len()).min(width);
        // A division that multiplies by a reciprocal has its largest error at the largest quotients.
        let q = if random.one_in(8) && !b.is_zero() {
            ones(width) / &b - random.below(2)
        } else {
            random.patterned(length)
        };
        let remainder = if random.one_in(3) { &b - 1 } else { random.residue(&b) };
        [self.maybe_negated(q * &b + remainder, random), self.maybe_negated(b, random), IBig::ZERO]
    }

    fn wide_quotient(&self, divisor: IBig, random: &mut Random) -> [IBig; 3] {
        let high = random.patterned(self.width.saturating_sub(divisor.bit_len()));
        let dividend = ((high << self.width) + random.patterned(self.width)) * &divisor + random.residue(&divisor);
        [&dividend >> self.width, dividend, divisor]
    }

    fn shift_count(&self, random: &mut Random) -> IBig {
        let count = IBig::from(random.below(self.width + 2));
        match random.below(8) {
            0 => count | power_of_two(random.below(self.width)),
            1 => (8 * random.below(self.width / 4 + 1)).into(),
            _ => count,
        }
    }

    fn modulus(&self, random: &mut Random) -> IBig {
        self.modulus.clone().unwrap_or_else(|| random.modulus(self.width - usize::from(self.signed)))
    }

    /// For `gcd` and the modular inverse: numbers with a common factor, a number with a simple inverse, or numbers on
    /// which a usual algorithm takes many steps.
    fn common_factor(&self, random: &mut Random) -> [IBig; 3] {
        let modulus = self.modulus(random);
        let (a, b) = match random.below(7) {
            0 => {
                let length = random.length(self.width);
                let (factor, rest) = (random.patterned(length), self.width - length);
                (&factor * random.patterned(rest), factor * random.patterned(rest))
            }
            1 => {
                let quotient = 1 + random.below(3);
                let next = |(a, b): &(IBig, IBig)| Some((b.clone(), b * quotient + a));
                let pairs = std::iter::successors(Some((IBig::ZERO, IBig::from(1 + random.below(4)))), next);
                pairs.take_while(|(_, b)| b.bit_len() <= self.width).last().unwrap_or_default()
            }
            2 => (inverse(&random.residue(&modulus), &modulus), modulus),
            // Euclid's algorithm is slowest where the modulus and the number are in the golden ratio.
            3 => ((IBig::from((modulus.pow(2) * 5_u8).sqrt()) - &modulus) / 2 + random.small_offset(), modulus),
            4 | 5 => (divsteps::slow_operand(&modulus, random), modulus),
            _ => (random.residue(&modulus), modulus),
        };
        [a, b, IBig::ZERO]
    }

    fn power(&self, a: IBig, exponent: IBig, random: &mut Random) -> [IBig; 3] {
        let modulus = self.modulus(random);
        let base = if random.one_in(2) { random.residue(&modulus) } else { a };
        let exponent = match random.below(5) {
            0 => random.below(300).into(),
            1 => random.residue(&modulus),
            // This is about where a power without a modulus stops fitting in the type.
            2 => (self.width / base.bit_len().max(1) + random.below(3)).into(),
            _ => exponent,
        };
        [base, exponent, modulus]
    }

    fn modular_sum(&self, random: &mut Random) -> [IBig; 3] {
        let modulus = self.modulus(random);
        let (a, result) = (random.residue(&modulus), random.residue(&modulus));
        if self.has_equal_arguments {
            let half: IBig = (result + &modulus * random.below(2)) >> 1;
            return [half.clone(), half, modulus];
        }
        let b = match random.below(4) {
            0 => residue(&(result - &a), &modulus),
            1 => residue(&(result + &a), &modulus),
            2 => &modulus - &a + random.small_offset(),
            _ => self.addend(&a, random),
        };
        [a, b, modulus]
    }

    fn modular_product(&self, random: &mut Random) -> [IBig; 3] {
        let is_montgomery = self.strategy == Strategy::MontgomeryProduct;
        let modulus = match self.modulus(random) {
            modulus if is_montgomery || modulus.is_zero() => modulus | IBig::ONE,
            modulus => modulus,
        };
        let reduction = Reduction { modulus: &modulus, width: self.width, is_montgomery };
        if self.has_equal_arguments {
            return [reduction.root(random), modulus, IBig::ZERO];
        }
        if let Some(constant) = self.given(0).or(self.given(1)).filter(|_| random.one_in(2)) {
            let factor = reduction.factor_for(constant, random);
            return [factor.clone(), factor, modulus];
        }
        let [a, b] = reduction.factors(random);
        if random.one_in(2) { [a, b, modulus] } else { [b, a, modulus] }
    }
}
