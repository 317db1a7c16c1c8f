//! Streams as `pdf` sees them: already decoded, as far as an image codec.
//!
//! `ImageXObject::image_data` asks a resolver for all but the last filter, and runs that one itself,
//! Flate included. So the filters that pdfbound runs are taken out of the dictionary.

use crate::error::Result;
use crate::file::{Encoded, File, Found};
use pdf::enc::StreamFilter;
use pdf::object::NoResolve;
use pdf::parser::{Context, parse_stream};
use pdf::primitive::{PdfStream, Primitive};
use pdfbound::{Filter, Mode};
use pdfbound_reader::{self as reader, Repair};

impl File<'_> {
    /// A stream whose data `pdf` has to ask the resolver for.
    pub(crate) fn handle(&mut self, encoded: Encoded) -> Result<PdfStream> {
        let Encoded { id, mut dictionary, stream } = encoded;
        dictionary.insert("Length", Primitive::Integer(0));
        dictionary.remove("Filter");
        let mut parameters = dictionary.remove("DecodeParms");

        let stop = stream.plan(Mode::Strict).ok().and_then(|plan| plan.stops_at());
        let names: Vec<_> = stream.filters.iter().flatten().map(Filter::name).collect();
        if let Some(codec) = names.iter().position(|&name| Some(name) == stop) {
            let rest = names[codec..].iter().map(|&name| Primitive::name(name));
            dictionary.insert("Filter", Primitive::Array(rest.collect()));
            if let Some(Primitive::Reference(to)) = parameters
                && let Some(Found::Value(value)) = self.object(to.id)?
            {
                parameters = Some(value);
            }
            if let Some(Primitive::Array(each)) = &mut parameters {
                each.drain(..codec.min(each.len()));
            }
            dictionary.insert("DecodeParms", parameters.unwrap_or(Primitive::Null));
        }
        // Only the parser can make a stream that refers to a file.
        let empty = b"<< /Length 0 >> stream\n\nendstream";
        let mut handle = parse_stream(empty, &NoResolve, &Context { decoder: None, id })?;
        handle.info = dictionary;
        Ok(handle)
    }

    /// The data of stream `number`. Each call decodes it, and is charged.
    pub(crate) fn data(&mut self, number: u64) -> Result<Vec<u8>> {
        let Some(Found::Stream(encoded)) = self.object(number)? else {
            return Err(reader::Error::NotFound(format!("object {number} is not a stream")).into());
        };
        let raw = self.raw(&encoded)?;
        self.objects.note(encoded.stream.repair);
        self.decode(&encoded.stream.filters?, &raw)
    }

    pub(crate) fn decode(&mut self, filters: &[Filter], raw: &[u8]) -> Result<Vec<u8>> {
        let decoded = self.guard.decode(filters, raw)?;
        self.objects.note(decoded.report.repairs().map(Repair::Data));
        Ok(decoded.bytes)
    }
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
