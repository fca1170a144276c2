//! The header of one extension field. It writes out the linear maps that depend on the field's polynomials, and then
//! includes `clarith/extension.inc`, which turns them into a type and its functions.

use clarith_arith::IBig;
use clarith_arith::extensions::{Element, Extension};

use super::error::HeaderError;
use super::field::{Field, initialiser};
use super::names::check_name;

/// An extension, under the name that prefixes its identifiers.
#[doc(hidden)]
pub struct NamedExtension {
    pub name: String,
    pub base: Field,
    extension: &'static Extension,
}

#[doc(hidden)]
impl NamedExtension {
    pub fn new(name: &str, extension: &'static Extension) -> Result<Self, HeaderError> {
        check_name("field", name)?;
        Ok(Self { name: name.into(), base: Field::new(&format!("{name}_field"), &extension.prime.into())?, extension })
    }

    pub fn bytes(&self) -> usize {
        self.extension.degree() * self.base.bytes()
    }

    pub fn header(&self) -> String {
        let Self { name, base, extension } = self;
        let (degree, adicity) = (extension.degree(), extension.two_adicity());
        let root = extension.root_of_unity(adicity).into_iter().map(|it| format!("{{{}}}", self.word(it)));
        format!(
            "// An extension of degree {degree}: the type {name}_t and its functions, over {name}_field_t.
#ifndef CLARITH_EXTENSION_{name}_H
#define CLARITH_EXTENSION_{name}_H

#define {name}_BYTES {}
#define {name}_DEGREE {degree}
#define {name}_TWO_ADICITY {adicity}

{}
#ifndef CLARITH_HOST
#define CLARITH_FIELD(name) {name}_##name
#define CLARITH_F(name) {name}_field_##name
#define CLARITH_EXTENSION_DEGREE {degree}
#define CLARITH_EXTENSION_MULTIPLES{}
#define CLARITH_EXTENSION_FROBENIUS{}
#define CLARITH_EXTENSION_TWO_ADICITY {adicity}
#define CLARITH_EXTENSION_ROOT {}
#include \"clarith/extension.inc\"
#endif

#endif
",
            self.bytes(),
            base.header(),
            String::from_iter((1..degree).map(|index| self.multiple(index))),
            self.linear_map("r", "a", |element| extension.frobenius(element)),
            Vec::from_iter(root).join(", "),
        )
    }

    /// Each multiple is an earlier one times a variable, which for most polynomials only moves the coefficients.
    fn multiple(&self, index: usize) -> String {
        let extension = self.extension;
        let variable = extension.variables.iter().copied().rfind(|&it| it <= index).unwrap_or(index);
        let (to, from) = (format!("multiples[{index}]"), format!("multiples[{}]", index - variable));
        self.linear_map(&to, &from, |element| extension.mul(element, &extension.basis(variable)))
    }

    /// Lines of a macro, which set each coefficient of `to`.
    fn linear_map(&self, to: &str, from: &str, map: impl Fn(&Element) -> Element) -> String {
        let images = Vec::from_iter((0..self.extension.degree()).map(|index| map(&self.extension.basis(index))));
        let statement = |place: usize| {
            let terms = images.iter().enumerate().filter(|(_, image)| image[place] != 0);
            let terms = terms.map(|(index, image)| self.times(&format!("{from}.coefficient[{index}]"), image[place]));
            let sum = terms.reduce(|sum, term| format!("CLARITH_F(add)({sum}, {term})"));
            format!(" \\\n    {to}.coefficient[{place}] = {};", sum.unwrap_or("CLARITH_F(zero)()".into()))
        };
        (0..images.len()).map(statement).collect()
    }

    /// An expression for `variable` times a constant. The smallest constants need no product.
    fn times(&self, variable: &str, constant: u64) -> String {
        match (constant, self.extension.prime - constant) {
            (1, _) => variable.into(),
            (2, _) => format!("CLARITH_F(double)({variable})"),
            (3, _) => format!("CLARITH_F(add)({}, {variable})", self.times(variable, 2)),
            (_, negated @ (1 | 2)) => format!("CLARITH_F(neg)({})", self.times(variable, negated)),
            _ => format!("CLARITH_F(mul)({variable}, CLARITH_F(impl_holding)({}))", self.word(constant)),
        }
    }

    fn word(&self, residue: u64) -> String {
        initialiser(&self.base.representation(&IBig::from(residue)))
    }
}
