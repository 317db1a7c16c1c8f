//! A filter as text, the way that the command line and the C and JavaScript hosts spell it.

use crate::{Cause, Filter, Outcome};
use alloc::borrow::ToOwned;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

/// Why [`parse_filter`] refused its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FilterTextError {
    cause: Cause,
    message: String,
}

impl FilterTextError {
    /// `unsupported` for an unknown filter or crypt filter, and otherwise `invalid-use`.
    pub fn outcome(&self) -> Outcome {
        self.cause.outcome()
    }
}

impl fmt::Display for FilterTextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl core::error::Error for FilterTextError {}

impl From<FilterTextError> for crate::Error {
    fn from(error: FilterTextError) -> Self {
        error.cause.into()
    }
}

/// The parameters of `Crypt` and the image codecs, which the host applies.
const PASSED_ON: [&str; 10] = [
    "Type",
    "K",
    "EndOfLine",
    "EncodedByteAlign",
    "Rows",
    "EndOfBlock",
    "BlackIs1",
    "DamagedRowsBeforeError",
    "JBIG2Globals",
    "ColorTransform",
];

/// Reads `NAME[,Key=Value...]`, such as `FlateDecode,Predictor=12,Columns=4`. Names may have a
/// leading slash and spaces around them. A key that no PDF filter has is an error, since a
/// misspelt one would silently give other bytes.
pub fn parse_filter(text: &str) -> Result<Filter, FilterTextError> {
    let fail = |cause: Cause, message: String| FilterTextError { cause, message };
    let misuse = |message: String| fail(Cause::InvalidArgument, message);
    let mut parts = text.split(',');
    let name = bare(parts.next().unwrap_or_default());
    if name.is_empty() || name.contains(|c: char| c == '=' || c == ';' || c.is_whitespace()) {
        return Err(misuse(format!("{text:?} is not one filter; write NAME[,Key=Value...]")));
    }
    let mut filter = Filter::named(name.as_bytes()).map_err(|error| {
        let brotli = if cfg!(feature = "brotli") { "BrotliDecode, " } else { "" };
        let known = format!(
            "FlateDecode, LZWDecode, {brotli}ASCII85Decode, ASCIIHexDecode or RunLengthDecode"
        );
        fail(error.cause(), format!("the filter {name:?} is unknown; use {known} (case matters)"))
    })?;
    let mut given = Vec::new();
    for part in parts.filter(|part| !part.trim().is_empty()) {
        let Some((key, value)) = part.split_once('=').map(|(key, value)| (bare(key), bare(value)))
        else {
            return Err(misuse(format!("{part:?} is not Key=Value; give each filter by itself")));
        };
        if Filter::PARAMETERS.contains(&key) {
            if given.contains(&key) {
                return Err(misuse(format!("{key} is given twice")));
            }
            given.push(key);
            let number = value
                .parse()
                .map_err(|_| misuse(format!("{key} takes an integer, not {value:?}")))?;
            filter = filter.with(key.as_bytes(), number);
        } else if key == "Name" && filter.name() == "Crypt" {
            if value != "Identity" {
                return Err(fail(
                    Cause::UnknownFilter,
                    "the data is encrypted; decrypt it first".to_owned(),
                ));
            }
        } else if !PASSED_ON.contains(&key) {
            let known = Filter::PARAMETERS.join(", ");
            return Err(misuse(format!("the parameter {key:?} is unknown; the keys are {known}")));
        }
    }
    Ok(filter)
}

fn bare(name: &str) -> &str {
    name.trim().trim_start_matches('/')
}
