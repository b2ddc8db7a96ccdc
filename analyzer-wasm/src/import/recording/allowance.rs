//! The cores and memory of a build whose command sets its own limits, as `taskset -c 0 make` does.

use crate::model::{Build, Id, Nanos};
use crate::sorting::Sorting;
use buildprof_proto::{Exit, Header, Limits};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A build has the processors on which this much of its work was allowed to run. The rest is such
/// as a script's first steps, before it narrows its affinity.
const SHARE_OF_WORK: f64 = 0.9;

#[derive(Default)]
pub struct Allowance {
    given: Limits,
    /// The masks of the processes that had one of their own.
    own_processors: BTreeMap<u32, Vec<u8>>,
    has_changed: bool,
}

impl Allowance {
    pub fn start(&mut self, header: &Header) {
        self.given = header.limits.clone().unwrap_or_default();
    }

    pub fn add(&mut self, exit: &Exit) {
        let Some(limits) = &exit.limits else { return };
        self.has_changed = true;
        if !limits.processors.is_empty() {
            self.own_processors.insert(exit.process, limits.processors.clone());
        }
        let is_in_another_group = limits.memory_bytes.is_some();
        if is_in_another_group {
            self.given.memory_bytes = limits.memory_bytes;
            self.given.quota_cores = limits.quota_cores;
        }
    }

    pub fn apply(&self, build: &mut Build) {
        if !self.has_changed {
            return;
        }
        let processors = self.count_processors(build);
        let cores = processors.min(self.given.quota_cores.unwrap_or(u32::MAX));
        if cores > 0 {
            build.meta.cores = Some(cores);
        }
        build.meta.memory_bytes = self.given.memory_bytes.or(build.meta.memory_bytes);
    }

    fn count_processors(&self, build: &Build) -> u32 {
        let mut masks = Vec::from_iter(self.work_by_mask(build));
        masks.order_by_key(|&(_, work)| Reverse(work));
        let all_work: f64 = masks.iter().map(|&(_, work)| work as f64).sum();
        let (mut union, mut covered) = (Vec::<u8>::new(), 0.0);
        for (mask, work) in masks {
            union.resize(union.len().max(mask.len()), 0);
            for (all, these) in union.iter_mut().zip(mask) {
                *all |= these;
            }
            covered += work as f64;
            if covered >= all_work * SHARE_OF_WORK {
                break;
            }
        }
        union.iter().map(|byte| byte.count_ones()).sum()
    }

    /// A parent mostly waits, so only its CPU time counts as its work.
    fn work_by_mask(&self, build: &Build) -> BTreeMap<&[u8], Nanos> {
        let processes = &build.processes;
        let mut is_parent = vec![false; processes.count()];
        for parent in processes.parent.iter().flatten() {
            is_parent[parent.index()] = true;
        }
        let mut work_by_mask = BTreeMap::<&[u8], Nanos>::new();
        for process in processes.ids() {
            let usage = processes.usage.get(process);
            let mut work = usage.user_ns() + usage.system_ns();
            if !is_parent[process.index()] {
                work = work.max(processes.end[process].saturating_sub(processes.start[process]));
            }
            let mask = self.own_processors.get(&process.0).unwrap_or(&self.given.processors);
            let total = work_by_mask.entry(mask).or_default();
            *total = total.saturating_add(work);
        }
        work_by_mask
    }
}
