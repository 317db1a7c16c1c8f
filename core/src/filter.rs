//! One entry of a stream's `/Filter` array, with its `/DecodeParms` (ISO 32000-1, 7.4).

use crate::kind::Kind;
use crate::{Cause, Error};

/// The values of [`Filter::PARAMETERS`], in that order.
pub(crate) type Parameters = [i64; 5];

/// ISO 32000-1, table 8.
pub(crate) const DEFAULTS: Parameters = [1, 1, 8, 1, 1];

/// A filter and its parameters as the file gives them. A [`Plan`](crate::Plan) checks them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter {
    pub(crate) kind: Kind,
    pub(crate) parameters: Parameters,
}

impl Filter {
    /// `FlateDecode` with no predictor.
    pub const FLATE: Self = Self::of(Kind::Flate);
    /// `LZWDecode` with no predictor, and `EarlyChange` 1.
    pub const LZW: Self = Self::of(Kind::Lzw);
    /// `ASCII85Decode`.
    pub const ASCII85: Self = Self::of(Kind::Ascii85);
    /// `ASCIIHexDecode`.
    pub const ASCII_HEX: Self = Self::of(Kind::AsciiHex);
    /// `RunLengthDecode`.
    pub const RUN_LENGTH: Self = Self::of(Kind::RunLength);
    /// `Crypt` with the `Identity` crypt filter, which changes nothing.
    pub const CRYPT: Self = Self::of(Kind::Crypt);
    /// `DCTDecode`, an image codec at which a chain stops.
    pub const DCT: Self = Self::of(Kind::Dct);
    /// `JPXDecode`, an image codec at which a chain stops.
    pub const JPX: Self = Self::of(Kind::Jpx);
    /// `JBIG2Decode`, an image codec at which a chain stops.
    pub const JBIG2: Self = Self::of(Kind::Jbig2);
    /// `CCITTFaxDecode`, an image codec at which a chain stops.
    pub const CCITT: Self = Self::of(Kind::Ccitt);
    /// A stage that the host [supplies](crate::outside). It takes Flate's predictor parameters. Its
    /// name is `Outside`, which [`named`](Self::named) does not know.
    pub const OUTSIDE: Self = Self::of(Kind::Outside);

    /// The keys of `/DecodeParms` that [`with`](Self::with) takes note of.
    pub const PARAMETERS: &[&str] =
        &["Predictor", "Colors", "BitsPerComponent", "Columns", "EarlyChange"];

    const fn of(kind: Kind) -> Self {
        Self { kind, parameters: DEFAULTS }
    }

    /// The filter with this full or abbreviated name, without the slash, and default parameters.
    /// `Crypt` means the `Identity` crypt filter, which changes nothing.
    pub fn named(name: &[u8]) -> Result<Self, Error> {
        let kind = Kind::named(name).ok_or(Cause::UnknownFilter)?;
        Ok(Self::of(kind))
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
