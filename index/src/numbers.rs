//! The numbers in a container, without its members.

use core::fmt;
use core::ops::Range;
use pdfbound_core::{Budget, Error, Memory};
use pdfbound_objstm::parts::{Event, Feed, Pass, Progress, Standing};
use pdfbound_objstm::{Container, Pull, Summary};

/// Calls `visit` with the index and the object number of each entry, in the order of the header.
///
/// It takes one pass, however many entries there are, and holds nothing but the decoder. The entries
/// are provisional until it ends well.
pub struct Numbers<M, F> {
    pass: Pass<M>,
    visit: F,
}

impl<M: Memory, F: FnMut(u64, u64)> Numbers<M, F> {
    /// Sets the pass up.
    pub fn new(container: &Container, memory: M, visit: F) -> Result<Self, Error> {
        Ok(Self { pass: Pass::new(container, memory)?, visit })
    }

    fn advance(&mut self, feed: &mut Feed) -> Progress {
        loop {
            let (event, _) = self.pass.next(feed, u64::MAX, |entry| {
                (self.visit)(entry.index.into(), entry.number);
            })?;
            match event {
                Event::End => return Ok(Standing::Finished),
                Event::NeedsInput => return Ok(Standing::Unfinished),
                _ if feed.budget.turn_is_over() => return Ok(Standing::Unfinished),
                Event::Paused | Event::Header | Event::HeaderEnd | Event::Body(_) => {}
            }
        }
    }
}

impl<M: Memory, F: FnMut(u64, u64)> Pull for Numbers<M, F> {
    fn wants(&self) -> Option<Range<u64>> {
        self.pass.wants()
    }

    fn feed(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<(), Error> {
        let Some(wanted) = self.wants() else { return self.pass.ledger.result() };
        let progress =
            Feed::new(budget, input, wanted).and_then(|mut feed| self.advance(&mut feed));
        self.pass.keep_report();
        self.pass.tally(0);
        self.pass.ledger.record(progress)
    }

    fn summary(&self) -> &Summary {
        &self.pass.ledger.summary
    }
}

impl<M, F> fmt::Debug for Numbers<M, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Numbers").field("ledger", &self.pass.ledger).finish_non_exhaustive()
    }
}
