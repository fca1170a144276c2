//! Makes a short Weierstrass curve from the parameters that a user gives, and refuses those that describe none.

use super::{Curve, Encoding, Equation, Point};
use crate::expr::{parser, unbounded_part};
use crate::interned::Interned;
use crate::number::{BitTest, SquareRoot, UnsignedAbs, low_word, residue};
use crate::{IBig, Prime};

pub(super) const USAGE: &str = "weierstrass(p, a, b, x, y, n)";

/// The widest integers of the kernel library.
const MAX_BITS: usize = 1024;

static KNOWN: Interned<Curve> = Interned::new();

/// By Hasse's bound a curve has at most p + 1 + 2 √p points, so there may be no room for a cofactor.
pub(super) fn is_whole_group(prime: &IBig, order: &IBig) -> bool {
    2 * order > prime + 1 + IBig::from((prime * 4_u8).unsigned_abs().sqrt())
}

/// y^2 = x^3 + a x + b modulo p, with the generator (x, y) of order n.
pub(super) fn curve(text: &str) -> Result<&'static Curve, String> {
    let located = |error: clarith_text::SourceError| error.located("curve", text).to_string();
    let syntax = parser::parse(text).map_err(located)?;
    let numbers: Result<Vec<_>, _> =
        syntax.arguments_of("weierstrass").unwrap_or_default().iter().map(unbounded_part).collect();
    let Ok([p, a, b, x, y, order]) = <[IBig; 6]>::try_from(numbers.map_err(located)?) else {
        return Err(format!("write {USAGE}, for y^2 = x^3 + a x + b modulo p, with the generator (x, y) of order n"));
    };
    check_prime("p", &p, 3)?;
    check_prime("n", &order, 2)?;
    let [a, b, x, y]: [IBig; 4] = [a, b, x, y].map(|number| residue(&number, &p));
    if ((a.pow(3) * 4_u8 + b.pow(2) * 27_u8) % &p).is_zero() {
        return Err("the curve is singular, since 4 a^3 + 27 b^2 is 0 modulo p".into());
    }
    if b.is_zero() {
        return Err("b must not be 0, since (0, 0) would be a point, and it stands for infinity".into());
    }

    let definition = format!("weierstrass({p:#x}, {a:#x}, {b:#x}, {x:#x}, {y:#x}, {order:#x})");
    KNOWN.get(definition, |definition| {
        let curve = Curve {
            // Case ids need a short name that tells the curves of one run apart.
            name: format!("weierstrass_{:08x}", low_word(&(&p + 3 * &a + 5 * &b + 7 * &x + 11 * &y)) as u32).leak(),
            definition,
            is_whole_group: is_whole_group(&p, &order),
            equation: Equation::Weierstrass { a: if &a + 3 == p { (-3).into() } else { a }, b },
            generator: Point::At(x, y),
            encoding: Encoding::Sec1,
            prime: p,
            order,
        };
        if !curve.has(&curve.generator) {
            return Err("the generator (x, y) is not on the curve".into());
        }
        match curve.multiply(&curve.generator, &curve.order) {
            Point::Infinity => Ok(curve),
            Point::At(..) => Err("n is not the generator's order: n times (x, y) is not infinity".into()),
        }
    })
}

fn check_prime(name: &str, number: &IBig, above: u8) -> Result<(), String> {
    if *number <= above.into() {
        return Err(format!("{name} must be a prime above {above}"));
    }
    if number.bit_len() > MAX_BITS {
        return Err(format!("{name} has {} bits, and the limit is {MAX_BITS}", number.bit_len()));
    }
    Prime::new(number).map(drop).ok_or_else(|| format!("{name} must be prime, which {number} is not"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::curves::CURVES;

    #[test]
    fn each_named_curve_passes_the_checks_of_its_parameters() {
        for named in CURVES.iter() {
            let (Equation::Weierstrass { a, b }, [x, y]) = (&named.equation, named.generator.coordinates()) else {
                continue;
            };
            let own =
                Curve::parse(&format!("weierstrass({}, {a}, {b}, {x}, {y}, {})", named.prime, named.order)).unwrap();
            assert_eq!(own.multiply(&own.generator, &5.into()), named.multiply(&named.generator, &5.into()));
            assert_eq!(own.is_whole_group, !named.name.starts_with("bls"), "{}", named.name);
            assert!(std::ptr::eq(own, Curve::parse(own.definition).unwrap()));
        }
    }

    #[test]
    fn parameters_that_make_no_curve_are_refused_with_the_reason() {
        assert!(Curve::parse("weierstrass(17, 2, 2, 5, 1, 19)").is_ok());
        let table = [
            ("weierstrass(17, 2, 2, 5, 1)", "write weierstrass(p, a, b, x, y, n)"),
            ("edwards(17, 2, 2, 5, 1, 19)", "write weierstrass"),
            ("weierstrass(16, 2, 2, 5, 1, 19)", "p must be prime, which 16 is not"),
            ("weierstrass(561, 2, 2, 5, 1, 19)", "p must be prime"),
            ("weierstrass(-17, 2, 2, 5, 1, 19)", "p must be a prime above 3"),
            ("weierstrass(2^1279 - 1, 2, 2, 5, 1, 19)", "the limit is 1024"),
            ("weierstrass(17, -3, 2, 2, 2, 19)", "singular"),
            ("weierstrass(17, 2, 0, 5, 1, 19)", "b must not be 0"),
            ("weierstrass(17, 2, 2, 5, 2, 19)", "not on the curve"),
            ("weierstrass(17, 2, 2, 5, 1, 23)", "not the generator's order"),
            ("weierstrass(17, 2, 2, 5, 1, 38)", "n must be prime"),
            ("weierstrass(17, q, 2, 5, 1, 19)", "`q`"),
        ];
        for (text, reason) in table {
            let refusal = Curve::parse(text).unwrap_err();
            assert!(refusal.contains(reason), "{text}: {refusal}");
        }
    }
}
