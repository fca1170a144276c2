//! A user's own function, as the subject of a sweep.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clarith_arith::expr::{self, Condition, Formula, Scope};
use clarith_arith::{Claim, Contract, Name, Type, ops};
use clarith_core::emit::{Limbs, Passing};
use clarith_core::files::{self, FileError};
use clarith_core::harness::{Author, Subject};
use clarith_core::includes::{self, IncludePath};
use regex::Regex;

use super::{Extent, SetupError, Sweep, caveats};

/// The command line of `clarith check`.
#[derive(Clone, Debug)]
pub struct Check {
    pub files: Vec<PathBuf>,
    /// An operation's name, or an expression.
    pub formula: String,
    pub call: String,
    pub ty: Type,
    pub limbs: Limbs,
    pub modulus: Option<String>,
    pub unreduced: bool,
    pub exact: bool,
    pub montgomery: bool,
    pub condition: Option<String>,
}

/// The files' text in order, marked so that the compiler names their own lines.
pub fn joined_files(paths: &[PathBuf]) -> Result<String, FileError> {
    let marked = |path: &PathBuf| {
        let text = files::read_text(path)?;
        let absolute = std::path::absolute(path).ok().filter(|it| it.to_str().is_some_and(|it| !it.contains('"')));
        // Only as an include does a file's `#pragma once` hold, or its own folder come before the working one.
        let is_elsewhere = absolute.as_deref().and_then(Path::parent) != std::env::current_dir().ok().as_deref();
        let has_neighbours = is_elsewhere && includes::may_read_files(&text) && path.is_file();
        let is_utf8 = || std::fs::read_to_string(path).is_ok();
        Ok(match absolute.filter(|_| (has_neighbours || includes::may_be_included_once(&text)) && is_utf8()) {
            Some(path) => format!("#include \"{}\"\n", path.display()),
            None => includes::line_marker(1, &path.to_string_lossy()) + &text + "\n\n",
        })
    };
    paths.iter().map(marked).collect()
}

fn unfit<T>(message: &str) -> Result<T, SetupError> {
    Err(SetupError::Unfit(message.into()))
}

impl Check {
    /// Reads the files.
    pub fn sweep(&self, extent: &Extent) -> Result<Sweep, SetupError> {
        static DECLARES_RESULT: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\b(u?(char|short|int|long)|float)\s+r\b").expect("a valid pattern"));
        let claim = self.claim()?;
        if self.ty.is_native() && self.limbs != Limbs::default() {
            return unfit("--limbs and --order are for u256");
        }

        let prelude = joined_files(&self.files)?;
        let include_path = IncludePath::for_files(self.files.iter().map(PathBuf::as_path))?;
        if DECLARES_RESULT.is_match(&self.call) {
            return unfit("--call must not declare `r`, which exists already");
        }
        if !self.mentions(Name::R) {
            return unfit("--call must leave its result in `r`, as in 'r = f(a, b)' or 'f(r, a, b)'");
        }

        let subject = Subject {
            author: Author::User,
            guarded: self.writable(&claim),
            claim: claim.into(),
            passing: self.passing(),
            files: self.files.iter().map(|file| std::path::absolute(file).unwrap_or(file.clone())).collect(),
            prelude: prelude.into(),
            include_path: include_path.into(),
            call: self.call.clone(),
            scratch: Vec::new(),
        };
        let mut sweep = Sweep { check: Some(self.clone()), ..Sweep::new(subject, extent) };
        sweep.caveats = caveats::of(self, &sweep, extent);
        if sweep.shapes.is_empty() { unfit("none of those shapes applies to this function") } else { Ok(sweep) }
    }

    pub(crate) fn passing(&self) -> Passing {
        if self.ty.is_native() { Passing::Whole } else { Passing::Limbs(self.limbs) }
    }

    pub(crate) fn claim(&self) -> Result<Claim, SetupError> {
        let formula = self.formula()?;
        let modulus = match &self.modulus {
            Some(text) => Some(expr::constant(text, self.ty).map_err(|it| it.located("--modulus", text))?.number()),
            None => None,
        };
        let mut names = Vec::from_iter(formula.operands().into_iter().map(|(name, _)| name));
        names.extend(modulus.is_some().then_some(Name::M));
        let condition = match &self.condition {
            Some(text) => Some(Condition::parse(text, self.ty, &names).map_err(|it| it.located("--where", text))?),
            None => None,
        };
        let contract = Contract {
            modulus,
            unreduced: self.unreduced,
            montgomery: self.montgomery,
            condition,
            has_carry: self.mentions(Name::Carry),
            reads_modulus: self.mentions(Name::M),
        };
        Ok(Claim::new(formula, contract)?)
    }

    fn formula(&self) -> Result<Formula, SetupError> {
        let name = self.formula.trim();
        // Residues must not wrap at the type's width, and in a modular operation they do not.
        let is_modular = ops::find(name, self.ty).is_some_and(|operation| operation.operands.contains(&Name::M));
        let is_exact = self.exact || (self.montgomery && !is_modular);
        let scope = Scope { is_exact, ..Scope::with_operands(self.ty) };
        let unbounded = ops::find(name, Type::Unbounded).filter(|_| is_exact);
        let text = match unbounded.or(ops::find(name, self.ty)) {
            Some(operation) if is_exact => operation.usage(),
            Some(operation) => return Ok(Formula::of(operation)),
            None => self.formula.clone(),
        };
        let formula = Formula::parse(&text, &scope).map_err(|mistake| {
            let help = ops::help_for_unknown(name, &[self.ty]).filter(|_| unbounded.is_none());
            let help = help.or(mistake.help.clone());
            mistake.with_help(help).located("--as", &text)
        });
        Ok(formula?)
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

    /// The variables whose addresses the call has: arrays, and any that it takes the address of.
    fn writable(&self, claim: &Claim) -> Vec<Name> {
        let inputs = claim.signature.inputs.iter().map(|input| (input.name, input.ty));
        let variables = inputs.chain([(Name::R, claim.signature.result)]);
        let is_writable =
            |&(name, ty): &(Name, Type)| !ty.is_native() || self.uses_of(name).any(|it| it.starts_with('&'));
        variables.filter(is_writable).map(|(name, _)| name).collect()
    }
}

#[cfg(test)]
impl Check {
    /// Of a function that exists only in name.
    pub(crate) fn of(formula: &str, ty: Type) -> Self {
        Self {
            files: Vec::new(),
            formula: formula.into(),
            call: "f(r)".into(),
            ty,
            limbs: Limbs::default(),
            modulus: None,
            unreduced: false,
            exact: false,
            montgomery: false,
            condition: None,
        }
    }

    pub(crate) fn subject_for_tests(&self) -> Subject {
        Subject::clone(&self.sweep(&Extent::default()).unwrap().subject)
    }
}
