//! The streams that no current table lists, which another parser's recovery may find.
//!
//! Every `obj` in the file is tried, also inside the raw data of streams, and with or without numbers
//! before it. Each object that is found, and each trailer, is also kept for [`rivals`](super::rivals).

use super::early::Step;
use super::stream::Line;
use super::{Checker, Progress};
use crate::error::Result;
use crate::measure::Usage;
use crate::measure::image::signature;
use crate::read::Reader;
use crate::read::references::Reach;
use crate::read::stream::{Chain, Stream};
use crate::read::structure::{Placed, TRAILER_KEYWORD};
use crate::read::syntax::{Keep, Lexer, Token, Until, is_line_end, is_space};
use crate::read::text::{HEADER_BYTES, Header, OBJ};
use pdfbound::Outcome;

/// How much of the file is searched for both keywords at a time, so that it is read only once.
const STRIDE: u64 = 16 << 10;

impl Checker<'_> {
    pub(super) async fn check_unlisted(&mut self, progress: &mut Progress) -> Step<()> {
        let len = self.measurer.reader.file.input.len;
        let mut listed = self.measurer.reader.in_file()?.into_iter().peekable();
        let mut nearest = None;
        for start in (0..len.div_ceil(STRIDE)).map(|count| count * STRIDE) {
            let mut rest = start..start + STRIDE;
            while let Some(at) =
                self.measurer.reader.text().find(rest.clone(), &TRAILER_KEYWORD).await?
            {
                rest.start = at + TRAILER_KEYWORD.needle().len() as u64;
                if what_follows(&mut self.measurer.reader, rest.start).await? == Follows::Dictionary
                {
                    progress.definitions.note_trailer(rest.start)?;
                }
            }
            rest.start = start;
            while let Some(keyword) = self.measurer.reader.text().find(rest.clone(), &OBJ).await? {
                rest.start = keyword + OBJ.needle().len() as u64;
                while let Some(object) = listed.next_if(|object| object.offset < keyword) {
                    nearest = Some(object);
                }
                if let Some(header) = self.unlisted_header(keyword, &mut nearest, progress).await? {
                    self.check_unlisted_object(header, progress).await?;
                }
            }
        }
        Ok(())
    }

    /// The object that the `obj` at `keyword` begins, unless it is `nearest`, which the table lists.
    async fn unlisted_header(
        &mut self,
        keyword: u64,
        nearest: &mut Option<Placed>,
        progress: &mut Progress,
    ) -> Result<Option<Header>> {
        let reader = &mut self.measurer.reader;
        let body = keyword + OBJ.needle().len() as u64;
        if reader.file.input.has(reader.budget, keyword.saturating_sub(3), b"endobj").await? {
            return Ok(None);
        }
        // A listed object's offset may lie a little before its header.
        if let Some(object) = nearest.take()
            && reader.enter(object).await?.body == body
        {
            return Ok(None);
        }
        if let Some(header) = reader.text().header_before(keyword).await? {
            progress.definitions.note_object(header, reader.file)?;
            return Ok(Some(header));
        }
        let follows = what_follows(reader, body).await?;
        if follows == Follows::NoValue {
            return Ok(None);
        }
        let before = keyword.saturating_sub(HEADER_BYTES)..keyword;
        let before = reader.file.input.peek(reader.budget, before).await?;
        let is_dictionary = follows == Follows::Dictionary;
        if may_end_in_comment(before) || (is_dictionary && !ends_in_word(before)) {
            progress.definitions.nameless.get_or_insert(keyword);
        }
        Ok(is_dictionary.then_some(Header { offset: keyword, number: 0, generation: 0, body }))
    }

    async fn check_unlisted_object(&mut self, header: Header, progress: &mut Progress) -> Step<()> {
        // Its references need not be meant for our table, so they say nothing of it.
        let notes = self.measurer.reader.notes.take();
        let checked = Box::pin(self.decode_unlisted(header, progress)).await;
        self.measurer.reader.notes = notes;
        let mut line = match checked {
            Ok(None) => return Ok(()),
            Ok(Some((stream, line))) => {
                progress.definitions.note_stream(&stream)?;
                if let Some(notes) = &mut self.measurer.reader.notes
                    && stream.chain.is_indirect
                {
                    notes.ask(stream.number);
                }
                // A parser that scans the file decodes these two kinds, whether they are used or not.
                if stream.is_cross_reference() || stream.may_be_container() {
                    Box::pin(self.check_readings(&stream, &line, false, false)).await?;
                }
                line
            }
            Err(error) if error.outcome() == Outcome::DrawingLimit => return Err(error.into()),
            Err(error) => Line::refused(header.number, error),
        };
        line.report.listed = false;
        progress.add(line)
    }

    async fn decode_unlisted(
        &mut self,
        header: Header,
        progress: &mut Progress,
    ) -> Result<Option<(Stream, Line)>> {
        let reader = &mut self.measurer.reader;
        let parsed = reader.text().parse(header.body, Until::Keyword, Keep::StreamKeys).await?;
        let Some(mut stream) = reader.describe(header, parsed, Reach::Anything).await? else {
            return Ok(None);
        };
        if self.options.leaves_to_guard(&stream) {
            return Ok(None);
        }
        let data = stream.data.clone();
        // Some parsers believe a `/Length` that no keyword confirms. A filter ends by itself.
        if !stream.chain.filters.is_empty() && !reader.file.is_encrypted() {
            stream.data.end = stream.overshoot(reader.file.input.len).end;
        }
        // The images of an encrypted attachment are noise to us, and noise has any size.
        let unfiltered = Chain::default();
        let chain =
            if is_noise_for_codec(reader, &stream).await? { &unfiltered } else { &stream.chain };
        let mut line =
            self.measure(&stream, chain, &chain.forgiving_plan(), Usage::Unknown, None).await?;
        self.count_members(&stream, &mut line, progress).await?;
        if let Some(fault) = &stream.chain.fault {
            line.report.refusal.get_or_insert_with(|| Box::new(fault.into()));
        }
        self.charge_short_keys(&stream, &mut line).await?;
        stream.data = data;
        Ok(Some((stream, line)))
    }
}

/// Whether the one filter of `stream` is a codec that reads a size from its data, and that is no image.
async fn is_noise_for_codec(reader: &mut Reader<'_>, stream: &Stream) -> Result<bool> {
    let [filter] = stream.chain.filters[..] else { return Ok(false) };
    if !matches!(filter.name(), "DCTDecode" | "JPXDecode" | "JBIG2Decode") {
        return Ok(false);
    }
    let front = reader.front::<{ signature::BYTES }>(stream).await?;
    Ok(front.is_some_and(|front| signature::begins_no_image(&front)))
}

#[derive(Clone, Copy, PartialEq)]
enum Follows {
    Dictionary,
    /// An array, a name or an integer, which may be a filter, a parameter or a reference.
    OtherValue,
    NoValue,
}

async fn what_follows(reader: &mut Reader<'_>, at: u64) -> Result<Follows> {
    let kind = |token: Token<'_>, _| match token {
        Token::OpenDictionary => Follows::Dictionary,
        Token::OpenArray | Token::Name(_) | Token::Integer(_) => Follows::OtherValue,
        _ => Follows::NoValue,
    };
    reader.text().token(&mut Lexer::for_keywords(at), kind).await
}

/// Whether one of the two places `before` an `obj` has a word for a number. That is no object to anyone.
fn ends_in_word(before: &[u8]) -> bool {
    let words = before.rsplit(|&byte| is_space(byte)).filter(|word| !word.is_empty());
    let is_word = |word: &[u8]| word.iter().any(u8::is_ascii_alphabetic);
    // A slip may join the two numbers, and pdfminer.six takes what the table points at all the same.
    let is_joined =
        words.clone().next().is_some_and(|last| is_word(last) && last[0].is_ascii_digit());
    !is_joined && words.take(2).any(is_word)
}

/// Whether a comment, or more than we look at, may lie between an `obj` and its number.
fn may_end_in_comment(before: &[u8]) -> bool {
    let Some(last) = before.iter().rposition(|&byte| !is_space(byte) && !byte.is_ascii_digit())
    else {
        return true;
    };
    let (text, rest) = before.split_at(last + 1);
    let line = text.rsplit(is_line_end).next().unwrap_or_default();
    rest.iter().any(is_line_end) && (line.contains(&b'%') || line.len() == text.len())
}
