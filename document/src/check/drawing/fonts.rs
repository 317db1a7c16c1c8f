//! Prices loading a font, and finds what its text draws. The glyphs of a Type 3 font count only once
//! the font is selected.

use super::carried::FontTraits;
use super::content::Content;
use super::ledger::Cost;
use super::pen::State;
use super::walk::Role;
use super::{Dictionary, Scope, Walk, steps};
use crate::Value;
use crate::check::early::Step;
use crate::read::pages::{Objects, resolve};
use std::collections::BTreeMap;

/// The work of going past a glyph, and of noting its use.
const GLYPH_WORK: u64 = 8;
const USE_WORK: u64 = 128;
/// A ligature or an emoji is up to this many letters. Where a code stands for more, each byte of the
/// font's text counts as the longest.
const ORDINARY_LETTERS: u64 = 16;
/// The price of a letter covers a search of this many widths.
const ORDINARY_WIDTHS: u64 = 2048;

/// A font that is more than plain, by its place in [`Fonts`] from 1.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FontId(usize);

impl FontId {
    /// Any font whose text draws nothing, and takes no more than the usual steps.
    pub(super) const PLAIN: Self = Self(0);
}

/// A glyph of a Type 3 font.
struct Glyph {
    object: u32,
    /// `None` if the font's differences do not name it, so that it may have any other code.
    code: Option<u8>,
}

struct Font {
    steps_per_byte: u64,
    glyphs: Vec<Glyph>,
    resources: Dictionary,
    is_selected: bool,
}

#[derive(Default)]
pub(super) struct Fonts {
    special: Vec<Font>,
    by_number: BTreeMap<u32, Loaded>,
    /// The fonts among them that have just been selected for the first time, each with its scope.
    pub(super) newly_selected: Vec<(FontId, Scope)>,
}

#[derive(Clone, Copy)]
pub(super) struct Loaded {
    pub(super) font: FontId,
    /// The steps of loading it again.
    pub(super) steps: u64,
}

impl Fonts {
    fn get(&self, font: FontId) -> Option<&Font> {
        self.special.get(font.0.checked_sub(1)?)
    }

    #[inline]
    pub(super) fn has_glyphs(&self, font: FontId) -> bool {
        self.get(font).is_some_and(|font| !font.glyphs.is_empty())
    }

    pub(super) fn steps_per_byte(&self, font: FontId) -> u64 {
        self.get(font).map_or(steps::LETTER, |font| font.steps_per_byte)
    }

    pub(super) fn resources(&self, font: FontId) -> &Dictionary {
        self.get(font).map_or(&None, |font| &font.resources)
    }

    pub(super) fn select(&mut self, id: FontId, scope: &Scope) {
        if let Some(font) = self.special.get_mut(id.0.wrapping_sub(1))
            && !std::mem::replace(&mut font.is_selected, true)
        {
            self.newly_selected.push((id, scope.clone()));
        }
    }
}

impl Walk<'_, '_> {
    pub(super) async fn font(&mut self, value: &Value) -> Step<Loaded> {
        if let Some(&known) = value.number().and_then(|number| self.fonts.by_number.get(&number)) {
            return Ok(known);
        }
        let object = value.number().unwrap_or(self.page);
        let mut font = resolve(&mut self.file, value.clone()).await?;
        let to_unicode = self.map(font.get("ToUnicode").number()).await?;
        let encoding = self.map(font.get("Encoding").number()).await?;
        let widths = self.widths(&font, object).await?;
        let codes = to_unicode.codes.saturating_add(encoding.codes);
        if self.file.is_guarded() {
            let is_kept = value.number().is_some();
            self.file.ledger().add_copy(codes.saturating_add(widths.codes), is_kept, object)?;
        }
        let once = Cost::of_steps(steps::NEW_FONT).plus(codes, Cost::of_steps(steps::CODE));
        self.file.ledger().add(1, once, object)?;
        let own = steps::FONT + self.reading(value.number(), 0);
        let parts = [own, to_unicode.steps, encoding.steps, self.weigh(&font).await?];
        let mut loaded =
            Loaded { font: FontId::PLAIN, steps: parts.into_iter().fold(0, u64::saturating_add) };

        let letters = if to_unicode.letters > ORDINARY_LETTERS { to_unicode.letters } else { 1 };
        let widths = widths.entries;
        let searching = if widths > ORDINARY_WIDTHS { widths / steps::WIDTHS_PER_STEP } else { 0 };
        let steps_per_byte = letters * steps::LETTER + searching;
        let glyphs = self.glyphs(&mut font).await?;
        if steps_per_byte > steps::LETTER || !glyphs.is_empty() {
            let resources =
                self.resources.dictionary(&mut self.file, font.take("Resources")).await?;
            if let Some(carried) = &mut self.file.progress.carried {
                let traits = FontTraits { steps_per_byte, has_glyphs: !glyphs.is_empty() };
                carried.note_font(self.fonts.special.len(), traits);
            }
            self.fonts.special.push(Font { steps_per_byte, glyphs, resources, is_selected: false });
            loaded.font = FontId(self.fonts.special.len());
        }
        self.fonts.by_number.extend(value.number().map(|number| (number, loaded)));
        Ok(loaded)
    }

    /// The glyphs of a Type 3 font (9.6.5), with the codes that its differences give them (9.6.6.1).
    async fn glyphs(&mut self, font: &mut Value) -> Step<Vec<Glyph>> {
        let procedures = resolve(&mut self.file, font.take("CharProcs")).await?;
        let mut by_name = BTreeMap::new();
        for (name, procedure) in procedures.entries() {
            by_name.extend(procedure.number().map(|object| (name.as_slice(), (object, false))));
        }
        if by_name.is_empty() {
            return Ok(Vec::new());
        }
        let mut encoding = resolve(&mut self.file, font.take("Encoding")).await?;
        let differences = resolve(&mut self.file, encoding.take("Differences")).await?;
        let (mut glyphs, mut code) = (Vec::new(), 0);
        for item in differences.as_list() {
            match resolve(&mut self.file, item.clone()).await? {
                Value::Name(name) => {
                    if let Some((object, has_code)) = by_name.get_mut(name.as_slice()) {
                        glyphs.push(Glyph { object: *object, code: Some(code as u8) });
                        *has_code = true;
                    }
                    code += 1;
                }
                other => code = other.as_real().map_or(code, |first| i64::from(first as i32)),
            }
        }
        let unnamed = by_name.into_values().filter(|(_, has_code)| !has_code);
        glyphs.extend(unnamed.map(|(object, _)| Glyph { object, code: None }));
        Ok(glyphs)
    }

    /// Adds the glyphs of the font in `state` to what `content` uses. It shows each code as often as `shown` says.
    pub(super) fn add_glyphs(
        &mut self,
        content: &mut Content,
        state: State,
        shown: impl Fn(u8) -> u64,
    ) -> Step<()> {
        let glyphs = self.fonts.get(state.font).map_or(&[][..], |font| &font.glyphs);
        let mut is_named = [false; 256];
        for code in glyphs.iter().filter_map(|glyph| glyph.code) {
            is_named[usize::from(code)] = true;
        }
        // A glyph that the differences do not name has one code at most.
        let others = (0..=u8::MAX).filter(|&code| !is_named[usize::from(code)]);
        let most = others.map(&shown).max().unwrap_or(0);
        let known = content.uses.len();
        for glyph in glyphs {
            let times = glyph.code.map_or(most, &shown);
            content.add_use(glyph.object, Role::Glyph, state, times);
        }
        let added = (content.uses.len() - known) as u64;
        Ok(self.file.work((256 + glyphs.len() as u64) * GLYPH_WORK + added * USE_WORK)?)
    }
}
