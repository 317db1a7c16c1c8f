//! Builds a host's fonts. A font is built only when an operation selects it, and once, however many
//! names and pages share it.

use crate::memory::weigh_as_read;
use crate::{File, Lease, Result};
use pdfbound_document::Value;
use pdfbound_document::pages::Entry;
use std::collections::HashMap;
use std::rc::Rc;

/// The memory of remembering a font.
const CACHED_BYTES: u64 = 256;

/// What is made of a resource, where `F` is a host's font. It is `None` if that is no font.
pub(crate) type Made<F> = Option<Rc<F>>;

pub(crate) fn number(value: &Value) -> Option<u32> {
    value.as_reference().map(|reference| reference.number)
}

/// A font, and the entries besides its map that decide its text.
struct Mapped<F> {
    entries: [Value; 2],
    font: Rc<F>,
    _lease: Lease,
}

pub(crate) struct Fonts<F> {
    by_number: HashMap<u32, (Made<F>, Lease)>,
    /// The first font that had each `/ToUnicode` stream.
    by_map: HashMap<u32, Mapped<F>>,
}

impl<F> Fonts<F> {
    pub(crate) fn new() -> Self {
        Self { by_number: HashMap::new(), by_map: HashMap::new() }
    }

    /// The font that `entry` lists. `build` gets its dictionary, if it is new.
    pub(crate) fn get(
        &mut self,
        file: &mut File<'_>,
        entry: &Entry<Made<F>>,
        build: impl FnOnce(&mut File<'_>, Value) -> Result<F>,
    ) -> Result<Made<F>> {
        let number = number(&entry.value);
        let shared = || Some(&self.by_number.get(&number?)?.0);
        if let Some(font) = entry.made.get().or_else(shared) {
            return Ok(font.clone());
        }
        let font = match file.hold(entry.value.clone())? {
            (font @ Value::Dictionary(_), _lease) => Some(self.by_map(file, font, build)?),
            _ => None,
        };
        if let Some(number) = number {
            self.by_number.insert(number, (font.clone(), file.memory.lease(CACHED_BYTES)?));
        }
        Ok(entry.made.get_or_init(|| font).clone())
    }

    /// Builds a font, unless one that differs in nothing that bears on text has been built.
    fn by_map(
        &mut self,
        file: &mut File<'_>,
        dictionary: Value,
        build: impl FnOnce(&mut File<'_>, Value) -> Result<F>,
    ) -> Result<Rc<F>> {
        let Some(map) = number(dictionary.get("ToUnicode")) else {
            return build(file, dictionary).map(Rc::new);
        };
        let entries = ["Subtype", "Encoding"].map(|key| dictionary.get(key));
        match self.by_map.get(&map) {
            Some(known) if known.entries.each_ref() == entries => Ok(known.font.clone()),
            Some(_) => build(file, dictionary).map(Rc::new),
            None => {
                let bytes = CACHED_BYTES + entries.map(weigh_as_read).iter().sum::<u64>();
                let (entries, _lease) = (entries.map(Value::clone), file.memory.lease(bytes)?);
                let font = Rc::new(build(file, dictionary)?);
                self.by_map.insert(map, Mapped { entries, font: font.clone(), _lease });
                Ok(font)
            }
        }
    }
}
