//! The ranges of codes in a font's character maps (ISO 32000-1, 9.7.5 and 9.10.3).
//!
//! A few bytes of range can ask much of a parser, since most make an entry for each code of it.
//!
//! ```
//! use pdfbound_document::font::{Section, read_map};
//!
//! let mut codes = 0;
//! read_map(b"1 beginbfrange <0000> <FFFF> <0000> endbfrange", |entry| {
//!     assert_eq!(entry.section, Section::Ranges);
//!     codes += entry.codes();
//! });
//! assert_eq!(codes, 65_536);
//! ```

use crate::read::syntax::{is_regular, is_space, spelling};

/// A kind of entry in a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Section {
    /// The first and last of the codes that exist.
    CodeSpaces,
    /// A code, and what it stands for.
    Characters,
    /// A first and a last code, and what they stand for.
    Ranges,
}

/// What follows `begin` and `end` in the keywords of each section.
const SECTIONS: [(&[u8], Section); 6] = [
    (b"codespacerange", Section::CodeSpaces),
    (b"bfchar", Section::Characters),
    (b"cidchar", Section::Characters),
    (b"bfrange", Section::Ranges),
    (b"cidrange", Section::Ranges),
    (b"notdefrange", Section::Ranges),
];

/// One entry of a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MapEntry {
    /// Its kind.
    pub section: Section,
    /// Its first code. Of a longer one, these are the last four bytes.
    pub first: u32,
    /// Its last code.
    pub last: u32,
    /// The number of items, if it ends with an array.
    pub items: Option<u64>,
    /// The bytes of the longest string in it.
    pub longest: u64,
    /// The bytes of all its strings.
    pub string_bytes: u64,
}

impl MapEntry {
    /// The codes from its first to its last.
    pub fn codes(&self) -> u64 {
        u64::from(self.last.saturating_sub(self.first)) + 1
    }
}

/// What a map has besides sound entries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MapRest {
    /// The bytes that are not in a hexadecimal string of an entry, white space aside.
    pub loose_bytes: u64,
    /// The bytes from the first entry that has anything but hexadecimal strings, to the end.
    pub irregular_bytes: u64,
}

/// Calls `visit` with each entry that some parser might find in `text`, in time linear in `text`.
///
/// A section begins at its keyword, even in a string or a comment, since parsers differ on where those
/// end. Ranges also count if only the keyword at their end is there.
pub fn read_map(mut text: &[u8], mut visit: impl FnMut(MapEntry)) -> MapRest {
    let mut rest = MapRest::default();
    let mut begun = None;
    loop {
        let (part, keyword, after) = split_at_keyword(text);
        let mut reader =
            MapReader { text: part, after: text.len() - part.len(), rest, string: Vec::new() };
        match begun {
            Some(section) => {
                while let Some(entry) = reader.entry(section) {
                    visit(entry);
                }
            }
            None => {
                reader.rest.loose_bytes +=
                    part.iter().filter(|&&byte| !is_space(byte)).count() as u64
            }
        }
        rest = reader.rest;
        // pdfminer.six reads the operands before this keyword, whatever section was begun.
        if keyword == Some(Keyword::End(Section::Ranges)) && begun != Some(Section::Ranges) {
            MapReader { text: part, ..reader }.unbegun_ranges(&mut visit);
        }
        begun = match keyword {
            Some(Keyword::Begin(section)) => Some(section),
            Some(Keyword::End(_)) => None,
            None => return rest,
        };
        text = after;
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    Begin(Section),
    End(Section),
}

/// The text before the next keyword, that keyword, and the text after it.
fn split_at_keyword(text: &[u8]) -> (&[u8], Option<Keyword>, &[u8]) {
    for at in 0..text.len() {
        let (keyword, name): (fn(Section) -> Keyword, _) = match &text[at..] {
            [b'b', b'e', b'g', b'i', b'n', name @ ..] => (Keyword::Begin, name),
            [b'e', b'n', b'd', name @ ..] => (Keyword::End, name),
            _ => continue,
        };
        if let Some((known, section)) = SECTIONS.iter().find(|(known, _)| name.starts_with(known)) {
            return (&text[..at], Some(keyword(*section)), &name[known.len()..]);
        }
    }
    (text, None, &[])
}

/// An operand of an entry.
#[derive(Clone, Copy, Default)]
struct Operand {
    code: u32,
    items: Option<u64>,
    longest: u64,
    string_bytes: u64,
}

/// Reads the text between two keywords.
struct MapReader<'a> {
    text: &'a [u8],
    /// The length of the map after that.
    after: usize,
    rest: MapRest,
    string: Vec<u8>,
}

impl MapReader<'_> {
    /// Reads all of the text as ranges. It is not known where the first begins, so any two strings of
    /// one length that follow each other count as one.
    fn unbegun_ranges(mut self, visit: &mut impl FnMut(MapEntry)) {
        let mut previous = Operand::default();
        while let Some(operand) = self.operand() {
            if operand.longest > 0 && operand.longest == previous.longest {
                visit(entry(Section::Ranges, [previous, operand, Operand::default()]));
            }
            previous = operand;
        }
    }

    fn entry(&mut self, section: Section) -> Option<MapEntry> {
        let (first, second) = (self.operand()?, self.operand()?);
        Some(match section {
            Section::CodeSpaces => entry(section, [first, second, Operand::default()]),
            Section::Characters => {
                entry(section, [first, Operand { code: first.code, ..Operand::default() }, second])
            }
            Section::Ranges => entry(section, [first, second, self.operand()?]),
        })
    }

    /// The next operand. An array is one.
    fn operand(&mut self) -> Option<Operand> {
        self.skip_blanks();
        let Some(items) = self.text.strip_prefix(b"[") else { return self.scalar() };
        self.text = items;
        let mut array = Operand { items: Some(0), ..Operand::default() };
        loop {
            self.skip_blanks();
            if let Some(after) = self.text.strip_prefix(b"]") {
                self.text = after;
                return Some(array);
            }
            let Some(item) = self.scalar() else {
                self.note_irregular(0);
                return Some(array);
            };
            array.items = array.items.map(|items| items + 1);
            array.longest = array.longest.max(item.longest);
            array.string_bytes += item.string_bytes;
        }
    }

    fn scalar(&mut self) -> Option<Operand> {
        let (&first, after) = self.text.split_first()?;
        let run = |belongs: fn(u8) -> bool| after.iter().take_while(|&&byte| belongs(byte)).count();
        let inside = match first {
            b'<' => run(|byte| byte.is_ascii_hexdigit() || is_space(byte)),
            b'(' => literal_len(after),
            _ if first == b'/' || is_regular(first) => run(is_regular),
            _ => 0,
        };
        let (inside, after) = after.split_at(inside);
        let closer =
            after.first().filter(|&&closer| matches!([first, closer], [b'<', b'>'] | [b'(', b')']));
        let len = 1 + inside.len() + usize::from(closer.is_some());
        if closer != Some(&b'>') {
            self.note_irregular(len);
        }
        let word = &self.text[..len];
        self.text = &self.text[len..];
        self.string.clear();
        match first {
            first @ (b'<' | b'(') => {
                spelling::string(inside, first == b'<', |byte| self.string.push(byte))
            }
            _ => return Some(Operand { code: spelling::real(word) as u32, ..Operand::default() }),
        }
        let code = self.string.iter().fold(0u32, |code, &byte| code << 8 | u32::from(byte));
        let len = self.string.len() as u64;
        Some(Operand { code, items: None, longest: len, string_bytes: len })
    }

    fn note_irregular(&mut self, len: usize) {
        self.rest.loose_bytes += len as u64;
        self.rest.irregular_bytes =
            self.rest.irregular_bytes.max((self.text.len() + self.after) as u64);
    }

    /// Steps over white space and comments.
    fn skip_blanks(&mut self) {
        let mut in_comment = false;
        let blanks = self.text.iter().take_while(|&&byte| {
            in_comment = if in_comment { !matches!(byte, b'\r' | b'\n') } else { byte == b'%' };
            in_comment || is_space(byte)
        });
        self.text = &self.text[blanks.count()..];
    }
}

fn entry(section: Section, operands: [Operand; 3]) -> MapEntry {
    MapEntry {
        section,
        first: operands[0].code,
        last: operands[1].code,
        items: operands[2].items,
        longest: operands.iter().map(|operand| operand.longest).max().unwrap_or(0),
        string_bytes: operands.iter().map(|operand| operand.string_bytes).sum(),
    }
}

/// The length of a string in parentheses, up to the first `)` that is not escaped.
fn literal_len(text: &[u8]) -> usize {
    let mut len = 0;
    while let Some(&byte) = text.get(len).filter(|&&byte| byte != b')') {
        len += if byte == b'\\' { 2 } else { 1 };
    }
    len.min(text.len())
}
