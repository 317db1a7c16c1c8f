//! The limits on a file's drawing. Their defaults grow with the file, so the check knows them.

use super::{Settings, SettingsBuilder};
use crate::outcomes::Setting;

/// The limits that have been set, in the order of [`Settings::DRAWING`].
pub(super) type Limits = [Option<u64>; Settings::DRAWING.len()];

/// The limits on a file's drawing. Each is 1 and up, and a number that is set here does not grow with
/// the file. The check of an upload applies them all, and so does any check once one of them is set.
impl SettingsBuilder {
    /// The operations that the pages draw, with every use of a form. By default it is 1 Mi, and 32
    /// for each byte of the file.
    pub fn max_operations(self, max_operations: u64) -> Self {
        self.limit_drawing(Setting::MaxOperations, max_operations)
    }

    /// The steps that a parser takes to go through the pages. Each page, form, font, operation and
    /// operand has a price in them. By default it is 18 Mi, and 1,024 for each byte of the file.
    pub fn max_steps(self, max_steps: u64) -> Self {
        self.limit_drawing(Setting::MaxSteps, max_steps)
    }

    /// The bytes of text that the pages show. By default it is 1 MiB, and 32 for each byte of the file.
    pub fn max_text(self, max_text: u64) -> Self {
        self.limit_drawing(Setting::MaxText, max_text)
    }

    /// The bytes of text that one page shows. By default it is 256 KiB, and the size of the file.
    pub fn max_page_text(self, max_page_text: u64) -> Self {
        self.limit_drawing(Setting::MaxPageText, max_page_text)
    }

    /// Forms, patterns, masks and glyphs within each other: 64 by default.
    pub fn max_nesting(self, max_nesting: u64) -> Self {
        self.limit_drawing(Setting::MaxNesting, max_nesting)
    }

    /// Graphics states that are saved at once: 65,536 by default.
    pub fn max_saves(self, max_saves: u64) -> Self {
        self.limit_drawing(Setting::MaxSaves, max_saves)
    }

    /// The codes in fonts' ranges of widths and of characters. By default it is 4 Mi, and 16 for each
    /// byte of the file.
    pub fn max_codes(self, max_codes: u64) -> Self {
        self.limit_drawing(Setting::MaxCodes, max_codes)
    }

    /// The values in object streams. By default it is 1 Mi, and 16 for each byte of the file.
    pub fn max_values(self, max_values: u64) -> Self {
        self.limit_drawing(Setting::MaxValues, max_values)
    }

    /// The decoded bytes of all the images that the pages draw, with every use. By default it is
    /// 512 MiB or twice `max_image`, whichever is more, and 8,192 for each byte of the file, and
    /// 36 MiB for each page that has content of its own.
    pub fn max_pixels(self, max_pixels: u64) -> Self {
        self.limit_drawing(Setting::MaxPixels, max_pixels)
    }

    /// One of [`Settings::DRAWING`], for a host that keeps its options in a table. Any other setting
    /// is passed over.
    pub fn limit_drawing(mut self, setting: Setting, limit: u64) -> Self {
        if let Some(place) = place(setting) {
            self.drawing[place] = Some(limit);
        }
        self
    }
}

impl Settings {
    /// The limits on a file's drawing.
    pub const DRAWING: &[Setting] = &[
        Setting::MaxOperations,
        Setting::MaxSteps,
        Setting::MaxText,
        Setting::MaxPageText,
        Setting::MaxNesting,
        Setting::MaxSaves,
        Setting::MaxCodes,
        Setting::MaxValues,
        Setting::MaxPixels,
    ];

    /// The value of one of [`DRAWING`](Self::DRAWING), if it has been set.
    pub fn drawing_limit(&self, setting: Setting) -> Option<u64> {
        self.0.drawing[place(setting)?]
    }
}

fn place(setting: Setting) -> Option<usize> {
    Settings::DRAWING.iter().position(|&known| known == setting)
}
