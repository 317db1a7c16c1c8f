//! Reads a node's content, and finds what the names in it stand for.

use super::carried::Source;
use super::counts::Counts;
use super::fonts::FontId;
use super::ledger::Cost;
use super::pen::{Pen, State};
use super::scan::{SPLIT_TOKEN, Scan};
use super::tally::Tally;
use super::walk::{Node, Role};
use super::{Effect, Scope, Walk, steps};
use crate::check::Progress;
use crate::check::early::Step;
use crate::measure::content::{Drift, Tail};
use crate::read::pages::{Entry, Kind, Objects};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The work of looking a name up in one dictionary, and of noting a use.
const LOOKUP_WORK: u64 = 32;
const USE_WORK: u64 = 192;

/// A page's or a form's content, as far as it has been read.
pub(super) struct Content {
    pub(super) scope: Scope,
    /// How often it is drawn in all. The ledger has had so many times its `cost`.
    pub(super) times: u64,
    pub(super) cost: Cost,
    /// What one drawing of it uses, and how often.
    pub(super) uses: BTreeMap<Node, u64>,
    /// The most states that it has saved at once.
    pub(super) saves: u64,
    /// The lowest [level](Scope::level) of the dictionaries that decided any of its names.
    pub(super) level: usize,
    /// The clips and marks that its parts so far have left in force.
    left_stacked: u64,
}

impl Content {
    pub(super) fn new(scope: Scope, times: u64) -> Self {
        Self {
            scope,
            times,
            cost: Cost::default(),
            uses: BTreeMap::new(),
            saves: 0,
            level: usize::MAX,
            left_stacked: 0,
        }
    }

    pub(super) fn add_use(&mut self, object: u32, role: Role, state: State, times: u64) {
        if times > 0 {
            let uses = self.uses.entry(Node { object, role, state }).or_default();
            *uses = uses.saturating_add(times);
        }
    }
}

impl Walk<'_, '_> {
    /// Adds `cost`, which lies in `object`, to one drawing of `content`.
    pub(super) fn charge(&mut self, content: &mut Content, cost: Cost, object: u32) -> Step<()> {
        content.cost = content.cost.plus(1, cost);
        Ok(self.file.ledger().add(content.times, cost, object)?)
    }

    /// Reads the streams `parts` as one, from `state` on.
    pub(super) async fn read(
        &mut self,
        content: &mut Content,
        parts: &[u32],
        state: State,
    ) -> Step<()> {
        let mut pen = Pen { state, saved: Vec::new() };
        let mut rest = parts;
        let (mut tail, mut drift) = (Tail::Closed, Drift::None);
        while let Some((&first, after)) = rest.split_first() {
            let known = self.tallies.get(Some(first));
            let known = match known {
                None if self.file.progress.carried.is_some() => {
                    Box::pin(self.carried(first)).await?
                }
                known => known,
            };
            self.file.work(known.as_ref().map_or(0, |counts| counts.weight()) * LOOKUP_WORK)?;
            let known = known.filter(|counts| counts.edges.drift_before == drift);
            let counts = match known.filter(|counts| counts.hold_for(&pen, &content.scope)) {
                Some(counts) => {
                    rest = after;
                    counts
                }
                None => self.scan(content, &mut rest, &pen, drift).await?,
            };
            if let Some(byte) = counts.edges.first {
                if tail.fuses_with(byte) {
                    self.file.doubt(first, SPLIT_TOKEN);
                }
                tail = counts.edges.tail;
            }
            drift = counts.edges.drift;
            content.saves = content.saves.max(pen.saved.len() as u64 + counts.saves.peak);
            counts.handover.apply_to(&mut pen);
            if parts.len() > 1 {
                self.charge(content, Cost::of_steps(counts.filters * steps::OPEN_FILTER), first)?;
            }
            self.apply(content, &counts, first).await?;
        }
        Ok(())
    }

    /// The counts of stream `number` from an earlier reading.
    async fn carried(&mut self, number: u32) -> Step<Option<Arc<Counts>>> {
        let Some(stream) = self.file.data(number).await? else { return Ok(None) };
        let Progress { carried, early, .. } = &mut *self.file.progress;
        let Some((checked, counts)) = carried.as_ref().and_then(|it| it.get(&stream)) else {
            return Ok(None);
        };
        early.insert(number, checked);
        self.tallies.insert(Some(number), &counts, counts.weight());
        Ok(Some(counts))
    }

    /// Counts the first of `parts`, and those after it that an operation goes on into, and takes them
    /// off the list. What other parsers take from them in place of our data is added to `content`.
    async fn scan(
        &mut self,
        content: &mut Content,
        parts: &mut &[u32],
        pen: &Pen,
        drift: Drift,
    ) -> Step<Arc<Counts>> {
        let (first, count) = (parts.first().copied(), parts.len());
        let tally = Tally::new(&content.scope, &self.fonts, pen);
        let mut scan = Scan::new(&self.file, tally, pen, content.times, drift);
        let (mut others, mut source) = (Vec::new(), None);
        while let Some(&number) = parts.split_off_first() {
            let Some(stream) = self.file.data(number).await? else { continue };
            source = self.file.progress.carried.is_some().then(|| Source::of(&stream));
            scan.add(&mut self.file, &stream).await?;
            others.extend(self.file.others(&stream).await?);
            if !others.is_empty() {
                // Another reading may end inside a string or a comment.
                scan.allow_for_drift();
            }
            if scan.is_at_rest() {
                break;
            }
        }
        let mut can_be_kept = scan.is_at_rest() && parts.len() + 1 == count;
        let counts = Arc::new(scan.finish(&mut self.file)?);

        for other in others {
            let tally = Tally::new(&content.scope, &self.fonts, pen);
            let mut scan = Scan::new(&self.file, tally, pen, content.times, Drift::None);
            Box::pin(scan.add_other(&mut self.file, &other)).await?;
            let counts = scan.finish(&mut self.file)?;
            // Noise names nothing, and its few operations count once.
            can_be_kept &=
                counts.names.is_empty() && counts.cost.pixels == 0 && !counts.minds_scope;
            Box::pin(self.apply(content, &counts, other.stream.number)).await?;
        }
        if can_be_kept {
            self.tallies.insert(first, &counts, counts.weight());
            let Progress { carried, early, .. } = &mut *self.file.progress;
            let checked = first.and_then(|first| early.get(&first));
            if let (Some(carried), Some(source), Some(&checked)) = (carried, source, checked) {
                carried.insert(source, checked, &counts);
            }
        }
        Ok(counts)
    }

    /// Adds the counts of the part that begins in `object` to `content`.
    async fn apply(&mut self, content: &mut Content, counts: &Counts, object: u32) -> Step<()> {
        let ledger = self.file.ledger();
        ledger.hold(content.saves, ledger.limits.saves, object)?;
        ledger.note_dashes(counts.dashes, object)?;
        let copied = content.left_stacked.saturating_mul(counts.pushes);
        content.left_stacked += counts.stacked;
        let mut cost = counts.cost.plus(copied, Cost::of_steps(steps::COPIED));

        let scope = content.scope.clone();
        if counts.minds_scope {
            content.level = 0;
        }
        let mut dearest_state = 0;
        for (place, named) in counts.names.iter().enumerate() {
            self.file.work(USE_WORK + scope.depth() as u64 * LOOKUP_WORK)?;
            let found = scope.find_all(named.kind, &named.name);
            content.level = content.level.min(found.level);
            for entry in found.entries.into_iter().flatten() {
                let steps = self.name(content, counts, place, entry).await?;
                cost = cost.plus(named.times, Cost::of_steps(steps));
                if matches!(named.kind, Kind::ColourSpace | Kind::GraphicsState) {
                    dearest_state = dearest_state.max(steps / steps::READINGS_PER_COPY);
                }
            }
        }
        cost = cost.plus(counts.saves.all, Cost::of_steps(dearest_state));
        for (&(object, font), &times) in &counts.painted {
            self.file.work(USE_WORK)?;
            content.add_use(object, Role::Paint, State { font, ..State::default() }, times);
        }
        for (&state, shown) in &counts.shown {
            self.add_glyphs(content, state, |code| shown[usize::from(code)])?;
        }
        self.charge(content, cost, object)
    }

    /// Adds what the name at `place` in `counts` uses, if it stands for `entry`. Returns the steps of
    /// reading that.
    async fn name(
        &mut self,
        content: &mut Content,
        counts: &Counts,
        place: usize,
        entry: &Entry<Effect>,
    ) -> Step<u64> {
        let (named, object) = (&counts.names[place], entry.value.number());
        // A parser may draw a pattern or a mask when it is set. If it is painted with, that counts.
        let mut set = |object: u32| {
            let unpainted = named.times.saturating_sub(counts.paintings(object));
            content.add_use(object, Role::Paint, State::default(), unpainted);
        };
        let effect = match (named.kind, object) {
            (Kind::XObject, Some(object)) => {
                content.add_use(object, Role::XObject, State::default(), named.times);
                for (state, times) in counts.in_states(place) {
                    self.file.work(USE_WORK)?;
                    content.add_use(object, Role::XObject, state, times);
                }
                return Ok(0);
            }
            (Kind::Pattern, Some(object)) => {
                set(object);
                return Ok(0);
            }
            _ => self.effect(named.kind, entry).await?,
        };
        if let Some(mask) = effect.mask.filter(|&mask| mask > 0) {
            set(mask);
        }
        self.fonts.select(effect.font.unwrap_or(FontId::PLAIN), &content.scope);
        Ok(effect.steps)
    }
}
