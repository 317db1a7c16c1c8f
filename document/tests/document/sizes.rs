//! Promise 17: sound files of great size pass, and their work grows no faster than they do.

use crate::common::{ROOT, handle, page};
use pdfbound::{Outcome, Settings};
use pdfbound_document::{CheckOptions, Document, check};
use pdfbound_fixtures::{encode, many};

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
            assert!(work < 11 * cost(&tenth, options).1, "{name}");
        }
    }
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
