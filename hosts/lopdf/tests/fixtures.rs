//! The shared fixtures, at the default settings.

mod common;

use common::*;
use pdfbound::{Outcome, Settings};
use pdfbound_fixtures::honest;

fn check(name: &str) {
    let file = pdfbound_fixtures::read(name);
    let expected = match name {
        honest::LARGE => ok("Bounded object stream\n"),
        _ => no_text(Outcome::DecodedSizeLimit),
    };
    assert_eq!(text(&file, Settings::default()), expected);
    if name != honest::LARGE {
        let loaded =
            gated(Settings::default(), |options| pdfbound_lopdf::open_with(&file, options));
        assert_eq!(loaded.err(), Some(expected.0));
    }
}

#[test]
fn each_ends_as_it_should_in_64_mib() {
    each_fixture_in_64_mib(check);
}
