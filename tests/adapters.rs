//! Settings, a handle's calls, and the `Vec` and `Read` adapters.

mod common;

use common::plan;
use pdfbound::Mode::Strict;
use pdfbound::{Budget, Cause, Error, Filter, Handle, Outcome, Reader, Settings, parse_filter};
use pdfbound_fixtures::deflate::zlib_run;
use pdfbound_fixtures::{Random, encode, honest};
use std::io::{BufReader, ErrorKind, Read};
use std::time::Duration;

#[test]
fn settings_have_their_defaults_and_ranges() {
    let settings = Settings::default();
    let sizes = [
        settings.max_decoded(),
        settings.max_stream(),
        settings.max_object(),
        settings.max_lookup(),
        settings.index_memory(),
    ];
    assert_eq!(sizes.map(|size| size >> 20), [128, 32, 16, 128, 8]);
    assert_eq!(
        (settings.timeout(), settings.workers(), settings.mode()),
        (Duration::from_secs(30), 2, Strict)
    );

    let new = Settings::builder();
    assert_eq!(new.max_stream(100 << 20).build().unwrap().max_lookup(), 200 << 20);
    let least = new
        .max_decoded(65_536)
        .max_lookup(65_536)
        .max_stream(1)
        .max_object(1)
        .timeout(Duration::from_nanos(1));
    assert_eq!(least.workers(64).build().unwrap().max_lookup(), 65_536);
    let refused = [
        new.max_decoded(65_535),
        new.max_lookup(65_535),
        new.max_stream(0),
        new.max_object(0),
        new.timeout(Duration::ZERO),
        new.workers(0),
        new.workers(65),
    ];
    let names = refused.map(|builder| builder.build().unwrap_err().setting);
    assert_eq!(
        names,
        ["max_decoded", "max_lookup", "max_stream", "max_object", "timeout", "workers", "workers"]
    );
    assert_eq!(new.workers(0).build().unwrap_err().to_string(), "workers must be from 1 to 64");
}

#[test]
#[cfg(feature = "serde")]
fn settings_are_checked_when_they_are_deserialized() {
    let parse = |text: &str| serde_json::from_str::<Settings>(text);
    let settings =
        parse(r#"{"max_decoded": 70000, "timeout_seconds": 0.5, "lenient": true}"#).unwrap();
    assert_eq!(
        settings,
        Settings::builder()
            .max_decoded(70_000)
            .timeout(Duration::from_millis(500))
            .lenient(true)
            .build()
            .unwrap()
    );
    assert_eq!(parse(&serde_json::to_string(&settings).unwrap()).unwrap(), settings);
    assert!(
        parse(r#"{"workers": 65}"#)
            .unwrap_err()
            .to_string()
            .contains("workers must be from 1 to 64")
    );
    assert!(
        parse(r#"{"timeout_seconds": -1}"#).is_err() && parse(r#"{"max_decode": 70000}"#).is_err()
    );
}

#[test]
#[cfg(feature = "serde")]
fn settings_of_both_releases_load() {
    let text = concat!(
        r#"{"max_decoded":70000,"max_stream":2,"max_object":3,"max_lookup":80000,"#,
        r#""index_memory":0,"timeout_seconds":1.5,"workers":4,"lenient":true}"#
    );
    let settings: Settings = serde_json::from_str(text).unwrap();
    assert_eq!((settings.max_lookup(), settings.has_own_max_image()), (80_000, false));
    let by_position = serde_json::from_str::<Settings>("[70000,2,3,80000,0,1.5,4,true]");
    assert_eq!(by_position.unwrap(), settings);

    let second = concat!(
        r#"{"max_decoded":70000,"max_stream":2,"max_object":3,"index_memory":0,"#,
        r#""timeout_seconds":1.5,"workers":4,"lenient":true,"max_image":9,"max_memory":10}"#
    );
    let builder = Settings::builder().max_decoded(70_000).max_stream(2).max_object(3);
    let builder = builder.index_memory(0).timeout(Duration::from_millis(1500)).workers(4);
    let builder = builder.lenient(true);
    assert_eq!(settings, builder.max_lookup(80_000).build().unwrap());
    let loaded: Settings = serde_json::from_str(second).unwrap();
    assert_eq!(loaded, builder.max_image(9).max_memory(10).build().unwrap());

    // With neither names nor a count, the fields are those of a tuple.
    let first = (70_000_u64, 2_u64, 3_u64, Some(80_000_u64), 0_u64, 1.5_f64, 4_usize, true);
    let stored = postcard::to_slice(&first, &mut [0; 64]).unwrap().to_vec();
    assert_eq!(postcard::from_bytes(&stored), Ok(settings));
    let second = (first, Some(9_u64), Some(10_u64), "what the user stored next");
    let stored = postcard::to_slice(&second, &mut [0; 64]).unwrap().to_vec();
    let expected = settings.to_builder().max_image(9).max_memory(10).build().unwrap();
    assert_eq!(postcard::from_bytes(&stored), Ok((expected, second.3)));
    assert!(serde_json::from_str::<Settings>(r#"{"version": 4}"#).is_err());
}

#[test]
#[cfg(feature = "serde")]
fn settings_make_a_round_trip_by_name_and_by_position() {
    for set in 0..16 {
        let mut builder = Settings::builder().index_memory(5).lenient(true);
        builder = if set & 1 > 0 { builder.max_lookup(80_000) } else { builder };
        builder = if set & 2 > 0 { builder.max_image(9) } else { builder };
        builder = if set & 4 > 0 { builder.max_memory(10) } else { builder };
        builder = if set & 8 > 0 { builder.max_operations(11).max_pixels(12) } else { builder };
        let settings = builder.build().unwrap();
        let stored = postcard::to_slice(&settings, &mut [0; 128]).unwrap().to_vec();
        assert_eq!(postcard::from_bytes(&stored), Ok(settings), "{set}");
        let text = serde_json::to_string(&settings).unwrap();
        assert_eq!(serde_json::from_str::<Settings>(&text).unwrap(), settings, "{set}");
    }
}

#[test]
#[cfg(feature = "serde")]
fn each_limit_on_drawing_is_stored_under_its_name() {
    for &setting in Settings::DRAWING {
        let loaded: Settings =
            serde_json::from_str(&format!(r#"{{"{}": 7}}"#, setting.name())).unwrap();
        assert_eq!(loaded, Settings::builder().limit_drawing(setting, 7).build().unwrap());
        assert_eq!(loaded.drawing_limit(setting), Some(7));
        let refusal = Settings::builder().limit_drawing(setting, 0).build().unwrap_err();
        assert_eq!(refusal.setting, setting.name());
    }
}

#[test]
fn an_image_limit_has_a_default_and_is_above_zero() {
    assert_eq!(Settings::default().max_image(), 256 << 20);
    assert_eq!(Settings::builder().max_image(1).build().unwrap().max_image(), 1);
    assert_eq!(Settings::builder().max_image(0).build().unwrap_err().setting, "max_image");
}

#[test]
fn a_vec_holds_exactly_32_mib() {
    let decode =
        |size| pdfbound::decode(&plan("Fl", Strict), &zlib_run(b"", 1, size), &Budget::default());
    assert_eq!(decode(32 << 20).unwrap().bytes.capacity(), 32 << 20);
    assert_eq!(decode((32 << 20) + 1).unwrap_err().outcome(), Outcome::ObjectSizeLimit);
    assert_eq!(
        pdfbound::decode(&plan("", Strict).count_only(), b"x", &Budget::default())
            .unwrap_err()
            .outcome(),
        Outcome::InvalidUse
    );
}

#[test]
fn a_reader_streams_and_leaves_the_rest_of_its_source() {
    let (payload, budget) = (honest::content(200_000, &mut Random(5)), Budget::default());
    let source = [encode::ascii85(&encode::zlib(&payload)), b"rest".to_vec()].concat();
    for (capacity, size) in [(1, 70_000), (777, 1), (1 << 20, 333)] {
        let mut reader = Reader::new(
            &plan("A85 Fl", Strict),
            BufReader::with_capacity(capacity, &source[..]),
            &budget,
        )
        .unwrap();
        let (mut output, mut buffer) = (Vec::<u8>::new(), vec![0; size]);
        while let count @ 1.. = reader.read(&mut buffer).unwrap() {
            output.extend(&buffer[..count]);
        }
        assert!(output == payload && reader.report().checksum.code() == "verified");
        assert_eq!(std::io::read_to_string(reader.into_inner()).unwrap(), "rest");
    }
}

#[test]
fn a_readers_errors_carry_the_outcome_and_stick() {
    let raw = zlib_run(b"", 0, 1 << 20);
    for (limit, length, kind, cause) in [
        (9, raw.len(), ErrorKind::QuotaExceeded, Cause::DecodedSizeLimit),
        (u64::MAX, 400, ErrorKind::InvalidData, Cause::Truncated),
    ] {
        let budget = Budget::new(limit);
        let mut reader = Reader::new(&plan("Fl", Strict), &raw[..length], &budget).unwrap();
        for _ in 0..2 {
            let error = reader.read_to_end(&mut Vec::new()).unwrap_err();
            assert_eq!((error.kind(), error.downcast::<Error>().unwrap().cause()), (kind, cause));
        }
    }
}

fn never(_: &[u8]) -> Result<Vec<u8>, Error> {
    panic!("the host's decoder must not be called")
}

#[test]
fn the_host_decodes_only_what_was_measured_and_no_byte_is_charged_twice() {
    let (handle, raw) = (Handle::new(Settings::default()), encode::zlib(&[7; 5000]));
    let budget = handle.budget();
    let host = |given: &[u8]| {
        assert_eq!((given, budget.decoded_bytes()), (&raw[..], 5000));
        Ok::<_, Error>(miniz_oxide::inflate::decompress_to_vec_zlib(given).unwrap())
    };
    assert_eq!(
        handle.delegate(&[Filter::FLATE], &[&raw[..], b"unmeasured"].concat(), host).unwrap().bytes,
        [7; 5000]
    );
    assert_eq!(budget.decoded_bytes(), 5000);

    let image = [Filter::FLATE, parse_filter("DCT").unwrap()];
    handle.delegate(&image, &raw, |_| Ok::<_, Error>(vec![0; 80_000])).unwrap();
    assert_eq!(budget.decoded_bytes(), 5000 + 80_000);
    let too_large = handle.delegate(&image, &raw, |_| Ok::<_, Error>(vec![0; 33 << 20]));
    assert_eq!(
        (too_large.unwrap_err().cause(), budget.check().unwrap_err().cause()),
        (Cause::TooLargeToHold, Cause::TooLargeToHold)
    );
}

#[test]
fn what_was_not_measured_never_reaches_the_host() {
    let delegate = |lenient, filters: &[Filter], raw: &[u8]| {
        let handle = Handle::new(Settings::builder().lenient(lenient).build().unwrap());
        let (result, budget) = (handle.delegate(filters, raw, never), handle.budget());
        result
            .map(|decoded| (decoded.bytes, decoded.report.outcome(), budget.decoded_bytes()))
            .map_err(|error| error.outcome())
    };
    // A decoder that skips bad digits would go on to the runs, and expand them 64 times.
    let (chain, hidden) = (
        ["AHx", "RL"].map(|name| parse_filter(name).unwrap()),
        [b"0041?".to_vec(), b"8100".repeat(50_000)].concat(),
    );
    assert_eq!(delegate(false, &chain, &hidden), Err(Outcome::Damaged));
    assert_eq!(delegate(true, &chain, &hidden), Ok((b"A".to_vec(), Outcome::Repaired, 3)));
    // A decoder that skips two bytes of header would find another stream in this raw one.
    let two_faced = [&[3, 0], &zlib_run(b"", 0, 1 << 30)[2..]].concat();
    assert_eq!(delegate(false, &[Filter::FLATE], &two_faced), Ok((Vec::new(), Outcome::Ok, 0)));

    assert_eq!(
        delegate(true, &[Filter::FLATE], &zlib_run(b"", 0, 129 << 20)),
        Err(Outcome::DecodedSizeLimit)
    );
    assert_eq!(
        delegate(true, &[Filter::FLATE], &zlib_run(b"", 0, 33 << 20)),
        Err(Outcome::ObjectSizeLimit)
    );
    assert_eq!(delegate(true, &[Filter::FLATE.with(b"Predictor", 7)], b""), Err(Outcome::Damaged));
}

#[test]
fn a_result_says_whether_an_image_codec_is_still_to_be_applied() {
    let handle = Handle::new(Settings::default());
    let [flate, dct, lzw] = ["Fl", "DCT", "LZW"].map(|name| parse_filter(name).unwrap());
    let (wrapped, host) = (encode::zlib(b"jpeg"), |_: &[u8]| Ok::<_, Error>(b"pixels".to_vec()));
    let results = [
        handle.delegate(&[flate, dct], &wrapped, host),
        handle.delegate(&[flate, dct], &wrapped[2..], never),
        handle.delegate(&[flate, dct, lzw], &wrapped, never),
        handle.decode(&[flate, dct], &wrapped),
    ];
    let [whole, rest @ ..] =
        results.map(|result| result.map(|it| (it.bytes, it.stops_at)).unwrap());
    assert_eq!(whole, (b"pixels".to_vec(), None));
    assert_eq!(rest.to_vec(), vec![(b"jpeg".to_vec(), Some("DCTDecode")); 3]);
}

#[test]
fn a_handles_lookup_has_the_settings_limits_and_latches_them() {
    let data = [&b"7 0 8 5 (one)"[..], &[b' '; 70_000]].concat();
    let look_up = |settings: pdfbound::limits::SettingsBuilder| {
        let handle = Handle::new(settings.build().unwrap());
        let container = common::container("", Strict, &data, 2, 8);
        let found = handle.lookup(&container, &data, 7, None);
        assert_eq!(
            handle.budget().check().err().map(|e| e.cause()),
            found.as_ref().err().map(Error::cause)
        );
        found.map(|object| object.bytes).map_err(|error| error.outcome())
    };
    assert_eq!(look_up(Settings::builder().max_object(5)), Ok(b"(one)".to_vec()));
    assert_eq!(look_up(Settings::builder().max_object(4)), Err(Outcome::ObjectSizeLimit));
    assert_eq!(look_up(Settings::builder().max_lookup(1 << 16)), Err(Outcome::DecodedSizeLimit));
}

#[test]
fn a_wrong_guess_at_the_length_costs_no_lasting_room() {
    let noise = pdfbound_fixtures::Random(9).bytes(300_000);
    let zeros = vec![0; 300_000];
    let plan = pdfbound::Plan::new([pdfbound::Filter::FLATE], pdfbound::Mode::Strict).unwrap();
    for payload in
        [[&zeros[..70_000], &noise].concat(), [&noise[..], &zeros].concat(), b"abc".to_vec()]
    {
        // Bytes after the end look like more to come.
        let raw = [pdfbound_fixtures::encode::zlib(&payload), vec![0; 100_000]].concat();
        let bytes = pdfbound::decode(&plan, &raw, &Budget::default()).unwrap().bytes;
        assert!(bytes == payload && bytes.capacity() <= 4 * payload.len());
    }
}
