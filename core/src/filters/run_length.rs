//! `RunLengthDecode` (ISO 32000-1, 7.4.5).

use crate::Cause;
use crate::bytes::front_mut;
use crate::contract::{Call, Flow, Stepped};

const LONGEST_RUN: usize = 128;
const END: u8 = 128;

/// What comes next in the input.
#[derive(Clone, Copy)]
pub(crate) enum RunLength {
    Length,
    /// This many bytes to copy.
    Literals(u8),
    /// A byte to write this many times.
    Repeated(u8),
}

impl RunLength {
    pub(crate) fn step(&mut self, call: &mut Call, buffer: &mut [u8]) -> Stepped {
        while call.output.end < call.room {
            let free = buffer.get_mut(call.output.end..).ok_or_else(Cause::internal)?;
            let Some(free) = free.first_chunk_mut::<LONGEST_RUN>() else { break };
            *self = match *self {
                Self::Length => match call.byte() {
                    Some(length @ ..END) => Self::Literals(length + 1),
                    Some(END) => return Ok(Flow::Done),
                    Some(length) => Self::Repeated((257 - u16::from(length)) as u8),
                    None => return call.starved(Ok(Flow::Done)),
                },
                Self::Literals(left) => {
                    if call.input.is_empty() {
                        return call.starved(Err(Cause::Truncated));
                    }
                    let count = call.read(front_mut(free, left.into())) as u8;
                    call.output.end += usize::from(count);
                    if count == left { Self::Length } else { Self::Literals(left - count) }
                }
                Self::Repeated(count) => {
                    let Some(byte) = call.byte() else {
                        return call.starved(Err(Cause::Truncated));
                    };
                    // Filling a fixed length is faster than filling `count` bytes.
                    free.fill(byte);
                    call.output.end += usize::from(count);
                    Self::Length
                }
            };
        }
        Ok(Flow::Paused)
    }
}
