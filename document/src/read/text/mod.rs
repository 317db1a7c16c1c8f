//! Reads the file's text at a given offset: tokens, objects and their headers. It needs no table.

mod extent;

pub(crate) use super::syntax::Header;
pub(crate) use extent::{Ending, declared_end};

use super::io::{Input, Needle, window};
use super::syntax::{HeaderReader, Keep, Lexer, Parsed, Parser, Token, Until, Window, is_space};
use crate::error::Result;
use memchr::memmem::Finder;
use pdfbound::Budget;
use pdfbound::streams::CHUNK_BYTES;
use std::ops::Range;

pub(crate) static OBJ: Needle = Needle::new(|| Finder::new("obj"));
pub(crate) static PDF: Needle = Needle::new(|| Finder::new("%PDF-"));

/// How far before `obj` its two numbers may begin.
pub(crate) const HEADER_BYTES: u64 = 64;

/// Feeds the file to `$machine`, a [`Parser`] or a [`HeaderReader`], until that has enough. Text that lies
/// whole in the window so takes no suspension.
macro_rules! feed {
    ($input:expr, $budget:expr, $machine:expr) => {
        loop {
            let window = $crate::read::io::window!($input, $budget, $machine.at());
            let has_ended = $machine.feed(&window);
            $input.work($budget, $machine.take_work())?;
            if has_ended? {
                break;
            }
        }
    };
}
pub(crate) use feed;

/// The file's bytes, and the budget that reading them is charged to.
pub(crate) struct Text<'a> {
    pub(crate) input: &'a mut Input,
    pub(crate) budget: &'a Budget<'a>,
}

impl Text<'_> {
    fn work(&mut self, units: u64) -> Result<()> {
        self.input.work(self.budget, units)
    }

    pub(crate) async fn find(&mut self, range: Range<u64>, needle: &Needle) -> Result<Option<u64>> {
        self.input.find(self.budget, range, needle).await
    }

    /// What `read` makes of the next token and its offset.
    pub(crate) async fn token<T>(
        &mut self,
        lexer: &mut Lexer,
        read: impl Fn(Token<'_>, u64) -> T,
    ) -> Result<T> {
        loop {
            let window = window!(self.input, self.budget, lexer.at());
            let found = lexer.next(&window).map(|lexed| read(lexed.token, lexed.start));
            self.work(lexer.take_work())?;
            if let Some(found) = found {
                return Ok(found);
            }
        }
    }

    /// Parses the file from `at` on.
    pub(crate) async fn parse(&mut self, at: u64, until: Until, keep: Keep) -> Result<Parsed> {
        let mut parser = Parser::new(at, until, keep);
        feed!(self.input, self.budget, parser);
        Ok(parser.parsed())
    }

    /// Parses the text of a member of an object stream.
    pub(crate) fn parse_text(&mut self, text: &[u8], keep: Keep) -> Result<Parsed> {
        let mut parser = Parser::new(0, Until::Value, keep);
        loop {
            let rest = text.get(parser.at() as usize..).unwrap_or(&[]);
            let bytes = &rest[..rest.len().min(CHUNK_BYTES)];
            let last = bytes.len() == rest.len();
            let has_ended = parser.feed(&Window { start: parser.at(), bytes, last });
            self.work(parser.take_work())?;
            if has_ended? {
                return Ok(parser.parsed());
            }
        }
    }

    /// The header at `offset`, if there is one.
    pub(crate) async fn header_at(&mut self, offset: u64) -> Result<Option<Header>> {
        let mut reader = HeaderReader::new(offset);
        feed!(self.input, self.budget, reader);
        Ok(reader.header())
    }

    /// The header that the `obj` at `keyword` ends, if two numbers come before it.
    pub(crate) async fn header_before(&mut self, keyword: u64) -> Result<Option<Header>> {
        let start = keyword.saturating_sub(HEADER_BYTES);
        let mut text = self.input.peek(self.budget, start..keyword).await?;
        let mut strip = |class: fn(u8) -> bool| {
            let count = text.iter().rev().take_while(|&&byte| class(byte)).count();
            text = &text[..text.len() - count];
            count > 0
        };
        let digit = |byte: u8| byte.is_ascii_digit();
        strip(is_space);
        if !(strip(digit) && strip(is_space) && strip(digit)) {
            return Ok(None);
        }
        let offset = start + text.len() as u64;
        self.header_at(offset).await
    }
}
