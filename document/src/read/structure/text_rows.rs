//! Turns the text of a cross-reference table into rows of the table (ISO 32000-1, 7.5.4).

use super::{Location, Table};
use crate::error::{Error, Result};
use crate::read::syntax::{Lexer, Token, Window, is_line_end, is_space};
use std::ops::Range;

/// A row in the exact form of the standard, without its line end.
const ROW_BYTES: usize = 18;
const OFFSET_BYTES: u64 = 10;

/// The token that comes next.
#[derive(Clone, Copy)]
enum Next {
    /// The first number of a subsection, or `trailer`.
    First,
    Count {
        first: u64,
    },
    Offset,
    Generation {
        offset: u64,
    },
    Kind {
        offset: u64,
        generation: u16,
    },
}

pub(super) struct TextRows {
    pub(super) lexer: Lexer,
    start: u64,
    base: u64,
    next: Next,
    /// The numbers of the subsection's rows that are still to come.
    numbers: Range<u64>,
    /// The free rows. They wait, since a hybrid file's stream has the objects that they hide.
    pub(super) free: Vec<Range<u64>>,
    pub(super) has_objects: bool,
    /// Whether a row lacks the exact form or a line of its own, the subsections are out of order, or there
    /// is a comment.
    pub(super) is_odd: bool,
}

impl TextRows {
    /// Reads from `start`, just after `xref`. The file's own offsets count from `base`.
    pub(super) fn new(start: u64, base: u64) -> Self {
        let lexer = Lexer::for_keywords(start);
        Self {
            lexer,
            start,
            base,
            next: Next::First,
            numbers: 0..0,
            free: Vec::new(),
            has_objects: false,
            is_odd: false,
        }
    }

    /// Where the `trailer` keyword ends, or `None` if that takes another window.
    pub(super) fn feed(&mut self, window: &Window<'_>, table: &mut Table) -> Result<Option<u64>> {
        let trailer = self.read(window, table)?;
        let len =
            trailer.map_or(window.bytes.len(), |end| end.saturating_sub(window.start) as usize);
        self.is_odd |= memchr::memchr(b'%', &window.bytes[..len]).is_some();
        Ok(trailer)
    }

    fn read(&mut self, window: &Window<'_>, table: &mut Table) -> Result<Option<u64>> {
        loop {
            while matches!(self.next, Next::Offset) && self.exact_row(window, table)? {}
            let Some(lexed) = self.lexer.next(window) else { return Ok(None) };
            self.next = match (self.next, lexed.token) {
                (Next::First, Token::Word(b"trailer")) => return Ok(Some(lexed.end)),
                (Next::First, Token::Integer(first @ 0..)) => Next::Count { first: first as u64 },
                (Next::Count { first }, Token::Integer(count @ 0..)) => {
                    self.is_odd |= first < self.numbers.end;
                    self.numbers = first..first + count as u64;
                    if count == 0 { Next::First } else { Next::Offset }
                }
                (Next::Offset, Token::Integer(offset @ 0..)) => {
                    self.is_odd |= lexed.end - lexed.start != OFFSET_BYTES;
                    Next::Generation { offset: offset as u64 }
                }
                (Next::Generation { offset }, Token::Integer(generation)) => {
                    Next::Kind { offset, generation: generation as u16 }
                }
                (Next::Kind { offset, generation }, Token::Word(&[kind @ (b'n' | b'f')])) => {
                    self.store(offset, generation, kind, table)?
                }
                _ => return Err(self.malformed()),
            };
        }
    }

    /// Nearly every row has the exact form, which is quicker to read whole. False for any other.
    fn exact_row(&mut self, window: &Window<'_>, table: &mut Table) -> Result<bool> {
        let number = |digits: &[u8]| {
            let add = |sum: u64, &byte| Some(sum * 10 + u64::from(char::from(byte).to_digit(10)?));
            digits.iter().try_fold(0, add)
        };
        let text = self.lexer.upcoming(window);
        let blanks = text.iter().take(3).take_while(|&&byte| is_space(byte)).count();
        if let Some(row) = text[blanks..].first_chunk::<ROW_BYTES>()
            && let (b' ', b' ', kind @ (b'n' | b'f')) = (row[10], row[16], row[17])
            && let (Some(offset), Some(generation)) = (number(&row[..10]), number(&row[11..16]))
        {
            // With no blanks, the line may have ended in the last window.
            self.is_odd |= blanks > 0 && text[..blanks].iter().all(|&byte| byte == b' ');
            let after = text[blanks + ROW_BYTES..].first_chunk::<2>();
            self.is_odd |= after.is_some_and(|after| !after.iter().any(is_line_end));
            self.lexer.advance(blanks + ROW_BYTES);
            self.next = self.store(offset, generation as u16, kind, table)?;
            return Ok(true);
        }
        Ok(false)
    }

    fn store(&mut self, offset: u64, generation: u16, kind: u8, table: &mut Table) -> Result<Next> {
        let at = self.numbers.start;
        let number = u32::try_from(at).map_err(|_| self.malformed())?;
        self.numbers.start += 1;
        if kind == b'n' && offset > 0 {
            self.has_objects = true;
            let offset = offset.saturating_add(self.base);
            table.add(number, || Some(Location::File { offset, generation }))?;
        } else if let Some(run) = self.free.last_mut().filter(|run| run.end == at) {
            run.end += 1;
        } else {
            self.free.try_reserve(1)?;
            self.free.push(at..at + 1);
        }
        Ok(if self.numbers.is_empty() { Next::First } else { Next::Offset })
    }

    fn malformed(&self) -> Error {
        Error::Broken(format!("the cross-reference table at byte {} is malformed", self.start))
    }
}
