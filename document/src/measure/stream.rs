//! Decodes a stream once, and shows its output to each sink that is wanted.

use super::Measurer;
use super::content::InlineMeter;
use super::image::{Image, Meter};
use super::pixels::Offer;
use crate::error::{Error, Result};
use crate::read::stream::{Account, Chain, Stream};
use crate::{Repair, Value, prices};
use pdfbound::{Budget, Cause, Plan};
use sha2::{Digest, Sha256};

/// The most bytes of pixels in an image of unknown use that is still searched for inline images.
const FEW_PIXELS: u64 = 1 << 20;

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
    /// Whether to decode and limit the inline images that it would have, if it were content.
    pub(crate) inline_images: bool,
    /// Whether to only count its bytes, where no sink needs them.
    pub(crate) size_only: bool,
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
    /// What decoding it costs if it is drawn as an image, or else its inline images, in bytes of pixels.
    pub(crate) price: u64,
    /// The decoded bytes that were not charged, since they are pixels.
    pub(crate) pixels: u64,
    pub(crate) ends_in_inline_image: bool,
    /// Whether the data was decoded to its end, and no damage cut it short.
    pub(crate) is_whole: bool,
}

struct Sinks<'a> {
    hash: Option<Sha256>,
    image: Option<Meter>,
    inline_images: Option<InlineMeter>,
    other: Sink<'a>,
}

impl Sinks<'_> {
    fn need_bytes(&self) -> bool {
        let for_image = self.image.as_ref().is_some_and(Meter::wants_data);
        self.hash.is_some() || self.inline_images.is_some() || self.other.is_some() || for_image
    }

    fn feed(&mut self, chunk: &[u8], budget: &Budget<'_>) -> Result<()> {
        if let Some(hash) = &mut self.hash {
            hash.update(chunk);
        }
        if let Some(meter) = &mut self.image {
            meter.feed(chunk, budget).map_err(|error| meter.explain(error))?;
        }
        if let Some(meter) = &mut self.inline_images {
            meter.feed(chunk, budget).map_err(|error| inline_error(meter, error))?;
        }
        self.other.as_mut().map_or(Ok(()), |sink| sink(chunk))
    }

    /// Ends the inline images and the image, and notes what they say in `measured`.
    fn finish(&mut self, measured: &mut Measured, budget: &Budget<'_>) -> Result<()> {
        if let Some(meter) = &mut self.inline_images {
            let ends_in_image = meter.finish(budget).map_err(|error| inline_error(meter, error));
            measured.ends_in_inline_image = ends_in_image?;
        }
        if let Some(meter) = &mut self.image {
            measured.image_note = meter.finish(budget).map_err(|error| meter.explain(error))?;
        }
        Ok(())
    }
}

fn inline_error(meter: &InlineMeter, error: pdfbound::Error) -> Error {
    match (error.cause(), meter.largest()) {
        (Cause::ImageSizeLimit, Some(image)) => Error::ImageTooLarge(image, error),
        _ => error.into(),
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
        plan: Plan,
        wanted: Wanted,
        other: Sink<'_>,
    ) -> Result<Measured> {
        let mut image = self.meter(stream, chain, &plan, wanted.max_image).await?;
        let is_image = match (&mut image, wanted.usage) {
            (None, _) | (_, Usage::Content | Usage::Data) => false,
            (Some(_), Usage::Unknown) => has_image_label(stream),
            (Some(meter), Usage::Image) => {
                meter.stop_at_height();
                !stream.may_be_container()
            }
        };
        let offer = match image.as_ref().filter(|_| is_image) {
            Some(meter) => self.allowance.pixels.offer(meter.image(), stream, chain),
            None => Offer::default(),
        };
        // An image that no page draws may be another parser's content. To search a large one for inline
        // images, its predictor would have to be undone.
        let is_searched =
            !is_image || (wanted.usage == Usage::Unknown && offer.bytes <= FEW_PIXELS);
        let may_be_content = wanted.inline_images && plan.stops_at().is_none() && is_searched;
        let inline_images = may_be_content.then(|| InlineMeter::new(wanted.max_image));
        let mut sinks =
            Sinks { image, hash: wanted.sha256.then(Sha256::new), inline_images, other };
        let account = self.run(stream, plan, wanted, offer, &mut sinks).await?;
        let pixels = self.allowance.pixels.take(offer, account.decoded_bytes);

        let cuts_short = |repair: &Repair| matches!(repair, Repair::Data(it) if it.cuts_short());
        let mut measured = Measured {
            is_whole: account.error.is_none() && !account.repairs.iter().any(cuts_short),
            account,
            sha256: None,
            image: None,
            image_note: None,
            price: 0,
            pixels,
            ends_in_inline_image: false,
        };
        let budget = self.reader.lookups;
        // An image is measured, and an inline one ended, however damaged the data was.
        if measured.account.error.as_ref().is_none_or(Error::is_local)
            && let Err(limit) = sinks.finish(&mut measured, budget)
        {
            measured.account.error = Some(limit);
        }
        measured.price = sinks.inline_images.map_or(0, |meter| meter.price());
        if let Some(meter) = sinks.image {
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
        plan: Plan,
        wanted: Wanted,
        offer: Offer,
        sinks: &mut Sinks<'_>,
    ) -> Result<Account> {
        let paid = match self.reader.file.take_cross_reference(stream) {
            Some(account) if !sinks.need_bytes() => return Ok(account),
            earlier => earlier.map_or(0, |account| account.decoded_bytes),
        };
        self.reader.work(paid * prices::SEARCHED_BYTE)?;
        let plan = match sinks.need_bytes() {
            true => plan,
            false if wanted.size_only && offer.inner_byte_work == 0 => {
                plan.verdict_only().count_only()
            }
            false => plan.verdict_only(),
        };
        let budget = self.reader.lookups;
        let decoding = budget.already_paid(paid.max(offer.bytes));
        let (mut output, mut inner) = (0, 0);
        let sink = |chunk: &[u8]| {
            let pixels = offer.bytes.saturating_sub(output).min(chunk.len() as u64);
            output += chunk.len() as u64;
            if pixels > 0 && wanted.sha256 {
                // To hash pixels their predictor must be undone, and that may not change the verdict.
                budget.allow_work(pixels + pixels / 2);
            }
            if pixels > 0 && offer.inner_byte_work > 0 {
                let more = decoding.decoded_bytes().saturating_sub(output + inner);
                inner += more;
                budget.charge_work(more * offer.inner_byte_work)?;
            }
            sinks.feed(chunk, budget)
        };
        Ok(Account::of(&self.reader.charging(&decoding).run(stream, &plan, 0, sink).await))
    }
}
