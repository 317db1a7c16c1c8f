//! The stable code that each piece of work is reported under.

use core::fmt;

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
    Unsupported "unsupported" "the data needs something that is missing or unknown, such as a filter."
    Cancelled "cancelled" "the caller cancelled the work."
    TooManyRequests "too-many-requests" "the host had no room for the work, and did not start it."
    InvalidUse "invalid-use" "the caller broke a rule of the interface."
    IoError "io-error" "the input could not be read, or changed between reads."
    WorkerFailed "worker-failed" "the work broke down, through no fault of the data."
    ImageSizeLimit "image-size-limit" "an image would decode to more than its limit."
    DrawingLimit "drawing-limit" "the pages would ask too much of a parser that draws them."
    Ambiguous "ambiguous" "parsers would read the file in different ways, and one may be over the limits."
}

impl Outcome {
    /// Whether a bound set by the caller ended the work. Never retry or repair after one.
    pub const fn is_limit(self) -> bool {
        use Outcome::*;
        matches!(self, DecodedSizeLimit | WorkLimit | ObjectSizeLimit | StructureLimit)
            || matches!(self, ImageSizeLimit | DrawingLimit | ExtractionTimeout | Cancelled)
    }

    /// Of several outcomes in one piece of work, the one with the highest rank stands for them all.
    /// Every limit is above every other outcome, so that none is hidden. Only the order is stable.
    pub const fn rank(self) -> u8 {
        use Outcome::*;
        match self {
            Ok => 0,
            Repaired => 1,
            Damaged | NotFound => 2,
            Ambiguous => 3,
            TooManyRequests | InvalidUse | IoError | WorkerFailed => 4,
            Unsupported => 5,
            DecodedSizeLimit | WorkLimit | ObjectSizeLimit | StructureLimit => 6,
            ImageSizeLimit | DrawingLimit => 6,
            ExtractionTimeout | Cancelled => 7,
        }
    }
}

/// The code, such as `decoded-size-limit`.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code())
    }
}
