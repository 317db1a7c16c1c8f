//! The names of the limits, so that an error can say which one to raise.

use core::fmt;

/// A limit that the caller has set, or left at its default. Its value is in bytes, unless the
/// variant says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Setting {
    /// The limit of a [`Budget`](crate::Budget) that has no other name.
    Budget,
    /// The argument of [`with_work_limit`](crate::Budget::with_work_limit), in units of work.
    WorkLimit,
    /// Decoded bytes per document.
    MaxDecoded,
    /// Decoded bytes per lookup.
    MaxLookup,
    /// One stream held in memory.
    MaxStream,
    /// One object.
    MaxObject,
    /// The decoded size of one image.
    MaxImage,
    /// Memory for what an embedded parser builds.
    MaxMemory,
    /// The wall clock, in nanoseconds.
    Timeout,
    /// The number of operations that a file draws.
    MaxOperations,
    /// The number of steps that a parser takes to go through a file's pages.
    MaxSteps,
    /// The text that a file shows.
    MaxText,
    /// The text that one page shows.
    MaxPageText,
    /// The number of forms within each other.
    MaxNesting,
    /// The number of graphics states that are saved at once.
    MaxSaves,
    /// The number of codes in the ranges of fonts.
    MaxCodes,
    /// The number of values in object streams.
    MaxValues,
    /// The decoded size of all the images that a file draws.
    MaxPixels,
}

impl Setting {
    /// What messages call it, such as `max_decoded`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Budget => "the budget's limit",
            Self::WorkLimit => "the budget's work limit",
            Self::MaxDecoded => "max_decoded",
            Self::MaxLookup => "max_lookup",
            Self::MaxStream => "max_stream",
            Self::MaxObject => "max_object",
            Self::MaxImage => "max_image",
            Self::MaxMemory => "max_memory",
            Self::Timeout => "timeout",
            Self::MaxOperations => "max_operations",
            Self::MaxSteps => "max_steps",
            Self::MaxText => "max_text",
            Self::MaxPageText => "max_page_text",
            Self::MaxNesting => "max_nesting",
            Self::MaxSaves => "max_saves",
            Self::MaxCodes => "max_codes",
            Self::MaxValues => "max_values",
            Self::MaxPixels => "max_pixels",
        }
    }

    /// Writes the advice to raise this setting, which the host calls `name`, from `value`.
    pub fn advise(self, name: &str, value: u64, to: &mut dyn fmt::Write) -> fmt::Result {
        write!(to, "raise {name}, which is ")?;
        match self {
            Self::WorkLimit => write!(to, "{value} units"),
            Self::Timeout => write_seconds(value, to),
            Self::MaxOperations | Self::MaxSteps | Self::MaxNesting => write!(to, "{value}"),
            Self::MaxSaves | Self::MaxCodes | Self::MaxValues => write!(to, "{value}"),
            _ => write_size(value, to),
        }
    }
}

fn write_size(bytes: u64, f: &mut dyn fmt::Write) -> fmt::Result {
    for (unit, bits) in [("GiB", 30), ("MiB", 20), ("KiB", 10)] {
        if bytes > 0 && bytes.trailing_zeros() >= bits {
            return write!(f, "{} {unit} ({bytes} bytes)", bytes >> bits);
        }
    }
    write!(f, "{bytes} {}", if bytes == 1 { "byte" } else { "bytes" })
}

/// Formatting a float or a `Duration` could panic, so this writes the digits itself.
fn write_seconds(nanoseconds: u64, f: &mut dyn fmt::Write) -> fmt::Result {
    const SECOND: u64 = 1_000_000_000;
    let mut fraction = nanoseconds % SECOND;
    write!(f, "{}{}", nanoseconds / SECOND, if fraction > 0 { "." } else { "" })?;
    while fraction > 0 {
        write!(f, "{}", 10 * fraction / SECOND)?;
        fraction = 10 * fraction % SECOND;
    }
    f.write_str(" s")
}
