//! What a caller asks of a check, and what follows from that with the settings.

use crate::measure::{Usage, Wanted};
use crate::read::stream::Stream;
use pdfbound::{Mode, Settings};

/// What a check does besides decoding every listed stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckOptions {
    /// For files from strangers. It accepts repairs that lose no data. It refuses a file that lost
    /// some or fails a checksum, unless the settings are lenient. It refuses one with no PDF header,
    /// limits each image to the settings' `max_image`, prices and limits the [drawing](crate::Drawing),
    /// and decodes the streams that no table lists. It refuses as `ambiguous` a file that parsers would
    /// read in different ways, unless each is known to be within the limits.
    pub upload: bool,
    /// Counts without producing bytes where nothing needs them. Checksums are then not computed,
    /// so it has no effect on an upload.
    pub size_only: bool,
    /// Hashes each stream's output.
    pub sha256: bool,
    /// Whether the upload is for a parser that decodes with our filters, under a budget.
    pub(super) is_guarded: bool,
    /// As [`ParserGuard::refusing_default_tints`](crate::ParserGuard::refusing_default_tints).
    pub(super) refuses_default_tints: bool,
}

impl CheckOptions {
    /// The check that a [`ParserGuard`](crate::ParserGuard) makes.
    pub(crate) fn of_guard(refuses_default_tints: bool) -> Self {
        Self { upload: true, is_guarded: true, refuses_default_tints, ..Self::default() }
    }

    /// Sets [`upload`](#structfield.upload).
    #[must_use]
    pub fn upload(self, upload: bool) -> Self {
        Self { upload, ..self }
    }

    /// Sets [`size_only`](#structfield.size_only).
    #[must_use]
    pub fn size_only(self, size_only: bool) -> Self {
        Self { size_only, ..self }
    }

    /// Sets [`sha256`](#structfield.sha256).
    #[must_use]
    pub fn sha256(self, sha256: bool) -> Self {
        Self { sha256, ..self }
    }

    pub(super) fn mode(self, settings: &Settings) -> Mode {
        if self.upload { Mode::Lenient } else { settings.mode() }
    }

    pub(super) fn refuses_loss(self, settings: &Settings) -> bool {
        self.upload && !self.is_guarded && settings.mode() == Mode::Strict
    }

    /// Whether a guard will decode and limit `stream` when the parser asks for it, so that it matters here
    /// only if the drawing uses it. PdfPig 0.1.15 keeps its own filters for cross-reference data.
    pub(super) fn leaves_to_guard(self, stream: &Stream) -> bool {
        self.is_guarded && !stream.may_be_structure()
    }

    pub(super) fn prices_drawing(self, settings: &Settings) -> bool {
        self.upload
            || Settings::DRAWING.iter().any(|&limit| settings.drawing_limit(limit).is_some())
    }

    pub(super) fn wanted(self, settings: &Settings, usage: Usage) -> Wanted {
        let limits_images = self.upload || settings.has_own_max_image();
        Wanted {
            max_image: if limits_images { settings.max_image() } else { u64::MAX },
            sha256: self.sha256,
            size_only: self.size_only && !self.upload,
            decodes_pixels: !self.is_guarded,
            usage,
        }
    }
}
