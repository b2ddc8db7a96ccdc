//! The fast path: a library that makes a program's read-only opens itself and logs them to shared
//! memory, sparing each one two stops. Whatever it leaves alone reaches the seccomp backstop.
//!
//! It runs inside other people's programs, in signal handlers and `vfork` children too, so its own
//! code never allocates, waits or panics.
#![no_std]
#![warn(clippy::undocumented_unsafe_blocks)]

mod layout;
mod log;
mod names;
mod start;
mod streams;
mod symbols;
mod syscall;

use core::ffi::{CStr, c_char, c_int, c_uint};
use core::mem::transmute;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use syscall::{number, syscall};

const AT_FDCWD: c_int = -100;

#[link(name = "c")]
unsafe extern "C" {
    safe fn __errno_location() -> *mut c_int;
}

/// The functions that we take over or call, and the definition that each has without us.
const NAMES: [&CStr; 13] = [
    c"open",
    c"open64",
    c"__open_2",
    c"__open64_2",
    c"openat",
    c"openat64",
    c"__openat_2",
    c"__openat64_2",
    c"fopen",
    c"fopen64",
    c"opendir",
    c"fdopen",
    c"fdopendir",
];
static NEXT: [AtomicUsize; NAMES.len()] = [const { AtomicUsize::new(0) }; NAMES.len()];
/// Places in those two.
const FIRST_WITH_FOLDER: usize = 4;
const FOPEN: usize = 8;
const FOPEN64: usize = 9;
const OPENDIR: usize = 10;
const FDOPEN: usize = 11;
const FDOPENDIR: usize = 12;

type Open = unsafe extern "C" fn(*const c_char, c_int, ...) -> c_int;
type OpenAt = unsafe extern "C" fn(c_int, *const c_char, c_int, ...) -> c_int;

/// # Safety
/// As for `openat`.
#[inline(always)]
unsafe fn open_as<const WHICH: usize>(
    folder: c_int,
    path: *const c_char,
    flags: c_int,
    mode: c_uint,
) -> c_int {
    if let Some(result) = log::open(folder, path, flags) {
        return with_errno(result);
    }
    // SAFETY: `next` is the function of the same name, and gets our caller's arguments.
    unsafe {
        match NEXT[WHICH].load(Relaxed) {
            0 => {
                let args = [folder as usize, path as usize, flags as usize, mode as usize, 0];
                with_errno(syscall(number::OPENAT, args, 0))
            }
            next if WHICH < FIRST_WITH_FOLDER => transmute::<usize, Open>(next)(path, flags, mode),
            next => transmute::<usize, OpenAt>(next)(folder, path, flags, mode),
        }
    }
}

/// For a function that no system call can stand in for.
fn next_function(which: usize) -> usize {
    let known = || NEXT.get(which).map_or(0, |next| next.load(Relaxed));
    if known() == 0 {
        // SAFETY: only another library's constructor can get here before ours has run.
        unsafe { start::find_next_functions() };
    }
    known()
}

fn with_errno(result: isize) -> c_int {
    if result >= 0 {
        return result as c_int;
    }
    // SAFETY: libc returns this thread's `errno`.
    unsafe { *__errno_location() = -result as c_int };
    -1
}

// `mode` is variadic or absent in C. On our architectures it arrives in the same register anyway.
macro_rules! take_over {
    ($($which:literal $name:ident($($folder:ident)?) in $at:expr;)*) => {$(
        /// # Safety
        /// As for libc's function of this name.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            $($folder: c_int,)? path: *const c_char, flags: c_int, mode: c_uint,
        ) -> c_int {
            // SAFETY: the caller's own arguments.
            unsafe { open_as::<$which>($at, path, flags, mode) }
        }
    )*};
}

take_over! {
    0 open() in AT_FDCWD;
    1 open64() in AT_FDCWD;
    2 __open_2() in AT_FDCWD;
    3 __open64_2() in AT_FDCWD;
    4 openat(folder) in folder;
    5 openat64(folder) in folder;
    6 __openat_2(folder) in folder;
    7 __openat64_2(folder) in folder;
}

/// Linking fails if any path can reach this, since nothing defines the function that it calls.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn the_preloaded_library_must_not_panic() -> !;
    }
    the_preloaded_library_must_not_panic()
}
