//! What some content does, in a form that can be used again for another page.

use super::Scope;
use super::fonts::FontId;
use super::ledger::Cost;
use super::pen::{Change, Handover, Pen, State};
use crate::measure::content::{Drift, Tail};
use crate::read::pages::Kind;
use std::collections::BTreeMap;

/// The states that some content saves: all of them, and the most at once.
#[derive(Clone, Copy, Default)]
pub(super) struct Saves {
    pub(super) all: u64,
    pub(super) peak: u64,
}

/// A name, and how often it is used.
pub(super) struct Named {
    pub(super) kind: Kind,
    pub(super) name: Vec<u8>,
    /// For an XObject, only the uses in the default state.
    pub(super) times: u64,
    /// What it does to the state.
    pub(super) change: Change,
}

/// What some content does.
#[derive(Default)]
pub(super) struct Counts {
    pub(super) cost: Cost,
    pub(super) saves: Saves,
    pub(super) handover: Handover,
    /// The clips and marks that are in force at its end, and all that it adds.
    pub(super) stacked: u64,
    pub(super) pushes: u64,
    /// The length of its longest pattern of dashes.
    pub(super) dashes: u64,
    /// The filters of its streams.
    pub(super) filters: u64,
    pub(super) names: Vec<Named>,
    /// The uses of XObjects in other states, by their place in `names`.
    pub(super) in_states: BTreeMap<(usize, State), u64>,
    /// How often each pattern and each soft mask is painted with, and the font that it inherits.
    pub(super) painted: BTreeMap<(u32, FontId), u64>,
    /// How often each code of each Type 3 font is shown, by the state that its glyph inherits.
    pub(super) shown: BTreeMap<State, Box<[u64; 256]>>,
    /// Whether resources that it does not name may matter: since its names are not known, or since it has
    /// an oddity that is harmless only because some resource is missing.
    pub(super) minds_scope: bool,
    pub(super) edges: Edges,
}

/// How a part of some content meets the parts beside it.
#[derive(Clone, Copy, Default)]
pub(super) struct Edges {
    /// Its first byte and its last token, if it is not empty.
    pub(super) first: Option<u8>,
    pub(super) tail: Tail,
    /// How far other parsers may be out of step, before it and after it.
    pub(super) drift_before: Drift,
    pub(super) drift: Drift,
}

impl Counts {
    /// Whether these are its counts with this pen and in this scope too.
    pub(super) fn hold_for(&self, pen: &Pen, scope: &Scope) -> bool {
        let is_alike = |named: &Named| Change::of(scope, named.kind, &named.name) == named.change;
        !self.minds_scope && self.handover.fits(pen) && self.names.iter().all(is_alike)
    }

    /// Its memory, and the work of using it, in about as many values.
    pub(super) fn weight(&self) -> u64 {
        let states = self.handover.taken.len() + self.handover.left.len();
        let uses = self.names.len() + self.in_states.len() + self.painted.len();
        (4 + states / 4 + uses + 20 * self.shown.len()) as u64
    }

    /// The uses of the XObject at `place` in `names`, in each state but the default one.
    pub(super) fn in_states(&self, place: usize) -> impl Iterator<Item = (State, u64)> {
        let keys = (place, State::default())..(place + 1, State::default());
        self.in_states.range(keys).map(|(&(_, state), &times)| (state, times))
    }

    /// How often pattern or mask `object` is painted with.
    pub(super) fn paintings(&self, object: u32) -> u64 {
        let all = self.painted.range((object, FontId::PLAIN)..);
        all.take_while(|((painted, _), _)| *painted == object).map(|(_, times)| times).sum()
    }
}
