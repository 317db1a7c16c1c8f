//! The classes of characters (ISO 32000-1, 7.2.2), which objects and content streams share.

use pdfbound::streams::is_white_space;

/// The content lexer relies on the first two coming first, in this order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Class {
    Space,
    Numeric,
    Other,
    Delimiter,
}

static CLASSES: [Class; 256] = {
    let mut classes = [Class::Other; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            byte if is_white_space(byte) => Class::Space,
            b'(' | b')' | b'<' | b'>' | b'[' | b']' | b'{' | b'}' | b'/' | b'%' => Class::Delimiter,
            b'0'..=b'9' | b'+' | b'-' | b'.' => Class::Numeric,
            _ => Class::Other,
        };
        byte += 1;
    }
    classes
};

#[inline]
pub(crate) fn class(byte: u8) -> Class {
    CLASSES[usize::from(byte)]
}

#[inline]
pub(crate) fn is_space(byte: u8) -> bool {
    class(byte) == Class::Space
}

#[inline]
pub(crate) fn is_regular(byte: u8) -> bool {
    matches!(class(byte), Class::Numeric | Class::Other)
}

/// Whether some parser takes this regular character for white space: the Python ones a vertical tab,
/// and PDFium the other two.
pub(crate) fn is_space_to_some(byte: u8) -> bool {
    matches!(byte, 0x0b | 0x80 | 0xff)
}

pub(crate) fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}
