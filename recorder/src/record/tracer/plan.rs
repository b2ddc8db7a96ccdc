//! What a session starts from: our own build, or the daemons that it left.

use super::compilers::Compilers;
use super::daemons::Guest;
use super::mounts::Mounts;
use super::stamps::Looker;
use super::streams::Streams;
use crate::record::clock::Clock;
use crate::record::control::Wishes;
use crate::record::key::Key;
use crate::record::output::Output;
use crate::record::{Settings, limits};
use buildprof_proto::Limits;
use nix::unistd::Pid;

pub struct Plan {
    pub root: Pid,
    pub filtered: bool,
    pub wishes: Wishes,
    pub clock: Clock,
    pub looker: Looker,
    pub limits: Limits,
    pub mounts: Mounts,
    pub streams: Streams,
    pub compilers: Option<Compilers>,
    pub guest: Option<Guest>,
}

impl Plan {
    /// We stand in for the root, and so the session has no end of its own.
    pub fn for_daemons(wishes: Wishes, key: Option<Key>) -> Self {
        let clock = Clock::starting_now();
        Self {
            root: Pid::this(),
            filtered: true,
            wishes,
            clock,
            looker: Looker { key, start_unix_ns: clock.zero_unix_ns },
            limits: limits::of(Pid::this()),
            mounts: Mounts::unknown(),
            streams: Streams::given_to(Pid::this()),
            compilers: None,
            guest: None,
        }
    }

    pub fn for_build(
        root: Pid,
        filtered: bool,
        settings: &Settings,
        output: &Output,
        key: Option<Key>,
        limits: Limits,
    ) -> Self {
        let wishes =
            Wishes { fast_path: settings.fast_path, declared_order: settings.declared_order };
        let clock = Clock::starting_now();
        Self {
            root,
            filtered,
            wishes,
            clock,
            looker: Looker { key, start_unix_ns: clock.zero_unix_ns },
            limits,
            mounts: Mounts::own(filtered),
            streams: Streams::given_to(Pid::parent()),
            compilers: settings.compiler_traces.then(|| Compilers::new(&output.folder, filtered)),
            guest: Some(Guest::new(wishes)),
        }
    }
}
