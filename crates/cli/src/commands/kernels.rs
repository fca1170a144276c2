//! `clarith kernels`.

use std::path::PathBuf;

use clap::Subcommand;
use clarith_arith::expr;
use clarith_core::{files, kernels};
use clarith_text::counted;

use crate::exit::Exit;
use crate::output;

/// Use the kernel library in your own programs
#[derive(Subcommand)]
#[command(after_help = "Examples:\n  clarith kernels export include/")]
pub enum Kernels {
    /// Write the kernel library, to be included as "clarith/u256.h"
    #[command(after_help = "\
Examples:
  clarith kernels export include/
  clarith kernels export . --single-file
  clarith kernels export include/ --field fq=bn254.p --field 'fe=2^255 - 19'")]
    Export {
        /// Where to write it
        #[arg(value_name = "DIR")]
        folder: PathBuf,

        /// Write everything as one file, clarith.h, that includes nothing
        #[arg(long)]
        single_file: bool,

        /// Also write NAME.h: the constants and functions of a field with this odd modulus; repeatable
        #[arg(long = "field", visible_alias = "modulus", value_name = "[NAME=]MODULUS")]
        fields: Vec<String>,

        /// Replace files that were edited, or are not clarith's
        #[arg(long)]
        force: bool,
    },
}

impl Kernels {
    pub fn run(self) -> anyhow::Result<Exit> {
        let Self::Export { folder, single_file, fields, force } = self;
        let mut outputs: Vec<(String, String)> = match single_file {
            true => vec![("clarith.h".into(), kernels::source())],
            false => kernels::files().map(|(path, text)| (path.into(), text.into())).collect(),
        };
        let mut names = Vec::new();
        for field in &fields {
            let (name, text) =
                field.split_once('=').map_or((None, field.as_str()), |(name, text)| (Some(name.trim()), text));
            let modulus = kernels::field_modulus(text)?;
            let name = name.or(expr::constant_name(&modulus)).unwrap_or("field").replace('.', "_");
            anyhow::ensure!(
                !names.contains(&name),
                "two fields are named `{name}`; name each, as in --field NAME=MODULUS"
            );
            match single_file {
                true => outputs[0].1 += &kernels::field(&name, text)?,
                false => outputs.push((format!("{name}.h"), kernels::field_header(&name, &modulus)?)),
            }
            names.push(name);
        }
        let is_users =
            |path: &PathBuf| path.exists() && !files::read_text(path).is_ok_and(|it| kernels::is_unedited_export(&it));
        let users = Vec::from_iter(outputs.iter().map(|(path, _)| folder.join(path)).filter(is_users));
        if let (Some(first), false) = (users.first(), force) {
            let others = if users.len() > 1 {
                format!(" and {}", counted(users.len() - 1, "other file"))
            } else {
                String::new()
            };
            anyhow::bail!(
                "nothing was written: {}{others} would be replaced, and is edited or not clarith's; --force allows that",
                first.display()
            );
        }
        outputs.iter().try_for_each(|(path, text)| files::write_atomically(&folder.join(path), text))?;
        let first = if single_file { "clarith.h" } else { "clarith/u256.h" };
        output::note(format!(
            "{} written to {}; start with #include \"{first}\"",
            counted(outputs.len(), "file"),
            folder.display()
        ));
        names.iter().for_each(|name| output::note(format!("the field's type is {name}_t")));
        Ok(Exit::Success)
    }
}
