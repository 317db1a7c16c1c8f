//! Cross-reference tables and streams, newest first (ISO 32000-1, 7.5.4 to 7.5.8).

use crate::Document;
use crate::error::{Error, Result};
use crate::lexer::Token;
use crate::parser::Value;
use crate::stream::Reach;
use crate::table::{ENTRY_WORK, Location, Table};
use memchr::memmem::Finder;
use std::collections::HashSet;

/// How near the end of the file `startxref` must be.
const TAIL_RANGE: u64 = 4096;
const MAX_FIELD_BYTES: i64 = 8;

fn broken<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Broken(why.into()))
}

impl Document<'_> {
    /// Fills the table. `base` is the offset that the file's own offsets count from.
    pub(crate) fn read_cross_references(&mut self, base: u64) -> Result<()> {
        let (finder, len) = (Finder::new("startxref"), self.input.len);
        let (mut from, mut last) = (len.saturating_sub(TAIL_RANGE), None);
        while let Some(at) = self.input.find(from..len, &finder)? {
            from = at + finder.needle().len() as u64;
            last = Some(from);
        }
        let Some(at) = last else { return broken("there is no startxref") };
        let mut next = self.lexer(at).value()?;

        let mut table = Table::new(len);
        let (mut seen, mut streams) = (HashSet::new(), Vec::new());
        // Some writers end the chain with an offset of 0.
        while seen.is_empty() || !matches!(next, Value::Null | Value::Integer(0)) {
            let Some(at) = next.offset().map(|offset| offset.saturating_add(base)) else {
                return broken("startxref or /Prev is not an offset");
            };
            if !seen.insert(at) {
                return broken("the cross-reference sections form a loop");
            }
            let mut lexer = self.lexer(at);
            lexer.skip_blank()?;
            let trailer = if lexer.eat(b"xref")? {
                let at = lexer.at;
                self.read_table(at, base, &mut table, &mut streams)?
            } else {
                self.read_stream(at, base, false, &mut table, &mut streams)?
            };
            next = trailer.get("Prev").clone();
        }
        // A cross-reference stream need not list itself, and some list themselves wrongly.
        table.seal();
        let unlisted: Vec<_> = streams.iter().filter(|own| !table.lists(own.0)).collect();
        unlisted.iter().try_for_each(|&&(number, location)| table.push(number, Some(location)))?;
        table.seal();
        self.table = table;
        for (number, location) in streams {
            if let Some(Location::File { offset, .. }) = self.table.get(number)
                && matches!(self.enter(number, offset), Err(Error::Broken(_)))
            {
                self.table.replace(number, location);
            }
        }
        match (self.trailer, self.table.iter().next()) {
            (Some(_), Some(_)) => Ok(()),
            _ => broken("the cross-reference data has no /Root, or no objects"),
        }
    }

    fn read_trailer(&mut self, at: u64) -> Result<(Value, u64)> {
        let mut lexer = self.lexer(at);
        let (trailer, end) = (lexer.dictionary()?, lexer.at);
        self.encrypted |= trailer.has("Encrypt");
        self.trailer = self.trailer.or(trailer.has("Root").then_some(at));
        Ok((trailer, end))
    }

    fn read_table(
        &mut self,
        at: u64,
        base: u64,
        table: &mut Table,
        streams: &mut Vec<(u32, Location)>,
    ) -> Result<Value> {
        let malformed = || broken(format!("the cross-reference table at byte {at} is malformed"));
        let (mut lexer, mut free) = (self.lexer(at), Vec::new());
        loop {
            let (first, count) = match lexer.next()? {
                token if token.is(b"trailer") => break,
                Token::Integer(first @ 0..) => (first, lexer.next()?),
                _ => return malformed(),
            };
            let Token::Integer(count @ 0..) = count else { return malformed() };
            for number in first..first.saturating_add(count) {
                let (Ok(number), Some((offset, generation, used))) =
                    (number.try_into(), lexer.table_row()?)
                else {
                    return malformed();
                };
                match offset {
                    1.. if used => table.push(
                        number,
                        Some(Location::File { offset: offset.saturating_add(base), generation }),
                    )?,
                    _ => free.push(number),
                }
            }
        }
        let end = lexer.at;
        let (trailer, _) = self.read_trailer(end)?;
        // In a hybrid file, the stream has the objects that the table hides by calling them free.
        if let Some(offset) = trailer.get("XRefStm").offset() {
            self.read_stream(offset.saturating_add(base), base, true, table, streams)?;
        }
        free.into_iter().try_for_each(|number| table.push(number, None))?;
        Ok(trailer)
    }

    fn read_stream(
        &mut self,
        at: u64,
        base: u64,
        hybrid: bool,
        table: &mut Table,
        streams: &mut Vec<(u32, Location)>,
    ) -> Result<Value> {
        let malformed = || broken(format!("there is no cross-reference data at byte {at}"));
        let mut lexer = self.lexer(at);
        let Some((number, generation)) = lexer.object_header()? else { return malformed() };
        let start = lexer.at;
        let (trailer, end) = self.read_trailer(start)?;
        // A free row matters only if it hides an older entry.
        let keep_free = trailer.has("Prev") && !hybrid;
        let (Some(data), Some(mut rows)) =
            (self.lexer(end).stream_start()?, Rows::new(&trailer, base, keep_free))
        else {
            return malformed();
        };
        let stream = self.describe(number, &trailer, data, Reach::Nothing)?;
        let plan = stream.plan(self.guard.settings().mode())?;

        // The whole stream is measured, and paid for, before any row is stored.
        let size = self
            .run(&stream, &plan.count_only(), self.guard.budget(), &mut |_| Ok(()))
            .into_result()?;
        self.input.work(size.output_bytes / rows.row_len as u64 * ENTRY_WORK)?;
        let report = self
            .run_prepaid(&stream, &plan, size.decoded_bytes, &mut |chunk| rows.take(chunk, table))
            .into_result()?;
        self.prepaid.insert(stream.data.start, size.decoded_bytes);
        if report.repairs().any(|repair| repair.loses_data()) || rows.next_number().is_some() {
            return broken(format!("the cross-reference stream at byte {at} is cut short"));
        }
        streams.push((number, Location::File { offset: at, generation: generation as u16 }));
        Ok(trailer)
    }
}

impl crate::lexer::Lexer<'_, '_> {
    /// An offset, a generation, and whether the entry is in use.
    fn table_row(&mut self) -> Result<Option<(u64, u16, bool)>> {
        // Nearly every row has the exact form of the standard, which is quicker to read whole.
        let number = |digits: &[u8]| {
            digits
                .iter()
                .try_fold(0, |sum, d| Some(sum * 10 + u64::from(char::from(*d).to_digit(10)?)))
        };
        self.skip_blank()?;
        if let Some(row) = self.input.bytes(self.at, 18, 0)?.first_chunk::<18>()
            && let (b' ', b' ', kind @ (b'n' | b'f')) = (row[10], row[16], row[17])
            && let (Some(offset), Some(generation)) = (number(&row[..10]), number(&row[11..16]))
        {
            self.at += 18;
            self.input.work(2 * ENTRY_WORK)?;
            return Ok(Some((offset, generation as u16, kind == b'n')));
        }
        Ok(match (self.next()?, self.next()?, self.next()?) {
            (Token::Integer(offset @ 0..), Token::Integer(generation), kind)
                if kind.is(b"n") || kind.is(b"f") =>
            {
                Some((offset as u64, generation as u16, kind.is(b"n")))
            }
            _ => None,
        })
    }
}

/// Turns the chunks of a cross-reference stream into entries.
struct Rows {
    widths: [usize; 3],
    row_len: usize,
    /// The subsections still to come, as pairs of a first number and a count, last one first.
    subsections: Vec<(u32, u32)>,
    partial: Vec<u8>,
    base: u64,
    keep_free: bool,
}

impl Rows {
    fn new(trailer: &Value, base: u64, keep_free: bool) -> Option<Self> {
        let Value::Integers(widths) = trailer.get("W") else { return None };
        let widths = *widths
            .first_chunk::<3>()
            .filter(|w| w.iter().all(|w| (0..=MAX_FIELD_BYTES).contains(w)))?;
        let index = match trailer.get("Index") {
            Value::Integers(index) => index,
            Value::Null => &vec![0, trailer.get("Size").integer()?],
            _ => return None,
        };
        // A count beyond the rows that follow is found out when they end.
        let pair = |&[first, count]: &[i64; 2]| {
            Some((first.try_into().ok()?, count.min(u32::MAX.into()).try_into().ok()?))
        };
        let subsections = index.as_chunks().0.iter().rev().map(pair).collect::<Option<_>>()?;
        let widths = widths.map(|width| width as usize);
        let row_len = Some(widths.iter().sum()).filter(|&len| len > 0)?;
        Some(Self { widths, row_len, subsections, partial: Vec::new(), base, keep_free })
    }

    fn next_number(&mut self) -> Option<u32> {
        while self.subsections.pop_if(|&mut (_, count)| count == 0).is_some() {}
        let (first, count) = self.subsections.last_mut()?;
        let number = *first;
        (*first, *count) = (number.saturating_add(1), *count - 1);
        Some(number)
    }

    fn take(&mut self, mut chunk: &[u8], table: &mut Table) -> Result<()> {
        if !self.partial.is_empty() {
            let mut row = std::mem::take(&mut self.partial);
            row.extend(
                chunk.split_off(..chunk.len().min(self.row_len - row.len())).unwrap_or_default(),
            );
            if row.len() < self.row_len {
                self.partial = row;
                return Ok(());
            }
            self.store(&row, table)?;
        }
        let mut rows = chunk.chunks_exact(self.row_len);
        rows.try_for_each(|row| self.store(row, table))?;
        self.partial.extend(rows.remainder());
        Ok(())
    }

    #[inline]
    fn store(&mut self, mut row: &[u8], table: &mut Table) -> Result<()> {
        let Some(number) = self.next_number() else { return Ok(()) };
        let [kind, second, third] = self.widths.map(|width| {
            let field = row.split_off(..width).unwrap_or_default();
            field.iter().fold(0, |value: u64, &byte| value << 8 | u64::from(byte))
        });
        let location = match (if self.widths[0] == 0 { 1 } else { kind }, u32::try_from(second)) {
            (1, _) if second > 0 => Some(Location::File {
                offset: second.saturating_add(self.base),
                generation: third as u16,
            }),
            (2, Ok(container)) => {
                Some(Location::Packed { container, index: third.min(u32::MAX.into()) as u32 })
            }
            _ if self.keep_free => None,
            _ => return Ok(()),
        };
        table.push(number, location)
    }
}
