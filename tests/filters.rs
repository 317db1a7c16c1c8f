//! Each filter's edges, the wrapper policy, and the plan.

mod common;

use common::{MODES, plan, repairs, run, try_plan};
use pdfbound::Mode::{Lenient, Strict};
use pdfbound::outcomes::Checksum;
use pdfbound::{Cause, Decoder, Filter, Outcome, Plan, Workspace};
use pdfbound_fixtures::deflate::{Writer, code, fixed_lengths};
use pdfbound_fixtures::encode::{self, Shape};
use pdfbound_fixtures::{Random, honest};
use pdfbound_testkit::generate::{every_length, wrap};
use pdfbound_testkit::run::unlimited;
use pdfbound_testkit::streams::gzip;

const TEXT: &[u8] = b"a stream, a stream, a stream of text";

fn raw_deflate() -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(TEXT, 6)
}

fn run_whole(chain: &str, raw: &[u8]) -> Vec<u8> {
    pdfbound::decode(&plan(chain, Strict), raw, &unlimited()).unwrap().bytes
}

fn cause(chain: &str, raw: &[u8]) -> Cause {
    run(chain, Strict, raw).result.unwrap_err().cause()
}

#[test]
fn the_examples_of_the_standards() {
    assert_eq!(
        run("LZW", Strict, &[0x80, 0x0b, 0x60, 0x50, 0x22, 0x0c, 0x0c, 0x85, 0x01]).output,
        b"-----A---B"
    );
    assert_eq!(run("A85", Strict, b"9jqo^zF*2M7/c~>").output, b"Man \0\0\0\0sure.");
    assert_eq!(run("AHx", Strict, b"901fA>").output, [0x90, 0x1f, 0xa0]);
    assert_eq!(run("RL", Strict, &[1, 7, 8, 254, 9, 128]).output, [7, 8, 9, 9, 9]);
}

#[test]
fn no_bytes_at_all_are_an_empty_stream() {
    for (chain, mode) in ["", "Fl", "LZW", "A85", "AHx", "RL", "A85 Fl,Predictor=12"]
        .into_iter()
        .flat_map(|c| MODES.map(|m| (c, m)))
    {
        let run = run(chain, mode, b"");
        assert_eq!(
            (run.result, run.output.len(), run.report.outcome(), run.report.checksum),
            (Ok(()), 0, Outcome::Ok, Checksum::Absent)
        );
    }
}

#[test]
fn a_line_end_alone_is_repaired_to_an_empty_stream() {
    for raw in [&b"\n"[..], b"\r", b"\r\n"] {
        for chain in ["Fl", "Fl,Predictor=12,Columns=4", "Fl A85"] {
            let strict = run(chain, Strict, raw).result.unwrap_err();
            assert_eq!((strict.cause(), strict.is_repairable()), (Cause::OnlyLineEnd, true));
            let lenient = run(chain, Lenient, raw);
            assert_eq!(
                (lenient.result, lenient.output.len(), repairs(&lenient), lenient.report.checksum),
                (Ok(()), 0, vec![Cause::OnlyLineEnd], Checksum::Absent)
            );
            assert!(lenient.report.repairs().all(|repair| !repair.loses_data()));
        }
    }
}

#[test]
fn any_other_byte_alone_is_not_an_empty_stream() {
    for raw in [&b"\x78"[..], b"\x03", b"\n\x78", b"\r\n\x78"] {
        for mode in [Strict, Lenient] {
            assert_eq!(
                run("Fl", mode, raw).result.unwrap_err().cause(),
                Cause::NotDeflate,
                "{raw:?}"
            );
        }
    }
}

#[test]
fn trailing_bytes_are_not_consumed() {
    let encoded = [
        encode::zlib(TEXT),
        raw_deflate(),
        encode::lzw(TEXT, true),
        encode::ascii85(TEXT),
        encode::hex(TEXT),
        encode::run_length(TEXT),
    ];
    for (chain, raw) in ["Fl", "Fl", "LZW", "A85", "AHx", "RL"].into_iter().zip(encoded) {
        let run = run(chain, Strict, &[&raw[..], &[0xff; 40]].concat());
        assert_eq!(
            (run.result, &run.output[..], run.report.input_bytes),
            (Ok(()), TEXT, raw.len() as u64),
            "{chain}"
        );
    }
}

#[test]
fn ascii85_refuses_what_the_standard_forbids() {
    assert_eq!(run("A85", Strict, b"s8W-!~>").output, [255; 4]);
    for raw in ["s8W-\"~>", "!!!!!s8W-\"~>", "!!z!!~>", "!!!!!~x", "!!!!!uuu~>", "!!!!!v"] {
        assert_eq!(cause("A85", raw.as_bytes()), Cause::BadDigit, "{raw}");
    }
    assert_eq!(cause("A85", b"!!!!!<~>"), Cause::Truncated);
}

#[test]
fn an_error_names_its_stage_offset_and_cause() {
    let error = run("Crypt Fl AHx", Strict, &encode::zlib(b"4142 4x43")).result.unwrap_err();
    assert_eq!(
        (error.stage(), error.offset(), error.cause()),
        (Some((2, "ASCIIHexDecode")), Some(7), Cause::BadDigit)
    );
    assert_eq!(
        error.to_string(),
        "filter 3 (ASCIIHexDecode), byte 7: a character or group is outside the encoding"
    );

    let rows = encode::zlib(&[0, 1, 2, 9, 3, 4, 7, 5, 6]);
    let repaired = run("Fl,Predictor=10,Columns=2", Lenient, &rows);
    let faults: Vec<_> = repaired
        .report
        .repairs()
        .map(|repair| (repair.fault().offset(), repair.fault().is_repairable()))
        .collect();
    assert_eq!((&repaired.output[..], faults), (&[1, 2, 3, 4, 5, 6][..], vec![(Some(4), true)]));
}

#[test]
fn the_fault_nearest_the_input_is_reported() {
    let mut raw =
        encode::zlib(&[b"zz".to_vec(), honest::content(200_000, &mut Random(1))].concat());
    *raw.last_mut().unwrap() ^= 1;
    let run = run("Fl AHx", Strict, &raw);
    assert_eq!(
        (run.result.unwrap_err().cause(), run.report.decoded_bytes),
        (Cause::ChecksumWrong, 200_002)
    );
}

#[test]
fn a_checksum_is_checked_after_a_later_filter_has_ended() {
    let mut raw = encode::zlib(b"41> and more");
    assert_eq!(run("Fl AHx", Strict, &raw).report.checksum, Checksum::Verified);
    *raw.last_mut().unwrap() ^= 1;
    assert_eq!(cause("Fl AHx", &raw), Cause::ChecksumWrong);
}

#[test]
fn the_least_reassuring_checksum_of_a_chain_counts() {
    let (good, mut bad) = (encode::zlib(TEXT), encode::zlib(TEXT));
    *bad.last_mut().unwrap() ^= 1;
    let verdict = |inner: &[u8]| run("Fl Fl", Lenient, &encode::zlib(inner)).report.checksum.code();
    assert_eq!(
        [&good, &raw_deflate(), &good[..good.len() - 1], &bad].map(verdict),
        ["verified", "verified", "absent", "failed"]
    );
    let counted = pdfbound_testkit::run::decode_whole(
        &plan("Fl Fl", Strict).count_only(),
        &encode::zlib(&bad),
    );
    assert_eq!((counted.result, counted.report.checksum.code()), (Ok(()), "not-computed"));
}

#[test]
fn every_length_is_copied_right_at_every_short_distance() {
    for distance in 1..=70 {
        let (raw, payload) = every_length(distance);
        let decoded = pdfbound::decode(&plan("Fl", Strict), &raw, &unlimited());
        assert!(decoded.is_ok_and(|decoded| decoded.bytes == payload), "distance {distance}");
    }
}

#[test]
fn a_distance_before_the_start_never_reaches_an_earlier_stream() {
    let (mut workspace, fixed) = (Workspace::new(), code(&fixed_lengths()));
    let secret = encode::zlib(&[b'S'; 200_000]);
    Decoder::new(&plan("Fl", Lenient), &mut workspace)
        .unwrap()
        .count(&unlimited(), &secret, true)
        .unwrap();
    // With padding the fast loop meets the match, and without it the careful one does.
    for padding in [0, 40] {
        let mut writer = Writer::default();
        writer.bits(0b011, 3);
        [fixed[usize::from(b'a')], fixed[257], (1, 5), fixed[256]]
            .into_iter()
            .for_each(|symbol| writer.symbol(symbol));
        let (raw, mut output) = (
            [&[0x78, 0x9c], &writer.bytes[..], &vec![0; padding]].concat(),
            pdfbound::Growing::new(99),
        );
        let mut decoder = Decoder::new(&plan("Fl", Lenient), &mut workspace).unwrap();
        decoder.copy(&unlimited(), &raw, true, &mut output).unwrap();
        assert_eq!(output.into_vec(), b"a");
        assert!(
            decoder.report().repairs().all(|repair| repair.loses_data())
                && decoder.report().outcome() == Outcome::Repaired
        );
    }
}

#[test]
fn every_corruption_of_a_wrapped_stream_fails_as_zlib() {
    let raw = encode::zlib(TEXT);
    for (at, bit) in (2..raw.len()).flat_map(|at| (0..8).map(move |bit| (at, bit))) {
        let mut raw = raw.clone();
        raw[at] ^= 1 << bit;
        let run = run("Fl", Strict, &raw);
        assert!(
            run.result
                .map_or_else(|error| error.cause() != Cause::NotDeflate, |()| run.output == TEXT)
        );
    }
    // This is a whole raw stream of one stored block, and its first two bytes are a zlib header.
    let both = [&[0x08, 0x1d, 0x00, 0xe2, 0xff][..], &[b'x'; 0x1d], &[0x03, 0x00]].concat();
    assert_eq!(miniz_oxide::inflate::decompress_to_vec(&both).unwrap(), [b'x'; 0x1d]);
    assert!(MODES.iter().all(|&mode| run("Fl", mode, &both).result.is_err()));
}

#[test]
fn damaged_wrappers_are_named_in_strict_mode_and_repaired_in_lenient_mode() {
    let zlib = wrap(&raw_deflate(), TEXT);
    let with_header = |header: &[u8]| [header, &zlib[2..]].concat();
    let mut wrappers: Vec<_> =
        (0..32).map(|flags| (gzip(&raw_deflate(), TEXT, flags), Cause::GzipWrapper)).collect();
    wrappers.extend(
        [&b"\n\x78\x9c"[..], b"\r\x78\x9c", b"\r\n\x78\x9c"]
            .map(|header| (with_header(header), Cause::StrayLineEnd)),
    );
    wrappers.extend(
        [[0x78, 0x9d], [0x78, 0xff], [0x88, 0x1c]]
            .map(|header| (with_header(&header), Cause::BadZlibHeader)),
    );
    for (raw, expected) in wrappers {
        let (strict, lenient) =
            (run("Fl", Strict, &raw).result.unwrap_err(), run("Fl", Lenient, &raw));
        assert_eq!((strict.cause(), strict.is_repairable()), (expected, true));
        assert_eq!(
            (&lenient.output[..], repairs(&lenient), lenient.report.checksum),
            (TEXT, vec![expected], Checksum::Verified)
        );
    }
    let hopeless = [
        (with_header(&[0x78, 0xbb]), Cause::PresetDictionary),
        (with_header(b"\x1f\x8b\x07"), Cause::NotDeflate),
        (with_header(b"\n\n\n\x78\x9c"), Cause::NotDeflate),
        (with_header(b"\n?\x78\x9c"), Cause::NotDeflate),
    ];
    for (raw, expected) in hopeless {
        assert_eq!(run("Fl", Lenient, &raw).result.map_err(|error| error.cause()), Err(expected));
    }
}

#[test]
fn both_halves_of_a_gzip_trailer_are_checked() {
    for back in 1..=8 {
        let mut raw = gzip(&raw_deflate(), TEXT, 0);
        *raw.iter_mut().nth_back(back - 1).unwrap() ^= 1;
        assert_eq!(repairs(&run("Fl", Lenient, &raw)), [Cause::GzipWrapper, Cause::ChecksumWrong]);
    }
}

#[test]
fn reserved_gzip_flags_are_refused() {
    for flag in [0x20, 0x40, 0x80] {
        let mut raw = gzip(&raw_deflate(), TEXT, 0);
        raw[3] = flag;
        assert_eq!(run("Fl", Lenient, &raw).result.unwrap_err().cause(), Cause::NotDeflate);
    }
}

#[test]
fn a_flush_is_told_from_a_truncation() {
    let mut writer = Writer::default();
    writer.stored(false, TEXT);
    writer.stored(false, b"");
    let flushed = [&[0x78, 0x9c], &writer.bytes[..]].concat();
    assert_eq!(repairs(&run("Fl", Lenient, &flushed)), [Cause::NoFinalBlock]);
    assert_eq!(repairs(&run("Fl", Lenient, &flushed[..flushed.len() - 5])), [Cause::Truncated]);
    let inside_a_block = b"\x78\x9c\x00\x05\x00\xfa\xff\x00\x00\xff\xff";
    assert_eq!(repairs(&run("Fl", Lenient, inside_a_block)), [Cause::Truncated]);
    let cut = run("Fl", Lenient, &flushed[..20]);
    assert_eq!(
        (repairs(&cut), &cut.output[..], cut.report.checksum),
        (vec![Cause::Truncated], &TEXT[..13], Checksum::Absent)
    );
    assert!(
        cut.report
            .repairs()
            .next()
            .unwrap()
            .to_string()
            .ends_with("byte 20: the data stops early; the rest is lost")
    );
    // With no wrapper, or with nothing before the fault, there is nothing to trust.
    assert_eq!(run("Fl", Lenient, &flushed[2..20]).result.unwrap_err().cause(), Cause::NotDeflate);
    assert_eq!(run("Fl", Lenient, &flushed[..5]).result.unwrap_err().cause(), Cause::Truncated);
}

#[test]
fn lzw_is_counted_exactly_past_1300_to_1() {
    let raw = encode::lzw(&vec![0; 7_000_000], true);
    assert!(raw.len() * 1300 < 7_000_000);
    let counted = pdfbound_testkit::run::decode_whole(&plan("LZW", Strict).count_only(), &raw);
    assert_eq!((counted.result, counted.report.output_bytes), (Ok(()), 7_000_000));
}

#[test]
fn lzw_strings_that_are_runs_or_only_begin_as_runs() {
    let mut random = Random(9);
    let runs = (0..6000).map(|_| vec![random.below(2) as u8 * 255; 1 << random.below(7)]);
    let payload = runs.collect::<Vec<_>>().concat();
    assert!(run_whole("LZW", &encode::lzw(&payload, true)) == payload);
}

#[test]
fn predictors_at_every_depth_and_pixel_size() {
    let mut random = Random(7);
    for (bits, colors) in [1, 2, 4, 8, 16]
        .into_iter()
        .flat_map(|bits| (1..=9).chain([16, 33, 64, 67]).map(move |colors| (bits, colors)))
    {
        for columns in [1, 5, 37, if colors == 3 { 30_000 } else { 130 }] {
            let shape = Shape { colors, bits, columns };
            let image = random.bytes(shape.row_len() * 7);
            let chain = |predictor| {
                format!(
                    "Fl,Predictor={predictor},Colors={colors},BitsPerComponent={bits},Columns={columns}"
                )
            };
            let stored = |rows: Vec<u8>| miniz_oxide::deflate::compress_to_vec_zlib(&rows, 0);
            assert!(
                run(
                    &chain(15),
                    Strict,
                    &stored(encode::png(&image, shape, |row| ((row + columns) % 5) as u8))
                )
                .output
                    == image,
                "{shape:?}"
            );
            assert!(
                run(&chain(2), Strict, &stored(encode::tiff(&image, shape))).output == image,
                "{shape:?}"
            );
        }
    }
}

/// In pixels of 256 colours, each pair of rows has every `left`, with one `corner` and every `up`.
#[test]
fn paeth_follows_its_definition_for_all_neighbours() {
    let shape = Shape { colors: 256, bits: 8, columns: 2 * 256 };
    let chain = "Fl,Predictor=14,Colors=256,Columns=512";
    for corner in 0..=255 {
        let above = (0..=255).flat_map(|up| [[corner; 256], [up; 256]]).flatten();
        let row = (0..=255).cycle().take(shape.row_len());
        let image: Vec<u8> = above.chain(row).collect();
        let rows = encode::png(&image, shape, |row| [0, 4][row]);
        let raw = miniz_oxide::deflate::compress_to_vec_zlib(&rows, 0);
        assert!(run_whole(chain, &raw) == image, "corner {corner}");
    }
}

#[test]
fn paeth_breaks_ties_in_narrow_rows_too() {
    let image: Vec<u8> = Random(4).bytes(40_000).iter().map(|byte| byte % 7).collect();
    let rows = encode::png(&image, Shape { colors: 1, bits: 8, columns: 4 }, |_| 4);
    assert!(run_whole("Fl,Predictor=14,Columns=4", &encode::zlib(&rows)) == image);
}

#[test]
fn a_short_png_row_is_undone_as_far_as_it_goes() {
    for (colors, tag) in (1..=9).flat_map(|colors| (0..5).map(move |tag| (colors, tag))) {
        let shape = Shape { colors, bits: 8, columns: 110 };
        let image = Random(3).bytes(2 * shape.row_len());
        let rows = encode::png(&image, shape, |_| tag);
        let chain = format!("Fl,Predictor=15,Colors={colors},Columns=110");
        for missing in [1, colors, shape.row_len() - 1] {
            let short = run(&chain, Lenient, &encode::zlib(&rows[..rows.len() - missing]));
            assert!(short.output == image[..image.len() - missing], "{colors} {tag} {missing}");
        }
    }
}

#[test]
fn a_short_tiff_row_gives_its_whole_samples() {
    for (bits, row, expected) in
        [(16, [0x10, 0, 1], &[0x10, 0][..]), (4, [0x11, 0x11, 0x11], &[0x12, 0x34, 0x56])]
    {
        let chain = format!("Fl,Predictor=2,BitsPerComponent={bits},Columns=7");
        let short = run(&chain, Lenient, &encode::zlib(&row));
        assert_eq!((&short.output[..], repairs(&short)), (expected, vec![Cause::ShortRow]));
    }
}

/// The sizes are those in the table of `docs/audit.md`.
#[test]
fn workspaces_have_their_stated_sizes() {
    let bytes = |chain: &str| plan(chain, Strict).workspace_bytes();
    assert_eq!(
        [bytes(""), bytes("LZW"), bytes("A85"), bytes("AHx"), bytes("RL")],
        [0, 81_920, 16_384, 16_384, 16_384]
    );
    assert_eq!(plan("LZW", Strict).count_only().workspace_bytes(), 16_384);
    assert_eq!(bytes("LZW,Predictor=12,Columns=100") - bytes("LZW"), 16_384 + 2 * 100);
    if !pdfbound_testkit::is_miniz() {
        assert_eq!(
            [bytes("Fl"), plan("Fl", Strict).count_only().workspace_bytes()],
            [109_912, 11_608]
        );
        assert_eq!(bytes(&"Fl,Predictor=2,Columns=262144 ".repeat(16)), 10_409_344);
        assert!(size_of::<pdfbound::storage::Stage>() <= 200);
        assert_eq!(pdfbound_core::CHECKPOINT_BYTES.div_ceil(1024), 33);
    }
}

#[test]
fn a_plan_refuses_bad_chains() {
    let outcome =
        |chain: &str| try_plan(chain, Strict).map_or_else(|error| error.outcome(), |_| Outcome::Ok);
    for bad in [
        "Predictor=3",
        "Predictor=0",
        "Predictor=16",
        "Predictor=2,Colors=0",
        "Predictor=12,Columns=-1",
        "Predictor=12,BitsPerComponent=3",
    ] {
        assert_eq!(outcome(&format!("Fl,{bad}")), Outcome::Damaged, "{bad}");
    }
    assert_eq!(outcome("LZW,EarlyChange=2"), Outcome::Damaged);
    assert_eq!(outcome("Fl,Colors=0,EarlyChange=2 RL,Predictor=99"), Outcome::Ok);
    assert_eq!(
        [16, 17].map(|count| outcome(&"AHx ".repeat(count))),
        [Outcome::Ok, Outcome::StructureLimit]
    );
    let half = "Fl,Predictor=2,Columns=2097152";
    assert_eq!(outcome(&format!("{half} {half}")), Outcome::Ok);
    assert_eq!(outcome(&format!("{half} {half} LZW,Predictor=12")), Outcome::StructureLimit);
    assert_eq!(
        outcome(&format!("Fl,Predictor=12,Colors={0},Columns={0}", i64::MAX)),
        Outcome::StructureLimit
    );
    let wide = Filter::FLATE.with(b"Predictor", 12).with(b"Columns", 5 << 20);
    assert_eq!((wide.get(b"Columns"), wide.get(b"K")), (Some(5 << 20), None));
    assert!(Plan::with_row_limit([wide], Strict, 5 << 20).unwrap().workspace_bytes() > 10 << 20);
    assert_eq!(Filter::named(b"Flate").unwrap_err().outcome(), Outcome::Unsupported);
}

#[test]
fn sixteen_layers_decode() {
    let raw = (0..16).fold(TEXT.to_vec(), |data, _| {
        encode::zlib(&encode::png(&data, Shape { colors: 1, bits: 8, columns: 1 }, |_| 0))
    });
    assert_eq!(run(&"Fl,Predictor=10 ".repeat(16), Strict, &raw).output, TEXT);
}

#[test]
fn a_chain_stops_at_an_image_codec() {
    for (name, full) in [
        ("DCT", "DCTDecode"),
        ("CCF", "CCITTFaxDecode"),
        ("JPXDecode", "JPXDecode"),
        ("JBIG2Decode", "JBIG2Decode"),
    ] {
        let chain = format!("AHx {name} Fl");
        assert_eq!(
            (plan(&chain, Strict).stops_at(), &run(&chain, Strict, b"ffd8>").output[..]),
            (Some(full), &[0xff, 0xd8][..])
        );
    }
}

#[test]
fn counting_keeps_no_window() {
    let most = if pdfbound_testkit::is_miniz() { 128 } else { 16 } << 10;
    assert!(plan("Fl", Strict).count_only().workspace_bytes() <= most);
    assert!(plan("LZW", Strict).count_only().workspace_bytes() <= 16 << 10);
}

#[test]
fn filter_text_is_forgiving_of_form_and_strict_about_meaning() {
    let expected = Filter::FLATE.with(b"Predictor", 12).with(b"Columns", 4);
    for text in ["FlateDecode,Predictor=12,Columns=4", " /Fl , /Columns = 4, Predictor=+12,\r\n"] {
        assert_eq!(pdfbound::parse_filter(text), Ok(expected));
    }
    let outcome =
        |text| pdfbound::parse_filter(text).map_or_else(|error| error.outcome(), |_| Outcome::Ok);
    for text in [
        "",
        "Fl,columns=4",
        "Fl,Columns",
        "Fl,Columns=4.5",
        "Fl,A85",
        "A85 Fl",
        "Fl;Columns=4",
        "Fl,Colors=1,Colors=3",
    ] {
        assert_eq!(outcome(text), Outcome::InvalidUse, "{text}");
    }
    assert_eq!(
        ["Oink", "Crypt,Name=StdCF", "Crypt,Name=Identity", "CCF,K=-1"].map(outcome),
        [Outcome::Unsupported, Outcome::Unsupported, Outcome::Ok, Outcome::Ok]
    );
}
