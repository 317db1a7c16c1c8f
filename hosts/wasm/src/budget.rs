//! Budgets, and the turn that work gets before the event loop has one.
//!
//! A JavaScript `Budget` needs no freeing, even where there are no finalizers, so it can own nothing
//! in linear memory. It keeps its limit and its totals as plain numbers instead, and passes them to
//! each call. The call makes real budgets of them, and gives the new totals back.

use crate::{Exchange, Status};
use pdfbound::limits::Cost;
use pdfbound::{Budget, Cause};

const MAX_DEPTH: usize = 16;
/// The decoded bytes and work in one turn: a few milliseconds' worth.
const TURN: u64 = 4 << 20;
/// What a call takes of the turn besides, so that even calls with no input make way.
const CALL: u64 = 256;
/// Nothing else trips a budget here.
const LIMITS: [Cause; 2] = [Cause::DecodedSizeLimit, Cause::WorkLimit];

/// One budget, as `js/budget.ts` keeps it.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Totals {
    limit: f64,
    bytes: f64,
    work: f64,
    seeking: f64,
    /// 0, or the place in `LIMITS` of what has tripped it, from 1.
    tripped: f64,
}

impl Totals {
    /// Makes `budget` what these say. The charges of the budget inside it are left to that one.
    fn restore(self, budget: &Budget<'_>, inner: Self) {
        if let Some(&cause) = (self.tripped as usize).checked_sub(1).and_then(|at| LIMITS.get(at)) {
            budget.trip(cause);
        }
        // If this fails, so does the call's own first charge.
        let _ = budget.spend(Cost {
            bytes: (self.bytes - inner.bytes) as u64,
            work: (self.work - inner.work) as u64,
            seeking: (self.seeking - inner.seeking) as u64,
        });
    }

    fn save(&mut self, budget: &Budget<'_>) {
        let Cost { bytes, work, seeking } = budget.spent();
        self.bytes = bytes as f64;
        self.work = work as f64;
        self.seeking = seeking as f64;
        if let Err(limit) = budget.check() {
            let place = LIMITS.iter().position(|&cause| cause == limit.cause());
            self.tripped = place.map_or(0, |place| place + 1) as f64;
        }
    }
}

/// Runs `work` under the last budget of `nest`, which lies inside `outer` and the others.
fn under(nest: &mut [Totals], outer: Option<&Budget<'_>>, work: &mut dyn FnMut(&Budget<'_>)) {
    let Some((own, inside)) = nest.split_first_mut() else { return };
    let limit = own.limit as u64;
    let budget = outer.map_or_else(|| Budget::new(limit), |outer| outer.child(limit));
    own.restore(&budget, inside.first().copied().unwrap_or_default());
    if inside.is_empty() {
        work(&budget);
    } else {
        under(inside, Some(&budget), work);
    }
    own.save(&budget);
}

#[derive(Default)]
#[repr(C)]
pub(crate) struct Budgets {
    /// The budgets of the present call, outermost first.
    nest: [Totals; MAX_DEPTH],
    /// Shared by all work, so that many short calls in a row make way as one long call does.
    spent_in_turn: u64,
}

impl Budgets {
    /// Repeats `step` under the budget at `depth`, until it has a status or the turn is over.
    pub(crate) fn take_turn(
        &mut self,
        depth: usize,
        step: &mut dyn FnMut(&Budget<'_>) -> Option<Status>,
    ) -> Status {
        let mut status = None;
        under(&mut self.nest[..=depth], None, &mut |budget| {
            while status.is_none() && self.spent_in_turn < TURN {
                let turn = budget.turn(TURN - self.spent_in_turn);
                status = step(&turn);
                self.spent_in_turn += CALL + turn.spent().units();
            }
        });
        status.unwrap_or_else(|| {
            self.spent_in_turn = 0;
            Status::Paused
        })
    }
}

/// Charges the budget at `depth` for bytes that the host decoded itself.
#[unsafe(no_mangle)]
pub extern "C" fn budget_charge(exchange: &mut Exchange, depth: usize, bytes: f64) -> Status {
    let mut result = Ok(());
    under(&mut exchange.budgets.nest[..=depth], None, &mut |budget| {
        result = budget.charge(bytes as u64);
    });
    exchange.attempt(result).map_or(Status::Failed, |()| Status::Done)
}
