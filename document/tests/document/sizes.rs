//! Promise 17: sound files of great size pass, and their work grows no faster than they do.

use crate::common::{FLATE, LIMIT, ROOT, check_with, data, handle, page, small, upload};
use pdfbound::{Outcome, Settings};
use pdfbound_document::{CheckOptions, Document, check};
use pdfbound_fixtures::{Random, deflate, encode, many};

/// The outcome of a check with the defaults, and the work that it was charged.
fn cost(file: &[u8], options: CheckOptions) -> (Outcome, u64) {
    let bounds = handle(Settings::default());
    (check(&file, &bounds, b"", options).outcome(), bounds.budget().work())
}

#[test]
fn the_largest_honest_files_pass_with_the_defaults() {
    for (name, count, make) in many::ALL {
        let (file, tenth) = (make(count), make(count / 10));
        for options in [CheckOptions::default(), CheckOptions::default().upload(true)] {
            let (outcome, work) = cost(&file, options);
            assert_eq!(outcome, Outcome::Ok, "{name} {options:?}");
            let of_tenth = cost(&tenth, options).1;
            assert!(work < 11 * of_tenth, "{name}: {work} and {of_tenth}");
        }
    }
}

#[test]
fn data_that_does_not_expand_never_refuses_a_file() {
    let noise = Random(17).bytes(3 * LIMIT as usize);
    let mut photos = page();
    for (number, photo) in (10..).zip(noise.chunks(100_000)) {
        photos.stream(number, "/Filter/DCTDecode", photo);
    }
    let attached = |filter, raw: &[u8]| page().stream(10, filter, raw).with_table(ROOT);
    for file in
        [photos.with_table(ROOT), attached("", &noise), attached(FLATE, &encode::zlib(&noise))]
    {
        assert_eq!(check_with(&file, small(), upload()).error(), None);
        let mut document = Document::open(&file[..], handle(small())).unwrap();
        let numbers = document.stream_numbers().unwrap();
        let read = numbers[1..].iter().flat_map(|&number| data(&mut document, number).unwrap());
        assert!(read.eq(noise.iter().copied()));
    }
}

#[test]
fn exactly_the_limit_passes_beyond_the_files_size_however_often_it_is_opened() {
    let with_zeros = |count: u64| {
        let mut raw = deflate::zlib_run(b"", 0, count);
        raw.resize(10_000, 0);
        page().stream(6, FLATE, &raw).with_table(ROOT)
    };
    let most = LIMIT + with_zeros(1).len() as u64 - b"payload".len() as u64;
    for (count, expected) in [(most, Outcome::Ok), (most + 1, Outcome::DecodedSizeLimit)] {
        let (file, bounds) = (with_zeros(count), handle(small()));
        Document::open(&file[..], bounds.clone()).unwrap();
        assert_eq!(check(&file, &bounds, b"", CheckOptions::default()).outcome(), expected);
    }
}

#[test]
fn streams_that_overlap_share_the_files_size() {
    // Each stream's data holds all the later ones.
    let mut nested = Random(17).bytes(LIMIT as usize / 2);
    for number in 10..14 {
        let front = format!("{number} 0 obj <</Length {}>> stream\n", nested.len());
        nested = [front.as_bytes(), &nested, b"\nendstream endobj\n"].concat();
    }
    let mut pdf = page();
    for number in 10..14 {
        let at = memchr::memmem::find(&nested, format!("{number} 0 obj").as_bytes()).unwrap();
        pdf.rows.insert(number, [1, (pdf.bytes.len() + at) as u64, 0]);
    }
    pdf.bytes.extend(nested);
    let report = check_with(&pdf.with_table(ROOT), small(), CheckOptions::default());
    assert_eq!(report.outcome(), Outcome::DecodedSizeLimit);
}

/// With the least byte limit, the allowance is nearly all the file's own.
#[test]
fn the_densest_sound_text_never_runs_out_of_work() {
    let settings = Settings::builder().max_decoded(64 << 10).build().unwrap();
    for item in ["0 ", "/", "[]", "()", "<</F/A>>", "%\n"] {
        let text = format!("[{}]", item.repeat((6 << 20) / item.len()));
        let file = page().object(6, text).with_table(ROOT);
        let report = check(&file, &handle(settings), b"", CheckOptions::default().upload(true));
        assert_eq!(report.error(), None, "{item}");
    }
}

#[test]
fn only_the_first_value_of_a_compressed_object_adds_to_the_allowance() {
    let text = format!("[{}]", "0 ".repeat(1000));
    let members: Vec<_> = (10..2010).map(|number| (number, &text)).collect();
    let file = page().packed(6, &members).with_xref_stream(ROOT);
    // Parsing them all takes about twice the allowance of this limit.
    let settings = Settings::builder().max_decoded(12 << 20).build().unwrap();
    let open = || Document::open(&file[..], handle(settings)).unwrap();

    let mut document = open();
    for (number, _) in &members {
        assert_eq!(document.value(*number).unwrap().as_array().map(<[_]>::len), Some(1000));
    }
    let mut document = open();
    let refusal = members.iter().find_map(|_| document.value(10).err());
    assert_eq!(refusal.map(|error| error.outcome()), Some(Outcome::WorkLimit));
}

#[test]
fn images_with_no_limit_share_one_allowance_for_measuring() {
    // Each bit is a blank row, and a row takes two codes.
    const ROWS: u64 = 6 << 20;
    let data = encode::zlib(&vec![0xff; ROWS as usize / 8]);
    let mut pdf = page();
    for number in 10..14 {
        pdf.stream(number, "/Filter[/Fl/CCF]/DecodeParms[null<</K -1/Columns 8>>]", &data);
    }
    let file = pdf.with_table(ROOT);
    let report = check(&file, &handle(Settings::default()), b"", CheckOptions::default());
    assert_eq!(report.outcome(), Outcome::Ok);
    let measured: Vec<_> = (report.streams.iter())
        .filter_map(|line| Some((line.image?.height, line.image_note.is_some())))
        .collect();
    assert_eq!(measured[0], (ROWS, false));
    assert!(measured[1].0 < ROWS / 2 && measured[1].1, "{measured:?}");
    assert_eq!(measured[2..], [(0, true); 2]);
}
