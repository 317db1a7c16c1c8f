//! Stream data: decrypted by lopdf, measured, and only then decoded and held.

use crate::error::Result;
use crate::file::{Encoded, File};
use lopdf::{Object, ObjectId, Stream};
use pdfbound::{Budget, Cause, Decoder, Plan};
use pdfbound_reader::Repair;

/// A stream that has passed its integrity check, and whose bytes have been charged.
///
/// Callers measure a whole set before they decode any of it. A set that passes the limit is then
/// refused while nothing is held.
pub(crate) struct Measured {
    encoded: Box<Encoded>,
    charged: u64,
    pub(crate) size: u64,
}

impl File<'_> {
    /// The stream's data, decrypted and still encoded.
    pub(crate) fn raw(&mut self, encoded: &Encoded) -> Result<Vec<u8>> {
        let raw = self.objects.reader.raw(encoded.stream.data.clone())?;
        let Some(key) = &self.key else { return Ok(raw) };
        self.guard.budget().charge_work(raw.len() as u64)?;
        let mut object = Object::Stream(Stream::new(encoded.dictionary.clone(), raw));
        // The strings of this copy are already plain, and may fail to decrypt again.
        object
            .as_stream_mut()?
            .dict
            .as_hashmap_mut()
            .retain(|name, _| matches!(&name[..], b"Type" | b"Filter" | b"DecodeParms"));
        lopdf::encryption::decrypt_object(key, encoded.id, &mut object)
            .map_err(lopdf::Error::from)?;
        Ok(std::mem::take(&mut object.as_stream_mut()?.content))
    }

    /// Refuses to hold more than the settings' `max_stream` in one piece.
    pub(crate) fn hold(&self, size: u64) -> Result<()> {
        let fits = size <= self.guard.settings().max_stream();
        if fits { Ok(()) } else { Err(Cause::TooLargeToHold.into()) }
    }

    fn plan(&self, encoded: &Encoded) -> Result<Plan> {
        Ok(encoded.stream.plan(self.guard.settings().mode())?)
    }

    pub(crate) fn measure(&mut self, encoded: Box<Encoded>) -> Result<Measured> {
        let (plan, raw) = (self.plan(&encoded)?, self.raw(&encoded)?);
        let mut decoder = Decoder::new(&plan, &mut self.workspace)?;
        decoder.count(self.guard.budget(), &raw, true)?;
        let report = decoder.report().clone();
        self.hold(report.output_bytes)?;
        let repairs = report.repairs().map(Repair::Data);
        self.objects.note(encoded.stream.repair.iter().cloned().chain(repairs));
        Ok(Measured { encoded, charged: report.decoded_bytes, size: report.output_bytes })
    }

    /// The stream, with no filter left but an image codec and what follows it. lopdf's decoder stops
    /// at such a codec.
    pub(crate) fn decode(&mut self, measured: Measured) -> Result<(ObjectId, Stream)> {
        let Measured { encoded, charged, size } = measured;
        let (plan, raw) = (self.plan(&encoded)?, self.raw(&encoded)?);
        // Measuring has paid for this pass, which only has to hear of cancellation.
        let document = self.guard.budget();
        let stopped = || document.check().err().map(|error| error.cause());
        let paid = Budget::new(charged).with_work_limit(u64::MAX).with_hook(&stopped);
        let bytes = pdfbound::decode_up_to(&plan, &raw, &paid, size)?.bytes;

        let Encoded { id, mut dictionary, stream } = *encoded;
        dictionary.remove(b"Filter");
        let parameters = dictionary.remove(b"DecodeParms");
        let names: Vec<_> = stream.filters?.iter().map(|filter| filter.name()).collect();
        if let Some(codec) = names.iter().position(|&name| Some(name) == plan.stops_at()) {
            let rest: Vec<_> = names[codec..].iter().map(|&name| Object::from(name)).collect();
            dictionary.set("Filter", rest);
            match parameters {
                Some(Object::Array(each)) => {
                    dictionary.set("DecodeParms", each.get(codec..).unwrap_or_default().to_vec());
                }
                Some(one) => dictionary.set("DecodeParms", one),
                None => {}
            }
        }
        Ok((id, Stream::new(dictionary, bytes)))
    }
}
