//! Why the build cannot be traced, and what to do about it.

use crate::record::procfs::Text;
use nix::errno::Errno;
use nix::unistd::Pid;
use std::{ffi::OsString, fs};

/// Names the process that already traces `pid`: a process can have only one tracer.
pub fn other_tracer(pid: Pid) -> Option<String> {
    let tracer = Text::read(pid, "status").ok()?.number("TracerPid").filter(|&pid| pid != 0)?;
    let name = Text::read(Pid::from_raw(tracer), "comm").ok();
    let name = match name.as_ref().map(|name| name.as_str().trim()) {
        Some(name) if name.as_bytes() == crate::record::tracer::TITLE.to_bytes() => {
            "an outer buildprof"
        }
        name => name.unwrap_or("another tracer"),
    };
    Some(format!("{} (pid {tracer})", name.escape_debug()))
}

pub fn explain_nesting(holder: &str, command: &[OsString]) -> String {
    format!(
        "warning: {holder} already traces this process, so {} runs without a recording of its \
         own. To get one, run this buildprof outside the other tracer.",
        command[0].display()
    )
}

pub fn explain(error: Errno) -> String {
    let scope = fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    let yama = match scope.trim() {
        "2" => " It is 2 here, which needs root.",
        "3" => " It is 3 here, which lasts until a reboot.",
        _ => "",
    };
    format!(
        "cannot trace the build, so it was not started: ptrace was refused ({}).\n  \
         Docker: run the container with --cap-add SYS_PTRACE, and a seccomp profile that allows ptrace.\n  \
         Yama: run `sudo sysctl kernel.yama.ptrace_scope=1`.{yama}\n  \
         gVisor: it lacks the ptrace features needed; use a runtime with a Linux kernel, such as runc.",
        error.desc()
    )
}
