//! What the inline meter charges and refuses.

use crate::properties::{Metered, meter};
use crate::{JPEG, PIXELS, image, sound_images, stored};
use pdfbound::{Budget, Cause};
use pdfbound_fixtures::{Random, deflate::zlib_run, encode};

fn metered(content: &[u8]) -> Result<Metered, Cause> {
    let whole = meter(content, usize::MAX, &Budget::new(1 << 20));
    assert_eq!(meter(content, 1 + content.len() / 5000, &Budget::new(1 << 20)), whole);
    whole
}

/// Zlib data for twice the budget.
fn expansion() -> Vec<u8> {
    zlib_run(b" EI Q ", 0, 2 << 20)
}

#[test]
fn sound_images_pass_in_any_number() {
    for (entries, data) in sound_images() {
        let page = [b"q ", &image(entries, &data)[..], b" Q\n"].concat().repeat(50);
        let found = metered(&page).unwrap();
        assert_eq!((found.images, found.is_cut), (50, false), "{entries}");
    }
}

#[test]
fn every_filter_is_charged_and_the_codec_measured() {
    let inner = encode::zlib(JPEG);
    let found = metered(&image("/W 1/H 9/F[/AHx/Fl/DCT]", &encode::hex(&inner))).unwrap();
    assert_eq!(found.decoded_bytes, (inner.len() + JPEG.len()) as u64);
    assert_eq!(
        found.largest.map(|image| [image.width, image.height, image.bytes]),
        Some([7, 9, 63])
    );
}

#[test]
fn nothing_in_the_dictionary_hides_an_expansion() {
    let long = " ".repeat(200_000);
    for entries in [
        "/W 1/H 1/F/Fl",
        "/L 0/F/Fl",
        "/F/Fl/Filter/AHx",
        "/F/AHx/F/Fl/F/AHx",
        "/#46 /F#6c",
        "/F[/Fl/Unknown]",
        "/F/Fl/DP<</Predictor 7>>",
        "/CS 5 0 R 7/X word/F/Fl",
        "/X(BI /X(BI /X(BI /X())))/F/Fl",
        &format!("{long}/X({long})%{long}\n/F/Fl"),
        &format!("{}/F/Fl", "/X[[[[[[[[1]]]]]]]]".repeat(5000)),
    ] {
        let refusal = metered(&image(entries, &expansion()));
        assert_eq!(refusal, Err(Cause::DecodedSizeLimit), "{entries:.40}");
    }
    let twice = image("/F[/Fl/Fl]", &[b" \n", &encode::zlib(&expansion())[..]].concat());
    assert_eq!(metered(&twice), Err(Cause::DecodedSizeLimit));
    for entries in ["/W 1".repeat(2000), format!("/W {}99999", "0".repeat(60))] {
        assert_eq!(metered(&image(&entries, b"")), Err(Cause::StructureLimit));
    }
}

#[test]
fn nothing_before_it_hides_an_expansion() {
    let costly = image("/F/Fl", &expansion());
    let fronts = [
        image("/L 99999", b"x"),
        image("/W 25/H 1", PIXELS),
        image("/F/Fl", b"damaged ("),
        b"(BI /X \\() Tj Q".to_vec(),
        [&vec![b' '; 70_000][..], b"% BI /X( BI /X( BI /X(\n"].concat(),
    ];
    for front in fronts {
        assert_eq!(metered(&[&front, &costly[..]].concat()), Err(Cause::DecodedSizeLimit));
    }
    let inside = image("/F/Fl", &stored(&[b" EI ", &costly[..]].concat()));
    assert_eq!(metered(&inside), Err(Cause::DecodedSizeLimit));
    assert_eq!(metered(&costly[2..]), Err(Cause::DecodedSizeLimit));
}

#[test]
fn a_large_image_is_refused() {
    let frame = b"\xff\xd8\xff\xc0\0\x0b\x08\x75\x30\x75\x30\x01\x01\x11\0";
    for content in [
        image("/W 99999/H 99999", b""),
        image("/W 8/H 8/F/DCT", frame),
        image("/W 8/H 8/F[/A85/DCT]", &encode::ascii85(frame)),
        image("/W 8/H 8/F/CCF/DP<</K -1/Columns 60000>>", &[0xff; 7500]),
    ] {
        assert_eq!(metered(&content), Err(Cause::ImageSizeLimit));
    }
}

#[test]
fn text_about_an_image_is_none() {
    let text = "BI /W 99999/H 99999 ID x EI";
    let content = format!("(a (b) \\) {text}) Tj % {text}\n/{text} <{text}>");
    assert_eq!(metered(content.as_bytes()).unwrap().images, 0);
}

#[test]
fn pixels_and_noise_pass_cheaply() {
    let allowance = |units: u64| Budget::new(0).with_work_limit(units);
    let noise = Random(7).bytes(8 << 20);
    assert_eq!(meter(&noise, 1 << 16, &allowance(noise.len() as u64)).unwrap().images, 0);
    for colour in ["BI(", "BI/", "BI ", "BI%", "ID ", "BI/CH("] {
        let found = meter(colour.repeat(100_000).as_bytes(), 1 << 16, &Budget::default()).unwrap();
        assert_eq!((found.images, found.is_cut), (0, false));
    }
}

#[test]
fn an_image_that_goes_on_in_another_stream_is_reported() {
    let whole = image("/W 1/H 1/F[/Fl] /X 1", &stored(PIXELS));
    let is_cut = |len: usize| metered(&whole[..len]).unwrap().is_cut;
    let cuts: Vec<usize> = (0..=whole.len()).filter(|&len| is_cut(len)).collect();
    assert_eq!(cuts, Vec::from_iter("BI /W 1/H 1/F[/Fl".len()..whole.len() - "\nEI".len()));
}

#[test]
fn images_inside_images_are_limited() {
    let nested =
        |depth: usize| (0..depth).fold(Vec::new(), |data, _| image("/F/Fl", &stored(&data)));
    assert_eq!(metered(&nested(8)).unwrap().images, 8);
    assert_eq!(metered(&nested(9)), Err(Cause::StructureLimit));
}
