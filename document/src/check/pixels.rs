//! Charges the pixels of each stream that is used as anything but an image.
//!
//! A stream's label is believed at first. That can change the verdict only if the pixels are more than
//! the budget has left. Then every object is read, to see how the file refers to those streams.

use super::early::{Early, Step};
use super::stream::Line;
use crate::Value;
use crate::read::pages::Objects;
use std::collections::BTreeSet;

/// The keys whose value is an image: its masks, a thumbnail, an alternate, and a tagged object.
const IMAGE_KEYS: [&str; 5] = ["SMask", "Mask", "Thumb", "Image", "Obj"];

/// How a file refers to its objects.
struct References {
    /// The streams that have pixels.
    images: BTreeSet<u32>,
    /// Every object, and whether it is referred to as neither an image nor a table of XObjects.
    numbers: Vec<u32>,
    is_other: Vec<bool>,
    /// Dictionaries that name an image, each with that image. They may be tables of XObjects.
    holders: Vec<(u32, u32)>,
}

/// Where in an object a value lies.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// It is the object itself.
    Whole,
    /// It is an entry of the object's own dictionary, and the key says nothing.
    Entry,
    Table,
    Image,
    Other,
}

impl References {
    /// Notes the references in a part of object `holder`. The parser has limited its depth.
    fn note(&mut self, holder: u32, value: &Value, place: Place) {
        for item in value.as_array().unwrap_or_default() {
            self.note(holder, item, Place::Other);
        }
        for (key, value) in value.entries() {
            let inner = match place {
                Place::Table => Place::Image,
                _ if key == b"XObject" => Place::Table,
                _ if IMAGE_KEYS.iter().any(|known| known.as_bytes() == key) => Place::Image,
                Place::Whole => Place::Entry,
                Place::Entry | Place::Image | Place::Other => Place::Other,
            };
            self.note(holder, value, inner);
        }
        match (value.number(), place) {
            (None, _) | (_, Place::Table | Place::Image) => {}
            (Some(image), Place::Entry) if self.images.contains(&image) => {
                self.holders.push((holder, image));
            }
            (Some(number), _) => self.mark(number),
        }
    }

    fn mark(&mut self, number: u32) {
        if let Ok(place) = self.numbers.binary_search(&number) {
            self.is_other[place] = true;
        }
    }

    fn is_other(&self, number: u32) -> bool {
        self.numbers.binary_search(&number).is_ok_and(|place| self.is_other[place])
    }
}

pub(super) async fn charge_false_labels(mut file: Early<'_, '_>) -> Step<()> {
    let budget = file.budget();
    let pixels = std::mem::take(&mut file.progress.pixels);
    if pixels.iter().map(|&(_, bytes)| bytes).sum::<u64>() <= budget.remaining() {
        return Ok(());
    }
    let images = pixels.iter().map(|&(number, _)| number).collect();
    file.checker.list_members().await?;
    let numbers = file.numbers()?;
    let is_other = vec![false; numbers.len()];
    let mut references = References { images, numbers, is_other, holders: Vec::new() };
    for place in 0..references.numbers.len() {
        let number = references.numbers[place];
        references.note(number, &file.value(number).await?, Place::Whole);
    }
    for (holder, image) in std::mem::take(&mut references.holders) {
        if references.is_other(holder) {
            references.mark(image);
        }
    }
    for (number, bytes) in pixels {
        if references.is_other(number)
            && let Err(limit) = budget.charge(bytes)
        {
            let words = "it is labelled as an image and used as something else, and its size is over the limit";
            file.progress.report.streams.retain(|line| line.object != number);
            return file.progress.add(Line::refused(number, limit.saying(words).into()));
        }
    }
    Ok(())
}
