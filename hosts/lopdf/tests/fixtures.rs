//! The shared fixtures, at the default settings, each in a process whose peak memory is its own.

mod common;

use common::*;
use pdfbound::{Outcome, Settings};
use pdfbound_fixtures::{expanding, honest};
use std::process::Command;

const FIXTURE: &str = "PDFBOUND_TEST_FIXTURE";
const MAX_KIB: u64 = 64 << 10;

fn check(name: &str) {
    let file = pdfbound_fixtures::read(name);
    let expected = match name {
        honest::LARGE => ok("Bounded object stream\n"),
        _ => no_text(Outcome::DecodedSizeLimit),
    };
    assert_eq!(text(&file, Settings::default()), expected);
    if name != honest::LARGE {
        let loaded = gated(Settings::default(), |guard| pdfbound_lopdf::load(&file, guard));
        assert_eq!(loaded.err(), Some(expected.0));
    }
    if cfg!(target_os = "linux") {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        let peak: u64 = peak.trim_end_matches("kB").trim().parse().unwrap();
        assert!(peak < MAX_KIB, "the peak was {peak} KiB");
    }
}

#[test]
fn each_ends_as_it_should_in_64_mib() {
    if let Ok(name) = std::env::var(FIXTURE) {
        return check(&name);
    }
    let mut failed = Vec::new();
    for name in expanding::ALL.map(|fixture| fixture.0).into_iter().chain([honest::LARGE]) {
        let child = Command::new(std::env::current_exe().unwrap()).env(FIXTURE, name).output();
        let report = String::from_utf8(child.unwrap().stdout).unwrap();
        if !report.contains("ok. 1 passed") {
            failed.push(format!("{name}: {report}"));
        }
    }
    assert!(failed.is_empty(), "{}", failed.concat());
}
