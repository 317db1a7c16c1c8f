//! The public calls on a file, twice: for blocking reads, and for range requests. A face only serves
//! the reads, so both have the same calls, with the same results at the same charges. `guard` puts
//! the check of either face in front of another parser.

mod blocking;
mod guard;
mod ranged;

pub use blocking::{Document, check};
pub use guard::ParserGuard;
pub use ranged::{RangeDocument, check_ranges};

use crate::error::Result;
use crate::image::Image;
use crate::measure::{Allowance, Measurer};
use crate::read::Reader;
use crate::{Data, Decoding, Stream, StreamReader};
use pdfbound::Plan;
use std::borrow::Cow;

/// Names a stream to a call: a [`&Stream`](Stream) that has been found, or its object number.
#[derive(Clone, Debug)]
pub struct StreamOrNumber<'a>(Named<'a>);

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "it only passes an argument on")]
enum Named<'a> {
    Found(Cow<'a, Stream>),
    Number(u32),
}

impl<'a> From<&'a Stream> for StreamOrNumber<'a> {
    fn from(stream: &'a Stream) -> Self {
        Self(Named::Found(Cow::Borrowed(stream)))
    }
}

impl From<u32> for StreamOrNumber<'_> {
    fn from(number: u32) -> Self {
        Self(Named::Number(number))
    }
}

impl<'a> StreamOrNumber<'a> {
    /// For a task, which outlives its arguments.
    fn into_owned(self) -> StreamOrNumber<'static> {
        StreamOrNumber(match self.0 {
            Named::Found(stream) => Named::Found(Cow::Owned(stream.into_owned())),
            Named::Number(number) => Named::Number(number),
        })
    }

    async fn find(self, reader: &mut Reader<'_>) -> Result<Cow<'a, Stream>> {
        match self.0 {
            Named::Found(stream) => Ok(stream),
            Named::Number(number) => Box::pin(reader.call_stream(number)).await.map(Cow::Owned),
        }
    }

    async fn data(self, mut reader: Reader<'_>) -> Result<Data> {
        let stream = self.find(&mut reader).await?;
        reader.data(&stream).await
    }

    async fn decode(
        self,
        mut reader: Reader<'_>,
        adapt: fn(Plan) -> Plan,
        sink: impl FnMut(&[u8]) -> Result<()>,
    ) -> Decoding {
        match self.find(&mut reader).await {
            Ok(stream) => reader.call_decode(&stream, adapt, sink).await,
            Err(error) => Decoding::refused(error),
        }
    }

    async fn reader(self, mut reader: Reader<'_>) -> Result<StreamReader> {
        let stream = self.find(&mut reader).await?;
        reader.stream_reader(&stream)
    }

    async fn image(self, mut reader: Reader<'_>) -> Result<Option<Image>> {
        let stream = self.find(&mut reader).await?;
        let mut allowance = Allowance::for_file(reader.file);
        Measurer::new(reader, &mut allowance).call_image(&stream).await
    }
}
