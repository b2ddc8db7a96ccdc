//! Stays awake between stops that come close together, on a core that nothing else wants.
//!
//! Most of what a stop costs a build with an idle core is the time that this core takes to wake.

use crate::record::clock::monotonic_ns;
use crate::record::{budget, limits};
use buildprof_proto::Limits;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::{mem, thread};

/// Long enough for an exec, or a short program's whole run.
const LONGEST_POLL_NS: u64 = 1_000_000;
const STOPS_BETWEEN_LOOKS: u32 = 5;
/// While no look has found a core to spare, each takes time from the build.
const STOPS_BETWEEN_CROWDED_LOOKS: u32 = 15;
/// A busy build has a core to spare for moments too, so one look proves nothing. We poll while at
/// most this many of the last eight have found none.
const MOST_CROWDED_LOOKS: u32 = 3;
/// A build starts as one process, so we poll from its first stop, until a look finds no core.
const LOOKS_AT_START: u8 = (1 << MOST_CROWDED_LOOKS) - 1;

pub struct Poller {
    load: File,
    processors: u32,
    stops: u32,
    has_new_stop: bool,
    /// A bit for each of the last looks, set if there was no core to spare.
    crowded_looks: u8,
    pub spent_ns: u64,
}

impl Poller {
    /// Nothing where CPU time is rationed, since an idle core's time is then not free.
    pub fn new(limits: &Limits) -> Option<Self> {
        let processors = limits::count_processors(limits);
        let has_quota = limits.quota_cores.is_some_and(|cores| cores < processors);
        if processors < 2 || has_quota || budget::recording_cpu_ns().is_some() {
            return None;
        }
        Some(Self::watching(File::open("/proc/loadavg").ok()?, processors))
    }

    fn watching(load: File, processors: u32) -> Self {
        let crowded_looks = LOOKS_AT_START;
        Self { load, processors, stops: 0, has_new_stop: false, crowded_looks, spent_ns: 0 }
    }

    /// The count of runnable threads is truest now, before the stopped one is on its way to a core.
    pub fn before_resume(&mut self) {
        self.stops = self.stops.wrapping_add(1);
        self.has_new_stop = true;
        let is_crowded = self.crowded_looks == u8::MAX;
        let period = if is_crowded { STOPS_BETWEEN_CROWDED_LOOKS } else { STOPS_BETWEEN_LOOKS };
        if self.stops.is_multiple_of(period) {
            // The whole machine's threads against our processors alone, which errs toward sleep.
            let has_room = self.runnable_threads().is_some_and(|count| count < self.processors);
            self.crowded_looks = self.crowded_looks << 1 | u8::from(!has_room);
        }
    }

    pub fn has_core_to_spare(&self) -> bool {
        self.crowded_looks.count_ones() <= MOST_CROWDED_LOOKS
    }

    /// Asks again and again, until there is an answer or a reason to sleep.
    pub fn poll<T>(&mut self, ask: impl Fn() -> Option<T>) -> Option<T> {
        // Without one it was a tick that woke us, and the spare core may long have been taken.
        let follows_stop = mem::take(&mut self.has_new_stop);
        if !follows_stop || !self.has_core_to_spare() {
            return None;
        }
        let start_ns = monotonic_ns();
        let mut polled_ns = 0;
        let mut answer = ask();
        while answer.is_none() && polled_ns < LONGEST_POLL_NS {
            // The thread that we resumed may have been queued behind us.
            thread::yield_now();
            answer = ask();
            polled_ns = monotonic_ns() - start_ns;
        }
        self.spent_ns += polled_ns;
        answer
    }

    /// The fourth field is `RUNNABLE/ALL`, and counts us.
    fn runnable_threads(&self) -> Option<u32> {
        let mut line = [0; 96];
        let length = self.load.read_at(&mut line, 0).ok()?;
        let counts = str::from_utf8(&line[..length]).ok()?.split(' ').nth(3)?;
        counts.split_once('/')?.0.parse().ok().filter(|&threads| threads > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn two_cores_with(runnable_threads: u32) -> Poller {
        let load = tempfile::tempfile().unwrap();
        let line = format!("0.50 0.40 0.30 {runnable_threads}/90 4242\n");
        load.write_all_at(line.as_bytes(), 0).unwrap();
        Poller::watching(load, 2)
    }

    fn polls(poller: &mut Poller) -> bool {
        poller.poll(|| Some(())).is_some()
    }

    #[test]
    fn a_stop_is_followed_by_one_poll_and_a_tick_by_none() {
        let mut poller = two_cores_with(1);
        for _ in 0..50 {
            poller.before_resume();
            assert!(polls(&mut poller));
            assert!(!polls(&mut poller));
        }
    }

    #[test]
    fn on_a_busy_machine_polling_ends_at_the_first_look() {
        let mut poller = two_cores_with(2);
        for stop in 1..50 {
            poller.before_resume();
            assert_eq!(polls(&mut poller), stop < STOPS_BETWEEN_LOOKS);
        }
    }
}
