//! Counts a content stream's operations and operands, and finds its inline images.

use super::data::Spare;
use super::ending::{End, EndFinder, Ending};
use super::header::{Header, Progress};
use super::lexer::{Lexer, Token};
use super::lookout::Drift;
use super::watch::{Passed, Tail, Watch};
use crate::Value;
use crate::measure::image::Meter;
use crate::measure::image::dictionary::has_unknown_components;
use crate::measure::image::window::Window;
use pdfbound::streams::CHUNK_BYTES;
use pdfbound::{Budget, Error};
use std::fmt;
use std::ops::Range;

/// The longest operand whose text a listener gets.
const MAX_HEARD: u64 = 64 << 10;
/// The work of holding an inline image to the limit, and to the rules for its dictionary.
const IMAGE_WORK: u64 = 448;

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
    /// What decoding its data costs in bytes of pixels, as far as the scanner has measured that.
    pub(crate) price: u64,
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

    /// Whether `name`, as it is written, stands for something that can be drawn.
    fn is_resource(&mut self, _name: &[u8]) -> bool {
        false
    }

    /// Hears of bytes that are no tokens to us, and that another parser reads as content.
    fn exposed(&mut self, _bytes: u64) {}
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
    watch: Option<Watch>,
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
            watch: None,
        }
    }

    /// A scanner that holds each image to `max_image`, charges all its filters, and stops at a
    /// [doubt](Self::doubt). `drift` is that of the parts before this one.
    pub(crate) fn exact(max_image: u64, drift: Drift) -> Self {
        Self { watch: Some(Watch::new(max_image, drift)), ..Self::new() }
    }

    /// The first thing that parsers read in different ways.
    pub(crate) fn doubt(&self) -> Option<&'static str> {
        self.watch.as_ref()?.doubt
    }

    /// Notes that some parser may be out of step from here on.
    pub(crate) fn allow_for_drift(&mut self) {
        let Some(watch) = &mut self.watch else { return };
        if watch.lookout.drift == Drift::None {
            watch.shown = self.window.end();
        }
        watch.lookout.raise(Drift::Possible);
    }

    /// Whether it would have had a doubt with other resources.
    pub(crate) fn has_near_miss(&self) -> bool {
        self.watch.as_ref().is_some_and(|watch| watch.lookout.has_near_miss)
    }

    pub(crate) fn drift(&self) -> Drift {
        self.watch.as_ref().map_or(Drift::None, |watch| watch.lookout.drift)
    }

    /// One of its failures, with the size of the image that it lies in.
    pub(crate) fn explain(&self, error: Error) -> crate::Error {
        let Place::Data { dictionary, finder, .. } = &self.place else { return error.into() };
        let declared = Meter::new(dictionary, None, &Value::Null, u64::MAX);
        finder.meter().or(declared.as_ref()).map_or(error.into(), |meter| meter.explain(error))
    }

    /// Ends one of a page's streams.
    pub(crate) fn end_part(
        &mut self,
        budget: &Budget<'_>,
        listener: &mut impl Listener,
    ) -> Result<Tail, Error> {
        let tail = if self.lexer.is_in_name() {
            Tail::Name
        } else if self.lexer.is_in_word() {
            Tail::of_word(self.lexer.text())
        } else {
            Tail::Closed
        };
        let is_in_comment = self.lexer.is_in_comment();
        let begins_image = self.lexer.is_in_word() && self.lexer.text() == b"BI";
        if let Some(watch) = &mut self.watch {
            if begins_image || !matches!(self.place, Place::Operands) {
                watch.joints.push_back(self.window.end());
            } else if is_in_comment {
                // To most parsers the comment goes on into the next part.
                watch.lookout.raise(Drift::Certain);
                watch.shown = self.window.end();
            }
        }
        self.feed_to(b"\n", budget, listener).map(|()| tail)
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
        mut self,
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
            if self.failure.is_some() || self.doubt().is_some() {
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
        &mut self,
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
        while self.doubt().is_none() {
            if let Place::Data { dictionary, finder, .. } = &mut self.place {
                let end =
                    finder.advance(dictionary, &self.window, last, &mut self.spare, budget)?;
                if let Some(watch) = &mut self.watch {
                    let until = end.as_ref().map_or(finder.keep, |end| end.data.end);
                    budget.charge_work(watch.show(&self.window, until, Passed::Data, listener))?;
                }
                let Some(end) = end else { break };
                self.end_image(end, listener);
            }
            let from = self.lexer.offset;
            self.read_tokens(last, listener);
            let work = std::mem::take(&mut self.work) + (self.lexer.offset - from) * L::BYTE_WORK;
            budget.charge_work(work)?;
            let Place::Data { dictionary, .. } = &self.place else { break };
            let Some(watch) = &self.watch else { continue };
            self.work += IMAGE_WORK;
            if let Some(mut meter) = Meter::new(dictionary, None, &Value::Null, watch.max_image) {
                meter.finish(budget)?;
            }
        }
        budget.check()
    }

    fn end_image(&mut self, end: End, listener: &mut impl Listener) {
        let place = std::mem::replace(&mut self.place, Place::Operands);
        let Place::Data { start, dictionary, finder } = place else { return };
        if let Some(watch) = &mut self.watch {
            watch.skip(end.offset, listener);
            if let Some(doubt) = finder.doubt {
                watch.refuse(doubt);
            } else if end.ending == Ending::LateSearch {
                watch.refuse("an inline image has no clear end");
            } else if watch.has_joint(start, end.data.end.saturating_sub(1)) {
                watch.refuse("an inline image goes on into the page's next stream");
            } else if !matches!(end.ending, Ending::Filter | Ending::Size)
                || has_unknown_components(&dictionary)
            {
                watch.lookout.raise(Drift::Possible);
            }
        }
        let End { data, offset, ending } = end;
        let price = finder.price;
        let image = InlineImage { range: start..offset, data, dictionary, ending, price };
        listener.event(Event::Image(&image));
        self.lexer = Lexer::new(offset);
    }

    /// Reads to the end of the window, or to the next image's data.
    fn read_tokens(&mut self, last: bool, listener: &mut impl Listener) {
        let window = std::mem::take(&mut self.window);
        let mut input = window.from(self.lexer.offset);
        let mut drifts = self.drift() > Drift::None;
        while !matches!(self.place, Place::Data { .. }) {
            if !drifts && !self.lexer.in_header && self.lexer.is_between() {
                let numbers = self.lexer.numbers(&mut input);
                self.count_plain(numbers);
            }
            let token = match self.lexer.next(&mut input) {
                None if last => self.lexer.finish(),
                token => token,
            };
            drifts |= self.lexer.has_met_junk;
            if drifts {
                self.show_passed(&window, token, listener);
            }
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

    /// Shows the watch the strings and comments up to the end of `token`, or of the window.
    fn show_passed(&mut self, window: &Window, token: Option<Token>, listener: &mut impl Listener) {
        let (Some(watch), lexer) = (&mut self.watch, &self.lexer) else { return };
        if lexer.has_met_junk {
            if watch.lookout.drift == Drift::None {
                watch.shown = lexer.start;
            }
            watch.lookout.raise(Drift::Certain);
        }
        let is_read_by_all = token.map_or(lexer.is_in_token(), |token| token != Token::String);
        let until = if is_read_by_all { lexer.start } else { lexer.offset };
        // A single byte before a token is a blank.
        if until > watch.shown + u64::from(is_read_by_all) {
            self.work += watch.show(window, until, Passed::Text, listener);
        }
        if is_read_by_all {
            watch.skip(lexer.offset, listener);
        }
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
                if let Some(watch) = &mut self.watch {
                    watch.refuse("an inline image's dictionary does not parse cleanly");
                }
                self.place = Place::Operands;
                self.lexer.in_header = false;
                self.token(token, listener);
            }
            Progress::Complete => {
                if let Some(watch) = &mut self.watch {
                    watch.doubt = watch.doubt.or(header.doubt());
                    watch.lookout.raise(Drift::AtNextEnd);
                    watch.shown = self.lexer.offset;
                }
                let dictionary = std::mem::take(header).into_dictionary();
                let max_image = self.watch.as_ref().map(|watch| watch.max_image);
                let finder = EndFinder::new(self.lexer.offset, max_image);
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
        }
        self.count_plain(1);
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

    #[inline]
    fn count_plain(&mut self, values: u64) {
        if self.depth == 0 {
            self.operation.operands += values;
        } else {
            self.operation.items += values;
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
