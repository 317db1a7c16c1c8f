//! LZW, against weezl. Real LZW streams are few, so each class's data is also encoded with weezl.

use crate::inflate::{contestant, space};
use crate::race::{Output, Result, Rules, Run, race};
use crate::samples::Sample;
use pdfbound::Filter;
use pdfbound_fixtures::encode;
use weezl::decode::Decoder;

pub fn decode(samples: &[&Sample], rules: &Rules) -> Vec<Result> {
    run(samples, rules, false)
}

pub fn count(samples: &[&Sample], rules: &Rules) -> Vec<Result> {
    run(samples, rules, true)
}

fn run(samples: &[&Sample], rules: &Rules, count_only: bool) -> Vec<Result> {
    let filter = Filter::named(b"LZWDecode").expect("a known filter");
    // weezl needs the clear code that a real stream may leave out.
    let is_real = |sample: &Sample| {
        sample.filter.name() == filter.name()
            && sample.filter.get(b"EarlyChange") == Some(1)
            && sample.encoded[0] == 0x80
    };
    let encoded = |sample: &&Sample| {
        if is_real(sample) { sample.encoded.clone() } else { encode::lzw(&sample.decoded, true) }
    };
    let inputs: &Vec<_> = &samples.iter().map(encoded).collect();
    let expected: Vec<_> = samples.iter().map(|sample| sample.expects(&sample.decoded)).collect();

    let (mut state, mut out) =
        (Decoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8), space(&expected));
    let weezl: Run<'_> = Box::new(move |at, show| {
        state.reset();
        let (mut read, mut written) = (0, 0);
        loop {
            let step = state.decode_bytes(&inputs[at][read..], &mut out[written..]);
            (read, written) = (read + step.consumed_in, written + step.consumed_out);
            if !matches!(step.status, Ok(weezl::LzwStatus::Ok)) {
                return show(Output::Bytes(&out[..written]));
            }
        }
    });
    race(
        &expected,
        rules,
        contestant!(pdfbound_core, inputs, space(&expected), count_only, |_| filter),
        vec![("weezl", weezl)],
    )
}
