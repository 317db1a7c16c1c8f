//! `ASCIIHexDecode` (ISO 32000-1, 7.4.2).

use crate::Cause;
use crate::stage::{Call, Flow, Stepped, is_white_space, skip_white_space};

/// The value of each digit, and 16 for any other byte.
static DIGITS: [u8; 256] = {
    let (mut digits, mut byte) = ([16; 256], 0);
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
        let mut input = call.input;
        let mut result = Ok(Flow::Paused);
        let digit = |byte: u8| DIGITS[usize::from(byte)];
        'bytes: for place in buffer.iter_mut().take(call.room) {
            *place = loop {
                (result, input) = match (self.high, input) {
                    (None, &[a, b, ref rest @ ..]) if digit(a) | digit(b) < 16 => {
                        input = rest;
                        break digit(a) << 4 | digit(b);
                    }
                    (_, &[byte, ref rest @ ..]) if is_white_space(byte) => {
                        input = skip_white_space(rest);
                        continue;
                    }
                    (high, &[byte, ref rest @ ..]) if digit(byte) < 16 => {
                        (input, self.high) = (rest, high.xor(Some(digit(byte))));
                        let Some(high) = high else { continue };
                        break high << 4 | digit(byte);
                    }
                    (_, [b'>', rest @ ..]) => (Ok(Flow::Done), rest),
                    (_, [_, rest @ ..]) => (Err(Cause::BadDigit), rest),
                    (_, []) => (call.starved(Ok(Flow::Done)), input),
                };
                // A last digit alone is followed by an implied zero.
                if let (Some(high), Ok(Flow::Done)) = (self.high, result) {
                    (*place, call.output.end) = (high << 4, call.output.end + 1);
                }
                break 'bytes;
            };
            call.output.end += 1;
        }
        call.input = input;
        result
    }
}
