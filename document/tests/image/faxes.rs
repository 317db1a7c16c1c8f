//! Counting the rows of a fax. The codes come from the `fax` crate.

use crate::properties::{dictionary, measure};
use crate::{LIMIT, size};
use fax::maps::{EOL, black, white};
use fax::{BitWriter, Bits, Color, VecWriter, encoder::Encoder};
use pdfbound::Cause;
use pdfbound_document::Value::{self, Boolean, Integer};
use pdfbound_fixtures::Random;
use std::convert::Infallible;

const FAX: &str = "CCITTFaxDecode";

/// The bits that an encoder writes.
#[derive(Default)]
struct Written(Vec<bool>);

impl Written {
    fn add(&mut self, bits: Bits) {
        self.0.extend((0..bits.len).rev().map(|bit| bits.data >> bit & 1 == 1));
    }

    /// Adds zeros until `after` more bits would end a byte.
    fn fill(&mut self, after: usize) {
        self.0.resize((self.0.len() + after).next_multiple_of(8) - after, false);
    }

    fn bytes(mut self) -> Vec<u8> {
        self.fill(0);
        let byte = |bits: &[bool]| bits.iter().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
        self.0.chunks(8).map(byte).collect()
    }
}

impl BitWriter for &mut Written {
    type Error = Infallible;

    fn write(&mut self, bits: Bits) -> Result<(), Infallible> {
        self.add(bits);
        Ok(())
    }
}

/// Rows of runs of every scale, each often like the row above.
fn picture(random: &mut Random, columns: u16) -> Vec<Vec<Color>> {
    let mut row = vec![Color::White; columns.into()];
    let mut next = |random: &mut Random| {
        for _ in 0..random.below(6) {
            let start = random.below(columns.into()) as usize;
            let scale = 1 << random.below(13);
            let end = row.len().min(start + random.below(scale) as usize);
            row[start..end].fill([Color::White, Color::Black][random.below(2) as usize]);
        }
        row.rotate_left(random.below(4) as usize % usize::from(columns));
        row.clone()
    };
    (0..1 + random.below(40)).map(|_| next(random)).collect()
}

fn one_dimensional(row: &[Color], out: &mut Written) {
    if row[0] == Color::Black {
        out.add(white::encode(0).unwrap());
    }
    for run in row.chunk_by(|a, b| a == b) {
        let encode = if run[0] == Color::White { white::encode } else { black::encode };
        let mut left = run.len() as u16;
        while left >= 64 {
            let part = (left / 64 * 64).min(2560);
            out.add(encode(part).unwrap());
            left -= part;
        }
        out.add(encode(left).unwrap());
    }
}

fn two_dimensional(above: &[Color], row: &[Color], out: &mut Written) {
    let encode = |rows: &[&[Color]]| {
        let mut written = Written::default();
        let mut encoder = Encoder::new(&mut written);
        for row in rows {
            encoder.encode_line(row.iter().copied(), row.len() as u16).unwrap();
        }
        written.0
    };
    out.0.extend(&encode(&[above, row])[encode(&[above]).len()..]);
}

#[test]
fn rows_are_counted_in_every_layout() {
    let mut random = Random(3);
    for round in 0..720 {
        let k = round % 3 - 1;
        let [aligned, has_line_ends, has_block_end] = [3, 6, 12].map(|bit| round / bit % 2 == 1);
        let has_line_ends = has_line_ends && k >= 0;
        let columns = 1 + random.below([20, 5000][round as usize / 24 % 2]) as u16;
        let rows = picture(&mut random, columns);
        let (mut out, mut above) = (Written::default(), &vec![Color::White; columns.into()]);
        for (index, row) in rows.iter().enumerate() {
            if aligned {
                out.fill(if has_line_ends { 12 } else { 0 });
            }
            if has_line_ends {
                out.add(EOL);
            }
            let is_flat = k == 0 || (k > 0 && index % 4 == 0);
            if k > 0 {
                out.0.push(is_flat);
            }
            match is_flat {
                true => one_dimensional(row, &mut out),
                false => two_dimensional(above, row, &mut out),
            }
            above = row;
        }
        if aligned && !has_line_ends {
            out.fill(0);
        }
        for _ in 0..i32::from(has_block_end) * if k < 0 { 2 } else { 6 } {
            out.add(EOL);
            out.0.extend((k > 0).then_some(true));
        }
        let junk: &[u8] = if has_block_end { b"\r\n\xff\xff" } else { b"" };
        let parameters = dictionary([
            ("K", Integer(k)),
            ("Columns", Integer(columns.into())),
            ("EncodedByteAlign", Boolean(aligned)),
        ]);
        let (width, height) = (u64::from(columns), rows.len() as u64);
        let found = size(FAX, &parameters, &[&out.bytes(), junk].concat());
        assert_eq!(found, Ok([width, height, width.div_ceil(8) * height]), "round {round}");
    }
}

fn group_4(columns: i64, rows: i64, has_block_end: bool) -> Value {
    dictionary([
        ("K", Integer(-1)),
        ("Columns", Integer(columns)),
        ("Rows", Integer(rows)),
        ("EndOfBlock", Boolean(has_block_end)),
    ])
}

#[test]
fn one_bit_makes_a_row_whatever_the_parameters_say() {
    let ones = [0xff; 7500];
    assert_eq!(size(FAX, &group_4(8, 5, true), &ones), Ok([8, 60_000, 60_000]));
    assert_eq!(size(FAX, &group_4(8, 5, false), &ones), Ok([8, 5, 5]));
    assert_eq!(size(FAX, &group_4(60_000, 0, true), &ones), Err(Cause::ImageSizeLimit));
    assert_eq!(size(FAX, &group_4(60_000, 60_000, true), b""), Err(Cause::ImageSizeLimit));
    assert_eq!(size(FAX, &group_4(1 << 30, 0, true), b""), Err(Cause::StructureLimit));
}

#[test]
fn neither_damage_nor_an_early_end_hides_rows() {
    let after = |front: &[u8], len: usize| [front, &vec![0xff; len]].concat();
    let parameters = group_4(60_000, 0, true);
    assert_eq!(size(FAX, &parameters, &after(b"\x02\x02", 7500)), Err(Cause::ImageSizeLimit));
    assert_eq!(size(FAX, &parameters, &after(b"\0\x10\x01", 40_000)), Err(Cause::ImageSizeLimit));
}

#[test]
fn a_damaged_page_is_not_refused() {
    let mut random = Random(4);
    let mut encoder = Encoder::new(VecWriter::new());
    for row in (0..170).flat_map(|_| picture(&mut random, 2480)) {
        encoder.encode_line(row.into_iter(), 2480).unwrap();
    }
    let mut data = encoder.finish().unwrap().finish();
    assert!(data.len() > 20_000);
    data[100..110].fill(0x02);
    assert!(measure(FAX, &group_4(2480, 0, true), LIMIT, &data, 1000).is_ok());
}
