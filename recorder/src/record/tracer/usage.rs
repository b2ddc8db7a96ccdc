//! What a process used itself. `wait4` cannot say: its figures include reaped children, and its
//! peak memory includes the copy of the parent that the process was before its first exec.

use crate::record::clock::read_ns;
use crate::record::procfs::Text;
use buildprof_proto::Usage;
use nix::{time::ClockId, unistd::Pid};

#[derive(Default)]
pub struct Meter {
    pub has_children: bool,
    pub execs: u32,
    from_threads: Usage,
    parents_peak_bytes: Option<u64>,
}

impl Meter {
    /// For a thread that is about to die.
    pub fn read_thread(&mut self, pid: Pid, tid: Pid) {
        fn add(total: &mut Option<u64>, amount: Option<u64>) {
            *total = amount.map(|amount| amount + total.unwrap_or(0)).or(*total);
        }
        let usage = &mut self.from_threads;
        if let Ok(status) = Text::read(tid, "status") {
            usage.max_rss_bytes = usage.max_rss_bytes.max(peak_bytes(&status));
            add(&mut usage.voluntary_switches, status.number("voluntary_ctxt_switches"));
            add(&mut usage.involuntary_switches, status.number("nonvoluntary_ctxt_switches"));
            if self.execs > 1 && !self.has_children && tid == pid {
                let parent = status.number("PPid").map(Pid::from_raw);
                let parent = parent.and_then(|parent| Text::read(parent, "status").ok());
                self.parents_peak_bytes = parent.as_ref().and_then(peak_bytes);
            }
        }
        if let Ok(io) = Text::read(pid, format_args!("task/{tid}/io")) {
            add(&mut usage.read_bytes, io.number("rchar"));
            add(&mut usage.written_bytes, io.number("wchar"));
        }
        if self.has_children
            && let Some((user_ns, system_ns)) = split_cpu_ns(pid)
        {
            (usage.user_ns, usage.system_ns) = (Some(user_ns), Some(system_ns));
        }
    }

    pub fn total(&self, reaped: &libc::rusage) -> Usage {
        if self.has_children {
            return self.from_threads;
        }
        let nanos = |time: libc::timeval| (time.tv_sec * 1_000_000 + time.tv_usec) as u64 * 1000;
        // A peak above the parent's is not the parent's copy, but an earlier program in the chain.
        let peak = reaped.ru_maxrss as u64 * 1024;
        let earlier_peak =
            self.parents_peak_bytes.and_then(|parents| (peak > parents).then_some(peak));
        Usage {
            user_ns: Some(nanos(reaped.ru_utime)),
            system_ns: Some(nanos(reaped.ru_stime)),
            max_rss_bytes: self.from_threads.max_rss_bytes.max(earlier_peak),
            ..self.from_threads
        }
    }
}

fn peak_bytes(status: &Text) -> Option<u64> {
    Some(status.number::<u64>("VmHWM")? * 1024)
}

/// The kernel's three CPU clocks for a process.
#[derive(Clone, Copy)]
pub enum CpuClock {
    TickedTotal = 0,
    TickedUser = 1,
    Exact = 2,
}

pub fn cpu_ns(pid: Pid, clock: CpuClock) -> Option<u64> {
    read_ns(ClockId::from_raw(!pid.as_raw() << 3 | clock as i32))
}

/// Divides the exact time as the ticks fell, which is what the kernel does for `rusage`.
fn split_cpu_ns(pid: Pid) -> Option<(u64, u64)> {
    let exact = cpu_ns(pid, CpuClock::Exact)?;
    let (user, total) = (cpu_ns(pid, CpuClock::TickedUser)?, cpu_ns(pid, CpuClock::TickedTotal)?);
    let user = (u128::from(exact) * u128::from(user.min(total))).checked_div(total.into());
    let user = user.map_or(exact, |user| user as u64);
    Some((user, exact - user))
}
