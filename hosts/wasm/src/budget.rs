//! Budgets, and the turn that work gets before the event loop has one.
//!
//! A budget's counts live in JavaScript, so that it needs no freeing. Each call builds the
//! library's budgets from them, and writes them back.

use crate::{Exchange, Status};
use pdfbound::{Budget, Cause};

pub(crate) const MAX_DEPTH: usize = 16;
/// The decoded bytes and work in one turn: a few milliseconds' worth.
pub(crate) const TURN: u64 = 4 << 20;

/// What can trip a budget here. `Level::tripped` counts into this from 1.
const LIMITS: [Cause; 2] = [Cause::DecodedSizeLimit, Cause::WorkLimit];

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Level {
    limit: f64,
    bytes: f64,
    work: f64,
    tripped: f64,
}

/// A budget and those around it, outermost first.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Ledger {
    depth: f64,
    levels: [Level; MAX_DEPTH],
    /// Shared by all work, so that many short calls in a row make way as one long call does.
    spent_in_turn: u64,
}

impl Ledger {
    /// Repeats `step` until it has a status, or the turn is over.
    pub(crate) fn take_turn(
        &mut self,
        step: &mut dyn FnMut(&Budget<'_>) -> Option<Status>,
    ) -> Status {
        let mut status = Status::Paused;
        let spent = |budget: &Budget<'_>| budget.decoded_bytes().wrapping_add(budget.work());
        nest(&mut self.levels[..self.depth as usize], None, &mut |budget| {
            while self.spent_in_turn < TURN {
                let before = spent(budget);
                let ended = step(budget);
                self.spent_in_turn += spent(budget).wrapping_sub(before);
                if let Some(ended) = ended {
                    status = ended;
                    return;
                }
            }
            self.spent_in_turn = 0;
        });
        status
    }
}

/// Runs `work` under the innermost of `levels`.
fn nest(levels: &mut [Level], parent: Option<&Budget<'_>>, work: &mut dyn FnMut(&Budget<'_>)) {
    let Some((level, inner)) = levels.split_first_mut() else {
        return parent.into_iter().for_each(work);
    };
    let limit = level.limit as u64;
    let budget = parent.map_or_else(|| Budget::new(limit), |parent| parent.child(limit));
    if let Some(&cause) = LIMITS.get((level.tripped as usize).wrapping_sub(1)) {
        budget.trip(cause);
    }
    // A charge reaches the outer levels too, so this level adds only what the next one will not.
    let next = inner.first().copied().unwrap_or_default();
    // Passing a limit here trips the budget, which `work` then finds.
    let _ = budget.charge((level.bytes - next.bytes) as u64);
    let _ = budget.charge_work((level.work - next.work) as u64);

    nest(inner, Some(&budget), work);

    (level.bytes, level.work) = (budget.decoded_bytes() as f64, budget.work() as f64);
    let cause = budget.check().err().map(|error| error.cause());
    let place = LIMITS.iter().position(|&limit| Some(limit) == cause);
    level.tripped = place.map_or(0.0, |place| (place + 1) as f64);
}

/// Charges bytes that the host decoded itself.
#[unsafe(no_mangle)]
pub extern "C" fn budget_charge(exchange: &mut Exchange, bytes: f64) -> Status {
    let (ledger, mut result) = (&mut exchange.ledger, Ok(()));
    let levels = &mut ledger.levels[..ledger.depth as usize];
    nest(levels, None, &mut |budget| result = budget.charge(bytes as u64));
    exchange.attempt(result).map_or(Status::Failed, |()| Status::Done)
}
