//! A document's text, by lopdf's extractor, from only the objects that it reads.

use crate::error::{Error, Result};
use crate::file::{self, File, Found, Read};
use crate::without_inline_images;
use lopdf::{Dictionary, Document, Object, ObjectId, Stream, dictionary};
use pdfbound::Guard;
use pdfbound_reader::Source;
use std::collections::HashSet;

/// The keys that lead from the trailer to the pages, and from them to their fonts' encodings.
const KEYS: [&[u8]; 11] = [
    b"Root",
    b"Pages",
    b"Kids",
    b"Parent",
    b"Resources",
    b"Type",
    b"Subtype",
    b"Encoding",
    b"BaseEncoding",
    b"Differences",
    b"ToUnicode",
];

/// A tree of one page, which stands in for each page in turn. No object of a file has number 0.
const CATALOG: ObjectId = (0, 0);
const TREE: ObjectId = (0, 1);
const PAGE: ObjectId = (0, 2);
const CONTENT: ObjectId = (0, 3);

/// What an object is to the extractor, which decides what is loaded from it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Other,
    /// A dictionary of fonts, under any names.
    Fonts,
    /// A page's streams, which wait for their page's turn.
    Contents,
}

/// The text of every page, as [`Document::extract_text`] gives it. An encrypted file is opened with
/// the empty password.
///
/// It loads the page tree and the fonts' encodings, through the reader's index, and then holds one
/// page's content at a time. The settings' `max_stream` limits that content, and the text.
pub fn extract_text(
    source: &dyn Source,
    guard: Guard<'_>,
) -> std::result::Result<Read<String>, Error> {
    file::read(source, guard, |file| {
        let mut document = skeleton(file)?;
        document.catalog()?;
        let pages: Vec<_> = document.page_iter().collect();
        document.trailer.set("Root", CATALOG);
        document.set_object(CATALOG, dictionary! { "Pages" => TREE });
        document.set_object(TREE, dictionary! { "Kids" => vec![PAGE.into()] });

        let mut text = String::new();
        for page in pages {
            let content = without_inline_images(&content(file, &document, page)?);
            let mut entries = document.get_dictionary(page)?.clone();
            entries.set("Contents", CONTENT);
            document.set_object(PAGE, entries);
            document.set_object(CONTENT, Stream::new(Dictionary::new(), content));
            charge_fonts(file, &document)?;
            // The content is within our limit, which may be above lopdf's.
            text += &document.extract_text_with_limit(&[1], usize::MAX)?;
            document.objects.remove(&CONTENT);
            file.hold(text.len() as u64)?;
        }
        Ok(text)
    })
}

/// Everything that the extractor reads, but for the pages' content.
fn skeleton(file: &mut File<'_>) -> Result<Document> {
    let (mut document, mut streams) = (Document::new(), Vec::new());
    let (mut wanted, mut seen) = (Vec::new(), HashSet::new());
    document.trailer = file.trailer.clone();
    references(&Object::Dictionary(file.trailer.clone()), Role::Other, &mut wanted);
    while let Some((id, role)) = wanted.pop() {
        if !seen.insert((id, role)) {
            continue;
        }
        match file.object(id)? {
            Some(Found::Value(object)) => {
                references(&object, role, &mut wanted);
                document.objects.insert(id, object);
            }
            Some(Found::Stream(encoded)) if role == Role::Other => {
                streams.push(file.measure(encoded)?);
            }
            _ => {}
        }
    }
    for measured in streams {
        let (id, stream) = file.decode(measured)?;
        document.set_object(id, stream);
    }
    Ok(document)
}

/// lopdf's parser has limited the depth of `object`.
fn references(object: &Object, role: Role, wanted: &mut Vec<(ObjectId, Role)>) {
    match (object, role) {
        (Object::Reference(id), _) => wanted.push((*id, role)),
        (Object::Array(items), Role::Other) => {
            items.iter().for_each(|item| references(item, role, wanted));
        }
        (Object::Dictionary(entries), Role::Fonts) => {
            entries.iter().for_each(|(_, font)| references(font, Role::Other, wanted));
        }
        (Object::Dictionary(entries), Role::Other) => {
            for (key, value) in entries {
                match &key[..] {
                    b"Font" => references(value, Role::Fonts, wanted),
                    b"Contents" => references(value, Role::Contents, wanted),
                    key if KEYS.contains(&key) => references(value, Role::Other, wanted),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

/// The page's streams, joined as lopdf joins them.
fn content(file: &mut File<'_>, document: &Document, page: ObjectId) -> Result<Vec<u8>> {
    let mut parts = Vec::new();
    for id in document.get_page_contents(page) {
        if let Some(Found::Stream(encoded)) = file.object(id)? {
            parts.push(file.measure(encoded)?);
        }
    }
    file.hold(parts.iter().map(|part| part.size).sum())?;
    let mut content = Vec::new();
    for part in parts {
        content.extend(file.decode(part)?.1.content);
        content.push(b'\n');
    }
    Ok(content)
}

/// lopdf parses a character map again for every page and every name of its font.
fn charge_fonts(file: &File<'_>, document: &Document) -> Result<()> {
    const FONT_WORK: usize = 64;
    let budget = file.guard.budget();
    for font in document.get_page_fonts(PAGE)?.values() {
        let map = font.get_deref(b"ToUnicode", document).and_then(Object::as_stream);
        budget.charge_work((FONT_WORK + map.map_or(0, |map| map.content.len())) as u64)?;
    }
    Ok(budget.check()?)
}
