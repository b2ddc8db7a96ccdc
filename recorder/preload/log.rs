//! Opens a file for reading and appends its resolved path to the ring.

use crate::layout::{DATA_BYTES, LOGGED_COOKIE, RECORD_HEADER_BYTES, REPORT_COOKIE, Ring};
use crate::syscall::{number, syscall};
use crate::{AT_FDCWD, names};
use core::ffi::{c_char, c_int};
use core::mem::transmute;
use core::ptr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicUsize};

/// The access mode, `O_CREAT`, `O_TRUNC`, `O_PATH` and `O_TMPFILE`.
const NOT_A_PLAIN_READ: c_int = 0o3 | 0o100 | 0o1000 | 0o10000000 | 0o20000000;
const CLOCK_MONOTONIC: usize = 1;

/// Lives in memory that a forked child gets zeroed, which leaves the child to the backstop.
pub struct State {
    ring: AtomicPtr<Ring>,
    /// Tells the owner from a `vfork` child, which shares even this memory.
    owner_pid: AtomicUsize,
    single_threaded: AtomicPtr<AtomicU8>,
    test_cancel: AtomicUsize,
    kernel_clock: AtomicUsize,
    lacks_openat2: AtomicBool,
    /// Guards `path` and the ring's head. Nobody waits for it.
    busy: AtomicBool,
    path: names::Buffer,
}

/// Addresses of `__libc_single_threaded`, `pthread_testcancel` and the kernel's `clock_gettime`.
pub struct Libc {
    pub single_threaded: usize,
    pub test_cancel: usize,
    pub kernel_clock: Option<usize>,
}

static STATE: AtomicPtr<State> = AtomicPtr::new(ptr::null_mut());

/// # Safety
/// `ring` and `libc` hold the addresses of those things for the rest of the program.
pub unsafe fn enable(state: &'static State, ring: usize, libc: Libc) {
    state.ring.store(ring as *mut Ring, Relaxed);
    state.owner_pid.store(pid(), Relaxed);
    state.single_threaded.store(libc.single_threaded as *mut AtomicU8, Relaxed);
    state.test_cancel.store(libc.test_cancel, Relaxed);
    state.kernel_clock.store(libc.kernel_clock.unwrap_or(0), Relaxed);
    STATE.store(ptr::from_ref(state).cast_mut(), Release);
}

/// Returns the system call's result, or nothing if the open is left to libc and the backstop.
pub fn open(folder: c_int, path: *const c_char, flags: c_int) -> Option<isize> {
    let (state, ring) = enabled().filter(|_| flags & NOT_A_PLAIN_READ == 0)?;
    // Only libc's `open` can be cancelled while it waits.
    if !is_single_threaded(state) && may_block(folder, path) {
        return None;
    }
    // SAFETY: `enable` stored that function. Like libc's `open`, it ends a cancelled thread.
    unsafe { transmute::<usize, extern "C" fn()>(state.test_cancel.load(Relaxed))() };
    Some(open_and_log(state, ring, folder, path, flags))
}

/// Likewise, for a plain read that is no cancellation point.
pub fn open_without_cancelling(folder: c_int, path: *const c_char, flags: c_int) -> Option<isize> {
    let (state, ring) = enabled()?;
    Some(open_and_log(state, ring, folder, path, flags))
}

fn enabled() -> Option<(&'static State, &'static Ring)> {
    // SAFETY: each pointer is null or was set by `enable`.
    let (state, ring) = unsafe {
        let state = STATE.load(Acquire).as_ref()?;
        (state, state.ring.load(Relaxed).as_ref()?)
    };
    (ring.disabled.load(Relaxed) == 0).then_some((state, ring))
}

fn open_and_log(
    state: &State,
    ring: &Ring,
    folder: c_int,
    path: *const c_char,
    flags: c_int,
) -> isize {
    ring.attempts.fetch_add(1, Relaxed);
    let direct = open_without_links(state, folder, path, flags);
    let args = [folder as usize, path as usize, flags as usize, 0, 0];
    // SAFETY: the kernel checks the path's address.
    let file = direct.unwrap_or_else(|| unsafe { syscall(number::OPENAT, args, LOGGED_COOKIE) });
    if file < 0 {
        return file;
    }
    // SAFETY: the kernel has just read `path` as a C string.
    if !unsafe { log(state, ring, file as usize, direct.and(Some((folder, path)))) } {
        // SAFETY: a null path makes this fail, after the tracer has seen it.
        unsafe { syscall(number::OPENAT, [file as usize, 0, 0, 0, 0], REPORT_COOKIE) };
    }
    file
}

/// Most paths hold no symbolic link, and an open that proves it saves asking `/proc` for the name.
/// Gives nothing if a plain `openat` has to decide.
fn open_without_links(
    state: &State,
    folder: c_int,
    path: *const c_char,
    flags: c_int,
) -> Option<isize> {
    const RESOLVE_NO_SYMLINKS: u64 = 4;
    const ENOENT: isize = -2;
    const EINTR: isize = -4;
    const ENOSYS: isize = -38;
    if state.lacks_openat2.load(Relaxed) {
        return None;
    }
    let how = [u64::from(flags as u32), 0, RESOLVE_NO_SYMLINKS];
    let args = [folder as usize, path as usize, how.as_ptr() as usize, size_of_val(&how), 0];
    // SAFETY: `how` is laid out as `struct open_how`, and the kernel checks the path's address.
    let result = unsafe { syscall(number::OPENAT2, args, LOGGED_COOKIE) };
    state.lacks_openat2.store(result == ENOSYS, Relaxed);
    matches!(result, 0..|ENOENT| EINTR).then_some(result)
}

/// `linkless` is the folder and the path that opened it, if they led through no symbolic link.
///
/// # Safety
/// That path is a C string.
unsafe fn log(
    state: &State,
    ring: &Ring,
    file: usize,
    linkless: Option<(c_int, *const c_char)>,
) -> bool {
    let is_owner = ring.has_children.load(Acquire) == 0 || pid() == state.owner_pid.load(Relaxed);
    if !is_owner || state.busy.swap(true, Acquire) {
        return false;
    }
    let time_ns = now_ns(state);
    let spelt_out = linkless.and_then(|(folder, path)| {
        // Another thread could have changed the working directory since.
        let is_in_cwd = folder == AT_FDCWD && is_single_threaded(state);
        // SAFETY: the caller's promise.
        unsafe { names::of_path(path, is_in_cwd, &state.path) }
    });
    let name = spelt_out.or_else(|| names::of_descriptor(file, &state.path));
    let logged = name.is_some_and(|name| append(ring, time_ns, name));
    state.busy.store(false, Release);
    logged
}

fn is_single_threaded(state: &State) -> bool {
    // SAFETY: `enable` stored that variable's address.
    let flag = unsafe { state.single_threaded.load(Relaxed).as_ref() };
    flag.is_some_and(|flag| flag.load(Relaxed) != 0)
}

fn append(ring: &Ring, time_ns: u64, path: &[AtomicU8]) -> bool {
    let mut head = ring.head.load(Relaxed) % DATA_BYTES;
    let used = (head + DATA_BYTES - ring.tail.load(Acquire) % DATA_BYTES) % DATA_BYTES;
    if RECORD_HEADER_BYTES + path.len() >= (DATA_BYTES - used) as usize {
        return false;
    }
    let mut put = |byte| {
        if let Some(place) = ring.data.get(head as usize) {
            place.store(byte, Relaxed);
        }
        head = if head + 1 < DATA_BYTES { head + 1 } else { 0 };
    };
    time_ns.to_le_bytes().into_iter().for_each(&mut put);
    (path.len() as u16).to_le_bytes().into_iter().for_each(&mut put);
    path.iter().for_each(|byte| put(byte.load(Relaxed)));
    ring.head.store(head, Release);
    true
}

fn may_block(folder: c_int, path: *const c_char) -> bool {
    const STATX_TYPE: usize = 1;
    const MODE_OFFSET: usize = 28;
    const FIFO: u16 = 1;
    const CHARACTER_DEVICE: u16 = 2;
    let mut status = [0u16; 128];
    let args = [folder as usize, path as usize, 0, STATX_TYPE, status.as_mut_ptr() as usize];
    // SAFETY: `status` has the 256 bytes of `struct statx`.
    unsafe { syscall(number::STATX, args, 0) };
    matches!(status[MODE_OFFSET / 2] >> 12, FIFO | CHARACTER_DEVICE)
}

fn now_ns(state: &State) -> u64 {
    type Clock = unsafe extern "C" fn(usize, *mut u64) -> c_int;
    let mut time = [0u64; 2];
    let place = time.as_mut_ptr();
    // SAFETY: `time` is laid out as `struct timespec`, and `enable` stored that function.
    unsafe {
        match state.kernel_clock.load(Relaxed) {
            0 => _ = syscall(number::CLOCK_GETTIME, [CLOCK_MONOTONIC, place as usize, 0, 0, 0], 0),
            clock => _ = transmute::<usize, Clock>(clock)(CLOCK_MONOTONIC, place),
        }
    }
    time[0] * 1_000_000_000 + time[1]
}

fn pid() -> usize {
    // SAFETY: takes no arguments.
    unsafe { syscall(number::GETPID, [0; 5], 0) as usize }
}
