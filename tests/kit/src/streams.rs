//! Properties of the filters, the wrapper and the driver.

use crate::generate::{Dice, Stream, wrap};
use crate::is_miniz;
use crate::run::{Cuts, Run, decode, decode_whole, flate, unlimited};
use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress, inflate_flags};
use pdfbound::outcomes::Checksum;
use pdfbound::streams::CHUNK_BYTES;
use pdfbound::{Budget, Cause, Filter, Mode, Outcome, Plan};
use pdfbound_fixtures::encode;

/// More than any generated stream yields. Damage can make one yield far more.
const CAP: u64 = 8 << 20;

fn capped(plan: &Plan, raw: &[u8], cuts: &Cuts) -> Option<Run> {
    let run = decode(plan, raw, &Budget::new(CAP).with_work_limit(u64::MAX), cuts);
    run.result
        .is_ok()
        .then_some(())
        .or((run.report.decoded_bytes <= CAP).then_some(()))
        .map(|()| run)
}

/// Two runs must be the same. miniz_oxide places a fault to within a few bytes, so with it the
/// offsets of damaged data are not compared.
fn assert_same(a: &Run, b: &Run) {
    assert!(a.output == b.output, "outputs differ: {:?} and {:?}", a.result, b.result);
    if is_miniz() && (a.result.is_err() || a.report.outcome() != Outcome::Ok) {
        let causes = |run: &Run| {
            let repairs = run.report.repairs().map(|repair| repair.fault().cause());
            (
                run.result.map_err(|error| error.cause()),
                repairs.collect::<Vec<_>>(),
                run.report.decoded_bytes,
            )
        };
        assert_eq!(causes(a), causes(b));
    } else {
        assert_eq!((a.result, &a.report), (b.result, &b.report));
    }
}

/// Every chain gives back its payload, and is charged the sum of its filters' outputs.
pub fn round_trip(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let (mode, cuts, stream) = (dice.mode(), Cuts::any(&mut dice), dice.stream());
    let budget = Budget::new(stream.decoded_bytes);
    let run = decode(&stream.plan(mode), &stream.raw, &budget, &cuts);
    assert_eq!((run.result, run.report.outcome()), (Ok(()), Outcome::Ok));
    assert!(run.output == stream.payload);
    assert_eq!(
        (budget.decoded_bytes(), run.report.decoded_bytes),
        (stream.decoded_bytes, stream.decoded_bytes)
    );
    assert_eq!(run.report.input_bytes, stream.raw.len() as u64);
}

/// Inflate accepts what miniz_oxide accepts, with the same bytes, and the fast loop agrees with the
/// careful one, which is all that runs when the input comes a byte at a time.
pub fn inflate(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let kind = dice.below(4);
    let (mut raw, payload) = if kind == 3 { (dice.bytes(600), Vec::new()) } else { dice.deflate() };
    if kind == 1 || kind == 2 {
        dice.damage(&mut raw);
    }
    let mut oracle = vec![0; (raw.len() * 1032 + 600).min(payload.len() + (1 << 20))];
    let flags = inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
    let (status, consumed, produced) =
        decompress(&mut DecompressorOxide::new(), &raw, &mut oracle, 0, flags);
    let (oracle, valid) = (&oracle[..produced], status == TINFLStatus::Done);
    assert!(kind != 0 || (valid && oracle == payload), "the generator is wrong: {status:?}");
    if status == TINFLStatus::HasMoreOutput {
        return;
    }
    let data =
        if valid { wrap(&raw[..consumed], oracle) } else { [&[0x78, 0x9c], &raw[..]].concat() };
    let run = decode_whole(&flate(Mode::Strict), &data);
    assert_eq!(run.result.is_ok(), valid, "{:?}, but miniz_oxide says {status:?}", run.result);
    if valid {
        assert!(run.output == oracle);
        assert_eq!(
            (run.report.input_bytes, run.report.checksum),
            (data.len() as u64, Checksum::Verified)
        );
    } else {
        // A block with no end code is refused at its header here, and by miniz_oxide only later.
        let early = run.result.is_err_and(|error| error.cause() == Cause::BadBlock);
        assert!(if early { oracle.starts_with(&run.output) } else { run.output == oracle });
    }
    assert_same(&run, &decode(&flate(Mode::Strict), &data, &unlimited(), &Cuts::of(1, usize::MAX)));
}

/// LZW gives weezl's bytes, for valid data and for damaged data.
pub fn lzw(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let (early_change, kind) = (!dice.one_in(2), dice.below(3));
    let mut raw = if kind == 2 {
        [&[0x80, 0], &dice.bytes(600)[..]].concat()
    } else {
        encode::lzw(&dice.payload(), early_change)
    };
    if kind == 1 {
        dice.damage(&mut raw);
    }
    let filter =
        Filter::named(b"LZW").expect("a known name").with(b"EarlyChange", early_change.into());
    let Some(run) =
        capped(&Plan::new([filter], Mode::Lenient).expect("a valid chain"), &raw, &Cuts::whole())
    else {
        return;
    };

    let new = if early_change {
        weezl::decode::Decoder::with_tiff_size_switch
    } else {
        weezl::decode::Decoder::new
    };
    let (mut decoder, mut oracle, mut rest) =
        (new(weezl::BitOrder::Msb, 8), Vec::<u8>::new(), &raw[..]);
    let status = loop {
        let mut buffer = [0; 8192];
        let step = decoder.decode_bytes(rest, &mut buffer);
        oracle.extend(&buffer[..step.consumed_out]);
        rest = &rest[step.consumed_in..];
        if !matches!(step.status, Ok(weezl::LzwStatus::Ok)) {
            break step.status;
        }
    };
    assert!(
        run.output == oracle,
        "{} bytes, but weezl has {} and says {status:?}",
        run.output.len(),
        oracle.len()
    );
    assert_eq!(
        run.result.is_err() || run.report.repairs().any(|repair| repair.loses_data()),
        status.is_err()
    );
}

/// The result, the report and the work do not depend on the cutting, nor on the workspace's past.
pub fn cuts(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let (mode, cuts, stream) = (dice.mode(), Cuts::any(&mut dice), dice.any_stream());
    let Some(whole) = capped(&stream.plan(mode), &stream.raw, &Cuts::whole()) else { return };
    let budgets = [unlimited(), unlimited()];
    decode(&stream.plan(mode), &stream.raw, &budgets[0], &Cuts::whole());
    assert_same(&whole, &decode(&stream.plan(mode), &stream.raw, &budgets[1], &cuts));
    assert!(is_miniz() || budgets[0].work() == budgets[1].work());
}

/// Counting gives the sizes and faults of decoding, but for a checksum that it cannot see.
pub fn count(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let (mode, cuts, stream) = (dice.mode(), Cuts::any(&mut dice), dice.any_stream());
    let Some(decoded) = capped(&stream.plan(mode), &stream.raw, &Cuts::whole()) else { return };
    let mut counted = decode(&stream.plan(mode).count_only(), &stream.raw, &unlimited(), &cuts);
    assert!(counted.output.is_empty());
    let sizes = |run: &Run| (run.report.output_bytes, run.report.decoded_bytes);
    assert_eq!(sizes(&counted), sizes(&decoded));
    if decoded.report.checksum != Checksum::Failed {
        if counted.report.checksum == Checksum::NotComputed {
            counted.report.checksum = decoded.report.checksum;
        }
        counted.output.clone_from(&decoded.output);
        assert_same(&counted, &decoded);
    }
}

/// Under any budget: exactly the limit passes, nothing goes past it, and a limit is never damage.
pub fn budgets(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let (mode, cuts, choices) =
        (dice.mode(), Cuts::any(&mut dice), [0; 4].map(|_| dice.below(1 << 16) as u64));
    let Stream { raw, filters, .. } = dice.any_stream();
    let (plan, free) = (
        Plan::new(filters, mode).expect("a valid chain"),
        Budget::new(CAP).with_work_limit(u64::MAX),
    );
    let full = decode(&plan, &raw, &free, &cuts);
    let near = |total: u64, kind: u64, part: u64| {
        [total, total.saturating_sub(1), (total * part) >> 16, total * 2][kind as usize % 4]
    };
    let (limit, allowance) = (
        near(free.decoded_bytes(), choices[0], choices[1]).min(CAP),
        near(free.work(), choices[2], choices[3]),
    );

    let document = Budget::new(limit).with_work_limit(allowance);
    let run = decode(&plan, &raw, &document.child(u64::MAX), &cuts);
    assert!(run.output.len() as u64 <= limit && full.output.starts_with(&run.output));
    assert!(document.decoded_bytes() <= limit + CHUNK_BYTES as u64);
    assert_eq!(document.decoded_bytes(), run.report.decoded_bytes);
    // No byte of a chunk of input buys more than this much work.
    assert!(document.work() <= allowance + 200 * CHUNK_BYTES as u64);
    let (over_bytes, over_work) = (free.decoded_bytes() > limit, free.work() > allowance);
    match run.result.map_err(|error| error.outcome()) {
        Err(Outcome::DecodedSizeLimit) => assert!(over_bytes),
        Err(Outcome::WorkLimit) => assert!(over_work),
        _ => return assert!(!over_bytes && !over_work && run == full),
    }
    assert_eq!(
        document.check().map_err(|error| error.cause()),
        run.result.map_err(|error| error.cause())
    );
    assert!(
        decode(&plan, &raw, &document, &cuts).output.is_empty(),
        "a tripped budget stays tripped"
    );
}

pub fn gzip(raw: &[u8], payload: &[u8], flags: u8) -> Vec<u8> {
    let field = |bit: u8, bytes: &'static [u8]| if flags & bit != 0 { bytes } else { &[] };
    let fields =
        [field(4, b"\x03\0a\0b"), field(8, b"name\0"), field(16, b"note\0"), field(2, b"cc")]
            .concat();
    let trailer =
        [crc32fast::hash(payload).to_le_bytes(), (payload.len() as u32).to_le_bytes()].concat();
    [&[0x1f, 0x8b, 8, flags, 0, 0, 0, 0, 0, 3], &fields[..], raw, &trailer].concat()
}

/// Damaged data is never clean, wrapped data is never tried as raw, and lenient mode agrees with
/// strict mode wherever that passes.
pub fn wrapper(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let (kind, damaged, cuts, flags) =
        (dice.below(6), !dice.one_in(3), Cuts::any(&mut dice), dice.below(32) as u8);
    let (raw, payload) = dice.deflate();
    let zlib = wrap(&raw, &payload);
    let (mut data, repair) = match kind {
        0 | 1 => (zlib, None),
        2 => (raw, None),
        3 => (gzip(&raw, &payload, flags), Some(Cause::GzipWrapper)),
        4 => {
            ([dice.pick(&[&b"\n"[..], b"\r", b"\r\n"]), &zlib].concat(), Some(Cause::StrayLineEnd))
        }
        _ => ([&[0x78, 0x9c ^ (1 + flags % 30)], &zlib[2..]].concat(), Some(Cause::BadZlibHeader)),
    };
    if damaged {
        dice.damage(&mut data);
    }
    let both =
        capped(&flate(Mode::Strict), &data, &cuts).zip(capped(&flate(Mode::Lenient), &data, &cuts));
    let Some((strict, lenient)) = both else { return };
    let causes: Vec<_> = lenient.report.repairs().map(|repair| repair.fault().cause()).collect();
    let recognised =
        matches!(data[..], [a, b, ..] if a % 16 == 8 && u16::from_be_bytes([a, b]) % 31 == 0);
    let looks_wrapped =
        matches!(data.first(), Some(a) if a % 16 == 8 || matches!(a, b'\r' | b'\n'));
    assert_eq!(strict.report.repairs().count(), 0);

    if !damaged && (kind != 2 || !looks_wrapped) {
        assert!(lenient.result.is_ok() && lenient.output == payload);
        assert_eq!(causes, repair.as_slice());
        assert_eq!(
            lenient.report.checksum,
            if kind == 2 { Checksum::Absent } else { Checksum::Verified }
        );
    }
    if recognised {
        let oracle = miniz_oxide::inflate::decompress_to_vec(&data[2..]).ok();
        let trailer = |payload: &[u8]| {
            data[..strict.report.input_bytes as usize].ends_with(&wrap(&[], payload)[2..])
        };
        assert!(
            strict.result.is_err()
                || oracle.is_some_and(|oracle| oracle == strict.output && trailer(&oracle))
        );
        assert_eq!(strict.result.is_ok(), strict.report.checksum == Checksum::Verified);
        assert!(strict.result.err().is_none_or(|error| error.cause() != Cause::NotDeflate));
    }
    match strict.result {
        Ok(()) if recognised || !looks_wrapped => assert_same(&strict, &lenient),
        Ok(()) => {}
        Err(error) => {
            assert_eq!(error.outcome(), Outcome::Damaged);
            assert!(lenient.result.is_err() || !causes.is_empty(), "damage came back clean");
            assert!(
                error.is_repairable() || lenient.result.is_err(),
                "{error} was repaired after all"
            );
        }
    }
}
