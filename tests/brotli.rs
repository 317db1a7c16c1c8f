//! `BrotliDecode`.
#![cfg(feature = "brotli")]

use pdfbound::outcomes::Checksum;
use pdfbound::{Budget, Cause, Container, Decoder, Filter, Mode, Outcome, Plan, Workspace};
use pdfbound_testkit::brotli::writer::{Literals, Writer};
use pdfbound_testkit::brotli::{self, plan};
use pdfbound_testkit::run::{Cuts, Run, unlimited};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn whole(plan: &Plan, raw: &[u8]) -> Run {
    brotli::decode(plan, raw, &unlimited(), &Cuts::whole())
}

fn cause(plan: &Plan, raw: &[u8]) -> Option<Cause> {
    whole(plan, raw).result.err().map(|error| error.cause())
}

fn stored(mut writer: Writer, payload: &[u8]) -> Vec<u8> {
    writer.stored(payload);
    writer.finish().raw
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(7932),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn sound_data_gives_its_payload(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
        brotli::round_trip(&bytes);
    }

    #[test]
    fn nothing_depends_on_the_cutting(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
        brotli::cuts(&bytes);
    }
}

#[test]
fn a_run_that_overruns_its_meta_block_ends_alike_however_it_is_cut() {
    for (window_bits, len) in [(22, 500), (22, 5000), (10, 5000)] {
        let mut writer = Writer::new(window_bits);
        writer.stored(b"sound");
        writer.literals(&Literals { declared: 9, varied: true, ..Literals::of(len) });
        let Writer { raw, payload, .. } = writer.finish();
        let expected = whole(&plan(Mode::Lenient), &raw);
        assert!(expected.output.len() > 5 && payload.starts_with(&expected.output));
        assert_eq!(expected.report.repairs().next().unwrap().fault().cause(), Cause::Corrupt);
        for size in 1..40 {
            let run = brotli::decode(&plan(Mode::Lenient), &raw, &unlimited(), &Cuts::of(size, 99));
            assert_eq!(run, expected);
        }
    }
}

#[test]
fn a_window_passes_up_to_the_limit_in_either_form() {
    let strict = plan(Mode::Strict);
    for bits in 10..=30 {
        let raw = stored(Writer::large(bits), b"hi");
        let refusal = (bits > 24).then_some(Cause::WindowTooLarge);
        assert_eq!([cause(&strict, &raw), cause(&plan(Mode::Lenient), &raw)], [refusal; 2]);
        assert_eq!(whole(&strict.with_window_limit(1 << bits), &raw).output, b"hi");
    }
    for bits in 10..=24 {
        for raw in [stored(Writer::new(bits), b"hi"), Writer::new(bits).finish().raw] {
            assert_eq!(cause(&strict.with_window_limit(1 << bits), &raw), None);
            let refusal = cause(&strict.with_window_limit((1 << bits) - 1), &raw);
            assert_eq!(refusal.map(Cause::outcome), Some(Outcome::StructureLimit));
        }
    }
}

#[test]
fn the_windows_of_a_chain_add_up_to_twice_the_limit() {
    let refused_stage = |windows: &[u32]| {
        let wrap = |data: Vec<u8>, &bits: &u32| stored(Writer::new(bits), &data);
        let raw = windows.iter().rev().fold(b"hi".to_vec(), wrap);
        let plan =
            Plan::new(vec![Filter::named(b"BrotliDecode").unwrap(); windows.len()], Mode::Strict)
                .unwrap();
        let run = whole(&plan, &raw);
        assert!(run.result.is_err() || run.output == b"hi");
        run.result.err().map(|error| (error.cause(), error.stage().unwrap().0))
    };
    assert_eq!([refused_stage(&[24, 24]), refused_stage(&[21; 16])], [None; 2]);
    assert_eq!(refused_stage(&[24, 23, 23, 10]), Some((Cause::WindowTooLarge, 3)));
}

#[test]
fn the_modes_mean_what_they_mean_for_flate() {
    let (strict, lenient) = (plan(Mode::Strict), plan(Mode::Lenient));
    assert_eq!(cause(&strict, b""), None);
    assert_eq!(cause(&lenient, b"\x11\x3f not Brotli"), Some(Cause::Corrupt));

    let mut writer = Writer::new(22);
    writer.stored(b"hello");
    writer.flush();
    let corrupt = [&writer.raw[..], b"\xff"].concat();
    for (raw, fault, kept, loses_data) in [
        (&writer.raw[..6], Cause::Truncated, "hel", true),
        (&writer.raw[..], Cause::NoFinalBlock, "hello", false),
        (&corrupt[..], Cause::Corrupt, "hello", true),
    ] {
        let error = whole(&strict, raw).result.unwrap_err();
        assert_eq!((error.cause(), error.is_repairable()), (fault, true));
        assert_eq!(
            (error.stage(), error.offset()),
            (Some((0, "BrotliDecode")), Some(raw.len() as u64))
        );
        let run = whole(&lenient, raw);
        let repair = run.report.repairs().next().unwrap();
        assert_eq!((repair.fault(), repair.loses_data()), (error, loses_data));
        assert_eq!((&run.output[..], run.report.checksum), (kept.as_bytes(), Checksum::Absent));
    }
}

#[test]
fn it_takes_a_predictor_and_encodes_a_container() {
    let text = b"7 0 8 5 (one)(two)";
    let before = |place: usize| if place == 0 { 0 } else { text[place - 1] };
    let row: Vec<u8> = (0..18).map(|place| text[place].wrapping_sub(before(place))).collect();
    let raw = stored(Writer::new(16), &row);
    let filter = pdfbound::parse_filter("BrotliDecode,Predictor=2,Columns=18").unwrap();
    let plan = Plan::new([filter], Mode::Strict).unwrap();
    let reader =
        std::io::read_to_string(pdfbound::Reader::new(&plan, &raw[..], &unlimited()).unwrap());
    assert_eq!(reader.unwrap().as_bytes(), text);
    let container = Container::new(plan, 0..raw.len() as u64, 2, 8).unwrap();
    assert_eq!(pdfbound::lookup(&container, &raw, 8, None, &unlimited()).unwrap().bytes, b"(two)");
}

#[test]
fn four_hundred_mib_are_refused_in_little_more_than_a_window() {
    let mut writer = Writer::new(24);
    writer.stored(b"a");
    for _ in 0..400 {
        writer.literals(&Literals::of(1 << 20));
        writer.payload.clear();
    }
    let mut decoder = Decoder::new(&plan(Mode::Strict), Workspace::new()).unwrap();
    let error = decoder.count(&Budget::new(20 << 20), &writer.finish().raw, true).unwrap_err();
    assert_eq!((error.cause(), decoder.report().output_bytes), (Cause::DecodedSizeLimit, 20 << 20));
    assert!((16 << 20..25 << 20).contains(&decoder.memory_bytes()), "{}", decoder.memory_bytes());
}

#[test]
fn meta_blocks_and_tables_that_yield_next_to_nothing_are_priced() {
    let work_for_each = |add: &dyn Fn(&mut Writer)| {
        let mut writer = Writer::new(22);
        (0..1000).for_each(|_| add(&mut writer));
        let budget = unlimited();
        brotli::decode(&plan(Mode::Strict), &writer.finish().raw, &budget, &Cuts::whole())
            .result
            .unwrap();
        budget.work() / 1000
    };
    let of = |block: Literals| work_for_each(&|writer| writer.literals(&block));
    assert!(work_for_each(&Writer::flush) >= 24);
    assert!(of(Literals::of(1)) >= 3 * 1536);
    assert!(of(Literals { codes: 256, ..Literals::of(1) }) >= 258 * 1536);
    assert!(of(Literals { kinds: 256, codes: 2, ..Literals::of(1) }) >= 8 * 256 * 64);
}

#[test]
fn a_window_is_priced_even_if_nothing_goes_in_it() {
    let mut writer = Writer::new(24);
    writer.literals(&Literals { declared: 1 << 24, ..Literals::of(1) });
    let budget = Budget::new(10).with_work_limit(1 << 20);
    let run = brotli::decode(&plan(Mode::Strict), &writer.raw, &budget, &Cuts::whole());
    assert_eq!(run.report.outcome(), Outcome::WorkLimit);
}

/// `None` if the reference encoder is not installed.
#[cfg(not(target_family = "wasm"))]
fn reference(payload: &[u8], quality: u32, window: &str) -> Option<Vec<u8>> {
    use std::io::Write;
    use std::process::{Command, Stdio};
    let mut command = Command::new("brotli");
    command.args(["-c", "-q", &quality.to_string(), window]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?;
    let mut input = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || input.write_all(payload).unwrap());
        child.wait_with_output().unwrap()
    });
    assert!(output.status.success());
    Some(output.stdout)
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn the_reference_encoder_round_trips_at_every_quality_and_window() {
    let lines = (0..1500_u32).map(|n| format!("{} {} Td (line {n}) Tj\n", n * n % 613, n % 7));
    let payload = [lines.collect::<String>().as_bytes(), include_bytes!("../LICENSE-MIT")].concat();
    let plan = plan(Mode::Strict).with_window_limit(1 << 26);
    for quality in 0..=11 {
        for bits in 10..=26 {
            let window = format!("--{}={bits}", if bits > 24 { "large_window" } else { "lgwin" });
            let Some(raw) = reference(&payload, quality, &window) else {
                return eprintln!("skipped: the `brotli` command is not installed");
            };
            let budget = Budget::new(payload.len() as u64);
            let run = brotli::decode(&plan, &raw, &budget, &Cuts::of(1000, 5000));
            assert_eq!((run.result, run.report.input_bytes), (Ok(()), raw.len() as u64));
            assert!(run.output == payload, "quality {quality}, {window}");
        }
    }
}
