//! Memory that is set aside, so that the tracer outlives an allocation that fails.
//!
//! Rust aborts when one does, as under `ulimit -v`, and the build would die with its tracer. Here
//! the reserve is given up instead, which leaves enough to end the recording and serve on.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};

/// Enough for the largest command line, with its response files. It is never touched.
const RESERVE_LAYOUT: Layout = Layout::new::<[u8; 24 << 20]>();

static RESERVE: AtomicPtr<u8> = AtomicPtr::new(ptr::null_mut());
static IS_SPENT: AtomicBool = AtomicBool::new(false);

#[global_allocator]
static ALLOCATOR: WithReserve = WithReserve;

pub fn set_aside() {
    // SAFETY: the layout's size is not zero.
    let reserve = unsafe { System.alloc(RESERVE_LAYOUT) };
    RESERVE.store(reserve, SeqCst);
}

/// Left alone, glibc keeps large freed blocks for itself, which adds a tenth to an analysis's peak.
pub fn give_back_large_blocks() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it only sets a parameter of the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
}

pub fn is_spent() -> bool {
    IS_SPENT.load(SeqCst)
}

fn with_second_try(allocate: impl Fn() -> *mut u8) -> *mut u8 {
    let memory = allocate();
    if !memory.is_null() {
        return memory;
    }
    let reserve = RESERVE.swap(ptr::null_mut(), SeqCst);
    if !reserve.is_null() {
        // SAFETY: `set_aside` allocated it with this layout, and the swap made it ours alone.
        unsafe { System.dealloc(reserve, RESERVE_LAYOUT) };
    }
    IS_SPENT.store(true, SeqCst);
    allocate()
}

struct WithReserve;

// SAFETY: every block comes from the system's allocator and goes back to it.
unsafe impl GlobalAlloc for WithReserve {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        with_second_try(|| unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        with_second_try(|| unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise; a failed attempt leaves the block as it was.
        with_second_try(|| unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}
