//! Inline images in an upload.

use crate::common::*;
use pdfbound::Outcome;
use pdfbound_fixtures::pdf::Pdf;
use pdfbound_fixtures::sketch::{self, Sketch};
use pdfbound_fixtures::{Random, encode};

fn image(entries: &str, data: &[u8]) -> Vec<u8> {
    [b"BI ", entries.as_bytes(), b" ID ", data, b"\nEI\n"].concat()
}

/// A page with `content`, and a form that it names `/X`.
fn drawing(content: &[u8]) -> Vec<u8> {
    let mut sketch = Sketch::default();
    let form = sketch.form("", "q Q");
    sketch.drawing(&format!("/XObject<</X {form}>>"), content)
}

#[test]
fn sound_images_pass_whatever_their_pixels() {
    let pixels = Random(9).bytes(90_000);
    for (entries, data) in [
        ("/W 300/H 300/BPC 8/CS/G", pixels.clone()),
        ("/W 100/H 300/BPC 8/CS/Named", pixels.clone()),
        ("/W 300/H 300/BPC 8/CS/G/F/Fl", encode::zlib(&pixels)),
        ("/W 300/H 300/BPC 8/CS/G/F[/A85/Fl]", encode::ascii85(&encode::zlib(&pixels))),
        ("/W 8/H 8/BPC 8/CS/G/F/DCT/Filter/DCTDecode", sketch::jpeg(8, 1)),
    ] {
        let content = [image(entries, &data), b"/X Do (BI) Tj ".to_vec()].concat().repeat(3);
        assert_eq!(uploaded(&drawing(&content)).error(), None, "{entries}");
    }
}

#[test]
fn text_about_an_image_is_none() {
    let text = "BI /W 99999/H 99999 ID x EI";
    assert_eq!(uploaded(&drawing(format!("({text}) Tj % {text}\n").as_bytes())).error(), None);
}

#[test]
fn every_filter_is_charged_and_the_codec_measured() {
    let long = " ".repeat(200_000);
    for entries in ["/F/Fl", "/L 0/F/Fl", "/#46 /F#6c", &format!("/X({long})%{long}\n/F/Fl")] {
        let outcome = forgiven(&drawing(&image(entries, &bomb()))).outcome();
        assert_eq!(outcome, Outcome::DecodedSizeLimit, "{entries:.20}");
    }
    let twice = image("/F[/Fl/Fl]", &encode::zlib(&bomb()));
    assert_eq!(forgiven(&drawing(&twice)).outcome(), Outcome::DecodedSizeLimit);
    for content in [
        image("/W 8/H 8/F[/A85/DCT]", &encode::ascii85(&sketch::jpeg(30_000, 1))),
        image("/W 8/H 8/F/CCF/DP<</K -1/Columns 60000>>", &[0xff; 7500]),
    ] {
        assert_eq!(forgiven(&drawing(&content)).outcome(), Outcome::ImageSizeLimit);
    }
    let wide = image("/W 1/H 1/F/Fl/DP<</Predictor 12/Columns 250000000>>", &encode::zlib(b"x"));
    assert_eq!(forgiven(&drawing(&wide)).outcome(), Outcome::StructureLimit);
}

#[test]
fn an_image_that_does_not_parse_cleanly_is_ambiguous() {
    for (entries, words) in [
        ("/W 1 word/H 1", "does not parse cleanly"),
        ("/W 1/H 1/D[word]", "does not parse cleanly"),
        ("/W 1/H 1]", "does not parse cleanly"),
        (&"/W 1".repeat(2000), "does not parse cleanly"),
        (&format!("/W {}9", "0".repeat(60)), "does not parse cleanly"),
        ("/F/AHx/Filter/Fl", "given twice"),
        ("/F[/AHx/Unknown]", "a filter that it may not have"),
        ("/F/BrotliDecode", "a filter that it may not have"),
    ] {
        assert_ambiguous(&drawing(&image(entries, b"00>")), words);
    }
}

#[test]
fn what_a_parser_out_of_step_would_run_is_ambiguous() {
    for hidden in ["/X Do", "BI /W 9/H 9 ID x"] {
        let data = format!("x EI {hidden} ");
        let in_data = image(&format!("/W {}/H 1/BPC 8/CS/G", data.len()), data.as_bytes());
        let in_string =
            [image("/W 1/H 1/BPC 8/CS/G", b"x"), format!("({data}) Tj").into()].concat();
        for content in [in_data, in_string] {
            assert_ambiguous(&drawing(&content), "operations that some parsers run");
        }
    }
}

#[test]
fn an_image_may_not_lie_across_the_streams_of_a_page() {
    let whole = image("/W 1/H 1/BPC 8/CS/G/F/AHx", b"00 >");
    let file = |cut: usize| {
        let mut pdf = Pdf::with_page("[5 0 R 6 0 R]");
        pdf.stream(5, "", &whole[..cut]).stream(6, "", &whole[cut..]).with_table(ROOT)
    };
    for cut in 1..whole.len() - ">\nEI\n".len() {
        assert_eq!(forgiven(&file(cut)).outcome(), Outcome::Ambiguous, "{cut}");
    }
    assert_eq!(uploaded(&file(whole.len() - 1)).error(), None);
}

#[test]
fn a_part_that_some_end_inside_a_string_puts_the_next_out_of_step() {
    let file = |first: &str| {
        let mut sketch = Sketch::default();
        let form = sketch.form("", "q Q");
        let parts = [first, "% ) /X Do\nn"].map(|part| sketch.raw_stream("", part.as_bytes()));
        sketch.with_pages(
            &format!("/Resources<</XObject<</X {form}>>>>/Contents[{}]", parts.join(" ")),
            1,
        )
    };
    assert_eq!(uploaded(&file("(the end) Tj")).error(), None);
    for first in ["(\nendstream\n) Tj", "(\nendstream\n)"] {
        assert_ambiguous(&file(first), "operations that some parsers run");
    }
}

#[test]
fn an_operation_may_not_begin_in_another_reading_of_the_part_before() {
    for (begun, rest, words) in [
        ("BI /W 25000/H 25000 ", "ID x EI", "an inline image has no clear beginning"),
        ("/P ", "scn 0 0 9 9 re f", "believes its /Length is left with a resource's name"),
    ] {
        let first = format!("q Q\nendstream\nendobj\n{begun}");
        let mut pdf = Pdf::with_page("[]");
        pdf.object(3, "<</Type/Page/Contents[5 0 R 6 0 R]/Resources<</Pattern<</P 7 0 R>>>>>>");
        pdf.object(5, format!("<</Length {}>>stream\n{first}", first.len()));
        assert_ambiguous(&pdf.stream(6, "", rest.as_bytes()).with_table(ROOT), words);
    }
}

#[test]
fn shared_content_is_judged_with_the_resources_of_each_page() {
    let in_string = [image("/W 1/H 1/BPC 8/CS/G", b"x"), b"(EI /X Do ) n".to_vec()].concat();
    for content in [&in_string[..], b"/X 1 w Do", b"(X) Do", b"/X Do1", b"/X\x80Do"] {
        let mut sketch = Sketch::default();
        let (form, content) = (sketch.form("", "q Q"), sketch.stream("", content));
        let kids = ["", &format!("/XObject<</X {form}>>")]
            .map(|resources| sketch.page(&format!("/Resources<<{resources}>>/Contents {content}")));
        assert_ambiguous(&sketch.with_kids(&kids.join(" "), 2), "object 6: ");
    }
}
