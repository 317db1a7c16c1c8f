//! Flate, against the inflate libraries. Everyone reuses state and sets up anew for each stream.
//! Everyone verifies the checksum, but for us when we only count.

use crate::race::{Expected, Output, Result, Rules, Run, race};
use crate::samples::Sample;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress, inflate_flags};
use pdfbound::{Budget, Decoder, Filter, Mode, Plan, Workspace};

/// What a caller who does not know the size would leave spare. libdeflate gets the exact size.
pub const SPARE: usize = 1024;

/// Enough for a filter and a predictor with the longest rows.
pub const WORKSPACE: usize = 9 << 20;

/// A contestant from one build of the core. `$filter` makes the filter for stream `at`.
macro_rules! contestant {
    ($core:ident, $inputs:expr, $space:expr, $count_only:expr, $filter:expr) => {{
        let (inputs, mut space, filter) = ($inputs, $space, $filter);
        let (mut stages, mut bytes) =
            (vec![$core::Stage::EMPTY; 2], vec![0; $crate::inflate::WORKSPACE]);
        let run: Run<'_> = Box::new(move |at, show| {
            let budget = $core::Budget::default();
            let plan = $core::Plan::new([filter(at)], $core::Mode::Strict).expect("a valid chain");
            let plan = if $count_only { plan.count_only() } else { plan };
            let mut decoder = $core::Decoder::new(&plan, (&mut stages[..], &mut bytes[..]))
                .expect("enough memory");
            let mut output = $core::Lent::new(&mut space[..]);
            decoder.copy(&budget, &inputs[at], true, &mut output).expect("a sound stream");
            show(if $count_only {
                Output::Length(decoder.report().output_bytes)
            } else {
                Output::Bytes($core::Buffer::items(&output))
            });
        });
        run
    }};
}
pub(crate) use contestant;

pub fn space(expected: &[Expected<'_>]) -> Vec<u8> {
    vec![0; expected.iter().map(|it| it.bytes.len()).max().unwrap_or(0) + SPARE]
}

fn flate_streams<'a>(samples: &[&'a Sample]) -> (Vec<&'a [u8]>, Vec<Expected<'a>>) {
    let flate = samples.iter().filter(|sample| sample.filter.name() == "FlateDecode");
    flate.map(|sample| (&sample.encoded[..], sample.expects(&sample.decoded))).unzip()
}

pub fn zlib_rs_accepts(encoded: &[u8], len: usize) -> bool {
    let status = zlib_rs::Inflate::new(true, 15).decompress(
        encoded,
        &mut vec![0; len + SPARE],
        zlib_rs::InflateFlush::Finish,
    );
    matches!(status, Ok(zlib_rs::Status::StreamEnd))
}

fn libdeflate<'a>(inputs: &'a [&[u8]], expected: &'a [Expected<'_>]) -> Run<'a> {
    let (mut state, mut space) = (libdeflater::Decompressor::new(), space(expected));
    Box::new(move |at, show| {
        let len = state
            .zlib_decompress(inputs[at], &mut space[..expected[at].bytes.len()])
            .expect("a sound stream");
        show(Output::Bytes(&space[..len]));
    })
}

/// Into a buffer of the caller's.
pub fn copy(samples: &[&Sample], rules: &Rules) -> Vec<Result> {
    let (inputs, expected) = flate_streams(samples);
    let (inputs, expected) = (&inputs, &expected);

    let (mut state, mut out) = (zlib_rs::Inflate::new(true, 15), space(expected));
    let zlib_rs: Run<'_> = Box::new(move |at, show| {
        state.reset(true);
        state
            .decompress(inputs[at], &mut out, zlib_rs::InflateFlush::Finish)
            .expect("a sound stream");
        show(Output::Bytes(&out[..state.total_out() as usize]));
    });
    let (mut state, mut out) = (Box::<DecompressorOxide>::default(), space(expected));
    let miniz_oxide: Run<'_> = Box::new(move |at, show| {
        state.init();
        let flags = inflate_flags::TINFL_FLAG_PARSE_ZLIB_HEADER
            | inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
        let (_, _, len) = decompress(&mut state, inputs[at], &mut out, 0, flags);
        show(Output::Bytes(&out[..len]));
    });
    // fdeflate has no way to reset its state.
    let mut out = space(expected);
    let fdeflate: Run<'_> = Box::new(move |at, show| {
        let (_, len) = fdeflate::Decompressor::new()
            .read(inputs[at], &mut out, 0, true)
            .expect("a sound stream");
        show(Output::Bytes(&out[..len]));
    });

    let ours = contestant!(pdfbound_core, inputs, space(expected), false, |_| Filter::FLATE);
    let miniz =
        contestant!(core_miniz, inputs, space(expected), false, |_| core_miniz::Filter::FLATE);
    let plain =
        contestant!(core_plain, inputs, space(expected), false, |_| core_plain::Filter::FLATE);
    let peers = vec![
        ("zlib-rs", zlib_rs),
        ("libdeflate", libdeflate(inputs, expected)),
        ("miniz_oxide", miniz_oxide),
        ("fdeflate", fdeflate),
        ("pdfbound-miniz", miniz),
        ("pdfbound-no-simd", plain),
    ];
    race(expected, rules, ours, peers)
}

pub fn count(samples: &[&Sample], rules: &Rules) -> Vec<Result> {
    let (inputs, expected) = flate_streams(samples);
    let ours = contestant!(pdfbound_core, &inputs, [0; 0], true, |_| Filter::FLATE);
    race(&expected, rules, ours, vec![("libdeflate", libdeflate(&inputs, &expected))])
}

fn flate() -> Plan {
    Plan::new([Filter::FLATE], Mode::Strict).expect("a valid chain")
}

/// Into a new `Vec`, which is the call that most parsers make.
pub fn decode(samples: &[&Sample], rules: &Rules) -> Vec<Result> {
    let (inputs, expected) = flate_streams(samples);
    let ours: Run<'_> = Box::new(|at, show| {
        let decoded =
            pdfbound::streams::decode_up_to(&flate(), inputs[at], &Budget::default(), u64::MAX);
        show(Output::Bytes(&decoded.as_ref().expect("a sound stream").bytes));
    });
    let mut state = libdeflater::Decompressor::new();
    let peer: Run<'_> = Box::new(|at, show| {
        let mut bytes = vec![0; expected[at].bytes.len()];
        state.zlib_decompress(inputs[at], &mut bytes).expect("a sound stream");
        show(Output::Bytes(&bytes));
    });
    race(&expected, rules, ours, vec![("libdeflate", peer)])
}

/// `Decoder::step`, with each chunk dropped. The checksum vouches for the bytes.
pub fn step(samples: &[&Sample], rules: &Rules) -> Vec<Result> {
    let (inputs, expected) = flate_streams(samples);
    let mut workspace = Workspace::new();
    let ours: Run<'_> = Box::new(|at, show| {
        let mut decoder = Decoder::new(&flate(), &mut workspace).expect("enough memory");
        decoder.count(&Budget::default(), inputs[at], true).expect("a sound stream");
        show(Output::Length(decoder.report().output_bytes));
    });
    race(&expected, rules, ours, vec![("libdeflate", libdeflate(&inputs, &expected))])
}
