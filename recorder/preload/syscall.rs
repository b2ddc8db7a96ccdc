//! Raw system calls: libc's wrappers touch `errno`, and the build may have replaced them.

use core::arch::asm;
use core::ffi::c_int;

#[cfg(target_arch = "x86_64")]
pub mod number {
    pub const CLOSE: usize = 3;
    pub const MMAP: usize = 9;
    pub const MADVISE: usize = 28;
    pub const GETPID: usize = 39;
    pub const GETCWD: usize = 79;
    pub const CLOCK_GETTIME: usize = 228;
    pub const OPENAT: usize = 257;
    pub const READLINKAT: usize = 267;
    pub const STATX: usize = 332;
    pub const OPENAT2: usize = 437;
}

#[cfg(target_arch = "aarch64")]
pub mod number {
    pub const GETCWD: usize = 17;
    pub const OPENAT: usize = 56;
    pub const CLOSE: usize = 57;
    pub const READLINKAT: usize = 78;
    pub const CLOCK_GETTIME: usize = 113;
    pub const GETPID: usize = 172;
    pub const MMAP: usize = 222;
    pub const MADVISE: usize = 233;
    pub const STATX: usize = 291;
    pub const OPENAT2: usize = 437;
}

pub const O_DIRECTORY: c_int = if cfg!(target_arch = "aarch64") { 0o40000 } else { 0o200000 };

/// Returns the result or a negated error number.
///
/// The sixth argument travels inverted and its register is cleared after the call. A cookie left
/// anywhere could otherwise let one of libc's own opens past the filter.
///
/// # Safety
/// The arguments must be valid for the call.
#[inline(always)]
pub unsafe fn syscall(number: usize, args: [usize; 5], sixth: u64) -> isize {
    let result: isize;
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the kernel's calling convention; the caller vouches for the arguments.
    unsafe {
        asm!(
            "not r9", "syscall", "xor r9d, r9d",
            inlateout("rax") number => result,
            in("rdi") args[0], in("rsi") args[1], in("rdx") args[2],
            in("r10") args[3], in("r8") args[4], inout("r9") !sixth => _,
            out("rcx") _, out("r11") _, options(nostack),
        );
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the kernel's calling convention; the caller vouches for the arguments.
    unsafe {
        asm!(
            "mvn x5, x5", "svc 0", "mov x5, xzr",
            in("x8") number, inlateout("x0") args[0] => result,
            in("x1") args[1], in("x2") args[2], in("x3") args[3], in("x4") args[4],
            inout("x5") !sixth => _, options(nostack),
        );
    }
    result
}
