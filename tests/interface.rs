//! What a parser's author reaches for: names, sizes, conversions and plans.

use miniz_oxide::deflate::compress_to_vec_zlib;
use pdfbound::storage::{Buffer, Stage};
use pdfbound::{Budget, Cause, Decoder, Error, Filter, Mode, Outcome, Plan, Reader};
use std::io::{self, BufRead, Read};

fn plan(chain: &str, mode: Mode) -> Result<Plan, Error> {
    Plan::new(chain.split_whitespace().map(|text| pdfbound::parse_filter(text).unwrap()), mode)
}

#[test]
fn each_filter_has_a_constant() {
    for (filter, full, short) in [
        (Filter::FLATE, "FlateDecode", "Fl"),
        (Filter::LZW, "LZWDecode", "LZW"),
        (Filter::ASCII85, "ASCII85Decode", "A85"),
        (Filter::ASCII_HEX, "ASCIIHexDecode", "AHx"),
        (Filter::RUN_LENGTH, "RunLengthDecode", "RL"),
        (Filter::CRYPT, "Crypt", "Crypt"),
        (Filter::DCT, "DCTDecode", "DCT"),
        (Filter::JPX, "JPXDecode", "JPXDecode"),
        (Filter::JBIG2, "JBIG2Decode", "JBIG2Decode"),
        (Filter::CCITT, "CCITTFaxDecode", "CCF"),
    ] {
        assert_eq!(filter.name(), full);
        assert_eq!([full, short].map(|name| Filter::named(name.as_bytes())), [Ok(filter); 2]);
    }
}

#[test]
fn brotli_is_unsupported_without_its_feature() {
    // An empty stream: a window of 16 bits, and a last meta-block with no data (RFC 7932, 9).
    let brotli = plan("BrotliDecode", Mode::Lenient).unwrap();
    let decoded = pdfbound::decode(&brotli, b"\x06", &Budget::default());
    let expected =
        if cfg!(feature = "brotli") { Ok(Vec::new()) } else { Err(Outcome::Unsupported) };
    assert_eq!(decoded.map(|decoded| decoded.bytes).map_err(|error| error.outcome()), expected);
}

#[test]
fn a_plan_says_where_it_stops() {
    let position = |chain| plan(chain, Mode::Strict).unwrap().stop_position();
    assert_eq!(["Fl", "DCT", "Crypt A85 CCF Fl DCT"].map(position), [None, Some(0), Some(2)]);
}

#[test]
fn the_constants_add_up_to_the_workspace_that_a_decoder_needs() {
    let plan = plan("A85 LZW Fl,Predictor=12,Columns=100", Mode::Strict).unwrap();
    let bytes = 2 * Plan::SMALL_WORKSPACE + Plan::LZW_WORKSPACE + Plan::FLATE_WORKSPACE + 200;
    assert_eq!(plan.workspace_bytes(), bytes);
    let error = Decoder::new(&plan, (&mut [Stage::EMPTY; 4][..], &mut [0; 9][..])).unwrap_err();
    assert_eq!((error.cause(), error.offset()), (Cause::MemoryTooSmall, None));
    assert!(Decoder::new(&plan, (&mut [Stage::EMPTY; 4][..], &mut vec![0; bytes][..])).is_ok());

    let longest = Plan::new([Filter::FLATE.with(b"Predictor", 2); 16], Mode::Strict).unwrap();
    assert_eq!(longest.stages(), Plan::MAX_STAGES);
}

#[test]
fn a_heapless_vec_takes_all_of_a_chunk_or_none() {
    let mut list = heapless::Vec::<u8, 4>::new();
    assert!(list.append(b"abc") && !list.append(b"de") && list.append(b"d"));
    list.items_mut()[0] = b'A';
    Buffer::truncate(&mut list, 2);
    assert_eq!(list.items(), b"Ab");
}

#[test]
fn causes_and_outcomes_print_and_convert() {
    let error = Error::from(Cause::Timeout);
    let text = format!("{}: {}", error.outcome(), error.cause());
    assert_eq!(text, "extraction-timeout: the deadline passed");
    let converted = io::Error::from(error);
    assert_eq!(converted.kind(), io::ErrorKind::TimedOut);
    assert_eq!(converted.downcast::<Error>().unwrap(), error);
}

#[test]
fn a_reader_gives_lines_and_then_the_rest() {
    let text: String = (0..20_000).map(|number| format!("line {number}\n")).collect();
    let (raw, budget) = (compress_to_vec_zlib(text.as_bytes(), 6), Budget::default());
    let plan = plan("Fl", Mode::Strict).unwrap();
    let mut reader = Reader::new(&plan, &raw[..], &budget).unwrap();
    let mut read = String::new();
    for _ in 0..10_000 {
        reader.read_line(&mut read).unwrap();
    }
    assert!(read.ends_with("line 9999\n"));
    reader.read_to_string(&mut read).unwrap();
    assert!(read == text && reader.fill_buf().unwrap().is_empty());

    let cut = Reader::new(&plan, &raw[..raw.len() - 1], &budget).unwrap();
    let error = cut.lines().find_map(Result::err).unwrap();
    assert_eq!(error.kind(), io::ErrorKind::InvalidData);
}

#[test]
fn lenient_mode_takes_a_zero_parameter_as_its_default() {
    let raw = compress_to_vec_zlib(&[1, 2, 3, 4], 6);
    for (parameters, expected) in [
        ("Predictor=0,Columns=2", [1, 2, 3, 4]),
        ("Predictor=2,Columns=0", [1, 2, 3, 4]),
        ("Predictor=2,Columns=2,Colors=0", [1, 3, 3, 7]),
        ("Predictor=2,Columns=4,BitsPerComponent=0", [1, 3, 6, 10]),
    ] {
        let chain = format!("Crypt Fl,{parameters}");
        let error = plan(&chain, Mode::Strict).unwrap_err();
        assert_eq!((error.cause(), error.is_repairable()), (Cause::BadParameter, true));
        assert_eq!(error.stage(), Some((1, "FlateDecode")));

        let lenient = plan(&chain, Mode::Lenient).unwrap();
        let decoded = pdfbound::decode(&lenient, &raw, &Budget::default()).unwrap();
        let repairs: Vec<_> = decoded.report.repairs().collect();
        assert_eq!((decoded.bytes, decoded.report.outcome()), (expected.into(), Outcome::Repaired));
        assert_eq!((repairs.len(), repairs[0].fault(), repairs[0].loses_data()), (1, error, false));
    }
    for mode in [Mode::Strict, Mode::Lenient] {
        assert!(!plan("Fl,Predictor=2,Colors=0,Columns=-1", mode).unwrap_err().is_repairable());
        // These are not read, or have a meaning.
        let sound = plan("Fl,Columns=0 LZW,Predictor=2,EarlyChange=0", mode).unwrap();
        let decoded = pdfbound::decode(&sound, b"", &Budget::default()).unwrap();
        assert_eq!(decoded.report.outcome(), Outcome::Ok);
    }
}

#[test]
fn repairs_are_listed_in_the_order_of_the_chain() {
    let mut raw = compress_to_vec_zlib(&compress_to_vec_zlib(&[9, 1, 0], 6), 6);
    raw.pop();
    let plan = plan("Fl Fl,Predictor=12,Colors=0", Mode::Lenient).unwrap();
    let report = pdfbound::decode(&plan, &raw, &Budget::default()).unwrap().report;
    let causes: Vec<_> = report.repairs().map(|repair| repair.fault().cause()).collect();
    let expected = [Cause::ChecksumMissing, Cause::BadParameter, Cause::BadRowTag, Cause::ShortRow];
    assert_eq!(causes, expected);
}
