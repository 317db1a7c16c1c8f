//! The totals of a file's drawing, and their limits.

use super::{Drawing, PageSize, steps};
use crate::error::{Error, Result};
use pdfbound::outcomes::Setting;
use pdfbound::{Cause, Settings};

/// As much of a Type 3 glyph as the outline of a letter takes. Parsers keep such glyphs, and a book has
/// millions of uses of them.
const GLYPH_OPERATIONS: u64 = 64;
const GLYPH_BYTES: u64 = 2048;
/// An A4 background in colour at 300 dots an inch, with a mask. A batch of letters shares one.
const BACKGROUND_BYTES: u64 = 36 << 20;

/// The counts that add up, and that a use multiplies. They saturate.
#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    pub(super) operations: u64,
    /// Those of them that are in glyphs which a parser has kept. The default limit grows by them.
    pub(super) kept_operations: u64,
    pub(super) steps: u64,
    pub(super) content: u64,
    pub(super) text: u64,
    /// The words in the text. No word goes on from one string into the next.
    pub(super) words: u64,
    pub(super) pixels: u64,
}

impl Cost {
    pub(super) fn of_steps(steps: u64) -> Self {
        Self { steps, ..Self::default() }
    }

    /// What a glyph with this cost takes when it is drawn again.
    #[must_use]
    pub(super) fn as_kept_glyph(self) -> Self {
        Self {
            kept_operations: self.operations.min(GLYPH_OPERATIONS),
            content: self.content.saturating_sub(GLYPH_BYTES),
            steps: steps::GLYPH,
            ..self
        }
    }

    /// This, with `times` uses of `other`.
    #[must_use]
    pub(super) fn plus(self, times: u64, other: Self) -> Self {
        let sum = |own: u64, more: u64| own.saturating_add(more.saturating_mul(times));
        Self {
            operations: sum(self.operations, other.operations),
            kept_operations: sum(self.kept_operations, other.kept_operations),
            steps: sum(self.steps, other.steps),
            content: sum(self.content, other.content),
            text: sum(self.text, other.text),
            words: sum(self.words, other.words),
            pixels: sum(self.pixels, other.pixels),
        }
    }
}

/// The limit on one count.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    pub(super) most: u64,
    /// Whether the user has set it, so that it does not grow.
    is_set: bool,
    /// What to raise, and its value if that is not `most`.
    setting: Setting,
    value: Option<u64>,
    /// What a file is told that passes it.
    words: &'static str,
}

impl Limit {
    fn grown(self, more: u64) -> Self {
        Self { most: self.most.saturating_add(if self.is_set { 0 } else { more }), ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    operations: Limit,
    visits: Limit,
    steps: Limit,
    content: Limit,
    text: Limit,
    page_text: Limit,
    pixels: Limit,
    codes: Limit,
    values: Limit,
    pub(super) nesting: Limit,
    pub(super) saves: Limit,
}

impl Limits {
    #[rustfmt::skip]
    fn new(settings: &Settings, file_size: u64) -> Self {
        use Setting::*;
        const KI: u64 = 1 << 10;
        const MI: u64 = 1 << 20;
        // By default a limit is a base, and so much more for each byte of the file.
        let limit = |setting, base: u64, per_byte: u64, words| {
            let default = base.saturating_add(file_size.saturating_mul(per_byte));
            let set = settings.drawing_limit(setting);
            Limit { most: set.unwrap_or(default), is_set: set.is_some(), setting, value: None, words }
        };
        let max_decoded = settings.max_decoded();
        let two_images = settings.max_image().max(Settings::DEFAULT_MAX_IMAGE).saturating_mul(2);
        let content = limit(MaxDecoded, max_decoded, 256, "too many bytes of content are drawn");
        Self {
            operations: limit(MaxOperations, MI, 32, "too many operations are drawn"),
            visits: limit(MaxOperations, MI, 32, "the page tree takes too many visits"),
            steps: limit(MaxSteps, 18 * MI, 1024, "the pages take a parser too many steps"),
            content: Limit { value: Some(max_decoded), ..content },
            text: limit(MaxText, MI, 32, "too many bytes of text are shown"),
            page_text: limit(MaxPageText, 256 * KI, 1, "too many bytes of text are shown on one page"),
            pixels: limit(MaxPixels, two_images, 8192, "too many bytes of pixels are drawn"),
            codes: limit(MaxCodes, 4 * MI, 16, "the fonts' ranges have too many codes"),
            values: limit(MaxValues, MI, 16, "the object streams hold too many values"),
            nesting: limit(MaxNesting, 64, 0, "forms are nested too deeply"),
            saves: limit(MaxSaves, 64 * KI, 0, "too many graphics states are saved at once"),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Ledger {
    pub(super) limits: Limits,
    pub(super) total: Cost,
    /// The total before the latest page.
    pub(super) before_page: Cost,
    pages: u64,
    /// Whether the latest page is still being priced.
    is_on_page: bool,
    largest_page: Option<PageSize>,
    /// The pages that have content of their own.
    backgrounds: u64,
    visits: u64,
    codes: u64,
    /// The codes with a copy for each font: of those that a parser keeps, and of the latest page's own.
    kept_codes: u64,
    page_codes: u64,
    values: u64,
    longest_dashes: u64,
}

impl Ledger {
    pub(crate) fn new(settings: &Settings, file_size: u64) -> Self {
        Self::empty(Limits::new(settings, file_size))
    }

    fn empty(limits: Limits) -> Self {
        Self {
            limits,
            total: Cost::default(),
            before_page: Cost::default(),
            pages: 0,
            is_on_page: false,
            largest_page: None,
            backgrounds: 0,
            visits: 0,
            codes: 0,
            kept_codes: 0,
            page_codes: 0,
            values: 0,
            longest_dashes: 0,
        }
    }

    pub(crate) fn drawing(&self) -> Drawing {
        let Cost { operations, steps, text: text_bytes, pixels: image_bytes, .. } = self.total;
        let Self { pages, largest_page, .. } = *self;
        Drawing { pages, operations, steps, text_bytes, image_bytes, largest_page }
    }

    /// Forgets the pages, which are to be priced again. The object streams stay counted.
    pub(crate) fn forget_pages(&mut self) {
        *self = Self { values: self.values, ..Self::empty(self.limits) };
    }

    /// Goes back to the pages of `earlier`.
    pub(super) fn restore_pages(&mut self, earlier: Self) {
        *self = Self { values: self.values, ..earlier };
    }

    pub(super) fn pages(&self) -> u64 {
        self.pages
    }

    pub(super) fn start_page(&mut self, size: PageSize) {
        self.pages += 1;
        self.is_on_page = true;
        self.page_codes = 0;
        self.before_page = self.total;
        let area = |size: PageSize| size.width * size.height;
        if self.largest_page.is_none_or(|largest| area(size) > area(largest)) {
            self.largest_page = Some(size);
        }
    }

    /// Notes that the page has content of its own, and so may have a background.
    pub(super) fn allow_background(&mut self) {
        self.backgrounds += 1;
    }

    pub(super) fn end_page(&mut self) {
        self.is_on_page = false;
    }

    /// Adds `times` uses of `cost`, which lies in `object`.
    pub(super) fn add(&mut self, times: u64, cost: Cost, object: u32) -> Result<()> {
        self.total = self.total.plus(times, cost);
        self.judge(self.total, object)
    }

    /// Fails if `total` is over a limit. Steps come last, since the others say more.
    pub(super) fn judge(&self, total: Cost, object: u32) -> Result<()> {
        let Limits { operations, content, text, page_text, pixels, steps, .. } = self.limits;
        self.hold(total.operations, operations.grown(total.kept_operations), object)?;
        self.hold(total.content, content, object)?;
        self.hold(total.text.saturating_sub(self.before_page.text), page_text, object)?;
        self.hold(total.text, text, object)?;
        self.hold(total.pixels, pixels.grown(self.backgrounds * BACKGROUND_BYTES), object)?;
        self.hold(total.steps, steps, object)
    }

    pub(super) fn add_visit(&mut self, object: u32) -> Result<()> {
        self.visits += 1;
        self.hold(self.visits, self.limits.visits, object)
    }

    pub(super) fn add_codes(&mut self, codes: u64, object: u32) -> Result<()> {
        self.codes = self.codes.saturating_add(codes);
        self.hold(self.codes, self.limits.codes, object)
    }

    /// Adds a font's own copy of its codes, as PdfPig and pdfminer.six make even of a shared range. A font
    /// with an object number `is_kept`, and any other lasts for its page.
    pub(super) fn add_copy(&mut self, codes: u64, is_kept: bool, object: u32) -> Result<()> {
        let count = if is_kept { &mut self.kept_codes } else { &mut self.page_codes };
        *count = count.saturating_add(codes);
        self.hold(self.kept_codes.saturating_add(self.page_codes), self.limits.codes, object)
    }

    /// Adds the steps of a pattern of dashes that is longer than any before it.
    pub(super) fn note_dashes(&mut self, len: u64, object: u32) -> Result<()> {
        let more = steps::dashes(len).saturating_sub(steps::dashes(self.longest_dashes));
        self.longest_dashes = self.longest_dashes.max(len);
        self.add(1, Cost::of_steps(more), object)
    }

    pub(crate) fn values_left(&self) -> u64 {
        self.limits.values.most.saturating_sub(self.values)
    }

    pub(crate) fn add_values(&mut self, values: u64, object: u32) -> Result<()> {
        self.values = self.values.saturating_add(values);
        self.hold(self.values, self.limits.values, object)
    }

    /// Fails if `count` is over `limit`.
    pub(super) fn hold(&self, count: u64, limit: Limit, object: u32) -> Result<()> {
        if count <= limit.most {
            return Ok(());
        }
        let value = limit.value.unwrap_or(limit.most);
        let error = pdfbound::Error::over(Cause::DrawingLimit, limit.setting, value);
        Err(self.refuse(error.saying(limit.words), object))
    }

    /// The refusal of something that no setting lets pass.
    pub(super) fn endless(&self, words: &'static str, object: u32) -> Error {
        self.refuse(pdfbound::Error::new(Cause::DrawingLimit).saying(words), object)
    }

    fn refuse(&self, limit: pdfbound::Error, object: u32) -> Error {
        let limit = limit.in_object(object.into());
        if self.is_on_page { Error::OnPage(self.pages, limit) } else { limit.into() }
    }
}
