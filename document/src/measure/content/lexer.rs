//! Cuts content into tokens (ISO 32000-1, 7.2), with no limit on a token's length.

use crate::read::syntax::{Class, class, is_regular, is_space, spelling};

/// The bytes kept of a token. The longest name that matters fits, with every letter as `#xx`.
const KEPT: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token {
    Number,
    Name,
    String,
    /// `true`, `false` or `null`.
    Constant,
    /// Any other run of regular characters: an operator, if the content is sound.
    Word,
    OpenArray,
    OpenDictionary,
    /// `]` or `>>`.
    Close,
    /// A delimiter that opens and closes nothing.
    Stray,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Between,
    Comment,
    Number,
    Name,
    Word,
    String {
        depth: u64,
        is_escaped: bool,
    },
    HexString,
    /// After `<`, which a second may follow.
    Less,
    /// After `>`, likewise.
    Greater,
}

/// A resumable reader of tokens. A number ends where a word begins, as in `0 0m`.
pub(super) struct Lexer {
    state: State,
    /// The offset of the next byte.
    pub(super) offset: u64,
    /// The offset of the first byte of the latest token.
    pub(super) start: u64,
    /// Whether an inline image's dictionary is being read. Only then are names and numbers kept,
    /// and a word cut short after `ID` or a constant, since data may follow at once.
    pub(super) in_header: bool,
    /// Whether a hexadecimal string has held anything but digits. Some parsers end it there.
    pub(super) has_met_junk: bool,
    text: [u8; KEPT],
    text_len: usize,
}

impl Lexer {
    pub(super) fn new(offset: u64) -> Self {
        let state = State::Between;
        Self {
            state,
            offset,
            start: offset,
            in_header: false,
            has_met_junk: false,
            text: [0; KEPT],
            text_len: 0,
        }
    }

    /// The first bytes of the latest word, name or number.
    pub(super) fn text(&self) -> &[u8] {
        &self.text[..self.text_len]
    }

    /// The length of the latest token, as it is written.
    pub(super) fn len(&self) -> u64 {
        self.offset - self.start
    }

    /// Whether it is outside every token and comment.
    pub(super) fn is_between(&self) -> bool {
        self.state == State::Between
    }

    /// Whether it is inside a name, a word or a number.
    pub(super) fn is_in_token(&self) -> bool {
        matches!(self.state, State::Number | State::Name | State::Word)
    }

    pub(super) fn is_in_name(&self) -> bool {
        self.state == State::Name
    }

    pub(super) fn is_in_word(&self) -> bool {
        self.state == State::Word
    }

    pub(super) fn is_in_comment(&self) -> bool {
        self.state == State::Comment
    }

    /// Steps over the blanks and whole numbers that come next, and counts the numbers. Most of all content
    /// is those, and this takes no branch at the end of each.
    #[inline(always)]
    pub(super) fn numbers(&mut self, input: &mut &[u8]) -> u64 {
        let (mut count, mut previous) = (0, Class::Space);
        let mut len = 0;
        while let Some(&byte) = input.get(len)
            && class(byte) <= Class::Numeric
        {
            count += u64::from(class(byte) > previous);
            previous = class(byte);
            len += 1;
        }
        if len == input.len() && previous == Class::Numeric {
            // The last may go on after `input`.
            len = input.iter().rposition(|&byte| is_space(byte)).unwrap_or(0);
            count -= 1;
        }
        self.take(input, len);
        count
    }

    /// Reads to the end of the next token, or of `input`, and advances `input`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn next(&mut self, input: &mut &[u8]) -> Option<Token> {
        if self.state != State::Between {
            return self.resume(input);
        }
        self.take_while(input, is_space);
        let &first = input.first()?;
        self.start = self.offset;
        self.text_len = 0;
        // Each call names its state, so that it is compiled for that one alone.
        match class(first) {
            Class::Other => self.go_on(State::Word, input),
            Class::Numeric => self.go_on(State::Number, input),
            Class::Space | Class::Delimiter => {
                self.take(input, 1);
                match first {
                    b'(' => self.go_on(State::String { depth: 1, is_escaped: false }, input),
                    b'/' => self.go_on(State::Name, input),
                    b'[' => Some(Token::OpenArray),
                    b']' => Some(Token::Close),
                    b'<' => self.go_on(State::Less, input),
                    b'>' => self.go_on(State::Greater, input),
                    b'%' => self.go_on(State::Comment, input),
                    _ => Some(Token::Stray),
                }
            }
        }
    }

    #[inline(never)]
    fn resume(&mut self, input: &mut &[u8]) -> Option<Token> {
        self.go_on(self.state, input)
    }

    /// Reads to the end of what `state` is inside of. If `input` ends first, that is the state.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn go_on(&mut self, state: State, input: &mut &[u8]) -> Option<Token> {
        self.state = state;
        let token = match state {
            State::Number => {
                self.run(input, |byte| class(byte) == Class::Numeric)?;
                Token::Number
            }
            State::Name => {
                self.run(input, is_regular)?;
                Token::Name
            }
            State::Word => self.word(input)?,
            State::String { depth, is_escaped } => self.string(input, depth, is_escaped)?,
            State::Less if *input.first()? == b'<' => {
                self.take(input, 1);
                Token::OpenDictionary
            }
            State::Less | State::HexString => self.hex_string(input)?,
            State::Greater if *input.first()? == b'>' => {
                self.take(input, 1);
                Token::Close
            }
            State::Greater => Token::Stray,
            State::Comment | State::Between => return self.after_comments(input),
        };
        self.state = State::Between;
        Some(token)
    }

    /// Steps over the comment that it is inside of, and any that follow, to the next token.
    #[inline(never)]
    fn after_comments(&mut self, input: &mut &[u8]) -> Option<Token> {
        while self.state == State::Comment {
            self.take_while(input, |byte| byte != b'\r' && byte != b'\n');
            input.first()?;
            self.take_while(input, is_space);
            if input.first() == Some(&b'%') {
                self.start = self.offset;
            } else {
                self.state = State::Between;
            }
        }
        self.next(input)
    }

    #[inline(always)]
    fn hex_string(&mut self, input: &mut &[u8]) -> Option<Token> {
        self.state = State::HexString;
        self.take_while(input, |byte| spelling::is_hex_digit(byte) || is_space(byte));
        if *input.first()? != b'>' {
            self.has_met_junk = true;
            self.take_while(input, |byte| byte != b'>');
            input.first()?;
        }
        self.take(input, 1);
        Some(Token::String)
    }

    /// The token that the end of the data ends.
    pub(super) fn finish(&mut self) -> Option<Token> {
        match std::mem::replace(&mut self.state, State::Between) {
            State::Between | State::Comment => None,
            State::Number => Some(Token::Number),
            State::Name => Some(Token::Name),
            State::Word => Some(self.constant_or_word()),
            State::String { .. } | State::HexString => Some(Token::String),
            State::Less | State::Greater => Some(Token::Stray),
        }
    }

    /// Takes the bytes of a name or number. `None` if it may go on after `input`.
    #[inline(always)]
    fn run(&mut self, input: &mut &[u8], belongs: impl Fn(u8) -> bool) -> Option<()> {
        let run = self.take_while(input, belongs);
        if self.in_header {
            run.iter().for_each(|&byte| self.keep(byte));
        }
        if input.is_empty() { None } else { Some(()) }
    }

    #[inline(always)]
    fn word(&mut self, input: &mut &[u8]) -> Option<Token> {
        while is_regular(*input.first()?) {
            self.keep(input[0]);
            self.take(input, 1);
            if self.in_header && matches!(self.text(), b"ID" | b"true" | b"false" | b"null") {
                break;
            }
        }
        Some(self.constant_or_word())
    }

    #[inline]
    fn constant_or_word(&self) -> Token {
        if matches!(self.text(), b"true" | b"false" | b"null") {
            Token::Constant
        } else {
            Token::Word
        }
    }

    #[inline(always)]
    fn string(&mut self, input: &mut &[u8], mut depth: u64, mut is_escaped: bool) -> Option<Token> {
        for (at, &byte) in input.iter().enumerate() {
            match byte {
                _ if is_escaped => is_escaped = false,
                b'\\' => is_escaped = true,
                b'(' => depth += 1,
                b')' if depth == 1 => {
                    self.take(input, at + 1);
                    return Some(Token::String);
                }
                b')' => depth -= 1,
                _ => {}
            }
        }
        self.take(input, input.len());
        self.state = State::String { depth, is_escaped };
        None
    }

    #[inline]
    fn keep(&mut self, byte: u8) {
        if let Some(place) = self.text.get_mut(self.text_len) {
            *place = byte;
            self.text_len += 1;
        }
    }

    #[inline(always)]
    fn take_while<'a>(&mut self, input: &mut &'a [u8], belongs: impl Fn(u8) -> bool) -> &'a [u8] {
        let len = input.iter().position(|&byte| !belongs(byte)).unwrap_or(input.len());
        self.take(input, len)
    }

    #[inline(always)]
    fn take<'a>(&mut self, input: &mut &'a [u8], len: usize) -> &'a [u8] {
        let (taken, rest) = input.split_at(len);
        *input = rest;
        self.offset += len as u64;
        taken
    }
}

/// What the text of an object holds.
pub(crate) struct Values {
    /// Values and keys, at every depth.
    pub(crate) all: u64,
    /// Those outside all brackets. An object has one.
    pub(crate) outermost: u64,
}

/// Counts the values in `text`. It stops once they are over `most`.
pub(crate) fn count_values(mut text: &[u8], most: u64) -> Values {
    let mut lexer = Lexer::new(0);
    let mut values = Values { all: 0, outermost: 0 };
    let (mut depth, mut numbers) = (0u64, 0u64);
    while values.all <= most
        && let Some(token) = lexer.next(&mut text).or_else(|| lexer.finish())
    {
        let is_outermost = u64::from(depth == 0);
        match token {
            // A reference is one value.
            Token::Word if numbers >= 2 && lexer.text() == b"R" => {
                values.all -= 1;
                values.outermost -= is_outermost;
            }
            Token::Close if depth > 0 => depth -= 1,
            _ => {
                depth += u64::from(matches!(token, Token::OpenArray | Token::OpenDictionary));
                values.all += 1;
                values.outermost += is_outermost;
            }
        }
        numbers = if token == Token::Number { numbers + 1 } else { 0 };
    }
    values
}

#[cfg(test)]
mod tests {
    use super::{Lexer, Token, Token::*};

    #[test]
    fn tokens_and_their_places() {
        let content = b"-1.5m/N#41[(a(\\))b)<4 1>]%c(\r<</K null>> > T*";
        let expected: [(Token, &[u8]); 13] = [
            (Number, b"-1.5"),
            (Word, b"m"),
            (Name, b"/N#41"),
            (OpenArray, b"["),
            (String, b"(a(\\))b)"),
            (String, b"<4 1>"),
            (Close, b"]"),
            (OpenDictionary, b"<<"),
            (Name, b"/K"),
            (Constant, b"null"),
            (Close, b">>"),
            (Stray, b">"),
            (Word, b"T*"),
        ];
        for cut in 1..=content.len() {
            let (mut lexer, mut found) = (Lexer::new(0), Vec::new());
            let text = |lexer: &Lexer| &content[lexer.start as usize..lexer.offset as usize];
            for mut piece in content.chunks(cut) {
                while let Some(token) = lexer.next(&mut piece) {
                    found.push((token, text(&lexer)));
                }
            }
            found.extend(lexer.finish().map(|token| (token, text(&lexer))));
            assert_eq!(found, expected);
        }
    }
}
