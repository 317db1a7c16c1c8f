//! Finds the end of one inline image.
//!
//! The image makes claims: its first filter ends somewhere, its size gives a length, and so does
//! `/L`. A claim holds if `EI` follows it. They are tried in that order, and of several sizes the
//! shortest first. If none holds, the data is searched for an `EI` that content follows.

use super::data::{self, Chain, Data, Spare};
use super::header::{FILTER, LENGTH, PARAMETERS};
use super::lexer::{Lexer, Token};
use crate::Value;
use crate::measure::image::Meter;
use crate::measure::image::dictionary::{count, has_unknown_components, shape, values};
use crate::measure::image::window::Window;
use crate::read::syntax::{is_regular, is_space};
use pdfbound::{Budget, Error};
use std::cmp::Reverse;
use std::ops::Range;

/// How far the scanner can go back after a claim has failed.
const HELD: u64 = 1 << 20;
/// How many bytes after a claim, or after an `EI`, are looked at.
const LOOKAHEAD: usize = 128;
/// The work of judging an `EI` that the search has found.
const CANDIDATE_WORK: u64 = 256;

/// The operators of ISO 32000-1, annex A, that can follow an image.
const OPERATORS: &str = "b B b* B* BDC BI BMC BT BX c cm CS cs d d0 d1 Do DP EMC ET EX f F f* G g \
    gs h i j J K k l m M MP n q Q re RG rg ri s S SC sc SCN scn sh T* Tc Td TD Tf Tj TJ TL Tm Tr \
    Ts Tw Tz v w W W* y ' \"";

/// What showed where an inline image ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Its first filter ended, and `EI` followed.
    Filter,
    /// `EI` followed as many bytes as its size calls for.
    Size,
    /// `EI` followed as many bytes as its `/L` or `/Length` gives.
    Length,
    /// None of these held, and it ends at the first `EI` that content follows.
    Search,
    /// As `Search`, but a false claim led more than 1 MiB on, and only the last MiB of that was
    /// searched. The image may have taken in operations that follow it.
    LateSearch,
    /// It has no end, and takes in the rest of the content.
    Missing,
}

impl Ending {
    /// Whether content after the image may have been taken for its data.
    pub fn may_lose_content(self) -> bool {
        matches!(self, Self::LateSearch | Self::Missing)
    }
}

pub(super) struct End {
    pub(super) data: Range<u64>,
    /// The offset after `EI`.
    pub(super) offset: u64,
    pub(super) ending: Ending,
}

#[derive(Clone, Copy)]
struct Claim {
    offset: u64,
    ending: Ending,
}

enum Phase {
    /// Just after `ID`.
    Start,
    Filter(Box<Data>),
    Claims,
    Search {
        offset: u64,
        ending: Ending,
    },
}

pub(super) struct EndFinder {
    phase: Phase,
    /// The offset of the data.
    start: u64,
    /// The claims that are left, with the next one last.
    claims: Vec<Claim>,
    /// The offset before which nothing will be read again.
    pub(super) keep: u64,
    /// If there is a limit on images, the whole chain is followed and measured.
    max_image: Option<u64>,
    /// What that has shown: its price in bytes of pixels, and why its size is in doubt.
    pub(super) price: u64,
    pub(super) doubt: Option<&'static str>,
}

impl EndFinder {
    /// `offset` is the end of `ID`.
    pub(super) fn new(offset: u64, max_image: Option<u64>) -> Self {
        Self {
            phase: Phase::Start,
            start: offset,
            claims: Vec::new(),
            keep: offset,
            max_image,
            price: 0,
            doubt: None,
        }
    }

    /// The meter of the codec that is reading the data.
    pub(super) fn meter(&self) -> Option<&Meter> {
        if let Phase::Filter(data) = &self.phase { data.meter() } else { None }
    }

    /// Reads what is new in `window`, which ends the content if `last`. `None` if it needs more.
    pub(super) fn advance(
        &mut self,
        dictionary: &Value,
        window: &Window,
        last: bool,
        spare: &mut Spare,
        budget: &Budget<'_>,
    ) -> Result<Option<End>, Error> {
        loop {
            match &mut self.phase {
                Phase::Start if window.from(self.start).len() < 2 && !last => return Ok(None),
                Phase::Start => self.phase = self.begin(dictionary, window, spare, budget)?,
                Phase::Filter(data) => {
                    data.advance(window, window.end(), last, budget)?;
                    let offset = data.offset;
                    if !data.has_ended() {
                        // A fax is known to have ended only some bytes later.
                        self.reach(offset.saturating_sub(LOOKAHEAD as u64));
                        return Ok(None);
                    }
                    self.price = data.price();
                    self.doubt = data.meter().and_then(Meter::doubt);
                    data.recycle(spare);
                    self.claims.push(Claim { offset, ending: Ending::Filter });
                    self.phase = Phase::Claims;
                }
                Phase::Claims => {
                    let Some(&claim) = self.claims.last() else {
                        let is_late = self.keep > self.start;
                        let ending = if is_late { Ending::LateSearch } else { Ending::Search };
                        self.phase = Phase::Search { offset: self.keep.max(self.start), ending };
                        continue;
                    };
                    self.reach(claim.offset.min(window.end()));
                    if claim.offset >= self.keep {
                        let after = window.from(claim.offset);
                        if after.len() < LOOKAHEAD && !last {
                            return Ok(None);
                        } else if let Some(len) = space_and_keyword(after) {
                            return Ok(Some(self.confirmed(claim, claim.offset + len as u64)));
                        }
                    }
                    self.claims.pop();
                }
                &mut Phase::Search { offset, ending } => {
                    return self.search(window, offset, ending, last, budget);
                }
            }
        }
    }

    fn begin(
        &mut self,
        dictionary: &Value,
        window: &Window,
        spare: &mut Spare,
        budget: &Budget<'_>,
    ) -> Result<Phase, Error> {
        let keyword_end = self.start;
        self.start = data::start(keyword_end, window.from(keyword_end));
        let last = |key| values(dictionary, key).last().unwrap_or(&Value::Null);
        let chain = Chain::new(last(FILTER), last(PARAMETERS));
        let mut claim = |len: u64, ending: Ending| {
            // The LF of a CR LF may be the first byte of the data.
            for start in (keyword_end + 1).min(self.start)..=self.start {
                let new = Claim { offset: start.saturating_add(len), ending };
                let order = |claim: &Claim| (claim.ending == Ending::Size, Reverse(claim.offset));
                let place = self.claims.partition_point(|claim| order(claim) <= order(&new));
                self.claims.insert(place, new);
            }
        };
        if let Some(len) = count(last(LENGTH)) {
            claim(len, Ending::Length);
        }
        let mut shape = shape(dictionary, None);
        if chain.is_empty() && shape.bytes() > 0 {
            let fewest = if has_unknown_components(dictionary) { 1 } else { shape.components };
            for components in fewest..=shape.components {
                shape.components = components;
                claim(shape.bytes(), Ending::Size);
            }
        }
        if chain.is_empty() {
            return Ok(Phase::Claims);
        }
        let data = match self.max_image {
            Some(limit) => Data::measured(dictionary, chain, limit, self.start, spare, budget)?,
            None => Data::to_its_end(chain, self.start, spare, budget)?,
        };
        Ok(data.map_or(Phase::Claims, |data| Phase::Filter(Box::new(data))))
    }

    /// The end of an image whose `EI` ends at `offset`. Pixels can look like white space, so the
    /// data goes on to the longest claim that leaves some before `EI`.
    fn confirmed(&self, claim: Claim, offset: u64) -> End {
        let alike = self.claims.iter().filter(|other| other.ending == claim.ending);
        let longest = alike.map(|other| other.offset).filter(|&end| end < offset - 2).max();
        self.end(longest.unwrap_or(claim.offset), offset, claim.ending)
    }

    /// Notes that the data has been followed as far as `offset`.
    fn reach(&mut self, offset: u64) {
        self.keep = self.keep.max(offset.saturating_sub(HELD));
    }

    fn search(
        &mut self,
        window: &Window,
        mut offset: u64,
        ending: Ending,
        last: bool,
        budget: &Budget<'_>,
    ) -> Result<Option<End>, Error> {
        loop {
            let rest = window.from(offset);
            let found = (0..rest.len()).find(|&at| {
                rest[at] == b'E'
                    && rest.get(at + 1).is_none_or(|&second| second == b'I')
                    && rest.get(at + 2).is_none_or(|&third| !is_regular(third))
            });
            let passed = found.unwrap_or(rest.len());
            budget.charge_work(2 * passed as u64)?;
            offset += passed as u64;
            let follows_space = offset <= self.start.max(self.keep)
                || window.from(offset - 1).first().is_some_and(|&byte| is_space(byte));
            let rest = &rest[passed..];
            if rest.len() < 2 + LOOKAHEAD && !last {
                self.keep = self.keep.max(offset.saturating_sub(1));
                self.phase = Phase::Search { offset, ending };
                return Ok(None);
            } else if rest.len() < 2 {
                return Ok(Some(self.end(window.end(), window.end(), Ending::Missing)));
            }
            budget.charge_work(CANDIDATE_WORK)?;
            if looks_like_content(&rest[2..rest.len().min(2 + LOOKAHEAD)], follows_space) {
                return Ok(Some(self.end(offset, offset + 2, ending)));
            }
            offset += 2;
        }
    }

    fn end(&self, data_end: u64, offset: u64, ending: Ending) -> End {
        End { data: self.start.min(data_end)..data_end, offset, ending }
    }
}

/// The length of the white space and `EI` that `bytes` start with.
fn space_and_keyword(bytes: &[u8]) -> Option<usize> {
    let bytes = &bytes[..bytes.len().min(LOOKAHEAD)];
    let spaces = bytes.iter().position(|&byte| !is_space(byte))?;
    bytes[spaces..].starts_with(b"EI").then_some(spaces + 2)
}

/// Whether the bytes after an `EI` lead to a known operator. If the `EI` follows white space, it is
/// enough that they are all text.
fn looks_like_content(after: &[u8], follows_space: bool) -> bool {
    if follows_space && after.iter().all(|&byte| byte.is_ascii_graphic() || is_space(byte)) {
        return true;
    }
    let (mut lexer, mut rest) = (Lexer::new(0), after);
    let is_end = after.len() < LOOKAHEAD;
    while let Some(token) = lexer.next(&mut rest).or_else(|| lexer.finish().filter(|_| is_end)) {
        match token {
            Token::Word => {
                return OPERATORS.split(' ').any(|known| known.as_bytes() == lexer.text());
            }
            Token::Stray => return false,
            _ => {}
        }
    }
    after.iter().all(|&byte| is_space(byte))
}
