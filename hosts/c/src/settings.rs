//! The limits of an extraction, as a struct that C fills in.

use crate::boundary::{call, required};
use crate::error::Failure;
use crate::outcome::pdfbound_outcome;
use pdfbound::Settings;
use pdfbound::outcomes::Setting;
use std::mem::MaybeUninit;
use std::time::Duration;

/// Limits, in bytes unless they say otherwise. Start from `pdfbound_settings_default`.
#[repr(C)]
pub struct pdfbound_settings {
    /// Decoded bytes per document, beyond its file's size: 64 KiB and up.
    pub max_decoded: u64,
    /// One stream held in memory: 1 and up.
    pub max_stream: u64,
    /// One object: 1 and up.
    pub max_object: u64,
    /// Decoded bytes per lookup: 64 KiB and up, or 0 for the larger of 128 MiB and twice
    /// `max_stream`.
    pub max_lookup: u64,
    /// The decoded size of one image. 0 means 256 MiB, and no limit in a check without
    /// PDFBOUND_CHECK_UPLOAD.
    pub max_image: u64,
    /// Memory for the indexes of all of a document's object streams, or 0 for none.
    pub index_memory: u64,
    /// Wall clock for one budget: above 0, or INFINITY.
    pub timeout_seconds: f64,
    /// The permits of a gate: 1 to 64.
    pub workers: u32,
    /// Nonzero to repair damaged stream data, and report each repair.
    pub lenient: u32,
    /// Operations that the pages draw, with every use of a form. For this limit on the drawing and
    /// those after it, 0 means the default. A check applies them all with PDFBOUND_CHECK_UPLOAD, or if
    /// any is set.
    pub max_operations: u64,
    /// Steps that a parser takes to go through the pages.
    pub max_steps: u64,
    /// Bytes of text that the pages show.
    pub max_text: u64,
    /// Values in object streams.
    pub max_values: u64,
    /// Decoded bytes of all images that are drawn, with every use.
    pub max_pixels: u64,
    /// Bytes of text that one page shows.
    pub max_page_text: u32,
    /// Forms within forms.
    pub max_nesting: u32,
    /// Graphics states that are saved at once.
    pub max_saves: u32,
    /// Codes in the ranges of fonts.
    pub max_codes: u32,
    /// Zero. A later header that adds fields after this one puts their size here.
    pub later_bytes: u64,
}

// Every program that has been built has this many bytes for the struct. So `pdfbound_settings_default`
// may never write more, and a later field may be read only if `later_bytes` covers it.
const _: () = assert!(size_of::<pdfbound_settings>() == 128);

impl pdfbound_settings {
    pub(crate) fn checked(&self) -> Result<Settings, Failure> {
        if self.later_bytes != 0 {
            return Err(Failure::Misuse("`settings` has a field that this version does not know"));
        }
        let timeout = match Duration::try_from_secs_f64(self.timeout_seconds) {
            Ok(timeout) => timeout,
            Err(_) if self.timeout_seconds > 0.0 => Duration::MAX,
            // The builder refuses this, in its own words.
            Err(_) => Duration::ZERO,
        };
        let mut builder = Settings::builder()
            .max_decoded(self.max_decoded)
            .max_stream(self.max_stream)
            .max_object(self.max_object)
            .index_memory(self.index_memory)
            .timeout(timeout)
            .workers(self.workers as usize)
            .lenient(self.lenient != 0);
        if self.max_lookup != 0 {
            builder = builder.max_lookup(self.max_lookup);
        }
        if self.max_image != 0 {
            builder = builder.max_image(self.max_image);
        }
        let drawing = [
            (Setting::MaxOperations, self.max_operations),
            (Setting::MaxSteps, self.max_steps),
            (Setting::MaxText, self.max_text),
            (Setting::MaxValues, self.max_values),
            (Setting::MaxPixels, self.max_pixels),
            (Setting::MaxPageText, self.max_page_text.into()),
            (Setting::MaxNesting, self.max_nesting.into()),
            (Setting::MaxSaves, self.max_saves.into()),
            (Setting::MaxCodes, self.max_codes.into()),
        ];
        for (setting, limit) in drawing.into_iter().filter(|&(_, limit)| limit != 0) {
            builder = builder.limit_drawing(setting, limit);
        }
        builder.build().map_err(Failure::Settings)
    }
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn pdfbound_settings_default(
    result: Option<&mut MaybeUninit<pdfbound_settings>>,
) -> pdfbound_outcome {
    call(None, || {
        let defaults = Settings::default();
        required(result, "result")?.write(pdfbound_settings {
            max_decoded: defaults.max_decoded(),
            max_stream: defaults.max_stream(),
            max_object: defaults.max_object(),
            max_lookup: 0,
            max_image: 0,
            index_memory: defaults.index_memory(),
            timeout_seconds: defaults.timeout().as_secs_f64(),
            workers: defaults.workers() as u32,
            lenient: 0,
            max_operations: 0,
            max_steps: 0,
            max_text: 0,
            max_values: 0,
            max_pixels: 0,
            max_page_text: 0,
            max_nesting: 0,
            max_saves: 0,
            max_codes: 0,
            later_bytes: 0,
        });
        Ok(())
    })
}
