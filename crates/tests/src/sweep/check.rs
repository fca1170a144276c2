//! A user's own function, as the subject of a sweep.

use std::path::PathBuf;

use clarith_core::expr::{self, Condition, Formula, Scope};
use clarith_core::files::{self, FileError};
use clarith_core::harness::{Author, Form, Subject};
use clarith_core::includes::{self, IncludePath};
use clarith_core::ops::{self, Slot};
use clarith_core::value::{Bits, Type};
use regex::Regex;

use super::{Extent, SetupError, Sweep};

/// The command line of `clarith check`.
#[derive(Clone, Debug)]
pub struct Check {
    pub files: Vec<PathBuf>,
    /// An operation's name, or an expression.
    pub formula: String,
    pub call: String,
    pub ty: Type,
    /// `ulong` limbs in place of `uint`.
    pub wide_limbs: bool,
    pub big_endian: bool,
    pub modulus: Option<String>,
    pub unreduced: bool,
    pub condition: Option<String>,
}

/// The files' text in order, marked so that the compiler names their own lines.
pub fn joined_files(paths: &[PathBuf]) -> Result<String, FileError> {
    let marked = |path: &PathBuf| {
        let text = files::read_text(path)?;
        // Only as an include can `#pragma once` keep another file from including it again.
        Ok(match std::path::absolute(path).ok().filter(|_| includes::is_included_once(&text)) {
            Some(path) => format!("#include \"{}\"\n", path.display()),
            None => includes::line_marker(1, &path.to_string_lossy()) + &text + "\n\n",
        })
    };
    paths.iter().map(marked).collect()
}

impl Check {
    /// Reads the files. `build_options` may name folders that they include from.
    pub fn sweep(&self, extent: &Extent, build_options: &str) -> Result<Sweep, SetupError> {
        let unfit = |message: &str| Err(SetupError::Unfit(message.into()));
        let formula = match ops::find(self.formula.trim(), self.ty) {
            Some(operation) => Formula::of(operation),
            None => Formula::parse(&self.formula, &Scope::with_operands(self.ty)).map_err(|mistake| {
                let help = ops::help_for_unknown(self.formula.trim(), &[self.ty]).or(mistake.help.clone());
                mistake.with_help(help).located("--as", &self.formula)
            })?,
        };
        let modulus =
            self.modulus.as_ref().map(|text| expr::constant(text, self.ty).map_err(|it| it.located("--modulus", text)));
        let modulus = modulus.transpose()?;
        let slots =
            Vec::from_iter(formula.operands().into_iter().map(|(slot, _)| slot).chain(modulus.map(|_| Slot::M)));
        let condition = self
            .condition
            .as_ref()
            .map(|text| Condition::parse(text, self.ty, &slots).map_err(|it| it.located("--where", text)));
        let is_montgomery = formula.operations().any(|(operation, _)| !operation.montgomery_operands.is_empty());
        match modulus {
            _ if formula.operands().is_empty() => {
                return unfit("--as must use at least one of the operands a, b, c and m");
            }
            Some(Bits::ZERO) => return unfit("no operand is below a --modulus of 0"),
            Some(modulus) if is_montgomery && !modulus.bit(0) => {
                return unfit("Montgomery arithmetic needs an odd --modulus");
            }
            None if self.unreduced && formula.operands().iter().all(|(slot, _)| *slot != Slot::M) => {
                return unfit("--unreduced needs a --modulus");
            }
            _ if !self.ty.is_big() && (self.wide_limbs || self.big_endian) => {
                return unfit("--limbs and --order are for u256");
            }
            _ => {}
        }

        let mut include_path = IncludePath::default();
        let text = joined_files(&self.files)?;
        self.files.iter().try_for_each(|file| include_path.add_folder_of(file))?;
        let subject = Subject {
            author: Author::User,
            formula,
            ty: self.ty,
            form: if self.ty.is_big() {
                Form::Limbs { wide: self.wide_limbs, big_endian: self.big_endian }
            } else {
                Form::Native
            },
            files: self.files.iter().map(|file| std::path::absolute(file).unwrap_or(file.clone())).collect(),
            prelude: includes::with_library(&text, "check", &format!("{} {build_options}", include_path.options))
                .unwrap_or(text),
            options: include_path.options.clone(),
            call: self.call.clone(),
            modulus,
            unreduced: self.unreduced,
            condition: condition.transpose()?,
        };
        if Regex::new(r"\b(u?(char|short|int|long)|float)\s+r\b")
            .is_ok_and(|declaration| declaration.is_match(&self.call))
        {
            return unfit("--call must not declare `r`, which exists already");
        }
        if !subject.mentions("r") {
            return unfit("--call must leave its result in `r`, as in 'r = f(a, b)' or 'f(r, a, b)'");
        }
        let sweep = Sweep::new(subject, extent, include_path);
        if sweep.shapes.is_empty() { unfit("none of those shapes applies to this function") } else { Ok(sweep) }
    }
}
