//! Which bytes are pixels, and what an image costs.

use crate::{check_with, drawing, refusal, uploaded};
use pdfbound::{Outcome, Settings};
use pdfbound_document::CheckReport;
use pdfbound_fixtures::deflate::zlib_run;
use pdfbound_fixtures::encode::{self, Shape};
use pdfbound_fixtures::sketch::{self, Sketch, grey};
use pdfbound_fixtures::{Random, drawn};

const SIDE: usize = 1000;
const PIXELS: usize = SIDE * SIDE;

/// The reports of a plain check and of an upload, under a limit of half an image.
fn both(file: &[u8]) -> [CheckReport; 2] {
    let settings = Settings::builder().max_decoded(PIXELS as u64 / 2).build().unwrap();
    [false, true].map(|upload| check_with(file, settings, upload))
}

fn with_image(entries: &str, raw: &[u8]) -> Vec<u8> {
    let mut sketch = Sketch::default();
    let image = sketch.raw_stream(entries, raw);
    sketch.drawing(&format!("/XObject<</I {image}>>"), "/I Do")
}

#[test]
fn data_up_to_the_declared_size_is_pixels_whatever_its_filter() {
    let blank = vec![0; PIXELS];
    let shape = Shape { colors: 1, bits: 8, columns: SIDE };
    let predicted = format!("/Fl/DecodeParms<</Predictor 15/Columns {SIDE}>>");
    let codings = [
        ("/Fl", encode::zlib(&blank)),
        ("/LZW", encode::lzw(&blank, true)),
        ("/RL", [0x9d, 0].repeat(PIXELS / 100)),
        ("[/A85/Fl]", encode::ascii85(&encode::zlib(&blank))),
        ("[/Fl/Fl]", encode::zlib(&encode::zlib(&blank))),
        (&predicted, encode::zlib(&encode::png(&blank, shape, |_| 4))),
    ];
    for (filter, raw) in codings {
        for report in both(&with_image(&format!("{}/Filter{filter}", grey(SIDE, SIDE)), &raw)) {
            assert_eq!(
                (report.error(), report.streams[0].bytes),
                (None, PIXELS as u64),
                "{filter}"
            );
            assert!(report.decoded_bytes < 2000, "{filter}: {}", report.decoded_bytes);
        }
    }
}

#[test]
fn data_past_the_declared_size_is_decoded_bytes() {
    let raw = zlib_run(b"", 0, PIXELS as u64);
    for report in both(&with_image(&(grey(SIDE, SIDE / 3) + "/Filter/Fl"), &raw)) {
        assert_eq!(report.outcome(), Outcome::DecodedSizeLimit);
    }
}

#[test]
fn a_stream_that_is_used_as_anything_else_has_no_pixels() {
    // Object 5 is labelled as an image, and object 6 is a dictionary that names it.
    let file = |entries: &str| {
        let mut sketch = Sketch::default();
        sketch.stream(&grey(SIDE, SIDE), vec![b' '; PIXELS]);
        sketch.member("<</FontFile2 5 0 R>>");
        let content = sketch.stream("", "/I Do");
        sketch.with_pages(&format!("/Contents {content}{entries}"), 1)
    };
    let as_image =
        ["", "/Thumb 5 0 R", "/Resources<</XObject<</I 5 0 R>>>>", "/Resources<</XObject 6 0 R>>"];
    for entries in as_image {
        assert_eq!(both(&file(entries)).map(|report| report.error()), [None, None], "{entries}");
    }
    let as_more = [
        "/Contents[5 0 R]",
        "/Resources<</XObject<</I 5 0 R>>>>/Annots[<</AP<</N 5 0 R>>>>]",
        "/Resources<</Font<</F<</ToUnicode 5 0 R>>>>>>",
        "/Resources<</XObject 6 0 R/Font<</F<</FontDescriptor 6 0 R>>>>>>",
        "/Annots[<</FS<</EF<</F 5 0 R>>>>>>]",
    ];
    let named_as_a_table = file("/Resources<</Font<</XObject<</FontDescriptor 6 0 R>>>>>>");
    assert_eq!(both(&named_as_a_table)[1].outcome(), Outcome::DecodedSizeLimit);
    for entries in as_more {
        let outcomes = both(&file(entries)).map(|report| report.outcome());
        assert_eq!(outcomes, [Outcome::DecodedSizeLimit; 2], "{entries}");
    }
}

#[test]
fn a_predictor_is_checked_and_is_undone_only_for_a_hash() {
    let mut rows =
        encode::png(&Random(1).bytes(PIXELS), Shape { colors: 1, bits: 8, columns: SIDE }, |_| 4);
    let file = |rows: &[u8]| {
        let entries =
            format!("{}/Filter/Fl/DecodeParms<</Predictor 15/Columns {SIDE}>>", grey(SIDE, SIDE));
        with_image(&entries, &encode::zlib(rows))
    };
    let run = |file: &[u8], sha256: bool| {
        let handle = pdfbound::Handle::without_deadline(1 << 20, Settings::default());
        let options = pdfbound_document::CheckOptions::default().sha256(sha256);
        let report = pdfbound_document::check(&file, &handle, b"", options);
        (report.streams[0].clone(), handle.budget().work())
    };
    let [(_, work), (hashed, more)] = [false, true].map(|sha256| run(&file(&rows), sha256));
    let hash: String = hashed.sha256.unwrap().iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(hash, pdfbound_fixtures::sha256(&Random(1).bytes(PIXELS)));
    assert!(more > work + PIXELS as u64);

    let short = file(&rows[..rows.len() - 1]);
    rows[500 * (SIDE + 1)] = 5;
    for damaged in [short, file(&rows)] {
        let [(plain, _), (hashed, _)] = [false, true].map(|sha256| run(&damaged, sha256));
        assert_eq!((plain.outcome(), &plain), (Outcome::Damaged, &hashed));
    }
}

#[test]
fn a_small_file_cannot_buy_time_with_pixels() {
    assert_eq!(
        check_with(&drawn::make("pixels-in-two-layers", 6), Settings::default(), false).outcome(),
        Outcome::WorkLimit
    );
    let raw = encode::zlib(&zlib_run(b"", 0, 8 * PIXELS as u64));
    for report in both(&with_image(&(grey(SIDE, 8 * SIDE) + "/Filter[/Fl/Fl]"), &raw)) {
        assert_eq!(report.outcome(), Outcome::DecodedSizeLimit);
    }
}

#[test]
fn every_use_of_an_image_counts_with_its_mask() {
    let mut sketch = Sketch::default();
    let mask = sketch.image(10, 10);
    let image = sketch.stream(&format!("{}/SMask {mask}", grey(3, 2)), "abcdef");
    let file = sketch.drawing(&format!("/XObject<</I {image}/M {mask}>>"), "/I Do /I Do /M Do");
    assert_eq!(drawing(&file).image_bytes, 2 * 106 + 100);
}

#[test]
fn scans_precincts_and_code_blocks_make_an_image_dearer() {
    let price = |codec: &str, data: &[u8]| {
        let file = with_image(&format!("{}/Filter/{codec}Decode", grey(256, 256)), data);
        assert_eq!(uploaded(&file).streams[0].image.unwrap().bytes, 65_536);
        drawing(&file).image_bytes
    };
    assert_eq!(price("DCT", &sketch::jpeg(256, 6)), 65_536);
    assert_eq!(price("DCT", &sketch::jpeg(256, 400)), 65_536 * 400 / 8);
    assert_eq!(price("JPX", &sketch::jpx(256, 6, 15)), 65_536);
    // Each record takes 512 bytes, and 4 for its one layer.
    assert_eq!(price("JPX", &sketch::jpx(256, 2, 15)), (64 * 64 + 1) * 516);
    assert_eq!(price("JPX", &sketch::jpx(256, 6, 3)), 2 * 32 * 32 * 516);
    assert!(refusal(&drawn::make("jpeg-scans", 4000)).contains("max_pixels"));
}

#[test]
fn a_fax_is_as_high_as_it_is_drawn_and_as_content_it_is_all_that_it_expands_to() {
    // Each bit is a blank row of 1,000 bytes.
    let entries =
        "/Subtype/Image/Width 8000/Height 10/Filter/CCF/DecodeParms<</K -1/Columns 8000>>";
    let rows = vec![0xff; 125];
    assert_eq!(drawing(&with_image(entries, &rows)).image_bytes, 10_000);
    let mut sketch = Sketch::default();
    let fax = sketch.raw_stream(entries, &rows);
    let [_, upload] = both(&sketch.with_pages(&format!("/Contents {fax}"), 1));
    assert_eq!(upload.outcome(), Outcome::DecodedSizeLimit);
    assert!(upload.decoded_bytes > PIXELS as u64);
}
