//! Reads the `N G obj` that an object begins with (ISO 32000-1, 7.3.10).

use super::lexer::{Lexed, Lexer, Window};
use super::token::Token;
use crate::error::Result;
use std::ops::ControlFlow::{self, Break, Continue};

/// An object's `N G obj`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Header {
    pub(crate) offset: u64,
    pub(crate) number: u32,
    pub(crate) generation: u16,
    /// Where it ends.
    pub(crate) body: u64,
}

/// It is fed as a [`Parser`](super::Parser) is.
pub(crate) struct HeaderReader {
    lexer: Lexer,
    offset: u64,
    found: Found,
}

#[derive(Default)]
struct Found {
    number: Option<u32>,
    generation: Option<u32>,
    body: Option<u64>,
}

impl HeaderReader {
    #[inline]
    pub(crate) fn new(offset: u64) -> Self {
        Self { lexer: Lexer::for_keywords(offset), offset, found: Found::default() }
    }

    #[inline]
    pub(crate) fn at(&self) -> u64 {
        self.lexer.at()
    }

    #[inline]
    pub(crate) fn take_work(&mut self) -> u64 {
        self.lexer.take_work()
    }

    /// Whether it has read enough. If not, it takes another window.
    pub(crate) fn feed(&mut self, window: &Window<'_>) -> Result<bool> {
        Ok(self
            .lexer
            .each_token(
                window,
                #[inline(always)]
                |lexed| self.found.take(lexed),
            )
            .is_break())
    }

    /// The header, if the text was one.
    #[inline]
    pub(crate) fn header(&self) -> Option<Header> {
        let Found { number, generation, body } = self.found;
        Some(Header {
            offset: self.offset,
            number: number?,
            generation: generation? as u16,
            body: body?,
        })
    }
}

impl Found {
    #[inline(always)]
    fn take(&mut self, lexed: &Lexed<'_>) -> ControlFlow<()> {
        match lexed.token {
            Token::Integer(integer) if self.generation.is_none() => {
                let Ok(integer) = u32::try_from(integer) else { return Break(()) };
                let next =
                    if self.number.is_none() { &mut self.number } else { &mut self.generation };
                *next = Some(integer);
                return Continue(());
            }
            Token::Word([b'o', b'b', b'j', ..]) => self.body = Some(lexed.start + 3),
            _ => {}
        }
        Break(())
    }
}
