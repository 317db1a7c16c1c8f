//! Resume points: the state of a decoder as plain data, so that an index can start in the middle.

use super::decoder::Decoder;
use super::memory::{Loan, Memory};
use super::stage::Stage;
use crate::contract::Flow;
use crate::filters::{Machine, flate};
use crate::plan::Plan;
use crate::work;
use crate::{Cause, Error};

/// The size of a resume point.
pub const CHECKPOINT_BYTES: usize = flate::checkpoint::BYTES;

impl<M: Memory> Decoder<M> {
    /// Writes a resume point for the present place in the input and output, and says whether it
    /// could. It can for no filter, and for Flate alone at most places where no output is pending.
    /// The point is plain data, good only for this build of the library.
    pub fn save(&mut self, point: &mut [u8; CHECKPOINT_BYTES]) -> bool {
        if self.pump.count_only {
            return false;
        }
        let Loan { stages, bytes, .. } = self.memory.loan(self.pump.stages, self.pump.bytes);
        match stages.get(..self.pump.stages) {
            Some([]) => true,
            Some([only]) => save(only, bytes, point).is_some(),
            _ => false,
        }
    }

    /// Restarts at a point that [`save`](Self::save) wrote under the same plan. The report counts
    /// from there. No checksum is checked, so the caller must vouch for the input.
    pub fn resume(&mut self, plan: &Plan, point: &[u8; CHECKPOINT_BYTES]) -> Result<(), Error> {
        self.restart(plan)?;
        self.pump.owed += CHECKPOINT_BYTES as u64 / work::CLEARED_PER_UNIT;
        let Loan { stages, bytes, .. } = self.memory.loan(self.pump.stages, self.pump.bytes);
        let is_loaded = match stages.get_mut(..self.pump.stages) {
            Some([]) => true,
            Some([only]) => load(only, bytes, point).is_some(),
            _ => false,
        };
        if is_loaded { Ok(()) } else { Err(self.pump.fail(Cause::InputChanged.into())) }
    }
}

fn save(stage: &Stage, workspace: &[u8], point: &mut [u8; CHECKPOINT_BYTES]) -> Option<()> {
    let Machine::Zlib(zlib) = &stage.machine else { return None };
    if !stage.ready.is_empty() || stage.flow == Flow::Done {
        return None;
    }
    zlib.save(workspace.get(stage.memory.clone())?, point)
}

fn load(stage: &mut Stage, workspace: &mut [u8], point: &[u8; CHECKPOINT_BYTES]) -> Option<()> {
    let Machine::Zlib(zlib) = &mut stage.machine else { return None };
    // The saved bits may hold whole codes, which give output without new input.
    stage.flow = Flow::Paused;
    zlib.load(workspace.get_mut(stage.memory.clone())?, point)
}
