//! `ASCII85Decode` (ISO 32000-1, 7.4.3): a group of five digits in base 85 stands for four bytes.

use crate::Cause;
use crate::bytes::{front_mut, is_white_space, skip_white_space};
use crate::contract::{Call, Flow, Stepped};

const GROUP: usize = 5;
const FIRST_DIGIT: u8 = b'!';
const LAST_DIGIT: u8 = b'u';

/// The value of each digit. Any other byte makes its group overflow.
static DIGITS: [u64; 256] = {
    let mut digits = [1 << 32; 256];
    let mut byte = FIRST_DIGIT;
    while byte <= LAST_DIGIT {
        digits[byte as usize] = (byte - FIRST_DIGIT) as u64;
        byte += 1;
    }
    digits
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    /// In the first group, which may yet turn out to be PostScript's opening `<~`.
    #[default]
    Start,
    Groups,
    /// After the `~` of the end marker.
    Ending,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Ascii85 {
    phase: Phase,
    /// The group so far.
    value: u64,
    digits: usize,
}

impl Ascii85 {
    const BETWEEN_GROUPS: Self = Self { phase: Phase::Groups, value: 0, digits: 0 };

    pub(crate) fn step(&mut self, call: &mut Call, buffer: &mut [u8]) -> Stepped {
        let places = buffer.as_chunks_mut::<4>().0;
        let stop = places.len().min(call.room.div_ceil(4));
        let mut free = front_mut(places, stop);
        loop {
            if self.digits == 0 && self.phase == Phase::Groups {
                let count = plain_groups(call.input.as_chunks().0, free);
                free = free.get_mut(count..).ok_or_else(Cause::internal)?;
                call.take(GROUP * count);
                call.output.end += 4 * count;
            }
            let Some(place) = free.first_mut() else { return Ok(Flow::Paused) };
            let Some(byte) = call.byte() else {
                return if call.last { self.finish(call, place) } else { Ok(Flow::NeedsInput) };
            };
            match (self.phase, byte) {
                _ if is_white_space(byte) => call.input = skip_white_space(call.input),
                (Phase::Ending, b'>') => return self.finish(call, place),
                (Phase::Ending, _) => return Err(Cause::BadDigit),
                (Phase::Start, b'~') if self.is_only(b'<') => *self = Self::BETWEEN_GROUPS,
                (_, b'~') => self.phase = Phase::Ending,
                // `z` is a whole group of zeros.
                (_, b'z') if self.digits == 0 => self.digits = GROUP,
                (_, FIRST_DIGIT..=LAST_DIGIT) => self.push(byte),
                _ => return Err(Cause::BadDigit),
            }
            if self.digits == GROUP {
                *place = self.bytes()?;
                *self = Self::BETWEEN_GROUPS;
                free = free.get_mut(1..).ok_or_else(Cause::internal)?;
                call.output.end += 4;
            }
        }
    }

    fn is_only(self, digit: u8) -> bool {
        self.digits == 1 && self.value == DIGITS[usize::from(digit)]
    }

    fn push(&mut self, digit: u8) {
        self.value = self.value * 85 + DIGITS[usize::from(digit)];
        self.digits += 1;
    }

    fn bytes(self) -> Result<[u8; 4], Cause> {
        u32::try_from(self.value).map(u32::to_be_bytes).map_err(|_| Cause::BadDigit)
    }

    /// A last group of n digits is padded with the highest digit, and stands for n − 1 bytes.
    fn finish(mut self, call: &mut Call, place: &mut [u8; 4]) -> Stepped {
        let length = match self.digits {
            0 => return Ok(Flow::Done),
            1 => return Err(Cause::Truncated),
            digits => digits - 1,
        };
        while self.digits < GROUP {
            self.push(LAST_DIGIT);
        }
        *place = self.bytes()?;
        call.output.end += length;
        Ok(Flow::Done)
    }
}

/// Decodes groups for as long as they are five plain digits, and says how many.
fn plain_groups(input: &[[u8; GROUP]], output: &mut [[u8; 4]]) -> usize {
    let mut count = 0;
    for (group, place) in input.iter().zip(output) {
        let value = group.iter().fold(0, |value, &byte| value * 85 + DIGITS[usize::from(byte)]);
        let Ok(value) = u32::try_from(value) else { break };
        *place = value.to_be_bytes();
        count += 1;
    }
    count
}
