//! What counts as drawn, and how often.

use crate::{drawing, fan, refusal, uploaded};
use pdfbound_fixtures::pdf::Pdf;
use pdfbound_fixtures::sketch::{Sketch, WITH_FONT};
use pdfbound_fixtures::{encode, many};

const TILING: &str = "/PatternType 1/BBox[0 0 9 9]";

fn operations(file: &[u8]) -> u64 {
    drawing(file).operations
}

#[test]
fn forms_multiply_and_are_decoded_once() {
    let mut sketch = Sketch::default();
    let form = fan(&mut sketch, 4);
    let file = sketch.drawing(&format!("/XObject<</A {form}>>"), "/A Do /#41 Do");
    assert_eq!(operations(&file), 2 + 2 * (10 + 100 + 1000 + 10_000 + 10_000));
    let report = uploaded(&file);
    let bytes: u64 = report.streams.iter().map(|stream| stream.bytes).sum();
    // The rows of the cross-reference stream each had a tag.
    assert!((bytes..bytes + 20).contains(&report.decoded_bytes), "{}", report.decoded_bytes);
}

#[test]
fn text_is_counted_as_it_is_decoded() {
    let content =
        "BT (a\\051\\n\\\nb) Tj [<4 14>1(c)]TJ (de)' 1 2 (f)\" /A<</B(not shown)>>BDC EMC ET";
    let found = drawing(&Sketch::default().drawing(WITH_FONT, content));
    assert_eq!((found.operations, found.text_bytes), (8, 4 + 3 + 2 + 1));
}

#[test]
fn an_inline_image_is_one_operation_and_its_data_is_none() {
    let found = drawing(&Sketch::default().drawing("", "BI/W 4/H 2/BPC 8/CS/G ID q q q q \nEI n"));
    assert_eq!((found.operations, found.image_bytes), (2, 8));
}

#[test]
fn the_parts_of_content_are_one_stream() {
    let mut sketch = Sketch::default();
    let form = fan(&mut sketch, 1);
    let parts =
        ["/X", "Do (a", "/X Do)Tj /X", "Do"].map(|part| sketch.stream("", part)).join(" 99 0 R ");
    let list = sketch.member(&format!("[{parts} null]"));
    let found = drawing(
        &sketch.with_pages(&format!("/Resources<</XObject<</X {form}>>>>/Contents {list}"), 3),
    );
    assert_eq!((found.pages, found.operations, found.text_bytes), (3, 3 * (3 + 2 * 20), 3 * 7));
}

#[test]
fn what_is_only_listed_costs_nothing() {
    let mut sketch = Sketch::default();
    let (form, image) = (fan(&mut sketch, 12), sketch.image(100, 100));
    let listed = format!(
        "/XObject<</X {form}/I {image}>>/Pattern<</P {form}>>/ExtGState<</G<</SMask<</G {form}>>>>>>\
        /Font<</T<</CharProcs<</a {form}>>>>>>"
    );
    let found = drawing(&sketch.drawing(&listed, "n"));
    assert_eq!((found.operations, found.image_bytes), (1, 0));
}

#[test]
fn forms_that_share_the_dictionary_that_lists_them_are_no_ring() {
    assert_eq!(operations(&many::forms(50)), 50 * (4 + 6));
}

#[test]
fn every_appearance_of_an_annotation_counts() {
    let mut sketch = Sketch::default();
    let [once, ten] = [0, 1].map(|levels| fan(&mut sketch, levels));
    let states = sketch.member(&format!("<</On {ten}/Off {once}>>"));
    let annotation = sketch.member(&format!("<</AP<</N {states}/D {ten}>>>>"));
    let file = sketch.with_pages(&format!("/Annots[{annotation}<</AP<</N {once}>>>>]"), 2);
    assert_eq!(operations(&file), 2 * (21 + 20 + 1));
}

#[test]
fn a_pattern_is_drawn_with_all_that_it_paints() {
    let cases = [
        ("/P scn", 1),
        ("/P scn f f f", 3),
        ("/P SCN f S B", 2),
        ("/P scn f 0 g f f", 1),
        ("/P scn f /DeviceRGB cs 0 0 0 sc f f", 1),
        ("/P scn /Missing scn 0 scn /Missing cs f f", 2),
        ("q /P scn f Q f f", 1),
        ("/P scn q 0 g f Q f f", 2),
    ];
    for (content, cells) in cases {
        let mut sketch = Sketch::default();
        let cell = sketch.stream(TILING, "n ".repeat(100));
        let file = sketch.drawing(&format!("/Pattern<</P {cell}>>"), content);
        assert_eq!(operations(&file) / 100, cells, "{content}");
    }
}

#[test]
fn a_soft_mask_lasts_until_it_is_replaced_or_restored() {
    let cases = [
        ("/M gs f f", 2),
        ("/M gs /Other gs f f f", 3),
        ("/M gs f /None gs f f", 1),
        ("q /M gs f Q f", 1),
    ];
    for (content, groups) in cases {
        let mut sketch = Sketch::default();
        let group = sketch.form("", &"n ".repeat(100));
        let states =
            format!("/ExtGState<</M<</SMask<</G {group}>>>>/Other<</LW 1>>/None<</SMask/None>>>>");
        assert_eq!(operations(&sketch.drawing(&states, content)) / 100, groups, "{content}");
    }
}

/// A font whose `a` has 100 operations, and whose `b` has 10,000.
fn type_3(sketch: &mut Sketch) -> String {
    let [a, b] = [100, 10_000].map(|count| sketch.stream("", "n ".repeat(count)));
    sketch.member(&format!("<</CharProcs<</x {a}/y {b}>>/Encoding<</Differences[97/x/y]>>>>"))
}

#[test]
fn each_glyph_counts_as_often_as_it_is_shown() {
    let cases = [
        ("/T 9 Tf (aaa)Tj [<61>(b)]TJ", 104),
        ("/T 9 Tf (a)Tj /F 9 Tf (bbb)Tj", 1),
        ("/T 9 Tf q /F 9 Tf (b)Tj Q (aa)Tj", 2),
        ("/T 9 Tf (a)Tj /Missing 9 Tf (bbb)Tj", 1),
        ("/G gs (aaa)Tj", 3),
        ("/T 9 Tf /X Do /X Do /F 9 Tf /X Do", 4),
    ];
    for (content, hundreds) in cases {
        let mut sketch = Sketch::default();
        let (font, form) = (type_3(&mut sketch), sketch.form("", "(aa)Tj"));
        let resources = format!(
            "/Font<</T {font}/F 4 0 R>>/ExtGState<</G<</Font[{font} 9]>>>>/XObject<</X {form}>>"
        );
        assert_eq!(operations(&sketch.drawing(&resources, content)) / 100, hundreds, "{content}");
    }
}

#[test]
fn the_state_passes_from_one_part_of_content_to_the_next() {
    let mut sketch = Sketch::default();
    let font = type_3(&mut sketch);
    let [select, show] = ["/T 9 Tf", "(a)Tj"].map(|part| sketch.stream("", part));
    let page = format!("/Resources<</Font<</T {font}>>>>/Contents[{show} {select} {show} {show}]");
    assert_eq!(operations(&sketch.with_pages(&page, 1)), 4 + 200);
}

#[test]
fn a_part_that_is_used_again_restores_the_state_again() {
    let mut sketch = Sketch::default();
    let cell = sketch.stream(TILING, "n ".repeat(100));
    let [save, restore, paint] = ["q", "Q", "/P scn Q f f f"].map(|part| sketch.stream("", part));
    let parts = format!("{save} {restore} {save} {restore} {paint}");
    let file =
        sketch.with_pages(&format!("/Resources<</Pattern<</P {cell}>>>>/Contents[{parts}]"), 2);
    assert_eq!(operations(&file) / 100, 2 * 3);
}

#[test]
fn a_glyph_inherits_the_pattern_and_the_font() {
    let mut sketch = Sketch::default();
    let cell = sketch.stream(TILING, "n ".repeat(100));
    let [a, b] = ["(bbb)Tj", "f f"].map(|glyph| sketch.stream("", glyph));
    let font = format!("<</CharProcs<</a {a}/b {b}>>/Encoding<</Differences[97/a/b]>>>>");
    let file =
        sketch.drawing(&format!("/Pattern<</P {cell}>>/Font<</T{font}>>"), "/P scn/T 9 Tf(a)Tj");
    assert_eq!(operations(&file) / 100, 1 + 1 + 3 * 2);
}

#[test]
fn a_form_that_its_own_mask_draws_is_no_ring() {
    let mut sketch = Sketch::default();
    let shape = sketch.form("", "f");
    let mask = sketch.form("", "/X Do");
    let resources = format!("/XObject<</X {shape}>>/ExtGState<</M<</SMask<</G {mask}>>>>>>");
    assert_eq!(operations(&sketch.drawing(&resources, "/M gs /X Do")), 2 + 1 + 2 * 2);
}

#[test]
fn a_batch_of_letters_passes_with_a_background_a_template_and_a_type_3_font() {
    let mut sketch = Sketch::default();
    let art =
        format!("q/P scn f Q 0 g {}", "1.2345 2.3456 3.4567 4.5678 5.6789 6.7891 c ".repeat(2000));
    let (template, background) = (sketch.form("", &art), sketch.image(5000, 5000));
    let glyph = sketch.stream("", "1 2 3 4 5 6 c ".repeat(60));
    let resources = sketch.member(&format!(
        "<</XObject<</T {template}/B {background}>>/Pattern<</P 4 0 R>>/Font<</F<</CharProcs<</a {glyph}>>>>>>>>"
    ));
    let mut kids = String::new();
    for _ in 0..3000 {
        let content =
            sketch.raw_stream("", format!("/B Do/T Do/F 9 Tf({})Tj", "a".repeat(400)).as_bytes());
        kids += &(sketch.page(&format!("/Resources {resources}/Contents {content}")) + " ");
    }
    let found = drawing(&sketch.with_kids(&kids, 3000));
    assert_eq!(
        (found.operations, found.image_bytes),
        (3000 * (4 + 2005 + 400 * 60), 3000 * 25_000_000)
    );
}

#[test]
fn a_regular_grid_of_markers_passes_though_it_compresses_to_almost_nothing() {
    let mut sketch = Sketch::default();
    let circle = "0.132602 -0.5 0.25979 -0.447317 0.353553 -0.353553 c\n".repeat(8);
    let marker = sketch.form("", &format!("1 j 0 J 0 -0.5 m {circle}h B"));
    let file = sketch
        .drawing(&format!("/XObject<</M {marker}>>"), "1 0 0 1 1.5 0 cm /M Do\n".repeat(50_000));
    assert_eq!(operations(&file), 50_000 * (2 + 13));
}

#[test]
fn a_fan_of_forms_is_found_wherever_it_hangs() {
    let places = [
        ("/Resources<</Pattern<</P @>>>>/Contents $", "/P scn f"),
        ("/Resources<</ExtGState<</G<</SMask<</G @>>>>>>>>/Contents $", "/G gs"),
        ("/Resources<</Font<</T<</CharProcs<</a @>>>>>>>>/Contents $", "/T 9 Tf"),
        ("/Resources<</XObject<</X @>>>>/Contents $", "/X /Y Do"),
        ("/Resources<</XObject<</X @>>>>/Contents $", "/Y /X Do"),
        ("/Resources<</XObject<</X @>>/ExtGState<</G<</A @>>>>>>/Contents $", "/X Do"),
        ("/Annots[<</AP<</R<</On @>>>>>>]", ""),
        ("/Kids[<</Type/Page/Resources<</XObject<</X @>>>>/Contents $>>]", "/X Do"),
    ];
    for (entries, content) in places {
        let mut sketch = Sketch::default();
        let form = fan(&mut sketch, 9);
        // A reference may lead to another.
        let (form, content) = (sketch.member(&form), sketch.stream("", content));
        refusal(&sketch.with_pages(&entries.replace('@', &form).replace('$', &content), 1));
    }
}

#[test]
fn resources_are_inherited_by_kids_and_by_parent() {
    for has_them in ["holder", "parent"] {
        let mut sketch = Sketch::default();
        let [harmless, dear] = [0, 9].map(|levels| fan(&mut sketch, levels));
        let resources = |node| {
            format!(
                "/Resources<</XObject<</X {}>>>>",
                if node == has_them { &dear } else { &harmless }
            )
        };
        let (content, parent) =
            (sketch.stream("", "/X Do"), sketch.member(&format!("<<{}>>", resources("parent"))));
        let page = format!("<</Type/Page/Parent {parent}/Contents {content}>>");
        let holder = sketch.member(&format!("<</Kids[{page}]{}>>", resources("holder")));
        refusal(&sketch.with_kids(&holder, 1));
    }
}

#[test]
fn a_form_with_no_table_of_xobjects_may_take_a_name_from_the_page() {
    let mut sketch = Sketch::default();
    let [harmless, dear] = [0, 9].map(|levels| fan(&mut sketch, levels));
    let inner = sketch.form(WITH_FONT, "/X Do");
    let outer = sketch.form(&format!("/XObject<</X {harmless}/Y {inner}>>"), "/Y Do");
    refusal(&sketch.drawing(&format!("/XObject<</X {dear}/Y {outer}>>"), "/Y Do"));
}

#[test]
fn pages_are_found_as_a_recovering_parser_finds_them() {
    for (catalog, trailer) in
        [("<</Type/Catalog/Pages 2 0 R>>", "/Root 9 0 R"), ("<</Type/Catalog>>", "/Root 1 0 R")]
    {
        let mut pdf = Pdf::with_page("5 0 R");
        pdf.object(1, catalog).stream(5, "/Filter/Fl", &encode::zlib(b"n n n"));
        let found = uploaded(&pdf.with_table(trailer)).drawing.unwrap();
        assert_eq!((found.pages, found.operations), (1, 3), "{catalog}");
    }
}

#[test]
fn a_table_that_turns_out_to_be_broken_gives_each_stream_one_line_and_each_page_one_count() {
    // The table lacks the page's content, and puts the length of a later stream in the wrong container.
    let mut pdf = Pdf::with_page("[5 0 R 6 0 R]");
    pdf.stream(5, "", b"n").stream(6, "", b"n n").stream(7, "/Length 10 0 R", b"abc");
    pdf.packed(8, &[(10, "3 ")]).packed(9, &[(11, "0 ")]);
    pdf.rows.insert(10, [2, 9, 0]);
    pdf.rows.remove(&6);
    let report = uploaded(&pdf.with_xref_stream("/Root 1 0 R"));
    assert_eq!(report.outcome(), pdfbound::Outcome::Repaired);
    let objects: Vec<_> = report.streams.iter().map(|stream| stream.object).collect();
    assert_eq!(objects, [5, 6, 7, 8, 9, 12]);
    assert_eq!(report.drawing.map(|found| (found.pages, found.operations)), Some((1, 3)));
}

#[test]
fn the_largest_page_is_in_points() {
    let size = |entries: &[&str]| {
        let mut sketch = Sketch::default();
        let kids: Vec<_> = entries.iter().map(|entries| sketch.page(entries)).collect();
        let page = drawing(&sketch.with_kids(&kids.join(" "), 1)).largest_page?;
        Some((page.width, page.height))
    };
    assert_eq!(size(&[]), None);
    assert_eq!(size(&["/MediaBox[0 0 900 9]", ""]), Some((612.0, 792.0)));
    assert_eq!(size(&["", "/MediaBox[100 -5 -.5 95]/UserUnit 10"]), Some((1005.0, 1000.0)));
}
