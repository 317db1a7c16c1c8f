//! A document's text. `pdf` has no extractor, so this is a small one. `pdf` parses each operation
//! and each character map.

use crate::codes::Codes;
use pdf::content::{Op, parse_ops};
use pdf::error::Result as PdfResult;
use pdf::font::{FontData, FontType, ToUnicodeMap};
use pdf::object::{NoResolve, PlainRef, RcRef, Stream};
use pdf::primitive::Dictionary;
use pdfbound_document::Value;
use pdfbound_parser_kit::{CharacterMap, Extractor, File, MapPrice, Operator, Request};
use pdfbound_parser_kit::{Result, Text};
use std::sync::Arc;

/// `pdf` makes this many entries of one range of codes, at most.
pub(crate) const MAX_SPAN: u64 = 256;

pub(crate) struct PdfRs;

#[derive(Default)]
pub(crate) struct Font {
    codes: Codes,
    price: Option<MapPrice>,
}

impl Extractor for PdfRs {
    type Font = Font;

    const READS_FORMS: bool = true;

    fn font(&mut self, file: &mut File<'_>, mut dictionary: Value) -> Result<Font> {
        let mut font = Font::default();
        let subtype = file.resolve(dictionary.take("Subtype"))?;
        font.codes.two_bytes =
            matches!(subtype.as_name(), Some(b"Type0" | b"CIDFontType0" | b"CIDFontType2"));
        if let Some(map) = CharacterMap::read(file, dictionary.get("ToUnicode"))? {
            font.price = Some(map.pay(file, MAX_SPAN)?);
            font.codes.map = parse_map(&map.bytes).and_then(PdfResult::ok);
        }
        Ok(font)
    }

    fn run(
        &mut self,
        file: &mut File<'_>,
        operator: Operator,
        operation: &[u8],
        font: Option<&Font>,
        text: &mut Text,
    ) -> Result<Request> {
        if operator == Operator::LineEnd {
            end_line(text)?;
            return Ok(Request::Done);
        }
        let mut request = Request::Unparsed;
        for op in parse_ops(operation, &NoResolve).unwrap_or_default() {
            match op {
                Op::TextFont { name, .. } => request = Request::Font(name.as_bytes().to_vec()),
                Op::XObject { name } => request = Request::XObject(name.as_bytes().to_vec()),
                Op::TextNewline => end_line(text)?,
                Op::TextDraw { .. } | Op::TextDrawAdjusted { .. } => {
                    font.unwrap_or(&Font::default()).show(file, &op, text)?;
                    request = Request::Done;
                }
                _ => {}
            }
        }
        Ok(request)
    }
}

impl Font {
    fn show(&self, file: &mut File<'_>, op: &Op, text: &mut Text) -> Result<()> {
        let is_whole = self.codes.show(op, |more| text.push(more))?;
        if self.price.is_some() && self.codes.map.is_none() {
            file.omit(None, "pdf cannot parse a font's /ToUnicode, so text may be wrong")
        } else if !is_whole {
            file.omit(None, "a font has no character for some codes, which are given as U+FFFD")
        } else {
            Ok(())
        }
    }
}

fn end_line(text: &mut Text) -> Result<()> {
    if text.as_str().ends_with('\n') { Ok(()) } else { text.push("\n") }
}

/// `pdf`'s parser of maps is private, but a font with nothing else in it leads there.
fn parse_map(bytes: &[u8]) -> Option<PdfResult<ToUnicodeMap>> {
    let stream = Arc::new(Stream::from_compressed((), bytes, Vec::new()));
    let font = pdf::font::Font {
        subtype: FontType::Type3,
        name: None,
        data: FontData::Other(Dictionary::new()),
        encoding: None,
        to_unicode: Some(RcRef::new(PlainRef { id: 0, r#gen: 0 }, stream)),
        _other: Dictionary::new(),
    };
    font.to_unicode(&NoResolve)
}
