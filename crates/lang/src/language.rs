//! The languages that kernels are written in.

use std::path::Path;

use clarith_arith::Type;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    #[strum(to_string = "OpenCL C")]
    OpenCl,
    #[strum(to_string = "CUDA")]
    Cuda,
}

impl Language {
    /// The language that a `--cuda` flag asks for.
    pub fn cuda_if(is_cuda: bool) -> Self {
        if is_cuda { Self::Cuda } else { Self::OpenCl }
    }

    /// PTX counts as CUDA, since it runs on the same devices.
    pub fn of_file(file: &Path) -> Self {
        let has = |extension: &&str| file.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension));
        Self::cuda_if(["cu", "cuh", "ptx"].iter().any(has))
    }

    /// The least source that every compiler of the language accepts.
    pub fn empty_program(self) -> &'static str {
        match self {
            Self::OpenCl => "kernel void clarith_nothing(void) {}",
            Self::Cuda => "",
        }
    }

    /// The extension of a whole program's file.
    pub fn extension(self) -> &'static str {
        match self {
            Self::OpenCl => "cl",
            Self::Cuda => "cu",
        }
    }

    /// The numbers of lanes that its vectors of `ty` can have.
    pub fn vector_widths(self, ty: Type) -> &'static [usize] {
        match (self, ty) {
            (Self::OpenCl, _) => &[2, 3, 4, 8, 16],
            (Self::Cuda, Type::Half | Type::Bf16) => &[2],
            (Self::Cuda, _) if ty.is_small_float() => &[],
            (Self::Cuda, _) => &[2, 3, 4],
        }
    }

    /// The fewest work-items in a work-group. A function in CUDA may count on the size of its block, as one with shared memory does.
    pub fn least_group(self) -> usize {
        match self {
            Self::OpenCl => 1,
            Self::Cuda => 64,
        }
    }
}
