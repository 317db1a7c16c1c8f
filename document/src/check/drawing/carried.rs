//! The counts of content that one rival's reading hands on to the next.
//!
//! A file that was saved many times has as many readings, and they share nearly all their content.

use super::counts::Counts;
use crate::check::early::Checked;
use crate::read::stream::Stream;
use pdfbound::Filter;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// The most that is kept, in values of about 100 bytes, and what a stream weighs besides its counts.
const MAX_WEIGHT: u64 = 1 << 18;
const STREAM_WEIGHT: u64 = 6;

/// What the counts of some text depend on, in a font that is more than plain.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct FontTraits {
    pub(super) steps_per_byte: u64,
    pub(super) has_glyphs: bool,
}

/// All that decides the bytes of a stream, as long as the file's keys stay the same.
#[derive(PartialEq)]
pub(super) struct Source {
    data: Range<u64>,
    declared_end: Option<u64>,
    filters: Vec<Filter>,
}

impl Source {
    pub(super) fn of(stream: &Stream) -> Self {
        let Stream { data, declared_end, chain, .. } = stream;
        Self { data: data.clone(), declared_end: *declared_end, filters: chain.filters.clone() }
    }
}

#[derive(Default)]
pub(crate) struct Carried {
    /// By the offset of the stream's object.
    streams: BTreeMap<u64, (Source, Checked, Arc<Counts>)>,
    weight: u64,
    /// The fonts that the counts know by their places.
    fonts: Vec<FontTraits>,
}

impl Carried {
    pub(super) fn get(&self, stream: &Stream) -> Option<(Checked, Arc<Counts>)> {
        let (source, checked, counts) = self.streams.get(&stream.header.offset)?;
        (*source == Source::of(stream)).then(|| (*checked, Arc::clone(counts)))
    }

    pub(super) fn insert(&mut self, source: Source, checked: Checked, counts: &Arc<Counts>) {
        self.weight += STREAM_WEIGHT + counts.weight();
        if self.weight <= MAX_WEIGHT {
            self.streams.insert(checked.offset, (source, checked, Arc::clone(counts)));
        }
    }

    /// Notes the font that this reading has put at `place`. If it is unlike the one before, no counts hold.
    pub(super) fn note_font(&mut self, place: usize, font: FontTraits) {
        if self.fonts.get(place).is_some_and(|&known| known != font) {
            self.fonts.truncate(place);
            self.streams.clear();
            self.weight = 0;
        }
        if self.fonts.len() == place {
            self.fonts.push(font);
        }
    }
}
