//! Counts a content stream's operations and operands, and finds its inline images.

use super::data::Spare;
use super::ending::{EndFinder, Ending};
use super::header::{Header, Progress};
use super::lexer::{Lexer, Token};
use crate::Value;
use crate::measure::image::window::Window;
use pdfbound::streams::CHUNK_BYTES;
use pdfbound::{Budget, Error};
use std::fmt;
use std::ops::Range;

/// The longest operand whose text a listener gets.
const MAX_HEARD: u64 = 64 << 10;

/// What the scanner has found. Events come in the order of the content, and every token is in one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event<'a> {
    /// An operator and its operands.
    Operation {
        /// The operator, up to its 48th byte. It is empty for operands that an inline image or the
        /// end of the content follows.
        operator: &'a [u8],
        /// The rest.
        operation: &'a Operation,
    },
    /// An inline image.
    Image(&'a InlineImage),
}

/// The measures of one operation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operation {
    /// The offset after the operator. The content may be cut there.
    pub end: u64,
    /// Operands. An array or a dictionary is one.
    pub operands: u64,
    /// What the arrays and dictionaries hold, at every depth. Keys count.
    pub items: u64,
    /// How many of the operands and items are arrays or dictionaries.
    pub containers: u64,
    /// The bytes of strings and names as they are written, with their delimiters, and of the
    /// operator. No parser makes more of them.
    pub bytes: u64,
    /// The deepest nesting of arrays and dictionaries.
    pub depth: u64,
}

/// An inline image, and where it lies.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InlineImage {
    /// From the `B` of `BI` to after `EI`.
    pub range: Range<u64>,
    /// The encoded data. After a search it includes the white space before `EI`.
    pub data: Range<u64>,
    /// The entries for size, colour space, mask, filters, parameters and length, under their keys
    /// as written. Strings are empty. [`Meter`](crate::measure::image::Meter) can price it.
    pub dictionary: Value,
    /// What showed where the image ends.
    pub ending: Ending,
}

/// A name or a string among an operation's operands, at any depth.
pub(crate) struct Operand<'a> {
    pub(crate) token: Token,
    /// Its length as it is written, with its delimiters.
    pub(crate) len: u64,
    /// Those bytes, unless they are more than [`MAX_HEARD`].
    pub(crate) text: Option<&'a [u8]>,
}

/// What a scanner reports to.
pub(crate) trait Listener {
    /// What it charges for each byte that is cut into tokens.
    const BYTE_WORK: u64;

    /// Hears of an operand, before the event that it is part of.
    fn operand(&mut self, operand: Operand<'_>);

    fn event(&mut self, event: Event<'_>);
}

/// A caller that hears only of events.
struct Events<F>(F);

impl<F: FnMut(Event<'_>)> Listener for Events<F> {
    /// It is the most that lets content as long as the byte limit pass.
    const BYTE_WORK: u64 = 2;

    fn operand(&mut self, _: Operand<'_>) {}

    fn event(&mut self, event: Event<'_>) {
        (self.0)(event);
    }
}

enum Place {
    Operands,
    /// After a `BI` at `start`. Its tokens count as operands until `ID` shows that they are none.
    Header {
        start: u64,
        header: Header,
    },
    Data {
        start: u64,
        dictionary: Value,
        finder: EndFinder,
    },
}

/// Scans content that is pushed in pieces of any size. Where a page has several streams, push them
/// in order with a line feed between them.
///
/// It holds at most 5 MiB, and under 300 KiB for content without inline images. It charges two
/// units of work a byte, and the output of each image's first filter, which it runs to find the
/// end. Damage is never an error, and an error is final.
pub struct Scanner {
    window: Window,
    lexer: Lexer,
    place: Place,
    operation: Operation,
    /// The arrays and dictionaries that are open.
    depth: u64,
    spare: Spare,
    /// Work that is not yet charged.
    work: u64,
    failure: Option<Error>,
}

impl Scanner {
    /// A scanner at the start of a page's content.
    pub fn new() -> Self {
        Self {
            window: Window::default(),
            lexer: Lexer::new(0),
            place: Place::Operands,
            operation: Operation::default(),
            depth: 0,
            spare: None,
            work: 0,
            failure: None,
        }
    }

    /// Takes the next piece. An event may come only with a later piece, or with `finish`.
    pub fn feed(
        &mut self,
        chunk: &[u8],
        budget: &Budget<'_>,
        on_event: &mut impl FnMut(Event<'_>),
    ) -> Result<(), Error> {
        self.feed_to(chunk, budget, &mut Events(on_event))
    }

    /// Ends the content, and gives the events that are left.
    pub fn finish(
        self,
        budget: &Budget<'_>,
        on_event: &mut impl FnMut(Event<'_>),
    ) -> Result<(), Error> {
        self.finish_to(budget, &mut Events(on_event))
    }

    /// Whether every byte so far has been reported, so that a new scanner would do as well.
    pub(crate) fn is_at_rest(&self) -> bool {
        let is_outside = matches!(self.place, Place::Operands) && self.lexer.is_between();
        is_outside && self.operation.operands == 0
    }

    pub(crate) fn feed_to(
        &mut self,
        chunk: &[u8],
        budget: &Budget<'_>,
        listener: &mut impl Listener,
    ) -> Result<(), Error> {
        for piece in chunk.chunks(CHUNK_BYTES) {
            if self.failure.is_some() {
                break;
            }
            let keep = match &self.place {
                Place::Data { finder, .. } => finder.keep,
                Place::Operands | Place::Header { .. } => {
                    self.lexer.start.max(self.lexer.offset.saturating_sub(MAX_HEARD))
                }
            };
            self.window.push(piece, keep);
            self.failure = self.run(false, budget, listener).err();
        }
        self.failure.map_or(Ok(()), Err)
    }

    pub(crate) fn finish_to(
        mut self,
        budget: &Budget<'_>,
        listener: &mut impl Listener,
    ) -> Result<(), Error> {
        self.failure.map_or(Ok(()), Err)?;
        self.run(true, budget, listener)?;
        self.end_bare_operands(self.window.end(), listener);
        Ok(())
    }

    fn run<L: Listener>(
        &mut self,
        last: bool,
        budget: &Budget<'_>,
        listener: &mut L,
    ) -> Result<(), Error> {
        loop {
            if let Place::Data { start, dictionary, finder } = &mut self.place {
                let end =
                    finder.advance(dictionary, &self.window, last, &mut self.spare, budget)?;
                let Some(end) = end else { return budget.check() };
                listener.event(Event::Image(&InlineImage {
                    range: *start..end.offset,
                    data: end.data,
                    dictionary: std::mem::take(dictionary),
                    ending: end.ending,
                }));
                self.lexer = Lexer::new(end.offset);
                self.place = Place::Operands;
            }
            let from = self.lexer.offset;
            self.read_tokens(last, listener);
            let work = std::mem::take(&mut self.work) + (self.lexer.offset - from) * L::BYTE_WORK;
            budget.charge_work(work)?;
            if !matches!(self.place, Place::Data { .. }) {
                return Ok(());
            }
        }
    }

    /// Reads to the end of the window, or to the next image's data.
    fn read_tokens(&mut self, last: bool, listener: &mut impl Listener) {
        let window = std::mem::take(&mut self.window);
        let mut input = window.from(self.lexer.offset);
        while !matches!(self.place, Place::Data { .. }) {
            let token = match self.lexer.next(&mut input) {
                None if last => self.lexer.finish(),
                token => token,
            };
            let Some(token) = token else { break };
            if self.lexer.in_header {
                self.header_token(token, listener);
                continue;
            }
            if matches!(token, Token::Name | Token::String) {
                let (Lexer { start, offset, .. }, len) = (&self.lexer, self.lexer.len());
                let text = (len <= MAX_HEARD).then(|| window.between(*start, *offset));
                listener.operand(Operand { token, len, text });
            }
            self.token(token, listener);
        }
        self.window = window;
    }

    #[inline]
    fn token(&mut self, token: Token, listener: &mut impl Listener) {
        if token != Token::Word {
            return self.count(token);
        }
        match self.lexer.text() {
            // Parsers read a reference in an array or a dictionary, and go on.
            b"R" if self.depth > 0 => self.count(token),
            b"BI" => {
                self.end_bare_operands(self.lexer.start, listener);
                self.count(token);
                self.place = Place::Header { start: self.lexer.start, header: Header::default() };
                self.lexer.in_header = true;
            }
            operator => {
                self.operation.end = self.lexer.offset;
                self.operation.bytes += self.lexer.len();
                listener.event(Event::Operation { operator, operation: &self.operation });
                self.operation = Operation::default();
                self.depth = 0;
            }
        }
    }

    fn header_token(&mut self, token: Token, listener: &mut impl Listener) {
        let Place::Header { start, header } = &mut self.place else { return };
        match header.push(token, &self.lexer, &mut self.work) {
            Progress::Open => self.count(token),
            Progress::Failed => {
                self.place = Place::Operands;
                self.lexer.in_header = false;
                self.token(token, listener);
            }
            Progress::Complete => {
                let dictionary = std::mem::take(header).into_dictionary();
                let finder = EndFinder::new(self.lexer.offset);
                self.place = Place::Data { start: *start, dictionary, finder };
                self.operation = Operation::default();
                self.depth = 0;
            }
        }
    }

    #[inline]
    fn count(&mut self, token: Token) {
        if token == Token::Close && self.depth > 0 {
            self.depth -= 1;
            return;
        } else if self.depth == 0 {
            self.operation.operands += 1;
        } else {
            self.operation.items += 1;
        }
        match token {
            Token::Name | Token::String | Token::Word => self.operation.bytes += self.lexer.len(),
            Token::OpenArray | Token::OpenDictionary => {
                self.depth += 1;
                self.operation.containers += 1;
                self.operation.depth = self.operation.depth.max(self.depth);
            }
            Token::Number | Token::Constant | Token::Close | Token::Stray => {}
        }
    }

    /// Reports operands that no operator follows.
    fn end_bare_operands(&mut self, end: u64, listener: &mut impl Listener) {
        let operation = Operation { end, ..std::mem::take(&mut self.operation) };
        if operation.operands > 0 {
            listener.event(Event::Operation { operator: b"", operation: &operation });
        }
        self.depth = 0;
    }
}

impl Default for Scanner {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Scanner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Scanner({} bytes)", self.window.end())
    }
}
