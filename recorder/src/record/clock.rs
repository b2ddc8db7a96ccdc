//! The recording's clock.

use nix::time::{ClockId, clock_gettime};
use std::time::Duration;

#[derive(Clone, Copy)]
pub struct Clock {
    zero_monotonic_ns: u64,
    pub zero_unix_ns: u64,
}

impl Clock {
    pub fn starting_now() -> Self {
        Self {
            zero_monotonic_ns: read_ns(ClockId::CLOCK_MONOTONIC).unwrap_or(0),
            zero_unix_ns: read_ns(ClockId::CLOCK_REALTIME).unwrap_or(0),
        }
    }

    pub fn now_ns(self) -> u64 {
        self.since_zero(read_ns(ClockId::CLOCK_MONOTONIC).unwrap_or(0))
    }

    pub fn since_zero(self, monotonic_ns: u64) -> u64 {
        monotonic_ns.saturating_sub(self.zero_monotonic_ns)
    }
}

pub fn read_ns(clock: ClockId) -> Option<u64> {
    Some(Duration::from(clock_gettime(clock).ok()?).as_nanos() as u64)
}
