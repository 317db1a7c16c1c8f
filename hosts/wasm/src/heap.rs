//! The allocator of both modules, with a count of what is in use. Linear memory never shrinks, so its
//! size alone cannot show that memory came back.

use pdfbound::{Container, Mode, OwnedIndex, Plan};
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
        make_room(size.saturating_sub(layout.size()));
        // SAFETY: as for `dealloc`, and the caller vouches for `size`.
        let block = unsafe { System.realloc(block, layout, size) };
        if !block.is_null() {
            self.0.fetch_add(size.wrapping_sub(layout.size()), Relaxed);
        }
        block
    }
}

/// Leaves `bytes` free in the heap, at its end if there is no such gap. `System` grows a block in
/// place only into memory that it has already. A large buffer that doubles would otherwise move each
/// time, and take twice its size of a memory that never shrinks.
fn make_room(bytes: usize) {
    const PAGE: usize = 64 << 10;
    if let Ok(layout) = Layout::array::<u8>(bytes)
        && bytes >= PAGE
    {
        // SAFETY: the size is not zero.
        let room = unsafe { System.alloc(layout) };
        if !room.is_null() {
            // SAFETY: `System` has just given `room` for `layout`.
            unsafe { System.dealloc(room, layout) };
        }
    }
}

/// The library keeps the workspace of the last index that was dropped, for the next. This leaves it
/// that of an empty container, so that a count of the heap shows only what is in use.
fn reset_spare_workspace() {
    let empty = || OwnedIndex::new(&Container::new(Plan::new([], Mode::Strict)?, 0..0, 0, 0)?, 0);
    let (with_spare, without) = (empty(), empty());
    drop(with_spare);
    drop(without);
}

/// The bytes that are allocated now.
#[unsafe(no_mangle)]
pub extern "C" fn heap_bytes() -> usize {
    reset_spare_workspace();
    HEAP.0.load(Relaxed)
}
