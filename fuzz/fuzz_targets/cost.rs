//! Looks for time that a check spends and does not charge.
//!
//! `fuzz/run` builds this target so that the compiler calls the functions below at every load from
//! memory. Their count stands for time, and is the same on any machine. A file whose loads are far
//! more than its charges explain is a finding, and the fuzzer is rewarded for getting nearer to one.
#![no_main]

use pdfbound::{Handle, Settings};
use pdfbound_document::{CheckOptions, check};
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

/// Page content takes about two loads a unit.
const MAX_LOADS_PER_UNIT: u64 = 12;
/// What a check may do for nothing: allocate a workspace, and owe less than one batch of work.
const FREE_LOADS: u64 = 200_000;

static mut LOADS: u64 = 0;

/// libFuzzer keeps an input that sets a counter here for the first time.
#[unsafe(link_section = "__libfuzzer_extra_counters")]
#[used]
static NEARNESS: [AtomicU8; 64] = [const { AtomicU8::new(0) }; 64];
static NEAREST: AtomicU64 = AtomicU64::new(0);

macro_rules! count_loads {
    ($($hook:ident)*) => {$(
        /// The compiler does not instrument functions with such a name.
        #[unsafe(no_mangle)]
        extern "C" fn $hook(_: *const u8) {
            // SAFETY: a target runs on one thread.
            unsafe { LOADS = LOADS.wrapping_add(1) }
        }
    )*};
}

count_loads!(__sanitizer_cov_load1 __sanitizer_cov_load2 __sanitizer_cov_load4 __sanitizer_cov_load8 __sanitizer_cov_load16);

fn loads() -> u64 {
    // SAFETY: as above. The read is volatile since the optimiser cannot see the hooks being called.
    unsafe { (&raw const LOADS).read_volatile() }
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    // With no limit, images are measured out of an allowance of their own, which a test covers.
    let settings = Settings::builder().max_image(1 << 40).build().unwrap();
    let handle = Handle::without_deadline(256 << 10, settings);
    let before = loads();
    check(&file, &handle, b"", CheckOptions::default().upload(file.len() % 2 == 1));
    let loads = loads() - before;
    assert!(loads > 0, "loads are not being counted; build this target with fuzz/run");

    let units = handle.budget().decoded_bytes() + handle.budget().work();
    let allowed = FREE_LOADS + MAX_LOADS_PER_UNIT * units;
    assert!(loads <= allowed, "{loads} loads were charged as {units} units");
    let nearness = loads * 63 / allowed;
    NEARNESS[nearness as usize].store(1, Relaxed);
    if NEAREST.fetch_max(nearness, Relaxed) < nearness {
        eprintln!("nearest so far: {loads} loads for {units} units");
    }
});
