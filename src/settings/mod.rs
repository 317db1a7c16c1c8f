//! The limits of an extraction, checked once, when they are built.

mod drawing;
#[cfg(feature = "serde")]
mod stored;

use crate::{Budget, Container, Mode};
use core::fmt;
use core::time::Duration;

const MIN_DECODED: u64 = 64 * 1024;
const MAX_WORKERS: usize = 64;

/// Limits that are known to be in range. Sizes are in bytes.
///
/// ```
/// let settings = pdfbound::Settings::builder().max_decoded(16 << 20).workers(4).build()?;
/// assert_eq!(settings.max_object(), 16 << 20);
/// # Ok::<(), pdfbound::limits::SettingsError>(())
/// ```
///
/// With the `serde` feature, the keys are the names of the builder's methods, but for
/// `timeout_seconds`. Missing keys get their defaults, and unknown ones are errors. Every key is
/// written, after a `version`, so formats that store fields by position work too.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "SettingsBuilder", into = "SettingsBuilder"))]
pub struct Settings(SettingsBuilder);

/// [`Settings`] that have yet to be checked.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct SettingsBuilder {
    max_decoded: u64,
    max_stream: u64,
    max_object: u64,
    max_lookup: Option<u64>,
    index_memory: u64,
    timeout_seconds: f64,
    workers: usize,
    lenient: bool,
    max_image: Option<u64>,
    max_memory: Option<u64>,
    drawing: drawing::Limits,
}

impl Default for SettingsBuilder {
    fn default() -> Self {
        Self {
            max_decoded: Budget::DEFAULT_LIMIT,
            max_stream: Settings::DEFAULT_MAX_STREAM,
            max_object: Container::DEFAULT_MAX_OBJECT,
            max_lookup: None,
            max_image: None,
            max_memory: None,
            drawing: Default::default(),
            index_memory: 8 << 20,
            timeout_seconds: 30.0,
            workers: 2,
            lenient: false,
        }
    }
}

impl SettingsBuilder {
    /// Decoded bytes per document: 64 KiB and up, 128 MiB by default. Whatever reads a whole file
    /// allows the file's own size besides.
    pub fn max_decoded(self, max_decoded: u64) -> Self {
        Self { max_decoded, ..self }
    }

    /// One stream held in memory: 1 and up, 32 MiB by default.
    pub fn max_stream(self, max_stream: u64) -> Self {
        Self { max_stream, ..self }
    }

    /// One object: 1 and up, 16 MiB by default.
    pub fn max_object(self, max_object: u64) -> Self {
        Self { max_object, ..self }
    }

    /// Decoded bytes per lookup, all passes and retries: 64 KiB and up. By default it is the larger
    /// of 128 MiB and twice `max_stream`.
    pub fn max_lookup(self, max_lookup: u64) -> Self {
        Self { max_lookup: Some(max_lookup), ..self }
    }

    /// The decoded size of one image: 1 and up, 256 MiB by default. It is no part of `max_decoded`.
    /// A check that is not of an upload applies it only if it is set here, and otherwise only reports.
    pub fn max_image(self, max_image: u64) -> Self {
        Self { max_image: Some(max_image), ..self }
    }

    /// Memory for what an embedded parser builds from one document: its objects, operations,
    /// character maps and text. 1 and up. By default it is 128 MiB, and a call that may hold the
    /// whole document adds 128 bytes for each byte of the file, up to 1 GiB in all.
    pub fn max_memory(self, max_memory: u64) -> Self {
        Self { max_memory: Some(max_memory), ..self }
    }

    /// Memory for the indexes of all of a document's object streams: 8 MiB by default, 0 for none.
    pub fn index_memory(self, index_memory: u64) -> Self {
        Self { index_memory, ..self }
    }

    /// Wall clock for one job: above 0, 30 s by default.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout_seconds: timeout.as_secs_f64(), ..self }
    }

    /// Jobs at once: 1 to 64, 2 by default.
    pub fn workers(self, workers: usize) -> Self {
        Self { workers, ..self }
    }

    /// Whether damaged stream data is repaired. By default it is refused.
    pub fn lenient(self, lenient: bool) -> Self {
        Self { lenient, ..self }
    }

    /// Checks every setting against its range.
    pub fn build(self) -> Result<Settings, SettingsError> {
        let checks = [
            ("max_decoded", "64 KiB or more", self.max_decoded >= MIN_DECODED),
            ("max_stream", "1 byte or more", self.max_stream >= 1),
            ("max_object", "1 byte or more", self.max_object >= 1),
            ("max_lookup", "64 KiB or more", self.max_lookup.is_none_or(|max| max >= MIN_DECODED)),
            ("max_image", "1 byte or more", self.max_image != Some(0)),
            ("max_memory", "1 byte or more", self.max_memory != Some(0)),
            ("timeout", "above 0 seconds", self.timeout_seconds > 0.0),
            ("workers", "from 1 to 64", (1..=MAX_WORKERS).contains(&self.workers)),
        ];
        let drawing = Settings::DRAWING.iter().zip(self.drawing);
        let drawing =
            drawing.map(|(setting, limit)| (setting.name(), "1 or more", limit != Some(0)));
        match checks.into_iter().chain(drawing).find(|&(_, _, holds)| !holds) {
            Some((setting, range, _)) => Err(SettingsError { setting, range }),
            None => Ok(Settings(self)),
        }
    }
}

impl From<Settings> for SettingsBuilder {
    fn from(settings: Settings) -> Self {
        settings.to_builder()
    }
}

impl TryFrom<SettingsBuilder> for Settings {
    type Error = SettingsError;

    fn try_from(builder: SettingsBuilder) -> Result<Self, SettingsError> {
        builder.build()
    }
}

impl Settings {
    pub(crate) const DEFAULT_MAX_STREAM: u64 = 32 << 20;

    /// The default limit on one image: 256 MiB.
    pub const DEFAULT_MAX_IMAGE: u64 = 256 << 20;

    /// The defaults, to be changed.
    pub fn builder() -> SettingsBuilder {
        SettingsBuilder::default()
    }

    /// These settings, to be changed.
    pub fn to_builder(self) -> SettingsBuilder {
        self.0
    }

    /// These settings, with no limit on a size above that of `outer`. Nested budgets see to the rest.
    pub(crate) fn within(self, outer: &Self) -> Self {
        let mut inner = self.0;
        inner.max_stream = inner.max_stream.min(outer.max_stream());
        inner.max_object = inner.max_object.min(outer.max_object());
        inner.max_lookup = Some(self.max_lookup().min(outer.max_lookup()));
        inner.index_memory = inner.index_memory.min(outer.index_memory());
        if self.has_own_max_image() || outer.has_own_max_image() {
            inner.max_image = Some(self.max_image().min(outer.max_image()));
        }
        inner.max_memory = inner.max_memory.into_iter().chain(outer.max_memory()).min();
        for (limit, outer) in inner.drawing.iter_mut().zip(outer.0.drawing) {
            *limit = limit.iter().copied().chain(outer).min();
        }
        Self(inner)
    }

    /// Decoded bytes per document.
    pub fn max_decoded(&self) -> u64 {
        self.0.max_decoded
    }

    /// One stream held in memory.
    pub fn max_stream(&self) -> u64 {
        self.0.max_stream
    }

    /// One object.
    pub fn max_object(&self) -> u64 {
        self.0.max_object
    }

    /// Decoded bytes per lookup.
    pub fn max_lookup(&self) -> u64 {
        let derived = Budget::DEFAULT_LIMIT.max(self.0.max_stream.saturating_mul(2));
        self.0.max_lookup.unwrap_or(derived)
    }

    /// The decoded size of one image.
    pub fn max_image(&self) -> u64 {
        self.0.max_image.unwrap_or(Self::DEFAULT_MAX_IMAGE)
    }

    /// Whether `max_image` was set, and so binds every check.
    pub fn has_own_max_image(&self) -> bool {
        self.0.max_image.is_some()
    }

    /// Memory for what an embedded parser builds from one document, if it has been set.
    pub fn max_memory(&self) -> Option<u64> {
        self.0.max_memory
    }

    /// Memory for the indexes of a document's object streams.
    pub fn index_memory(&self) -> u64 {
        self.0.index_memory
    }

    /// Wall clock for one job.
    pub fn timeout(&self) -> Duration {
        Duration::try_from_secs_f64(self.0.timeout_seconds).unwrap_or(Duration::MAX)
    }

    /// Jobs at once.
    pub fn workers(&self) -> usize {
        self.0.workers
    }

    /// What to do about damaged stream data.
    pub fn mode(&self) -> Mode {
        if self.0.lenient { Mode::Lenient } else { Mode::Strict }
    }
}

/// A setting that is out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SettingsError {
    /// The name of the builder's method.
    pub setting: &'static str,
    /// The range, in words.
    pub range: &'static str,
}

impl fmt::Display for SettingsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} must be {}", self.setting, self.range)
    }
}

impl core::error::Error for SettingsError {}
