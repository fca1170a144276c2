//! A user's own function, as the subject of a sweep.

use std::path::PathBuf;

use clarith_arith::curves::{Curve, OperandCoordinates};
use clarith_arith::ops::Operation;
use clarith_arith::{Name, Radix, Spec, Type};
use clarith_core::backend::Backend;
use clarith_core::emulation::cuda;
use clarith_core::files;
use clarith_core::includes::{self, IncludePath};
use clarith_core::kernels;
use clarith_lang::emit::{Limbs, Passing};
use clarith_text::grouped;

use super::{Extent, SetupError, Sweep};
use crate::harness::{Author, Call, Shape, Subject, Substitution};

const CUDA_NOTE: &str = "CUDA was compiled as OpenCL C, so the verdict is on the code and not on nvcc";
const SHIFT_NOTE: &str =
    "a shift by the width or more is undefined in CUDA; here its count wrapped, and nvcc may differ";

/// A reference becomes a pointer, which cannot convert what it is bound to. Some drivers would only warn.
const STRICT_POINTERS: &str = "#pragma clang diagnostic error \"-Wincompatible-pointer-types\"\n";

/// The flags of `clarith check`.
#[derive(Clone, Debug)]
pub struct Check {
    /// What its cases are called, in place of the formula.
    pub name: Option<String>,
    pub files: Vec<PathBuf>,
    /// Source of our own, in their place.
    pub embedded: Option<&'static str>,
    /// Whether they are CUDA, whatever their names.
    pub cuda: bool,
    /// An operation's name, or an expression.
    pub formula: String,
    pub call: String,
    pub ty: Type,
    pub limbs: Limbs,
    pub radix: Option<Radix>,
    pub slack: Option<f64>,
    pub result_slack: Option<f64>,
    /// The function adds into a cleared result.
    pub zeroed: bool,
    /// Lanes of every variable; 1 for scalars.
    pub width: usize,
    pub modulus: Option<String>,
    pub inputs_below: Option<String>,
    pub result_below: Option<String>,
    pub unreduced: bool,
    pub exact: bool,
    pub montgomery: bool,
    pub condition: Option<String>,
    pub curve: Option<&'static Curve>,
    pub coordinates: Option<OperandCoordinates>,
    pub incomplete: bool,
    pub ulps: Option<f64>,
    /// In place of the run's.
    pub backend: Option<Backend>,
    /// Beside the run's.
    pub options: String,
    /// The run's, since CUDA is preprocessed before there is a run.
    pub run_options: String,
}

pub(super) fn unfit<T>(message: &str) -> Result<T, SetupError> {
    Err(SetupError::Unfit(message.into()))
}

impl Check {
    /// With no flags but these.
    pub fn new(files: Vec<PathBuf>, formula: &str, call: &str, ty: Type) -> Self {
        Self {
            name: None,
            files,
            embedded: None,
            cuda: false,
            formula: formula.into(),
            call: call.into(),
            ty,
            limbs: Limbs::default(),
            radix: None,
            slack: None,
            result_slack: None,
            zeroed: false,
            width: 1,
            modulus: None,
            inputs_below: None,
            result_below: None,
            unreduced: false,
            exact: false,
            montgomery: false,
            condition: None,
            curve: None,
            coordinates: None,
            incomplete: false,
            ulps: None,
            backend: None,
            options: String::new(),
            run_options: String::new(),
        }
    }

    /// Reads the files.
    pub fn sweep(&self, extent: &Extent) -> Result<Sweep, SetupError> {
        let spec = self.spec()?;
        let (prelude, include_path) = match self.embedded {
            Some(source) => (kernels::inlined(source), IncludePath::default()),
            None => {
                let join =
                    if self.is_cuda() { includes::joined_files } else { includes::joined_without_unused_kernels };
                (join(&self.files)?, IncludePath::for_files(self.files.iter().map(PathBuf::as_path))?)
            }
        };
        let mut subject = Subject {
            author: Author::User,
            guarded: self.writable(&spec),
            passing: self.passing(),
            files: self.files.iter().map(|file| std::path::absolute(file).unwrap_or(file.clone())).collect(),
            prelude: prelude.into(),
            include_path: include_path.into(),
            call: self.call.clone(),
            substitution: Substitution::Macros,
            is_zeroed: self.zeroed,
            scratch: Vec::new(),
            width: self.width,
            options: self.options.clone(),
            spec: spec.into(),
        };
        self.check_call(&subject.spec)?;
        let cuda = self.is_cuda().then(|| translate_cuda(&mut subject, &self.run_options)).transpose()?;
        let needs_ptx = cuda.as_ref().is_some_and(|it| it.has_asm);

        let mut sweep = Sweep { check: Some(self.clone()), needs_ptx, ..Sweep::new(subject, extent) };
        if sweep.shapes.is_empty() {
            return unfit("none of those shapes applies to this function");
        }
        // A shape that was asked for and does not apply is still a case, which is skipped.
        sweep.shapes.extend(&extent.shapes);
        sweep.shapes.sort_unstable();
        sweep.shapes.dedup();
        if sweep.shapes.iter().any(|it| matches!(it, Shape::Vector | Shape::Overloads) && it.applies_to(&sweep.subject))
        {
            self.spec_of(true)?;
        }
        sweep.notes.extend(cuda.is_some().then(|| CUDA_NOTE.into()));
        sweep.notes.extend(cuda.is_some_and(|it| it.has_variable_shift).then(|| SHIFT_NOTE.into()));
        if extent.count.is_none() && (sweep.subject.ty().bits() > 320 || self.curve.is_some()) {
            let count = grouped(&sweep.budget.count.to_string(), 3);
            sweep.notes.push(format!("the count is scaled to the cost, at {count} for each case; --count sets it"));
        }
        Ok(sweep)
    }

    pub(crate) fn is_cuda(&self) -> bool {
        self.cuda || self.files.iter().any(|file| cuda::is_cuda(file))
    }

    fn check_call(&self, spec: &Spec) -> Result<(), SetupError> {
        let call = Call::new(&self.call);
        if call.returns {
            return unfit("--call must not `return`, since its results are stored after it; use `else`, or a function");
        }
        for (name, _) in spec.signature.results() {
            if call.declares(name) && !call.uses(name) {
                return unfit(&format!("--call must not declare `{name}`, which exists already"));
            }
            if !self.mentions(name) {
                return unfit(&format!(
                    "--call must leave its result in `{name}`, as in '{name} = f(a, b)' or 'f({name}, a, b)'"
                ));
            }
        }
        Ok(())
    }

    pub(crate) fn passing(&self) -> Passing {
        if self.ty.is_native() { Passing::Whole } else { Passing::Limbs(self.limbs) }
    }

    /// Whether the call sets or reads the harness's variable.
    pub(crate) fn mentions(&self, name: Name) -> bool {
        let call = Call::new(&self.call);
        if name == Name::Carry { call.reports_carry() } else { call.uses(name) }
    }

    /// False if the call and the files never name the built-in. They may share its mistake all the same.
    pub(crate) fn may_use(&self, operation: Operation) -> bool {
        let name = operation.built_in.unwrap_or(operation.name);
        let names_it = |text: &str| text.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == name);
        let is_in_file = |file: &PathBuf| {
            files::read_text(file).is_ok_and(|text| names_it(&text) || includes::may_read_files(&text))
        };
        operation.is_operator()
            || operation.is_conversion()
            || names_it(&self.call)
            || self.embedded.is_some_and(names_it)
            || self.files.iter().any(is_in_file)
    }

    /// The variables whose addresses the call may have. A macro can take one unseen, so a scalar
    /// goes without guards only in a call such as `r = f(a, b)`.
    fn writable(&self, spec: &Spec) -> Vec<Name> {
        let (call, signature) = (Call::new(&self.call), &spec.signature);
        let is_assignment = signature.results().iter().all(|&(name, _)| call.only_assigns(name));
        let is_writable = |&(name, ty): &(Name, Type)| match name {
            Name::Carry => !call.declares(name) && !call.only_assigns(name),
            _ => !ty.is_native() || call.takes_address_of(name) || !is_assignment,
        };
        let variables = signature.inputs.iter().map(|input| (input.name, input.ty)).chain(signature.outputs());
        variables.filter(is_writable).map(|(name, _)| name).collect()
    }
}

fn translate_cuda(subject: &mut Subject, run_options: &str) -> Result<cuda::Translation, SetupError> {
    let signature = &subject.spec.signature;
    let names = signature.inputs.iter().map(|input| input.name).chain(signature.outputs().into_iter().map(|it| it.0));
    let variables = Vec::from_iter(names.map(|name| name.to_string()));
    let options = subject.include_path.around(&format!("{} {run_options}", subject.options));
    let translation = cuda::to_opencl(&subject.prelude, &subject.call, &variables, &options)?;
    // A reproducer takes the translation, and has no use for the files.
    subject.files.clear();
    (subject.prelude, subject.call) =
        (format!("{STRICT_POINTERS}{}", translation.source).into(), translation.call.clone());
    Ok(translation)
}

#[cfg(test)]
impl Check {
    /// Of a function that exists only in name.
    pub(crate) fn of(formula: &str, ty: Type) -> Self {
        Self::new(Vec::new(), formula, "f(r, s)", ty)
    }

    pub(crate) fn subject_for_tests(&self) -> Subject {
        Subject::clone(&self.sweep(&Extent::default()).unwrap().subject)
    }
}
