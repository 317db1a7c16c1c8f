//! Children of a budget for a purpose: what is paid for, turns and seeking. And allowances that grow.

use miniz_oxide::deflate::compress_to_vec_zlib;
use pdfbound::streams::{CHUNK_BYTES, Status};
use pdfbound::{Budget, Cause, Decoder, Filter, Mode, Plan, Reader, Workspace};
use std::io::Read;

#[test]
fn paid_bytes_are_free_once_and_work_never_is() {
    let budget = Budget::new(100);
    budget.charge(90).unwrap();
    let paid = budget.already_paid(90);
    assert_eq!(paid.remaining(), 100);
    paid.charge(60).unwrap();
    paid.charge_work(7).unwrap();
    assert_eq!((budget.decoded_bytes(), budget.work(), paid.remaining()), (90, 7, 40));
    paid.child(1000).charge(40).unwrap();
    assert_eq!((budget.decoded_bytes(), budget.remaining()), (100, 0));
    assert_eq!(paid.charge(1).unwrap_err().cause(), Cause::DecodedSizeLimit);
    assert_eq!(budget.already_paid(5).check().unwrap_err().cause(), Cause::DecodedSizeLimit);
}

#[test]
fn a_turn_is_a_child_with_no_limit_of_its_own() {
    let document = Budget::new(100);
    let stream = document.child(500);
    stream.charge(3).unwrap();
    let turn = stream.turn(10);
    turn.charge(4).unwrap();
    assert_eq!((turn.decoded_bytes(), stream.decoded_bytes(), turn.remaining()), (4, 7, 93));
    stream.trip(Cause::Timeout);
    assert_eq!(turn.check().unwrap_err().cause(), Cause::Timeout);
    assert_eq!((turn.remaining(), document.remaining()), (0, 93));
}

#[test]
fn allowed_work_reaches_every_level_but_an_exact_one() {
    let allowance = 48 << 20;
    let document = Budget::new(0);
    let stream = document.child(0);
    stream.allow_work(10);
    stream.charge_work(allowance + 10).unwrap();
    assert_eq!(document.charge_work(1).unwrap_err().cause(), Cause::WorkLimit);

    let exact = Budget::new(0).with_work_limit(5);
    exact.child(0).allow_work(10);
    exact.charge_work(5).unwrap();
    assert_eq!(exact.charge_work(1).unwrap_err().cause(), Cause::WorkLimit);
}

#[test]
fn a_turn_counts_bytes_and_work_from_its_own_start() {
    let budget = Budget::new(100);
    budget.charge(50).unwrap();
    let turn = budget.turn(10);
    turn.charge(4).unwrap();
    turn.charge_work(5).unwrap();
    assert!(!turn.turn_is_over());
    let inner = turn.child(100);
    inner.charge(1).unwrap();
    assert!(inner.turn_is_over() && turn.turn_is_over() && !budget.turn_is_over());
}

/// `hi` in hexadecimal, behind 4 MiB of white space that the second filter skips.
fn long_silence() -> (Plan, Vec<u8>) {
    let inner = [&vec![b' '; 4 << 20][..], b"6869>"].concat();
    let plan = Plan::new([Filter::FLATE, Filter::named(b"AHx").unwrap()], Mode::Strict).unwrap();
    (plan, compress_to_vec_zlib(&inner, 6))
}

#[test]
fn a_step_pauses_when_its_turn_is_over() {
    let (plan, raw) = long_silence();
    for units in [0, 300_000] {
        let budget = Budget::default();
        let mut decoder = Decoder::new(&plan, Workspace::new()).unwrap();
        let (mut input, mut output) = (&raw[..], Vec::<u8>::new());
        loop {
            let before = budget.decoded_bytes() + budget.work();
            let step = decoder.step(&budget.turn(units), input, true, CHUNK_BYTES).unwrap();
            let spent = budget.decoded_bytes() + budget.work() - before;
            assert!(spent <= units + 2 * CHUNK_BYTES as u64, "{spent} in a turn of {units}");
            output.extend(step.output);
            input = &input[step.consumed..];
            if step.status == Status::Done {
                break;
            }
        }
        assert_eq!(output, b"hi");
    }
}

#[test]
fn the_adapters_run_on_past_the_end_of_a_turn() {
    let ((plan, raw), budget) = (long_silence(), Budget::default());
    let turn = budget.turn(0);
    assert_eq!(pdfbound::decode(&plan, &raw, &turn).unwrap().bytes, b"hi");

    let mut read = Vec::new();
    Reader::new(&plan, &raw[..], &turn).unwrap().read_to_end(&mut read).unwrap();
    assert_eq!(read, b"hi");

    let mut chunks = Vec::new();
    let keep = |chunk: &[u8]| {
        chunks.push(chunk.to_vec());
        Ok::<(), pdfbound::Error>(())
    };
    Decoder::new(&plan, Workspace::new()).unwrap().for_each(&turn, &raw, true, keep).unwrap();
    assert_eq!(chunks, [b"hi"]);
}

#[test]
fn seeking_is_work_with_an_allowance_of_its_own() {
    let (limit, ordinary) = (1000, (48 << 20) + 2 * 1000);
    let budget = Budget::new(limit);
    budget.seeking().charge(10 * limit).unwrap();
    budget.seeking().charge_work(7 * limit).unwrap();
    assert_eq!((budget.decoded_bytes(), budget.work()), (0, 17 * limit));
    budget.charge_work(ordinary - limit).unwrap();
    assert_eq!(budget.seeking().charge(1).unwrap_err().cause(), pdfbound::Cause::WorkLimit);

    let exact = Budget::new(limit).with_work_limit(10);
    assert!(exact.seeking().charge(10).is_ok() && exact.seeking().charge(1).is_err());
}
