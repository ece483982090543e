//! Counts the heap bytes that a piece of work leaves in use.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};

/// Off during timed runs, where a shared counter would slow the engines that allocate.
static COUNTING: AtomicBool = AtomicBool::new(false);
static BYTES: AtomicIsize = AtomicIsize::new(0);

#[global_allocator]
static ALLOCATOR: Counter = Counter;

/// The heap bytes that the result of `make` holds, spare capacity included.
pub fn bytes_held<T>(make: impl FnOnce() -> T) -> f64 {
    BYTES.store(0, Relaxed);
    COUNTING.store(true, Relaxed);
    let _held = std::hint::black_box(make());
    COUNTING.store(false, Relaxed);
    BYTES.load(Relaxed) as f64
}

struct Counter;

fn count(old_size: usize, new_size: usize) {
    if COUNTING.load(Relaxed) {
        BYTES.fetch_add(new_size as isize - old_size as isize, Relaxed);
    }
}

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for Counter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: the caller's contract is `System`'s.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(layout.size(), new_size);
        // SAFETY: as above.
        unsafe { System.realloc(block, layout, new_size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
