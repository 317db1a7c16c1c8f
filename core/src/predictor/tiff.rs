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
        1 => packed::<1>(rows, row),
        2 => packed::<2>(rows, row),
        _ => packed::<4>(rows, row),
    }
}

/// Samples of `BITS` bits, which fill each byte from its high end. It undoes a byte at a time.
fn packed<const BITS: u32>(rows: Rows, row: &mut [u8]) {
    // Adds each sample of two bytes by itself. `high` has the top bit of each.
    let high = ((0xff / ((1 << BITS) - 1)) << (BITS - 1)) as u8;
    let add = |a: u8, b: u8| ((a & !high) + (b & !high)) ^ ((a ^ b) & high);
    let (pixel, last) = (rows.colors * BITS, row.get(rows.length().wrapping_sub(1)).copied());
    let (back, shift, mut earlier) = (pixel as usize / 8, pixel % 8, 0);
    for at in 0..row.len() {
        // The eight bits that lie one pixel to the left, as far as they are in bytes before this one.
        let later = row.get(at.wrapping_sub(back)).filter(|_| back > 0).map_or(0, |&byte| byte);
        let mut byte = add(row[at], (u16::from_be_bytes([earlier, later]) >> shift) as u8);
        // Pixels inside one byte are summed in doubling steps.
        for step in [pixel, pixel.wrapping_mul(2), pixel.wrapping_mul(4)]
            .into_iter()
            .take_while(|&step| step < 8)
        {
            byte = add(byte, byte >> step);
        }
        (row[at], earlier) = (byte, if back > 0 { later } else { byte });
    }
    // The bits that pad a row stay as they are.
    if let (Some(stored), Some(byte)) = (last, row.last_mut()) {
        *byte ^= (*byte ^ stored) & !(u8::MAX << ((rows.samples * BITS).wrapping_neg() % 8));
    }
}
