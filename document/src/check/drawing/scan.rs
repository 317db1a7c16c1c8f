//! Takes the streams of some content through the scanner and the tally, and pays for that.

use super::counts::{Counts, Edges};
use super::ledger::{Cost, Ledger};
use super::pen::Pen;
use super::steps;
use super::tally::{NO_BEGINNING, Tally};
use crate::check::early::{Early, Step};
use crate::error::Result;
use crate::measure::Usage;
use crate::measure::content::{Drift, Scanner, Tail};
use crate::read::stream::{Other, Stream};
use pdfbound::Budget;
use pdfbound::outcomes::Setting;

/// The work of a byte that is scanned again.
const BYTE_WORK: u64 = 1;

pub(super) const SPLIT_TOKEN: &str = "its first token may go on from the page's previous stream";

/// A run of streams that ends between two operations.
pub(super) struct Scan<'t, 'a> {
    scanner: Scanner,
    tally: Tally<'t>,
    edges: Edges,
    budget: &'a Budget<'a>,
    max_decoded: u64,
    /// How often the content is drawn, and the states that are saved before it.
    times: u64,
    saved: u64,
    /// The latest stream, whether this is its first reading, and its first byte.
    object: u32,
    is_new: bool,
    first: Option<u8>,
    /// The name that the stream before it ends with.
    last_name: Option<Vec<u8>>,
}

impl<'t, 'a> Scan<'t, 'a> {
    pub(super) fn new(
        file: &Early<'_, 'a>,
        tally: Tally<'t>,
        pen: &Pen,
        times: u64,
        drift: Drift,
    ) -> Self {
        Self {
            scanner: Scanner::exact(file.max_image(), drift),
            tally,
            edges: Edges { drift_before: drift, ..Edges::default() },
            budget: file.budget(),
            max_decoded: file.settings().max_decoded(),
            times,
            saved: pen.saved.len() as u64,
            object: 0,
            is_new: false,
            first: None,
            last_name: None,
        }
    }

    /// Whether a new scan would do as well for the next stream.
    pub(super) fn is_at_rest(&self) -> bool {
        self.scanner.is_at_rest() || self.scanner.doubt().is_some()
    }

    pub(super) async fn add(&mut self, file: &mut Early<'_, '_>, stream: &Stream) -> Step<()> {
        self.object = stream.number;
        self.is_new = !file.has_checked(stream.number);
        self.tally.counts.filters += stream.chain.filters.len() as u64;
        // In our own reading that is refused as unsupported. MuPDF takes the data as it is stored.
        if stream.chain.fault.is_some() && !file.is_ours() {
            file.doubt(self.object, "its content has a filter that cannot be used");
        }
        if stream.chain.has_codec() {
            let seen = file.check(stream, Usage::Content, None).await?;
            self.tally.add_unknown(seen.bytes);
            return Ok(());
        }
        let ledger = file.ledger().clone();
        let mut sink = |chunk: &[u8]| self.feed(chunk, &ledger);
        let seen = file.check(stream, Usage::Content, Some(&mut sink)).await?;
        let held = Cost::of_steps(seen.bytes / steps::BYTES_PER_STEP);
        file.ledger().add(self.is_new.into(), held, self.object)?;
        self.tally.add_steps(steps::decoding(seen));
        if seen.is_read_on {
            file.doubt(self.object, "some parsers read on where our reading of its content ends");
        }
        let tail = self.paying(|scanner, budget, tally| scanner.end_part(budget, tally))?;
        if let Some(first) = self.first.take() {
            let name = self.last_name.take().map(|name| [name, vec![first]].concat());
            if self.edges.tail.fuses_with(first)
                || name.is_some_and(|name| self.tally.begins_resource(&name))
            {
                file.doubt(self.object, SPLIT_TOKEN);
            }
            self.edges.first.get_or_insert(first);
            self.edges.tail = tail;
            self.last_name =
                self.tally.last_name().filter(|_| matches!(tail, Tail::Name)).map(Vec::from);
        }
        Ok(())
    }

    pub(super) fn allow_for_drift(&mut self) {
        self.scanner.allow_for_drift();
    }

    /// Scans a stream as another parser takes it.
    pub(super) async fn add_other(&mut self, file: &mut Early<'_, '_>, other: &Other) -> Step<()> {
        self.object = other.stream.number;
        let ledger = file.ledger().clone();
        file.decode_other(other, |chunk| self.feed(chunk, &ledger)).await?;
        self.paying(|scanner, budget, tally| scanner.end_part(budget, tally))?;
        if self.tally.has_named_resource() {
            let what = format!("a parser that {} is left with a resource's name", other.how);
            file.doubt(self.object, &what);
        }
        Ok(())
    }

    pub(super) fn finish(mut self, file: &mut Early<'_, '_>) -> Result<Counts> {
        self.paying(|scanner, budget, tally| scanner.finish_to(budget, tally))?;
        let may_be_image = self.tally.has_bare_data && self.scanner.drift() > Drift::None;
        let doubt = self.tally.doubt.or(may_be_image.then_some(NO_BEGINNING));
        if let Some(doubt) = self.scanner.doubt().or(doubt) {
            file.doubt(self.object, doubt);
        }
        let edges = Edges { drift: self.scanner.drift(), ..self.edges };
        let mut counts = Counts { edges, ..self.tally.finish() };
        counts.minds_scope |= self.scanner.has_near_miss();
        let cost = &mut counts.cost;
        cost.steps = cost.steps.saturating_add(cost.pixels / steps::BYTES_PER_STEP);
        Ok(counts)
    }

    fn feed(&mut self, chunk: &[u8], ledger: &Ledger) -> Result<()> {
        self.first = self.first.or(chunk.first().copied());
        self.tally.work += if self.is_new { 0 } else { chunk.len() as u64 * BYTE_WORK };
        self.tally.counts.cost.content += chunk.len() as u64;
        self.paying(|scanner, budget, tally| scanner.feed_to(chunk, budget, tally))?;
        let Counts { saves, cost, .. } = self.tally.counts;
        ledger.hold(self.saved + saves.peak, ledger.limits.saves, self.object)?;
        ledger.judge(ledger.total.plus(self.times, cost), self.object)
    }

    /// Runs the scanner, and charges the tally's work. What inline images decode to is charged as bytes
    /// in the first reading of a stream, and as work after that.
    fn paying<T>(
        &mut self,
        run: impl FnOnce(
            &mut Scanner,
            &Budget<'_>,
            &mut Tally<'_>,
        ) -> std::result::Result<T, pdfbound::Error>,
    ) -> Result<T> {
        let paid = self.budget.already_paid(u64::MAX);
        let again = paid.child(self.max_decoded).named(Setting::MaxDecoded);
        let budget = if self.is_new { self.budget } else { &again };
        let ran = run(&mut self.scanner, budget, &mut self.tally);
        let ran = ran.map_err(|error| self.scanner.explain(error).in_object(self.object))?;
        self.budget.charge_work(std::mem::take(&mut self.tally.work) + again.decoded_bytes())?;
        Ok(ran)
    }
}
