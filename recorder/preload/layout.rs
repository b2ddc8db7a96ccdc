//! What the preloaded library and the tracer agree on. Both compile this file.

use core::sync::atomic::{AtomicU8, AtomicU32};

/// In the unused sixth argument of `openat` or `openat2`: the filter lets this read-only open through.
pub const LOGGED_COOKIE: u64 = 0x6270_726f_665f_6c67;
/// The same place, with a null path: the tracer is to record the descriptor in the first argument.
pub const REPORT_COOKIE: u64 = 0x6270_726f_665f_7270;

/// Follows `LD_PRELOAD` at the end of the environment, as `NAME=<ring number>:<file of rings>`.
pub const RING_VARIABLE: &[u8] = b"BUILDPROF_RING=";

/// A multiple of every page size, so that a process can map its ring alone.
pub const RING_BYTES: usize = 64 << 10;
pub const DATA_BYTES: u32 = RING_BYTES as u32 - 20;

/// A record is a monotonic time (8 bytes), a path's length (2 bytes), both little-endian, and the path.
pub const RECORD_HEADER_BYTES: usize = 10;
pub const MAX_PATH_BYTES: usize = 4096;

/// One program's successful reads, on their way to the tracer. It is empty when `head == tail`.
#[repr(C)]
pub struct Ring {
    /// Where the library writes next. It moves only past whole records.
    pub head: AtomicU32,
    /// Where the tracer reads next.
    pub tail: AtomicU32,
    /// Opens that were spared a stop, failed ones too.
    pub attempts: AtomicU32,
    /// Set by the tracer when the program must make no system call that it did not ask for.
    pub disabled: AtomicU32,
    /// Set by the tracer before the program's first child runs, which may share its memory.
    pub has_children: AtomicU32,
    pub data: [AtomicU8; DATA_BYTES as usize],
}

const _: () = assert!(size_of::<Ring>() == RING_BYTES);
