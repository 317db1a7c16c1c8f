//! The codes of ITU-T T.4. Each function reads from the top of `bits`, and gives the code's length.

use std::sync::OnceLock;

pub(super) const LONGEST_CODE: u32 = 13;

/// Tables 2 and 3: the codes for white runs of 0 to 63, and then of 64, 128 and so on to 1,728.
const WHITE: &str = "\
    00110101 000111 0111 1000 1011 1100 1110 1111 10011 10100 00111 01000 001000 000011 110100 \
    110101 101010 101011 0100111 0001100 0001000 0010111 0000011 0000100 0101000 0101011 0010011 \
    0100100 0011000 00000010 00000011 00011010 00011011 00010010 00010011 00010100 00010101 \
    00010110 00010111 00101000 00101001 00101010 00101011 00101100 00101101 00000100 00000101 \
    00001010 00001011 01010010 01010011 01010100 01010101 00100100 00100101 01011000 01011001 \
    01011010 01011011 01001010 01001011 00110010 00110011 00110100 11011 10010 010111 0110111 \
    00110110 00110111 01100100 01100101 01101000 01100111 011001100 011001101 011010010 \
    011010011 011010100 011010101 011010110 011010111 011011000 011011001 011011010 011011011 \
    010011000 010011001 010011010 011000 010011011";

/// The same for black runs.
const BLACK: &str = "\
    0000110111 010 11 10 011 0011 0010 00011 000101 000100 0000100 0000101 0000111 00000100 \
    00000111 000011000 0000010111 0000011000 0000001000 00001100111 00001101000 00001101100 \
    00000110111 00000101000 00000010111 00000011000 000011001010 000011001011 000011001100 \
    000011001101 000001101000 000001101001 000001101010 000001101011 000011010010 000011010011 \
    000011010100 000011010101 000011010110 000011010111 000001101100 000001101101 000011011010 \
    000011011011 000001010100 000001010101 000001010110 000001010111 000001100100 000001100101 \
    000001010010 000001010011 000000100100 000000110111 000000111000 000000100111 000000101000 \
    000001011000 000001011001 000000101011 000000101100 000001011010 000001100110 000001100111 \
    0000001111 000011001000 000011001001 000001011011 000000110011 000000110100 000000110101 \
    0000001101100 0000001101101 0000001001010 0000001001011 0000001001100 0000001001101 \
    0000001110010 0000001110011 0000001110100 0000001110101 0000001110110 0000001110111 \
    0000001010010 0000001010011 0000001010100 0000001010101 0000001011010 0000001011011 \
    0000001100100 0000001100101";

/// The codes for runs of either colour of 1,792, 1,856 and so on to 2,560.
const LONG: &str = "\
    00000001000 00000001100 00000001101 000000010010 000000010011 000000010100 000000010101 \
    000000010110 000000010111 000000011100 000000011101 000000011110 000000011111";

/// For each value of the next bits, a run times 16 plus its code's length, or 0 for no code.
type Table = [u16; 1 << LONGEST_CODE];

/// They are built at first use, since they would add 32 KiB to every program.
static RUNS: [OnceLock<Table>; 2] = [OnceLock::new(), OnceLock::new()];

fn table(codes: &str) -> Table {
    let mut table = [0; 1 << LONGEST_CODE];
    add(&mut table, codes, 0);
    add(&mut table, LONG, 1792);
    table
}

/// Enters a list of codes, of which the first stands for a run of `pixels`.
fn add(table: &mut Table, codes: &str, mut pixels: u16) {
    for digits in codes.split(' ') {
        let code = digits.bytes().fold(0, |code, digit| code * 2 + usize::from(digit - b'0'));
        let spare = LONGEST_CODE as usize - digits.len();
        let entries = &mut table[code << spare..(code + 1) << spare];
        assert!(entries.iter().all(|&entry| entry == 0), "one code is the start of another");
        entries.fill(pixels * 16 + digits.len() as u16);
        pixels += if pixels < 64 { 1 } else { 64 };
    }
}

/// The pixels of a run.
pub(super) fn run(bits: u64, is_black: bool) -> Option<(i64, u32)> {
    let codes = if is_black { BLACK } else { WHITE };
    let entry = RUNS[usize::from(is_black)].get_or_init(|| table(codes))
        [(bits >> (64 - LONGEST_CODE)) as usize];
    if entry == 0 { None } else { Some(((entry / 16).into(), (entry % 16).into())) }
}

/// How the next change of colour lies against the row above.
#[derive(Clone, Copy)]
pub(super) enum Mode {
    /// The next run above ends before it.
    Pass,
    /// Two run lengths follow.
    Horizontal,
    /// It is this far right of the change above.
    Vertical(i64),
}

/// Table 4. The extension for uncompressed data counts as no code: PDF's decoders lack it.
pub(super) fn mode(bits: u64) -> Option<(Mode, u32)> {
    Some(match bits >> 57 {
        0b100_0000.. => (Mode::Vertical(0), 1),
        0b011_0000.. => (Mode::Vertical(1), 3),
        0b010_0000.. => (Mode::Vertical(-1), 3),
        0b001_0000.. => (Mode::Horizontal, 3),
        0b000_1000.. => (Mode::Pass, 4),
        0b000_0110.. => (Mode::Vertical(2), 6),
        0b000_0100.. => (Mode::Vertical(-2), 6),
        0b000_0011 => (Mode::Vertical(3), 7),
        0b000_0010 => (Mode::Vertical(-3), 7),
        _ => return None,
    })
}
