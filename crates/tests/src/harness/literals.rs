//! The constants that the `literal` shape builds into its kernels.

use clarith_arith::constants::CONSTANTS;
use clarith_arith::float::Format;
use clarith_arith::number::{ones, power_of_two, signed, wrapped};
use clarith_arith::operands::Random;
use clarith_arith::ops::Strategy;
use clarith_arith::{IBig, Input, Name, Value};

use super::Subject;

/// A compiler turns each constant divisor into a multiplication and shifts of its own.
const DRAWN_DIVISORS: usize = 12;

/// For each input, values that compilers treat specially and some that vary with the seed.
pub fn of(subject: &Subject, seed: u64) -> Vec<(Name, Value)> {
    if subject.passing.lanes() > 1 || subject.spec.contract.points.is_some() {
        return Vec::new();
    }
    let mut random = Random::new(seed, &format!("literals of {} {}", subject.formula().text, subject.ty()));
    let divides = subject.formula().operations().any(|(operation, _)| operation.strategy == Strategy::Quotient);
    let mut literals = Vec::new();
    // Each literal is another copy of the function to compile.
    for input in subject.spec.signature.free_inputs().filter(|input| input.name <= Name::C || input.name == Name::M) {
        let is_divisor = divides && matches!(input.name, Name::B | Name::M);
        let numbers = match input.ty {
            ty if ty.is_float() && ty.bits() == 8 => {
                vec![1.into(), Format::of(ty).last_finite().into(), random.bits(8)]
            }
            ty if ty.is_float() => floats(subject, Format::of(ty), &mut random),
            _ if subject.ty().is_float() => vec![IBig::ZERO, 2.into(), (-3).into(), random.patterned(input.ty.bits())],
            ty if ty.is_native() => native(input, is_divisor, &mut random),
            _ if input.name == Name::A && subject.formula().operands().len() > 1 => vec![],
            _ => big(input, is_divisor, &mut random),
        };
        for number in numbers {
            // A negative one stays so, where the operand may be.
            let number =
                if input.least() < IBig::ZERO { signed(number, input.width()) } else { wrapped(number, input.width()) };
            let number = input.bound().map_or(number.clone(), |bound| number % bound);
            let literal = (input.name, Value::of_number(input.ty, number));
            if !literals.contains(&literal) {
                literals.push(literal);
            }
        }
    }
    literals
}

/// With one operand, each is all that the compiler's constant folder is asked.
fn floats(subject: &Subject, format: Format, random: &mut Random) -> Vec<IBig> {
    let drawn = f64::from(random.between(-8000, 8000)) / 1000.0;
    let values: &[f64] = match subject.formula().operands().len() {
        1 => &[1.0, -0.0, 0.5, -2.5, f64::INFINITY, drawn],
        _ => &[1.0, -0.0, drawn],
    };
    values.iter().map(|&value| format.nearest(value).into()).collect()
}

/// Each costs a whole copy of a large function, so there are few.
fn big(input: &Input, is_divisor: bool, random: &mut Random) -> Vec<IBig> {
    if input.name == Name::M {
        return vec![CONSTANTS[0].1.clone()];
    }
    let width = input.width();
    let near_the_top = input.bound().cloned().unwrap_or_else(|| power_of_two(width.saturating_sub(32))) - 3;
    vec![near_the_top, if is_divisor { divisor(width, random) } else { random.patterned(width) }]
}

fn native(input: &Input, is_divisor: bool, random: &mut Random) -> Vec<IBig> {
    let width = input.ty.bits();
    let greatest = input.bound().map_or_else(|| ones(width), |bound| bound - 1);
    let mut numbers = vec![IBig::ONE, greatest, power_of_two(width - 1), random.patterned(width)];
    if input.name == Name::B {
        numbers.extend([3.into(), 7.into(), 16.into(), random.below(2 * width).into()]);
    }
    if is_divisor {
        let sign = |random: &mut Random| if input.ty.is_signed() && random.one_in(3) { -1 } else { 1 };
        numbers.extend((0..DRAWN_DIVISORS).map(|_| divisor(width, random) * sign(random)));
    }
    numbers
}

fn divisor(width: usize, random: &mut Random) -> IBig {
    let length = random.length(width);
    match random.below(4) {
        0 => (2 + random.below(126)).into(),
        1 => IBig::from(10).pow(1 + random.below(width * 3 / 10 - 1)),
        2 => power_of_two(length - 1) + random.between(-1, 1),
        _ => random.bits(length),
    }
    .max(IBig::from(2))
}
