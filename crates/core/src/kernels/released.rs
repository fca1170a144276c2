//! Telling the files that some release exported from those that a user wrote or edited.

use clarith_arith::IBig;

use super::field::{OPENING, field_header};

/// A digest for each text that any release has exported. A change to the library adds to it.
const DIGESTS: &str = include_str!("released.txt");

pub(super) fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..16].into()
}

/// The parts of an exported file that are the same for everyone. A field's constants are left out,
/// once they are seen to be those of its modulus.
fn fixed_parts(text: &str) -> Option<Vec<&str>> {
    let mut parts = text.split(OPENING);
    let library = parts.next().filter(|library| !library.is_empty());
    let fields = parts.map(|field| {
        let (modulus, rest) = field.split_once(": the type ")?;
        let (name, _) = rest.split_once("_t and its functions")?;
        let modulus =
            Some(modulus).filter(|digits| digits.len() <= 64).and_then(|it| IBig::from_str_radix(it, 16).ok());
        let header = field_header(name, &modulus.filter(|modulus| *modulus > IBig::ONE)?).ok()?;
        field.strip_prefix(header.strip_prefix(OPENING)?.split("#include").next()?)
    });
    library.map(Some).into_iter().chain(fields).collect()
}

/// Whether `text` is a file that `clarith kernels export` wrote, in any release.
pub fn is_unedited_export(text: &str) -> bool {
    fixed_parts(text)
        .is_some_and(|parts| parts.into_iter().all(|part| DIGESTS.lines().any(|known| known == digest(part))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels;

    #[test]
    fn every_export_of_this_release_is_known() {
        let header = field_header("fq", &65521.into()).unwrap();
        let single =
            kernels::source() + &kernels::field("fq", "bn254.p").unwrap() + &kernels::field("fe", "7").unwrap();
        let texts = Vec::from_iter(kernels::files().map(|(_, text)| text).chain([&*header, &*single]));
        let parts = texts.iter().flat_map(|text| fixed_parts(text).unwrap());
        let unknown = Vec::from_iter(parts.map(digest).filter(|digest| !DIGESTS.contains(digest)));
        assert!(unknown.is_empty(), "add these lines to released.txt:\n{}", unknown.join("\n"));
        assert!(texts.into_iter().all(is_unedited_export));
        assert!(
            !is_unedited_export(&header.replace("BITS 16", "BITS 17")) && !is_unedited_export(&(single + "// mine\n"))
        );
    }
}
