//! The seam for outside stages: an honest one is metered, and a dishonest one is stopped.

use pdfbound::outcomes::Report;
use pdfbound::outside::{Exchange, Start, Supplied, Supplier};
use pdfbound::storage::Memory;
use pdfbound::streams::Status;
use pdfbound::{Budget, Cause, Container, Decoder, Error, Filter, Growing, Lookup, Mode};
use pdfbound::{Outcome, Plan, Pull, Slot, Workspace};

type Behaviour = fn(&mut Exchange<'_>) -> Result<Status, Cause>;

/// A behaviour for each slot.
struct Stages(Vec<Behaviour>);

impl Supplier for Stages {
    fn start(&mut self, stage: &Start) -> Result<(), Cause> {
        assert_eq!(stage.name, "Outside");
        if stage.slot < self.0.len() { Ok(()) } else { Err(Cause::UnknownFilter) }
    }

    fn step(&mut self, slot: usize, exchange: &mut Exchange<'_>) -> Result<Status, Cause> {
        self.0[slot](exchange)
    }
}

fn memory(stages: &[Behaviour]) -> impl Memory + use<> {
    Supplied { memory: Workspace::new(), supplier: Stages(stages.to_vec()) }
}

fn map(exchange: &mut Exchange<'_>, change: fn(u8) -> u8) -> Result<Status, Cause> {
    let changed: Vec<u8> = exchange.input().iter().copied().map(change).collect();
    let count = exchange.write(&changed);
    exchange.consume(count);
    Ok(match exchange.input() {
        [] if exchange.is_last() => Status::Done,
        [] => Status::NeedsInput,
        _ => Status::Output,
    })
}

const PLUS_ONE: Behaviour = |exchange| map(exchange, |byte| byte + 1);
const DOUBLE: Behaviour = |exchange| map(exchange, |byte| byte * 2);

fn run(
    plan: &Plan,
    stages: &[Behaviour],
    raw: &[u8],
    budget: &Budget<'_>,
) -> Result<(Vec<u8>, Report), Error> {
    let mut decoder = Decoder::new(plan, memory(stages))?;
    let mut output = Growing::new(u64::MAX);
    decoder.copy(budget, raw, true, &mut output)?;
    Ok((output.into_vec(), decoder.report().clone()))
}

fn alone(mode: Mode) -> Plan {
    Plan::new([Filter::OUTSIDE], mode).unwrap()
}

#[test]
fn stages_run_in_a_chain_and_under_a_predictor() {
    let summed = Filter::OUTSIDE.with(b"Predictor", 2).with(b"Columns", 3);
    let plan = Plan::new([Filter::ASCII_HEX, Filter::OUTSIDE, summed], Mode::Strict).unwrap();
    let budget = Budget::new(9);
    let (output, _) = run(&plan, &[PLUS_ONE, DOUBLE], b"000102>", &budget).unwrap();
    assert_eq!((output, budget.decoded_bytes()), (vec![2, 6, 12], 9));

    let error = run(&plan, &[PLUS_ONE], b"", &budget).unwrap_err();
    assert_eq!((error.outcome(), error.stage()), (Outcome::Unsupported, Some((2, "Outside"))));
    let unsupplied = Decoder::new(&plan, Workspace::new()).unwrap_err();
    assert_eq!(unsupplied.cause(), Cause::UnknownFilter);
    assert!(Filter::named(b"Outside").is_err());
}

#[test]
fn a_stage_decodes_a_container() {
    let raw: Vec<u8> = b"7 0 8 5 (one)(two)".iter().map(|byte| byte - 1).collect();
    let container = Container::new(alone(Mode::Strict), 0..18, 2, 8).unwrap();
    let slots = [Slot::new(8, Some(1))];
    let mut lookup = Lookup::new(&container, slots, memory(&[PLUS_ONE]), Growing::new(9)).unwrap();
    lookup.run(&Budget::new(18), &raw).unwrap();
    assert_eq!(lookup.object(0).unwrap(), b"(two)");
}

#[test]
fn a_stage_that_stalls_or_lies_is_stopped_in_both_modes() {
    let stalls: Behaviour = |exchange| {
        exchange.charge_work(1);
        Ok(Status::Output)
    };
    let leaves_input: Behaviour = |_| Ok(Status::NeedsInput);
    let wants_more_than_all: Behaviour = |exchange| {
        exchange.consume(exchange.input().len());
        Ok(Status::NeedsInput)
    };
    let overdraws: Behaviour = |exchange| {
        exchange.write(b"x");
        exchange.consume(usize::MAX);
        Ok(Status::Done)
    };
    for stage in [stalls, leaves_input, wants_more_than_all, overdraws] {
        for mode in [Mode::Strict, Mode::Lenient] {
            let error = run(&alone(mode), &[stage], b"abc", &Budget::new(u64::MAX)).unwrap_err();
            assert_eq!((error.cause(), error.is_repairable()), (Cause::StageMisbehaved, false));
        }
    }
    let mut decoder = Decoder::new(&alone(Mode::Strict), memory(&[leaves_input])).unwrap();
    let early = decoder.count(&Budget::default(), b"not the last", false);
    assert_eq!(early.unwrap_err().cause(), Cause::StageMisbehaved);
}

#[test]
fn endless_output_and_work_end_at_the_budget() {
    let floods: Behaviour = |exchange| {
        exchange.write(&[0; 100_000]);
        exchange.hold(1 << 30);
        Ok(Status::Output)
    };
    let mut decoder = Decoder::new(&alone(Mode::Lenient), memory(&[floods])).unwrap();
    let error = decoder.count(&Budget::new(1 << 20), b"", true).unwrap_err();
    assert_eq!((error.cause(), decoder.report().output_bytes), (Cause::DecodedSizeLimit, 1 << 20));
    assert!(decoder.memory_bytes() > 1 << 30);

    let toils: Behaviour = |exchange| {
        exchange.charge_work(u64::MAX);
        PLUS_ONE(exchange)
    };
    let error = run(&alone(Mode::Lenient), &[toils], b"abc", &Budget::default()).unwrap_err();
    assert_eq!(error.cause(), Cause::WorkLimit);
}

#[test]
fn a_fault_is_judged_like_that_of_any_filter() {
    let breaks: Behaviour = |exchange| PLUS_ONE(exchange).and(Err(Cause::Truncated));
    let error = run(&alone(Mode::Strict), &[breaks], b"ab", &Budget::default()).unwrap_err();
    assert_eq!(error.to_string(), "filter 1 (Outside), byte 2: the data stops early");
    let (output, report) = run(&alone(Mode::Lenient), &[breaks], b"ab", &Budget::new(2)).unwrap();
    assert_eq!(output, b"bc");
    assert_eq!(report.repairs().map(|repair| repair.fault()).collect::<Vec<_>>(), [error]);
}

#[test]
fn a_stages_fault_never_passes_for_success_or_for_harmless_damage() {
    let succeeds: Behaviour = |_| Err(Cause::Other(pdfbound::Outcome::Ok));
    let error = run(&alone(Mode::Lenient), &[succeeds], b"ab", &Budget::default()).unwrap_err();
    assert_eq!(error.cause(), Cause::StageMisbehaved);
    let vague: Behaviour =
        |exchange| PLUS_ONE(exchange).and(Err(Cause::Other(pdfbound::Outcome::Damaged)));
    let (_, report) = run(&alone(Mode::Lenient), &[vague], b"ab", &Budget::default()).unwrap();
    assert!(report.repairs().any(|repair| repair.cuts_short()));
}

#[test]
fn an_internal_error_hands_on_no_output_and_sticks() {
    let broken: Behaviour = |exchange| PLUS_ONE(exchange).and(Err(Cause::Internal));
    let mut decoder = Decoder::new(&alone(Mode::Lenient), memory(&[broken])).unwrap();
    for _ in 0..2 {
        let error = decoder.step(&Budget::default(), b"ab", true, 9).unwrap_err();
        assert_eq!(error.outcome(), pdfbound::Outcome::WorkerFailed);
    }
    assert_eq!((decoder.report().output_bytes, decoder.report().repairs().count()), (0, 0));
}
