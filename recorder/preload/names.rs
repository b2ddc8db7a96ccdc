//! Finds the kernel's name for a file that has just been opened. It has to be now, because links
//! and folders may be gone by the time that the tracer looks.

use crate::AT_FDCWD;
use crate::layout::MAX_PATH_BYTES;
use crate::syscall::{number, syscall};
use core::ffi::c_char;
use core::slice;
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub type Buffer = [AtomicU8; MAX_PATH_BYTES];

/// For a path that led through no symbolic link, and so means what it says. That is several times
/// quicker than [`of_descriptor`]. A relative one needs `is_in_cwd`.
///
/// # Safety
/// `path` is a C string.
pub unsafe fn of_path(
    path: *const c_char,
    is_in_cwd: bool,
    buffer: &Buffer,
) -> Option<&[AtomicU8]> {
    // SAFETY: the caller's promise.
    let path = unsafe {
        // Volatile, or this becomes a call to `strlen`, which the build may have replaced.
        let length = (0..MAX_PATH_BYTES).find(|&at| path.add(at).read_volatile() == 0)?;
        slice::from_raw_parts(path.cast::<u8>(), length)
    };
    let mut length = match path {
        [b'/', ..] => 0,
        _ if is_in_cwd => put_cwd(buffer)?,
        _ => return None,
    };
    for name in path.split(|&byte| byte == b'/') {
        match name {
            [] | [b'.'] => {}
            [b'.', b'.'] => {
                length = buffer.get(..length)?.iter().rposition(is_slash).unwrap_or(0);
            }
            _ => {
                let (slash, room) = buffer.get(length..=length + name.len())?.split_first()?;
                slash.store(b'/', Relaxed);
                for (place, &byte) in room.iter().zip(name) {
                    place.store(byte, Relaxed);
                }
                length += 1 + name.len();
            }
        }
    }
    buffer.get(..length).filter(|name| !name.is_empty())
}

/// Returns its length without a closing slash, which only the root has.
fn put_cwd(buffer: &Buffer) -> Option<usize> {
    // SAFETY: the buffer is as long as we say.
    let with_zero =
        unsafe { syscall(number::GETCWD, [buffer.as_ptr() as usize, buffer.len(), 0, 0, 0], 0) };
    match buffer.get(..usize::try_from(with_zero).ok()?)? {
        [_root, _zero] => Some(0),
        // One outside the process's root begins with a remark.
        [first, rest @ ..] if is_slash(first) => Some(rest.len()),
        _ => None,
    }
}

fn is_slash(byte: &AtomicU8) -> bool {
    byte.load(Relaxed) == b'/'
}

pub fn of_descriptor(file: usize, buffer: &Buffer) -> Option<&[AtomicU8]> {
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
