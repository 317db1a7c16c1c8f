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

pub(crate) type Window = [u8; WINDOW_BYTES];

/// Slides the history to the front if the window is full, and returns the position at which to
/// pause. The output of one call, slack included, is never more than a chunk.
pub(crate) fn make_room(window: Option<&mut Window>, position: &mut usize, room: usize) -> usize {
    if *position >= LAST_STOP {
        let end = WINDOW_BYTES.min(*position);
        if let Some(window) = window {
            window.copy_within(end - HISTORY..end, 0);
        }
        *position = HISTORY;
    }
    LAST_STOP.min(*position + room.min(CHUNK_BYTES - SLACK))
}
