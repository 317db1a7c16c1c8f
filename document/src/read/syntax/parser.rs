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

    /// The object, once it has ended.
    #[inline]
    pub(crate) fn parsed(&mut self) -> Parsed {
        let Builder { end, stream, damage, .. } = self.builder;
        let value = self.builder.value.take().unwrap_or_default();
        Parsed { value, end, stream, damage, doubt: self.builder.doubt.take() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use pdfbound_fixtures::Random;

    /// Parses `text` in windows that end `step` bytes after the last.
    fn parse(text: &[u8], step: usize, keep: Keep) -> (Parsed, u64) {
        let mut parser = Parser::new(0, Until::Keyword, keep);
        loop {
            let start = parser.at() as usize;
            let end = text.len().min(start + step);
            let window =
                Window { start: start as u64, bytes: &text[start..end], last: end == text.len() };
            if parser.feed(&window).unwrap() {
                return (parser.parsed(), parser.take_work());
            }
        }
    }

    #[test]
    fn numbers_on_both_sides_of_the_longest_short_integer() {
        let text =
            b"[0 007 99999999999999999 999999999999999999 9223372036854775807 9223372036854775808 \
                     -3 +4 5. 6.5 7-1]endobj";
        let integers = [0, 7, 99_999_999_999_999_999, 999_999_999_999_999_999, i64::MAX];
        let mut expected = integers.map(Value::Integer).to_vec();
        expected.extend([Value::Real(2f64.powi(63)), Value::Integer(-3), Value::Integer(4)]);
        expected.extend([5.0, 6.5, 7.0].map(Value::Real));
        for step in 2..=text.len() {
            assert_eq!(
                parse(text, step, Keep::All(1 << 20)).0.value.as_array(),
                Some(&expected[..])
            );
        }
    }

    /// In windows of two bytes nearly no token is whole, so this holds the two ways to read one together.
    #[test]
    fn neither_the_windows_nor_what_is_kept_changes_where_an_object_ends() {
        let tokens: Vec<_> =
            "<<|<<|>>|>>|[|]|/Filter|/A|/Type|1|22|0|R|1.5|(a(b)\\))|<4a>|%c\n| | | |null|x|)"
                .split('|')
                .collect();
        let mut random = Random(23);
        for _ in 0..5000 {
            let mut text = b"<<".to_vec();
            for _ in 0..random.below(24) {
                text.extend(tokens[random.below(tokens.len() as u64) as usize].bytes());
            }
            text.extend([">>stream\n", " endobj ", ""][random.below(3) as usize].bytes());
            let shown = text.escape_ascii();
            let shape = |it: &Parsed| (it.end, it.stream, it.damage);
            let all = parse(&text, text.len(), Keep::All(1 << 20)).0;
            for keep in [Keep::Nothing, Keep::StreamKeys, Keep::All(1 << 20)] {
                let (whole, work) = parse(&text, text.len(), keep);
                assert_eq!(shape(&whole), shape(&all), "{shown}");
                for step in [2, 5] {
                    let (cut, cut_work) = parse(&text, step, keep);
                    assert_eq!(
                        (shape(&cut), &cut.value, cut_work),
                        (shape(&whole), &whole.value, work),
                        "{shown}"
                    );
                }
            }
        }
    }
}
