//! The constructor: hides how we were loaded, finds libc's functions and maps the ring.

use crate::layout::{LOGGED_COOKIE, RING_BYTES, RING_VARIABLE};
use crate::log::{self, State};
use crate::syscall::{number, syscall};
use crate::{AT_FDCWD, NAMES, NEXT};
use core::ffi::{c_char, c_int};
use core::ops::Range;
use core::ptr;
use core::sync::atomic::Ordering::Relaxed;

const RTLD_DEFAULT: isize = 0;
const RTLD_NEXT: isize = -1;
const AT_IGNORE: usize = 1;
const O_RDWR_CLOEXEC: usize = 0o2000002;
const READ_WRITE: usize = 3;
const MAP_SHARED: usize = 1;
const MAP_PRIVATE_ANONYMOUS: usize = 0x22;
const MADV_DONTFORK: usize = 10;
const MADV_WIPEONFORK: usize = 18;

/// The heads of `struct link_map` and `struct r_debug` in `<link.h>`.
#[repr(C)]
struct LinkMap {
    base: usize,
    name: *const c_char,
    dynamic_section: usize,
    next: *const LinkMap,
}

#[repr(C)]
struct LoaderState {
    version: c_int,
    first: *const LinkMap,
}

#[link(name = "dl")]
unsafe extern "C" {
    static _r_debug: LoaderState;
    fn dlsym(handle: isize, name: *const c_char) -> usize;
}

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: unsafe extern "C" fn(c_int, *const *const u8, *mut *const u8) = start;

unsafe extern "C" fn start(_: c_int, _: *const *const u8, environment: *mut *const u8) {
    let libc = libc_code();
    let mut next_is_libc = true;
    for (name, next) in NAMES.iter().zip(&NEXT) {
        // SAFETY: the name is a C string.
        let address = unsafe { dlsym(RTLD_NEXT, name.as_ptr()) };
        next.store(address, Relaxed);
        next_is_libc &= libc.contains(&address);
    }
    // SAFETY: the loader passes the process's environment, and no other thread exists yet.
    unsafe {
        // A library that wraps `open` and comes after us must still see every call.
        if let Some(setting) = take_setting(environment)
            && next_is_libc
        {
            map_ring(setting);
        }
    }
}

/// A library's code lies between its base and its dynamic section.
fn libc_code() -> Range<usize> {
    let within = crate::__errno_location as *const () as usize;
    // SAFETY: the loader has finished its list, and nothing changes it during constructors.
    unsafe {
        let mut link = _r_debug.first;
        while let Some(library) = link.as_ref() {
            if library.base != 0 && (library.base..library.dynamic_section).contains(&within) {
                return library.base..library.dynamic_section;
            }
            link = library.next;
        }
    }
    0..0
}

/// Removes the two variables that the tracer appended, and returns the ring's setting.
unsafe fn take_setting(environment: *mut *const u8) -> Option<*const u8> {
    // SAFETY: a null-terminated array of C strings, none of which is read past its first mismatch.
    unsafe {
        let mut count = 0usize;
        while !(*environment.add(count)).is_null() {
            count += 1;
        }
        let ours = environment.add(count.checked_sub(2)?);
        let variable = *ours.add(1);
        if !RING_VARIABLE.iter().enumerate().all(|(at, &byte)| *variable.add(at) == byte) {
            return None;
        }
        // Go and others find the auxiliary vector by walking past the environment's end. The
        // two freed words become an entry of it that means nothing.
        *ours = ptr::null();
        *ours.add(1) = ptr::without_provenance(AT_IGNORE);
        Some(variable.add(RING_VARIABLE.len()))
    }
}

unsafe fn map_ring(mut setting: *const u8) {
    // SAFETY: the tracer wrote `setting` as digits, a colon and a path; the mappings are new.
    unsafe {
        let mut ring_number = 0;
        while (*setting).is_ascii_digit() {
            ring_number = ring_number * 10 + u64::from(*setting - b'0');
            setting = setting.add(1);
        }
        let args = [AT_FDCWD as usize, setting.add(1) as usize, O_RDWR_CLOEXEC, 0, 0];
        let file = syscall(number::OPENAT, args, LOGGED_COOKIE);
        if file < 0 {
            return;
        }
        let offset = ring_number * RING_BYTES as u64;
        let ring = map(RING_BYTES, MAP_SHARED, file, offset, MADV_DONTFORK);
        syscall(number::CLOSE, [file as usize, 0, 0, 0, 0], 0);
        let state = map(size_of::<State>(), MAP_PRIVATE_ANONYMOUS, -1, 0, MADV_WIPEONFORK);
        if let (Some(ring), Some(state)) = (ring, state) {
            let single_threaded = dlsym(RTLD_DEFAULT, c"__libc_single_threaded".as_ptr());
            log::enable(&*(state as *const State), ring, single_threaded);
        }
    }
}

fn map(bytes: usize, flags: usize, file: isize, offset: u64, advice: usize) -> Option<usize> {
    // SAFETY: the kernel picks an unused address, and the advice concerns only that mapping.
    unsafe {
        let address = syscall(number::MMAP, [0, bytes, READ_WRITE, flags, file as usize], offset);
        let address = usize::try_from(address).ok()?;
        (syscall(number::MADVISE, [address, bytes, advice, 0, 0], 0) == 0).then_some(address)
    }
}
