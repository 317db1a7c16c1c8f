//! Keeps the indexes of the file's object streams true to its table, and to the mode of each call.

use crate::Repair;
use crate::read::stream::Plain;
use crate::read::structure::{Location, Table};
use pdfbound::objects::Attachment;
use pdfbound::{Containers, Handle, Mode};

/// How the data of an object stream is read. It is kept with the stream's index.
pub(crate) struct ContainerData {
    pub(crate) plain: Plain,
    /// The repairs that finding the data took.
    pub(crate) repairs: Vec<Repair>,
}

impl Attachment for ContainerData {
    fn max_memory_bytes(&self) -> u64 {
        self.plain.max_memory_bytes()
    }

    fn rest(&mut self) {
        self.plain.release();
    }
}

pub(crate) struct Indexes {
    pub(crate) containers: Containers<ContainerData>,
    /// The mode that they were all built in.
    mode: Mode,
    /// Whether `containers` has the shares that the table gives.
    has_shares: bool,
}

impl Indexes {
    pub(crate) fn new(handle: Handle) -> Self {
        Self { containers: Containers::new(handle), mode: Mode::default(), has_shares: false }
    }

    pub(crate) fn clear(&mut self) {
        self.containers.clear();
        self.has_shares = false;
    }

    /// Drops the indexes if they were built in another mode, since they would answer in that one.
    pub(crate) fn keep_only(&mut self, mode: Mode) {
        if std::mem::replace(&mut self.mode, mode) != mode {
            self.clear();
        }
    }

    /// Makes the shares be worked out again, after the table has gained members.
    pub(crate) fn forget_shares(&mut self) {
        self.has_shares = false;
    }

    /// Shares the memory by the members that `table` lists, unless that has been done.
    pub(crate) fn share_by(&mut self, table: &Table) {
        if std::mem::replace(&mut self.has_shares, true) {
            return;
        }
        // A table may name millions of containers that do not exist. Most rows name the last one again.
        let mut last_found = None;
        self.containers.share_by(table.iter().filter_map(|(_, location)| {
            let Location::Packed { container, .. } = location else { return None };
            if last_found != Some(container) {
                table.offset(container)?;
                last_found = Some(container);
            }
            Some(container.into())
        }));
    }
}
