//! Follows references. One to a missing object is null (ISO 32000-1, 7.3.10).

use crate::error::{Error, Result};
use crate::read::reader::Reader;
use crate::read::structure::Placed;
use crate::read::syntax::{Damage, Doubt, Keep};
use crate::{Location, Reference, Value, prices};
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

/// `$value`, or what it refers to, as far as [`Keep::StreamKeys`] keeps that. Most values are direct, and
/// a function would be a suspension for them too.
macro_rules! resolve {
    ($reader:expr, $value:expr, $reach:expr) => {
        match $value {
            &$crate::Value::Reference(to) => {
                let keep = $crate::read::syntax::Keep::StreamKeys;
                $reader.follow(to.number, $reach, keep).await.map(std::borrow::Cow::Owned)
            }
            direct => Ok(std::borrow::Cow::Borrowed(direct)),
        }
    };
}
pub(crate) use resolve;

impl Reader<'_> {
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
        let is_missing = self.file.table.get(number).is_none();
        if reach == Reach::Anything && self.opening.is_empty() && is_missing {
            self.list_members().await?;
        }
        let parsed = match (self.location(number), reach) {
            (_, Reach::Nothing) | (Some(Location::Packed { .. }), Reach::FileBody) => {
                return Err(Error::Malformed(
                    "a dictionary refers to an object that cannot be read first",
                ));
            }
            (Some(Location::File { offset, .. }), _) => {
                self.read(Placed { offset, number }, keep).await?.1
            }
            (Some(Location::Packed { container, index }), Reach::Anything) => {
                let object = Box::pin(self.listed_member(number, container, index)).await?;
                let parsed = self.text().parse_text(&object.bytes, keep)?;
                if parsed.damage >= Damage::Unclosed && parsed.end > 0 {
                    self.doubt(number, Doubt::Unclosed);
                }
                parsed
            }
            (None, _) => return Ok(Value::Null),
        };
        if let Some(notes) = &mut self.notes {
            notes.look_at(number, &parsed);
        }
        Ok(parsed.value)
    }

    /// Where an object is that something refers to. At a missing one, some parsers scan the file.
    pub(crate) fn location(&mut self, number: u32) -> Option<Location> {
        let location = self.file.table.get(number);
        if let Some(notes) = &mut self.notes {
            notes.ask(number);
            notes.is_odd |= location.is_none();
        }
        location
    }
}
