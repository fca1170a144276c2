//! A suite as it is once it has been read: a program, and the cases that call its kernels.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clarith_core::build_options::BuildOptions;
use clarith_core::worker::protocol::{Grid, ImageFormat, Sampler};
use clarith_lang::Language;
use clarith_text::{CaseId, Diagnostic};

use super::data::{Data, Fill};
use super::requirements::Requirements;
use crate::compare::Tolerance;

/// The most bytes in one buffer or image.
pub(super) const MAX_BUFFER_BYTES: usize = 256 << 20;

/// The most bytes in all the arguments of one case.
pub(super) const MAX_CASE_BYTES: usize = 1 << 30;

/// The most work-items in one launch.
pub(super) const MAX_WORK_ITEMS: u64 = 1 << 32;

#[derive(Clone, Debug)]
pub struct Suite {
    /// The start of its cases' ids. It does not depend on where the file is.
    pub id: String,
    /// The embedded suite's name, or the file's path.
    pub name: String,
    /// `None` for an embedded suite.
    pub path: Option<PathBuf>,
    /// The files that it was read from: its own, its program and its arrays.
    pub inputs: Vec<PathBuf>,
    pub title: Option<String>,
    pub requirements: Requirements,
    pub code: Code,
    pub build_options: BuildOptions,
    pub expect_build_fail: bool,
    /// A kernel that must exist, named in `[config]`.
    pub kernel: Option<String>,
    /// Without any, the suite only builds its program.
    pub cases: Vec<Case>,
    /// By the index of its case, an expected value that does not fit its type. The case holds it truncated.
    pub impossible_values: HashMap<usize, Diagnostic>,
}

impl Suite {
    pub fn language(&self) -> Language {
        self.code.language()
    }

    /// The buffers that a kernel must not write to, by its name and their position among the arguments. Piglit's format has
    /// no word for scratch space, so piglit's own suites pass that as an input that is all zeros in every case.
    pub(crate) fn read_only_buffers(&self) -> HashSet<(&str, usize)> {
        let holds_data = |argument: &Argument| match argument {
            Argument::Memory { input: Some(input), output: None, .. } => !input.is_all_zeros(),
            _ => false,
        };
        let arguments =
            self.cases.iter().flat_map(|case| case.arguments.iter().enumerate().map(move |argument| (case, argument)));
        arguments
            .filter(|(_, (_, (_, it)))| holds_data(it))
            .map(|(case, (position, _))| (case.kernel.as_str(), position))
            .collect()
    }
}

#[derive(Clone, Debug)]
pub enum Code {
    Source(Source),
    Binary(Vec<u8>),
}

impl Code {
    /// The name of the file that holds it decides.
    pub(super) fn language(&self) -> Language {
        if let Self::Source(source) = self { Language::of_file(source.origin.as_ref()) } else { Language::OpenCl }
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    pub text: Arc<str>,
    /// The file that holds it, or the embedded suite's name.
    pub origin: String,
    /// The line of that file on which the text starts.
    pub first_line: usize,
}

#[derive(Clone, Debug)]
pub struct Case {
    /// Unique in its suite, also as a part of an id.
    pub name: String,
    pub kernel: String,
    pub expect_fail: bool,
    pub grid: Grid,
    /// The blocks that the simulator runs, if not all.
    pub simulated_blocks: Option<Vec<usize>>,
    /// In the order of their indices. The members of a struct share one.
    pub arguments: Vec<(u32, Argument)>,
}

#[derive(Clone, Debug)]
pub enum Argument {
    Value(Data),
    /// A null value of this size: a null pointer, or `local` memory.
    Null(usize),
    /// A buffer, or with a format an image. It is an input, an output, or both.
    Memory {
        input: Option<Data>,
        output: Option<Output>,
        image: Option<ImageFormat>,
    },
    Sampler(Sampler),
}

#[derive(Clone, Debug)]
pub struct Output {
    pub data: Data,
    pub tolerance: Tolerance,
    /// The components in a row, if the values are from an array with several axes.
    pub columns: Option<usize>,
}

impl Output {
    pub fn exact(data: Data) -> Self {
        Self { data, tolerance: Tolerance::Steps(0), columns: None }
    }

    pub fn is_simulated(&self) -> bool {
        self.data.fill == Fill::Simulated
    }
}

impl Case {
    /// One thread, with no arguments yet.
    pub fn of_kernel(kernel: &str) -> Self {
        Self {
            name: kernel.into(),
            kernel: kernel.into(),
            expect_fail: false,
            grid: Grid::SINGLE,
            simulated_blocks: None,
            arguments: Vec::new(),
        }
    }

    pub fn has_simulated_output(&self) -> bool {
        self.arguments.iter().any(|(_, it)| it.output().is_some_and(Output::is_simulated))
    }
}

impl Source {
    pub fn is_ptx(&self) -> bool {
        has_extension(self.origin.as_ref(), "ptx")
    }
}

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

impl Argument {
    /// CUDA's vectors of three have no room for a fourth component, so they are laid out as so many scalars.
    pub(super) fn remove_padding(&mut self) {
        let all = match self {
            Self::Value(data) => [Some(data), None],
            Self::Memory { input, output, .. } => [input.as_mut(), output.as_mut().map(|it| &mut it.data)],
            Self::Null(_) | Self::Sampler(_) => return,
        };
        for data in all.into_iter().flatten().filter(|data| data.width == 3) {
            (data.width, data.elements) = (1, data.components());
        }
    }

    pub fn input(&self) -> Option<&Data> {
        match self {
            Self::Value(data) => Some(data),
            Self::Memory { input, .. } => input.as_ref(),
            _ => None,
        }
    }

    pub fn output(&self) -> Option<&Output> {
        match self {
            Self::Memory { output, .. } => output.as_ref(),
            _ => None,
        }
    }

    /// How many bytes it takes to write its values out. Repeated ones count once.
    pub(crate) fn listed_bytes(&self) -> usize {
        let bytes = |data: &Data| match &data.fill {
            Fill::Listed(bytes) => bytes.len(),
            Fill::Simulated => 0,
            _ => data.size(),
        };
        self.input().into_iter().chain(self.output().map(|it| &it.data)).map(bytes).sum()
    }

    pub(super) fn size(&self) -> usize {
        self.input().or(self.output().map(|output| &output.data)).map_or(0, Data::size)
    }
}

/// The product of the sizes. Unused dimensions are usually written as 0, and count as 1.
pub fn work_items(sizes: [u64; 3]) -> u64 {
    sizes.iter().fold(1, |items, &size| items.saturating_mul(size.max(1)))
}

/// `suite@case`, with commas replaced as deqp-runner replaces them.
pub fn case_id(suite: &str, case: &str) -> CaseId {
    format!("{suite}@{}", case.replace(',', "-")).into()
}
