//! A user's own function, as the subject of a sweep.

use std::path::PathBuf;
use std::sync::LazyLock;

use clarith_arith::curves::{Curve, Forms};
use clarith_arith::ops::Operation;
use clarith_arith::{Claim, Name, Radix, Type};
use clarith_core::backend::Backend;
use clarith_core::emit::{Limbs, Passing};
use clarith_core::emulation::cuda;
use clarith_core::files;
use clarith_core::harness::{Author, Subject};
use clarith_core::includes::{self, IncludePath};
use clarith_core::kernels;
use clarith_text::grouped;
use regex::Regex;

use super::{Extent, SetupError, Sweep, caveats};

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
    pub coordinates: Option<Forms>,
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
        let claim = self.claim()?;
        let (prelude, include_path) = match self.embedded {
            Some(source) => (kernels::inlined(source), IncludePath::default()),
            None if self.is_cuda() => {
                (includes::joined_files(&self.files)?, IncludePath::for_files(self.files.iter().map(PathBuf::as_path))?)
            }
            None => (
                includes::joined_without_unused_kernels(&self.files)?,
                IncludePath::for_files(self.files.iter().map(PathBuf::as_path))?,
            ),
        };
        let mut subject = Subject {
            author: Author::User,
            guarded: self.writable(&claim),
            passing: self.passing(),
            files: self.files.iter().map(|file| std::path::absolute(file).unwrap_or(file.clone())).collect(),
            prelude: prelude.into(),
            include_path: include_path.into(),
            call: self.call.clone(),
            scratch: Vec::new(),
            width: self.width,
            options: self.options.clone(),
            claim: claim.into(),
        };
        self.check_call(&subject.claim)?;
        let cuda = self.is_cuda().then(|| translate_cuda(&mut subject, &self.run_options)).transpose()?;
        let needs_ptx = cuda.as_ref().is_some_and(|it| it.has_asm);

        let mut sweep = Sweep { check: Some(self.clone()), needs_ptx, ..Sweep::new(subject, extent) };
        sweep.caveats = caveats::of(self, &sweep, extent);
        sweep.notes.extend(cuda.is_some().then(|| CUDA_NOTE.into()));
        sweep.notes.extend(cuda.is_some_and(|it| it.has_variable_shift).then(|| SHIFT_NOTE.into()));
        if extent.count.is_none() && (sweep.subject.ty().bits() > 320 || self.curve.is_some()) {
            let count = grouped(&sweep.quota.count.to_string(), 3);
            sweep.notes.push(format!("the count is scaled to the cost, at {count} for each case; --count sets it"));
        }
        if sweep.shapes.is_empty() { unfit("none of those shapes applies to this function") } else { Ok(sweep) }
    }

    pub(crate) fn is_cuda(&self) -> bool {
        self.cuda || self.files.iter().any(|file| cuda::is_cuda(file))
    }

    fn check_call(&self, claim: &Claim) -> Result<(), SetupError> {
        static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\b(u?(char|short|int|long)\d*|u?int\d+_t|(half|float|double)\d*)\s+(?<name>\w+)")
                .expect("a valid pattern")
        });
        for (name, _) in claim.signature.results() {
            if DECLARATION.captures_iter(&self.call).any(|found| found["name"].parse() == Ok(name)) {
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

    /// The words of the call, each with any `&` before it. A comment or a struct's member is one word.
    fn words(&self) -> impl Iterator<Item = &str> {
        static WORD: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"//.*|(?s:/\*.*?\*/)|(?:\.|->|&[\s(]*)?\w+").expect("a valid pattern"));
        WORD.find_iter(&self.call).map(|word| word.as_str())
    }

    fn uses_of(&self, name: Name) -> impl Iterator<Item = &str> {
        let is_prefix = |letter: char| letter.is_whitespace() || matches!(letter, '&' | '(');
        self.words().filter(move |word| word.trim_start_matches(is_prefix).parse() == Ok(name))
    }

    pub(crate) fn mentions(&self, name: Name) -> bool {
        self.uses_of(name).next().is_some()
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

    /// The variables whose addresses the call has: arrays, and any that it takes the address of.
    fn writable(&self, claim: &Claim) -> Vec<Name> {
        let inputs = claim.signature.inputs.iter().map(|input| (input.name, input.ty));
        let variables = inputs.chain(claim.signature.results());
        let is_writable =
            |&(name, ty): &(Name, Type)| !ty.is_native() || self.uses_of(name).any(|it| it.starts_with('&'));
        variables.filter(is_writable).map(|(name, _)| name).collect()
    }
}

fn translate_cuda(subject: &mut Subject, run_options: &str) -> Result<cuda::Translation, SetupError> {
    let signature = &subject.claim.signature;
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
