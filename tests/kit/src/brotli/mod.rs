//! The properties of Brotli. They need the feature `brotli` of `pdfbound`.

pub mod writer;

use crate::generate::Dice;
use crate::run::{Cuts, Run};
use pdfbound::streams::Status;
use pdfbound::{Budget, Decoder, Filter, Mode, Outcome, Plan, Workspace};
use writer::{Literals, Writer};

/// The project's Apache licence, from `brotli -q 11 -w 10` and `brotli -q 5 -w 22`.
const SAMPLES: [&[u8]; 2] =
    [include_bytes!("licence-q11-w10.br"), include_bytes!("licence-q5-w22.br")];
const SAMPLE_PAYLOAD: &[u8] = include_bytes!("../../../../LICENSE-APACHE");

/// More than any generated stream yields. Damage can make one yield far more.
const CAP: u64 = 4 << 20;

pub fn plan(mode: Mode) -> Plan {
    let filter = Filter::named(b"BrotliDecode").expect("the feature `brotli`");
    Plan::new([filter], mode).expect("a valid chain")
}

/// Decodes `raw` in the given pieces.
pub fn decode(plan: &Plan, raw: &[u8], budget: &Budget<'_>, cuts: &Cuts) -> Run {
    let mut decoder = Decoder::new(plan, Workspace::new()).expect("enough memory");
    let (mut rest, mut output) = (raw, Vec::new());
    let mut pieces = cuts.input.iter().cycle().zip(cuts.room.iter().cycle());
    let result = loop {
        let (&size, &room) = pieces.next().expect("a cycle");
        // Half of all cuttings tell of the end only after the last byte has gone in.
        let last = size >= rest.len() && (rest.is_empty() || cuts.dirt.is_multiple_of(2));
        let step = match decoder.step(budget, &rest[..size.min(rest.len())], last, room) {
            Ok(step) => step,
            Err(error) => break Err(error),
        };
        assert!(step.output.len() <= room);
        output.extend(step.output);
        rest = &rest[step.consumed..];
        if step.status == Status::Done {
            break Ok(());
        }
    };
    Run { result, report: decoder.report().clone(), output }
}

/// Encoded data and its payload. If `overruns`, some meta-blocks are longer than they say.
fn stream(dice: &mut Dice<'_>, overruns: bool) -> (Vec<u8>, Vec<u8>) {
    if dice.one_in(2) {
        return (dice.pick(&SAMPLES).to_vec(), SAMPLE_PAYLOAD.to_vec());
    }
    let window_bits = 10 + dice.below(15) as u32;
    let mut writer =
        if dice.one_in(4) { Writer::large(window_bits) } else { Writer::new(window_bits) };
    for _ in 0..dice.below(6) {
        let most = dice.pick(&[4, 300, 3000, 40_000]);
        let len = 1 + dice.below(most);
        match dice.below(5) {
            0 => writer.flush(),
            1 => writer.stored(&(0..len).map(|place| (place % 251) as u8).collect::<Vec<_>>()),
            _ => writer.literals(&Literals {
                len,
                declared: if overruns && dice.one_in(2) { 1 + dice.below(len) } else { len },
                varied: !dice.one_in(4),
                kinds: dice.pick(&[1, 1, 2, 64, 256]),
                codes: dice.pick(&[1, 1, 2, 9, 256]),
            }),
        }
    }
    let Writer { raw, payload, .. } = writer.finish();
    (raw, payload)
}

/// Sound data gives its payload under a budget of exactly that size, and is consumed exactly.
pub fn round_trip(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let (mode, cuts) = (dice.mode(), Cuts::any(&mut dice));
    let (raw, payload) = stream(&mut dice, false);
    let followed = [&raw[..], &b"\r\nendstream"[..dice.below(12)]].concat();
    let run = decode(&plan(mode), &followed, &Budget::new(payload.len() as u64), &cuts);
    assert_eq!((run.result, run.report.outcome()), (Ok(()), Outcome::Ok));
    assert!(run.output == payload);
    assert_eq!(run.report.input_bytes, raw.len() as u64);
}

/// Whatever the data, the result, the output and the work do not depend on how it is cut.
pub fn cuts(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let (plan, cuts) = (plan(dice.mode()), Cuts::any(&mut dice));
    let (mut raw, _) = stream(&mut dice, true);
    for _ in 0..dice.below(3) {
        let place = dice.below(raw.len());
        raw[place] ^= 1 << dice.below(8);
    }
    if dice.one_in(4) {
        raw.truncate(dice.below(raw.len()));
    }
    if dice.one_in(8) {
        raw = bytes.to_vec();
    }

    let (whole_budget, cut_budget) = (Budget::new(CAP), Budget::new(CAP));
    let whole = decode(&plan, &raw, &whole_budget, &Cuts::whole());
    let cut = decode(&plan, &raw, &cut_budget, &cuts);
    assert_ne!(whole.report.outcome(), Outcome::InvalidUse);
    if whole_budget.check().is_err() {
        assert!(cut_budget.check().is_err());
        return;
    }
    assert_eq!((cut.result, &cut.report), (whole.result, &whole.report));
    assert!(cut.output == whole.output);
    assert_eq!(cut_budget.work(), whole_budget.work());
}
