//! The constructor: hides how we were loaded, finds libc's functions and maps the ring.

use crate::layout::{LOGGED_COOKIE, RING_BYTES, RING_VARIABLE};
use crate::log::{self, Libc, State};
use crate::symbols::{Library, libraries};
use crate::syscall::{number, syscall};
use crate::{AT_FDCWD, NAMES, NEXT};
use core::ffi::{CStr, c_int};
use core::ptr;
use core::sync::atomic::Ordering::Relaxed;

/// In the vDSO, where it needs no system call and faketime cannot wrap it.
const KERNEL_CLOCK: &CStr =
    if cfg!(target_arch = "aarch64") { c"__kernel_clock_gettime" } else { c"__vdso_clock_gettime" };
const AT_IGNORE: usize = 1;
const O_RDWR_CLOEXEC: usize = 0o2000002;
const READ_WRITE: usize = 3;
const MAP_SHARED: usize = 1;
const MAP_PRIVATE_ANONYMOUS: usize = 0x22;
const MADV_DONTFORK: usize = 10;
const MADV_WIPEONFORK: usize = 18;

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: unsafe extern "C" fn(c_int, *const *const u8, *mut *const u8) = start;

unsafe extern "C" fn start(_: c_int, _: *const *const u8, environment: *mut *const u8) {
    // SAFETY: the loader passes the process's environment, and no other thread exists yet.
    unsafe {
        let setting = take_setting(environment);
        // A library that wraps `open` and comes after us must still see every call.
        if let Some(libc) = find_next_functions()
            && let Some(setting) = setting
            && let Some(libc) = find_in_libc(libc)
        {
            map_ring(setting, libc);
        }
    }
}

/// Fills `NEXT`. Gives libc, if all of those functions are its own.
pub unsafe fn find_next_functions() -> Option<&'static Library> {
    let in_libc = crate::__errno_location as *const () as usize;
    let mut libc = None;
    let mut is_wrapped = false;
    // SAFETY: called by the constructor.
    for library in unsafe { libraries() }.skip_while(|library| !library.is_ours()).skip(1) {
        let is_libc = library.holds_code_at(in_libc);
        for (name, next) in NAMES.iter().zip(&NEXT) {
            let Some(address) = library.find(name) else { continue };
            is_wrapped |= !is_libc;
            if next.load(Relaxed) == 0 {
                next.store(address, Relaxed);
            }
        }
        if is_libc {
            libc = Some(library);
            break;
        }
    }
    libc.filter(|_| !is_wrapped)
}

unsafe fn find_in_libc(libc: &Library) -> Option<Libc> {
    // A program that uses this variable holds the copy that counts.
    // SAFETY: called by the constructor.
    let single_threaded =
        unsafe { libraries() }.find_map(|library| library.find(c"__libc_single_threaded"))?;
    // SAFETY: likewise.
    let kernel_clock = unsafe { libraries() }.find_map(|library| library.find(KERNEL_CLOCK));
    Some(Libc { single_threaded, test_cancel: libc.find(c"pthread_testcancel")?, kernel_clock })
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

unsafe fn map_ring(mut setting: *const u8, libc: Libc) {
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
            log::enable(&*(state as *const State), ring, libc);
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
