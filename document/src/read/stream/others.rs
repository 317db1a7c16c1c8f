//! The other ways in which parsers take the data of a stream that departs from the standard.

use super::{Chain, Stream};
use crate::error::Result;
use crate::read::io::Needle;
use crate::read::reader::Reader;
use memchr::memmem::Finder;
use pdfbound::Filter;
use std::ops::Range;

static END: Needle = Needle::new(|| Finder::new("endstream"));

/// A stream as some other parser takes it.
pub(crate) struct Other {
    pub(crate) stream: Stream,
    /// What that parser does, to follow "a parser that".
    pub(crate) how: &'static str,
}

impl Stream {
    fn over(&self, data: Range<u64>) -> Self {
        Self { data, reading: Ok(None), ..self.clone() }
    }

    fn under(&self, filters: Vec<Filter>) -> Self {
        Self { chain: Chain { filters, ..Chain::default() }, ..self.clone() }
    }

    /// The bytes after its data that `/Length` takes in, as far as the file has them.
    pub(crate) fn overshoot(&self, file_len: u64) -> Range<u64> {
        self.data.end..self.declared_end.unwrap_or(0).min(file_len).max(self.data.end)
    }
}

impl Reader<'_> {
    /// The readings in which the filters of `stream` get other bytes.
    pub(crate) async fn other_inputs(&mut self, stream: &Stream) -> Result<Vec<Other>> {
        let mut others = Vec::new();
        let mut add = |stream: Stream, how: &'static str| others.push(Other { stream, how });
        for reading in &stream.other_readings {
            add(Stream { reading: Ok(reading.clone()), ..stream.clone() }, "decrypts it otherwise");
        }
        if self.lacks_zlib_header(stream).await? {
            add(Stream { assumes_header: true, ..stream.clone() }, "skips its first two bytes");
        }
        if stream.lacks_line_end {
            let is_in_line = |byte: u8| byte != b'\r' && byte != b'\n';
            let line_end = self.file.input.skip(self.budget, stream.data.start, is_in_line).await?;
            let start = self.text().data_start(line_end).await?.min(stream.data.end);
            add(stream.over(start..stream.data.end), "begins it on the next line");
        }
        Ok(others)
    }

    /// The readings that expand `stream` no more than ours, and give other bytes. They matter only if
    /// those bytes are parsed.
    pub(crate) async fn other_outputs(&mut self, stream: &Stream) -> Result<Vec<Other>> {
        let mut others = Vec::new();
        let mut add = |stream: Stream, how: &'static str| others.push(Other { stream, how });
        let filters = &stream.chain.filters;
        if let Some(end) = self.text().find(stream.data.clone(), &END).await? {
            add(stream.over(stream.data.start..end), "ends it at the first endstream");
        }
        if stream.chain.passes_data_on() {
            let overshoot = stream.overshoot(self.file.input.len);
            if !overshoot.is_empty() {
                add(stream.over(overshoot), "believes its /Length");
            }
            return Ok(others);
        }
        let may_be_missed = stream.is_damaged || stream.chain.is_unusual;
        if may_be_missed || self.lacks_zlib_header(stream).await? {
            add(stream.under(Vec::new()), "takes it as it is stored");
        }
        if may_be_missed && filters.iter().any(|filter| filter.get(b"Predictor") > Some(1)) {
            let unpredicted = filters.iter().map(|filter| filter.with(b"Predictor", 1));
            add(stream.under(unpredicted.collect()), "misses its predictor");
        }
        Ok(others)
    }

    /// Whether its first filter is Flate, and its data begins with no zlib header, sound or not.
    async fn lacks_zlib_header(&mut self, stream: &Stream) -> Result<bool> {
        let first = stream.chain.filters.iter().find(|filter| filter.name() != "Crypt");
        if first.map(Filter::name) != Some("FlateDecode") {
            return Ok(false);
        }
        let Some([method, flags, _]) = self.front(stream).await? else { return Ok(false) };
        // Lenient mode gets past wrong check bits or too large a window, but not past both.
        let is_checked = u16::from_be_bytes([method, flags]).is_multiple_of(31);
        Ok(method % 16 != 8 || (method >> 4 > 7 && !is_checked))
    }

    /// The first bytes that the filters of `stream` get, if it has so many.
    pub(crate) async fn front<const N: usize>(
        &mut self,
        stream: &Stream,
    ) -> Result<Option<[u8; N]>> {
        let Ok(mut plain) = stream.plain() else { return Ok(None) };
        let all = plain.range();
        if all.end - all.start < N as u64 {
            return Ok(None);
        }
        let mut front = [0; N];
        for (byte, at) in front.iter_mut().zip(all) {
            *byte = plain.piece(&mut self.file.input, self.budget, at..at + 1).await?[0];
        }
        Ok(Some(front))
    }
}
