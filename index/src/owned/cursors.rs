//! Decoders that rest where a lookup left them, and the choice of one for the next read.
//!
//! A cursor that has gone on from its own last read is *in a run*, and is left to that run if any
//! other will do. So a look at a font far away does not drag the decoder from the pages.

use super::Allocated;
use crate::{Cursor, Index};
use alloc::boxed::Box;
use alloc::vec::Vec;
use pdfbound_core::Error;

/// More runs than this are as good as scattered.
const MAX_CURSORS: usize = 16;

struct Kept<M> {
    cursor: Box<Cursor<M>>,
    in_run: bool,
}

/// The cursors, from the least recently used to the most.
pub(super) struct Cursors<M> {
    kept: Vec<Kept<M>>,
    most: usize,
}

impl<M: Allocated> Cursors<M> {
    /// No cursor yet. It makes up to `most` as they are needed, but one in any case.
    pub(super) fn new(most: usize) -> Self {
        Self { kept: Vec::new(), most: most.clamp(1, MAX_CURSORS) }
    }

    pub(super) fn len(&self) -> usize {
        self.kept.len()
    }

    pub(super) fn clear(&mut self) {
        self.kept.clear();
    }

    /// The one that was chosen last.
    pub(super) fn current(&self) -> Option<&Cursor<M>> {
        self.kept.last().map(|kept| &*kept.cursor)
    }

    pub(super) fn current_mut(&mut self) -> Option<&mut Cursor<M>> {
        self.kept.last_mut().map(|kept| &mut *kept.cursor)
    }

    /// Chooses the cursor for a read at `position`. `follows` says that the read goes on from an
    /// earlier one, which ended at most `near` bytes before.
    pub(super) fn choose(
        &mut self,
        index: &Index<impl AsRef<[u8]>>,
        position: u64,
        follows: bool,
        near: u64,
    ) -> Result<&mut Cursor<M>, Error> {
        let restart_distance = position - index.resumes_at(position);
        let distance = |kept: &Kept<M>| position.checked_sub(kept.cursor.rests_at()?);
        let nearest = |usable: &dyn Fn(&Kept<M>, u64) -> bool| {
            let usable = self.kept.iter().enumerate().filter_map(|(place, kept)| {
                distance(kept).filter(|&far| usable(kept, far)).map(|far| (far, place))
            });
            usable.min().map(|(_, place)| place)
        };
        let going_on =
            nearest(&|kept, far| far <= near || (!kept.in_run && far <= restart_distance));
        let free = self.kept.iter().position(|kept| !kept.in_run);
        let chosen = match going_on.or(free) {
            Some(place) => self.kept.remove(place),
            None if self.kept.len() < self.most => {
                let cursor = Box::new(Cursor::new(index.container(), M::default())?);
                Kept { cursor, in_run: false }
            }
            // Some run has to give its cursor up.
            None => {
                let place = nearest(&|_, far| far <= restart_distance / 2).unwrap_or(0);
                self.kept.remove(place)
            }
        };
        self.kept.push(chosen);
        let last = self.kept.len() - 1;
        self.kept[last].in_run = follows;
        Ok(&mut self.kept[last].cursor)
    }
}
