//! Streams as `pdf` sees them: already decoded, as far as an image codec.
//!
//! `ImageXObject::image_data` asks a resolver for all but the last filter, and runs that one itself,
//! Flate included. So the filters that pdfbound runs are taken out of the dictionary.

use crate::primitive::{dictionary, price, primitive};
use pdf::enc::StreamFilter;
use pdf::object::{ImageXObject, NoResolve, PlainRef};
use pdf::parser::{Context, parse_stream};
use pdf::primitive::{PdfStream, Primitive};
use pdfbound::outcomes::Setting;
use pdfbound::{Cause, Filter, Mode, Outcome};
use pdfbound_document::image::{Image, Meter};
use pdfbound_document::{Error, Repair, Stream, Value};
use pdfbound_parser_kit::{File, Lease, Result};

/// A stream whose data `pdf` has to ask the resolver for.
pub(crate) fn handle(file: &mut File<'_>, mut value: Value, stream: &Stream) -> Result<PdfStream> {
    let parameters = value.take("DecodeParms");
    let mut entries = dictionary(value);
    entries.insert("Length", Primitive::Integer(0));
    entries.remove("Filter");
    entries.remove("DecodeParms");

    if let Some(codec) = stream.plan(Mode::Strict).ok().and_then(|plan| plan.stop_position()) {
        let filters = stream.filters()?.iter().skip(codec);
        let names = filters.map(|filter| Primitive::name(filter.name()));
        entries.insert("Filter", Primitive::Array(names.collect()));
        let mut parameters = file.resolve(parameters)?;
        if let Value::Array(each) = &mut parameters {
            each.drain(..codec.min(each.len()));
        }
        file.memory.spend(price(&parameters))?;
        entries.insert("DecodeParms", primitive(parameters));
    }
    // Only the parser can make a stream that refers to a file.
    let context = Context { decoder: None, id: PlainRef { id: stream.number.into(), r#gen: 0 } };
    let handle = parse_stream(b"<< /Length 0 >> stream\n\nendstream", &NoResolve, &context);
    let failed = pdfbound::Error::other(Outcome::WorkerFailed, "pdf could not make a stream");
    let mut handle = handle.map_err(|_| failed)?;
    handle.info = entries;
    Ok(handle)
}

/// The data of stream `number`. Each call decodes it, and is charged. An image is priced first.
pub(crate) fn data(file: &mut File<'_>, number: u32) -> Result<(Vec<u8>, Lease)> {
    let stream = file.document.stream(number)?;
    // Measuring a codec's data decodes it, so that comes second: only the first pass is charged.
    let codec = stream.plan(Mode::Lenient)?.stops_at();
    let pixels = if codec.is_none() { file.image(&stream)? } else { None };
    let data = file.data(&stream, pixels)?;
    if codec.is_some()
        && let Some(image) = file.image(&stream)?
    {
        let limit = file.handle.settings().max_image();
        check_fax(image, codec, limit).map_err(|error| error.in_object(number))?;
    }
    Ok(data)
}

/// `pdf`'s fax decoder makes a byte of each pixel.
fn check_fax(mut image: Image, codec: Option<&str>, limit: u64) -> Result<()> {
    image.bytes = image.width.saturating_mul(image.height);
    if codec == Some("CCITTFaxDecode") && image.bytes > limit {
        let limit = pdfbound::Error::over(Cause::ImageSizeLimit, Setting::MaxImage, limit);
        return Err(Error::ImageTooLarge(image, limit));
    }
    Ok(())
}

/// Decodes an inline image as far as its codec, and prices it.
pub(crate) fn inline_data(
    file: &mut File<'_>,
    image: &ImageXObject,
    raw: &[u8],
) -> Result<Vec<u8>> {
    let filters = &image.inner.info.filters;
    let chain = filters.iter().map(filter).collect::<Result<Vec<_>>>()?;
    let decoded = file.handle.decode(&chain, raw)?;
    file.note(decoded.report.repairs().map(Repair::Data))?;
    let limit = file.handle.settings().max_image();

    let numbers = |entries: &[(&str, i64)]| {
        let entry = |&(key, number): &(&str, i64)| (key.into(), Value::Integer(number));
        Value::Dictionary(entries.iter().map(entry).collect())
    };
    let entries = numbers(&[
        ("Width", image.width.into()),
        ("Height", image.height.into()),
        ("BitsPerComponent", image.bits_per_component.unwrap_or(1).into()),
    ]);
    let parameters = filters.iter().find_map(|filter| match filter {
        StreamFilter::CCITTFaxDecode(fax) => Some(numbers(&[
            ("K", fax.k.into()),
            ("Columns", fax.columns.into()),
            ("Rows", fax.rows.into()),
        ])),
        _ => None,
    });
    let parameters = parameters.unwrap_or_default();
    if let Some(mut meter) = Meter::new(&entries, decoded.stops_at, &parameters, limit) {
        meter.feed(&decoded.bytes, &file.handle.budget())?;
        meter.finish(&file.handle.budget())?;
        check_fax(meter.image(), decoded.stops_at, limit)?;
    }
    Ok(decoded.bytes)
}

pub(crate) fn filter(filter: &StreamFilter) -> Result<Filter> {
    let (name, parameters) = match filter {
        StreamFilter::FlateDecode(parameters) => ("FlateDecode", Some(parameters)),
        StreamFilter::LZWDecode(parameters) => ("LZWDecode", Some(parameters)),
        StreamFilter::ASCII85Decode => ("ASCII85Decode", None),
        StreamFilter::ASCIIHexDecode => ("ASCIIHexDecode", None),
        StreamFilter::RunLengthDecode => ("RunLengthDecode", None),
        StreamFilter::Crypt => ("Crypt", None),
        StreamFilter::DCTDecode(_) => ("DCTDecode", None),
        StreamFilter::JPXDecode => ("JPXDecode", None),
        StreamFilter::JBIG2Decode(_) => ("JBIG2Decode", None),
        StreamFilter::CCITTFaxDecode(_) => ("CCITTFaxDecode", None),
    };
    let filter = Filter::named(name.as_bytes())?;
    Ok(parameters.map_or(filter, |parameters| {
        filter
            .with(b"Predictor", parameters.predictor.into())
            .with(b"Colors", parameters.n_components.into())
            .with(b"BitsPerComponent", parameters.bits_per_component.into())
            .with(b"Columns", parameters.columns.into())
            .with(b"EarlyChange", parameters.early_change.into())
    }))
}
