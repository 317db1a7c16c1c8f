//! Decodes a stream once, and shows its output to each sink that is wanted.

use super::Measurer;
use super::content::InlineMeter;
use super::image::{Image, Meter};
use crate::error::{Error, Result};
use crate::read::stream::{Account, Chain, Stream};
use crate::{Repair, prices};
use pdfbound::{Budget, Cause, Plan};
use sha2::{Digest, Sha256};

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
}

/// What was found.
pub(crate) struct Measured {
    /// How decoding went. A limit that a sink met is its error.
    pub(crate) account: Account,
    pub(crate) sha256: Option<[u8; 32]>,
    pub(crate) image: Option<Image>,
    /// Why the size of the image is the dictionary's alone.
    pub(crate) image_note: Option<&'static str>,
    pub(crate) ends_in_inline_image: bool,
    /// Whether the data was decoded to its end, and no damage cut it short.
    pub(crate) is_whole: bool,
}

struct Sinks {
    hash: Option<Sha256>,
    image: Option<Meter>,
    inline_images: Option<InlineMeter>,
}

impl Sinks {
    fn need_bytes(&self) -> bool {
        let for_image = self.image.as_ref().is_some_and(Meter::wants_data);
        self.hash.is_some() || self.inline_images.is_some() || for_image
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
        Ok(())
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

impl Measurer<'_> {
    /// Decodes `stream` under `plan`, which is that of `chain`.
    pub(crate) async fn measure(
        &mut self,
        stream: &Stream,
        chain: &Chain,
        plan: Plan,
        wanted: Wanted,
    ) -> Result<Measured> {
        let may_be_content = wanted.inline_images && plan.stops_at().is_none();
        let mut sinks = Sinks {
            image: self.meter(stream, chain, &plan, wanted.max_image).await?,
            hash: wanted.sha256.then(Sha256::new),
            inline_images: may_be_content.then(|| InlineMeter::new(wanted.max_image)),
        };
        let budget = self.reader.budget;
        let account = match self.reader.file.take_cross_reference(stream) {
            Some(account) if !sinks.need_bytes() => account,
            earlier => {
                let paid = earlier.map_or(0, |account| account.decoded_bytes);
                self.reader.work(paid * prices::SEARCHED_BYTE)?;
                let counts_only = wanted.size_only && !sinks.need_bytes();
                let plan = if counts_only { plan.count_only() } else { plan };
                let sink = |chunk: &[u8]| sinks.feed(chunk, budget);
                Account::of(&self.reader.run(stream, &plan, paid, sink).await)
            }
        };

        let cuts_short = |repair: &Repair| matches!(repair, Repair::Data(it) if it.cuts_short());
        let mut measured = Measured {
            is_whole: account.error.is_none() && !account.repairs.iter().any(cuts_short),
            account,
            sha256: None,
            image: None,
            image_note: None,
            ends_in_inline_image: false,
        };
        // An image is measured, and an inline one ended, however damaged the data was.
        if measured.account.error.as_ref().is_none_or(Error::is_local)
            && let Err(limit) = sinks.finish(&mut measured, budget)
        {
            measured.account.error = Some(limit);
        }
        if let Some(meter) = sinks.image {
            self.allowance.0 = self.allowance.0.saturating_sub(meter.uncharged_work());
            measured.image = Some(meter.image());
        }
        if measured.account.error.is_none() {
            measured.sha256 = sinks.hash.map(|hash| hash.finalize().into());
        }
        Ok(measured)
    }
}
