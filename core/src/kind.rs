//! The filters that a chain can name (ISO 32000-1, table 6), and how they are spelt.

/// The most filters in a chain.
pub(crate) const MAX_FILTERS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Flate,
    Lzw,
    Ascii85,
    AsciiHex,
    RunLength,
    Crypt,
    Dct,
    Jpx,
    Jbig2,
    Ccitt,
    /// Only a name here, like the four codecs before it. An outside stage decodes it.
    Brotli,
    /// A stage of the host's own. No file can name it.
    Outside,
}

impl Kind {
    /// The kind with this full name, or with this abbreviation (table 94).
    pub(crate) fn named(name: &[u8]) -> Option<Self> {
        match name {
            b"FlateDecode" | b"Fl" => Some(Self::Flate),
            b"LZWDecode" | b"LZW" => Some(Self::Lzw),
            b"ASCII85Decode" | b"A85" => Some(Self::Ascii85),
            b"ASCIIHexDecode" | b"AHx" => Some(Self::AsciiHex),
            b"RunLengthDecode" | b"RL" => Some(Self::RunLength),
            b"Crypt" => Some(Self::Crypt),
            b"DCTDecode" | b"DCT" => Some(Self::Dct),
            b"JPXDecode" => Some(Self::Jpx),
            b"JBIG2Decode" => Some(Self::Jbig2),
            b"CCITTFaxDecode" | b"CCF" => Some(Self::Ccitt),
            b"BrotliDecode" => Some(Self::Brotli),
            _ => None,
        }
    }

    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Flate => "FlateDecode",
            Self::Lzw => "LZWDecode",
            Self::Ascii85 => "ASCII85Decode",
            Self::AsciiHex => "ASCIIHexDecode",
            Self::RunLength => "RunLengthDecode",
            Self::Crypt => "Crypt",
            Self::Dct => "DCTDecode",
            Self::Jpx => "JPXDecode",
            Self::Jbig2 => "JBIG2Decode",
            Self::Ccitt => "CCITTFaxDecode",
            Self::Brotli => "BrotliDecode",
            Self::Outside => "Outside",
        }
    }
}

/// Which filter of a chain is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label {
    /// Its place in the chain as the caller gave it, from 0.
    pub(crate) position: u8,
    pub(crate) kind: Kind,
}
