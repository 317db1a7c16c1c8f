//! One entry of a stream's `/Filter` array, with its `/DecodeParms` (ISO 32000-1, 7.4).

use crate::{Cause, Error};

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
}

/// Each filter with its full and short name, at the index of its discriminant.
const NAMES: [(Kind, &str, &str); 10] = [
    (Kind::Flate, "FlateDecode", "Fl"),
    (Kind::Lzw, "LZWDecode", "LZW"),
    (Kind::Ascii85, "ASCII85Decode", "A85"),
    (Kind::AsciiHex, "ASCIIHexDecode", "AHx"),
    (Kind::RunLength, "RunLengthDecode", "RL"),
    (Kind::Crypt, "Crypt", "Crypt"),
    (Kind::Dct, "DCTDecode", "DCT"),
    (Kind::Jpx, "JPXDecode", "JPXDecode"),
    (Kind::Jbig2, "JBIG2Decode", "JBIG2Decode"),
    (Kind::Ccitt, "CCITTFaxDecode", "CCF"),
];

impl Kind {
    pub(crate) const fn name(self) -> &'static str {
        NAMES[self as usize].1
    }
}

/// A filter and its parameters as the file gives them. A [`Plan`](crate::Plan) checks them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter {
    pub(crate) kind: Kind,
    /// In the order of [`Filter::PARAMETERS`].
    pub(crate) parameters: [i64; 5],
}

impl Filter {
    /// `FlateDecode` with no predictor.
    pub const FLATE: Self = Self { kind: Kind::Flate, parameters: [1, 1, 8, 1, 1] };

    /// The keys of `/DecodeParms` that [`with`](Self::with) takes note of.
    pub const PARAMETERS: &[&str] =
        &["Predictor", "Colors", "BitsPerComponent", "Columns", "EarlyChange"];

    /// The filter with this full or abbreviated name, without the slash, and default parameters.
    /// `Crypt` means the `Identity` crypt filter: the host decrypts for any other.
    pub fn named(name: &[u8]) -> Result<Self, Error> {
        let found = NAMES.iter().find(|row| row.1.as_bytes() == name || row.2.as_bytes() == name);
        Ok(Self { kind: found.ok_or(Cause::UnknownFilter)?.0, ..Self::FLATE })
    }

    /// The full name.
    pub const fn name(&self) -> &'static str {
        self.kind.name()
    }

    /// The value of one of the [`PARAMETERS`](Self::PARAMETERS).
    pub fn get(&self, key: &[u8]) -> Option<i64> {
        let mut pairs = Self::PARAMETERS.iter().zip(self.parameters);
        pairs.find(|(name, _)| name.as_bytes() == key).map(|(_, value)| value)
    }

    /// Sets a parameter. Keys outside [`PARAMETERS`](Self::PARAMETERS) are ignored, so a host can
    /// pass every integer in `/DecodeParms`.
    #[must_use]
    pub fn with(mut self, key: &[u8], value: i64) -> Self {
        for (name, parameter) in Self::PARAMETERS.iter().zip(&mut self.parameters) {
            if name.as_bytes() == key {
                *parameter = value;
            }
        }
        self
    }
}
