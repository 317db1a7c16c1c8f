//! The same text from `pdf` alone, as a program without pdfbound would get it.

#[path = "../../src/codes.rs"]
#[allow(dead_code)]
mod codes;

use codes::Codes;
use pdf::content::{Op, parse_ops};
use pdf::error::Result;
use pdf::font::Font;
use pdf::object::{Catalog, Lazy, Ref, Resolve, Resources, XObject};
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

/// Forms inside forms are followed this far.
const MAX_FORM_DEPTH: usize = 16;

/// What the embedding's `text` gives, through any resolver and with no limit: for comparing with
/// `pdf`'s own `File`.
pub fn text(catalog: &Catalog, resolve: &impl Resolve) -> Result<String> {
    let (text, fonts, forms) = Default::default();
    let mut extractor = Extractor { resolve, text, fonts, forms };
    for number in 0..catalog.pages.count {
        let page = catalog.pages.page(resolve, number)?;
        let parts = page.contents.iter().flat_map(|contents| &contents.parts);
        let parts = parts.map(|part| (**part).data(resolve)).collect::<Result<Vec<_>>>()?;
        let operations = parse_ops(&parts.join(&b'\n'), resolve)?;
        extractor.draw(&operations, page.resources().ok().map(|resources| &**resources), 0)?;
    }
    Ok(extractor.text)
}

struct Extractor<'a, R> {
    resolve: &'a R,
    text: String,
    /// By the number of the `/ToUnicode` stream, and whether codes have two bytes.
    fonts: HashMap<(Option<u64>, bool), Rc<Codes>>,
    /// Where each form's text is. A form is decoded once, however often it is drawn.
    forms: HashMap<u64, Range<usize>>,
}

impl<R: Resolve> Extractor<'_, R> {
    fn draw(&mut self, ops: &[Op], resources: Option<&Resources>, depth: usize) -> Result<()> {
        let mut codes = Rc::<Codes>::default();
        for op in ops {
            match op {
                Op::TextFont { name, .. } => {
                    let font = resources.and_then(|resources| resources.fonts.get(name));
                    codes = font.map(|font| self.codes(font)).transpose()?.unwrap_or_default();
                }
                Op::TextDraw { .. } | Op::TextDrawAdjusted { .. } => {
                    codes.show(op, |more| -> Result<()> {
                        self.text.push_str(more);
                        Ok(())
                    })?;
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
}
