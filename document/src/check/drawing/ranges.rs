//! Counts the codes in the ranges of a font: those of its character maps, and of its widths.

use super::{Walk, steps};
use crate::check::early::Step;
use crate::error::Error;
use crate::measure::Usage;
use crate::measure::font::{Section, read_map};
use crate::read::pages::{Objects, resolve};
use crate::{Reference, Value};

/// The longest character map. One for all of Unicode takes about 2 MiB.
const MAX_MAP: usize = 8 << 20;
const TOO_LONG: Error = Error::structure_limit("a font's character map is over 8 MiB long");
const HIDDEN: Error = Error::structure_limit("a font's character map is coded as an image");
/// The work of a byte of a map.
const BYTE_WORK: u64 = 8;

/// What a character map asks of a parser, with the maps that it builds on.
#[derive(Clone, Copy, Default)]
pub(super) struct Map {
    pub(super) codes: u64,
    /// The steps of reading it.
    pub(super) steps: u64,
    /// The most letters that a code stands for.
    pub(super) letters: u64,
}

/// What the ranges of a font's widths ask of a parser.
#[derive(Clone, Copy, Default)]
pub(super) struct Widths {
    /// How many it searches for a width.
    pub(super) entries: u64,
    pub(super) codes: u64,
}

impl Walk<'_, '_> {
    /// The map in stream `first`. Its codes are counted once, however many fonts have it.
    pub(super) async fn map(&mut self, first: Option<u32>) -> Step<Map> {
        let (mut all, mut next) = (Map::default(), first);
        for _ in 0..Reference::MAX_HOPS {
            let Some(number) = next else { break };
            let (own, base) = match self.maps.get(&number) {
                Some(&known) => known,
                None => Box::pin(self.read_map(number)).await?,
            };
            self.maps.insert(number, (own, base));
            all.codes = all.codes.saturating_add(own.codes);
            all.steps = all.steps.saturating_add(own.steps);
            all.letters = all.letters.max(own.letters);
            next = base;
        }
        Ok(all)
    }

    /// One map, and the number of the map that it builds on.
    async fn read_map(&mut self, number: u32) -> Step<(Map, Option<u32>)> {
        let (dictionary, is_stream) = self.file.object(number).await?;
        let stream = if is_stream { self.file.data(number).await? } else { None };
        let Some(stream) = stream else { return Ok((Map::default(), None)) };
        let mut text = Vec::new();
        // It is decoded to its end in any case, so that the limit on decoded bytes comes first.
        let mut hold = |chunk: &[u8]| {
            text.extend_from_slice(if text.len() <= MAX_MAP { chunk } else { &[] });
            Ok(())
        };
        let seen = self.file.check(&stream, Usage::Data, Some(&mut hold)).await?;
        for other in self.file.others(&stream).await? {
            Box::pin(self.file.decode_other(&other, &mut hold)).await?;
        }
        if text.len() > MAX_MAP || seen.codec.is_some() {
            return Err(if seen.codec.is_some() { HIDDEN } else { TOO_LONG }
                .in_object(number)
                .into());
        }
        self.file.work(text.len() as u64 * BYTE_WORK)?;
        let mut map = Map::default();
        read_map(&text, |entry| {
            if entry.section != Section::CodeSpaces {
                // A parser makes the string of a range once for each code.
                let letters = entry.longest.div_ceil(2);
                let weight = if entry.items.is_some() { 1 } else { letters.div_ceil(8).max(1) };
                let codes = entry.codes().saturating_mul(weight).max(entry.items.unwrap_or(0));
                map.codes = map.codes.saturating_add(codes);
                map.letters = map.letters.max(letters);
            }
        });
        let parsing = seen.bytes / steps::MAP_BYTES_PER_STEP + map.codes / steps::CODES_PER_STEP;
        map.steps = steps::decoding(seen) + parsing;
        self.file.ledger().add_codes(map.codes, number)?;
        Ok((map, dictionary.get("UseCMap").number()))
    }

    /// Counts the ranges of widths (9.7.4.3) in `font`, which lies in `object`, and in its descendants.
    pub(super) async fn widths(&mut self, font: &Value, object: u32) -> Step<Widths> {
        let mut all = self.own_widths(font, object).await?;
        let descendants = resolve(&mut self.file, font.get("DescendantFonts").clone()).await?;
        for descendant in descendants.as_list() {
            let number = descendant.number();
            let own = match number.and_then(|number| self.widths.get(&number)) {
                Some(&known) => known,
                None => {
                    let descendant = resolve(&mut self.file, descendant.clone()).await?;
                    self.own_widths(&descendant, number.unwrap_or(object)).await?
                }
            };
            self.widths.extend(number.map(|number| (number, own)));
            all.entries += own.entries;
            all.codes = all.codes.saturating_add(own.codes);
        }
        Ok(all)
    }

    async fn own_widths(&mut self, font: &Value, object: u32) -> Step<Widths> {
        let mut own = Widths::default();
        // A range is a first code, a last one, and its one or three metrics.
        for (key, range_len) in [("W", 3), ("W2", 5)] {
            let Value::Array(items) = resolve(&mut self.file, font.get(key).clone()).await? else {
                continue;
            };
            let mut numbers = Vec::new();
            for item in items {
                let codes = match resolve(&mut self.file, item).await? {
                    Value::Array(widths) => {
                        own.entries += widths.len() as u64;
                        widths.len() as u64
                    }
                    other => {
                        numbers.extend(other.as_real());
                        if numbers.len() < range_len {
                            continue;
                        }
                        own.entries += 1;
                        (numbers[1] - numbers[0] + 1.0) as u64
                    }
                };
                numbers.clear();
                own.codes = own.codes.saturating_add(codes);
                self.file.ledger().add_codes(codes, object)?;
            }
        }
        Ok(own)
    }
}
