//! `FlateDecode`: the wrapper around DEFLATE data (RFC 1950, and RFC 1952 as a repair).
//!
//! `wrapper.rs` chooses it, an engine decodes the body into `window.rs`, and this file takes the
//! stream through its phases and checks the trailer.

#[cfg(feature = "checkpoints")]
pub(crate) mod checkpoint;
mod checksum;
mod gzip;
#[cfg(not(feature = "miniz"))]
mod inflate;
#[cfg(feature = "miniz")]
mod miniz;
mod window;
mod wrapper;

#[cfg(not(feature = "miniz"))]
use inflate as engine;
#[cfg(feature = "miniz")]
use miniz as engine;

use crate::bytes::{after, copy, front};
use crate::contract::{Call, Flow, Stepped};
use crate::{Cause, Checksum, work};
use checksum::{adler32, crc32};
use engine::Engine;
use gzip::GzipHeader;
use window::{Output, WINDOW_BYTES};
use wrapper::Choice;

/// The window comes first, if there is one, and the engine's tables last.
pub(crate) const fn workspace_bytes(count_only: bool) -> usize {
    let window = if count_only && engine::CAN_COUNT { 0 } else { WINDOW_BYTES };
    window + size_of::<engine::Memory>()
}

/// LEN and NLEN of an empty stored block, which is how a flush ends.
const FLUSH: [u8; 4] = [0, 0, 0xff, 0xff];

/// What surrounds the body, with what its trailer will be checked against.
#[derive(Clone, Copy)]
enum Wrapper {
    Zlib {
        adler: u32,
    },
    /// `size` is the output's length modulo 2^32.
    Gzip {
        crc: u32,
        size: u32,
    },
    /// None. If the data then fails, `blame` is the cause to report.
    Raw {
        blame: Cause,
    },
    /// Unknown, because decoding began at a resume point.
    #[cfg(feature = "checkpoints")]
    Resumed,
}

/// The phases come in this order. Any of them can lead to `Ended`.
#[derive(Clone, Copy, Default)]
enum Phase {
    /// The first bytes are held, until they are enough to choose the wrapper.
    #[default]
    Start,
    GzipHeader(GzipHeader),
    /// With raw data, the bytes that are still held go to the engine first.
    Body(Wrapper),
    /// The trailer is held, until it is as long as this one.
    Trailer {
        expected: Held,
    },
    /// The verdict, if the data has a wrapper.
    Ended(Option<Checksum>),
}

/// A few bytes, kept from one call to the next. The places after them are zero.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Held {
    places: [u8; 8],
    len: u8,
}

impl Held {
    fn new(bytes: &[u8]) -> Self {
        let mut held = Self::default();
        held.len = copy(&mut held.places, bytes) as u8;
        held
    }

    fn bytes(&self) -> &[u8] {
        front(&self.places, self.len.into())
    }

    fn push(&mut self, byte: u8) -> Result<(), Cause> {
        *self.places.get_mut(usize::from(self.len)).ok_or_else(Cause::internal)? = byte;
        self.len += 1;
        Ok(())
    }

    /// Whether these are the first bytes of `whole`, but for white space before `endstream`.
    fn begins(&self, whole: Self) -> bool {
        whole.bytes().starts_with(self.bytes().trim_ascii_end())
    }
}

#[derive(Clone, Default)]
pub(crate) struct Zlib {
    pub(crate) engine: Engine,
    phase: Phase,
    /// In `Start`, the first bytes. Raw data's body then consumes them. A wrapper clears them, so
    /// this is empty when `Trailer` begins to gather the trailer here.
    held: Held,
    /// The write position in the window.
    position: usize,
    /// The last four bytes that the engine consumed, the newest lowest.
    recent: u32,
}

impl Zlib {
    /// The checksum's verdict so far, or `None` if the data has no wrapper.
    pub(crate) fn verdict(&self) -> Option<Checksum> {
        match self.phase {
            Phase::Ended(verdict) => verdict,
            Phase::Body(Wrapper::Raw { .. }) => None,
            Phase::Start | Phase::GzipHeader(_) | Phase::Body(_) | Phase::Trailer { .. } => {
                Some(Checksum::NotComputed)
            }
        }
    }

    pub(crate) fn step(&mut self, call: &mut Call, memory: &mut [u8]) -> Stepped {
        let result = self.advance(call, memory);
        let has_ended = matches!(result, Ok(Flow::Done) | Err(_));
        if has_ended && !matches!(self.phase, Phase::Ended(_)) {
            // It ended before any checksum.
            self.phase = Phase::Ended(self.verdict().and(Some(Checksum::Absent)));
        }
        result
    }

    fn advance(&mut self, call: &mut Call, memory: &mut [u8]) -> Stepped {
        loop {
            self.phase = match self.phase {
                Phase::Start => match self.open(call)? {
                    Some(phase) => phase,
                    None => return Ok(Flow::NeedsInput),
                },
                Phase::GzipHeader(header) => {
                    let Some(byte) = call.byte() else {
                        return call.starved(Err(Cause::Truncated));
                    };
                    call.work += work::GZIP_BYTE;
                    match header.after(byte)? {
                        Some(rest) => Phase::GzipHeader(rest),
                        None => Phase::Body(Wrapper::Gzip { crc: 0, size: 0 }),
                    }
                }
                Phase::Body(mut wrapper) => {
                    let result = self.inflate(call, memory, &mut wrapper);
                    self.phase = Phase::Body(wrapper);
                    match (result, wrapper) {
                        (Ok(Flow::Done), Wrapper::Zlib { adler }) => {
                            Phase::Trailer { expected: Held::new(&adler.to_be_bytes()) }
                        }
                        (Ok(Flow::Done), Wrapper::Gzip { crc, size }) => {
                            let both = [crc.to_le_bytes(), size.to_le_bytes()];
                            Phase::Trailer { expected: Held::new(both.as_flattened()) }
                        }
                        (Err(cause), Wrapper::Raw { blame }) if cause != Cause::Internal => {
                            return Err(blame);
                        }
                        _ => return result,
                    }
                }
                Phase::Trailer { expected } => return self.check(call, expected),
                Phase::Ended(_) => return Ok(Flow::Done),
            };
        }
    }

    /// Reads until the wrapper is chosen, and returns the next phase. `None` asks for input.
    fn open(&mut self, call: &mut Call) -> Result<Option<Phase>, Cause> {
        loop {
            let byte = call.byte();
            if let Some(byte) = byte {
                self.held.push(byte)?;
            }
            let ended = byte.is_none() && call.last;
            let (phase, repair) = match wrapper::choose(self.held.bytes(), ended, call.lenient) {
                Choice::Wait if byte.is_some() => continue,
                Choice::Wait => return Ok(None),
                Choice::Fault(cause) => return Err(cause),
                Choice::Raw { blame } => return Ok(Some(Phase::Body(Wrapper::Raw { blame }))),
                Choice::Empty => (Phase::Ended(None), None),
                Choice::Zlib { repair } => (Phase::Body(Wrapper::Zlib { adler: 1 }), repair),
                Choice::Gzip => (Phase::GzipHeader(GzipHeader::START), Some(Cause::GzipWrapper)),
            };
            if let Some(cause) = repair {
                call.tolerate(cause)?;
            }
            self.held = Held::default();
            return Ok(Some(phase));
        }
    }

    /// Runs the engine once, and adds its output to the wrapper's checksum.
    fn inflate(&mut self, call: &mut Call, memory: &mut [u8], wrapper: &mut Wrapper) -> Stepped {
        let (window, tables) = memory.split_last_chunk_mut().ok_or_else(Cause::internal)?;
        // `workspace_bytes` leaves no room for a window if the engine can count without one.
        let mut out = Output::new(window.first_chunk_mut(), self.position, call.room);
        let start = out.at;
        let result = if self.held.len > 0 {
            self.run_on_held(&mut out, tables)
        } else {
            self.run_on_input(call, &mut out, tables)
        };
        self.position = out.at;
        call.output = start..out.at;
        call.work += out.work;

        if let (Some(window), false) = (out.window, call.count_only) {
            let output = window.get(start..out.at).ok_or_else(Cause::internal)?;
            match wrapper {
                Wrapper::Zlib { adler } => *adler = adler32(*adler, output),
                Wrapper::Gzip { crc, size } => {
                    *crc = crc32(*crc, output);
                    *size = size.wrapping_add(output.len() as u32);
                }
                Wrapper::Raw { .. } => {}
                #[cfg(feature = "checkpoints")]
                Wrapper::Resumed => {}
            }
        }
        result
    }

    fn run_on_held(&mut self, out: &mut Output, tables: &mut engine::Memory) -> Stepped {
        let mut input = self.held.bytes();
        let flow = self.engine.run(&mut input, out, tables)?;
        self.held = Held::new(input);
        // The call's own input is yet to come.
        Ok(if flow == Flow::NeedsInput { Flow::Paused } else { flow })
    }

    fn run_on_input(
        &mut self,
        call: &mut Call,
        out: &mut Output,
        tables: &mut engine::Memory,
    ) -> Stepped {
        let mut rest = call.input;
        let result = self.engine.run(&mut rest, out, tables);
        let consumed = call.take(call.input.len() - rest.len());
        for &byte in after(consumed, consumed.len().saturating_sub(4)) {
            self.recent = self.recent << 8 | u32::from(byte);
        }
        if result != Ok(Flow::NeedsInput) {
            return result;
        }
        // Data that stops after any block but a flush was cut there.
        let flushed = self.recent.to_be_bytes() == FLUSH && self.engine.between_blocks();
        call.starved(Err(if flushed { Cause::NoFinalBlock } else { Cause::Truncated }))
    }

    fn check(&mut self, call: &mut Call, expected: Held) -> Stepped {
        while self.held.len < expected.len {
            match call.byte() {
                Some(byte) => self.held.push(byte)?,
                None if !call.last => return Ok(Flow::NeedsInput),
                None if call.count_only || self.held.begins(expected) => {
                    return Err(Cause::ChecksumMissing);
                }
                // Damage near the end of the body makes the engine read on into the checksum. What
                // is left of it is then short, and wrong.
                None => break,
            }
        }
        let verdict = if call.count_only {
            Checksum::NotComputed
        } else if self.held == expected {
            Checksum::Verified
        } else {
            Checksum::Failed
        };
        self.phase = Phase::Ended(Some(verdict));
        if verdict == Checksum::Failed { Err(Cause::ChecksumWrong) } else { Ok(Flow::Done) }
    }
}
