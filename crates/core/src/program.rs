//! A program to be built: its source or binary, and its build options.
//!
//! A hash of both identifies the program to a session and to the cache.

use serde::{Deserialize, Serialize};

use crate::build_options::BuildOptions;
use crate::includes;

/// What a program is built from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Code {
    Source(String),
    /// It is given to the assembler as it is, and never to a worker.
    Ptx(String),
    Binary(#[serde(with = "serde_bytes")] Vec<u8>),
}

#[derive(Clone, Debug)]
pub struct Program {
    code: Code,
    options: BuildOptions,
    id: blake3::Hash,
    cacheable: bool,
}

impl Program {
    pub fn from_source(source: String, options: BuildOptions) -> Self {
        let id = identity(source.as_bytes(), &options);
        let cacheable = !includes::may_read_files(&source) && !options.may_read_files();
        Self { code: Code::Source(source), options, id, cacheable }
    }

    pub fn from_ptx(ptx: String, options: BuildOptions) -> Self {
        let id = identity(ptx.as_bytes(), &options);
        Self { code: Code::Ptx(ptx), options, id, cacheable: false }
    }

    pub fn from_binary(binary: Vec<u8>, options: BuildOptions) -> Self {
        let id = identity(&binary, &options);
        Self { code: Code::Binary(binary), options, id, cacheable: false }
    }

    pub fn options(&self) -> &BuildOptions {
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

fn identity(code: &[u8], options: &BuildOptions) -> blake3::Hash {
    blake3::keyed_hash(blake3::hash(options.to_string().as_bytes()).as_bytes(), code)
}
