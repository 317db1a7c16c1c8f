//! The wrapper policy: what the first bytes of Flate data say about how to read it.
//!
//! The *wrapper* is the header and checksum around the DEFLATE data. PDF asks for zlib's. Files
//! also have gzip's, or none, which is *raw* DEFLATE.
//!
//! The choice is made once, from at most four bytes: up to two of a line end, and two of a header.
//! Nothing is ever decoded a second way, so a fault cannot be retried into a success, and pushed
//! input needs no rewind.
//!
//! A zlib header that passes its check is never taken for raw data. As raw data it would open a
//! stored block with a padding bit set, and encoders pad with zeros.
//!
//! A damaged wrapper is less sure a sign: raw data can begin with a CR or LF byte too. Strict mode
//! makes no repairs, so it reads such data as raw, and names the wrapper's fault if that fails.
//! Lenient mode takes the wrapper, and so can refuse rare raw data that strict mode accepts.

use crate::Cause;

/// How to read the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Choice {
    /// Too few bytes have come to say.
    Wait,
    /// There is no data, which is an empty stream.
    Empty,
    /// The stream ends here with this fault. The driver judges whether that is a repair.
    Fault(Cause),
    /// The bytes were a zlib header (RFC 1950). `repair` is the fault that was passed over, if any.
    Zlib { repair: Option<Cause> },
    /// The bytes began a gzip header (RFC 1952), which is a repair.
    Gzip,
    /// The bytes are the start of raw DEFLATE. Any fault in it is reported as `blame`, since data
    /// that fails may never have been raw. `NotDeflate` has no repair, so lenient mode keeps no
    /// prefix of such data.
    Raw { blame: Cause },
}

/// Chooses from the `first` bytes of the data. `ended` says that there are no more.
pub(super) fn choose(first: &[u8], ended: bool, lenient: bool) -> Choice {
    use Cause::{BadZlibHeader, GzipWrapper, NotDeflate, OnlyLineEnd};
    use Cause::{PresetDictionary, StrayLineEnd};
    use Choice::{Empty, Fault, Gzip, Raw, Wait, Zlib};
    use Header::{BadCheck, Dictionary, GzipMagic, LargeWindow, Other, Sound};

    // A stream whose start was taken too early has some of the line end that follows `stream`.
    let (after_line_end, rest) = match first {
        [b'\r' | b'\n', b'\r' | b'\n', rest @ ..] | [b'\r' | b'\n', rest @ ..] => (true, rest),
        _ => (false, first),
    };
    let header = match *rest {
        [method, flags, ..] => Header::of(method, flags),
        _ if !ended => return Wait,
        [] if after_line_end => return Fault(OnlyLineEnd),
        [] => return Empty,
        [_] => Other,
    };
    let raw = |blame| Raw { blame };
    let repaired = |cause| Zlib { repair: Some(cause) };
    // No two rows overlap. In the first three the header passes its check, so the data is never
    // raw. After a line end, only a header that passes its check counts as one. gzip's first byte
    // opens a block of the reserved type, so as raw data it always fails.
    #[rustfmt::skip]
    let (if_strict, if_lenient) = match (after_line_end, header) {
        (false, Sound)               => (Zlib { repair: None },   Zlib { repair: None }),
        (false, LargeWindow)         => (Fault(BadZlibHeader),    repaired(BadZlibHeader)),
        (false, Dictionary)          => (Fault(PresetDictionary), Fault(PresetDictionary)),
        (false, BadCheck)            => (raw(BadZlibHeader),      repaired(BadZlibHeader)),
        (false, GzipMagic)           => (raw(GzipWrapper),        Gzip),
        (true, Sound | LargeWindow)  => (raw(StrayLineEnd),       repaired(StrayLineEnd)),
        (true, Dictionary)           => (raw(StrayLineEnd),       Fault(PresetDictionary)),
        (true, BadCheck | GzipMagic) => (raw(NotDeflate),         raw(NotDeflate)),
        (_, Other)                   => (raw(NotDeflate),         raw(NotDeflate)),
    };
    if lenient { if_lenient } else { if_strict }
}

/// What two bytes are, taken as a header.
#[derive(Clone, Copy)]
enum Header {
    /// A zlib header that passes its check, with a window of at most 32 KiB and no dictionary.
    Sound,
    /// A zlib header that declares a window of over 32 KiB.
    LargeWindow,
    /// A zlib header that asks for a preset dictionary.
    Dictionary,
    /// The first byte of a sound zlib header, and a second that fails the check.
    BadCheck,
    GzipMagic,
    Other,
}

impl Header {
    /// The bytes are CMF and FLG (RFC 1950, 2.2). The *check* is FCHECK, which makes the two a
    /// multiple of 31.
    fn of(method: u8, flags: u8) -> Self {
        let is_deflate = method % 16 == 8;
        let passes_check = u16::from_be_bytes([method, flags]).is_multiple_of(31);
        let large_window = method >> 4 > 7;
        let dictionary = flags & 0x20 != 0;
        match (is_deflate, passes_check) {
            (true, true) if dictionary => Self::Dictionary,
            (true, true) if large_window => Self::LargeWindow,
            (true, true) => Self::Sound,
            (true, false) if !large_window => Self::BadCheck,
            (false, _) if [method, flags] == [0x1f, 0x8b] => Self::GzipMagic,
            _ => Self::Other,
        }
    }
}
