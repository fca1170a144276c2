//! Reads an extension from its name, or from a prime and polynomials as in `extension(m31.p, i^2 + 1, u^2 - 2 - i)`.
//!
//! Each polynomial brings in one new variable, and its coefficients may use the earlier ones.

use clarith_text::{SourceError, quoted};

use super::{Element, Extension};
use crate::expr::parser::{self, Syntax, SyntaxKind};
use crate::expr::unbounded_part;
use crate::interned::Interned;
use crate::number::low_word;
use crate::{IBig, Prime};

/// These are Plonky3's, with its order of coefficients.
pub const NAMED: [(&str, &str); 11] = [
    ("babybear4", "extension(babybear.p, x^4 - 11)"),
    ("babybear5", "extension(babybear.p, x^5 - 2)"),
    ("babybear8", "extension(babybear.p, x^8 - 11)"),
    ("koalabear4", "extension(koalabear.p, x^4 - 3)"),
    ("koalabear8", "extension(koalabear.p, x^8 - 3)"),
    ("cm31", "extension(m31.p, i^2 + 1)"),
    ("qm31", "extension(m31.p, i^2 + 1, u^2 - 2 - i)"),
    ("m31_3", "extension(m31.p, x^3 - 5)"),
    ("goldilocks2", "extension(goldilocks.p, x^2 - 7)"),
    ("goldilocks3", "extension(goldilocks.p, x^3 - x - 1)"),
    ("goldilocks5", "extension(goldilocks.p, x^5 - 3)"),
];

const USAGE: &str = "extension(PRIME, POLYNOMIAL), such as extension(babybear.p, x^4 + 11)";

/// Over the prime field. A product takes the square of this many in the base field, all written out.
const MAX_DEGREE: usize = 8;

static KNOWN: Interned<Extension> = Interned::new();

/// Its coefficients from the constant up, without zeros at the top.
type Polynomial = Vec<Element>;

impl Extension {
    pub fn parse(text: &str) -> Result<&'static Self, String> {
        let named = NAMED.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        if named.is_none() && !text.contains('(') {
            return Err(format!("the extensions are {}, and any {USAGE}", NAMED.map(|(name, _)| name).join(", ")));
        }
        KNOWN.get(text.into(), |text| {
            let (name, definition) = named.unwrap_or(("extension", text));
            defined_by(name, definition).map_err(|error| error.located("extension", definition).to_string())
        })
    }

    /// The extension of this one by a root of a monic polynomial. Its basis is this one's, times each power of the root.
    fn extended(&self, polynomial: &Polynomial) -> Self {
        let (inner, outer) = (self.degree(), polynomial.len() - 1);
        let product = |i: usize, j: usize| {
            let mut terms = vec![vec![0; inner]; 2 * outer];
            terms[i / inner + j / inner] = self.products[i % inner][j % inner].clone();
            for top in (outer..2 * outer).rev() {
                let leading = terms[top].clone();
                for (term, coefficient) in terms[top - outer..].iter_mut().zip(polynomial) {
                    *term = self.sub(term, &self.mul(&leading, coefficient));
                }
            }
            terms[..outer].concat()
        };
        let products = (0..inner * outer).map(|i| (0..inner * outer).map(|j| product(i, j)).collect()).collect();
        Self { products, variables: [&self.variables[..], &[inner]].concat(), ..*self }
    }
}

fn defined_by(name: &'static str, text: &str) -> Result<Extension, SourceError> {
    let syntax = parser::parse(text)?;
    let Some([modulus, polynomials @ ..]) = syntax.arguments_of("extension").filter(|it| it.len() > 1) else {
        return Err(SourceError::new(syntax.span, format!("write {USAGE}")));
    };
    let number = unbounded_part(modulus)?;
    let error = |message: String| SourceError::new(modulus.span.clone(), message);
    let prime = u64::try_from(&number).map_err(|_| error("an extension's prime must be between 2 and 2^64".into()))?;
    Prime::new(&number).ok_or_else(|| error(format!("an extension needs an odd prime, which {number} is not")))?;

    let field = Extension { name, prime, products: vec![vec![vec![1]]], variables: Vec::new() };
    let mut tower = Tower { field, names: Vec::new() };
    polynomials.iter().try_for_each(|polynomial| tower.extend(polynomial))?;
    Ok(tower.field)
}

/// The field so far, and the names of its variables. While a polynomial is read, its own variable is the last name.
struct Tower {
    field: Extension,
    names: Vec<String>,
}

impl Tower {
    fn extend(&mut self, syntax: &Syntax) -> Result<(), SourceError> {
        let polynomial = self.polynomial(syntax)?;
        let refuse = |message: &str| Err(SourceError::new(syntax.span.clone(), message));
        if polynomial.len() < 3 {
            return refuse("this polynomial needs a new variable, and a degree of 2 or more");
        }
        if polynomial.last() != Some(&self.field.basis(0)) {
            return refuse("this polynomial's leading coefficient must be 1");
        }
        self.field = self.field.extended(&polynomial);
        if self.field.is_field() { Ok(()) } else { refuse("this polynomial is reducible, so it makes no field") }
    }

    fn polynomial(&mut self, syntax: &Syntax) -> Result<Polynomial, SourceError> {
        let error = |message: String| SourceError::new(syntax.span.clone(), message);
        let mut polynomial = match &syntax.kind {
            SyntaxKind::Name(name) if !name.contains('.') => self.variable(name).map_err(error)?,
            SyntaxKind::Call { name, arguments, .. } => match (name.as_str(), &arguments[..]) {
                ("neg", [a]) => self.polynomial(a).map(|a| self.combined(&[], &a, Extension::sub))?,
                ("add" | "sub" | "mul", [a, b]) => {
                    let (a, b) = (self.polynomial(a)?, self.polynomial(b)?);
                    match name.as_str() {
                        "add" => self.combined(&a, &b, Extension::add),
                        "sub" => self.combined(&a, &b, Extension::sub),
                        _ => self.product(&a, &b),
                    }
                }
                ("pow", [base, exponent]) => self.power(base, exponent)?,
                _ => return Err(error("a polynomial has only +, -, * and ^".into())),
            },
            _ => vec![self.field.constant(&unbounded_part(syntax)?)],
        };
        while polynomial.pop_if(|top| top.iter().all(|&it| it == 0)).is_some() {}
        if polynomial.len().saturating_sub(1) * self.field.degree() > MAX_DEGREE {
            return Err(error(format!("an extension's degree over its prime field is at most {MAX_DEGREE}")));
        }
        Ok(polynomial)
    }

    fn variable(&mut self, name: &str) -> Result<Polynomial, String> {
        if self.names.len() == self.field.variables.len() && !self.names.iter().any(|it| it == name) {
            self.names.push(name.into());
        }
        let position = self.names.iter().position(|it| it == name);
        let position =
            position.ok_or_else(|| format!("{} is a second new variable in one polynomial", quoted(name)))?;
        Ok(match self.field.variables.get(position) {
            Some(&index) => vec![self.field.basis(index)],
            None => vec![self.field.constant(&IBig::ZERO), self.field.basis(0)],
        })
    }

    fn power(&mut self, base: &Syntax, exponent: &Syntax) -> Result<Polynomial, SourceError> {
        let (base, times) = (self.polynomial(base)?, unbounded_part(exponent)?);
        match &base[..] {
            _ if times < IBig::ZERO => Err(SourceError::new(exponent.span.clone(), "this must not be negative")),
            [constant] => Ok(vec![self.field.pow(constant, &times)]),
            // A degree past the limit is refused, however far past it is.
            _ => {
                let times = low_word(&times.min((MAX_DEGREE + 1).into()));
                Ok((0..times).fold(vec![self.field.basis(0)], |power, _| self.product(&power, &base)))
            }
        }
    }

    fn combined(&self, a: &[Element], b: &[Element], by: fn(&Extension, &[u64], &[u64]) -> Element) -> Polynomial {
        let zero = self.field.constant(&IBig::ZERO);
        (0..a.len().max(b.len()))
            .map(|at| by(&self.field, a.get(at).unwrap_or(&zero), b.get(at).unwrap_or(&zero)))
            .collect()
    }

    fn product(&self, a: &[Element], b: &[Element]) -> Polynomial {
        let mut terms = vec![self.field.constant(&IBig::ZERO); a.len() + b.len()];
        for (i, x) in a.iter().enumerate() {
            for (term, y) in terms[i..].iter_mut().zip(b) {
                *term = self.field.add(term, &self.field.mul(x, y));
            }
        }
        terms
    }
}
