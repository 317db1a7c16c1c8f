//! Takes inline images (ISO 32000-1, 8.9.7) out of content.

/// How many bytes after an `EI` must look like content, if no white space comes before it.
const LOOKAHEAD: usize = 10;

fn is_space(byte: u8) -> bool {
    matches!(byte, 0 | b'\t' | b'\n' | 0x0c | b'\r' | b' ')
}

fn is_regular(byte: u8) -> bool {
    !is_space(byte) && !b"()<>[]{}/%".contains(&byte)
}

/// `content` without its inline images, in time and memory linear in its length.
///
/// To find the end of a Flate or LZW image, lopdf's content parser decodes it, up to 256 MiB for
/// each one. It does so only after the bytes `BI`, and the result has those nowhere: in strings and
/// names they are escaped. So that holds even where lopdf would split the tokens differently.
pub fn without_inline_images(content: &[u8]) -> Vec<u8> {
    let (mut kept, mut rest) = (Vec::with_capacity(content.len()), content);
    while let Some(&first) = rest.first() {
        let run = |class: fn(u8) -> bool| 1 + rest[1..].iter().take_while(|&&b| class(b)).count();
        let (len, escaped): (_, &[u8]) = match first {
            b'(' => (string_len(rest), b"\\111"),
            b'/' => (run(is_regular), b"#49"),
            b'%' => (run(|byte| byte != b'\r' && byte != b'\n'), b"i"),
            _ if is_regular(first) => (run(is_regular), b"i"),
            _ => (1, b""),
        };
        if &rest[..len] == b"BI" {
            rest = after_image(rest);
            kept.push(b' ');
            continue;
        }
        for &byte in &rest[..len] {
            if byte == b'I' && kept.last() == Some(&b'B') {
                kept.extend(escaped);
            } else {
                kept.push(byte);
            }
        }
        rest = &rest[len..];
    }
    kept
}

/// The length of the literal string at the start of `text`, or of `text` if it never closes.
fn string_len(text: &[u8]) -> usize {
    let (mut depth, mut at) = (0usize, 0);
    while let Some(&byte) = text.get(at) {
        at += if byte == b'\\' { 2 } else { 1 };
        match byte {
            b'(' => depth += 1,
            b')' if depth == 1 => return at,
            b')' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}

/// What follows the image at the start of `text`: nothing, if it never ends.
fn after_image(text: &[u8]) -> &[u8] {
    let has = |text: &[u8], word: &[u8]| text.windows(word.len()).any(|window| window == word);
    let is_keyword = |w: &[u8]| !w[0].is_ascii_alphabetic() && w[0] != b'/' && &w[1..] == b"ID";
    let Some(keyword) = text.windows(3).position(is_keyword) else { return &[] };
    let (entries, mut data) = text.split_at(keyword + 3);
    if has(entries, b"/A85") || has(entries, b"/ASCII85Decode") {
        // A line of such data can be `EI`.
        data = &data[data.iter().position(|&byte| byte == b'~').unwrap_or(data.len())..];
    }
    let ends_at = |at: usize| {
        let after = data[at..].strip_prefix(b"EI")?;
        let is_text = || after.iter().take(LOOKAHEAD).all(|&b| b.is_ascii_graphic() || is_space(b));
        let closed = after.first().is_none_or(|&byte| is_space(byte));
        (closed && (is_space(data[at - 1]) || is_text())).then_some(after)
    };
    (1..data.len()).find_map(ends_at).unwrap_or_default()
}
