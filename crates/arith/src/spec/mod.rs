//! What a function must compute: a formula and a contract, with all that follows from them. That is a signature, from
//! which operands are drawn, and a postcondition for each result, by which results are judged.

mod reference;
mod validation;
mod variables;
mod widening;

use std::sync::Arc;

use variables::{below, equivalence, input, limb_limits, stored_type};

use crate::constants::CONSTANTS;
use crate::expr::{Callable, Formula, Node};
use crate::float::{FastMath, Operands};
use crate::ops::{Family, Operation, Strategy};
use crate::ulp::{Bound, ErrorBounds, Tolerance, UlpOracle};
use crate::{Contract, ContractError, Domain, Equivalence, IBig, Input, Modulus, Name, Signature, Tuple, Type, Value};

#[derive(Clone, Debug)]
pub struct Spec {
    pub formula: Formula,
    pub contract: Contract,
    pub signature: Signature,
    /// Those of the language that the function is written in.
    pub bounds: ErrorBounds,
    /// In the order of the signature's results.
    results: Vec<Postcondition>,
    /// The spec for vector operands, if it differs because their lanes are not promoted.
    pub of_vectors: Option<Arc<Spec>>,
}

/// What must hold of one result.
#[derive(Clone, Debug)]
pub struct Postcondition {
    pub name: Name,
    /// The formula, rewritten to work on the stored values.
    pub reference: Node,
    pub equivalence: Equivalence,
    /// The least and the greatest of each of one number's limbs, where limbs are not full.
    pub limb_limits: Option<Vec<(i128, i128)>>,
    /// Set for a float that is judged by its error, and not by IEEE 754's rounding of each step. Either all of a spec's
    /// results have one, or none has.
    pub ulp_oracle: Option<UlpOracle>,
}

impl Postcondition {
    /// A result as the float that it stands for, if it is a code such as `to_bf16` gives. Any other stays as it is.
    pub fn decoded(&self, result: &Value) -> Value {
        if self.reference.ty.is_float() { Value::new(self.reference.ty, result.bits().clone()) } else { result.clone() }
    }

    pub fn admits_limbs(&self, result: &Value) -> bool {
        match (result.ty, &self.limb_limits) {
            (Type::Limbs(layout), Some(limits)) => layout.has_limbs_within(result.bits(), limits),
            _ => true,
        }
    }
}

impl Spec {
    /// The spec of a formula with the default contract.
    pub fn plain(formula: Formula, bounds: ErrorBounds) -> Self {
        let ulp_oracles = built_in_ulp_oracles(&formula, bounds);
        Self::unchecked(formula, Contract::default(), bounds, ulp_oracles)
    }

    pub fn new(formula: Formula, contract: Contract, bounds: ErrorBounds) -> Result<Self, ContractError> {
        validation::check(&formula, &contract)?;
        let ulp_oracles = ulp_oracles(&formula, contract.tolerance, bounds)?;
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
        // A code is judged as its float, and stored as its integer.
        let own_type =
            |it: &Postcondition, root: &Node| if it.reference.ty.is_float() { root.ty } else { it.reference.ty };
        let mut types = results
            .iter()
            .zip(formula.roots())
            .map(|(it, (name, root))| (name, stored_type(name, own_type(it, root), &contract)));
        let (_, result) = types.next().expect("a formula has a result");
        let signature = Signature { inputs, result, further_results: types.collect(), has_carry: contract.has_carry };
        Self { formula, contract, signature, bounds, results, of_vectors: None }
    }

    /// Gives the spec [of a call](Formula::of_call) its function, or takes that away.
    pub fn calling(&self, function: Option<&Arc<dyn Callable>>) -> Self {
        let formula = self.formula.clone().calling(function);
        let spec = Self::new(formula, self.contract.clone(), self.bounds).expect("it was valid without its function");
        Self { of_vectors: self.of_vectors.as_ref().map(|it| it.calling(function).into()), ..spec }
    }

    /// Whether an operand, a result or a step of the formula is a float.
    pub fn has_floats(&self) -> bool {
        self.formula.nodes().any(|node| node.ty.is_float())
    }

    pub fn postconditions(&self) -> &[Postcondition] {
        &self.results
    }

    pub fn postcondition(&self, name: Name) -> &Postcondition {
        self.results.iter().find(|postcondition| postcondition.name == name).expect("one of the spec's results")
    }

    pub fn is_judged_in_ulps(&self) -> bool {
        self.results[0].ulp_oracle.is_some()
    }

    /// Refuses a built-in that has no error bound, since a check of it could never fail.
    pub fn check_bounded(&self) -> Result<(), ContractError> {
        let roots = self.formula.roots().filter_map(|(_, root)| root.operation());
        let mut unbounded =
            roots.filter(|it| self.contract.tolerance.is_none() && !usual_bound(*it, self.bounds).judges_errors());
        unbounded.next().map_or(Ok(()), |operation| Err(ContractError::Unbounded(operation.name)))
    }

    /// Whether `r` is stored as this input is, so that it could take the input's place.
    pub fn is_like_result(&self, input: &Input) -> bool {
        let has_same_coordinates =
            self.contract.points.as_ref().is_none_or(|it| it.coordinates(input.name) == it.coordinates(Name::R));
        input.name != Name::M && input.ty == self.signature.result && has_same_coordinates
    }

    /// In the `loop` shape, each `r` becomes this input of the next call. `None` if results do not fit any input.
    pub fn fed_input(&self) -> Option<&Input> {
        let equivalence = &self.postcondition(Name::R).equivalence;
        // The low half of an unreduced result could be anything.
        let is_big = !self.signature.result.is_native() && equivalence.is_none() && self.contract.points.is_none();
        let takes_low_half = |input: &Input| {
            is_big && !input.ty.is_native() && input.name != Name::M && input.ty.bits() <= self.signature.result.bits()
        };
        // The host must know each result that is fed back.
        let is_predictable = |(operation, _): (Operation, _)| {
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
        let is_known = self.contract.tolerance.is_none() && self.formula.operations().all(is_predictable)
            // A NaN's payload is not known, and a code or a call may depend on it.
            && !(self.has_floats() && (self.formula.is_call() || self.formula.root.as_float().is_some()));
        let first = self.signature.inputs.first().filter(|_| is_known && !matches!(equivalence, Equivalence::Boolean));
        first.filter(|input| self.is_like_result(input) || takes_low_half(input))
    }

    /// The results that a loop may feed back, if several are right and the host cannot know which the device gives. The
    /// loop ends at any other result. A modulus that is an operand bounds them too.
    pub fn feedable(&self) -> Option<Input> {
        let (fed, contract) = (self.fed_input()?, &self.contract);
        let accepts_any_residue =
            contract.points.is_some() || reference::depends_only_on_residue(&self.formula, fed.name);
        match &self.postcondition(Name::R).equivalence {
            Equivalence::None | Equivalence::Boolean => None,
            Equivalence::Residue { modulus: Modulus::Operand, .. } => Some(Input::new(fed.name, fed.ty, Domain::Any)),
            Equivalence::Residue { modulus: Modulus::Fixed(modulus), .. }
                if !accepts_any_residue || contract.condition.is_some() =>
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
            contract.points.as_ref().map(|points| match points.curve.definition {
                name if name == points.curve.name => format!("--curve {name}"),
                parameters => format!("--curve '{parameters}'"),
            }),
            formula.is_exact.then(|| contract.modulus.as_ref().map_or("--exact".into(), modulus_flag)),
            contract.tolerance.as_ref().map(Tolerance::to_string),
            contract.montgomery.then(|| "--montgomery".into()),
            contract.storage.radix.map(|radix| format!("--radix {radix}")),
            (contract.inputs_below.is_some() && reference::reduces_operands(formula, contract))
                .then(|| "--inputs-below".into()),
        ];
        flags.into_iter().flatten().collect()
    }

    /// One result as an expression, with these operands in it.
    pub fn expression(&self, result: Name, operands: &Tuple) -> String {
        match &self.contract.points {
            Some(points) => points.expression(self.formula.name(), operands),
            None => self.formula.with_values(result, operands),
        }
    }

    /// Roughly the cost of one tuple, in additions of 256 bits.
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

/// The operation's bound on ordinary operands and an ordinary device.
fn usual_bound(operation: Operation, bounds: ErrorBounds) -> Bound {
    let operands = Operands::none(operation.ty, operation.result_type(), false, FastMath::default());
    let ones = operands.with_values(operation.operands.iter().map(|_| 1.0));
    operation.function().map_or(Bound::Nearest, |_| bounds(operation).at(&ones))
}

/// Empty unless each result is one built-in on floats.
fn built_in_ulp_oracles(formula: &Formula, bounds: ErrorBounds) -> Vec<UlpOracle> {
    // The embedded profile has rules of its own for `vstore_half`, which a conversion to `half` lacks.
    let judged = |root: &Node| root.as_float().filter(|it| it.ty != Type::Half).unwrap_or_else(|| root.clone());
    let ulp_oracles: Option<_> =
        formula.roots().map(|(_, root)| UlpOracle::of_built_in(&judged(root), None, bounds)).collect();
    ulp_oracles.filter(|_| formula.boolean_results.is_empty()).unwrap_or_default()
}

fn ulp_oracles(
    formula: &Formula,
    tolerance: Option<Tolerance>,
    bounds: ErrorBounds,
) -> Result<Vec<UlpOracle>, ContractError> {
    let Some(tolerance) = tolerance else {
        let built_in = built_in_ulp_oracles(formula, bounds);
        let inexact = formula.operations().find(|(operation, _)| usual_bound(*operation, bounds) != Bound::Nearest);
        return match inexact.filter(|_| built_in.is_empty()) {
            Some((operation, _)) => Err(ContractError::InexactStep(operation.name)),
            None => Ok(built_in),
        };
    };
    let ulp_oracle = |(_, root): (_, &Node)| {
        let root = reference::with_codes_as_floats(root);
        // A conversion's own reference is the rounded number, and an error counts from the number itself.
        let is_measured_from_operand =
            root.operation().is_some_and(|it| it.is_conversion()) && tolerance != Tolerance::of_ulps(0.0);
        let built_in = UlpOracle::of_built_in(&root, Some(tolerance), bounds)
            .filter(|_| root.ty.is_float() && !is_measured_from_operand);
        built_in.map_or_else(|| UlpOracle::of_formula(&root, &formula.text, tolerance), Ok)
    };
    formula.roots().map(ulp_oracle).collect::<Result<_, _>>().map_err(ContractError::NotReal)
}
