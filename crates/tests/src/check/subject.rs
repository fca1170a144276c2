//! From the options of a check to its [`Subject`]: the user's files, read and joined, and the call that the harness makes.

use std::path::PathBuf;

use clarith_arith::ops::Operation;
use clarith_arith::{Name, Spec, Type};
use clarith_core::files;
use clarith_core::include_path::IncludePath;
use clarith_core::includes;
use clarith_core::kernels;
use clarith_lang::Language;
use clarith_lang::passing::Passing;
use clarith_lang::spelling::{IntegerNames, Spelling};

use super::options::Check;
use crate::harness::{Author, CallText, Subject, Substitution};
use crate::options::{SetupError, invalid};

impl Check {
    /// What messages call the source that is built into clarith.
    pub(crate) const EMBEDDED_FILE: &str = "demo.cl";

    /// Reads the files.
    pub(crate) fn subject(&self) -> Result<Subject, SetupError> {
        let spec = self.spec()?;
        let (prelude, include_path) = match self.embedded {
            Some(source) => (kernels::inlined_with_lines(source, Self::EMBEDDED_FILE), IncludePath::default()),
            None => (
                includes::checked_source(&self.files, self.language())?,
                IncludePath::for_files(self.files.iter().map(PathBuf::as_path))?,
            ),
        };
        self.check_call(&spec)?;
        // This only guesses which to try first. If the call does not compile so, the other is tried.
        let is_traditional = prelude.contains("long long") && !prelude.contains("int64_t");
        let names = if is_traditional { IntegerNames::Traditional } else { IntegerNames::Stdint };
        Ok(Subject {
            author: Author::User,
            spelling: if self.language() == Language::Cuda { Spelling::Cuda(names) } else { Spelling::OpenCl },
            guarded: self.writable(&spec),
            passing: self.passing(),
            files: self.files.iter().map(|file| std::path::absolute(file).unwrap_or(file.clone())).collect(),
            prelude: prelude.into(),
            include_path: include_path.into(),
            call: self.call.clone(),
            substitution: Substitution::Macros,
            is_zeroed: self.zeroed,
            scratch: Vec::new(),
            width: self.width(),
            options: self.build.build_options.clone().unwrap_or_default(),
            spec: spec.into(),
        })
    }

    pub(crate) fn language(&self) -> Language {
        let is_cuda = self.cuda || self.files.iter().any(|file| Language::of_file(file) == Language::Cuda);
        Language::cuda_if(is_cuda)
    }

    fn check_call(&self, spec: &Spec) -> Result<(), SetupError> {
        let call = CallText::new(&self.call);
        if call.returns {
            return invalid(
                "--call must not `return`, since its results are stored after it; use `else`, or a function",
            );
        }
        for (name, _) in spec.signature.results() {
            if call.declares(name) && !call.uses(name) {
                return invalid(format!("--call must not declare `{name}`, which exists already"));
            }
            if !self.mentions(name) {
                return invalid(format!(
                    "--call must leave its result in `{name}`, as in '{name} = f(a, b)' or 'f({name}, a, b)'"
                ));
            }
        }
        Ok(())
    }

    pub(crate) fn passing(&self) -> Passing {
        if self.formula_type().is_native() { Passing::Whole } else { Passing::Limbs(self.limbs()) }
    }

    /// Whether the call sets or reads the harness's variable.
    pub(crate) fn mentions(&self, name: Name) -> bool {
        let call = CallText::new(&self.call);
        if name == Name::Carry { call.reports_carry() } else { call.uses(name) }
    }

    /// False if the call and the files never name the built-in. They may have the same bug as the built-in all the same.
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
        let (call, signature) = (CallText::new(&self.call), &spec.signature);
        let is_assignment = signature.results().iter().all(|&(name, _)| call.only_assigns(name));
        let is_writable = |&(name, ty): &(Name, Type)| match name {
            Name::Carry => !call.declares(name) && !call.only_assigns(name),
            _ => !ty.is_native() || call.takes_address_of(name) || !is_assignment,
        };
        let variables = signature.inputs.iter().map(|input| (input.name, input.ty)).chain(signature.outputs());
        variables.filter(is_writable).map(|(name, _)| name).collect()
    }
}

#[cfg(test)]
impl Check {
    /// A check whose function is never compiled.
    pub(crate) fn of(formula: &str, ty: Type) -> Self {
        Self::new(formula, "f(r, s)", ty)
    }
}
