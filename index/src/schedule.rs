//! Where in the decoded stream an index saves its resume points.
//!
//! The header comes first, and says where the last object starts. So the builder knows beforehand how
//! long a stretch its points must cover, and never has to take one back.

/// The least decoded distance between points. Decoding less than this is as quick as resuming.
pub(crate) const MIN_STRIDE: u64 = 128 * 1024;

/// The points that are still to be saved.
#[derive(Clone, Copy)]
pub(crate) struct Schedule {
    /// The next one is saved at the first chance from here on.
    pub(crate) due: u64,
    /// How many may follow it.
    more: u64,
    /// Where the stretch that they cover ends.
    until: u64,
}

impl Schedule {
    /// One point, at `due`.
    pub(crate) fn once(due: u64) -> Self {
        Self { due, more: 0, until: due }
    }

    /// Up to `count` points, evenly spread from `due` to `until`. `None` if `count` is 0.
    pub(crate) fn spread(count: usize, due: u64, until: u64) -> Option<Self> {
        Some(Self { due, more: (count as u64).checked_sub(1)?, until })
    }

    /// What is left once the next point is saved at `saved_at`, which may be later than it was due.
    /// The rest of the stretch is divided anew: a gap follows that point, and each of the others.
    pub(crate) fn after(self, saved_at: u64) -> Option<Self> {
        let gap = self.until.saturating_sub(saved_at) / self.more.saturating_add(1);
        let due = saved_at + gap.max(MIN_STRIDE);
        if self.more == 0 || due > self.until {
            return None;
        }
        Some(Self { due, more: self.more - 1, ..self })
    }
}
