//! Looks at the CPU time and memory of running processes.

use crate::record::clock::{CpuClock, cpu_ns};
use crate::record::procfs::Text;
use buildprof_proto::Sample;
use foldhash::HashMap;
use nix::unistd::{Pid, SysconfVar, sysconf};

const SHORTEST_PERIOD_NS: u64 = 40_000_000;
const LONGEST_PERIOD_NS: u64 = 1_000_000_000;
/// A long build is sampled less often, but at least this many times so far.
const SAMPLES_PER_BUILD: u64 = 2000;
/// Keeps sampling near 1% of a core however many processes run.
const PERIOD_PER_PROCESS_NS: u64 = 500_000;
/// A `vfork` child shows its parent's memory until it runs a program.
const YOUNGEST_NS: u64 = 10_000_000;

#[derive(Default)]
pub struct Sampler {
    due_ns: u64,
    last_cpu_ns: HashMap<u32, u64>,
}

impl Sampler {
    pub fn make_due(&mut self) {
        self.due_ns = 0;
    }

    /// Gives nothing until the next sample is due, and leaves out processes that have not run.
    pub fn sample(&mut self, now_ns: u64, live: &[(u32, Pid, u64)]) -> Vec<Sample> {
        if now_ns < self.due_ns {
            return Vec::new();
        }
        let period_ns = (now_ns / SAMPLES_PER_BUILD).clamp(SHORTEST_PERIOD_NS, LONGEST_PERIOD_NS);
        self.due_ns = now_ns + period_ns.max(live.len() as u64 * PERIOD_PER_PROCESS_NS);

        let before = std::mem::take(&mut self.last_cpu_ns);
        let is_grown = |start_ns: u64| start_ns == 0 || start_ns + YOUNGEST_NS <= now_ns;
        let grown = live.iter().filter(|&&(_, _, start_ns)| is_grown(start_ns));
        let look = |&(process, pid, _): &(u32, Pid, u64)| {
            let cpu_ns = cpu_ns(pid, CpuClock::Exact)?;
            self.last_cpu_ns.insert(process, cpu_ns);
            let has_run = before.get(&process) != Some(&cpu_ns);
            Some(Sample { process, cpu_ns, rss_bytes: has_run.then(|| rss_bytes(pid))?? })
        };
        grown.filter_map(look).collect()
    }
}

fn rss_bytes(pid: Pid) -> Option<u64> {
    let pages: u64 = Text::read(pid, "statm").ok()?.as_str().split(' ').nth(1)?.parse().ok()?;
    Some(pages * sysconf(SysconfVar::PAGE_SIZE).ok()?? as u64)
}
