//! The allocator, with a count of what is in use. Linear memory never shrinks, so its size alone
//! cannot show that memory came back.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

struct Counted(AtomicUsize);

#[global_allocator]
static HEAP: Counted = Counted(AtomicUsize::new(0));

// SAFETY: every request goes to `System` unchanged, and its answer comes back unchanged.
unsafe impl GlobalAlloc for Counted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises about `layout` are those that `System` asks for.
        let block = unsafe { System.alloc(layout) };
        if !block.is_null() {
            self.0.fetch_add(layout.size(), Relaxed);
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller got `block` from this allocator with `layout`, and so from `System`.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `dealloc`, and the caller vouches for `size`.
        let block = unsafe { System.realloc(block, layout, size) };
        if !block.is_null() {
            self.0.fetch_add(size.wrapping_sub(layout.size()), Relaxed);
        }
        block
    }
}

/// The bytes that are allocated now.
#[unsafe(no_mangle)]
pub extern "C" fn heap_bytes() -> usize {
    HEAP.0.load(Relaxed)
}
