//! What a call notices of the other ways to read a file. Only the check of an upload asks for it.

use super::syntax::{Damage, Doubt, Parsed};
use std::fmt::Display;

/// Numbers that differ by a multiple of this share a mark. That only makes more of them look asked for.
const MARKS: usize = 1 << 23;

#[derive(Default)]
pub(crate) struct Notes {
    /// A bit for each object number that was looked up.
    asked: Vec<u64>,
    has_asked_for_all: bool,
    /// Whether something was met that makes a parser distrust the table.
    pub(crate) is_odd: bool,
    /// The first thing that parsers read in different ways, and where it is.
    pub(crate) doubt: Option<String>,
    /// The object that it lies in, if it lies in one.
    pub(crate) doubted: Option<u32>,
    /// The most that the bytes which we left unread could decode to.
    pub(crate) unread: u64,
}

fn mark(number: u32) -> (usize, u64) {
    let place = number as usize % MARKS;
    (place / 64, 1 << (place % 64))
}

impl Notes {
    pub(crate) fn ask(&mut self, number: u32) {
        let (word, bit) = mark(number);
        if self.asked.len() <= word {
            self.asked.resize(word + 1, 0);
        }
        self.asked[word] |= bit;
    }

    pub(crate) fn ask_for_all(&mut self) {
        self.has_asked_for_all = true;
    }

    pub(crate) fn was_asked(&self, number: u32) -> bool {
        let (word, bit) = mark(number);
        self.has_asked_for_all || self.asked.get(word).is_some_and(|word| word & bit != 0)
    }

    pub(crate) fn doubt(&mut self, object: u32, what: impl Display) {
        if self.doubt.is_none() {
            self.doubt = Some(format!("object {object}: {what}"));
            self.doubted = Some(object);
        }
    }

    /// Notes what is in doubt in an object that is used.
    pub(crate) fn look_at(&mut self, object: u32, parsed: &Parsed) {
        self.is_odd |= parsed.damage > Damage::None;
        if let Some(doubt) = parsed.doubt.clone().or_else(|| Doubt::of(&parsed.value)) {
            self.doubt(object, doubt);
        }
    }
}
