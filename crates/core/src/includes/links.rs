//! Symbolic links that give any path a name which is safe in build options.

use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::os;

pub(crate) fn temporary_folder() -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("clarith-").tempdir()
}

/// Drivers split options at every space, quoted or not, so an awkward path is reached through a
/// temporary link, which lasts as long as this value.
#[derive(Debug, Default)]
pub(crate) struct PathLinks(Vec<Link>);

#[derive(Debug)]
struct Link {
    name: String,
    target: PathBuf,
    _folder: TempDir,
}

impl PathLinks {
    /// The absolute `path` itself, or a link to it.
    pub fn plain_name(&mut self, path: &Path) -> io::Result<String> {
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-+@".contains(byte);
        if path.as_os_str().as_encoded_bytes().iter().all(is_plain) {
            return Ok(path.display().to_string());
        }
        let folder = temporary_folder()?;
        let link = folder.path().join("include");
        os::link(path, &link)?;
        let name = link.display().to_string();
        self.0.push(Link { name: name.clone(), target: path.into(), _folder: folder });
        Ok(name)
    }

    /// What a compiler wrote, with each link's target in its place.
    pub fn resolve_in(&self, text: &str) -> String {
        self.0.iter().fold(text.into(), |text, link| text.replace(&link.name, &link.target.to_string_lossy()))
    }
}
