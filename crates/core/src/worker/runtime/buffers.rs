//! A launch's arguments as plain bytes on the host, which is how CUDA and the simulator take them.

use std::ops::Range;

use serde_bytes::ByteBuf;

use crate::worker::error::WorkerError;
use crate::worker::protocol::{Argument, Region};

pub(super) enum HostArgument {
    Value(Vec<u8>),
    /// A null pointer if it has a pointer's size, and otherwise that many bytes of `local` memory.
    Null(usize),
    /// The kernel is given the `window` of the bytes.
    Buffer {
        bytes: Vec<u8>,
        window: Range<usize>,
        returned: Returned,
    },
}

/// Where a buffer goes after the launch.
#[derive(PartialEq)]
pub(super) enum Returned {
    Nowhere,
    /// This many of its bytes go in the reply.
    InReply(usize),
    ToShared(Range<usize>),
}

impl HostArgument {
    /// Also returns the index of each one's parameter.
    pub fn all_of(arguments: Vec<(u32, Argument)>, shared: &[u8]) -> Result<(Vec<u32>, Vec<Self>), WorkerError> {
        let (indices, arguments): (Vec<u32>, Vec<_>) = arguments.into_iter().unzip();
        if let Some((missing, _)) = (0..).zip(indices.chunk_by(u32::eq)).find(|(index, members)| members[0] != *index) {
            return Err(WorkerError::Refused(format!("argument {missing} is not set")));
        }
        let convert = |argument: Argument| match argument {
            Argument::Value(bytes) => Ok(Self::Value(bytes)),
            Argument::Null(size) => Ok(Self::Null(size)),
            Argument::Buffer(buffer) => {
                let window = buffer.window.clone().unwrap_or(0..buffer.size);
                let returned = if buffer.returned > 0 { Returned::InReply(buffer.returned) } else { Returned::Nowhere };
                Ok(Self::Buffer { bytes: buffer.into_contents(), window, returned })
            }
            Argument::Shared(Region { bytes: place, fill }) => Ok(Self::Buffer {
                bytes: fill.map_or_else(|| shared[place.clone()].to_vec(), |byte| vec![byte; place.len()]),
                window: 0..place.len(),
                returned: if fill.is_some() { Returned::ToShared(place) } else { Returned::Nowhere },
            }),
            Argument::Image(_) | Argument::Sampler(_) => {
                Err(WorkerError::Unsupported("only OpenCL's own devices take images".into()))
            }
        };
        Ok((indices, arguments.into_iter().map(convert).collect::<Result<_, _>>()?))
    }

    /// Its entry in the reply.
    pub fn give_back(self, shared: &mut [u8]) -> ByteBuf {
        match self {
            Self::Buffer { mut bytes, returned: Returned::InReply(length), .. } => {
                bytes.truncate(length);
                return bytes.into();
            }
            Self::Buffer { bytes, returned: Returned::ToShared(place), .. } => shared[place].copy_from_slice(&bytes),
            _ => {}
        }
        ByteBuf::new()
    }
}
