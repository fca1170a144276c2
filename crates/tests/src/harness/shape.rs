//! Shapes: the ways in which a kernel surrounds the call under test.
//!
//! Many compiler faults show only in a special setting, such as on vectors, with a literal operand or inside a loop.
//! A [`Shape`] names such a setting, and has one [`Variant`] for each kernel that it needs.

use std::fmt;

use clarith_arith::{Name, Narrowing, Type, Value};
use clarith_lang::opencl::operations::scalar_overloads;
use strum::VariantNames;

use super::{Author, InitialValue, Subject, literals};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive, parse_err_ty = String, parse_err_fn = unknown)]
pub enum Shape {
    /// Stored files of checks may call it `dirty`.
    #[default]
    #[strum(to_string = "scalar", serialize = "dirty")]
    Scalar,
    Vector,
    Overloads,
    Literal,
    Narrowed,
    InPlace,
    Loop,
    #[strum(to_string = "unoptimised", serialize = "unoptimized")]
    Unoptimised,
    Aliased,
}

use Shape::{Aliased, InPlace, Literal, Loop, Narrowed, Overloads, Scalar, Unoptimised, Vector};

fn unknown(_: &str) -> String {
    format!("the shapes are {}", Shape::VARIANTS.join(", "))
}

/// The usual size of a work-group. PoCL compiles a kernel again for each size, so few others are used.
pub const GROUP_SIZE: usize = 64;

/// Enough for a result to become an operand twice.
const LOOP_ROUNDS: u32 = 3;

/// One kernel of a shape, such as one vector width or one literal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    pub shape: Shape,
    /// Lanes of a vector; 1 for a scalar.
    pub width: usize,
    /// Operands that are scalars beside vectors.
    pub scalars: &'static [Name],
    pub literal: Option<(Name, Value)>,
    pub narrowing: Option<Narrowing>,
    /// The operand that the result overwrites.
    pub overwritten: Option<Name>,
    /// How often the call is made, with the result as its next first operand.
    pub rounds: u32,
    pub start: InitialValue,
    /// The work-items in a work-group.
    pub group: usize,
}

impl Shape {
    /// The default shapes of a check. A correct function need not take vectors, or its own result as an operand.
    pub const FOR_USERS: [Self; 5] = [Scalar, Literal, Narrowed, Loop, Unoptimised];

    pub fn applies_to(self, subject: &Subject) -> bool {
        !self.variants(subject, 0).is_empty()
    }

    /// The `seed` chooses literals.
    pub fn variants(self, subject: &Subject, seed: u64) -> Vec<Variant> {
        let plain = || Variant { shape: self, ..Variant::SCALAR };
        let of_width = |width| Variant { width, ..plain() };
        let signature = &subject.spec.signature;
        let is_users = subject.author == Author::User;

        let is_lanewise = subject.formula().operations().all(|(operation, _)| operation.is_lanewise);
        // CUDA's vectors have no operators.
        let has_vectors = is_users || subject.language() == clarith_lang::Language::OpenCl;
        let takes_vectors =
            has_vectors && subject.ty().is_native() && is_lanewise && !signature.has_carry && subject.width == 1;
        let types = signature.inputs.iter().map(|input| input.ty).chain([signature.result, subject.ty()]);
        let widths = types
            .map(|ty| subject.language().vector_widths(ty))
            .min_by_key(|it| it.len())
            .filter(|_| takes_vectors)
            .unwrap_or_default();
        // Only the vector shapes may assume that a user's function takes vectors.
        let some_widths: &[usize] = if takes_vectors && !is_users { &[1, 2, 4] } else { &[1] };
        let like_result = signature.inputs.iter().filter(|input| subject.spec.is_like_result(input));
        let overwriting = like_result.map(|input| Variant { overwritten: Some(input.name), ..plain() });
        let narrowed = narrowings(subject).into_iter().map(|it| Variant { narrowing: Some(it), ..plain() });

        match self {
            Scalar => vec![plain()],
            Vector if subject.width > 1 => vec![plain()],
            Vector => widths.iter().copied().map(of_width).collect(),
            Overloads => {
                let overloads = subject.formula().plain_operation().map_or(&[][..], scalar_overloads);
                let of = |&width| overloads.iter().map(move |&scalars| Variant { scalars, ..of_width(width) });
                widths.iter().flat_map(of).collect()
            }
            Literal => {
                literals::of(subject, seed).into_iter().map(|it| Variant { literal: Some(it), ..plain() }).collect()
            }
            Narrowed => narrowed.collect(),
            InPlace => {
                let of = |first: Variant| some_widths.iter().map(move |&width| Variant { width, ..first.clone() });
                overwriting.take(1).flat_map(of).collect()
            }
            Aliased => overwriting.collect(),
            // A loop that may end early cannot do so for one lane alone.
            Loop if subject.width > 1 && subject.spec.feedable().is_some() => Vec::new(),
            Loop if subject.spec.fed_input().is_some() => vec![Variant { rounds: LOOP_ROUNDS, ..plain() }],
            Unoptimised => {
                let extended = narrowed.filter(|it| it.narrowing.is_some_and(|it| it.signed));
                some_widths.iter().copied().filter(|&width| width != 2).map(of_width).chain(extended).collect()
            }
            Loop => Vec::new(),
        }
    }
}

/// Compilers divide through a float when they can see that both operands fit in 24 bits.
fn narrowings(subject: &Subject) -> Vec<Narrowing> {
    let has_limbs = subject.spec.signature.inputs.iter().any(|input| matches!(input.ty, Type::Limbs(_)));
    let is_mixed = subject.author == Author::User
        && subject.spec.signature.inputs.iter().any(|input| input.ty.bits() != subject.ty().bits());
    let half = [(subject.ty().bits() / 128).max(1) * 64];
    let (masked, extended): (&[usize], &[usize]) = match subject.ty().bits() {
        _ if subject.ty().is_float() || subject.passing.lanes() > 1 || subject.width > 1 || has_limbs || is_mixed => {
            (&[], &[])
        }
        8 => (&[7], &[]),
        16 => (&[8], &[8]),
        32 => (&[16, 23, 24], &[8, 16]),
        64 => (&[16, 23, 24, 32], &[16, 32]),
        _ => (&half, &[]),
    };
    let narrowing = |signed| move |&width: &usize| Narrowing { width, signed };
    masked.iter().map(narrowing(false)).chain(extended.iter().map(narrowing(true))).collect()
}

impl Variant {
    pub const SCALAR: Self = Self {
        shape: Scalar,
        width: 1,
        scalars: &[],
        literal: None,
        narrowing: None,
        overwritten: None,
        rounds: 1,
        start: InitialValue::Rubbish,
        group: GROUP_SIZE,
    };

    pub fn is_optimised(&self) -> bool {
        self.shape != Unoptimised
    }

    /// The same kernel, built with or without optimisation.
    pub fn optimised(&self, is_optimised: bool) -> Self {
        Self { shape: if is_optimised { Scalar } else { Unoptimised }, ..self.clone() }
    }

    /// Whether it can be given every tuple of its subject.
    pub fn has_whole_domain(&self) -> bool {
        self.literal.is_none() && self.narrowing.is_none()
    }
}

/// `overloads, 4 lanes, scalar b`.
impl fmt::Display for Variant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = vec![self.shape.to_string()];
        parts.extend((self.width > 1).then(|| format!("{} lanes", self.width)));
        parts.extend(self.scalars.iter().map(|name| format!("scalar {name}")));
        parts.extend(self.literal.as_ref().map(|(name, value)| format!("{name} = {}", value.literal())));
        parts.extend(self.narrowing.map(|Narrowing { width, signed }| match signed {
            true => format!("sign-extended from {width} bits"),
            false => format!("masked to {width} bits"),
        }));
        parts.extend(self.overwritten.map(|name| format!("result in {name}")));
        parts.extend((self.rounds > 1).then(|| format!("{} rounds", self.rounds)));
        parts.extend((self.group != GROUP_SIZE).then(|| format!("work-groups of {}", self.group)));
        formatter.write_str(&parts.join(", "))
    }
}
