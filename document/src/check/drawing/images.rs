//! Prices an image that is drawn.

use super::ledger::Cost;
use super::{Walk, steps};
use crate::Reference;
use crate::check::early::Step;
use crate::measure::Usage;
use pdfbound::Settings;

impl Walk<'_, '_> {
    /// One use of image `number`, with its masks and theirs.
    pub(super) async fn image(&mut self, number: u32) -> Step<Cost> {
        let mut cost = Cost::default();
        let (mut seen, mut waiting) = (Vec::new(), vec![number]);
        while let Some(next) = waiting.pop() {
            if let Some(&known) = self.images.get(&next) {
                cost = cost.plus(1, known);
                continue;
            } else if seen.contains(&next) || seen.len() == Reference::MAX_HOPS {
                continue;
            }
            seen.push(next);
            let Some(stream) = self.file.stream(next).await? else { continue };
            let (dictionary, _) = self.file.object(next).await?;
            let masks = ["SMask", "Mask"].map(|key| dictionary.get(key).number());
            waiting.extend(masks.into_iter().flatten());
            let own = self.file.check(&stream, Usage::Image, None).await?;
            let mut once = self.weigh(dictionary.get("ColorSpace")).await?;
            // Whoever has raised the limit on an image has accepted what a large one costs.
            let is_accepted = self.file.settings().max_image() > Settings::DEFAULT_MAX_IMAGE;
            if own.codec == Some("JPXDecode") && !is_accepted {
                once = once.saturating_add(own.price / steps::SAMPLES_PER_STEP);
            }
            self.file.ledger().add(1, Cost::of_steps(once), next)?;
            let steps = self.reading(Some(next), dictionary.size());
            let own = Cost { pixels: own.price, steps, ..Cost::default() };
            cost = cost.plus(1, own);
            // Many images may share a mask.
            if masks == [None; 2] {
                self.images.insert(next, own);
            }
        }
        self.images.insert(number, cost);
        Ok(cost)
    }
}
