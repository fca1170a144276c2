//! From the options of a check to its [`Spec`]: the formula that the function computes, and the conditions on its operands
//! and results. Options that contradict each other are refused here.

use clarith_arith::curves::{Curve, PointSpec};
use clarith_arith::expr::{self, Condition, Formula, Scope};
use clarith_arith::number::BitTest;
use clarith_arith::ops::{self, Family, Operation};
use clarith_arith::ulp::Tolerance;
use clarith_arith::{Contract, ContractError, IBig, Name, Spec, Storage, Type};
use clarith_lang::Language;
use clarith_lang::passing::Limbs;

use super::options::Check;
use crate::harness::CallText;
use crate::options::{SetupError, invalid};

impl Check {
    pub(crate) fn spec(&self) -> Result<Spec, SetupError> {
        let mut spec = self.spec_of(self.width() > 1)?;
        if self.formula_type().is_native() && self.width() == 1 {
            spec.of_vectors = self.spec_of(true).ok().filter(|it| it.signature == spec.signature).map(Into::into);
        }
        Ok(spec)
    }

    /// The spec of a call on scalars, or with `in_vector` on vectors. They differ because C promotes only scalars.
    pub(crate) fn spec_of(&self, in_vector: bool) -> Result<Spec, SetupError> {
        self.check_types()?;
        if self.formula_type().is_native() && (self.limbs() != Limbs::default() || self.radix.is_some()) {
            return invalid("--limbs, --order and --radix are for u256 and the other big widths");
        }
        let modulus = self.modulus()?;
        // The limbs of a radix make a width of their own, which is also Montgomery's.
        let ty = match self.radix.zip(modulus.as_ref()) {
            Some((radix, modulus)) => Type::Big(radix.start(radix.limbs_for(modulus.bit_len())) as u16),
            None => self.formula_type(),
        };
        let (formula, points) = match (&self.against, self.curve) {
            (Some(call), _) => (self.reference(call, ty)?, None),
            (None, Some(curve)) => self.on_points(curve, ty).map(|(formula, points)| (formula, Some(points)))?,
            (None, None) => (self.formula(ty, in_vector)?, None),
        };
        let mut names = formula.operands();
        self.check_names(
            &Vec::from_iter(names.iter().map(|it| it.0)),
            &Vec::from_iter(formula.roots().map(|it| it.0)),
        )?;
        names.retain(|&(name, _)| points.as_ref().is_none_or(|points| points.coordinates(name).is_none()));
        let condition = self
            .condition
            .as_ref()
            .map(|text| Condition::parse(text, ty, &names, modulus.as_ref()).map_err(|it| it.located("--where", text)));
        let bound = |flag, text: &Option<String>| {
            let read =
                |text: &String| expr::unbounded_constant(text, modulus.as_ref()).map_err(|it| it.located(flag, text));
            text.as_ref().map(read).transpose()
        };
        let contract = Contract {
            inputs_below: bound("--inputs-below", &self.inputs_below)?,
            result_below: bound("--result-below", &self.result_below)?,
            unreduced: self.unreduced || self.result_below.is_some(),
            montgomery: self.montgomery,
            condition: condition.transpose()?,
            has_carry: self.mentions(Name::Carry),
            reads_modulus: self.mentions(Name::M),
            storage: Storage {
                word: self.limb_type,
                radix: self.radix,
                slack: self.slack,
                result_slack: self.result_slack,
            },
            modulus,
            points,
            tolerance: Tolerance { ulps: self.ulps, absolute: self.atol, relative: self.rtol }.if_given(),
            has_undefined_division: true,
            has_undefined_shifts: self.language() == Language::Cuda,
        };
        let text = formula.text.clone();
        match Spec::new(formula, contract, self.language().error_bounds())
            .and_then(|spec| spec.check_bounded().map(|()| spec))
        {
            Err(ContractError::NotReal(error)) => Err(error.located("--as", &text).into()),
            spec => {
                let spec = spec?;
                spec.check_widening().map_err(|error| error.located("--as", &text))?;
                Ok(spec)
            }
        }
    }

    /// The value of `--modulus`, or else the curve's prime.
    pub(super) fn modulus(&self) -> Result<Option<IBig>, SetupError> {
        let ty = self.own_types().get(&Name::M).copied().unwrap_or(self.formula_type());
        let read = |text: &String| expr::constant(text, ty).map_err(|it| it.located("--modulus", text));
        let modulus = self.modulus.as_ref().map(read).transpose()?.map(|modulus| modulus.number());
        let Some(Curve { name, prime, .. }) = self.curve else {
            return Ok(modulus);
        };
        match modulus {
            Some(modulus) if modulus != *prime => {
                invalid(format!("--modulus is not the prime of {name}; leave it out"))
            }
            _ if prime.bit_len() > self.ty.bits() => {
                invalid(format!("a coordinate of {name} has {} bits, and does not fit in {}", prime.bit_len(), self.ty))
            }
            _ => Ok(Some(prime.clone())),
        }
    }

    pub(crate) fn formula_text(&self) -> &str {
        self.formula.as_deref().unwrap_or_default()
    }

    /// The `call` of `--against`. It has the operands that either call reads, and a result that is not named has the
    /// operands' type.
    fn reference(&self, call: &str, ty: Type) -> Result<Formula, SetupError> {
        if self.curve.is_some() || self.coordinates.is_some() || self.incomplete || self.exact {
            return invalid(
                "--curve, --coordinates, --incomplete and --exact say what --as means, so they do not go with --against",
            );
        }
        let (text, types) = (CallText::new(call), self.own_types());
        if text.returns {
            return invalid("--against must not `return`; write it as --call is written, as in 'r = plain(a, b)'");
        }
        let sets = |name| if name == Name::Carry { text.reports_carry() } else { text.uses(name) };
        if let Some(name) =
            Name::RESULTS.into_iter().chain([Name::Carry]).find(|&it| sets(it) != (self.mentions(it) || it == Name::R))
        {
            return invalid(format!(
                "--against and --call must both set `{name}`, as in '{name} = f(a, b)' or 'f({name}, a, b)'"
            ));
        }
        let typed = |name: Name| (name, types.get(&name).copied().unwrap_or(ty));
        let operands =
            Vec::from_iter(Name::OPERANDS.into_iter().filter(|&it| text.uses(it) || self.mentions(it)).map(typed));
        if operands.is_empty() {
            return invalid("--against and --call must use at least one of the operands a to h and m");
        }
        let results = Vec::from_iter(Name::RESULTS.into_iter().filter(|&it| sets(it)).map(typed));
        Ok(Formula::of_call(&text.in_brief(), ty, &operands, &results))
    }

    fn on_points(&self, curve: &'static Curve, ty: Type) -> Result<(Formula, PointSpec), SetupError> {
        let operation = ops::find_on_points(self.formula_text().trim(), ty);
        let Some((operation, Family::Point(kind))) = operation.map(|it| (it, it.family)) else {
            let names = Vec::from_iter(ops::of_points(ty).map(|operation| operation.name)).join(", ");
            return invalid(format!("with --curve, --as is one of {names}; for its field, use --modulus"));
        };
        let mut points = PointSpec::new(
            curve,
            kind,
            self.coordinates.unwrap_or_default(),
            if self.montgomery { ty.bits() } else { 0 },
        );
        points.is_incomplete = self.incomplete;
        let coordinates = operation.operands.iter().chain(&[Name::R]).filter_map(|&name| points.coordinates(name));
        match coordinates.into_iter().find(|it| !it.suits(curve)) {
            Some(unsuited) if curve.is_edwards() => invalid(format!(
                "{unsuited} coordinates are for Weierstrass curves, and {} is an Edwards curve",
                curve.name
            )),
            Some(unsuited) => invalid(format!(
                "{unsuited} coordinates are for Edwards curves, and {} is a Weierstrass curve",
                curve.name
            )),
            None => Ok((Formula::of(operation), points)),
        }
    }

    fn formula(&self, ty: Type, in_vector: bool) -> Result<Formula, SetupError> {
        let name = self.formula_text().trim();
        if ops::find_on_points(name, ty).is_some() || self.coordinates.is_some() || self.incomplete {
            return invalid("operations on points, --coordinates and --incomplete need a --curve");
        }
        let own = ops::find_for_check(name, ty);
        // Residues must not wrap at the type's width, and in a modular operation they do not.
        let has_residues = (self.modulus.is_some() || self.montgomery) && !own.is_some_and(|it| it.is_modular());
        // C leaves a signed overflow undefined, but a function that reports one is meant for it.
        let reports_overflow = matches!(ty, Type::Int | Type::Long) && self.mentions(Name::Carry);
        let has_no_width = own.is_none() && !ty.is_float() && ops::find_without_width(name).is_some();
        let is_exact = self.exact || (!ty.is_float() && has_residues) || reports_overflow || has_no_width;
        let types = self.own_types();
        let has_own_types = |operation: Operation| {
            let formula = Formula::of(operation);
            let mut own = formula.operands().into_iter().chain(formula.roots().map(|(name, root)| (name, root.ty)));

            own.all(|(name, ty)| types.get(&name).is_none_or(|it| *it == ty))
        };
        let scope = Scope { is_exact, in_vector, types: types.clone(), ..Scope::with_operands(ty) };
        let unbounded = ops::find(name, Type::Unbounded).filter(|_| (is_exact || !ty.is_native()) && !ty.is_float());
        let text = match (unbounded, own) {
            (_, Some(operation)) if !is_exact && has_own_types(operation) => return Ok(Formula::of(operation)),
            (Some(operation), _) | (_, Some(operation)) => operation.usage(),
            (None, None) => self.formula_text().into(),
        };
        let formula = Formula::parse(&text, &scope).map_err(|error| {
            let help = ops::help_for_unknown(name, &[if ty.is_native() { ty } else { Type::U256 }])
                .filter(|_| unbounded.is_none());
            let help = help.or(error.help.clone());
            error.with_help(help).located("--as", &text)
        });
        Ok(formula?)
    }
}
