//! `ASCIIHexDecode` (ISO 32000-1, 7.4.2).

use crate::Cause;
use crate::bytes::{is_white_space, skip_white_space};
use crate::contract::{Call, Flow, Stepped};

const NO_DIGIT: u8 = 16;

/// The value of each byte as a digit.
static DIGITS: [u8; 256] = {
    let mut digits = [NO_DIGIT; 256];
    let mut byte = 0;
    while byte < 256 {
        if let Some(digit) = (byte as u8 as char).to_digit(16) {
            digits[byte] = digit as u8;
        }
        byte += 1;
    }
    digits
};

#[derive(Clone, Copy, Default)]
pub(crate) struct AsciiHex {
    /// The first digit of a pair.
    high: Option<u8>,
}

impl AsciiHex {
    pub(crate) fn step(&mut self, call: &mut Call, buffer: &mut [u8]) -> Stepped {
        for place in buffer.iter_mut().take(call.room) {
            *place = match self.read_pair(&mut call.input) {
                Pair::Whole(byte) => byte,
                Pair::BadDigit => return Err(Cause::BadDigit),
                Pair::OutOfInput if !call.last => return Ok(Flow::NeedsInput),
                Pair::OutOfInput | Pair::EndMarker => {
                    // A last digit alone is followed by an implied zero.
                    if let Some(high) = self.high {
                        *place = high << 4;
                        call.output.end += 1;
                    }
                    return Ok(Flow::Done);
                }
            };
            call.output.end += 1;
        }
        Ok(Flow::Paused)
    }

    #[inline(always)]
    fn read_pair(&mut self, input: &mut &[u8]) -> Pair {
        let digit = |byte: u8| DIGITS[usize::from(byte)];
        // Most pairs are two digits side by side.
        if let (None, &[high, low, ref rest @ ..]) = (self.high, *input)
            && digit(high) | digit(low) < NO_DIGIT
        {
            *input = rest;
            return Pair::Whole(digit(high) << 4 | digit(low));
        }
        while let Some(&byte) = input.split_off_first() {
            if digit(byte) != NO_DIGIT {
                match self.high.take() {
                    Some(high) => return Pair::Whole(high << 4 | digit(byte)),
                    None => self.high = Some(digit(byte)),
                }
            } else if is_white_space(byte) {
                *input = skip_white_space(input);
            } else {
                return if byte == b'>' { Pair::EndMarker } else { Pair::BadDigit };
            }
        }
        Pair::OutOfInput
    }
}

/// What came of reading a pair of digits.
enum Pair {
    Whole(u8),
    EndMarker,
    BadDigit,
    OutOfInput,
}
