//! What can go wrong, and the stable code that each failure is reported under.

use crate::kind::Label;
use crate::setting::Setting;
use core::fmt;
use core::num::NonZeroU32;

macro_rules! outcomes {
    ($($name:ident $code:literal $doc:literal)*) => {
        /// How a piece of work ended. The codes are the same in every host.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Outcome { $(#[doc = concat!("`", $code, "`: ", $doc)] $name,)* }

        impl Outcome {
            /// The stable code, such as `decoded-size-limit`.
            pub const fn code(self) -> &'static str {
                match self { $(Self::$name => $code,)* }
            }
        }
    };
}

outcomes! {
    Ok "ok" "the data is whole."
    Repaired "repaired" "the data was damaged, and each repair is reported."
    Damaged "damaged" "the data is damaged."
    NotFound "not-found" "there is no such object."
    DecodedSizeLimit "decoded-size-limit" "the budget's bytes ran out."
    WorkLimit "work-limit" "the budget's work ran out."
    ObjectSizeLimit "object-size-limit" "an object or stream is too large to hold."
    StructureLimit "structure-limit" "a chain, row, window, token, nesting or object count is too large."
    ExtractionTimeout "extraction-timeout" "the deadline passed."
    Unsupported "unsupported" "a password is missing or wrong, or a filter or security handler is unknown."
    Cancelled "cancelled" "the caller cancelled the work."
    TooManyRequests "too-many-requests" "every worker is busy; the document was not read."
    InvalidUse "invalid-use" "the caller broke a rule of the interface."
    IoError "io-error" "the input could not be read, or changed between reads."
    WorkerFailed "worker-failed" "a job panicked, or its thread could not start."
    ImageSizeLimit "image-size-limit" "an image would decode to more than its limit."
}

impl Outcome {
    /// Whether a bound set by the caller ended the work. Never retry or repair after one.
    pub const fn is_limit(self) -> bool {
        use Outcome::*;
        matches!(self, DecodedSizeLimit | WorkLimit | ObjectSizeLimit | StructureLimit)
            || matches!(self, ImageSizeLimit | ExtractionTimeout | Cancelled)
    }

    /// Of several outcomes in one piece of work, the one with the highest rank stands for them all.
    /// Every limit is above every other outcome, so that none is hidden. Only the order is stable.
    pub const fn rank(self) -> u8 {
        use Outcome::*;
        match self {
            Ok => 0,
            Repaired => 1,
            Damaged | NotFound => 2,
            TooManyRequests | InvalidUse | IoError | WorkerFailed => 3,
            Unsupported => 4,
            DecodedSizeLimit | WorkLimit | ObjectSizeLimit | StructureLimit | ImageSizeLimit => 5,
            ExtractionTimeout | Cancelled => 6,
        }
    }
}

macro_rules! causes {
    ($($outcome:ident { $($name:ident $text:literal)* })*) => {
        /// The reason for an [`Error`] or a [`Repair`](crate::Repair).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Cause { $($(#[doc = $text] $name,)*)* }

        impl Cause {
            /// Every cause, at the index of its discriminant.
            pub(crate) const ALL: &[Self] = &[$($(Self::$name,)*)*];

            /// The outcome of work that fails for this reason.
            pub const fn outcome(self) -> Outcome {
                match self { $($(Self::$name)|* => Outcome::$outcome,)* }
            }

            /// The reason in words.
            pub const fn message(self) -> &'static str {
                match self { $($(Self::$name => $text,)*)* }
            }
        }
    };
}

causes! {
    Damaged {
        BadParameter "Predictor must be 1, 2 or 10 to 15, BitsPerComponent 1, 2, 4, 8 or 16, Colors and Columns above 0, and EarlyChange 0 or 1"
        Truncated "the data stops early"
        NotDeflate "the data has no zlib header, and is not raw DEFLATE either"
        StrayLineEnd "a stray line end comes before the zlib header"
        GzipWrapper "the wrapper is gzip, not zlib"
        BadZlibHeader "the zlib header has wrong check bits or too large a window"
        PresetDictionary "the zlib header asks for a preset dictionary, which PDF cannot supply"
        BadBlock "a DEFLATE block header is invalid"
        BadCode "a code stands for nothing"
        BadDistance "a match reaches back before the start of the output"
        NoFinalBlock "the data stops at a flush, with no final block or checksum, so more may be missing"
        ChecksumMissing "the checksum is missing or cut short"
        ChecksumWrong "the checksum does not match the data"
        LzwTableFull "the LZW table is full and was not cleared"
        BadDigit "a character or group is outside the encoding"
        BadRowTag "a PNG row has an unknown filter tag"
        ShortRow "the last predictor row is short"
        BadHeaderToken "the object stream's header holds something other than pairs of integers"
        WrongCount "the object stream's N or First does not fit its header"
        OffsetOutsideData "an offset lies outside the object stream's data"
        ObjectCutShort "the end of the object is lost"
    }
    NotFound { NoSuchObject "the object stream has no entry with that number" }
    DecodedSizeLimit { DecodedSizeLimit "the decoded size is over the limit" }
    WorkLimit { WorkLimit "the work is over its allowance, which grows with the decoded-size limit" }
    ObjectSizeLimit { TooLargeToHold "the data is too large to hold" }
    StructureLimit {
        ChainTooLong "the chain has more than 16 filters"
        RowsTooWide "the predictor rows are over their limit, 4 MiB by default; check Columns"
        StructureLimit "a token, a nesting depth or an object count is over its limit"
    }
    ExtractionTimeout { Timeout "the deadline passed" }
    Cancelled { Cancelled "the work was cancelled" }
    Unsupported {
        UnknownFilter "the filter is unknown, or is an image codec on an object stream"
        Encrypted "the data is encrypted; decrypt it first"
    }
    TooManyRequests { TooManyRequests "every worker is busy; try again later" }
    InvalidUse {
        MemoryTooSmall "the memory lent is smaller than the plan needs, or could not be allocated"
        InvalidArgument "an argument is outside the range that the call allows"
        OutOfOrder "a call came out of order; feed all the input that is wanted first"
    }
    IoError {
        InputEnded "the source has fewer bytes than the stream's length"
        InputChanged "the input is not what the index was built from; build the index again"
    }
    WorkerFailed { WorkerFailed "the job panicked, or its thread could not start" }
    // A cause keeps its discriminant, so later ones go at the end.
    Damaged { OnlyLineEnd "the data is only a line end" }
    ImageSizeLimit { ImageSizeLimit "an image's decoded size is over the limit" }
    InvalidUse { StageMisbehaved "a stage supplied from outside stalled, or gave a false account of its input" }
    Damaged { BadBrotli "the Brotli data is corrupt" }
    StructureLimit { WindowTooLarge "the data declares a window over the limit, 16 MiB by default and twice that for a chain; encode it with a smaller one" }
    StructureLimit {
        TooManyObjects "the file lists more objects than the decoded-size limit allows"
        ParserMemory "the parser would need more memory than it may have"
    }
}

/// The code, such as `decoded-size-limit`.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code())
    }
}

/// The reason in words.
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

/// The figure that goes with a cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Detail {
    None,
    /// Where in its input a fault was found.
    Offset(u64),
    /// The memory that a plan needs. A plan keeps both within 32 bits.
    Needs {
        stages: u32,
        bytes: u32,
    },
}

/// A failure: its cause, and where it was found. The [setting](Self::setting) and the
/// [object](Self::object) only explain it, and have no part in whether two errors are equal.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Error {
    cause: Cause,
    pub(crate) filter: Option<Label>,
    detail: Detail,
    repairable: bool,
    /// The setting that a limit comes from. `value` is 0 if there is none.
    setting: Option<Setting>,
    value: u64,
    object: Option<NonZeroU32>,
}

impl Error {
    const fn new(cause: Cause) -> Self {
        let detail = Detail::None;
        Self {
            cause,
            filter: None,
            detail,
            repairable: false,
            setting: None,
            value: 0,
            object: None,
        }
    }

    /// A limit that was passed because `setting` is `value`.
    pub const fn over(cause: Cause, setting: Setting, value: u64) -> Self {
        Self { setting: Some(setting), value, ..Self::new(cause) }
    }

    /// Names the object that a limit was met in. Any other error stays as it is, and so does one that
    /// names an object already.
    #[must_use]
    pub fn in_object(self, number: u64) -> Self {
        let object = u32::try_from(number).ok().and_then(NonZeroU32::new);
        if self.outcome().is_limit() {
            Self { object: self.object.or(object), ..self }
        } else {
            self
        }
    }

    /// Damage that a layer above the filters found, at `offset` in the decoded data.
    #[doc(hidden)]
    pub const fn at(cause: Cause, offset: u64, repairable: bool) -> Self {
        Self::new(cause).at_offset(offset).repairable(repairable)
    }

    pub(crate) const fn of_filter(label: Label, cause: Cause) -> Self {
        Self::new(cause).in_filter(label)
    }

    pub(crate) const fn in_filter(self, label: Label) -> Self {
        Self { filter: Some(label), ..self }
    }

    pub(crate) fn needing(stages: usize, bytes: usize) -> Self {
        let detail = Detail::Needs { stages: stages as u32, bytes: bytes as u32 };
        Self { detail, ..Cause::MemoryTooSmall.into() }
    }

    pub(crate) const fn at_offset(self, offset: u64) -> Self {
        Self { detail: Detail::Offset(offset), ..self }
    }

    pub(crate) const fn repairable(self, repairable: bool) -> Self {
        Self { repairable, ..self }
    }

    /// Why the work failed.
    pub const fn cause(&self) -> Cause {
        self.cause
    }

    /// The stable outcome of the failure.
    pub const fn outcome(&self) -> Outcome {
        self.cause.outcome()
    }

    /// The setting that a limit comes from, and its value. A fixed limit has none.
    pub fn setting(&self) -> Option<(Setting, u64)> {
        self.setting.map(|setting| (setting, self.value))
    }

    /// The object that a limit was met in, if the call knew its number.
    pub fn object(&self) -> Option<u64> {
        self.object.map(|number| number.get().into())
    }

    /// The filter that failed: its position in the chain, from 0, and its full name.
    pub fn stage(&self) -> Option<(usize, &'static str)> {
        self.filter.map(|label| (label.position.into(), label.kind.name()))
    }

    /// How many bytes of its own input the stage had consumed, the faulty one included.
    pub const fn offset(&self) -> Option<u64> {
        match self.detail {
            Detail::Offset(offset) => Some(offset),
            Detail::None | Detail::Needs { .. } => None,
        }
    }

    /// The bytes of workspace that the plan needs, if a decoder was lent too little memory. The
    /// message gives the number of stages too.
    pub const fn needed_bytes(&self) -> Option<usize> {
        match self.detail {
            Detail::Needs { bytes, .. } => Some(bytes as usize),
            Detail::None | Detail::Offset(_) => None,
        }
    }

    /// Whether [`Mode::Lenient`](crate::Mode::Lenient) gets past this fault.
    pub const fn is_repairable(&self) -> bool {
        self.repairable
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        let parts = |error: &Self| (error.cause, error.filter, error.detail, error.repairable);
        parts(self) == parts(other)
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self::new(cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(number) = self.object() {
            write!(f, "object {number}: ")?;
        }
        match (self.stage(), self.offset()) {
            (Some((n, name)), Some(at)) => write!(f, "filter {} ({name}), byte {at}: ", n + 1)?,
            (Some((n, name)), None) => write!(f, "filter {} ({name}): ", n + 1)?,
            (None, Some(at)) => write!(f, "byte {at}: ")?,
            (None, None) => {}
        }
        f.write_str(self.cause.message())?;
        if let Detail::Needs { stages, bytes } = self.detail {
            write!(f, " (stages: {stages}, bytes of workspace: {bytes})")?;
        }
        if let Some((setting, value)) = self.setting() {
            write!(f, "; raise {}, which is ", setting.name())?;
            setting.write_value(value, f)?;
        }
        Ok(())
    }
}

impl core::error::Error for Error {}

/// It wraps the error. Its kind is never `Interrupted`, which callers would retry for ever.
#[cfg(feature = "std")]
impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        use std::io::ErrorKind;
        let kind = match error.outcome() {
            Outcome::Damaged => ErrorKind::InvalidData,
            Outcome::ExtractionTimeout => ErrorKind::TimedOut,
            Outcome::DecodedSizeLimit | Outcome::WorkLimit => ErrorKind::QuotaExceeded,
            _ => ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}
