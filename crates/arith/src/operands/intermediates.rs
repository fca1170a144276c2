//! Finds the field elements inside a function on points, and makes operands on which one of them is a hard residue.
//!
//! A formula for points is a chain of sums and products of coordinates. It is recovered from the words that one run of
//! the function held: a sum or a product of two known elements is an element too if its limbs are among those words.
//! Each element is homogeneous. Rescaling an operand multiplies it by a power of the factor, so a root gives the factor
//! for any value that is wanted.

use std::collections::HashSet;

use super::Random;
use super::congruences::least_solution;
use super::reduction_rows::LateRow;
use crate::curves::{Equation, PointSpec};
use crate::number::{BitTest, low_word, ones, power_of_two};
use crate::{IBig, Layout, Name, Tuple, Type, Value};

const POINTS: [Name; 2] = [Name::A, Name::B];

/// Usual formulas have fewer than a hundred. A multiplication by a scalar has thousands, and only its first are found.
const MAX_ELEMENTS: usize = 320;

/// A higher weight seldom has a root that can be found.
const MAX_WEIGHT: usize = 24;

/// An unreduced element may be held as its residue plus up to this many times the prime.
const MAX_MULTIPLE: u8 = 3;

#[derive(Clone)]
struct Element {
    /// In the sample, and not in Montgomery's form.
    value: IBig,
    /// In the scaling of each point.
    weights: [usize; 2],
    factors: Option<[usize; 2]>,
    /// Its limbs were not seen, but it may be a sum whose carries were never passed on.
    is_presumed: bool,
}

pub struct Intermediates {
    points: PointSpec,
    sample: Tuple,
    elements: Vec<Element>,
    /// The elements that a scaling can change, and that the function was seen to hold or to multiply.
    movable: Vec<usize>,
}

impl PointSpec {
    /// The operands with `b` made the same point as `a`, and with it made the opposite one, each in another scaling.
    /// Formulas take other paths there.
    pub fn special_cases(&self, operands: &Tuple, random: &mut Random) -> Vec<Tuple> {
        let b = operands.get(&Name::B).filter(|_| self.coordinates(Name::B).is_some());
        let a = operands.get(&Name::A).and_then(|a| self.point(Name::A, a));
        let (Some(Type::Limbs(layout)), Some(a)) = (b.map(|b| b.ty), a) else { return Vec::new() };
        let with = |point| {
            let b =
                Value::new(Type::Limbs(layout), layout.holding(&self.stored(Name::B, &point, &(random.bits(250) + 1))));
            operands.clone().into_iter().chain([(Name::B, b)]).collect()
        };
        [self.curve.negate(&a), a].map(with).into()
    }
}

impl Intermediates {
    /// `words` are those that the function held when it ran on the `sample`, whose coordinates must look random.
    /// `result` runs it on other operands. `None` if no scaling changes any element.
    pub fn find(
        points: &PointSpec,
        sample: Tuple,
        words: &HashSet<u64>,
        result: impl Fn(&Tuple) -> Option<Value>,
    ) -> Option<Self> {
        let Type::Limbs(layout) = sample.get(&Name::A)?.ty else { return None };
        let mut elements = first_elements(points, &sample);
        let mut known = HashSet::<IBig>::from_iter(elements.iter().map(|it| it.value.clone()).chain([IBig::ZERO]));
        let has_loose_limbs = layout.width_of(0) < layout.word_bits.into();

        let (mut newest, mut results) = (0, last_elements(points, &sample, result).unwrap_or_default());
        while newest < elements.len() {
            for other in 0..=newest {
                for mut next in combinations(&elements, [other, newest]) {
                    next.value = points.curve.reduced(next.value);
                    if known.contains(&next.value) || elements.len() >= MAX_ELEMENTS {
                        continue;
                    }
                    next.is_presumed = !is_held(points, layout, &next.value, words);
                    if !next.is_presumed || (has_loose_limbs && next.factors.is_none()) {
                        known.insert(next.value.clone());
                        elements.push(next);
                    }
                }
            }
            // Those that were seen go first, so that presumed ones cannot use up the room.
            newest += 1;
            if let Some(seen) = elements.iter().skip(newest).position(|it| !it.is_presumed) {
                elements.swap(newest, newest + seen);
            }
            // A step that fuses several operations breaks the chain. What lies beyond it is found backwards from the result.
            if newest == elements.len() {
                elements.extend(results.drain(..).filter(|it| known.insert(it.value.clone())));
            }
        }
        let is_factor = |at: usize| elements.iter().any(|it| it.factors.is_some_and(|factors| factors.contains(&at)));
        let is_movable = |&at: &usize| elements[at].weights != [0; 2] && (!elements[at].is_presumed || is_factor(at));
        let movable = Vec::from_iter((0..elements.len()).filter(is_movable));
        (!movable.is_empty()).then(|| Self { points: points.clone(), sample, elements, movable })
    }

    /// How many elements can be given a value.
    pub fn count(&self) -> usize {
        self.movable.len()
    }

    /// Another scaling of the sample, in which the element of this number is a hard residue. For a product, both of its
    /// factors may be made hard instead. `None` if a root is lacking.
    pub fn with_hard_element(&self, number: usize, random: &mut Random) -> Option<Tuple> {
        let element = &self.elements[self.movable[number % self.count()]];
        let (mut scalings, hard) =
            (self.any_scalings(random), |random: &mut Random| hard_residue(&self.points, random));
        let factors = element.factors.map(|it| it.map(|at| &self.elements[at])).filter(|_| random.one_in(2));
        let apart = |[first, second]: [&Element; 2], point: usize| {
            first.weights[1 - point] == 0 && second.weights[1 - point] > 0
        };
        let plans = factors.into_iter().flat_map(|[x, y]| [([x, y], 0), ([x, y], 1), ([y, x], 0), ([y, x], 1)]);
        match plans.filter(|&(pair, point)| pair[0].weights[point] > 0).find(|&(pair, point)| apart(pair, point)) {
            Some(([first, second], point)) => {
                self.scale_to(hard, first, point, &mut scalings, random)?;
                self.scale_to(hard, second, 1 - point, &mut scalings, random)?;
            }
            None => {
                let point =
                    if element.weights.contains(&0) { usize::from(element.weights[0] == 0) } else { random.below(2) };
                self.scale_to(hard, element, point, &mut scalings, random)?;
            }
        }
        Some(rescaled(&self.points, &self.sample, &scalings))
    }

    /// Scalings of the sample in which this element has half its bits all zeros or all ones, and so has a later one that
    /// may be added to it. A limb of their sum or difference is then as large or as small as it can be, as a bias must
    /// allow for. If both are small, subtracting one that was left unreduced goes below zero even with the prime added.
    pub fn with_extreme_pairs(&self, number: usize, random: &mut Random) -> Vec<Tuple> {
        let (prime, mut elements) = (&self.points.curve.prime, self.movable.iter().map(|&at| &self.elements[at]));
        let Some(first) = elements.nth(number) else { return Vec::new() };
        // A few bits are left over, so that there are many solutions.
        let fixed_bits = (prime.bit_len() / 2).saturating_sub(8);
        let window = prime >> fixed_bits;
        // The free bits are multiplied by a step. The fixed ones are the low bits, or else the high ones.
        let ends = [(power_of_two(fixed_bits), ones(fixed_bits)), (IBig::ONE, prime - &window)];
        let (point, mut tuples) = (usize::from(first.weights[0] == 0), Vec::new());
        for second in elements.filter(|it| it.weights == first.weights) {
            let ratio = self.points.curve.quotient(second.value.clone(), first.value.clone());
            for (step, greatest) in &ends {
                let extremes = [IBig::ZERO, greatest.clone()];
                for (own, other) in extremes.iter().flat_map(|own| extremes.iter().map(move |other| (own, other))) {
                    let offset = self.points.curve.quotient(&ratio * own - other, step.clone());
                    let residue = |random: &mut Random| {
                        // The solution lies a little past the start. It fills the window as the other element does, so
                        // that either may be the greater.
                        let start = random.bits(prime.bit_len()) % (&window - (&window >> 4));
                        let rest = least_solution(&ratio, &(&ratio * &start + &offset), prime, &window);
                        own + (start + rest.unwrap_or_default()) * step
                    };
                    let mut scalings = self.any_scalings(random);
                    let solved = self.scale_to(residue, first, point, &mut scalings, random);
                    tuples.extend(solved.map(|()| rescaled(&self.points, &self.sample, &scalings)));
                }
            }
        }
        tuples
    }

    fn any_scalings(&self, random: &mut Random) -> [IBig; 2] {
        [(); 2].map(|()| self.points.curve.reduced(random.bits(2 * self.points.curve.prime.bit_len())))
    }

    /// Changes the scaling of one point, so that the element is stored as one of the numbers that `residue` draws.
    fn scale_to(
        &self,
        residue: impl Fn(&mut Random) -> IBig,
        element: &Element,
        point: usize,
        scalings: &mut [IBig; 2],
        random: &mut Random,
    ) -> Option<()> {
        const TRIES: usize = 8;
        let (curve, other) = (self.points.curve, 1 - point);
        let unscaled = curve.reduced(&element.value * scalings[other].pow(element.weights[other]));
        let reciprocal = curve.quotient(self.points.montgomery_inverse.clone(), unscaled);
        let root = |_| curve.root(&curve.reduced(residue(random) * &reciprocal), element.weights[point]);
        scalings[point] = (0..TRIES).find_map(root)?;
        Some(())
    }
}

fn rescaled(points: &PointSpec, sample: &Tuple, scalings: &[IBig; 2]) -> Tuple {
    let mut operands = sample.clone();
    for (name, scaling) in POINTS.into_iter().zip(scalings).filter(|(name, _)| points.coordinates(*name).is_some()) {
        operands.entry(name).and_modify(|point| *point = points.rescaled(name, point, scaling));
    }
    operands
}

/// Some have a single limb, since a test for zero may skip that one. Others mix random limbs with zeros and ones before they
/// are reduced, since a sum is carried before it is reduced. Others lie beside the radix or its half, where a carry passes through the top limb
/// of a sum. Others are hard to square.
fn hard_residue(points: &PointSpec, random: &mut Random) -> IBig {
    let (prime, is_montgomery) = (&points.curve.prime, points.montgomery_inverse != IBig::ONE);

    if is_montgomery
        && random.one_in(8)
        && let Some(row) = LateRow::any(prime, prime.bit_len().next_multiple_of(64), random)
        && let Some([root, _]) = row.factors(true, random)
    {
        return root;
    }
    match random.below(10) {
        0 | 1 => random.bits(16) << (32 * random.below(prime.bit_len().div_ceil(32))),
        2..=4 => {
            let (width, top) = (random.pick(&[32, 64, 64]), random.bits(2 * prime.bit_len()) % (2 * prime));
            let limbs = prime.bit_len().div_ceil(width) - 1;
            (0..limbs).fold(top >> (limbs * width), |above, _| {
                let limb = random.bits(width);
                (above << width) + random.pick(&[IBig::ZERO, ones(width), limb.clone(), limb])
            })
        }
        5 | 6 => {
            let width = prime.bit_len().next_multiple_of(32);
            let length = 32 * (1 + random.below(width / 32 - 1));
            power_of_two(width - random.below(2)) + random.bits(length) * random.pick(&[1, 1, -1])
        }
        _ => random.residue(prime),
    }
}

/// The constants that formulas use, and the coordinates.
fn first_elements(points: &PointSpec, sample: &Tuple) -> Vec<Element> {
    let element = |value: IBig, weights| Element {
        value: points.curve.reduced(value),
        weights,
        factors: None,
        is_presumed: false,
    };
    let mut constants = Vec::from([1, 3, 4, 8].map(IBig::from));
    constants.push(points.curve.quotient(IBig::ONE, 2.into()));
    constants.extend(match &points.curve.equation {
        Equation::Weierstrass { a, b } => vec![a.clone(), b.clone(), b * 3],
        Equation::Edwards { d } => vec![d.clone(), d * 2],
    });
    let mut elements = Vec::from_iter(constants.into_iter().filter(|it| !it.is_zero()).map(|it| element(it, [0; 2])));
    for (index, name) in POINTS.into_iter().enumerate() {
        let Some((system, point)) = points.coordinates(name).zip(sample.get(&name)) else { continue };
        let weighted = points.plain_coordinates(point).into_iter().zip(system.weights());
        elements.extend(
            weighted.map(|(value, &weight)| element(value, if index == 0 { [weight, 0] } else { [0, weight] })),
        );
    }
    elements
}

/// The coordinates of the function's result. Their weights show when each operand in turn is scaled by 2.
fn last_elements(points: &PointSpec, sample: &Tuple, result: impl Fn(&Tuple) -> Option<Value>) -> Option<Vec<Element>> {
    points.coordinates(Name::R)?;
    let under = |scalings: [u8; 2]| {
        Some(points.plain_coordinates(&result(&rescaled(points, sample, &scalings.map(IBig::from)))?))
    };
    let (plain, scaled) = (under([1, 1])?, [under([2, 1])?, under([1, 2])?]);
    let element = |(at, value): (usize, IBig)| {
        let weight = |scaled: &[IBig]| (0..=MAX_WEIGHT).find(|&it| points.curve.reduced(&value << it) == scaled[at]);
        Some(Element { weights: [weight(&scaled[0])?, weight(&scaled[1])?], value, factors: None, is_presumed: false })
    };
    Some(plain.into_iter().enumerate().filter_map(element).collect())
}

/// The product of two elements, and their sum and differences if those are homogeneous. Twice the product comes too, since
/// formulas often get it as (x + y)² - x² - y², whose first steps are not homogeneous.
fn combinations(elements: &[Element], positions: [usize; 2]) -> Vec<Element> {
    let [x, y] = positions.map(|at| &elements[at]);
    let weights = [0, 1].map(|point| x.weights[point] + y.weights[point]);
    let mut all = Vec::new();
    if weights.iter().all(|&weight| weight <= MAX_WEIGHT) {
        let product = Element { value: &x.value * &y.value, weights, factors: Some(positions), is_presumed: false };
        let is_cross_term = x.weights != y.weights && ![x.weights, y.weights].contains(&[0; 2]);
        all.extend(is_cross_term.then(|| Element { value: &product.value * 2, ..product.clone() }));
        all.push(product);
    }
    if x.weights == y.weights && !x.is_presumed && !y.is_presumed && x.weights != [0; 2] {
        let values = [&x.value + &y.value, &x.value - &y.value, &y.value - &x.value];
        all.extend(values.map(|value| Element { value, factors: None, ..x.clone() }));
    }
    all
}

/// Looks for the two limbs under the top one, since a late carry may have changed the lowest ones. A limb near zero or
/// all ones proves nothing, since any function holds those.
fn is_held(points: &PointSpec, layout: Layout, plain: &IBig, words: &HashSet<u64>) -> bool {
    let (stored, top) = (points.stored_number(plain.clone()), usize::from(layout.limbs) - 1);
    (0..=MAX_MULTIPLE).map(|times| &stored + &points.curve.prime * times).any(|number| {
        (top.saturating_sub(2)..top).all(|at| {
            let mask = u64::MAX >> (64 - layout.width_of(at));
            let limb = low_word(&(&number >> layout.radix.start(at))) & mask;
            // If a loose limb is only ever doubled, a compiler merges that with the masking.
            let is_doubled = || layout.width_of(at) < layout.word_bits.into() && words.contains(&(limb << 1));
            limb.min(mask - limb) > u8::MAX.into() && (words.contains(&limb) || is_doubled())
        })
    })
}
