//! TIFF predictor 2 (TIFF 6.0, section 14): a sample is stored as its difference from the same
//! colour of the pixel to its left.

use super::{Rows, png};

pub(super) fn undo(rows: Rows, row: &mut [u8], above: &[u8]) {
    let colors = rows.colors as usize;
    match rows.bits {
        8 => png::undo(png::SUB, colors, row, above),
        16 => {
            let samples = row.as_chunks_mut::<2>().0;
            for at in colors..samples.len() {
                let left = samples.get(at - colors).copied().unwrap_or_default();
                let sum = u16::from_be_bytes(samples[at]).wrapping_add(u16::from_be_bytes(left));
                samples[at] = sum.to_be_bytes();
            }
        }
        // Samples fill each byte from its high end. The bits that pad a row stay as they are.
        bits => {
            let (bits, mask) = (usize::from(bits), !(u8::MAX << (bits % 8)));
            let place = |sample: usize| (sample * bits / 8, (8 - bits - sample * bits % 8) % 8);
            for sample in colors..rows.samples as usize {
                let ((from, from_shift), (to, shift)) = (place(sample - colors), place(sample));
                let left = row.get(from).map_or(0, |byte| byte >> from_shift);
                let Some(byte) = row.get_mut(to) else { return };
                *byte = *byte & !(mask << shift)
                    | ((*byte >> shift).wrapping_add(left) & mask) << shift;
            }
        }
    }
}
