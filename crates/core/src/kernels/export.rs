//! The files that `clarith kernels export` writes.

use std::collections::BTreeSet;
use std::path::Path;

use clarith_arith::Type;

use super::curve::NamedCurve;
use super::error::HeaderError;
use super::extension::NamedExtension;
use super::field::Field;
use super::generated::GeneratedFile;
use super::inline::inlined;
use super::names::check_no_clashes;
use super::seal::sealed;
use super::{base, width};

/// The widths, fields, extensions and curves to export along with the base files.
#[derive(Default)]
#[doc(hidden)]
pub struct Export {
    pub widths: Vec<usize>,
    pub fields: Vec<Field>,
    pub extensions: Vec<NamedExtension>,
    pub curves: Vec<NamedCurve>,
}

#[doc(hidden)]
impl Export {
    fn all_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields
            .iter()
            .chain(self.extensions.iter().map(|it| &it.base))
            .chain(self.curves.iter().map(|curve| &curve.field))
    }

    pub fn check(&self) -> Result<(), HeaderError> {
        self.widths.iter().copied().try_for_each(width::check)?;
        let extensions = self.extensions.iter().map(|it| it.name.clone());
        check_no_clashes(
            self.all_fields().flat_map(Field::prefixes).chain(extensions),
            self.curves.iter().map(|curve| &curve.name),
        )
    }

    /// Adds the widths that an earlier export left in `folder`, since their headers must match the files that are
    /// replaced.
    pub fn renew_widths_in(&mut self, folder: &Path) {
        let is_there = |bits: &usize| GeneratedFile::of_width(*bits).any(|file| folder.join(file.path()).exists());
        self.widths.extend(Type::library_widths().map(|ty| ty.bits()).filter(is_there));
    }

    fn all_widths(&self) -> BTreeSet<usize> {
        let scalars = self.curves.iter().map(NamedCurve::scalar_width);
        self.all_fields().flat_map(Field::widths).chain(scalars).chain(self.widths.iter().copied()).collect()
    }

    fn headers(&self) -> impl Iterator<Item = (&String, String)> {
        let fields = self.fields.iter().map(|field| (&field.name, field.header()));
        let extensions = self.extensions.iter().map(|it| (&it.name, it.header()));
        fields.chain(extensions).chain(self.curves.iter().map(|curve| (&curve.name, curve.header())))
    }

    /// Each file as its path and its text.
    pub fn files(&self) -> Vec<(String, String)> {
        let widths =
            self.all_widths().into_iter().flat_map(GeneratedFile::of_width).map(|file| (file.path(), file.text()));
        let generated = widths.chain(self.headers().map(|(name, text)| (format!("{name}.h"), text)));
        let base = base::files().map(|(path, text)| (path.into(), text.into()));
        base.chain(generated).map(|(path, text)| (path, sealed(&text))).collect()
    }

    /// All of the export as one text that includes nothing.
    pub fn single_file(&self) -> String {
        let parts = self.all_widths().into_iter().map(width::include).chain(self.headers().map(|(_, text)| text));
        sealed(&inlined(&(base::includes() + &String::from_iter(parts))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::seal::{SEAL, is_unedited_export};

    #[test]
    fn every_exported_file_is_sealed_until_it_is_edited() {
        let export = Export { fields: vec![Field::new("fq", &65521.into()).unwrap()], ..Export::default() };
        for text in export.files().into_iter().map(|(_, text)| text).chain([export.single_file()]) {
            assert!(is_unedited_export(&text) && text.lines().last().unwrap().starts_with(SEAL), "{text}");
            assert!(!is_unedited_export(&format!(" {text}")) && !is_unedited_export(&format!("{text}// mine\n")));
        }
    }
}
