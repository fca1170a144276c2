//! The messages between the parent and a worker.
//!
//! The parent sends a request, and the worker answers with a reply or an error. Each message is its length
//! and then its postcard encoding. Large batches of operands travel beside the messages, in shared memory.
//!
//! The messages suit any runtime. Only images and samplers, which suites need, are in OpenCL's own terms.

use std::io::{self, Read, Write};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::program::Code;

/// A greater length can only come from a worker whose memory has been overwritten.
const MAX_MESSAGE_BYTES: u64 = 1 << 32;

/// A worker's first message is its [`RuntimeKind`](crate::device::RuntimeKind), and all the rest are requests.
///
/// Each request calls one function of the runtime. A program is known by the numbered slot that it was
/// built into, and replaces any program that was there.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    LoadRuntime,
    LoadDriver(String),
    ListPlatforms,
    DescribePlatform(usize),
    Open { platform: usize, device: usize },
    Build { slot: usize, code: Code, options: String, working_folder: Option<String> },
    FindKernel { slot: usize, name: String },
    Export { slot: usize },
    Launch { slot: usize, launch: Arc<Launch>, limit: Duration },
}

impl Request {
    /// What the worker is doing, for an error message.
    pub(super) fn activity(&self) -> &'static str {
        match self {
            Self::LoadRuntime | Self::LoadDriver(_) => "loading",
            Self::ListPlatforms => "listing platforms",
            Self::DescribePlatform(_) => "listing devices",
            Self::Open { .. } => "opening the device",
            Self::Build { .. } => "building the program",
            Self::FindKernel { .. } => "looking for the kernel",
            Self::Export { .. } => "exporting the program",
            Self::Launch { .. } => "running the kernel",
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Reply {
    Done,
    PlatformNames(Vec<String>),
    /// The description is in JSON, since it leaves out empty fields, which postcard cannot do.
    Platform(String),
    Built {
        log: String,
    },
    KernelExists(bool),
    Binary(ByteBuf),
    Launched(LaunchOutput),
}

/// A kernel to run, with its arguments and its grid.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub kernel: String,
    /// Each argument has its index among the kernel's parameters. The members of a struct share one.
    pub arguments: Vec<(u32, Argument)>,
    pub grid: Grid,
    /// How many times to run on the same buffers, each timed.
    pub repeats: u32,
    /// Whether a smaller group will do, where the kernel cannot run in the grid's.
    pub may_shrink_group: bool,
}

impl Launch {
    /// One run over `items` work-items with arguments in order. Groups have at most `group`
    /// work-items, which is a power of two.
    pub fn linear(kernel: &str, arguments: Vec<Argument>, items: u64, group: u64) -> Self {
        Self {
            kernel: kernel.into(),
            arguments: (0..).zip(arguments).collect(),
            grid: Grid { global: [items.next_multiple_of(group), 1, 1], local: Some([group, 1, 1]), ..Grid::SINGLE },
            repeats: 1,
            may_shrink_group: true,
        }
    }

    /// How much of the shared memory the launch uses.
    pub fn shared_bytes(&self) -> usize {
        let end = |(_, argument): &(u32, Argument)| match argument {
            Argument::Shared(region) => region.bytes.end,
            _ => 0,
        };
        self.arguments.iter().map(end).max().unwrap_or(0)
    }
}

/// How many work-items run in all (`global`) and in each group (`local`), and the first one's index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid {
    pub dimensions: u32,
    pub global: [u64; 3],
    pub local: Option<[u64; 3]>,
    pub offset: Option<[u64; 3]>,
    /// In CUDA, each block's dynamic shared memory.
    pub dynamic_shared_bytes: u32,
}

impl Grid {
    pub const SINGLE: Self =
        Self { dimensions: 1, global: [1; 3], local: Some([1; 3]), offset: None, dynamic_shared_bytes: 0 };

    pub fn of_blocks(blocks: [u32; 3], threads: [u32; 3], dynamic_shared_bytes: u32) -> Self {
        let global = std::array::from_fn(|axis| u64::from(blocks[axis]) * u64::from(threads[axis]));
        Self { dimensions: 3, global, local: Some(threads.map(u64::from)), offset: None, dynamic_shared_bytes }
    }

    /// Gives a local size to a grid that has none.
    pub fn in_blocks_of_at_most(self, threads: u64) -> Self {
        let fitting = || (1..=threads).rfind(|size| self.global[0].is_multiple_of(*size)).unwrap_or(1);
        Self { local: self.local.or_else(|| Some([fitting(), 1, 1])), ..self }
    }

    pub fn without_offset(self) -> Self {
        Self { offset: None, ..self }
    }

    /// The grid as CUDA counts it: so many blocks, of so many threads. The error says why it is no such grid.
    pub fn blocks_and_threads(&self) -> Result<[[u32; 3]; 2], &'static str> {
        const USUAL_BLOCK: u64 = 64;
        if self.offset.is_some_and(|offset| offset != [0; 3]) {
            return Err("a grid in CUDA, or on the simulator, has no offset");
        }
        let used =
            |sizes: [u64; 3]| std::array::from_fn(|axis| if axis < self.dimensions as usize { sizes[axis] } else { 1 });
        let global: [u64; 3] = used(self.global);
        let local = self.in_blocks_of_at_most(USUAL_BLOCK).local.map_or([1; 3], used);
        let divides = |axis: usize| local[axis] > 0 && global[axis] > 0 && global[axis].is_multiple_of(local[axis]);
        match (0..3).all(|axis| divides(axis) && global[axis] / local[axis] < 1 << 31 && local[axis] < 1 << 31) {
            true => {
                Ok([std::array::from_fn(|axis| (global[axis] / local[axis]) as u32), local.map(|size| size as u32)])
            }
            false => Err("the global size must be a multiple of the local size, and neither may be 0"),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Argument {
    Value(#[serde(with = "serde_bytes")] Vec<u8>),
    /// A null value of this size: `local` memory, or at a handle's size a null pointer.
    Null(usize),
    Buffer(Buffer),
    Shared(Region),
    Image(Image),
    Sampler(Sampler),
}

impl Argument {
    pub fn uint(value: u32) -> Self {
        Self::Value(value.to_le_bytes().into())
    }

    pub fn input(bytes: Vec<u8>) -> Self {
        let size = bytes.len();
        Self::Buffer(Buffer { size, pattern: bytes, window: None, returned: 0 })
    }

    /// A buffer of `fill` bytes that comes back whole.
    pub fn output(size: usize, fill: u8) -> Self {
        Self::Buffer(Buffer { size, pattern: vec![fill], window: None, returned: size })
    }
}

/// A buffer whose contents are a part of the shared memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Region {
    pub bytes: Range<usize>,
    /// An output is filled with this byte, and is copied back after the launch. An input has none.
    pub fill: Option<u8>,
}

/// A buffer whose contents travel in the messages.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Buffer {
    pub size: usize,
    /// The contents, repeated to fill the size.
    #[serde(with = "serde_bytes")]
    pub pattern: Vec<u8>,
    /// The part that the kernel is given, as a sub-buffer, if not the whole.
    pub window: Option<Range<usize>>,
    /// How many bytes from the start come back.
    pub returned: usize,
}

impl Buffer {
    pub(super) fn into_contents(self) -> Vec<u8> {
        let repeats =
            if (1..self.size).contains(&self.pattern.len()) { self.size.div_ceil(self.pattern.len()) } else { 1 };
        let mut contents = if repeats > 1 { self.pattern.repeat(repeats) } else { self.pattern };
        contents.resize(self.size, 0);
        contents
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageFormat {
    pub width: usize,
    pub height: usize,
    /// OpenCL's `cl_channel_order` and `cl_channel_type`.
    pub order: u32,
    pub channel: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Image {
    pub format: ImageFormat,
    #[serde(with = "serde_bytes")]
    pub pixels: Vec<u8>,
    /// An output is write-only and comes back; an input is read-only.
    pub is_output: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sampler {
    pub normalized: bool,
    /// OpenCL's `cl_addressing_mode` and `cl_filter_mode`.
    pub addressing: u32,
    pub filter: u32,
}

/// What a launch gives back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LaunchOutput {
    /// The grid that ran, whose groups may be smaller than those asked for.
    pub grid: Grid,
    /// One entry for each argument, empty where nothing comes back.
    pub returned: Vec<ByteBuf>,
    /// The device's own time for each repeat.
    pub seconds: Vec<f64>,
}

pub(super) fn send(mut channel: impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    channel.write_all(&(bytes.len() as u64).to_le_bytes())?;
    channel.write_all(&bytes)
}

pub(super) fn receive<T: DeserializeOwned>(mut channel: impl Read) -> io::Result<T> {
    let mut length = [0; 8];
    channel.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    if length > MAX_MESSAGE_BYTES {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut bytes = vec![0; length as usize];
    channel.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
