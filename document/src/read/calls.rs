//! The calls that both faces offer, each with its retry. A face only serves their reads.

use crate::error::{Error, Result};
use crate::read::objects::{Object, Place};
use crate::read::reader::{Reader, TRAILER, with_retry};
use crate::read::stream::Stream;
use crate::read::structure::Placed;
use crate::read::syntax::{Keep, Until};
use crate::{Location, Reference, Repair, Value, prices};
use pdfbound::outcomes::Setting;
use pdfbound::{Budget, Member};
use std::ops::Range;

impl<'a> Reader<'a> {
    /// The budget of one lookup and its retry.
    fn lookup_budget(&self) -> Budget<'a> {
        self.budget.child(self.file.settings.max_lookup()).named(Setting::MaxLookup)
    }

    pub(crate) async fn call_trailer(&mut self) -> Result<Value> {
        self.budget.check()?;
        let Some(at) = self.file.trailer else { return Ok(Value::Null) };
        Ok(self.text().parse(at, Until::Value, TRAILER).await?.value)
    }

    pub(crate) async fn call_trailer_text(&mut self) -> Result<Option<Vec<u8>>> {
        let Some(at) = self.file.trailer else { return Ok(None) };
        let end = self.text().parse(at, Until::Value, Keep::Nothing).await?.end;
        self.copy_object(at..end).await.map(Some)
    }

    pub(crate) async fn call_value(&mut self, number: u32) -> Result<Value> {
        let budget = self.lookup_budget();
        let mut reader = self.charging(&budget);
        let value = with_retry!(reader, reader.value(number));
        value.map_err(|error| reader.file.explain_room(error).in_object(number))
    }

    async fn value(&mut self, number: u32) -> Result<Value> {
        self.file.require_unlocked()?;
        self.list_members().await?;
        let keep = Keep::All(self.file.value_room());
        let parsed = match self.file.table.get(number) {
            None => return Ok(Value::Null),
            Some(Location::File { offset, .. }) => {
                let (header, mut parsed) = self.read(Placed { offset, number }, keep).await?;
                let object = Reference { number, generation: header.generation };
                self.file.decrypt_strings(object, &mut parsed.value, self.budget)?;
                parsed
            }
            Some(Location::Packed { container, index }) => {
                let object = self.listed_member(number, container, index).await?;
                self.file.note(object.repairs);
                if self.file.table.is_first_reading(number) {
                    // The file's size has not paid for text that is compressed.
                    self.budget.allow_work(object.bytes.len() as u64 * prices::ALLOWED_PER_BYTE);
                }
                self.text().parse_text(&object.bytes, keep)?
            }
        };
        self.file.note(parsed.damage.repair(format_args!("object {number}")));
        Ok(parsed.value)
    }

    pub(crate) async fn call_text(&mut self, number: u32) -> Result<Vec<u8>> {
        let budget = self.lookup_budget();
        let mut reader = self.charging(&budget);
        with_retry!(reader, reader.object_text(number)).map_err(|error| error.in_object(number))
    }

    async fn object_text(&mut self, number: u32) -> Result<Vec<u8>> {
        match self.locate(number).await? {
            Location::File { offset, .. } => {
                let (header, parsed) = self.read(Placed { offset, number }, Keep::Nothing).await?;
                self.copy_object(header.body..parsed.end).await
            }
            Location::Packed { .. } => {
                let object = self.member(number, None).await?;
                self.file.note(object.repairs);
                Ok(object.bytes)
            }
        }
    }

    async fn copy_object(&mut self, range: Range<u64>) -> Result<Vec<u8>> {
        self.copy(range, Setting::MaxObject, self.file.settings.max_object()).await
    }

    /// A copy of as much of `range` as lies inside the file, up to `setting`, whose value is `limit`.
    async fn copy(&mut self, range: Range<u64>, setting: Setting, limit: u64) -> Result<Vec<u8>> {
        self.budget.check()?;
        let range = range.start..range.end.min(self.file.input.len);
        if range.end.saturating_sub(range.start) > limit {
            return Err(Error::too_large(setting, limit));
        }
        let mut bytes = Vec::new();
        self.file.input.copy(self.budget, range, &mut bytes).await.map(|()| bytes)
    }

    pub(crate) async fn call_member(
        &mut self,
        number: u32,
        named: Option<Place>,
    ) -> Result<Object> {
        let budget = self.lookup_budget();
        let mut reader = self.charging(&budget);
        with_retry!(reader, reader.member(number, named)).map_err(|error| error.in_object(number))
    }

    pub(crate) async fn call_stream(&mut self, number: u32) -> Result<Stream> {
        with_retry!(self, async {
            if self.file.table.offset(number).is_none() {
                self.verify().await?;
            }
            self.stream(number).await
        })
        .map_err(|error| error.in_object(number))
    }

    pub(crate) async fn call_raw(&mut self, range: Range<u64>) -> Result<Vec<u8>> {
        self.copy(range, Setting::MaxStream, self.file.settings.max_stream()).await
    }

    pub(crate) async fn call_batch(
        &mut self,
        numbers: &[u32],
        named: Option<Place>,
    ) -> Vec<Result<Object>> {
        let budget = self.lookup_budget();
        self.charging(&budget).batch(numbers, named).await
    }

    pub(crate) async fn call_members(
        &mut self,
        container: u32,
        mut visit: impl FnMut(Member<'_>),
    ) -> Result<Vec<Repair>> {
        with_retry!(self, async {
            self.verify_if_missing(container).await?;
            self.walk(container, &mut visit).await
        })
        .map_err(|error| error.in_object(container))
    }

    pub(crate) async fn call_stream_numbers(&mut self) -> Result<Vec<u32>> {
        with_retry!(self, self.stream_numbers())
    }

    async fn stream_numbers(&mut self) -> Result<Vec<u32>> {
        let mut numbers = Vec::new();
        for object in self.in_file()? {
            let read = self.read(object, Keep::Nothing).await;
            let (_, parsed) = read.map_err(|error| error.in_object(object.number))?;
            if parsed.stream.is_some() {
                numbers.try_reserve(1)?;
                numbers.push(object.number);
            }
        }
        Ok(numbers)
    }

    /// Checks the table against the file, and completes it.
    pub(crate) async fn call_complete_table(&mut self) -> Result<()> {
        with_retry!(self, async {
            self.verify().await?;
            self.list_members().await
        })
    }
}
