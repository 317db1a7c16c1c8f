//! `RunLengthDecode` (ISO 32000-1, 7.4.5).

use crate::Cause;
use crate::stage::{Call, Flow, Stepped};

const LONGEST_RUN: usize = 128;

/// What comes next in the input.
#[derive(Clone, Copy)]
pub(crate) enum RunLength {
    Length,
    Literals(u8),
    Repeated(u8),
}

impl RunLength {
    pub(crate) fn step(&mut self, call: &mut Call, buffer: &mut [u8]) -> Stepped {
        while call.output.end < call.room {
            let free = buffer.get_mut(call.output.end..).and_then(<[u8]>::first_chunk_mut);
            let Some::<&mut [u8; LONGEST_RUN]>(free) = free else { break };
            *self = match (*self, call.input) {
                (Self::Length, []) => return call.starved(Ok(Flow::Done)),
                (_, []) => return call.starved(Err(Cause::Truncated)),
                (Self::Length, _) => match call.byte() {
                    Some(length @ 0..=127) => Self::Literals(length + 1),
                    Some(length @ 129..) => Self::Repeated(255 - length + 2),
                    _ => return Ok(Flow::Done),
                },
                (Self::Literals(left), _) => {
                    let count = call.read(free.get_mut(..left.into()).unwrap_or_default()) as u8;
                    call.output.end += usize::from(count);
                    if count == left { Self::Length } else { Self::Literals(left - count) }
                }
                (Self::Repeated(count), _) => {
                    free.fill(call.byte().unwrap_or_default());
                    call.output.end += usize::from(count);
                    Self::Length
                }
            };
        }
        Ok(Flow::Paused)
    }
}
