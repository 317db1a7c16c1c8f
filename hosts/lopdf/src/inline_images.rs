//! Takes inline images (ISO 32000-1, 8.9.7) out of content.

use pdfbound::Budget;
use pdfbound::streams::is_white_space;
use pdfbound_document::content::{Event, Scanner};

fn is_regular(byte: u8) -> bool {
    !is_white_space(byte) && !b"()<>[]{}/%".contains(&byte)
}

/// `content` without its inline images, in memory linear in its length.
///
/// To find the end of a Flate or LZW image, lopdf's content parser decodes it, up to 256 MiB for
/// each one. It does so only after the bytes `BI`, and the result has those nowhere: in strings and
/// names they are escaped. So that holds even where lopdf would split the tokens differently.
///
/// The images are decoded here too, but are not held, and only up to 128 MiB in all. An image that
/// passes that, or that has no end, takes the rest of the content with it. [`text`](crate::text())
/// reports both.
pub fn without_inline_images(content: &[u8]) -> Vec<u8> {
    let (mut kept, mut next, mut sound) = (Vec::with_capacity(content.len()), 0, 0);
    let mut on_event = |event: Event<'_>| match event {
        Event::Operation { operation, .. } => sound = operation.end as usize,
        Event::Image(image) => {
            escape(&content[next..image.range.start as usize], &mut kept);
            kept.push(b' ');
            next = image.range.end as usize;
            sound = next;
        }
    };
    let budget = Budget::new(Budget::DEFAULT_LIMIT.max(content.len() as u64));
    let mut scanner = Scanner::new();
    let scanned = scanner.feed(content, &budget, &mut on_event);
    let scanned = scanned.and_then(|()| scanner.finish(&budget, &mut on_event));
    let end = if scanned.is_ok() { content.len() } else { sound };
    escape(&content[next..end], &mut kept);
    kept
}

/// Adds `content` to `kept`, with each `I` after a `B` in another spelling.
fn escape(mut content: &[u8], kept: &mut Vec<u8>) {
    while let Some((&first, rest)) = content.split_first() {
        let run = |class: fn(u8) -> bool| 1 + rest.iter().take_while(|&&byte| class(byte)).count();
        let (len, escaped): (_, &[u8]) = match first {
            b'(' => (string_len(content), b"\\111"),
            b'/' => (run(is_regular), b"#49"),
            b'%' => (run(|byte| byte != b'\r' && byte != b'\n'), b"i"),
            _ if is_regular(first) => (run(is_regular), b"i"),
            _ => (1, b""),
        };
        for &byte in &content[..len] {
            if byte == b'I' && kept.last() == Some(&b'B') {
                kept.extend(escaped);
            } else {
                kept.push(byte);
            }
        }
        content = &content[len..];
    }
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
