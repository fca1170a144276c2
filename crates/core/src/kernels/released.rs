//! Telling the files that some release exported from those that a user wrote or edited.

use clarith_arith::IBig;

use super::field::{Field, OPENING};

/// A digest for each of the library's own files in any release, and for the parts of the first
/// release's single file. A change to the library adds to it.
const DIGESTS: &str = include_str!("released.txt");

/// The last line of a file that is written for one user, before the digest of all the rest.
const SEAL: &str = "// To tell if this file is edited: ";

pub(super) fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..16].into()
}

pub(super) fn sealed(text: String) -> String {
    format!("{text}{SEAL}{}\n", digest(&text))
}

/// The parts of a file without a seal that are the same for everyone. A field's constants are left
/// out, once they are seen to be those of its modulus.
fn fixed_parts(text: &str) -> Option<Vec<&str>> {
    let mut parts = text.split(OPENING);
    let library = parts.next().filter(|library| !library.is_empty());
    let fields = parts.map(|field| {
        let (modulus, rest) = field.split_once(": the type ")?;
        let (name, _) = rest.split_once("_t and its functions")?;
        let modulus =
            Some(modulus).filter(|digits| digits.len() <= 64).and_then(|it| IBig::from_str_radix(it, 16).ok());
        let constants = Field::new(name, &modulus.filter(|modulus| *modulus > IBig::ONE)?).ok()?.first_form();
        field.strip_prefix(constants.strip_prefix(OPENING)?)
    });
    library.map(Some).into_iter().chain(fields).collect()
}

/// Whether `text` is a file that `clarith kernels export` wrote, in any release.
pub fn is_unedited_export(text: &str) -> bool {
    let is_known = |part| DIGESTS.lines().any(|known| known == digest(part));
    match text.rsplit_once(SEAL) {
        Some((before, seal)) => seal.trim_end() == digest(before),
        None => fixed_parts(text).is_some_and(|parts| parts.into_iter().all(is_known)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::{self, Export};

    #[test]
    fn every_export_of_this_release_is_known() {
        let unknown = Vec::from_iter(kernels::files().map(|(_, text)| digest(text)).filter(|it| !DIGESTS.contains(it)));
        assert!(unknown.is_empty(), "add these lines to released.txt:\n{}", unknown.join("\n"));

        let export = Export { fields: vec![Field::new("fq", &65521.into()).unwrap()], ..Export::default() };
        let single = export.single_file();
        assert!(export.files().iter().map(|(_, text)| text).chain([&single]).all(|text| is_unedited_export(text)));
        assert!(
            !is_unedited_export(&single.replace("BITS 16", "BITS 17")) && !is_unedited_export(&(single + "// mine\n"))
        );
    }
}
