//! What the build has done to the file systems, as far as it matters to us.
//!
//! If the build serves a file system itself, a look at a file can wait for a thread that waits for
//! us. From then on the stop loop leaves every such look to an errand, which costs more.

use super::tasks::Image;
use crate::record::log::log;
use crate::record::{memory, procfs};
use nix::unistd::Pid;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The kinds that no program serves. An overlay adds nothing to those that it is made of.
const SERVED_BY_KERNEL: &[&str] = &[
    "",
    "none",
    "bind",
    "tmpfs",
    "ramfs",
    "proc",
    "sysfs",
    "devpts",
    "devtmpfs",
    "mqueue",
    "cgroup",
    "cgroup2",
    "binfmt_misc",
    "overlay",
];
/// Whoever opens one of these can make others wait. A helper outside the build may do the mounting.
const DEVICES_OF_SERVERS: [&[u8]; 5] =
    [b"/dev/fuse", b"/dev/cuse", b"/dev/userfaultfd", b"/dev/nbd", b"/dev/ublk"];

pub struct Mounts {
    namespace: Option<Vec<u8>>,
    /// Until the build mounts something, a namespace of its own is a mere copy of ours.
    are_changed: bool,
    /// The scribe looks at files too.
    may_wait_for_build: Arc<AtomicBool>,
}

impl Mounts {
    /// Without the filter we would not see a file system start.
    pub fn own(filtered: bool) -> Self {
        let namespace = procfs::link(Pid::this(), "ns/mnt").ok();
        Self {
            namespace,
            are_changed: !filtered,
            may_wait_for_build: Arc::new(AtomicBool::new(!filtered)),
        }
    }

    /// For processes that have run unwatched.
    pub fn unknown() -> Self {
        Self { are_changed: true, ..Self::own(true) }
    }

    pub fn are_changed(&self) -> bool {
        self.are_changed
    }

    /// Whether paths mean to an unconfined thread what they mean to us.
    pub fn look_the_same_to(&self, tid: Pid, image: &mut Image) -> bool {
        !self.are_changed || *image.shares_mounts.get_or_insert_with(|| self.are_shared_by(tid))
    }

    pub fn are_shared_by(&self, tid: Pid) -> bool {
        self.namespace.is_some() && procfs::link(tid, "ns/mnt").ok() == self.namespace
    }

    pub fn may_wait_for_build(&self) -> bool {
        self.may_wait_for_build.load(Ordering::Relaxed)
    }

    /// The same, for another thread.
    pub fn danger(&self) -> Arc<AtomicBool> {
        self.may_wait_for_build.clone()
    }

    /// For any change. `kind` is the address of a new file system's name, or 0.
    pub fn on_mount(&mut self, tid: Pid, kind: u64) {
        self.are_changed = true;
        if self.may_wait_for_build() || kind == 0 {
            return;
        }
        let kind = memory::read_path(tid, kind);
        if !SERVED_BY_KERNEL.iter().any(|known| Some(known.as_bytes()) == kind.as_deref()) {
            self.on_server(tid);
        }
    }

    pub fn on_write(&mut self, tid: Pid, path: &[u8]) {
        if DEVICES_OF_SERVERS.iter().any(|device| path.starts_with(device)) {
            self.on_server(tid);
        }
    }

    pub fn on_server(&mut self, tid: Pid) {
        log!("{tid}: may serve files to the build");
        self.may_wait_for_build.store(true, Ordering::Relaxed);
    }
}
