//! Operands for a function on the points of an elliptic curve.
//!
//! Formulas for adding points have special cases: equal points, opposite points and infinity. Projective coordinates
//! add more, since each nonzero Z gives another *scaling* of the same point. So this module draws related pairs of
//! points, scalings that make coordinates hard residues, and scalars whose multiplication meets a special case on its
//! way.

use std::collections::BTreeSet;

use super::small_coordinates::{SmallCoordinates, Solved};
use super::{Random, unreduced};
use crate::curves::{Coordinates, Point, PointOperation, PointSpec};
use crate::number::{BitTest, inverse, ones, power_of_two, wrapped};
use crate::{Batch, IBig, Input, Name, Signature, Type};

/// A random point costs a multiplication, so the sum of two points from a pool of this size is used instead.
const POOL_SIZE: usize = 256;

/// The most bits of a scalar that a windowed multiplication is expected to take in one step.
const WIDEST_WINDOW: usize = 16;

/// About half of all x belong to a point. So many neighbours of a hard x are tried.
const TRIES_FOR_X: usize = 8;

#[derive(Clone)]
pub struct PointGenerator {
    points: PointSpec,
    pool: Vec<Point>,
    cube_root_of_one: Option<IBig>,
    scalar_bits: usize,
    small_coordinates: Option<SmallCoordinates>,
}

/// One tuple, before it is put into limbs.
struct PointOperands {
    a: Point,
    /// An operation uses either `b` or `scalar`.
    b: Point,
    scalar: IBig,
    scaling: Scaling,
}

/// How the Z coordinates of a tuple are chosen.
#[derive(Clone, Copy, PartialEq)]
enum Scaling {
    /// The Z of `a` and that of `b`, in tight limbs.
    Tiny(i8, i8),
    Uniform,
    Hard,
    /// Hard, and the same for both but perhaps for a root of unity. Two different points may then have the same X and Y.
    Shared,
    /// Such that the two X, once they have a common denominator, differ in just one limb.
    Close,
    /// Where the curve allows it, both points are replaced by ones whose other two coordinates are small.
    SmallExcept(Solved),
}

impl PointGenerator {
    pub fn new(points: &PointSpec) -> Self {
        let (curve, mut random) = (points.curve, Random::new(0, "points"));
        // Each point is the sum of the two before it, so the multiples of the generator soon become large.
        let mut pool = vec![curve.generator.clone(), curve.multiply(&curve.generator, &random.bits(32))];
        for at in 0..2 * POOL_SIZE {
            pool.push(curve.add(&pool[at], &pool[at + 1]));
        }
        Self {
            points: points.clone(),
            pool: pool.split_off(POOL_SIZE),
            cube_root_of_one: curve.cube_root_of_one(),
            scalar_bits: curve.scalar_type().bits(),
            small_coordinates: SmallCoordinates::of(points),
        }
    }

    fn is_scalar(&self, number: &IBig) -> bool {
        wrapped(number.clone(), self.scalar_bits) == *number
    }

    /// Every pair of small multiples of the generator in tiny scalings, and scalars around 0, the order and their type's end.
    pub fn edges(&self, signature: &Signature, limit: usize) -> Batch {
        let small = [1, 0, -1, 2, -2, 3].map(|times| self.points.multiple(times));
        let order = &self.points.curve.order;
        let centres: [IBig; 6] = [
            IBig::ZERO,
            order.clone(),
            power_of_two(self.scalar_bits),
            order >> 1,
            power_of_two(self.scalar_bits - 1),
            order * 2,
        ];
        let near_centres =
            [0_i8, 1, -1, 2, -2, 3].into_iter().flat_map(|step| centres.iter().map(move |centre| centre + step));
        let scalars = Vec::from_iter(near_centres.filter(|it| self.is_scalar(it)));

        // These are tried only with the first point, so that a small count reaches them all.
        let mut doubling = if self.points.operation.has_scalar() { self.doubling_scalars() } else { Vec::new() };
        let mut tuples = Vec::new();
        let opposite = self.points.operation.is_point(Name::B).then_some(Scaling::Tiny(1, -1));
        for scaling in [Scaling::Tiny(1, 1), Scaling::Tiny(1, 2), Scaling::Tiny(2, 1)].into_iter().chain(opposite) {
            for a in &small {
                let drawn = |b: &Point, scalar: &IBig| PointOperands {
                    a: a.clone(),
                    b: b.clone(),
                    scalar: scalar.clone(),
                    scaling,
                };
                match self.points.operation.has_scalar() {
                    true => tuples.extend(scalars.iter().map(|scalar| drawn(a, scalar))),
                    false => tuples.extend(small.iter().map(|b| drawn(b, order))),
                }
                tuples.extend(doubling.drain(..).map(|scalar| drawn(a, &scalar)));
            }
        }
        tuples.truncate(limit);
        self.batch(signature, tuples, &mut Random::new(0, "edges"))
    }

    /// A scalar that is the sum of two parts which are congruent modulo the order: a multiple of 2^`place`, and a
    /// smaller signed rest. A multiplication that adds the points for those parts is adding a point to itself.
    fn doubling_at(&self, place: usize, rest_is_negative: bool) -> IBig {
        let order = &self.points.curve.order;
        let above = ((order >> place) + u8::from(!rest_is_negative)) << place;
        2 * above - order
    }

    /// Scalars that make the last addition a doubling, for each size of window and either order of the digits.
    fn doubling_scalars(&self) -> Vec<IBig> {
        let places = (1..=WIDEST_WINDOW).flat_map(|bits| [bits, self.scalar_bits - bits]);
        let scalars = places.flat_map(|place| [false, true].map(|is_negative| self.doubling_at(place, is_negative)));
        BTreeSet::from_iter(scalars.filter(|it| self.is_scalar(it))).into_iter().collect()
    }

    pub fn uniform(&self, signature: &Signature, rows: usize, random: &mut Random) -> Batch {
        let drawn = |_| {
            let scalar = random.bits(self.scalar_bits) % self.scalar_bound();
            PointOperands { a: self.ordinary(random), b: self.ordinary(random), scalar, scaling: Scaling::Uniform }
        };
        self.batch(signature, (0..rows).map(drawn).collect(), random)
    }

    pub fn hard(&self, signature: &Signature, rows: usize, random: &mut Random) -> Batch {
        let drawn = |_| {
            let a = self.hard_point(random);
            let scaling =
                random.pick(&[Scaling::Hard, Scaling::Hard, Scaling::Shared, Scaling::Tiny(1, 1), Scaling::Close]);
            let scaling = match self.small_coordinates.is_some() && random.one_in(4) {
                true => Scaling::SmallExcept(random.pick(&[Solved::X, Solved::Y, Solved::Z])),
                false => scaling,
            };
            let b = if self.points.operation.is_point(Name::B) { self.related_point(&a, random) } else { a.clone() };
            let (a, b) = if random.one_in(2) { (a, b) } else { (b, a) };
            let scalar = self.hard_scalar(random);
            PointOperands { a: self.with_hard_multiple(&scalar, random).unwrap_or(a), b, scalar, scaling }
        };
        self.batch(signature, (0..rows).map(drawn).collect(), random)
    }

    fn ordinary(&self, random: &mut Random) -> Point {
        self.points.curve.add(&random.pick(&self.pool), &random.pick(&self.pool))
    }

    /// A field element whose stored form, which may be Montgomery's, is a hard residue.
    fn hard_element(&self, random: &mut Random) -> IBig {
        self.points.plain(random.residue(&self.points.curve.prime))
    }

    /// A point whose x differs from `x` by a small multiple of 2^`place` in its stored form.
    fn point_near(&self, x: &IBig, place: usize, random: &mut Random) -> Option<Point> {
        let (curve, step) = (self.points.curve, self.points.plain(power_of_two(place)));
        let point = (0..TRIES_FOR_X).find_map(|steps| curve.point_at(curve.reduced(x + &step * steps)))?;
        Some(if random.one_in(2) { curve.negate(&point) } else { point })
    }

    fn hard_point(&self, random: &mut Random) -> Point {
        let special = match random.below(8) {
            0 => Some(self.points.multiple(random.between(-4, 4))),
            1..=3 => self.point_near(&self.hard_element(random), 0, random),
            _ => None,
        };
        special.unwrap_or_else(|| self.ordinary(random))
    }

    /// Now and then, a point whose double or multiple has a hard x. Each costs a multiplication.
    fn with_hard_multiple(&self, scalar: &IBig, random: &mut Random) -> Option<Point> {
        let (times, odds) = match self.points.operation {
            PointOperation::Double => (&IBig::from(2), 64),
            PointOperation::Multiply => (scalar, 4),
            _ => return None,
        };
        (self.points.coordinates(Name::R) == Some(Coordinates::Affine) && random.one_in(odds)).then_some(())?;
        let (curve, result) = (self.points.curve, self.point_near(&self.hard_element(random), 0, random)?);
        Some(curve.multiply(&result, &inverse(times, &curve.order)))
    }

    /// A second operand. It is often a special case beside `a`, or a point that a careless comparison takes for `a`.
    fn related_point(&self, a: &Point, random: &mut Random) -> Point {
        let curve = self.points.curve;
        let related = match (random.below(16), a) {
            (0 | 1, _) => Some(a.clone()),
            (2 | 3, _) => Some(curve.negate(a)),
            (4, _) => Some(curve.identity()),
            (5, Point::At(x, y)) => {
                let by_cube_root = self.cube_root_of_one.as_ref().map(|root| curve.reduced(x * root));
                let same_y = by_cube_root.or_else(|| curve.other_x_with_same_y(x)).map(|x| Point::At(x, y.clone()));
                same_y.map(|point| if random.one_in(2) { curve.negate(&point) } else { point })
            }
            (6, Point::At(x, _)) => {
                let place = random.below(curve.prime.bit_len().next_multiple_of(64) - 8);
                self.point_near(&(x + self.points.plain(power_of_two(place))), place, random)
            }
            (7, _) => Some(curve.add(&self.hard_point(random), &curve.negate(a))),
            _ => None,
        };
        related.unwrap_or_else(|| self.hard_point(random))
    }

    fn scalar_bound(&self) -> IBig {
        if self.points.is_incomplete { self.points.curve.order.clone() } else { power_of_two(self.scalar_bits) }
    }

    fn hard_scalar(&self, random: &mut Random) -> IBig {
        let order = &self.points.curve.order;
        let scalar = match random.below(6) {
            0 => {
                order * (random.bits(self.scalar_bits) % (ones(self.scalar_bits) / order + 1)) + random.between(-40, 40)
            }
            1 => order - random.patterned(self.scalar_bits / 2),
            // Recoding into signed digits adds half the base to each, and it is that sum which is hard.
            2 => {
                let digit = random.pick(&[2, 3, 4, 4, 4, 5, 6, 8]);
                let halves: IBig = (digit - 1..self.scalar_bits).step_by(digit).map(power_of_two).sum();
                random.patterned(self.scalar_bits) - halves
            }
            3 => self.doubling_at(random.below(self.scalar_bits), random.one_in(2)),
            _ => random.patterned(self.scalar_bits),
        };
        random.fit_below(wrapped(scalar, self.scalar_bits), &self.scalar_bound())
    }

    /// A nonzero Z. For the hard scalings, either Z is a hard residue, or X is where that takes only a division.
    fn z(&self, name: Name, point: &Point, scaling: Scaling, random: &mut Random) -> IBig {
        let curve = self.points.curve;
        let is_linear = matches!(self.points.coordinates(name), Some(Coordinates::Projective | Coordinates::Extended));
        let z = match (scaling, point, random.below(4)) {
            (Scaling::Tiny(a, b), ..) => curve.reduced(if name == Name::A { a } else { b }.into()),
            (Scaling::Uniform, ..) | (_, _, 0) => curve.reduced(random.bits(2 * curve.coordinate_type().bits())),
            (_, _, 1) => IBig::ONE,
            (_, Point::At(x, _), 2) if is_linear => curve.quotient(self.hard_element(random), x.clone()),
            _ => self.hard_element(random),
        };
        z.max(IBig::ONE)
    }

    /// For every other `z`, the Z that gives `b` the Jacobian X and Y of `a`, if there is one. Otherwise `z` itself.
    fn shared_z(&self, z: &IBig, a: &Point, b: &Point) -> IBig {
        let is_jacobian = matches!(self.points.coordinates(Name::B), Some(Coordinates::Jacobian | Coordinates::Xyzz));
        let (curve, Point::At(x, y), Point::At(other_x, other_y), true) =
            (self.points.curve, a, b, is_jacobian && z.bit(0))
        else {
            return z.clone();
        };
        let cube_roots = self.cube_root_of_one.iter().flat_map(|root| [root.clone(), root.pow(2)]).chain([IBig::ONE]);
        let fits = |root: &IBig| {
            [other_x * root.pow(2) - x, other_y * root.pow(3) - y].map(|it| curve.reduced(it).is_zero()) == [true; 2]
        };
        let mut roots = cube_roots.flat_map(|root| [-&root, root]);
        curve.reduced(z * roots.find(fits).unwrap_or(IBig::ONE))
    }

    /// The usual doublings in Jacobian coordinates give a Z of 2YZ, or of YZ. This Z makes that a hard residue.
    fn z_for_hard_double(&self, a: &Point, random: &mut Random) -> Option<IBig> {
        let (curve, Point::At(_, y)) = (self.points.curve, a) else {
            return None;
        };
        let square = curve.square_root(&curve.quotient(self.hard_element(random), y * (1 + random.below(2))))?;
        curve.square_root(&square).filter(|z| !z.is_zero())
    }

    /// The Z that gives [`Scaling::Close`] to one of the points, if the other's Z is 1.
    fn z_for_close_x(&self, a: &Point, b: &Point, random: &mut Random) -> Option<IBig> {
        let (curve, (Point::At(from, _), Point::At(to, _))) = (self.points.curve, (a, b)) else {
            return None;
        };
        let gap = IBig::from(1 + random.below(8)) << (32 * random.below(curve.prime.bit_len().div_ceil(32)));
        let gap = self.points.plain(if random.one_in(2) { -gap } else { gap });
        let scale = curve.quotient(gap, curve.reduced(to - from));
        let is_linear =
            [Name::A, Name::B].iter().any(|&it| self.points.coordinates(it) == Some(Coordinates::Projective));
        (if is_linear { Some(scale) } else { curve.square_root(&scale) }).filter(|z| !z.is_zero())
    }

    fn batch(&self, signature: &Signature, tuples: Vec<PointOperands>, random: &mut Random) -> Batch {
        let mut batch = signature.empty_batch();
        for PointOperands { mut a, mut b, scalar, scaling } in tuples {
            let mut z_of_a = self.z(Name::A, &a, scaling, random);
            let mut z_of_b = if scaling == Scaling::Shared {
                self.shared_z(&z_of_a, &a, &b)
            } else {
                self.z(Name::B, &b, scaling, random)
            };
            if let Some(z) = (scaling == Scaling::Close).then(|| self.z_for_close_x(&a, &b, random)).flatten() {
                let is_affine = self.points.coordinates(Name::A) == Some(Coordinates::Affine);
                (z_of_a, z_of_b) = if is_affine { (IBig::ONE, z) } else { (z, IBig::ONE) };
            }
            let is_jacobian_doubling = self.points.operation == PointOperation::Double
                && self.points.coordinates(Name::A) == Some(Coordinates::Jacobian);
            if is_jacobian_doubling && scaling == Scaling::Shared {
                z_of_a = self.z_for_hard_double(&a, random).unwrap_or(z_of_a);
            }
            if let (Scaling::SmallExcept(solved), Some(small)) = (scaling, &self.small_coordinates) {
                for (name, point, z) in [(Name::A, &mut a, &mut z_of_a), (Name::B, &mut b, &mut z_of_b)] {
                    if let Some(drawn) = self.points.coordinates(name).and_then(|it| small.draw(it, solved, random)) {
                        (*point, *z) = drawn;
                    }
                }
            }
            for (input, column) in signature.inputs.iter().zip(&mut batch.columns) {
                let (point, z) = if input.name == Name::A { (&a, &z_of_a) } else { (&b, &z_of_b) };
                column.push(match (input.fixed(), self.points.coordinates(input.name)) {
                    (Some(bits), _) => bits.clone(),
                    (_, None) => input.bits_for(scalar.clone()),
                    (_, Some(system)) => self.bits(input, system, point, z, scaling, random),
                });
            }
        }
        batch
    }

    fn bits(
        &self,
        input: &Input,
        system: Coordinates,
        point: &Point,
        z: &IBig,
        scaling: Scaling,
        random: &mut Random,
    ) -> IBig {
        let Type::Limbs(layout) = input.ty else { unreachable!("a point is held in limbs") };
        let mut stored = self.points.stored(input.name, point, z);
        if matches!(scaling, Scaling::Tiny(..)) {
            return layout.holding(&stored);
        }
        // In these coordinates Z alone marks infinity, and libraries differ on X and Y.
        if *point == Point::Infinity && matches!(system, Coordinates::Jacobian | Coordinates::Xyzz) {
            let others = [IBig::ZERO, self.points.stored(input.name, point, &IBig::ONE).swap_remove(0)];
            stored[..2].iter_mut().for_each(|it| *it = random.pick(&[&*it, &others[0], &others[1]]).clone());
        }
        let prime = &self.points.curve.prime;
        // An affine infinity is all zeros, and no function is expected to recognise it in unreduced form.
        let limbs = |number: IBig| match *point == Point::Infinity && system == Coordinates::Affine {
            true => layout.tight(&number),
            false => {
                let number = unreduced::plus_multiple(input, number, prime, random);
                unreduced::loose_limbs(input, layout, &number, random)
            }
        };
        layout.stored(&Vec::from_iter(stored.into_iter().flat_map(limbs)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::curves::{Curve, OperandCoordinates};

    #[test]
    fn doubles_and_multiples_are_given_a_tiny_x_or_z() {
        let (curve, mut random) = (Curve::parse("secp256k1").unwrap(), Random::new(1, "results"));
        let source = |operation| {
            PointGenerator::new(&PointSpec::new(
                curve,
                operation,
                OperandCoordinates::except(Coordinates::Affine, &[]),
                0,
            ))
        };
        let is_tiny = |number: &IBig| number.bit_len() <= 32;
        for (operation, times, rows) in [(PointOperation::Double, 2, 1000), (PointOperation::Multiply, 12345, 64)] {
            let (source, times) = (source(operation), IBig::from(times));
            let mut points = (0..rows).filter_map(|_| source.with_hard_multiple(&times, &mut random));
            assert!(points.any(|it| matches!(curve.multiply(&it, &times), Point::At(x, _) if is_tiny(&x))), "{times}");
        }
        let (source, Point::At(_, y)) = (source(PointOperation::Double), &curve.generator) else { unreachable!() };
        let mut scalings = (0..50).filter_map(|_| source.z_for_hard_double(&curve.generator, &mut random));
        assert!(scalings.any(|z| is_tiny(&curve.reduced(2 * y * z.pow(4)))));
    }

    #[test]
    fn different_points_are_given_the_same_x_and_y() {
        let (curve, z) = (Curve::parse("bn254").unwrap(), IBig::from(5));
        let points = PointSpec::new(curve, PointOperation::Add, Coordinates::Jacobian.into(), 0);
        let (source, a @ Point::At(x, y)) = (PointGenerator::new(&points), &curve.generator) else { unreachable!() };
        let same_y = Point::At(curve.reduced(x * curve.cube_root_of_one().unwrap()), y.clone());
        for b in [curve.negate(a), curve.negate(&same_y), same_y] {
            let of_b = points.stored(Name::B, &b, &source.shared_z(&z, a, &b));
            assert_eq!(of_b[..2], points.stored(Name::A, a, &z)[..2]);
        }
    }

    #[test]
    fn every_size_of_window_meets_a_doubling_from_either_end() {
        let curve = Curve::parse("bn254").unwrap();
        let points =
            PointSpec::new(curve, PointOperation::Multiply, OperandCoordinates::except(Coordinates::Affine, &[]), 0);
        let scalars = PointGenerator::new(&points).doubling_scalars();
        let doubles_at = |place: usize| {
            scalars.iter().any(|scalar| {
                let low = wrapped(scalar.clone(), place);
                !low.is_zero() && ((scalar - &low - &low) % &curve.order).is_zero()
            })
        };
        assert!(scalars.len() <= 64);
        for bits in 1..=WIDEST_WINDOW {
            // The order has 254 bits, so those are all that a reduced scalar's top window can start below.
            assert!(doubles_at(bits) && doubles_at(253 / bits * bits), "{bits}");
        }
    }
}
