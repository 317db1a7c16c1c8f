//! Gives an image's [`Meter`] what it needs from the rest of the file.

use super::Measurer;
use crate::Value;
use crate::error::Result;
use crate::measure::image::dictionary::{BITS, COLOUR_SPACE, HEIGHT, Key, MASK, WIDTH, values};
use crate::measure::image::{Globals, Image, Meter};
use crate::read::references::Reach;
use crate::read::stream::{Chain, Stream};
use crate::read::syntax::Keep;
use pdfbound::outcomes::Setting;
use pdfbound::{Mode, Plan};

const SIZE_KEYS: [Key; 6] = [["Subtype"; 2], WIDTH, HEIGHT, BITS, MASK, COLOUR_SPACE];

impl Measurer<'_> {
    /// The decoded size of `stream`, if it is an image. It fails past the settings' `max_image`.
    pub(crate) async fn call_image(&mut self, stream: &Stream) -> Result<Option<Image>> {
        self.image(stream).await.map_err(|error| error.in_object(stream.number))
    }

    async fn image(&mut self, stream: &Stream) -> Result<Option<Image>> {
        let limit = self.reader.file.settings.max_image();
        let plan = self.reader.plan(stream)?;
        let Some(mut meter) = self.meter(stream, &stream.chain, &plan, limit).await? else {
            return Ok(None);
        };
        let budget = self.reader.budget;
        if meter.wants_data() {
            let feed = |chunk: &[u8]| meter.feed(chunk, budget).map_err(|e| meter.explain(e));
            self.reader.run(stream, &plan, 0, feed).await.result()?;
        }
        meter.finish(budget).map_err(|error| meter.explain(error))?;
        Ok(Some(meter.image()))
    }

    /// A meter that is ready for the output of `plan`, if that is an image.
    ///
    /// An image's size is no part of a document's decoded bytes. So what is decoded to learn it, an
    /// object stream with its colour space or its JBIG2 globals, is charged as work.
    pub(super) async fn meter(
        &mut self,
        stream: &Stream,
        chain: &Chain,
        plan: &Plan,
        limit: u64,
    ) -> Result<Option<Box<Meter>>> {
        let has = |key: Key| values(&stream.dictionary, key).next().is_some();
        if plan.stops_at().is_none() && !has(WIDTH) && !has(HEIGHT) {
            return Ok(Meter::new(&stream.dictionary, None, &Value::Null, limit).map(Box::new));
        }
        let free = self.reader.budget.already_paid(u64::MAX);
        let lookups = free.child(self.reader.file.settings.max_lookup()).named(Setting::MaxLookup);
        let mut measurer = self.charging(&lookups);
        let meter = Box::pin(measurer.prepare_meter(stream, chain, plan.stops_at(), limit)).await;
        self.reader.work(lookups.decoded_bytes())?;
        Ok(meter?.map(Box::new))
    }

    async fn prepare_meter(
        &mut self,
        stream: &Stream,
        chain: &Chain,
        codec: Option<&str>,
        limit: u64,
    ) -> Result<Option<Meter>> {
        let mut dictionary = stream.dictionary.clone();
        for (key, value) in entries(&mut dictionary) {
            if SIZE_KEYS.as_flattened().iter().any(|known| known.as_bytes() == key) {
                self.resolve_quietly(value).await?;
            }
            // A colour space's family, and its profile, its colorants or its base.
            if let (b"ColorSpace" | b"CS", Value::Array(items)) = (&key[..], value) {
                for item in items.iter_mut().take(2) {
                    self.resolve_quietly(item).await?;
                    for (_, count) in entries(item).iter_mut().filter(|(key, _)| key == b"N") {
                        self.resolve_quietly(count).await?;
                    }
                }
            }
        }
        let mut parameters = chain.codec_parameters.clone();
        for (_, value) in entries(&mut parameters).iter_mut().filter(|e| e.0 != b"JBIG2Globals") {
            self.resolve_quietly(value).await?;
        }
        let Some(mut meter) = Meter::new(&dictionary, codec, &parameters, limit) else {
            return Ok(None);
        };
        meter.stop_after(self.allowance.work);
        if let Some(globals) = parameters.get("JBIG2Globals").as_reference()
            && meter.wants_globals()
            && let Some(globals) = self.globals(globals.number, limit).await?
        {
            meter.adopt(&globals);
        }
        Ok(Some(meter))
    }

    /// Replaces a reference by its value. Damage on the way is reported where it lies, not here.
    async fn resolve_quietly(&mut self, value: &mut Value) -> Result<()> {
        let Some(reference) = value.as_reference() else { return Ok(()) };
        *value = match self.reader.follow(reference.number, Reach::Anything, Keep::StreamKeys).await
        {
            Err(error) if error.is_local() => Value::Null,
            result => result?,
        };
        Ok(())
    }

    /// What the JBIG2 globals in stream `number` hold. They are read once for all that share them.
    async fn globals(&mut self, number: u32, limit: u64) -> Result<Option<Globals>> {
        let Some(offset) = self.reader.file.table.offset(number) else { return Ok(None) };
        if let Some(known) = self.allowance.globals.get(&offset) {
            return Ok(Some(known.clone()));
        }
        let Some(mut meter) = Meter::new(&Value::Null, Some("JBIG2Decode"), &Value::Null, limit)
        else {
            return Ok(None);
        };
        meter.stop_after(self.allowance.work);
        match self.feed_globals(number, &mut meter).await {
            Err(error) if !error.is_local() => return Err(error),
            _ => {}
        }
        self.allowance.work = self.allowance.work.saturating_sub(meter.uncharged_work());
        let globals = meter.into_globals();
        self.allowance.globals.extend(globals.clone().map(|globals| (offset, globals)));
        Ok(globals)
    }

    async fn feed_globals(&mut self, number: u32, meter: &mut Meter) -> Result<()> {
        let globals = self.reader.stream(number).await?;
        let budget = self.reader.budget;
        let feed = |chunk: &[u8]| meter.globals(chunk, budget).map_err(|e| meter.explain(e));
        self.reader.run(&globals, &globals.plan(Mode::Lenient)?, 0, feed).await.result()
    }
}

fn entries(value: &mut Value) -> &mut [(Vec<u8>, Value)] {
    if let Value::Dictionary(entries) = value { entries } else { &mut [] }
}
