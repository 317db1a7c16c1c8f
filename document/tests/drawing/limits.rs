//! Each limit: where it lies, how it grows with the file, and what its refusal says.

use crate::{check_with, drawing, fan, refusal, uploaded};
use pdfbound::outcomes::Setting;
use pdfbound::{Outcome, Settings};
use pdfbound_document::Advice;
use pdfbound_fixtures::shared::{self, Answers};
use pdfbound_fixtures::sketch::{self, Sketch};
use pdfbound_fixtures::{Random, drawn};

/// A page that draws a form in a form, in which the `unit` comes three times.
fn nested(resources: impl Fn(&mut Sketch) -> String, unit: &str) -> Vec<u8> {
    let mut sketch = Sketch::default();
    let resources = resources(&mut sketch);
    let inner = sketch.form(&resources, &unit.repeat(3));
    let outer = sketch.form(&format!("/XObject<</X {inner}>>"), "q /X Do /X Do Q");
    let content = sketch.stream("", "/X Do");
    sketch.with_pages(&format!("/Resources<</XObject<</X {outer}>>>>/Contents {content}"), 2)
}

#[test]
fn exactly_a_limit_passes_and_the_refusal_names_the_page_the_object_and_the_setting() {
    let none = |_: &mut Sketch| String::new();
    let image = |sketch: &mut Sketch| format!("/XObject<</I {}>>", sketch.image(10, 10));
    let font =
        |_: &mut Sketch| "/Font<</F<</DescendantFonts[<</W[1 9 500 20[1 2]]>>]>>>>".to_owned();
    let cases = [
        (
            Setting::MaxOperations,
            nested(none, "n "),
            2 * (1 + 4 + 6),
            "page 2, object 6: too many operations",
        ),
        (Setting::MaxText, nested(none, "(ab)Tj "), 24, "page 2, object 6: too many bytes of text"),
        (
            Setting::MaxPageText,
            nested(none, "(ab)Tj "),
            12,
            "page 1, object 5: too many bytes of text",
        ),
        (Setting::MaxNesting, nested(none, "n "), 2, "page 1, object 5: forms are nested"),
        (Setting::MaxSaves, nested(none, "q "), 4, "page 1, object 5: too many graphics states"),
        (
            Setting::MaxPixels,
            nested(image, "/I Do "),
            1200,
            "page 2, object 7: too many bytes of pixels",
        ),
        (Setting::MaxCodes, nested(font, "n "), 11, "page 1, object 8: the fonts' ranges"),
    ];
    for (setting, file, count, words) in cases {
        let with = |limit| Settings::builder().limit_drawing(setting, limit).build().unwrap();
        for upload in [true, false] {
            assert_eq!(check_with(&file, with(count), upload).error(), None, "{setting:?}");
            let report = check_with(&file, with(count - 1), upload);
            assert_eq!(report.outcome(), Outcome::DrawingLimit, "{setting:?}");
            assert_eq!(report.advice(), Some(Advice::Raise(setting, count - 1)));
            let error = report.error().unwrap();
            assert!(error.starts_with(words) && error.contains(setting.name()), "{error}");
        }
    }
}

#[test]
fn the_reported_steps_are_the_least_limit_that_passes() {
    let file = drawn::make("forms-with-text", 10);
    let steps = drawing(&file).steps;
    let with =
        |limit| check_with(&file, Settings::builder().max_steps(limit).build().unwrap(), true);
    assert_eq!(
        [steps, steps - 1].map(|limit| with(limit).outcome()),
        [Outcome::Ok, Outcome::DrawingLimit]
    );
}

#[test]
fn every_member_of_an_object_stream_counts_and_is_held_to_the_limit_on_an_object() {
    let file = |is_listed: bool| {
        let mut sketch = Sketch::default();
        sketch.member(&format!("<</A[1 0 R 2(three)]/B{}null>>", " ".repeat(1000)));
        sketch.pack();
        if !is_listed {
            sketch.pdf.rows.retain(|&number, _| number < 5);
        }
        sketch.pdf.object(2, "<</Kids[]>>").with_xref_stream("/Root 1 0 R")
    };
    for file in [file(true), file(false)] {
        let with = |values, object| {
            let settings = Settings::builder().max_values(values).max_object(object);
            check_with(&file, settings.build().unwrap(), true).outcome()
        };
        assert_eq!(with(8, 2000), Outcome::Ok);
        assert_eq!(with(7, 2000), Outcome::DrawingLimit);
        assert_eq!(with(8, 1000), Outcome::ObjectSizeLimit);
    }
}

#[test]
fn a_default_grows_with_the_file_and_a_number_that_is_set_does_not() {
    let file = |padding| {
        let mut sketch = Sketch::default();
        sketch.raw_stream("", &Random(24).bytes(padding));
        sketch.drawing("", "n ".repeat(2 << 20))
    };
    assert!(refusal(&file(0)).contains("max_operations"));
    assert_eq!(drawing(&file(32 << 10)).operations, 2 << 20);
    let settings = Settings::builder().max_operations(1 << 20).build().unwrap();
    assert_eq!(check_with(&file(32 << 10), settings, true).outcome(), Outcome::DrawingLimit);
}

#[test]
fn a_ring_is_over_every_limit() {
    // Object 5 has these entries and this content, and the page has them too.
    let rings = [
        ("/XObject<</X 5 0 R>>", "/X Do"),
        ("/Pattern<</P 5 0 R>>", "/P scn f"),
        ("/ExtGState<</G<</SMask<</G 5 0 R>>>>>>", "/G gs f"),
        ("/Font<</T<</CharProcs<</a 5 0 R>>/Encoding<</Differences[97/a]>>>>>>", "/T 9 Tf(a)Tj"),
    ];
    let boundless =
        |builder: pdfbound::limits::SettingsBuilder, &limit| builder.limit_drawing(limit, u64::MAX);
    let settings = Settings::DRAWING.iter().fold(Settings::builder(), boundless).build().unwrap();
    let mut files = Vec::new();
    for (resources, content) in rings {
        for own in [resources, ""] {
            let mut sketch = Sketch::default();
            sketch.form(own, content);
            files.push(sketch.drawing(resources, content));
        }
    }
    files.push(Sketch::default().with_kids("2 0 R", 1));
    for file in files {
        let report = check_with(&file, settings, true);
        assert_eq!((report.outcome(), report.advice()), (Outcome::DrawingLimit, None));
        assert!(report.error().unwrap().contains(" itself"));
    }
}

#[test]
fn counts_saturate_and_deep_nesting_takes_no_stack() {
    let boundless =
        |builder: pdfbound::limits::SettingsBuilder, &limit| builder.limit_drawing(limit, u64::MAX);
    let settings =
        Settings::DRAWING.iter().fold(Settings::builder().max_decoded(u64::MAX), boundless);
    let mut sketch = Sketch::default();
    let form = fan(&mut sketch, 4000);
    let content = sketch.stream("", "/X Do");
    let file =
        sketch.with_pages(&format!("/Resources<</XObject<</X {form}>>>>/Contents {content}"), 2);
    let on_a_small_stack = move || {
        let report = check_with(&file, settings.build().unwrap(), true);
        assert_eq!((report.outcome(), report.drawing.unwrap().operations), (Outcome::Ok, u64::MAX));
        let report = check_with(&file, settings.max_nesting(4000).build().unwrap(), true);
        assert_eq!(report.advice(), Some(Advice::Raise(Setting::MaxNesting, 4000)));
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    thread.spawn(on_a_small_stack).unwrap().join().unwrap();
}

#[test]
fn a_range_counts_however_it_is_written() {
    let maps = [
        "1 beginbfrange <00000000> <7fffffff> <00> endbfrange",
        "1 begincidrange 0 2000000000 1 endcidrange",
        "1 beginbfrange (\\0\\0\\0\\0) (\\177abc) (a) endbfrange",
        "2 beginbfrange <00> <01> /A %\n<00000000> <7fffffff> [<00>] endbfrange",
        "(() beginbfrange <00000000> <7fffffff> <00> endbfrange",
        "<00000000> <7fffffff> <00> endbfrange",
        "beginbfchar <00000000> <7fffffff> <00> endbfrange",
    ];
    for (map, key) in maps.into_iter().flat_map(|map| [(map, "ToUnicode"), (map, "Encoding")]) {
        let mut sketch = Sketch::default();
        let map = sketch.stream("", map);
        let builds_on_it = sketch.stream(&format!("/UseCMap {map}"), "");
        let file = sketch.drawing(&format!("/Font<</F<</{key} {builds_on_it}>>>>"), "/F 9 Tf");
        assert!(refusal(&file).contains("max_codes"), "{map}");
    }
    for widths in ["/W[0 2000000000 1]", "/W[0[1]5 5 0 R 1]", "/W2[0 2000000000 1 1 1]"] {
        let mut sketch = Sketch::default();
        sketch.member("2000000000");
        let file =
            sketch.drawing(&format!("/Font<</F<</DescendantFonts[<<{widths}>>]>>>>"), "/F 9 Tf");
        assert!(refusal(&file).contains("max_codes"), "{widths}");
    }
}

#[test]
fn a_map_that_many_fonts_share_counts_once() {
    let settings = Settings::builder().max_codes(65_536).build().unwrap();
    assert_eq!(check_with(&drawn::make("fonts-with-a-range", 100), settings, true).error(), None);
}

#[test]
fn content_that_an_image_codec_hides_counts_as_the_worst() {
    let file = |levels| {
        let mut sketch = Sketch::default();
        let form = fan(&mut sketch, levels);
        let content = sketch.raw_stream("/Filter/DCTDecode", &sketch::jpeg(10, 1));
        sketch.with_pages(&format!("/Resources<</XObject<</X {form}>>>>/Contents {content}"), 1)
    };
    assert_eq!(drawing(&file(0)).operations, 100 / 2 + 100 / 4);
    refusal(&file(6));
}

#[test]
fn each_kind_that_harms_a_parser_is_refused_at_the_count_that_does() {
    // With each count, one of Poppler, MuPDF and PDFium takes over 5 s or 400 MiB to extract the text.
    let harmful = [
        ("operands", 7_000_000),
        ("dictionaries", 2_200_000),
        ("one-path", 1_300_000),
        ("saved-dashes", 1000),
        ("clips-and-paths", 5400),
        ("parts-of-content", 35_000),
        ("pages", 19_000),
        ("forms-with-blank-dictionaries", 69_000),
        ("shadings", 70),
        ("widths-and-text", 330_000),
        ("paragraphs", 300),
        ("jpx-samples", 10_000),
    ];
    for (kind, count) in harmful {
        assert!(uploaded(&drawn::make(kind, count)).outcome().is_limit(), "{kind}");
        assert_eq!(uploaded(&drawn::make(kind, count / 100 + 1)).error(), None, "{kind}");
    }
}

#[test]
fn every_amplified_file_ends_at_a_limit_that_is_not_that_of_work() {
    assert_limited(shared::documents("amplified"));
}

#[shared::test]
fn every_large_amplified_file_ends_at_a_limit_that_is_not_that_of_work() {
    assert_limited(shared::large_documents("amplified"));
}

fn assert_limited(files: Answers) {
    for (path, _) in files {
        let outcome = uploaded(&std::fs::read(&path).unwrap()).outcome();
        assert!(outcome.is_limit() && outcome != Outcome::WorkLimit, "{path:?}: {outcome}");
    }
}
