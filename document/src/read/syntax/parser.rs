//! Parses one object, a window at a time. The lexer cuts the tokens, and the builder takes them.

use super::builder::Builder;
use super::damage::Damage;
use super::doubt::Doubt;
use super::kept::Keep;
use super::lexer::{KEPT_BYTES, Lexer, Window};
use crate::Value;
use crate::error::Result;
use std::ops::ControlFlow::{Break, Continue};

/// How far a parser reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Until {
    /// One value, and no further.
    Value,
    /// The body of an indirect object, from just after its `obj` to its `stream` or `endobj`.
    Keyword,
}

pub(crate) struct Parsed {
    pub(crate) value: Value,
    /// Where the text of the value ends.
    pub(crate) end: u64,
    /// Where the `stream` keyword ends, if there is one.
    pub(crate) stream: Option<u64>,
    pub(crate) damage: Damage,
    /// What the damage leaves in doubt. A key that is given twice is for [`Doubt::of`] to find.
    pub(crate) doubt: Option<Doubt>,
}

pub(crate) struct Parser {
    lexer: Lexer,
    builder: Builder,
}

impl Parser {
    /// Reads from `at` on.
    #[inline]
    pub(crate) fn new(at: u64, until: Until, keep: Keep) -> Self {
        let kept_bytes = match keep {
            Keep::Nothing | Keep::StreamKeys => KEPT_BYTES,
            Keep::All(limit) => usize::try_from(limit).unwrap_or(usize::MAX),
        };
        let builder = Builder::new(at, until == Until::Keyword, keep);
        Self { lexer: Lexer::new(at, kept_bytes), builder }
    }

    /// Where the next window must begin.
    pub(crate) fn at(&self) -> u64 {
        self.lexer.at()
    }

    /// The work done since the last call.
    #[inline]
    pub(crate) fn take_work(&mut self) -> u64 {
        self.lexer.take_work() + std::mem::take(&mut self.builder.kept.work)
    }

    /// Whether the object has ended. If not, it takes another window.
    pub(crate) fn feed(&mut self, window: &Window<'_>) -> Result<bool> {
        let Self { lexer, builder } = self;
        let flow = lexer.each_token(
            window,
            #[inline(always)]
            |lexed| match builder.take(lexed) {
                Ok(false) => Continue(()),
                ended => Break(ended.map(|_| lexed.start)),
            },
        );
        let Break(end) = flow else { return Ok(false) };
        builder.finish(end?).map(|()| true)
    }

    pub(crate) fn damage(&self) -> Damage {
        self.builder.damage
    }

    /// Notes `doubt`, unless there is an earlier one.
    pub(crate) fn doubt(&mut self, doubt: Doubt) {
        self.builder.doubt.get_or_insert(doubt);
    }

    /// The object, once it has ended.
    #[inline]
    pub(crate) fn parsed(&mut self) -> Parsed {
        let Builder { end, stream, damage, .. } = self.builder;
        let value = self.builder.value.take().unwrap_or_default();
        Parsed { value, end, stream, damage, doubt: self.builder.doubt.take() }
    }
}
