//! What the scanner counts, and where it ends an image.

use crate::properties::{Scanned, scan};
use crate::{JPEG, PIXELS, image, sound_images, stored};
use pdfbound::{Budget, Cause};
use pdfbound_document::Value;
use pdfbound_document::content::{Ending, InlineImage};
use pdfbound_fixtures::deflate::zlib_run;

fn scanned(content: &[u8]) -> Scanned {
    let whole = scan(content, usize::MAX, &Budget::default()).unwrap();
    assert_eq!(scan(content, 1 + content.len() / 5000, &Budget::default()).unwrap(), whole);
    whole
}

fn operators(scanned: &Scanned) -> String {
    let names = scanned.operations.iter().map(|(name, _)| name.escape_ascii().to_string());
    names.collect::<Vec<String>>().join(" ")
}

/// Scans `image` in a page, and checks that exactly it is taken out.
fn in_page(image: &[u8]) -> InlineImage {
    let mut scanned = scanned(&[b"q ", image, b" Q (World) Tj"].concat());
    assert_eq!(operators(&scanned), "q Q Tj", "{}", image.escape_ascii());
    assert_eq!(scanned.images.len(), 1);
    assert_eq!(scanned.images[0].range, 2..2 + image.len() as u64);
    scanned.images.remove(0)
}

#[test]
fn operands_are_counted() {
    let scanned = scanned(b"1 2m[(a\\))-3<41>]TJ %c\n/P<</K[[1 0 R]]/B true>>BDC 7");
    assert_eq!(operators(&scanned), "m TJ BDC ");
    let counts = scanned.operations.iter().map(|(_, found)| {
        [found.end, found.operands, found.items, found.containers, found.bytes, found.depth]
    });
    let expected =
        [[4, 2, 0, 0, 1, 0], [19, 1, 3, 1, 11, 1], [50, 2, 8, 3, 10, 3], [52, 1, 0, 0, 0, 0]];
    assert_eq!(counts.collect::<Vec<[u64; 6]>>(), expected);
}

#[test]
fn only_the_operator_starts_an_image() {
    let hidden =
        "(BI /W 1 ID (x) \\) EI)Tj %BI /W 1 ID\n<BI /W 1 ID>Tj /BI /W 1 ID ABI BI 1 w BI /W 1 Q";
    let scanned = scanned(hidden.as_bytes());
    assert_eq!((operators(&scanned).as_str(), scanned.images.len()), ("Tj Tj ID ABI w Q", 0));
}

#[test]
fn an_image_ends_where_it_says() {
    for (entries, data) in sound_images() {
        let expected = match entries {
            _ if entries.contains("/L 25") => Ending::Length,
            _ if entries.starts_with("/W") => Ending::Size,
            _ => Ending::Filter,
        };
        for separator in [" ", "\r\n"] {
            let head = format!("BI {entries} ID{separator}");
            let found = in_page(&[head.as_bytes(), &data, b"\nEI"].concat());
            let start = 2 + head.len() as u64;
            let range = start..start + data.len() as u64;
            assert_eq!((found.ending, found.data), (expected, range), "{entries}");
        }
    }
}

#[test]
fn white_space_is_optional() {
    assert_eq!(in_page(b"BI/W 8/H 1/IM trueID \x80EI").ending, Ending::Size);
    let scanned = scanned(b"BI /W 1/H 1/BPC 8/CS/G ID \x80 EI/P BMC EMC");
    assert_eq!(operators(&scanned), "BMC EMC");
}

#[test]
fn a_wrong_claim_does_not_hide_the_page() {
    let noise = b"\x7fabcdefgh EI \x81\x82EI zz\x83";
    for entries in ["/W 5/H 1", "/W 30/H 1", "/W 99999/H 99999", "/L 3", "/L 900", "/F/Fl", "/F/RL"]
    {
        assert_eq!(in_page(&image(entries, noise)).ending, Ending::Search, "{entries}");
    }
    // The `EI` in the data, and that of a later image, are where the false lengths point.
    assert_eq!(in_page(&image("/L 8/F/Fl", &stored(PIXELS))).ending, Ending::Filter);
    assert_eq!(in_page(&image("/L 1/W 25/H 1", PIXELS)).ending, Ending::Size);
    let rest = [b" (Hello) Tj ", &image("/W 1/H 1", b"x")[..]].concat();
    let first = image(&format!("/W 1/H 1/L {}", 1 + 3 + rest.len() - 3), b"x");
    assert_eq!(operators(&scanned(&[first, rest].concat())), "Tj");
    let cut = image("/F/DCT", &[&JPEG[..20], b"abcde\xff\xda\0\x02\x80"].concat());
    let two = [&cut[..], b" (Hello) Tj ", &image("/F/DCT", JPEG)].concat();
    assert_eq!(operators(&scanned(&two)), "Tj");
}

#[test]
fn content_that_may_be_lost_is_reported() {
    let ending = |content: &[u8]| scanned(content).images[0].ending;
    assert_eq!(ending(b"BI /W 9/H 9 ID abc"), Ending::Missing);
    let page = |len: usize| [image("/L 9999999", b"x"), b" q Q".repeat(len / 4)].concat();
    assert_eq!(ending(&page(1_000_000)), Ending::Search);
    assert_eq!(ending(&page(1_100_000)), Ending::Missing);
    assert_eq!(ending(&[&page(1_100_000)[..], b" EI Q"].concat()), Ending::LateSearch);
    assert_eq!(in_page(&image("/W 3000/H 1000", &PIXELS.repeat(120_000))).ending, Ending::Size);
}

#[test]
fn the_dictionary_keeps_what_bears_on_the_size() {
    let padding = "/X[1(2)]".repeat(5000);
    let found = in_page(&image(&format!("{padding}/W 001/D[0 1]/H 1.0/CS[/I/G 0<00>]"), b"x"));
    let name = |name: &str| Value::Name(name.into());
    let space = vec![name("I"), name("G"), Value::Integer(0), Value::String(Vec::new())];
    let entries = [("W", Value::Integer(1)), ("H", Value::Real(1.0)), ("CS", Value::Array(space))];
    assert_eq!(found.dictionary, Value::Dictionary(entries.map(|(k, v)| (k.into(), v)).into()));
}

#[test]
fn finding_an_end_is_charged() {
    let content = image("/F/Fl", &zlib_run(b"", 0, 2 << 20));
    assert_eq!(scan(&content, 100, &Budget::new(1 << 20)), Err(Cause::DecodedSizeLimit));
}
