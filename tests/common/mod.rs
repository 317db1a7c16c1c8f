#![allow(dead_code, reason = "each test binary uses a part")]

use pdfbound::objects::{Index, IndexBuilder, IndexedLookup, Summary};
use pdfbound::{
    Budget, Cause, Container, Error, Growing, Lookup, Mode, Plan, Pull, Slot, Walk, Workspace,
};
use pdfbound_testkit::run::{Cuts, Run, decode, feed, unlimited};

pub const MODES: [Mode; 2] = [Mode::Strict, Mode::Lenient];

/// A chain in the command line's spelling, with spaces between filters.
pub fn plan(chain: &str, mode: Mode) -> Plan {
    try_plan(chain, mode).unwrap()
}

pub fn try_plan(chain: &str, mode: Mode) -> Result<Plan, Error> {
    Plan::new(chain.split_whitespace().map(|text| pdfbound::parse_filter(text).unwrap()), mode)
}

pub fn run(chain: &str, mode: Mode, raw: &[u8]) -> Run {
    decode(&plan(chain, mode), raw, &unlimited(), &Cuts::whole())
}

pub fn repairs(run: &Run) -> Vec<Cause> {
    run.report.repairs().map(|repair| repair.fault().cause()).collect()
}

pub fn container(chain: &str, mode: Mode, raw: &[u8], n: usize, first: usize) -> Container {
    Container::new(plan(chain, mode), 0..raw.len() as u64, n as i64, first as i64).unwrap()
}

pub type Found = Result<Vec<u8>, Cause>;

fn found(result: Result<&[u8], Error>) -> Found {
    result.map(<[u8]>::to_vec).map_err(|error| error.cause())
}

pub fn batch(
    container: &Container,
    source: &[u8],
    wanted: &[(u64, Option<u64>)],
    budget: &Budget,
    cuts: &Cuts,
) -> (Vec<Found>, Summary) {
    let slots: Vec<_> = wanted.iter().map(|&(number, index)| Slot::new(number, index)).collect();
    let mut lookup =
        Lookup::new(container, slots, Workspace::new(), Growing::new(u64::MAX)).unwrap();
    let _ = feed(&mut lookup, source, budget, cuts);
    ((0..wanted.len()).map(|at| found(lookup.object(at))).collect(), lookup.summary().clone())
}

pub type Members = Vec<(u64, u64, Found)>;

pub fn walk(
    container: &Container,
    source: &[u8],
    slots: u64,
    budget: &Budget,
) -> (Result<Members, Cause>, Summary) {
    let mut members = Vec::new();
    let visit =
        |member: pdfbound::Member| members.push((member.index, member.number, found(member.bytes)));
    let mut walk =
        Walk::new(container, Growing::new(slots), Workspace::new(), Growing::new(u64::MAX), visit)
            .unwrap();
    let (result, summary) = (walk.run(budget, source), walk.summary().clone());
    (result.map(|()| members).map_err(|error| error.cause()), summary)
}

pub fn index(container: &Container, source: &[u8], memory: usize) -> Result<Index<Vec<u8>>, Cause> {
    let mut builder = IndexBuilder::new(container, vec![0; memory], Workspace::new()).unwrap();
    let _ = builder.run(&unlimited(), source);
    builder.finish().map_err(|error| error.cause())
}

/// Also returns how many bytes of input the lookup asked for.
pub fn indexed(
    container: &Container,
    index: &Index<Vec<u8>>,
    source: &[u8],
    (number, hint): (u64, Option<u64>),
    budget: &Budget,
) -> (Found, Summary, u64) {
    let mut lookup = IndexedLookup::new(
        container,
        index.borrowed(),
        Slot::new(number, hint),
        Workspace::new(),
        Growing::new(u64::MAX),
    )
    .unwrap();
    let read = feed(&mut lookup, source, budget, &Cuts::whole()).unwrap_or(0);
    (found(lookup.object()), lookup.summary().clone(), read)
}

/// One object by every way in, which must all agree.
pub fn every_way(container: &Container, source: &[u8], number: u64, hint: Option<u64>) -> Found {
    let single =
        batch(container, source, &[(number, hint)], &unlimited(), &Cuts::whole()).0.remove(0);
    let together = batch(
        container,
        source,
        &[(u64::MAX, None), (number, hint), (0, Some(0))],
        &unlimited(),
        &Cuts::of(1, 1),
    );
    assert_eq!(together.0[1], single, "batch");
    for memory in [0, 100, 40_000, 400_000] {
        let through = index(container, source, memory)
            .and_then(|index| indexed(container, &index, source, (number, hint), &unlimited()).0);
        assert_eq!(through, single, "{memory} bytes of index");
    }
    match walk(container, source, 100, &unlimited()).0 {
        Ok(members) => assert!(
            single.is_err()
                || members.iter().any(|member| (member.1, &member.2) == (number, &single))
        ),
        Err(cause) => assert_eq!(Err(cause), single, "walk"),
    }
    single
}
