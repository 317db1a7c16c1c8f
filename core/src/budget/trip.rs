//! Why an account has tripped. Threads may race to say so, and the first cause stands.

use super::counter::Counter;
use crate::{Cause, Error, Setting};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU32, AtomicUsize};

/// The discriminant of no cause, and of no setting.
const NONE: usize = usize::MAX;

/// The parts of an [`Error`] that do not belong to one stream.
#[derive(Debug)]
pub(super) struct Trip {
    cause: AtomicUsize,
    /// It is written after `value`, so whoever sees it sees that too.
    setting: AtomicUsize,
    value: Counter,
    /// 0 until an object is named.
    object: AtomicU32,
}

impl Trip {
    pub(super) fn new() -> Self {
        Self {
            cause: AtomicUsize::new(NONE),
            setting: AtomicUsize::new(NONE),
            value: Counter::new(0),
            object: AtomicU32::new(0),
        }
    }

    /// Keeps `limit` if it is the first. A budget trips before anyone can name the object, so the
    /// same limit may come again and add that.
    #[cold]
    pub(super) fn record(&self, limit: Error) {
        let cause = limit.cause() as usize;
        match (self.cause.compare_exchange(NONE, cause, Relaxed, Relaxed), limit.setting()) {
            (Err(earlier), _) if earlier != cause => return,
            (Ok(_), Some((setting, value))) => {
                self.value.raise_to(value);
                self.setting.store(setting as usize, Release);
            }
            _ => {}
        }
        if let Some(number) = limit.object() {
            let _ = self.object.compare_exchange(0, number as u32, Relaxed, Relaxed);
        }
    }

    #[inline]
    pub(super) fn cause(&self) -> Option<Cause> {
        Cause::ALL.get(self.cause.load(Relaxed)).copied()
    }

    pub(super) fn setting(&self) -> Option<(Setting, u64)> {
        Setting::ALL.get(self.setting.load(Acquire)).map(|&setting| (setting, self.value.get()))
    }

    pub(super) fn object(&self) -> u64 {
        self.object.load(Relaxed).into()
    }
}
