//! Counts the values in an object stream, without building any.

use super::Measurer;
use super::content::count_values;
use crate::error::{Error, Result};
use crate::read::stream::Stream;
use pdfbound::Member;
use pdfbound::outcomes::Setting;

/// The work of a value. That of its bytes was paid when they were decoded.
const VALUE_WORK: u64 = 6;

impl Measurer<'_> {
    /// The values and keys in the members of `stream`. It stops counting past `most`, and fails at a
    /// member that is over the settings' `max_object`. The `paid` bytes of one pass are free, and any
    /// more are work.
    pub(crate) async fn values(&mut self, stream: &Stream, paid: u64, most: u64) -> Result<u64> {
        let budget = self.reader.budget;
        let free = budget.already_paid(u64::MAX);
        let limit = self.reader.file.settings.max_lookup().saturating_add(paid);
        let pass = free.child(limit).named(Setting::MaxLookup);
        let (mut values, mut failure) = (0, None);
        let visit = |member: Member<'_>| {
            let counted = member.bytes.and_then(|text| {
                let count = count_values(text, most.saturating_sub(values));
                values += count;
                budget.charge_work(count * VALUE_WORK)
            });
            if let Err(error) = counted
                && error.outcome().is_limit()
            {
                failure.get_or_insert(error.in_object(member.number));
            }
            if values > most || failure.is_some() {
                pass.trip(pdfbound::Cause::Cancelled);
            }
        };
        let walked = self.reader.charging(&pass).walk_stream(stream, visit).await;
        self.reader.work(pass.decoded_bytes().saturating_sub(paid))?;
        match (failure, walked) {
            (Some(limit), _) => Err(Error::from(limit)),
            // Damage is reported with the stream's data.
            (None, Err(error)) if values <= most && !error.is_local() => Err(error),
            (None, _) => Ok(values),
        }
    }
}
