//! Decodes a stream once, and shows its output to each sink that is wanted.

use super::Measurer;
use super::image::{Image, Meter};
use super::layers::Layers;
use super::pixels;
use crate::error::{Error, Result};
use crate::read::stream::{Account, Chain, Stream};
use crate::{Value, prices};
use pdfbound::{Budget, Plan};
use sha2::{Digest, Sha256};

/// What a stream is known to be used as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Usage {
    /// Nothing yet, so its dictionary is believed.
    Unknown,
    /// An image that is drawn.
    Image,
    /// Content that is drawn.
    Content,
    /// Any other data that a parser reads, such as a font or a map.
    Data,
}

/// One more sink for a stream's output.
pub(crate) type Sink<'a> = Option<&'a mut (dyn FnMut(&[u8]) -> Result<()> + Send)>;

/// What to find out about a stream.
#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    /// The limit on an image. With `u64::MAX`, its size is only reported.
    pub(crate) max_image: u64,
    pub(crate) sha256: bool,
    /// Whether to only count its bytes, where no sink needs them.
    pub(crate) size_only: bool,
    /// Whether to decode an image that is drawn, where its dictionary alone gives its size.
    pub(crate) decodes_pixels: bool,
    pub(crate) usage: Usage,
}

/// What was found.
pub(crate) struct Measured {
    /// How decoding went. A limit that a sink met is its error.
    pub(crate) account: Account,
    pub(crate) sha256: Option<[u8; 32]>,
    pub(crate) image: Option<Image>,
    /// Why the size of the image is the dictionary's alone.
    pub(crate) image_note: Option<&'static str>,
    /// Why a decoder may find another size.
    pub(crate) image_doubt: Option<&'static str>,
    /// What decoding it costs if it is drawn as an image, in bytes of pixels.
    pub(crate) price: u64,
    /// The decoded bytes that were not charged, since they are pixels.
    pub(crate) pixels: u64,
}

struct Sinks<'a> {
    hash: Option<Sha256>,
    image: Option<Box<Meter>>,
    other: Sink<'a>,
}

impl Sinks<'_> {
    fn need_bytes(&self) -> bool {
        let for_image = self.image.as_ref().is_some_and(|meter| meter.wants_data());
        self.hash.is_some() || self.other.is_some() || for_image
    }

    fn feed(&mut self, chunk: &[u8], budget: &Budget<'_>) -> Result<()> {
        if let Some(hash) = &mut self.hash {
            hash.update(chunk);
        }
        if let Some(meter) = &mut self.image {
            meter.feed(chunk, budget).map_err(|error| meter.explain(error))?;
        }
        self.other.as_mut().map_or(Ok(()), |sink| sink(chunk))
    }
}

/// Whether a stream that has a size or a codec claims to be nothing but an image.
fn has_image_label(stream: &Stream) -> bool {
    let is_or_lacks = |key: &str, name: &[u8]| match stream.dictionary.get(key) {
        Value::Name(given) => given == name,
        _ => true,
    };
    is_or_lacks("Type", b"XObject")
        && is_or_lacks("Subtype", b"Image")
        && !stream.may_be_container()
}

impl Measurer<'_> {
    /// Decodes `stream` under `plan`, which is that of `chain`.
    pub(crate) async fn measure(
        &mut self,
        stream: &Stream,
        chain: &Chain,
        plan: &Plan,
        wanted: Wanted,
        other: Sink<'_>,
    ) -> Result<Measured> {
        let mut image = self.meter(stream, chain, plan, wanted.max_image).await?;
        let is_image = match (&mut image, wanted.usage) {
            (None, _) | (_, Usage::Content | Usage::Data) => false,
            (Some(_), Usage::Unknown) => has_image_label(stream),
            (Some(meter), Usage::Image) => {
                meter.stop_at_height();
                !stream.may_be_container()
            }
        };
        let offer = match image.as_ref().filter(|_| is_image) {
            Some(meter) => self.allowance.pixels.offer(meter.image()),
            None => 0,
        };
        let mut sinks = Sinks { image, hash: wanted.sha256.then(Sha256::new), other };
        let layers = Layers::of(chain);
        let mut account = if is_image && !wanted.decodes_pixels && !sinks.need_bytes() {
            Account::new(None, Ok(()))
        } else {
            self.run(stream, plan, wanted, offer, layers, &mut sinks).await?
        };
        let pixels = self.allowance.pixels.take(offer, account.decoded_bytes);
        if pixels > 0
            && account.error.as_ref().is_none_or(Error::is_local)
            && let Err(limit) = self.reader.work(pixels::work(pixels, chain))
        {
            account.error = Some(limit);
        }

        let mut measured = Measured {
            account,
            sha256: None,
            image: None,
            image_note: None,
            image_doubt: None,
            price: 0,
            pixels,
        };
        if let Some(mut meter) = sinks.image {
            // An image is measured however damaged the data was.
            if measured.account.error.as_ref().is_none_or(Error::is_local) {
                match meter.finish(self.reader.lookups) {
                    Ok(note) => measured.image_note = note,
                    Err(limit) => measured.account.error = Some(meter.explain(limit)),
                }
                measured.image_doubt = meter.doubt();
            }
            self.allowance.work = self.allowance.work.saturating_sub(meter.uncharged_work());
            if wanted.usage == Usage::Image {
                measured.price = meter.price();
            }
            measured.image = Some(meter.image());
        }
        if measured.account.error.is_none() {
            measured.sha256 = sinks.hash.map(|hash| hash.finalize().into());
        }
        Ok(measured)
    }

    /// Decodes `stream` into `sinks`, and does no more than they need. What is on `offer` is free.
    async fn run(
        &mut self,
        stream: &Stream,
        plan: &Plan,
        wanted: Wanted,
        offer: u64,
        mut layers: Layers,
        sinks: &mut Sinks<'_>,
    ) -> Result<Account> {
        let paid = match self.reader.file.take_cross_reference(stream) {
            Some(account) if !sinks.need_bytes() => return Ok(account),
            earlier => earlier.map_or(0, |account| account.decoded_bytes),
        };
        self.reader.work(paid * prices::SEARCHED_BYTE)?;
        let plan = match sinks.need_bytes() {
            true => *plan,
            false if wanted.size_only && !layers.has_price() => plan.verdict_only().count_only(),
            false => plan.verdict_only(),
        };
        let budget = self.reader.lookups;
        let decoding = budget.already_paid(paid.max(offer));
        let mut output = 0;
        let sink = |chunk: &[u8]| {
            let pixels = offer.saturating_sub(output).min(chunk.len() as u64);
            output += chunk.len() as u64;
            if pixels > 0 && wanted.sha256 {
                // To hash pixels their predictor must be undone, and that may not change the verdict.
                budget.allow_work(pixels + pixels / 2);
            }
            layers.charge(decoding.decoded_bytes(), output, budget)?;
            sinks.feed(chunk, budget)
        };
        Ok(self.reader.charging(&decoding).run(stream, &plan, 0, sink).await)
    }
}
