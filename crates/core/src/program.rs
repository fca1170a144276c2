//! A program as it is sent to a worker, and whether its text says all there is to it.

use crate::includes;
use crate::worker::protocol::Code;

#[derive(Clone, Debug)]
pub struct Program {
    code: Code,
    options: String,
    id: blake3::Hash,
    cacheable: bool,
}

impl Program {
    pub fn from_source(source: String, options: String) -> Self {
        let id = identity(source.as_bytes(), &options);
        let cacheable = !includes::may_read_files(&source) && !includes::options_may_read_files(&options);
        Self { code: Code::Source(source), options, id, cacheable }
    }

    pub fn from_binary(binary: Vec<u8>, options: String) -> Self {
        let id = identity(&binary, &options);
        Self { code: Code::Binary(binary), options, id, cacheable: false }
    }

    pub fn options(&self) -> &str {
        &self.options
    }

    pub(crate) fn code(&self) -> &Code {
        &self.code
    }

    pub(crate) fn id(&self) -> blake3::Hash {
        self.id
    }

    /// False if the program may depend on other files.
    pub(crate) fn is_cacheable(&self) -> bool {
        self.cacheable
    }
}

fn identity(code: &[u8], options: &str) -> blake3::Hash {
    blake3::keyed_hash(blake3::hash(options.as_bytes()).as_bytes(), code)
}
