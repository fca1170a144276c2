//! `clarith kernels`.

use std::path::PathBuf;

use clap::Subcommand;
use clarith_arith::constants::constant_name;
use clarith_arith::curves::Curve;
use clarith_arith::extensions::Extension;
use clarith_core::files;
use clarith_core::kernels::{self, Export, Field, NamedCurve, NamedExtension};
use clarith_text::{counted, quoted};

use crate::exit::Exit;
use crate::output;

/// Use the kernel library in your own programs
#[derive(Subcommand)]
#[command(after_help = "Examples:\n  clarith kernels export include/")]
pub enum KernelsCommand {
    /// Write the kernel library, to be included as "clarith/u256.h"
    #[command(after_help = "\
Examples:
  clarith kernels export include/
  clarith kernels export . --single-file
  clarith kernels export include/ --field fq=bn254.p --field 'fe=2^255 - 19'
  clarith kernels export include/ --width 384 --curve g1=bls12_381
  clarith kernels export include/ --field f=goldilocks.p --extension e=babybear4")]
    Export {
        /// Where to write it
        #[arg(value_name = "DIR")]
        folder: PathBuf,

        /// Write everything as one file, clarith.h, that includes nothing
        #[arg(long)]
        single_file: bool,

        /// Also write clarith/uN.h: integers of N bits, a multiple of 64 from 128 to 1024; repeatable
        #[arg(long = "width", value_name = "N", value_delimiter = ',')]
        widths: Vec<usize>,

        /// Also write NAME.h: the points of a curve, such as secp256k1, bn254, pallas or 'weierstrass(p, a, b, x, y, n)'; repeatable
        #[arg(long = "curve", value_name = "[NAME=]CURVE")]
        curves: Vec<String>,

        /// Also write NAME.h: the constants and functions of a field with this odd modulus; repeatable
        #[arg(long = "field", visible_alias = "modulus", value_name = "[NAME=]MODULUS")]
        fields: Vec<String>,

        /// Also write NAME.h: an extension field, such as babybear4, qm31 or 'extension(babybear.p, x^4 + 11)'; repeatable
        #[arg(long = "extension", value_name = "[NAME=]EXTENSION")]
        extensions: Vec<String>,

        /// Replace files that were edited, or lack the seal that an export ends each file with
        #[arg(long)]
        force: bool,
    },
}

/// `NAME=VALUE`, or just the value.
fn named(text: &str) -> (Option<&str>, &str) {
    text.split_once('=').map_or((None, text), |(name, value)| (Some(name.trim()), value))
}

fn field(text: &str) -> anyhow::Result<Field> {
    let (name, modulus) = named(text);
    let modulus = kernels::field_modulus(modulus)?;
    Ok(Field::new(&name.or(constant_name(&modulus)).unwrap_or("field").replace('.', "_"), &modulus)?)
}

fn curve(text: &str) -> anyhow::Result<NamedCurve> {
    let (name, curve) = named(text);
    let curve = Curve::parse(curve).map_err(|why| anyhow::anyhow!("{} is no curve; {why}", quoted(curve)))?;
    Ok(NamedCurve::new(name.unwrap_or(curve.name), curve)?)
}

fn extension(text: &str) -> anyhow::Result<NamedExtension> {
    let (name, definition) = named(text);
    let extension = Extension::parse(definition).map_err(anyhow::Error::msg)?;
    Ok(NamedExtension::new(name.unwrap_or(extension.name), extension)?)
}

impl KernelsCommand {
    pub fn run(self) -> anyhow::Result<Exit> {
        let Self::Export { folder, single_file, widths, fields, extensions, curves, force } = self;
        let mut export = Export {
            widths,
            fields: fields.iter().map(|text| field(text)).collect::<Result<_, _>>()?,
            extensions: extensions.iter().map(|text| extension(text)).collect::<Result<_, _>>()?,
            curves: curves.iter().map(|text| curve(text)).collect::<Result<_, _>>()?,
        };
        export.check()?;
        let outputs = if single_file {
            vec![("clarith.h".into(), export.single_file())]
        } else {
            export.renew_widths_in(&folder);
            export.files()
        };
        outputs.iter().try_for_each(|(path, _)| files::check_writable(&folder.join(path)))?;
        let is_replaceable = |text: String| text.is_empty() || kernels::is_unedited_export(&text);
        let is_users = |path: &PathBuf| path.exists() && !files::read_text(path).is_ok_and(is_replaceable);
        let users = Vec::from_iter(outputs.iter().map(|(path, _)| folder.join(path)).filter(is_users));
        if let (Some(first), false) = (users.first(), force) {
            let others = if users.len() > 1 {
                format!(" and {}", counted(users.len() - 1, "other file"))
            } else {
                String::new()
            };
            anyhow::bail!(
                "nothing was written: {}{others} would be replaced, with no seal to show an unedited export; --force allows that",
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
        for field in &export.fields {
            output::note(format!("the field's type is {}_t, of {} bytes", field.name, field.bytes()));
        }
        for extension in &export.extensions {
            let name = &extension.name;
            output::note(format!(
                "the extension's type is {name}_t, of {} bytes, over {name}_field_t",
                extension.bytes()
            ));
        }
        for curve in &export.curves {
            output::note(format!(
                "the curve's type is {}_t, of {} bytes: {} in affine coordinates, and {} compressed",
                curve.name,
                curve.bytes(),
                curve.affine_bytes(),
                curve.compressed_bytes()
            ));
        }
        Ok(Exit::Success)
    }
}
