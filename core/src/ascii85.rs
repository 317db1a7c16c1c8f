//! `ASCII85Decode` (ISO 32000-1, 7.4.3): five digits in base 85 stand for four bytes.

use crate::Cause;
use crate::stage::{Call, Flow, Stepped, copy, is_white_space, skip_white_space};

#[derive(Clone, Copy, Default)]
pub(crate) struct Ascii85 {
    value: u64,
    digits: usize,
    /// Whether a group, or PostScript's opening `<~`, has been read.
    begun: bool,
    /// Whether the `~` of the end marker has been read.
    ending: bool,
}

impl Ascii85 {
    pub(crate) fn step(&mut self, call: &mut Call, buffer: &mut [u8]) -> Stepped {
        let groups = buffer.as_chunks_mut::<4>().0;
        let stop = groups.len().min(call.room.div_ceil(4));
        let mut free = &mut groups[..stop];
        loop {
            if self.digits == 0 && self.begun && !self.ending {
                let count = whole_groups(call.input.as_chunks().0, free);
                free = free.get_mut(count..).unwrap_or_default();
                call.take(5 * count);
                call.output.end += 4 * count;
            }
            let Some(place) = free.first_mut() else { return Ok(Flow::Paused) };
            let Some(byte) = call.byte() else {
                return if call.last { self.finish(call, place) } else { Ok(Flow::NeedsInput) };
            };
            match byte {
                _ if is_white_space(byte) => call.input = skip_white_space(call.input),
                b'>' if self.ending => return self.finish(call, place),
                _ if self.ending => return Err(Cause::BadDigit),
                b'~' if !self.begun && (self.digits, self.value) == (1, u64::from(b'<' - b'!')) => {
                    *self = Self { begun: true, ..Self::default() };
                }
                b'~' => self.ending = true,
                b'z' if self.digits == 0 => self.digits = 5,
                b'!'..=b'u' => {
                    self.value = self.value * 85 + u64::from(byte - b'!');
                    self.digits += 1;
                }
                _ => return Err(Cause::BadDigit),
            }
            if self.digits == 5 {
                *place = u32::try_from(self.value).map_err(|_| Cause::BadDigit)?.to_be_bytes();
                *self = Self { begun: true, ..Self::default() };
                free.split_off_first_mut();
                call.output.end += 4;
            }
        }
    }

    /// A last group of n digits stands for n − 1 bytes.
    fn finish(self, call: &mut Call, place: &mut [u8; 4]) -> Stepped {
        if self.digits == 1 {
            return Err(Cause::Truncated);
        } else if self.digits > 1 {
            let value = (self.digits..5).fold(self.value, |value, _| value * 85 + 84);
            copy(place, &u32::try_from(value).map_err(|_| Cause::BadDigit)?.to_be_bytes());
            call.output.end += self.digits - 1;
        }
        Ok(Flow::Done)
    }
}

/// Decodes groups for as long as they are five plain digits, and says how many.
fn whole_groups(input: &[[u8; 5]], output: &mut [[u8; 4]]) -> usize {
    let mut count = 0;
    for (group, place) in input.iter().zip(output) {
        let value = group.iter().fold(0, |value, &byte| value * 85 + DIGITS[usize::from(byte)]);
        let Ok(value) = u32::try_from(value) else { break };
        (*place, count) = (value.to_be_bytes(), count + 1);
    }
    count
}

/// The value of each digit. Any other byte makes its group overflow.
static DIGITS: [u64; 256] = {
    let (mut digits, mut digit) = ([1 << 32; 256], 0);
    while digit < 85 {
        digits[b'!' as usize + digit] = digit as u64;
        digit += 1;
    }
    digits
};
