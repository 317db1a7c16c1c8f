//! From the spelling of a name, string or real number to its value (ISO 32000-1, 7.3.3 to 7.3.5).

use std::borrow::Cow;

fn hex_digit(byte: u8) -> Option<u8> {
    char::from(byte).to_digit(16).map(|digit| digit as u8)
}

/// Undoes each `#xx`. A `#` without two digits stands for itself, as it did in PDF 1.1.
pub(crate) fn name(mut text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'#') {
        return Cow::Borrowed(text);
    }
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
    Cow::Owned(name)
}

/// Appends a string in angle brackets. A last digit alone is followed by an implied zero.
pub(crate) fn hex(text: &[u8], string: &mut Vec<u8>) {
    let mut digits = text.iter().filter_map(|&byte| hex_digit(byte));
    while let Some(high) = digits.next() {
        string.push(high << 4 | digits.next().unwrap_or(0));
    }
}

/// Appends a string in parentheses (table 3). A line end of any kind in it is a line feed.
pub(crate) fn literal(text: &[u8], string: &mut Vec<u8>) {
    let mut bytes = text.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        let escaped = if byte == b'\\' { bytes.next() } else { None };
        if escaped.unwrap_or(byte) == b'\r' {
            bytes.next_if_eq(&b'\n');
        }
        match escaped {
            None if byte == b'\r' => string.push(b'\n'),
            None => string.push(byte),
            Some(b'\r' | b'\n') => {}
            Some(b'n') => string.push(b'\n'),
            Some(b'r') => string.push(b'\r'),
            Some(b't') => string.push(b'\t'),
            Some(b'b') => string.push(0x08),
            Some(b'f') => string.push(0x0c),
            Some(first @ b'0'..=b'7') => {
                let more = std::iter::from_fn(|| bytes.next_if(|b| matches!(b, b'0'..=b'7')));
                string.push(more.take(2).fold(first - b'0', |sum, b| sum << 3 | (b - b'0')));
            }
            Some(other) => string.push(other),
        }
    }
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
