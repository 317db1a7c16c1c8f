//! The parts of a lookup that the base lends to an index.

use super::{any, any_value, budget, bytes, memory};
use pdfbound_core::Error;
use pdfbound_objstm::parts::*;
use pdfbound_objstm::{Container, Slot};

pub fn everything() -> Result<(), Error> {
    let (container, slot, chunk) = any_value::<(&Container, Slot, Chunk<'_>)>();
    any((container.plan(), container.first(), slot.number(), slot.hint()));
    any((chunk.end(), chunk.within(any(0..0)), of_header(any(0), any(0))));
    any((fault_of(any_value(), any_value(), any(0)), fault_of_missing(any_value())));
    any(sort(bytes(), any(|&byte| byte)));
    scanner()?;
    pass(container)?;
    ledger()
}

fn scanner() -> Result<(), Error> {
    let mut scanner = any(Scanner::from_words(any([0; 5])));
    any((scanner.entries(), scanner.to_words()));
    let _ = any(any(&mut scanner).scan(bytes(), any(0), |entry| _ = any(entry)));
    Ok(any(&mut scanner).finish(any(0), |entry| _ = any(entry))?)
}

fn pass(container: &Container) -> Result<(), Error> {
    let mut feed = any(Feed::new(budget(), bytes(), any(0..0))?);
    any(any(&feed).peek(any(0)));
    any(any(&mut feed).take(any(0))?);

    let mut pass = Pass::new(container, memory())?;
    any(any(&pass).wants());
    any(any(&mut pass).next(&mut feed, any(0), |entry| _ = any(entry))?);
    any(&mut pass).tally(any(0));
    any(&mut pass).keep_report();
    Ok(())
}

fn ledger() -> Result<(), Error> {
    let mut ledger = Ledger::ended(any_value());
    any(&mut ledger).reopen();
    any(&mut ledger).record(any_value())?;
    any(&mut ledger).note_memory(any(0));
    any(&mut ledger).charge_copy(budget(), any(0))?;
    any(any(&ledger).has_ended());
    any(&ledger).result()
}
