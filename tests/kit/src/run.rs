//! Drives the code under test, with its input and output cut up in a chosen way.

use crate::generate::Dice;
use pdfbound::outcomes::Report;
use pdfbound::storage::Stage;
use pdfbound::streams::{CHUNK_BYTES, Status};
use pdfbound::{Budget, Decoder, Error, Filter, Mode, Plan, Pull};

/// The sizes of the pieces of input and of output, each used in a cycle.
#[derive(Clone, Debug)]
pub struct Cuts {
    pub input: Vec<usize>,
    pub room: Vec<usize>,
    /// What the workspace holds beforehand.
    pub dirt: u8,
}

impl Cuts {
    pub fn of(input: usize, room: usize) -> Self {
        Self { input: vec![input], room: vec![room], dirt: 0 }
    }

    pub fn whole() -> Self {
        Self::of(usize::MAX, usize::MAX)
    }

    pub fn any(dice: &mut Dice<'_>) -> Self {
        let mut sizes = || {
            let (count, most) = (1 + dice.below(4), dice.pick(&[1, 12, 300, 80_000]));
            (0..count).map(|_| 1 + dice.below(most)).collect::<Vec<_>>()
        };
        let (mut input, room) = (sizes(), sizes());
        input.extend(dice.one_in(4).then_some(0));
        Self { input, room, dirt: dice.below(256) as u8 }
    }
}

#[derive(Debug, PartialEq)]
pub struct Run {
    pub result: Result<(), Error>,
    pub report: Report,
    pub output: Vec<u8>,
}

pub fn flate(mode: Mode) -> Plan {
    Plan::new([Filter::FLATE], mode).expect("a valid chain")
}

pub fn unlimited() -> Budget<'static> {
    Budget::new(u64::MAX)
}

/// Decodes `raw` in exactly the memory that the plan prices, and checks the rules of `step`.
pub fn decode(plan: &Plan, raw: &[u8], budget: &Budget<'_>, cuts: &Cuts) -> Run {
    let (mut stages, mut bytes) =
        (vec![Stage::EMPTY; plan.stages()], vec![cuts.dirt; plan.workspace_bytes()]);
    let mut decoder = Decoder::new(plan, (&mut stages[..], &mut bytes[..])).expect("enough memory");
    let (mut rest, mut output) = (raw, Vec::new());
    let mut pieces = cuts.input.iter().cycle().zip(cuts.room.iter().cycle());
    let result = loop {
        let (&size, &room) = pieces.next().expect("a cycle");
        // Half of all cuttings tell of the end only after the last byte has gone in.
        let (input, last) = (
            &rest[..size.min(rest.len())],
            size >= rest.len() && (rest.is_empty() || cuts.dirt.is_multiple_of(2)),
        );
        let step = match decoder.step(budget, input, last, room) {
            Ok(step) => step,
            Err(error) => break Err(error),
        };
        assert!(step.output.len() <= room.min(CHUNK_BYTES));
        assert!(step.status != Status::NeedsInput || (!last && step.consumed == input.len()));
        assert!(step.status == Status::Output || step.output.is_empty());
        output.extend(step.output);
        rest = &rest[step.consumed..];
        if step.status == Status::Done {
            assert_eq!(decoder.report().input_bytes, (raw.len() - rest.len()) as u64);
            break Ok(());
        }
    };
    let report = decoder.report().clone();
    let again = decoder
        .step(&unlimited(), b"more", true, 99)
        .map(|step| (step.status, step.consumed, step.output.len()));
    assert_eq!(again, result.map(|()| (Status::Done, 0, 0)), "the ending is final");
    assert!(plan.is_count_only() || report.output_bytes == output.len() as u64);
    assert!(result.err().is_none_or(|error| error.outcome() == report.outcome()));
    Run { result, report, output }
}

pub fn decode_whole(plan: &Plan, raw: &[u8]) -> Run {
    decode(plan, raw, &unlimited(), &Cuts::whole())
}

/// Feeds `pull` from `source` in pieces, and returns how many bytes it was offered.
pub fn feed(
    pull: &mut impl Pull,
    source: &[u8],
    budget: &Budget<'_>,
    cuts: &Cuts,
) -> Result<u64, Error> {
    let (mut sizes, mut offered) = (cuts.input.iter().cycle(), 0);
    while let Some(wanted) = pull.wants() {
        let wanted = &source[wanted.start as usize..wanted.end as usize];
        let piece = &wanted[..wanted.len().min(sizes.next().map_or(1, |&size| size.max(1)))];
        offered += piece.len() as u64;
        if let Err(error) = pull.feed(budget, piece) {
            assert_eq!(
                (pull.wants(), pull.feed(&unlimited(), b"more")),
                (None, Err(error)),
                "an error is final"
            );
            assert_eq!(pull.summary().outcome(), error.outcome());
            return Err(error);
        }
    }
    Ok(offered)
}
