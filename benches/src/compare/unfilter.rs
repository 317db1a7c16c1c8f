//! PNG predictors on images, against the `png` crate. Neither side offers its unfiltering alone. So
//! both get the rows in stored DEFLATE blocks, check no checksum, and fill a buffer of the caller's.

use crate::inflate::{contestant, space};
use crate::race::{Output, Result, Rules, Run, race};
use crate::samples::Sample;
use miniz_oxide::deflate::{compress_to_vec, compress_to_vec_zlib};
use pdfbound::Filter;
use pdfbound_fixtures::encode::{self, Shape};
use png::{BitDepth, ColorType};

/// The images whose producers predicted at least half of the rows, as they are.
pub fn real(samples: &[&Sample], rules: &Rules) -> Vec<Result> {
    run(samples, rules, |sample, shape, _| {
        let tags = sample.decoded.iter().step_by(1 + shape.row_len());
        let predicted = tags.clone().filter(|&&tag| tag != 0).count();
        (2 * predicted >= tags.len()).then(|| sample.decoded.clone())
    })
}

/// Every image with a PNG predictor, encoded again with Paeth on each row.
pub fn paeth(samples: &[&Sample], rules: &Rules) -> Vec<Result> {
    run(samples, rules, |_, shape, pixels| Some(encode::png(pixels, shape, |_| 4)))
}

type Rows = fn(&Sample, Shape, &[u8]) -> Option<Vec<u8>>;

fn run(samples: &[&Sample], rules: &Rules, rows_of: Rows) -> Vec<Result> {
    let (mut expected, mut filters, mut inputs, mut files) = (vec![], vec![], vec![], vec![]);
    for sample in samples.iter().filter(|sample| sample.kind == "image") {
        let Some((parameters, pixels)) = &sample.png else { continue };
        let [colors, bits, columns] = parameters.map(|value| value as usize);
        let shape = Shape { colors, bits, columns };
        let Some(rows) = rows_of(sample, shape, pixels) else { continue };
        let Some(file) = png_file(shape, &rows) else { continue };
        let mut filter = Filter::FLATE.with(b"Predictor", 15);
        for (key, &value) in ["Colors", "BitsPerComponent", "Columns"].iter().zip(parameters) {
            filter = filter.with(key.as_bytes(), value);
        }
        expected.push(sample.expects(pixels));
        filters.push(filter);
        inputs.push(compress_to_vec(&rows, 0));
        files.push(file);
    }
    let mut out = space(&expected);
    let peer: Run<'_> = Box::new(move |at, show| {
        let mut decoder = png::Decoder::new(std::io::Cursor::new(&files[at]));
        decoder.ignore_checksums(true);
        let frame = decoder.read_info().and_then(|mut reader| reader.next_frame(&mut out));
        show(Output::Bytes(&out[..frame.expect("a sound image").buffer_size()]));
    });
    let ours =
        contestant!(pdfbound_core, &inputs, space(&expected), false, |at: usize| filters[at]);
    race(&expected, rules, ours, vec![("png", peer)])
}

/// `None` if PNG has no such pixels.
fn png_file(shape: Shape, rows: &[u8]) -> Option<Vec<u8>> {
    use ColorType::{Grayscale, GrayscaleAlpha, Rgb, Rgba};
    let (mut file, height) = (Vec::new(), rows.len() / (1 + shape.row_len()));
    let mut encoder = png::Encoder::new(&mut file, shape.columns as u32, height as u32);
    encoder.set_color(*[Grayscale, GrayscaleAlpha, Rgb, Rgba].get(shape.colors - 1)?);
    encoder.set_depth(BitDepth::from_u8(shape.bits as u8)?);
    let mut writer = encoder.write_header().ok()?;
    writer.write_chunk(png::chunk::IDAT, &compress_to_vec_zlib(rows, 0)).ok()?;
    // This writes the last chunk.
    drop(writer);
    Some(file)
}
