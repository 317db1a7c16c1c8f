//! Counts the values in an object stream, without building any.

use super::Measurer;
use super::content::count_values;
use crate::error::{Error, Result};
use crate::read::stream::Stream;
use pdfbound::Member;
use pdfbound::outcomes::Setting;

/// The work of a value. That of its bytes was paid when they were decoded.
const VALUE_WORK: u64 = 6;

/// What an object stream holds.
#[derive(Default)]
pub(crate) struct Members {
    /// The values and keys in all of them.
    pub(crate) values: u64,
    /// Whether the header or a member cannot be read, or a member before the last is not one value. Some
    /// parsers go by the order of the values, and not by the offsets.
    pub(crate) is_irregular: bool,
}

impl Measurer<'_> {
    /// Counts the values in `stream`, and tells `visit` each member's index and number. It stops counting past `most`, and fails at a
    /// member that is over the settings' `max_object`. The `paid` bytes of one pass are free, and any
    /// more are work.
    pub(crate) async fn members(
        &mut self,
        stream: &Stream,
        paid: u64,
        most: u64,
        mut visit: impl FnMut(u64, u64),
    ) -> Result<Members> {
        let budget = self.reader.budget;
        let free = budget.already_paid(u64::MAX);
        let limit = self.reader.file.settings.max_lookup().saturating_add(paid);
        let pass = free.child(limit).named(Setting::MaxLookup);
        let (mut found, mut failure) = (Members::default(), None);
        let (mut next_index, mut was_single) = (0, true);
        let visit = |member: Member<'_>| {
            visit(member.index, member.number);
            found.is_irregular |= !was_single || member.index != next_index;
            next_index += 1;
            let counted = member.bytes.and_then(|text| {
                let values = count_values(text, most.saturating_sub(found.values));
                found.values += values.all;
                was_single = values.outermost == 1;
                budget.charge_work(values.all * VALUE_WORK)
            });
            if let Err(error) = counted
                && error.outcome().is_limit()
            {
                failure.get_or_insert(error.in_object(member.number));
            }
            if found.values > most || failure.is_some() {
                pass.trip(pdfbound::Cause::Cancelled);
            }
        };
        let walked = self.reader.charging(&pass).walk_stream(stream, visit).await;
        self.reader.work(pass.decoded_bytes().saturating_sub(paid))?;
        match (failure, walked) {
            (Some(limit), _) => Err(Error::from(limit)),
            // Damage is reported with the stream's data.
            (None, Err(error)) if found.values <= most && !error.is_local() => Err(error),
            (None, walked) => {
                Ok(Members { is_irregular: found.is_irregular || walked.is_err(), ..found })
            }
        }
    }
}
