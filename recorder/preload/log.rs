//! Opens a file for reading and appends its resolved path to the ring.

use crate::AT_FDCWD;
use crate::layout::{
    DATA_BYTES, LOGGED_COOKIE, MAX_PATH_BYTES, RECORD_HEADER_BYTES, REPORT_COOKIE, Ring,
};
use crate::syscall::{number, syscall};
use core::ffi::{c_char, c_int};
use core::mem::transmute;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicUsize};
use core::{ptr, slice};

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
    path: [AtomicU8; MAX_PATH_BYTES],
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
    // SAFETY: `enable` stored that variable's address.
    let single_threaded = unsafe { state.single_threaded.load(Relaxed).as_ref()? };
    // Only libc's `open` can be cancelled while it waits.
    if single_threaded.load(Relaxed) == 0 && may_block(folder, path) {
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
    let resolved = direct.and_then(|_| unsafe { as_resolved(path) });
    if !log(state, ring, file as usize, resolved) {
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

/// A path without links is already the kernel's name if it is absolute and has nothing to tidy.
///
/// # Safety
/// `path` is a C string that outlives the result.
unsafe fn as_resolved<'a>(path: *const c_char) -> Option<&'a [u8]> {
    // SAFETY: the caller's promise.
    let path = unsafe {
        // Volatile, or this becomes a call to `strlen`, which the build may have replaced.
        let length = (0..MAX_PATH_BYTES).find(|&at| path.add(at).read_volatile() == 0)?;
        slice::from_raw_parts(path.cast::<u8>(), length)
    };
    let mut names = path.strip_prefix(b"/")?.split(|&byte| byte == b'/');
    names.all(|name| !matches!(name, [] | [b'.'] | [b'.', b'.'])).then_some(path)
}

fn log(state: &State, ring: &Ring, file: usize, resolved: Option<&[u8]>) -> bool {
    if pid() != state.owner_pid.load(Relaxed) || state.busy.swap(true, Acquire) {
        return false;
    }
    let time_ns = now_ns(state);
    let logged = match resolved {
        Some(path) => append(ring, time_ns, path.iter().copied()),
        None => resolve(file, &state.path)
            .is_some_and(|path| append(ring, time_ns, path.iter().map(|byte| byte.load(Relaxed)))),
    };
    state.busy.store(false, Release);
    logged
}

fn append(ring: &Ring, time_ns: u64, path: impl ExactSizeIterator<Item = u8>) -> bool {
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
    path.for_each(put);
    ring.head.store(head, Release);
    true
}

/// Asks now, because links and folders may be gone by the time that the tracer looks.
fn resolve(file: usize, buffer: &[AtomicU8; MAX_PATH_BYTES]) -> Option<&[AtomicU8]> {
    const FOLDER: &[u8] = b"/proc/thread-self/fd/";
    let mut link = *b"/proc/thread-self/fd/\0\0\0\0\0\0\0\0\0\0\0";
    let digits = file.checked_ilog10().unwrap_or(0) as usize + 1;
    let mut rest = file;
    for digit in link.get_mut(FOLDER.len()..FOLDER.len() + digits)?.iter_mut().rev() {
        *digit = b'0' + (rest % 10) as u8;
        rest /= 10;
    }
    let args =
        [AT_FDCWD as usize, link.as_ptr() as usize, buffer.as_ptr() as usize, buffer.len(), 0];
    // SAFETY: `link` ends in a zero, and the buffer is as long as we say.
    let length = unsafe { syscall(number::READLINKAT, args, 0) };
    buffer.get(..usize::try_from(length).ok()?)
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
