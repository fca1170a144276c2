//! The files that `clarith kernels export` writes.

use std::collections::BTreeSet;
use std::path::Path;

use clarith_arith::Type;

use super::names::check_apart;
use super::seal::sealed;
use super::{Field, HeaderError, NamedCurve, files, inlined, top_includes};
use super::{Generated, width};

/// What is wanted beside the library itself.
#[derive(Default)]
#[doc(hidden)]
pub struct Export {
    pub widths: Vec<usize>,
    pub fields: Vec<Field>,
    pub curves: Vec<NamedCurve>,
}

#[doc(hidden)]
impl Export {
    fn all_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().chain(self.curves.iter().map(|curve| &curve.field))
    }

    pub fn check(&self) -> Result<(), HeaderError> {
        self.widths.iter().copied().try_for_each(width::check)?;
        check_apart(self.all_fields().flat_map(Field::prefixes), self.curves.iter().map(|curve| &curve.name))
    }

    /// Adds the widths that `folder` has. Their headers must match the rest of the library, which is replaced.
    pub fn renew_widths_in(&mut self, folder: &Path) {
        let is_there = |bits: &usize| Generated::of_width(*bits).any(|file| folder.join(file.path()).exists());
        self.widths.extend(Type::library_widths().map(|ty| ty.bits()).filter(is_there));
    }

    fn all_widths(&self) -> BTreeSet<usize> {
        self.all_fields().flat_map(Field::widths).chain(self.widths.iter().copied()).collect()
    }

    fn headers(&self) -> impl Iterator<Item = (&String, String)> {
        let fields = self.fields.iter().map(|field| (&field.name, field.header()));
        fields.chain(self.curves.iter().map(|curve| (&curve.name, curve.header())))
    }

    /// Each as its path and its text.
    pub fn files(&self) -> Vec<(String, String)> {
        let widths = self.all_widths().into_iter().flat_map(Generated::of_width).map(|file| (file.path(), file.text()));
        let written = widths.chain(self.headers().map(|(name, text)| (format!("{name}.h"), text)));
        let kept = files().map(|(path, text)| (path.into(), text.into()));
        kept.chain(written).map(|(path, text)| (path, sealed(&text))).collect()
    }

    /// One text that includes nothing.
    pub fn single_file(&self) -> String {
        let parts = self.all_widths().into_iter().map(width::include).chain(self.headers().map(|(_, text)| text));
        sealed(&inlined(&(top_includes() + &String::from_iter(parts))))
    }
}
