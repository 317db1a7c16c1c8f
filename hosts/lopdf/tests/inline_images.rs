//! Content keeps its meaning, and loses every `BI`.

use pdfbound_fixtures::Random;
use pdfbound_lopdf::without_inline_images;

fn operations(content: &[u8]) -> String {
    format!("{:?}", lopdf::content::Content::decode_strict(content).unwrap().operations)
}

#[test]
fn strings_and_names_keep_their_meaning() {
    let content = b"% BI (\n/BIG 1 Tf /#4BI gs (BI \\) (BI) \\BI ID EI) Tj [(BIBI)] TJ";
    assert_eq!(operations(&without_inline_images(content)), operations(content));
}

#[test]
fn an_image_ends_where_its_data_does() {
    for image in [
        &b"BI /W 1 /H 1 /BPC 8 /CS /G ID ( EI"[..],
        b"BI/F/AHx/ID 1/W 1 ID 00>EI",
        b"BI /F /A85 ID ab\nEI\ncd~>\nEI",
        b"BI /F /Fl ID \x80EI \x81\x82EI",
    ] {
        let content = [b"q ", image, b" Q"].concat();
        assert_eq!(operations(&without_inline_images(&content)), operations(b"q Q"));
    }
}

#[test]
fn no_input_leaves_the_keyword_behind() {
    let pieces =
        ["B", "I", "BI", " ID ", " EI ", "(", ")", "\\", "/", "%", "\n", " ", "<", "1", "~"];
    let mut random = Random(4);
    for _ in 0..50_000 {
        let content: String =
            (0..12).map(|_| pieces[random.below(pieces.len() as u64) as usize]).collect();
        let kept = without_inline_images(content.as_bytes());
        assert!(!kept.windows(2).any(|pair| pair == b"BI"), "{content:?}");
    }
}
