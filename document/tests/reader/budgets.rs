//! What the reader charges, and what it does once a budget has tripped.

use crate::common::{
    FLATE, Opened, ROOT, Result, Watched, count_all, decoded, open_with, outcome, page, rebuilt,
    under,
};
use pdfbound::streams::CHUNK_BYTES;
use pdfbound::{Budget, Cause, Handle, Outcome, Settings};
use pdfbound_fixtures::deflate::zlib_run;
use pdfbound_fixtures::pdf::{self, Pdf};
use pdfbound_fixtures::{read, slow};
use std::cell::Cell;
use std::ops::Range;

const CHUNK: u64 = CHUNK_BYTES as u64;

#[test]
fn an_honest_xref_stream_is_charged_once() {
    // Seven rows, each of eight bytes and a predictor's tag.
    let (file, rows, payload) = (page().with_xref_stream(ROOT), 7 * 9, 7);
    let handle = under(Settings::default());
    open_with(&file, &handle, |document| {
        assert_eq!(handle.budget().decoded_bytes(), rows);
        count_all(document)?;
        assert_eq!(handle.budget().decoded_bytes(), rows + payload);
        // Only the first decoding that a caller asks for is paid for.
        decoded(document, 6)?;
        assert_eq!(handle.budget().decoded_bytes(), 2 * rows + payload);
        Ok(())
    })
    .unwrap();
}

/// Storing these rows would pass the limit on entries long before the limit on bytes.
#[test]
fn an_over_expanding_xref_stream_is_refused_before_its_rows_are_stored() {
    let mut pdf = Pdf::default();
    let (start, entries) = (pdf.bytes.len(), format!("/W [1 1 1] /Size 9999999 {FLATE} {ROOT}"));
    let file = pdf.stream(1, &entries, &zlib_run(b"", 2, 3 * 9_999_999)).end(start);
    let limit = 8 << 20;
    let handle = Handle::without_deadline(limit, Settings::default());
    let result = open_with(&file, &handle, |_| Ok(()));
    assert_eq!(outcome(&result), Outcome::DecodedSizeLimit);
    assert!(handle.budget().decoded_bytes() <= limit + file.len() as u64 + CHUNK, "{handle:?}");
}

#[test]
fn a_lookup_and_its_retry_share_one_budget() {
    let padding = " ".repeat(100_000);
    let [right, wrong] = [[(10, "(a)"), (11, &padding)], [(12, "(b)"), (13, &padding)]];
    let mut pdf = page();
    pdf.packed(6, &right).packed(7, &wrong).rows.insert(10, [2, 7, 0]);
    let file = pdf.with_xref_stream(ROOT);
    // The wrong container, a listing of both after the scan, and the right one.
    let cost = 4 * pdf::container(&right).0.len() as u64;
    for batch in [false, true] {
        for (limit, expected) in [(cost, Outcome::Ok), (cost - 1, Outcome::DecodedSizeLimit)] {
            let settings = Settings::builder().max_lookup(limit).index_memory(0).build().unwrap();
            open_with(&file, &under(settings), |document| {
                let found =
                    if batch { document.objects(&[10]).remove(0) } else { document.object(10) };
                assert_eq!(outcome(&found), expected);
                // The next lookup has a budget of its own.
                assert_eq!(document.object(12)?.bytes, b"(b)");
                Ok(())
            })
            .unwrap();
        }
    }
}

/// A page, and then a mebibyte that only a scan would read.
fn with_untouched_part() -> (Pdf, u64) {
    let mut pdf = page();
    let middle = pdf.object(9, " ".repeat(1 << 20)).bytes.len() as u64 / 2;
    (pdf, middle)
}

#[test]
fn a_limit_never_starts_recovery() {
    type Make = fn(&mut Pdf) -> Vec<u8>;
    let packed: Make = |pdf| pdf.packed(6, &[(7, " ".repeat(2 << 20))]).with_xref_stream(ROOT);
    let long_rows: Make = |pdf| pdf.object(300_000, "1").with_xref_stream(ROOT);
    let long_table: Make = |pdf| pdf.object(5000, "1").with_table(ROOT);
    let deep_trailer: Make = |pdf| pdf.with_table(&format!("{ROOT} /K {}", "[".repeat(500)));
    let (any, settings) = (Budget::DEFAULT_LIMIT, Settings::builder());
    for (make, limit, settings, expected) in [
        (long_rows, 10, settings, Outcome::DecodedSizeLimit),
        (packed, 10_000, settings, Outcome::DecodedSizeLimit),
        (packed, any, settings.max_lookup(64 << 10), Outcome::DecodedSizeLimit),
        (packed, any, settings.max_object(1000), Outcome::ObjectSizeLimit),
        (long_table, any, settings, Outcome::WorkLimit),
        (deep_trailer, any, settings, Outcome::StructureLimit),
    ] {
        let (mut pdf, middle) = with_untouched_part();
        let file = make(&mut pdf);
        let handle = Handle::without_deadline(limit, settings.build().unwrap());
        let source = Watched(&file, |range: Range<u64>| {
            assert!(!range.contains(&middle), "{expected:?} started a scan");
            // The work runs out in the middle of the long table.
            if expected == Outcome::WorkLimit && range.contains(&(file.len() as u64 - 50_000)) {
                handle.budget().charge_work(u64::MAX).unwrap_err();
            }
            Ok(())
        });
        let result = open_with(&source, &handle, |document| {
            assert_eq!(outcome(&document.objects(&[7])[0]), expected);
            let result = document.object(7);
            assert_eq!(rebuilt(document), None);
            result
        });
        assert_eq!(outcome(&result), expected);
    }
}

#[test]
fn cancellation_is_seen_within_a_chunk_of_any_long_read() {
    let long = |text: &str| text.repeat((1 << 20) / text.len());
    let with = |text: String| page().object(6, text).with_table(ROOT);
    for (what, file) in [
        ("junk before the header", long("x").into_bytes()),
        ("the scan", page().object(6, long(" ")).bytes.clone()),
        ("a table", page().object(50_000, "1").with_table(ROOT)),
        ("white space", with(long(" "))),
        ("a comment", with(long("%"))),
        ("a string", with(format!("<< /K ({}) >>", long("a")))),
        ("an array", with(format!("<< /K [{}] >>", long("1 ")))),
        ("the search for an end", with(format!("<< >> stream\n{}", long("a")))),
        ("stream data", page().stream(6, "/Filter /AHx", long(" ").as_bytes()).with_table(ROOT)),
    ] {
        let (handle, read, after) = (under(Settings::default()), Cell::new(0), Cell::new(0));
        let source = Watched(&file, |range: Range<u64>| {
            let counter = if read.get() < 300_000 { &read } else { &after };
            counter.set(counter.get() + range.end - range.start);
            if read.get() >= 300_000 {
                handle.budget().trip(Cause::Cancelled);
            }
            Ok(())
        });
        let result = open_with(&source, &handle, count_all);
        assert_eq!(outcome(&result), Outcome::Cancelled, "{what}");
        assert!(after.get() <= CHUNK, "{what}: {} more bytes", after.get());
    }
}

/// A host asks for many small things, and must not be told that one is missing or damaged instead.
#[test]
fn a_tripped_budget_fails_every_later_call() {
    type Call = fn(&mut Opened<'_>) -> Result<()>;
    let calls: [(&str, Call); 9] = [
        ("stream_numbers", |document| document.stream_numbers().map(drop)),
        ("stream", |document| document.stream(5).map(drop)),
        ("missing stream", |document| document.stream(99).map(drop)),
        ("object", |document| document.object(1).map(drop)),
        ("missing object", |document| document.object(99).map(drop)),
        ("objects", |document| document.objects(&[99]).remove(0).map(drop)),
        ("members", |document| document.members(6, |_| {}).map(drop)),
        ("text", |document| document.text(5).map(drop)),
        ("raw", |document| document.raw(0..10).map(drop)),
    ];
    let file = read("good-small.pdf");
    for (name, call) in calls {
        let handle = under(Settings::default());
        let result = open_with(&file, &handle, |document| {
            handle.budget().trip(Cause::Timeout);
            call(document)
        });
        assert_eq!(outcome(&result), Outcome::ExtractionTimeout, "{name}");
        let again = open_with(&page().with_table(ROOT), &handle, |_| Ok(()));
        assert_eq!(outcome(&again), Outcome::ExtractionTimeout);
    }
}

#[test]
fn slow_files_stop_at_the_allowance_of_work() {
    // That of the default budget, before the file's own. The chunk that passes it is charged whole.
    const ALLOWANCE: u64 = (48 << 20) + 2 * Budget::DEFAULT_LIMIT;
    for (name, _) in slow::ALL {
        let (file, served) = (read(name), Cell::new(0));
        let source = Watched(&file, |range: Range<u64>| {
            served.set(served.get() + range.end - range.start);
            Ok(())
        });
        let handle = under(Settings::default());
        let result = open_with(&source, &handle, count_all);
        assert_eq!(outcome(&result), Outcome::WorkLimit, "{name}");
        let past = handle.budget().work().checked_sub(ALLOWANCE + 48 * file.len() as u64);
        assert!(past.is_some_and(|past| past < ALLOWANCE / 16), "{name}: {past:?} units past");
        // Reading four bytes is a unit, whatever is then done with them.
        assert!(served.get() <= 4 * ALLOWANCE, "{name}: {} bytes read", served.get());
    }
}

#[test]
fn the_work_of_honest_files_grows_in_proportion() {
    for scanned in [false, true] {
        let [small, large] = [1000, 8000].map(|streams| {
            let mut pdf = page();
            (6..streams).for_each(|number| _ = pdf.stream(number, "/Length 1", b"payload"));
            let file = if scanned { pdf.bytes } else { pdf.with_table(ROOT) };
            let handle = under(Settings::default());
            open_with(&file, &handle, count_all).unwrap();
            handle.budget().work()
        });
        assert!((6 * small..10 * small).contains(&large), "{small} and {large}");
    }
}
