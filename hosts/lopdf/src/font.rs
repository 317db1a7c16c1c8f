//! lopdf's encoding of one font, built from only the entries that it reads.

use crate::object::{object, price};
use lopdf::{Dictionary, Document, Encoding, ObjectId, Stream, dictionary};
use pdfbound_document::Value;
use pdfbound_parser_kit::{CharacterMap, File, Lease, MapPrice, Result};
use std::collections::HashMap;
use std::rc::{Rc, Weak};

const ENCODING: ObjectId = (1, 0);
const MAP: ObjectId = (2, 0);

/// lopdf makes this many entries of one range of codes, at most.
const MAX_SPAN: u64 = 1 << 16;
/// The memory of a font apart from its objects and its map: chiefly its table of differences.
const FONT_BYTES: u64 = 8 << 10;
/// While lopdf decodes a string, it holds the result three times, in lists that may be half empty.
const PER_DECODED_BYTE: u64 = 8;
/// The most bytes of UTF-16 that a byte stands for without a map.
const LONGEST_UNMAPPED: u64 = 2;

/// What an encoding borrows from.
struct Objects {
    font: Dictionary,
    document: Document,
}

self_cell::self_cell!(
    struct OwnedEncoding {
        owner: Objects,
        #[covariant]
        dependent: Encoding,
    }
);

pub(crate) struct Font {
    encoding: OwnedEncoding,
    map: Option<MapPrice>,
    _lease: Lease,
}

/// Builds fonts. Some producers give every composite font its own copy of one map of all 65,536
/// codes, which takes lopdf megabytes. Such fonts are built once.
#[derive(Default)]
pub(crate) struct Fonts(HashMap<Vec<u8>, Weak<Font>>);

impl Fonts {
    /// Maps longer than this are not compared.
    const MAX_SHARED: usize = 1024;

    pub(crate) fn build(&mut self, file: &mut File<'_>, font: Value) -> Result<Rc<Font>> {
        let map = CharacterMap::read(file, font.get("ToUnicode"))?;
        let is_identity = font.get("Subtype").as_name() == Some(b"Type0")
            && font.get("Encoding").as_name() == Some(b"Identity-H");
        let shared = map.as_ref().filter(|map| is_identity && map.bytes.len() <= Self::MAX_SHARED);
        let Some(key) = shared.map(|map| map.bytes.clone()) else {
            return Font::build(file, font, map).map(Rc::new);
        };
        if let Some(known) = self.0.get(&key).and_then(Weak::upgrade) {
            return Ok(known);
        }
        let built = Rc::new(Font::build(file, font, map)?);
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, font| font.strong_count() > 0);
        }
        self.0.insert(key, Rc::downgrade(&built));
        Ok(built)
    }
}

impl Font {
    fn build(file: &mut File<'_>, mut entries: Value, map: Option<CharacterMap>) -> Result<Self> {
        let mut lease = file.memory.lease(FONT_BYTES)?;
        let (mut font, mut document) = (dictionary! { "Type" => "Font" }, Document::new());
        let subtype = entries.take("Subtype");
        lease.grow(price(&subtype))?;
        font.set("Subtype", object(subtype));

        let encoding = entries.take("Encoding");
        let is_indirect = encoding.as_reference().is_some();
        if !encoding.is_null() {
            let encoding = file.resolve(encoding)?;
            lease.grow(price(&encoding))?;
            // lopdf tells the two apart.
            if is_indirect {
                document.set_object(ENCODING, object(encoding));
                font.set("Encoding", ENCODING);
            } else {
                font.set("Encoding", object(encoding));
            }
        }

        let price = map.as_ref().map(|map| map.pay(file, MAX_SPAN)).transpose()?;
        if let Some(map) = map {
            lease.grow(map.bytes.capacity() as u64)?;
            document.set_object(MAP, Stream::new(Dictionary::new(), map.bytes));
            font.set("ToUnicode", MAP);
        }
        let encoding = OwnedEncoding::new(Objects { font, document }, |objects| {
            // lopdf fails only on a missing `/Type`. An unknown name fails on each string instead.
            let encoding = objects.font.get_font_encoding(&objects.document);
            encoding.unwrap_or(Encoding::SimpleEncoding(b""))
        });
        Ok(Self { encoding, map: price, _lease: lease })
    }

    /// Puts the text of `string` in `text`, which is empty, and reports what lopdf drops.
    pub(crate) fn decode(
        &self,
        file: &mut File<'_>,
        string: &[u8],
        text: &mut String,
    ) -> Result<()> {
        let len = string.len() as u64;
        let longest = self.map.as_ref().map_or(0, |map| map.longest).max(LONGEST_UNMAPPED);
        file.memory.check(len * longest * PER_DECODED_BYTE)?;
        // Honest maps have one code space, or a few.
        if let Some(map) = self.map.as_ref().filter(|map| map.code_spaces > 16) {
            file.handle.budget().charge_work(len * map.code_spaces)?;
        }

        let encoding = self.encoding.borrow_dependent();
        if encoding.write_to_string(string, text).is_err() {
            return file.omit(None, "lopdf does not know the encoding of a font");
        }
        match encoding {
            Encoding::UnicodeMapEncoding(_) => Ok(()),
            _ if self.map.is_some() => {
                file.omit(None, "lopdf cannot parse a font's /ToUnicode, so text may be wrong")
            }
            Encoding::OneByteEncoding(_) | Encoding::Differences(_)
                if text.chars().count() < string.len() =>
            {
                file.omit(None, "lopdf has no character for some codes of a font")
            }
            _ => Ok(()),
        }
    }
}
