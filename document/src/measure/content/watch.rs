//! What a scanner adds for the check of an upload: it refuses to guess where parsers differ.

use super::lookout::{Drift, Lookout, USING_OPERATORS};
use super::scanner::Listener;
use crate::measure::image::window::Window;
use std::collections::VecDeque;

/// The work of a byte that the lookout reads.
const BYTE_WORK: u64 = 3;

/// The last token of a part of some content, if it touches the next part. pdf.js joins the two.
#[derive(Clone, Copy, Default)]
pub(crate) enum Tail {
    #[default]
    Closed,
    /// It is an operand, so the part does not end between two operations.
    Name,
    /// A word that may go on to be one of the operators that matter, and the letters that it takes next.
    Word([u8; 2]),
}

impl Tail {
    pub(super) fn of_word(word: &[u8]) -> Self {
        let all = USING_OPERATORS.into_iter().chain([&b"BI"[..]]);
        let mut next = all.filter_map(|known| known.strip_prefix(word)?.first().copied());
        next.next().map_or(Self::Closed, |first| Self::Word([first, next.next().unwrap_or(first)]))
    }

    /// Whether it is such an operator with `first`, the first byte of the next part.
    pub(crate) fn fuses_with(self, first: u8) -> bool {
        matches!(self, Self::Word(next) if next.contains(&first))
    }
}

/// What the bytes are that the scanner has passed over.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Passed {
    Text,
    Data,
}

pub(super) struct Watch {
    /// The limit on an image.
    pub(super) max_image: u64,
    /// The first thing that parsers read in different ways. Scanning ends there.
    pub(super) doubt: Option<&'static str>,
    pub(super) lookout: Lookout,
    /// The offset up to which the lookout has been shown all that is no token.
    pub(super) shown: u64,
    /// Where parts of the content have ended, as far as an image could still lie across them.
    pub(super) joints: VecDeque<u64>,
}

impl Watch {
    pub(super) fn new(max_image: u64, drift: Drift) -> Self {
        let lookout = Lookout::new(drift);
        Self { max_image, doubt: None, lookout, shown: 0, joints: VecDeque::new() }
    }

    pub(super) fn refuse(&mut self, doubt: &'static str) {
        self.doubt.get_or_insert(doubt);
    }

    /// Shows the lookout the bytes up to `until`, and returns the work of that.
    pub(super) fn show(
        &mut self,
        window: &Window,
        until: u64,
        passed: Passed,
        listener: &mut impl Listener,
    ) -> u64 {
        let bytes = window.between(self.shown.max(window.start()), until);
        self.shown = self.shown.max(until);
        let is_resource = &mut |name: &[u8]| listener.is_resource(name);
        match passed {
            Passed::Text => self.lookout.text(bytes, is_resource),
            Passed::Data => self.lookout.data(bytes, is_resource),
        }
        if self.lookout.drift == Drift::Certain {
            listener.exposed(bytes.len() as u64);
        }
        self.judge();
        bytes.len() as u64 * BYTE_WORK
    }

    /// Notes that tokens which every parser reads follow, up to `until`.
    pub(super) fn skip(&mut self, until: u64, listener: &mut impl Listener) {
        self.lookout.end(&mut |name| listener.is_resource(name));
        self.shown = until;
        self.judge();
    }

    /// Whether a part of the content ends between the two offsets.
    pub(super) fn has_joint(&mut self, start: u64, end: u64) -> bool {
        while self.joints.front().is_some_and(|&joint| joint <= start) {
            self.joints.pop_front();
        }
        self.joints.front().is_some_and(|&joint| joint < end)
    }

    fn judge(&mut self) {
        if self.lookout.has_found {
            self.refuse(
                "a string, a comment or an inline image's data holds operations that some parsers run",
            );
        }
    }
}
