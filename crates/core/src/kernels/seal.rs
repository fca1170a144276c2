//! Telling the files that an export wrote from those that a user wrote or edited.

/// It starts the last line of every exported file, and a digest of all the other lines follows.
const SEAL: &str = "// To tell if this file is edited: ";

pub(super) fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..16].into()
}

pub(super) fn sealed(text: &str) -> String {
    format!("{text}{SEAL}{}\n", digest(text))
}

/// Whether `text` is a file as `clarith kernels export` wrote it.
pub fn is_unedited_export(text: &str) -> bool {
    text.rsplit_once(SEAL).is_some_and(|(before, seal)| seal.trim_end() == digest(before))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::{Export, Field};

    #[test]
    fn every_exported_file_is_sealed_until_it_is_edited() {
        let export = Export { fields: vec![Field::new("fq", &65521.into()).unwrap()], ..Export::default() };
        for text in export.files().into_iter().map(|(_, text)| text).chain([export.single_file()]) {
            assert!(is_unedited_export(&text) && text.lines().last().unwrap().starts_with(SEAL), "{text}");
            assert!(!is_unedited_export(&format!(" {text}")) && !is_unedited_export(&format!("{text}// mine\n")));
        }
    }
}
