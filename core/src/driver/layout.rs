//! Lays a plan out in the lent memory: a stage for each filter and each predictor, and for each
//! stage a part of the workspace, in the order of the chain.

use super::memory::Loan;
use super::stage::Stage;
use crate::filters::predictor::{self, Predictor};
use crate::filters::{Codec, Machine};
use crate::outside::{Start, as_fault};
use crate::plan::{Link, Plan};
use crate::report::{Moment, Report};
use crate::{Cause, Error};

/// The stages that are still free, and where the free part of the workspace starts.
struct Layout<'a> {
    free: core::slice::IterMut<'a, Stage>,
    start: usize,
}

impl Layout<'_> {
    #[inline]
    fn add(
        &mut self,
        link: &Link,
        machine: Machine,
        bytes: usize,
        count_only: bool,
    ) -> Result<(), Cause> {
        let memory = self.start..self.start + bytes;
        self.start = memory.end;
        let stage = self.free.next().ok_or_else(Cause::internal)?;
        *stage = Stage { machine, label: link.label, count_only, memory, ..Stage::EMPTY };
        Ok(())
    }
}

/// `loan` is as large as the plan needs. The repairs of the plan's parameters go in `report`.
#[inline]
pub(super) fn lay_out(plan: &Plan, loan: &mut Loan, report: &mut Report) -> Result<(), Error> {
    let stages = loan.stages.len();
    let mut layout = Layout { free: loan.stages.iter_mut(), start: 0 };
    for (link, count_only) in plan.links() {
        if link.repaired {
            let index = stages - layout.free.len();
            report.add_repair(index, Moment::Planned, link.zero_parameter())?;
        }
        if let Codec::Outside { slot } = link.codec {
            let name = link.label.kind.name();
            let start = Start { slot: slot.into(), name, window_limit: plan.window_limit() };
            let started = match &mut loan.supplier {
                Some(supplier) => supplier.start(&start).map_err(as_fault),
                None => Err(Cause::UnknownFilter),
            };
            started.map_err(|cause| Error::of_filter(link.label, cause))?;
        }
        let bytes = link.codec.workspace_bytes(count_only);
        layout.add(link, Machine::new(link.codec), bytes, count_only)?;
        if let Some(rows) = link.rows {
            let machine = Machine::Predictor(Predictor::new(rows));
            layout.add(link, machine, predictor::workspace_bytes(rows), false)?;
        }
    }
    Ok(())
}
