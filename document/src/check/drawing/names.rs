//! Finds what naming a resource does, and what a parser spends on setting up a resource dictionary.
//!
//! Poppler, pdfminer.six and pypdf build every font that a page or a form lists, whether it is used or
//! not. So all of those are loaded here too, and so are graphics states, which the tally must know.

use super::fonts::Loaded;
use super::{Effect, Scope, Walk, steps};
use crate::Value;
use crate::check::early::Step;
use crate::read::pages::{Entry, Kind, Objects, resolve};

/// The work of looking at one dictionary of a scope.
const DICTIONARY_WORK: u64 = 32;

impl Walk<'_, '_> {
    /// Loads the fonts and graphics states in `scope`. Returns the steps that a parser takes to set up
    /// its nearest dictionary.
    pub(super) async fn load(&mut self, scope: &Scope) -> Step<u64> {
        for kind in [Kind::Font, Kind::GraphicsState] {
            for table in scope.tables(kind).filter(|table| table.price.get().is_none()) {
                let mut price = 0u64;
                for entry in table.entries.values() {
                    let steps = Box::pin(self.prepare(kind, entry)).await?;
                    price = price.saturating_add(steps);
                }
                table.price.get_or_init(|| price);
            }
        }
        if self.file.is_guarded() {
            Box::pin(self.require_ends_in(scope)).await?;
        }
        self.file.work(scope.depth() as u64 * DICTIONARY_WORK)?;
        let mut price = 0u64;
        for table in scope.nearest() {
            let reading = self.reading(table.number, table.size.min(steps::MAX_LISTED));
            price = price.saturating_add(reading).saturating_add(*table.price.get().unwrap_or(&0));
        }
        Ok(price.min(u64::MAX / 2))
    }

    /// Finds the effect of a font or a graphics state. Returns what listing it costs.
    async fn prepare(&mut self, kind: Kind, entry: &Entry<Effect>) -> Step<u64> {
        if kind == Kind::Font {
            let Loaded { font, steps } = self.font(&entry.value).await?;
            entry.made.get_or_init(|| Effect { font: Some(font), ..Effect::default() });
            return Ok(steps);
        }
        let effect = self.graphics_state(&entry.value).await?;
        entry.made.get_or_init(|| effect);
        Ok(0)
    }

    async fn graphics_state(&mut self, value: &Value) -> Step<Effect> {
        if let Some(&known) = value.number().and_then(|number| self.states.get(&number)) {
            return Ok(known);
        }
        let mut state = resolve(&mut self.file, value.clone()).await?;
        let mut effect = Effect { steps: self.reading(value.number(), 0), ..Effect::default() };
        if let Some(font) = resolve(&mut self.file, state.take("Font")).await?.as_list().first() {
            let Loaded { font, steps } = self.font(font).await?;
            effect.font = Some(font);
            effect.steps = effect.steps.saturating_add(steps);
        }
        let mask = resolve(&mut self.file, state.take("SMask")).await?;
        if !mask.is_null() {
            self.require_end(&mask, value.number().unwrap_or(self.page)).await?;
            effect.mask = Some(mask.get("G").number().unwrap_or(0));
            effect.steps = effect.steps.saturating_add(self.weigh(mask.get("TR")).await?);
        }
        let dashes = self.weigh(state.get("D")).await? / steps::BUILT_VALUE;
        self.file.ledger().note_dashes(dashes, value.number().unwrap_or(self.page))?;
        effect.steps = effect.steps.saturating_add(self.weigh(&state).await?);
        self.states.extend(value.number().map(|number| (number, effect)));
        Ok(effect)
    }

    /// What naming `entry` does.
    pub(super) async fn effect(&mut self, kind: Kind, entry: &Entry<Effect>) -> Step<Effect> {
        if let Some(&known) = entry.made.get() {
            return Ok(known);
        }
        // Properties may refer to anything, and a parser looks no further than their own entries.
        let steps = match kind {
            Kind::Properties => self.properties(&entry.value).await?,
            _ => self.weigh(&entry.value).await?,
        };
        Ok(*entry.made.get_or_init(|| Effect { steps, ..Effect::default() }))
    }

    async fn properties(&mut self, value: &Value) -> Step<u64> {
        let size = resolve(&mut self.file, value.clone()).await?.size();
        Ok(self.reading(value.number(), 0) + size * steps::BUILT_VALUE)
    }
}
