//! The price of each kind of work in the filters. The figures are those in `docs/filters.md`.

mod common;

use common::plan;
use pdfbound::{Budget, Decoder, Mode, Workspace};
use pdfbound_fixtures::deflate::{Writer, zlib_run};
use pdfbound_fixtures::{encode, slow};
use pdfbound_testkit::is_miniz;
use pdfbound_testkit::run::{Cuts, decode, unlimited};

fn work(chain: &str, raw: &[u8]) -> u64 {
    let budget = unlimited();
    decode(&plan(chain, Mode::Lenient), raw, &budget, &Cuts::whole()).result.unwrap();
    budget.work()
}

#[test]
fn work_that_yields_nothing_is_priced() {
    assert_eq!([work("", b""), work("AHx", b""), work("AHx AHx", b"")], [128, 256, 384]);
    assert_eq!(work("AHx", &[b' '; 1000]), 256 + 1000);
    assert_eq!(work("Fl,Predictor=2,Columns=8000", b""), 384 + 1000);
    let clears = [0x80, 0x40, 0x20, 0x10, 0x08, 0x04, 0x02, 0x01, 0x00];
    assert_eq!(work("LZW", &clears.repeat(2)) - work("LZW", &clears), 9 + 8 * 16);
    let named = |length: usize| {
        [&[0x1f, 0x8b, 8, 8, 0, 0, 0, 0, 0, 3], &vec![b'n'; length][..], &[0, 3, 0], &[0; 8]]
            .concat()
    };
    assert_eq!(work("Fl", &named(101)) - work("Fl", &named(1)), 100 * 9);
}

#[test]
fn blocks_and_their_tables_are_priced() {
    let empty_blocks = |count: usize| {
        [&[0x78, 0x9c], &[0, 0, 0, 0xff, 0xff].repeat(count)[..], &[3, 0, 0, 0, 0, 1]].concat()
    };
    let per_block = (work("Fl", &empty_blocks(101)) - work("Fl", &empty_blocks(1))) / 100;
    assert_eq!(per_block, 5 + if is_miniz() { 6936 } else { 24 });
    let mut writer = Writer::default();
    let literals = [[9].repeat(256), vec![1]].concat();
    writer.dynamic_header(true, &literals, &[0]);
    writer.bits(0, 1);
    assert!(work("Fl", &writer.bytes) > 512 + 257 * 20);
}

#[test]
fn a_block_with_many_matches_pays_for_joining_them() {
    let of_blocks = |count: usize| {
        let mut writer = Writer::default();
        (0..count).for_each(|_| slow::long_looking_block(&mut writer));
        writer.bits(0b011, 3 + 7);
        work("Fl", &writer.bytes) - writer.bytes.len() as u64
    };
    let tables = 512 + (266 + 2) * 4 + (10 + 2) * 20;
    assert_eq!(of_blocks(2) - of_blocks(1), if is_miniz() { 6936 } else { 24 + tables + 4096 });
}

#[test]
fn a_row_is_priced_and_so_are_its_bytes_if_each_waits_for_the_last() {
    let per_row = |parameters: &str, row: &[u8]| {
        let raw = encode::zlib(&row.repeat(100));
        (work(&format!("Fl,{parameters}"), &raw) - work("Fl", &raw) - 128) / 100
    };
    for (length, up, serial) in [(1, 6, 54), (5, 6, 78), (40, 24, 208)] {
        let png = |tag: u8| {
            per_row(
                &format!("Predictor=15,Columns={length}"),
                &[vec![tag], vec![0; length]].concat(),
            )
        };
        assert_eq!([0, 1, 2, 3, 4].map(png), [24, serial, up, serial, serial]);
    }
    for bits in [1, 2, 4, 8, 16] {
        let parameters = format!("Predictor=2,BitsPerComponent={bits},Columns={}", 320 / bits);
        assert_eq!(per_row(&parameters, &[0; 40]), 208);
    }
}

#[test]
fn honest_images_as_large_as_the_default_limit_pass() {
    let pass = |chain: &str, raw: &[u8], streams: u64| {
        let (budget, mut workspace) = (Budget::default(), Workspace::new());
        for _ in 0..streams {
            let mut decoder = Decoder::new(&plan(chain, Mode::Strict), &mut workspace).unwrap();
            decoder.count(&budget, raw, true).unwrap();
        }
        budget.decoded_bytes() >> 20
    };
    // A4 at 300 dots an inch.
    let scan = zlib_run(b"", 0, 310 * 3508);
    assert_eq!(pass("Fl,Predictor=2,BitsPerComponent=1,Columns=2480", &scan, 110), 114);
    // Every row is Paeth's, and none is compressed.
    let photograph = miniz_oxide::deflate::compress_to_vec_zlib(&vec![4; 1537 * 512], 0);
    assert_eq!(pass("Fl,Predictor=15,Colors=3,Columns=512", &photograph, 170), 127);
}
