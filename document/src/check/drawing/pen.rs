//! The parts of the graphics state that draw something.
//!
//! A pattern or a soft mask is drawn with all that is painted while it is set, and a Type 3 font draws a
//! glyph for each byte that is shown.

use super::Scope;
use super::fonts::FontId;
use crate::read::pages::Kind;

/// A pattern or a mask is its object number, or 0 if there is none.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct State {
    pub(super) font: FontId,
    pub(super) fill: u32,
    pub(super) stroke: u32,
    pub(super) mask: u32,
}

/// The graphics state, and those that are saved. It lasts through all the parts of a page's content.
#[derive(Default)]
pub(super) struct Pen {
    pub(super) state: State,
    pub(super) saved: Vec<State>,
}

/// What one part of some content takes from the pen, and what it leaves there.
#[derive(Default)]
pub(super) struct Handover {
    pub(super) first: State,
    /// The states that earlier parts had saved and it restores, in that order. `None` where there was
    /// none left.
    pub(super) taken: Vec<Option<State>>,
    /// The states that it leaves saved, and the one that it ends in.
    pub(super) left: Vec<State>,
    pub(super) last: State,
}

impl Handover {
    /// Whether the part would begin with `pen` as it did when it was counted.
    pub(super) fn fits(&self, pen: &Pen) -> bool {
        let saved = pen.saved.iter().rev().copied().map(Some).chain([None]);
        self.first == pen.state && saved.take(self.taken.len()).eq(self.taken.iter().copied())
    }

    pub(super) fn apply_to(&self, pen: &mut Pen) {
        pen.saved.truncate(pen.saved.len().saturating_sub(self.taken.len()));
        pen.saved.extend(&self.left);
        pen.state = self.last;
    }
}

/// What a name does to the state. At one that they cannot find, parsers leave the state alone, or take a
/// font of their own in place of a missing one.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Change {
    pub(super) font: Option<FontId>,
    pub(super) mask: Option<u32>,
    /// A colour space sets no pattern, and so this is 0 for one.
    pub(super) pattern: Option<u32>,
}

impl Change {
    /// Where parsers take different resources for the name, the greatest number counts. So one that draws
    /// something comes before one that does not.
    pub(super) fn of(scope: &Scope, kind: Kind, name: &[u8]) -> Self {
        let mut change = Self::default();
        if matches!(kind, Kind::XObject | Kind::Shading | Kind::Properties) {
            return change;
        } else if let (Kind::ColourSpace, b"DeviceGray" | b"DeviceRGB" | b"DeviceCMYK") =
            (kind, name)
        {
            change.pattern = Some(0);
        }
        if kind == Kind::Font {
            change.font = Some(FontId::PLAIN);
        }
        for entry in scope.find_all(kind, name).entries.into_iter().flatten() {
            let effect = entry.made.get().copied().unwrap_or_default();
            change.font = change.font.max(effect.font);
            change.mask = change.mask.max(effect.mask);
            if kind == Kind::Pattern {
                change.pattern = change.pattern.max(Some(entry.value.number().unwrap_or(0)));
            } else if kind == Kind::ColourSpace {
                change.pattern = Some(0);
            }
        }
        change
    }

    pub(super) fn draws(self) -> bool {
        self.font > Some(FontId::PLAIN) || self.mask > Some(0) || self.pattern > Some(0)
    }
}
