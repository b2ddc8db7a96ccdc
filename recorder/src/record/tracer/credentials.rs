//! Whether a process may open what the tracer may.

use crate::record::procfs::{self, Text};
use nix::unistd::Pid;

#[derive(PartialEq)]
pub struct Credentials {
    ids_and_capabilities: [Option<String>; 3],
    user_namespace: Option<Vec<u8>>,
    /// SELinux's or AppArmor's.
    security_label: Option<String>,
}

impl Credentials {
    pub fn own() -> Self {
        Self::of(Pid::this())
    }

    pub fn are_shared_by(&self, tid: Pid) -> bool {
        self.ids_and_capabilities[0].is_some() && *self == Self::of(tid)
    }

    fn of(tid: Pid) -> Self {
        let status = Text::read(tid, "status").ok();
        let line = |name| Some(status.as_ref()?.line(name)?.to_owned());
        Self {
            ids_and_capabilities: ["Uid", "Gid", "CapEff"].map(line),
            user_namespace: procfs::link(tid, "ns/user").ok(),
            security_label: Text::read(tid, "attr/current").ok().map(|label| label.as_str().into()),
        }
    }
}
