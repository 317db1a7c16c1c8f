//! How a font's strings become text.

use pdf::content::{Op, TextDrawAdjusted};
use pdf::font::ToUnicodeMap;

#[derive(Default)]
pub(crate) struct Codes {
    pub(crate) two_bytes: bool,
    pub(crate) map: Option<ToUnicodeMap>,
}

impl Codes {
    /// Hands `push` the text of each code that `op` shows. Returns whether every code had any.
    pub(crate) fn show<E>(
        &self,
        op: &Op,
        mut push: impl FnMut(&str) -> Result<(), E>,
    ) -> Result<bool, E> {
        let mut is_whole = true;
        for bytes in strings(op).flat_map(|string| string.chunks(1 + usize::from(self.two_bytes))) {
            let code = bytes.iter().fold(0, |code, &byte| code << 8 | u16::from(byte));
            match self.map.as_ref().and_then(|map| map.get(code)) {
                Some(text) => push(text)?,
                None if self.two_bytes => {
                    is_whole = false;
                    push("\u{fffd}")?;
                }
                None => push(char::from(bytes[0]).encode_utf8(&mut [0; 2]))?,
            }
        }
        Ok(is_whole)
    }
}

fn strings(op: &Op) -> impl Iterator<Item = &[u8]> {
    let (alone, items) = match op {
        Op::TextDraw { text } => (Some(text), &[][..]),
        Op::TextDrawAdjusted { array } => (None, array.as_slice()),
        _ => (None, &[][..]),
    };
    let in_array = items.iter().filter_map(|item| match item {
        TextDrawAdjusted::Text(text) => Some(text),
        TextDrawAdjusted::Spacing(_) => None,
    });
    alone.into_iter().chain(in_array).map(|string| string.as_bytes())
}
