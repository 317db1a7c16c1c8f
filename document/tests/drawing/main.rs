//! Promises 21, 22 and 24. Expected counts are those that each file was built with.

mod counts;
mod limits;
mod pixels;
mod properties;

use pdfbound::{Handle, Outcome, Settings};
use pdfbound_document::{CheckOptions, CheckReport, Drawing, check};
use pdfbound_fixtures::Random;
use pdfbound_fixtures::sketch::Sketch;

fn check_with(file: &[u8], settings: Settings, upload: bool) -> CheckReport {
    let handle = Handle::without_deadline(settings.max_decoded(), settings);
    check(&file, &handle, b"", CheckOptions::default().upload(upload))
}

fn uploaded(file: &[u8]) -> CheckReport {
    check_with(file, Settings::default(), true)
}

/// The drawing of a file that passes.
#[track_caller]
fn drawing(file: &[u8]) -> Drawing {
    let report = uploaded(file);
    assert_eq!(report.error(), None);
    report.drawing.unwrap()
}

/// Why a file's drawing is refused.
#[track_caller]
fn refusal(file: &[u8]) -> String {
    let report = uploaded(file);
    assert_eq!(report.outcome(), Outcome::DrawingLimit, "{:?}", report.error());
    report.error().unwrap()
}

/// A form that draws the next ten times, `levels` deep. The last has one operation.
fn fan(sketch: &mut Sketch, levels: u32) -> String {
    let last = sketch.form("", "n");
    (0..levels)
        .fold(last, |next, _| sketch.form(&format!("/XObject<</X {next}>>"), &"/X Do ".repeat(10)))
}

#[test]
fn any_drawing_has_the_counts_of_a_model() {
    let mut random = Random(20);
    for _ in 0..1500 {
        properties::drawing(&random.bytes(200));
    }
}

#[test]
fn nothing_hides_a_range_of_a_character_map() {
    let mut random = Random(21);
    for _ in 0..3000 {
        let choices: Vec<_> = (0..random.below(40)).map(|_| random.below(14) as u8).collect();
        properties::character_map(&choices);
    }
}
