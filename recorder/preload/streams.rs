//! `fopen` and `opendir`, whose opens libc makes out of our sight. Linkers, archivers and make read
//! through them. We open the file, and libc wraps the descriptor.

use crate::syscall::{O_DIRECTORY, number, syscall};
use crate::{AT_FDCWD, FDOPEN, FDOPENDIR, FOPEN, FOPEN64, OPENDIR, log, next_function, with_errno};
use core::ffi::{c_char, c_int, c_void};
use core::mem::transmute;
use core::ptr;

const O_NONBLOCK: c_int = 0o4000;
const O_CLOEXEC: c_int = 0o2000000;

type Stream = *mut c_void;
type Fopen = unsafe extern "C" fn(*const c_char, *const c_char) -> Stream;
type Fdopen = unsafe extern "C" fn(c_int, *const c_char) -> Stream;
type Opendir = unsafe extern "C" fn(*const c_char) -> Stream;
type Fdopendir = unsafe extern "C" fn(c_int) -> Stream;

/// # Safety
/// As for libc's function of this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fopen(path: *const c_char, mode: *const c_char) -> Stream {
    // SAFETY: the caller's own arguments.
    unsafe { open_stream(FOPEN, path, mode) }
}

/// # Safety
/// As for libc's function of this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fopen64(path: *const c_char, mode: *const c_char) -> Stream {
    // SAFETY: the caller's own arguments.
    unsafe { open_stream(FOPEN64, path, mode) }
}

unsafe fn open_stream(which: usize, path: *const c_char, mode: *const c_char) -> Stream {
    // SAFETY: each function has the type that its name promises, and `mode` is a C string.
    unsafe {
        let opened = flags_of_plain_read(mode).and_then(|flags| log::open(AT_FDCWD, path, flags));
        match opened {
            Some(result) => wrap(result, |file| {
                transmute::<usize, Fdopen>(next_function(FDOPEN))(file, c"r".as_ptr())
            }),
            None => transmute::<usize, Fopen>(next_function(which))(path, mode),
        }
    }
}

/// Nothing for a mode that writes, or that asks for more than a descriptor can carry.
unsafe fn flags_of_plain_read(mode: *const c_char) -> Option<c_int> {
    // SAFETY: `mode` is a C string, and is not read past its end.
    let letter = |at: usize| unsafe { mode.cast::<u8>().add(at).read_volatile() };
    if letter(0) != b'r' {
        return None;
    }
    let mut flags = 0;
    for at in 1..4 {
        match letter(at) {
            0 => return Some(flags),
            b'e' => flags |= O_CLOEXEC,
            b'b' | b't' => {}
            _ => break,
        }
    }
    None
}

/// # Safety
/// As for libc's function of this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn opendir(path: *const c_char) -> Stream {
    let flags = O_DIRECTORY | O_NONBLOCK | O_CLOEXEC;
    // SAFETY: each function has the type that its name promises.
    unsafe {
        match log::open_without_cancelling(AT_FDCWD, path, flags) {
            Some(result) => {
                wrap(result, |file| transmute::<usize, Fdopendir>(next_function(FDOPENDIR))(file))
            }
            None => transmute::<usize, Opendir>(next_function(OPENDIR))(path),
        }
    }
}

fn wrap(result: isize, to_stream: impl FnOnce(c_int) -> Stream) -> Stream {
    let file = with_errno(result);
    if file < 0 {
        return ptr::null_mut();
    }
    let stream = to_stream(file);
    if stream.is_null() {
        // SAFETY: the descriptor is ours, and nobody else has seen it.
        unsafe { syscall(number::CLOSE, [file as usize, 0, 0, 0, 0], 0) };
    }
    stream
}
