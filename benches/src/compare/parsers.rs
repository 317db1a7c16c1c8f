//! Predictors, ASCII85 and a lookup, against lopdf and hayro. Everyone returns a new `Vec`.

use crate::race::{Expected, Output, Result, Rules, Run, race};
use crate::samples::Sample;
use hayro_syntax::object::{Dict, ObjectIdentifier, Stream};
use pdfbound::{Budget, Filter, Handle, Mode, Plan, Settings};
use pdfbound_fixtures::{encode, honest, pdf::Pdf};

/// A stream as we are told of it, as a parser is, and its raw data.
type Input = (Filter, String, Vec<u8>);
/// What to call lopdf and hayro in a race, if they take part.
type Names = [Option<&'static str>; 2];

/// No parser offers its predictor alone. So the rows go into stored DEFLATE blocks, the cheapest
/// wrapping there is, and everyone's time includes unwrapping them.
///
/// lopdf verifies a zlib checksum, and hayro never does. So that both sides do the same work,
/// `hayro` is raced on raw blocks. In `hayro-unchecked` there is a checksum, which only we verify.
pub fn predictor(samples: &[&Sample], rules: &Rules) -> Vec<Result> {
    use miniz_oxide::deflate::{compress_to_vec, compress_to_vec_zlib};
    let wrapped_by = |store: fn(&[u8], u8) -> Vec<u8>, names: Names| {
        let predicted = samples.iter().filter_map(|sample| {
            let ([colors, bits, columns], output) = sample.png.as_ref()?;
            let (mut filter, mut parameters) = (Filter::FLATE, String::new());
            for (key, &value) in Filter::PARAMETERS.iter().zip([&15, colors, bits, columns]) {
                filter = filter.with(key.as_bytes(), value);
                parameters += &format!("/{key} {value} ");
            }
            let entries = format!("/Filter /FlateDecode /DecodeParms << {parameters}>>");
            Some(((filter, entries, store(&sample.decoded, 0)), sample.expects(output)))
        });
        let (inputs, expected): (Vec<_>, Vec<_>) = predicted.unzip();
        against_parsers(&inputs, &expected, rules, names)
    };
    let mut results = wrapped_by(compress_to_vec, [None, Some("hayro")]);
    results.extend(wrapped_by(compress_to_vec_zlib, [Some("lopdf"), Some("hayro-unchecked")]));
    results
}

/// Real ASCII85 nearly always wraps compressed data, so each class's compressed data is encoded.
pub fn ascii85(samples: &[&Sample], rules: &Rules) -> Vec<Result> {
    let filter = Filter::named(b"ASCII85Decode").expect("a known filter");
    let encoded = |sample: &&Sample| {
        (filter, "/Filter /ASCII85Decode".to_owned(), encode::ascii85(&sample.encoded))
    };
    let expected: Vec<_> = samples.iter().map(|sample| sample.expects(&sample.encoded)).collect();
    let inputs: Vec<_> = samples.iter().map(encoded).collect();
    against_parsers(&inputs, &expected, rules, [Some("lopdf"), Some("hayro")])
}

fn against_parsers(
    inputs: &[Input],
    expected: &[Expected<'_>],
    rules: &Rules,
    names: Names,
) -> Vec<Result> {
    const FIRST: u32 = 5;
    let (mut file, numbers) = (Pdf::with_page("[]"), FIRST..FIRST + inputs.len() as u32);
    for (number, (_, entries, raw)) in numbers.clone().zip(inputs) {
        file.stream(number, entries, raw);
    }
    let file = file.with_table("/Root 1 0 R");

    let ours: Run<'_> = Box::new(|at, show| {
        let (filter, _, raw) = &inputs[at];
        let plan = Plan::new([*filter], Mode::Strict).expect("a valid chain");
        show(Output::Bytes(
            &pdfbound::decode(&plan, raw, &Budget::default()).expect("a sound stream").bytes,
        ));
    });
    let document = lopdf::Document::load_mem(&file).expect("a sound file");
    let find = |number: u32| {
        document.get_object((number, 0)).and_then(lopdf::Object::as_stream).expect("a stream")
    };
    let streams: Vec<_> = numbers.clone().map(find).collect();
    let lopdf: Run<'_> = Box::new(move |at, show| {
        show(Output::Bytes(&streams[at].decompressed_content().expect("a sound stream")))
    });

    let document = hayro_syntax::Pdf::new(file.clone()).expect("a sound file");
    let find = |number: u32| {
        document.xref().get::<Stream<'_>>(ObjectIdentifier::new(number, 0)).expect("a stream")
    };
    let streams: Vec<_> = numbers.map(find).collect();
    let hayro: Run<'_> = Box::new(move |at, show| {
        show(Output::Bytes(&streams[at].decoded().expect("a sound stream")))
    });
    let peers = names.into_iter().zip([lopdf, hayro]).filter_map(|(name, run)| Some((name?, run)));
    race(expected, rules, ours, peers.collect())
}

/// The catalog of the 45 MB fixture, from opening the file.
pub fn lookup(rules: &Rules) -> Vec<Result> {
    let (path, catalog) = (&pdfbound_fixtures::path(honest::LARGE), 2 + honest::LARGE_ENTRIES);
    let expected = format!("<< /Type /Catalog /Pages {} 0 R >>", catalog - 1);
    let ours: Run<'_> = Box::new(|_, show| {
        let file = std::fs::File::open(path).expect("the fixture");
        let handle = Handle::without_deadline(Budget::DEFAULT_LIMIT, Settings::default());
        let mut document = pdfbound_document::Document::open(file, handle).expect("a sound file");
        show(Output::Bytes(
            document.objects(&[catalog]).remove(0).expect("the catalog").bytes.trim_ascii(),
        ));
    });
    let hayro: Run<'_> = Box::new(|_, show| {
        let document = hayro_syntax::Pdf::new(std::fs::read(path).expect("the fixture"))
            .expect("a sound file");
        show(Output::Bytes(
            document.xref().get::<Dict<'_>>(document.xref().root_id()).expect("the catalog").data(),
        ));
    });
    let mut results = race(
        &[Expected { file: 0, bytes: expected.as_bytes() }],
        rules,
        ours,
        vec![("hayro", hayro)],
    );
    results
        .iter_mut()
        .for_each(|result| result.speed *= honest::LARGE_BYTES as f64 / expected.len() as f64);
    results
}
