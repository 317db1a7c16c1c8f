//! Splits text into tokens. A token of any length is stepped over in fixed memory.
//!
//! Most tokens lie whole in the window, and leave no state. Only one that the window cuts, one that is
//! too long to keep, and a comment, are read in steps.

use super::characters::is_space;
use super::token::{Beginning, Inside, Token};
use crate::prices;
use std::ops::ControlFlow::{self, Break, Continue};

/// The bytes of a token that are kept, unless the caller asks for more.
pub(crate) const KEPT_BYTES: usize = 64 * 1024;

/// Part of the text. It has two bytes or more past the lexer's place, unless it is the last.
pub(crate) struct Window<'a> {
    pub(crate) start: u64,
    pub(crate) bytes: &'a [u8],
    pub(crate) last: bool,
}

impl<'a> Window<'a> {
    /// The bytes from `at` on. There are none if `at` is outside the window.
    #[inline]
    pub(crate) fn from(&self, at: u64) -> &'a [u8] {
        let skipped = at.checked_sub(self.start).and_then(|count| usize::try_from(count).ok());
        skipped.and_then(|count| self.bytes.get(count..)).unwrap_or(&[])
    }
}

/// A token and where it lies.
pub(crate) struct Lexed<'a> {
    pub(crate) token: Token<'a>,
    pub(crate) start: u64,
    pub(crate) end: u64,
    /// Whether the token's text is only its first bytes.
    pub(crate) cut: bool,
}

pub(crate) struct Lexer {
    at: u64,
    inside: Inside,
    /// Where the token that it is inside of began.
    start: u64,
    /// The current token's bytes from earlier windows.
    held: Vec<u8>,
    cut: bool,
    keep: usize,
    /// The tokens since the work was last taken, and the place at that time.
    tokens: u64,
    paid_to: u64,
}

impl Lexer {
    /// A lexer that keeps up to `keep` bytes of each token.
    #[inline]
    pub(crate) fn new(at: u64, keep: usize) -> Self {
        Self {
            at,
            inside: Inside::Nothing,
            start: at,
            held: Vec::new(),
            cut: false,
            keep,
            tokens: 0,
            paid_to: at,
        }
    }

    /// A lexer for text that is all numbers and keywords.
    pub(crate) fn for_keywords(at: u64) -> Self {
        Self::new(at, KEPT_BYTES)
    }

    /// Where the next window must begin.
    pub(crate) fn at(&self) -> u64 {
        self.at
    }

    /// The text that comes next, if the lexer is between tokens.
    pub(crate) fn upcoming<'a>(&self, window: &Window<'a>) -> &'a [u8] {
        if self.inside == Inside::Nothing { window.from(self.at) } else { &[] }
    }

    #[inline]
    pub(crate) fn advance(&mut self, count: usize) {
        self.at += count as u64;
    }

    /// The work done since the last call.
    #[inline]
    pub(crate) fn take_work(&mut self) -> u64 {
        let bytes = self.at - std::mem::replace(&mut self.paid_to, self.at);
        std::mem::take(&mut self.tokens) * prices::TOKEN + bytes * prices::LEXED_BYTE
    }

    /// The next token, or `None` if that takes another window.
    pub(crate) fn next<'a>(&'a mut self, window: &Window<'a>) -> Option<Lexed<'a>> {
        loop {
            if let Break(lexed) = self.whole_tokens(window, Break) {
                return Some(lexed);
            } else if self.inside == Inside::Nothing {
                return None;
            }
            let (text, is_closed) = self.go_on(window)?;
            if self.inside != Inside::Comment {
                return Some(self.finish(text, is_closed));
            }
            self.inside = Inside::Nothing;
        }
    }

    /// Gives `take` one token after another. It continues if that takes another window.
    #[inline(always)]
    pub(super) fn each_token<B>(
        &mut self,
        window: &Window<'_>,
        mut take: impl FnMut(&Lexed<'_>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        loop {
            self.whole_tokens(
                window,
                #[inline(always)]
                |lexed| take(&lexed),
            )?;
            match self.next(window) {
                Some(lexed) => seldom(&mut take, &lexed)?,
                None => return Continue(()),
            }
        }
    }

    /// Gives `take` each next token, for as long as it lies whole in the window. What stops this is left
    /// for [`next`](Self::next).
    #[inline(always)]
    fn whole_tokens<'a, B>(
        &mut self,
        window: &Window<'a>,
        mut take: impl FnMut(Lexed<'a>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        if self.inside != Inside::Nothing {
            return Continue(());
        }
        let text = window.from(self.at);
        let mut read = 0;
        let flow = loop {
            while text.get(read).is_some_and(|&byte| is_space(byte)) {
                read += 1;
            }
            let rest = text.get(read..).unwrap_or_default();
            if rest.len() < 2 && !window.last {
                break Continue(());
            }
            self.tokens += 1;
            let start = self.at + read as u64;
            match Beginning::of(rest, self.keep) {
                Beginning::Whole(token, length) => {
                    read += length;
                    let end = start + length as u64;
                    if let Break(result) = take(Lexed { token, start, end, cut: false }) {
                        break Break(result);
                    }
                }
                Beginning::Open(inside, opening) => {
                    self.enter(inside, start);
                    read += opening;
                    break Continue(());
                }
            }
        };
        self.advance(read);
        flow
    }

    #[cold]
    fn enter(&mut self, inside: Inside, start: u64) {
        self.start = start;
        self.inside = inside;
        self.held.clear();
        self.cut = false;
    }

    /// Steps over the window's part of what it is inside of. If that is the last part, gives it, and says
    /// whether anything but the end of the text has ended it.
    #[cold]
    fn go_on<'a>(&mut self, window: &Window<'a>) -> Option<(&'a [u8], bool)> {
        let rest = window.from(self.at);
        let length = self.inside.length(rest);
        let text = &rest[..length.unwrap_or(rest.len())];
        self.advance(text.len());
        if length.is_none() && !window.last {
            self.hold(text);
            return None;
        }
        Some((text, length.is_some()))
    }

    fn hold(&mut self, text: &[u8]) {
        if self.inside == Inside::Comment || self.cut {
            return;
        }
        let kept = &text[..text.len().min(self.keep - self.held.len())];
        let has_room = self.held.try_reserve(kept.len()).is_ok();
        if has_room {
            self.held.extend_from_slice(kept);
        }
        self.cut = !has_room || kept.len() < text.len();
    }

    /// Ends the token whose last bytes are `text`. A string that is not closed ends the text.
    #[cold]
    fn finish<'a>(&'a mut self, mut text: &'a [u8], is_closed: bool) -> Lexed<'a> {
        if !self.held.is_empty() || text.len() > self.keep {
            self.hold(text);
            text = &self.held;
        }
        let (token, closing) = match std::mem::replace(&mut self.inside, Inside::Nothing) {
            Inside::Number if self.cut => (Token::Word(text), 0),
            Inside::Literal { .. } | Inside::Hex if !is_closed => (Token::End, 0),
            inside => inside.token(text),
        };
        self.at += closing as u64;
        Lexed { token, start: self.start, end: self.at, cut: self.cut }
    }
}

/// Keeps a second copy of `take` out of the loop.
#[inline(never)]
fn seldom<R>(take: &mut impl FnMut(&Lexed<'_>) -> R, lexed: &Lexed<'_>) -> R {
    take(lexed)
}
