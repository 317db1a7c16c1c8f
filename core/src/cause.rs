//! Why work can fail, and the outcome that each cause leads to.

use crate::outcome::Outcome;
use core::fmt;

macro_rules! causes {
    ($($outcome:ident { $($name:ident $text:literal)* })*) => {
        /// The reason for an [`Error`](crate::Error) or a [`Repair`](crate::Repair).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Cause {
            $($(#[doc = $text] $name,)*)*
            /// A layer above this crate failed with this outcome. The error's message says why.
            Other(Outcome),
        }

        impl Cause {
            /// Every cause but `Other`.
            pub(crate) const ALL: &[Self] = &[$($(Self::$name,)*)*];

            /// The outcome of work that fails for this reason.
            pub const fn outcome(self) -> Outcome {
                match self {
                    $($(Self::$name)|* => Outcome::$outcome,)*
                    Self::Other(outcome) => outcome,
                }
            }

            /// The reason in words.
            pub const fn message(self) -> &'static str {
                match self {
                    $($(Self::$name => $text,)*)*
                    Self::Other(outcome) => outcome.code(),
                }
            }
        }
    };
}

causes! {
    Damaged {
        BadParameter "Predictor must be 1, 2 or 10 to 15, BitsPerComponent 1, 2, 4, 8 or 16, Colors and Columns above 0, and EarlyChange 0 or 1"
        Truncated "the data stops early"
        NotDeflate "the data has no zlib header, and is not raw DEFLATE either"
        OnlyLineEnd "the data is only a line end"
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
        Corrupt "the data is corrupt"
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
        WindowTooLarge "the data declares a window over the limit, 16 MiB by default and twice that for a chain; encode it with a smaller one"
        StructureLimit "a token, a nesting depth or an object count is over its limit"
    }
    ImageSizeLimit { ImageSizeLimit "an image's decoded size is over the limit" }
    DrawingLimit { DrawingLimit "the drawing is over a limit" }
    ExtractionTimeout { Timeout "the deadline passed" }
    Cancelled { Cancelled "the work was cancelled" }
    Unsupported { UnknownFilter "the filter is unknown, or is an image codec on an object stream" }
    InvalidUse {
        MemoryTooSmall "the memory could not be allocated, or too little was lent; a plan says how many stages and bytes it needs"
        InvalidArgument "an argument is outside the range that the call allows"
        OutOfOrder "a call came out of order; feed all the input that is wanted first"
        StageMisbehaved "a stage supplied from outside stalled, or gave a false account of its input"
    }
    IoError {
        InputEnded "the source has fewer bytes than the stream's length"
        InputChanged "the input is not what the index was built from; build the index again"
    }
    WorkerFailed { Internal "pdfbound has met a state that it should never be in; please report the file" }
}

impl Cause {
    /// The cause of a path that an invariant rules out. Debug builds panic here, so that tests and
    /// fuzzing see it. In release builds it ends the work, as any other fault does.
    #[cold]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn internal() -> Self {
        debug_assert!(false, "an invariant of pdfbound is broken");
        Self::Internal
    }
}

/// The reason in words.
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}
