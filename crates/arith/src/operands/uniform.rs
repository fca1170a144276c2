//! Operands that are spread evenly over an input's domain.

use super::{Random, unreduced};
use crate::{Column, Input, Type};

pub fn uniform_column(input: &Input, rows: usize, random: &mut Random) -> Column {
    let least = input.least();
    let size = input.bound().map(|bound| bound - &least);
    let draw = |_| match (input.fixed(), &size, input.ty) {
        (Some(bits), ..) => bits.clone(),
        (_, _, Type::Limbs(layout)) if input.slack.is_some() => {
            layout.stored(&unreduced::any_limbs(input, layout, true, random))
        }
        // The 32 spare bits make the bias of the remainder negligible.
        (_, Some(size), _) => input.bits_for(random.bits(input.width() + 32) % size + &least),
        _ => input.bits_for(random.bits(input.width())),
    };
    Column::of_bits(input.name, input.ty, (0..rows).map(draw))
}
