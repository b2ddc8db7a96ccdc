//! A recording that is still being written, of which only the processes are kept.

use super::{IMPORTER, add, rules};
use crate::import::ImportError;
use crate::import::limits::{check_size, check_time};
use crate::import::seen::Seen;
use crate::model::{Build, ProcessId};
use buildprof_proto::{Follower, Record};

#[derive(Clone, Copy)]
pub(crate) enum Event {
    Started(ProcessId),
    /// It began another program.
    Ran(ProcessId),
    Ended(ProcessId),
}

#[derive(Default)]
pub(crate) struct Growing {
    pub build: Build,
    follower: Follower,
    seen: Seen,
}

impl Growing {
    pub fn extend(
        &mut self,
        bytes: &[u8],
        notify: &mut dyn FnMut(&Build, Event),
    ) -> Result<(), ImportError> {
        let Self { build, follower, seen } = self;
        (build.meta.format, build.meta.real_processes) = (IMPORTER.format, true);
        follower.extend(bytes, &mut |time, record, _| {
            build.meta.end = build.meta.end.max(check_time(time)?);
            let event = match &record {
                Record::Header(_) => None,
                Record::Start(start) => Some(Event::Started(ProcessId(start.process))),
                Record::Exec(exec) => Some(Event::Ran(ProcessId(exec.process))),
                Record::Exit(exit) => Some(Event::Ended(ProcessId(exit.process))),
                _ => return Ok(()),
            };
            add(build, seen, &mut rules::Parts::default(), time, record)?;
            event.into_iter().for_each(|event| notify(build, event));
            check_size(build)
        })
    }
}
