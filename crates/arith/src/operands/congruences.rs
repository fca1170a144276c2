//! Finds the least multiple of a number that falls in a narrow range, modulo another number.
//!
//! This lets one operand meet two conditions at once: it stays small, and its product has the wanted leading bits.

use crate::IBig;
use crate::number::residue;

/// The least x for which `factor` * x modulo `modulus` is in `least..=greatest`, where `least` is above 0. If no
/// multiple lands there before the first wrap, the number of wraps solves a smaller problem of the same kind, as in
/// Euclid's algorithm.
pub fn least_multiplier(factor: &IBig, modulus: &IBig, least: &IBig, greatest: &IBig) -> Option<IBig> {
    let factor = Some(factor % modulus).filter(|factor| !factor.is_zero() && least <= greatest)?;
    let first_reaching = |bound: IBig| (bound + &factor - 1) / &factor;
    let direct: IBig = first_reaching(least.clone());
    if &direct * &factor <= *greatest {
        return Some(direct);
    }
    let wraps = least_multiplier(modulus, &factor, &(&factor - greatest % &factor), &(&factor - least % &factor))?;
    Some(first_reaching(least + modulus * wraps))
}

/// The least x for which `factor` * x + `offset` modulo `modulus` is below `window`.
pub fn least_solution(factor: &IBig, offset: &IBig, modulus: &IBig, window: &IBig) -> Option<IBig> {
    match residue(offset, modulus) {
        offset if offset < *window => Some(IBig::ZERO),
        offset => least_multiplier(factor, modulus, &(modulus - &offset), &(modulus - offset + window - 1)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_multiplier_is_the_one_that_a_search_finds() {
        for (factor, least, greatest) in
            (0..256).flat_map(|factor| [(factor, 240, 255), (factor, 1, 3), (factor, 77, 77)])
        {
            let searched = (0..256).find(|x| (least..=greatest).contains(&(factor * x % 256)));
            let solved = least_multiplier(&factor.into(), &256.into(), &least.into(), &greatest.into());
            assert_eq!(solved, searched.map(IBig::from), "{factor} to {least}");
        }
    }

    #[test]
    fn the_least_solution_is_the_one_that_a_search_finds() {
        for (factor, offset) in (0..256).flat_map(|factor| [(factor, 2), (factor, 3), (factor, -100)]) {
            let searched = (0..256).find(|x| i32::rem_euclid(factor * x + offset, 256) < 3);
            let solved = least_solution(&factor.into(), &offset.into(), &256.into(), &3.into());
            assert_eq!(solved, searched.map(IBig::from), "{factor} and {offset}");
        }
    }
}
