//! Tells the files that an export wrote from those that a user wrote or edited, so that exporting again destroys no
//! work. The last line of an exported file is its seal, which holds a digest of all the lines before it.

/// The start of the last line. The digest follows.
pub(super) const SEAL: &str = "// To tell if this file is edited: ";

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
