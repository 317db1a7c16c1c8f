//! Seeded files that hide a tree of forms or a large stream from some readings.

use crate::common::*;
use pdfbound::Settings;
use pdfbound_fixtures::odd;

#[test]
fn a_file_is_refused_if_a_known_reading_of_it_is_costly() {
    let mut reached = 0;
    for (seed, file) in (0..1500).map(|seed| (seed, odd::file(seed))) {
        let is_refused = forgiven(&file.bytes).error().is_some();
        assert!(is_refused || !file.is_reached, "seed {seed}: {:?}", file.kinds);
        reached += u32::from(file.is_reached);
    }
    assert!(reached > 300);
}

#[test]
fn the_same_oddities_refuse_no_honest_file() {
    for (seed, file) in (0..1000).map(|seed| (seed, odd::honest(seed))) {
        let settings = Settings::default();
        // These are ambiguous whatever the rival holds.
        let kinds = [
            "in the same object stream",
            "a comment in a header",
            "a last trailer without /Encrypt",
        ];
        let is_ambiguous = kinds.iter().any(|kind| file.kinds.contains(kind));
        let error = check_with(&file.bytes, settings, upload()).error();
        assert!(error.is_none() || is_ambiguous, "seed {seed}: {:?}: {error:?}", file.kinds);
    }
}
