//! Looks for operations in bytes that we take for a string, a comment or an image's data.
//!
//! Parsers differ on where an inline image ends, and on a few other points of syntax. One that does not
//! keep step with us reads such bytes as content. That is harmless unless they use a resource or begin
//! an image, so this looks for those two. It knows nothing of strings, and so is never out of step.

use crate::read::syntax::{is_regular, is_space, is_space_to_some};

/// The operators that draw or load what they name.
pub(crate) const USING_OPERATORS: [&[u8]; 6] = [b"Do", b"gs", b"scn", b"SCN", b"Tf", b"sh"];
/// The bytes kept of a token. A name has at most 127.
const KEPT: usize = 3 * 127;
/// A longer word is noise, and ends what seemed to be an image's dictionary.
const MAX_STRAY_WORD: usize = 16;

/// How far another parser may be out of step. It only rises, through all the parts of some content.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Drift {
    /// All parsers read the same tokens.
    #[default]
    None,
    /// There has been an inline image, and a parser that misses its end goes on from the next `EI`.
    AtNextEnd,
    /// Some parser may go on from anywhere.
    Possible,
    /// Some parser does.
    Certain,
}

/// How much of an inline image's dictionary has been seen.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum ImageSoFar {
    #[default]
    Nothing,
    Begun,
    Described,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Named {
    #[default]
    Nothing,
    Unknown,
    Resource,
}

#[derive(Default)]
pub(super) struct Lookout {
    pub(super) drift: Drift,
    /// Whether it has seen a resource used, or an image begun.
    pub(super) has_found: bool,
    /// Whether it has seen a use of a name that stands for nothing.
    pub(super) has_near_miss: bool,
    token: Vec<u8>,
    is_name: bool,
    in_comment: bool,
    /// What has been named since the last operator.
    named: Named,
    image: ImageSoFar,
    last_byte: u8,
}

impl Lookout {
    pub(super) fn new(drift: Drift) -> Self {
        Self { drift, ..Self::default() }
    }

    pub(super) fn raise(&mut self, drift: Drift) {
        self.drift = self.drift.max(drift);
    }

    /// Takes a piece of a string or a comment, which matters only to a parser that is out of step.
    pub(super) fn text(&mut self, bytes: &[u8], is_resource: &mut impl FnMut(&[u8]) -> bool) {
        self.find_end(bytes);
        if self.drift >= Drift::Possible {
            self.read(bytes, is_resource);
        }
    }

    /// Takes a piece of an image's data, which a parser that rejects the image reads as content.
    pub(super) fn data(&mut self, bytes: &[u8], is_resource: &mut impl FnMut(&[u8]) -> bool) {
        self.find_end(bytes);
        self.read(bytes, is_resource);
    }

    /// Ends a run of such pieces.
    pub(super) fn end(&mut self, is_resource: &mut impl FnMut(&[u8]) -> bool) {
        self.end_token(b'\n', is_resource);
        self.named = Named::Nothing;
        self.image = ImageSoFar::Nothing;
        self.last_byte = 0;
    }

    fn find_end(&mut self, bytes: &[u8]) {
        if self.drift == Drift::AtNextEnd {
            let before = |at: usize| at.checked_sub(1).map_or(self.last_byte, |at| bytes[at]);
            if memchr::memchr_iter(b'I', bytes).any(|at| before(at) == b'E') {
                self.raise(Drift::Possible);
            }
            self.last_byte = bytes.last().copied().unwrap_or(self.last_byte);
        }
    }

    fn read(&mut self, mut bytes: &[u8], is_resource: &mut impl FnMut(&[u8]) -> bool) {
        while !self.has_found {
            if self.is_idle() {
                bytes = &bytes[memchr::memchr3(b'/', b'B', b'E', bytes).unwrap_or(bytes.len())..];
            }
            let ends = |&byte: &u8| !is_regular(byte) || is_space_to_some(byte);
            let len = bytes.iter().position(ends).unwrap_or(bytes.len());
            self.token.extend_from_slice(&bytes[..len.min(KEPT - self.token.len())]);
            let Some((&delimiter, rest)) = bytes[len..].split_first() else { return };
            self.end_token(delimiter, is_resource);
            bytes = rest;
        }
    }

    fn is_idle(&self) -> bool {
        let is_waiting = self.named != Named::Nothing || self.image != ImageSoFar::Nothing;
        self.token.is_empty() && !self.is_name && !is_waiting
    }

    fn end_token(&mut self, delimiter: u8, is_resource: &mut impl FnMut(&[u8]) -> bool) {
        if self.is_name {
            let named = if is_resource(&self.token) { Named::Resource } else { Named::Unknown };
            self.named = self.named.max(named);
            let describes = matches!(&self.token[..], b"W" | b"Width" | b"F" | b"Filter");
            if self.image == ImageSoFar::Begun && (describes || self.token.contains(&b'#')) {
                self.image = ImageSoFar::Described;
            }
        } else {
            self.end_word(delimiter);
        }
        self.token.clear();
        self.is_name = delimiter == b'/';
        self.in_comment = delimiter == b'%' || (self.in_comment && !b"\r\n".contains(&delimiter));
    }

    fn end_word(&mut self, delimiter: u8) {
        let digits = self.token.iter().take_while(|byte| b"0123456789+-.".contains(byte)).count();
        let word = &self.token[digits..];
        if word.is_empty() {
            return;
        }
        if USING_OPERATORS.iter().any(|known| word.starts_with(known)) {
            self.has_found |= self.named == Named::Resource;
            self.has_near_miss |= self.named == Named::Unknown;
        }
        self.has_found |= self.image == ImageSoFar::Described && word.starts_with(b"ID");
        let is_noise = word.len() > MAX_STRAY_WORD || !word.is_ascii();
        if word.ends_with(b"BI") {
            self.image = self.image.max(ImageSoFar::Begun);
        } else if is_noise && !self.in_comment {
            self.image = ImageSoFar::Nothing;
        }
        if !self.in_comment {
            self.named = Named::Nothing;
        }
        if word.ends_with(b"EI") && is_space(delimiter) {
            self.raise(Drift::Certain);
        }
    }
}
