//! The meter for the time that a host takes to parse operations. An operation is priced first, and then
//! parsed. Prices are in nanoseconds, of whichever host is slower at the thing.
//!
//! It is apart from the budget's work, whose allowance is for decoding, and would not last an honest book.

use crate::Result;
use pdfbound::outcomes::Setting;
use pdfbound::{Cause, Error};
use pdfbound_document::content::Operation;

/// The allowance: a base, and so much for each byte of the settings' `max_decoded` and of the file. The last
/// pays for text operations that are compressed about twenty to one.
const BASE: u64 = 64 << 20;
const PER_LIMIT_BYTE: u64 = 8;
const PER_FILE_BYTE: u64 = 2048;

/// An operation that ends a line, and needs no parsing.
pub(crate) const LINE_END: u64 = 50;
/// Any other, each value in it, and each byte.
const OPERATION: u64 = 220;
const VALUE: u64 = 100;
const BYTE: u64 = 24;
/// lopdf copies a string once for each pair of parentheses in it.
const PARENTHESIS: u64 = 100;
/// It also begins a new number at each point or sign, where the scanner sees one word.
const POINT_OR_SIGN: u64 = 60;
/// `pdf` gives up at this depth, and begins again one bracket further on. This is the price of each level.
const MAX_DEPTH: u64 = 20;
const LEVEL: u64 = 80;
/// It does the same at each byte of a hexadecimal string that is no digit.
const STRAY_BYTE: u64 = 160;

/// The price of parsing `operation`, which is spelt as `text`.
pub(crate) fn price(text: &[u8], operation: &Operation) -> u64 {
    let count = |is_it: fn(&u8) -> bool| text.iter().filter(|byte| is_it(byte)).count() as u64;
    let mut price = OPERATION + VALUE * (operation.operands + operation.items);
    price += BYTE * text.len() as u64;
    if operation.depth > 1 {
        price += LEVEL * operation.containers * operation.depth.min(MAX_DEPTH);
    }
    price += PARENTHESIS * count(|&byte| byte == b'(');
    price += POINT_OR_SIGN * count(|byte| matches!(byte, b'.' | b'+' | b'-'));
    if text.contains(&b'<') {
        price += STRAY_BYTE * count(|byte| !byte.is_ascii_hexdigit() && !b"<> -.".contains(byte));
    }
    price
}

/// What is left of one document's allowance.
#[derive(Debug)]
pub(crate) struct Effort {
    left: u64,
    max_decoded: u64,
}

impl Effort {
    pub(crate) fn new(max_decoded: u64, file_size: u64) -> Self {
        let of_limit = max_decoded.saturating_mul(PER_LIMIT_BYTE).saturating_add(BASE);
        Self { left: of_limit.saturating_add(file_size.saturating_mul(PER_FILE_BYTE)), max_decoded }
    }

    pub(crate) fn spend(&mut self, price: u64) -> Result<()> {
        let limit = Error::over(Cause::WorkLimit, Setting::MaxDecoded, self.max_decoded);
        let limit = limit.saying("the text operations would take the parser too long");
        self.left = self.left.checked_sub(price).ok_or(limit)?;
        Ok(())
    }
}
