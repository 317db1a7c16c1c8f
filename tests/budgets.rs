//! Promises 1 to 6, the driver's own rules, and sizes past 4 GiB.

mod common;

use common::{MODES, plan};
use pdfbound::Mode::Strict;
use pdfbound::storage::{Buffer, Lent, Stage};
use pdfbound::streams::{CHUNK_BYTES, Status};
use pdfbound::{Budget, Cause, Decoder, Error, Workspace};
use pdfbound_core::CHECKPOINT_BYTES;
use pdfbound_fixtures::deflate::zlib_run;
use pdfbound_fixtures::{Random, encode, honest};
use pdfbound_testkit::is_miniz;
use pdfbound_testkit::run::{Cuts, decode, unlimited};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

fn cause<T>(result: Result<T, Error>) -> Option<Cause> {
    result.err().map(|error| error.cause())
}

#[test]
fn exactly_the_limit_passes_and_a_trip_is_for_good() {
    let budget = Budget::new(10).with_work_limit(5);
    assert_eq!(
        (budget.charge(10), budget.charge_work(5), budget.check()),
        (Ok(()), Ok(()), Ok(()))
    );
    assert_eq!(cause(budget.charge_work(1)), Some(Cause::WorkLimit));
    budget.trip(Cause::Timeout);
    assert_eq!(
        [budget.charge(1), budget.charge(0), budget.check()].map(cause),
        [Some(Cause::WorkLimit); 3]
    );
    assert_eq!(
        (budget.decoded_bytes(), budget.work(), format!("{budget:?}")),
        (11, 6, "Budget(11 of 10 bytes)".to_owned())
    );
}

#[test]
fn the_defaults_are_those_of_the_docs() {
    let budget = Budget::default();
    assert_eq!(
        (budget.charge(128 << 20), budget.charge_work((48 + 2 * 128) << 20)),
        (Ok(()), Ok(()))
    );
    assert_eq!(cause(budget.charge_work(1)), Some(Cause::WorkLimit));
    assert_eq!(cause(Budget::default().charge((128 << 20) + 1)), Some(Cause::DecodedSizeLimit));
}

#[test]
fn totals_saturate_and_never_wrap() {
    let budget = Budget::new(u64::MAX - 1);
    assert!(budget.charge(5).is_ok() && budget.charge(u64::MAX).is_err());
    assert_eq!(budget.decoded_bytes(), u64::MAX);
}

#[test]
fn budgets_nest() {
    let document = Budget::new(100);
    let (first, second) = (document.child(10), document.child(1000));
    assert_eq!(
        (cause(first.charge(11)), document.check()),
        (Some(Cause::DecodedSizeLimit), Ok(()))
    );
    assert_eq!(second.child(1000).charge(89), Ok(()));
    assert_eq!(cause(second.charge(1)), Some(Cause::DecodedSizeLimit));
    assert_eq!((document.decoded_bytes(), second.decoded_bytes()), (101, 90));
    assert!(document.child(5).check().is_err());
}

#[test]
fn a_tripped_budget_never_looks_like_damage() {
    let budget = Budget::default();
    budget.trip(Cause::Truncated);
    assert_eq!(cause(budget.check()), Some(Cause::Cancelled));
    for mode in MODES {
        let run = decode(
            &plan("Fl", mode),
            &zlib_run(b"", 0, 1 << 20)[..900],
            &Budget::new(70_000),
            &Cuts::whole(),
        );
        assert_eq!(
            (cause(run.result), run.report.repairs().count()),
            (Some(Cause::DecodedSizeLimit), 0)
        );
    }
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn threads_share_a_budget_exactly() {
    let budget = Budget::new(30_000);
    let passed: usize = std::thread::scope(|scope| {
        let threads = [0; 4]
            .map(|_| scope.spawn(|| (0..10_000).filter(|_| budget.charge(1).is_ok()).count()));
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    // A charge that is within the limit can still see that another thread has tripped the budget.
    assert!((30_000 - 3..=30_000).contains(&passed) && budget.decoded_bytes() == 40_000);
}

fn empty_blocks(count: usize) -> Vec<u8> {
    [&[0x78, 0x9c], &[0, 0, 0, 0xff, 0xff].repeat(count)[..], &[3, 0, 0, 0, 0, 1]].concat()
}

#[test]
fn cancellation_is_seen_within_a_chunk_of_input_or_output() {
    let streams = [
        ("Fl", zlib_run(b"", 0, 9 << 20)),
        ("Fl", empty_blocks(400_000)),
        ("AHx", vec![b' '; 2 << 20]),
        ("Fl AHx", zlib_run(b"", b' ', 9 << 20)),
        ("", vec![0; 2 << 20]),
    ];
    for (chain, raw) in streams {
        let calls = AtomicU32::new(0);
        let hook = || (calls.fetch_add(1, Relaxed) == 3).then_some(Cause::Timeout);
        let run = decode(&plan(chain, Strict), &raw, &unlimited().with_hook(&hook), &Cuts::whole());
        assert_eq!((cause(run.result), calls.into_inner()), (Some(Cause::Timeout), 4), "{chain}");
        assert!(
            run.report.input_bytes.max(run.report.decoded_bytes) <= 3 * CHUNK_BYTES as u64,
            "{chain}"
        );
    }
}

#[test]
fn sizes_past_4_gib_are_right() {
    const SIZE: u64 = (4 << 30) + 1000;
    let raw = zlib_run(b"", 7, SIZE);
    let (budget, mut decoder) =
        (Budget::new(SIZE), Decoder::new(&plan("Fl", Strict), Workspace::new()).unwrap());
    assert_eq!(decoder.count(&budget, &raw, true), Ok(Status::Done));
    assert_eq!(
        (decoder.report().output_bytes, budget.decoded_bytes(), decoder.report().checksum.code()),
        (SIZE, SIZE, "verified")
    );

    decoder.restart(&plan("Fl", Strict).count_only()).unwrap();
    assert_eq!(
        cause(decoder.count(&Budget::new(SIZE - 1), &raw, true)),
        Some(Cause::DecodedSizeLimit)
    );
    assert!(decoder.report().output_bytes > SIZE - 2 * CHUNK_BYTES as u64);
}

#[test]
fn input_offsets_past_4_gib_are_right() {
    let block = [&[0, 0xff, 0xff, 0, 0][..], &[1; 0xffff]].concat();
    let (budget, mut decoder) =
        (unlimited(), Decoder::new(&plan("Fl", Strict).count_only(), Workspace::new()).unwrap());
    decoder.count(&budget, &[0x78, 0x9c], false).unwrap();
    (0..66_000)
        .for_each(|_| assert_eq!(decoder.count(&budget, &block, false), Ok(Status::NeedsInput)));
    let error = decoder.count(&budget, &[7], true).unwrap_err();
    assert_eq!(
        (error.offset(), decoder.report().input_bytes),
        (Some(66_000 * 65_540 + 3), 66_000 * 65_540 + 3)
    );
}

#[test]
#[cfg(not(target_family = "wasm"))]
#[cfg_attr(debug_assertions, ignore = "the promise is for a release build")]
fn a_full_decode_runs_on_a_16_kib_stack() {
    let (payload, shape) = (
        honest::content(300_000, &mut Random(16)),
        encode::Shape { colors: 3, bits: 8, columns: 100 },
    );
    let raw = encode::ascii85(&encode::lzw(
        &encode::zlib(&encode::png(&payload, shape, |row| (row % 5) as u8)),
        true,
    ));
    let plan = plan("A85 LZW Fl,Predictor=15,Colors=3,Columns=100", Strict);
    let (mut stages, mut bytes) =
        (vec![Stage::EMPTY; plan.stages()], vec![0; plan.workspace_bytes()]);
    let mut output = vec![0; payload.len()];
    let decode = || {
        Decoder::new(&plan, (&mut stages[..], &mut bytes[..]))?.copy(
            &Budget::default(),
            &raw,
            true,
            &mut Lent::new(&mut output),
        )
    };

    let stack = if is_miniz() { 64 << 10 } else { 16 << 10 };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(stack).spawn_scoped(scope, decode);
        assert_eq!(thread.unwrap().join().unwrap(), Ok(Status::Done));
    });
    assert!(output == payload);
}

#[test]
fn too_little_memory_is_an_error() {
    let plan = plan("Fl,Predictor=12", Strict);
    for (fewer_stages, fewer_bytes) in [(1, 0), (0, 1)] {
        let (mut stages, mut bytes) = (
            vec![Stage::EMPTY; plan.stages() - fewer_stages],
            vec![0; plan.workspace_bytes() - fewer_bytes],
        );
        assert_eq!(
            cause(Decoder::new(&plan, (&mut stages[..], &mut bytes[..]))),
            Some(Cause::MemoryTooSmall)
        );
    }
    let mut decoder = Decoder::new(&common::plan("", Strict), (&mut [][..], &mut [][..])).unwrap();
    assert_eq!(
        [cause(decoder.restart(&plan)), cause(decoder.count(&unlimited(), b"", true))],
        [Some(Cause::MemoryTooSmall); 2]
    );
}

#[test]
fn a_sink_that_fails_ends_the_decoder() {
    let (plan, mut space) = (plan("AHx", Strict), [9; 3]);
    let (mut decoder, mut output) =
        (Decoder::new(&plan, Workspace::new()).unwrap(), Lent::new(&mut space));
    assert_eq!(decoder.copy(&unlimited(), b"010203", false, &mut output), Ok(Status::NeedsInput));
    assert_eq!(
        cause(decoder.copy(&unlimited(), b"04", false, &mut output)),
        Some(Cause::TooLargeToHold)
    );
    assert_eq!(cause(decoder.count(&unlimited(), b">", true)), Some(Cause::TooLargeToHold));
    output.truncate(1);
    assert_eq!(space, [1, 0, 0]);

    decoder.restart(&plan).unwrap();
    assert!(
        decoder
            .for_each(&unlimited(), b"01", false, |_| Err::<(), Box<dyn std::error::Error>>(
                "full".into()
            ))
            .is_err()
    );
    assert_eq!(cause(decoder.count(&unlimited(), b">", true)), Some(Cause::Cancelled));
}

#[test]
fn a_decoder_resumes_wherever_it_can_save() {
    let payload = [
        honest::content(150_000, &mut Random(3)),
        Random(4).bytes(70_000),
        b"fixed, fixed".repeat(3),
    ]
    .concat();
    let (raw, plan, mut point) =
        (encode::zlib(&payload), plan("Fl", Strict), Box::new([0; CHECKPOINT_BYTES]));
    let (mut decoder, mut saved) = (Decoder::new(&plan, Workspace::new()).unwrap(), 0);
    let mut workspace = Workspace::new();
    assert!(!decoder.save(&mut point));
    while let rest @ [_, ..] = &raw[decoder.report().input_bytes as usize..] {
        let step = decoder
            .step(&Budget::default(), &rest[..rest.len().min(2999)], false, 9000)
            .map(|step| step.output.len());
        assert!(step.unwrap() <= 9000);
        if decoder.save(&mut point) {
            let (mut resumed, mut output) =
                (Decoder::new(&plan, &mut workspace).unwrap(), pdfbound::Growing::new(u64::MAX));
            resumed.resume(&plan, &point).unwrap();
            let budget = unlimited();
            resumed
                .copy(&budget, &raw[decoder.report().input_bytes as usize..], true, &mut output)
                .unwrap();
            assert!(output.items() == &payload[decoder.report().output_bytes as usize..]);
            let beyond_input = budget.work() - resumed.report().input_bytes;
            assert!((4096..200_000).contains(&beyond_input), "{beyond_input}");
            saved += 1;
        }
    }
    assert!(saved > if is_miniz() { 0 } else { 20 });
    for other in [common::plan("LZW", Strict), common::plan("Fl,Predictor=2", Strict)] {
        assert_eq!(cause(decoder.resume(&other, &point)), Some(Cause::InputChanged));
        assert_eq!(
            (cause(decoder.count(&unlimited(), b"", true)), decoder.save(&mut point)),
            (Some(Cause::InputChanged), false)
        );
    }
    assert!(
        !Decoder::new(&common::plan("", Strict).count_only(), Workspace::new())
            .unwrap()
            .save(&mut point)
    );
}

/// Choosing the wrapper holds the first bytes back, and a point has no room for them.
#[test]
fn a_point_in_the_first_bytes_of_raw_data_loses_none_of_them() {
    let payload = b"abcabcabd".repeat(9);
    let raw = miniz_oxide::deflate::compress_to_vec(&payload, 1);
    let (plan, mut point) = (plan("Fl", Strict), Box::new([0; CHECKPOINT_BYTES]));
    let (mut decoder, mut saved) = (Decoder::new(&plan, Workspace::new()).unwrap(), 0);
    while decoder.report().output_bytes < payload.len() as u64 {
        decoder.step(&unlimited(), &raw[decoder.report().input_bytes as usize..], true, 1).unwrap();
        if decoder.save(&mut point) {
            let mut resumed = Decoder::new(&plan, Workspace::new()).unwrap();
            let mut output = pdfbound::Growing::new(u64::MAX);
            resumed.resume(&plan, &point).unwrap();
            let rest = &raw[decoder.report().input_bytes as usize..];
            resumed.copy(&unlimited(), rest, true, &mut output).unwrap();
            assert_eq!(output.items(), &payload[decoder.report().output_bytes as usize..]);
            saved += 1;
        }
    }
    assert!(saved > 0 || is_miniz());
}
