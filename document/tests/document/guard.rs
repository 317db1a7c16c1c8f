//! What a guard admits, and what it charges for the streams that the parser then asks for.

use crate::common::*;
use pdfbound::{Filter, Handle, Outcome, Settings};
use pdfbound_document::{Error, ParserGuard, Repair};
use pdfbound_fixtures::pdf::Pdf;
use pdfbound_fixtures::{Random, encode};

const RING: &str = "/Subtype/Form/Resources<</XObject<</X 6 0 R>>>>";

fn admit(file: &[u8]) -> Result<Vec<Repair>, Error> {
    let blocking = ParserGuard::new(handle(small())).admit(&file, b"");
    let task = ParserGuard::new(handle(small())).admit_ranges(file.len() as u64, b"");
    assert_eq!(format!("{blocking:?}"), format!("{:?}", Server::new(file).run(task)));
    blocking
}

#[track_caller]
fn refusal(file: &[u8]) -> Outcome {
    admit(file).unwrap_err().outcome()
}

/// A page whose content, stream 5, may draw XObject 6.
fn drawing(dictionary: &str, content: &[u8]) -> Pdf {
    let mut pdf = Pdf::default();
    pdf.object(1, "<</Type/Catalog/Pages 2 0 R>>").object(2, "<</Type/Pages/Kids[3 0 R]/Count 1>>");
    let page = "<</Type/Page/Parent 2 0 R/Contents 5 0 R/Resources<</XObject<</X 6 0 R>>>>>>";
    pdf.object(3, page).stream(5, dictionary, content);
    pdf
}

fn admitted(file: &[u8]) -> (Handle, ParserGuard) {
    let handle = handle(small());
    let guard = ParserGuard::new(handle.clone());
    guard.admit(&file, b"").unwrap();
    (handle, guard)
}

fn inflate(guard: &ParserGuard, raw: &[u8]) -> Result<usize, pdfbound::Error> {
    Ok(guard.handle_for(raw).decode(&[Filter::FLATE], raw)?.bytes.len())
}

#[test]
fn a_limit_names_its_place_and_its_setting_and_trips_the_handle() {
    let file = drawing(FLATE, &bomb()).with_table(ROOT);
    let handle = handle(small());
    let error = ParserGuard::new(handle.clone()).admit(&&file[..], b"").unwrap_err().to_string();
    assert!(error.starts_with("object 5: ") && error.contains("raise max_decoded"), "{error}");
    assert_eq!(handle.budget().check().unwrap_err().outcome(), Outcome::DecodedSizeLimit);

    let ring = drawing("", b"/X Do").stream(6, RING, b"/X Do").with_table(ROOT);
    assert_eq!(refusal(&ring), Outcome::DrawingLimit);
}

#[test]
fn two_readings_are_refused_even_where_ours_is_damaged() {
    for content in [encode::zlib(b"q Q"), b"x\x9c\xff".to_vec()] {
        let file = drawing("/Filter/AHx/Filter/Fl", &content).with_table(ROOT);
        let error = admit(&file).unwrap_err();
        assert_eq!((error.outcome(), error.advice()), (Outcome::Ambiguous, None));
    }
}

#[test]
fn damage_is_the_parsers_to_judge_but_for_a_file_that_does_not_open() {
    let cut = encode::zlib(&b"q Q ".repeat(1000));
    let broken = [&b"x\x9c\x00\x04\x00\xfb\xffq Q \x07"[..], &Random(1).bytes(5000)].concat();
    for (dictionary, content) in
        [(FLATE, &cut[..cut.len() - 6]), (FLATE, &broken), ("/Filter/Unknown", b"data")]
    {
        let file = drawing(dictionary, content).with_table(ROOT);
        admit(&file).unwrap();
        assert!(uploaded(&file).error().is_some());
    }
    assert_eq!(refusal(b"not a PDF"), Outcome::Damaged);
}

#[test]
fn content_is_refused_if_a_parser_may_find_filters_where_we_find_none() {
    for filter in ["/Filter(/FlateDecode)", "/Filter/Fl/DecodeParms<</Predictor 99>>"] {
        let file = drawing(filter, &encode::zlib(b"/X Do")).with_table(ROOT);
        let error = admit(&file).unwrap_err();
        assert!(error.outcome() == Outcome::Damaged && error.to_string().starts_with("object 5: "));
    }
}

#[test]
fn content_that_is_wrongly_labelled_is_priced_as_it_is_stored() {
    let file = drawing(FLATE, b"/X Do").stream(6, RING, b"/X Do").with_table(ROOT);
    assert_eq!(refusal(&file), Outcome::DrawingLimit);
}

#[test]
fn only_what_the_structure_or_the_drawing_needs_is_decoded() {
    let with = |dictionary: &str| {
        drawing("", b"/X Do").stream(6, &format!("{FLATE}{dictionary}"), &bomb()).with_table(ROOT)
    };
    let image = "/Subtype/Image/BitsPerComponent 8/ColorSpace/DeviceGray/Width 8/Height";
    assert!(admit(&with(&format!("{image} 8"))).is_ok());
    assert_eq!(refusal(&with(&format!("{image} 800000000"))), Outcome::ImageSizeLimit);
    assert_eq!(refusal(&with("/Subtype/Form")), Outcome::DecodedSizeLimit);

    for (dictionary, passes) in [
        ("/Type/EmbeddedFile", true),
        ("/Type/XRef", false),
        ("/W[1 1 1]", false),
        ("/N 1/First 4", false),
    ] {
        let dictionary = format!("{FLATE}{dictionary}");
        let listed = page().stream(6, &dictionary, &bomb()).with_table(ROOT);
        let unlisted = [page().with_table(ROOT), listed.clone(), page().with_table(ROOT)].concat();
        for file in [listed, unlisted] {
            let outcome = admit(&file).err().map(|error| error.outcome());
            assert_eq!(outcome, (!passes).then_some(Outcome::DecodedSizeLimit), "{dictionary}");
        }
    }
}

/// A page that draws nothing, with `resources`, and with `objects` from number 5 on.
fn listing(catalog: &str, resources: &str, objects: &[String]) -> Vec<u8> {
    let mut pdf = Pdf::default();
    pdf.object(1, format!("<</Type/Catalog/Pages 2 0 R{catalog}>>"))
        .object(2, "<</Type/Pages/Kids[3 0 R]/Count 1>>")
        .object(3, format!("<</Type/Page/Parent 2 0 R/Resources<<{resources}>>>>"));
    for (number, object) in (5..).zip(objects) {
        pdf.object(number, object);
    }
    pdf.with_table(ROOT)
}

#[test]
fn what_a_parser_reads_by_recursion_must_end_soon() {
    let nests = [
        ("/Names<</Dests 5 0 R>>", "", "<</Kids[NEXT]>>"),
        ("", "/ColorSpace<</A 5 0 R>>", "[/Separation/A NEXT<<>>]"),
        ("", "/Shading<</A<</Function 5 0 R>>>>", "<</Functions[NEXT]>>"),
        ("", "/Pattern<</A<</Shading<</Function[5 0 R]>>>>>>", "<</Functions[NEXT NEXT]>>"),
        ("", "/ExtGState<</A<</SMask<</TR 5 0 R>>>>>>", "<</Functions[NEXT]>>"),
    ];
    for (catalog, resources, link) in nests {
        let chain = |len: u32, last: u32| {
            let next = (6..5 + len).chain([last]);
            let links = next.map(|next| link.replace("NEXT", &format!("{next} 0 R")));
            listing(catalog, resources, &Vec::from_iter(links.chain(["<<>>".to_owned()])))
        };
        admit(&chain(10, 15)).unwrap();
        for file in [chain(1, 5), chain(10, 5), chain(100, 105)] {
            assert_eq!(refusal(&file), Outcome::DrawingLimit, "{link}");
        }
    }
    let tint =
        |alternate| listing("", &format!("/ColorSpace<</A[/DeviceN[/A]/{alternate}<<>>]>>"), &[]);
    admit(&tint("DeviceCMYK")).unwrap();
    assert_eq!(refusal(&tint("A")), Outcome::DrawingLimit);

    let inline = |alternate| {
        let content =
            format!("BI/W 1/H 1/BPC 8/CS[/I[/Separation/A/{alternate}<<>>]0<00>] ID a EI ");
        drawing("", content.as_bytes()).with_table(ROOT)
    };
    admit(&inline("G")).unwrap();
    assert_eq!(refusal(&inline("Separation")), Outcome::Ambiguous);
}

#[test]
fn a_default_tint_is_refused_only_for_a_parser_that_would_follow_it_without_end() {
    let strict = |file: &[u8]| {
        ParserGuard::new(handle(small())).refusing_default_tints().admit(&file, b"").is_ok()
    };
    let default = |space: &str| listing("", "/ColorSpace<</DefaultGray 5 0 R>>", &[space.into()]);
    let tint = default("[/Separation/Black/DeviceGray<<>>]");
    assert!(admit(&tint).is_ok() && !strict(&tint));
    assert!(strict(&default("[/CalGray<<>>]")));
}

#[test]
fn each_font_has_its_own_copy_of_a_shared_range() {
    const FONT: &str = "<</Subtype/Type0/DescendantFonts[5 0 R]>>";
    for is_direct in [true, false] {
        let fonts = |count: usize| {
            let value =
                |place| if is_direct { FONT.to_owned() } else { format!("{} 0 R", 6 + place) };
            let listed: String = (0..count).map(|it| format!("/F{it} {}", value(it))).collect();
            let mut objects = vec![FONT.to_owned(); 1 + count];
            objects[0] = "<</W[1 1000000 500]>>".to_owned();
            listing("", &format!("/Font<<{listed}>>"), &objects)
        };
        admit(&fonts(4)).unwrap();
        assert_eq!(refusal(&fonts(5)), Outcome::DrawingLimit);
        assert_eq!(uploaded(&fonts(5)).error(), None);
    }
}

#[test]
fn the_parser_has_the_whole_limit_and_the_files_size() {
    let file = drawing(FLATE, &encode::zlib(&vec![b' '; LIMIT as usize])).with_table(ROOT);
    let (handle, _) = admitted(&file);
    assert_eq!(handle.budget().decoded_bytes(), 0);
    assert_eq!(handle.budget().remaining(), LIMIT + file.len() as u64);
}

#[test]
fn a_stream_that_is_asked_for_again_is_work_until_that_runs_out() {
    let size = LIMIT as usize / 2;
    let raw = encode::zlib(&vec![7; size]);
    let (handle, guard) = admitted(&page().with_table(ROOT));
    let mut requests = 0;
    let limit = loop {
        match inflate(&guard, &raw) {
            Ok(len) => assert_eq!(len, size),
            Err(limit) => break limit,
        }
        requests += 1;
    };
    assert_eq!(limit.outcome(), Outcome::WorkLimit);
    assert_eq!(handle.budget().decoded_bytes(), size as u64);
    assert!((100..200).contains(&requests), "{requests}");
}

#[test]
fn a_thousand_pages_may_load_a_font_that_is_all_of_the_file() {
    let program: Vec<u8> = Random(1).bytes(200_000).iter().map(|byte| byte % 16).collect();
    let raw = encode::zlib(&program);
    let (_, guard) = admitted(&page().stream(6, FLATE, &raw).with_table(ROOT));
    for _ in 0..1000 {
        assert_eq!(inflate(&guard, &raw), Ok(program.len()));
    }
}

#[test]
fn equal_streams_are_all_charged_until_a_file_is_admitted_and_anew_for_each_file() {
    let (handle, raw) = (handle(Settings::default()), encode::zlib(b"12345"));
    let guard = ParserGuard::new(handle.clone());
    for due in [10, 15, 20] {
        inflate(&guard, &raw).and(inflate(&guard, &raw)).unwrap();
        assert_eq!(handle.budget().decoded_bytes(), due);
        guard.admit(&&page().with_table(ROOT)[..], b"").unwrap();
    }
}
