//! From the spelling of a name, string or real number to its value (ISO 32000-1, 7.3.3 to 7.3.5).

use std::borrow::Cow;

/// The value of each byte as a hexadecimal digit. A table takes no branch between digits and letters.
static HEX_DIGITS: [Option<u8>; 256] = {
    let mut digits = [None; 256];
    let mut byte = 0;
    while byte < digits.len() {
        if let Some(digit) = (byte as u8 as char).to_digit(16) {
            digits[byte] = Some(digit as u8);
        }
        byte += 1;
    }
    digits
};

#[inline]
fn hex_digit(byte: u8) -> Option<u8> {
    HEX_DIGITS[usize::from(byte)]
}

#[inline]
pub(crate) fn is_hex_digit(byte: u8) -> bool {
    hex_digit(byte).is_some()
}

/// Undoes each `#xx`. A `#` without two digits stands for itself, as it did in PDF 1.1.
#[inline]
pub(crate) fn name(text: &[u8]) -> Cow<'_, [u8]> {
    if text.contains(&b'#') { Cow::Owned(escaped_name(text)) } else { Cow::Borrowed(text) }
}

fn escaped_name(mut text: &[u8]) -> Vec<u8> {
    let mut name = Vec::with_capacity(text.len());
    while let Some(&byte) = text.split_off_first() {
        if let (b'#', [high, low, rest @ ..]) = (byte, text)
            && let (Some(high), Some(low)) = (hex_digit(*high), hex_digit(*low))
        {
            name.push(high << 4 | low);
            text = rest;
        } else {
            name.push(byte);
        }
    }
    name
}

/// Gives `push` each byte of a string in angle brackets. A last digit alone is followed by an implied zero.
#[inline]
fn hex(text: &[u8], mut push: impl FnMut(u8)) {
    let mut digits = text.iter().filter_map(|&byte| hex_digit(byte));
    while let Some(high) = digits.next() {
        push(high << 4 | digits.next().unwrap_or(0));
    }
}

/// The same for a string in parentheses (table 3). A line end of any kind in it is a line feed.
#[inline]
fn literal(mut text: &[u8], mut push: impl FnMut(u8)) {
    while let Some(&byte) = text.split_off_first() {
        if byte != b'\\' && byte != b'\r' {
            push(byte);
        } else if let Some(byte) = special(byte, &mut text) {
            push(byte);
        }
    }
}

/// What a backslash or a carriage return stands for, with as much of the `rest` as belongs to it.
fn special(first: u8, rest: &mut &[u8]) -> Option<u8> {
    let escaped = if first == b'\\' { rest.split_off_first().copied() } else { None };
    if escaped.unwrap_or(first) == b'\r' {
        *rest = rest.strip_prefix(b"\n").unwrap_or(rest);
    }
    Some(match escaped {
        None if first == b'\r' => b'\n',
        None => first,
        Some(b'\r' | b'\n') => return None,
        Some(b'n') => b'\n',
        Some(b'r') => b'\r',
        Some(b't') => b'\t',
        Some(b'b') => 0x08,
        Some(b'f') => 0x0c,
        Some(digit @ b'0'..=b'7') => {
            let count = rest.iter().take(2).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
            let more = rest.split_off(..count)?;
            more.iter().fold(digit - b'0', |sum, byte| sum << 3 | (byte - b'0'))
        }
        Some(other) => other,
    })
}

/// Either of the two.
#[inline]
pub(crate) fn string(text: &[u8], is_hex: bool, push: impl FnMut(u8)) {
    if is_hex { hex(text, push) } else { literal(text, push) }
}

/// Writers produce `--5`, `1.2.3`, `0.00-5` and `-`. Like the major readers, this takes one sign and
/// as much as makes a number, or else zero.
pub(crate) fn real(text: &[u8]) -> f64 {
    let signs = text.iter().take_while(|byte| matches!(byte, b'+' | b'-')).count();
    let mut points = 0;
    let is_part = |byte: &&u8| {
        points += usize::from(**byte == b'.');
        byte.is_ascii_digit() || (**byte == b'.' && points == 1)
    };
    let length = text[signs..].iter().take_while(is_part).count();
    let digits = str::from_utf8(&text[signs..signs + length]).ok();
    let size = digits.and_then(|digits| digits.parse::<f64>().ok()).unwrap_or(0.0).min(f64::MAX);
    if text.starts_with(b"-") { -size } else { size }
}
