//! A shared 64-bit total that saturates, on targets with and without 64-bit atomics.

#[cfg(target_has_atomic = "64")]
pub(crate) use native::Counter;
#[cfg(not(target_has_atomic = "64"))]
pub(crate) use split::Counter;

#[cfg(target_has_atomic = "64")]
mod native {
    use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

    #[derive(Default)]
    pub(crate) struct Counter(AtomicU64);

    impl Counter {
        /// Returns the new total. Adding 0 reads it.
        pub(crate) fn add(&self, amount: u64) -> u64 {
            let add = |total: u64| (amount > 0).then_some(total.saturating_add(amount));
            let (Ok(before) | Err(before)) = self.0.fetch_update(Relaxed, Relaxed, add);
            before.saturating_add(amount)
        }
    }
}

#[cfg(any(test, not(target_has_atomic = "64")))]
mod split {
    use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
    use core::sync::atomic::{AtomicBool, AtomicU32};

    /// Two halves behind a spin lock. An interrupt handler must not add to a counter that the code
    /// it interrupted uses.
    #[derive(Default)]
    pub(crate) struct Counter {
        locked: AtomicBool,
        high: AtomicU32,
        low: AtomicU32,
    }

    impl Counter {
        pub(crate) fn add(&self, amount: u64) -> u64 {
            while self.locked.swap(true, Acquire) {
                core::hint::spin_loop();
            }
            let before =
                (u64::from(self.high.load(Relaxed)) << 32) + u64::from(self.low.load(Relaxed));
            let total = before.saturating_add(amount);
            self.high.store((total >> 32) as u32, Relaxed);
            self.low.store(total as u32, Relaxed);
            self.locked.store(false, Release);
            total
        }
    }
}

#[cfg(test)]
mod tests {
    extern crate std;
    use super::split::Counter;

    #[test]
    fn the_split_counter_carries_and_saturates() {
        let counter = Counter::default();
        assert_eq!(counter.add(u32::MAX.into()), 0xffff_ffff);
        assert_eq!(counter.add(2), 0x1_0000_0001);
        assert_eq!(counter.add(0), 0x1_0000_0001);
        assert_eq!(counter.add(u64::MAX), u64::MAX);
    }

    #[test]
    #[cfg(not(target_family = "wasm"))]
    fn the_split_counter_loses_nothing_between_threads() {
        let counter = Counter::default();
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..10_000).map(|_| counter.add(0x7fff_ffff)).max());
            }
        });
        assert_eq!(counter.add(0), 40_000 * 0x7fff_ffff);
    }
}
