//! What a function is said to compute: a formula, and the terms on which it does so.

use std::sync::Arc;

use crate::constants::CONSTANTS;
use crate::expr::{Formula, Node, Term};
use crate::float::{Bound, ErrorBounds, FastMath, Operands, UlpOracle};
use crate::number::{BitTest, power_of_two};
use crate::ops::{self, Family, Operation, Strategy};
use crate::{
    Contract, ContractError, Domain, Equivalence, IBig, Input, Layout, Modulus, Name, ResultRange, Signature, Tuple,
    Type, Value, reference,
};

#[derive(Clone, Debug)]
pub struct Spec {
    pub formula: Formula,
    pub contract: Contract,
    pub signature: Signature,
    /// Those of the language that the function is written in.
    pub bounds: ErrorBounds,
    /// In the order of the signature's results.
    results: Vec<Postcondition>,
    /// The same spec of vectors, where it differs because their lanes are not promoted.
    pub of_vectors: Option<Arc<Spec>>,
}

/// What is claimed of one result.
#[derive(Clone, Debug)]
pub struct Postcondition {
    pub name: Name,
    /// The formula on the values that the function is given.
    pub reference: Node,
    pub equivalence: Equivalence,
    /// The least and the greatest of each of one number's limbs, where limbs are not full.
    pub limb_limits: Option<Vec<(i128, i128)>>,
    /// For floats, unless each step rounds as IEEE 754 says. All of a spec's results have one, or none has.
    pub ulp_oracle: Option<UlpOracle>,
}

impl Postcondition {
    pub fn admits_limbs(&self, result: &Value) -> bool {
        match (result.ty, &self.limb_limits) {
            (Type::Limbs(layout), Some(limits)) => layout.has_limbs_within(result.bits(), limits),
            _ => true,
        }
    }
}

impl Spec {
    /// Just the formula.
    pub fn plain(formula: Formula, bounds: ErrorBounds) -> Self {
        let ulp_oracles = built_in_ulp_oracles(&formula, None, bounds);
        Self::unchecked(formula, Contract::default(), bounds, ulp_oracles)
    }

    pub fn new(formula: Formula, contract: Contract, bounds: ErrorBounds) -> Result<Self, ContractError> {
        check(&formula, &contract)?;
        let ulp_oracles = ulp_oracles(&formula, contract.ulps, bounds)?;
        Ok(Self::unchecked(formula, contract, bounds, ulp_oracles))
    }

    fn unchecked(formula: Formula, contract: Contract, bounds: ErrorBounds, ulp_oracles: Vec<UlpOracle>) -> Self {
        let mut operands = formula.operands();
        let needs_modulus = contract.modulus.is_some() && (contract.unreduced || contract.reads_modulus);
        if needs_modulus && operands.iter().all(|(name, _)| *name != Name::M) {
            operands.push((Name::M, formula.ty));
        }
        let inputs = operands.into_iter().map(|(name, ty)| input(name, ty, &formula, &contract)).collect();

        let mut ulp_oracles = ulp_oracles.into_iter();
        let postcondition = |(name, root)| {
            let reference = reference::of((name, root), &formula, &contract);
            let (equivalence, limb_limits) =
                (equivalence(name, reference.ty, &formula, &contract), limb_limits(name, reference.ty, &contract));
            Postcondition { name, reference, equivalence, limb_limits, ulp_oracle: ulp_oracles.next() }
        };
        let results = Vec::from_iter(formula.roots().map(postcondition));
        let mut types = results.iter().map(|it| (it.name, stored_type(it.name, it.reference.ty, &contract)));
        let (_, result) = types.next().expect("a formula has a result");
        let signature = Signature { inputs, result, further_results: types.collect(), has_carry: contract.has_carry };
        Self { formula, contract, signature, bounds, results, of_vectors: None }
    }

    pub fn postconditions(&self) -> &[Postcondition] {
        &self.results
    }

    pub fn postcondition(&self, name: Name) -> &Postcondition {
        self.results.iter().find(|postcondition| postcondition.name == name).expect("one of the claim's results")
    }

    pub fn is_judged_in_ulps(&self) -> bool {
        self.results[0].ulp_oracle.is_some()
    }

    /// A built-in that has no bound cannot fail, which is no use in a check.
    pub fn check_bounded(&self) -> Result<(), ContractError> {
        let roots = self.formula.roots().filter_map(|(_, root)| root.operation());
        let mut unbounded =
            roots.filter(|it| self.contract.ulps.is_none() && !usual_bound(*it, self.bounds).judges_errors());
        unbounded.next().map_or(Ok(()), |operation| Err(ContractError::Unbounded(operation.name)))
    }

    /// Whether `r` could be kept in that operand's place.
    pub fn is_like_result(&self, input: &Input) -> bool {
        let has_same_form =
            self.contract.points.as_ref().is_none_or(|it| it.coordinates(input.name) == it.coordinates(Name::R));
        input.name != Name::M && input.ty == self.signature.result && has_same_form
    }

    /// The input that a loop feeds each `r` into, if results fit it.
    pub fn fed_input(&self) -> Option<&Input> {
        let equivalence = &self.postcondition(Name::R).equivalence;
        // The low half of an unreduced result could be anything.
        let is_big = !self.signature.result.is_native() && equivalence.is_none() && self.contract.points.is_none();
        let takes_low_half = |input: &Input| is_big && !input.ty.is_native() && input.name != Name::M;
        // The host must know each result that is fed back.
        let is_foreseen = |(operation, _): (Operation, _)| {
            operation.function().is_none()
                || matches!(
                    operation.family,
                    Family::Sum { .. }
                        | Family::Difference { .. }
                        | Family::Product
                        | Family::Fused
                        | Family::Conversion
                )
        };
        let is_known = self.contract.ulps.is_none() && self.formula.operations().all(is_foreseen);
        let first = self.signature.inputs.first().filter(|_| is_known && !matches!(equivalence, Equivalence::Boolean));
        first.filter(|input| self.is_like_result(input) || takes_low_half(input))
    }

    /// Where the host cannot know which of several right results a loop will feed back: those that it
    /// may. The loop ends at any other. A modulus that is an operand bounds them too.
    pub fn feedable(&self) -> Option<Input> {
        let (fed, contract) = (self.fed_input()?, &self.contract);
        let is_blind = contract.points.is_some() || reference::depends_only_on_residue(&self.formula, fed.name);
        match &self.postcondition(Name::R).equivalence {
            Equivalence::None | Equivalence::Boolean => None,
            Equivalence::Residue { modulus: Modulus::Operand, .. } => Some(Input::new(fed.name, fed.ty, Domain::Any)),
            Equivalence::Residue { modulus: Modulus::Fixed(modulus), .. }
                if !is_blind || contract.condition.is_some() =>
            {
                Some(Input::new(fed.name, fed.ty, below(modulus.clone(), fed.ty, contract)))
            }
            _ => Some(fed.clone()),
        }
    }

    /// The flags under which the results are not simply the formula's.
    pub fn flags(&self) -> Vec<String> {
        let Self { formula, contract, .. } = self;
        let flags = [
            contract.points.as_ref().map(|points| format!("--curve {}", points.curve.name)),
            formula.is_exact.then(|| contract.modulus.as_ref().map_or("--exact".into(), modulus_flag)),
            contract.ulps.map(|ulps| format!("--ulps {ulps}")),
            contract.montgomery.then(|| "--montgomery".into()),
            contract.storage.radix.map(|radix| format!("--radix {radix}")),
            (contract.inputs_below.is_some() && reference::reduces_operands(formula, contract))
                .then(|| "--inputs-below".into()),
        ];
        flags.into_iter().flatten().collect()
    }

    /// What one result is of these operands, as an expression.
    pub fn expression(&self, result: Name, operands: &Tuple) -> String {
        match &self.contract.points {
            Some(points) => points.expression(self.formula.name(), operands),
            None => self.formula.with_values(result, operands),
        }
    }

    /// Roughly how many times dearer a tuple is than a sum of 256 bits.
    pub fn cost(&self) -> u64 {
        let size = (self.formula.ty.bits() as f64 / 256.0).max(1.0);
        let cost = |(operation, _): (Operation, _)| {
            let growth = match operation.strategy {
                Strategy::Power => 2.25,
                Strategy::Bits | Strategy::Sum | Strategy::ModularSum | Strategy::Shift => 1.0,
                _ => 1.5,
            };
            operation.cost * size.powf(growth).ceil() as u64
        };
        self.formula.operations().map(cost).max().unwrap_or(size as u64)
    }
}

fn modulus_flag(modulus: &IBig) -> String {
    let name = CONSTANTS.iter().find(|(_, value)| value == modulus).map(|(name, _)| name.to_string());
    format!("--modulus {}", name.unwrap_or_else(|| Value::new(Type::WIDEST, modulus.clone()).literal()))
}

/// On ordinary operands and an ordinary device.
fn usual_bound(operation: Operation, bounds: ErrorBounds) -> Bound {
    let operands = Operands::none(operation.ty, operation.result_type(), false, FastMath::default());
    let ones = operands.with_values(operation.operands.iter().map(|_| 1.0));
    operation.function().map_or(Bound::Nearest, |_| bounds(operation).at(&ones))
}

/// Empty unless each result is one built-in on floats.
fn built_in_ulp_oracles(formula: &Formula, ulps: Option<f64>, bounds: ErrorBounds) -> Vec<UlpOracle> {
    let ulp_oracles: Option<_> = formula.roots().map(|(_, root)| UlpOracle::of_built_in(root, ulps, bounds)).collect();
    ulp_oracles.filter(|_| formula.boolean_results.is_empty()).unwrap_or_default()
}

fn ulp_oracles(formula: &Formula, ulps: Option<f64>, bounds: ErrorBounds) -> Result<Vec<UlpOracle>, ContractError> {
    let built_in = built_in_ulp_oracles(formula, ulps, bounds);
    let inexact = formula.operations().find(|(operation, _)| usual_bound(*operation, bounds) != Bound::Nearest);
    match (ulps, inexact) {
        _ if !built_in.is_empty() && (ulps.is_none() || formula.root.ty.is_float()) => Ok(built_in),
        (Some(ulps), _) => {
            let ulp_oracle = |(_, root): (_, &Node)| {
                UlpOracle::of_built_in(root, Some(ulps), bounds)
                    .filter(|_| root.ty.is_float())
                    .map_or_else(|| UlpOracle::of_formula(root, &formula.text, ulps), Ok)
            };
            formula.roots().map(ulp_oracle).collect::<Result<_, _>>().map_err(ContractError::NotReal)
        }
        (None, Some((operation, _))) => Err(ContractError::InexactStep(operation.name)),
        (None, None) => Ok(Vec::new()),
    }
}

fn check(formula: &Formula, contract: &Contract) -> Result<(), ContractError> {
    use ContractError::*;
    let Contract { modulus, inputs_below, result_below, unreduced, montgomery, storage, .. } = contract;
    let (operands, modulus) = (formula.operands(), modulus.as_ref());
    let is_modular = modulus.is_some() || inputs_below.is_some() || *unreduced || *montgomery;
    let has_floats = formula.ty.is_float() || formula.roots().any(|(_, root)| root.ty.is_float());
    let needs_odd_modulus = *montgomery || formula.operations().any(|(operation, _)| operation.montgomery_operands > 0);
    let has_other_modulus = storage.radix.is_none() && operands.iter().any(|(name, _)| *name == Name::M);
    let empty =
        |flag, bound: Option<&IBig>| bound.filter(|it| **it <= IBig::ZERO).map(|it| EmptyRange(flag, it.clone()));
    let is_below_modulus = |bound: &Option<IBig>| bound.as_ref().zip(modulus).is_some_and(|(bound, it)| bound < it);

    let objections = [
        operands.is_empty().then_some(NoOperands),
        (has_floats && (is_modular || formula.is_exact)).then_some(NotIntegers),
        empty("a --modulus of", modulus),
        empty("--inputs-below", inputs_below.as_ref()),
        modulus.map_or(*montgomery, |it| !it.bit(0) && needs_odd_modulus).then_some(EvenModulus),
        (modulus.is_none() && result_below.is_some()).then_some(NeedsModulus("--result-below")),
        (modulus.is_none() && *unreduced && !has_other_modulus).then_some(NeedsModulus("--unreduced")),
        (modulus.is_none() && storage.slack.is_some() && operands.iter().any(|(name, _)| *name == Name::M))
            .then_some(NeedsModulus("a modular operation with --slack")),
        is_below_modulus(result_below).then_some(NoRoomForResults),
        (contract.points.is_some() && is_below_modulus(inputs_below)).then_some(NoRoomForPoints),
        (contract.has_carry && (storage.radix.is_some() || contract.points.is_some())).then_some(CarryOfLimbs),
        (modulus.is_some() && compares_unreduced(formula, contract)).then_some(AmbiguousEquality),
        (contract.has_carry && has_floats).then_some(CarryOfFloats),
    ];
    objections.into_iter().flatten().next().map_or_else(|| contract.check_storage(formula.ty), Err)
}

/// Whether it asks if two numbers are equal that may differ by a multiple of the modulus, as `a == 0` does of
/// unreduced operands. Taken as it is written, that would pass a test for zero that overlooks `m`.
fn compares_unreduced(formula: &Formula, contract: &Contract) -> bool {
    let may_be_unreduced = |side: &Node| match &side.uncast().term {
        Term::Operand(_) => contract.has_unreduced_operands() && !contract.montgomery,
        Term::Apply(operation, _) => operation.keeps_residues && side.constant_value().is_none(),
        _ => false,
    };
    let is_equality =
        |operation: Operation| ["eq", "ne"].into_iter().any(|it| ops::find(it, Type::Unbounded) == Some(operation));
    let names_modulus = |side: &Node| side.reads(Name::M) && !side.operation().is_some_and(|it| it.is_modular());
    let mut equalities = formula.operations().filter(|(operation, _)| is_equality(*operation));
    equalities.any(|(_, sides)| sides.iter().any(may_be_unreduced) && !sides.iter().any(names_modulus))
}

/// What holds the variable, whose numbers are of the type.
fn stored_type(name: Name, ty: Type, contract: &Contract) -> Type {
    let storage = contract.storage;
    match contract.points.as_ref().filter(|_| name != Name::M).map(|points| points.coordinates(name)) {
        Some(Some(form)) => Type::Limbs(Layout { numbers: form.count() as u8, ..storage.layout(ty) }),
        Some(None) if name != Name::R => storage.type_for(Type::U256),
        _ => storage.type_for(ty),
    }
}

/// A bound that the type cannot reach is none, except that limbs always have one.
fn below(bound: IBig, ty: Type, contract: &Contract) -> Domain {
    let capacity = contract.storage.capacity(ty);
    let is_needed = bound < capacity || ty.is_signed() || matches!(ty, Type::Limbs(_));
    if is_needed { Domain::Below(bound.min(capacity)) } else { Domain::Any }
}

fn within(bound: IBig, ty: Type) -> Domain {
    if bound > (-ty.least()).into() { Domain::Any } else { Domain::Within(bound) }
}

/// `ty` is that of the result's number.
fn limb_limits(name: Name, ty: Type, contract: &Contract) -> Option<Vec<(i128, i128)>> {
    let (Type::Limbs(layout), Some(_)) = (stored_type(name, ty, contract), contract.storage.radix) else {
        return None;
    };
    Some(contract.storage.result_limits(layout, contract.result_below.as_ref().or(contract.inputs_below.as_ref())))
}

fn input(name: Name, ty: Type, formula: &Formula, contract: &Contract) -> Input {
    let stored = stored_type(name, ty, contract);
    if let Some(modulus) = contract.modulus.as_ref().filter(|_| name == Name::M) {
        return Input::new(name, stored, Domain::Fixed(Value::of_number(stored, modulus.clone()).bits().clone()));
    }
    let is_scalar = contract.points.as_ref().is_some_and(|points| points.coordinates(name).is_none());
    let is_residue = name != Name::M && !is_scalar && !reference::is_exponent(formula, name);
    let own = contract.inputs_below.as_ref().or(contract.modulus.as_ref()).filter(|_| is_residue).cloned();
    let whole = matches!(stored, Type::Limbs(_)).then(|| power_of_two(if is_scalar { 256 } else { ty.bits() }));

    let ceiling = contract.condition.as_ref().and_then(|condition| condition.ceiling(name));
    let ceiling = ceiling.filter(|ceiling| !ty.is_signed() && !ty.is_float() && *ceiling > IBig::ZERO);
    let bound = own.or(whole).into_iter().chain(ceiling).min();
    let domain = match bound {
        Some(bound) if stored.is_signed() && contract.inputs_below.is_some() => within(bound, stored),
        Some(bound) => below(bound, stored, contract),
        None => Domain::Any,
    };
    let input = Input::new(name, stored, domain);
    match (stored, input.bound()) {
        (Type::Limbs(layout), Some(bound)) if is_residue => {
            Input { slack: contract.storage.limits(layout, bound), ..input }
        }
        _ => input,
    }
}

/// `ty` is that of the result's number.
fn equivalence(name: Name, ty: Type, formula: &Formula, contract: &Contract) -> Equivalence {
    let range = |modulus: &IBig| match &contract.result_below {
        Some(bound) => ResultRange::Within(bound.clone()),
        None if contract.unreduced => ResultRange::Anywhere,
        None => ResultRange::Below(modulus.clone()),
    };
    let is_number = formula.ty.is_native() || !ty.is_native();
    let has_radix = contract.storage.radix.is_some() && !ty.is_native();
    match (&contract.points, &contract.modulus) {
        _ if formula.boolean_results.contains(&name) => Equivalence::Boolean,
        (Some(points), _) if points.coordinates(name).is_none() => Equivalence::None,
        (Some(points), Some(modulus)) => Equivalence::Point(points.clone().into(), range(modulus)),
        (_, Some(modulus)) if is_number && (contract.unreduced || (has_radix && ty == formula.ty)) => {
            Equivalence::Residue { modulus: Modulus::Fixed(modulus.clone()), range: range(modulus) }
        }
        (_, None) if is_number && contract.unreduced => {
            Equivalence::Residue { modulus: Modulus::Operand, range: ResultRange::Anywhere }
        }
        _ if has_radix => {
            Equivalence::Residue { modulus: Modulus::Fixed(power_of_two(ty.bits())), range: ResultRange::Anywhere }
        }
        _ => Equivalence::None,
    }
}
