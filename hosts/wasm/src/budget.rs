//! Budgets, and the turn that work gets before the event loop has one.
//!
//! A JavaScript `Budget` needs no freeing, even where there are no finalizers, so it can own nothing
//! in linear memory. The module has one standing chain of *seats* instead, a seat for each depth of
//! nesting. A budget is a plain value whose only pointer is to the seat around its own. Between calls,
//! `js/budget.ts` moves it to that seat, and the one that sat there to JavaScript's heap.

use crate::{Exchange, Status};
use pdfbound::Budget;

const MAX_DEPTH: usize = 16;
/// The decoded bytes and work in one turn: a few milliseconds' worth.
const TURN: u64 = 4 << 20;
/// What a call takes of the turn besides, so that even calls with no input make way.
const CALL: u64 = 256;

pub(crate) struct Seats {
    /// Outermost first. They change only between calls, when no reference to one is in use.
    chain: [&'static Budget<'static>; MAX_DEPTH],
    /// Where [`budget_new`] leaves its result.
    newest: Budget<'static>,
    /// Shared by all work, so that many short calls in a row make way as one long call does.
    spent_in_turn: u64,
}

impl Seats {
    pub(crate) fn new() -> Self {
        let mut outer: Option<&'static Budget<'static>> = None;
        let chain = std::array::from_fn(|_| {
            let seat = outer.map_or_else(Budget::default, |outer| outer.child(0));
            *outer.insert(Box::leak(Box::new(seat)))
        });
        Self { chain, newest: Budget::default(), spent_in_turn: 0 }
    }

    /// Repeats `step` under the budget at `depth`, until it has a status or the turn is over.
    pub(crate) fn take_turn(
        &mut self,
        depth: usize,
        step: &mut dyn FnMut(&Budget<'_>) -> Option<Status>,
    ) -> Status {
        let budget = self.chain[depth];
        let spent = || budget.decoded_bytes().wrapping_add(budget.work());
        while self.spent_in_turn < TURN {
            let before = spent();
            let ended = step(&budget.turn(TURN - self.spent_in_turn));
            self.spent_in_turn += CALL + spent().wrapping_sub(before);
            if let Some(status) = ended {
                return status;
            }
        }
        self.spent_in_turn = 0;
        Status::Paused
    }
}

/// The size of a budget, in words of 4 bytes.
#[unsafe(no_mangle)]
pub extern "C" fn budget_words() -> usize {
    size_of::<Budget<'_>>() / 4
}

/// The address of the seat at `depth`, from 0.
#[unsafe(no_mangle)]
pub extern "C" fn budget_seat(exchange: &Exchange, depth: usize) -> *const Budget<'static> {
    exchange.seats.chain[depth]
}

/// Makes a budget for the seat at `depth`, and gives the address to move it from.
#[unsafe(no_mangle)]
pub extern "C" fn budget_new(
    exchange: &mut Exchange,
    depth: usize,
    limit: f64,
) -> *const Budget<'static> {
    let seats = &mut exchange.seats;
    seats.newest = match depth.checked_sub(1) {
        Some(outer) => seats.chain[outer].child(limit as u64),
        None => Budget::new(limit as u64),
    };
    &seats.newest
}

/// The bytes charged to the budget at `depth`.
#[unsafe(no_mangle)]
pub extern "C" fn budget_decoded_bytes(exchange: &Exchange, depth: usize) -> f64 {
    exchange.seats.chain[depth].decoded_bytes() as f64
}

/// Charges the budget at `depth` for bytes that the host decoded itself.
#[unsafe(no_mangle)]
pub extern "C" fn budget_charge(exchange: &mut Exchange, depth: usize, bytes: f64) -> Status {
    let result = exchange.seats.chain[depth].charge(bytes as u64);
    exchange.attempt(result).map_or(Status::Failed, |()| Status::Done)
}
