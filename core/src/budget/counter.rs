//! A shared 64-bit total that saturates, on targets with and without 64-bit atomics.

#[cfg(target_has_atomic = "64")]
pub(crate) use native::Counter;
#[cfg(not(target_has_atomic = "64"))]
pub(crate) use split::Counter;

#[cfg(target_has_atomic = "64")]
mod native {
    use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

    #[derive(Debug)]
    pub(crate) struct Counter(AtomicU64);

    impl Counter {
        pub(crate) fn new(total: u64) -> Self {
            Self(AtomicU64::new(total))
        }

        #[inline]
        pub(crate) fn get(&self) -> u64 {
            self.0.load(Relaxed)
        }

        /// Returns the new total.
        #[inline]
        pub(crate) fn add(&self, amount: u64) -> u64 {
            if amount == 0 {
                // A check writes nothing, so that threads do not contend for it.
                return self.get();
            }
            let add = |total: u64| Some(total.saturating_add(amount));
            let (Ok(before) | Err(before)) = self.0.fetch_update(Relaxed, Relaxed, add);
            before.saturating_add(amount)
        }

        pub(crate) fn raise_to(&self, least: u64) {
            self.0.fetch_max(least, Relaxed);
        }
    }
}

#[cfg(any(test, not(target_has_atomic = "64")))]
mod split {
    use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
    use core::sync::atomic::{AtomicBool, AtomicU32};

    /// Two halves behind a spin lock. An interrupt handler must not add to a counter that the code
    /// it interrupted uses.
    #[derive(Debug)]
    pub(crate) struct Counter {
        locked: AtomicBool,
        high: AtomicU32,
        low: AtomicU32,
    }

    impl Counter {
        pub(crate) fn new(total: u64) -> Self {
            Self {
                locked: AtomicBool::new(false),
                high: AtomicU32::new((total >> 32) as u32),
                low: AtomicU32::new(total as u32),
            }
        }

        pub(crate) fn get(&self) -> u64 {
            self.add(0)
        }

        /// Returns the new total.
        pub(crate) fn add(&self, amount: u64) -> u64 {
            self.update(|total| total.saturating_add(amount))
        }

        pub(crate) fn raise_to(&self, least: u64) {
            self.update(|total| total.max(least));
        }

        fn update(&self, change: impl Fn(u64) -> u64) -> u64 {
            while self.locked.swap(true, Acquire) {
                core::hint::spin_loop();
            }
            let before =
                (u64::from(self.high.load(Relaxed)) << 32) + u64::from(self.low.load(Relaxed));
            let total = change(before);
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
        let counter = Counter::new(0);
        assert_eq!(counter.add(u32::MAX.into()), 0xffff_ffff);
        assert_eq!(counter.add(2), 0x1_0000_0001);
        assert_eq!(counter.get(), 0x1_0000_0001);
        counter.raise_to(5);
        assert_eq!(counter.get(), 0x1_0000_0001);
        counter.raise_to(0x2_0000_0000);
        assert_eq!(counter.get(), 0x2_0000_0000);
        assert_eq!(counter.add(u64::MAX), u64::MAX);
        assert_eq!(Counter::new(0x2_0000_0003).get(), 0x2_0000_0003);
    }

    #[test]
    #[cfg(not(target_family = "wasm"))]
    fn the_split_counter_loses_nothing_between_threads() {
        let counter = Counter::new(0);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..10_000).map(|_| counter.add(0x7fff_ffff)).max());
            }
        });
        assert_eq!(counter.get(), 40_000 * 0x7fff_ffff);
    }
}
