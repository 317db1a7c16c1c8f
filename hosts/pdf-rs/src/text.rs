//! A document's text. `pdf` has no extractor, so this is a small one over its content operations.

use crate::error::Error;
use crate::resolver::{Read, read};
use pdf::content::{Op, TextDrawAdjusted, parse_ops};
use pdf::error::Result;
use pdf::font::{Font, ToUnicodeMap};
use pdf::object::{Catalog, Lazy, ParseOptions, Ref, Resolve, Resources, XObject};
use pdfbound::{Cause, Guard};
use pdfbound_reader::Source;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

/// Forms inside forms are followed this far.
const MAX_FORM_DEPTH: usize = 16;

/// The strings that the pages and their forms show, in the order drawn, with a line end after each
/// line and text object. Codes go through a font's `/ToUnicode`, or else are read as Latin-1.
///
/// It holds one page's content at a time. The settings' `max_stream` limits that content, and the
/// text. An encrypted file is opened with the empty password.
pub fn extract_text(
    source: &dyn Source,
    guard: Guard<'_>,
) -> std::result::Result<Read<String>, Error> {
    read(source, guard, ParseOptions::strict(), |resolver| {
        let hold = |size: usize| match size as u64 <= guard.settings().max_stream() {
            true => Ok(()),
            false => Err(resolver.fail(Cause::TooLargeToHold)),
        };
        text(&*resolver.catalog()?, resolver, &hold)
    })
}

/// The same text through any resolver, with no limit: for comparing with `pdf`'s own `File`.
pub fn unguarded_text(catalog: &Catalog, resolve: &impl Resolve) -> Result<String> {
    text(catalog, resolve, &|_| Ok(()))
}

type Hold<'a> = &'a dyn Fn(usize) -> Result<()>;

fn text(catalog: &Catalog, resolve: &impl Resolve, hold: Hold<'_>) -> Result<String> {
    let (text, fonts, forms) = Default::default();
    let mut extractor = Extractor { resolve, hold, text, fonts, forms };
    for number in 0..catalog.pages.count {
        let page = catalog.pages.page(resolve, number)?;
        // `Content::operations` would join any number of parts, with no limit on their sum.
        let (mut parts, mut size) = (Vec::new(), 0);
        for part in page.contents.iter().flat_map(|contents| &contents.parts) {
            let data = (**part).data(resolve)?;
            size += data.len();
            hold(size)?;
            parts.push(data);
        }
        let operations = parse_ops(&parts.join(&b'\n'), resolve)?;
        drop(parts);
        extractor.draw(&operations, page.resources().ok().map(|resources| &**resources), 0)?;
    }
    Ok(extractor.text)
}

/// How a font's strings become text.
#[derive(Default)]
struct Codes {
    two_bytes: bool,
    map: Option<ToUnicodeMap>,
}

struct Extractor<'a, R> {
    resolve: &'a R,
    /// Fails if this many bytes are too many to hold in one piece.
    hold: Hold<'a>,
    text: String,
    /// By the number of the `/ToUnicode` stream, and whether codes have two bytes.
    fonts: HashMap<(Option<u64>, bool), Rc<Codes>>,
    /// Where each form's text is. A form is decoded once, however often it is drawn.
    forms: HashMap<u64, Range<usize>>,
}

impl<R: Resolve> Extractor<'_, R> {
    fn draw(&mut self, ops: &[Op], resources: Option<&Resources>, depth: usize) -> Result<()> {
        let mut codes = Rc::default();
        for op in ops {
            match op {
                Op::TextFont { name, .. } => {
                    let font = resources.and_then(|resources| resources.fonts.get(name));
                    codes = font.map(|font| self.codes(font)).transpose()?.unwrap_or_default();
                }
                Op::TextDraw { text } => self.show(text.as_bytes(), &codes)?,
                Op::TextDrawAdjusted { array } => {
                    for item in array {
                        if let TextDrawAdjusted::Text(text) = item {
                            self.show(text.as_bytes(), &codes)?;
                        }
                    }
                }
                Op::TextNewline | Op::EndText if !self.text.ends_with('\n') => self.text.push('\n'),
                Op::XObject { name } if depth < MAX_FORM_DEPTH => {
                    if let Some(&form) = resources.and_then(|all| all.xobjects.get(name)) {
                        self.form(form, resources, depth)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn form(&mut self, r: Ref<XObject>, outer: Option<&Resources>, depth: usize) -> Result<()> {
        let (number, start) = (r.get_inner().id, self.text.len());
        if let Some(known) = self.forms.get(&number) {
            (self.hold)(start + known.len())?;
            self.text.extend_from_within(known.clone());
            return Ok(());
        }
        // A form that draws itself finds this entry, and adds nothing.
        self.forms.insert(number, start..start);
        if let XObject::Form(form) = &*self.resolve.get(r)? {
            let resources = form.dict().resources.as_deref().or(outer);
            self.draw(&form.operations(self.resolve)?, resources, depth + 1)?;
            self.forms.insert(number, start..self.text.len());
        }
        Ok(())
    }

    fn codes(&mut self, font: &Lazy<Font>) -> Result<Rc<Codes>> {
        let font = font.load(self.resolve)?;
        let key = (font.to_unicode.as_ref().map(|map| map.get_ref().get_inner().id), font.is_cid());
        if let Some(codes) = self.fonts.get(&key) {
            return Ok(codes.clone());
        }
        let codes = Codes { two_bytes: key.1, map: font.to_unicode(self.resolve).transpose()? };
        Ok(self.fonts.entry(key).or_insert(Rc::new(codes)).clone())
    }

    fn show(&mut self, string: &[u8], codes: &Codes) -> Result<()> {
        for bytes in string.chunks(1 + usize::from(codes.two_bytes)) {
            let code = bytes.iter().fold(0, |code, &byte| code << 8 | u16::from(byte));
            match codes.map.as_ref().and_then(|map| map.get(code)) {
                Some(text) => self.text.push_str(text),
                None if codes.two_bytes => self.text.push(char::REPLACEMENT_CHARACTER),
                None => self.text.push(char::from(bytes[0])),
            }
            (self.hold)(self.text.len())?;
        }
        Ok(())
    }
}
