//! Where a stream's data begins and ends (ISO 32000-1, 7.3.8.1), also when the file is wrong about it.
//!
//! The first of these that holds gives the end:
//! 1. `/Length`, if `endstream` follows.
//! 2. The next `endstream`, unless the object ends before it. The streams of an attached PDF are
//!    stepped over.
//! 3. `/Length`, if no more than a damaged keyword lies between it and the object's end.
//! 4. The object's end: its `endobj`, or the end of the file.

use super::{PDF, Text};
use crate::Value;
use crate::error::Result;
use crate::read::io::{Needle, window};
use crate::read::syntax::{Window, is_space};
use memchr::memmem::Finder;
use std::ops::Range;

static STREAM: Needle = Needle::new(|| Finder::new("stream"));
static ENDOBJ: Needle = Needle::new(|| Finder::new("endobj"));
const ENDSTREAM: &[u8] = b"endstream";
/// `endstream` between two line ends, and a byte to spare.
const KEYWORD_ROOM: u64 = 14;
/// How much white space may lie between `>>` and the `stream` of another object.
const LOOK_BACK: u64 = 32;

/// Which rule gave the end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Declared,
    Found,
    /// As `Found`, but past what looks like the start of another stream.
    Overrun,
    Believed,
    Guessed,
    CutShort,
}

pub(crate) struct Extent {
    pub(crate) end: u64,
    pub(crate) ending: Ending,
}

impl Extent {
    /// Whether the stream's own `endstream` is at the end.
    pub(crate) fn has_keyword(&self) -> bool {
        matches!(self.ending, Ending::Declared | Ending::Found)
    }
}

/// The word `stream` as a keyword, and where the keyword begins.
#[derive(Clone, Copy)]
enum Mark {
    Opens(u64),
    Closes(u64),
}

impl Mark {
    fn end(self) -> u64 {
        match self {
            Self::Opens(at) => at + STREAM.needle().len() as u64,
            Self::Closes(at) => at + ENDSTREAM.len() as u64,
        }
    }
}

pub(crate) fn declared_end(start: u64, length: &Value) -> Option<u64> {
    start.checked_add(length.as_integer()?.try_into().ok()?)
}

/// Where the line end that `window` begins with ends, if it has one.
fn after_line_end(window: &Window<'_>) -> Option<u64> {
    match window.bytes {
        [b'\r', b'\n', ..] => Some(window.start + 2),
        [b'\r' | b'\n', ..] => Some(window.start + 1),
        _ => None,
    }
}

impl Text<'_> {
    /// Where the data begins, after the `stream` keyword that ends at `keyword` and its line end.
    pub(crate) async fn data_start(&mut self, keyword: u64) -> Result<u64> {
        let input = &mut self.input;
        if let Some(start) = after_line_end(&window!(input, self.budget, keyword)) {
            return Ok(start);
        }
        let at = input.skip(self.budget, keyword, |byte| matches!(byte, b' ' | b'\t')).await?;
        Ok(after_line_end(&window!(input, self.budget, at)).unwrap_or(keyword))
    }

    /// A guess at whether the object from `start` to `end` is a stream, which reads nothing.
    pub(crate) fn looks_like_stream(&self, start: u64, end: Option<u64>) -> bool {
        const TAIL_BYTES: usize = "endstream\r\nendobj\r\n\r\n".len();
        let length = end.and_then(|end| usize::try_from(end - start).ok());
        let text = length.and_then(|length| self.input.held(start).bytes.get(..length));
        let tail = text.and_then(<[u8]>::last_chunk::<TAIL_BYTES>);
        tail.is_none_or(|tail| tail.windows(ENDSTREAM.len()).any(|word| word == ENDSTREAM))
    }

    /// Where the data that begins at `start` ends.
    pub(crate) async fn extent(&mut self, start: u64, length: &Value) -> Result<Extent> {
        let declared = declared_end(start, length).filter(|&end| end <= self.input.len);
        if let Some(end) = declared {
            let at = self.input.skip(self.budget, end, is_space).await?;
            if window!(self.input, self.budget, at, ENDSTREAM.len() as u64, at)
                .bytes
                .starts_with(ENDSTREAM)
            {
                return Ok(Extent { end, ending: Ending::Declared });
            }
        }
        Box::pin(self.search_end(start, declared)).await
    }

    async fn search_end(&mut self, start: u64, declared: Option<u64>) -> Result<Extent> {
        let mut ending = Ending::Found;
        // An `endstream` that the object's end does not follow may be a word in the data.
        let mut doubtful = None;
        let mut from = start;
        loop {
            let mark = self.next_mark(from).await?;
            let reached = match mark {
                Some(closer @ Mark::Closes(end)) => {
                    if self.ends_object(closer.end()).await? {
                        return Ok(Extent { end, ending });
                    }
                    doubtful.get_or_insert(end);
                    from = closer.end();
                    continue;
                }
                Some(Mark::Opens(at)) => at,
                None => self.input.len,
            };
            if let Some(opener) = mark
                && self.find(from..reached, &PDF).await?.is_some()
                && let Some(end) = self.end_after_attachment(opener).await?
            {
                return Ok(Extent { end, ending });
            } else if let Some(end) = doubtful {
                return Ok(Extent { end, ending });
            } else if let Some(bound) = self.object_end(from..reached, declared).await? {
                return self.guess_end(start..bound, declared).await;
            }
            let Some(opener) = mark else { return self.guess_end(start..reached, declared).await };
            // The major readers go on to the next `endstream`, so that much may be decoded.
            ending = Ending::Overrun;
            from = opener.end();
        }
    }

    async fn next_mark(&mut self, start: u64) -> Result<Option<Mark>> {
        let mut from = start;
        while let Some(at) = self.find(from..self.input.len, &STREAM).await? {
            let before = at.saturating_sub(LOOK_BACK).max(start)..at;
            let before = self.input.peek(self.budget, before).await?;
            if before.ends_with(b"end") {
                return Ok(Some(Mark::Closes(at - 3)));
            } else if before.trim_ascii_end().ends_with(b">>") {
                return Ok(Some(Mark::Opens(at)));
            }
            from = at + 1;
        }
        Ok(None)
    }

    /// The first `endstream` that closes neither `first` nor a stream after it.
    async fn end_after_attachment(&mut self, first: Mark) -> Result<Option<u64>> {
        let mut open = 0u64;
        let mut next = Some(first);
        while let Some(mark) = next {
            match mark {
                Mark::Opens(_) => open += 1,
                Mark::Closes(at) if open == 0 => return Ok(Some(at)),
                Mark::Closes(_) => open -= 1,
            }
            next = self.next_mark(mark.end()).await?;
        }
        Ok(None)
    }

    /// Whether what comes after `at` can follow an object's last token.
    async fn ends_object(&mut self, at: u64) -> Result<bool> {
        let at = self.input.skip(self.budget, at, is_space).await?;
        let text = self.input.peek(self.budget, at..at + 9).await?;
        let keywords: [&[u8]; 5] = [b"endobj", b"xref", b"trailer", b"startxref", b"%"];
        if text.is_empty() || keywords.iter().any(|keyword| text.starts_with(keyword)) {
            return Ok(true);
        }
        Ok(text[0].is_ascii_digit() && self.header_at(at).await?.is_some())
    }

    /// Whether there is any `endobj` after `at`.
    pub(crate) async fn has_object_end(&mut self, at: u64) -> Result<bool> {
        Ok(self.find(at..self.input.len, &ENDOBJ).await?.is_some())
    }

    /// Whether `endobj` follows the value that ends at `at`, as a word that every parser finds.
    pub(crate) async fn has_plain_end(&mut self, at: u64) -> Result<bool> {
        let at = self.input.skip(self.budget, at, |byte| byte.is_ascii_whitespace()).await?;
        let text = self.input.peek(self.budget, at..at + 7).await?;
        Ok(text.strip_prefix(b"endobj").is_some_and(|rest| rest.trim_ascii().is_empty()))
    }

    /// Whether the object whose data ends at `end` goes on with another `stream`. PdfPig takes the last.
    pub(crate) async fn has_second_stream(&mut self, end: u64) -> Result<bool> {
        let at = self.input.skip(self.budget, end, is_space).await?;
        if !self.input.has(self.budget, at, ENDSTREAM).await? {
            return Ok(false);
        }
        let at = self.input.skip(self.budget, at + ENDSTREAM.len() as u64, is_space).await?;
        if !self.input.has(self.budget, at, b"%").await? && self.ends_object(at).await? {
            return Ok(false);
        }
        let bound = self.find(at..self.input.len, &ENDOBJ).await?;
        self.has_stream_keyword(at..bound.unwrap_or(self.input.len)).await
    }

    /// Whether `range` has the word `stream`, other than in `endstream`.
    pub(crate) async fn has_stream_keyword(&mut self, mut range: Range<u64>) -> Result<bool> {
        while let Some(at) = self.find(range.clone(), &STREAM).await? {
            if !self.input.has(self.budget, at.saturating_sub(3), ENDSTREAM).await? {
                return Ok(true);
            }
            range.start = at + 1;
        }
        Ok(false)
    }

    /// Where in `range` the object ends: at an `endobj`, or where `/Length` meets the next object.
    async fn object_end(
        &mut self,
        range: Range<u64>,
        declared: Option<u64>,
    ) -> Result<Option<u64>> {
        if let Some(end) = declared.filter(|end| range.contains(end))
            && self.ends_object(end).await?
        {
            return Ok(Some(end));
        }
        let mut from = range.start;
        while let Some(at) = self.find(from..range.end, &ENDOBJ).await? {
            from = at + ENDOBJ.needle().len() as u64;
            if self.ends_object(from).await? {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    /// The end of the data in `range`, which reaches to the object's end and has no `endstream`.
    async fn guess_end(&mut self, range: Range<u64>, declared: Option<u64>) -> Result<Extent> {
        let bound = range.end;
        let mut declared = declared.filter(|&end| end <= bound && bound - end <= KEYWORD_ROOM);
        if let Some(end) = declared {
            let gap = self.input.peek(self.budget, end..bound).await?;
            declared = declared.filter(|_| matches!(gap, [] | [b'\r' | b'\n' | b' ' | b'e', ..]));
        }
        // `/Length` may also reach into the damaged keyword.
        let keyword = self.damaged_keyword(range).await?;
        Ok(match (declared, keyword) {
            (Some(end), _) if end <= keyword.unwrap_or(bound) => {
                Extent { end, ending: Ending::Believed }
            }
            (_, Some(end)) => Extent { end, ending: Ending::Guessed },
            _ if bound == self.input.len => Extent { end: bound, ending: Ending::CutShort },
            _ => Extent { end: bound, ending: Ending::Guessed },
        })
    }

    /// Where the last line of `range` begins, if it is most of `endstream`.
    async fn damaged_keyword(&mut self, range: Range<u64>) -> Result<Option<u64>> {
        let start = range.end.saturating_sub(KEYWORD_ROOM).max(range.start);
        let text = self.input.peek(self.budget, start..range.end).await?.trim_ascii_end();
        let line = text.rsplit(|byte| matches!(byte, b'\r' | b'\n')).next().unwrap_or(text);
        let is_keyword = line.len() <= ENDSTREAM.len() + 1
            && (line.starts_with(b"ends") || line.ends_with(b"ream"));
        Ok(is_keyword.then_some(start + (text.len() - line.len()) as u64))
    }

    /// Where `range` ends without its last line end, which belongs to the keyword.
    pub(crate) async fn without_line_end(&mut self, range: Range<u64>) -> Result<u64> {
        let last = range.end.saturating_sub(2).max(range.start)..range.end;
        Ok(match self.input.peek(self.budget, last).await? {
            b"\r\n" => range.end - 2,
            [.., b'\r' | b'\n'] => range.end - 1,
            _ => range.end,
        })
    }
}
