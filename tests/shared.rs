//! The corpus and the cases, through the library, at the offsets that their answers give.

mod common;

use common::{MODES, batch, every_way, walk};
use pdfbound::outcomes::Checksum;
use pdfbound::{Budget, Container, Error, Filter, Mode, Outcome, Plan};
use pdfbound_fixtures::sha256;
use pdfbound_fixtures::shared::{self, list, number, text};
use pdfbound_testkit::run::{Cuts, Run, decode, decode_whole, unlimited};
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

/// Data that is cut at a flush cannot be told from data that ends at one. A flush is an empty
/// stored block.
fn ends_at_flush(raw: &[u8]) -> bool {
    raw.trim_ascii_end().ends_with(&[0, 0, 0xff, 0xff])
}

fn outcome(run: &Run) -> Outcome {
    run.result.map_or_else(|error| error.outcome(), |()| run.report.outcome())
}

fn loses_data(run: &Run) -> bool {
    run.report.repairs().any(|repair| repair.loses_data())
}

/// What miniz_oxide inflates before it meets a fault. None if that is nothing, or if the data has
/// no zlib wrapper.
fn intact_prefix(raw: &[u8]) -> Option<Vec<u8>> {
    use miniz_oxide::inflate::core::{DecompressorOxide, decompress, inflate_flags};
    let (&header, data) = raw.split_first_chunk()?;
    if header[0] % 16 != 8 || u16::from_be_bytes(header) % 31 != 0 {
        return None;
    }
    let mut output = vec![0; 16 << 20];
    let flags = inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
    let (_, _, len) = decompress(&mut DecompressorOxide::new(), data, &mut output, 0, flags);
    output.truncate(len);
    (len > 0).then_some(output)
}

/// Lenient mode on a truncated or corrupt stream, for which the corpus has no payload. What is due
/// follows from the raw data.
fn assert_salvaged(run: &Run, stream: &Value, raw: &[u8], place: &str) {
    if stream["filters"][0] == "FlateDecode" {
        let Some(prefix) = intact_prefix(raw) else {
            return assert_eq!(outcome(run), Outcome::Damaged, "{place}");
        };
        assert!(run.output == prefix, "{place}: {} bytes, not {}", run.output.len(), prefix.len());
    }
    assert_eq!(outcome(run), Outcome::Repaired, "{place}");
    assert_eq!(loses_data(run), !ends_at_flush(raw), "{place}");
}

#[shared::test]
fn corpus_streams() {
    for (path, line) in shared::corpus() {
        let file = std::fs::read(&path).unwrap();
        for (stream, mode) in
            list(&line["streams"]).iter().flat_map(|stream| MODES.map(|mode| (stream, mode)))
        {
            let (kind, place) =
                (text(&stream["kind"]), format!("{} {} {mode:?}", line["file"], stream["obj"]));
            let plan = match (plan(stream, mode), kind) {
                (Ok(_), "unknown-filter") => panic!("{place} was accepted"),
                (Ok(plan), _) => plan,
                (Err(_), "disputed") => continue,
                (Err(error), _) => {
                    let refusal = (kind, error.outcome());
                    assert_eq!(refusal, ("unknown-filter", Outcome::Unsupported), "{place}");
                    continue;
                }
            };
            let run = decode_whole(&plan, raw(&file, stream));
            match (kind, mode) {
                ("disputed", _) => continue,
                ("clean" | "raw-deflate", _) => assert_eq!(outcome(&run), Outcome::Ok, "{place}"),
                (_, Mode::Strict) => {
                    assert_eq!(outcome(&run), Outcome::Damaged, "{place}");
                    continue;
                }
                ("checksum-mismatch" | "missing-checksum", _) => {
                    assert_eq!(
                        (outcome(&run), loses_data(&run)),
                        (Outcome::Repaired, kind == "checksum-mismatch"),
                        "{place}"
                    )
                }
                _ => {
                    assert_salvaged(&run, stream, raw(&file, stream), &place);
                    continue;
                }
            }
            if list(&stream["filters"]).len() == 1 && stream["parms"][0].is_null() {
                assert_eq!(run.report.decoded_bytes, number(&stream["decoded_len"]), "{place}");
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

#[shared::test]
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
            let success = if case["strict"] == "ok" { Outcome::Ok } else { Outcome::Repaired };
            assert_eq!(
                outcome(&run),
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
            let lost = case[key] == "partial" && !ends_at_flush(raw(&file, case));
            let is_wrong = case[key] == "ok" && text(&case["name"]).ends_with("adler-wrong");
            assert_eq!(loses_data(&run), lost || is_wrong, "{place}");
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
            if let Err(cause) = found {
                let refusals = [Outcome::Damaged, Outcome::NotFound];
                assert!(refusals.contains(&cause.outcome()), "{place} {lookup}: {cause:?}");
            }
            assert_eq!(
                found.ok().map(|bytes| sha256(&bytes)).as_deref(),
                expected,
                "{place} {lookup}"
            );
        }
    }
}
