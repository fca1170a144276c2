//! From the options of a check to its [`Subject`]: the user's files, read and joined, and the call that the harness makes.

use std::path::PathBuf;

use clarith_arith::ops::Operation;
use clarith_arith::{Name, Spec, Type};
use clarith_core::build_options::BuildOptions;
use clarith_core::emulation::cuda;
use clarith_core::files;
use clarith_core::include_path::IncludePath;
use clarith_core::includes;
use clarith_core::kernels;
use clarith_lang::opencl::harness::STRICT_POINTERS;
use clarith_lang::passing::Passing;

use super::options::Check;
use crate::harness::{Author, CallText, Subject, Substitution};
use crate::options::{SetupError, invalid};

const CUDA_NOTE: &str = "CUDA was compiled as OpenCL C, so the verdict is on the code and not on nvcc";
const SHIFT_NOTE: &str =
    "a shift by the width or more is undefined in CUDA; here its count wrapped, and nvcc may differ";

pub struct CheckSubject {
    pub subject: Subject,
    /// The source is CUDA with inline PTX, which only the PTX back ends can run.
    pub needs_ptx: bool,
    /// What limits the verdict.
    pub notes: Vec<String>,
}

impl Check {
    /// Reads the files. CUDA is preprocessed at once, so this needs the build options of the whole run.
    pub(crate) fn subject(&self, run_options: &BuildOptions) -> Result<CheckSubject, SetupError> {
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
            width: self.width(),
            options: self.build.build_options.clone().unwrap_or_default(),
            spec: spec.into(),
        };
        self.check_call(&subject.spec)?;
        let cuda = self.is_cuda().then(|| translate_cuda(&mut subject, run_options)).transpose()?;
        let mut notes = Vec::from_iter(cuda.is_some().then(|| CUDA_NOTE.into()));
        notes.extend(cuda.as_ref().is_some_and(|it| it.has_variable_shift).then(|| SHIFT_NOTE.into()));
        Ok(CheckSubject { subject, needs_ptx: cuda.is_some_and(|it| it.has_asm), notes })
    }

    pub(crate) fn is_cuda(&self) -> bool {
        self.cuda || self.files.iter().any(|file| cuda::is_cuda(file))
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
        if self.ty.is_native() { Passing::Whole } else { Passing::Limbs(self.limbs()) }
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

fn translate_cuda(subject: &mut Subject, run_options: &BuildOptions) -> Result<cuda::Translation, SetupError> {
    let signature = &subject.spec.signature;
    let names = signature.inputs.iter().map(|input| input.name).chain(signature.outputs().into_iter().map(|it| it.0));
    let variables = Vec::from_iter(names.map(|name| name.to_string()));
    let options = subject.include_path.around(&subject.options.then(run_options));
    let translation = cuda::to_opencl(&subject.prelude, &subject.call, &variables, &options)?;
    // A reproducer takes the translation, and has no use for the files.
    subject.files.clear();
    (subject.prelude, subject.call) =
        (format!("{STRICT_POINTERS}{}", translation.source).into(), translation.call.clone());
    Ok(translation)
}

#[cfg(test)]
impl Check {
    /// A check whose function is never compiled.
    pub(crate) fn of(formula: &str, ty: Type) -> Self {
        Self::new(formula, "f(r, s)", ty)
    }

    pub(crate) fn subject_for_tests(&self) -> Subject {
        self.subject(&BuildOptions::default()).unwrap().subject
    }
}
