//! The processors and memory that a process may use.

use super::procfs;
use buildprof_proto::Limits;
use nix::unistd::Pid;
use rustix::thread::sched_getaffinity;
use std::fs;
use std::path::{Path, PathBuf};

const GROUPS: &str = "/sys/fs/cgroup";

/// A container has a name of its own, and cores of its own to count.
pub fn machine() -> Option<u64> {
    let boot = std::fs::read("/proc/sys/kernel/random/boot_id").ok()?;
    let name = gethostname::gethostname();
    Some(siphasher::sip::SipHasher13::new().hash(&[&boot, name.as_encoded_bytes()].concat()))
}

pub fn of(pid: Pid) -> Limits {
    let memberships = memberships(pid);
    let machine_bytes = nix::sys::sysinfo::sysinfo().ok().map(|machine| machine.ram_total());
    let group_bytes = least(&memberships, "memory", memory_bytes);
    Limits {
        processors: processors(pid),
        quota_cores: least(&memberships, "cpu", quota_cores).map(|cores| cores as u32),
        memory_bytes: machine_bytes.into_iter().chain(group_bytes).min(),
    }
}

pub fn is_in_our_groups(pid: Pid) -> bool {
    memberships(pid) == memberships(Pid::this())
}

fn memberships(pid: Pid) -> String {
    fs::read_to_string(procfs::path(pid, "cgroup")).unwrap_or_default()
}

pub fn count_processors(limits: &Limits) -> u32 {
    limits.processors.iter().map(|byte| byte.count_ones()).sum()
}

pub fn count_cores(limits: &Limits) -> Option<u32> {
    let cores = count_processors(limits).min(limits.quota_cores.unwrap_or(u32::MAX));
    (cores > 0).then_some(cores)
}

/// Its affinity, as a mask.
pub fn processors(tid: Pid) -> Vec<u8> {
    let mut mask = Vec::new();
    let Ok(set) = sched_getaffinity(rustix::process::Pid::from_raw(tid.as_raw())) else {
        return mask;
    };
    let allowed = (0..).filter(|&processor| set.is_set(processor)).take(set.count() as usize);
    for processor in allowed {
        mask.resize(processor / 8 + 1, 0);
        mask[processor / 8] |= 1 << (processor % 8);
    }
    mask
}

/// The tightest limit in a controller's group and the groups above it.
fn least(memberships: &str, controller: &str, read: fn(&Path) -> Option<u64>) -> Option<u64> {
    folders(memberships, controller).iter().filter_map(|folder| read(folder)).min()
}

/// A line is `ID:CONTROLLERS:GROUP`, with no controllers in version 2. A container may see only its
/// own group, at the top, which the walk upward reaches too.
fn folders(memberships: &str, controller: &str) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for line in memberships.lines() {
        let [_, controllers, group] = line.splitn(3, ':').collect::<Vec<_>>()[..] else { continue };
        let tops = match controllers {
            "" => vec![""],
            _ if controllers == controller => vec![controller],
            _ if controllers.split(',').any(|name| name == controller) => {
                vec![controller, controllers]
            }
            _ => continue,
        };
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            folders.extend(tops.iter().map(|top| Path::new(GROUPS).join(top).join(group)));
        }
    }
    folders
}

/// Nothing for a missing file, and for `max` and `-1`, which mean no limit.
fn number(folder: &Path, file: &str, position: usize) -> Option<u64> {
    fs::read_to_string(folder.join(file)).ok()?.split_whitespace().nth(position)?.parse().ok()
}

fn memory_bytes(folder: &Path) -> Option<u64> {
    number(folder, "memory.max", 0).or_else(|| number(folder, "memory.limit_in_bytes", 0))
}

fn quota_cores(folder: &Path) -> Option<u64> {
    let quota = number(folder, "cpu.max", 0).or_else(|| number(folder, "cpu.cfs_quota_us", 0))?;
    let period = number(folder, "cpu.max", 1).or_else(|| number(folder, "cpu.cfs_period_us", 0))?;
    Some(quota.checked_div(period)?.max(1))
}
