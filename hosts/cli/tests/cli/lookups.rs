//! What `object` and `members` return, and what each way of looking up costs.

use crate::run::{Ran, pdfbound, saved};
use pdfbound_fixtures::honest::{self, LARGE, LARGE_BYTES, LARGE_CONTAINER, LARGE_ENTRIES};
use pdfbound_fixtures::pdf::{self, Pdf};
use pdfbound_fixtures::shared::number;
use pdfbound_fixtures::{Random, encode, sha256};
use serde_json::{Value, json};
use std::sync::LazyLock;

type Member = (u32, Vec<u8>);

static MEMBERS: LazyLock<Vec<Member>> = LazyLock::new(|| honest::large_members(1));
const PASS: u64 = LARGE_BYTES as u64;
/// The large file's cross-reference stream: eight bytes and a predictor's tag for each object.
const TABLE: u64 = 9 * (LARGE_ENTRIES as u64 + 4);
const PICKED: u64 = 2000;

/// Checks the answers to a lookup of `wanted`, and returns its `stats`.
fn answered(ran: &Ran, wanted: &[&Member]) -> Value {
    let (lines, stats) = ran.objects();
    assert_eq!(lines.len(), wanted.len(), "{ran}");
    for (line, (object, bytes)) in lines.iter().zip(wanted) {
        let found = json!([line["object"], line["outcome"], line["bytes"], line["sha256"]]);
        assert_eq!(found, json!([object, "ok", bytes.len(), sha256(bytes)]), "{ran}");
    }
    stats
}

/// The bytes that the lookups decoded beyond one pass, and the peak of the buffers.
fn cost_in_large(options: &str, wanted: &[&Member]) -> (u64, u64) {
    let call = pdfbound("object --json").words(options).fixture(LARGE);
    let ran = call.each(wanted.iter().map(|member| member.0)).run().exits(0).quietly();
    let stats = answered(&ran, wanted);
    // Only an index hands objects out again.
    let again = wanted.iter().map(|member| member.1.len() as u64).sum::<u64>();
    let again = if options.contains("--one-by-one") { again } else { 0 };
    assert_eq!(number(&stats["decoded_bytes"]), TABLE + PASS + again);
    (number(&stats["lookup_bytes"]) - PASS, number(&stats["peak_buffer_bytes"]))
}

/// Distinct members, in no order.
fn picked(count: u64) -> Vec<&'static Member> {
    let (mut all, mut random) = (MEMBERS.iter().collect::<Vec<_>>(), Random(5));
    (0..count).map(|_| all.swap_remove(random.below(all.len() as u64) as usize)).collect()
}

#[test]
fn the_catalog_takes_one_pass_and_128_kib() {
    let (beyond, peak) = cost_in_large("", &[MEMBERS.last().unwrap()]);
    assert_eq!(beyond, 0);
    assert!((32 << 10..=128 << 10).contains(&peak), "{peak}");
}

#[test]
fn a_batch_takes_one_pass() {
    assert_eq!(cost_in_large("", &picked(PICKED)).0, 0);
}

#[test]
fn an_index_makes_each_lookup_a_fraction_of_a_pass() {
    // miniz_oxide can resume only between blocks, and this stream has about 30. A lookup then
    // decodes half of one on average, however large the index is.
    let with_8_mib = if cfg!(feature = "miniz") { 50 } else { 150 };
    for (memory, fraction) in [(8 << 20, with_8_mib), (1 << 20, 12)] {
        let options = format!("--one-by-one --max-decoded 1TiB --index-memory {memory}");
        let (beyond, peak) = cost_in_large(&options, &picked(PICKED));
        assert!(beyond / PICKED <= PASS / fraction, "1/{} of a pass", PASS * PICKED / beyond);
        assert!(peak <= memory + (128 << 10), "{peak}");
    }
}

#[test]
#[cfg(not(feature = "miniz"))]
fn thousands_of_scattered_lookups_pass_with_the_defaults() {
    let (_, peak) = cost_in_large("--one-by-one", &picked(5400));
    assert!(peak < 9 << 20, "{peak}");
}

#[test]
fn members_lists_the_large_container_in_one_pass() {
    let call = pdfbound("members --json --max-decoded").words(TABLE + PASS).fixture(LARGE);
    let lines = call.words(LARGE_CONTAINER).run().exits(0).quietly().lines();
    assert_eq!(lines.len(), MEMBERS.len());
    for (index, (line, (object, bytes))) in lines.iter().zip(MEMBERS.iter()).enumerate() {
        let sha256 = sha256(bytes);
        assert_eq!(
            *line,
            json!({"index": index, "object": object, "bytes": bytes.len(), "sha256": sha256})
        );
    }
}

#[test]
fn a_fall_back_to_full_passes_is_told_once() {
    let mut random = Random(3);
    let members: Vec<Member> =
        (10..60).map(|n| (n, honest::content(10_000, &mut random))).collect();
    let ((data, first), numbers) = (pdf::container(&members), Vec::from_iter(10..60));
    let wanted = [&members[49], &members[0], &members[25]];
    let (lzw, flate) = (encode::lzw(&data, true), encode::zlib(&data));
    for (filter, raw, options, times) in [
        ("LZWDecode", &lzw, "--one-by-one --index-memory 256KiB", 1),
        ("FlateDecode", &flate, "--one-by-one --index-memory 16KiB", 1),
        ("FlateDecode", &flate, "--one-by-one --index-memory 1", 1),
        ("FlateDecode", &flate, "--one-by-one --index-memory 256KiB", 0),
        // The container fits in the index.
        ("LZWDecode", &lzw, "--one-by-one", 0),
        // No index was asked for.
        ("LZWDecode", &lzw, "--one-by-one --index-memory 0", 0),
        ("LZWDecode", &lzw, "--index-memory 256KiB", 0),
    ] {
        let mut pdf = Pdf::with_page("[]");
        pdf.packed_raw(5, &numbers, first, &format!("/Filter /{filter}"), raw);
        let file = saved(&pdf.with_xref_stream("/Root 1 0 R"));
        let call = pdfbound("object --json").words(options).arg(&file);
        let ran = call.each(wanted.map(|member| member.0)).run().exits(0);
        answered(&ran, &wanted);
        assert_eq!(ran.stderr.lines().count(), times, "{ran}");
        if times > 0 {
            ran.says(&["object 59: ", "full pass", "--index-memory", "--one-by-one"]);
        }
    }
}

#[test]
fn objects_come_in_the_order_asked_past_a_missing_one() {
    let (catalog, font) = (pdf::CATALOG, pdf::FONT);
    for way in ["", "--one-by-one"] {
        let ran = pdfbound("object").words(way).fixture("good-small.pdf").words("4 99 1 4").run();
        let ran = ran.exits(1).says(&["object 99", "[not-found]"]);
        assert_eq!(ran.text(), format!("{font}\n{catalog}\n{font}\n"));
    }
}

#[test]
fn the_index_chooses_among_entries_of_one_number() {
    let mut pdf = Pdf::with_page("[]");
    pdf.packed(5, &[(7, "(a)"), (8, "(b)"), (7, "(c)")]);
    let file = saved(&pdf.with_xref_stream("/Root 1 0 R"));
    for (place, expected) in
        [("", "(c)"), ("--in 5", "(a)"), ("--in 5 --index 2", "(c)"), ("--in 5 --index 1", "(a)")]
    {
        let ran = pdfbound("object").arg(&file).words(7).words(place).run().exits(0);
        assert_eq!(ran.text(), expected, "{ran}");
    }
}

#[test]
fn an_object_of_exactly_the_limit_passes() {
    let size = pdf::FONT.len() + 1;
    for way in ["", "--one-by-one"] {
        let up_to = |limit: usize| {
            let call = pdfbound("object --json --max-object").words(limit).words(way);
            call.fixture("good-small.pdf").words("4 1").run()
        };
        assert_eq!(up_to(size).exits(0).objects().0[0]["bytes"], size);
        let (lines, _) = up_to(size - 1).exits(3).says(&["object 4", "--max-object"]).objects();
        assert_eq!([&lines[0]["outcome"], &lines[1]["outcome"]], ["object-size-limit", "ok"]);
    }
    let call = pdfbound("members --json --max-object").words(size - 1).fixture("good-small.pdf");
    let lines = call.words(6).run().exits(3).says(&["--max-object"]).lines();
    assert_eq!(lines[0]["bytes"], pdf::CATALOG.len() + 1);
    assert_eq!(lines[3]["outcome"], "object-size-limit");
}

#[test]
fn a_container_that_fails_its_checksum_yields_nothing() {
    let (data, first) = pdf::container(&[(7, "(a)"), (8, "(b)")]);
    let mut raw = encode::zlib(&data);
    *raw.last_mut().unwrap() ^= 1;
    let mut pdf = Pdf::with_page("[]");
    pdf.packed_raw(5, &[7, 8], first, "/Filter /FlateDecode", &raw);
    let file = saved(&pdf.with_xref_stream("/Root 1 0 R"));
    for (command, numbers) in [("object", "7 8"), ("object --one-by-one", "7 8"), ("members", "5")]
    {
        let call = || pdfbound(command).arg(&file).words(numbers);
        assert_eq!(call().run().exits(1).says(&["checksum", "--lenient"]).stdout, b"");
        let ran = call().words("--lenient").run().exits(0).says(&["repaired: ", "checksum"]);
        assert_eq!(ran.stderr.lines().count(), 1, "{ran}");
        assert!(ran.text() == "(a)(b)" || ran.text().contains(&sha256(b"(b)")), "{ran}");
    }
}
