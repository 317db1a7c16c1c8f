//! The wrapper around DEFLATE data (RFC 1950, and RFC 1952 as a repair) and its checksum.
//!
//! The first bytes choose the wrapper, once. Nothing is ever decoded a second way.

#[cfg(not(feature = "miniz"))]
use crate::inflate as engine;
#[cfg(feature = "miniz")]
use crate::miniz as engine;

use crate::checksum::{adler32, crc32};
use crate::stage::{Call, Flow, Stepped, copy};
use crate::window::{HISTORY, Output, WINDOW_BYTES};
use crate::{Cause, Checksum, work};
use engine::Engine;

/// The length of the history, the engine's state, and the history.
pub(crate) const CHECKPOINT_BYTES: usize = 2 + size_of::<engine::Saved>() + HISTORY;

/// The window comes first, if there is one, and the engine's tables last.
pub(crate) const fn workspace_bytes(count_only: bool) -> usize {
    let window = if count_only && engine::CAN_COUNT { 0 } else { WINDOW_BYTES };
    window + size_of::<engine::Memory>()
}

/// The gzip header's optional fields (RFC 1952, 2.3.1).
const HEADER_CRC: u8 = 2;
const EXTRA: u8 = 4;
const NAME: u8 = 8;
const COMMENT: u8 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wrapper {
    Zlib,
    Gzip,
    /// None. If the data then fails, this is the cause to report.
    Raw(Cause),
    /// Unknown, because decoding began at a resume point.
    Resumed,
}

#[derive(Clone, Copy, Default)]
enum Phase {
    #[default]
    Start,
    GzipHeader,
    GzipFields {
        flags: u8,
        skip: u16,
    },
    Body(Wrapper),
    Trailer(Wrapper),
    /// The verdict, if the data has a wrapper.
    Ended(Option<Checksum>),
}

#[derive(Clone, Default)]
pub(crate) struct Zlib {
    engine: Engine,
    phase: Phase,
    /// The write position in the window.
    position: usize,
    sum: u32,
    /// The output's length modulo 2^32, for the gzip trailer.
    size: u32,
    /// The last four bytes that the engine consumed.
    recent: u32,
    /// Bytes of a header or trailer. In the body of raw data, first bytes yet to be decoded.
    held: [u8; 8],
    held_len: usize,
}

const fn is_zlib(method: u8, flags: u8) -> bool {
    method % 16 == 8 && u16::from_be_bytes([method, flags]).is_multiple_of(31)
}

impl Zlib {
    pub(crate) fn verdict(&self) -> Option<Checksum> {
        match self.phase {
            Phase::Ended(verdict) => verdict,
            Phase::Body(Wrapper::Raw(_)) => None,
            _ => Some(Checksum::NotComputed),
        }
    }

    pub(crate) fn step(&mut self, call: &mut Call, memory: &mut [u8]) -> Stepped {
        let result = self.advance(call, memory);
        if matches!(result, Ok(Flow::Done) | Err(_)) && !matches!(self.phase, Phase::Ended(_)) {
            self.phase = Phase::Ended(self.verdict().map(|_| Checksum::Absent));
        }
        result
    }

    fn advance(&mut self, call: &mut Call, memory: &mut [u8]) -> Stepped {
        loop {
            let next = match self.phase {
                Phase::Start => self.choose(call)?,
                Phase::GzipHeader => match self.gather(call, 8) {
                    Some([8, flags @ 0..32, ..]) => Some(Phase::GzipFields { flags, skip: 0 }),
                    Some(_) => return Err(Cause::NotDeflate),
                    None => None,
                },
                Phase::GzipFields { flags, skip } => self.skip_field(call, flags, skip),
                Phase::Body(wrapper) => match self.inflate(call, memory, wrapper)? {
                    Flow::Done if matches!(wrapper, Wrapper::Zlib | Wrapper::Gzip) => {
                        Some(Phase::Trailer(wrapper))
                    }
                    flow => return Ok(flow),
                },
                Phase::Trailer(wrapper) => return self.check(call, wrapper),
                Phase::Ended(_) => return Ok(Flow::Done),
            };
            match next {
                Some(phase) => self.phase = phase,
                None => return call.starved(Err(Cause::Truncated)),
            }
        }
    }

    /// Collects `count` bytes, over as many calls as it takes, and pads them with zeros.
    fn gather(&mut self, call: &mut Call, count: usize) -> Option<[u8; 8]> {
        while let Some(place) = self.held.get_mut(self.held_len).filter(|_| self.held_len < count) {
            *place = call.byte()?;
            self.held_len += 1;
        }
        self.held_len = 0;
        Some(core::array::from_fn(|at| if at < count { self.held[at] } else { 0 }))
    }

    /// Reads two bytes, or up to four after a line end, and picks the wrapper. Strict mode takes a
    /// damaged wrapper for raw data, and names the damage if that fails.
    fn choose(&mut self, call: &mut Call) -> Result<Option<Phase>, Cause> {
        let line_end = |byte: u8| byte == b'\r' || byte == b'\n';
        let (damage, method, flags) = loop {
            match *self.held.get(..self.held_len).unwrap_or_default() {
                [a, b] if is_zlib(a, b) => break (None, a, b),
                [0x1f, 0x8b] => break (Some(Cause::GzipWrapper), 0, 0),
                [a, b] if a & 0x8f == 8 => break (Some(Cause::BadZlibHeader), a, b & !0x20),
                [a, _] if !line_end(a) => break (Some(Cause::NotDeflate), 0, 0),
                [_, .., a, b] if is_zlib(a, b) => break (Some(Cause::StrayLineEnd), a, b),
                [_, a, _] if !line_end(a) => break (Some(Cause::NotDeflate), 0, 0),
                [_, _, _, _, ..] => break (Some(Cause::NotDeflate), 0, 0),
                _ => {}
            }
            match (call.byte(), self.held.get_mut(self.held_len)) {
                (Some(byte), Some(place)) => (*place, self.held_len) = (byte, self.held_len + 1),
                _ if !call.last => return Ok(None),
                _ if self.held_len == 0 => return Ok(Some(Phase::Ended(None))),
                _ => break (Some(Cause::NotDeflate), 0, 0),
            }
        };
        match damage {
            Some(cause) if cause == Cause::NotDeflate || !call.lenient => {
                return Ok(Some(Phase::Body(Wrapper::Raw(cause))));
            }
            Some(cause) => call.tolerate(cause)?,
            None => {}
        }
        self.held_len = 0;
        if damage == Some(Cause::GzipWrapper) {
            return Ok(Some(Phase::GzipHeader));
        } else if flags & 0x20 != 0 {
            return Err(Cause::PresetDictionary);
        } else if method >> 4 > 7 {
            call.tolerate(Cause::BadZlibHeader)?;
        }
        self.sum = 1;
        Ok(Some(Phase::Body(Wrapper::Zlib)))
    }

    /// Steps over one byte, or one length, of the gzip header's optional fields.
    fn skip_field(&mut self, call: &mut Call, flags: u8, skip: u16) -> Option<Phase> {
        let (done, skip) = if skip > 0 {
            call.byte().map(|_| (0, skip - 1))?
        } else if flags & EXTRA != 0 {
            self.gather(call, 2).map(|[low, high, ..]| (EXTRA, u16::from_le_bytes([low, high])))?
        } else if let Some(text) = [NAME, COMMENT].into_iter().find(|text| flags & text != 0) {
            (if call.byte()? == 0 { text } else { 0 }, 0)
        } else if flags & HEADER_CRC != 0 {
            (HEADER_CRC, 2)
        } else {
            return Some(Phase::Body(Wrapper::Gzip));
        };
        call.work += 2 * work::SKIP;
        Some(Phase::GzipFields { flags: flags & !done, skip })
    }

    fn inflate(&mut self, call: &mut Call, memory: &mut [u8], wrapper: Wrapper) -> Stepped {
        let (window, tables) = memory.split_last_chunk_mut().ok_or(Cause::MemoryTooSmall)?;
        let mut out = Output::new(window.first_chunk_mut(), self.position, call.room);
        // The bytes that chose the wrapper begin raw data, so they go to the engine first.
        let (held, replay, start) = (self.held, self.held_len > 0, out.at);
        let mut input = held.get(..self.held_len).filter(|_| replay).unwrap_or(call.input);
        let result = self.engine.run(&mut input, &mut out, tables);
        if replay {
            self.held_len = copy(&mut self.held, input);
        } else {
            let last_four = call.take(call.input.len() - input.len()).iter().rev().take(4);
            self.recent =
                last_four.rfold(self.recent, |recent, &byte| recent << 8 | u32::from(byte));
        }
        (self.position, call.output, call.work) = (out.at, start..out.at, call.work + out.work);

        let output = out.window.and_then(|window| window.get(start..out.at)).unwrap_or_default();
        match wrapper {
            Wrapper::Zlib if !call.count_only => self.sum = adler32(self.sum, output),
            Wrapper::Gzip if !call.count_only => self.sum = crc32(self.sum, output),
            _ => {}
        }
        self.size = self.size.wrapping_add(call.output.len() as u32);
        // A flush is an empty stored block. Data that stops after any other block was cut there.
        let flushed = self.recent == 0x0000_ffff && self.engine.between_blocks();
        let result = match result {
            Ok(Flow::NeedsInput) if replay => Ok(Flow::Paused),
            Ok(Flow::NeedsInput) if call.last && flushed => Err(Cause::NoFinalBlock),
            Ok(Flow::NeedsInput) if call.last => Err(Cause::Truncated),
            other => other,
        };
        result.map_err(|cause| if let Wrapper::Raw(damage) = wrapper { damage } else { cause })
    }

    fn check(&mut self, call: &mut Call, wrapper: Wrapper) -> Stepped {
        let (sum, size) = (u64::from(self.sum), u64::from(self.size));
        let (length, expected) = match wrapper {
            Wrapper::Gzip => (8, (size << 32 | sum).to_le_bytes()),
            _ => (4, (sum << 32).to_be_bytes()),
        };
        let Some(trailer) = self.gather(call, length) else {
            return call.starved(Err(Cause::ChecksumMissing));
        };
        let (verdict, result) = match trailer == expected {
            _ if call.count_only => (Checksum::NotComputed, Ok(Flow::Done)),
            true => (Checksum::Verified, Ok(Flow::Done)),
            false => (Checksum::Failed, Err(Cause::ChecksumWrong)),
        };
        self.phase = Phase::Ended(Some(verdict));
        result
    }

    pub(crate) fn save(&self, memory: &[u8], point: &mut [u8; CHECKPOINT_BYTES]) -> Option<()> {
        let (window, tables) = memory.split_last_chunk()?;
        let history = window.get(self.position.saturating_sub(HISTORY)..self.position)?;
        let (length, rest) = point.split_first_chunk_mut()?;
        let (state, rest) = rest.split_first_chunk_mut()?;
        (matches!(self.phase, Phase::Body(_)) && self.held_len == 0).then_some(())?;
        self.engine.save(tables, state)?;
        *length = (copy(rest, history) as u16).to_le_bytes();
        Some(())
    }

    pub(crate) fn load(&mut self, memory: &mut [u8], point: &[u8; CHECKPOINT_BYTES]) -> Option<()> {
        let (window, tables) = memory.split_last_chunk_mut()?;
        let (length, rest) = point.split_first_chunk()?;
        let (state, rest) = rest.split_first_chunk()?;
        self.position = copy(window, rest.get(..u16::from_le_bytes(*length).into())?);
        self.phase = Phase::Body(Wrapper::Resumed);
        self.engine.load(tables, state)
    }
}
