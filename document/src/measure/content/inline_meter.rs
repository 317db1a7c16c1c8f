//! Decodes and limits every inline image that some parser might find in a stream.
//!
//! Parsers differ on where an image ends, and so on what follows it. So the meter does not choose.
//! It searches for the bytes `BI`, which is also many times quicker than reading tokens, and tries
//! each as the start of an image, even inside another image's dictionary or data. Nearly all fail
//! at the next byte or token. Those that reach `ID` are decoded until their own filter ends,
//! whatever their size or `/L` says.

use super::data::{self, Chain, Data, Spare};
use super::header::{FILTER, Header, PARAMETERS, Progress};
use super::lexer::Lexer;
use crate::Value;
use crate::measure::image::dictionary::values;
use crate::measure::image::window::Window;
use crate::measure::image::{Image, Meter};
use crate::read::syntax::is_space;
use memchr::memmem::Finder;
use pdfbound::streams::CHUNK_BYTES;
use pdfbound::{Budget, Cause, Error};
use std::fmt;
use std::sync::LazyLock;

/// A `BI` in a string, a comment or a name is known for one only this far into a stream, since it
/// takes reading every token before it, and only before the first image.
const CONTEXT_BYTES: u64 = 64 << 10;
/// The dictionaries, and the images' data, that are followed at once.
const MAX_HEADERS: usize = 2;
const MAX_IMAGES: usize = 8;

/// The work of finding a `BI`, and of trying one.
const FOUND_WORK: u64 = 12;
const TRIED_WORK: u64 = 48;

static KEYWORD: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(b"BI"));

/// A dictionary that may turn out to be an image's.
struct Candidate {
    lexer: Lexer,
    header: Header,
    progress: Progress,
}

impl Candidate {
    fn new(offset: u64) -> Self {
        let mut lexer = Lexer::new(offset);
        lexer.in_header = true;
        Self { lexer, header: Header::default(), progress: Progress::Open }
    }

    fn advance(&mut self, window: &Window, until: u64, work: &mut u64) {
        let from = self.lexer.offset;
        let mut input = window.between(from, until);
        while self.progress == Progress::Open
            && let Some(token) = self.lexer.next(&mut input)
        {
            self.progress = self.header.push(token, &self.lexer, work);
        }
        *work += self.lexer.offset - from;
    }
}

/// A sink for any decoded stream, content or not, pushed in pieces of any size.
///
/// Each filter's output is charged to the budget, and each image is held to a limit as by
/// [`Meter`]. Data without the bytes `BI` costs a copy and a vector search, and no work. Damage is
/// never an error, and an error is final.
pub struct InlineMeter {
    limit: u64,
    window: Window,
    /// Where the search goes on.
    offset: u64,
    /// The one true reading, for as long as there is one.
    context: Option<Lexer>,
    candidates: Vec<Candidate>,
    running: Vec<Data>,
    spare: Spare,
    work: u64,
    images: u64,
    largest: Option<Image>,
    /// What decoding those with a codec costs, in bytes of pixels.
    price: u64,
    failure: Option<Error>,
}

impl InlineMeter {
    /// A meter at the start of a stream. `limit` is the most bytes that one image may have.
    pub fn new(limit: u64) -> Self {
        Self {
            limit,
            window: Window::default(),
            offset: 0,
            context: Some(Lexer::new(0)),
            // The page's previous stream may have ended with `BI`.
            candidates: vec![Candidate::new(0)],
            running: Vec::new(),
            spare: None,
            work: 0,
            images: 0,
            largest: None,
            price: 0,
            failure: None,
        }
    }

    /// Takes the next piece. Fails as soon as a limit is passed.
    pub fn feed(&mut self, chunk: &[u8], budget: &Budget<'_>) -> Result<(), Error> {
        for piece in chunk.chunks(CHUNK_BYTES) {
            if self.failure.is_some() {
                break;
            }
            let keep = self.context.as_ref().map_or(self.offset, |context| context.offset);
            self.window.push(piece, keep.saturating_sub(1));
            // `BI` is judged by the byte after it, and `ID` by two.
            self.failure = self.run(self.window.end().saturating_sub(2), budget).err();
        }
        self.failure.map_or(Ok(()), Err)
    }

    /// Ends the stream, and says whether it ends inside an image that may be costly: in a
    /// dictionary that names a filter or a long side, or in data that a filter is still decoding.
    /// If the stream is one of a page's several, the rest of that image cannot be seen from here.
    pub fn finish(&mut self, budget: &Budget<'_>) -> Result<bool, Error> {
        self.failure.map_or(Ok(()), Err)?;
        // The last token may be whole, which white space shows, or go on in the next stream.
        self.window.push(b" ", 0);
        let end = self.window.end() - 1;
        let result = self.run(end, budget).and_then(|()| {
            let is_cut = self.is_in_costly_image();
            self.advance_images(end, true, budget)?;
            self.advance_candidates(end + 1, budget)?;
            Ok(is_cut || self.is_in_costly_image())
        });
        self.failure = result.err();
        result
    }

    /// The images found so far.
    pub fn images(&self) -> u64 {
        self.images
    }

    /// The largest of them. After an `image-size-limit` it is the one that was refused.
    pub fn largest(&self) -> Option<Image> {
        self.largest
    }

    pub(crate) fn price(&self) -> u64 {
        self.price
    }

    fn is_in_costly_image(&self) -> bool {
        self.running.iter().any(Data::is_decoding)
            || self.candidates.iter().any(|open| open.header.may_be_costly())
    }

    /// Brings the search, and all that it has found, to the offset `until`.
    fn run(&mut self, until: u64, budget: &Budget<'_>) -> Result<(), Error> {
        while let Some(at) = KEYWORD.find(self.window.between(self.offset, until + 1)) {
            let start = self.offset + at as u64;
            self.offset = start + 1;
            self.work += FOUND_WORK;
            let next = self.window.from(start + 2).first();
            if next.is_some_and(|&byte| is_space(byte) || byte == b'/' || byte == b'%') {
                self.advance_candidates(start, budget)?;
                if !self.is_hidden(start) {
                    self.add_candidate(start + 2)?;
                }
            }
        }
        self.offset = self.offset.max(until);
        if self.offset > CONTEXT_BYTES {
            self.context = None;
        }
        self.advance_candidates(until, budget)?;
        self.advance_images(until, false, budget)?;
        budget.charge_work(std::mem::take(&mut self.work))
    }

    fn is_hidden(&mut self, start: u64) -> bool {
        let Some(context) = self.context.as_mut().filter(|_| start <= CONTEXT_BYTES) else {
            return self.window.from(start.saturating_sub(1)).first() == Some(&b'/');
        };
        let mut input = self.window.between(context.offset, start);
        self.work += 2 * input.len() as u64;
        while context.next(&mut input).is_some() {}
        context.hides()
    }

    /// Pixels can open any number of dictionaries that never close, so the oldest and the newest
    /// are followed. To give up another that looks like an image would be to let it pass.
    fn add_candidate(&mut self, offset: u64) -> Result<(), Error> {
        self.work += TRIED_WORK;
        if self.candidates.len() == MAX_HEADERS
            && let Some(dropped) = self.candidates.pop()
        {
            self.work += TRIED_WORK * dropped.header.size();
            if dropped.header.may_be_costly() {
                return Err(Cause::StructureLimit.into());
            }
        }
        self.candidates.push(Candidate::new(offset));
        Ok(())
    }

    /// The place of the complete header that ends first.
    fn first_complete(&self) -> Option<usize> {
        let all = self.candidates.iter().enumerate();
        let complete = all.filter(|(_, candidate)| candidate.progress == Progress::Complete);
        complete.min_by_key(|(_, candidate)| candidate.lexer.offset).map(|(place, _)| place)
    }

    fn advance_candidates(&mut self, until: u64, budget: &Budget<'_>) -> Result<(), Error> {
        for candidate in &mut self.candidates {
            candidate.advance(&self.window, until, &mut self.work);
        }
        self.candidates.retain(|candidate| candidate.progress != Progress::Failed);
        while let Some(first) = self.first_complete() {
            let Candidate { lexer, header, .. } = self.candidates.remove(first);
            self.add_image(header, lexer.offset, budget)?;
        }
        Ok(())
    }

    /// Starts on the image whose `ID` ends at `offset`.
    fn add_image(&mut self, header: Header, offset: u64, budget: &Budget<'_>) -> Result<(), Error> {
        self.advance_images(offset, false, budget)?;
        self.context = None;
        self.images += 1;
        if header.has_overflowed {
            return Err(Cause::StructureLimit.into());
        }
        let dictionary = header.into_dictionary();
        if let Some(mut meter) = Meter::new(&dictionary, None, &Value::Null, self.limit) {
            note(&mut self.largest, meter.image());
            meter.finish(budget)?;
        }
        // Parsers differ on which of two entries counts, so each is tried.
        let start = data::start(offset, self.window.from(offset));
        let absent = values(&dictionary, PARAMETERS).next().is_none().then_some(&Value::Null);
        for filter in values(&dictionary, FILTER) {
            for parameters in values(&dictionary, PARAMETERS).chain(absent) {
                let (chain, spare) = (Chain::new(filter, parameters), &mut self.spare);
                let data = Data::measured(&dictionary, chain, self.limit, start, spare, budget)?;
                self.running.extend(data);
                if self.running.len() > MAX_IMAGES {
                    return Err(Cause::StructureLimit.into());
                }
            }
        }
        Ok(())
    }

    fn advance_images(&mut self, until: u64, last: bool, budget: &Budget<'_>) -> Result<(), Error> {
        for data in &mut self.running {
            let result = data.advance(&self.window, until, last, budget);
            if let Some(image) = data.image() {
                note(&mut self.largest, image);
            }
            result?;
            if data.has_ended() {
                self.price = self.price.saturating_add(data.price());
                data.recycle(&mut self.spare);
            }
        }
        self.running.retain(|data| !data.has_ended());
        Ok(())
    }
}

/// Keeps the larger image. The order is total, so that it does not matter which came first.
fn note(largest: &mut Option<Image>, image: Image) {
    let order = |image: Image| (image.bytes, image.width, image.height);
    if largest.is_none_or(|largest| order(image) > order(largest)) {
        *largest = Some(image);
    }
}

impl fmt::Debug for InlineMeter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "InlineMeter({} bytes, {} images)", self.window.end(), self.images)
    }
}
