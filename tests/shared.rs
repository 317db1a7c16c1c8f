//! The corpus and the cases, through the library, at the offsets that their answers give.

mod common;

use common::{MODES, batch, every_way, walk};
use pdfbound::{Budget, Checksum, Container, Error, Filter, Mode, Outcome, Plan};
use pdfbound_fixtures::sha256;
use pdfbound_fixtures::shared::{self, list, number, text};
use pdfbound_testkit::run::{Cuts, decode, decode_whole, unlimited};
use serde_json::Value;

fn plan(stream: &Value, mode: Mode) -> Result<Plan, Error> {
    let filters = list(&stream["filters"]).iter().enumerate().map(|(at, name)| {
        let parameters = stream["parms"][at].as_object().into_iter().flatten();
        let integers = parameters.filter_map(|(key, value)| Some((key, value.as_i64()?)));
        Ok(integers.fold(Filter::named(text(name).as_bytes())?, |filter, (key, value)| {
            filter.with(key.as_bytes(), value)
        }))
    });
    Plan::new(filters.collect::<Result<Vec<_>, Error>>()?, mode)
}

fn range(stream: &Value) -> std::ops::Range<u64> {
    number(&stream["offset"])..number(&stream["offset"]) + number(&stream["length"])
}

fn raw<'a>(file: &'a [u8], stream: &Value) -> &'a [u8] {
    &file[range(stream).start as usize..range(stream).end as usize]
}

fn container(stream: &Value, header: &Value, mode: Mode) -> Result<Container, Error> {
    Container::new(
        plan(stream, mode)?,
        range(stream),
        number(&header["n"]) as i64,
        number(&header["first"]) as i64,
    )
}

#[test]
fn corpus_streams() {
    for (path, line) in shared::corpus() {
        let file = std::fs::read(&path).unwrap();
        for (stream, mode) in
            list(&line["streams"]).iter().flat_map(|stream| MODES.map(|mode| (stream, mode)))
        {
            let (kind, place) =
                (text(&stream["kind"]), format!("{} {} {mode:?}", line["file"], stream["obj"]));
            let Ok(plan) = plan(stream, mode) else {
                assert!(matches!(kind, "unknown-filter" | "disputed"), "{place}");
                continue;
            };
            let run = decode_whole(&plan, raw(&file, stream));
            let outcome =
                run.result.map_or_else(|error| error.outcome(), |()| run.report.outcome());
            match (kind, mode) {
                ("disputed", _) => continue,
                ("clean" | "raw-deflate", _) => assert_eq!(outcome, Outcome::Ok, "{place}"),
                ("checksum-mismatch" | "missing-checksum", Mode::Lenient) => {
                    assert_eq!(outcome, Outcome::Repaired, "{place}")
                }
                ("unknown-filter", _) => panic!("{place} was accepted"),
                _ => {
                    assert!(
                        outcome == Outcome::Damaged
                            || (outcome, mode) == (Outcome::Repaired, Mode::Lenient),
                        "{place}"
                    );
                    continue;
                }
            }
            assert_eq!(sha256(&run.output), text(&stream["decoded_sha256"]), "{place}");
            assert_eq!(plan.stops_at(), stream["stops_at"].as_str(), "{place}");
            assert_eq!(
                run.report.checksum == Checksum::Failed,
                kind == "checksum-mismatch",
                "{place}"
            );
            let counted = decode(
                &plan.count_only(),
                raw(&file, stream),
                &Budget::new(run.report.decoded_bytes),
                &Cuts::of(4000, 70_000),
            );
            assert_eq!(
                (counted.result, counted.report.output_bytes),
                (Ok(()), number(&stream["decoded_len"])),
                "{place}"
            );
        }
    }
}

#[test]
fn corpus_objects() {
    for (path, line) in shared::corpus() {
        let file = std::fs::read(&path).unwrap();
        for header in list(&line["objstms"]).iter().filter(|header| header["kind"] == "clean") {
            let stream = list(&line["streams"])
                .iter()
                .find(|stream| stream["obj"] == header["obj"])
                .unwrap();
            let (container, objects) =
                (container(stream, header, Mode::Strict).unwrap(), list(&header["objects"]));
            let wanted: Vec<_> = objects
                .iter()
                .map(|object| (number(&object[1]), Some(number(&object[0]))))
                .collect();
            let (found, _) = batch(&container, &file, &wanted, &unlimited(), &Cuts::whole());
            let members = walk(&container, &file, u64::MAX, &unlimited()).0.unwrap();
            let index = common::index(&container, &file, 1 << 20).unwrap();
            for ((object, wanted), found) in objects.iter().zip(wanted).zip(found) {
                let bytes = found.clone().unwrap();
                assert_eq!(
                    (bytes.len() as u64, &sha256(&bytes)[..16]),
                    (number(&object[2]), text(&object[3])),
                    "{path:?} {object}"
                );
                assert_eq!(
                    pdfbound::lookup(&container, &file, wanted.0, wanted.1, &unlimited())
                        .unwrap()
                        .bytes,
                    bytes
                );
                assert_eq!(
                    common::indexed(&container, &index, &file, wanted, &unlimited()).0,
                    found
                );
                assert!(members.contains(&(wanted.1.unwrap(), wanted.0, found)));
            }
        }
    }
}

#[test]
fn cases() {
    for ((path, case), (mode, key)) in shared::cases()
        .iter()
        .flat_map(|case| MODES.into_iter().zip(["strict", "lenient"]).map(move |mode| (case, mode)))
    {
        let (file, place) = (std::fs::read(path).unwrap(), format!("{} {key}", case["name"]));
        for cuts in [Cuts::whole(), Cuts::of(1, 7)] {
            let run = decode(&plan(case, mode).unwrap(), raw(&file, case), &unlimited(), &cuts);
            let outcome =
                run.result.map_or_else(|error| error.outcome(), |()| run.report.outcome());
            let success = if case["strict"] == "ok" { Outcome::Ok } else { Outcome::Repaired };
            assert_eq!(
                outcome,
                if case[key] == "error" { Outcome::Damaged } else { success },
                "{place}"
            );
            match text(&case[key]) {
                "ok" => assert_eq!(sha256(&run.output), text(&case["decoded_sha256"]), "{place}"),
                "partial" => assert_eq!(
                    sha256(&run.output[..number(&case["min_len"]) as usize]),
                    text(&case["min_sha256"]),
                    "{place}"
                ),
                _ => assert_eq!(
                    run.result.unwrap_err().is_repairable(),
                    case["lenient"] != "error",
                    "{place}"
                ),
            }
            // Data that is cut at a flush cannot be told from data that ends at one.
            let at_flush = common::repairs(&run) == [pdfbound::Cause::NoFinalBlock];
            assert_eq!(
                run.report.repairs().any(|repair| repair.loses_data()),
                case[key] == "partial" && !at_flush,
                "{place}"
            );
        }
        for lookup in list(&case["lookups"]) {
            let container = container(case, case, mode).unwrap();
            let found = every_way(
                &container,
                &file,
                number(&lookup["number"]),
                Some(number(&lookup["index"])),
            );
            let expected = lookup["sha256"].as_str().filter(|_| lookup[key] == "ok");
            assert_eq!(
                found.ok().map(|bytes| sha256(&bytes)).as_deref(),
                expected,
                "{place} {lookup}"
            );
        }
    }
}
