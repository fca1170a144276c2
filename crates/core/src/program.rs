//! A program as it is sent to a worker, with an identity that covers the files it includes.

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
    pub fn from_source(mut source: String, options: String) -> Self {
        let included = includes::fingerprint(&source, &options);
        if let Some(hash) = included.hash {
            // Some drivers' own caches look at the top file alone.
            source.push_str(&format!("\n/* includes: {hash} */\n"));
        }
        let id = identity(source.as_bytes(), &options);
        Self { code: Code::Source(source), options, id, cacheable: included.complete }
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

    /// False if the program depends on files that we cannot name.
    pub(crate) fn is_cacheable(&self) -> bool {
        self.cacheable
    }
}

fn identity(code: &[u8], options: &str) -> blake3::Hash {
    blake3::keyed_hash(blake3::hash(options.as_bytes()).as_bytes(), code)
}
