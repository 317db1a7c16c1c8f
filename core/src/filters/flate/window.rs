//! The buffer that both inflate engines write to: the history that matches reach into, and then
//! the new output. It is linear, and slides when full. A distance is valid exactly when it is at
//! most the write position, so bytes that an earlier stream left behind are out of reach.

use crate::CHUNK_BYTES;

/// The longest distance and the longest match (RFC 1951, 3.2.5).
pub(crate) const HISTORY: usize = 32 * 1024;
pub(crate) const MAX_MATCH: usize = 258;
/// How far past its stopping place an engine may write: a few literals, a match, and the spill of
/// a wide copy.
pub(crate) const SLACK: usize = MAX_MATCH + 62;
pub(crate) const WINDOW_BYTES: usize = HISTORY + CHUNK_BYTES;
/// No symbol starts at or after this position.
pub(crate) const LAST_STOP: usize = WINDOW_BYTES - SLACK;

/// How far the window slides. A whole number of cache lines moves fastest.
const SLIDE: usize = LAST_STOP - HISTORY;
const _: () = assert!(SLIDE.is_multiple_of(64));

pub(crate) type Window = [u8; WINDOW_BYTES];

/// Where an engine writes during one call. There is no window if only the length is wanted.
pub(crate) struct Output<'a> {
    pub(crate) window: Option<&'a mut Window>,
    pub(crate) at: usize,
    /// The engine pauses once `at` is here or beyond.
    pub(crate) stop: usize,
    /// What the engine charges for its blocks.
    pub(crate) work: u64,
}

impl<'a> Output<'a> {
    /// Slides the history to the front if the window is full. The output of one call, slack
    /// included, is never more than a chunk.
    pub(crate) fn new(mut window: Option<&'a mut Window>, mut at: usize, room: usize) -> Self {
        if at >= LAST_STOP {
            if let Some(window) = &mut window {
                window.copy_within(SLIDE.., 0);
            }
            at -= SLIDE;
        }
        Self { window, at, stop: LAST_STOP.min(at + room.min(CHUNK_BYTES - SLACK)), work: 0 }
    }
}
