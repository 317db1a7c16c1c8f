//! Reads a node's content, and finds what the names in it stand for.

use super::counts::Counts;
use super::fonts::FontId;
use super::ledger::Cost;
use super::pen::{Pen, State};
use super::tally::Tally;
use super::walk::{Node, Role};
use super::{Effect, Scope, Walk, steps};
use crate::check::early::Step;
use crate::measure::Usage;
use crate::measure::content::Scanner;
use crate::read::pages::{Entry, Kind, Objects};
use pdfbound::{Budget, Error};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The work of looking a name up in one dictionary, and of noting a use.
const LOOKUP_WORK: u64 = 32;
const USE_WORK: u64 = 192;
/// The work of a byte that is scanned again.
const BYTE_WORK: u64 = 1;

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
        while let Some((&first, after)) = rest.split_first() {
            let known = self.tallies.get(Some(first));
            self.file.work(known.as_ref().map_or(0, |counts| counts.weight()) * LOOKUP_WORK)?;
            let counts = match known.filter(|counts| counts.hold_for(&pen, &content.scope)) {
                Some(counts) => {
                    rest = after;
                    counts
                }
                None => {
                    let (counts, is_whole) = self.scan(content, &mut rest, &pen).await?;
                    let counts = Arc::new(counts);
                    if is_whole && rest.len() == after.len() {
                        self.tallies.insert(Some(first), &counts, counts.weight());
                    }
                    counts
                }
            };
            content.saves = content.saves.max(pen.saved.len() as u64 + counts.saves.peak);
            counts.handover.apply_to(&mut pen);
            if parts.len() > 1 {
                self.charge(content, Cost::of_steps(counts.filters * steps::OPEN_FILTER), first)?;
            }
            self.apply(content, &counts, first).await?;
        }
        Ok(())
    }

    /// Counts the first of `parts`, and those after it that an operation goes on into. It takes them
    /// off the list, and says whether the last ends between two operations.
    async fn scan(
        &mut self,
        content: &Content,
        parts: &mut &[u32],
        pen: &Pen,
    ) -> Step<(Counts, bool)> {
        let budget = self.file.budget();
        let (mut scanner, mut tally) =
            (Scanner::new(), Tally::new(&content.scope, &self.fonts, pen));
        let mut of_inline_codecs = 0u64;
        while let Some(&number) = parts.split_off_first() {
            let Some(stream) = self.file.stream(number).await? else { continue };
            tally.counts.filters += stream.chain.filters.len() as u64;
            if stream.chain.has_codec() {
                let seen = self.file.check(&stream, Usage::Content, None).await?;
                tally.add_unknown(seen.bytes);
                break;
            }
            let is_new = !self.file.has_checked(number);
            let byte_work = if is_new { 0 } else { BYTE_WORK };
            let ledger = self.file.ledger().clone();
            let mut sink = |chunk: &[u8]| {
                tally.work += chunk.len() as u64 * byte_work;
                tally.counts.cost.content += chunk.len() as u64;
                as_work(budget, &mut tally, |free, tally| scanner.feed_to(chunk, free, tally))?;
                let Counts { saves, cost, .. } = tally.counts;
                ledger.hold(pen.saved.len() as u64 + saves.peak, ledger.limits.saves, number)?;
                ledger.judge(ledger.total.plus(content.times, cost), number)
            };
            let seen = self.file.check(&stream, Usage::Content, Some(&mut sink)).await?;
            let held = Cost::of_steps(seen.bytes / steps::BYTES_PER_STEP);
            self.file.ledger().add(is_new.into(), held, number)?;
            tally.add_steps(steps::decoding(seen));
            of_inline_codecs = of_inline_codecs.saturating_add(seen.price);
            as_work(budget, &mut tally, |free, tally| scanner.feed_to(b"\n", free, tally))?;
            if scanner.is_at_rest() {
                break;
            }
        }
        let is_whole = scanner.is_at_rest();
        as_work(budget, &mut tally, |free, tally| scanner.finish_to(free, tally))?;
        let mut counts = tally.finish();
        let cost = &mut counts.cost;
        cost.pixels = cost.pixels.max(of_inline_codecs);
        cost.steps = cost.steps.saturating_add(cost.pixels / steps::BYTES_PER_STEP);
        Ok((counts, is_whole))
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
        if counts.is_unknown {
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

/// Runs the scanner, and charges the tally's work. What the scanner decodes to find the end of an inline
/// image is work too, since the check has charged those bytes.
fn as_work(
    budget: &Budget<'_>,
    tally: &mut Tally<'_>,
    scan: impl FnOnce(&Budget<'_>, &mut Tally<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    let free = budget.seeking();
    scan(&free, tally)?;
    budget.charge_work(std::mem::take(&mut tally.work) + free.spent().units())
}
