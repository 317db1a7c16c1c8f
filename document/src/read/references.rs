//! Follows references. One to a missing object is null (ISO 32000-1, 7.3.10).

use crate::error::{Error, Result};
use crate::read::reader::Reader;
use crate::read::structure::Placed;
use crate::read::syntax::Keep;
use crate::{Location, Reference, Value, prices};
use std::borrow::Cow;
use std::pin::Pin;

/// Which objects a reference may lead to. What the file is opened with may use only what can be read
/// without it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// For a cross-reference stream.
    Nothing,
    /// For the encryption dictionary.
    FileBody,
    Anything,
}

impl Reader<'_> {
    /// `value`, or what it refers to, as far as [`Keep::StreamKeys`] keeps that.
    pub(crate) async fn resolve<'v>(
        &mut self,
        value: &'v Value,
        reach: Reach,
    ) -> Result<Cow<'v, Value>> {
        Ok(match value.as_reference() {
            Some(to) => Cow::Owned(self.follow(to.number, reach, Keep::StreamKeys).await?),
            None => Cow::Borrowed(value),
        })
    }

    /// The value that a reference to `number` ends at.
    ///
    /// It is boxed since it recurses: an object stream's dictionary may refer into another one.
    /// `Reader::container` bounds the depth.
    pub(crate) fn follow(
        &mut self,
        mut number: u32,
        reach: Reach,
        keep: Keep,
    ) -> Pin<Box<dyn Future<Output = Result<Value>> + Send + '_>> {
        Box::pin(async move {
            for _ in 0..Reference::MAX_HOPS {
                match self.referent(number, reach, keep).await? {
                    Value::Reference(next) => number = next.number,
                    value => return Ok(value),
                }
            }
            Err(Error::Malformed("references in the stream's dictionary form a loop"))
        })
    }

    /// One object, which may be another reference.
    pub(crate) async fn referent(
        &mut self,
        number: u32,
        reach: Reach,
        keep: Keep,
    ) -> Result<Value> {
        self.work(prices::FAR_ROW + prices::OBJECT)?;
        if reach == Reach::Anything && self.opening.is_empty() && self.location(number).is_none() {
            Box::pin(self.list_members()).await?;
        }
        match (self.location(number), reach) {
            (_, Reach::Nothing) | (Some(Location::Packed { .. }), Reach::FileBody) => {
                Err(Error::Malformed("a dictionary refers to an object that cannot be read first"))
            }
            (Some(Location::File { offset, .. }), _) => {
                Ok(self.read(Placed { offset, number }, keep).await?.1.value)
            }
            (Some(Location::Packed { container, index }), Reach::Anything) => {
                let object = Box::pin(self.listed_member(number, container, index)).await?;
                Ok(self.text().parse_text(&object.bytes, keep)?.value)
            }
            (None, _) => Ok(Value::Null),
        }
    }

    fn location(&self, number: u32) -> Option<Location> {
        self.overlay.and_then(|overlay| overlay.get(number)).or(self.file.table.get(number))
    }
}
