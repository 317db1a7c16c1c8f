//! The text that `Document::extract_text` gives, from one operation at a time.
//!
//! lopdf parses each operation and decodes each string. Its own extractor cannot be used, since it
//! holds a page's operations all at once, and builds every font again for each name and page.

use crate::font::{Font, Fonts};
use lopdf::Object;
use lopdf::content::Content;
use pdfbound_document::Value;
use pdfbound_parser_kit::{Extractor, File, Operator, Request, Result, Text};
use std::rc::Rc;

/// In a `TJ` array, a move to the right of more than this many thousandths of an em is a space.
const WORD_GAP: i64 = 100;

#[derive(Default)]
pub(crate) struct Lopdf {
    fonts: Fonts,
    /// Where the latest page or choice of font began. lopdf looks no further back for a line end.
    run_start: usize,
}

impl Extractor for Lopdf {
    type Font = Rc<Font>;

    const READS_FORMS: bool = false;

    fn font(&mut self, file: &mut File<'_>, dictionary: Value) -> Result<Rc<Font>> {
        self.fonts.build(file, dictionary)
    }

    fn start_page(&mut self, text: &Text) {
        self.run_start = text.as_str().len();
    }

    fn run(
        &mut self,
        file: &mut File<'_>,
        operator: Operator,
        operation: &[u8],
        font: Option<&Rc<Font>>,
        text: &mut Text,
    ) -> Result<Request> {
        if operator == Operator::LineEnd {
            self.end_line(text)?;
            return Ok(Request::Done);
        }
        // lopdf takes a `BI` at the start for an inline image, and decodes it.
        let parsed = if operation.starts_with(b"BI") { None } else { first(operation) };
        let Some(mut parsed) = parsed else { return Ok(Request::Unparsed) };
        let shown = match (parsed.operator.as_str(), parsed.operands.as_mut_slice()) {
            ("Tf", [Object::Name(name), ..]) => {
                self.run_start = text.as_str().len();
                return Ok(Request::Font(std::mem::take(name)));
            }
            ("Do" | "Do0", [Object::Name(name), ..]) => {
                return Ok(Request::XObject(std::mem::take(name)));
            }
            ("Tj" | "TJ" | "'", operands @ [_, ..]) => &*operands,
            ("\"", [_, _, string, ..]) => std::slice::from_ref(&*string),
            _ => return Ok(Request::Unparsed),
        };
        let Some(font) = font else {
            file.omit(None, "text is shown in a font that is missing")?;
            return Ok(Request::Done);
        };
        if matches!(parsed.operator.as_str(), "'" | "\"") {
            self.end_line(text)?;
        }
        show(file, font, shown, text)?;
        Ok(Request::Done)
    }
}

impl Lopdf {
    fn end_line(&self, text: &mut Text) -> Result<()> {
        if text.as_str()[self.run_start..].ends_with('\n') { Ok(()) } else { text.push("\n") }
    }
}

fn first(content: &[u8]) -> Option<lopdf::content::Operation> {
    Content::decode_iter(content).next()?.ok()
}

/// lopdf's parser has limited the depth of `operands`.
fn show(file: &mut File<'_>, font: &Font, operands: &[Object], text: &mut Text) -> Result<()> {
    let mut decoded = String::new();
    for operand in operands {
        match operand {
            Object::String(string, _) => {
                decoded.clear();
                font.decode(file, string, &mut decoded)?;
                text.push(&decoded)?;
            }
            Object::Array(items) => {
                show(file, font, items, text)?;
                text.push(" ")?;
            }
            Object::Integer(shift) if *shift < -WORD_GAP => text.push(" ")?,
            _ => {}
        }
    }
    Ok(())
}
